// Error reports. They go to the log, whose last error aclGetRecentErrMsg returns.
#pragma once

#include <cstdarg>
#include <cstdio>
#include <memory>
#include <string>
#include <vector>

#include "opsbuild_emu/log.h"

namespace error_message {

using char_t = char;
constexpr size_t LIMIT_PER_MSG = 1024;

inline int32_t ReportInnerErrMsg(const char* file, const char*, uint32_t line, const char* code, const char* format,
                                 ...) {
    char text[LIMIT_PER_MSG];
    va_list values;
    va_start(values, format);
    std::vsnprintf(text, sizeof text, format, values);
    va_end(values);
    OpsbuildLog(DLOG_ERROR, file, static_cast<int>(line), code, "%s", text);
    return 0;
}

// CANN puts the values into the code's sentence. Here they are listed by key.
inline int32_t ReportPredefinedErrMsg(const char* code, const std::vector<const char*>& keys = {},
                                      const std::vector<const char*>& values = {}, const char* file = __builtin_FILE(),
                                      int line = __builtin_LINE()) {
    std::string text;
    for (size_t index = 0; index < keys.size() && index < values.size(); ++index) {
        text.append(index == 0 ? "" : ", ").append(keys[index]).append(" = ").append(values[index]);
    }
    OpsbuildLog(DLOG_ERROR, file, line, code, "%s", text.c_str());
    return 0;
}

template <typename... Values>
int32_t ReportUserDefinedErrMsg(const char* code, const char* format, Values... values) {
    return ReportInnerErrMsg("user", "", 0, code, format, values...);
}

}  // namespace error_message

namespace ge {
using error_message::ReportInnerErrMsg;
using error_message::ReportPredefinedErrMsg;
using error_message::ReportUserDefinedErrMsg;
}  // namespace ge

#define REPORT_INNER_ERR_MSG(code, ...) \
    (void)::error_message::ReportInnerErrMsg(__FILE__, __FUNCTION__, __LINE__, code, __VA_ARGS__)
#define REPORT_USER_DEFINED_ERR_MSG REPORT_INNER_ERR_MSG
#define REPORT_PREDEFINED_ERR_MSG(...) ::error_message::ReportPredefinedErrMsg(__VA_ARGS__)
