// What a device would still be doing. Work runs when it is queued, but counts as unfinished until the host waits for
// it; the checker reports what uses the same memory in the meantime.
#pragma once

#include <map>
#include <memory>
#include <vector>

#include "machine/device_work.h"
#include "observers/footprint/footprint.h"

namespace opsbuild::emu {

// Any address that tells a stream from the others.
using StreamKey = const void*;
// For a call that does its work at once, and waits for no stream.
constexpr StreamKey kNoStream = nullptr;

struct Work;

// One call of the runtime. When it ends, its stream takes its footprint and its fault.
class OPSBUILD_EMU_API StreamWork {
public:
    StreamWork(StreamKey stream, const char* name);
    // For a graph's task, which was captured at `site`.
    StreamWork(StreamKey stream, const char* name, Site site);
    ~StreamWork();

private:
    DeviceWork work_;
    WorkFootprint footprint_;
    StreamKey stream_;
    const char* name_;
    Site site_;
};

// The unfinished work on memory that a caching allocator is about to hand out again. For DeviceWork.
class OPSBUILD_EMU_API Predecessors {
public:
    void Add(const GlobalBuffer& freed, const std::vector<StreamKey>& harmless);
    void PassOnTo(const GlobalBuffer& successor) const;

private:
    std::map<StreamKey, std::shared_ptr<const Work>> last_;
};

bool UsesTaskQueue();
// How often it has been emptied.
uint64_t TaskQueueEmptyings();
// No later work can overtake what has gone through it.
void SettleTaskQueue();

// The current call returns only when its stream has caught up.
OPSBUILD_EMU_API void WaitAfterThisWork();

OPSBUILD_EMU_API void WaitForStream(StreamKey stream);
OPSBUILD_EMU_API void WaitForAllStreams();
OPSBUILD_EMU_API void WaitForEvent(const void* event);
OPSBUILD_EMU_API void RecordEvent(const void* event, StreamKey stream);
OPSBUILD_EMU_API void QueueWaitForEvent(StreamKey stream, const void* event);
OPSBUILD_EMU_API void ForgetEvent(const void* event);
OPSBUILD_EMU_API void ForgetStream(StreamKey stream);

// Its last work has this fault, unless that is 0 or the stream has one.
void FailStream(StreamKey stream, int fault);
// The runtime's code for a fault, such as 507035, or 0. Each fault is returned once.
OPSBUILD_EMU_API int TakeFaultOfStream(StreamKey stream);
OPSBUILD_EMU_API int TakeFaultBeforeEvent(const void* event);
OPSBUILD_EMU_API int TakeAnyFault();

// These are for DeviceWork.
std::vector<GlobalBuffer> UnfinishedUses(const uint8_t* start, size_t bytes, Use use);
void CheckHostUse(const char* user, const uint8_t* start, size_t bytes, Use use, uintptr_t instruction = 0);
// The same for memory that is about to be freed.
OPSBUILD_EMU_API void CheckFree(const char* call, const GlobalBuffer& memory);
// Device memory that was freed too early does harm once it may be handed out again.
OPSBUILD_EMU_API void CheckAllocation(const char* call);
// A copy to the host takes these bytes, which pass the end of their allocation.
OPSBUILD_EMU_API void ReportCopyPastEnd(const char* call, const uint8_t* start, size_t bytes);
void ForgetUses(const GlobalBuffer& memory);

}  // namespace opsbuild::emu
