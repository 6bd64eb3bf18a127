// Comparisons, which give one bit for each element, and selection by such bits.
#pragma once

#include "basic_api/kernel_struct_repeat.h"
#include "opsbuild_emu/spec/apis/mixing.h"
#include "opsbuild_emu/vector_mixing.h"

namespace AscendC {

enum class CMPMODE : uint8_t { LT, GT, EQ, LE, GE, NE };
enum class SELMODE : uint8_t { VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE };

namespace detail {

namespace vector = opsbuild::emu::vector;

inline vector::TensorOrScalar TensorSource(const VectorOperand& tensor) { return {tensor, false, 0}; }
template <typename T>
vector::TensorOrScalar ScalarSource(const T& scalar) {
    return {{}, true, opsbuild::emu::ScalarBits(scalar)};
}

template <typename T, typename U>
void SelectLanes(const Operands& operands, const LocalTensor<U>& bits, const vector::TensorOrScalar& ifClear,
                 SELMODE mode, const Extent& extent) {
    OPSBUILD_REFUSE_TYPES(Select, PrimT<T>);
    ValidateBits<apis::kSelectBits, PrimT<U>>();
    const opsbuild::emu::Operand chooser = bits.AsOperand();
    vector::Select(operands.at[0], &chooser, operands.at[1], &ifClear, kDType<PrimT<T>>, vector::SelectMode(mode),
                   extent);
}

}  // namespace detail

template <typename T, typename U>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             uint32_t count) {
    OPSBUILD_REFUSE_TYPES(Compare, PrimT<T>);
    detail::ValidateBits<detail::apis::kCompareBits, PrimT<U>>();
    detail::vector::CompareCounted(detail::apis::kCompare, dst.AsOperand(), detail::Strided(src0),
                                   detail::TensorSource(detail::Strided(src1)), detail::kDType<PrimT<T>>,
                                   detail::vector::Relation(mode), count);
}

// The destination's strides have no effect, and on dav-2201 nor has the mask.
template <typename T, typename U, bool isSetMask = true, typename Mask>
void Compare(const LocalTensor<U>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, Mask mask,
             uint8_t repeatTime, const BinaryRepeatParams& params) {
    OPSBUILD_REFUSE_BY_MASK(Compare, PrimT<T>);
    detail::ValidateBits<detail::apis::kCompareBits, PrimT<U>>();
    const detail::Operands operands = detail::Repeated(src0, src0, src1, params);
    detail::vector::Compare(detail::apis::kCompare, dst.AsOperand(), operands.at[1],
                            detail::TensorSource(operands.at[2]), detail::kDType<PrimT<T>>,
                            detail::vector::Relation(mode), {mask, repeatTime, isSetMask});
}

template <typename T, bool isSetMask = true, typename Mask>
void Compare(const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode, Mask mask,
             const BinaryRepeatParams& params) {
    static_assert(detail::kCompiles<detail::apis::kCompareToRegister, PrimT<T>>,
                  "Compare into the register does not take this element type");
    const detail::Operands operands = detail::Repeated(src0, src0, src1, params);
    detail::vector::CompareToRegister(operands.at[1], operands.at[2], detail::kDType<PrimT<T>>,
                                      detail::vector::Relation(mode), {mask, 1, isSetMask});
}

#define OPSBUILD_COMPARE_SCALAR(Name)                                                                                \
    template <typename T, typename U>                                                                                \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, CMPMODE mode,            \
              uint32_t count) {                                                                                      \
        OPSBUILD_REFUSE_TYPES(Name, PrimT<T>);                                                                       \
        detail::ValidateBits<detail::apis::kComparesBits, PrimT<U>>();                                               \
        detail::vector::CompareCounted(detail::apis::k##Name, dst.AsOperand(), detail::Strided(src),                 \
                                       detail::ScalarSource(scalar), detail::kDType<PrimT<T>>,                       \
                                       detail::vector::Relation(mode), count);                                       \
    }                                                                                                                \
    template <typename T, typename U, bool isSetMask = true, typename Mask>                                          \
    void Name(const LocalTensor<U>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, CMPMODE mode, Mask mask, \
              uint8_t repeatTime, const UnaryRepeatParams& params) {                                                 \
        OPSBUILD_REFUSE_BY_MASK(Name, PrimT<T>);                                                                     \
        detail::ValidateBits<detail::apis::kComparesBits, PrimT<U>>();                                               \
        detail::vector::Compare(detail::apis::k##Name, dst.AsOperand(),                                              \
                                detail::Strided(src, params.srcBlkStride, params.srcRepStride),                      \
                                detail::ScalarSource(scalar), detail::kDType<PrimT<T>>,                              \
                                detail::vector::Relation(mode), {mask, repeatTime, isSetMask});                      \
    }
