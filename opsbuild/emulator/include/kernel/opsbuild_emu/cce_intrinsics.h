// The compiler's own vector and transfer instructions, which take pointers and obey the mask register.
// Each is the Ascend C API that the toolkit builds on it, so findings name that API.
#pragma once

#include "basic_api/kernel_vec_intf.h"

namespace opsbuild::emu::cce {

// A pointer to UB is a host address, or a number that the kernel has made up. Both have the offset in their low bits.
template <typename T>
AscendC::LocalTensor<std::remove_cv_t<T>> Ub(T* pointer) {
    const auto offset = static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer));
    AscendC::LocalTensor<std::remove_cv_t<T>> tensor;
    tensor.SetAddr({ThisCore().capacity[static_cast<int>(Memory::kUb)] - offset, offset,
                    reinterpret_cast<AscendC::TBufHandle>(BufferBehind(pointer))});
    return tensor;
}

template <typename T>
AscendC::LocalTensor<T> UbOf(const void* pointer) {
    return Ub(static_cast<const T*>(pointer));
}

template <typename T>
AscendC::GlobalTensor<T> GlobalOf(const void* pointer) {
    AscendC::GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(static_cast<T*>(const_cast<void*>(pointer)));
    return tensor;
}

// For APIs that always set the mask: it has the register's value, and puts the register back.
struct KeptMask {
    ~KeptMask() { ThisCore().registers = saved; }

    Registers saved = ThisCore().registers;
    uint64_t words[2] = {saved.maskLow, saved.maskHigh};
};

struct ReducedCount {
    uint64_t value;
};

// The instructions have wider fields for these than the APIs have.
inline uint8_t RepeatStride(uint16_t blocks) {
    if (blocks > UINT8_MAX) Unsupported("a vector intrinsic", "with a repeat stride over 255");
    return blocks;
}

// The VA registers. Each holds eight addresses, and a transposition takes two neighbours for each side.
struct BlockAddresses {
    uint64_t each[64];
};

template <typename T>
struct Exactly {
    using Type = T;
};

}  // namespace opsbuild::emu::cce

namespace opsbuild::emu::builtins {

enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };

#define OPSBUILD_CCE_UNARY_STRIDES \
    uint8_t repeats, uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat, uint16_t srcRepeat
#define OPSBUILD_CCE_UNARY_PARAMS \
    repeats, AscendC::UnaryRepeatParams(dstBlock, srcBlock, cce::RepeatStride(dstRepeat), cce::RepeatStride(srcRepeat))
#define OPSBUILD_CCE_BINARY_STRIDES                                                                        \
    uint8_t repeats, uint8_t dstBlock, uint8_t aBlock, uint8_t bBlock, uint8_t dstRepeat, uint8_t aRepeat, \
        uint8_t bRepeat
#define OPSBUILD_CCE_BINARY_PARAMS AscendC::BinaryRepeatParams(dstBlock, aBlock, bBlock, dstRepeat, aRepeat, bRepeat)

