// Built-in operators that gather, scatter and sort.
#include <numeric>

#include "host/builtins/compute.h"

namespace opsbuild::emu {
namespace {

using Call = const BuiltinCall&;

constexpr const char* kOutOfRange = "an index is out of range";

bool Is(Call call, const char* type) { return std::strcmp(call.Type(), type) == 0; }
int64_t IntegerAttr(Call call, size_t index, const char* name, int64_t fallback) {
    return static_cast<int64_t>(call.NumberAttr(index, name, static_cast<double>(fallback)));
}
// A scalar has one axis to name.
std::optional<size_t> AxisIn(const op::Shape& shape, int64_t axis) {
    return AxisOf(axis, std::max<size_t>(shape.GetDimNum(), 1));
}

size_t BytesOf(Call call, const aclTensor& tensor) {
    if (BitsOf(tensor.GetDataType()) % 8 != 0 || op::IsPrivateFormat(tensor.GetStorageFormat())) {
        Unsupported(call.Type(), "this built-in operator on packed elements, or in a blocked format");
    }
    return static_cast<size_t>(BitsOf(tensor.GetDataType()) / 8);
}

// -1 if it is out of range.
int64_t PlaceOf(Real index, int64_t length, bool countsFromEnd) {
    if (index < 0 && countsFromEnd) index += length;
    return index >= 0 && index < length ? static_cast<int64_t>(index) : -1;
}

// Gather: the indices' axes, after the batch axes, take the place of one of x's.
std::optional<std::pair<size_t, size_t>> GatherAxes(Call call) {
    const Dims axis = call.Integers(2);
    const auto found = axis.size() == 1 ? AxisIn(call.ShapeOf(0), axis[0]) : std::nullopt;
    const auto rank = static_cast<int64_t>(call.ShapeOf(1).GetDimNum());
    int64_t batch = IntegerAttr(call, 0, "batch_dims", 0);
    if (batch < 0) batch += rank;
    if (!found || batch < 0 || batch > rank || batch > static_cast<int64_t>(*found)) return std::nullopt;
    return std::pair(*found, static_cast<size_t>(batch));
}

MaybeShape GatheredShape(Call call, size_t) {
    const auto axes = GatherAxes(call);
    if (!axes || call.ShapeOf(0).IsScalar()) return std::nullopt;
    const auto [axis, batch] = *axes;
    Dims dims = DimsOf(call.ShapeOf(0));
    const Dims indices = DimsOf(call.ShapeOf(1));
    if (!std::equal(indices.begin(), indices.begin() + batch, dims.begin())) return std::nullopt;
    dims.insert(dims.erase(dims.begin() + axis), indices.begin() + batch, indices.end());
    return ShapeFrom(dims);
}

void AddGather(aclOpExecutor& executor, Call call) {
    const auto [axis, batch] = *GatherAxes(call);
    const Dims dims = DimsOf(call.ShapeOf(0));
    const AroundAxis x(dims, axis);
    const int64_t batches = AroundAxis(dims, batch).outer;
    const size_t bytes = BytesOf(call, call.Input(0)) * x.inner;
    const bool countsFromEnd = IntegerAttr(call, 1, "negative_index_support", 0) != 0;
    AddCompute(executor, call, {call.Input(0), call.Input(1)},
               [=, indices = Elements(call, call.Input(1))](const Buffers& buffers) -> const char* {
                   const int64_t count = indices.Count() / batches;
                   for (int64_t row = 0; row < x.outer; ++row) {
                       for (int64_t item = 0; item < count; ++item) {
                           const Real index = indices.Read(buffers.inputs[1], row / (x.outer / batches) * count + item);
                           const int64_t place = PlaceOf(index, x.length, countsFromEnd);
                           if (place < 0) return kOutOfRange;
                           std::memcpy(buffers.outputs[0] + (row * count + item) * bytes,
                                       buffers.inputs[0] + (row * x.length + place) * bytes, bytes);
                       }
                   }
                   return nullptr;
               });
}

// GatherElements and ScatterElements: each index replaces one coordinate of its own place.
class ElementPlaces {
public:
    explicit ElementPlaces(Call call)
        : data_(DimsOf(call.ShapeOf(0))),
          shape_(DimsOf(call.ShapeOf(1))),
          axis_(AxisIn(call.ShapeOf(0), IntegerAttr(call, 0, Is(call, "GatherElements") ? "dim" : "axis", 0))),
          indices_(call, call.Input(1)) {}

    bool Fits() const {
        if (!axis_ || data_.size() != shape_.size() || data_.empty()) return false;
        for (size_t axis = 0; axis < data_.size(); ++axis) {
            if (axis != *axis_ && shape_[axis] > data_[axis]) return false;
        }
        return true;
    }

