// Lane-by-lane arithmetic and logic, Duplicate and Cast. Each API has a form by count and a form by mask.
#pragma once

#include "basic_api/kernel_struct_repeat.h"
#include "opsbuild_emu/spec/apis/elementwise.h"

namespace AscendC {
namespace detail {

template <typename T>
void Apply(const Api& api, Operation operation, const Extent& extent, const Operands& operands,
           const PrimT<T>& scalar = {}) {
    opsbuild::emu::Elementwise(api, operation, kDType<PrimT<T>>, extent, operands.at, operands.count,
                               opsbuild::emu::ScalarBits(scalar));
}

}  // namespace detail

#define OPSBUILD_UNARY(Name)                                                                                          \
    template <typename T, typename Count>                                                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Count count) {                                    \
        OPSBUILD_REFUSE_TYPES(Name, PrimT<T>);                                                                        \
        detail::Apply<T>(detail::apis::k##Name, detail::Operation::k##Name, int32_t(count), detail::Dense(dst, src)); \
    }                                                                                                                 \
    template <typename T, bool isSetMask = true, typename Mask>                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, Mask mask, uint8_t repeatTime,                    \
              const UnaryRepeatParams& params) {                                                                      \
        OPSBUILD_REFUSE_BY_MASK(Name, PrimT<T>);                                                                      \
        detail::Apply<T>(detail::apis::k##Name, detail::Operation::k##Name, {mask, repeatTime, isSetMask},            \
                         detail::Repeated(dst, src, params));                                                         \
    }

#define OPSBUILD_BINARY(Name)                                                                                   \
    template <typename T, typename Count>                                                                       \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, Count count) { \
        OPSBUILD_REFUSE_TYPES(Name, PrimT<T>);                                                                  \
        detail::Apply<T>(detail::apis::k##Name, detail::Operation::k##Name, int32_t(count),                     \
                         detail::Dense(dst, src0, src1));                                                       \
    }                                                                                                           \
    template <typename T, bool isSetMask = true, typename Mask>                                                 \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, Mask mask,     \
              uint8_t repeatTime, const BinaryRepeatParams& params) {                                           \
        OPSBUILD_REFUSE_BY_MASK(Name, PrimT<T>);                                                                \
        detail::Apply<T>(detail::apis::k##Name, detail::Operation::k##Name, {mask, repeatTime, isSetMask},      \
                         detail::Repeated(dst, src0, src1, params));                                            \
    }

// A caller may name the scalar's type after the tensor's, so each form comes twice.
#define OPSBUILD_SCALAR_FORMS(Name, operation, ...)                                                          \
    template <__VA_ARGS__, bool isSetMask = true, typename Count>                                            \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, Count count) {   \
        OPSBUILD_REFUSE_TYPES(Name, PrimT<T>);                                                               \
        detail::Apply<T>(detail::apis::k##Name, detail::Operation::operation, {int32_t(count), isSetMask},   \
                         detail::Dense(dst, src), scalar);                                                   \
    }                                                                                                        \
    template <__VA_ARGS__, bool isSetMask = true, typename Mask>                                             \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, Mask mask,       \
              uint8_t repeatTime, const UnaryRepeatParams& params) {                                         \
        OPSBUILD_REFUSE_BY_MASK(Name, PrimT<T>);                                                             \
        detail::Apply<T>(detail::apis::k##Name, detail::Operation::operation, {mask, repeatTime, isSetMask}, \
                         detail::Repeated(dst, src, params), scalar);                                        \
    }
#define OPSBUILD_SCALAR(Name, operation)               \
    OPSBUILD_SCALAR_FORMS(Name, operation, typename T) \
    OPSBUILD_SCALAR_FORMS(Name, operation, typename T, typename U)

OPSBUILD_UNARY(Abs)
OPSBUILD_UNARY(Exp)
OPSBUILD_UNARY(Ln)
OPSBUILD_UNARY(Sqrt)
OPSBUILD_UNARY(Rsqrt)
OPSBUILD_UNARY(Reciprocal)
OPSBUILD_UNARY(Relu)
OPSBUILD_UNARY(Not)

OPSBUILD_BINARY(Add)
OPSBUILD_BINARY(Sub)
OPSBUILD_BINARY(Mul)
OPSBUILD_BINARY(Div)
OPSBUILD_BINARY(Max)
OPSBUILD_BINARY(Min)
OPSBUILD_BINARY(And)
OPSBUILD_BINARY(Or)

OPSBUILD_SCALAR(Adds, kAdd)
OPSBUILD_SCALAR(Muls, kMul)
OPSBUILD_SCALAR(Maxs, kMax)
OPSBUILD_SCALAR(Mins, kMin)
OPSBUILD_SCALAR(LeakyRelu, kLeakyRelu)
OPSBUILD_SCALAR(ShiftLeft, kShiftLeft)
OPSBUILD_SCALAR(ShiftRight, kShiftRight)

#undef OPSBUILD_UNARY
#undef OPSBUILD_BINARY
#undef OPSBUILD_SCALAR_FORMS
#undef OPSBUILD_SCALAR

