// What the C API's loads and stores of registers share.
#pragma once

#include "c_api/reg_compute/registers.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
namespace opsbuild::emu::c {

// An offset argument: a number of elements of this size, or an address register.
template <size_t size>
struct Past {
    Past(int32_t elements = 0) : bytes(int64_t{elements} * int64_t{size}) {}
    Past(const addr_reg& address) : bytes(address.bytes) {}

    int64_t bytes;
};

// A register of T goes with a pointer to U.
template <typename T, typename U>
constexpr bool Holds(size_t leastBytes, size_t mostBytes) {
    const bool isSame = std::is_same_v<T, U> || (std::is_same_v<T, int4x2_t> && std::is_same_v<U, Int4>);
    return isSame && leastBytes <= sizeof(T) && sizeof(T) <= mostBytes;
}

template <typename T>
constexpr bool IndexesElements(size_t size) {
    return Is<T>(size == 4 ? kU32 : kU16);
}

}  // namespace opsbuild::emu::c
#endif
