// The registers' types, and the options of their instructions.
#pragma once

#include "basic_api/kernel_operator_vec_cmpsel_intf.h"
#include "basic_api/kernel_operator_vec_reduce_intf.h"
#include "basic_api/kernel_precision_configs.h"
#include "opsbuild_emu/core_use.h"
#include "opsbuild_emu/registers.h"
#include "opsbuild_emu/spec/apis/registers.h"

// An instruction is then one call, also in a build that does not optimise.
#define OPSBUILD_REG_INLINE __attribute__((always_inline)) inline

namespace opsbuild::emu::reg {

template <typename T>
struct Vector : Register {
    using ActualT = T;
    static constexpr int REG_NUM = 1;

#if defined(OPSBUILD_EMU_CPU_DEBUG) && !defined(OPSBUILD_EMU_MARKING_PASS)
    Vector() { hasUnmarkedFunctions = true; }
#endif
};

}  // namespace opsbuild::emu::reg

// The compiler's own names for them.
using vector_bool = opsbuild::emu::reg::Predicate;
using vector_align = opsbuild::emu::reg::Alignment;
using vector_address = opsbuild::emu::reg::Offset;
using vector_u8 = opsbuild::emu::reg::Vector<uint8_t>;
using vector_s8 = opsbuild::emu::reg::Vector<int8_t>;
using vector_u16 = opsbuild::emu::reg::Vector<uint16_t>;
using vector_s16 = opsbuild::emu::reg::Vector<int16_t>;
using vector_u32 = opsbuild::emu::reg::Vector<uint32_t>;
using vector_s32 = opsbuild::emu::reg::Vector<int32_t>;
using vector_u64 = opsbuild::emu::reg::Vector<uint64_t>;
using vector_s64 = opsbuild::emu::reg::Vector<int64_t>;
using vector_f16 = opsbuild::emu::reg::Vector<half>;
using vector_bf16 = opsbuild::emu::reg::Vector<bfloat16_t>;
using vector_f32 = opsbuild::emu::reg::Vector<float>;

namespace AscendC {
constexpr uint32_t VECTOR_REG_WIDTH = 256, VECTOR_REG_WIDTH_2XVL = 512;
}

namespace AscendC::Reg {

enum class RegLayout { UNKNOWN = -1, ZERO, ONE, TWO, THREE };
enum class SatMode { UNKNOWN = -1, NO_SAT, SAT };
enum class IndexOrder { INCREASE_ORDER, DECREASE_ORDER };
enum class MaskMergeMode { UNKNOWN, MERGING, ZEROING };
enum class HistogramsBinType { BIN0, BIN1, BIN2, BIN3, BIN4, BIN5, BIN6, BIN7 };
enum class HistogramsType { FREQUENCY, ACCUMULATE };
enum class HighLowPart { LOWEST, HIGHEST };
enum class PostLiteral { POST_MODE_NORMAL, POST_MODE_UPDATE };
enum class MaskPattern { ALL, VL1, VL2, VL3, VL4, VL8, VL16, VL32, VL64, VL128, M3, M4, H, Q, ALLF = 15 };
enum class MaskDist { DIST_NORM, DIST_US, DIST_DS, DIST_PACK = 1 };
enum class MemType { VEC_STORE, VEC_LOAD, SCALAR_STORE, SCALAR_LOAD, VEC_ALL, SCALAR_ALL };
enum class DataCopyMode { DATA_BLOCK_COPY };
enum class GatherMaskMode { NO_STORE_REG, STORE_REG };
enum class StoreMode { NOSTORED, STORED };
enum class RoundControl { NO_ROUND, ROUND };
enum class PairReduce { SUM };
using ReduceType = AscendC::ReduceType;

// clang-format off
enum class LoadDist {
    DIST_NORM, DIST_BRC_B8, DIST_BRC_B16, DIST_BRC_B32, DIST_US_B8 = 6, DIST_US_B16, DIST_DS_B8, DIST_DS_B16,
    DIST_BDINTLV, DIST_DINTLV_B8, DIST_DINTLV_B16, DIST_UNPACK_B8, DIST_UNPACK_B16, DIST_BLK, DIST_E2B_B16,
    DIST_E2B_B32, DIST_UNPACK_B32, DIST_DINTLV_B32, DIST_UNPACK4_B8, DIST_SPLT4CHN_B8, DIST_SPLT2CHN_B8,
    DIST_SPLT2CHN_B16
};
enum class StoreDist {
    DIST_NORM_B8, DIST_NORM_B16, DIST_NORM_B32, DIST_FIRST_ELEMENT_B8, DIST_FIRST_ELEMENT_B16, DIST_FIRST_ELEMENT_B32,
    DIST_PACK_B16, DIST_PACK_B32, DIST_INTLV_B8, DIST_INTLV_B16, DIST_PACK_B64, DIST_INTLV_B32, DIST_PACK4_B32,
    DIST_MRG4CHN_B8, DIST_MRG2CHN_B8, DIST_MRG2CHN_B16, DIST_NORM
};
// clang-format on

struct DefaultType {};

struct CastTrait {
    RegLayout layoutMode = RegLayout::UNKNOWN;
    SatMode satMode = SatMode::UNKNOWN;
    MaskMergeMode mrgMode = MaskMergeMode::UNKNOWN;
    RoundMode roundMode = RoundMode::UNKNOWN;
};
constexpr CastTrait castTrait = {};

#define OPSBUILD_SPECIFIC_MODE(Name, ...)                    \
    struct Name##SpecificMode {                              \
        MaskMergeMode mrgMode = MaskMergeMode::ZEROING;      \
        __VA_ARGS__ Name##Algo algo = Name##Algo::INTRINSIC; \
    };
