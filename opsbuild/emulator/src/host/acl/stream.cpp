// Streams and events. Work has finished by the time that it is queued, so waiting only tells the
// checker what the program may rely on, and collects faults.
#include <time.h>

#include <atomic>
#include <cstdio>

#include "host/acl/capture.h"
#include "opsbuild_emu/acl_errors.h"

using namespace opsbuild::emu;
using namespace opsbuild::emu::acl;

namespace {

// Handles are never reused, so one that was destroyed stays invalid. Being odd, none equals an allocation.
aclError Create(const char* api, Kind kind, void** handle) {
    static std::atomic<uintptr_t> next{0x1001};
    ACL_TRY(NeedContext(api));
    *handle = reinterpret_cast<void*>(next += 2);
    Remember(kind, *handle);
    return ACL_SUCCESS;
}

aclError NeedEvent(const char* api, aclrtEvent event, uint64_t* recordedAt = nullptr) {
    ACL_TRY(NeedOwnProcess(api));
    if (Recall(Kind::kEvent, event, recordedAt)) return ACL_SUCCESS;
    return Fail(ACL_ERROR_INVALID_PARAM, "%s: not a live event", api);
}

aclError CreateEvent(const char* api, aclrtEvent* event, uint32_t flags, bool isReusable) {
    if (event == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "%s: event is null", api);
    ACL_TRY(Create(api, Kind::kEvent, event));
    NoteEventCreated(*event, flags, isReusable);
    return ACL_SUCCESS;
}

// For the calls with which the host asks about an event or a stream, or waits for it.
aclError NeedEventForHost(const char* api, aclrtEvent event, uint64_t* recordedAt = nullptr) {
    ACL_TRY(NeedEvent(api, event, recordedAt));
    return NeedUncapturedEvent(api, event);
}

aclError NeedStreamForHost(const char* api, aclrtStream stream) {
    ACL_TRY(NeedStream(api, stream));
    return NeedUncapturedStream(api, stream);
}

aclError UseEvent(const char* api, Task::Kind use, aclrtEvent event, aclrtStream stream) {
    ACL_TRY(NeedEvent(api, event));
    ACL_TRY(NeedStream(api, stream));
    bool isCaptured = false;
    ACL_TRY(CaptureEventUse(api, use, event, stream, isCaptured));
    if (isCaptured) return ACL_SUCCESS;
    UseEventNow(use, event, KeyOf(stream));
    if (use == Task::Kind::kRecord) ResumeReplays();
    return ACL_SUCCESS;
}

aclError StatusOf(int fault) {
    return fault == 0 ? ACL_SUCCESS : SetRecentError(fault, "a kernel failed; the emulator's report is on stderr");
}

uint64_t Nanoseconds() {
    timespec now{};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1'000'000'000ULL + now.tv_nsec;
}

}  // namespace

aclError opsbuild::emu::acl::NeedStream(const char* api, aclrtStream stream) {
    ACL_TRY(stream == nullptr ? NeedContext(api) : NeedOwnProcess(api));
    if (stream != nullptr && !Recall(Kind::kStream, stream)) {
        return Fail(ACL_ERROR_RT_STREAM_CONTEXT, "%s: not a live stream", api);
    }
    NoteStreamUse(api, stream);
    return ACL_SUCCESS;
}

void opsbuild::emu::acl::UseEventNow(Task::Kind use, aclrtEvent event, StreamKey stream) {
    if (use == Task::Kind::kWait) return QueueWaitForEvent(stream, event);
    Remember(Kind::kEvent, event, use == Task::Kind::kRecord ? Nanoseconds() : 0);
    use == Task::Kind::kRecord ? RecordEvent(event, stream) : ForgetEvent(event);
}

aclError aclrtSynchronizeDevice() {
    ACL_TRY(NeedContext(__func__));
    ACL_TRY(NeedUncapturedDevice(__func__));
    WaitForAllStreams();
    return StatusOf(TakeAnyFault());
}

aclError aclrtSynchronizeDeviceWithTimeout(int32_t) { return aclrtSynchronizeDevice(); }

aclError aclrtCreateStream(aclrtStream* stream) {
    ACL_NEED_POINTER(stream);
    return Create(__func__, Kind::kStream, stream);
}

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t, uint32_t) { return aclrtCreateStream(stream); }

