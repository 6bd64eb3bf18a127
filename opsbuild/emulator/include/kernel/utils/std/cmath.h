#pragma once

#include <type_traits>

namespace AscendC::Std {

template <typename T>
T abs(const T value) {
    if constexpr (std::is_same_v<T, float>) return __builtin_fabsf(value);
    return value < 0 ? -value : value;
}

// An integer's root is rounded down.
template <typename T>
T sqrt(const T value) {
    if constexpr (std::is_integral_v<T>) {
        // A double holds too few digits, so its root can be one too large.
        const T root = value > 0 ? static_cast<T>(__builtin_sqrt(static_cast<double>(value))) : 0;
        return root > 0 && root > value / root ? root - 1 : root;
    } else {
        return __builtin_sqrtf(value);
    }
}

template <typename T, typename U>
constexpr auto divide(const T& value, const U& divisor) {
    return value / divisor;
}

template <typename T, typename U>
constexpr auto ceil_division(const T& value, const U& divisor) {
    return divide(value + divisor - 1, divisor);
}

template <typename T, typename U>
constexpr auto ceil_align(const T& value, const U& unit) {
    return ceil_division(value, unit) * unit;
}

}  // namespace AscendC::Std
