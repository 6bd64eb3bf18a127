// Logging and checks for tiling and shape functions. `op` is a name or a context.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <cinttypes>
#include <sstream>
#include <string>

#include "base/err_msg.h"
#include "exe_graph/runtime/shape.h"
#include "graph/error_codes.h"
#include "graph/types.h"
#include "op_common/op_host/util/opbase_export.h"
#include "opsbuild_emu/log_module.h"

constexpr int32_t OP_MODULE_ID = 63;
#ifndef OP_SUBMOD_NAME
#define OP_SUBMOD_NAME "OPS_BASE"
#endif

namespace Ops {
namespace Base {

inline std::string GetOpInfo(const std::string& name) { return name; }
inline std::string GetOpInfo(const char* name) { return name == nullptr ? "nil" : name; }
template <typename Context>
auto GetOpInfo(const Context& context) -> decltype(std::string(context->GetNodeName())) {
    return GetOpInfo(context == nullptr ? nullptr : context->GetNodeName());
}
inline uint64_t GetTid() { return static_cast<uint64_t>(syscall(SYS_gettid)); }
inline const char* GetSafeStr(const std::string& text) { return text.c_str(); }
inline const char* GetSafeStr(const char* text) { return text; }

inline std::string ToString(ge::DataType dtype) { return opsbuild::emu::NameOf(dtype); }
inline std::string ToString(ge::Format format) { return ge::GetFormatName(format); }
inline std::string ToString(const gert::Shape& shape) {
    std::string text = "[";
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) {
        text.append(axis == 0 ? "" : ", ").append(std::to_string(shape[axis]));
    }
    return text + "]";
}
inline std::string ToString(const std::vector<const gert::Shape*>& shapes) {
    std::string text = "[";
    for (const gert::Shape* shape : shapes) text.append(text.size() == 1 ? "" : ", ").append(ToString(*shape));
    return text + "]";
}

}  // namespace Base
}  // namespace Ops

namespace opsbuild {
namespace emu {

inline void AppendWords(std::ostream&) {}
template <typename First, typename... Rest>
void AppendWords(std::ostream& text, const First& first, const Rest&... rest) {
    AppendWords(text << first, rest...);
}
template <typename... Words>
std::string Sentence(const Words&... words) {
    std::ostringstream text;
    AppendWords(text, words...);
    return text.str();
}

}  // namespace emu
}  // namespace opsbuild

#define OP_LOGE_LIBOPAPI_REPORT(op, ...) OPSBUILD_LOG(DLOG_ERROR, ::Ops::Base::GetOpInfo(op).c_str(), "" __VA_ARGS__)

// With this an aclnn function takes only the reports below, and keeps opdev/op_log.h's macros.
#ifndef OP_LOG_LIBOPAPI_ONLY

#ifndef likely
#define likely(condition) __builtin_expect(static_cast<bool>(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), 0)
#endif

// opdev/op_log.h gives these names other arguments. The header that is included last wins.
#undef OP_LOGD
#undef OP_LOGI
#undef OP_LOGW
#undef OP_LOGE
#undef OP_LOGE_WITHOUT_REPORT

#define OpLogSub(moduleId, level, op, ...) OPSBUILD_LOG(level, ::Ops::Base::GetOpInfo(op).c_str(), "" __VA_ARGS__)
#define OpLogErrSub OpLogSub
#define D_OP_LOGD(op, ...) OpLogSub(OP_MODULE_ID, DLOG_DEBUG, op, __VA_ARGS__)
#define D_OP_LOGI(op, ...) OpLogSub(OP_MODULE_ID, DLOG_INFO, op, __VA_ARGS__)
#define D_OP_LOGW(op, ...) OpLogSub(OP_MODULE_ID, DLOG_WARN, op, __VA_ARGS__)
#define D_OP_LOGE(op, ...) OpLogSub(OP_MODULE_ID, DLOG_ERROR, op, __VA_ARGS__)
#define OP_LOGD(op, ...) D_OP_LOGD(op, __VA_ARGS__)
#define OP_LOGI(op, ...) D_OP_LOGI(op, __VA_ARGS__)
#define OP_LOGW(op, ...) D_OP_LOGW(op, __VA_ARGS__)
#define OP_LOGE(op, ...) D_OP_LOGE(op, __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(op, ...) D_OP_LOGE(op, __VA_ARGS__)

#define OP_CHECK_IF(condition, log, leave) \
    do {                                   \
        if (condition) {                   \
            log;                           \
            leave;                         \
        }                                  \
    } while (0)