    // The element of the data for each index, or nothing if one is out of range.
    std::optional<Dims> Read(const uint8_t* indices) const {
        Dims places(static_cast<size_t>(indices_.Count()));
        for (int64_t item = 0; item < indices_.Count(); ++item) {
            const int64_t named = PlaceOf(indices_.Read(indices, item), data_[*axis_], true);
            if (named < 0) return std::nullopt;
            int64_t rest = item, stride = 1;
            for (size_t axis = data_.size(); axis-- > 0; rest /= shape_[axis], stride *= data_[axis]) {
                places[item] += stride * (axis == *axis_ ? named : rest % shape_[axis]);
            }
        }
        return places;
    }

private:
    Dims data_, shape_;
    std::optional<size_t> axis_;
    Elements indices_;
};

MaybeShape GatheredElementsShape(Call call, size_t) {
    return ElementPlaces(call).Fits() ? MaybeShape(call.ShapeOf(1)) : std::nullopt;
}

void AddGatherElements(aclOpExecutor& executor, Call call) {
    AddCompute(executor, call, {call.Input(0), call.Input(1)},
               [places = ElementPlaces(call), bytes = BytesOf(call, call.Input(0))](const Buffers& buffers) {
                   const auto from = places.Read(buffers.inputs[1]);
                   for (size_t item = 0; from && item < from->size(); ++item) {
                       std::memcpy(buffers.outputs[0] + item * bytes, buffers.inputs[0] + (*from)[item] * bytes, bytes);
                   }
                   return from ? nullptr : kOutOfRange;
               });
}

MaybeShape ScatteredShape(Call call, size_t) {
    const bool fits = ElementPlaces(call).Fits() && call.ShapeOf(2) == call.ShapeOf(1);
    return fits ? MaybeShape(call.ShapeOf(0)) : std::nullopt;
}

void AddScatterElements(aclOpExecutor& executor, Call call) {
    const std::string reduction = call.TextAttr(1, "reduction", "none");
    if (reduction != "none" && reduction != "add" && reduction != "mul") {
        Unsupported(call.Type(), ("the reduction " + reduction).c_str());
    }
    AddCompute(executor, call, {call.Input(0), call.Input(1), call.Input(2)},
               [reduction, places = ElementPlaces(call), data = Elements(call, call.Input(0)),
                updates = Elements(call, call.Input(2)),
                output = Elements(call, call.Output())](const Buffers& buffers) -> const char* {
                   const auto to = places.Read(buffers.inputs[1]);
                   if (!to) return kOutOfRange;
                   Reals values = data.ReadAll(buffers.inputs[0]);
                   for (int64_t item = 0; item < updates.Count(); ++item) {
                       const Real update = updates.Read(buffers.inputs[2], item);
                       Real& value = values[(*to)[item]];
                       value = reduction == "add" ? value + update : reduction == "mul" ? value * update : update;
                   }
                   output.WriteAll(buffers.outputs[0], values);
                   return nullptr;
               });
}

// InplaceIndexAdd takes (x, indices, updates, alpha). WithSorted takes (x, updates, indices, rows of updates, alpha).
struct IndexAddInputs {
    explicit IndexAddInputs(Call call) : isSorted(Is(call, "InplaceIndexAddWithSorted")) {}
    bool isSorted;
    size_t indices = isSorted ? 2 : 1, updates = isSorted ? 1 : 2, rows = 3, alpha = isSorted ? 4 : 3;
};

MaybeShape IndexAddShape(Call call, size_t) {
    const IndexAddInputs at(call);
    const auto axis = AxisOf(IntegerAttr(call, 0, "axis", 0), call.ShapeOf(0).GetDimNum());
    if (!axis) return std::nullopt;
    op::Shape updates = call.ShapeOf(0);
    updates[*axis] = call.Input(at.indices).Numel();
    if (updates != call.ShapeOf(at.updates) || (at.isSorted && call.Input(at.rows).Numel() != updates[*axis]) ||
        (call.Inputs().size() > at.alpha && call.Input(at.alpha).Numel() != 1)) {
        return std::nullopt;
    }
    return call.ShapeOf(0);
}

void AddIndexAdd(aclOpExecutor& executor, Call call) {
    const IndexAddInputs at(call);
    const size_t axis = *AxisIn(call.ShapeOf(0), IntegerAttr(call, 0, "axis", 0));
    const AroundAxis x(DimsOf(call.ShapeOf(0)), axis), source(DimsOf(call.ShapeOf(at.updates)), axis);
    std::vector<aclTensor> views;
    std::vector<Elements> inputs;
    for (const aclTensor* input : call.Inputs()) inputs.emplace_back(call, views.emplace_back(input->Snapshot()));
    AddCompute(executor, call, views, [=](const Buffers& buffers) -> const char* {
        const auto read = [&](size_t input, int64_t index) { return inputs[input].Read(buffers.inputs[input], index); };
        const Real alpha = inputs.size() > at.alpha ? read(at.alpha, 0) : 1;
        Reals values = inputs[0].ReadAll(buffers.inputs[0]);
        for (int64_t item = 0; item < source.length; ++item) {
            const int64_t to = PlaceOf(read(at.indices, item), x.length, false);
            const int64_t from = at.isSorted ? PlaceOf(read(at.rows, item), source.length, false) : item;
            if (to < 0 || from < 0) return kOutOfRange;
            for (int64_t before = 0; before < x.outer; ++before) {
                for (int64_t after = 0; after < x.inner; ++after) {
                    values[x.At(before, to, after)] += alpha * read(at.updates, source.At(before, from, after));
                }
            }
        }
        inputs[0].WriteAll(buffers.outputs[0], values);
        return nullptr;
    });
}

MaybeShape MaskedScatterShape(Call call, size_t) {
    op::Shape shape;
    const bool fits = op::BroadcastInferShape(call.ShapeOf(0), call.ShapeOf(1), shape) && shape == call.ShapeOf(0) &&
                      call.Input(2).GetDataType() == call.Input(0).GetDataType();
    return fits ? MaybeShape(shape) : std::nullopt;
}

void AddMaskedScatter(aclOpExecutor& executor, Call call) {
    const aclTensor mask = BroadcastView(call.Input(1), call.ShapeOf(0));
    AddCompute(executor, call, {call.Input(0), mask, call.Input(2)},
               [flags = Elements(call, mask), bytes = BytesOf(call, call.Input(0)),
                available = call.Input(2).Numel()](const Buffers& buffers) -> const char* {
                   for (int64_t item = 0, taken = 0; item < flags.Count(); ++item) {
                       const bool replaces = flags.Read(buffers.inputs[1], item) != 0;
                       if (replaces && taken == available) return "the mask selects more elements than the source has";
                       const uint8_t* from =
                           replaces ? buffers.inputs[2] + taken++ * bytes : buffers.inputs[0] + item * bytes;
                       std::memmove(buffers.outputs[0] + item * bytes, from, bytes);
                   }
                   return nullptr;
               });
}

// Sort, or the first k of it. It is always stable, and NaN is the greatest.
struct Ordering {
    explicit Ordering(Call call) {
        const bool isSort = Is(call, "Sort");
        axis = AxisIn(call.ShapeOf(0), isSort ? IntegerAttr(call, 0, "axis", -1) : IntegerAttr(call, 1, "dim", -1));
        descends = (isSort ? IntegerAttr(call, 1, "descending", 0) : IntegerAttr(call, 2, "largest", 1)) != 0;
        length = !axis || call.ShapeOf(0).IsScalar() ? 1 : call.ShapeOf(0)[*axis];
        const Dims counts = isSort ? Dims{length} : call.Integers(1);
        kept = counts.size() == 1 ? counts[0] : -1;
    }

