// Stores from vector registers into UB.
#pragma once

#include "c_api/reg_compute/addressing.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
namespace opsbuild::emu::builtins {

// clang-format off
#define OPSBUILD_C_STORED(layout, second, mask, offset, step) \
    reg::StoreAligned({reg::Layout::layout, sizeof(T), false}, dst, &src, second, mask, offset, step)
// It takes elements of `least` to `most` bytes. A deprecated name has its version last.
#define OPSBUILD_C_STORE(name, version, least, most, layout) \
    OPSBUILD_C_REG(name##version, (U* dst, c::In<T> src, c::Mask mask), (c::Holds<T, U>(least, most)), \
                   OPSBUILD_C_STORED(layout, nullptr, &mask, 0, 0)) \
    OPSBUILD_C_REG(name##version, (U* dst, c::In<T> src, c::Past<sizeof(T)> offset, c::Mask mask), \
                   (c::Holds<T, U>(least, most)), OPSBUILD_C_STORED(layout, nullptr, &mask, offset.bytes, 0)) \
    OPSBUILD_C_REG(name##_postupdate##version, (U*& dst, c::In<T> src, int32_t step, c::Mask mask), \
                   (c::Holds<T, U>(least, most) && c::Is<T>(c::kNumbers)), \
                   OPSBUILD_C_STORED(layout, nullptr, &mask, 0, c::Past<sizeof(T)>(step).bytes); dst += step)
OPSBUILD_C_STORE(asc_storealign, , 1, 4, kWhole)
OPSBUILD_C_STORE(asc_storealign_pack, , 2, 8, kHalves)
OPSBUILD_C_STORE(asc_storealign_pack_quarter, , 4, 4, kQuarters)
OPSBUILD_C_STORE(asc_storealign_pack, _v2, 4, 4, kQuarters)
OPSBUILD_C_REG(asc_storealign_1st, (U* dst, c::In<T> src, c::Past<sizeof(T)> offset = {}), (c::Holds<T, U>(1, 4)),
               OPSBUILD_C_STORED(kFirst, nullptr, nullptr, offset.bytes, 0))
OPSBUILD_C_REG(asc_storealign_1st_postupdate, (U*& dst, c::In<T> src, int32_t step), (c::Keeps<T, U>(c::kArithmetic)),
               OPSBUILD_C_STORED(kFirst, nullptr, nullptr, 0, c::Past<sizeof(T)>(step).bytes); dst += step)
OPSBUILD_C_REG(asc_storealign_intlv, (U* dst, c::In<T> src, c::In<T> odd, c::Past<sizeof(T)> offset = {}),
               (c::Holds<T, U>(1, 4) && !c::Is<T>(c::kF32)), OPSBUILD_C_STORED(kWoven, &odd, nullptr, offset.bytes, 0))

// A mask's offsets count bytes.
#define OPSBUILD_C_STORE_MASK(name, layout) \
    OPSBUILD_C_REG(name, (T* dst, c::Mask src, c::Past<1> offset = {}), c::Is<T>(c::kU8 | c::kU16 | c::kU32), \
                   reg::StoreMask(reg::Layout::layout, dst, &src, offset.bytes, 0)) \
    OPSBUILD_C_REG(name##_postupdate, (T*& dst, c::Mask src, int32_t step), c::Is<T>(c::kU8 | c::kU16 | c::kU32), \
                   reg::StoreMask(reg::Layout::layout, dst, &src, 0, step); dst = reg::Past(dst, step))
OPSBUILD_C_STORE_MASK(asc_storealign, kWhole)
OPSBUILD_C_STORE_MASK(asc_storealign_pack, kHalves)

// Both strides count blocks. CANN's second form takes its pointer by value, so the caller's does not move.
OPSBUILD_C_REG(asc_storealign, (U* dst, c::In<T> src, uint16_t stride, uint16_t offset, c::Mask mask),
               (c::Keeps<T, U>(c::kUnpacked)),
               reg::StoreBlocks(c::BitsOf<T>(), reg::Past(dst, int16_t(offset) * 32), &src, stride, &mask))
OPSBUILD_C_REG(asc_storealign_postupdate, (U* dst, c::In<T> src, uint16_t stride, uint16_t, c::Mask mask),
               (c::Keeps<T, U>(c::kUnpacked)), reg::StoreBlocks(c::BitsOf<T>(), dst, &src, stride, &mask))

#define OPSBUILD_C_APPENDED(offset, held, bytes) reg::StoreUnaligned(c::BitsOf<T>(), dst, offset, &src, held, bytes)
OPSBUILD_C_REG(asc_store, (U* dst, c::In<T> src, uint32_t count = reg::kBytes / sizeof(T)), (c::Holds<T, U>(1, 8)),
               OPSBUILD_C_APPENDED(0, nullptr, count * sizeof(T)))
OPSBUILD_C_REG(asc_storeunalign, (U* dst, vector_align& held, c::In<T> src, uint32_t count), (c::Holds<T, U>(1, 8)),
               OPSBUILD_C_APPENDED(0, &held, count * sizeof(T)))
OPSBUILD_C_REG(asc_storeunalign_postupdate, (U*& dst, vector_align& held, c::In<T> src, uint32_t count),
               (c::Holds<T, U>(1, 8)), OPSBUILD_C_APPENDED(0, &held, count * sizeof(T)); dst += count)
OPSBUILD_C_REG(asc_storeunalign_postupdate, (U* dst, vector_align& held, c::In<T> src, addr_reg& offset),
               (c::Holds<T, U>(1, 8)), OPSBUILD_C_APPENDED(offset.bytes, &held, offset.step); offset.bytes += offset.step)
// With no count, it stores what asc_squeeze_with_status has kept.
OPSBUILD_C_REG(asc_storeunalign_postupdate, (U* dst, vector_align& held, c::In<T> src), (c::Holds<T, U>(1, 8)),
               reg::StoreCompressed(c::BitsOf<T>(), true, dst, &src, held))
OPSBUILD_C_REG(asc_storeunalign_postupdate, (T*& dst, vector_align& held, c::Mask src),
               c::Is<T>(c::kU8 | c::kU16 | c::kU32),
               if (sizeof(T) == 1) Unsupported(__func__, "of a mask, through a pointer to bytes");
               reg::StoreMaskUnaligned(sizeof(T), dst, &src, held); dst = reg::Past(dst, kBlockBytes / sizeof(T)))
OPSBUILD_C_REG(asc_storeunalign_post, (T* dst, vector_align& held, c::Past<sizeof(T)> offset), sizeof(T) <= 8,
               reg::FinishStore(held, dst, offset.bytes))
OPSBUILD_C_REG(asc_storeunalign_post, (T* dst, vector_align& held), sizeof(T) <= 8,
               reg::FinishStore(held, dst, reg::StoredBytes(c::kRegStoreUnAlignPost)))
OPSBUILD_C_REG(asc_storeunalign_post_postupdate, (T*& dst, vector_align& held, int32_t step), sizeof(T) <= 8,
               reg::FinishStore(held, dst, 0); dst += step)

#define OPSBUILD_C_SCATTER(...) \
    OPSBUILD_C_REG(asc_scatter, (__VA_ARGS__, c::In<U> index, c::Mask mask), \
                   (c::Is<T>(c::kArithmetic) && c::IndexesElements<U>(sizeof(T))), \
                   reg::ScatterElements(c::BitsOf<T>(), c::FormOf<U>(), dst, &src, &index, &mask))
OPSBUILD_C_SCATTER(T* dst, c::In<T> src)
OPSBUILD_C_SCATTER(c::In<T> src, T* dst)

}  // namespace opsbuild::emu::builtins
// clang-format on
#endif
