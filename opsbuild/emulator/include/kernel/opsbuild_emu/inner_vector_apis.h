// The toolkit's inner layer of vector APIs, which takes pointers. Kernels reach into it as they do for intrinsics.
// Each is the API that the toolkit builds on it, so findings name that API.
#pragma once

#include "opsbuild_emu/cce_intrinsics.h"

#define OPSBUILD_UB(pointer) opsbuild::emu::cce::Ub(pointer)
#define OPSBUILD_LIST(...) __VA_ARGS__

// A lane-by-lane API's three forms: by count, by mask, and with the mask that is in the register.
#define OPSBUILD_INNER(Name, Types, types, parameters, arguments, Params)                                        \
    template <OPSBUILD_LIST Types, bool isSetMask = true>                                                        \
    void Name##Impl(OPSBUILD_LIST parameters, int32_t count) {                                                   \
        Name<OPSBUILD_LIST types OPSBUILD_COUNTED>(OPSBUILD_LIST arguments, count);                              \
    }                                                                                                            \
    template <OPSBUILD_LIST Types, bool isSetMask = true>                                                        \
    void Name##Impl(OPSBUILD_LIST parameters, opsbuild::emu::Mask mask, uint8_t repeats, const Params& params) { \
        Name<OPSBUILD_LIST types, isSetMask>(OPSBUILD_LIST arguments, mask, repeats, params);                    \
    }                                                                                                            \
    template <OPSBUILD_LIST Types>                                                                               \
    void Name##IntrinsicsImpl(OPSBUILD_LIST parameters, uint8_t repeats, const Params& params) {                 \
        Name<OPSBUILD_LIST types, false>(OPSBUILD_LIST arguments, MASK_PLACEHOLDER, repeats, params);            \
    }
#define OPSBUILD_UNARY(Name) \
    OPSBUILD_INNER(Name, (typename T), (T), (T * dst, T * src), (OPSBUILD_UB(dst), OPSBUILD_UB(src)), UnaryRepeatParams)
#define OPSBUILD_BINARY(Name)                                        \
    OPSBUILD_INNER(Name, (typename T), (T), (T * dst, T * a, T * b), \
                   (OPSBUILD_UB(dst), OPSBUILD_UB(a), OPSBUILD_UB(b)), BinaryRepeatParams)
#define OPSBUILD_WIDENING(Name)                                                     \
    OPSBUILD_INNER(Name, (typename T, typename U), (T, U), (T * dst, U * a, U * b), \
                   (OPSBUILD_UB(dst), OPSBUILD_UB(a), OPSBUILD_UB(b)), BinaryRepeatParams)
#define OPSBUILD_SCALAR(Name)                                                           \
    OPSBUILD_INNER(Name, (typename T), (T), (T * dst, T * src, const PrimT<T>& scalar), \
                   (OPSBUILD_UB(dst), OPSBUILD_UB(src), scalar), UnaryRepeatParams)

namespace AscendC {

// clang-format off
#define OPSBUILD_COUNTED
OPSBUILD_UNARY(Abs) OPSBUILD_UNARY(Exp) OPSBUILD_UNARY(Ln) OPSBUILD_UNARY(Not) OPSBUILD_UNARY(Reciprocal)
OPSBUILD_UNARY(Relu) OPSBUILD_UNARY(Rsqrt) OPSBUILD_UNARY(Sqrt)
OPSBUILD_BINARY(Add) OPSBUILD_BINARY(Sub) OPSBUILD_BINARY(Mul) OPSBUILD_BINARY(Div) OPSBUILD_BINARY(Max)
OPSBUILD_BINARY(Min) OPSBUILD_BINARY(And) OPSBUILD_BINARY(Or) OPSBUILD_BINARY(AddRelu) OPSBUILD_BINARY(SubRelu)
OPSBUILD_BINARY(FusedMulAdd) OPSBUILD_BINARY(FusedMulAddRelu)
OPSBUILD_WIDENING(MulAddDst) OPSBUILD_WIDENING(AddReluCast) OPSBUILD_WIDENING(SubReluCast)
OPSBUILD_INNER(Axpy, (typename T, typename U), (T, U), (T* dst, U* src, const PrimT<U>& scalar),
               (OPSBUILD_UB(dst), OPSBUILD_UB(src), scalar), UnaryRepeatParams)
OPSBUILD_INNER(Cast, (typename T, typename U), (T, U), (T* dst, U* src, RoundMode mode),
               (OPSBUILD_UB(dst), OPSBUILD_UB(src), mode), UnaryRepeatParams)
#undef OPSBUILD_COUNTED

// These heed isSetMask with a count too.
#define OPSBUILD_COUNTED , isSetMask
OPSBUILD_SCALAR(Adds) OPSBUILD_SCALAR(Muls) OPSBUILD_SCALAR(Maxs) OPSBUILD_SCALAR(Mins) OPSBUILD_SCALAR(LeakyRelu)
OPSBUILD_SCALAR(ShiftLeft) OPSBUILD_SCALAR(ShiftRight)
#undef OPSBUILD_COUNTED
    // clang-format on

