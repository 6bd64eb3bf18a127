// The C API's names for registers, and what its register functions are defined with. They call the library that
// AscendC::Reg calls, since the two take different sets of element types.
#pragma once

#include "c_api/functions.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
using vector_int8_t = vector_s8;
using vector_int16_t = vector_s16;
using vector_int32_t = vector_s32;
using vector_int64_t = vector_s64;
using vector_uint8_t = vector_u8;
using vector_uint16_t = vector_u16;
using vector_uint32_t = vector_u32;
using vector_uint64_t = vector_u64;
using vector_half = vector_f16;
using vector_bfloat16_t = vector_bf16;
using vector_float = vector_f32;
using vector_int4x2_t = opsbuild::emu::reg::Vector<int4x2_t>;
using vector_hifloat8_t = opsbuild::emu::reg::Vector<hifloat8_t>;
using vector_fp8_e4m3fn_t = opsbuild::emu::reg::Vector<fp8_e4m3fn_t>;
using vector_fp8_e5m2_t = opsbuild::emu::reg::Vector<fp8_e5m2_t>;
using vector_fp8_e8m0_t = opsbuild::emu::reg::Vector<fp8_e8m0_t>;
using vector_fp4x2_e2m1_t = opsbuild::emu::reg::Vector<fp4x2_e2m1_t>;
using vector_fp4x2_e1m2_t = opsbuild::emu::reg::Vector<fp4x2_e1m2_t>;
using vector_load_unalign = vector_align;
using vector_store_unalign = vector_align;
using addr_reg = vector_address;
using iter_reg = vector_address;

// `takes` is in brackets. T is the first register's element type, and U that of another.
// A source is a reference, where CANN has a value, because the checker knows a register by its address.
#define OPSBUILD_C_REG(name, parameters, takes, ...) \
    template <typename T, typename U = T>            \
    OPSBUILD_REG_INLINE void name parameters {       \
        OPSBUILD_C_TAKES(name, takes);               \
        MarkCoreUse<kUsesVector, T>();               \
        OPSBUILD_C_CALL;                             \
        __VA_ARGS__;                                 \
    }
// The same, where only masks come in and go out.
#define OPSBUILD_C_MASKS(declaration, ...) \
    OPSBUILD_REG_INLINE declaration {      \
        OPSBUILD_C_CALL;                   \
        __VA_ARGS__;                       \
    }

namespace opsbuild::emu::c {

template <typename T>
using Out = reg::Vector<T>&;
template <typename T>
using In = const reg::Vector<T>&;
using Mask = const reg::Predicate&;

constexpr DTypes kSmallInts = kInts8 | kInts16 | kInts32;
constexpr DTypes kPlain = kSmallInts | kFloats;
constexpr DTypes kArithmetic = kPlain | kBf16;
constexpr DTypes kFp8 = kE4m3 | kE5m2;
constexpr DTypes kUnpacked = kArithmetic | kFp8 | kE8m0 | kHif8;

template <typename T>
constexpr reg::Form FormOf(reg::Op op = reg::Op::kNone, int slot = 0, Rounding rounding = Rounding::kDefault) {
    return {kDType<T>, sizeof(T), false, op, false, false, rounding, static_cast<uint8_t>(slot)};
}

// For an instruction that only moves or combines bits.
template <typename T>
constexpr reg::Form BitsOf(reg::Op op = reg::Op::kNone) {
    return FormOf<Unsigned<sizeof(T)>>(op);
}

constexpr reg::Form Merging(reg::Form form) {
    form.merges = true;
    return form;
}

}  // namespace opsbuild::emu::c
#endif
