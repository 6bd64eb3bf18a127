// Layouts: nested shapes, and the strides that go with them.
#pragma once

#include "basic_api/kernel_operator_layout.h"
#include "utils/std/algorithm.h"
#include "utils/std/cmath.h"

namespace AscendC::Te {

using AscendC::Coord;
using AscendC::MakeCoord;
using AscendC::MakeShape;
using AscendC::MakeStride;
using AscendC::Shape;
using AscendC::Stride;
using Std::Int;

// clang-format off
using _0 = Int<0>; using _1 = Int<1>; using _2 = Int<2>; using _3 = Int<3>; using _4 = Int<4>; using _5 = Int<5>;
using _6 = Int<6>; using _7 = Int<7>; using _8 = Int<8>; using _9 = Int<9>; using _10 = Int<10>; using _16 = Int<16>;
using _24 = Int<24>; using _32 = Int<32>; using _64 = Int<64>; using _128 = Int<128>; using _256 = Int<256>;
using _512 = Int<512>; using _1024 = Int<1024>; using _2048 = Int<2048>; using _4096 = Int<4096>;
// clang-format on

// How many numbers a nest of tuples holds.
template <typename T>
inline constexpr size_t NestingDepthV = 1;
template <typename T>
inline constexpr size_t NestingDepthV<const T> = NestingDepthV<T>;
template <typename T>
inline constexpr size_t NestingDepthV<T&> = NestingDepthV<T>;
template <typename... Parts>
inline constexpr size_t NestingDepthV<Std::tuple<Parts...>> = (0 + ... + NestingDepthV<Parts>);

template <typename T>
inline constexpr bool IsIntegralConstantV = false;
template <size_t value>
inline constexpr bool IsIntegralConstantV<Int<value>> = true;

namespace nests {

// Arithmetic whose result is an Int if both operands are.
#define OPSBUILD_TE_ARITHMETIC(Name, expression)                          \
    template <typename A, typename B>                                     \
    constexpr auto Name(const A& first, const B& second) {                \
        if constexpr (IsIntegralConstantV<A> && IsIntegralConstantV<B>) { \
            return Int<Name(size_t{A::value}, size_t{B::value})>{};       \
        } else {                                                          \
            const decltype(first + second) a = first, b = second;         \
            return expression;                                            \
        }                                                                 \
    }
// clang-format off
OPSBUILD_TE_ARITHMETIC(Plus, a + b)
OPSBUILD_TE_ARITHMETIC(Minus, a - b)
OPSBUILD_TE_ARITHMETIC(Times, a * b)
OPSBUILD_TE_ARITHMETIC(Over, a / b)
OPSBUILD_TE_ARITHMETIC(Parts, (a + b - 1) / b)
OPSBUILD_TE_ARITHMETIC(Least, a < b ? a : b)
OPSBUILD_TE_ARITHMETIC(Most, a < b ? b : a)
// clang-format on
#undef OPSBUILD_TE_ARITHMETIC

template <typename T>
constexpr auto AsTuple(const T& value) {
    if constexpr (Std::is_tuple_v<T>) {
        return value;
    } else {
        return Std::make_tuple(value);
    }
}

// Goes down one level for each index.
template <typename T>
constexpr T Inside(const T& value) {
    return value;
}
template <size_t index, size_t... more, typename T>
constexpr auto Inside(const T& tuple) {
    return Inside<more...>(Std::get<index>(tuple));
}

// Takes parts of the top level.
template <size_t... indices, typename T>
constexpr auto Chosen(const T& tuple) {
    if constexpr (sizeof...(indices) <= 1) {
        return Inside<indices...>(tuple);
    } else {
        return Std::make_tuple(Std::get<indices>(tuple)...);
    }
}

template <typename First, typename... Rest, size_t... indices>
constexpr auto Joined(const First& first, const Std::tuple<Rest...>& rest, std::index_sequence<indices...>) {
    return Std::make_tuple(first, Std::get<indices>(rest)...);
}
template <typename First, typename... Rest>
constexpr auto Joined(const First& first, const Std::tuple<Rest...>& rest) {
    return Joined(first, rest, std::index_sequence_for<Rest...>{});
}

// A nest like both, of `each` of their numbers.
template <typename A, typename B, typename Each>
constexpr auto Paired(const A& a, const B& b, Each each) {
    static_assert(Std::is_tuple_v<A> == Std::is_tuple_v<B> && NestingDepthV<A> == NestingDepthV<B>,
                  "shapes, strides and coordinates must be nested alike");
    if constexpr (!Std::is_tuple_v<A>) {
        return each(a, b);
    } else if constexpr (Std::tuple_size_v<A> == 0) {
        return a;
    } else {
        return Joined(Paired(a.first, b.first, each), Paired(a.rest, b.rest, each));
    }
}

template <typename T, typename Both>
constexpr auto Folded(const T& nest, Both both) {
    if constexpr (!Std::is_tuple_v<T>) {
        return nest;
    } else if constexpr (Std::tuple_size_v<T> == 1) {
        return Folded(nest.first, both);
    } else {
        return both(Folded(nest.first, both), Folded(nest.rest, both));
    }
}

inline constexpr auto kPlus = [](auto a, auto b) { return Plus(a, b); };
inline constexpr auto kMinus = [](auto a, auto b) { return Minus(a, b); };
inline constexpr auto kTimes = [](auto a, auto b) { return Times(a, b); };
inline constexpr auto kLeast = [](auto a, auto b) { return Least(a, b); };
inline constexpr auto kMost = [](auto a, auto b) { return Most(a, b); };

// The last axis is the densest.
template <typename Sizes>
constexpr auto DenseStrides(const Sizes& sizes) {
    if constexpr (Std::tuple_size_v<Sizes> == 1) {
        return MakeStride(_1{});
    } else {
        return Joined(Folded(sizes.rest, kTimes), DenseStrides(sizes.rest));
    }
}

// Level by level, rows before columns.
template <typename Rows, typename Columns, typename Step>
constexpr auto LevelledStrides(const Rows& rows, const Columns& columns, const Step& step) {
    if constexpr (Std::tuple_size_v<Rows> == 0) {
        return MakeStride(rows, columns);
    } else {
        const auto across = Times(step, rows.first);
        const auto outer = LevelledStrides(rows.rest, columns.rest, Times(across, columns.first));
        return MakeStride(Joined(step, Inside<0>(outer)), Joined(across, Inside<1>(outer)));
    }
}

}  // namespace nests

// One number for a nested axis goes through its first part fastest.
template <typename Index, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const Index& index, const Sizes& sizes, const Steps& steps) {
    if constexpr (!Std::is_tuple_v<Sizes>) {
        return nests::Times(index, steps);
    } else if constexpr (Std::is_tuple_v<Index>) {
        static_assert(Std::tuple_size_v<Index> == Std::tuple_size_v<Sizes>, "a coordinate must have its shape's rank");
        const auto first = Te::Crd2Idx(index.first, sizes.first, steps.first);
        if constexpr (Std::tuple_size_v<Sizes> == 1) {
            return first;
        } else {
            return nests::Plus(first, Te::Crd2Idx(index.rest, sizes.rest, steps.rest));
        }
    } else if constexpr (Std::tuple_size_v<Sizes> == 1) {
        return Te::Crd2Idx(index, sizes.first, steps.first);
    } else {
        const auto size = nests::Folded(sizes.first, nests::kTimes);
        return Te::Crd2Idx(index % size, sizes.first, steps.first) + Te::Crd2Idx(index / size, sizes.rest, steps.rest);
    }
}