    template <typename T>
    void DuplicateImpl(T* dst, const PrimT<T>& scalar, int32_t count) {
    Duplicate(OPSBUILD_UB(dst), scalar, count);
}

template <typename T, bool isSetMask = true>
void DuplicateImpl(T* dst, const PrimT<T>& scalar, opsbuild::emu::Mask mask, uint8_t repeats, uint16_t dstBlock,
                   uint8_t dstRepeat) {
    Duplicate<T, isSetMask>(OPSBUILD_UB(dst), scalar, mask, repeats, dstBlock, dstRepeat);
}

template <typename T>
void DuplicateIntrinsicsImpl(T* dst, const PrimT<T>& scalar, uint8_t repeats, uint16_t dstBlock, uint8_t dstRepeat) {
    DuplicateImpl<T, false>(dst, scalar, MASK_PLACEHOLDER, repeats, dstBlock, dstRepeat);
}

#define OPSBUILD_STRIDES int32_t dstRepeat, int32_t srcBlock, int32_t srcRepeat
#define OPSBUILD_GROUP_REDUCTION(Name)                                                                         \
    template <typename T, bool isSetMask = true>                                                               \
    void Name##Impl(T* dst, T* src, int32_t repeats, opsbuild::emu::Mask mask, OPSBUILD_STRIDES) {             \
        Name<T, isSetMask>(OPSBUILD_UB(dst), OPSBUILD_UB(src), repeats, mask, dstRepeat, srcBlock, srcRepeat); \
    }                                                                                                          \
    template <typename T>                                                                                      \
    void Name##IntrinsicsImpl(T* dst, T* src, int32_t repeats, OPSBUILD_STRIDES) {                             \
        Name##Impl<T, false>(dst, src, repeats, MASK_PLACEHOLDER, dstRepeat, srcBlock, srcRepeat);             \
    }
OPSBUILD_GROUP_REDUCTION(BlockReduceSum)
OPSBUILD_GROUP_REDUCTION(BlockReduceMax)
OPSBUILD_GROUP_REDUCTION(BlockReduceMin)
OPSBUILD_GROUP_REDUCTION(PairReduceSum)

// The extremes take an order last.
#define OPSBUILD_WHOLE_REDUCTION(Name)                                                                             \
    template <typename T, bool isSetMask = true, typename... Order>                                                \
    void Name##Impl(T* dst, T* src, opsbuild::emu::Mask mask, int32_t repeats, OPSBUILD_STRIDES, Order... order) { \
        Name<T, isSetMask>(OPSBUILD_UB(dst), OPSBUILD_UB(src), mask, repeats, dstRepeat, srcBlock, srcRepeat,      \
                           order...);                                                                              \
    }
OPSBUILD_WHOLE_REDUCTION(WholeReduceSum)
OPSBUILD_WHOLE_REDUCTION(WholeReduceMax)
OPSBUILD_WHOLE_REDUCTION(WholeReduceMin)

