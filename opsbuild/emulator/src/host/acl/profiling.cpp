// The profiler's calls, which are checked and change no result.
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <optional>
#include <set>
#include <string_view>
#include <thread>
#include <utility>

#include "acl/acl_prof.h"
#include "host/acl/state.h"

using namespace opsbuild::emu;
using namespace opsbuild::emu::acl;

struct aclprofConfig {
    aclprofAicoreMetrics metrics;
    uint64_t kinds;
};

namespace {

constexpr size_t kLongestPath = 4096;
constexpr size_t kLongestMessage = 127;

// DeviceWork protects it.
struct Profiler {
    bool isInitialized = false;
    bool hasExplained = false;
    std::set<const aclprofConfig*> configs;
    std::optional<aclprofConfig> running;
    uint32_t lastHandle = 0;
    std::set<void*> stamps;
    std::map<uint32_t, void*> ranges;
    std::map<std::thread::id, size_t> depths;
};

// Never destroyed: programs stop it from their own static destructors.
Profiler& profiler = *new Profiler;
thread_local bool isDescribingLaunch = false;

aclError NeedInitialized(const char* api) {
    return profiler.isInitialized ? ACL_SUCCESS : Fail(ACL_ERROR_PROF_NOT_RUN, "%s: call aclprofInit first", api);
}

aclError NeedConfig(const char* api, const aclprofConfig* config) {
    if (profiler.configs.count(config) != 0) return ACL_SUCCESS;
    return Fail(ACL_ERROR_INVALID_PARAM, "%s: not a live configuration", api);
}

aclError NeedMarks(const char* api) {
    if (profiler.running && (profiler.running->kinds & ACL_PROF_MSPROFTX) != 0) return ACL_SUCCESS;
    return Fail(ACL_ERROR_PROFILING_FAILURE, "%s: call aclprofStart with ACL_PROF_MSPROFTX first", api);
}

aclError NeedStamp(const char* api, void* stamp) {
    ACL_TRY(NeedMarks(api));
    if (profiler.stamps.count(stamp) != 0) return ACL_SUCCESS;
    return Fail(ACL_ERROR_PROFILING_FAILURE, "%s: not a live stamp", api);
}

aclError NeedMessage(const char* api, const char* message, size_t length) {
    if (message != nullptr && length <= kLongestMessage) return ACL_SUCCESS;
    return Fail(ACL_ERROR_PROFILING_FAILURE, "%s: the message is null, or has over %zu bytes", api, kLongestMessage);
}

void EndRun() {
    profiler.running.reset();
    profiler.stamps.clear();
    profiler.ranges.clear();
    profiler.depths.clear();
}

}  // namespace

aclError aclprofInit(const char* folder, size_t length) {
    ACL_NEED_POINTER(folder);
    if (length == 0 || length > kLongestPath || std::strlen(folder) != length) {
        return Fail(ACL_ERROR_INVALID_PARAM, "%s: the length must be the path's, from 1 to %zu", __func__,
                    kLongestPath);
    }
    const DeviceWork work;
    if (std::exchange(profiler.isInitialized, true))
        return Fail(ACL_ERROR_REPEAT_INITIALIZE, "%s: called twice", __func__);
    if (!std::exchange(profiler.hasExplained, true)) {
        std::fputs("opsbuild: CANN's profiler collects nothing on the emulator; `opsbuild profile` gives counts\n",
                   stderr);
    }
    return ACL_SUCCESS;
}

aclError aclprofFinalize() {
    const DeviceWork work;
    ACL_TRY(NeedInitialized(__func__));
    EndRun();
    profiler.isInitialized = false;
    return ACL_SUCCESS;
}

aclprofConfig* aclprofCreateConfig(uint32_t* devices, uint32_t deviceCount, aclprofAicoreMetrics metrics,
                                   const aclprofAicoreEvents* events, uint64_t kinds) {
    if (devices == nullptr || deviceCount != 1 || devices[0] != 0) {
        return Fail(ACL_ERROR_INVALID_PARAM, "%s: the emulator has only device 0", __func__), nullptr;
    }
    if (events != nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "%s: the events must be null", __func__), nullptr;
    const DeviceWork work;
    auto* const config = new aclprofConfig{metrics, kinds};
    profiler.configs.insert(config);
    return config;
}

aclError aclprofDestroyConfig(const aclprofConfig* config) {
    const DeviceWork work;
    ACL_TRY(NeedConfig(__func__, config));
    profiler.configs.erase(config);
    delete config;
    return ACL_SUCCESS;
}

aclError aclprofStart(const aclprofConfig* config) {
    const DeviceWork work;
    ACL_TRY(NeedConfig(__func__, config));
    ACL_TRY(NeedInitialized(__func__));
    if (profiler.running) return Fail(ACL_ERROR_PROF_ALREADY_RUN, "%s: call aclprofStop first", __func__);
    profiler.running = *config;
    return ACL_SUCCESS;
}

