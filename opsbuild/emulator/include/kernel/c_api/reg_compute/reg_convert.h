// Conversions in vector registers. A name goes on with its rounding, then _sat, then _v2 to _v4 for the slot that the
// narrower values have within the wider.
#pragma once

#include "c_api/reg_compute/registers.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
namespace opsbuild::emu::c {

template <DTypes to, DTypes from, typename T, typename U>
OPSBUILD_REG_INLINE void CastRegister(const char* name, Rounding rounding, bool saturates, int slot, Out<T> dst,
                                      In<U> src, Mask mask) {
    static_assert(Makes<T, U>(to, from), "this conversion does not take these element types");
    MarkCoreUse<kUsesVector, T>();
    const CCall call(name);
    reg::CastLanes(kRegCast, FormOf<T>({}, slot, rounding), FormOf<U>(), saturates, &dst, &const_cast<Out<U>>(src),
                   &mask);
}

}  // namespace opsbuild::emu::c

namespace opsbuild::emu::builtins {

// clang-format off
#define OPSBUILD_C_CONVERT(name, slot, saturates, rounding, to, from) \
    template <typename T, typename U> \
    OPSBUILD_REG_INLINE void name(c::Out<T> dst, c::In<U> src, c::Mask mask) { \
        c::CastRegister<c::to, c::from>(#name, Rounding::rounding, saturates, slot, dst, src, mask); \
    }
#define OPSBUILD_C_SLOTS_1(name, ...) OPSBUILD_C_CONVERT(name, -1, __VA_ARGS__)
#define OPSBUILD_C_SLOTS_2(name, ...) OPSBUILD_C_CONVERT(name, 0, __VA_ARGS__) OPSBUILD_C_CONVERT(name##_v2, 1, __VA_ARGS__)
#define OPSBUILD_C_SLOTS_4(name, ...) \
    OPSBUILD_C_SLOTS_2(name, __VA_ARGS__) \
    OPSBUILD_C_CONVERT(name##_v3, 2, __VA_ARGS__) OPSBUILD_C_CONVERT(name##_v4, 3, __VA_ARGS__)
#define OPSBUILD_C_FITS(name, rounding, slots, ...) OPSBUILD_C_SLOTS_##slots(name, false, rounding, __VA_ARGS__)
#define OPSBUILD_C_MAY_SATURATE(name, rounding, slots, ...) \
    OPSBUILD_C_FITS(name, rounding, slots, __VA_ARGS__) OPSBUILD_C_SLOTS_##slots(name##_sat, true, rounding, __VA_ARGS__)
#define OPSBUILD_C_BUT_TO_EVEN(kind, name, ...) \
    OPSBUILD_C_##kind(name##_rna, kNearestAway, __VA_ARGS__) OPSBUILD_C_##kind(name##_rd, kFloor, __VA_ARGS__) \
    OPSBUILD_C_##kind(name##_ru, kCeil, __VA_ARGS__) OPSBUILD_C_##kind(name##_rz, kTruncate, __VA_ARGS__)
#define OPSBUILD_C_ROUNDS(kind, name, ...) \
    OPSBUILD_C_##kind(name##_rn, kNearestEven, __VA_ARGS__) OPSBUILD_C_BUT_TO_EVEN(kind, name, __VA_ARGS__)

OPSBUILD_C_FITS(asc_int4x22int16, kDefault, 4, kI16, kI4x2)
OPSBUILD_C_FITS(asc_int4x22half, kDefault, 4, kF16, kI4x2)
OPSBUILD_C_FITS(asc_int4x22bfloat16, kDefault, 4, kBf16, kI4x2)
OPSBUILD_C_FITS(asc_int82int16, kDefault, 2, kI16, kI8)
OPSBUILD_C_FITS(asc_int82int32, kDefault, 4, kI32, kI8)
OPSBUILD_C_FITS(asc_int82half, kDefault, 2, kF16, kI8)
OPSBUILD_C_FITS(asc_uint82uint16, kDefault, 2, kU16, kU8)
OPSBUILD_C_FITS(asc_uint82uint32, kDefault, 4, kU32, kU8)
OPSBUILD_C_FITS(asc_uint82half, kDefault, 2, kF16, kU8)
OPSBUILD_C_FITS(asc_int162int32, kDefault, 2, kI32, kI16)
OPSBUILD_C_FITS(asc_int162uint32, kDefault, 2, kU32, kI16)
OPSBUILD_C_FITS(asc_int162float, kDefault, 2, kF32, kI16)
OPSBUILD_C_FITS(asc_uint162uint32, kDefault, 2, kU32, kU16)
OPSBUILD_C_FITS(asc_int322int64, kDefault, 2, kI64, kI32)
OPSBUILD_C_FITS(asc_e2m1x22bfloat16, kDefault, 4, kBf16, kE2m1)
OPSBUILD_C_FITS(asc_e1m2x22bfloat16, kDefault, 4, kBf16, kE1m2)
OPSBUILD_C_FITS(asc_e4m32float, kDefault, 4, kF32, kE4m3)
OPSBUILD_C_FITS(asc_e5m22float, kDefault, 4, kF32, kE5m2)
OPSBUILD_C_FITS(asc_hif82half, kDefault, 2, kF16, kHif8)
OPSBUILD_C_FITS(asc_hif82float, kDefault, 4, kF32, kHif8)
OPSBUILD_C_FITS(asc_half2float, kDefault, 2, kF32, kF16)
OPSBUILD_C_FITS(asc_bfloat162float, kDefault, 2, kF32, kBf16)

OPSBUILD_C_MAY_SATURATE(asc_int162uint8, kDefault, 2, kU8, kI16)
OPSBUILD_C_MAY_SATURATE(asc_uint162uint8, kDefault, 2, kU8, kU16)
OPSBUILD_C_MAY_SATURATE(asc_int322uint8, kDefault, 4, kU8, kI32)
OPSBUILD_C_MAY_SATURATE(asc_int322int16, kDefault, 2, kI16, kI32)
OPSBUILD_C_MAY_SATURATE(asc_int322uint16, kDefault, 2, kU16, kI32)
OPSBUILD_C_MAY_SATURATE(asc_uint322uint8, kDefault, 4, kU8, kU32)
OPSBUILD_C_MAY_SATURATE(asc_uint322int16, kDefault, 2, kI16, kU32)
OPSBUILD_C_MAY_SATURATE(asc_uint322uint16, kDefault, 2, kU16, kU32)
OPSBUILD_C_MAY_SATURATE(asc_int642int32, kDefault, 2, kI32, kI64)
OPSBUILD_C_MAY_SATURATE(asc_half2hif8_rna, kNearestAway, 2, kHif8, kF16)
OPSBUILD_C_MAY_SATURATE(asc_half2hif8_rh, kHybrid, 2, kHif8, kF16)
OPSBUILD_C_MAY_SATURATE(asc_float2hif8_rna, kNearestAway, 4, kHif8, kF32)
OPSBUILD_C_MAY_SATURATE(asc_float2hif8_rh, kHybrid, 4, kHif8, kF32)
OPSBUILD_C_MAY_SATURATE(asc_float2e4m3_rn, kNearestEven, 4, kE4m3, kF32)
OPSBUILD_C_MAY_SATURATE(asc_float2e5m2_rn, kNearestEven, 4, kE5m2, kF32)
OPSBUILD_C_MAY_SATURATE(asc_float2half_ro, kOdd, 2, kF16, kF32)

OPSBUILD_C_ROUNDS(FITS, asc_int162half, 1, kF16, kI16)
OPSBUILD_C_ROUNDS(FITS, asc_int322float, 1, kF32, kI32)
OPSBUILD_C_ROUNDS(FITS, asc_int642float, 2, kF32, kI64)
OPSBUILD_C_ROUNDS(FITS, asc_half2int32, 2, kI32, kF16)
OPSBUILD_C_ROUNDS(FITS, asc_half2bfloat16, 1, kBf16, kF16)
OPSBUILD_C_ROUNDS(FITS, asc_bfloat162e2m1x2, 4, kE2m1, kBf16)
OPSBUILD_C_ROUNDS(FITS, asc_bfloat162e1m2x2, 4, kE1m2, kBf16)
OPSBUILD_C_ROUNDS(MAY_SATURATE, asc_half2int4x2, 4, kI4x2, kF16)
OPSBUILD_C_ROUNDS(MAY_SATURATE, asc_half2int8, 2, kI8, kF16)
OPSBUILD_C_ROUNDS(MAY_SATURATE, asc_half2uint8, 2, kU8, kF16)
OPSBUILD_C_ROUNDS(MAY_SATURATE, asc_half2int16, 1, kI16, kF16)
OPSBUILD_C_ROUNDS(MAY_SATURATE, asc_bfloat162int32, 2, kI32, kBf16)
OPSBUILD_C_ROUNDS(MAY_SATURATE, asc_float2int16, 2, kI16, kF32)
OPSBUILD_C_ROUNDS(MAY_SATURATE, asc_float2int32, 1, kI32, kF32)
OPSBUILD_C_ROUNDS(MAY_SATURATE, asc_float2int64, 2, kI64, kF32)
OPSBUILD_C_ROUNDS(MAY_SATURATE, asc_float2half, 2, kF16, kF32)
OPSBUILD_C_ROUNDS(MAY_SATURATE, asc_float2bfloat16, 2, kBf16, kF32)

// CANN's _rn of this pair rounds up, whatever its page says.
OPSBUILD_C_MAY_SATURATE(asc_bfloat162half_rn, kCeil, 1, kF16, kBf16)
OPSBUILD_C_BUT_TO_EVEN(MAY_SATURATE, asc_bfloat162half, 1, kF16, kBf16)

}  // namespace opsbuild::emu::builtins
// clang-format on
#endif
