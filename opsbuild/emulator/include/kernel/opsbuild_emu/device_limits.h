// The driver puts this before every kernel's source, to learn where it does what CANN's compiler refuses.
//
// Such an operation is declared deprecated, so that either host compiler names the line. The driver reads those
// warnings, and refuses the lines of device functions. Host code is free to do all of this.
#pragma once

#include <type_traits>

#include "opsbuild_emu/spec/archs.h"

// Such a scalar unit has no half arithmetic, and no casts between unsigned and floating types.
#if defined(__NPU_ARCH__) && !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#define OPSBUILD_EMU_PLAIN_SCALAR_UNIT
#endif

#include "opsbuild_emu/half.h"

namespace opsbuild::emu {

template <typename T>
constexpr bool kIsHalf = std::is_same_v<std::remove_cv_t<T>, Half>;

#ifdef OPSBUILD_EMU_PLAIN_SCALAR_UNIT

// Every operator on a type of this namespace asks, so the usual answer must be quick.
template <typename Left, typename Right>
struct HalfOperands {};
template <typename Right>
struct HalfOperands<Half, Right> : std::enable_if<std::is_convertible_v<Right, float>, int> {};
template <typename Left>
struct HalfOperands<Left, Half> : std::enable_if<std::is_convertible_v<Left, float>, int> {};
template <>
struct HalfOperands<Half, Half> : std::enable_if<true, int> {};

template <typename T>
using Widened = std::conditional_t<std::is_class_v<T>, float, T>;

#define OPSBUILD_HALF_OPERATION                                                            \
    template <typename Left, typename Right, typename HalfOperands<Left, Right>::type = 0> \
    [[deprecated("opsbuild-half-operation")]] constexpr

#define OPSBUILD_HALF_COMPARISON(symbol)                                                   \
    OPSBUILD_HALF_OPERATION bool operator symbol(Left left, Right right) {                 \
        return static_cast<Widened<Left>>(left) symbol static_cast<Widened<Right>>(right); \
    }

#define OPSBUILD_HALF_ARITHMETIC(symbol)                                                                 \
    OPSBUILD_HALF_OPERATION auto operator symbol(Left left, Right right) {                               \
        const auto result = static_cast<Widened<Left>>(left) symbol static_cast<Widened<Right>>(right);  \
        return std::conditional_t < kIsHalf<Left> && kIsHalf<Right>, Half, decltype(+result) > (result); \
    }                                                                                                    \
    OPSBUILD_HALF_OPERATION Left& operator symbol##=(Left & left, Right right) {                         \
        return left = static_cast<Left>(left symbol right);                                              \
    }

OPSBUILD_HALF_COMPARISON(==)
OPSBUILD_HALF_COMPARISON(!=)
OPSBUILD_HALF_COMPARISON(<)
OPSBUILD_HALF_COMPARISON(<=)
OPSBUILD_HALF_COMPARISON(>)
OPSBUILD_HALF_COMPARISON(>=)
OPSBUILD_HALF_ARITHMETIC(+)
OPSBUILD_HALF_ARITHMETIC(-)
OPSBUILD_HALF_ARITHMETIC(*)
OPSBUILD_HALF_ARITHMETIC(/)

#undef OPSBUILD_HALF_ARITHMETIC
#undef OPSBUILD_HALF_COMPARISON
#undef OPSBUILD_HALF_OPERATION

constexpr bool kCastsUnsigned = false;
#else
constexpr bool kCastsUnsigned = true;
#endif

template <typename T>
constexpr bool kIsFloatingScalar = std::is_floating_point_v<T> || kIsHalf<T>;

template <typename T>
constexpr bool kIsUnsignedScalar = std::is_unsigned_v<T> && !std::is_same_v<T, bool>;

enum class CastKind { kAllowed, kUnsigned, kIntegerToBfloat, kDoubleToHalf };

template <typename To, typename From>
constexpr CastKind kCastKind =
    !kCastsUnsigned &&
            ((kIsFloatingScalar<To> && kIsUnsignedScalar<From>) || (kIsUnsignedScalar<To> && kIsFloatingScalar<From>))
        ? CastKind::kUnsigned
    : std::is_same_v<To, Bfloat> && std::is_integral_v<From>                      ? CastKind::kIntegerToBfloat
    : (kIsHalf<To> || std::is_same_v<To, Bfloat>) && std::is_same_v<From, double> ? CastKind::kDoubleToHalf
                                                                                  : CastKind::kAllowed;

template <CastKind kind>
struct CastTag {};

template <typename To, typename From, bool isConstant>
using TagOfCast = CastTag<isConstant ? CastKind::kAllowed : kCastKind<std::decay_t<To>, std::decay_t<From>>>;

template <typename To>
struct CastTarget {
    using Type = To;
};

// The driver spells the type T of a written cast as `typename decltype(CheckCast<T>(TagOfCast<...>()))::Type`.
template <typename To>
CastTarget<To> CheckCast(CastTag<CastKind::kAllowed>);

template <typename To>
[[deprecated("opsbuild-unsigned-cast")]] CastTarget<To> CheckCast(CastTag<CastKind::kUnsigned>);

template <typename To>
[[deprecated("opsbuild-bfloat-cast")]] CastTarget<To> CheckCast(CastTag<CastKind::kIntegerToBfloat>);

template <typename To>
[[deprecated("opsbuild-double-cast")]] CastTarget<To> CheckCast(CastTag<CastKind::kDoubleToHalf>);

// For each argument of an unmarked constexpr function. The compilers do not say whether an object is a constant.
template <typename T, bool isConstant>
using TagOfArgument = std::bool_constant<isConstant || !std::is_arithmetic_v<std::decay_t<T>>>;

char CheckArgument(std::true_type);
[[deprecated("opsbuild-variable-argument")]] char CheckArgument(std::false_type);

// For what braces are assigned to.
template <typename T>
using TagOfTarget = std::bool_constant<!std::is_aggregate_v<std::remove_reference_t<T>>>;

char CheckTarget(std::true_type);
[[deprecated("opsbuild-aggregate")]] char CheckTarget(std::false_type);

}  // namespace opsbuild::emu
