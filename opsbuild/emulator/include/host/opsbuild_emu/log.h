// The toolkit's log. ASCEND_GLOBAL_LOG_LEVEL sets the least level that is printed: 0 to 3, or 4 for none.
#pragma once

#include <stdint.h>

#define DLOG_DEBUG 0
#define DLOG_INFO 1
#define DLOG_WARN 2
#define DLOG_ERROR 3
#define DLOG_NULL 4
#define DLOG_EVENT 0x10

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

// 1 if messages of this level are printed. All modules share one level.
int32_t CheckLogLevel(int32_t moduleId, int32_t level);
void DlogRecord(int32_t moduleId, int32_t level, const char* format, ...);
int32_t dlog_getlevel(int32_t moduleId, int32_t* enableEvent);
int32_t dlog_setlevel(int32_t moduleId, int32_t level, int32_t enableEvent);
// Prints "[LEVEL] file:line subject: message". The subject may be empty.
void OpsbuildLog(int32_t level, const char* file, int line, const char* subject, const char* format, ...);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop

// The arguments are evaluated only if the message is printed.
#define OPSBUILD_LOG(level, subject, ...)                                                               \
    do {                                                                                                \
        if (CheckLogLevel(0, level) == 1) OpsbuildLog(level, __FILE__, __LINE__, subject, __VA_ARGS__); \
    } while (0)

#define dlog_debug(moduleId, ...) OPSBUILD_LOG(DLOG_DEBUG, "", __VA_ARGS__)
#define dlog_info(moduleId, ...) OPSBUILD_LOG(DLOG_INFO, "", __VA_ARGS__)
#define dlog_warn(moduleId, ...) OPSBUILD_LOG(DLOG_WARN, "", __VA_ARGS__)
#define dlog_error(moduleId, ...) OPSBUILD_LOG(DLOG_ERROR, "", __VA_ARGS__)
#define Dlog(moduleId, level, ...) OPSBUILD_LOG(level, "", __VA_ARGS__)
#define DlogSub(moduleId, submodule, level, ...) OPSBUILD_LOG(level, submodule, __VA_ARGS__)