template <typename T, bool isSetMask = true, typename Mask>
void ShiftRight(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PrimT<T>& scalar, Mask mask,
                uint8_t repeatTime, const UnaryRepeatParams& params, bool roundEn) {
    OPSBUILD_REFUSE_BY_MASK(ShiftRight, PrimT<T>);
    detail::Apply<T>(detail::apis::kShiftRight,
                     roundEn ? detail::Operation::kShiftRightRounding : detail::Operation::kShiftRight,
                     {mask, repeatTime, isSetMask}, detail::Repeated(dst, src, params), scalar);
}

template <typename T, typename Count>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalar, Count count) {
    OPSBUILD_REFUSE_TYPES(Duplicate, PrimT<T>);
    detail::Apply<T>(detail::apis::kDuplicate, detail::Operation::kCopy, int32_t(count), detail::Dense(dst), scalar);
}

template <typename T, bool isSetMask = true, typename Mask>
void Duplicate(const LocalTensor<T>& dst, const PrimT<T>& scalar, Mask mask, uint8_t repeatTime,
               uint16_t dstBlockStride, uint8_t dstRepeatStride) {
    OPSBUILD_REFUSE_BY_MASK(Duplicate, PrimT<T>);
    detail::Apply<T>(detail::apis::kDuplicate, detail::Operation::kCopy, {mask, repeatTime, isSetMask},
                     {{detail::Strided(dst, dstBlockStride, dstRepeatStride)}, 1}, scalar);
}

template <typename T, typename U, typename Count>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalar, Count count) {
    OPSBUILD_REFUSE_PAIR(Axpy, PrimT<U>, PrimT<T>);
    opsbuild::emu::AxpyLanes(int32_t(count), detail::Dense(dst, src).at, detail::kDType<PrimT<T>>,
                             detail::kDType<PrimT<U>>, opsbuild::emu::ScalarBits(scalar));
}

template <typename T, typename U, bool isSetMask = true, typename Mask>
void Axpy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const PrimT<U>& scalar, Mask mask, uint8_t repeatTime,
          const UnaryRepeatParams& params) {
    OPSBUILD_REFUSE_BY_MASK(Axpy, PrimT<U>);
    OPSBUILD_REFUSE_PAIR(Axpy, PrimT<U>, PrimT<T>);
    opsbuild::emu::AxpyLanes({mask, repeatTime, isSetMask}, detail::Repeated(dst, src, params).at,
                             detail::kDType<PrimT<T>>, detail::kDType<PrimT<U>>, opsbuild::emu::ScalarBits(scalar));
}

template <typename T, typename U>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& mode, uint32_t count) {
    opsbuild::emu::CastLanes(count, detail::Dense(dst, src).at, detail::kDType<PrimT<T>>, detail::kDType<PrimT<U>>,
                             static_cast<opsbuild::emu::Rounding>(mode));
}

template <typename T, typename U, bool isSetMask = true, typename Mask>
void Cast(const LocalTensor<T>& dst, const LocalTensor<U>& src, const RoundMode& mode, Mask mask, uint8_t repeatTime,
          const UnaryRepeatParams& params) {
    constexpr opsbuild::emu::DTypes kByCount = detail::apis::kCast.byCountOnly[opsbuild::emu::kKernelArch.id];
    static_assert((opsbuild::emu::kTypes<PrimT<T>, PrimT<U>> & kByCount) == 0,
                  "Cast takes this element type only with a count, not with a mask");
    opsbuild::emu::CastLanes({mask, repeatTime, isSetMask}, detail::Repeated(dst, src, params).at,
                             detail::kDType<PrimT<T>>, detail::kDType<PrimT<U>>,
                             static_cast<opsbuild::emu::Rounding>(mode));
}

// `z = x + y` works on all of z.
#define OPSBUILD_TENSOR_OPERATOR(symbol, Name)                                                                 \
    namespace detail {                                                                                         \
    template <typename T>                                                                                      \
    struct Name##Expression {                                                                                  \
        LocalTensor<T> left, right;                                                                            \
        void EvaluateInto(const LocalTensor<T>& dst) const { AscendC::Name(dst, left, right, dst.GetSize()); } \
    };                                                                                                         \
    }                                                                                                          \
    template <typename T>                                                                                      \
    detail::Name##Expression<T> operator symbol(const LocalTensor<T>& left, const LocalTensor<T>& right) {     \
        return {left, right};                                                                                  \
    }
OPSBUILD_TENSOR_OPERATOR(+, Add)
OPSBUILD_TENSOR_OPERATOR(-, Sub)
OPSBUILD_TENSOR_OPERATOR(*, Mul)
OPSBUILD_TENSOR_OPERATOR(/, Div)
OPSBUILD_TENSOR_OPERATOR(&, And)
OPSBUILD_TENSOR_OPERATOR(|, Or)
#undef OPSBUILD_TENSOR_OPERATOR

}  // namespace AscendC
