// Vector functions on UB. A chip with vector registers keeps only those that sort and transpose.
#pragma once

#include "c_api/functions.h"

#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "c_api/vector_compute/by_lanes.h"
#endif

namespace opsbuild::emu::builtins {

template <typename T>
void asc_bitsort(T* dst, T* scores, uint32_t* indices, int32_t repeats) {
    OPSBUILD_C_TAKES(asc_bitsort, c::Is<T>(c::kFloats));
    OPSBUILD_C_CALL;
    AscendC::Sort32(cce::Ub(dst), cce::Ub(scores), cce::Ub(indices), repeats);
}
OPSBUILD_C_SYNC(asc_bitsort, 4)

template <typename T>
void asc_mrgsort4(T* dst, T** lists, uint8_t repeats, uint16_t length0, uint16_t length1, uint16_t length2,
                  uint16_t length3, bool stopsAtEmptyList, uint8_t validLists) {
    OPSBUILD_C_TAKES(asc_mrgsort4, c::Is<T>(c::kFloats));
    OPSBUILD_C_CALL;
    vmrgsort4(dst, lists, repeats, length0, length1, length2, length3, stopsAtEmptyList, validLists);
}
OPSBUILD_C_SYNC(asc_mrgsort4, 9)

template <typename T>
void asc_transpose(T* dst, T* src) {
    OPSBUILD_C_TAKES(asc_transpose, c::Is<T>(c::kInts16));
    OPSBUILD_C_CALL;
    vtranspose(dst, src);
}
OPSBUILD_C_SYNC(asc_transpose, 2)

template <typename T>
void asc_set_va_reg(ub_addr8_t which, T** blocks) {
    OPSBUILD_C_TAKES(asc_set_va_reg, c::Is<T>(c::kInts8 | c::kInts16 | c::kInts32 | c::kFloats));
    uint64_t addresses[8];
    for (int index = 0; index < 8; ++index) addresses[index] = reinterpret_cast<uintptr_t>(blocks[index]);
    set_va_reg_sb(which, addresses);
}

template <typename T = uint8_t>
void asc_transto5hd_b8(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat,
                       bool dstHigh, bool srcHigh) {
    OPSBUILD_C_CALL;
    scatter_vnchwconv_b8<T>(dst, src, repeats, dstRepeat, srcRepeat, dstHigh, srcHigh);
}
OPSBUILD_C_SYNC(asc_transto5hd_b8, 7)

#define OPSBUILD_C_TRANSPOSITION(name, bits)                                                             \
    template <typename T = uint##bits##_t>                                                               \
    void name(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstRepeat, uint16_t srcRepeat) { \
        OPSBUILD_C_CALL;                                                                                 \
        scatter_vnchwconv_b##bits<T>(dst, src, repeats, dstRepeat, srcRepeat);                           \
    }                                                                                                    \
    OPSBUILD_C_SYNC(name, 5)
OPSBUILD_C_TRANSPOSITION(asc_transto5hd_b16, 16)
OPSBUILD_C_TRANSPOSITION(asc_transto5hd_b32, 32)
#undef OPSBUILD_C_TRANSPOSITION

}  // namespace opsbuild::emu::builtins
