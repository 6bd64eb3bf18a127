// The cube's parameters as dav-3510 packs them into registers, and the calls that take them in that form.
#pragma once

#include "basic_api/kernel_operator_mm_mx_intf.h"
#include "opsbuild_emu/spec/rules/memory.h"

// A value that is too wide loses its high bits, as in a bit field.
#define OPSBUILD_BIT_FIELD(Name, Type, word, first, bits)                             \
    void Set##Name(Type value) { word = detail::WithBits(word, first, bits, value); } \
    Type Get##Name() const { return static_cast<Type>(word >> first & ((1ULL << bits) - 1)); }
#define OPSBUILD_WHOLE_WORD(number)                                       \
    void SetConfig##number(uint64_t value) { config##number##_ = value; } \
    uint64_t GetConfig##number() const { return config##number##_; }

namespace AscendC {
namespace detail {

constexpr uint64_t WithBits(uint64_t word, int first, int bits, uint64_t value) {
    const uint64_t field = ((1ULL << bits) - 1) << first;
    return (word & ~field) | (value << first & field);
}

// CANN believes the template's positions, whatever the tensors say.
template <TPosition to, TPosition from, typename T>
void RequirePositions(const LocalTensor<T>& dst) {
    using namespace opsbuild::emu;
    static_assert(MemoryOf(from) == Memory::kL1 && (MemoryOf(to) == Memory::kL0a || MemoryOf(to) == Memory::kL0b),
                  "this form of LoadData goes from A1 or B1 to A2 or B2");
    if (!ThisCore().cube || dst.AsOperand().memory == MemoryOf(to)) return;
    Report(rules::kPosition, "Give the template the destination's position first.",
           "LoadData into %s has a tensor in %s", NameOf(MemoryOf(to)), NameOf(dst.AsOperand().memory));
}

inline void IgnoreBias(const char* api, const opsbuild::emu::Operand& bias) {
    using namespace opsbuild::emu;
    if (!ThisCore().cube || bias.memory != Memory::kBias) return;
    Report(rules::kArgumentUnlikePage, "Call SetCmatrixSource(true).",
           "%s with MmadBitModeParams takes no notice of its bias without cmatrixSource", api);
}

}  // namespace detail

class Load2DBitModeParam {
public:
    Load2DBitModeParam() {}
    Load2DBitModeParam(const LoadData2DParamsV2& params) : transposes_(params.ifTranspose) {
        SetMStartPosition(params.mStartPosition), SetKStartPosition(params.kStartPosition);
        SetMStep(params.mStep), SetKStep(params.kStep);
        SetSrcStride(params.srcStride), SetDstStride(params.dstStride);
    }

    OPSBUILD_WHOLE_WORD(0)
    OPSBUILD_WHOLE_WORD(1)
    OPSBUILD_BIT_FIELD(MStartPosition, uint32_t, config0_, 0, 16)
    OPSBUILD_BIT_FIELD(KStartPosition, uint32_t, config0_, 16, 16)
    OPSBUILD_BIT_FIELD(MStep, uint16_t, config0_, 32, 8)
    OPSBUILD_BIT_FIELD(KStep, uint16_t, config0_, 40, 8)
    OPSBUILD_BIT_FIELD(SrcStride, int32_t, config1_, 0, 16)
    OPSBUILD_BIT_FIELD(DstStride, uint16_t, config1_, 16, 16)
    void SetIfTranspose(bool transposes) { transposes_ = transposes; }
    uint64_t GetIfTranspose() const { return transposes_; }

