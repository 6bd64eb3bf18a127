#include "units/simt/parked_stack.h"

#include <string.h>

// Null unless the program runs under AddressSanitizer, which guards the gaps between a frame's variables.
extern "C" __attribute__((weak)) void __asan_unpoison_memory_region(const volatile void* start, size_t bytes);

namespace opsbuild::emu::simt {
namespace {

void Unguard(const uint8_t* start, size_t bytes) {
    if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(start, bytes);
}

}  // namespace

__attribute__((noinline)) void ParkedStack::Park(uint8_t* top, jmp_buf home) {
    if (_setjmp(registers_) != 0) return;
    Keep(top);
    _longjmp(home, 1);
}

__attribute__((noinline)) void ParkedStack::Keep(uint8_t* top) {
    bottom_ = static_cast<uint8_t*>(__builtin_frame_address(0));
    Unguard(bottom_, top - bottom_);
    bytes_.assign(bottom_, top);
}

// The copy overwrites this frame, so it is made from one below all that is kept.
__attribute__((noinline, no_sanitize("address"))) void ParkedStack::Resume() {
    constexpr size_t kMarginBytes = 256;
    void* room = __builtin_alloca(bytes_.size() + kMarginBytes);
    asm volatile("" : : "r"(room) : "memory");
    PutBack();
}

__attribute__((noinline)) void ParkedStack::PutBack() {
    Unguard(bottom_, bytes_.size());
    memcpy(bottom_, bytes_.data(), bytes_.size());
    _longjmp(registers_, 1);
}

}  // namespace opsbuild::emu::simt
