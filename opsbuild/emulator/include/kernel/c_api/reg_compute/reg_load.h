// Loads from UB into vector registers.
#pragma once

#include "c_api/reg_compute/addressing.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
namespace opsbuild::emu::builtins {

// clang-format off
#define OPSBUILD_C_LOADS(name, updating, takes, layout, size, second, ...) \
    OPSBUILD_C_REG(name, (__VA_ARGS__, U* src, c::Past<sizeof(T)> offset = {}), takes, \
                   reg::LoadAligned({reg::Layout::layout, size, false}, &dst, second, src, offset.bytes, 0)) \
    OPSBUILD_C_REG(updating, (__VA_ARGS__, U*& src, int32_t step), takes, \
                   reg::LoadAligned({reg::Layout::layout, size, false}, &dst, second, src, 0, c::Past<sizeof(T)>(step).bytes); \
                   src += step)
// It takes elements of `least` to `most` bytes. A deprecated name has its version last.
#define OPSBUILD_C_LOAD(name, version, least, most, layout, size) \
    OPSBUILD_C_LOADS(name##version, name##_postupdate##version, (c::Holds<T, U>(least, most)), layout, size, nullptr, \
                     c::Out<T> dst)
OPSBUILD_C_LOAD(asc_loadalign, , 1, 8, kWhole, 1)
OPSBUILD_C_LOAD(asc_loadalign_upsample, , 1, 2, kTwice, sizeof(T))
OPSBUILD_C_LOAD(asc_loadalign_downsample, , 1, 2, kEveryOther, sizeof(T))
OPSBUILD_C_LOAD(asc_loadalign_unpack, , 1, 4, kHalves, 2 * sizeof(T))
OPSBUILD_C_LOAD(asc_loadalign_unpack4, , 1, 1, kQuarters, 4)
OPSBUILD_C_LOAD(asc_loadalign_unpack, _v2, 1, 1, kQuarters, 4)
OPSBUILD_C_LOAD(asc_loadalign_brc_elem, , 1, 4, kFirst, sizeof(T))
OPSBUILD_C_LOAD(asc_loadalign_brc, , 1, 4, kFirst, sizeof(T))
OPSBUILD_C_LOAD(asc_loadalign_brc_datablock, , 1, 4, kFirst, kBlockBytes)
OPSBUILD_C_LOAD(asc_loadalign_brc, _v2, 1, 4, kFirst, kBlockBytes)
OPSBUILD_C_LOAD(asc_loadalign_brc_elem2datablock, , 2, 4, kToBlocks, sizeof(T))
OPSBUILD_C_LOAD(asc_loadalign_brc, _v3, 2, 4, kToBlocks, sizeof(T))
OPSBUILD_C_LOADS(asc_loadalign_deintlv, asc_loadalign_deintlv_postupdate, (c::Holds<T, U>(1, 4)), kWoven, sizeof(T), &odd,
                 c::Out<T> dst, c::Out<T> odd)

// A mask's offsets count bytes.
#define OPSBUILD_C_LOAD_MASK(name, layout) \
    OPSBUILD_C_REG(name, (vector_bool& dst, T* src, c::Past<1> offset = {}), c::Is<T>(c::kU32), \
                   reg::LoadMask(reg::Layout::layout, dst, src, offset.bytes, 0)) \
    OPSBUILD_C_REG(name##_postupdate, (vector_bool& dst, T*& src, int32_t step), c::Is<T>(c::kU32), \
                   reg::LoadMask(reg::Layout::layout, dst, src, 0, step); src = reg::Past(src, step))
OPSBUILD_C_LOAD_MASK(asc_loadalign, kWhole)
OPSBUILD_C_LOAD_MASK(asc_loadalign_upsample, kTwice)
OPSBUILD_C_LOAD_MASK(asc_loadalign_downsample, kEveryOther)
OPSBUILD_C_MASKS(vector_bool asc_get_mask_spr_b16(), return AscendC::Reg::MoveMask<uint16_t>())
OPSBUILD_C_MASKS(vector_bool asc_get_mask_spr_b32(), return AscendC::Reg::MoveMask<uint32_t>())

// Both strides count blocks.
OPSBUILD_C_REG(asc_loadalign, (c::Out<T> dst, U* src, uint16_t stride, uint16_t offset, c::Mask mask),
               (c::Holds<T, U>(1, 8)),
               reg::LoadBlocks(c::BitsOf<T>(), &dst, reg::Past(src, int16_t(offset) * 32), stride, &mask))
OPSBUILD_C_REG(asc_loadalign_postupdate, (c::Out<T> dst, U*& src, uint16_t stride, uint16_t step, c::Mask mask),
               (c::Holds<T, U>(1, 8)),
               reg::LoadBlocks(c::BitsOf<T>(), &dst, src, stride, &mask); src = reg::Past(src, int16_t(step) * 32))

OPSBUILD_C_REG(asc_load, (c::Out<T> dst, U* src), (c::Holds<T, U>(1, 8)),
               reg::LoadUnaligned(c::BitsOf<T>(), &dst, nullptr, src, 0, 0))
OPSBUILD_C_REG(asc_loadunalign_pre, (vector_align& held, T* src, const addr_reg& offset = {}), sizeof(T) <= 8,
               reg::PrepareLoad(held, src, offset.bytes))
OPSBUILD_C_REG(asc_loadunalign, (c::Out<T> dst, vector_align& held, U* src), (c::Holds<T, U>(1, 8)),
               reg::LoadUnaligned(c::BitsOf<T>(), &dst, &held, src, 0, reg::kBytes))
OPSBUILD_C_REG(asc_loadunalign_postupdate, (c::Out<T> dst, vector_align& held, U*& src, int32_t step),
               (c::Holds<T, U>(1, 8)),
               reg::LoadUnaligned(c::BitsOf<T>(), &dst, &held, src, 0, c::Past<sizeof(T)>(step).bytes); src += step)
OPSBUILD_C_REG(asc_loadunalign_postupdate, (c::Out<T> dst, vector_align& held, U* src, addr_reg& offset, uint32_t more),
               (c::Holds<T, U>(1, 8)),
               if (more != 0) Unsupported(__func__, "with an address register and an increment");
               reg::LoadUnaligned(c::BitsOf<T>(), &dst, &held, src, offset.bytes, offset.step))

// Each element is as wide as its index afterwards, with zeros above.
template <typename T, typename U, typename Index>
OPSBUILD_REG_INLINE void asc_gather(c::Out<T> dst, U* src, c::In<Index> index, c::Mask mask) {
    constexpr bool widens = c::Makes<T, U>(c::kI16, c::kI8) || c::Makes<T, U>(c::kU16, c::kU8);
    OPSBUILD_C_TAKES(asc_gather, (widens || c::Keeps<T, U>(c::kUnpacked & ~c::kInts8)) &&
                                 (c::IndexesElements<Index>(sizeof(U)) || (sizeof(U) == 2 && c::Is<Index>(c::kU32))));
    MarkCoreUse<kUsesVector, T>();
    OPSBUILD_C_CALL;
    if (sizeof(U) == 2 && sizeof(Index) == 4) Unsupported(__func__, "of 16-bit elements by 32-bit indices");
    reg::GatherElements(c::FormOf<Index>(), c::FormOf<Index>(), sizeof(U), &dst, src, &index, &mask);
}
OPSBUILD_C_REG(asc_gather, (c::Out<T> dst, c::In<T> src, c::In<U> index),
               (c::Is<T>(c::kUnpacked & ~c::kF32) && std::is_same_v<U, c::Unsigned<sizeof(T)>>),
               reg::Permute(c::kRegGather, c::BitsOf<T>(), &dst, &src, &index))
OPSBUILD_C_REG(asc_gather_datablock, (c::Out<T> dst, U* src, c::In<uint32_t> index, c::Mask mask), (c::Holds<T, U>(1, 8)),
               reg::GatherBlocks(c::BitsOf<T>(), &dst, src, &index, &mask))
OPSBUILD_C_REG(asc_gather_datablock, (c::Out<T> dst, U* src, c::In<uint32_t> index), (c::Holds<T, U>(1, 8)),
               reg::GatherBlocks(c::BitsOf<T>(), &dst, src, &index, nullptr))

}  // namespace opsbuild::emu::builtins
// clang-format on
#endif
