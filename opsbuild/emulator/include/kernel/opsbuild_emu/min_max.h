// The device's min and max. As templates they give way to the standard library's, and to the user's.
#pragma once

#include <type_traits>

namespace opsbuild::emu::builtins {

// The empty pack settles a tie with a user's template of two types.
template <typename T, typename U, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
constexpr auto min(T left, U right, None...) -> std::decay_t<decltype(right < left ? right : left)> {
    return right < left ? right : left;
}

template <typename T, typename U, typename... None, std::enable_if_t<sizeof...(None) == 0, int> = 0>
constexpr auto max(T left, U right, None...) -> std::decay_t<decltype(left < right ? right : left)> {
    return left < right ? right : left;
}

}  // namespace opsbuild::emu::builtins
