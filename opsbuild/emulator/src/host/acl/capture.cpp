// Capturing streams into graphs, and updating their tasks. The status codes are those of CANN's runtime.
#include <algorithm>
#include <atomic>
#include <optional>
#include <utility>

#include "host/acl/graph.h"
#include "machine/findings.h"
#include "machine/freed_addresses.h"
#include "machine/sites.h"
#include "opsbuild_emu/spec/rules/host.h"

using namespace opsbuild::emu;
using namespace opsbuild::emu::acl;

namespace {

struct Place {
    Graph* graph;
    size_t index;  // Of a stream's lane, or of an event's last record.
};

struct EventFacts {
    uint32_t flags;
    bool isReusable;
    std::optional<Place> captured;
};

struct Update {
    std::shared_ptr<Graph> graph;
    const void* group;
    std::vector<size_t> nodes;
    size_t done = 0;
};

// DeviceWork protects it.
struct Captures {
    std::map<aclmdlRI, std::shared_ptr<Graph>> graphs;
    std::map<aclrtStream, Place> streams;
    std::map<aclrtEvent, EventFacts> events;
    std::map<aclrtStream, Update> updates;
    uint32_t begun = 0;
};

// Never destroyed: programs destroy graphs from their own static destructors.
Captures& TheCaptures() {
    static Captures& captures = *new Captures;
    return captures;
}

// Spares the lock to programs that have no graphs.
std::atomic<bool> anyGraph{false};
thread_local aclmdlRICaptureMode threadsMode = ACL_MODEL_RI_CAPTURE_MODE_GLOBAL;

aclmdlRI HandleOf(const Graph& graph) { return reinterpret_cast<aclmdlRI>(uintptr_t{graph.id} * 2 + 1); }

const Place* CaptureOf(aclrtStream stream) {
    const auto found = TheCaptures().streams.find(stream);
    return found != TheCaptures().streams.end() ? &found->second : nullptr;
}

aclError NeedMode(const char* api, aclmdlRICaptureMode mode) {
    if (static_cast<uint32_t>(mode) <= ACL_MODEL_RI_CAPTURE_MODE_RELAXED) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: unknown mode %d", api, mode);
}

aclError NeedCreatedStream(const char* api, aclrtStream stream) {
    if (stream != nullptr) return NeedStream(api, stream);
    return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: the default stream cannot be captured; create one", api);
}

aclError NeedCapturedStream(const char* api, aclrtStream stream) {
    ACL_TRY(NeedCreatedStream(api, stream));
    if (CaptureOf(stream) != nullptr) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_STREAM_NOT_CAPTURED, "%s: the stream is not being captured", api);
}

Node NodeOf(Task task, size_t lane) {
    return {std::move(task), lane, HostSite(), UsesTaskQueue(), TaskQueueEmptyings()};
}

aclError Append(aclrtStream stream, Task task) {
    const auto [graph, lane] = *CaptureOf(stream);
    if (graph->openGroupsStream != nullptr && graph->openGroupsStream != stream) {
        graph->status = ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED;
        return Fail(ACL_ERROR_STREAM_TASK_GROUP_INTR, "%s: another stream of this capture has an open task group",
                    task.name.c_str());
    }
    graph->lanes[lane].lastNode = graph->nodes.size();
    graph->nodes.push_back(NodeOf(std::move(task), lane));
    if (graph->openGroupsStream != nullptr) graph->nodes.back().group = graph->groups.back();
    return ACL_SUCCESS;
}

aclError Replace(aclrtStream stream, Update& update, Task task) {
    if (update.done == update.nodes.size()) {
        return Fail(ACL_ERROR_RT_INTERNAL_ERROR, "%s: the task group that is being updated has only %zu tasks",
                    task.name.c_str(), update.nodes.size());
    }
    Node& node = update.graph->nodes[update.nodes[update.done]];
    if (task.kind != Task::Kind::kKernel || node.task.kind != Task::Kind::kKernel) {
        return Fail(ACL_ERROR_RT_TASK_TYPE_NOT_SUPPORT, "%s cannot replace %s: only kernels can be updated",
                    task.name.c_str(), node.task.name.c_str());
    }
    ++update.done;
    node.task = std::move(task);
    node.site = HostSite();
    const StreamWork work(stream, "an update");
    NoteUse(update.group, 1, Use::kWrite);
    return ACL_SUCCESS;
}

