// The l0op functions of the built-in operators, with the signatures that operators declare for them.
#include "host/builtins/l0op.h"

namespace l0op {
namespace {

aclTensor* PlainResult(Tensor like, Executor executor, std::optional<op::DataType> dtype = std::nullopt) {
    return like == nullptr ? nullptr : executor->AllocTensor(op::Shape(), dtype.value_or(like->GetDataType()));
}

Tensor OnHost(Integers values, Executor executor) { return executor->ConvertToTensor(values, ge::DT_INT64); }

Tensor FirstOf(const aclTensorList* list) { return list == nullptr || list->Size() == 0 ? nullptr : (*list)[0]; }

Tensor OnHost(int64_t value, Executor executor) { return executor->ConvertToTensor(&value, 1, ge::DT_INT64); }

Tensor Product(const char* type, Tensor x1, Tensor x2, Tensor bias, Tensor offsets, bool transposes1, bool transposes2,
               bool offset, Executor executor, std::optional<op::DataType> dtype = std::nullopt) {
    if (offsets != nullptr) Unsupported(type, "offsets");
    const auto output = OP_OUTPUT(PlainResult(x1, executor, dtype));
    const auto attrs = OP_ATTR(transposes1, transposes2, offset);
    return LaunchBuiltin(executor, type, true,
                         bias == nullptr ? op::GetOpArgContext(OP_INPUT(x1, x2), output, attrs)
                                         : op::GetOpArgContext(OP_INPUT(x1, x2, bias), output, attrs));
}

}  // namespace

Tensor Cast(Tensor x, op::DataType dtype, Executor executor) {
    if (x == nullptr || x->GetDataType() == dtype) return x;
    Tensor y =
        executor->AllocTensor(op::IsPrivateFormat(x->GetStorageFormat()) ? x->GetStorageShape() : x->GetViewShape(),
                              x->GetViewShape(), dtype, x->GetStorageFormat(), x->GetViewFormat());
    return INTO(Cast, OP_INPUT(x), OP_OUTPUT(y), OP_ATTR(dtype));
}
Tensor CastOnlyForConvBackward(Tensor x, op::DataType dtype, Executor executor) { return Cast(x, dtype, executor); }

Tensor TensorMove(Tensor x, Tensor y, Executor executor) { return INTO(TensorMove, OP_INPUT(x), OP_OUTPUT(y)); }

Tensor Transpose(Tensor x, Tensor y, Tensor perm, Executor executor) {
    return INTO(Transpose, OP_INPUT(x, perm), OP_OUTPUT(y));
}
Tensor Transpose(Tensor x, Integers perm, Executor executor) {
    CHECK_COND(op::IsContiguous(x), nullptr, "Transpose: the input is not contiguous");
    return INFERRED(Transpose, OP_INPUT(x, OnHost(perm, executor)), OP_OUTPUT(Result(x, executor)));
}

Tensor Slice(Tensor x, Tensor y, Tensor offsets, Tensor sizes, Executor executor) {
    return INTO(Slice, OP_INPUT(x, offsets, sizes), OP_OUTPUT(y));
}
Tensor Slice(Tensor x, Integers offsets, Integers sizes, Executor executor) {
    return INFERRED(Slice, OP_INPUT(x, OnHost(offsets, executor), OnHost(sizes, executor)),
                    OP_OUTPUT(Result(x, executor)));
}

Tensor StridedSlice(Tensor x, Tensor y, Tensor begin, Tensor end, Tensor steps, Executor executor) {
    return INTO(StridedSlice, OP_INPUT(x, begin, end, steps), OP_OUTPUT(y), OP_ATTR(0, 0, 0, 0, 0));
}
Tensor StridedSlice(Tensor x, Tensor begin, Tensor end, Tensor steps, int64_t beginMask, int64_t endMask,
                    int64_t ellipsisMask, int64_t newAxisMask, int64_t shrinkAxisMask, Executor executor) {
    return INFERRED(StridedSlice, OP_INPUT(x, begin, end, steps), OP_OUTPUT(PlainResult(x, executor)),
                    OP_ATTR(beginMask, endMask, ellipsisMask, newAxisMask, shrinkAxisMask));
}

Tensor BroadcastTo(Tensor x, Tensor y, Tensor shape, Executor executor) {
    return INTO(BroadcastTo, OP_INPUT(x, shape), OP_OUTPUT(y));
}
Tensor BroadcastTo(Tensor x, Integers shape, Executor executor) {
    return INFERRED(BroadcastTo, OP_INPUT(x, OnHost(shape, executor)), OP_OUTPUT(Result(x, executor)));
}
Tensor Expand(Tensor x, Integers shape, Executor executor) {
    return INFERRED(Expand, OP_INPUT(x, OnHost(shape, executor)), OP_OUTPUT(PlainResult(x, executor)));
}
Tensor Tile(Tensor x, Integers counts, Executor executor) {
    return INFERRED(Tile, OP_INPUT(x, OnHost(counts, executor)), OP_OUTPUT(PlainResult(x, executor)));
}

Tensor Fill(Tensor dims, Tensor value, Integers shape, Executor executor) {
    CHECK_COND(value != nullptr && shape != nullptr, nullptr, "Fill: the value or the shape is null");
    const op::Shape filled = ShapeFrom(Dims(shape->GetData(), shape->GetData() + shape->Size()));
    return INTO(Fill, OP_INPUT(dims, value), OP_OUTPUT(executor->AllocTensor(filled, value->GetDataType())));
}

aclTensor* ConcatD(const aclTensorList* inputs, int64_t axis, op::DataType dtype, Executor executor) {
    return INFERRED(ConcatD, OP_INPUT(inputs), OP_OUTPUT(Result(FirstOf(inputs), executor, dtype)), OP_ATTR(axis));
}
aclTensor* ConcatD(const aclTensorList* inputs, int64_t axis, Executor executor) {
    return INFERRED(ConcatD, OP_INPUT(inputs), OP_OUTPUT(Result(FirstOf(inputs), executor)), OP_ATTR(axis));
}
Tensor Pack(const aclTensorList* inputs, int64_t axis, op::DataType dtype, Executor executor) {
    return INFERRED(Pack, OP_INPUT(inputs), OP_OUTPUT(PlainResult(FirstOf(inputs), executor, dtype)), OP_ATTR(axis));
}

const aclTensorList* SplitV(Tensor x, Integers sizes, int64_t axis, Executor executor) {
    TensorList parts(sizes == nullptr ? 0 : sizes->Size());
    for (Tensor& part : parts) part = Result(x, executor);
    const aclTensorList* list = executor->AllocTensorList(parts.data(), parts.size());
    Tensor first =
        INFERRED(SplitV, OP_INPUT(x, OnHost(sizes, executor), executor->ConvertToTensor(&axis, 1, ge::DT_INT64)),
                 OP_OUTPUT(list), OP_ATTR(parts.size()));
    return first == nullptr ? nullptr : list;
}

Tensor Pad(Tensor x, Tensor paddings, Executor executor) {
    return INFERRED(Pad, OP_INPUT(x, paddings), OP_OUTPUT(Result(x, executor)));
}

#define UNARY(Type, dtype)                                                              \
    Tensor Type(Tensor x, Executor executor) {                                          \
        return INFERRED(Type, OP_INPUT(x), OP_OUTPUT(PlainResult(x, executor, dtype))); \
    }
#define BINARY(Type, dtype)                                                                    \
    Tensor Type(Tensor x, Tensor other, Executor executor) {                                   \
        return INFERRED(Type, OP_INPUT(x, other), OP_OUTPUT(PlainResult(x, executor, dtype))); \
    }
#define SAME std::nullopt

UNARY(ZerosLike, SAME)
UNARY(OnesLike, SAME)
UNARY(Abs, SAME)
UNARY(Neg, SAME)
UNARY(Sign, SAME)
UNARY(Square, SAME)
UNARY(Sqrt, SAME)
UNARY(Rsqrt, SAME)
UNARY(Reciprocal, SAME)
UNARY(Floor, SAME)
UNARY(Ceil, SAME)
UNARY(Trunc, SAME)
UNARY(Round, SAME)
UNARY(Sin, SAME)
UNARY(Cos, SAME)
UNARY(Tanh, SAME)
UNARY(Exp, SAME)
UNARY(IsFinite, ge::DT_BOOL)
UNARY(LogicalNot, ge::DT_BOOL)

// Half or bfloat16 may be mixed with float.
#define WIDER \
    (x != nullptr && other != nullptr && other->GetDataType() == ge::DT_FLOAT ? std::optional(ge::DT_FLOAT) : SAME)
BINARY(Add, WIDER)
BINARY(Sub, WIDER)
BINARY(Mul, WIDER)
BINARY(Div, SAME)
BINARY(RealDiv, SAME)
BINARY(FloorDiv, SAME)
BINARY(Pow, SAME)
BINARY(Maximum, SAME)
BINARY(Minimum, SAME)
BINARY(BitwiseAnd, SAME)
BINARY(BitwiseOr, SAME)
BINARY(BitwiseXor, SAME)
BINARY(Equal, ge::DT_BOOL)
BINARY(NotEqual, ge::DT_BOOL)
BINARY(Less, ge::DT_BOOL)
BINARY(LessEqual, ge::DT_BOOL)
BINARY(Greater, ge::DT_BOOL)
BINARY(GreaterEqual, ge::DT_BOOL)
BINARY(LogicalAnd, ge::DT_BOOL)
BINARY(LogicalOr, ge::DT_BOOL)

Tensor Log(Tensor x, float base, float scale, float shift, Executor executor) {
    return INFERRED(Log, OP_INPUT(x), OP_OUTPUT(PlainResult(x, executor)), OP_ATTR(base, scale, shift));
}
Tensor Muls(Tensor x, float factor, Executor executor) {
    return INFERRED(Muls, OP_INPUT(x), OP_OUTPUT(PlainResult(x, executor)), OP_ATTR(factor));
}
Tensor Axpy(Tensor x, Tensor other, float alpha, Executor executor) {
    return INFERRED(Axpy, OP_INPUT(x, other), OP_OUTPUT(PlainResult(x, executor)), OP_ATTR(alpha));
}
Tensor SelectV2(Tensor condition, Tensor x, Tensor other, Executor executor) {
    return INFERRED(SelectV2, OP_INPUT(condition, x, other), OP_OUTPUT(PlainResult(x, executor)));
}
Tensor MaskedFill(Tensor x, Tensor mask, Tensor value, Executor executor) {
    return INFERRED(MaskedFill, OP_INPUT(x, mask, value), OP_OUTPUT(PlainResult(x, executor)));
}
Tensor ClipByValueV2(Tensor x, Tensor least, Tensor greatest, Executor executor) {
    return INFERRED(ClipByValueV2, OP_INPUT(x, least, greatest), OP_OUTPUT(PlainResult(x, executor)));
}

#define REDUCE(Type, dtype, ...)                                                                    \
    INFERRED(Type, OP_INPUT(x, OnHost(axes, executor)), OP_OUTPUT(PlainResult(x, executor, dtype)), \
             OP_ATTR(__VA_ARGS__))

Tensor ReduceSumOp(Tensor x, Integers axes, bool keep, Executor executor) { return REDUCE(ReduceSum, SAME, keep); }
Tensor ReduceMin(Tensor x, Integers axes, bool keep, Executor executor) { return REDUCE(ReduceMin, SAME, keep); }
Tensor ReduceAny(Tensor x, Integers axes, bool keep, Executor executor) { return REDUCE(ReduceAny, ge::DT_BOOL, keep); }
Tensor ReduceAll(Tensor x, Integers axes, bool keep, Executor executor) { return REDUCE(ReduceAll, ge::DT_BOOL, keep); }
Tensor ReduceMean(Tensor x, Integers axes, bool keep, Executor executor) { return REDUCE(ReduceMean, SAME, keep); }
Tensor ReduceMean(Tensor x, Integers axes, bool keep, bool noopWithoutAxes, Executor executor) {
    return REDUCE(ReduceMean, SAME, keep, noopWithoutAxes);
}
Tensor ReduceMax(Tensor x, Integers axes, bool keep, bool noopWithoutAxes, Executor executor) {
    return REDUCE(ReduceMax, SAME, keep, noopWithoutAxes);
}
Tensor ReduceProd(Tensor x, Tensor axes, bool keep, Executor executor) {
    return INFERRED(ReduceProd, OP_INPUT(x, axes), OP_OUTPUT(PlainResult(x, executor)), OP_ATTR(keep));
}

using Pair = std::tuple<aclTensor*, aclTensor*>;

Pair Sort(Tensor x, int64_t axis, bool descends, bool stable, op::DataType indexType, Executor executor) {
    aclTensor *values = PlainResult(x, executor), *indices = PlainResult(x, executor, indexType);
    return INFERRED(Sort, OP_INPUT(x), OP_OUTPUT(values, indices), OP_ATTR(axis, descends, stable))
               ? Pair(values, indices)
               : Pair();
}
Pair Topk(Tensor x, int64_t k, int64_t axis, bool largest, bool sorted, op::DataType indexType, Executor executor) {
    aclTensor *values = PlainResult(x, executor), *indices = PlainResult(x, executor, indexType);
    Tensor done =
        INFERRED(TopKV2, OP_INPUT(x, OnHost(k, executor)), OP_OUTPUT(values, indices), OP_ATTR(sorted, axis, largest));
    return done == nullptr ? Pair() : Pair(values, indices);
}

#define GATHER(Type)                                                                                  \
    INFERRED(Type, OP_INPUT(x, indices, OnHost(axis, executor)), OP_OUTPUT(PlainResult(x, executor)), \
             OP_ATTR(batchAxes, countsFromEnd))

Tensor GatherV2(Tensor x, int64_t axis, Tensor indices, Executor executor, int batchAxes, bool countsFromEnd) {
    return GATHER(GatherV2);
}
Tensor GatherV3(Tensor x, int64_t axis, Tensor indices, Executor executor, int batchAxes, bool countsFromEnd) {
    return GATHER(GatherV3);
}
Tensor GatherElements(Tensor x, int64_t axis, Tensor indices, Executor executor) {
    return INFERRED(GatherElements, OP_INPUT(x, indices), OP_OUTPUT(PlainResult(x, executor)), OP_ATTR(axis));
}
Tensor MaskedScatter(Tensor x, Tensor mask, Tensor source, Executor executor) {
    return INFERRED(MaskedScatter, OP_INPUT(x, mask, source), OP_OUTPUT(PlainResult(x, executor)));
}

#define INDEX_ADD(Type, ...)                                                              \
    (alpha == nullptr ? INTO(Type, OP_INPUT(x, __VA_ARGS__), OP_OUTPUT(x), OP_ATTR(axis)) \
                      : INTO(Type, OP_INPUT(x, __VA_ARGS__, alpha), OP_OUTPUT(x), OP_ATTR(axis)))

Tensor InplaceIndexAddAiCore(Tensor x, int64_t axis, Tensor indices, Tensor updates, Tensor alpha, Executor executor) {
    return INDEX_ADD(InplaceIndexAdd, indices, updates);
}
Tensor InplaceIndexAddAiCpu(Tensor x, int64_t axis, Tensor indices, Tensor updates, Tensor alpha, Executor executor) {
    return INDEX_ADD(InplaceIndexAdd, indices, updates);
}
Tensor InplaceIndexAddWithSorted(Tensor x, int64_t axis, Tensor indices, Tensor rows, Tensor updates, Tensor alpha,
                                 Executor executor) {
    return INDEX_ADD(InplaceIndexAddWithSorted, updates, indices, rows);
}

// The last argument lets the device be less exact.
#define PRODUCT(Name, Type, Mode, dtype)                                                                       \
    Tensor Name(Tensor x1, Tensor x2, Tensor bias, Tensor offsets, bool first, bool second, bool offset, Mode, \
                Executor executor) {                                                                           \
        return Product(#Type, x1, x2, bias, offsets, first, second, offset, executor, dtype);                  \
    }
PRODUCT(MatMulNd, MatMulV2, int64_t, SAME)
PRODUCT(MatMulNdFp162Fp32, MatMulV2, int64_t, ge::DT_FLOAT)
PRODUCT(BatchMatMulNd, BatchMatMulV2, int64_t, SAME)
PRODUCT(BatchMatMulNdFp162Fp32, BatchMatMulV2, int64_t, ge::DT_FLOAT)
PRODUCT(BatchMatMulV3Nd, BatchMatMulV3, bool, SAME)
Tensor MatMulV3Nd(Tensor x1, Tensor x2, Tensor bias, bool first, bool second, bool offset, bool, Executor executor) {
    return Product("MatMulV3", x1, x2, bias, nullptr, first, second, offset, executor);
}
BINARY(Dot, SAME)

Tensor Cumsum(Tensor x, Tensor axis, bool excludes, bool reverses, Executor executor) {
    return INFERRED(Cumsum, OP_INPUT(x, axis), OP_OUTPUT(PlainResult(x, executor)), OP_ATTR(excludes, reverses));
}
Tensor Cumsum(Tensor x, Tensor axis, Executor executor) { return Cumsum(x, axis, false, false, executor); }

Tensor Arange(const aclScalar* start, const aclScalar* end, const aclScalar* step, Tensor like, bool includesEnd,
              Executor executor) {
    CHECK_COND(like != nullptr, nullptr, "Arange: the output is null");
    const op::DataType dtype = like->GetDataType() == ge::DT_INT64 ? ge::DT_INT64 : ge::DT_DOUBLE;
    const auto number = [&](const aclScalar* scalar) { return executor->ConvertToTensor(scalar, dtype); };
    return INTO(Range, OP_INPUT(number(start), number(end), number(step)),
                OP_OUTPUT(executor->AllocTensor(like->GetViewShape(), like->GetDataType())), OP_ATTR(includesEnd));
}

}  // namespace l0op
