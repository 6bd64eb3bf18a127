// The cube's products and modes.
#pragma once

// CANN declares some of the copies' registers here.
#include "c_api/cube_datamove/cube_datamove.h"
#include "c_api/functions.h"

namespace opsbuild::emu::c {

struct FixpipeConfig {
    uint8_t slopes, quantisers;
    bool clearsUnitFlags;
};

}  // namespace opsbuild::emu::c

namespace opsbuild::emu::builtins {

inline void asc_enable_hf32() { AscendC::SetHF32Mode(true); }
inline void asc_set_fp32_mode() { AscendC::SetHF32Mode(false); }
inline void asc_enable_hf32_trans(uint32_t mode) { AscendC::SetHF32TransMode(mode != 0); }
inline void asc_set_mmad_direction_m() { AscendC::SetMMLayoutTransform(false); }
inline void asc_set_mmad_direction_n() { AscendC::SetMMLayoutTransform(true); }

// The two addresses count 128 bytes of the fixpipe buffer.
inline void asc_set_l0c2gm_config(uint64_t slopes, uint64_t quantisers, bool clearsUnitFlags) {
    if (!ThisCore().cube) return;
    const auto& kept = CoreLocal<c::FixpipeConfig>() = {uint8_t(slopes), uint8_t(quantisers), clearsUnitFlags};
    set_fpc(kept.slopes | kept.quantisers << 8 | uint64_t{clearsUnitFlags} << 63);
}

#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
inline uint64_t asc_get_l0c2gm_relu() { return CoreLocal<c::FixpipeConfig>().slopes; }
inline uint64_t asc_get_l0c2gm_prequant() { return CoreLocal<c::FixpipeConfig>().quantisers; }
inline uint64_t asc_get_l0c2gm_unitflag() { return CoreLocal<c::FixpipeConfig>().clearsUnitFlags; }

#define OPSBUILD_C_PRODUCT(name, ...)                                                                                \
    template <typename Sum, typename T>                                                                              \
    void name(Sum* sums, T* a, T* b, OPSBUILD_CCE_PRODUCT) {                                                         \
        OPSBUILD_C_TAKES(name, __VA_ARGS__);                                                                         \
        OPSBUILD_C_CALL;                                                                                             \
        cce::Multiply<Sum, T>(sums, a, b, 0, OPSBUILD_CCE_PRODUCT_PARAMS, padsK);                                    \
    }                                                                                                                \
    template <typename Sum, typename T>                                                                              \
    void name(Sum* sums, T* a, T* b, uint16_t m, uint16_t k, uint16_t n, uint8_t featureOffset, uint8_t /*weights*/, \
              uint8_t unitFlag, bool padsK, bool offsetsWeights, bool fromBias, bool fromZero) {                     \
        if (featureOffset != 0 || offsetsWeights) Unsupported(#name, "with offsets");                                \
        name(sums, a, b, m, k, n, unitFlag, padsK, fromBias, fromZero);                                              \
    }                                                                                                                \
    OPSBUILD_C_SYNC(name, 10, 13)
OPSBUILD_C_PRODUCT(asc_mmad, c::Makes<Sum, T>(c::kF32, c::kFloats | c::kBf16) || c::Makes<Sum, T>(c::kI32, c::kI8))
OPSBUILD_C_PRODUCT(asc_mmad_s4, c::Makes<Sum, T>(c::kI32, c::kI4))
#undef OPSBUILD_C_PRODUCT

template <typename T>
void asc_mmad_sparse(int32_t* sums, T* a, T* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, bool fromBias,
                     bool fromZero) {
    OPSBUILD_C_TAKES(asc_mmad_sparse, c::Is<T>(c::kI8));
    OPSBUILD_C_CALL;
    AscendC::MmadWithSparse(cce::L0cOf<int32_t>(sums), cce::L0aOf<T>(a), cce::L0bOf<T>(b), OPSBUILD_CCE_PRODUCT_PARAMS);
}
OPSBUILD_C_SYNC(asc_mmad_sparse, 9)
#else
inline void asc_enable_hif8() { set_ctrl(sbitset1(get_ctrl(), static_cast<int>(ControlBit::kFp8AsHif8))); }
inline void asc_enable_fp8() { set_ctrl(sbitset0(get_ctrl(), static_cast<int>(ControlBit::kFp8AsHif8))); }

// The high half of the sums' address is the bias's.
#define OPSBUILD_C_PRODUCT(name, Api, ...)                                                                   \
    template <typename Sum, typename A, typename B>                                                          \
    void name(Sum* sums, A* a, B* b, uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, bool withoutGemv, \
              bool fromBias, bool fromZero) {                                                                \
        OPSBUILD_C_TAKES(name, __VA_ARGS__);                                                                 \
        OPSBUILD_C_CALL;                                                                                     \
        auto params = OPSBUILD_CCE_PRODUCT_PARAMS;                                                           \
        params.disableGemv = withoutGemv;                                                                    \
        const uint64_t bias = cce::DeviceAddress(Memory::kL0c, reinterpret_cast<uintptr_t>(sums)) >> 32;     \
        const auto multiply = [&](auto... more) {                                                            \
            AscendC::Api(cce::L0cOf<Sum>(sums), cce::L0aOf<A>(a), cce::L0bOf<B>(b), more..., params);        \
        };                                                                                                   \
        fromBias && !fromZero ? multiply(cce::At<AscendC::TPosition::C2, Sum>(bias)) : multiply();           \
    }                                                                                                        \
    OPSBUILD_C_SYNC(name, 10)
OPSBUILD_C_PRODUCT(asc_mmad, Mmad,
                   c::Is<Sum>(c::Is<A>(c::kI8) ? c::kI32 : c::kF32) &&
                       (c::Keeps<A, B>(c::kFloats | c::kBf16 | c::kHif8 | c::kI8) ||
                        c::Makes<A, B>(c::kE4m3 | c::kE5m2, c::kE4m3 | c::kE5m2)))
OPSBUILD_C_PRODUCT(asc_mmad_mx, MmadMx,
                   c::Is<Sum>(c::kF32) && (c::Makes<A, B>(c::kFloats4, c::kFloats4) ||
                                           c::Makes<A, B>(c::kE4m3 | c::kE5m2, c::kE4m3 | c::kE5m2)))
#undef OPSBUILD_C_PRODUCT
#endif

}  // namespace opsbuild::emu::builtins
