// Loads and stores between UB and registers. The older names all begin with DataCopy.
#pragma once

#include "basic_api/reg/types.h"

#define OPSBUILD_R OPSBUILD_REG_FIRST

namespace opsbuild::emu::reg {

// A size of 0 stands for a mode that the chip lacks.
constexpr Spacing SpacingOf(AscendC::Reg::LoadDist dist, Form form) {
    using L = Layout;
    constexpr Spacing kSpacings[23] = {{L::kWhole, 1},
                                       {L::kFirst, 1},
                                       {L::kFirst, 2},
                                       {L::kFirst, 4},
                                       {},
                                       {},
                                       {L::kTwice, 1},
                                       {L::kTwice, 2},
                                       {L::kEveryOther, 1},
                                       {L::kEveryOther, 2},
                                       {},
                                       {L::kWoven, 1},
                                       {L::kWoven, 2},
                                       {L::kHalves, 2},
                                       {L::kHalves, 4},
                                       {L::kFirst, 32},
                                       {L::kToBlocks, 2},
                                       {L::kToBlocks, 4},
                                       {L::kHalves, 8},
                                       {L::kWoven, 4},
                                       {L::kQuarters, 4}};
    return form.isPair ? Spacing{L::kWhole, form.size, true} : kSpacings[static_cast<int>(dist)];
}

constexpr Spacing SpacingOf(AscendC::Reg::StoreDist dist, Form form) {
    using L = Layout;
    constexpr Spacing kSpacings[16] = {{L::kWhole, 1},   {L::kWhole, 2}, {L::kWhole, 4},  {L::kFirst, 1},
                                       {L::kFirst, 2},   {L::kFirst, 4}, {L::kHalves, 2}, {L::kHalves, 4},
                                       {L::kWoven, 1},   {L::kWoven, 2}, {L::kHalves, 8}, {L::kWoven, 4},
                                       {L::kQuarters, 4}};
    const bool isWhole = dist == AscendC::Reg::StoreDist::DIST_NORM ||
                         (form.size == 8 && dist == AscendC::Reg::StoreDist::DIST_NORM_B32);
    return isWhole ? Spacing{L::kWhole, form.size, form.isPair} : kSpacings[static_cast<int>(dist)];
}

template <typename T, typename Tensor, auto dist, bool isDual, bool takesPair = !isDual>
constexpr Spacing CheckedSpacing() {
    constexpr Form form = kForm<T, Tensor>;
    constexpr Spacing spacing = SpacingOf(dist, form);
    static_assert(takesPair || !form.isPair, "this load or store of Reg does not take RegTraitNumTwo");
    static_assert(spacing.size != 0 && (spacing.layout == Layout::kWoven) == isDual && spacing.isPair == form.isPair,
                  "this load or store of Reg does not take this mode");
    return spacing;
}

template <typename T, typename Tensor, auto dist, bool isDual, bool takesPair = !isDual>
constexpr Spacing kSpacing = CheckedSpacing<T, Tensor, dist, isDual, takesPair>();

template <typename T, typename Tensor, size_t largest>
constexpr Form CheckedSingle() {
    static_assert(!kForm<T, Tensor>.isPair, "this load or store of Reg does not take RegTraitNumTwo");
    static_assert(sizeof(T) <= largest, "this load or store of Reg does not take elements of 64 bits");
    return kForm<T, Tensor>;
}

template <typename T, typename Tensor, size_t largest = 8>
constexpr Form kSingle = CheckedSingle<T, Tensor, largest>();

// For elements of this size in UB.
constexpr bool FitsIndex(size_t size, Form data, Form index) {
    return size == 8 ? index.type == DType::kUint32 || (index.type == DType::kUint64 && index.isPair >= data.isPair)
                     : index.type == (size == 4 ? DType::kUint32 : DType::kUint16);
}

template <typename T>
OPSBUILD_REG_INLINE T* Past(T* address, int64_t bytes) {
    return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(address) + bytes);
}

}  // namespace opsbuild::emu::reg