OPSBUILD_COMPARE_SCALAR(Compares)
OPSBUILD_COMPARE_SCALAR(CompareScalar)
#undef OPSBUILD_COMPARE_SCALAR

template <typename T>
void GetCmpMask(const LocalTensor<T>& dst) {
    detail::vector::StoreCompareRegister(dst.AsOperand(), detail::kDType<PrimT<T>>, dst.GetLength());
}

template <typename T>
void SetCmpMask(const LocalTensor<T>& src) {
    detail::vector::LoadCompareRegister(src.AsOperand());
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, uint32_t count) {
    detail::SelectLanes<T>(detail::Dense(dst, src0), selMask, detail::TensorSource(detail::Strided(src1)), mode, count);
}

template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, const PrimT<T>& src1,
            SELMODE mode, uint32_t count) {
    detail::SelectLanes<T>(detail::Dense(dst, src0), selMask, detail::ScalarSource(src1), mode, count);
}

// These two set the mask whatever isSetMask says, as on the device.
template <typename T, typename U, bool isSetMask = true, typename Mask>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, Mask mask, uint8_t repeatTime, const BinaryRepeatParams& params) {
    OPSBUILD_REFUSE_BY_MASK(Select, PrimT<T>);
    const detail::Operands operands = detail::Repeated(dst, src0, src1, params);
    detail::SelectLanes<T>(operands, selMask, detail::TensorSource(operands.at[2]), mode, {mask, repeatTime, true});
}

template <typename T, typename U, bool isSetMask = true, typename Mask>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, const PrimT<T>& src1,
            SELMODE mode, Mask mask, uint8_t repeatTime, const BinaryRepeatParams& params) {
    OPSBUILD_REFUSE_BY_MASK(Select, PrimT<T>);
    detail::SelectLanes<T>(detail::Repeated(dst, src0, src0, params), selMask, detail::ScalarSource(src1), mode,
                           {mask, repeatTime, true});
}

// SetCmpMask has given the bits, or their address.
template <typename T, SELMODE mode>
void Select(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, uint8_t repeatTime,
            const BinaryRepeatParams& params) {
    OPSBUILD_REFUSE_BY_MASK(Select, PrimT<T>);
    const detail::Operands operands = detail::Repeated(dst, src0, src1, params);
    const detail::vector::TensorOrScalar ifClear = detail::TensorSource(operands.at[2]);
    detail::vector::Select(operands.at[0], nullptr, operands.at[1], &ifClear, detail::kDType<PrimT<T>>,
                           detail::vector::SelectMode(mode), {MASK_PLACEHOLDER, repeatTime, false});
}

// SetCmpMask has given the scalar.
template <typename T, typename U>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& selMask, const LocalTensor<T>& src0, uint8_t repeatTime,
            const BinaryRepeatParams& params) {
    OPSBUILD_REFUSE_BY_MASK(Select, PrimT<T>);
    detail::ValidateBits<detail::apis::kSelectBits, PrimT<U>>();
    const detail::Operands operands = detail::Repeated(dst, src0, src0, params);
    const opsbuild::emu::Operand bits = selMask.AsOperand();
    detail::vector::Select(operands.at[0], &bits, operands.at[1], nullptr, detail::kDType<PrimT<T>>,
                           detail::vector::SelectMode::kTensorScalar, {MASK_PLACEHOLDER, repeatTime, false});
}

namespace detail {

template <typename T>
struct CompareExpression {
    LocalTensor<T> left, right;
    CMPMODE mode;
    void EvaluateInto(const LocalBytes& dst) const {
        vector::CompareCounted(detail::apis::kCompare, dst.AsOperand(), Strided(left), TensorSource(Strided(right)),
                               kDType<PrimT<T>>, vector::Relation(mode), left.GetSize());
    }
};

}  // namespace detail

// `bits = x < y` works on all of x.
#define OPSBUILD_COMPARE_OPERATOR(symbol, mode)                                                             \
    template <typename T>                                                                                   \
    detail::CompareExpression<T> operator symbol(const LocalTensor<T>& left, const LocalTensor<T>& right) { \
        return {left, right, CMPMODE::mode};                                                                \
    }
OPSBUILD_COMPARE_OPERATOR(<, LT)
OPSBUILD_COMPARE_OPERATOR(>, GT)
OPSBUILD_COMPARE_OPERATOR(==, EQ)
OPSBUILD_COMPARE_OPERATOR(<=, LE)
OPSBUILD_COMPARE_OPERATOR(>=, GE)
OPSBUILD_COMPARE_OPERATOR(!=, NE)
#undef OPSBUILD_COMPARE_OPERATOR

}  // namespace AscendC
