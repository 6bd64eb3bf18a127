// Copy and Mmad, and the atoms that say which operation they are.
#pragma once

#include "opsbuild_emu/core_use.h"
#include "tensor_api/tensors.h"

namespace AscendC::Te {

enum class RoundMode : uint8_t { DEFAULT, HYBRID };
enum DualDstMode : uint8_t { DUAL_DST_DISABLE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N };
enum class MmadType : uint8_t { NORMAL, MX };

struct FixpipeParams {
    constexpr FixpipeParams(uint8_t flag = 0, bool second = false) : unitFlag(flag), subBlockId(second) {}

    uint8_t unitFlag;
    bool subBlockId;
};

struct MmadParams {
    constexpr MmadParams() {}
    constexpr MmadParams(uint16_t rows, uint16_t columns, uint16_t depth, uint8_t flag, bool fromZero)
        : m(rows), n(columns), k(depth), unitFlag(flag), cmatrixInitVal(fromZero) {}

    uint16_t m = 0, n = 0, k = 0;
    uint8_t unitFlag = 0;
    bool cmatrixInitVal = false;
};

struct MmadTrait {
    constexpr MmadTrait() {}
    constexpr MmadTrait(int32_t offset, bool padsK, bool fromTable, bool noGemv, MmadType type)
        : fmOffset(offset), kDirectionAlign(padsK), cmatrixSource(fromTable), disableGemv(noGemv), mmadType(type) {}

    // CANN takes no notice of the first two.
    int32_t fmOffset = 0;
    bool kDirectionAlign = false;
    bool cmatrixSource = false, disableGemv = true;
    MmadType mmadType = MmadType::NORMAL;
};

namespace atoms {

using opsbuild::emu::Memory;
using opsbuild::emu::cube::View;
using opsbuild::emu::cube::ViewSide;

template <typename Trait>
struct Defaults {
    using TraitType = Trait;
    static constexpr Trait value{};
};

struct Plain {};
struct Emptied {
    constexpr Emptied() {}
    constexpr Emptied(RoundMode rounding, bool relu, bool splits)
        : roundMode(rounding), enableRelu(relu), enableChannelSplit(splits) {}

    RoundMode roundMode = RoundMode::DEFAULT;
    bool enableRelu = false, enableChannelSplit = false;
};
struct EmptiedToUb : Emptied {
    constexpr EmptiedToUb() {}
    constexpr EmptiedToUb(RoundMode rounding, bool relu, bool splits, DualDstMode halves)
        : Emptied(rounding, relu, splits), dualDstCtl(halves) {}