    LoadData2DParamsV2 Unpacked() const {
        return {GetMStartPosition(), GetKStartPosition(), GetMStep(), GetKStep(), static_cast<int16_t>(GetSrcStride()),
                GetDstStride(),      transposes_,         0};
    }

private:
    uint64_t config0_ = 0, config1_ = 0;
    bool transposes_ = false;
};

class Load3DBitModeParam {
public:
    Load3DBitModeParam() {}
    template <typename T>
    Load3DBitModeParam(const LoadData3DParamsV2<T>& params) {
        SetKExtension(params.kExtension), SetMExtension(params.mExtension);
        SetKStartPt(params.kStartPt), SetMStartPt(params.mStartPt);
        SetStrideW(params.strideW), SetStrideH(params.strideH);
        SetFilterW(params.filterW), SetFilterH(params.filterH);
        SetDilationFilterW(params.dilationFilterW), SetDilationFilterH(params.dilationFilterH);
        SetFilterSizeW(params.filterSizeW), SetFilterSizeH(params.filterSizeH);
        SetTranspose(params.enTranspose), SetFMatrixCtrl(params.fMatrixCtrl), SetChannelSize(params.channelSize);
    }

    OPSBUILD_WHOLE_WORD(0)
    OPSBUILD_WHOLE_WORD(1)
    OPSBUILD_BIT_FIELD(KExtension, uint16_t, config0_, 0, 16)
    OPSBUILD_BIT_FIELD(MExtension, uint16_t, config0_, 16, 16)
    OPSBUILD_BIT_FIELD(KStartPt, uint16_t, config0_, 32, 16)
    OPSBUILD_BIT_FIELD(MStartPt, uint16_t, config0_, 48, 16)
    OPSBUILD_BIT_FIELD(StrideW, uint8_t, config1_, 0, 6)
    OPSBUILD_BIT_FIELD(StrideH, uint8_t, config1_, 6, 6)
    OPSBUILD_BIT_FIELD(FilterW, uint8_t, config1_, 12, 8)
    OPSBUILD_BIT_FIELD(FilterH, uint8_t, config1_, 20, 8)
    OPSBUILD_BIT_FIELD(DilationFilterW, uint8_t, config1_, 28, 8)
    OPSBUILD_BIT_FIELD(DilationFilterH, uint8_t, config1_, 36, 8)
    OPSBUILD_BIT_FIELD(FilterSizeW, bool, config1_, 44, 1)
    OPSBUILD_BIT_FIELD(FilterSizeH, bool, config1_, 45, 1)
    OPSBUILD_BIT_FIELD(Transpose, bool, config1_, 46, 1)
    OPSBUILD_BIT_FIELD(FMatrixCtrl, bool, config1_, 47, 1)
    OPSBUILD_BIT_FIELD(ChannelSize, uint16_t, config1_, 48, 16)

    detail::ImageToColumns Unpacked() const {
        return {{},
                0,
                0,
                GetChannelSize(),
                GetKExtension(),
                GetMExtension(),
                GetKStartPt(),
                GetMStartPt(),
                GetStrideW(),
                GetStrideH(),
                GetFilterW(),
                GetFilterH(),
                GetDilationFilterW(),
                GetDilationFilterH(),
                GetTranspose(),
                false,
                GetFilterSizeW(),
                GetFilterSizeH(),
                GetFMatrixCtrl()};
    }

private:
    uint64_t config0_ = 0, config1_ = 0;
};

// CANN puts l1H in the low bits, where the register has the width. So a device takes each for the other.
class SetFMatrixBitModeParams {
public:
    SetFMatrixBitModeParams() {}
    template <typename T>
    SetFMatrixBitModeParams(const LoadData3DParamsV2<T>& params) {
        SetL1H(params.l1H), SetL1W(params.l1W), SetPadList(params.padList);
    }

    OPSBUILD_WHOLE_WORD(0)
    OPSBUILD_BIT_FIELD(L1H, uint16_t, config0_, 0, 16)
    OPSBUILD_BIT_FIELD(L1W, uint16_t, config0_, 16, 16)
    void SetPadList(const uint8_t pads[PAD_SIZE]) {
        for (int side = 0; side < PAD_SIZE; ++side) config0_ = detail::WithBits(config0_, 32 + 8 * side, 8, pads[side]);
    }

private:
    uint64_t config0_ = 0;
};

class MmadBitModeParams {
public:
    MmadBitModeParams() {}
    MmadBitModeParams(const MmadParams& params) {
        SetM(params.m), SetK(params.k), SetN(params.n), SetUnitFlag(params.unitFlag);
        SetDisableGemv(params.disableGemv), SetCmatrixSource(params.cmatrixSource);
        SetCmatrixInitVal(params.cmatrixInitVal);
    }

