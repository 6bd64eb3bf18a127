// What a kernel calls before each load and store. The driver (instrumenting.py) has the compiler add the calls.
#ifndef __clang__
// A hook that only jumps to the slower ways has no registers to save.
#pragma GCC optimize("optimize-sibling-calls", "no-omit-frame-pointer", "no-tree-vectorize")
#endif

#include <string.h>

#include "machine/aicpu_accesses.h"
#include "machine/pointer_accesses.h"
#include "machine/threads.h"

// Null unless the program runs under AddressSanitizer, whose calls these hooks have taken.
extern "C" __attribute__((weak)) void __asan_loadN(uintptr_t address, uintptr_t bytes);
extern "C" __attribute__((weak)) void __asan_storeN(uintptr_t address, uintptr_t bytes);

namespace opsbuild::emu {

__thread void (*noteAicpuAccess)(const void*, size_t, bool) __attribute__((tls_model("initial-exec")));

namespace {

__attribute__((always_inline)) inline void Watch(ThreadHooks& threads, const void* address, size_t bytes, bool writes,
                                                 bool isScalar, uint64_t place) {
    const auto* const start = static_cast<const uint8_t*>(address);
    ThreadHooks::Slot& slot = threads.SlotOf(place);
    ThreadRun* const last = slot.last;
    const auto goOn = [&](ThreadRun& run) __attribute__((always_inline)) {
        if (run.next != start || run.place != place || run.thread != threads.thread || start == run.end) return false;
        // A place that calls memcpy both loads and stores, and its size may change.
        if (!isScalar && (run.bytes != bytes || run.writes != writes)) return false;
        run.next = start + bytes;
        ++run.thread;
        if (writes) threads.lastStore = &run;
        return true;
    };
    if (slot.before == last) {
        if (__builtin_expect(goOn(*last), 1)) return;
    } else if (goOn(*last->follower)) {
        slot.before = last;
        slot.last = last->follower;
        return;
    }
    threads.watch[writes][bytes == 4](threads.watcher, start, bytes, isScalar, place);
}

// With its caller's address too, as the access may be in a small function such as half's.
__attribute__((always_inline)) inline uint64_t PlaceOf(const uintptr_t* frame) {
    return frame[1] ^ reinterpret_cast<const uintptr_t*>(frame[0])[1] << 20;
}

__attribute__((noinline)) void LookAndWatch(ThreadHooks& threads, const void* address, size_t bytes, bool writes,
                                            bool isScalar, uint64_t place) {
    threads.look(threads, address, writes);
    if (threads.watcher != nullptr) Watch(threads, address, bytes, writes, isScalar, place);
}

__attribute__((always_inline)) inline void NoteForThread(ThreadHooks& threads, const void* address, size_t bytes,
                                                         bool writes, bool isScalar) {
    const auto* frame = static_cast<const uintptr_t*>(__builtin_frame_address(0));
    if (__builtin_expect(address > frame && address < threads.stackTop, 0)) return;
    if (__builtin_expect(--threads.untilLook == 0, 0))
        return LookAndWatch(threads, address, bytes, writes, isScalar, PlaceOf(frame));
    if (threads.watcher != nullptr) Watch(threads, address, bytes, writes, isScalar, PlaceOf(frame));
}

__attribute__((always_inline)) inline void Note(const void* address, size_t bytes, bool writes, bool isScalar = false) {
    if (runningThreads != nullptr) return NoteForThread(*runningThreads, address, bytes, writes, isScalar);
    if (runningCore == nullptr) return noteAicpuAccess != nullptr ? noteAicpuAccess(address, bytes, writes) : void();
    if (!runningCore->observed) {
        if (IsInSsbuffer(*runningCore, address)) NotePolling();
        return;
    }
    Core& core = static_cast<Core&>(*runningCore);
    const bool onStack = address < core.stackTop && address > __builtin_frame_address(0);
    if (!onStack) NotePointerAccess(core, address, bytes, writes);
}

__attribute__((noinline)) void SanitizeAndNote(const void* address, size_t bytes, bool writes, bool isScalar) {
    (writes ? __asan_storeN : __asan_loadN)(reinterpret_cast<uintptr_t>(address), bytes);
    Note(address, bytes, writes, isScalar);
}

__attribute__((always_inline)) inline void Hook(const void* address, size_t bytes, bool writes, bool isScalar = false) {
    if (__builtin_expect(__asan_loadN != nullptr, 0)) return SanitizeAndNote(address, bytes, writes, isScalar);
    Note(address, bytes, writes, isScalar);
}

}  // namespace

extern "C" {

#define OPSBUILD_HOOKS(bytes)                                                                                  \
    OPSBUILD_EMU_API void opsbuild_emu_load##bytes(const void* address) { Hook(address, bytes, false, true); } \
    OPSBUILD_EMU_API void opsbuild_emu_store##bytes(const void* address) { Hook(address, bytes, true, true); }
OPSBUILD_HOOKS(1)
OPSBUILD_HOOKS(2)
OPSBUILD_HOOKS(4)
OPSBUILD_HOOKS(8)
OPSBUILD_HOOKS(16)

OPSBUILD_EMU_API void opsbuild_emu_loadN(const void* address, size_t bytes) { Hook(address, bytes, false); }
OPSBUILD_EMU_API void opsbuild_emu_storeN(const void* address, size_t bytes) { Hook(address, bytes, true); }

OPSBUILD_EMU_API void* opsbuild_emu_memmove(void* to, const void* from, size_t bytes) {
    Note(from, bytes, false);
    Note(to, bytes, true);
    return memmove(to, from, bytes);
}

OPSBUILD_EMU_API void* opsbuild_emu_memcpy(void* to, const void* from, size_t bytes) {
    Note(from, bytes, false);
    Note(to, bytes, true);
    return memcpy(to, from, bytes);
}

OPSBUILD_EMU_API void* opsbuild_emu_memset(void* to, int value, size_t bytes) {
    Note(to, bytes, true);
    return memset(to, value, bytes);
}

// The compiler calls these too, to keep up a sanitizer's state.
OPSBUILD_EMU_API void opsbuild_emu_handle_no_return() {}
OPSBUILD_EMU_API void opsbuild_emu_before_dynamic_init(const char*) {}
OPSBUILD_EMU_API void opsbuild_emu_after_dynamic_init() {}

}  // extern "C"
}  // namespace opsbuild::emu
