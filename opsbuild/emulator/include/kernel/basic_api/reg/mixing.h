// Instructions that fill a register, or move values between its lanes. A name that differs from its row's is an older
// one.
#pragma once

#include "basic_api/reg/types.h"

#define OPSBUILD_R OPSBUILD_REG_FIRST

namespace opsbuild::emu::reg {

// `group` is in bytes.
template <AscendC::ReduceType type, uint32_t group, typename T, typename U, AscendC::Reg::MaskMergeMode mode,
          typename S, typename V>
OPSBUILD_REG_INLINE void Reduction(S& dst, const V& src, const Predicate& mask) {
    using AscendC::ReduceType;
    using AscendC::Reg::MaskMergeMode;
    constexpr const Api& api = group == kBytes ? apis::kRegReduce : apis::kRegReduceDataBlock;
    constexpr Op op = type == ReduceType::SUM ? Op::kAdd : type == ReduceType::MAX ? Op::kMax : Op::kMin;
    constexpr Form to = kForm<T, S, op>, from = kForm<U, V>;
    constexpr bool widens = op == Op::kAdd && group == kBytes && Contains(apis::kInts16, from.type);
    static_assert(Compiles(api, kKernelArch.id, from.type, to.type) && (op == Op::kAdd || to.type == from.type) &&
                      (!widens || to.size == 4),
                  "this reduction of Reg does not take this pair of element types");
    OPSBUILD_REG_ZEROES(Reduce, mode);
    ReduceLanes(api, to, from, group / (from.isPair ? from.size / 2 : from.size), OPSBUILD_R(dst), OPSBUILD_R(src),
                &mask);
}

}  // namespace opsbuild::emu::reg

