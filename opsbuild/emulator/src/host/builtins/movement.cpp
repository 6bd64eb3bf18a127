// Built-in operators that only move elements. Each is a few copies between strided views.
#include "host/builtins/builtin.h"

namespace opsbuild::emu {
namespace {

using Call = const BuiltinCall&;

Dims StridesOf(const aclTensor& tensor) { return tensor.GetViewStrides(); }

void Copy(aclOpExecutor& executor, Call call, const aclTensor& from, const aclTensor& to) {
    if (BitsOf(from.GetDataType()) != BitsOf(to.GetDataType())) Unsupported(call.Type(), "a change of dtype");
    AddCopy(executor, call.Type(), from, to);
}

// An operator whose output is a copy of one view of its input.
using MaybeView = std::optional<aclTensor>;

template <MaybeView (*kView)(Call)>
constexpr Builtin Viewing(const char* type) {
    return {type,
            [](Call call, size_t) {
                const MaybeView view = kView(call);
                return view ? MaybeShape(view->GetViewShape()) : std::nullopt;
            },
            [](aclOpExecutor& executor, Call call) { Copy(executor, call, *kView(call), call.Output()); }};
}

MaybeView Whole(Call call) { return call.Input(0); }

MaybeView Transposed(Call call) {
    const aclTensor& x = call.Input(0);
    const Dims order = call.Integers(1);
    std::set<size_t> used;
    Dims dims, strides;
    for (int64_t given : order) {
        const auto axis = AxisOf(given, x.GetViewShape().GetDimNum());
        if (!axis) return std::nullopt;
        used.insert(*axis);
        dims.push_back(x.GetViewShape()[*axis]);
        strides.push_back(x.GetViewStrides()[*axis]);
    }
    if (used.size() != order.size() || used.size() != x.GetViewShape().GetDimNum()) return std::nullopt;
    return ViewOf(x, dims, strides);
}

MaybeView Box(const aclTensor& tensor, const Dims& starts, Dims sizes) {
    const op::Shape& shape = tensor.GetViewShape();
    if (starts.size() != shape.GetDimNum() || sizes.size() != starts.size()) return std::nullopt;
    int64_t offset = 0;
    for (size_t axis = 0; axis < sizes.size(); ++axis) {
        if (sizes[axis] == -1) sizes[axis] = shape[axis] - starts[axis];
        if (starts[axis] < 0 || sizes[axis] < 0 || sizes[axis] > shape[axis] - starts[axis]) return std::nullopt;
        offset += starts[axis] * tensor.GetViewStrides()[axis];
    }
    return ViewOf(tensor, sizes, StridesOf(tensor), offset);
}

// `length` items of one axis.
aclTensor Band(const aclTensor& tensor, size_t axis, int64_t start, int64_t length) {
    Dims dims = DimsOf(tensor.GetViewShape());
    dims[axis] = length;
    return ViewOf(tensor, dims, StridesOf(tensor), start * tensor.GetViewStrides()[axis]);
}

MaybeView Sliced(Call call) { return Box(call.Input(0), call.Integers(1), call.Integers(2)); }

// Python's slices, with TensorFlow's masks.
MaybeView StridedSliced(Call call) {
    const aclTensor& x = call.Input(0);
    const Dims begins = call.Integers(1), ends = call.Integers(2), steps = call.Integers(3);
    const auto mask = [&](size_t index, const char* name) {
        return static_cast<int64_t>(call.NumberAttr(index, name, 0));
    };
    if (mask(2, "ellipsis_mask") != 0 || mask(3, "new_axis_mask") != 0)
        Unsupported(call.Type(), "ellipsis_mask and new_axis_mask");
    const size_t rank = x.GetViewShape().GetDimNum();
    if (begins.size() > rank || ends.size() != begins.size() || steps.size() != begins.size()) return std::nullopt;
    Dims dims, strides;
    int64_t offset = 0;
    for (size_t axis = 0; axis < rank; ++axis) {
        const int64_t size = x.GetViewShape()[axis], stride = x.GetViewStrides()[axis];
        const bool named = axis < begins.size();
        const int64_t step = named ? steps[axis] : 1, least = step > 0 ? 0 : -1, greatest = size + least;
        if (step == 0) return std::nullopt;
        if (named && (mask(4, "shrink_axis_mask") >> axis & 1) != 0) {
            const auto index = AxisOf(begins[axis], static_cast<size_t>(size));
            if (!index) return std::nullopt;
            offset += static_cast<int64_t>(*index) * stride;
            continue;
        }
        const auto bound = [&](const Dims& given, int64_t ignored, int64_t fallback) {
            if (!named || (ignored >> axis & 1) != 0) return fallback;
            return std::clamp(given[axis] < 0 ? given[axis] + size : given[axis], least, greatest);
        };
        const int64_t begin = bound(begins, mask(0, "begin_mask"), step > 0 ? least : greatest);
        const int64_t span = bound(ends, mask(1, "end_mask"), step > 0 ? greatest : least) - begin;
        dims.push_back(span == 0 || (span > 0) != (step > 0) ? 0 : (std::abs(span) - 1) / std::abs(step) + 1);
        strides.push_back(step * stride);
        offset += dims.back() == 0 ? 0 : begin * stride;
    }
    return ViewOf(x, dims, strides, offset);
}

// A size of -1 keeps the input's.
MaybeView Broadcast(Call call) {
    Dims dims = call.Integers(1);
    const op::Shape& own = call.ShapeOf(0);
    for (size_t back = 1; back <= own.GetDimNum() && back <= dims.size(); ++back) {
        if (dims[dims.size() - back] == -1) dims[dims.size() - back] = own[own.GetDimNum() - back];
    }
    op::Shape shape;
    if (!op::BroadcastInferShape(own, ShapeFrom(dims), shape) || shape.GetShapeSize() < 0) return std::nullopt;
    if (std::strcmp(call.Type(), "BroadcastTo") == 0 && shape != ShapeFrom(dims)) return std::nullopt;
    return BroadcastView(call.Input(0), shape);
}

// Callers do not agree on what Fill's first input holds, so an output that has a shape keeps it.
MaybeView Filled(Call call) {
    const op::Shape& given = call.Output().GetViewShape();
    if (call.Input(1).Numel() != 1) return std::nullopt;
    return BroadcastView(call.Input(1),
                         given.IsScalar() && call.Input(0).Numel() > 1 ? ShapeFrom(call.Integers(0)) : given);
}

MaybeShape LikeInput(Call call, size_t) { return call.ShapeOf(0); }

// The axes of x, with 1 put in front until there is one for each count.
std::pair<aclTensor, Dims> TileArguments(Call call) {
    Dims counts = call.Integers(1), dims = DimsOf(call.ShapeOf(0));
    if (counts.size() < dims.size()) counts.insert(counts.begin(), dims.size() - counts.size(), 1);
    dims.insert(dims.begin(), counts.size() - dims.size(), 1);
    return {BroadcastView(call.Input(0), ShapeFrom(dims)), counts};
}

MaybeShape TileShape(Call call, size_t) {
    const auto [x, counts] = TileArguments(call);
    op::Shape shape = x.GetViewShape();
    for (size_t axis = 0; axis < counts.size(); ++axis) {
        if (counts[axis] < 0 || 2 * counts.size() > op::MAX_DIM_NUM) return std::nullopt;
        shape[axis] *= counts[axis];
    }
    return shape;
}

void AddTile(aclOpExecutor& executor, Call call) {
    const auto [x, counts] = TileArguments(call);
    Dims dims, from, to;
    for (size_t axis = 0; axis < counts.size(); ++axis) {
        const int64_t size = x.GetViewShape()[axis], stride = call.Output().GetViewStrides()[axis];
        dims.insert(dims.end(), {counts[axis], size});
        from.insert(from.end(), {0, x.GetViewStrides()[axis]});
        to.insert(to.end(), {size * stride, stride});
    }
    Copy(executor, call, ViewOf(x, dims, from), ViewOf(call.Output(), dims, to));
}

std::optional<size_t> JoinedAxis(Call call) {
    const bool stacks = std::strcmp(call.Type(), "Pack") == 0;
    const double axis = call.NumberAttr(0, stacks ? "axis" : "concat_dim", 0);
    return AxisOf(static_cast<int64_t>(axis), call.ShapeOf(0).GetDimNum() + stacks);
}

// Pack joins its inputs along a new axis.
aclTensor Piece(Call call, size_t index, size_t axis) {
    Dims dims = DimsOf(call.ShapeOf(index)), strides = StridesOf(call.Input(index));
    if (std::strcmp(call.Type(), "Pack") == 0 && axis <= dims.size()) {
        dims.insert(dims.begin() + static_cast<ptrdiff_t>(axis), 1);
        strides.insert(strides.begin() + static_cast<ptrdiff_t>(axis), 0);
    }
    return ViewOf(call.Input(index), dims, strides);
}

MaybeShape JoinedShape(Call call, size_t) {
    const auto axis = JoinedAxis(call);
    if (!axis) return std::nullopt;
    op::Shape joined = Piece(call, 0, *axis).GetViewShape();
    for (size_t index = 1; index < call.Inputs().size(); ++index) {
        op::Shape next = Piece(call, index, *axis).GetViewShape();
        next[*axis] = joined[*axis] += next[*axis];
        if (next != joined) return std::nullopt;
    }
    return joined;
}

void AddJoin(aclOpExecutor& executor, Call call) {
    const size_t axis = *JoinedAxis(call);
    int64_t start = 0;
    for (size_t index = 0; index < call.Inputs().size(); ++index) {
        const aclTensor piece = Piece(call, index, axis);
        Copy(executor, call, piece, Band(call.Output(), axis, start, piece.GetViewShape()[axis]));
        start += piece.GetViewShape()[axis];
    }
}

// One size may be -1, for the rest.
MaybeView SplitPart(Call call, size_t part) {
    Dims sizes = call.Integers(1);
    const Dims axes = call.Integers(2);
    const auto axis = axes.size() == 1 ? AxisOf(axes[0], call.ShapeOf(0).GetDimNum()) : std::nullopt;
    if (!axis || part >= sizes.size()) return std::nullopt;
    int64_t rest = call.ShapeOf(0)[*axis], start = 0;
    for (int64_t size : sizes) rest -= std::max<int64_t>(size, 0);
    for (size_t index = 0; index < sizes.size(); ++index) {
        if (sizes[index] == -1) sizes[index] = std::exchange(rest, 0);
        if (sizes[index] < 0) return std::nullopt;
        if (index < part) start += sizes[index];
    }
    return rest == 0 ? MaybeView(Band(call.Input(0), *axis, start, sizes[part])) : std::nullopt;
}

MaybeShape SplitShape(Call call, size_t part) {
    const MaybeView view = SplitPart(call, part);
    return view ? MaybeShape(view->GetViewShape()) : std::nullopt;
}

void AddSplit(aclOpExecutor& executor, Call call) {
    for (size_t part = 0; part < call.Outputs().size(); ++part) {
        Copy(executor, call, *SplitPart(call, part), call.Output(part));
    }
}

// A tall matrix that wraps starts its diagonal again after a row's gap.
void AddDiagonalFill(aclOpExecutor& executor, Call call) {
    const Dims dims = DimsOf(call.ShapeOf(0));
    const aclTensor& dense = *executor.AllocTensor(call.ShapeOf(0), call.Input(0).GetDataType());
    int64_t step = 0, count = *std::min_element(dims.begin(), dims.end());
    for (const int64_t stride : StridesOf(dense)) step += stride;
    if (call.NumberAttr(1, "wrap", 0) != 0) count = (dense.Numel() + step - 1) / step;
    Copy(executor, call, call.Input(0), dense);
    AddFill(executor, call.Type(), ViewOf(dense, {count}, {step}), call.NumberAttr(0, "fill_value", 0));
    Copy(executor, call, dense, call.Output());
}

MaybeShape DiagonalShape(Call call, size_t) {
    const Dims dims = DimsOf(call.ShapeOf(0));
    const bool fits = dims.size() == 2 || (dims.size() > 2 && dims == Dims(dims.size(), dims[0]));
    return fits ? MaybeShape(call.ShapeOf(0)) : std::nullopt;
}

const Builtin kMovements[] = {
    Viewing<Whole>("TensorMove"),
    Viewing<Transposed>("Transpose"),
    Viewing<Sliced>("Slice"),
    Viewing<StridedSliced>("StridedSlice"),
    Viewing<Broadcast>("BroadcastTo"),
    Viewing<Broadcast>("Expand"),
    Viewing<Filled>("Fill"),
    {"ZerosLike", LikeInput,
     [](aclOpExecutor& executor, Call call) { AddFill(executor, call.Type(), call.Output(), 0); }},
    {"OnesLike", LikeInput,
     [](aclOpExecutor& executor, Call call) { AddFill(executor, call.Type(), call.Output(), 1); }},
    {"Tile", TileShape, AddTile},
    {"ConcatD", JoinedShape, AddJoin},
    {"Pack", JoinedShape, AddJoin},
    {"SplitV", SplitShape, AddSplit},
    {"FillDiagonal", DiagonalShape, AddDiagonalFill},
};

}  // namespace

std::pair<Dims, Dims> Paddings(Call call) {
    const Dims given = call.Integers(1);
    const bool paired = call.NumberAttr(1, "paddings_contiguous", call.NumberAttr(1, "paddingsContiguous", 1)) != 0;
    std::pair<Dims, Dims> counts;
    for (size_t axis = 0; axis < given.size() / 2; ++axis) {
        counts.first.push_back(given[paired ? 2 * axis : axis]);
        counts.second.push_back(given[paired ? 2 * axis + 1 : given.size() / 2 + axis]);
    }
    return counts;
}

std::string PadModeName(Call call) {
    std::string name = call.TextAttr(0, "mode", std::strcmp(call.Type(), "PadV3Grad") == 0 ? "reflect" : "constant");
    for (char& letter : name) letter = static_cast<char>(std::tolower(letter));
    return name;
}

void AddConstantPadding(aclOpExecutor& executor, Call call) {
    const aclTensor& y = call.Output();
    if (call.Inputs().size() > 2) {
        Copy(executor, call, BroadcastView(call.Input(2), y.GetViewShape()), y);
    } else {
        AddFill(executor, call.Type(), y, 0);
    }
    const auto [before, after] = Paddings(call);
    Dims skipped, placed, kept = DimsOf(call.ShapeOf(0));
    for (size_t axis = 0; axis < kept.size(); ++axis) {
        skipped.push_back(std::max<int64_t>(-before[axis], 0));
        placed.push_back(std::max<int64_t>(before[axis], 0));
        kept[axis] -= skipped.back() + std::max<int64_t>(-after[axis], 0);
    }
    Copy(executor, call, *Box(call.Input(0), skipped, kept), *Box(y, placed, kept));
}

const Builtin* FindMovement(const char* type) { return FindRow(kMovements, type); }

}  // namespace opsbuild::emu
