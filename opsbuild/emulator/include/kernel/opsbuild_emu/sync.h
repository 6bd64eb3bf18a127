// The library calls behind flags, barriers, the scalar cache and modes.
#pragma once

#include "opsbuild_emu/machine.h"
#include "opsbuild_emu/spec/archs.h"

namespace opsbuild::emu {

OPSBUILD_EMU_API void SetEvent(Pipe from, Pipe to, int32_t id);
OPSBUILD_EMU_API void WaitEvent(Pipe from, Pipe to, int32_t id);
OPSBUILD_EMU_API void Barrier(Pipe pipe);

// DataSyncBarrier: what follows waits for the scalar unit's own accesses to these memories.
OPSBUILD_EMU_API void ScalarBarrier(Memories memories);

// The driver puts these around the statements that follow a GetValue and do not use its value.
OPSBUILD_EMU_API void NoteUnusedValue(bool begins);
constexpr void MarkUnusedValue(bool begins) {
    if (!__builtin_is_constant_evaluated()) NoteUnusedValue(begins);
}

// The kernel ends without writing the scalar cache back.
OPSBUILD_EMU_API void SkipLastFlush();

// What the compiler's flags add to UB.
#ifdef __ASC_DISABLE_RESERVED_UBUF__
constexpr bool kOwnsApisUb = true;
#else
constexpr bool kOwnsApisUb = false;
#endif
#ifdef __ASC_DISABLE_VF_STACK_RESERVED__
constexpr uint32_t kUbFromStack = kKernelArch.stackReservedUbBytes;
#else
constexpr uint32_t kUbFromStack = 0;
#endif
constexpr uint32_t kReleasedUbBytes = (kOwnsApisUb ? kKernelArch.apiReservedUbBytes : 0) + kUbFromStack;
OPSBUILD_EMU_API void ReleaseReservedUb(uint32_t bytes, bool ofApis);

// Each kernel starts with this. Its compiler's flags decide what it does.
static inline void BeginKernel() {
#ifdef OPSBUILD_NO_DCACHE_FLUSH
    if (runningCore != nullptr) SkipLastFlush();
#endif
    if constexpr (kOwnsApisUb || kReleasedUbBytes != 0) {
        if (runningCore != nullptr) ReleaseReservedUb(kReleasedUbBytes, kOwnsApisUb);
    }
}

// On dav-3510, how a mixed kernel's vector cores reach their cube core. A Matmul's messages may fill the SSBuffer.
OPSBUILD_EMU_API void ClaimSsbuffer();
// An operator's entry calls this, as CANN builds it otherwise than a program's kernel.
OPSBUILD_EMU_API void NoteOperatorKernel();
// With one vector core in a block, an operator goes through global memory, as on dav-2201.
OPSBUILD_EMU_API void RequireDirectPathToCube(const char* api);

// Writes back and drops the scalar cache's line at this address, or the whole cache.
OPSBUILD_EMU_API void FlushCache(const volatile void* address, bool whole);
OPSBUILD_EMU_API const void* ReadAroundCache(const void* address, size_t bytes);
OPSBUILD_EMU_API void WriteAroundCache(void* address, const void* value, size_t bytes);

// The first ID that is not taken. With `take`, it is taken until it is released.
OPSBUILD_EMU_API int8_t FindEventId(Pipe from, Pipe to, bool take);
OPSBUILD_EMU_API void ReleaseEventId(Pipe from, Pipe to, int8_t id);
OPSBUILD_EMU_API void ReleaseAllEventIds();

// Waits for all cores of this kind, and with `bothKinds` for the others too.
OPSBUILD_EMU_API void SyncCores(bool bothKinds);
// The same among vector cores, but only one pipe of each waits, and only for one pipe of each.
OPSBUILD_EMU_API void SyncVectorCores(Pipe awaited, Pipe waiting);
OPSBUILD_EMU_API void SetCrossCoreFlag(uint32_t mode, Pipe pipe, uint32_t id);
// Only some chips heed the mode and the pipe.
OPSBUILD_EMU_API void WaitCrossCoreFlag(uint32_t id, uint32_t mode = 0, Pipe pipe = Pipe::kScalar);

// The kernel switches a mode. Its line is named if the kernel ends with the mode on.
enum class KeptMode : uint8_t { kAtomic, kMaskCounter, kHf32 };
OPSBUILD_EMU_API void NoteMode(KeptMode mode, bool on = true);

inline void SetAtomicMode(Atomic mode) {
    ThisCore().registers.atomic = mode;
    NoteMode(KeptMode::kAtomic);
}

}  // namespace opsbuild::emu
