// Allocating, filling and copying memory.
#include <cstring>

#include "host/acl/capture.h"
#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/pinned_memory.h"
#include "opsbuild_emu/spec/archs.h"

using namespace opsbuild::emu;
using namespace opsbuild::emu::acl;

namespace {

// Programs that copy a little too much, into aclrtMalloc's padding, work on a device.
aclError NeedRoom(const char* api, const char* role, const void* pointer, size_t count) {
    const GlobalBuffer padded = FindPadded(pointer);
    const size_t offset = reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(padded.start);
    if (padded.start == nullptr || (offset <= padded.bytes && count <= padded.bytes - offset)) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_PARAM_INVALID,
                "%s: %zu bytes from offset %td overrun the %s, a device buffer of %zu bytes", api, count,
                static_cast<ptrdiff_t>(offset), role, FindGlobal(padded.start).bytes);
}

aclError NeedCapacity(const char* api, size_t capacity, size_t count) {
    if (count <= capacity) return ACL_SUCCESS;
    return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: count is %zu, but the destination's capacity is given as %zu", api,
                count, capacity);
}

aclError NeedDeviceMemory(const char* api, const void* pointer, size_t size) {
    if (FindGlobal(pointer).start == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "%s: not device memory", api);
    return NeedRoom(api, "range", pointer, size);
}

aclError Allocate(const char* api, void** pointer, size_t size, size_t padding) {
    CheckAllocation(api);
    if (size == 0) return Fail(ACL_ERROR_INVALID_PARAM, "%s: the size is 0", api);
    ACL_TRY(NeedContext(api));
    *pointer = AllocatePadded(size, padding);
    if (*pointer == nullptr) return Fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "%s: no room for %zu bytes", api, size);
    Remember(Kind::kDeviceMemory, *pointer, size);
    return ACL_SUCCESS;
}

bool IsOnDevice(const void* pointer) { return FindPadded(pointer).start != nullptr; }

// Readies one side of a copy or a fill. A call that takes the host's ordinary memory returns only when it is done.
void Prepare(const void* pointer, size_t count, Use use) {
    if (IsOnDevice(pointer)) {
        OpenGlobal(pointer);
    } else if (FindPinned(pointer).start != nullptr) {
        OpenPinned(pointer, count);
    } else {
        return WaitAfterThisWork();
    }
    NoteUse(pointer, count, use);
}

bool IsPageable(const void* pointer) { return !IsOnDevice(pointer) && FindPinned(pointer).start == nullptr; }

// Does a copy or a fill, or gives it to the graph that is being captured.
template <typename Work>
aclError Submit(const char* api, StreamKey stream, Task::Kind kind, const void* to, const void* from, Work work) {
    const auto handle = const_cast<aclrtStream>(stream);
    if (Defers(handle)) {
        if (IsPageable(to) || IsPageable(from)) {
            return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: in a capture, the host's memory must be from aclrtMallocHost",
                        api);
        }
        return Defer(handle,
                     {kind, api, [=] { return IsStillAllocated(to) && IsStillAllocated(from) && (work(), true); }});
    }
    if (stream == kNoStream) {
        ACL_TRY(NeedNoStrictCapture(api));
    } else if (IsPageable(to) || IsPageable(from)) {
        ACL_TRY(NeedNoStrictCapture(api, ACL_ERROR_RT_CAPTURE_MODE_BLOCK_ASYNC));
    }
    const StreamWork onStream(stream, api);
    work();
    return ACL_SUCCESS;
}

aclError Fill(const char* api, StreamKey stream, void* pointer, size_t capacity, int32_t value, size_t count) {
    ACL_TRY(NeedOwnProcess(api));
    ACL_TRY(NeedCapacity(api, capacity, count));
    ACL_TRY(NeedRoom(api, "destination", pointer, count));
    return Submit(api, stream, Task::Kind::kFill, pointer, pointer, [=] {
        Prepare(pointer, count, Use::kWrite);
        std::memset(pointer, value, count);
        if (IsOnDevice(pointer)) NoteHostWrite(pointer, count);
    });
}

struct Rows {
    size_t dstPitch;
    size_t srcPitch;
    size_t width;
    size_t height;
};

// The runtime does not compare a copy with the size that was asked for, and memory is mapped in whole pages.
// Returns how many of the bytes that the host is to get lie after the padding, in the allocation's last page.
size_t BytesPastEnd(const void* dst, const void* src, const Rows& rows) {
    constexpr size_t kSmallestPage = 4096;
    const GlobalBuffer padded = FindPadded(src);
    if (padded.start == nullptr || IsOnDevice(dst) || rows.height != 1) return 0;
    const size_t offset = static_cast<const uint8_t*>(src) - padded.start;
    const size_t room = padded.bytes - offset, mapped = RoundUp(padded.bytes, kSmallestPage) - offset;
    return offset < padded.bytes && rows.width > room && rows.width <= mapped ? rows.width - room : 0;
}