    DualDstMode dualDstCtl = DUAL_DST_DISABLE;
};

template <typename Sizes, typename Steps>
ViewSide SideOf(const Sizes& sizes, const Steps& steps) {
    if constexpr (Std::is_tuple_v<Sizes>) {
        return {int64_t(sizes.first), int64_t(sizes.rest.first), int64_t(steps.first), int64_t(steps.rest.first)};
    } else {
        return {1, int64_t(sizes), 0, int64_t(steps)};
    }
}

template <typename Sizes, typename Steps>
View Shaped(View view, const Sizes& sizes, const Steps& steps) {
    if constexpr (NestingDepthV<Sizes> % 2 != 0) {
        view.batched = true, view.batches = sizes.first, view.batchStride = steps.first;
        return Shaped(view, sizes.rest.first, steps.rest.first);
    } else {
        view.rows = SideOf(sizes.first, steps.first), view.columns = SideOf(sizes.rest.first, steps.rest.first);
        return view;
    }
}

template <typename Expected, typename Tensor>
View ViewOf(const Tensor& tensor) {
    using Where = typename Tensor::iterator::ptrPattern;
    using Kind = GetLayoutPattern<typename Tensor::layoutType>;
    static_assert(std::is_same_v<Where, Expected> || std::is_same_v<Where, Location::ByAddress>,
                  "the tensor is not in the memory that this operation takes");
    static_assert(!std::is_same_v<Kind, Std::ignore_t>,
                  "the tensor's layout has no pattern. Use MakeFrameLayout, or _1 for a stride of 1");
    const View view{tensor.Data().Get(),
                    Expected::kMemory,
                    std::is_same_v<Where, Expected>,
                    opsbuild::emu::kDType<typename Tensor::valueType>,
                    Kind::kPattern,
                    {},
                    {}};
    return Shaped(view, tensor.Shape(), tensor.Stride());
}

}  // namespace atoms

#define OPSBUILD_TE_COPY(Name, Source, Destination, Settings) \
    using Name##Trait = atoms::Settings;                      \
    using Name##TraitDefault = atoms::Defaults<Name##Trait>;  \
    struct Name {                                             \
        using From = Location::Source;                        \
        using To = Location::Destination;                     \
        using Default = Name##TraitDefault;                   \
    };
OPSBUILD_TE_COPY(CopyGM2L1, GM, L1, Plain)
OPSBUILD_TE_COPY(CopyL12L0A, L1, L0A, Plain)
OPSBUILD_TE_COPY(CopyL12L0B, L1, L0B, Plain)
OPSBUILD_TE_COPY(CopyL12L0ScaleA, L1, L0ScaleA, Plain)
OPSBUILD_TE_COPY(CopyL12L0ScaleB, L1, L0ScaleB, Plain)
OPSBUILD_TE_COPY(CopyL12BT, L1, BIAS, Plain)
OPSBUILD_TE_COPY(CopyL12FB, L1, FIXBUF, Plain)
OPSBUILD_TE_COPY(CopyL12UB, L1, UB, Plain)
OPSBUILD_TE_COPY(CopyL0C2GM, L0C, GM, Emptied)
OPSBUILD_TE_COPY(CopyL0C2L1, L0C, L1, Emptied)
OPSBUILD_TE_COPY(CopyL0C2UB, L0C, UB, EmptiedToUb)
OPSBUILD_TE_COPY(CopyGM2UB, GM, UB, Plain)
OPSBUILD_TE_COPY(CopyUB2GM, UB, GM, Plain)
OPSBUILD_TE_COPY(CopyUB2L1, UB, L1, Plain)
OPSBUILD_TE_COPY(CopyUB2UB, UB, UB, Plain)
#undef OPSBUILD_TE_COPY

template <typename Operation, typename Trait = typename Operation::Default>
struct CopyTraits {};

template <typename Operation>
struct CopyAtom : CopyAtom<CopyTraits<Operation>> {};

template <typename Operation, typename Trait>
struct CopyAtom<CopyTraits<Operation, Trait>> {
    constexpr CopyAtom with(const FixpipeParams& given) const {
        static_assert(kEmpties, "only a copy out of L0C takes FixpipeParams");
        return {given};
    }

    template <typename Dst, typename Src>
    void Call(const Dst& dst, const Src& src) const {
        Issue(dst, src, {});
    }
    template <typename Dst, typename Src, typename Quantisers>
    void Call(const Dst& dst, const Src& src, const Quantisers& quantisers) const {
        static_assert(kEmpties, "only a copy out of L0C quantises");
        if constexpr (IsAttrTensorV<Quantisers>) {
            const atoms::View vector = atoms::ViewOf<Location::L1>(quantisers);
            Issue(dst, src, {true, 0, &vector});
        } else {
            Issue(dst, src, {true, static_cast<uint64_t>(quantisers)});
        }
    }

    FixpipeParams params{};

private:
    using From = typename Operation::From;
    using To = typename Operation::To;
    static constexpr bool kEmpties = std::is_same_v<From, Location::L0C>;