// `Info` is a tuple of the pattern and the trait, for a layout that was made with them.
template <typename Sizes, typename Steps, typename Info = Std::ignore_t>
struct Layout {
    static_assert(Std::is_tuple_v<Sizes> && Std::is_tuple_v<Steps> && NestingDepthV<Sizes> == NestingDepthV<Steps>,
                  "a layout's shape and stride must be tuples that are nested alike");
    static constexpr size_t depth = NestingDepthV<Sizes>;
    static constexpr size_t rank = Std::tuple_size_v<Sizes>;

    constexpr Layout(const Sizes& shape = {}, const Steps& stride = {}) : parts_(shape, stride) {}

    constexpr const Layout& layout() const { return *this; }
    template <size_t... indices>
    constexpr auto Get() const {
        return nests::Inside<indices...>(parts_);
    }
    template <size_t... indices>
    constexpr auto Shape() const {
        return nests::Chosen<indices...>(Get<0>());
    }
    template <size_t... indices>
    constexpr auto Stride() const {
        return nests::Chosen<indices...>(Get<1>());
    }
    template <size_t... indices>
    constexpr auto Rank() const {
        return Int<Std::tuple_size_v<decltype(nests::AsTuple(Get<0, indices...>()))>>{};
    }
    template <size_t... indices>
    constexpr auto Size() const {
        return nests::Folded(Get<0, indices...>(), nests::kTimes);
    }
    template <size_t... indices>
    constexpr auto Capacity() const {
        return nests::Folded(nests::Paired(Shape<indices...>(), Stride<indices...>(), nests::kTimes), nests::kMost);
    }
    template <typename Index>
    constexpr auto operator()(const Index& index) const {
        return Te::Crd2Idx(index, Shape(), Stride());
    }

private:
    Std::tuple<Sizes, Steps> parts_;
};