// As in CANN, the addresses decide the direction, and `kind` only has to be a valid one.
aclError Copy(const char* api, StreamKey stream, void* dst, const void* src, const Rows& rows, aclrtMemcpyKind kind) {
    ACL_TRY(NeedOwnProcess(api));
    if (dst == nullptr || src == nullptr) {
        return Fail(ACL_ERROR_INVALID_PARAM, "%s: %s is null", api, dst == nullptr ? "dst" : "src");
    }
    if (kind > ACL_MEMCPY_INTER_DEVICE_TO_DEVICE)
        return Fail(ACL_ERROR_INVALID_PARAM, "%s: unknown kind %d", api, kind);
    if (rows.width > rows.dstPitch || rows.width > rows.srcPitch) {
        return Fail(ACL_ERROR_INVALID_PARAM, "%s: the width, %zu, exceeds a pitch", api, rows.width);
    }
    if (rows.height == 0) return ACL_SUCCESS;
    ACL_TRY(NeedRoom(api, "destination", dst, (rows.height - 1) * rows.dstPitch + rows.width));
    const size_t pastEnd = BytesPastEnd(dst, src, rows), held = rows.width - pastEnd;
    ACL_TRY(NeedRoom(api, "source", src, (rows.height - 1) * rows.srcPitch + held));
    return Submit(api, stream, Task::Kind::kCopy, dst, src, [=] {
        if (pastEnd != 0) ReportCopyPastEnd(api, static_cast<const uint8_t*>(src), rows.width);
        for (size_t row = 0; row < rows.height; ++row) {
            void* to = static_cast<char*>(dst) + row * rows.dstPitch;
            const void* from = static_cast<const char*>(src) + row * rows.srcPitch;
            Prepare(from, held, Use::kRead);
            Prepare(to, rows.width, Use::kWrite);
            if (!IsOnDevice(to)) NoteHostRead(from, held);
            std::memmove(to, from, held);
            std::memset(static_cast<char*>(to) + held, kGarbage, pastEnd);
            if (IsOnDevice(to)) NoteHostWrite(to, rows.width);
        }
    });
}

aclError CopyBytes(const char* api, StreamKey stream, void* dst, size_t capacity, const void* src, size_t count,
                   aclrtMemcpyKind kind) {
    if (count == 0) return ACL_SUCCESS;
    if (dst != nullptr && src != nullptr) ACL_TRY(NeedCapacity(api, capacity, count));
    return Copy(api, stream, dst, src, {count, count, count, 1}, kind);
}

template <typename CopyOne>
aclError CopyEach(const char* api, bool listed, size_t copies, size_t* failed, CopyOne copy) {
    if (!listed || failed == nullptr || copies == 0)
        return Fail(ACL_ERROR_INVALID_PARAM, "%s: a list is null or empty", api);
    for (*failed = 0; *failed < copies; ++*failed) ACL_TRY(copy(*failed));
    *failed = SIZE_MAX;
    return ACL_SUCCESS;
}

}  // namespace

aclError aclrtMalloc(void** pointer, size_t size, aclrtMemMallocPolicy) {
    ACL_NEED_POINTER(pointer);
    return Allocate(__func__, pointer, size, CurrentChip().arch.allocationPaddingBytes);
}

aclError aclrtMallocAlign32(void** pointer, size_t size, aclrtMemMallocPolicy) {
    ACL_NEED_POINTER(pointer);
    return Allocate(__func__, pointer, size, 0);
}

aclError aclrtMallocCached(void** pointer, size_t size, aclrtMemMallocPolicy policy) {
    return aclrtMalloc(pointer, size, policy);
}

aclError aclrtFree(void* pointer) {
    // Cleanup code often frees a workspace that it never needed, so that fails quietly.
    if (pointer == nullptr) return ACL_ERROR_INVALID_PARAM;
    if (!Forget(Kind::kDeviceMemory, pointer)) {
        return Fail(ACL_ERROR_RT_PARAM_INVALID, "aclrtFree: %p is not a live allocation from aclrtMalloc", pointer);
    }
    CheckFree(__func__, FindGlobal(pointer));
    FreeGlobal(pointer);
    return ACL_SUCCESS;
}