    OPSBUILD_WHOLE_WORD(0)
    OPSBUILD_BIT_FIELD(M, uint16_t, config0_, 0, 12)
    OPSBUILD_BIT_FIELD(K, uint16_t, config0_, 12, 12)
    OPSBUILD_BIT_FIELD(N, uint16_t, config0_, 24, 12)
    OPSBUILD_BIT_FIELD(UnitFlag, uint8_t, config0_, 55, 2)
    OPSBUILD_BIT_FIELD(DisableGemv, bool, config0_, 61, 1)
    OPSBUILD_BIT_FIELD(CmatrixSource, bool, config0_, 62, 1)
    OPSBUILD_BIT_FIELD(CmatrixInitVal, bool, config0_, 63, 1)

    MmadParams Unpacked() const {
        MmadParams params(GetM(), GetN(), GetK(), GetUnitFlag(), GetCmatrixSource(), GetCmatrixInitVal());
        params.disableGemv = GetDisableGemv();
        return params;
    }

private:
    uint64_t config0_ = 0;
};

#undef OPSBUILD_BIT_FIELD
#undef OPSBUILD_WHOLE_WORD

template <TPosition to, TPosition from, typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load2DBitModeParam& params) {
    detail::RequirePositions<to, from>(dst);
    LoadData(dst, src, params.Unpacked());
}

template <TPosition to, TPosition from, typename T>
void LoadData(const LocalTensor<T>& dst, const LocalTensor<T>& src, const Load3DBitModeParam& params) {
    detail::RequirePositions<to, from>(dst);
    detail::LoadWindows(dst, src, params.Unpacked());
}

inline void SetFmatrix(const SetFMatrixBitModeParams& params, FmatrixMode side) {
    if (params.GetL1H() != params.GetL1W() && opsbuild::emu::ThisCore().cube) {
        opsbuild::emu::Report(opsbuild::emu::rules::kArgumentUnlikePage,
                              "Use the SetFmatrix that takes the sizes one by one.",
                              "SetFmatrix with SetFMatrixBitModeParams takes l1H as the width, and l1W as the height");
    }
    uint8_t pads[PAD_SIZE];
    for (int index = 0; index < PAD_SIZE; ++index) pads[index] = params.GetConfig0() >> (32 + 8 * index);
    SetFmatrix(params.GetL1W(), params.GetL1H(), pads, side);
}

// Each deduces its parameters' type, so that a braced list means MmadParams. With a bias, the sums never start at zero.
#define OPSBUILD_PACKED_PRODUCT(Name)                                                                                \
    template <typename T, typename U, typename S, typename Params,                                                   \
              std::enable_if_t<std::is_same_v<Params, MmadBitModeParams>, int> = 0>                                  \
    void Name(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const Params& params) {     \
        Name(c, a, b, params.Unpacked());                                                                            \
    }                                                                                                                \
    template <typename T, typename U, typename S, typename V, typename Params,                                       \
              std::enable_if_t<std::is_same_v<Params, MmadBitModeParams>, int> = 0>                                  \
    void Name(const LocalTensor<T>& c, const LocalTensor<U>& a, const LocalTensor<S>& b, const LocalTensor<V>& bias, \
              Params params) {                                                                                       \
        params.SetCmatrixInitVal(false);                                                                             \
        if (params.GetCmatrixSource()) return Name(c, a, b, bias, params.Unpacked());                                \
        detail::IgnoreBias(#Name, bias.AsOperand());                                                                 \
        Name(c, a, b, params.Unpacked());                                                                            \
    }
OPSBUILD_PACKED_PRODUCT(Mmad)
OPSBUILD_PACKED_PRODUCT(MmadMx)
#undef OPSBUILD_PACKED_PRODUCT

}  // namespace AscendC
