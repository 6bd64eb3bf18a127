// A captured graph's name, and the lists of its tasks.
#include <cstdio>

#include "host/acl/graph.h"
#include "machine/findings.h"
#include "machine/journal.h"

using namespace opsbuild::emu;
using namespace opsbuild::emu::acl;

namespace {

constexpr size_t kLongestName = 512;

const char* TypeOf(const Task& task) {
    const char* const names[] = {"KERNEL",       "MEMCPY_ASYNC", "MEMSET_ASYNC", "HOST_FUNC",
                                 "EVENT_RECORD", "EVENT_WAIT",   "EVENT_RESET"};
    return names[static_cast<int>(task.kind)];
}

// An event of Chrome's tracing format. Its time is only its place in the order.
std::string TraceOf(const Graph& graph, size_t index, bool showsArguments) {
    const Node& node = graph.nodes[index];
    std::string facts = Format(R"("Model Id": %u, "Stream Id": %zu, "Task Id": %zu, "Task Type": "%s")", graph.id,
                               node.lane, index, TypeOf(node.task));
    if (showsArguments && !node.task.arguments.empty()) {
        facts += R"(, "Kernel Args": ")";
        for (const uint8_t byte : node.task.arguments) facts += Format("%02x", byte);
        facts += '"';
    }
    return "{\"name\": " + JsonText(node.task.name) +
           Format(R"(, "ph": "X", "pid": "emulator", "tid": "stream%zu", "ts": %zu, "dur": 1, "args": {)", node.lane,
                  index) +
           facts + "}}";
}

}  // namespace

#define NEED(Check)               \
    const DeviceWork work;        \
    std::shared_ptr<Graph> graph; \
    ACL_TRY(Check(__func__, handle, graph))

aclError aclmdlRISetName(aclmdlRI handle, const char* name) {
    ACL_NEED_POINTER(name);
    NEED(NeedGraph);
    graph->name = std::string(name).substr(0, kLongestName);
    return ACL_SUCCESS;
}

aclError aclmdlRIGetName(aclmdlRI handle, uint32_t capacity, char* name) {
    ACL_NEED_POINTER(name);
    NEED(NeedGraph);
    if (graph->name.size() >= capacity) {
        return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: %u bytes are too few", __func__, capacity);
    }
    name[graph->name.copy(name, capacity)] = '\0';
    return ACL_SUCCESS;
}

aclError aclmdlRIGetId(aclmdlRI handle, uint32_t* id) {
    ACL_NEED_POINTER(id);
    NEED(NeedGraph);
    *id = graph->id;
    return ACL_SUCCESS;
}

aclError aclmdlRIDebugPrint(aclmdlRI handle) {
    NEED(NeedWholeGraph);
    for (size_t index = 0; index < graph->nodes.size(); ++index) {
        const Node& node = graph->nodes[index];
        std::fprintf(stderr, "opsbuild: graph %u, stream %zu, task %zu: %s %s\n", graph->id, node.lane, index,
                     TypeOf(node.task), node.task.name.c_str());
    }
    return ACL_SUCCESS;
}

aclError aclmdlRIDebugJsonPrint(aclmdlRI handle, const char* path, uint32_t flags) {
    ACL_NEED_POINTER(path);
    NEED(NeedGraph);
    std::string text = "[";
    for (size_t index = 0; index < graph->nodes.size(); ++index) {
        text += (index == 0 ? "\n" : ",\n") + TraceOf(*graph, index, flags & ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE);
    }
    FILE* const file = std::fopen(path, "we");
    const bool isWritten = file != nullptr && std::fputs((text + "\n]\n").c_str(), file) >= 0;
    if (file != nullptr && std::fclose(file) == 0 && isWritten) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: cannot write %s", __func__, path);
}
