// Copies to, from and within UB.
#pragma once

#include "c_api/functions.h"

#define OPSBUILD_C_BLOCK_COPY(name, instruction)                        \
    template <typename Byte = uint8_t>                                  \
    void name(void* dst, void* src, OPSBUILD_CCE_BURSTS) {              \
        OPSBUILD_C_CALL;                                                \
        instruction<Byte>(dst, src, 0, bursts, length, srcGap, dstGap); \
    }                                                                   \
    template <typename Byte = uint8_t>                                  \
    void name(void* dst, void* src, uint32_t bytes) {                   \
        OPSBUILD_C_CALL;                                                \
        name<Byte>(dst, src, 1, c::WholeBlocks(bytes), 0, 0);           \
    }                                                                   \
    OPSBUILD_C_SYNC(name, 3)

namespace opsbuild::emu::builtins {

OPSBUILD_C_BLOCK_COPY(asc_copy_ub2ub, copy_ubuf_to_ubuf)

template <typename T>
void asc_set_copy_pad_val(T value) {
    OPSBUILD_C_TAKES(asc_set_copy_pad_val, c::Is<T>(c::kInts8 | c::kWords));
    set_mov_pad_val(ScalarBits(value));
}

#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
OPSBUILD_C_BLOCK_COPY(asc_copy_gm2ub, copy_gm_to_ubuf)
OPSBUILD_C_BLOCK_COPY(asc_copy_ub2gm, copy_ubuf_to_gm)

// A gap counts bytes in global memory, and blocks in UB.
template <typename T>
void asc_copy_gm2ub_align(T* dst, T* src, uint16_t bursts, uint32_t bytes, uint8_t left, uint8_t right, uint32_t srcGap,
                          uint32_t dstGap) {
    OPSBUILD_C_TAKES(asc_copy_gm2ub_align, c::Is<T>(c::kInts8 | c::kWords));
    OPSBUILD_C_CALL;
    AscendC::DataCopyPad(cce::Ub(dst), cce::GlobalOf<T>(src),
                         AscendC::DataCopyExtParams(bursts, bytes, srcGap, dstGap, 0),
                         AscendC::DataCopyPadExtParams<T>(false, left, right, 0));
}

template <typename T>
void asc_copy_ub2gm_align(T* dst, T* src, uint16_t bursts, uint32_t bytes, uint8_t left, uint8_t right, uint32_t srcGap,
                          uint32_t dstGap) {
    OPSBUILD_C_TAKES(asc_copy_ub2gm_align, c::Is<T>(c::kNumbers | c::kF64));
    OPSBUILD_C_CALL;
    if (left != 0 || right != 0) Unsupported(__func__, "with padding");
    AscendC::DataCopyPad(cce::GlobalOf<T>(dst), cce::Ub(src),
                         AscendC::DataCopyExtParams(bursts, bytes, srcGap, dstGap, 0));
}

template <typename T>
void asc_copy_gm2ub_align(T* dst, T* src, uint32_t bytes) {
    asc_copy_gm2ub_align(dst, src, 1, bytes, 0, 0, 0, 0);
}

template <typename T>
void asc_copy_ub2gm_align(T* dst, T* src, uint32_t bytes) {
    asc_copy_ub2gm_align(dst, src, 1, bytes, 0, 0, 0, 0);
}

OPSBUILD_C_SYNC(asc_copy_gm2ub_align, 3)
OPSBUILD_C_SYNC(asc_copy_ub2gm_align, 3)
#endif

}  // namespace opsbuild::emu::builtins

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "c_api/vector_datamove/by_strides.h"
#endif
