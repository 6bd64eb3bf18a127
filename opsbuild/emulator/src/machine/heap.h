// The pages of global memory. Each allocation has a mapping of its own, which is closed unless the device is using it:
//
//     guard | margin | buffer | padding, margin | guard
//
// The margins fill up the buffer's first and last pages. The buffer lies as late as its alignment allows, so that a
// pointer that passes the padding meets the guard at once.
#pragma once

#include <mutex>
#include <string>

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

// Guards cost only address space. The device's allocator works in pages of 2 MiB.
constexpr size_t kGuardBefore = 64 << 10;
constexpr size_t kGuardAfter = 2 << 20;

struct Allocation {
    enum class State : uint8_t { kClosed, kReadable, kWritable };

    GlobalBuffer buffer;
    size_t paddedBytes;  // What the device's allocator promises.
    GlobalBuffer pages;
    std::string name;
    State state = State::kClosed;
    bool isLaunchData = false;
    bool isShared = false;  // With the host, so it is never closed.

    GlobalBuffer WithGuards() const { return {pages.start - kGuardBefore, kGuardBefore + pages.bytes + kGuardAfter}; }
    GlobalBuffer MarginBefore() const { return {pages.start, static_cast<size_t>(buffer.start - pages.start)}; }
    GlobalBuffer MarginAfter() const {
        return {buffer.start + buffer.bytes, pages.bytes - MarginBefore().bytes - buffer.bytes};
    }
};

inline bool Holds(const GlobalBuffer& buffer, const void* start, size_t bytes = 1) {
    const size_t offset = reinterpret_cast<uintptr_t>(start) - reinterpret_cast<uintptr_t>(buffer.start);
    return offset <= buffer.bytes && bytes <= buffer.bytes - offset;
}

inline size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }
size_t PageBytes();
// The whole pages that the range touches.
GlobalBuffer PagesOf(const void* start, size_t bytes);
// mprotect, which ends the process if it fails.
void Protect(const GlobalBuffer& pages, int protection);

// Hold this for all that follows.
[[nodiscard]] std::unique_lock<std::recursive_mutex> LockHeap();
// The allocation whose mapping holds the address, or null.
Allocation* AllocationNear(const void* address);
void Open(Allocation& allocation, bool writes);
// Lets an overrun that has been reported go on, into the guards.
void OpenGuards(Allocation& allocation, const uint8_t* start, size_t bytes);
void OpenAll();
void CloseAll();

}  // namespace opsbuild::emu
