// Running and destroying captured graphs. Tasks run in the order of their capture, and the checker sees each lane as a
// stream.
#include <algorithm>
#include <list>
#include <optional>
#include <utility>

#include "host/acl/graph.h"
#include "machine/findings.h"
#include "machine/freed_addresses.h"
#include "machine/global_memory.h"
#include "machine/pinned_memory.h"
#include "machine/sites.h"
#include "opsbuild_emu/framework.h"
#include "opsbuild_emu/spec/rules/host.h"

using namespace opsbuild::emu;
using namespace opsbuild::emu::acl;

namespace {

struct Replay {
    std::shared_ptr<Graph> graph;
    StreamKey stream;
    size_t next = 0;

    StreamKey KeyOfLane(size_t lane) const { return lane == 0 ? stream : &graph->lanes[lane]; }
};

// Those that wait for an external event. DeviceWork protects it.
std::list<Replay>& held = *new std::list<Replay>;
thread_local const Node* running = nullptr;

bool IsReady(const Node& node) {
    uint64_t recordedAt = 0;
    return node.task.kind != Task::Kind::kWait || !Recall(Kind::kEvent, node.external, &recordedAt) || recordedAt != 0;
}

void ReportFreed(const char* what) {
    Record(rules::kReplayFreed, Culprit{"", "", 0},
           Format("in a graph, %s uses %s since the capture", running->task.name.c_str(), what), kReplayFreedFix,
           HostSite(), running->site);
    PrintFindings();
}

bool UseExternalEvent(const Node& node, StreamKey stream) {
    if (!Recall(Kind::kEvent, node.external)) {
        const DeviceWork work;
        return ReportFreed("an event that has been destroyed"), false;
    }
    UseEventNow(node.task.kind, node.external, stream);
    return true;
}

// The address of a record's node stands for its event.
bool RunNode(const Replay& replay, const Node& node) {
    const StreamKey stream = replay.KeyOfLane(node.lane);
    if (node.external != nullptr) return UseExternalEvent(node, stream);
    if (node.task.kind == Task::Kind::kRecord) return RecordEvent(&replay.graph->nodes[replay.next], stream), true;
    if (node.task.kind == Task::Kind::kWait) return QueueWaitForEvent(stream, &replay.graph->nodes[node.record]), true;
    if (node.task.kind == Task::Kind::kHostFunction) return WaitForStream(stream), node.task.run();
    const StreamWork work(stream, node.task.name.c_str(), node.site);
    if (node.group != nullptr) NoteUse(node.group, 1, Use::kRead);
    return node.task.run();
}

void Finish(const Replay& replay, bool succeeded) {
    int fault = 0;
    for (const Lane& lane : replay.graph->lanes) fault = std::max(fault, TakeFaultOfStream(&lane));
    FailStream(replay.stream, succeeded ? fault : ACL_ERROR_RT_MODEL_EXECUTE);
    RecordEvent(replay.graph.get(), replay.stream);
    SettleTaskQueue();
}

// A copy, as another thread may update it. None if the replay must wait.
std::optional<Node> NextNode(const Replay& replay) {
    const DeviceWork work;
    if (IsReady(replay.graph->nodes[replay.next])) return replay.graph->nodes[replay.next];
    held.push_back(replay);
    return {};
}

std::optional<Replay> TakeReadyReplay() {
    const DeviceWork work;
    const auto isReady = [](const Replay& replay) { return IsReady(replay.graph->nodes[replay.next]); };
    const auto found = std::find_if(held.begin(), held.end(), isReady);
    if (found == held.end()) return {};
    const Replay replay = *found;
    held.erase(found);
    return replay;
}

void Run(Replay replay) {
    const std::deque<Node>& nodes = replay.graph->nodes;
    for (; replay.next < nodes.size(); ++replay.next) {
        const std::optional<Node> next = NextNode(replay);
        if (!next) return;
        const Node& node = *next;
        // The task queue decided the order in which the tasks were captured.
        if (replay.next != 0 && node.taskQueueEmptyings != nodes[replay.next - 1].taskQueueEmptyings) SettleTaskQueue();
        const bool usedTaskQueue = UseTaskQueue(node.usedTaskQueue);
        const Node* const outer = std::exchange(running, &node);
        const bool succeeded = RunNode(replay, node);
        running = outer;
        UseTaskQueue(usedTaskQueue);
        if (!succeeded) break;
    }
    Finish(replay, replay.next == nodes.size());
}

}  // namespace