OPSBUILD_SPECIFIC_MODE(Exp, )
OPSBUILD_SPECIFIC_MODE(Ln, )
OPSBUILD_SPECIFIC_MODE(Log, )
OPSBUILD_SPECIFIC_MODE(Log2, )
OPSBUILD_SPECIFIC_MODE(Log10, )
OPSBUILD_SPECIFIC_MODE(Div, bool precisionMode = false;)
OPSBUILD_SPECIFIC_MODE(Sqrt, bool precisionMode = false;)
#undef OPSBUILD_SPECIFIC_MODE

struct RegTrait {
    int REG_NUM = 1;
};
constexpr RegTrait RegTraitNumOne = {1};
constexpr RegTrait RegTraitNumTwo = {2};

template <typename T, const RegTrait& regTrait = RegTraitNumOne>
struct RegTensor {
    using ActualT = T;
    using RegType = opsbuild::emu::reg::Vector<T>;
    static constexpr RegTrait trait = regTrait;
    static constexpr int REG_NUM = trait.REG_NUM;

    OPSBUILD_REG_INLINE RegTensor() { opsbuild::emu::MarkCoreUse<opsbuild::emu::kUsesVector, T>(); }
    operator RegType&() { return reg[0]; }

    RegType reg[REG_NUM];
};

template <typename T, const RegTrait& otherTrait = RegTraitNumOne>
constexpr bool CheckRegTrait() {
    return T::trait.REG_NUM == otherTrait.REG_NUM;
}

using MaskReg = vector_bool;
using AddrReg = vector_address;
using UnalignReg = vector_align;
using UnalignRegForLoad = vector_align;
using UnalignRegForStore = vector_align;

}  // namespace AscendC::Reg

namespace opsbuild::emu::reg {

template <typename T, int registers>
constexpr uint32_t kMaskStride = sizeof(T) / (registers == 2 && (sizeof(T) == 8 || IsComplex(kDType<T>)) ? 2 : 1);

template <typename T, typename Tensor>
constexpr Form MakeForm(Op op, AscendC::Reg::MaskMergeMode mode, bool keepsSubnormals, int rounding, int slot) {
    using Element = typename Tensor::ActualT;
    static_assert(std::is_same_v<T, AscendC::Reg::DefaultType> || std::is_same_v<std::remove_cv_t<T>, Element>,
                  "the element type is not that of the register");
    return {kDType<Element>,
            sizeof(Element),
            kMaskStride<Element, Tensor::REG_NUM> != sizeof(Element),
            op,
            mode == AscendC::Reg::MaskMergeMode::MERGING,
            keepsSubnormals,
            static_cast<Rounding>(rounding),
            static_cast<uint8_t>(slot)};
}

// `T` is the element type that the call names, if any.
template <typename T, typename Tensor, Op op = Op::kNone,
          AscendC::Reg::MaskMergeMode mode = AscendC::Reg::MaskMergeMode::ZEROING, bool keepsSubnormals = false,
          int rounding = 0, int slot = 0>
constexpr Form kForm = MakeForm<T, Tensor>(op, mode, keepsSubnormals, rounding, slot);

// A scalar operand, as an element of the register.
template <typename Tensor, typename Scalar>
OPSBUILD_REG_INLINE uint64_t BitsFor(Scalar value) {
    using Element = typename Tensor::ActualT;
    if constexpr (IsSmallFloat(kDType<Element>)) {
        return ScalarBits(value);
    } else {
        return ScalarBits(static_cast<Element>(value));
    }
}

}  // namespace opsbuild::emu::reg

#define OPSBUILD_REG_FIRST(tensor) ((::opsbuild::emu::reg::Register*)__builtin_addressof(tensor))
#define OPSBUILD_REG_TYPES(row, Tensor) \
    using namespace ::opsbuild::emu;    \
    OPSBUILD_REFUSE_TYPES(Reg##row, typename Tensor::ActualT)
#define OPSBUILD_REG_PAIR(row, From, To)                                                                         \
    using namespace ::opsbuild::emu;                                                                             \
    static_assert(                                                                                               \
        Compiles(apis::kReg##row, kKernelArch.id, kDType<typename From::ActualT>, kDType<typename To::ActualT>), \
        "Reg::" #row " does not take this pair of element types")
#define OPSBUILD_REG_ZEROES(row, mode) \
    static_assert(mode == MaskMergeMode::ZEROING, "Reg::" #row " takes only MaskMergeMode::ZEROING")
