// The compiler's own cube instructions, and the toolkit's inner layer above them. They take addresses in L1 and L0.
// Each is the Ascend C API that the toolkit builds on it, so findings name that API.
#pragma once

#include "basic_api/kernel_cube_intf.h"
#include "opsbuild_emu/cce_intrinsics.h"

namespace opsbuild::emu::cce {

// What a device would hold for an address: the host's, of an array in that memory, becomes its offset.
inline uint64_t DeviceAddress(Memory memory, uint64_t address) {
    RequireArrayIn(memory, address);
    const uint64_t offset = address - reinterpret_cast<uintptr_t>(ThisCore().base[static_cast<int>(memory)]);
    return static_cast<uint32_t>(offset) <= ThisCore().capacity[static_cast<int>(memory)] && offset >> 48 == 0
               ? offset
               : address;
}

template <AscendC::TPosition position, typename T>
AscendC::LocalTensor<T> At(uint64_t address) {
    const auto offset = static_cast<uint32_t>(DeviceAddress(MemoryOf(position), address));
    const uint32_t capacity = ThisCore().capacity[static_cast<int>(MemoryOf(position))];
    AscendC::LocalTensor<T> tensor;
    tensor.SetAddr({capacity - offset, offset,
                    reinterpret_cast<AscendC::TBufHandle>(CubeArrayAt(MemoryOf(position), offset)),
                    static_cast<uint8_t>(position)});
    return tensor;
}

#define OPSBUILD_CCE_MEMORY(Name, position)                                               \
    template <typename T>                                                                 \
    AscendC::LocalTensor<T> Name(const void* pointer) {                                   \
        return At<AscendC::TPosition::position, T>(reinterpret_cast<uintptr_t>(pointer)); \
    }
OPSBUILD_CCE_MEMORY(L1Of, A1)
OPSBUILD_CCE_MEMORY(L0aOf, A2)
OPSBUILD_CCE_MEMORY(L0bOf, B2)
OPSBUILD_CCE_MEMORY(L0cOf, CO1)
OPSBUILD_CCE_MEMORY(FixpipeBufferOf, C2PIPE2GM)
#undef OPSBUILD_CCE_MEMORY

constexpr uint16_t Field(uint64_t config, int firstBit) { return static_cast<uint16_t>(config >> firstBit); }

inline void SetFeatureMap(uint64_t config, AscendC::FmatrixMode side) {
    const auto pad = [&](int index) { return static_cast<uint8_t>(config >> (32 + 8 * index)); };
    const uint8_t pads[] = {pad(0), pad(1), pad(2), pad(3)};
    AscendC::SetFmatrix(Field(config, 16), Field(config, 0), pads, side);
}

// CANN always goes upwards into L0, and nothing describes the other way.
inline void RequireUpwards(const char* name, bool descends) {
    if (descends) Unsupported(name, "with falling addresses");
}

// The high half of C's address is the bias's, in the form that has no argument for it.
template <typename Sum, typename T>
void Multiply(const Sum* c, const void* a, const void* b, uint64_t bias, AscendC::MmadParams params, bool padsK) {
    params.kDirectionAlign = padsK;
    bias |= DeviceAddress(Memory::kL0c, reinterpret_cast<uintptr_t>(c)) >> 32;
    if (!params.cmatrixSource || bias == 0) return AscendC::Mmad(L0cOf<Sum>(c), L0aOf<T>(a), L0bOf<T>(b), params);
    AscendC::Mmad(L0cOf<Sum>(c), L0aOf<T>(a), L0bOf<T>(b), At<AscendC::TPosition::C2, Sum>(bias), params);
}

}  // namespace opsbuild::emu::cce