// The form with all strides in one word, whose layout nothing describes.
#define OPSBUILD_CCE_PACKED(name, ...) \
    inline void name(__VA_ARGS__, uint64_t) { Unsupported(#name, "with its strides packed into one word"); }

#define OPSBUILD_CCE_UNARY(name, Api)                                                                             \
    OPSBUILD_CCE_PACKED(name, void*, const void*)                                                                 \
    template <typename T>                                                                                         \
    void name(T* dst, const T* src, OPSBUILD_CCE_UNARY_STRIDES) {                                                 \
        AscendC::Api<T, false>(cce::Ub(dst), cce::Ub(src), AscendC::MASK_PLACEHOLDER, OPSBUILD_CCE_UNARY_PARAMS); \
    }
OPSBUILD_CCE_UNARY(vabs, Abs)
OPSBUILD_CCE_UNARY(vexp, Exp)
OPSBUILD_CCE_UNARY(vln, Ln)
OPSBUILD_CCE_UNARY(vsqrt, Sqrt)
OPSBUILD_CCE_UNARY(vrsqrt, Rsqrt)
OPSBUILD_CCE_UNARY(vrec, Reciprocal)
OPSBUILD_CCE_UNARY(vrelu, Relu)
OPSBUILD_CCE_UNARY(vnot, Not)

#define OPSBUILD_CCE_BINARY(name, ...)                                                                 \
    OPSBUILD_CCE_PACKED(name, void*, const void*, const void*)                                         \
    template <typename T, typename U>                                                                  \
    void name(T* dst, const U* a, const U* b, OPSBUILD_CCE_BINARY_STRIDES) {                           \
        AscendC::__VA_ARGS__(cce::Ub(dst), cce::Ub(a), cce::Ub(b), AscendC::MASK_PLACEHOLDER, repeats, \
                             OPSBUILD_CCE_BINARY_PARAMS);                                              \
    }
OPSBUILD_CCE_BINARY(vadd, Add<T, false>)
OPSBUILD_CCE_BINARY(vsub, Sub<T, false>)
OPSBUILD_CCE_BINARY(vmul, Mul<T, false>)
OPSBUILD_CCE_BINARY(vdiv, Div<T, false>)
OPSBUILD_CCE_BINARY(vmax, Max<T, false>)
OPSBUILD_CCE_BINARY(vmin, Min<T, false>)
OPSBUILD_CCE_BINARY(vand, And<T, false>)
OPSBUILD_CCE_BINARY(vor, Or<T, false>)
OPSBUILD_CCE_BINARY(vaddrelu, AddRelu<T, false>)
OPSBUILD_CCE_BINARY(vsubrelu, SubRelu<T, false>)
OPSBUILD_CCE_BINARY(vmadd, FusedMulAdd<T, false>)
OPSBUILD_CCE_BINARY(vmaddrelu, FusedMulAddRelu<T, false>)
OPSBUILD_CCE_BINARY(vmla, MulAddDst<T, U, false>)
OPSBUILD_CCE_BINARY(vmulconv_f162s8, MulCast<T, U, false>)
OPSBUILD_CCE_BINARY(vmulconv_f162u8, MulCast<T, U, false>)

#define OPSBUILD_CCE_RELU_CAST(name, Api)                                                                   \
    template <typename T, typename U>                                                                       \
    void name(T* dst, const U* a, const U* b, OPSBUILD_CCE_BINARY_STRIDES, bool highHalf) {                 \
        if (highHalf) Unsupported(#name, "into the high halves of blocks");                                 \
        AscendC::Api<T, U, false>(cce::Ub(dst), cce::Ub(a), cce::Ub(b), AscendC::MASK_PLACEHOLDER, repeats, \
                                  OPSBUILD_CCE_BINARY_PARAMS);                                              \
    }
OPSBUILD_CCE_RELU_CAST(vaddreluconv_f322f16, AddReluCast)
OPSBUILD_CCE_RELU_CAST(vaddreluconv_f162s8, AddReluCast)
OPSBUILD_CCE_RELU_CAST(vaddreluconv_s162s8, AddReluCast)
OPSBUILD_CCE_RELU_CAST(vsubreluconv_f322f16, SubReluCast)
OPSBUILD_CCE_RELU_CAST(vsubreluconv_f162s8, SubReluCast)
OPSBUILD_CCE_RELU_CAST(vsubreluconv_s162s8, SubReluCast)

#define OPSBUILD_CCE_SCALAR(name, ...)                                                                   \
    OPSBUILD_CCE_PACKED(name, void*, const void*, double)                                                \
    template <typename T, typename U>                                                                    \
    void name(T* dst, const U* src, typename cce::Exactly<U>::Type scalar, OPSBUILD_CCE_UNARY_STRIDES) { \
        AscendC::__VA_ARGS__(cce::Ub(dst), cce::Ub(src), scalar, AscendC::MASK_PLACEHOLDER,              \
                             OPSBUILD_CCE_UNARY_PARAMS);                                                 \
    }
OPSBUILD_CCE_SCALAR(vadds, Adds<T, false>)
OPSBUILD_CCE_SCALAR(vmuls, Muls<T, false>)
OPSBUILD_CCE_SCALAR(vmaxs, Maxs<T, false>)
OPSBUILD_CCE_SCALAR(vmins, Mins<T, false>)
OPSBUILD_CCE_SCALAR(vlrelu, LeakyRelu<T, false>)
OPSBUILD_CCE_SCALAR(vshl, ShiftLeft<T, false>)
OPSBUILD_CCE_SCALAR(vaxpy, Axpy<T, U, false>)

template <typename T>
void vshr(T* dst, const T* src, typename cce::Exactly<T>::Type places, OPSBUILD_CCE_UNARY_STRIDES,
          bool rounds = false) {
    AscendC::ShiftRight<T, false>(cce::Ub(dst), cce::Ub(src), places, AscendC::MASK_PLACEHOLDER,
                                  OPSBUILD_CCE_UNARY_PARAMS, rounds);
}

// It has a source's strides and no source.
template <typename T>
void vector_dup(T* dst, typename cce::Exactly<T>::Type value, uint8_t repeats, uint16_t dstBlock, uint16_t,
                uint16_t dstRepeat, uint16_t) {
    AscendC::Duplicate<T, false>(cce::Ub(dst), value, AscendC::MASK_PLACEHOLDER, repeats, dstBlock,
                                 cce::RepeatStride(dstRepeat));
}

// The types come from the pointers, as the device's compiler insists that they match the name. Those of
// int4b_t are void.
template <AscendC::RoundMode mode>
struct Conversion {
    template <typename T, typename U>
    void operator()(T* dst, const U* src, OPSBUILD_CCE_UNARY_STRIDES) const {
        using To = std::conditional_t<std::is_void_v<T>, Int4, T>;
        using From = std::conditional_t<std::is_void_v<U>, Int4, U>;
        AscendC::Cast<To, From, false>(cce::UbOf<To>(dst), cce::UbOf<From>(src), mode, AscendC::MASK_PLACEHOLDER,
                                       OPSBUILD_CCE_UNARY_PARAMS);
    }
};
template <bool scalePerLane, bool highHalf>
struct Dequantisation {
    template <typename T>
    void operator()(T* dst, const int16_t* src, OPSBUILD_CCE_UNARY_STRIDES) const {
        // Only now is it known that set_deqscale's word was a table's block.
        DeqForm& form = ThisCore().registers.deqForm;
        if (scalePerLane && form == DeqForm::kFloat) form = DeqForm::kTable;
        AscendC::CastDequant<T, int16_t, false, scalePerLane, highHalf>(cce::Ub(dst), cce::Ub(src), 0,
                                                                        OPSBUILD_CCE_UNARY_PARAMS);
    }
};
inline constexpr Dequantisation<false, false> vconv_deqs162b8l;
inline constexpr Dequantisation<false, true> vconv_deqs162b8h;
inline constexpr Dequantisation<true, false> vconv_vdeqs162b8l;
inline constexpr Dequantisation<true, true> vconv_vdeqs162b8h;

#define OPSBUILD_CCE_CONVERSION(name, mode) inline constexpr Conversion<AscendC::RoundMode::mode> vconv_##name;
#define OPSBUILD_CCE_ROUNDINGS(types)             \
    OPSBUILD_CCE_CONVERSION(types##r, CAST_RINT)  \
    OPSBUILD_CCE_CONVERSION(types##f, CAST_FLOOR) \
    OPSBUILD_CCE_CONVERSION(types##c, CAST_CEIL)  \
    OPSBUILD_CCE_CONVERSION(types##a, CAST_ROUND) \
    OPSBUILD_CCE_CONVERSION(types##z, CAST_TRUNC)
// clang-format off
OPSBUILD_CCE_ROUNDINGS(f162s8) OPSBUILD_CCE_ROUNDINGS(f162u8) OPSBUILD_CCE_ROUNDINGS(f162s16)
OPSBUILD_CCE_ROUNDINGS(f162s32) OPSBUILD_CCE_ROUNDINGS(f322f16) OPSBUILD_CCE_ROUNDINGS(f322bf16)
OPSBUILD_CCE_ROUNDINGS(f322f32) OPSBUILD_CCE_ROUNDINGS(f322s16) OPSBUILD_CCE_ROUNDINGS(f322s32)
OPSBUILD_CCE_ROUNDINGS(f322s64) OPSBUILD_CCE_ROUNDINGS(bf162s32) OPSBUILD_CCE_ROUNDINGS(s162f16)
OPSBUILD_CCE_ROUNDINGS(s322f32) OPSBUILD_CCE_ROUNDINGS(s642f32) OPSBUILD_CCE_ROUNDINGS(f162s4)
OPSBUILD_CCE_CONVERSION(f322f16o, CAST_ODD) OPSBUILD_CCE_CONVERSION(f322f16, CAST_NONE)
OPSBUILD_CCE_CONVERSION(f162f32, CAST_NONE) OPSBUILD_CCE_CONVERSION(bf162f32, CAST_NONE)
OPSBUILD_CCE_CONVERSION(f162s8, CAST_NONE) OPSBUILD_CCE_CONVERSION(f162u8, CAST_NONE)
OPSBUILD_CCE_CONVERSION(s82f16, CAST_NONE) OPSBUILD_CCE_CONVERSION(u82f16, CAST_NONE)
OPSBUILD_CCE_CONVERSION(s162f16, CAST_NONE) OPSBUILD_CCE_CONVERSION(s162f32, CAST_NONE)
OPSBUILD_CCE_CONVERSION(s322f32, CAST_NONE) OPSBUILD_CCE_CONVERSION(s322s16, CAST_NONE)
OPSBUILD_CCE_CONVERSION(s322s64, CAST_NONE) OPSBUILD_CCE_CONVERSION(s642s32, CAST_NONE)
OPSBUILD_CCE_CONVERSION(f162s4, CAST_NONE) OPSBUILD_CCE_CONVERSION(s42f16, CAST_NONE)
OPSBUILD_CCE_CONVERSION(deq, CAST_NONE)

#define OPSBUILD_CCE_COMPARISONS(name, mode)                                                                          \
    template <typename T, typename U>                                                                                 \
    void vcmpv_##name(T* dst, const U* a, const U* b, OPSBUILD_CCE_BINARY_STRIDES) {                                  \
        AscendC::Compare<U, T, false>(cce::Ub(dst), cce::Ub(a), cce::Ub(b), AscendC::CMPMODE::mode,                   \
                                      AscendC::MASK_PLACEHOLDER, repeats, OPSBUILD_CCE_BINARY_PARAMS);                \
    }                                                                                                                 \
    template <typename T, typename U>                                                                                 \
    void vcmpvs_##name(T* dst, const U* src, typename cce::Exactly<U>::Type scalar, OPSBUILD_CCE_UNARY_STRIDES) {     \
        AscendC::CompareScalar<U, T, false>(cce::Ub(dst), cce::Ub(src), scalar, AscendC::CMPMODE::mode,               \
                                            AscendC::MASK_PLACEHOLDER, OPSBUILD_CCE_UNARY_PARAMS);                    \
    }                                                                                                                 \
    template <typename T>                                                                                             \
    void vcmp_##name(const T* a, const T* b, OPSBUILD_CCE_BINARY_STRIDES) {                                           \
        if (repeats != 1) Unsupported("vcmp_" #name, "with more than one repeat");                                    \
        AscendC::Compare<T, false>(cce::Ub(a), cce::Ub(b), AscendC::CMPMODE::mode, AscendC::MASK_PLACEHOLDER,         \
                                   OPSBUILD_CCE_BINARY_PARAMS);                                                       \
    }
OPSBUILD_CCE_COMPARISONS(lt, LT) OPSBUILD_CCE_COMPARISONS(gt, GT) OPSBUILD_CCE_COMPARISONS(eq, EQ)
OPSBUILD_CCE_COMPARISONS(le, LE) OPSBUILD_CCE_COMPARISONS(ge, GE) OPSBUILD_CCE_COMPARISONS(ne, NE)
    // clang-format on

    template <typename T>
    void set_cmpmask(T* src) {
    AscendC::SetCmpMask(cce::UbOf<std::conditional_t<true, uint8_t, T>>(src));
}

template <typename T>
void get_cmpmask(T* dst) {
    AscendC::GetCmpMask(cce::UbOf<std::conditional_t<true, uint8_t, T>>(dst));
}

// In mode 1, `b` is the selecting bits and the compare register holds the other value.
template <typename T>
void vsel(T* dst, const T* a, const void* b, OPSBUILD_CCE_BINARY_STRIDES, uint8_t mode = 0) {
    using AscendC::SELMODE;
    const auto params = OPSBUILD_CCE_BINARY_PARAMS;
    if (mode == 0) {
        AscendC::Select<T, SELMODE::VSEL_CMPMASK_SPR>(cce::Ub(dst), cce::Ub(a), cce::UbOf<T>(b), repeats, params);
    } else if (mode == 1) {
        AscendC::Select<T, uint8_t>(cce::Ub(dst), cce::UbOf<uint8_t>(b), cce::Ub(a), repeats, params);
    } else {
        AscendC::Select<T, SELMODE::VSEL_TENSOR_TENSOR_MODE>(cce::Ub(dst), cce::Ub(a), cce::UbOf<T>(b), repeats,
                                                             params);
    }
}

#define OPSBUILD_CCE_REDUCE_STRIDES uint8_t repeats, uint16_t dstRepeat, uint16_t srcBlock, uint16_t srcRepeat
#define OPSBUILD_CCE_GROUP_REDUCTION(name, Api)                                                         \
    template <typename T>                                                                               \
    void name(T* dst, const T* src, OPSBUILD_CCE_REDUCE_STRIDES) {                                      \
        AscendC::Api<T, false>(cce::Ub(dst), cce::Ub(src), repeats, 0, dstRepeat, srcBlock, srcRepeat); \
    }
OPSBUILD_CCE_GROUP_REDUCTION(vcgadd, BlockReduceSum)
OPSBUILD_CCE_GROUP_REDUCTION(vcgmax, BlockReduceMax)
OPSBUILD_CCE_GROUP_REDUCTION(vcgmin, BlockReduceMin)
OPSBUILD_CCE_GROUP_REDUCTION(vcpadd, PairReduceSum)

#define OPSBUILD_CCE_EXTREME(name, Api)                                                                \
    template <typename T>                                                                              \
    void name(T* dst, const T* src, OPSBUILD_CCE_REDUCE_STRIDES, Order_t order = VALUE_INDEX) {        \
        AscendC::Api<T, false>(cce::Ub(dst), cce::Ub(src), 0, repeats, dstRepeat, srcBlock, srcRepeat, \
                               static_cast<AscendC::ReduceOrder>(order));                              \
    }
OPSBUILD_CCE_EXTREME(vcmax, WholeReduceMax)
OPSBUILD_CCE_EXTREME(vcmin, WholeReduceMin)

// A sum that accumulates goes to the register that get_acc_val reads, so `dst` may be null.
template <typename T>
void vcadd(typename cce::Exactly<T>::Type* dst, const T* src, OPSBUILD_CCE_REDUCE_STRIDES, bool accumulates = false) {
    if (accumulates) {
        return vector::Accumulate(AscendC::detail::Strided(cce::Ub(src), srcBlock, srcRepeat), kDType<T>,
                                  {AscendC::MASK_PLACEHOLDER, repeats, false});
    }
    AscendC::WholeReduceSum<T, false>(cce::Ub(dst), cce::Ub(src), 0, repeats, dstRepeat, srcBlock, srcRepeat);
}

inline int64_t get_acc_val() { return AscendC::GetAccVal(); }
inline int64_t get_max_min_cnt() {
    const vector::Extreme extreme = vector::ReadExtremeRegister(DType::kOther);
    return extreme.value | extreme.index << 32;
}

template <typename T>
void vbrcb(T* dst, const T* src, uint16_t dstBlock, uint16_t dstRepeat, uint8_t repeats) {
    const cce::KeptMask mask;
    AscendC::Brcb(cce::Ub(dst), cce::Ub(src), repeats, {dstBlock, dstRepeat});
}

template <typename T>
void vcopy(T* dst, const T* src, uint8_t repeats, uint16_t dstBlock, uint16_t srcBlock, uint16_t dstRepeat,
           uint16_t srcRepeat) {
    AscendC::Copy<T, false>(cce::Ub(dst), cce::Ub(src), AscendC::MASK_PLACEHOLDER, repeats,
                            {dstBlock, srcBlock, dstRepeat, srcRepeat});
}

template <typename T>
void vtranspose(T* dst, const T* src) {
    AscendC::Transpose(cce::Ub(dst), cce::Ub(src));
}

template <typename T>
void vgather(T* dst, const uint32_t* offsets, uint32_t base, uint16_t dstRepeat, uint8_t repeats) {
    vector::Gather(AscendC::detail::Strided(cce::Ub(dst), 1, dstRepeat), cce::Ub(static_cast<T*>(nullptr)).AsOperand(),
                   cce::Ub(offsets).AsOperand(), base, kDType<T>, {AscendC::MASK_PLACEHOLDER, repeats, false});
}

template <typename T>
void vgatherb(T* dst, const uint32_t* offsets, uint32_t base, uint16_t dstRepeat, uint8_t dstBlock, uint8_t repeats) {
    const cce::KeptMask mask;
    vector::GatherBlocks(AscendC::detail::Strided(cce::Ub(dst), dstBlock, dstRepeat),
                         cce::Ub(reinterpret_cast<T*>(uintptr_t{base})).AsOperand(), cce::Ub(offsets).AsOperand(),
                         kDType<T>, repeats);
}

template <typename T>
void vbitsort(T* dst, const T* scores, const uint32_t* indices, uint8_t repeats) {
    AscendC::Sort32(cce::Ub(dst), cce::Ub(scores), cce::Ub(indices), repeats);
}

template <typename T>
void vmrgsort4(T* dst, T* const* lists, uint8_t repeats, uint16_t length0, uint16_t length1, uint16_t length2,
               uint16_t length3, bool stopsAtEmptyList, uint8_t validLists) {
    const uint16_t lengths[] = {length0, length1, length2, length3};
    AscendC::MrgSort<T>(cce::Ub(dst), {cce::Ub(lists[0]), cce::Ub(lists[1]), cce::Ub(lists[2]), cce::Ub(lists[3])},
                        AscendC::MrgSort4Info(lengths, stopsAtEmptyList, validLists, repeats));
}

// Each length has 16 bits. `config` has the repeats in bits 0 to 7, the valid lists in 8 to 11, and the stop in 12.
template <typename T>
void vmrgsort4(T* dst, T* const* lists, uint64_t lengths, uint64_t config) {
    vmrgsort4(dst, lists, config, lengths, lengths >> 16, lengths >> 32, lengths >> 48, config >> 12 & 1,
              config >> 8 & 15);
}

inline int64_t get_vms4_sr() {
    int64_t counts;
    __builtin_memcpy(&counts, vector::LastMergedCounts(), sizeof(counts));
    return counts;
}

enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };

inline void set_va_reg_sb(ub_addr8_t which, const uint64_t* addresses) {
    for (int index = 0; index < 8; ++index) CoreLocal<cce::BlockAddresses>().each[8 * which + index] = addresses[index];
}

#define OPSBUILD_CCE_TRANSPOSITION(bits)                                                                    \
    template <typename T = uint##bits##_t>                                                                  \
    void scatter_vnchwconv_b##bits(ub_addr8_t dst, ub_addr8_t src, uint8_t repeats, uint16_t dstRepeat,     \
                                   uint16_t srcRepeat, bool dstHigh = false, bool srcHigh = false) {        \
        if (dst % 2 != 0 || src % 2 != 0) Unsupported("scatter_vnchwconv_b" #bits, "from an odd register"); \
        const uint64_t* addresses = CoreLocal<cce::BlockAddresses>().each;                                  \
        AscendC::TransDataTo5HD<T>(addresses + 8 * dst, addresses + 8 * src,                                \
                                   {dstHigh, srcHigh, repeats, dstRepeat, srcRepeat});                      \
    }
OPSBUILD_CCE_TRANSPOSITION(8)
OPSBUILD_CCE_TRANSPOSITION(16)
OPSBUILD_CCE_TRANSPOSITION(32)

// Pattern 0 takes the selecting bits from `bits`.
template <typename T>
void vreducev2(T* dst, const T* src, const void* bits, uint16_t repeats, uint8_t srcBlock, uint8_t pattern,
               uint16_t srcRepeat, uint8_t bitsRepeat) {
    const cce::KeptMask mask;
    const auto gather = [&](const auto& selection) {
        AscendC::GatherMask(cce::Ub(dst), cce::Ub(src), selection, mask.saved.counterMode,
                            mask.saved.counterMode ? static_cast<uint32_t>(mask.words[0]) : 0U,
                            {srcBlock, repeats, srcRepeat, bitsRepeat}, CoreLocal<cce::ReducedCount>().value);
    };
    pattern == 0 ? gather(cce::UbOf<std::conditional_t<sizeof(T) == 2, uint16_t, uint32_t>>(bits)) : gather(pattern);
}

inline int64_t get_rsvd_cnt() { return static_cast<int64_t>(CoreLocal<cce::ReducedCount>().value); }

// The unnamed argument is a stream identifier that the device ignores.
#define OPSBUILD_CCE_COPY(name, To, From)                                                             \
    template <typename Byte = uint8_t>                                                                \
    void name(void* dst, const void* src, uint8_t, uint16_t bursts, uint16_t blocks, uint16_t srcGap, \
              uint16_t dstGap) {                                                                      \
        AscendC::DataCopy(cce::To<Byte>(dst), cce::From<Byte>(src),                                   \
                          AscendC::DataCopyParams(bursts, blocks, srcGap, dstGap));                   \
    }
OPSBUILD_CCE_COPY(copy_gm_to_ubuf, UbOf, GlobalOf)
OPSBUILD_CCE_COPY(copy_ubuf_to_gm, GlobalOf, UbOf)
OPSBUILD_CCE_COPY(copy_ubuf_to_ubuf, UbOf, UbOf)

inline void set_mov_pad_val(uint64_t bits) { SetPaddingValue(bits); }

#define OPSBUILD_CCE_ALIGNED_COPIES(bits)                                                                         \
    template <typename T = uint##bits##_t>                                                                        \
    void copy_gm_to_ubuf_align_b##bits(void* dst, const void* src, uint8_t, uint16_t bursts, uint32_t bytes,      \
                                       uint8_t left, uint8_t right, uint32_t srcGap, uint32_t dstGap) {           \
        AscendC::DataCopyPad(cce::UbOf<T>(dst), cce::GlobalOf<T>(src),                                            \
                             AscendC::DataCopyExtParams(bursts, bytes, srcGap, dstGap, 0),                        \
                             AscendC::DataCopyPadExtParams<T>(true, left, right, ThisCore().registers.padValue)); \
    }                                                                                                             \
    template <typename T = uint##bits##_t>                                                                        \
    void copy_ubuf_to_gm_align_b##bits(void* dst, const void* src, uint8_t, uint16_t bursts, uint32_t bytes,      \
                                       uint8_t left, uint8_t right, uint32_t srcGap, uint32_t dstGap) {           \
        if (left != 0 || right != 0) Unsupported("copy_ubuf_to_gm_align_b" #bits, "with padding");                \
        AscendC::DataCopyPad(cce::GlobalOf<T>(dst), cce::UbOf<T>(src),                                            \
                             AscendC::DataCopyExtParams(bursts, bytes, srcGap, dstGap, 0));                       \
    }
OPSBUILD_CCE_ALIGNED_COPIES(8)
OPSBUILD_CCE_ALIGNED_COPIES(16)
OPSBUILD_CCE_ALIGNED_COPIES(32)

// The message holds the mode in bits 4 and 5, and the flag in bits 8 to 11.
inline void ffts_cross_core_sync(pipe_t pipe, uint64_t message) {
    SetCrossCoreFlag(message >> 4 & 3, PipeOf(pipe), message >> 8 & 15);
}
inline void wait_flag_dev(uint32_t flag) { WaitCrossCoreFlag(flag); }

// A half is the scale of vconv_deq. A word holds a float's bits, an offset and a sign mode, or else a table's block.
template <typename T>
void set_deqscale(T scale) {
    if constexpr (std::is_integral_v<T>) {
        ThisCore().registers.deqScale = scale;
        ThisCore().registers.deqForm = DeqForm::kFloat;
    } else {
        AscendC::SetDeqScale(half(scale));
    }
}

inline void set_atomic_add() { SetAtomicMode(Atomic::kAdd); }
inline void set_atomic_max() { SetAtomicMode(Atomic::kMax); }
inline void set_atomic_min() { SetAtomicMode(Atomic::kMin); }
inline void set_atomic_f32() { ThisCore().registers.atomicType = kDType<float>; }
inline void set_atomic_f16() { ThisCore().registers.atomicType = kDType<half>; }
inline void set_atomic_bf16() { ThisCore().registers.atomicType = kDType<bfloat16_t>; }
inline void set_atomic_s32() { ThisCore().registers.atomicType = kDType<int32_t>; }
inline void set_atomic_s16() { ThisCore().registers.atomicType = kDType<int16_t>; }
inline void set_atomic_s8() { ThisCore().registers.atomicType = kDType<int8_t>; }

}  // namespace opsbuild::emu::builtins

// The toolkit's inner layer, which kernels reach into for the same purpose.
namespace AscendC {

template <typename T>
void DataCopyGM2UBImpl(T* dst, const T* src, const DataCopyParams& params) {
    DataCopy(opsbuild::emu::cce::Ub(dst), opsbuild::emu::cce::GlobalOf<T>(src), params);
}

template <typename T>
void DataCopyUB2GMImpl(T* dst, const T* src, const DataCopyParams& params) {
    DataCopy(opsbuild::emu::cce::GlobalOf<T>(dst), opsbuild::emu::cce::Ub(src), params);
}

template <typename T>
void DataCopyUB2UBImpl(T* dst, const T* src, const DataCopyParams& params) {
    DataCopy(opsbuild::emu::cce::Ub(dst), opsbuild::emu::cce::Ub(src), params);
}

}  // namespace AscendC
