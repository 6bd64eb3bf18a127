#include "host/acl/state.h"

#include <pthread.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <mutex>

#include "opsbuild_emu/acl_errors.h"

namespace opsbuild::emu {
namespace {

struct Handle {
    acl::Kind kind;
    uint64_t value;
};

std::mutex handlesMutex;
// Never destroyed, because programs free memory from their own static destructors.
std::map<const void*, Handle>& handles = *new std::map<const void*, Handle>;

constexpr size_t kMessageBytes = 1024;
thread_local bool hasMessage = false;
thread_local aclError lastError = ACL_SUCCESS;

// On the heap, because dlopen has little room for this library's thread-local variables.
char* RecentMessage() {
    static const pthread_key_t key = [] {
        pthread_key_t made;
        pthread_key_create(&made, std::free);
        return made;
    }();
    if (pthread_getspecific(key) == nullptr) pthread_setspecific(key, std::malloc(kMessageBytes));
    return static_cast<char*>(pthread_getspecific(key));
}

}  // namespace

int SetRecentError(int code, const char* message) {
    std::snprintf(RecentMessage(), kMessageBytes, "%s", message);
    hasMessage = true;
    return lastError = code;
}

namespace acl {

void Remember(Kind kind, const void* handle, uint64_t value) {
    const std::lock_guard lock(handlesMutex);
    handles[handle] = {kind, value};
}

bool Recall(Kind kind, const void* handle, uint64_t* value) {
    const std::lock_guard lock(handlesMutex);
    const auto found = handles.find(handle);
    if (found == handles.end() || found->second.kind != kind) return false;
    if (value != nullptr) *value = found->second.value;
    return true;
}

bool Forget(Kind kind, const void* handle) {
    const std::lock_guard lock(handlesMutex);
    const auto found = handles.find(handle);
    if (found == handles.end() || found->second.kind != kind) return false;
    handles.erase(found);
    return true;
}

uint64_t SumOf(Kind kind) {
    const std::lock_guard lock(handlesMutex);
    uint64_t sum = 0;
    for (const auto& entry : handles) sum += entry.second.kind == kind ? entry.second.value : 0;
    return sum;
}

aclError Fail(aclError code, const char* format, ...) {
    char message[kMessageBytes];
    va_list arguments;
    va_start(arguments, format);
    std::vsnprintf(message, sizeof(message), format, arguments);
    va_end(arguments);
    std::fprintf(stderr, "opsbuild: %s (error %d)\n", message, code);
    return SetRecentError(code, message);
}

}  // namespace acl
}  // namespace opsbuild::emu

using namespace opsbuild::emu;

const char* aclGetRecentErrMsg() {
    const bool had = hasMessage;
    hasMessage = false;
    return had ? RecentMessage() : nullptr;
}

aclError aclrtPeekAtLastError(aclrtLastErrLevel) { return lastError; }

aclError aclrtGetLastError(aclrtLastErrLevel) {
    const aclError error = lastError;
    lastError = ACL_SUCCESS;
    return error;
}

void aclAppLog(aclLogLevel level, const char* function, const char* file, uint32_t line, const char* format, ...) {
    if (level < ACL_WARNING) return;
    std::fprintf(stderr, "[%s] %s:%u %s: ", level == ACL_ERROR ? "ERROR" : "WARNING", file, line, function);
    va_list arguments;
    va_start(arguments, format);
    std::vfprintf(stderr, format, arguments);
    va_end(arguments);
    std::fputc('\n', stderr);
}