namespace opsbuild::emu::acl {

bool IsReplaying() { return running != nullptr; }

bool IsStillAllocated(const void* address) {
    if (FindPadded(address).start != nullptr || FindPinned(address).start != nullptr) return true;
    return ReportFreed("memory that has been freed"), false;
}

void ResumeReplays() {
    while (const std::optional<Replay> replay = TakeReadyReplay()) Run(*replay);
}

void RefuseHeldStream(const char* api, StreamKey stream) {
    const DeviceWork work;
    const auto holds = [&](const Replay& replay) { return stream == kNoStream || replay.stream == stream; };
    if (std::none_of(held.begin(), held.end(), holds)) return;
    Unsupported(api, "behind a replay that still waits for an external event; record that event first");
}

}  // namespace opsbuild::emu::acl

aclError aclmdlRIExecuteAsync(aclmdlRI handle, aclrtStream stream) {
    ACL_TRY(NeedStream(__func__, stream));
    ACL_TRY(NeedUncapturedStream(__func__, stream));
    std::shared_ptr<Graph> graph;
    {
        const DeviceWork work;
        ACL_TRY(NeedWholeGraph(__func__, handle, graph));
    }
    Run({graph, KeyOf(stream)});
    ResumeReplays();
    return ACL_SUCCESS;
}

aclError aclmdlRIDestroy(aclmdlRI handle) {
    std::shared_ptr<Graph> graph;
    {
        const DeviceWork work;
        ACL_TRY(NeedWholeGraph(__func__, handle, graph));
        if (std::any_of(held.begin(), held.end(), [&](const Replay& replay) { return replay.graph == graph; })) {
            return Fail(ACL_ERROR_RT_MODEL_RUNNING, "%s: a replay still waits for an external event", __func__);
        }
        Discard(handle);
    }
    WaitForEvent(graph.get());  // As CANN waits for the last replay.
    ForgetEvent(graph.get());
    for (const Node& node : graph->nodes) ForgetEvent(&node);
    for (const Lane& lane : graph->lanes) ForgetStream(&lane);
    for (const auto& [function, userData] : graph->destroyCallbacks) function(userData);
    return ACL_SUCCESS;
}

aclError aclmdlRIDestroyRegisterCallback(aclmdlRI handle, aclrtCallback function, void* userData) {
    ACL_NEED_POINTER(function);
    const DeviceWork work;
    std::shared_ptr<Graph> graph;
    ACL_TRY(NeedGraph(__func__, handle, graph));
    for (const auto& callback : graph->destroyCallbacks) {
        if (callback.first == function) return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: it has this function", __func__);
    }
    graph->destroyCallbacks.emplace_back(function, userData);
    return ACL_SUCCESS;
}

aclError aclmdlRIDestroyUnregisterCallback(aclmdlRI handle, aclrtCallback function) {
    const DeviceWork work;
    std::shared_ptr<Graph> graph;
    ACL_TRY(NeedGraph(__func__, handle, graph));
    auto& callbacks = graph->destroyCallbacks;
    const auto found = std::find_if(callbacks.begin(), callbacks.end(), [&](auto& it) { return it.first == function; });
    if (found == callbacks.end()) return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: it lacks this function", __func__);
    callbacks.erase(found);
    return ACL_SUCCESS;
}