// An unnamed uint8_t is a stream identifier, which the device ignores.
namespace opsbuild::emu::builtins {

enum addr_cal_mode_t { inc, dec };

#define OPSBUILD_CCE_BURSTS uint16_t bursts, uint16_t length, uint16_t srcGap, uint16_t dstGap
#define OPSBUILD_CCE_BURST_PARAMS AscendC::DataCopyParams(bursts, length, srcGap, dstGap)

template <typename Byte = uint8_t>
void copy_gm_to_cbuf(void* dst, const void* src, uint8_t, OPSBUILD_CCE_BURSTS, pad_t padding = PAD_NONE) {
    if (padding != PAD_NONE) Unsupported("copy_gm_to_cbuf", "with padding");
    AscendC::DataCopy(cce::L1Of<Byte>(dst), cce::GlobalOf<Byte>(src), OPSBUILD_CCE_BURST_PARAMS);
}

template <typename Byte = uint8_t>
void copy_cbuf_to_gm(void* dst, const void* src, uint8_t, OPSBUILD_CCE_BURSTS) {
    AscendC::DataCopy(cce::GlobalOf<Byte>(dst), cce::L1Of<Byte>(src), OPSBUILD_CCE_BURST_PARAMS);
}

template <typename Word = uint64_t>
void copy_cbuf_to_fbuf(void* dst, const void* src, OPSBUILD_CCE_BURSTS) {
    // On dav-3510 the instruction counts 64 bytes, and DataCopy still 128.
    if (kKernelArch.biasBurstBytes == kBlockBytes) {
        if ((length | dstGap) % 2 != 0) Unsupported("copy_cbuf_to_fbuf", "with an odd length or gap");
        length /= 2, dstGap /= 2;
    }
    AscendC::DataCopy(cce::FixpipeBufferOf<Word>(dst), cce::L1Of<Word>(src), OPSBUILD_CCE_BURST_PARAMS);
}

template <typename Word = float>
void copy_cbuf_to_bt(uint64_t dst, const void* src, uint16_t widens, OPSBUILD_CCE_BURSTS) {
    using Narrow = std::conditional_t<true, Half, Word>;
    const auto table = cce::At<AscendC::TPosition::C2, Word>(dst);
    if (widens != 0) return AscendC::DataCopy(table, cce::L1Of<Narrow>(src), OPSBUILD_CCE_BURST_PARAMS);
    AscendC::DataCopy(table, cce::L1Of<Word>(src), OPSBUILD_CCE_BURST_PARAMS);
}

#define OPSBUILD_CCE_TO_FRACTALS(suffix, Element)                                                                    \
    template <typename T = Element>                                                                                  \
    void copy_gm_to_cbuf_multi_nd2nz_##suffix(void* dst, const void* src, uint8_t, uint16_t matrices, uint16_t rows, \
                                              uint16_t columns, uint16_t srcMatrixStride, uint16_t srcPitch,         \
                                              uint16_t stripStride, uint16_t rowStride, uint16_t matrixStride) {     \
        AscendC::DataCopy(cce::L1Of<T>(dst), cce::GlobalOf<T>(src),                                                  \
                          AscendC::Nd2NzParams(matrices, rows, columns, srcMatrixStride, srcPitch, stripStride,      \
                                               rowStride, matrixStride));                                            \
    }
OPSBUILD_CCE_TO_FRACTALS(b8, int8_t)
OPSBUILD_CCE_TO_FRACTALS(b16, Half)
OPSBUILD_CCE_TO_FRACTALS(b32s, float)

#define OPSBUILD_CCE_FRACTALS uint16_t first, uint8_t repeats, uint16_t srcStride

