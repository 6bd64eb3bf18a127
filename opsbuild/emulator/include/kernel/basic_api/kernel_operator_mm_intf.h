// The way into the cube, and Mmad.
#pragma once

#include "basic_api/kernel_operator_data_copy_intf.h"
#include "opsbuild_emu/core_use.h"
#include "opsbuild_emu/cube.h"
#include "opsbuild_emu/spec/apis/cube.h"

namespace AscendC {
namespace detail {

template <typename Tensor>
opsbuild::emu::cube::Typed WithType(const Tensor& tensor) {
    return {tensor.AsOperand(), opsbuild::emu::kDType<typename Tensor::PrimType>};
}

// For the instructions that only a cube core has.
template <typename Tensor>
opsbuild::emu::cube::Typed OnCube(const Tensor& tensor) {
    opsbuild::emu::MarkCoreUse<opsbuild::emu::kUsesCube, Tensor>();
    return WithType(tensor);
}

// With the feature map and the padding value that are in the registers.
template <typename T>
void LoadWindows(const LocalTensor<T>& dst, const LocalTensor<T>& src, const ImageToColumns& params) {
    opsbuild::emu::cube::LoadColumns(dst.AsOperand(), OnCube(src), params);
}

// Mmad of these types is MmadMx.
template <typename T>
inline constexpr bool kBringsScales = opsbuild::emu::Contains(opsbuild::emu::apis::kFloats4, opsbuild::emu::kDType<T>);

template <typename T, typename U, typename S>
void Multiply(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b,
              const opsbuild::emu::cube::Typed* bias, const MmadParams& params) {
    if constexpr (kBringsScales<PrimT<U>> && kBringsScales<PrimT<S>>) {
        opsbuild::emu::cube::MultiplyScaled(OnCube(c), WithType(a), WithType(b), bias, params);
    } else {
        opsbuild::emu::cube::MultiplyFractals(OnCube(c), WithType(a), WithType(b), bias, params, false);
    }
}

inline opsbuild::emu::cube::ToFractals ShapeOf(const Nd2NzParams& params, bool smallC0 = false) {
    return {params.ndNum,
            params.nValue,
            params.dValue,
            params.srcNdMatrixStride,
            params.srcDValue,
            params.dstNzMatrixStride,
            params.dstNzC0Stride,
            params.dstNzNStride,
            false,
            smallC0};
}

}  // namespace detail

template <typename T, bool smallC0 = false>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Nd2NzParams& params) {
    static_assert(!smallC0 || opsbuild::emu::kKernelArch.hasWideNd2NzFields, "this architecture has no enableSmallC0");
    opsbuild::emu::cube::CopyToFractals(dst.AsOperand(), detail::WithType(src), detail::ShapeOf(params, smallC0));
}

// This and its like deduce their parameters' type, so that a braced list means the older form.
template <typename T, bool smallC0 = false, typename Params,
          std::enable_if_t<std::is_same_v<Params, Dn2NzParams>, int> = 0>
void DataCopy(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params) {
    opsbuild::emu::cube::CopyToFractals(
        dst.AsOperand(), detail::WithType(src),
        {params.dnNum, params.nValue, params.dValue, static_cast<int64_t>(params.srcDnMatrixStride),
         static_cast<int64_t>(params.srcDValue), params.dstNzMatrixStride, params.dstNzC0Stride, params.dstNzNStride,
         true, smallC0});
}

template <typename T>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Nd2NzParams& params) {
    opsbuild::emu::cube::CopyToFractals(dst.AsOperand(), detail::WithType(src), detail::ShapeOf(params));
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyExtParams& bursts,
                 const Nd2NzParams& params) {
    opsbuild::emu::cube::CopyBurstsToFractals(dst.AsOperand(), detail::WithType(src), detail::BurstsOf(bursts),
                                              detail::ShapeOf(params));
}

