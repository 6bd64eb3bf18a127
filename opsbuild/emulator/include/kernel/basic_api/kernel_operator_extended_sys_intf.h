// dav-3510's SSBuffer, and its settings and marks that change no value.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "basic_api/kernel_type.h"
#include "opsbuild_emu/control.h"
#include "utils/debug/asc_time.h"

namespace AscendC {

inline __ssbuf__ void* GetSsbufBaseAddr() {
    return opsbuild::emu::ThisCore().base[static_cast<int>(opsbuild::emu::Memory::kSsbuffer)];
}

namespace detail {

template <CacheRwMode access>
constexpr int ScalarCacheShift() {
    static_assert(access != CacheRwMode::RW, "the scalar cache has one mode for READ and one for WRITE");
    return access == CacheRwMode::READ ? 16 : 20;
}

// By their codes in the control register.
constexpr CacheMode kScalarCacheModes[] = {CacheMode::CACHE_MODE_NORMAL, CacheMode::CACHE_MODE_LAST,
                                           CacheMode::CACHE_MODE_PERSISTENT, CacheMode::CACHE_MODE_NORMAL,
                                           CacheMode::CACHE_MODE_DISABLE};

}  // namespace detail

template <CacheRwMode access, CacheMode mode>
void SetScalarCacheMode() {
    uint64_t code = 0;
    while (detail::kScalarCacheModes[code] != mode) ++code;
    constexpr int shift = detail::ScalarCacheShift<access>();
    opsbuild::emu::WriteControl("SetScalarCacheMode",
                                (opsbuild::emu::ReadControl() & ~(0xfULL << shift)) | code << shift);
}

template <CacheRwMode access>
CacheMode GetScalarCacheMode() {
    const uint64_t code = opsbuild::emu::ReadControl() >> detail::ScalarCacheShift<access>() & 0xf;
    return detail::kScalarCacheModes[code < 5 ? code : 0];
}

template <pipe_t pipe>
void MarkStamp(uint16_t index) {
    asc_mark_stamp<pipe>(index);
}
template <pipe_t pipe, uint16_t index>
void MarkStamp() {
    asc_mark_stamp<pipe>(index);
}

}  // namespace AscendC
#endif