    std::optional<size_t> axis;
    bool descends;
    int64_t length, kept;
};

MaybeShape SortedShape(Call call, size_t) {
    const Ordering ordering(call);
    if (!ordering.axis || ordering.kept < 0 || ordering.kept > ordering.length) return std::nullopt;
    op::Shape shape = call.ShapeOf(0);
    if (!shape.IsScalar()) shape[*ordering.axis] = ordering.kept;
    return shape;
}

void AddSort(aclOpExecutor& executor, Call call) {
    const Ordering ordering(call);
    const AroundAxis x(DimsOf(call.ShapeOf(0)), *ordering.axis),
        y(DimsOf(call.Output().GetViewShape()), *ordering.axis);
    AddCompute(executor, call, {call.Input(0)},
               [=, input = Elements(call, call.Input(0)), sorted = Elements(call, call.Output(0)),
                indices = Elements(call, call.Output(1))](const Buffers& buffers) {
                   const Reals values = input.ReadAll(buffers.inputs[0]);
                   Dims order(static_cast<size_t>(x.length));
                   for (int64_t line = 0; line < x.outer * x.inner; ++line) {
                       const int64_t before = line / x.inner, after = line % x.inner;
                       const auto value = [&](int64_t index) { return values[x.At(before, index, after)]; };
                       std::iota(order.begin(), order.end(), 0);
                       std::stable_sort(order.begin(), order.end(), [&](int64_t left, int64_t right) {
                           if (ordering.descends) std::swap(left, right);
                           return !std::isnan(value(left)) && !(value(left) >= value(right));
                       });
                       for (int64_t rank = 0; rank < y.length; ++rank) {
                           sorted.Write(buffers.outputs[0], y.At(before, rank, after), value(order[rank]));
                           indices.Write(buffers.outputs[1], y.At(before, rank, after), order[rank]);
                       }
                   }
                   return nullptr;
               });
}

const Builtin kIndexings[] = {
    {"GatherV2", GatheredShape, AddGather},
    {"GatherV3", GatheredShape, AddGather},
    {"GatherElements", GatheredElementsShape, AddGatherElements},
    {"ScatterElements", ScatteredShape, AddScatterElements},
    {"InplaceIndexAdd", IndexAddShape, AddIndexAdd},
    {"InplaceIndexAddWithSorted", IndexAddShape, AddIndexAdd},
    {"MaskedScatter", MaskedScatterShape, AddMaskedScatter},
    {"Sort", SortedShape, AddSort},
    {"TopK", SortedShape, AddSort},
    {"TopKV2", SortedShape, AddSort},
};

}  // namespace

const Builtin* FindIndexing(const char* type) { return FindRow(kIndexings, type); }

}  // namespace opsbuild::emu
