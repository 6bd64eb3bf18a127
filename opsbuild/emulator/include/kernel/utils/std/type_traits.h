// AscendC::Std's traits. Most are the standard ones.
#pragma once

#include <type_traits>

#include "opsbuild_emu/half.h"

namespace AscendC::Std {

using std::add_const;
using std::add_const_t;
using std::add_cv;
using std::add_cv_t;
using std::add_lvalue_reference;
using std::add_lvalue_reference_t;
using std::add_pointer;
using std::add_pointer_t;
using std::add_rvalue_reference;
using std::add_rvalue_reference_t;
using std::add_volatile;
using std::add_volatile_t;
using std::bool_constant;
using std::conditional;
using std::conditional_t;
using std::decay;
using std::decay_t;
using std::enable_if;
using std::enable_if_t;
using std::false_type;
using std::integral_constant;
using std::is_array;
using std::is_array_v;
using std::is_base_of;
using std::is_base_of_v;
using std::is_class;
using std::is_class_v;
using std::is_const;
using std::is_const_v;
using std::is_convertible;
using std::is_convertible_v;
using std::is_function;
using std::is_function_v;
using std::is_integral;
using std::is_integral_v;
using std::is_lvalue_reference;
using std::is_lvalue_reference_v;
using std::is_pointer;
using std::is_pointer_v;
using std::is_reference;
using std::is_reference_v;
using std::is_rvalue_reference;
using std::is_rvalue_reference_v;
using std::is_same;
using std::is_same_v;
using std::is_signed;
using std::is_signed_v;
using std::is_union;
using std::is_union_v;
using std::is_unsigned;
using std::is_unsigned_v;
using std::is_void;
using std::is_void_v;
using std::remove_const;
using std::remove_const_t;
using std::remove_cv;
using std::remove_cv_t;
using std::remove_extent;
using std::remove_extent_t;
using std::remove_pointer;
using std::remove_pointer_t;
using std::remove_reference;
using std::remove_reference_t;
using std::remove_volatile;
using std::remove_volatile_t;
using std::true_type;
using std::void_t;

template <typename T, typename... Choices>
constexpr bool is_one_of_v = (is_same_v<T, Choices> || ...);
template <typename T, typename... Choices>
struct is_one_of : bool_constant<is_one_of_v<T, Choices...>> {};

template <typename T, T... values>
struct is_one_of_value : false_type {};
template <typename T, T value, T... choices>
struct is_one_of_value<T, value, choices...> : bool_constant<((value == choices) || ...)> {};
template <typename T, T... values>
constexpr bool is_one_of_value_v = is_one_of_value<T, values...>::value;

template <typename T, typename U>
using IsSame = bool_constant<is_same_v<T, U>>;
template <typename T, typename U>
using IsNotSame = bool_constant<!is_same_v<T, U>>;

// As on the device, this includes half and leaves out bfloat16_t.
template <typename T>
constexpr bool is_floating_point_v = std::is_floating_point_v<T> || is_same_v<remove_cv_t<T>, opsbuild::emu::Half>;

template <typename T>
struct is_floating_point : bool_constant<is_floating_point_v<T>> {};

template <typename T>
using remove_cvref_t = remove_cv_t<remove_reference_t<T>>;
template <typename T>
struct remove_cvref : remove_cv<remove_reference_t<T>> {};
template <typename T, typename U>
struct is_same_uncvref : IsSame<remove_cvref_t<T>, remove_cvref_t<U>> {};

template <auto value, typename T, typename Plain = remove_cvref_t<T>>
struct is_constant : false_type {};
template <auto value, typename T, typename Number, Number held>
struct is_constant<value, T, integral_constant<Number, held>> : bool_constant<held == value> {};

template <size_t value>
using Int = integral_constant<size_t, value>;

}  // namespace AscendC::Std
