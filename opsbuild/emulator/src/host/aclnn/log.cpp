// The toolkit's log. CANN writes it to files; here it goes to the terminal, where the reason for a refusal is wanted.
#include <atomic>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "base/alog_pub.h"
#include "host/aclnn/failure.h"
#include "opsbuild_emu/acl_errors.h"

namespace opsbuild::emu {
namespace {

std::atomic<int32_t>& Level() {
    static std::atomic<int32_t> level = [] {
        const char* text = std::getenv("ASCEND_GLOBAL_LOG_LEVEL");
        const bool valid = text != nullptr && text[0] >= '0' && text[0] <= '4' && text[1] == '\0';
        return valid ? text[0] - '0' : DLOG_ERROR;
    }();
    return level;
}

void Print(int32_t level, const std::string& origin, std::string message) {
    while (!message.empty() && message.back() == '\n') message.pop_back();
    if (level == DLOG_ERROR) SetRecentError(0, message.c_str());
    if (CheckLogLevel(0, level) != 1) return;
    static const char* const kNames[] = {"DEBUG", "INFO", "WARNING", "ERROR"};
    const char* toStdout = std::getenv("ASCEND_SLOG_PRINT_TO_STDOUT");
    std::FILE* stream = toStdout != nullptr && std::strcmp(toStdout, "1") == 0 ? stdout : stderr;
    std::fprintf(stream, "[%s] OP(%s): %s\n", kNames[level], origin.c_str(), message.c_str());
}

std::string Format(const char* format, va_list values) {
    char text[4096];
    std::vsnprintf(text, sizeof text, format, values);
    return text;
}

}  // namespace

aclnnStatus Refuse(aclnnStatus status, const char* subject, const std::string& message) {
    Print(DLOG_ERROR, "aclnn", subject + (": " + message));
    return status;
}

}  // namespace opsbuild::emu

using namespace opsbuild::emu;

int32_t CheckLogLevel(int32_t, int32_t level) { return level >= Level() && level <= DLOG_ERROR; }

int32_t dlog_getlevel(int32_t, int32_t* enableEvent) {
    if (enableEvent != nullptr) *enableEvent = 0;
    return Level();
}

int32_t dlog_setlevel(int32_t, int32_t level, int32_t) {
    if (level < DLOG_DEBUG || level > DLOG_NULL) return -1;
    Level() = level;
    return 0;
}

void DlogRecord(int32_t, int32_t level, const char* format, ...) {
    va_list values;
    va_start(values, format);
    Print(level, "dlog", Format(format, values));
    va_end(values);
}

int32_t AlogCheckDebugLevel(uint32_t, int32_t level) { return CheckLogLevel(0, level); }

int32_t AlogRecord(uint32_t, uint32_t, int32_t level, const char* format, ...) {
    va_list values;
    va_start(values, format);
    Print(level, "alog", Format(format, values));
    va_end(values);
    return 0;
}

void OpsbuildLog(int32_t level, const char* file, int line, const char* subject, const char* format, ...) {
    const char* slash = std::strrchr(file, '/');
    const std::string origin = (slash ? slash + 1 : file) + (":" + std::to_string(line));
    va_list values;
    va_start(values, format);
    Print(level, origin, (*subject ? std::string(subject) + ": " : "") + Format(format, values));
    va_end(values);
}