namespace AscendC::Reg {

template <typename T>
OPSBUILD_REG_INLINE AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0) {
    return {static_cast<int32_t>(index0 * stride0 * sizeof(T)), static_cast<uint32_t>(stride0 * sizeof(T))};
}

template <typename T, typename... Inner>
OPSBUILD_REG_INLINE AddrReg CreateAddrReg(uint16_t index0, uint32_t stride0, uint16_t index1, uint32_t stride1,
                                          Inner... inner) {
    static_assert(sizeof...(Inner) <= 4, "Reg::CreateAddrReg takes up to four loops");
    const AddrReg rest = CreateAddrReg<T>(index1, stride1, inner...);
    return {static_cast<int32_t>(index0 * stride0 * sizeof(T) + rest.bytes), rest.step};
}

#define OPSBUILD_LIB ::opsbuild::emu::reg
#define OPSBUILD_BYTES(count) (static_cast<int64_t>(count) * static_cast<int64_t>(sizeof(T)))
#define OPSBUILD_UPDATES \
    static_assert(postMode == PostLiteral::POST_MODE_UPDATE, "this load or store of Reg takes only POST_MODE_UPDATE")
#define OPSBUILD_IF_UPDATING(address, bytes) \
    if constexpr (postMode == PostLiteral::POST_MODE_UPDATE) address = OPSBUILD_LIB::Past(address, bytes)
// The blocks' strides have 16 bits.
#define OPSBUILD_REPEAT_BYTES (static_cast<int16_t>(repeatStride) * 32)
#define OPSBUILD_FIRST_BLOCK(address) \
    (postMode == PostLiteral::POST_MODE_UPDATE ? address : OPSBUILD_LIB::Past(address, OPSBUILD_REPEAT_BYTES))
#define OPSBUILD_MASK_LOAD                                      \
    (dist == MaskDist::DIST_NORM ? OPSBUILD_LIB::Layout::kWhole \
     : dist == MaskDist::DIST_US ? OPSBUILD_LIB::Layout::kTwice \
                                 : OPSBUILD_LIB::Layout::kEveryOther)
#define OPSBUILD_STORE_MASK(offset, step)                                                                           \
    static_assert(dist != MaskDist::DIST_DS, "a store of a mask takes DIST_NORM or DIST_PACK");                     \
    OPSBUILD_LIB::StoreMask(                                                                                        \
        dist == MaskDist::DIST_NORM ? OPSBUILD_LIB::Layout::kWhole : OPSBUILD_LIB::Layout::kHalves, dstAddr, &mask, \
        offset, step)

