// What the driver's rewrites call, where the device's language has something that the host compiler's lacks.
#pragma once

#include "opsbuild_emu/half.h"
#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

template <typename T>
constexpr bool kIsFloat16 = std::is_same_v<T, Half> || std::is_same_v<T, Bfloat>;

// An operand of `c ? a : b`. With a half and a built-in number, it gets the type that they would have in common.
template <typename OtherOperand, typename Operand>
constexpr decltype(auto) Branch(Operand&& value) {
    using Own = std::decay_t<Operand>;
    using Other = std::decay_t<OtherOperand>;
    if constexpr ((kIsFloat16<Own> && std::is_floating_point_v<Other>) ||
                  (std::is_integral_v<Own> && kIsFloat16<Other>)) {
        return static_cast<Other>(value);
    } else {
        return static_cast<Operand>(static_cast<Operand&&>(value));
    }
}

// The first ones are those of Memory.
enum class Space { gm, ubuf, cbuf, ca, cb, cc, biasbuf, fbuf, plain, unknown };

// A pointer's type has no address space here, so overloads that differ in that are told apart by its value.
inline Space SpaceOf(const volatile void* pointer) {
    constexpr uintptr_t kLargestOffset = 1 << 24;
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    if (runningCore == nullptr) return Space::plain;
    if (address < kLargestOffset) return Space::unknown;
    for (int memory = 1; memory <= static_cast<int>(Memory::kFixpipe); ++memory) {
        const auto base = reinterpret_cast<uintptr_t>(runningCore->base[memory]);
        if (address - base < runningCore->capacity[memory]) return static_cast<Space>(memory);
    }
    return FindGlobal(const_cast<const void*>(pointer)).start != nullptr ? Space::gm : Space::plain;
}

[[noreturn]] inline void FailToChoose(const char* function) {
    Unsupported(function, "whose overloads differ in address spaces, where the pointers' values do not choose one");
}

}  // namespace opsbuild::emu
