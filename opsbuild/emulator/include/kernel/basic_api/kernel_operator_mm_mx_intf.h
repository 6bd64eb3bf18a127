// The cube's instructions whose names only dav-3510 has.
#pragma once

#include "basic_api/kernel_operator_mm_intf.h"

namespace AscendC {

// In L0A and L0B, these stand for 8-bit floats that have scales.
struct mx_fp8_e4m3_t {};
struct mx_fp8_e5m2_t {};

namespace detail {
template <>
inline constexpr bool kBringsScales<mx_fp8_e4m3_t> = true;
template <>
inline constexpr bool kBringsScales<mx_fp8_e5m2_t> = true;
}  // namespace detail

}  // namespace AscendC

namespace opsbuild::emu {
template <>
inline constexpr DType kClassDType<AscendC::mx_fp8_e4m3_t> = DType::kFp8E4m3;
template <>
inline constexpr DType kClassDType<AscendC::mx_fp8_e5m2_t> = DType::kFp8E5m2;
}  // namespace opsbuild::emu

namespace AscendC {

template <typename T, typename U, typename S>
void MmadMx(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const MmadParams& params) {
    OPSBUILD_REFUSE_TYPES(MmadMx, PrimT<U>);
    opsbuild::emu::cube::MultiplyScaled(detail::OnCube(c), detail::WithType(a), detail::WithType(b), nullptr, params);
}

template <typename T, typename U, typename S, typename V>
void MmadMx(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const LocalTensor<V>& bias,
            const MmadParams& params) {
    OPSBUILD_REFUSE_TYPES(MmadMx, PrimT<U>);
    const opsbuild::emu::cube::Typed operand = detail::WithType(bias);
    opsbuild::emu::cube::MultiplyScaled(detail::OnCube(c), detail::WithType(a), detail::WithType(b), &operand, params);
}

struct LoadDataRepeatParamWithStride : LoadDataRepeatParam {
    LoadDataRepeatParamWithStride() {}
    LoadDataRepeatParamWithStride(uint16_t stride, uint8_t repeats, uint8_t mode, uint16_t stripStride)
        : LoadDataRepeatParam(stride, repeats, mode), dstStride(stripStride) {}

    uint16_t dstStride = 0;
};

inline void SetLoadDataRepeatWithStride(const LoadDataRepeatParamWithStride& params) {
    opsbuild::emu::cube::Settings().repeat = params;
    opsbuild::emu::cube::Settings().windowStripStride = params.dstStride;
}

template <typename T, const IsResetLoad3dConfig& config = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U = PrimT<T>>
void LoadDataWithStride(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LoadData3DParamsV2<U>& params) {
    static_assert(std::is_same_v<U, PrimT<T>>, "LoadDataWithStride takes a padValue of its tensors' element type");
    if (config.isSetFMatrix) SetFmatrix(params.l1H, params.l1W, params.padList, FmatrixMode::FMATRIX_LEFT);
    if (config.isSetPadding) SetLoadDataPaddingValue(params.padValue);
    detail::LoadWindows(dst, src, params);
}

template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, const DataCopyParams& params) {
    static_assert(subBlockId < 2, "DataCopyL1ToUB takes a subBlockId of 0 or 1");
    opsbuild::emu::CopyL1ToUb(dst.AsOperand(), detail::OnCube(src).at, detail::BurstsOf(params),
                              opsbuild::emu::kDType<PrimT<T>>, subBlockId);
}

template <typename T, uint8_t subBlockId = 0>
void DataCopyL1ToUB(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    const uint32_t bytes = detail::BytesOf<PrimT<T>>(count);
    if (bytes % ONE_BLK_SIZE != 0 && opsbuild::emu::ThisCore().cube) {
        opsbuild::emu::Report(opsbuild::emu::rules::kCopyRoundsDown, "Round the count up to a multiple of 32 bytes.",
                              "DataCopyL1ToUB of %u bytes copies only whole blocks", bytes);
    }
    DataCopyL1ToUB<T, subBlockId>(dst, src, DataCopyParams(1, bytes / ONE_BLK_SIZE, 0, 0));
}

}  // namespace AscendC