// clang-format off
#define OPSBUILD_ALIGNED(Load, Store) \
    template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U> \
    OPSBUILD_REG_INLINE void Load(U& dstReg, T* srcAddr) { \
        OPSBUILD_LIB::LoadAligned(OPSBUILD_LIB::kSpacing<T, U, dist, false>, OPSBUILD_R(dstReg), nullptr, srcAddr, 0, 0); \
    } \
    template <typename T = DefaultType, PostLiteral postMode, LoadDist dist = LoadDist::DIST_NORM, typename U> \
    OPSBUILD_REG_INLINE void Load(U& dstReg, T*& srcAddr, int32_t postUpdateStride) { \
        OPSBUILD_UPDATES; \
        OPSBUILD_LIB::LoadAligned(OPSBUILD_LIB::kSpacing<T, U, dist, false>, OPSBUILD_R(dstReg), nullptr, srcAddr, 0, \
                                  OPSBUILD_BYTES(postUpdateStride)); \
        srcAddr += postUpdateStride; \
    } \
    template <typename T = DefaultType, LoadDist dist = LoadDist::DIST_NORM, typename U> \
    OPSBUILD_REG_INLINE void Load(U& dstReg, T* srcAddr, AddrReg offset) { \
        OPSBUILD_LIB::LoadAligned(OPSBUILD_LIB::kSpacing<T, U, dist, false, false>, OPSBUILD_R(dstReg), nullptr, srcAddr, \
                                  offset.bytes, 0); \
    } \
    template <typename T = DefaultType, LoadDist dist, typename U> \
    OPSBUILD_REG_INLINE void Load(U& dstReg0, U& dstReg1, T* srcAddr, AddrReg offset = {}) { \
        OPSBUILD_LIB::LoadAligned(OPSBUILD_LIB::kSpacing<T, U, dist, true>, OPSBUILD_R(dstReg0), OPSBUILD_R(dstReg1), \
                                  srcAddr, offset.bytes, 0); \
    } \
    template <typename T = DefaultType, PostLiteral postMode, LoadDist dist, typename U> \
    OPSBUILD_REG_INLINE void Load(U& dstReg0, U& dstReg1, T*& srcAddr, int32_t postUpdateStride) { \
        OPSBUILD_UPDATES; \
        OPSBUILD_LIB::LoadAligned(OPSBUILD_LIB::kSpacing<T, U, dist, true>, OPSBUILD_R(dstReg0), OPSBUILD_R(dstReg1), \
                                  srcAddr, 0, OPSBUILD_BYTES(postUpdateStride)); \
        srcAddr += postUpdateStride; \
    } \
    template <typename T = DefaultType, DataCopyMode dataMode, typename U> \
    OPSBUILD_REG_INLINE void Load(U& dstReg, T* srcAddr, uint32_t dataBlockStride, MaskReg& mask) { \
        OPSBUILD_LIB::LoadBlocks(OPSBUILD_LIB::kSingle<T, U, 4>, OPSBUILD_R(dstReg), srcAddr, dataBlockStride, &mask); \
    } \
    template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U> \
    OPSBUILD_REG_INLINE void Load(U& dstReg, T*& srcAddr, uint32_t dataBlockStride, uint32_t repeatStride, \
                                  MaskReg& mask) { \
        Load<T, dataMode>(dstReg, OPSBUILD_FIRST_BLOCK(srcAddr), dataBlockStride, mask); \
        OPSBUILD_IF_UPDATING(srcAddr, OPSBUILD_REPEAT_BYTES); \
    } \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM> \
    OPSBUILD_REG_INLINE void Load(MaskReg& mask, T* srcAddr, AddrReg offset = {}) { \
        OPSBUILD_LIB::LoadMask(OPSBUILD_MASK_LOAD, mask, srcAddr, offset.bytes, 0); \
    } \
    template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM> \
    OPSBUILD_REG_INLINE void Load(MaskReg& mask, T*& srcAddr, int32_t offset) { \
        OPSBUILD_UPDATES; \
        OPSBUILD_LIB::LoadMask(OPSBUILD_MASK_LOAD, mask, srcAddr, 0, offset); \
        srcAddr = OPSBUILD_LIB::Past(srcAddr, offset); \
    } \
    template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U, int = U::REG_NUM> \
    OPSBUILD_REG_INLINE void Store(T* dstAddr, U& srcReg, MaskReg& mask) { \
        OPSBUILD_LIB::StoreAligned(OPSBUILD_LIB::kSpacing<T, U, dist, false>, dstAddr, OPSBUILD_R(srcReg), nullptr, &mask, \
                                   0, 0); \
    } \
    template <typename T = DefaultType, PostLiteral postMode, StoreDist dist = StoreDist::DIST_NORM, typename U> \
    OPSBUILD_REG_INLINE void Store(T*& dstAddr, U& srcReg, int32_t postUpdateStride, MaskReg& mask) { \
        OPSBUILD_UPDATES; \
        OPSBUILD_LIB::StoreAligned(OPSBUILD_LIB::kSpacing<T, U, dist, false>, dstAddr, OPSBUILD_R(srcReg), nullptr, &mask, \
                                   0, OPSBUILD_BYTES(postUpdateStride)); \
        dstAddr += postUpdateStride; \
    } \
    template <typename T = DefaultType, StoreDist dist = StoreDist::DIST_NORM, typename U> \
    OPSBUILD_REG_INLINE void Store(T* dstAddr, U& srcReg, AddrReg offset, MaskReg& mask) { \
        OPSBUILD_LIB::StoreAligned(OPSBUILD_LIB::kSpacing<T, U, dist, false, false>, dstAddr, OPSBUILD_R(srcReg), nullptr, \
                                   &mask, offset.bytes, 0); \
    } \
    template <typename T = DefaultType, StoreDist dist, typename U> \
    OPSBUILD_REG_INLINE void Store(T* dstAddr, U& srcReg0, U& srcReg1, AddrReg offset, MaskReg&) { \
        OPSBUILD_LIB::StoreAligned(OPSBUILD_LIB::kSpacing<T, U, dist, true>, dstAddr, OPSBUILD_R(srcReg0), \
                                   OPSBUILD_R(srcReg1), nullptr, offset.bytes, 0); \
    } \
    template <typename T = DefaultType, StoreDist dist, typename U> \
    OPSBUILD_REG_INLINE void Store(T* dstAddr, U& srcReg0, U& srcReg1, MaskReg& mask) { \
        Store<T, dist>(dstAddr, srcReg0, srcReg1, AddrReg{}, mask); \
    } \
    template <typename T = DefaultType, DataCopyMode dataMode, typename U> \
    OPSBUILD_REG_INLINE void Store(T* dstAddr, U& srcReg, uint32_t dataBlockStride, MaskReg& mask) { \
        OPSBUILD_LIB::StoreBlocks(OPSBUILD_LIB::kSingle<T, U, 4>, dstAddr, OPSBUILD_R(srcReg), dataBlockStride, &mask); \
    } \
    template <typename T = DefaultType, DataCopyMode dataMode, PostLiteral postMode, typename U> \
    OPSBUILD_REG_INLINE void Store(T*& dstAddr, U& srcReg, uint32_t dataBlockStride, uint32_t repeatStride, \
                                   MaskReg& mask) { \
        Store<T, dataMode>(OPSBUILD_FIRST_BLOCK(dstAddr), srcReg, dataBlockStride, mask); \
        OPSBUILD_IF_UPDATING(dstAddr, OPSBUILD_REPEAT_BYTES); \
    } \
    template <typename T, MaskDist dist = MaskDist::DIST_NORM> \
    OPSBUILD_REG_INLINE void Store(T* dstAddr, MaskReg& mask, AddrReg offset = {}) { \
        OPSBUILD_STORE_MASK(offset.bytes, 0); \
    } \
    template <typename T, PostLiteral postMode, MaskDist dist = MaskDist::DIST_NORM> \
    OPSBUILD_REG_INLINE void Store(T*& dstAddr, MaskReg& mask, int32_t offset) { \
        OPSBUILD_UPDATES; \
        OPSBUILD_STORE_MASK(0, offset); \
        dstAddr = OPSBUILD_LIB::Past(dstAddr, offset); \
    }