aclError aclrtDestroyStream(aclrtStream stream) {
    ACL_NEED_POINTER(stream);
    ACL_TRY(NeedStreamForHost(__func__, stream));
    WaitForStream(stream);
    return aclrtDestroyStreamForce(stream);
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
    ACL_NEED_POINTER(stream);
    ACL_TRY(NeedStreamForHost(__func__, stream));
    Forget(Kind::kStream, stream);
    ForgetStream(stream);
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeStream(aclrtStream stream) {
    ACL_TRY(NeedStreamForHost(__func__, stream));
    WaitForStream(KeyOf(stream));
    return StatusOf(TakeFaultOfStream(KeyOf(stream)));
}

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t) { return aclrtSynchronizeStream(stream); }

aclError aclrtSetStreamFailureMode(aclrtStream stream, uint64_t mode) {
    if (mode > ACL_STOP_ON_FAILURE) return Fail(ACL_ERROR_INVALID_PARAM, "aclrtSetStreamFailureMode: unknown mode");
    return NeedStream(__func__, stream);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* streamStatus) {
    ACL_NEED_POINTER(streamStatus);
    ACL_TRY(NeedStreamForHost(__func__, stream));
    WaitForStream(KeyOf(stream));
    *streamStatus = ACL_STREAM_STATUS_COMPLETE;
    return ACL_SUCCESS;
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
    return UseEvent(__func__, Task::Kind::kWait, event, stream);
}

aclError aclrtLaunchHostFunc(aclrtStream stream, aclrtHostFunc function, void* userData) {
    ACL_NEED_POINTER(function);
    ACL_TRY(NeedStream(__func__, stream));
    if (Defers(stream))
        return Defer(stream, {Task::Kind::kHostFunction, __func__, [=] { return function(userData), true; }});
    // The function may tell any other thread that the stream has come this far.
    WaitForStream(KeyOf(stream));
    function(userData);
    return ACL_SUCCESS;
}

aclError aclrtLaunchCallback(aclrtCallback function, void* userData, aclrtCallbackBlockType, aclrtStream stream) {
    return aclrtLaunchHostFunc(stream, function, userData);
}

aclError aclrtCreateEvent(aclrtEvent* event) { return CreateEvent(__func__, event, 0, false); }
aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t flags) {
    return CreateEvent(__func__, event, flags, false);
}
aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t flags) {
    return CreateEvent(__func__, event, flags, true);
}

aclError aclrtDestroyEvent(aclrtEvent event) {
    ACL_TRY(NeedEvent(__func__, event));
    Forget(Kind::kEvent, event);
    NoteEventDestroyed(event);
    ForgetEvent(event);
    return ACL_SUCCESS;
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
    return UseEvent(__func__, Task::Kind::kRecord, event, stream);
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
    return UseEvent(__func__, Task::Kind::kReset, event, stream);
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* eventStatus) {
    ACL_NEED_POINTER(eventStatus);
    uint64_t recordedAt = 0;
    ACL_TRY(NeedEventForHost(__func__, event, &recordedAt));
    WaitForEvent(event);
    *eventStatus = recordedAt != 0 ? ACL_EVENT_RECORDED_STATUS_COMPLETE : ACL_EVENT_RECORDED_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* eventStatus) {
    ACL_NEED_POINTER(eventStatus);
    uint64_t recordedAt = 0;
    ACL_TRY(NeedEventForHost(__func__, event, &recordedAt));
    WaitForEvent(event);
    *eventStatus = recordedAt != 0 ? ACL_EVENT_STATUS_COMPLETE : ACL_EVENT_STATUS_NOT_READY;
    return ACL_SUCCESS;
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
    ACL_TRY(NeedEventForHost(__func__, event));
    WaitForEvent(event);
    return StatusOf(TakeFaultBeforeEvent(event));
}

aclError aclrtSynchronizeEventWithTimeout(aclrtEvent event, int32_t) { return aclrtSynchronizeEvent(event); }

aclError aclrtEventElapsedTime(float* milliseconds, aclrtEvent start, aclrtEvent end) {
    ACL_NEED_POINTER(milliseconds);
    uint64_t from = 0;
    uint64_t to = 0;
    ACL_TRY(NeedEventForHost(__func__, start, &from));
    ACL_TRY(NeedEventForHost(__func__, end, &to));
    if (from == 0 || to == 0) {
        return Fail(ACL_ERROR_RT_EVENT_TIMESTAMP_INVALID, "aclrtEventElapsedTime: record both events first");
    }
    static std::atomic<bool> explained{false};
    if (!explained.exchange(true)) {
        std::fputs("opsbuild: aclrtEventElapsedTime measures the CPU emulator, not a device\n", stderr);
    }
    *milliseconds = static_cast<float>(static_cast<int64_t>(to - from)) / 1e6F;
    return ACL_SUCCESS;
}
