// A captured graph, as capture.cpp builds it and replay.cpp runs it.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <thread>
#include <vector>

#include "host/acl/capture.h"

namespace opsbuild::emu::acl {

struct Node {
    Task task;
    size_t lane;
    Site site;
    bool usedTaskQueue;
    uint64_t taskQueueEmptyings;
    aclrtEvent external = nullptr;  // A record, a wait or a reset of this, and not of the graph's own event.
    size_t record = 0;              // The node that a wait follows.
    bool isAwaited = false;
    const void* group = nullptr;
};

// What one stream gave to the graph. Its address is its key as a stream, in a replay.
struct Lane {
    aclrtStream source;
    size_t lastNode = 0;
};

struct Graph {
    uint32_t id;
    aclmdlRICaptureMode mode;
    std::thread::id thread;
    aclmdlRICaptureStatus status = ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE;  // NONE once the capture has ended.
    std::deque<Lane> lanes;                                             // The first began the capture.
    std::deque<Node> nodes;
    // Each is a byte of global memory that an update writes and a replay reads, so the checker sees them race.
    std::vector<void*> groups;
    aclrtStream openGroupsStream = nullptr;
    std::string name;
    std::vector<std::pair<aclrtCallback, void*>> destroyCallbacks;
};

// DeviceWork protects the graphs. Their handles are never reused.
std::map<aclmdlRI, std::shared_ptr<Graph>>& LiveGraphs();
aclError NeedGraph(const char* api, aclmdlRI handle, std::shared_ptr<Graph>& graph);
// The same, for one whose capture has ended.
aclError NeedWholeGraph(const char* api, aclmdlRI handle, std::shared_ptr<Graph>& graph);
void Discard(aclmdlRI handle);

// Stops by name if a replay that waits for an event holds up the stream, or any stream if that is kNoStream.
void RefuseHeldStream(const char* api, StreamKey stream);

}  // namespace opsbuild::emu::acl