#define OPSBUILD_UNALIGNED(Prepare, Load, Store, Finish) \
    template <typename T> \
    OPSBUILD_REG_INLINE void Prepare(UnalignReg& ureg, T* srcAddr, const AddrReg& areg = {}) { \
        OPSBUILD_LIB::PrepareLoad(ureg, srcAddr, areg.bytes); \
    } \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U> \
    OPSBUILD_REG_INLINE void Load(U& dstReg, UnalignReg& ureg, T*& srcAddr, uint32_t postUpdateStride) { \
        OPSBUILD_UPDATES; \
        const int64_t step = OPSBUILD_BYTES(static_cast<int32_t>(postUpdateStride)); \
        OPSBUILD_LIB::LoadUnaligned(OPSBUILD_LIB::kForm<T, U>, OPSBUILD_R(dstReg), &ureg, srcAddr, 0, step); \
        srcAddr = OPSBUILD_LIB::Past(srcAddr, step); \
    } \
    template <typename T = DefaultType, typename U> \
    OPSBUILD_REG_INLINE void Load(U& dstReg, UnalignReg& ureg, T* srcAddr) { \
        OPSBUILD_LIB::LoadUnaligned(OPSBUILD_LIB::kSingle<T, U>, OPSBUILD_R(dstReg), &ureg, srcAddr, 0, 256); \
    } \
    template <typename T = DefaultType, typename U> \
    OPSBUILD_REG_INLINE void Load(U& dstReg, UnalignReg& ureg, T*& srcAddr, AddrReg& areg, uint32_t /*unused*/) { \
        OPSBUILD_LIB::LoadUnaligned(OPSBUILD_LIB::kSingle<T, U>, OPSBUILD_R(dstReg), &ureg, srcAddr, areg.bytes, \
                                    areg.step); \
    } \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U> \
    OPSBUILD_REG_INLINE void Store(T*& dstAddr, U& srcReg, UnalignReg& ureg, uint32_t postUpdateStride) { \
        OPSBUILD_LIB::StoreUnaligned(OPSBUILD_LIB::kForm<T, U>, dstAddr, 0, OPSBUILD_R(srcReg), &ureg, \
                                     OPSBUILD_BYTES(postUpdateStride)); \
        OPSBUILD_IF_UPDATING(dstAddr, OPSBUILD_BYTES(postUpdateStride)); \
    } \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U> \
    OPSBUILD_REG_INLINE void Store(T*& dstAddr, U& srcReg, UnalignReg& ureg, AddrReg& areg) { \
        OPSBUILD_UPDATES; \
        OPSBUILD_LIB::StoreUnaligned(OPSBUILD_LIB::kSingle<T, U>, dstAddr, areg.bytes, OPSBUILD_R(srcReg), &ureg, \
                                     areg.step); \
        areg.bytes += areg.step; \
    } \
    template <typename T = DefaultType, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE, typename U, \
              int = U::REG_NUM> \
    OPSBUILD_REG_INLINE void Store(T* dstAddr, U& srcReg, UnalignReg& ureg) { \
        OPSBUILD_LIB::StoreCompressed(OPSBUILD_LIB::kSingle<T, U>, postMode == PostLiteral::POST_MODE_UPDATE, dstAddr, \
                                      OPSBUILD_R(srcReg), ureg); \
    } \
    template <typename T> \
    OPSBUILD_REG_INLINE void Store(T*& dstAddr, MaskReg& mask, UnalignReg& ureg) { \
        static_assert(sizeof(T) == 2 || sizeof(T) == 4, "an unaligned store of a mask takes 16 or 32 bits"); \
        OPSBUILD_LIB::StoreMaskUnaligned(sizeof(T), dstAddr, &mask, ureg); \
        dstAddr = OPSBUILD_LIB::Past(dstAddr, 32 / sizeof(T)); \
    } \
    template <typename T, PostLiteral postMode = PostLiteral::POST_MODE_UPDATE> \
    OPSBUILD_REG_INLINE void Finish(T*& dstAddr, UnalignReg& ureg, int32_t postUpdateStride) { \
        const int64_t step = OPSBUILD_BYTES(postUpdateStride); \
        OPSBUILD_LIB::FinishStore(ureg, dstAddr, postMode == PostLiteral::POST_MODE_UPDATE ? 0 : step); \
        OPSBUILD_IF_UPDATING(dstAddr, step); \
    } \
    template <typename T> \
    OPSBUILD_REG_INLINE void Finish(T*& dstAddr, UnalignReg& ureg, AddrReg& areg) { \
        OPSBUILD_LIB::FinishStore(ureg, dstAddr, areg.bytes); \
    } \
    template <typename T> \
    OPSBUILD_REG_INLINE void Finish(T* dstAddr, UnalignReg& ureg) { \
        OPSBUILD_LIB::FinishStore(ureg, dstAddr, OPSBUILD_LIB::StoredBytes(::opsbuild::emu::apis::kRegStoreUnAlignPost)); \
    }

