// What the runtime's calls need to know of graph capture.
#pragma once

#include <functional>
#include <string>

#include "host/acl/state.h"

namespace opsbuild::emu::acl {

// Work that a graph keeps, with all that it needs to run any number of times.
struct Task {
    enum class Kind { kKernel, kCopy, kFill, kHostFunction, kRecord, kWait, kReset };

    Kind kind;
    std::string name;
    // Inside a StreamWork, but for a host function. False if it failed, which it has reported.
    std::function<bool()> run;
    std::string arguments = {};  // The bytes that a kernel is given.
};

// Whether the stream's work goes into a graph, and does not run now.
OPSBUILD_EMU_API bool Defers(aclrtStream stream);
OPSBUILD_EMU_API aclError Defer(aclrtStream stream, Task task);
// This thread is running a graph's task.
OPSBUILD_EMU_API bool IsReplaying();
// For such a task, and memory that was the device's or pinned when it was captured. Reports it if it has been freed.
OPSBUILD_EMU_API bool IsStillAllocated(const void* address);

// These fail as CANN's calls do while a graph is captured. The first is for a copy or a fill that the host waits for.
OPSBUILD_EMU_API aclError NeedNoStrictCapture(const char* api, aclError code = ACL_ERROR_RT_CAPTURE_MODE_NOT_SUPPORT);
OPSBUILD_EMU_API aclError NeedUncapturedStream(const char* api, aclrtStream stream);
aclError NeedUncapturedDevice(const char* api);
aclError NeedUncapturedEvent(const char* api, aclrtEvent event);
// Any call that is given a live stream.
void NoteStreamUse(const char* api, aclrtStream stream);

// `isReusable` is for aclrtCreateEventExWithFlag.
void NoteEventCreated(aclrtEvent event, uint32_t flags, bool isReusable);
void NoteEventDestroyed(aclrtEvent event);
// Sets `isCaptured` if a graph takes this record, wait or reset, which then must not be done now.
aclError CaptureEventUse(const char* api, Task::Kind use, aclrtEvent event, aclrtStream stream, bool& isCaptured);
void UseEventNow(Task::Kind use, aclrtEvent event, StreamKey stream);
// An event has been recorded, for which replays may be waiting.
void ResumeReplays();

}  // namespace opsbuild::emu::acl
