// Built-in operators that cast, compute element by element, or reduce.
#include "host/builtins/compute.h"

namespace opsbuild::emu {
namespace {

using Call = const BuiltinCall&;

void AddCast(aclOpExecutor& executor, Call call) {
    const aclTensor& x = call.Input(0);
    const auto count = static_cast<size_t>(op::IsPrivateFormat(x.GetStorageFormat()) ? x.Size() : x.Numel());
    AddCompute(executor, call, {x},
               [count, from = x.GetDataType(), to = call.Output().GetDataType()](const Buffers& buffers) {
                   ConvertElements(buffers.outputs[0], to, buffers.inputs[0], from, count);
                   return nullptr;
               });
}

struct NamedAttr {
    const char* name;
    double fallback;
};

// `x` holds an element of each input, and then the attributes.
struct Formula {
    const char* type;
    size_t inputs;
    Real (*value)(const Real* x);
    std::vector<NamedAttr> attrs = {};
};

Real Larger(Real left, Real right) { return std::isnan(left) || left > right ? left : right; }
Real Smaller(Real left, Real right) { return std::isnan(left) || left < right ? left : right; }
uint64_t Bits(Real value) {
    return value < 0 ? static_cast<uint64_t>(static_cast<int64_t>(value)) : static_cast<uint64_t>(value);
}
Real FromBits(uint64_t bits) { return static_cast<int64_t>(bits); }

#define FORMULA(expression) [](const Real* x) -> Real { return expression; }
const Formula kFormulas[] = {
    {"Abs", 1, FORMULA(std::fabs(x[0]))},
    {"Neg", 1, FORMULA(-x[0])},
    {"Sign", 1, FORMULA((x[0] > 0) - (x[0] < 0))},
    {"Square", 1, FORMULA(x[0] * x[0])},
    {"Sqrt", 1, FORMULA(std::sqrt(x[0]))},
    {"Rsqrt", 1, FORMULA(1 / std::sqrt(x[0]))},
    {"Reciprocal", 1, FORMULA(1 / x[0])},
    {"Floor", 1, FORMULA(std::floor(x[0]))},
    {"Ceil", 1, FORMULA(std::ceil(x[0]))},
    {"Trunc", 1, FORMULA(std::trunc(x[0]))},
    {"Round", 1, FORMULA(std::nearbyint(x[0] * std::pow(10.0L, x[1])) / std::pow(10.0L, x[1])), {{"decimals", 0}}},
    {"Sin", 1, FORMULA(std::sin(x[0]))},
    {"Cos", 1, FORMULA(std::cos(x[0]))},
    {"Tanh", 1, FORMULA(std::tanh(x[0]))},
    {"IsFinite", 1, FORMULA(std::isfinite(x[0]))},
    {"LogicalNot", 1, FORMULA(x[0] == 0)},
    // A base of -1 stands for e.
    {"Exp",
     1,
     FORMULA(std::exp((x[2] * x[0] + x[3]) * (x[1] == -1 ? 1 : std::log(x[1])))),
     {{"base", -1}, {"scale", 1}, {"shift", 0}}},
    {"Log",
     1,
     FORMULA(std::log(x[2] * x[0] + x[3]) / (x[1] == -1 ? 1 : std::log(x[1]))),
     {{"base", -1}, {"scale", 1}, {"shift", 0}}},
    {"Muls", 1, FORMULA(x[0] * x[1]), {{"value", 1}}},
    {"Add", 2, FORMULA(x[0] + x[1])},
    {"Sub", 2, FORMULA(x[0] - x[1])},
    {"Mul", 2, FORMULA(x[0] * x[1])},
    {"Div", 2, FORMULA(x[0] / x[1])},
    {"RealDiv", 2, FORMULA(x[0] / x[1])},
    {"FloorDiv", 2, FORMULA(std::floor(x[0] / x[1]))},
    {"Pow", 2, FORMULA(std::pow(x[0], x[1]))},
    {"Axpy", 2, FORMULA(x[0] + x[2] * x[1]), {{"alpha", 1}}},
    {"Maximum", 2, FORMULA(Larger(x[0], x[1]))},
    {"Minimum", 2, FORMULA(Smaller(x[0], x[1]))},
    {"Equal", 2, FORMULA(x[0] == x[1])},
    {"NotEqual", 2, FORMULA(x[0] != x[1])},
    {"Less", 2, FORMULA(x[0] < x[1])},
    {"LessEqual", 2, FORMULA(x[0] <= x[1])},
    {"Greater", 2, FORMULA(x[0] > x[1])},
    {"GreaterEqual", 2, FORMULA(x[0] >= x[1])},
    {"LogicalAnd", 2, FORMULA(x[0] != 0 && x[1] != 0)},
    {"LogicalOr", 2, FORMULA(x[0] != 0 || x[1] != 0)},
    {"BitwiseAnd", 2, FORMULA(FromBits(Bits(x[0]) & Bits(x[1])))},
    {"BitwiseOr", 2, FORMULA(FromBits(Bits(x[0]) | Bits(x[1])))},
    {"BitwiseXor", 2, FORMULA(FromBits(Bits(x[0]) ^ Bits(x[1])))},
    {"AxpyV2", 3, FORMULA(x[0] + x[2] * x[1])},
    {"SelectV2", 3, FORMULA(x[0] != 0 ? x[1] : x[2])},
    {"MaskedFill", 3, FORMULA(x[1] != 0 ? x[2] : x[0])},
    {"ClipByValueV2", 3, FORMULA(Smaller(Larger(x[0], x[1]), x[2]))},
};

// `x` holds the result so far and the next element.
struct Reduction {
    const char* type;
    Real start;
    Real (*next)(const Real* x);
    bool averages = false;
};

const Reduction kReductions[] = {
    {"ReduceSum", 0, FORMULA(x[0] + x[1])},
    {"ReduceMean", 0, FORMULA(x[0] + x[1]), true},
    {"ReduceProd", 1, FORMULA(x[0] * x[1])},
    {"ReduceMax", -INFINITY, FORMULA(Larger(x[0], x[1]))},
    {"ReduceMin", INFINITY, FORMULA(Smaller(x[0], x[1]))},
    {"ReduceAny", 0, FORMULA(x[0] != 0 || x[1] != 0)},
    {"ReduceAll", 1, FORMULA(x[0] != 0 && x[1] != 0)},
};
#undef FORMULA

MaybeShape BroadcastShape(Call call, size_t) {
    op::Shape shape;
    for (const aclTensor* input : call.Inputs()) {
        if (!op::BroadcastInferShape(shape, input->GetViewShape(), shape)) return std::nullopt;
    }
    return shape;
}

void AddFormula(aclOpExecutor& executor, Call call) {
    const Formula& formula = *FindRow(kFormulas, call.Type());
    const aclTensor& y = call.Output();
    if (std::strcmp(call.Type(), "Div") == 0 && op::IsIntegralType(y.GetDataType())) Unsupported("Div", "integers");
    std::vector<aclTensor> views;
    std::vector<Elements> inputs;
    for (size_t index = 0; index < formula.inputs; ++index) {
        inputs.emplace_back(call, call.Input(index));
        views.push_back(BroadcastView(call.Input(index), y.GetViewShape()));
    }
    std::vector<Real> operands(formula.inputs);
    for (size_t index = 0; index < formula.attrs.size(); ++index) {
        operands.push_back(call.NumberAttr(index, formula.attrs[index].name, formula.attrs[index].fallback));
    }
    AddCompute(executor, call, views,
               [&formula, inputs, operands, output = Elements(call, y), count = y.Numel()](const Buffers& buffers) {
                   std::vector<Real> x = operands;
                   for (int64_t at = 0; at < count; ++at) {
                       for (size_t index = 0; index < inputs.size(); ++index)
                           x[index] = inputs[index].Read(buffers.inputs[index], at);
                       output.Write(buffers.outputs[0], at, formula.value(x.data()));
                   }
                   return nullptr;
               });
}

using MaybeAxes = std::optional<std::vector<bool>>;

MaybeAxes Marked(Call call, const Dims& axes, bool noneMeansAll) {
    const size_t rank = call.ShapeOf(0).GetDimNum();
    std::vector<bool> reduced(rank, axes.empty() && noneMeansAll);
    for (int64_t given : axes) {
        const auto axis = AxisOf(given, std::max<size_t>(rank, 1));
        if (!axis) return std::nullopt;
        if (rank != 0) reduced[*axis] = true;
    }
    return reduced;
}

// With no axes, nothing is reduced, unless noop_with_empty_axes is false.
MaybeAxes ReducedAxes(Call call) {
    return Marked(call, call.Integers(1), call.NumberAttr(1, "noop_with_empty_axes", 1) == 0);
}

MaybeShape Without(Call call, const MaybeAxes& reduced, bool keeps) {
    if (!reduced) return std::nullopt;
    op::Shape shape;
    for (size_t axis = 0; axis < reduced->size(); ++axis) {
        if (!(*reduced)[axis]) shape.AppendDim(call.ShapeOf(0)[axis]);
        if ((*reduced)[axis] && keeps) shape.AppendDim(1);
    }
    return shape;
}

MaybeShape ReducedShape(Call call, size_t) {
    return Without(call, ReducedAxes(call), call.NumberAttr(0, "keep_dims", 0) != 0);
}

aclTensor WithReducedAxesLast(const aclTensor& x, const std::vector<bool>& reduced) {
    Dims dims, strides;
    for (const bool last : {false, true}) {
        for (size_t axis = 0; axis < reduced.size(); ++axis) {
            if (reduced[axis] != last) continue;
            dims.push_back(x.GetViewShape()[axis]);
            strides.push_back(x.GetViewStrides()[axis]);
        }
    }
    return ViewOf(x, dims, strides);
}

void AddReduction(aclOpExecutor& executor, Call call) {
    const Reduction& reduction = *FindRow(kReductions, call.Type());
    const aclTensor &x = call.Input(0), &y = call.Output();
    const int64_t rows = y.Numel(), length = rows == 0 ? 0 : x.Numel() / rows;
    AddCompute(executor, call, {WithReducedAxesLast(x, *ReducedAxes(call))},
               [=, &reduction, input = Elements(call, x), output = Elements(call, y)](const Buffers& buffers) {
                   for (int64_t row = 0; row < rows; ++row) {
                       Real pair[] = {reduction.start, 0};
                       for (int64_t at = row * length; at < (row + 1) * length; ++at) {
                           pair[1] = input.Read(buffers.inputs[0], at);
                           pair[0] = reduction.next(pair);
                       }
                       output.Write(buffers.outputs[0], row, reduction.averages ? pair[0] / length : pair[0]);
                   }
                   return nullptr;
               });
}

MaybeAxes DeviationAxes(Call call) {
    const Attribute* axes = call.Attr(0, "dim");
    return Marked(call, axes != nullptr ? axes->ints : Dims(), true);
}

MaybeShape DeviationShape(Call call, size_t) {
    const MaybeShape both = BroadcastShape(call, 0);
    if (!both || *both != call.ShapeOf(0)) return std::nullopt;
    return Without(call, DeviationAxes(call), call.NumberAttr(2, "keepdim", 0) != 0);
}

// The standard deviation about a given mean. Only its inverse has the epsilon.
void AddDeviation(aclOpExecutor& executor, Call call) {
    const aclTensor &x = call.Input(0), &y = call.Output();
    const aclTensor mean = BroadcastView(call.Input(1), x.GetViewShape());
    const std::vector<bool> reduced = *DeviationAxes(call);
    const int64_t rows = y.Numel(), length = rows == 0 ? 0 : x.Numel() / rows;
    const Real correction = call.NumberAttr(1, "unbiased", 1) != 0 ? call.NumberAttr(5, "correction", 1) : 0;
    const Real freedom = std::max<Real>(length - correction, 0), epsilon = call.NumberAttr(4, "epsilon", 0.001);
    const bool inverts = call.NumberAttr(3, "invert", 0) != 0;
    const Elements values(call, x), means(call, mean), output(call, y);
    AddCompute(executor, call, {WithReducedAxesLast(x, reduced), WithReducedAxesLast(mean, reduced)},
               [=](const Buffers& buffers) {
                   for (int64_t row = 0; row < rows; ++row) {
                       Real squares = 0;
                       for (int64_t at = row * length; at < (row + 1) * length; ++at) {
                           const Real apart = values.Read(buffers.inputs[0], at) - means.Read(buffers.inputs[1], at);
                           squares += apart * apart;
                       }
                       const Real variance = squares / freedom;
                       output.Write(buffers.outputs[0], row, inverts ? 1 / sqrtl(variance + epsilon) : sqrtl(variance));
                   }
                   return nullptr;
               });
}

}  // namespace

const Builtin* FindArithmetic(const char* type) {
    static const Builtin kCast{"Cast", BroadcastShape, AddCast}, kFormula{"", BroadcastShape, AddFormula},
        kReduction{"", ReducedShape, AddReduction}, kDeviation{"ReduceStdWithMean", DeviationShape, AddDeviation};
    if (std::strcmp(type, kDeviation.type) == 0) return &kDeviation;
    if (std::strcmp(type, kCast.type) == 0) return &kCast;
    return FindRow(kFormulas, type) ? &kFormula : FindRow(kReductions, type) ? &kReduction : nullptr;
}

}  // namespace opsbuild::emu
