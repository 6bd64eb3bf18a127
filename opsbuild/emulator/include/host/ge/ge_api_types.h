// Results and option names of the graph engine.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "exe_graph/runtime/tensor.h"
#include "graph/tensor.h"

namespace ge {

using Status = uint32_t;

constexpr Status SUCCESS = 0;
constexpr Status FAILED = 0xFFFFFFFF;
constexpr Status END_OF_SEQUENCE = 0x50100007;

constexpr const char* OPTION_EXEC_DEVICE_ID = "ge.exec.deviceId";
constexpr const char* OPTION_GRAPH_RUN_MODE = "ge.graphRunMode";
constexpr const char* PRECISION_MODE = "ge.exec.precision_mode";
constexpr const char* OO_CONSTANT_FOLDING = "ge.oo.constantFolding";

}  // namespace ge
