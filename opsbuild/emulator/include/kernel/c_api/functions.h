// What the C API's headers define their functions with.
#pragma once

#include "c_api/utils_intf.h"
#include "kernel_operator.h"
#include "opsbuild_emu/c_calls.h"
#include "opsbuild_emu/spec/rules/arguments.h"

// Each function that reaches the machine starts with this.
#define OPSBUILD_C_CALL const ::opsbuild::emu::CCall call(__func__)

// CANN has an overload for each element type, so another does not compile.
#define OPSBUILD_C_TAKES(name, ...) static_assert(__VA_ARGS__, #name " does not take these element types")

// name_sync is the form of `name` with so many arguments, and then a barrier for all pipes.
#define OPSBUILD_C_SYNC(name, ...)                                                    \
    template <typename... Arguments>                                                  \
    void name##_sync(Arguments... arguments) {                                        \
        static_assert(::opsbuild::emu::c::IsAmong(sizeof...(Arguments), __VA_ARGS__), \
                      #name "_sync has no form with this number of arguments");       \
        OPSBUILD_C_CALL;                                                              \
        name(arguments...);                                                           \
        pipe_barrier(PIPE_ALL);                                                       \
    }

// It compiles, and stops the kernel if it is called.
#define OPSBUILD_C_UNMODELLED(name)                  \
    template <typename... Arguments>                 \
    [[noreturn]] int64_t name(const Arguments&...) { \
        ::opsbuild::emu::Unsupported(#name);         \
    }

#define ASC_IS_AIV ASCEND_IS_AIV
#define ASC_IS_AIC ASCEND_IS_AIC
#define ASC_IS_NOT_AIV ASCEND_IS_NOT_AIV
#define ASC_IS_NOT_AIC ASCEND_IS_NOT_AIC

using AscendC::int4b_t;

namespace opsbuild::emu::c {

using namespace apis;

template <typename T>
using Exactly = typename cce::Exactly<T>::Type;

template <size_t bytes>
using Unsigned =
    std::conditional_t<bytes == 1, uint8_t,
                       std::conditional_t<bytes == 2, uint16_t, std::conditional_t<bytes == 4, uint32_t, uint64_t>>>;

inline Operand Global(void* pointer) { return {static_cast<uint8_t*>(pointer), Memory::kGlobal}; }

template <typename... Choices>
constexpr bool IsAmong(size_t value, Choices... choices) {
    return ((value == static_cast<size_t>(choices)) || ...);
}

template <typename T>
constexpr bool Is(DTypes types) {
    return Contains(types, kDType<T>);
}

template <typename To, typename From>
constexpr bool Makes(DTypes to, DTypes from) {
    return Is<To>(to) && Is<From>(from);
}

template <typename To, typename From>
constexpr bool Keeps(DTypes types) {
    return std::is_same_v<To, From> && Is<From>(types);
}

// For the copies that take a size in bytes, and move whole blocks.
inline uint16_t WholeBlocks(uint32_t bytes) {
    if (bytes / kBlockBytes > UINT16_MAX) {
        Report(rules::kCopyRange, "Split the copy.", "%s is given %u bytes, and counts at most 65535 blocks",
               RunningCFunction(), bytes);
    }
    if (bytes % kBlockBytes != 0) {
        Report(rules::kCopyRoundsDown,
               "Round the size up to a multiple of 32 bytes, or use a copy that ends in _align.",
               "%s of %u bytes copies only %u", RunningCFunction(), bytes, bytes / kBlockBytes * kBlockBytes);
    }
    return bytes / kBlockBytes;
}

}  // namespace opsbuild::emu::c