aclError CaptureWait(const char* api, const EventFacts& facts, aclrtStream stream) {
    const auto [graph, record] = *facts.captured;
    if (stream == nullptr) {
        return Fail(ACL_ERROR_RT_STREAM_CAPTURE_IMPLICIT, "%s: the default stream cannot join a capture", api);
    }
    if (CaptureOf(stream) == nullptr) {
        TheCaptures().streams[stream] = {graph, graph->lanes.size()};
        graph->lanes.push_back({stream});
    } else if (Graph* const own = CaptureOf(stream)->graph; own != graph) {
        own->status = graph->status = ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED;
        return Fail(ACL_ERROR_STREAM_CAPTURE_CONFLICT, "%s: the event was recorded in another capture", api);
    }
    ACL_TRY(Append(stream, {Task::Kind::kWait, api, {}}));
    graph->nodes.back().record = record;
    graph->nodes[record].isAwaited |= graph->nodes[record].lane != graph->nodes.back().lane;
    return ACL_SUCCESS;
}

aclError CheckWhole(const char* api, const Graph& graph) {
    if (graph.thread != std::this_thread::get_id() && graph.mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED) {
        return Fail(ACL_ERROR_RT_STREAM_CAPTURE_WRONG_THREAD, "%s: another thread began this capture", api);
    }
    if (graph.status == ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED) {
        return Fail(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "%s: an earlier error has spoilt this capture", api);
    }
    if (graph.openGroupsStream != nullptr) {
        return Fail(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "%s: a task group is still open", api);
    }
    // A wait comes after its record, so a chain of them can only end in the first lane.
    const auto returns = [&](const Lane& lane) { return graph.nodes[lane.lastNode].isAwaited; };
    if (std::all_of(graph.lanes.begin() + 1, graph.lanes.end(), returns)) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_STREAM_UNJOINED,
                "%s: a stream that joined the capture must end with an event that another of its streams waits for",
                api);
}

template <typename Map, typename Test>
void EraseIf(Map& map, Test test) {
    for (auto at = map.begin(); at != map.end();) at = test(at->second) ? map.erase(at) : std::next(at);
}

}  // namespace

namespace opsbuild::emu::acl {

std::map<aclmdlRI, std::shared_ptr<Graph>>& LiveGraphs() { return TheCaptures().graphs; }

aclError NeedGraph(const char* api, aclmdlRI handle, std::shared_ptr<Graph>& graph) {
    ACL_TRY(NeedOwnProcess(api));
    const auto found = LiveGraphs().find(handle);
    if (found == LiveGraphs().end()) return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: not a live graph", api);
    graph = found->second;
    return ACL_SUCCESS;
}

aclError NeedWholeGraph(const char* api, aclmdlRI handle, std::shared_ptr<Graph>& graph) {
    ACL_TRY(NeedGraph(api, handle, graph));
    if (graph->status == ACL_MODEL_RI_CAPTURE_STATUS_NONE) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_MODEL_CAPTURED, "%s: call aclmdlRICaptureEnd first", api);
}

void Discard(aclmdlRI handle) {
    const std::shared_ptr<Graph> graph = LiveGraphs().extract(handle).mapped();
    EraseIf(TheCaptures().updates, [&](const Update& update) { return update.graph == graph; });
    for (void* const group : graph->groups) FreeGlobal(group);
    anyGraph = !LiveGraphs().empty();
    KeepFreedAddresses(anyGraph);
}

bool Defers(aclrtStream stream) {
    if (!anyGraph) return false;
    const DeviceWork work;
    return CaptureOf(stream) != nullptr || TheCaptures().updates.count(stream) != 0;
}

aclError Defer(aclrtStream stream, Task task) {
    const DeviceWork work;
    const auto update = TheCaptures().updates.find(stream);
    if (update != TheCaptures().updates.end()) return Replace(stream, update->second, std::move(task));
    ACL_TRY(NeedCapturedStream(task.name.c_str(), stream));
    return Append(stream, std::move(task));
}

aclError NeedNoStrictCapture(const char* api, aclError code) {
    if (!anyGraph || threadsMode == ACL_MODEL_RI_CAPTURE_MODE_RELAXED) return ACL_SUCCESS;
    const DeviceWork work;
    for (const auto& entry : TheCaptures().streams) {
        const Graph& graph = *entry.second.graph;
        const bool forbids = graph.thread == std::this_thread::get_id()
                                 ? graph.mode != ACL_MODEL_RI_CAPTURE_MODE_RELAXED
                                 : graph.mode == ACL_MODEL_RI_CAPTURE_MODE_GLOBAL && threadsMode == graph.mode;
        if (forbids) return Fail(code, "%s: the host cannot wait for it during a capture, unless in relaxed mode", api);
    }
    return ACL_SUCCESS;
}

