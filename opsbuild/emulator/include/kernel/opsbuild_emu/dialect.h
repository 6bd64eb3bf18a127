// What the driver's rewrites call, where the device's language has something that the host compiler's lacks.
#pragma once

#include "opsbuild_emu/half.h"
#include "opsbuild_emu/machine.h"
#include "opsbuild_emu/spec/rules/program.h"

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

// For a variable whose value is a quotient or a remainder, and which the kernel may never use (divisions.py).
template <typename Result, typename Divisor>
constexpr bool DividesByZero(Divisor divisor, const char* variable) {
    if constexpr (std::is_integral_v<Result> && std::is_integral_v<Divisor>) {
        if (divisor != 0 || runningCore == nullptr) return false;
        Report(rules::kDivisionByZeroUnused, "Divide only where the result is needed.",
               "an integer is divided by zero, so %s has no defined value", variable);
        return true;
    }
    return false;
}

// Any other type only has to compile, and may lack a default constructor.
template <typename Result>
constexpr Result Undefined() {
    if constexpr (std::is_integral_v<Result>) return 0;
    __builtin_unreachable();
}

inline void UseUndefined(const char* variable) {
    Report(rules::kDivisionByZero, "Check the divisor, and the tiling data that it comes from.",
           "%s is used, and comes from an integer that was divided by zero", variable);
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