#define OPSBUILD_CCE_LOAD_FROM_GM(name, To, descends)                                                       \
    template <typename T>                                                                                   \
    void name(T* dst, const T* src, OPSBUILD_CCE_FRACTALS, uint16_t dstGap, uint8_t, addr_cal_mode_t way) { \
        cce::RequireUpwards(#name, way == dec && !descends);                                                \
        AscendC::LoadData(cce::To<T>(dst), cce::GlobalOf<T>(src),                                           \
                          AscendC::LoadData2DParams(first, repeats, srcStride, 0, dstGap, false, way));     \
    }                                                                                                       \
    template <typename T>                                                                                   \
    void name(T* dst, const T* src, OPSBUILD_CCE_FRACTALS, uint8_t stream) {                                \
        name(dst, src, first, repeats, srcStride, 0, stream, inc);                                          \
    }
OPSBUILD_CCE_LOAD_FROM_GM(load_gm_to_cbuf, L1Of, true)
OPSBUILD_CCE_LOAD_FROM_GM(load_gm_to_ca, L0aOf, false)
OPSBUILD_CCE_LOAD_FROM_GM(load_gm_to_cb, L0bOf, false)

#define OPSBUILD_CCE_WINDOWS                                                                                         \
    uint16_t k, uint16_t m, uint16_t firstK, uint16_t firstM, uint8_t stepW, uint8_t stepH, uint8_t windowW,         \
        uint8_t windowH, uint8_t dilationW, uint8_t dilationH, bool wider, bool taller, bool transposes, bool right, \
        uint16_t channels

// `Head` and `Pointee` differ for int4b_t, whose instructions have names of their own and take void*.
#define OPSBUILD_CCE_LOADS(side, suffix, To, Head, Pointee)                                                    \
    template <Head>                                                                                            \
    void load_cbuf_to_##side##suffix(Pointee* dst, const Pointee* src, OPSBUILD_CCE_FRACTALS, uint16_t dstGap, \
                                     uint8_t, bool transposes, addr_cal_mode_t way) {                          \
        cce::RequireUpwards("load_cbuf_to_" #side, way == dec);                                                \
        AscendC::LoadData(cce::To<T>(dst), cce::L1Of<T>(src),                                                  \
                          AscendC::LoadData2DParams(first, repeats, srcStride, 0, dstGap, transposes, 0));     \
    }                                                                                                          \
    template <Head>                                                                                            \
    void load_cbuf_to_##side##suffix(Pointee* dst, const Pointee* src, OPSBUILD_CCE_FRACTALS, uint8_t stream,  \
                                     bool transposes) {                                                        \
        load_cbuf_to_##side##suffix<T>(dst, src, first, repeats, srcStride, 0, stream, transposes, inc);       \
    }                                                                                                          \
    template <Head>                                                                                            \
    void load_cbuf_to_##side##_transpose##suffix(Pointee* dst, const Pointee* src, OPSBUILD_CCE_FRACTALS,      \
                                                 uint16_t dstGap, bool descends, uint16_t fractalGap) {        \
        cce::RequireUpwards("load_cbuf_to_" #side "_transpose", descends);                                     \
        AscendC::LoadDataWithTranspose(                                                                        \
            cce::To<T>(dst), cce::L1Of<T>(src),                                                                \
            AscendC::LoadData2dTransposeParams(first, repeats, srcStride, dstGap, fractalGap));                \
    }                                                                                                          \
    template <Head>                                                                                            \
    void img2colv2_cbuf_to_##side##suffix(Pointee* dst, const Pointee* src, OPSBUILD_CCE_WINDOWS) {            \
        cube::LoadColumns(cce::To<T>(dst).AsOperand(), AscendC::detail::OnCube(cce::L1Of<T>(src)),             \
                          {{},                                                                                 \
                           0,                                                                                  \
                           0,                                                                                  \
                           channels,                                                                           \
                           k,                                                                                  \
                           m,                                                                                  \
                           firstK,                                                                             \
                           firstM,                                                                             \
                           stepW,                                                                              \
                           stepH,                                                                              \
                           windowW,                                                                            \
                           windowH,                                                                            \
                           dilationW,                                                                          \
                           dilationH,                                                                          \
                           transposes,                                                                         \
                           false,                                                                              \
                           wider,                                                                              \
                           taller,                                                                             \
                           right});                                                                            \
    }