aclError NeedUncapturedStream(const char* api, aclrtStream stream) {
    if (!anyGraph) return ACL_SUCCESS;
    const DeviceWork work;
    if (CaptureOf(stream) == nullptr) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_STREAM_CAPTURED, "%s: not allowed while the stream is being captured", api);
}

aclError NeedUncapturedDevice(const char* api) {
    if (!anyGraph) return ACL_SUCCESS;
    RefuseHeldStream(api, kNoStream);
    const DeviceWork work;
    if (TheCaptures().streams.empty()) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_STREAM_CAPTURED, "%s: not allowed while a stream is being captured", api);
}

aclError NeedUncapturedEvent(const char* api, aclrtEvent event) {
    if (!anyGraph) return ACL_SUCCESS;
    const DeviceWork work;
    if (!TheCaptures().events.at(event).captured) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_EVENT_CAPTURED, "%s: the event was recorded in a capture that has not ended", api);
}

void NoteStreamUse(const char* api, aclrtStream stream) {
    if (!anyGraph) return;
    RefuseHeldStream(api, KeyOf(stream));
    if (stream != nullptr || !Checking()) return;
    const DeviceWork work;
    const auto isOwn = [](const auto& entry) { return entry.second.graph->thread == std::this_thread::get_id(); };
    if (std::none_of(TheCaptures().streams.begin(), TheCaptures().streams.end(), isOwn)) return;
    ReportHostMistake(rules::kUncapturedWork, Format("%s uses the default stream while a graph is captured", api),
                      "Pass the stream that is being captured, or do this before the capture.");
}

void NoteEventCreated(aclrtEvent event, uint32_t flags, bool isReusable) {
    const DeviceWork work;
    TheCaptures().events[event] = {flags, isReusable, {}};
}

void NoteEventDestroyed(aclrtEvent event) {
    const DeviceWork work;
    TheCaptures().events.erase(event);
}

