// The way out of L0C.
#pragma once

#include "basic_api/kernel_operator_mm_intf.h"

namespace AscendC {

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params) {
    opsbuild::emu::cube::Fixpipe(detail::WithType(dst), detail::OnCube(src), nullptr, config.format, params,
                                 config.isToUB);
}

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, typename S = uint64_t,
          template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& quantisers,
             const FixpipeParamsV220& params) {
    static_assert(std::is_same_v<PrimT<S>, uint64_t>, "Fixpipe takes quantisation parameters of uint64_t");
    const opsbuild::emu::Operand operand = quantisers.AsOperand();
    opsbuild::emu::cube::Fixpipe(detail::WithType(dst), detail::OnCube(src), &operand, config.format, params,
                                 config.isToUB);
}

namespace detail {

template <typename T, typename Sum>
void FixpipeByBursts(const opsbuild::emu::cube::Typed& dst, const LocalTensor<Sum>& src,
                     const opsbuild::emu::Operand* quantisers, const FixpipeParams<PrimT<Sum>>& params) {
    const Nz2NdParams& plain = params.nz2ndParams;
    const uint16_t rows = params.burstLen * ONE_BLK_SIZE / (BLOCK_CUBE * sizeof(PrimT<Sum>));
    const uint16_t strips = params.srcStride + (rows + BLOCK_CUBE - 1) / BLOCK_CUBE;
    const uint32_t written = plain.nz2ndEn ? 0 : params.burstLen * sizeof(PrimT<T>) / sizeof(PrimT<Sum>);
    const FixpipeParamsV220 newer(plain.nz2ndEn ? plain.originalNSize : params.cburstNum * BLOCK_CUBE, rows,
                                  strips * BLOCK_CUBE, params.dstStride + written, params.reluEn,
                                  params.quantParams.quantPre, params.quantParams.deqScalar, plain.ndNum,
                                  plain.srcNdStride, plain.dstNdStride, params.unitFlag);
    // This form ignores parameters that its mode does not use.
    const bool perColumn = newer.quantPre == VDEQF16 || newer.quantPre == VQF322B8_PRE || newer.quantPre == VREQ8;
    opsbuild::emu::cube::Fixpipe(dst, OnCube(src), perColumn ? quantisers : nullptr,
                                 plain.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, newer);
}

}  // namespace detail

// A deduced parameter type, so that a braced list still means the newer form.
template <typename T, typename U, typename S, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParams<S>& params) {
    detail::FixpipeByBursts<T>(detail::WithType(dst), src, nullptr, params);
}

template <typename T, typename U, typename Q, typename S, template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<Q>& quantisers,
             const FixpipeParams<S>& params) {
    const opsbuild::emu::Operand operand = quantisers.AsOperand();
    detail::FixpipeByBursts<T>(detail::WithType(dst), src, &operand, params);
}

namespace detail {

template <CO2Layout layout>
opsbuild::emu::cube::Emptying EmptyingOf(const FixpipeParamsArch3510<layout>& params, bool toUb) {
    opsbuild::emu::cube::Emptying how{
        layout,          params.mSize,     params.nSize,  params.srcStride,      params.dstStride,
        params.quantPre, params.deqScalar, params.reluEn, params.isChannelSplit, params.unitFlag};
    if constexpr (layout == CO2Layout::ROW_MAJOR) {
        how.matrices = params.params.ndNum;
        how.sourceMatrixStride = params.params.srcNdStride, how.matrixStride = params.params.dstNdStride;
    } else if constexpr (layout == CO2Layout::COLUMN_MAJOR) {
        how.matrices = params.params.dnNum, how.rowStep = params.params.srcNzC0Stride;
        how.sourceMatrixStride = params.params.srcNzMatrixStride, how.matrixStride = params.params.dstDnMatrixStride;
    }
    how.toUb = toUb, how.dualMode = params.dualDstCtl, how.subBlock = params.subBlockId;
    return how;
}

}  // namespace detail

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, CO2Layout layout,
          template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsArch3510<layout>& params) {
    static_assert(layout == config.format, "Fixpipe takes FixpipeParamsArch3510 of its FixpipeConfig's layout");
    opsbuild::emu::cube::Fixpipe(detail::WithType(dst), detail::OnCube(src), nullptr,
                                 detail::EmptyingOf(params, config.isToUB));
}

template <typename T, typename U, const FixpipeConfig& config = CFG_ROW_MAJOR, CO2Layout layout,
          template <typename> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& quantisers,
             const FixpipeParamsArch3510<layout>& params) {
    static_assert(layout == config.format, "Fixpipe takes FixpipeParamsArch3510 of its FixpipeConfig's layout");
    const opsbuild::emu::Operand operand = quantisers.AsOperand();
    opsbuild::emu::cube::Fixpipe(detail::WithType(dst), detail::OnCube(src), &operand,
                                 detail::EmptyingOf(params, config.isToUB));
}

template <typename T, typename U, template <typename> class Tensor>
void DataCopy(const Tensor<T>& dst, const LocalTensor<U>& src, const DataCopyCO12DstParams& params) {
    OPSBUILD_REFUSE_TYPES(CopySums, PrimT<U>);
    opsbuild::emu::cube::CopySums(detail::WithType(dst), detail::OnCube(src), params);
}

inline void SetFixpipePreQuantFlag(uint64_t quantiser) { opsbuild::emu::cube::Settings().quantScalar = quantiser; }

inline void SetFixpipeNz2ndFlag(uint16_t matrices, uint16_t sourceStride,
                                decltype(Nz2NdParams::dstNdStride) destinationStride) {
    opsbuild::emu::cube::CubeRegisters& settings = opsbuild::emu::cube::Settings();
    settings.matrices = matrices;
    settings.sourceMatrixStride = sourceStride;
    settings.matrixStride = destinationStride;
}

template <typename T, bool setsRelu = false>
void SetFixPipeConfig(const LocalTensor<T>& quantisers, bool clearsUnitFlags = false) {
    static_assert(!setsRelu, "opsbuild-unsupported: SetFixPipeConfig with setRelu");
    opsbuild::emu::cube::Settings().quantVector = quantisers.AsOperand();
    if (clearsUnitFlags) opsbuild::emu::cube::ClearUnitFlags();
}

template <typename T>
void SetFixPipeConfig(const LocalTensor<T>& /*reserved*/, const LocalTensor<T>& quantisers,
                      bool clearsUnitFlags = false) {
    SetFixPipeConfig(quantisers, clearsUnitFlags);
}

}  // namespace AscendC
