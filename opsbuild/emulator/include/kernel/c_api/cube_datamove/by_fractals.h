// dav-2201's copies for the cube, whose loads count fractals.
#pragma once

#include "c_api/cube_datamove/cube_datamove.h"

#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
namespace opsbuild::emu::c {

constexpr DTypes kInFractals = kInts8 | kInts32 | kFloats | kBf16;

// LoadData's page allows only the left feature map, and the C API's either. The chosen one stands in for the left.
struct ChosenMap {
    explicit ChosenMap(bool right) { cube::Settings().maps[0] = cube::Settings().maps[right]; }
    ~ChosenMap() { cube::Settings().maps[0] = left; }

    const cube::FeatureMap left = cube::Settings().maps[0];
};

}  // namespace opsbuild::emu::c

namespace opsbuild::emu::builtins {

OPSBUILD_C_FILL(asc_fill_l0a, create_ca_matrix)
OPSBUILD_C_FILL(asc_fill_l0b, create_cb_matrix)

inline void asc_set_l13d_rpt(asc_load3d_v2_config& repeats) { set_l3d_rpt(repeats.config); }
inline void asc_set_l13d_size(uint64_t bytes) {
    OPSBUILD_C_CALL;
    set_l1_3d_size(bytes);
}
inline void asc_set_l0c_copy_params(uint16_t matrices, uint16_t srcStride, uint16_t dstStride) {
    OPSBUILD_C_CALL;
    AscendC::SetFixpipeNz2ndFlag(matrices, srcStride, dstStride);
}

#define OPSBUILD_C_LOAD(name, To, From, types)                                                        \
    template <typename T, std::enable_if_t<c::Is<T>(types), int> = 0>                                 \
    void name(T* dst, T* src, OPSBUILD_CCE_FRACTALS, uint16_t dstGap) {                               \
        OPSBUILD_C_CALL;                                                                              \
        using Moved = std::conditional_t<c::Is<T>(c::kI4), uint8_t, T>;                               \
        AscendC::LoadData(cce::To<Moved>(dst), cce::From<Moved>(src),                                 \
                          AscendC::LoadData2DParams(first, repeats, srcStride, 0, dstGap, false, 0)); \
    }
OPSBUILD_C_LOAD(asc_copy_gm2l0a, L0aOf, GlobalOf, c::kInFractals | c::kI4)
OPSBUILD_C_LOAD(asc_copy_gm2l0b, L0bOf, GlobalOf, c::kInFractals | c::kI4)
OPSBUILD_C_LOAD(asc_copy_l12l0a, L0aOf, L1Of, c::kInFractals | c::kI4)
OPSBUILD_C_LOAD(asc_copy_l12l0b, L0bOf, L1Of, c::kInFractals | c::kI4)
OPSBUILD_C_LOAD(asc_copy_gm2l1, L1Of, GlobalOf, c::kInFractals)
#undef OPSBUILD_C_LOAD

// With as many arguments, typed pointers count fractals and void pointers count blocks.
template <typename Byte = uint8_t>
void asc_copy_gm2l1(void* dst, void* src, OPSBUILD_CCE_BURSTS) {
    OPSBUILD_C_CALL;
    copy_gm_to_cbuf<Byte>(dst, src, 0, bursts, length, srcGap, dstGap);
}

template <typename Byte = uint8_t>
void asc_copy_gm2l1(void* dst, void* src, uint32_t bytes) {
    OPSBUILD_C_CALL;
    copy_gm_to_cbuf<Byte>(dst, src, 0, 1, c::WholeBlocks(bytes), 0, 0);
}

#define OPSBUILD_C_WINDOWS(name, side, types)                                                                          \
    template <typename T>                                                                                              \
    void name(T* dst, T* src, OPSBUILD_CCE_WINDOWS) {                                                                  \
        OPSBUILD_C_TAKES(name, c::Is<T>(types));                                                                       \
        OPSBUILD_C_CALL;                                                                                               \
        const c::ChosenMap map(right);                                                                                 \
        img2colv2_cbuf_to_##side(dst, src, k, m, firstK, firstM, stepW, stepH, windowW, windowH, dilationW, dilationH, \
                                 wider, taller, transposes, false, channels);                                          \
    }                                                                                                                  \
    template <typename T>                                                                                              \
    void name##_trans(T* dst, T* src, OPSBUILD_CCE_FRACTALS, uint16_t dstGap, bool descends, uint16_t fractalGap) {    \
        OPSBUILD_C_TAKES(name##_trans, c::Is<T>(c::kInFractals));                                                      \
        OPSBUILD_C_CALL;                                                                                               \
        load_cbuf_to_##side##_transpose(dst, src, first, repeats, srcStride, dstGap, descends, fractalGap);            \
    }                                                                                                                  \
    OPSBUILD_C_SYNC(name, 6, 17)                                                                                       \
    OPSBUILD_C_SYNC(name##_trans, 8)
OPSBUILD_C_WINDOWS(asc_copy_l12l0a, ca, c::kInFractals | c::kI4)
OPSBUILD_C_WINDOWS(asc_copy_l12l0b, cb, c::kInts32 | c::kFloats | c::kBf16)
#undef OPSBUILD_C_WINDOWS

template <typename T>
void asc_copy_l12l0b_sparse(T* dst, T* src, T* indices, uint16_t first, uint8_t repeats) {
    OPSBUILD_C_TAKES(asc_copy_l12l0b_sparse, c::Is<T>(c::kI8));
    OPSBUILD_C_CALL;
    AscendC::LoadDataWithSparse(cce::L0bOf<T>(dst), cce::L1Of<T>(src), cce::L1Of<uint8_t>(indices),
                                AscendC::LoadData2DParams(first, repeats, 0, 0, 0, false, 0));
}

template <typename T>
void asc_copy_gm2l1_nd2nz(T* dst, T* src, uint16_t matrices, uint16_t rows, uint16_t columns, uint16_t srcMatrixStride,
                          uint16_t srcPitch, uint16_t stripStride, uint16_t rowStride, uint16_t matrixStride) {
    OPSBUILD_C_TAKES(asc_copy_gm2l1_nd2nz, c::Is<T>(c::kInFractals | c::kI16));
    OPSBUILD_C_CALL;
    AscendC::DataCopy(
        cce::L1Of<T>(dst), cce::GlobalOf<T>(src),
        AscendC::Nd2NzParams(matrices, rows, columns, srcMatrixStride, srcPitch, stripStride, rowStride, matrixStride));
}

template <typename Byte = uint8_t>
void asc_copy_l12gm(void* dst, void* src, OPSBUILD_CCE_BURSTS) {
    OPSBUILD_C_CALL;
    copy_cbuf_to_gm<Byte>(dst, src, 0, bursts, length, srcGap, dstGap);
}

#define OPSBUILD_C_DRAIN(name, instruction, ofFloats, ofIntegers)                                                 \
    template <typename T, typename Sum>                                                                           \
    void name(T* dst, Sum* src, uint16_t columns, uint16_t rows, uint32_t pitch, uint16_t stripStride,            \
              uint8_t unitFlag, uint64_t mode, uint8_t relu, bool splits, bool toNd) {                            \
        OPSBUILD_C_CALL;                                                                                          \
        if constexpr (std::is_void_v<T>) {                                                                        \
            Unsupported(#name, "to 4-bit elements");                                                              \
        } else {                                                                                                  \
            OPSBUILD_C_TAKES(name, c::Makes<T, Sum>(ofFloats, c::kF32) || c::Makes<T, Sum>(ofIntegers, c::kI32)); \
            instruction(dst, src, 0, columns, rows, pitch, stripStride, unitFlag, static_cast<QuantMode_t>(mode), \
                        relu, splits, toNd);                                                                      \
        }                                                                                                         \
    }                                                                                                             \
    OPSBUILD_C_SYNC(name, 11)
OPSBUILD_C_DRAIN(asc_copy_l0c2gm, copy_matrix_cc_to_gm, c::kFloats | c::kBf16 | c::kInts8,
                 c::kF16 | c::kI16 | c::kI8 | c::kI32)
OPSBUILD_C_DRAIN(asc_copy_l0c2l1, copy_matrix_cc_to_cbuf, c::kF16 | c::kBf16 | c::kI8, c::kF16 | c::kI16 | c::kInts8)
#undef OPSBUILD_C_DRAIN

OPSBUILD_C_SYNC(asc_copy_gm2l0a, 6)
OPSBUILD_C_SYNC(asc_copy_gm2l0b, 6)
OPSBUILD_C_SYNC(asc_copy_gm2l1, 3, 6)
OPSBUILD_C_SYNC(asc_copy_gm2l1_nd2nz, 10)
OPSBUILD_C_SYNC(asc_copy_l12l0b_sparse, 5)
OPSBUILD_C_SYNC(asc_copy_l12gm, 6)

// Their pages do not say enough to compute them.
#define OPSBUILD_C_NEITHER_FORM(name) OPSBUILD_C_UNMODELLED(name) OPSBUILD_C_UNMODELLED(name##_sync)
// clang-format off
OPSBUILD_C_NEITHER_FORM(asc_copy_gm2l1_pad1) OPSBUILD_C_NEITHER_FORM(asc_copy_gm2l1_pad2)
OPSBUILD_C_NEITHER_FORM(asc_copy_gm2l1_pad3) OPSBUILD_C_NEITHER_FORM(asc_copy_gm2l1_pad4)
OPSBUILD_C_NEITHER_FORM(asc_copy_gm2l1_pad5) OPSBUILD_C_NEITHER_FORM(asc_copy_gm2l1_pad6)
OPSBUILD_C_NEITHER_FORM(asc_copy_gm2l1_pad7) OPSBUILD_C_NEITHER_FORM(asc_copy_gm2l1_pad8)
OPSBUILD_C_NEITHER_FORM(asc_copy_l12l0c) OPSBUILD_C_NEITHER_FORM(asc_load_image_to_cbuf)
#undef OPSBUILD_C_NEITHER_FORM

}  // namespace opsbuild::emu::builtins
// clang-format on
#endif
