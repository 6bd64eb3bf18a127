// The standard layouts of matrices: making one of a given size, and telling which one a layout is.
#pragma once

#include "opsbuild_emu/views.h"
#include "tensor_api/layouts.h"

namespace AscendC::Te {

constexpr size_t FRACTAL_FIXED = 16;
template <typename T = Std::ignore_t>
constexpr size_t C0_SIZE = opsbuild::emu::IsHalfByte(opsbuild::emu::kDType<T>) ? 64 : 32;
template <typename T>
constexpr size_t C0_ELEMENT = C0_SIZE<T> / sizeof(T);

template <typename T, typename C0>
struct LayoutTrait {
    static constexpr C0 C0_ELEMENT{};
};
template <typename T = uint16_t, typename C0 = Int<C0_ELEMENT<T>>>
struct LayoutTraitDefault : LayoutTrait<T, C0> {};

namespace frames {

using namespace nests;
using opsbuild::emu::cube::Pattern;

template <Pattern which, typename C0>
struct Tag {
    static constexpr Pattern kPattern = which;
    using OwnTrait = LayoutTrait<Std::ignore_t, C0>;
};

template <typename Inner, typename Size>
constexpr auto Cut(const Inner& inner, const Size& size) {
    return MakeShape(inner, Parts(size, inner));
}

// Shape and stride, for the first of two patterns that are each other's transposes.
template <Pattern which, typename C0, typename Rows, typename Columns>
constexpr auto Upright(C0 c0, const Rows& rows, const Columns& columns) {
    const auto fractal = Times(c0, _16{});
    if constexpr (which == Pattern::kNd) {
        return Std::make_tuple(MakeShape(rows, columns), MakeStride(columns, _1{}));
    } else if constexpr (which == Pattern::kNdExt || which == Pattern::kScaleAnd) {
        return Std::make_tuple(MakeShape(MakeShape(_1{}, rows), MakeShape(_1{}, columns)),
                               MakeStride(MakeStride(_0{}, columns), MakeStride(_0{}, _1{})));
    } else if constexpr (which == Pattern::kNz) {
        return Std::make_tuple(
            MakeShape(Cut(_16{}, rows), Cut(c0, columns)),
            MakeStride(MakeStride(c0, fractal), MakeStride(_1{}, Times(fractal, Parts(rows, _16{})))));
    } else if constexpr (which == Pattern::kZz) {
        return Std::make_tuple(
            MakeShape(Cut(_16{}, rows), Cut(c0, columns)),
            MakeStride(MakeStride(c0, Times(fractal, Parts(columns, c0))), MakeStride(_1{}, fractal)));
    } else {
        return Std::make_tuple(MakeShape(MakeShape(_1{}, rows), MakeShape(c0, Over(columns, c0))),
                               MakeStride(MakeStride(_0{}, c0), MakeStride(_1{}, Times(c0, rows))));
    }
}

template <typename Kind, typename Trait, typename Rows, typename Columns>
constexpr auto Frame(const Rows& rows, const Columns& columns) {
    constexpr int number = static_cast<int>(Kind::kPattern);
    constexpr Int<Trait::C0_ELEMENT> c0;
    static_assert(Kind::kPattern < Pattern::kNn || Kind::kPattern == Pattern::kScaleBdn || c0 == 2,
                  "the layouts of scales need a C0 of 2");
    if constexpr (number % 2 == 0) {
        const auto both = Upright<Kind::kPattern>(c0, rows, columns);
        return MakePatternLayout<Kind, Trait>(Inside<0>(both), Inside<1>(both));
    } else if constexpr (Kind::kPattern == Pattern::kNn) {
        // Unlike ZZ, it drops an odd row.
        return MakePatternLayout<Kind, Trait>(MakeShape(MakeShape(c0, Over(rows, c0)), Cut(_16{}, columns)),
                                              MakeStride(MakeStride(_1{}, _32{}), MakeStride(c0, Times(rows, _16{}))));
    } else {
        const auto both = Upright<static_cast<Pattern>(number - 1)>(c0, columns, rows);
        return MakePatternLayout<Kind, Trait>(Chosen<1, 0>(Inside<0>(both)), Chosen<1, 0>(Inside<1>(both)));
    }
}

template <typename Kind, typename Trait, typename Batches, typename Rows, typename Columns>
constexpr auto Frame(const Batches& batches, const Rows& rows, const Columns& columns) {
    const auto one = Frame<Kind, Trait>(rows, columns);
    return MakePatternLayout<Kind, Trait>(MakeShape(batches, one.Shape()), MakeStride(one.Capacity(), one.Stride()));
}

template <typename Kind, typename Given, typename = void>
struct TraitFor {
    using type =
        std::conditional_t<IsIntegralConstantV<Given>, LayoutTrait<Std::ignore_t, Given>, LayoutTraitDefault<Given>>;
};
template <typename Kind, typename Given>
struct TraitFor<Kind, Given, std::void_t<decltype(Given::C0_ELEMENT)>> {
    using type = Given;
};
template <typename Kind>
struct TraitFor<Kind, Std::ignore_t> {
    using type = typename Kind::OwnTrait;
};

}  // namespace frames

#define OPSBUILD_TE_PATTERN(Name, which, C0) \
    struct Name##LayoutPtn : frames::Tag<frames::Pattern::which, C0> {};
OPSBUILD_TE_PATTERN(ND, kNd, _1)
OPSBUILD_TE_PATTERN(DN, kDn, _1)
OPSBUILD_TE_PATTERN(NDExt, kNdExt, _1)
OPSBUILD_TE_PATTERN(DNExt, kDnExt, _1)
OPSBUILD_TE_PATTERN(NZ, kNz, _16)
OPSBUILD_TE_PATTERN(ZN, kZn, _16)
OPSBUILD_TE_PATTERN(ZZ, kZz, _16)
OPSBUILD_TE_PATTERN(NN, kNn, _2)
OPSBUILD_TE_PATTERN(ScaleAND, kScaleAnd, _2)
OPSBUILD_TE_PATTERN(ScaleBDN, kScaleBdn, _2)
OPSBUILD_TE_PATTERN(ScaleADN, kScaleAdn, _2)
OPSBUILD_TE_PATTERN(ScaleBND, kScaleBnd, _2)
#undef OPSBUILD_TE_PATTERN

// The sizes are rows and columns, perhaps after the number of matrices.
template <typename Kind, typename Trait = Std::ignore_t, typename... Sizes>
constexpr auto MakeFrameLayout(const Sizes&... sizes) {
    return frames::Frame<Kind, typename frames::TraitFor<Kind, Std::remove_cvref_t<Trait>>::type>(sizes...);
}
template <typename Kind, size_t c0, typename... Sizes>
constexpr auto MakeFrameLayout(const Sizes&... sizes) {
    return MakeFrameLayout<Kind, Int<c0>>(sizes...);
}

template <typename Kind, typename Trait = LayoutTraitDefault<>>
struct FrameLayoutFormat {
    template <typename... Sizes>
    constexpr auto operator()(const Sizes&... sizes) const {
        return MakeFrameLayout<Kind, Trait>(sizes...);
    }
};

namespace frames {

// What the type says of a number, or -1.
template <typename T>
inline constexpr int64_t kKnown = -1;
template <size_t value>
inline constexpr int64_t kKnown<Int<value>> = value;

// Only what the types say counts, so a stride of 1 that is not a _1 gives no pattern.
template <typename Sizes, typename Steps>
constexpr auto Inferred() {
    constexpr Sizes sizes;
    constexpr Steps steps;
    if constexpr (Std::tuple_size_v<Sizes> != 2 || NestingDepthV<Sizes> > 5) {
        return Std::ignore;
    } else if constexpr (NestingDepthV<Sizes> % 2 != 0 && !Std::is_tuple_v<decltype(sizes.first)>) {
        return Inferred<decltype(sizes.rest.first), decltype(steps.rest.first)>();
    } else if constexpr (NestingDepthV<Sizes> == 2) {
        if constexpr (kKnown<decltype(Inside<1>(steps))> == 1)
            return NDLayoutPtn{};
        else if constexpr (kKnown<decltype(Inside<0>(steps))> == 1)
            return DNLayoutPtn{};
        else
            return Std::ignore;
    } else if constexpr (NestingDepthV<Sizes> != 4 || NestingDepthV<decltype(sizes.first)> != 2) {
        return Std::ignore;
    } else {
        constexpr int64_t high = kKnown<decltype(Inside<0, 0>(sizes))>, wide = kKnown<decltype(Inside<1, 0>(sizes))>;
        constexpr int64_t down = kKnown<decltype(Inside<0, 0>(steps))>, below = kKnown<decltype(Inside<0, 1>(steps))>;
        constexpr int64_t across = kKnown<decltype(Inside<1, 0>(steps))>,
                          beside = kKnown<decltype(Inside<1, 1>(steps))>;
        constexpr bool single = high == 1 && wide == 1 && down == 0 && across == 0;
        constexpr bool byRows = high == 16 && wide > 0 && down == wide && across == 1;
        constexpr bool byColumns = wide == 16 && high > 0 && down == 1 && across == high;
        if constexpr (single && beside == 1)
            return NDExtLayoutPtn{};
        else if constexpr (single && below == 1)
            return DNExtLayoutPtn{};
        else if constexpr (byColumns && high == 2 && below == 32)
            return NNLayoutPtn{};
        else if constexpr (byRows && below == high * wide)
            return NZLayoutPtn{};
        else if constexpr (byRows && beside == high * wide)
            return ZZLayoutPtn{};
        else if constexpr (byColumns && beside == high * wide)
            return ZNLayoutPtn{};
        else if constexpr (high == 1 && wide == 2 && down == 0 && below == 2 && across == 1)
            return ScaleADNLayoutPtn{};
        else if constexpr (high == 2 && wide == 1 && down == 1 && across == 0 && beside == 2)
            return ScaleBNDLayoutPtn{};
        else
            return Std::ignore;
    }
}

}  // namespace frames

template <typename T>
struct GetPattern {
    using type = Std::ignore_t;
};
template <typename Sizes, typename Steps>
struct GetPattern<Layout<Sizes, Steps>> {
    using type = decltype(frames::Inferred<Sizes, Steps>());
};
template <typename Sizes, typename Steps, typename Kind, typename Trait>
struct GetPattern<Layout<Sizes, Steps, Std::tuple<Kind, Trait>>> {
    using type = Kind;
};
template <typename T>
using GetLayoutPattern = typename GetPattern<Std::remove_cvref_t<T>>::type;

}  // namespace AscendC::Te