template <typename T, typename U>
void VcmpvImpl(U* dst, T* a, T* b, CMPMODE mode, uint32_t count) {
    Compare(OPSBUILD_UB(dst), OPSBUILD_UB(a), OPSBUILD_UB(b), mode, count);
}

template <typename T, typename U, bool isSetMask = true>
void VcmpvImpl(U* dst, T* a, T* b, CMPMODE mode, opsbuild::emu::Mask mask, uint8_t repeats,
               const BinaryRepeatParams& params) {
    Compare<T, U, isSetMask>(OPSBUILD_UB(dst), OPSBUILD_UB(a), OPSBUILD_UB(b), mode, mask, repeats, params);
}

template <typename T, typename U>
void VcmpvsImpl(U* dst, T* src, PrimT<T> scalar, CMPMODE mode, uint32_t count) {
    Compares(OPSBUILD_UB(dst), OPSBUILD_UB(src), scalar, mode, count);
}

template <typename T, typename U, bool isSetMask = true>
void VcmpvsImpl(U* dst, T* src, PrimT<T> scalar, CMPMODE mode, opsbuild::emu::Mask mask, uint8_t repeats,
                const UnaryRepeatParams& params) {
    Compares<T, U, isSetMask>(OPSBUILD_UB(dst), OPSBUILD_UB(src), scalar, mode, mask, repeats, params);
}

#define OPSBUILD_SELECTION(Other, other)                                                                   \
    template <typename T, typename U>                                                                      \
    void VselImpl(T* dst, U* bits, T* a, Other b, SELMODE mode, uint32_t count) {                          \
        Select(OPSBUILD_UB(dst), OPSBUILD_UB(bits), OPSBUILD_UB(a), other, mode, count);                   \
    }                                                                                                      \
    template <typename T, typename U>                                                                      \
    void VselImpl(T* dst, U* bits, T* a, Other b, SELMODE mode, opsbuild::emu::Mask mask, uint8_t repeats, \
                  const BinaryRepeatParams& params) {                                                      \
        Select(OPSBUILD_UB(dst), OPSBUILD_UB(bits), OPSBUILD_UB(a), other, mode, mask, repeats, params);   \
    }
OPSBUILD_SELECTION(T*, OPSBUILD_UB(b))
OPSBUILD_SELECTION(PrimT<T>, b)

template <typename T>
void BrcbImpl(T* dst, T* src, uint8_t repeats, const BrcbRepeatParams& params) {
    Brcb(OPSBUILD_UB(dst), OPSBUILD_UB(src), repeats, params);
}

template <typename T, bool isSetMask = true>
void CopyImpl(T* dst, T* src, opsbuild::emu::Mask mask, uint8_t repeats, const CopyRepeatParams& params) {
    Copy<T, isSetMask>(OPSBUILD_UB(dst), OPSBUILD_UB(src), mask, repeats, params);
}

template <typename T>
void TransposeImpl(T* dst, T* src) {
    vtranspose(dst, src);
}

template <typename T>
void TransDataTo5HDImpl(const uint64_t* dstList, const uint64_t* srcList, const TransDataTo5HDParams& params) {
    TransDataTo5HD<T>(dstList, srcList, params);
}

template <pipe_t pipe>
void PipeBarrierImpl() {
    PipeBarrier<pipe>();
}

inline int64_t GetBlockIdxImpl() { return GetBlockIdx(); }
inline int64_t GetSubBlockIdxImpl() { return GetSubBlockIdx(); }
inline int64_t GetTaskRationImpl() { return GetTaskRatio(); }

}  // namespace AscendC

#undef OPSBUILD_SELECTION
#undef OPSBUILD_WHOLE_REDUCTION
#undef OPSBUILD_GROUP_REDUCTION
#undef OPSBUILD_STRIDES
#undef OPSBUILD_SCALAR
#undef OPSBUILD_WIDENING
#undef OPSBUILD_BINARY
#undef OPSBUILD_UNARY
#undef OPSBUILD_INNER
#undef OPSBUILD_LIST
#undef OPSBUILD_UB