template <typename T>
inline constexpr bool IsLayoutV = false;
template <typename T>
inline constexpr bool IsLayoutV<const T> = IsLayoutV<T>;
template <typename T>
inline constexpr bool IsLayoutV<T&> = IsLayoutV<T>;
template <typename... Parts>
inline constexpr bool IsLayoutV<Layout<Parts...>> = true;

template <typename Sizes, typename Steps>
constexpr auto MakeLayout(const Sizes& shape, const Steps& stride) {
    return Layout<Sizes, Steps>(shape, stride);
}

template <typename Sizes>
constexpr auto MakeLayout(const Sizes& shape) {
    if constexpr (Std::is_tuple_v<decltype(shape.first)>) {
        static_assert(Std::tuple_size_v<Sizes> == 2, "a nested shape with no stride must be rows and columns");
        return Te::MakeLayout(shape, nests::LevelledStrides(shape.first, shape.rest.first, _1{}));
    } else {
        return Te::MakeLayout(shape, nests::DenseStrides(shape));
    }
}

template <typename Pattern, typename Trait, typename Sizes, typename Steps>
constexpr auto MakePatternLayout(const Sizes& shape, const Steps& stride) {
    return Layout<Sizes, Steps, Std::tuple<Pattern, Trait>>(shape, stride);
}

template <typename Index, typename... Parts>
constexpr auto Crd2Idx(const Index& index, const Layout<Parts...>& layout) {
    return layout(index);
}

template <size_t... indices, typename... Parts>
constexpr auto Get(const Std::tuple<Parts...>& tuple) {
    return nests::Inside<indices...>(tuple);
}

#define OPSBUILD_TE_OF_LAYOUT(Name, ...)                  \
    template <size_t... indices, typename... Parts>       \
    constexpr auto Name(const Layout<Parts...>& layout) { \
        using namespace nests;                            \
        return __VA_ARGS__;                               \
    }
OPSBUILD_TE_OF_LAYOUT(GetShape, layout.template Shape<indices...>())
OPSBUILD_TE_OF_LAYOUT(GetStride, layout.template Stride<indices...>())
OPSBUILD_TE_OF_LAYOUT(Rank, layout.template Rank<indices...>())
OPSBUILD_TE_OF_LAYOUT(Size, layout.template Size<indices...>())
OPSBUILD_TE_OF_LAYOUT(Capacity, layout.template Capacity<indices...>())
OPSBUILD_TE_OF_LAYOUT(Get, Te::MakeLayout(AsTuple(Inside<indices...>(layout.Shape())),
                                          AsTuple(Inside<indices...>(layout.Stride()))))
OPSBUILD_TE_OF_LAYOUT(Select,
                      Te::MakeLayout(AsTuple(GetShape<indices...>(layout)), AsTuple(GetStride<indices...>(layout))))
OPSBUILD_TE_OF_LAYOUT(Coshape, Plus(Folded(Paired(GetShape<indices...>(layout), GetStride<indices...>(layout),
                                                  [](auto size, auto step) { return Times(Minus(size, _1{}), step); }),
                                           kPlus),
                                    _1{}))
OPSBUILD_TE_OF_LAYOUT(Cosize, Coshape<indices...>(layout))
#undef OPSBUILD_TE_OF_LAYOUT

}  // namespace AscendC::Te
