// For a framework that keeps its tensors on the device, and computes on them with code of the host.
// Only plain types appear here, because it is built with the framework's C++ ABI.
#pragma once

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

// A block that a caching allocator has back.
struct FreedTensor {
    void* start;
    bool fits;                     // The next tensor is no larger.
    void* const* recordedStreams;  // The allocator holds it back until these have finished with it.
    size_t recordedCount;
};
// From a caching allocator, for `stream`: it may hold anything, and has `paddedBytes` in all. Null if out of memory.
// It takes the place of that stream's `freed` blocks, and so meets the work that is unfinished on them.
OPSBUILD_EMU_API void* AllocateTensor(size_t bytes, size_t paddedBytes, void* stream, const FreedTensor* freed,
                                      size_t freedCount);
OPSBUILD_EMU_API void FreeTensor(void* start);

// The host's memory that a stream can copy without the host. Null if out of memory.
OPSBUILD_EMU_API void* AllocatePinnedTensor(size_t bytes);
OPSBUILD_EMU_API void FreePinnedTensor(void* start);
OPSBUILD_EMU_API bool IsPinnedMemory(const void* address);

// Runs `work` as the device would, on `stream`. With `waits`, the host has then waited for that stream.
OPSBUILD_EMU_API void RunOnStream(void* stream, const char* name, bool waits, void (*work)(void*), void* context);

// Whether the stream's work goes into a graph, and does not run now.
OPSBUILD_EMU_API bool DefersWork(void* stream);
// RunOnStream for such a stream: each replay calls `work`, which returns false after it has reported an
// error. The graph calls `release` when it is done with `context`. Returns the runtime's status.
OPSBUILD_EMU_API int CaptureOnStream(void* stream, const char* name, bool (*work)(void*), void (*release)(void*),
                                     void* context);
// For that work. If the memory has been freed since the capture, this reports it.
OPSBUILD_EMU_API bool IsTensorStillAllocated(const void* address);

// A framework may keep a task queue, from which a thread of its own hands work to the streams. This says whether the
// calling thread's work now goes that way, and returns what held before. The work still runs at once.
OPSBUILD_EMU_API bool UseTaskQueue(bool uses);
// The streams have been given all that it held.
OPSBUILD_EMU_API void EmptyTaskQueue();
// How often a thread has waited for that.
OPSBUILD_EMU_API uint64_t TaskQueueWaits();

// A function object that such a queue would call later, and the memory that it owns.
struct ClosurePart {
    void* start;
    size_t bytes;
};
struct Handler {
    const char* name;
    const ClosurePart* parts;
    size_t partCount;
    void* closure;
    int (*call)(void* closure);
};
// Whether the next two may be used by this thread's work.
OPSBUILD_EMU_API bool WatchesHandlers();
// Calls it, and watches which variables on the stack it uses.
OPSBUILD_EMU_API int RunHandler(const Handler& handler);
// This memory is about to be freed, before any wait for the queue. Reports the handler if it follows a pointer into it.
OPSBUILD_EMU_API void CheckFreedCapture(const Handler& handler, const void* start, size_t bytes);

enum class TensorUse : uint8_t {
    kOpens,    // The work may touch the allocation that holds the range.
    kSelects,  // It reads some of the range, and may throw away what nothing has written.
    kReads,
    kWrites,
    kExposes,  // It is about to touch the range, so what nothing has written must hold its garbage by now.
};
// For that work. The range is on the device, or pinned.
OPSBUILD_EMU_API void NoteTensorUse(const void* start, size_t bytes, TensorUse use);

// Fresh memory holds -3e-16 as a float and true as a bool, which pass for results. Where nothing has written an element
// of `original`, this puts NaN, or a mixture of true and false, into `copy`. The two may be the same memory.
extern "C" OPSBUILD_EMU_API void OpsbuildSpoilUnwritten(void* copy, const void* original, size_t bytes,
                                                        size_t elementBytes, bool isBool);

// These follow what kernels computed from unwritten memory through work that only moves elements: do the work again
// on altered copies, and see which results change. This alters those bytes in `copy`, unless that is null, and returns
// their mark, or 0 if `original` has none.
OPSBUILD_EMU_API uint32_t AlterUnwrittenResults(void* copy, const void* original, size_t bytes, bool isBool);
// Gives the mark to each element of `result` that is not as in `other`.
OPSBUILD_EMU_API void MarkDifferences(const void* result, const void* other, size_t bytes, size_t elementBytes,
                                      uint32_t mark);

// From now on, errors are kept for TakeFaults as well as printed.
OPSBUILD_EMU_API void KeepFaults();
// If there are any, `take` gets their lines of the journal. Streams forget them, and one that happens again is new.
OPSBUILD_EMU_API void TakeFaults(void (*take)(const char* lines, void* context), void* context);

}  // namespace opsbuild::emu
