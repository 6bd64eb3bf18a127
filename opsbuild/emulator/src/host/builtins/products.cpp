// Built-in operators that multiply matrices, and those that run along an axis.
#include "host/builtins/compute.h"

namespace opsbuild::emu {
namespace {

using Call = const BuiltinCall&;

// One of a product's two matrices, with the transposition undone.
aclTensor Factor(Call call, size_t index) {
    const aclTensor& x = call.Input(index);
    if (op::IsPrivateFormat(x.GetStorageFormat())) Unsupported(call.Type(), "a blocked format");
    Dims dims = DimsOf(x.GetViewShape()), strides = x.GetViewStrides();
    const std::string name = (call.Type()[0] == 'B' ? "adj_x" : "transpose_x") + std::to_string(index + 1);
    if (dims.size() >= 2 && call.NumberAttr(index, name.c_str(), 0) != 0) {
        std::swap(dims.end()[-1], dims.end()[-2]);
        std::swap(strides.end()[-1], strides.end()[-2]);
    }
    return ViewOf(x, dims, strides);
}

// The factor's matrices, repeated to fill the batch axes of `shape`.
aclTensor Batched(const aclTensor& factor, const op::Shape& shape) {
    Dims dims = DimsOf(shape);
    const Dims own = DimsOf(factor.GetViewShape());
    std::copy(own.end() - 2, own.end(), dims.end() - 2);
    return BroadcastView(factor, ShapeFrom(dims));
}

MaybeShape ProductShape(Call call, size_t) {
    if (call.Inputs().size() > 3 || call.NumberAttr(2, "offset_x", 0) != 0) Unsupported(call.Type(), "offsets");
    Dims left = DimsOf(Factor(call, 0).GetViewShape()), right = DimsOf(Factor(call, 1).GetViewShape());
    if (left.size() < 2 || right.size() < 2 || left.back() != right.end()[-2]) return std::nullopt;
    left.back() = right.end()[-2] = 1;
    op::Shape shape, withBias;
    if (!op::BroadcastInferShape(ShapeFrom(left), ShapeFrom(right), shape)) return std::nullopt;
    const bool hasBias = call.Inputs().size() > 2;
    if (hasBias && !(op::BroadcastInferShape(shape, call.ShapeOf(2), withBias) && withBias == shape))
        return std::nullopt;
    return shape;
}

// Multiplies each m by k matrix of the first view with a k by n one of the second. A third is added.
void AddProducts(aclOpExecutor& executor, Call call, const std::vector<aclTensor>& views, int64_t m, int64_t k,
                 int64_t n) {
    std::vector<Elements> inputs;
    for (const aclTensor& view : views) inputs.emplace_back(call, view);
    AddCompute(executor, call, views, [=, output = Elements(call, call.Output())](const Buffers& buffers) {
        const Reals left = inputs[0].ReadAll(buffers.inputs[0]), right = inputs[1].ReadAll(buffers.inputs[1]);
        Reals sums = inputs.size() > 2 ? inputs[2].ReadAll(buffers.inputs[2]) : Reals(output.Count());
        for (int64_t row = 0; row < output.Count() / n; ++row) {
            Real* to = &sums[row * n];
            for (int64_t depth = 0; depth < k; ++depth) {
                const Real factor = left[row * k + depth], *from = &right[(row / m * k + depth) * n];
                for (int64_t column = 0; column < n; ++column) to[column] += factor * from[column];
            }
        }
        output.WriteAll(buffers.outputs[0], sums);
        return nullptr;
    });
}

void AddMatmul(aclOpExecutor& executor, Call call) {
    const op::Shape& shape = call.Output().GetViewShape();
    std::vector<aclTensor> views = {Batched(Factor(call, 0), shape), Batched(Factor(call, 1), shape)};
    if (call.Inputs().size() > 2) views.push_back(BroadcastView(call.Input(2), shape));
    const Dims left = DimsOf(views[0].GetViewShape());
    AddProducts(executor, call, views, left.end()[-2], left.back(), DimsOf(shape).back());
}

MaybeShape DotShape(Call call, size_t) {
    const bool fits = call.ShapeOf(0).GetDimNum() == 1 && call.ShapeOf(0) == call.ShapeOf(1);
    return fits ? MaybeShape(op::Shape()) : std::nullopt;
}

void AddDot(aclOpExecutor& executor, Call call) {
    AddProducts(executor, call, {call.Input(0), call.Input(1)}, 1, call.Input(0).Numel(), 1);
}

std::optional<size_t> SummedAxis(Call call) {
    const Dims axis = call.Integers(1);
    return axis.size() == 1 ? AxisOf(axis[0], std::max<size_t>(call.ShapeOf(0).GetDimNum(), 1)) : std::nullopt;
}

MaybeShape CumsumShape(Call call, size_t) { return SummedAxis(call) ? MaybeShape(call.ShapeOf(0)) : std::nullopt; }

void AddCumsum(aclOpExecutor& executor, Call call) {
    const AroundAxis x(DimsOf(call.ShapeOf(0)), *SummedAxis(call));
    const bool excludes = call.NumberAttr(0, "exclusive", 0) != 0, reverses = call.NumberAttr(1, "reverse", 0) != 0;
    AddCompute(
        executor, call, {call.Input(0)},
        [=, input = Elements(call, call.Input(0)), output = Elements(call, call.Output())](const Buffers& buffers) {
            for (int64_t line = 0; line < x.outer * x.inner; ++line) {
                Real sum = 0;
                for (int64_t step = 0; step < x.length; ++step) {
                    const int64_t at = x.At(line / x.inner, reverses ? x.length - 1 - step : step, line % x.inner);
                    const Real earlier = std::exchange(sum, sum + input.Read(buffers.inputs[0], at));
                    output.Write(buffers.outputs[0], at, excludes ? earlier : sum);
                }
            }
            return nullptr;
        });
}

// The caller has worked out the length from the end, and from whether that is included.
MaybeShape RangeShape(Call call, size_t) {
    const bool fits =
        call.Input(0).Numel() == 1 && call.Input(2).Numel() == 1 && !call.Output().GetViewShape().IsScalar();
    return fits ? MaybeShape(call.Output().GetViewShape()) : std::nullopt;
}

void AddRange(aclOpExecutor& executor, Call call) {
    AddCompute(executor, call, {call.Input(0), call.Input(2)},
               [start = Elements(call, call.Input(0)), step = Elements(call, call.Input(2)),
                output = Elements(call, call.Output())](const Buffers& buffers) {
                   for (int64_t index = 0; index < output.Count(); ++index) {
                       output.Write(buffers.outputs[0], index,
                                    start.Read(buffers.inputs[0], 0) + index * step.Read(buffers.inputs[1], 0));
                   }
                   return nullptr;
               });
}

const Builtin kProducts[] = {
    {"MatMulV2", ProductShape, AddMatmul},
    {"MatMulV3", ProductShape, AddMatmul},
    {"BatchMatMulV2", ProductShape, AddMatmul},
    {"BatchMatMulV3", ProductShape, AddMatmul},
    {"Dot", DotShape, AddDot},
    {"Cumsum", CumsumShape, AddCumsum},
    {"Range", RangeShape, AddRange},
};

}  // namespace

const Builtin* FindProduct(const char* type) { return FindRow(kProducts, type); }

}  // namespace opsbuild::emu
