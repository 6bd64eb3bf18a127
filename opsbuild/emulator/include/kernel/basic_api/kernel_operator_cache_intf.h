// The scalar unit's caches. A write is visible at once here; the checker finds where a device's would not be.
#pragma once

#include "basic_api/kernel_operator_block_sync_intf.h"
#include "opsbuild_emu/spec/apis/state.h"

enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };
enum mem_dsb_t { DSB_ALL, DSB_DDR, DSB_UB, DSB_SEQ };

inline void dcci(const volatile void* address, uint64_t lines, uint64_t target = CACHELINE_ALL) {
    using namespace opsbuild::emu;
    Validate(apis::kDataCacheCleanAndInvalid, Argument{"dcciDst", static_cast<int64_t>(target)});
    if (target != CACHELINE_UB) FlushCache(address, lines == ENTIRE_DATA_CACHE);
}
inline void dsb(mem_dsb_t memory) { AscendC::detail::WaitForScalar(static_cast<AscendC::MemDsbT>(memory)); }

namespace AscendC {

enum class CacheLine : uint64_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum class DcciDst : uint64_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

template <typename T, CacheLine lines, DcciDst target = DcciDst::CACHELINE_ALL>
void DataCacheCleanAndInvalid(const GlobalTensor<T>& tensor) {
    dcci(tensor.GetPhyAddr(), static_cast<uint64_t>(lines), static_cast<uint64_t>(target));
}

template <typename T, CacheLine lines, DcciDst target>
void DataCacheCleanAndInvalid(const LocalTensor<T>& tensor) {
    dcci(tensor.AsOperand().data, static_cast<uint64_t>(lines), static_cast<uint64_t>(target));
}

template <typename T>
void DataCachePreload(const GlobalTensor<uint64_t>&, T) {
    opsbuild::emu::Validate(opsbuild::emu::apis::kDataCachePreload, opsbuild::emu::kDType<T>);
}

inline void ICachePreLoad(int64_t length) {
    using namespace opsbuild::emu;
    Validate(apis::kICachePreLoad,
             Argument{ThisCore().cube ? "preFetchLen on a cube core" : "preFetchLen on a vector core", length});
}

// 0 means that the preload has finished.
inline int64_t GetICachePreloadStatus() { return 0; }

template <typename T>
OPSBUILD_EMU_ANNOUNCED T ReadGmByPassDCache(const T* address) {
    OPSBUILD_REFUSE_TYPES(ReadGmByPassDCache, T);
    T value;
    __builtin_memcpy(&value, opsbuild::emu::ReadAroundCache(address, sizeof(T)), sizeof(T));
    return value;
}

template <typename T>
void WriteGmByPassDCache(T* address, T value) {
    OPSBUILD_REFUSE_TYPES(WriteGmByPassDCache, T);
    opsbuild::emu::WriteAroundCache(address, &value, sizeof(T));
}

}  // namespace AscendC
