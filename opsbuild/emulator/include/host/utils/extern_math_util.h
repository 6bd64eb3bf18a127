// Arithmetic that says whether it overflowed.
#pragma once

#include <cstdint>
#include <iostream>
#include <limits>

namespace ge {

template <typename Target>
struct IntegerChecker {
    template <typename T>
    static bool Compat(T value) {
        Target converted;
        return !__builtin_add_overflow(value, 0, &converted);
    }
};

template <typename Left, typename Right, typename Result>
bool MulOverflow(Left left, Right right, Result& result) {
    return __builtin_mul_overflow(left, right, &result);
}

template <typename Left, typename Right, typename Result>
bool AddOverflow(Left left, Right right, Result& result) {
    return __builtin_add_overflow(left, right, &result);
}

}  // namespace ge