#define OP_CHECK_NULL_WITH_CONTEXT(context, pointer) \
    OP_CHECK_IF((pointer) == nullptr, D_OP_LOGE(context, "%s is null", #pointer), return ge::GRAPH_FAILED)

#endif

#define OPSBUILD_LOG_WORDS(op, ...) OP_LOGE_LIBOPAPI_REPORT(op, "%s", ::opsbuild::emu::Sentence(__VA_ARGS__).c_str())
#define OPSBUILD_LOG_EXPECTED(op, kind, what, name, actual, expected) \
    OPSBUILD_LOG_WORDS(op, kind, name, ": wrong " what " ", actual, "; expected ", expected)
#define OPSBUILD_LOG_REASON(op, what, name, actual, reason) \
    OPSBUILD_LOG_WORDS(op, name, ": wrong " what " ", actual, "; ", reason)

#define OP_LOGE_WITH_INVALID_INPUT_SHAPE(op, ...) OPSBUILD_LOG_EXPECTED(op, "input ", "shape", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR(op, ...) OPSBUILD_LOG_EXPECTED(op, "attribute ", "value", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_ATTR_SIZE(op, ...) OPSBUILD_LOG_EXPECTED(op, "attribute ", "size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_SHAPESIZE(op, ...) OPSBUILD_LOG_EXPECTED(op, "input ", "size", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_FORMAT(op, ...) OPSBUILD_LOG_EXPECTED(op, "input ", "format", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT_DTYPE(op, ...) OPSBUILD_LOG_EXPECTED(op, "input ", "dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE(op, ...) OPSBUILD_LOG_EXPECTED(op, "", "shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPE_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "shape", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPES_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "shapes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM(op, ...) OPSBUILD_LOG_EXPECTED(op, "", "rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIM_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "rank", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPEDIMS_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "ranks", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE(op, ...) OPSBUILD_LOG_EXPECTED(op, "", "size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZE_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "size", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_SHAPESIZES_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "sizes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT(op, ...) OPSBUILD_LOG_EXPECTED(op, "", "format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMAT_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "format", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_FORMATS_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "formats", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE(op, ...) OPSBUILD_LOG_EXPECTED(op, "", "dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPE_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "dtype", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_DTYPES_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "dtypes", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUM(op, ...) OPSBUILD_LOG_EXPECTED(op, "", "tensor count", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_TENSORNUMS_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "tensor counts", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE(op, ...) OPSBUILD_LOG_EXPECTED(op, "", "value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUE_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "value", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_VALUES_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "values", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE(op, ...) OPSBUILD_LOG_EXPECTED(op, "", "length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_LISTSIZE_WITH_REASON(op, ...) OPSBUILD_LOG_REASON(op, "length", __VA_ARGS__)
#define OP_LOGE_FOR_INVALID_STRIDE(op, ...) OPSBUILD_LOG_EXPECTED(op, "", "strides", __VA_ARGS__)
#define OP_LOGE_WITH_INVALID_INPUT(op, name) OPSBUILD_LOG_WORDS(op, name, " is required, and is missing")
#define OP_LOGE_FOR_INVALID_ARGUMENT_WITH_REASON(op, name, reason) OPSBUILD_LOG_WORDS(op, name, ": ", reason)
#define OP_LOGE_FOR_INVALID_GRAPH_NODE(node, reason) OPSBUILD_LOG_WORDS(node, "wrong graph node; ", reason)
#define OP_LOGE_FOR_FILE_PATH(op, path, reason) OPSBUILD_LOG_WORDS(op, "wrong path ", path, "; ", reason)
#define OP_LOGE_FOR_FILE_OPEN(op, path, reason) OPSBUILD_LOG_WORDS(op, "cannot open ", path, "; ", reason)
#define OP_LOGE_FOR_FILE_PARSE(op, path, reason) OPSBUILD_LOG_WORDS(op, "cannot parse ", path, "; ", reason)
#define OP_LOGE_FOR_INVALID_CONFIG(op, file, item, value, expected) \
    OPSBUILD_LOG_WORDS(op, file, ": ", item, " is ", value, "; expected ", expected)
#define OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON(op, file, item, value, reason) \
    OPSBUILD_LOG_WORDS(op, file, ": ", item, " is ", value, "; ", reason)
#define OP_LOGE_FOR_INVALID_CONFIGS_WITH_REASON OP_LOGE_FOR_INVALID_CONFIG_WITH_REASON