template <typename T>
void DataCopyPad(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& bursts,
                 const Nd2NzParams& params) {
    opsbuild::emu::cube::CopyBurstsToFractals(dst.AsOperand(), detail::WithType(src), detail::BurstsOf(bursts),
                                              detail::ShapeOf(params));
}

template <typename T>
void DataCopy(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Nz2NdParamsFull& params) {
    opsbuild::emu::cube::CopyFromFractals(dst.AsOperand(), detail::WithType(src), params);
}

template <typename T, typename U, std::enable_if_t<!std::is_same_v<T, U>, int> = 0>
void DataCopy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const DataCopyParams& params) {
    opsbuild::emu::cube::CopyWidenedBias(detail::OnCube(dst), detail::WithType(src), detail::BurstsOf(params));
}

template <typename T, typename U = PrimT<T>>
void Fill(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
    static_assert(std::is_same_v<U, PrimT<T>>, "Fill takes a value of its tensor's element type");
    opsbuild::emu::cube::FillBlocks(detail::OnCube(dst), params.repeatTimes, params.blockNum, params.dstGap,
                                    opsbuild::emu::ScalarBits(params.initValue));
}

template <typename T, typename U = PrimT<T>>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<U>& params) {
    Fill(dst, params);
}

inline void SetFmatrix(uint16_t height, uint16_t width, const uint8_t pads[PAD_SIZE], FmatrixMode side) {
    opsbuild::emu::cube::Settings().maps[static_cast<int>(side)] = {
        height, width, {pads[0], pads[1], pads[2], pads[3]}};
}
template <typename T>
void SetLoadDataPaddingValue(T value) {
    opsbuild::emu::cube::Settings().padValue = opsbuild::emu::ScalarBits(value);
}
inline void SetLoadDataBoundary(uint32_t bytes) {
    opsbuild::emu::Validate(opsbuild::emu::apis::kSetLoadDataBoundary, opsbuild::emu::DType::kUint32);
    opsbuild::emu::cube::Settings().boundary = bytes;
}
inline void SetLoadDataRepeat(const LoadDataRepeatParam& params) {
    opsbuild::emu::cube::CubeRegisters& settings = opsbuild::emu::cube::Settings();
    (opsbuild::emu::kKernelArch.leftFractalsByRows ? settings.repeat : settings.keptRepeat) = params;
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData2DParams& params) {
    OPSBUILD_REFUSE_TYPES(LoadFromL1, PrimT<T>);
    opsbuild::emu::cube::LoadFractals(dst.AsOperand(), detail::OnCube(src), params);
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const LoadData2DParams& params) {
    OPSBUILD_REFUSE_TYPES(LoadFromGm, PrimT<T>);
    opsbuild::emu::cube::LoadFractals(dst.AsOperand(), detail::OnCube(src), params);
}

template <typename T, template <typename> class Tensor>
void LoadData(const LocalTensor<T>& dst, const Tensor<T>& src, const LoadData2DParamsV2& params) {
    OPSBUILD_REFUSE_TYPES(LoadRectangleFromL1, PrimT<T>);
    opsbuild::emu::cube::LoadRectangle(dst.AsOperand(), detail::OnCube(src), params);
}

template <typename T, typename U = T>
void LoadData(const LocalTensor<U>& dst, const LocalTensor<T>& src, const LocalTensor<fp8_e8m0_t>& scales,
              const LoadData2DParamsV2& params, const LoadData2DMxParams& scaleParams) {
    using namespace opsbuild::emu;
    OPSBUILD_REFUSE_TYPES(LoadScaled, PrimT<T>);
    static_assert(kDType<PrimT<T>> == kDType<PrimT<U>>, "LoadData takes a destination of its source's element type");
    if (!ThisCore().cube) return;
    Validate(apis::kLoadScaled, kDType<PrimT<T>>);
    cube::LoadRectangle(dst.AsOperand(), detail::OnCube(src), params);
    cube::LoadScales(cube::ScalesOf(dst.AsOperand()), scales.AsOperand(), scaleParams);
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params) {
    static_assert(std::is_same_v<U, PrimT<T>>, "LoadData takes a padValue of its tensors' element type");
    if (config.isSetFMatrix) SetFmatrix(params.l1H, params.l1W, params.padList, FmatrixMode::FMATRIX_LEFT);
    if (config.isSetPadding) SetLoadDataPaddingValue(params.padValue);
    if constexpr (!opsbuild::emu::kKernelArch.leftFractalsByRows) {
        opsbuild::emu::cube::CubeRegisters& settings = opsbuild::emu::cube::Settings();
        settings.repeat = settings.keptRepeat;
        settings.windowStripStride = ((params.enTranspose ? params.kExtension : params.mExtension) + 15) / 16;
    }
    detail::LoadWindows(dst, src, params);
}

