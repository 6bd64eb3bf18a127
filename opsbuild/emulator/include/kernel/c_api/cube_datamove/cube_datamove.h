// Copies to, from and between the cube's memories.
#pragma once

#include "c_api/functions.h"

namespace opsbuild::emu::c {

// LoadData's page allows only the left feature map, and the C API's either. The chosen one stands in for the left.
struct ChosenMap {
    explicit ChosenMap(bool right) { cube::Settings().maps[0] = cube::Settings().maps[right]; }
    ~ChosenMap() { cube::Settings().maps[0] = left; }

    const cube::FeatureMap left = cube::Settings().maps[0];
};

}  // namespace opsbuild::emu::c

namespace opsbuild::emu::builtins {

// The value's type, and not the pointer's, decides how wide the pattern is.
#define OPSBUILD_C_FILL(name, instruction)                                                                        \
    template <typename T, typename Value>                                                                         \
    void name(T* dst, Value value, const asc_fill_value_config& config) {                                         \
        OPSBUILD_C_TAKES(name, c::Makes<T, Value>(c::kWords, c::kF16 | c::kU32) || c::Keeps<T, Value>(c::kBf16)); \
        OPSBUILD_C_CALL;                                                                                          \
        instruction(dst, config.config, value);                                                                   \
    }                                                                                                             \
    OPSBUILD_C_SYNC(name, 3)
OPSBUILD_C_FILL(asc_fill_l1, create_cbuf_matrix)

inline void asc_set_l13d_fmatrix(asc_l13d_fmatrix_config& map) { set_fmatrix(map.config); }
inline void asc_set_l13d_fmatrix_b(asc_l13d_fmatrix_config& map) { set_fmatrix_b(map.config); }
inline void asc_set_l13d_size(uint64_t bytes) {
    OPSBUILD_C_CALL;
    set_l1_3d_size(bytes);
}
inline void asc_set_l0c_copy_prequant(uint64_t quantiser) { set_quant_pre(quantiser); }

// A word stands for a byte, which is doubled.
inline void asc_set_l13d_padding(uint64_t byte) { set_padding(byte << 8 | (byte & 0xff)); }
inline void asc_set_l13d_padding(half value) { set_padding(ScalarBits(value)); }
inline void asc_set_l13d_padding(int16_t value) { set_padding(ScalarBits(value)); }
inline void asc_set_l13d_padding(uint16_t value) { set_padding(value); }

// Only a leaky ReLU reads it, and that fails by name.
template <typename T>
void asc_set_l0c2gm_lrelu_alpha(T&) {
    OPSBUILD_C_TAKES(asc_set_l0c2gm_lrelu_alpha, c::Is<T>(c::kFloats));
}

}  // namespace opsbuild::emu::builtins

#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "c_api/cube_datamove/by_fractals.h"
#endif
