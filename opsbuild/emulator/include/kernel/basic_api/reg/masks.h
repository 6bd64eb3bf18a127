// Making and combining masks.
#pragma once

#include "basic_api/reg/types.h"

namespace AscendC::Reg {

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
OPSBUILD_REG_INLINE MaskReg UpdateMask(uint32_t& scalarValue) {
    using namespace opsbuild::emu;
    constexpr uint32_t stride = reg::kMaskStride<T, regTrait.REG_NUM>, lanes = reg::kBytes / stride;
    const uint32_t count = scalarValue;
    MaskReg mask;
    reg::SetFirst(apis::kRegUpdateMask, mask, stride, count);
    scalarValue = count < lanes ? 0 : count - lanes;
    return mask;
}

template <typename T, MaskPattern mode = MaskPattern::ALL, const RegTrait& regTrait = RegTraitNumOne>
OPSBUILD_REG_INLINE MaskReg CreateMask() {
    using namespace opsbuild::emu;
    constexpr uint32_t stride = reg::kMaskStride<T, regTrait.REG_NUM>, lanes = reg::kBytes / stride;
    MaskReg mask;
    if constexpr (mode == MaskPattern::M3 || mode == MaskPattern::M4) {
        reg::SetEvery(apis::kRegCreateMask, mask, stride * (mode == MaskPattern::M3 ? 3 : 4));
    } else {
        constexpr uint32_t kCounts[] = {lanes, 1, 2, 3, 4, 8, 16, 32, 64, 128, 0, 0, lanes / 2, lanes / 4, 0, 0};
        constexpr uint32_t count = kCounts[static_cast<int>(mode)];
        reg::SetFirst(apis::kRegCreateMask, mask, stride, count);
    }
    return mask;
}

template <typename T>
OPSBUILD_REG_INLINE MaskReg MoveMask() {
    using namespace opsbuild::emu;
    static_assert(sizeof(T) == 2 || sizeof(T) == 4, "Reg::MoveMask takes elements of 16 or 32 bits");
    MaskReg mask;
    reg::MaskFromBits(apis::kRegMoveMask, sizeof(T), mask, nullptr, 0);
    return mask;
}

template <typename T = DefaultType, int16_t offset, typename U>
OPSBUILD_REG_INLINE void MaskGenWithRegTensor(MaskReg& dst, U& srcReg) {
    using namespace opsbuild::emu;
    constexpr int size = reg::kForm<T, U>.size;
    static_assert(size == 2 || size == 4, "Reg::MaskGenWithRegTensor takes elements of 16 or 32 bits");
    static_assert(offset >= 0 && offset < 8 * size, "the offset of Reg::MaskGenWithRegTensor is outside the register");
    reg::MaskFromBits(apis::kRegMaskGenWithRegTensor, size, dst, OPSBUILD_REG_FIRST(srcReg), offset * (32 / size));
}

// Each has an older name too.
#define OPSBUILD_COMBINE(row, left, right, mask)                                                                       \
    opsbuild::emu::reg::CombineMasks(opsbuild::emu::apis::kReg##row, opsbuild::emu::reg::Op::k##row, dst, left, right, \
                                     mask)
#define OPSBUILD_ONE_MASK(Name, row)                                           \
    OPSBUILD_REG_INLINE void Name(MaskReg& dst, MaskReg& src, MaskReg& mask) { \
        OPSBUILD_COMBINE(row, &src, &src, &mask);                              \
    }
#define OPSBUILD_TWO_MASKS(Name, row)                                                          \
    OPSBUILD_REG_INLINE void Name(MaskReg& dst, MaskReg& src0, MaskReg& src1, MaskReg& mask) { \
        OPSBUILD_COMBINE(row, &src0, &src1, &mask);                                            \
    }
#define OPSBUILD_MOVE(Name)       \
    OPSBUILD_ONE_MASK(Name, Move) \
    OPSBUILD_REG_INLINE void Name(MaskReg& dst, MaskReg& src) { OPSBUILD_COMBINE(Move, &src, &src, nullptr); }
#define OPSBUILD_WEAVE(Name, row, undoes)                                                                            \
    template <typename T>                                                                                            \
    OPSBUILD_REG_INLINE void Name(MaskReg& dst0, MaskReg& dst1, MaskReg& src0, MaskReg& src1) {                      \
        static_assert(sizeof(T) <= 4, "Reg::" #row " of masks takes elements of up to 32 bits");                     \
        opsbuild::emu::reg::WeaveMasks(opsbuild::emu::apis::kReg##row, sizeof(T), undoes, dst0, dst1, &src0, &src1); \
    }
#define OPSBUILD_REPACK(Name, row, widens)                                                                        \
    template <HighLowPart part = HighLowPart::LOWEST>                                                             \
    OPSBUILD_REG_INLINE void Name(MaskReg& dst, MaskReg& src) {                                                   \
        opsbuild::emu::reg::RepackMask(opsbuild::emu::apis::kReg##row, widens, part == HighLowPart::HIGHEST, dst, \
                                       &src);                                                                     \
    }
// clang-format off
OPSBUILD_ONE_MASK(Not, Not) OPSBUILD_ONE_MASK(MaskNot, Not)
OPSBUILD_TWO_MASKS(And, And) OPSBUILD_TWO_MASKS(MaskAnd, And)
OPSBUILD_TWO_MASKS(Or, Or) OPSBUILD_TWO_MASKS(MaskOr, Or)
OPSBUILD_TWO_MASKS(Xor, Xor) OPSBUILD_TWO_MASKS(MaskXor, Xor)
OPSBUILD_TWO_MASKS(Select, Select) OPSBUILD_TWO_MASKS(MaskSel, Select)
OPSBUILD_MOVE(Move) OPSBUILD_MOVE(MaskMov)
OPSBUILD_WEAVE(Interleave, Interleave, false) OPSBUILD_WEAVE(MaskInterleave, Interleave, false)
OPSBUILD_WEAVE(DeInterleave, DeInterleave, true) OPSBUILD_WEAVE(MaskDeInterleave, DeInterleave, true)
OPSBUILD_REPACK(Pack, Pack, false) OPSBUILD_REPACK(MaskPack, Pack, false)
OPSBUILD_REPACK(UnPack, UnPack, true) OPSBUILD_REPACK(MaskUnPack, UnPack, true)
// clang-format on
#undef OPSBUILD_REPACK
#undef OPSBUILD_WEAVE
#undef OPSBUILD_MOVE
#undef OPSBUILD_TWO_MASKS
#undef OPSBUILD_ONE_MASK
#undef OPSBUILD_COMBINE

}  // namespace AscendC::Reg
