// dav-2201's vector functions. Most have a form with repeats and strides, which obeys the mask, and a form by count.
#pragma once

#include "c_api/functions.h"

#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
namespace opsbuild::emu::c {

// The form by count is the other in counter mode. It leaves the count in the mask register, as bits.
struct Counting {
    explicit Counting(uint32_t count) {
        set_mask_count();
        set_vector_mask(0, count);
    }
    ~Counting() { set_mask_norm(); }
};

// The repeat stride of an operand with no gaps, beside one of type Other.
template <typename T, typename Other>
constexpr uint8_t kDense = kBits<T> < kBits<Other> ? kBlocksPerRepeat * kBits<T> / kBits<Other> : kBlocksPerRepeat;

template <typename To, typename From>
constexpr bool kNarrowsAfterRelu = Makes<To, From>(kI8, kF16 | kI16) || Makes<To, From>(kF16, kF32);

template <typename To, typename From>
constexpr bool kAccumulates = Keeps<To, From>(kFloats) || Makes<To, From>(kF32, kF16);

constexpr DTypes kSigned = kFloats | kI16 | kI32;

// CANN negates the scalar as a float, so a large int32_t loses its low bits.
template <typename T>
T Negated(T scalar) {
    return static_cast<T>(0 - static_cast<float>(scalar));
}

}  // namespace opsbuild::emu::c