#define OPSBUILD_INDEXED(Gather, GatherB, Scatter) \
    template <typename T0 = DefaultType, typename T1, typename T2 = DefaultType, typename T3, typename T4> \
    OPSBUILD_REG_INLINE void Gather(T3& dstReg, T1* baseAddr, T4& index, MaskReg& mask) { \
        using namespace OPSBUILD_LIB; \
        static_assert(kForm<T0, T3>.size == (sizeof(T1) == 1 ? 2 : sizeof(T1)) && \
                      FitsIndex(sizeof(T1), kForm<T0, T3>, kForm<T2, T4>), "Reg::Gather does not take these types"); \
        GatherElements(kForm<T0, T3>, kForm<T2, T4>, sizeof(T1), OPSBUILD_R(dstReg), baseAddr, OPSBUILD_R(index), &mask); \
    } \
    template <typename T = DefaultType, typename U, typename S> \
    OPSBUILD_REG_INLINE void GatherB(U& dstReg, T* baseAddr, S& index, MaskReg& mask) { \
        static_assert(std::is_same_v<typename S::ActualT, uint32_t>, "Reg::GatherB takes indices of uint32_t"); \
        OPSBUILD_LIB::GatherBlocks(OPSBUILD_LIB::kSingle<T, U>, OPSBUILD_R(dstReg), baseAddr, OPSBUILD_R(index), &mask); \
    } \
    template <typename T = DefaultType, typename U = DefaultType, typename S, typename V> \
    OPSBUILD_REG_INLINE void Scatter(T* baseAddr, S& srcReg, V& index, MaskReg& mask) { \
        using namespace OPSBUILD_LIB; \
        static_assert(FitsIndex(sizeof(T), kForm<T, S>, kForm<U, V>), "Reg::Scatter does not take these types"); \
        ScatterElements(kForm<T, S>, kForm<U, V>, baseAddr, OPSBUILD_R(srcReg), OPSBUILD_R(index), &mask); \
    }