aclError aclprofStop(const aclprofConfig* config) {
    const DeviceWork work;
    ACL_TRY(NeedConfig(__func__, config));
    ACL_TRY(NeedInitialized(__func__));
    if (!profiler.running) return Fail(ACL_ERROR_PROF_NOT_RUN, "%s: call aclprofStart first", __func__);
    if (config->kinds != profiler.running->kinds || config->metrics != profiler.running->metrics) {
        return Fail(ACL_ERROR_INVALID_PROFILING_CONFIG, "%s: aclprofStart had another configuration", __func__);
    }
    EndRun();
    return ACL_SUCCESS;
}

void* aclprofCreateStamp() {
    const DeviceWork work;
    if (NeedMarks(__func__) != ACL_SUCCESS) return nullptr;
    return *profiler.stamps.insert(reinterpret_cast<void*>(uintptr_t{++profiler.lastHandle})).first;
}

void aclprofDestroyStamp(void* stamp) {
    const DeviceWork work;
    if (NeedStamp(__func__, stamp) == ACL_SUCCESS) profiler.stamps.erase(stamp);
}

aclError aclprofSetStampTraceMessage(void* stamp, const char* message, uint32_t length) {
    const DeviceWork work;
    ACL_TRY(NeedStamp(__func__, stamp));
    return NeedMessage(__func__, message, length);
}

aclError aclprofMark(void* stamp) {
    const DeviceWork work;
    return NeedStamp(__func__, stamp);
}

aclError aclprofMarkEx(const char* message, size_t length, aclrtStream stream) {
    const DeviceWork work;
    ACL_TRY(NeedMarks(__func__));
    ACL_TRY(NeedMessage(__func__, message, length));
    if (stream != nullptr && length != 0 && std::strlen(message) == length) return NeedStream(__func__, stream);
    return Fail(ACL_ERROR_PROFILING_FAILURE, "%s: it needs a stream, and a message with its exact length", __func__);
}

aclError aclprofPush(void* stamp) {
    const DeviceWork work;
    ACL_TRY(NeedStamp(__func__, stamp));
    ++profiler.depths[std::this_thread::get_id()];
    return ACL_SUCCESS;
}

aclError aclprofPop() {
    const DeviceWork work;
    ACL_TRY(NeedMarks(__func__));
    size_t& depth = profiler.depths[std::this_thread::get_id()];
    if (depth == 0) return Fail(ACL_ERROR_PROFILING_FAILURE, "%s: this thread has no open aclprofPush", __func__);
    --depth;
    return ACL_SUCCESS;
}

aclError aclprofRangeStart(void* stamp, uint32_t* range) {
    ACL_NEED_POINTER(range);
    const DeviceWork work;
    ACL_TRY(NeedStamp(__func__, stamp));
    profiler.ranges[*range = ++profiler.lastHandle] = stamp;
    return ACL_SUCCESS;
}

aclError aclprofRangeStop(uint32_t range) {
    const DeviceWork work;
    const auto entry = profiler.ranges.extract(range);
    if (!entry) return Fail(ACL_ERROR_PROFILING_FAILURE, "%s: not an open range", __func__);
    return NeedStamp(__func__, entry.mapped());
}

uint64_t aclprofStr2Id(const char* text) {
    if (text == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "%s: the text is null", __func__), UINT64_MAX;
    return std::hash<std::string_view>()(text) >> 1;
}

aclError aclprofRangePushEx(aclprofEventAttributes* attributes) {
    ACL_NEED_POINTER(attributes);
    if (attributes->messageType != ACL_PROF_MESSAGE_TYPE_TENSOR_INFO) {
        return Fail(ACL_ERROR_PROFILING_FAILURE, "%s: unknown message type %u", __func__, attributes->messageType);
    }
    const aclprofTensorInfo* const tensorInfo = attributes->message.tensorInfo;
    ACL_NEED_POINTER(tensorInfo);
    if (tensorInfo->tensorNum != 0) ACL_NEED_POINTER(tensorInfo->tensors);
    const auto isBad = [](const aclprofTensor& tensor) {
        return tensor.type > 1 || tensor.shapeDim > ACL_PROF_TENSOR_DATA_SHAPE_LEN;
    };
    if (std::any_of(tensorInfo->tensors, tensorInfo->tensors + tensorInfo->tensorNum, isBad)) {
        return Fail(ACL_ERROR_INVALID_PARAM, "%s: a tensor's type must be 0 or 1, and its rank at most 8", __func__);
    }
    ACL_TRY(NeedStream(__func__, tensorInfo->stream));
    isDescribingLaunch = true;
    return ACL_SUCCESS;
}

aclError aclprofRangePop() {
    if (std::exchange(isDescribingLaunch, false)) return ACL_SUCCESS;
    return Fail(ACL_ERROR_INVALID_PARAM, "%s: call aclprofRangePushEx first", __func__);
}
