// Not std::tuple, whose header would slow the compile of every kernel.
#pragma once

#include <stddef.h>

#include "utils/std/type_traits.h"
#include "utils/std/utility.h"

namespace AscendC::Std {

template <typename... Elements>
class tuple {};

template <typename First, typename... Rest>
class tuple<First, Rest...> {
public:
    constexpr tuple() : first(), rest() {}
    constexpr tuple(const First& head, const Rest&... tail) : first(head), rest(tail...) {}

    template <typename... Others>
    constexpr tuple& operator=(const tuple<Others...>& other) {
        static_assert(sizeof...(Others) == 1 + sizeof...(Rest), "the tuples differ in size");
        first = other.first;
        rest = other.rest;
        return *this;
    }

    First first;
    tuple<Rest...> rest;
};

template <typename T>
struct tuple_size;
template <typename... Elements>
struct tuple_size<tuple<Elements...>> : integral_constant<size_t, sizeof...(Elements)> {};
template <typename T>
struct tuple_size<const T> : tuple_size<T> {};
template <typename T>
constexpr size_t tuple_size_v = tuple_size<T>::value;

template <size_t index, typename T>
struct tuple_element;
template <size_t index, typename First, typename... Rest>
struct tuple_element<index, tuple<First, Rest...>> : tuple_element<index - 1, tuple<Rest...>> {};
template <typename First, typename... Rest>
struct tuple_element<0, tuple<First, Rest...>> {
    using type = First;
};

template <typename T>
struct is_tuple : false_type {};
template <typename... Elements>
struct is_tuple<tuple<Elements...>> : true_type {};
template <typename T>
constexpr bool is_tuple_v = is_tuple<T>::value;

template <size_t index, typename Tuple, enable_if_t<is_tuple_v<remove_cvref_t<Tuple>>, int> = 0>
constexpr auto&& get(Tuple&& elements) noexcept {
    if constexpr (index == 0) {
        return (std::forward<Tuple>(elements).first);
    } else {
        return get<index - 1>(std::forward<Tuple>(elements).rest);
    }
}

template <typename... Elements>
constexpr tuple<decay_t<Elements>...> make_tuple(Elements&&... elements) {
    return {elements...};
}

template <typename... Elements>
constexpr tuple<Elements&...> tie(Elements&... elements) noexcept {
    return {elements...};
}

template <typename... Elements>
constexpr tuple<Elements&...> forward_as_tuple(Elements&&... elements) noexcept {
    return {elements...};
}

struct ignore_t {
    template <typename... Anything>
    constexpr ignore_t(const Anything&...) noexcept {}
    template <typename Anything>
    constexpr const ignore_t& operator=(const Anything&) const noexcept {
        return *this;
    }
};
inline constexpr ignore_t ignore{};

}  // namespace AscendC::Std