OPSBUILD_ALIGNED(LoadAlign, StoreAlign)
OPSBUILD_ALIGNED(DataCopy, DataCopy)
OPSBUILD_UNALIGNED(LoadUnAlignPre, LoadUnAlign, StoreUnAlign, StoreUnAlignPost)
OPSBUILD_UNALIGNED(DataCopyUnAlignPre, DataCopyUnAlign, DataCopyUnAlign, DataCopyUnAlignPost)
OPSBUILD_INDEXED(Gather, GatherB, Scatter)
OPSBUILD_INDEXED(DataCopyGather, DataCopyGatherB, DataCopyScatter)

template <typename T = DefaultType, typename U>
OPSBUILD_REG_INLINE void Load(U& dstReg, T* srcAddr) {
    // clang-format on
    OPSBUILD_LIB::LoadUnaligned(OPSBUILD_LIB::kSingle<T, U>, OPSBUILD_R(dstReg), nullptr, srcAddr, 0, 0);
}

// Even with RegTraitNumTwo, the default is one register's worth.
template <typename T = DefaultType, typename U>
OPSBUILD_REG_INLINE void Store(T* dstAddr, U& srcReg, uint32_t count = OPSBUILD_LIB::kBytes / sizeof(T)) {
    OPSBUILD_LIB::StoreUnaligned(OPSBUILD_LIB::kForm<T, U>, dstAddr, 0, OPSBUILD_R(srcReg), nullptr,
                                 OPSBUILD_BYTES(count));
}

}  // namespace AscendC::Reg

#undef OPSBUILD_INDEXED
#undef OPSBUILD_UNALIGNED
#undef OPSBUILD_ALIGNED
#undef OPSBUILD_STORE_MASK
#undef OPSBUILD_MASK_LOAD
#undef OPSBUILD_FIRST_BLOCK
#undef OPSBUILD_REPEAT_BYTES
#undef OPSBUILD_IF_UPDATING
#undef OPSBUILD_UPDATES
#undef OPSBUILD_BYTES
#undef OPSBUILD_LIB
#undef OPSBUILD_R