namespace opsbuild::emu::builtins {

inline void asc_set_mask_count() { set_mask_count(); }
inline void asc_set_mask_norm() { set_mask_norm(); }
inline void asc_set_vector_mask(uint64_t high, uint64_t low) { set_vector_mask(high, low); }

// In each table, T is the destination's type and U the sources'.
#define OPSBUILD_C_UNARY_STRIDES repeats, dstBlock, srcBlock, dstRepeat, srcRepeat
#define OPSBUILD_C_BINARY_STRIDES repeats, dstBlock, aBlock, bBlock, dstRepeat, aRepeat, bRepeat
#define OPSBUILD_C_COUNTED(name, ...)  \
    OPSBUILD_C_CALL;                   \
    const c::Counting counting(count); \
    name(__VA_ARGS__)

#define OPSBUILD_C_UNARY_FORMS(name, instruction, dstDense, ...)                \
    template <typename T, typename U>                                           \
    void name(T* dst, U* src, OPSBUILD_CCE_UNARY_STRIDES) {                     \
        OPSBUILD_C_TAKES(name, __VA_ARGS__);                                    \
        OPSBUILD_C_CALL;                                                        \
        instruction(dst, src, OPSBUILD_C_UNARY_STRIDES);                        \
    }                                                                           \
    template <typename T, typename U>                                           \
    void name(T* dst, U* src, uint32_t count) {                                 \
        OPSBUILD_C_COUNTED(name, dst, src, 1, 1, 1, dstDense, c::kDense<U, T>); \
    }
#define OPSBUILD_C_UNARY(name, instruction, types)                      \
    OPSBUILD_C_UNARY_FORMS(name, instruction, 8, c::Keeps<T, U>(types)) \
    OPSBUILD_C_SYNC(name, 3)
OPSBUILD_C_UNARY(asc_abs, vabs, c::kFloats)
OPSBUILD_C_UNARY(asc_exp, vexp, c::kFloats)
OPSBUILD_C_UNARY(asc_log, vln, c::kFloats)
OPSBUILD_C_UNARY(asc_rcp, vrec, c::kFloats)
OPSBUILD_C_UNARY(asc_sqrt, vsqrt, c::kFloats)
OPSBUILD_C_UNARY(asc_relu, vrelu, c::kFloats | c::kI32)
OPSBUILD_C_UNARY(asc_not, vnot, c::kInts16)
OPSBUILD_C_UNARY(asc_copy, vcopy, c::kInts16 | c::kInts32)
OPSBUILD_C_UNARY_FORMS(asc_rsqrt, vrsqrt, 8, c::Keeps<T, U>(c::kFloats))

// CANN's has no barrier, whatever its page says.
template <typename T>
void asc_rsqrt_sync(T* dst, T* src, uint32_t count) {
    OPSBUILD_C_CALL;
    asc_rsqrt(dst, src, count);
}

#define OPSBUILD_C_CAST(name, instruction, to, from)                                                     \
    OPSBUILD_C_UNARY_FORMS(name, vconv_##instruction, (c::kDense<T, U>), c::Makes<T, U>(c::to, c::from)) \
    OPSBUILD_C_SYNC(name, 3)
#define OPSBUILD_C_ROUNDED(name, types, to, from)   \
    OPSBUILD_C_CAST(name##_rn, types##r, to, from)  \
    OPSBUILD_C_CAST(name##_rna, types##a, to, from) \
    OPSBUILD_C_CAST(name##_rd, types##f, to, from)  \
    OPSBUILD_C_CAST(name##_ru, types##c, to, from)  \
    OPSBUILD_C_CAST(name##_rz, types##z, to, from)
#define OPSBUILD_C_PLAIN_OR_ROUNDED(...) OPSBUILD_C_CAST(__VA_ARGS__) OPSBUILD_C_ROUNDED(__VA_ARGS__)
OPSBUILD_C_CAST(asc_bfloat162float, bf162f32, kF32, kBf16)
OPSBUILD_C_CAST(asc_half2float, f162f32, kF32, kF16)
OPSBUILD_C_CAST(asc_float2half_ro, f322f16o, kF16, kF32)
OPSBUILD_C_CAST(asc_int42half, s42f16, kF16, kI4)
OPSBUILD_C_CAST(asc_int82half, s82f16, kF16, kI8)
OPSBUILD_C_CAST(asc_uint82half, u82f16, kF16, kU8)
OPSBUILD_C_CAST(asc_int162float, s162f32, kF32, kI16)
OPSBUILD_C_CAST(asc_int322int16, s322s16, kI16, kI32)
OPSBUILD_C_CAST(asc_int322int64, s322s64, kI64, kI32)
OPSBUILD_C_CAST(asc_int642int32, s642s32, kI32, kI64)
OPSBUILD_C_CAST(asc_deq_int322half, deq, kF16, kI32)
OPSBUILD_C_ROUNDED(asc_bfloat162int32, bf162s32, kI32, kBf16)
OPSBUILD_C_ROUNDED(asc_half2int16, f162s16, kI16, kF16)
OPSBUILD_C_ROUNDED(asc_half2int32, f162s32, kI32, kF16)
OPSBUILD_C_ROUNDED(asc_float2bfloat16, f322bf16, kBf16, kF32)
OPSBUILD_C_ROUNDED(asc_float2float, f322f32, kF32, kF32)
OPSBUILD_C_ROUNDED(asc_float2int16, f322s16, kI16, kF32)
OPSBUILD_C_ROUNDED(asc_float2int32, f322s32, kI32, kF32)
OPSBUILD_C_ROUNDED(asc_float2int64, f322s64, kI64, kF32)
OPSBUILD_C_ROUNDED(asc_int642float, s642f32, kF32, kI64)
OPSBUILD_C_PLAIN_OR_ROUNDED(asc_half2int4, f162s4, kI4, kF16)
OPSBUILD_C_PLAIN_OR_ROUNDED(asc_half2int8, f162s8, kI8, kF16)
OPSBUILD_C_PLAIN_OR_ROUNDED(asc_half2uint8, f162u8, kU8, kF16)
OPSBUILD_C_PLAIN_OR_ROUNDED(asc_float2half, f322f16, kF16, kF32)
OPSBUILD_C_PLAIN_OR_ROUNDED(asc_int162half, s162f16, kF16, kI16)
OPSBUILD_C_PLAIN_OR_ROUNDED(asc_int322float, s322f32, kF32, kI32)

// The results fill one half of each block.
#define OPSBUILD_C_DEQUANTISE(name, instruction)                                             \
    OPSBUILD_C_UNARY_FORMS(name, vconv_##instruction, 8, c::Makes<T, U>(c::kInts8, c::kI16)) \
    OPSBUILD_C_SYNC(name, 3)
OPSBUILD_C_DEQUANTISE(asc_deq_int162b8_l, deqs162b8l)
OPSBUILD_C_DEQUANTISE(asc_deq_int162b8_h, deqs162b8h)
OPSBUILD_C_DEQUANTISE(asc_vdeq_int162b8_l, vdeqs162b8l)
OPSBUILD_C_DEQUANTISE(asc_vdeq_int162b8_h, vdeqs162b8h)

inline void asc_set_deq_scale(half scale) { AscendC::SetDeqScale(scale); }
inline void asc_set_deq_scale(float scale, int16_t offset, bool isSigned) {
    AscendC::SetDeqScale(scale, offset, isSigned);
}
template <typename Word>
void asc_set_deq_scale(Word* table, float* scales, int16_t* offsets, bool* areSigned) {
    OPSBUILD_C_TAKES(asc_set_deq_scale, c::Is<Word>(c::kU64));
    OPSBUILD_C_CALL;
    if (!ThisCore().cube) AscendC::SetDeqScale(cce::Ub(table), AscendC::VdeqInfo(scales, offsets, areSigned));
}

#define OPSBUILD_C_BINARY_FORMS(name, statement, ...)                                                       \
    template <typename T, typename U>                                                                       \
    void name(T* dst, U* a, U* b, OPSBUILD_CCE_BINARY_STRIDES) {                                            \
        OPSBUILD_C_TAKES(name, __VA_ARGS__);                                                                \
        OPSBUILD_C_CALL;                                                                                    \
        statement;                                                                                          \
    }                                                                                                       \
    template <typename T, typename U>                                                                       \
    void name(T* dst, U* a, U* b, uint32_t count) {                                                         \
        OPSBUILD_C_COUNTED(name, dst, a, b, 1, 1, 1, 1, c::kDense<T, U>, c::kDense<U, T>, c::kDense<U, T>); \
    }
#define OPSBUILD_C_BINARY(name, instruction, ...)                                                 \
    OPSBUILD_C_BINARY_FORMS(name, instruction(dst, a, b, OPSBUILD_C_BINARY_STRIDES), __VA_ARGS__) \
    OPSBUILD_C_SYNC(name, 4)
OPSBUILD_C_BINARY(asc_add, vadd, c::Keeps<T, U>(c::kSigned))
OPSBUILD_C_BINARY(asc_sub, vsub, c::Keeps<T, U>(c::kSigned))
OPSBUILD_C_BINARY(asc_mul, vmul, c::Keeps<T, U>(c::kSigned))
OPSBUILD_C_BINARY(asc_max, vmax, c::Keeps<T, U>(c::kSigned))
OPSBUILD_C_BINARY(asc_min, vmin, c::Keeps<T, U>(c::kSigned))
OPSBUILD_C_BINARY(asc_div, vdiv, c::Keeps<T, U>(c::kFloats))
OPSBUILD_C_BINARY(asc_and, vand, c::Keeps<T, U>(c::kInts16))
OPSBUILD_C_BINARY(asc_or, vor, c::Keeps<T, U>(c::kInts16))
OPSBUILD_C_BINARY(asc_select, vsel, c::Keeps<T, U>(c::kFloats))
OPSBUILD_C_BINARY(asc_mul_add, vmadd, c::Keeps<T, U>(c::kFloats))
OPSBUILD_C_BINARY(asc_mul_add_relu, vmaddrelu, c::Keeps<T, U>(c::kFloats))
OPSBUILD_C_BINARY(asc_fma, vmla, c::kAccumulates<T, U>)
OPSBUILD_C_BINARY(asc_mul_cast_half2int8, vmulconv_f162s8, c::Makes<T, U>(c::kI8, c::kF16))
OPSBUILD_C_BINARY(asc_mul_cast_half2uint8, vmulconv_f162u8, c::Makes<T, U>(c::kU8, c::kF16))

// The pointers' types choose among the instructions that narrow.
#define OPSBUILD_C_WITH_RELU(name, instruction)                                                                      \
    OPSBUILD_C_BINARY_FORMS(name,                                                                                    \
                            if constexpr (sizeof(T) == sizeof(U)) instruction(dst, a, b, OPSBUILD_C_BINARY_STRIDES); \
                            else instruction##conv_f322f16(dst, a, b, OPSBUILD_C_BINARY_STRIDES, false),             \
                            c::Keeps<T, U>(c::kFloats | c::kI16) || c::kNarrowsAfterRelu<T, U>)
OPSBUILD_C_WITH_RELU(asc_add_relu, vaddrelu)
OPSBUILD_C_WITH_RELU(asc_sub_relu, vsubrelu)
OPSBUILD_C_SYNC(asc_add_relu, 4)

// Where it narrows, CANN's has no barrier.
template <typename T, typename U>
void asc_sub_relu_sync(T* dst, U* a, U* b, uint32_t count) {
    OPSBUILD_C_CALL;
    asc_sub_relu(dst, a, b, count);
    if (sizeof(T) == sizeof(U)) pipe_barrier(PIPE_ALL);
}

#define OPSBUILD_C_WITH_SCALAR(name, statement, ...)                                           \
    template <typename T, typename U>                                                          \
    void name(T* dst, U* src, c::Exactly<U> scalar, OPSBUILD_CCE_UNARY_STRIDES) {              \
        OPSBUILD_C_TAKES(name, __VA_ARGS__);                                                   \
        OPSBUILD_C_CALL;                                                                       \
        statement;                                                                             \
    }                                                                                          \
    template <typename T, typename U>                                                          \
    void name(T* dst, U* src, c::Exactly<U> scalar, uint32_t count) {                          \
        OPSBUILD_C_COUNTED(name, dst, src, scalar, 1, 1, 1, c::kDense<T, U>, c::kDense<U, T>); \
    }                                                                                          \
    OPSBUILD_C_SYNC(name, 4)
#define OPSBUILD_C_SCALAR(name, instruction, types) \
    OPSBUILD_C_WITH_SCALAR(name, instruction(dst, src, scalar, OPSBUILD_C_UNARY_STRIDES), c::Keeps<T, U>(types))
OPSBUILD_C_SCALAR(asc_add_scalar, vadds, c::kSigned)
OPSBUILD_C_SCALAR(asc_mul_scalar, vmuls, c::kSigned)
OPSBUILD_C_SCALAR(asc_max_scalar, vmaxs, c::kSigned)
OPSBUILD_C_SCALAR(asc_min_scalar, vmins, c::kSigned)
OPSBUILD_C_SCALAR(asc_leakyrelu, vlrelu, c::kFloats)
OPSBUILD_C_SCALAR(asc_shiftleft, vshl, c::kInts16 | c::kInts32)
OPSBUILD_C_SCALAR(asc_shiftright, vshr, c::kInts16 | c::kInts32)
OPSBUILD_C_WITH_SCALAR(asc_shiftright_round, vshr(dst, src, scalar, OPSBUILD_C_UNARY_STRIDES, true),
                       c::Keeps<T, U>(c::kI16 | c::kI32))
OPSBUILD_C_WITH_SCALAR(asc_sub_scalar, vadds(dst, src, c::Negated(scalar), OPSBUILD_C_UNARY_STRIDES),
                       c::Keeps<T, U>(c::kSigned))
OPSBUILD_C_WITH_SCALAR(asc_axpy, vaxpy(dst, src, scalar, OPSBUILD_C_UNARY_STRIDES), c::kAccumulates<T, U>)

// Without a destination, one repeat is compared into the register, whatever `repeats` is.
#define OPSBUILD_C_COMPARISON(name, mode, types)                                                 \
    template <typename U>                                                                        \
    void name(uint8_t* dst, U* a, U* b, OPSBUILD_CCE_BINARY_STRIDES) {                           \
        OPSBUILD_C_TAKES(name, c::Is<U>(types));                                                 \
        OPSBUILD_C_CALL;                                                                         \
        vcmpv_##mode(dst, a, b, OPSBUILD_C_BINARY_STRIDES);                                      \
    }                                                                                            \
    template <typename U>                                                                        \
    void name(U* a, U* b, OPSBUILD_CCE_BINARY_STRIDES) {                                         \
        OPSBUILD_C_TAKES(name, c::Is<U>(c::kFloats));                                            \
        OPSBUILD_C_CALL;                                                                         \
        repeats = 1;                                                                             \
        vcmp_##mode(a, b, OPSBUILD_C_BINARY_STRIDES);                                            \
    }                                                                                            \
    template <typename U>                                                                        \
    void name##_scalar(uint8_t* dst, U* src, c::Exactly<U> scalar, OPSBUILD_CCE_UNARY_STRIDES) { \
        OPSBUILD_C_TAKES(name##_scalar, c::Is<U>(types));                                        \
        OPSBUILD_C_CALL;                                                                         \
        vcmpvs_##mode(dst, src, scalar, OPSBUILD_C_UNARY_STRIDES);                               \
    }                                                                                            \
    OPSBUILD_C_SYNC(name, 9, 10)                                                                 \
    OPSBUILD_C_SYNC(name##_scalar, 8)
OPSBUILD_C_COMPARISON(asc_lt, lt, c::kFloats)
OPSBUILD_C_COMPARISON(asc_le, le, c::kFloats)
OPSBUILD_C_COMPARISON(asc_gt, gt, c::kFloats)
OPSBUILD_C_COMPARISON(asc_ge, ge, c::kFloats)
OPSBUILD_C_COMPARISON(asc_ne, ne, c::kFloats)
OPSBUILD_C_COMPARISON(asc_eq, eq, c::kFloats | c::kI32)

template <typename Byte = uint8_t>
void asc_set_cmp_mask(void* bits) {
    OPSBUILD_C_CALL;
    set_cmpmask(static_cast<Byte*>(bits));
}

template <typename Byte = uint8_t>
void asc_get_cmp_mask(void* dst) {
    OPSBUILD_C_CALL;
    get_cmpmask(static_cast<Byte*>(dst));
}

#define OPSBUILD_C_REDUCTION(name, instruction, ...)                                   \
    template <typename T>                                                              \
    void name(T* dst, T* src, OPSBUILD_CCE_REDUCE_STRIDES) {                           \
        OPSBUILD_C_TAKES(name, c::Is<T>(c::kFloats));                                  \
        OPSBUILD_C_CALL;                                                               \
        instruction(dst, src, repeats, dstRepeat, srcBlock, srcRepeat, ##__VA_ARGS__); \
    }                                                                                  \
    template <typename T>                                                              \
    void name(T* dst, T* src, uint32_t count) {                                        \
        OPSBUILD_C_COUNTED(name, dst, src, 1, 1, 1, 8);                                \
    }                                                                                  \
    OPSBUILD_C_SYNC(name, 3)
#define OPSBUILD_C_EXTREMES(name, instruction, getter)                  \
    OPSBUILD_C_REDUCTION(name##_value_index, instruction, VALUE_INDEX)  \
    OPSBUILD_C_REDUCTION(name##_index_value, instruction, INDEX_VALUE)  \
    OPSBUILD_C_REDUCTION(name##_only_value, instruction, ONLY_VALUE)    \
    OPSBUILD_C_REDUCTION(name##_only_index, instruction, ONLY_INDEX)    \
    template <typename T>                                               \
    void getter(T& value, uint32_t& index) {                            \
        OPSBUILD_C_TAKES(getter, c::Is<T>(c::kFloats));                 \
        OPSBUILD_C_CALL;                                                \
        if (ThisCore().cube) return;                                    \
        const uint64_t both = get_max_min_cnt();                        \
        __builtin_memcpy(static_cast<void*>(&value), &both, sizeof(T)); \
        index = both >> 32;                                             \
    }
OPSBUILD_C_REDUCTION(asc_datablock_reduce_sum, vcgadd)
OPSBUILD_C_REDUCTION(asc_datablock_reduce_max, vcgmax)
OPSBUILD_C_REDUCTION(asc_datablock_reduce_min, vcgmin)
OPSBUILD_C_REDUCTION(asc_pair_reduce_sum, vcpadd)
OPSBUILD_C_REDUCTION(asc_repeat_reduce_sum, vcadd)
OPSBUILD_C_EXTREMES(asc_repeat_reduce_max, vcmax, asc_get_reduce_max_cnt)
OPSBUILD_C_EXTREMES(asc_repeat_reduce_min, vcmin, asc_get_reduce_min_cnt)

inline int64_t asc_get_acc_val() {
    OPSBUILD_C_CALL;
    return ThisCore().cube ? 0 : get_acc_val();
}

inline void asc_get_vms4_sr(uint16_t merged[4]) {
    OPSBUILD_C_CALL;
    if (ThisCore().cube) return;
    const uint64_t counts = get_vms4_sr();
    for (int list = 0; list < 4; ++list) merged[list] = counts >> 16 * list;
}

template <typename T>
void asc_duplicate(T* dst, c::Exactly<T> value, uint8_t repeats, uint16_t dstBlock, uint16_t dstRepeat) {
    OPSBUILD_C_TAKES(asc_duplicate, c::Is<T>(c::kWords));
    OPSBUILD_C_CALL;
    vector_dup(dst, value, repeats, dstBlock, 1, dstRepeat, 0);
}
template <typename T>
void asc_duplicate(T* dst, c::Exactly<T> value, uint32_t count) {
    OPSBUILD_C_COUNTED(asc_duplicate, dst, value, 1, 1, 8);
}
OPSBUILD_C_SYNC(asc_duplicate, 3)

template <typename T>
void asc_brcb(T* dst, T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeats) {
    OPSBUILD_C_TAKES(asc_brcb, c::Is<T>(c::kU16 | c::kU32));
    OPSBUILD_C_CALL;
    vbrcb(dst, src, dstBlock, dstRepeat, repeats);
}
OPSBUILD_C_SYNC(asc_brcb, 5)

template <typename T>
void asc_gather(T* dst, T* src, uint32_t* offsets, uint16_t dstRepeat, uint8_t repeats) {
    OPSBUILD_C_TAKES(asc_gather, c::Is<T>(c::kWords));
    OPSBUILD_C_CALL;
    vector::Gather(AscendC::detail::Strided(cce::Ub(dst), 1, dstRepeat), cce::Ub(src).AsOperand(),
                   cce::Ub(offsets).AsOperand(), 0, kDType<T>, {AscendC::MASK_PLACEHOLDER, repeats, false});
}
template <typename T>
void asc_gather(T* dst, T* src, uint32_t* offsets, uint32_t count) {
    OPSBUILD_C_COUNTED(asc_gather, dst, src, offsets, 8, 1);
}
OPSBUILD_C_SYNC(asc_gather, 4)

template <typename T>
void asc_gather_datablock(T* dst, T* src, uint32_t* offsets, uint16_t dstRepeat, uint8_t dstBlock, uint8_t repeats) {
    OPSBUILD_C_TAKES(asc_gather_datablock, c::Is<T>(c::kU16 | c::kU32));
    OPSBUILD_C_CALL;
    vgatherb(dst, offsets, static_cast<uint32_t>(reinterpret_cast<uintptr_t>(src)), dstRepeat, dstBlock, repeats);
}
OPSBUILD_C_SYNC(asc_gather_datablock, 6)

template <typename T>
void asc_reduce(T* dst, T* src, T* bits, uint16_t repeats, uint8_t srcBlock, uint8_t pattern, uint16_t srcRepeat,
                uint8_t bitsRepeat) {
    OPSBUILD_C_TAKES(asc_reduce, c::Is<T>(c::kU16 | c::kU32));
    OPSBUILD_C_CALL;
    vreducev2(dst, src, bits, repeats, srcBlock, pattern, srcRepeat, bitsRepeat);
}
template <typename T>
void asc_reduce(T* dst, T* src, T* bits, uint32_t count) {
    OPSBUILD_C_COUNTED(asc_reduce, dst, src, bits, 1, 1, 0, 8, 8);
}
OPSBUILD_C_SYNC(asc_reduce, 4)
inline int64_t asc_get_rsvd_count() { return get_rsvd_cnt(); }

OPSBUILD_C_UNMODELLED(asc_squeeze)

}  // namespace opsbuild::emu::builtins
#endif