OPSBUILD_CCE_LOADS(ca, , L0aOf, typename T, T)
OPSBUILD_CCE_LOADS(cb, , L0bOf, typename T, T)
OPSBUILD_CCE_LOADS(ca, _s4, L0aOf, typename T = AscendC::int4b_t, void)
OPSBUILD_CCE_LOADS(cb, _s4, L0bOf, typename T = AscendC::int4b_t, void)

// The value's type, and not the pointer's, decides how wide the pattern is.
#define OPSBUILD_CCE_FILL(name, To)                                                                                    \
    template <typename Value>                                                                                          \
    void name(void* dst, int64_t config, Value value) {                                                                \
        using T = std::conditional_t<std::is_integral_v<Value>, uint32_t, Value>;                                      \
        AscendC::Fill(cce::To<T>(dst), AscendC::InitConstValueParams<T>(cce::Field(config, 0), cce::Field(config, 16), \
                                                                        cce::Field(config, 32), value));               \
    }                                                                                                                  \
    template <typename T = Bfloat>                                                                                     \
    void name##_bf16(void* dst, int64_t config, typename cce::Exactly<T>::Type value) {                                \
        name(dst, config, value);                                                                                      \
    }
OPSBUILD_CCE_FILL(create_cbuf_matrix, L1Of)
OPSBUILD_CCE_FILL(create_ca_matrix, L0aOf)
OPSBUILD_CCE_FILL(create_cb_matrix, L0bOf)

#define OPSBUILD_CCE_PRODUCT \
    uint16_t m, uint16_t k, uint16_t n, uint8_t unitFlag, bool padsK, bool fromBias, bool fromZero
#define OPSBUILD_CCE_PRODUCT_PARAMS AscendC::MmadParams(m, n, k, unitFlag, fromBias, fromZero)

template <typename Sum, typename T>
void mad(Sum* c, const T* a, const T* b, OPSBUILD_CCE_PRODUCT) {
    cce::Multiply<Sum, T>(c, a, b, 0, OPSBUILD_CCE_PRODUCT_PARAMS, padsK);
}

template <typename Sum, typename T>
void mad(Sum* c, const T* a, const T* b, uint64_t bias, OPSBUILD_CCE_PRODUCT) {
    cce::Multiply<Sum, T>(c, a, b, bias, OPSBUILD_CCE_PRODUCT_PARAMS, padsK);
}

template <typename Sum>
void mad_s4(Sum* c, const void* a, const void* b, OPSBUILD_CCE_PRODUCT) {
    cce::Multiply<Sum, AscendC::int4b_t>(c, a, b, 0, OPSBUILD_CCE_PRODUCT_PARAMS, padsK);
}

#define OPSBUILD_CCE_DRAIN(name, To)                                                                                  \
    template <typename T, typename Sum>                                                                               \
    void name(T* dst, const Sum* src, uint8_t, uint16_t columns, uint16_t rows, uint32_t pitch, uint16_t stripStride, \
              uint8_t unitFlag, QuantMode_t mode, uint8_t relu, bool splits, bool toNd) {                             \
        AscendC::DataCopyCO12DstParams params(columns, rows, pitch, stripStride, mode, relu, splits, toNd);           \
        params.unitFlag = unitFlag;                                                                                   \
        AscendC::DataCopy(cce::To<T>(dst), cce::L0cOf<Sum>(src), params);                                             \
    }
OPSBUILD_CCE_DRAIN(copy_matrix_cc_to_gm, GlobalOf)
OPSBUILD_CCE_DRAIN(copy_matrix_cc_to_cbuf, L1Of)