template <typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2Pro& params) {
    opsbuild::emu::cube::LoadColumns(dst.AsOperand(), detail::OnCube(src), params);
}

template <typename T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params) {
    OPSBUILD_REFUSE_TYPES(LoadDataWithTranspose, PrimT<T>);
    opsbuild::emu::cube::LoadSquares(dst.AsOperand(), detail::OnCube(src), params);
}

template <typename T, typename Params, std::enable_if_t<std::is_same_v<Params, LoadData2dTransposeParamsV2>, int> = 0>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Params& params) {
    OPSBUILD_REFUSE_TYPES(LoadDataWithTranspose, PrimT<T>);
    if (!opsbuild::emu::kKernelArch.scaleBytes)
        opsbuild::emu::Unsupported("LoadDataWithTranspose", "with LoadData2dTransposeParamsV2");
    opsbuild::emu::cube::LoadSquares(dst.AsOperand(), detail::OnCube(src), params);
}

template <typename T = int8_t, typename U = uint8_t>
void LoadDataWithSparse(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& indices,
                        const LoadData2DParams& params) {
    OPSBUILD_REFUSE_TYPES(LoadDataWithSparse, PrimT<T>);
    static_assert(std::is_same_v<PrimT<U>, uint8_t>, "LoadDataWithSparse takes indices of uint8_t");
    opsbuild::emu::cube::LoadSparse(dst.AsOperand(), detail::OnCube(src).at, indices.AsOperand(), params);
}

inline void SetHF32Mode(bool enabled) {
    opsbuild::emu::cube::Settings().hf32 = enabled;
    opsbuild::emu::NoteMode(opsbuild::emu::KeptMode::kHf32, enabled);
}
inline void SetHF32Mode(HF32Mode mode) { SetHF32Mode(mode == HF32Mode::ENABLE); }
inline void SetHF32TransMode(bool tiesAway) { opsbuild::emu::cube::Settings().hf32TiesAway = tiesAway; }
inline void SetHF32TransMode(HF32TransMode mode) { SetHF32TransMode(mode == HF32TransMode::NEAREST_ZERO); }
// These choose the order in which Mmad works through its fractals, which changes no value.
inline void SetMMRowMajor() {}
inline void SetMMColumnMajor() {}
inline void SetMMLayoutTransform(bool) {}

template <typename T, typename U, typename S>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const MmadParams& params) {
    detail::Multiply(c, a, b, nullptr, params);
}

template <typename T, typename U, typename S, typename V>
void Mmad(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const LocalTensor<V>& bias,
          const MmadParams& params) {
    const opsbuild::emu::cube::Typed operand = detail::WithType(bias);
    detail::Multiply(c, a, b, &operand, params);
}

template <typename T = int32_t, typename U = int8_t>
void MmadWithSparse(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<U>& b,
                    const MmadParams& params) {
    OPSBUILD_REFUSE_TYPES(MmadWithSparse, PrimT<U>);
    static_assert(std::is_same_v<PrimT<T>, int32_t>, "MmadWithSparse adds up in int32_t");
    opsbuild::emu::cube::MultiplyFractals(detail::OnCube(c), detail::WithType(a), detail::WithType(b), nullptr, params,
                                          true);
}

}  // namespace AscendC