    template <typename Dst, typename Src>
    void Issue(const Dst& dst, const Src& src, opsbuild::emu::cube::ViewQuantisers quantisers) const {
        using namespace opsbuild::emu;
        constexpr bool usesUb = From::kMemory == Memory::kUb || To::kMemory == Memory::kUb;
        constexpr bool usesCube = From::kMemory > Memory::kUb || To::kMemory > Memory::kUb;
        MarkCoreUse<(usesUb ? +kUsesVector : 0) | (usesCube ? +kUsesCube : 0), Dst>();
        const atoms::View to = atoms::ViewOf<To>(dst), from = atoms::ViewOf<From>(src);
        if constexpr (kEmpties) {
            constexpr auto trait = Trait::value;
            static_assert(trait.roundMode == RoundMode::DEFAULT || kDType<typename Dst::valueType> == DType::kHif8,
                          "RoundMode::HYBRID makes only hifloat8_t");
            cube::Emptying how{};
            how.relu = trait.enableRelu, how.splitsChannels = trait.enableChannelSplit;
            how.unitFlag = params.unitFlag, how.subBlock = params.subBlockId;
            if constexpr (usesUb) how.dualMode = trait.dualDstCtl;
            quantisers.roundsHybrid = trait.roundMode == RoundMode::HYBRID;
            cube::EmptyView(to, from, quantisers, how);
        } else {
            cube::CopyView(to, from);
        }
    }
};

template <typename Operation, typename Trait = typename Operation::Default>
constexpr CopyAtom<CopyTraits<Operation, Trait>> MakeCopy(const Operation&, const Trait& = {}) {
    return {};
}

template <typename Atom, typename Dst, typename Src, typename... Quantisers>
void Copy(const CopyAtom<Atom>& atom, const Dst& dst, const Src& src, const Quantisers&... quantisers) {
    atom.Call(dst, src, quantisers...);
}

struct MmadOperation {};
using MmadTraitDefault = atoms::Defaults<MmadTrait>;

template <typename Operation, typename Trait = MmadTraitDefault>
struct MmadTraits {};

template <typename Operation>
struct MmadAtom : MmadAtom<MmadTraits<Operation>> {};

// What `with` makes of an MmadAtom. Only this can be called.
template <typename Trait>
struct MmadWith {};

template <typename Trait>
struct MmadAtom<MmadTraits<MmadOperation, Trait>> {
    constexpr MmadAtom<MmadWith<Trait>> with(const MmadParams& params) const { return {params}; }
};

template <typename Trait>
struct MmadAtom<MmadWith<Trait>> {
    template <typename C, typename A, typename B>
    void Call(const C& c, const A& a, const B& b) const {
        Issue(c, a, b, nullptr);
    }
    template <typename C, typename A, typename B, typename Bias>
    void Call(const C& c, const A& a, const B& b, const Bias& bias) const {
        constexpr bool inL0c = std::is_same_v<typename Bias::iterator::ptrPattern, Location::L0C>;
        const atoms::View view = atoms::ViewOf<std::conditional_t<inL0c, Location::L0C, Location::BIAS>>(bias);
        Issue(c, a, b, &view);
    }

    MmadParams params;

private:
    template <typename C, typename A, typename B>
    void Issue(const C& c, const A& a, const B& b, const atoms::View* bias) const {
        opsbuild::emu::MarkCoreUse<opsbuild::emu::kUsesCube, C>();
        constexpr MmadTrait trait = Trait::value;
        AscendC::MmadParams fields(params.m, params.n, params.k, params.unitFlag, trait.cmatrixSource,
                                   params.cmatrixInitVal && bias == nullptr);
        fields.disableGemv = trait.disableGemv;
        opsbuild::emu::cube::MultiplyViews(atoms::ViewOf<Location::L0C>(c), atoms::ViewOf<Location::L0A>(a),
                                           atoms::ViewOf<Location::L0B>(b), bias, fields,
                                           trait.mmadType == MmadType::MX);
    }
};

template <typename Operation, typename Trait = MmadTraitDefault>
constexpr MmadAtom<MmadTraits<Operation, Trait>> MakeMmad(const Operation&, const Trait& = {}) {
    return {};
}

template <typename Atom, typename C, typename A, typename B, typename... Bias>
void Mmad(const MmadAtom<Atom>& atom, const C& c, const A& a, const B& b, const Bias&... bias) {
    atom.Call(c, a, b, bias...);
}

}  // namespace AscendC::Te
