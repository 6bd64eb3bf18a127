// Plugins that map a framework's operators to CANN's. They compile and load; only CANN's model parsers call them.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <unordered_map>

#include "graph/compiler_def.h"
#include "graph/graph.h"

#define FMK_FUNC_HOST_VISIBILITY
#define FMK_FUNC_DEV_VISIBILITY

// CANN's header has these, and plugins rely on them.
using std::make_shared;
using std::map;
using std::pair;
using std::string;
using std::to_string;
using std::unique_ptr;
using std::vector;

namespace google {
namespace protobuf {
class Message;
}
}  // namespace google

namespace domi {

using google::protobuf::Message;
using char_t = char;
using Status = uint32_t;

constexpr Status SUCCESS = 0, FAILED = 0xFFFFFFFF, PARAM_INVALID = 0x03000001;

enum FrameworkType { CAFFE = 0, MINDSPORE = 1, TENSORFLOW = 3, ANDROID_NN, ONNX, FRAMEWORK_RESERVED };
enum DynamicType : int16_t { kInvalid, kInput, kOutput };

struct DynamicInputOutputInfo {
    DynamicInputOutputInfo(DynamicType side = kInvalid, const char* port = nullptr, int64_t portLength = 0,
                           const char* attr = nullptr, int64_t attrLength = 0)
        : type(side), port_name(port), port_name_len(portLength), attr_name(attr), attr_name_len(attrLength) {}

    DynamicType type;
    const char* port_name;
    int64_t port_name_len;
    const char* attr_name;
    int64_t attr_name_len;
};

#define OPSBUILD_MAPPING(Name, ...) \
    inline Status Name(__VA_ARGS__) { opsbuild::emu::Unsupported(#Name, "model parsers are not emulated"); }
OPSBUILD_MAPPING(AutoMappingByOpFn, const ge::Operator&, ge::Operator&)
OPSBUILD_MAPPING(AutoMappingByOpFnDynamic, const ge::Operator&, ge::Operator&, const vector<DynamicInputOutputInfo>&)
OPSBUILD_MAPPING(AutoMappingFn, const Message*, ge::Operator&)
OPSBUILD_MAPPING(AutoMappingFnDynamic, const Message*, ge::Operator&, map<string, pair<string, string>>, int32_t = -1,
                 int32_t = -1)
#undef OPSBUILD_MAPPING

class OpRegistrationData {
public:
    OpRegistrationData(const ge::Operator::Name&) {}

#define OPSBUILD_PLUGIN_SETTING(Name)            \
    template <typename... Values>                \
    OpRegistrationData& Name(const Values&...) { \
        return *this;                            \
    }
    OPSBUILD_PLUGIN_SETTING(FrameworkType)
    OPSBUILD_PLUGIN_SETTING(ImplyType)
    OPSBUILD_PLUGIN_SETTING(OriginOpType)
    OPSBUILD_PLUGIN_SETTING(ParseParamsFn)
    OPSBUILD_PLUGIN_SETTING(ParseParamsByOperatorFn)
    OPSBUILD_PLUGIN_SETTING(FusionParseParamsFn)
    OPSBUILD_PLUGIN_SETTING(ParseSubgraphPostFn)
    OPSBUILD_PLUGIN_SETTING(ParseOpToGraphFn)
    OPSBUILD_PLUGIN_SETTING(DelInputWithCond)
    OPSBUILD_PLUGIN_SETTING(DelInputWithOriginalType)
#undef OPSBUILD_PLUGIN_SETTING
    OpRegistrationData& OriginOpType(std::initializer_list<ge::Operator::Name>) { return *this; }
    OpRegistrationData& InputReorderVector(const vector<int32_t>&) { return *this; }
};

}  // namespace domi

namespace ge {
using OpRegistrationData = domi::OpRegistrationData;
}

#define OPSBUILD_PLUGIN_NUMBERED(type, number) \
    static const ::domi::OpRegistrationData opsbuildPlugin##number VAR_UNUSED = ::domi::OpRegistrationData(type)
#define OPSBUILD_PLUGIN(type, number) OPSBUILD_PLUGIN_NUMBERED(type, number)
#define REGISTER_CUSTOM_OP(type) OPSBUILD_PLUGIN(type, __COUNTER__)