namespace AscendC::Reg {

template <typename T = DefaultType, typename U, typename S>
OPSBUILD_REG_INLINE void Duplicate(S& dstReg, U scalarValue) {
    OPSBUILD_REG_TYPES(Duplicate, S);
    reg::Fill(apis::kRegDuplicate, reg::kForm<T, S>, OPSBUILD_R(dstReg), reg::BitsFor<S>(scalarValue), nullptr);
}

template <typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U, typename S>
OPSBUILD_REG_INLINE void Duplicate(S& dstReg, U scalarValue, MaskReg& mask) {
    OPSBUILD_REG_TYPES(Duplicate, S);
    reg::Fill(apis::kRegDuplicate, reg::kForm<T, S, reg::Op::kNone, mode>, OPSBUILD_R(dstReg),
              reg::BitsFor<S>(scalarValue), &mask);
}

template <typename T = DefaultType, HighLowPart pos = HighLowPart::LOWEST, MaskMergeMode mode = MaskMergeMode::ZEROING,
          typename S>
OPSBUILD_REG_INLINE void Duplicate(S& dstReg, S& srcReg, MaskReg& mask) {
    OPSBUILD_REG_TYPES(Duplicate, S);
    reg::Spread(apis::kRegDuplicate, reg::kForm<T, S, reg::Op::kNone, mode, false, 0, int(pos)>, OPSBUILD_R(dstReg),
                OPSBUILD_R(srcReg), &mask);
}

template <typename T = DefaultType, IndexOrder order = IndexOrder::INCREASE_ORDER, typename U, typename S>
OPSBUILD_REG_INLINE void Arange(S& dstReg, U scalarValue) {
    OPSBUILD_REG_TYPES(Arange, S);
    reg::Sequence(apis::kRegArange, reg::kForm<T, S>, OPSBUILD_R(dstReg), reg::BitsFor<S>(scalarValue),
                  order == IndexOrder::DECREASE_ORDER);
}

template <typename T = DefaultType, typename U = DefaultType, typename S, typename V>
OPSBUILD_REG_INLINE void Gather(S& dstReg, S& srcReg, V& indexReg) {
    using namespace opsbuild::emu;
    constexpr reg::Form form = reg::kForm<T, S>, index = reg::kForm<U, V>;
    static_assert(form.size == index.size && Contains(apis::kU8 | apis::kU16 | apis::kU32, index.type),
                  "Reg::Gather within a register takes unsigned indices as wide as its elements, of up to 32 bits");
    reg::Permute(apis::kRegGather, form, OPSBUILD_R(dstReg), OPSBUILD_R(srcReg), OPSBUILD_R(indexReg));
}

template <typename T = DefaultType, typename U = DefaultType, HistogramsBinType mode, HistogramsType type, typename S,
          typename V>
OPSBUILD_REG_INLINE void Histograms(V& dstReg, S& srcReg, MaskReg& mask) {
    using namespace opsbuild::emu;
    static_assert(Compiles(apis::kRegHistograms, kKernelArch.id, reg::kForm<T, S>.type, reg::kForm<U, V>.type) &&
                      mode <= HistogramsBinType::BIN1,
                  "Reg::Histograms counts uint8_t in uint16_t, with BIN0 or BIN1");
    reg::CountValues(apis::kRegHistograms, 128 * int(mode), type == HistogramsType::ACCUMULATE, OPSBUILD_R(dstReg),
                     OPSBUILD_R(srcReg), &mask);
}

#define OPSBUILD_WEAVE(Name, undoes)                                                                              \
    template <typename T = DefaultType, typename U>                                                               \
    OPSBUILD_REG_INLINE void Name(U& dstReg0, U& dstReg1, U& srcReg0, U& srcReg1) {                               \
        using namespace opsbuild::emu;                                                                            \
        constexpr reg::Form form = reg::kForm<T, U>;                                                              \
        static_assert(form.size < 8 || form.isPair, "Reg::" #Name " takes 64 bits only with RegTraitNumTwo");     \
        reg::Weave(apis::kReg##Name, form, undoes, OPSBUILD_R(dstReg0), OPSBUILD_R(dstReg1), OPSBUILD_R(srcReg0), \
                   OPSBUILD_R(srcReg1));                                                                          \
    }
#define OPSBUILD_REPACK(Name)                                                                                         \
    template <typename T = DefaultType, typename U = DefaultType, HighLowPart part = HighLowPart::LOWEST, typename S, \
              typename V>                                                                                             \
    OPSBUILD_REG_INLINE void Name(S& dstReg, V& srcReg) {                                                             \
        OPSBUILD_REG_PAIR(Name, V, S);                                                                                \
        reg::Repack(apis::kReg##Name, reg::kForm<T, S, reg::Op::kNone, MaskMergeMode::ZEROING, false, 0, int(part)>,  \
                    reg::kForm<U, V>, OPSBUILD_R(dstReg), OPSBUILD_R(srcReg));                                        \
    }
#define OPSBUILD_SQUEEZE(Name)                                                                                     \
    template <typename T = DefaultType, GatherMaskMode store = GatherMaskMode::NO_STORE_REG, typename U>           \
    OPSBUILD_REG_INLINE void Name(U& dstReg, U& srcReg, MaskReg& mask) {                                           \
        OPSBUILD_REG_TYPES(Squeeze, U);                                                                            \
        reg::Compress(apis::kRegSqueeze, reg::kForm<T, U>, store == GatherMaskMode::STORE_REG, OPSBUILD_R(dstReg), \
                      OPSBUILD_R(srcReg), &mask);                                                                  \
    }
#define OPSBUILD_UNSQUEEZE(Name)                                                            \
    template <typename T = DefaultType, typename U>                                         \
    OPSBUILD_REG_INLINE void Name(U& dstReg, MaskReg& mask) {                               \
        OPSBUILD_REG_TYPES(Unsqueeze, U);                                                   \
        reg::CountBefore(apis::kRegUnsqueeze, reg::kForm<T, U>, OPSBUILD_R(dstReg), &mask); \
    }
// The last argument, if any, is a first template parameter.
#define OPSBUILD_REDUCE(Name, kind, group, ...)                                                              \
    template <__VA_ARGS__ typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U> \
    OPSBUILD_REG_INLINE void Name(U& dstReg, const U& srcReg, const MaskReg& mask) {                         \
        opsbuild::emu::reg::Reduction<kind, group, T, T, mode>(dstReg, srcReg, mask);                        \
    }
#define OPSBUILD_REDUCE_INTO(Name, kind, group, ...)                                  \
    template <__VA_ARGS__ typename T = DefaultType, typename U = DefaultType,         \
              MaskMergeMode mode = MaskMergeMode::ZEROING, typename S, typename V>    \
    OPSBUILD_REG_INLINE void Name(S& dstReg, const V& srcReg, const MaskReg& mask) {  \
        opsbuild::emu::reg::Reduction<kind, group, T, U, mode>(dstReg, srcReg, mask); \
    }
#define OPSBUILD_SUM_PAIRS(Name, ...)                                                                             \
    template <__VA_ARGS__ typename T = DefaultType, MaskMergeMode mode = MaskMergeMode::ZEROING, typename U>      \
    OPSBUILD_REG_INLINE void Name(U& dstReg, const U& srcReg, const MaskReg& mask) {                              \
        OPSBUILD_REG_TYPES(PairReduceElem, U);                                                                    \
        OPSBUILD_REG_ZEROES(PairReduceElem, mode);                                                                \
        constexpr reg::Form form = reg::kForm<T, U, reg::Op::kAdd>;                                               \
        reg::ReduceLanes(apis::kRegPairReduceElem, form, form, 2, OPSBUILD_R(dstReg), OPSBUILD_R(srcReg), &mask); \
    }

// clang-format off
OPSBUILD_WEAVE(Interleave, false) OPSBUILD_WEAVE(DeInterleave, true)
OPSBUILD_REPACK(Pack) OPSBUILD_REPACK(UnPack)
OPSBUILD_SQUEEZE(Squeeze) OPSBUILD_SQUEEZE(GatherMask)
OPSBUILD_UNSQUEEZE(Unsqueeze) OPSBUILD_UNSQUEEZE(PrefixSum)
OPSBUILD_REDUCE_INTO(Reduce, type, 256, ReduceType type = ReduceType::SUM,)
OPSBUILD_REDUCE_INTO(ReduceSum, ReduceType::SUM, 256, )
OPSBUILD_REDUCE(ReduceMax, ReduceType::MAX, 256, ) OPSBUILD_REDUCE(ReduceMin, ReduceType::MIN, 256, )
OPSBUILD_REDUCE_INTO(ReduceDataBlock, type, 32, ReduceType type = ReduceType::SUM,)
OPSBUILD_REDUCE(ReduceDataBlock, type, 32, ReduceType type = ReduceType::SUM,)
OPSBUILD_REDUCE(ReduceSumWithDataBlock, ReduceType::SUM, 32, )
OPSBUILD_REDUCE(ReduceMaxWithDataBlock, ReduceType::MAX, 32, )
OPSBUILD_REDUCE(ReduceMinWithDataBlock, ReduceType::MIN, 32, )
OPSBUILD_SUM_PAIRS(PairReduceElem, PairReduce type = PairReduce::SUM,) OPSBUILD_SUM_PAIRS(PairReduceSum, )
// clang-format on
#undef OPSBUILD_SUM_PAIRS
#undef OPSBUILD_REDUCE_INTO
#undef OPSBUILD_REDUCE
#undef OPSBUILD_UNSQUEEZE
#undef OPSBUILD_SQUEEZE
#undef OPSBUILD_REPACK
#undef OPSBUILD_WEAVE

}  // namespace AscendC::Reg

// The one intrinsic of the compiler's that operators call themselves.
constexpr std::integral_constant<AscendC::Reg::MaskMergeMode, AscendC::Reg::MaskMergeMode::MERGING> MODE_MERGING{};
constexpr std::integral_constant<AscendC::Reg::MaskMergeMode, AscendC::Reg::MaskMergeMode::ZEROING> MODE_ZEROING{};

template <typename Tensor, typename Scalar, typename Mode>
OPSBUILD_REG_INLINE void vdup(Tensor& dst, Scalar value, vector_bool mask, Mode) {
    AscendC::Reg::Duplicate<AscendC::Reg::DefaultType, Mode::value>(dst, value, mask);
}

#undef OPSBUILD_R