inline void set_fmatrix(uint64_t config) { cce::SetFeatureMap(config, AscendC::FmatrixMode::FMATRIX_LEFT); }
inline void set_fmatrix_b(uint64_t config) { cce::SetFeatureMap(config, AscendC::FmatrixMode::FMATRIX_RIGHT); }
inline void set_padding(uint64_t bits) { cube::Settings().padValue = bits; }
inline void set_l1_3d_size(uint64_t bytes) { AscendC::SetLoadDataBoundary(bytes); }
inline void set_l3d_rpt(uint64_t config) {
    cube::Settings().repeat = {cce::Field(config, 0), static_cast<uint8_t>(config >> 16),
                               static_cast<uint8_t>(config >> 24 & 1)};
    cube::Settings().windowStripStride = cce::Field(config, 32);
}
inline void set_nd_para(uint64_t config) {
    AscendC::SetFixpipeNz2ndFlag(cce::Field(config, 0), cce::Field(config, 16), cce::Field(config, 32));
}
inline void set_quant_pre(uint64_t quantiser) { AscendC::SetFixpipePreQuantFlag(quantiser); }
// Bits 8 to 15 place the quantisation table, in units of 128 bytes. Those below serve a ReLU that fails by name.
inline void set_fpc(uint64_t config) {
    constexpr Memory kTables = Memory::kFixpipe;
    cube::Settings().quantVector = {ThisCore().base[static_cast<int>(kTables)] + (config >> 8 & 255) * 128, kTables};
    if (config >> 63 != 0) cube::ClearUnitFlags();
}

}  // namespace opsbuild::emu::builtins

namespace AscendC {

inline void SetNdParaImpl(uint64_t config) { set_nd_para(config); }
inline void SetQuantPreImpl(uint64_t quantiser) { set_quant_pre(quantiser); }
inline void SetFpcImpl(uint64_t config) { set_fpc(config); }
inline void SetFixpipePreQuantFlagImpl(uint64_t quantiser) { set_quant_pre(quantiser); }
inline void SetFixpipeNz2ndFlagImpl(uint16_t matrices, uint16_t sourceStride, uint16_t destinationStride) {
    SetFixpipeNz2ndFlag(matrices, sourceStride, destinationStride);
}
template <typename T, bool setsRelu = false>
void SetFixPipeConfigImpl(const LocalTensor<T>& table, bool clearsUnitFlags = false) {
    SetFixPipeConfig<T, setsRelu>(table, clearsUnitFlags);
}
template <typename T>
void SetFixPipeConfigImpl(const LocalTensor<T>& slopes, const LocalTensor<T>& table, bool clearsUnitFlags = false) {
    SetFixPipeConfig(slopes, table, clearsUnitFlags);
}

inline void Load3DSetFMatrixCal(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE]) {
    SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_LEFT);
}
inline void Load3DSetFMatrixBCal(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE]) {
    SetFmatrix(height, width, pads, FmatrixMode::FMATRIX_RIGHT);
}
template <typename T>
void Load3DSetPaddingCal(T value) {
    SetLoadDataPaddingValue(value);
}
inline void SetLoadDataRepeatCal(const LoadDataRepeatParam& params) { SetLoadDataRepeat(params); }
inline void SetLoadDataBoundaryCal(uint32_t bytes) { SetLoadDataBoundary(bytes); }

#define OPSBUILD_INNER_MOVE(Name, Api, To, From, ...)                                  \
    template <typename T>                                                              \
    void Name(T* dst, const T* src, const __VA_ARGS__& params) {                       \
        Api(opsbuild::emu::cce::To<T>(dst), opsbuild::emu::cce::From<T>(src), params); \
    }
