// An AI CPU kernel's log, and the checks that write to it. Lines go to standard error.
#pragma once

#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace aicpu {
inline int64_t GetTid() { return syscall(SYS_gettid); }
}  // namespace aicpu

namespace opsbuild {
namespace emu {

// ASCEND_GLOBAL_LOG_LEVEL is the lowest level shown: 0 is DEBUG, 3 is ERROR and 4 is none. Anything else means 3.
inline bool AicpuLogShows(int level) {
    const char* setting = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
    const bool valid = setting != nullptr && setting[0] >= '0' && setting[0] <= '4' && setting[1] == '\0';
    return level >= (valid ? setting[0] - '0' : 3);
}

inline void WriteAicpuLog(const char* label, const char* file, int line, const char* function, const char* format,
                          ...) {
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(text, sizeof(text), format, arguments);
    va_end(arguments);

    timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    tm local;
    char date[32];
    std::strftime(date, sizeof(date), "%Y-%m-%d-%H:%M:%S", localtime_r(&now.tv_sec, &local));
    const char* slash = std::strrchr(file, '/');
    std::fprintf(stderr, "[%s] AICPU(%d,%s):%s.%03ld.%03ld [%s:%d][%s][tid:%ld]%s\n", label, getpid(),
                 program_invocation_short_name, date, now.tv_nsec / 1000000, now.tv_nsec / 1000 % 1000,
                 slash != nullptr ? slash + 1 : file, line, function, aicpu::GetTid(), text);
}

}  // namespace emu
}  // namespace opsbuild

// The format is a literal, as on CANN, or is left out.
#define OPSBUILD_AICPU_LOG(level, label, ...)                                                    \
    do {                                                                                         \
        if (::opsbuild::emu::AicpuLogShows(level))                                               \
            ::opsbuild::emu::WriteAicpuLog(label, __FILE__, __LINE__, __func__, "" __VA_ARGS__); \
    } while (false)

#define KERNEL_LOG_DEBUG(...) OPSBUILD_AICPU_LOG(0, "DEBUG", __VA_ARGS__)
#define KERNEL_LOG_INFO(...) OPSBUILD_AICPU_LOG(1, "INFO", __VA_ARGS__)
#define KERNEL_LOG_EVENT(...) OPSBUILD_AICPU_LOG(1, "INFO", __VA_ARGS__)
#define KERNEL_LOG_WARN(...) OPSBUILD_AICPU_LOG(2, "WARNING", __VA_ARGS__)
#define KERNEL_LOG_ERROR(...) OPSBUILD_AICPU_LOG(3, "ERROR", __VA_ARGS__)

// These are blocks and not do-while statements, since kernels use them without a semicolon.
#define KERNEL_CHECK_FALSE_EXEC(condition, ...) \
    {                                           \
        if (!(condition)) {                     \
            __VA_ARGS__;                        \
        }                                       \
    }
#define KERNEL_CHECK_FALSE(condition, status, ...) \
    KERNEL_CHECK_FALSE_EXEC(condition, KERNEL_LOG_ERROR(__VA_ARGS__); return status)
#define KERNEL_CHECK_FALSE_RUN_INFO(condition, status, ...) \
    KERNEL_CHECK_FALSE_EXEC(condition, KERNEL_LOG_EVENT(__VA_ARGS__); return status)
#define KERNEL_CHECK_FALSE_VOID(condition, ...) KERNEL_CHECK_FALSE(condition, , __VA_ARGS__)
#define KERNEL_CHECK_NULLPTR(pointer, status, ...) KERNEL_CHECK_FALSE((pointer) != nullptr, status, __VA_ARGS__)
#define KERNEL_CHECK_NULLPTR_VOID(pointer, ...) KERNEL_CHECK_NULLPTR(pointer, , __VA_ARGS__)
#define KERNEL_CHECK_RET(failed, status) KERNEL_CHECK_FALSE_EXEC(!(failed), return status)
#define KERNEL_CHECK_ASSIGN_64S_MULTI(left, right, product, status) \
    KERNEL_CHECK_FALSE(!__builtin_mul_overflow(left, right, &(product)), status, "%s * %s overflows", #left, #right)
// Kernels' messages may refer to the status as `ret`.
#define KERNEL_HANDLE_ERROR(call, ...)                 \
    {                                                  \
        const uint32_t ret = (call);                   \
        KERNEL_CHECK_FALSE(ret == 0, ret, __VA_ARGS__) \
    }
#define KERNEL_CHECK_ERROR(call)                \
    {                                           \
        const uint32_t failure = (call);        \
        KERNEL_CHECK_RET(failure != 0, failure) \
    }
