// For a framework that keeps its tensors on the device, and computes on them with code of the host.
// Only plain types appear here, because it is built with the framework's C++ ABI.
#pragma once

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

// From a caching allocator: it may hold anything, and has `paddedBytes` in all. Null if out of memory.
OPSBUILD_EMU_API void* AllocateTensor(size_t bytes, size_t paddedBytes);
// Such an allocator keeps to the order of the stream, so work that is unfinished there is no mistake.
OPSBUILD_EMU_API void FreeTensor(void* start);

// Runs `work` as the device would, on `stream`. With `waits`, the host has then waited for that stream.
OPSBUILD_EMU_API void RunOnStream(void* stream, const char* name, bool waits, void (*work)(void*), void* context);

// A framework may keep a task queue, from which a thread of its own hands work to the streams. This says whether the
// calling thread's work now goes that way, and returns what held before. The work still runs at once.
OPSBUILD_EMU_API bool UseTaskQueue(bool uses);
// The streams have been given all that it held.
OPSBUILD_EMU_API void EmptyTaskQueue();

enum class TensorUse : uint8_t {
    kOpens,    // The work may touch the allocation that holds the range.
    kSelects,  // It reads some of the range, and may throw away what nothing has written.
    kReads,
    kWrites,
    kExposes,  // It is about to touch the range, so what nothing has written must hold its garbage by now.
};
// For that work.
OPSBUILD_EMU_API void NoteTensorUse(const void* start, size_t bytes, TensorUse use);

// Fresh memory holds -3e-16 as a float and true as a bool, which pass for results. Where nothing has written an element
// of `original`, this puts NaN, or a mixture of true and false, into `copy`. The two may be the same memory.
extern "C" OPSBUILD_EMU_API void OpsbuildSpoilUnwritten(void* copy, const void* original, size_t bytes,
                                                        size_t elementBytes, bool isBool);

// From now on, errors are kept for TakeFaults as well as printed.
OPSBUILD_EMU_API void KeepFaults();
// If there are any, `take` gets their lines of the journal. Streams forget them, and one that happens again is new.
OPSBUILD_EMU_API void TakeFaults(void (*take)(const char* lines, void* context), void* context);

}  // namespace opsbuild::emu