aclError CaptureEventUse(const char* api, Task::Kind use, aclrtEvent event, aclrtStream stream, bool& isCaptured) {
    isCaptured = false;
    if (!anyGraph) return ACL_SUCCESS;
    const DeviceWork work;
    EventFacts& facts = TheCaptures().events.at(event);
    if (use == Task::Kind::kWait && facts.captured) return isCaptured = true, CaptureWait(api, facts, stream);
    if (CaptureOf(stream) == nullptr) {
        if (use == Task::Kind::kRecord) facts.captured.reset();
        return ACL_SUCCESS;
    }
    isCaptured = true;
    Graph* const graph = CaptureOf(stream)->graph;
    if (facts.flags == ACL_EVENT_EXTERNAL) {
        ACL_TRY(Append(stream, {use, api, {}}));
        graph->nodes.back().external = event;
        return ACL_SUCCESS;
    }
    if (!facts.isReusable || use == Task::Kind::kReset) {
        return Fail(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "%s: in a capture, the event must be %s", api,
                    use == Task::Kind::kReset ? "an external one" : "from aclrtCreateEventExWithFlag");
    }
    if (use == Task::Kind::kWait) {
        uint64_t recordedAt = 0;
        if (Recall(Kind::kEvent, event, &recordedAt) && recordedAt == 0) return ACL_SUCCESS;
        return Fail(ACL_ERROR_RT_CAPTURE_DEPENDENCY, "%s: the event was recorded outside this capture", api);
    }
    // CANN drops the record of an event that no stream can wait for.
    if ((facts.flags & ACL_EVENT_SYNC) == 0) return ACL_SUCCESS;
    ACL_TRY(Append(stream, {use, api, {}}));
    facts.captured = Place{graph, graph->nodes.size() - 1};
    return ACL_SUCCESS;
}

}  // namespace opsbuild::emu::acl

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
    const DeviceWork work;
    ACL_TRY(NeedCreatedStream(__func__, stream));
    ACL_TRY(NeedMode(__func__, mode));
    ACL_TRY(NeedUncapturedStream(__func__, stream));
    const auto graph = std::make_shared<Graph>();
    graph->id = ++TheCaptures().begun;
    graph->mode = mode;
    graph->thread = std::this_thread::get_id();
    graph->lanes.push_back({stream});
    LiveGraphs()[HandleOf(*graph)] = graph;
    TheCaptures().streams[stream] = {graph.get(), 0};
    KeepFreedAddresses(anyGraph = true);
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* graph) {
    if (status == nullptr && graph == nullptr) {
        return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: both results are null", __func__);
    }
    if (!Recall(Kind::kStream, stream)) return NeedCreatedStream(__func__, stream);
    const DeviceWork work;
    const Place* const place = CaptureOf(stream);
    if (status != nullptr) *status = place != nullptr ? place->graph->status : ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    if (graph != nullptr) *graph = place != nullptr ? HandleOf(*place->graph) : nullptr;
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode) {
    ACL_NEED_POINTER(mode);
    ACL_TRY(NeedMode(__func__, *mode));
    std::swap(*mode, threadsMode);
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* handle) {
    ACL_NEED_POINTER(handle);
    *handle = nullptr;
    const DeviceWork work;
    ACL_TRY(NeedCapturedStream(__func__, stream));
    const Place place = *CaptureOf(stream);
    Graph& graph = *place.graph;
    if (place.index != 0) {
        return Fail(ACL_ERROR_RT_STREAM_CAPTURE_UNMATCHED, "%s: another stream began this capture", __func__);
    }
    EraseIf(TheCaptures().streams, [&](const Place& each) { return each.graph == &graph; });
    for (auto& entry : TheCaptures().events) {
        if (entry.second.captured && entry.second.captured->graph == &graph) entry.second.captured.reset();
    }
    if (const aclError status = CheckWhole(__func__, graph)) return Discard(HandleOf(graph)), status;
    graph.status = ACL_MODEL_RI_CAPTURE_STATUS_NONE;
    *handle = HandleOf(graph);
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureTaskGrpBegin(aclrtStream stream) {
    const DeviceWork work;
    ACL_TRY(NeedCapturedStream(__func__, stream));
    Graph& graph = *CaptureOf(stream)->graph;
    if (graph.openGroupsStream != nullptr) {
        return Fail(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "%s: a task group is already open", __func__);
    }
    graph.openGroupsStream = stream;
    NameGlobal(graph.groups.emplace_back(AllocateGlobal(1)), "a graph's task group");
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureTaskGrpEnd(aclrtStream stream, aclrtTaskGrp* group) {
    ACL_NEED_POINTER(group);
    *group = nullptr;
    const DeviceWork work;
    ACL_TRY(NeedCapturedStream(__func__, stream));
    Graph& graph = *CaptureOf(stream)->graph;
    if (graph.openGroupsStream != stream) {
        return Fail(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "%s: this stream has no open task group", __func__);
    }
    graph.openGroupsStream = nullptr;
    if (graph.status == ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED) {
        return Fail(ACL_ERROR_RT_STREAM_CAPTURE_INVALIDATED, "%s: an earlier error has spoilt this capture", __func__);
    }
    *group = graph.groups.back();
    return ACL_SUCCESS;
}

aclError aclmdlRICaptureTaskUpdateBegin(aclrtStream stream, aclrtTaskGrp group) {
    const DeviceWork work;
    ACL_TRY(NeedCreatedStream(__func__, stream));
    ACL_TRY(NeedUncapturedStream(__func__, stream));
    for (const auto& [other, update] : TheCaptures().updates) {
        if (other != stream && update.group != group) continue;
        return Fail(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "%s: the stream or the group is already in an update",
                    __func__);
    }
    for (const auto& [handle, graph] : LiveGraphs()) {
        if (std::count(graph->groups.begin(), graph->groups.end(), group) == 0) continue;
        Update& update = TheCaptures().updates[stream] = {graph, group, {}};
        for (size_t at = 0; at < graph->nodes.size(); ++at) {
            if (graph->nodes[at].group == group) update.nodes.push_back(at);
        }
        return ACL_SUCCESS;
    }
    return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: not a task group of a live graph", __func__);
}

aclError aclmdlRICaptureTaskUpdateEnd(aclrtStream stream) {
    const DeviceWork work;
    ACL_TRY(NeedCreatedStream(__func__, stream));
    ACL_TRY(NeedUncapturedStream(__func__, stream));
    const auto entry = TheCaptures().updates.extract(stream);
    if (!entry) return Fail(ACL_ERROR_STREAM_TASK_GROUP_STATUS, "%s: the stream is in no update", __func__);
    const Update& update = entry.mapped();
    if (update.done == update.nodes.size()) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_INTERNAL_ERROR, "%s: %zu of the group's %zu tasks were updated", __func__, update.done,
                update.nodes.size());
}