aclError aclrtMallocHost(void** pointer, size_t size) {
    ACL_NEED_POINTER(pointer);
    if (size == 0) return Fail(ACL_ERROR_INVALID_PARAM, "aclrtMallocHost: the size is 0");
    *pointer = AllocatePinned(size);
    if (*pointer == nullptr) {
        return Fail(ACL_ERROR_RT_MEMORY_ALLOCATION, "aclrtMallocHost: no room for %zu bytes", size);
    }
    Remember(Kind::kHostMemory, *pointer, size);
    return ACL_SUCCESS;
}

aclError aclrtFreeHost(void* pointer) {
    if (pointer == nullptr) return ACL_ERROR_INVALID_PARAM;
    if (!Forget(Kind::kHostMemory, pointer)) {
        return Fail(ACL_ERROR_RT_PARAM_INVALID, "aclrtFreeHost: %p is not a live allocation from aclrtMallocHost",
                    pointer);
    }
    CheckFree(__func__, FindPinned(pointer));
    FreePinned(pointer);
    return ACL_SUCCESS;
}

aclError aclrtGetMemInfo(aclrtMemAttr, size_t* freeBytes, size_t* totalBytes) {
    ACL_NEED_POINTER(freeBytes);
    ACL_NEED_POINTER(totalBytes);
    const uint64_t used = SumOf(Kind::kDeviceMemory);
    *totalBytes = CurrentChip().globalBytes;
    *freeBytes = used < *totalBytes ? *totalBytes - used : 0;
    return ACL_SUCCESS;
}

// The emulator has no cache between the host and the device.
aclError aclrtMemFlush(void* pointer, size_t size) { return NeedDeviceMemory(__func__, pointer, size); }
aclError aclrtMemInvalidate(void* pointer, size_t size) { return NeedDeviceMemory(__func__, pointer, size); }

aclError aclrtMemset(void* pointer, size_t capacity, int32_t value, size_t count) {
    ACL_NEED_POINTER(pointer);
    return Fill(__func__, kNoStream, pointer, capacity, value, count);
}

aclError aclrtMemsetAsync(void* pointer, size_t capacity, int32_t value, size_t count, aclrtStream stream) {
    ACL_TRY(NeedStream(__func__, stream));
    ACL_NEED_POINTER(pointer);
    return Fill(__func__, KeyOf(stream), pointer, capacity, value, count);
}

aclError aclrtMemcpy(void* dst, size_t capacity, const void* src, size_t count, aclrtMemcpyKind kind) {
    return CopyBytes(__func__, kNoStream, dst, capacity, src, count, kind);
}

aclError aclrtMemcpyAsync(void* dst, size_t capacity, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
    ACL_TRY(NeedStream(__func__, stream));
    return CopyBytes(__func__, KeyOf(stream), dst, capacity, src, count, kind);
}

aclError aclrtMemcpy2d(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
    return Copy(__func__, kNoStream, dst, src, {dstPitch, srcPitch, width, height}, kind);
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dstPitch, const void* src, size_t srcPitch, size_t width, size_t height,
                            aclrtMemcpyKind kind, aclrtStream stream) {
    ACL_TRY(NeedStream(__func__, stream));
    return Copy(__func__, KeyOf(stream), dst, src, {dstPitch, srcPitch, width, height}, kind);
}

aclError aclrtMemcpyBatch(void** dsts, size_t* capacities, void** srcs, size_t* counts, size_t copies,
                          aclrtMemcpyBatchAttr*, size_t*, size_t, size_t* failed) {
    return CopyEach(__func__, dsts && capacities && srcs && counts, copies, failed, [&](size_t at) {
        return aclrtMemcpy(dsts[at], capacities[at], srcs[at], counts[at], ACL_MEMCPY_DEFAULT);
    });
}

aclError aclrtMemcpyBatchAsync(void** dsts, size_t* capacities, void** srcs, size_t* counts, size_t copies,
                               aclrtMemcpyBatchAttr*, size_t*, size_t, size_t* failed, aclrtStream stream) {
    return CopyEach(__func__, dsts && capacities && srcs && counts, copies, failed, [&](size_t at) {
        return aclrtMemcpyAsync(dsts[at], capacities[at], srcs[at], counts[at], ACL_MEMCPY_DEFAULT, stream);
    });
}

aclError aclrtCmoAsync(void* pointer, size_t size, aclrtCmoType type, aclrtStream stream) {
    if (type != ACL_RT_CMO_TYPE_PREFETCH) Unsupported("aclrtCmoAsync", "other than to prefetch");
    ACL_TRY(NeedStream(__func__, stream));
    return NeedDeviceMemory(__func__, pointer, size);
}
