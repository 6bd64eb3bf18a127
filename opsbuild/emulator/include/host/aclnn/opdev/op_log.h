// Logging and checks for hand-written aclnn functions.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

#include <string>
#include <unordered_map>

#include "aclnn/acl_meta.h"
#include "op_errno.h"
#include "opsbuild_emu/log.h"

namespace op {
struct OpLog {
    static uint64_t GetTid() { return static_cast<uint64_t>(syscall(SYS_gettid)); }
};
}  // namespace op

// What CANN puts before each message. Here a message has its file and line.
inline std::string GetOpName() { return ""; }

#define OP_ID 63
#define OP_LOG_DEBUG DLOG_DEBUG
#define OP_LOG_INFO DLOG_INFO
#define OP_LOG_WARN DLOG_WARN
#define OP_LOG_ERROR DLOG_ERROR
#define OP_LOG_EVENT DLOG_EVENT
#define OPAPI_SUBMOD_NAME "NNOP"

#ifndef likely
#define likely(condition) __builtin_expect(static_cast<bool>(condition), 1)
#endif
#ifndef unlikely
#define unlikely(condition) __builtin_expect(static_cast<bool>(condition), 0)
#endif

// log/log.h gives these names other arguments. The header that is included last wins.
#undef OP_LOGD
#undef OP_LOGI
#undef OP_LOGW
#undef OP_LOGE
#undef OP_LOGE_WITHOUT_REPORT

#define OP_LOGD(...) OPSBUILD_LOG(DLOG_DEBUG, "", __VA_ARGS__)
#define OP_LOGI(...) OPSBUILD_LOG(DLOG_INFO, "", __VA_ARGS__)
#define OP_LOGW(...) OPSBUILD_LOG(DLOG_WARN, "", __VA_ARGS__)
#define OP_LOGE(status, ...) OPSBUILD_LOG(DLOG_ERROR, ((void)(status), ""), __VA_ARGS__)
#define OP_LOGE_WITHOUT_REPORT(status, ...) OP_LOGE(status, __VA_ARGS__)
#define OP_EVENT(...) OP_LOGI(__VA_ARGS__)
#define REPORT_ERROR_MESSAGE(status, ...) OPSBUILD_LOG(DLOG_ERROR, ((void)(status), ""), __VA_ARGS__)

#define OP_CHECK(condition, log, leave) \
    do {                                \
        if (!(condition)) {             \
            log;                        \
            leave;                      \
        }                               \
    } while (false)
#define OP_CHECK_NO_RETURN(condition, log) OP_CHECK(condition, log, )
#define CHECK_COND(condition, status, ...) OP_CHECK(condition, OPSBUILD_LOG(DLOG_ERROR, "", __VA_ARGS__), return status)
#define CHECK_RET(condition, result) CHECK_COND(condition, result, "the check %s failed", #condition)
#define OP_CHECK_NOTNULL(pointer) CHECK_COND((pointer) != nullptr, ACLNN_ERR_INNER_NULLPTR, "%s is null", #pointer)
#define CHECK_RET_CODE(call, ...)                                                 \
    do {                                                                          \
        const aclnnStatus opsbuildStatus = call;                                  \
        CHECK_COND(opsbuildStatus == ACLNN_SUCCESS, opsbuildStatus, __VA_ARGS__); \
    } while (false)
