// Caches, barriers and flags between cores, and buffers.
#pragma once

#include "opsbuild_emu/spec/api.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/buffers.h"
#include "opsbuild_emu/spec/rules/cache.h"
#include "opsbuild_emu/spec/rules/sync.h"

// Rows use extensions of C++11.
#pragma GCC system_header

namespace opsbuild {
namespace emu {
namespace apis {

// clang-format off
inline constexpr Api kReadGmByPassDCache{.name = "ReadGmByPassDCache", .pipe = Pipe::kScalar, .types = {kInts, kInts},
    .refusesAtCompileTime = kEveryArch};
inline constexpr Api kWriteGmByPassDCache{.name = "WriteGmByPassDCache", .pipe = Pipe::kScalar,
    .types = {kInts, kInts}, .refusesAtCompileTime = kEveryArch};
inline constexpr Range kFlushTargets[] = {
    {"dcciDst", 0, 2, &rules::kCacheUsage, "Use CACHELINE_OUT; this chip has no CACHELINE_ATOMIC.", SetOf(kDav2201)},
};
inline constexpr Api kDataCacheCleanAndInvalid{.name = "DataCacheCleanAndInvalid", .pipe = Pipe::kScalar,
    .types = {kAnyType, kAnyType}, .ranges = kFlushTargets};
inline constexpr Api kDataCachePreload{.name = "DataCachePreload", .form = "by its offset's type",
    .pipe = Pipe::kScalar, .types = {kI16 | kI64, kI16 | kI64}, .tolerated = {kInts, kInts}};
inline constexpr Range kPreloadedCode[] = {
    {"preFetchLen on a vector core", 0, 7, &rules::kCacheUsage, "It counts 2 KB, and the cache holds 16 KB."},
    {"preFetchLen on a cube core", 0, 15, &rules::kCacheUsage, "It counts 2 KB, and the cache holds 32 KB."},
};
inline constexpr Api kICachePreLoad{.name = "ICachePreLoad", .pipe = Pipe::kScalar, .types = {kAnyType, kAnyType},
    .ranges = kPreloadedCode};

inline constexpr Range kCrossCoreRanges[] = {
    {"modeId", 0, 2, &rules::kArgument, "Use mode 0, 1 or 2. Only dav-3510 has mode 4."},
    {"flagId", 0, 15, &rules::kEventIdCrossCore, "Use a flag from 0 to 15; only 4 bits count."},
    {"flagId in mode 4 on a cube core", 0, 31, &rules::kEventIdCrossCore, "Add 16 for the second vector core.", SetOf(kDav3510)},
    {"number of vector cores in mode 4", 2, 2, &rules::kArgumentUndocumented, "Declare the kernel __mix__(1, 2), or use mode 2.",
     SetOf(kDav3510)},
};
inline constexpr Api kCrossCoreSetFlag{.name = "CrossCoreSetFlag", .pipe = kVariousPipes,
    .types = {kAnyType, kAnyType}, .ranges = kCrossCoreRanges};
inline constexpr Api kCrossCoreWaitFlag{.name = "CrossCoreWaitFlag", .pipe = kVariousPipes,
    .types = {kAnyType, kAnyType}, .ranges = kCrossCoreRanges};
inline constexpr Api kSyncAll{.name = "SyncAll", .form = "with a workspace", .pipe = Pipe::kScalar,
    .types = {kI32, kI32}, .dst = {kUb, 0}};
inline constexpr Api kInitTurns{.name = "InitDetermineComputeWorkspace", .pipe = Pipe::kScalar, .types = {kI32, kI32},
    .dst = {kUb, 0}};
inline constexpr Api kWaitPreBlock{.name = "WaitPreBlock", .pipe = Pipe::kScalar, .types = {kI32, kI32},
    .dst = {kUb, 0}};
inline constexpr Api kNotifyNextBlock{.name = "NotifyNextBlock", .pipe = Pipe::kScalar, .types = {kI32, kI32},
    .dst = {kUb, 0}};

inline constexpr Range kQueueBuffers[] = {
    {"num", 1, 64, &rules::kBufferUsage, "Give a queue 1 buffer, or 2 for double buffering."},
};
inline constexpr Api kInitBuffer{.name = "InitBuffer", .pipe = Pipe::kScalar, .types = {kAnyType, kAnyType},
    .ranges = kQueueBuffers};
inline constexpr Range kPoolBuffers[] = {
    {"bufIDSize", 1, 16, &rules::kBufferUsage, "Split it into several pools."},
};
inline constexpr Api kTBufPool{.name = "TBufPool", .pipe = Pipe::kScalar, .types = {kAnyType, kAnyType},
    .ranges = kPoolBuffers};
// clang-format on

}  // namespace apis
}  // namespace emu
}  // namespace opsbuild
