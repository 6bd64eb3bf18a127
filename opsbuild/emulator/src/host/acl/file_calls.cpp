// File calls hand a large buffer to the system, which raises no signal for a closed page and only fails. A program
// links this library before the C library, so these come first, and report what the signal would have.
#undef _FORTIFY_SOURCE
#undef _FILE_OFFSET_BITS

#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

#include "machine/pinned_memory.h"
#include "machine/raw_pointers.h"

using namespace opsbuild::emu;

namespace {

template <typename Function>
Function* Next(Function*, const char* name) {
    // In a program that needs this library only through another, the C library comes first.
    void* const next = dlsym(RTLD_NEXT, name);
    return reinterpret_cast<Function*>(next != nullptr ? next : dlsym(RTLD_DEFAULT, name));
}

// `fills`: the call writes to its buffers.
template <typename Call>
auto WatchedAll(const char* name, const iovec* buffers, int count, bool fills, Call call) {
    for (int index = 0; index < count; ++index) {
        AdmitPinnedBuffer(name, buffers[index].iov_base, buffers[index].iov_len, fills);
    }
    const int earlier = errno;
    errno = 0;
    const auto result = call();
    const int error = errno;
    for (int index = 0; error == EFAULT && index < count; ++index) RefuseDeviceMemory(name, buffers[index].iov_base);
    errno = error != 0 ? error : earlier;
    return result;
}

template <typename Call>
auto Watched(const char* name, const void* start, size_t bytes, bool fills, Call call) {
    const iovec buffer{const_cast<void*>(start), bytes};
    return WatchedAll(name, &buffer, 1, fills, call);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

size_t fread(void* to, size_t size, size_t count, FILE* file) {
    static const auto next = Next(fread, __func__);
    return Watched(__func__, to, size * count, true, [&] { return next(to, size, count, file); });
}

size_t fwrite(const void* from, size_t size, size_t count, FILE* file) {
    static const auto next = Next(fwrite, __func__);
    return Watched(__func__, from, size * count, false, [&] { return next(from, size, count, file); });
}

ssize_t read(int file, void* to, size_t bytes) {
    static const auto next = Next(read, __func__);
    return Watched(__func__, to, bytes, true, [&] { return next(file, to, bytes); });
}

ssize_t write(int file, const void* from, size_t bytes) {
    static const auto next = Next(write, __func__);
    return Watched(__func__, from, bytes, false, [&] { return next(file, from, bytes); });
}

ssize_t pread(int file, void* to, size_t bytes, off_t offset) {
    static const auto next = Next(pread, __func__);
    return Watched(__func__, to, bytes, true, [&] { return next(file, to, bytes, offset); });
}

ssize_t pwrite(int file, const void* from, size_t bytes, off_t offset) {
    static const auto next = Next(pwrite, __func__);
    return Watched(__func__, from, bytes, false, [&] { return next(file, from, bytes, offset); });
}

// What std::ofstream calls.
ssize_t writev(int file, const iovec* buffers, int count) {
    static const auto next = Next(writev, __func__);
    return WatchedAll(__func__, buffers, count, false, [&] { return next(file, buffers, count); });
}

}  // extern "C"
#pragma GCC visibility pop
