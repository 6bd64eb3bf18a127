// Copies to, from and between the cube's memories.
#pragma once

#include "c_api/functions.h"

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
inline void asc_set_l0c_copy_prequant(uint64_t quantiser) { set_quant_pre(quantiser); }

// A word stands for a byte, which is doubled.
inline void asc_set_l13d_padding(uint64_t byte) { set_padding(byte << 8 | (byte & 0xff)); }
inline void asc_set_l13d_padding(half value) { set_padding(ScalarBits(value)); }
inline void asc_set_l13d_padding(int16_t value) { set_padding(ScalarBits(value)); }
inline void asc_set_l13d_padding(uint16_t value) { set_padding(value); }

template <typename Word = float>
void asc_copy_l12bt(uint64_t dst, void* src, uint16_t widens, OPSBUILD_CCE_BURSTS) {
    OPSBUILD_C_CALL;
    copy_cbuf_to_bt<Word>(dst, src, widens, bursts, length, srcGap, dstGap);
}

template <typename Word = uint64_t>
void asc_copy_l12fb(void* dst, void* src, OPSBUILD_CCE_BURSTS) {
    OPSBUILD_C_CALL;
    copy_cbuf_to_fbuf<Word>(dst, src, bursts, length, srcGap, dstGap);
}

// CANN divides these two sizes by 32, even where a length counts 64 or 128 bytes.
template <typename Word = float>
void asc_copy_l12bt(uint64_t dst, void* src, uint32_t bytes) {
    OPSBUILD_C_CALL;
    asc_copy_l12bt<Word>(dst, src, 0, 1, c::WholeBlocks(bytes), 0, 0);
}
template <typename Word = uint64_t>
void asc_copy_l12fb(void* dst, void* src, uint32_t bytes) {
    OPSBUILD_C_CALL;
    asc_copy_l12fb<Word>(dst, src, 1, c::WholeBlocks(bytes), 0, 0);
}
OPSBUILD_C_SYNC(asc_copy_l12bt, 3)
OPSBUILD_C_SYNC(asc_copy_l12fb, 3)

// Only a leaky ReLU reads it, and that fails by name.
template <typename T>
void asc_set_l0c2gm_lrelu_alpha(T&) {
    OPSBUILD_C_TAKES(asc_set_l0c2gm_lrelu_alpha, c::Is<T>(c::kFloats));
}

}  // namespace opsbuild::emu::builtins

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "c_api/cube_datamove/by_rectangles.h"
#else
#include "c_api/cube_datamove/by_fractals.h"
#endif