OPSBUILD_INNER_MOVE(DataCopyGM2L1Impl, DataCopy, L1Of, GlobalOf, DataCopyParams)
OPSBUILD_INNER_MOVE(DataCopyGM2L1ND2NZImpl, DataCopy, L1Of, GlobalOf, Nd2NzParams)
OPSBUILD_INNER_MOVE(DataCopyL12GMImpl, DataCopy, GlobalOf, L1Of, DataCopyParams)
OPSBUILD_INNER_MOVE(DataCopyL12FBImpl, DataCopy, FixpipeBufferOf, L1Of, DataCopyParams)
OPSBUILD_INNER_MOVE(DataCopyUB2L1Impl, DataCopy, L1Of, UbOf, DataCopyParams)
OPSBUILD_INNER_MOVE(DataCopyUB2L1ND2NZImpl, DataCopy, L1Of, UbOf, Nd2NzParams)
OPSBUILD_INNER_MOVE(DataCopyGM2UBND2NZImpl, DataCopy, UbOf, GlobalOf, Nd2NzParams)
OPSBUILD_INNER_MOVE(DataCopyUB2GMNZ2NDImpl, DataCopy, GlobalOf, UbOf, Nz2NdParamsFull)
OPSBUILD_INNER_MOVE(LoadData2DGM2L1Cal, LoadData, L1Of, GlobalOf, LoadData2DParams)
OPSBUILD_INNER_MOVE(LoadData2DGM2L0ACal, LoadData, L0aOf, GlobalOf, LoadData2DParams)
OPSBUILD_INNER_MOVE(LoadData2DGM2L0BCal, LoadData, L0bOf, GlobalOf, LoadData2DParams)
OPSBUILD_INNER_MOVE(LoadData2DL12L0ACal, LoadData, L0aOf, L1Of, LoadData2DParams)
OPSBUILD_INNER_MOVE(LoadData2DL12L0BCal, LoadData, L0bOf, L1Of, LoadData2DParams)
OPSBUILD_INNER_MOVE(LoadData2DL12L0ATransposeCal, LoadDataWithTranspose, L0aOf, L1Of, LoadData2dTransposeParams)
OPSBUILD_INNER_MOVE(LoadData2DL12L0BTransposeCal, LoadDataWithTranspose, L0bOf, L1Of, LoadData2dTransposeParams)
OPSBUILD_INNER_MOVE(LoadData3DV2L12L0ACal, detail::LoadWindows, L0aOf, L1Of, LoadData3DParamsV2<T>)
OPSBUILD_INNER_MOVE(LoadData3DV2L12L0BCal, detail::LoadWindows, L0bOf, L1Of, LoadData3DParamsV2<T>)
OPSBUILD_INNER_MOVE(LoadData3DV2L12L0ACal, LoadData, L0aOf, L1Of, LoadData3DParamsV2Pro)
OPSBUILD_INNER_MOVE(LoadData3DV2L12L0BCal, LoadData, L0bOf, L1Of, LoadData3DParamsV2Pro)
OPSBUILD_INNER_MOVE(DataCopyPadUB2GMImpl, DataCopyPad, GlobalOf, UbOf, DataCopyParams)
OPSBUILD_INNER_MOVE(DataCopyPadUB2GMImpl, DataCopyPad, GlobalOf, UbOf, DataCopyExtParams)
#undef OPSBUILD_INNER_MOVE

template <typename T>
void DataCopyPadGm2UBImpl(T* dst, const T* src, const DataCopyParams& params, const DataCopyPadParams& padding) {
    DataCopyPad(opsbuild::emu::cce::Ub(dst), opsbuild::emu::cce::GlobalOf<T>(src), params, padding);
}

template <typename T>
void DataCopyPadGm2UBImpl(T* dst, const T* src, const DataCopyExtParams& params,
                          const DataCopyPadExtParams<T>& padding) {
    DataCopyPad(opsbuild::emu::cce::Ub(dst), opsbuild::emu::cce::GlobalOf<T>(src), params, padding);
}

template <typename T>
void DataCopyL12BTImpl(uint64_t dst, const T* src, uint16_t widens, const DataCopyParams& params) {
    copy_cbuf_to_bt<std::conditional_t<true, float, T>>(dst, src, widens, params.blockCount, params.blockLen,
                                                        params.srcStride, params.dstStride);
}

template <typename Sum, typename T>
void MmadCal(Sum* c, const T* a, const T* b, const MmadParams& params) {
    using namespace opsbuild::emu::cce;
    Mmad(L0cOf<Sum>(c), L0aOf<T>(a), L0bOf<T>(b), params);
}

}  // namespace AscendC
