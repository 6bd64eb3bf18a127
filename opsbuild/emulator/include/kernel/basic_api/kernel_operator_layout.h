// Shapes, strides and coordinates as tuples, which may nest.
#pragma once

#include "utils/std/tuple.h"

namespace AscendC {

template <typename... Sizes>
using Shape = Std::tuple<Sizes...>;
template <typename... Steps>
using Stride = Std::tuple<Steps...>;
template <typename... Indices>
using Coord = Std::tuple<Indices...>;

template <typename... Sizes>
constexpr Shape<Sizes...> MakeShape(const Sizes&... sizes) {
    return {sizes...};
}

template <typename... Steps>
constexpr Stride<Steps...> MakeStride(const Steps&... steps) {
    return {steps...};
}

template <typename... Indices>
constexpr Coord<Indices...> MakeCoord(const Indices&... indices) {
    return {indices...};
}

namespace detail {

template <typename Sizes>
constexpr auto ElementsIn(const Sizes& sizes) {
    if constexpr (!Std::is_tuple_v<Sizes>) {
        return sizes;
    } else if constexpr (Std::tuple_size_v<Sizes> == 0) {
        return 1;
    } else {
        return ElementsIn(sizes.first) * ElementsIn(sizes.rest);
    }
}

// The elements that an axis spans. If it is nested, its outer part decides.
template <typename Size, typename Step>
constexpr size_t SpanOf(const Size& size, const Step& step) {
    if constexpr (Std::is_tuple_v<Size>) {
        return Std::get<1>(size) * Std::get<1>(step);
    } else {
        return size * step;
    }
}

template <size_t... axes, typename Tuple>
constexpr decltype(auto) Picked(Tuple& all) {
    if constexpr (sizeof...(axes) == 0) {
        return all;
    } else {
        return Std::make_tuple(Std::get<axes>(all)...);
    }
}

}  // namespace detail

// One number for several axes counts along the first of them fastest, and the last takes what is left.
template <typename Place, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const Place& place, const Sizes& sizes, const Steps& steps) {
    if constexpr (!Std::is_tuple_v<Sizes>) {
        return place * steps;
    } else if constexpr (Std::is_tuple_v<Place>) {
        static_assert(Std::tuple_size_v<Place> == Std::tuple_size_v<Sizes>, "the coordinate needs one index an axis");
        if constexpr (Std::tuple_size_v<Place> == 0) {
            return 0;
        } else {
            return Crd2Idx(place.first, sizes.first, steps.first) + Crd2Idx(place.rest, sizes.rest, steps.rest);
        }
    } else if constexpr (Std::tuple_size_v<Sizes> == 1) {
        return Crd2Idx(place, sizes.first, steps.first);
    } else {
        const auto span = detail::ElementsIn(sizes.first);
        return Crd2Idx(place % span, sizes.first, steps.first) + Crd2Idx(place / span, sizes.rest, steps.rest);
    }
}

template <typename Sizes, typename Steps>
struct Layout {
    constexpr Layout(const Sizes& sizes = {}, const Steps& steps = {}) : shape(sizes), stride(steps) {}

    constexpr const Layout& layout() const { return *this; }
    template <size_t... axes>
    constexpr decltype(auto) GetShape() {
        return detail::Picked<axes...>(shape);
    }
    template <size_t... axes>
    constexpr decltype(auto) GetShape() const {
        return detail::Picked<axes...>(shape);
    }
    template <size_t... axes>
    constexpr decltype(auto) GetStride() {
        return detail::Picked<axes...>(stride);
    }
    template <size_t... axes>
    constexpr decltype(auto) GetStride() const {
        return detail::Picked<axes...>(stride);
    }
    // The elements that a matrix spans.
    constexpr uint32_t GetSize() const {
        const size_t rows = detail::SpanOf(Std::get<0>(shape), Std::get<0>(stride));
        const size_t columns = detail::SpanOf(Std::get<1>(shape), Std::get<1>(stride));
        return rows > columns ? rows : columns;
    }

    template <typename Place>
    constexpr auto operator()(const Place& place) const {
        return Crd2Idx(place, shape, stride);
    }

    Sizes shape;
    Steps stride;
};

template <typename Sizes, typename Steps>
constexpr Layout<Sizes, Steps> MakeLayout(const Sizes& sizes, const Steps& steps) {
    return {sizes, steps};
}

template <typename Place, typename Sizes, typename Steps>
constexpr auto Crd2Idx(const Place& place, const Layout<Sizes, Steps>& layout) {
    return layout(place);
}

template <typename T>
struct is_layout : Std::false_type {};
template <typename Sizes, typename Steps>
struct is_layout<Layout<Sizes, Steps>> : Std::true_type {};
template <typename T>
constexpr bool is_layout_v = is_layout<T>::value;

}  // namespace AscendC
