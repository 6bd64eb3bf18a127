// Quantisation and its inverses by a policy, and to and from the small floats.
#pragma once

#include "adv_api/configs.h"
#include "adv_api/quantization/quantization.h"
#include "adv_api/supplement/lanes.h"

namespace AscendC {

struct AscendAntiQuantConfig {
    bool hasOffset;
    bool isTranspose;
    int32_t kDim = 1;
};
enum class AscendAntiQuantPolicy : int32_t {
    PER_TENSOR,
    PER_CHANNEL,
    PER_TOKEN,
    PER_GROUP,
    PER_CHANNEL_PER_GROUP,
    PER_TOKEN_PER_GROUP
};
struct AscendAntiQuantParam {
    uint32_t m, n, calCount, groupSize = 0;
};

namespace detail {

using opsbuild::emu::DType;

// The first four are in the order of QuantizePolicy.
enum class Sharing : uint8_t { kTensor, kChannel, kToken, kAlongRows, kAlongColumns };

template <auto policy, int32_t kDim, bool transposed = false>
constexpr Sharing SharingOf() {
    using Policy = decltype(policy);
    if constexpr (policy == Policy::PER_GROUP) {
        static_assert(kDim == 0 || kDim == 1, "kDim is 0 or 1");
        return (kDim == 1) != transposed ? Sharing::kAlongRows : Sharing::kAlongColumns;
    } else if constexpr (policy == Policy::PER_TOKEN) {
        return transposed ? Sharing::kChannel : Sharing::kToken;
    } else {
        return static_cast<Sharing>(policy);
    }
}

template <auto policy>
inline constexpr bool kByTokenOrGroup = policy == decltype(policy)::PER_TOKEN || policy == decltype(policy)::PER_GROUP;

template <typename T>
inline constexpr bool kIsFp8 = Contains(apis::kE4m3 | apis::kE5m2, kDType<T>);
template <typename T>
inline constexpr bool kIsFp4 = Contains(apis::kFloats4, kDType<T>);

struct ScaledRows {
    uint32_t rows, columns, groupSize = 0;
};

// For the forms whose calCount says how many rows there are.
template <typename Param>
ScaledRows CountedRows(const Api& api, const Param& param) {
    using opsbuild::emu::Argument;
    Validate(api, Argument{"n", param.n});
    Validate(api, Argument{"calCount % n", param.calCount % param.n});
    return {param.calCount / param.n, param.n, param.groupSize};
}

template <const Api& api, Sharing sharing, typename T, typename U, typename Scale, typename Offset>
void Rescale(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Scale& scale, const Offset& offset,
             bool hasOffset, const ScaledRows& shape, DType precision, RoundMode mode = RoundMode::CAST_RINT) {
    constexpr bool kGroups = sharing >= Sharing::kAlongRows;
    static_assert(Compiles(api, opsbuild::emu::kKernelArch.id, kDType<U>, kDType<T>),
                  "this API does not convert between these element types");
    static_assert(kGroups || !(kIsFp4<T> || kIsFp4<U>), "floats of 4 bits take only PER_GROUP");
    static_assert(LaneOperand<Scale>::kIsTensor == (sharing != Sharing::kTensor),
                  "the scale is a scalar with PER_TENSOR, and otherwise a tensor");
    const uint32_t rowsPerScale[] = {supplement::kShared, supplement::kShared, 1, 1, shape.groupSize};
    const uint32_t columnsPerScale[] = {supplement::kShared, 1, supplement::kShared, shape.groupSize, 1};
    const bool offsets = hasOffset && !kIsFp4<T> && !kIsFp4<U>;
    Validate(api, opsbuild::emu::Argument{"hasOffset with floats of 4 bits", hasOffset != offsets});
    supplement::Rescale(
        api, ArrayOf(dst), ArrayOf(src), FactorOf(scale), offsets ? FactorOf(offset) : FactorOf(0.0F),
        {shape.rows, shape.columns, rowsPerScale[int(sharing)], columnsPerScale[int(sharing)],
         kGroups ? shape.groupSize : 32, offsets, precision, static_cast<opsbuild::emu::Rounding>(mode)});
}

// The forms of AscendQuant with no policy. A tensor of scales is repeated until `count` elements are done.
template <typename T, typename U, typename Scale, typename Offset>
void QuantizeTo(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Scale& scale, const Offset& offset,
                int64_t scaleCount, int64_t offsetCount, int64_t count) {
    using opsbuild::emu::Argument;
    constexpr const Api& kApi = apis::kAscendQuantToAny;
    constexpr DType kPrecision = kIsFp8<T> ? DType::kFloat : DType::kHalf;
    const uint32_t all = count == kWhole ? src.GetSize() : count;
    if constexpr (LaneOperand<Scale>::kIsTensor) {
        const uint32_t row = scaleCount == kWhole ? scale.GetSize() : scaleCount;
        if constexpr (LaneOperand<Offset>::kIsTensor) {
            Validate(kApi, Argument{"offsetCount - scaleCount",
                                    (offsetCount == kWhole ? offset.GetSize() : offsetCount) - int64_t{row}});
        }
        Rescale<kApi, Sharing::kChannel>(dst, src, scale, offset, true,
                                         CountedRows(kApi, AscendQuantParam{0, row, all}), kPrecision);
    } else {
        Rescale<kApi, Sharing::kTensor>(dst, src, scale, offset, true, {1, all}, kPrecision);
    }
}

template <const AscendQuantConfig& config, AscendQuantPolicy policy, typename T, typename U, typename S,
          typename Offset>
void QuantizeByPolicy(const LocalTensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scale,
                      const Offset& offset, const AscendQuantParam& param) {
    constexpr const Api& kApi = apis::kAscendQuantToAny;
    static_assert(kByTokenOrGroup<policy>, "the policy is PER_TOKEN or PER_GROUP");
    static_assert(std::is_same_v<S, U> || std::is_same_v<S, float>, "scales are float, or of the source's type");
    Rescale<kApi, SharingOf<policy, config.kDim>()>(dst, src, scale, offset, config.hasOffset, CountedRows(kApi, param),
                                                    kIsFp8<T> ? DType::kFloat : kDType<S>, config.roundMode);
}

template <Sharing sharing, typename T, typename U, typename S>
constexpr bool DequantizesWith() {
    constexpr bool kFloat = std::is_same_v<S, float>;
    if (sharing >= Sharing::kToken) return kFloat || std::is_same_v<S, T>;
    if (!std::is_same_v<U, int32_t>) return false;
    if (std::is_same_v<T, half>) return sharing == Sharing::kChannel && std::is_same_v<S, uint64_t>;
    return kFloat || std::is_same_v<S, bfloat16_t>;
}

template <Sharing sharing, typename T, typename U, typename S>
constexpr bool AntiQuantizesWith() {
    if (kIsFp4<U>) return kDType<S> == DType::kFp8E8m0;
    if (sharing >= Sharing::kToken) return std::is_same_v<S, T> || std::is_same_v<S, float>;
    return std::is_same_v<S, T> && !std::is_same_v<T, float>;
}

}  // namespace detail

// Only the last of these uses its temporary buffer.
#define OPSBUILD_SCALINGS(scratch, ...)                                                                               \
    template <const QuantizeConfig& config, typename T, typename U, typename Scale, typename Offset>                  \
    void Quantize(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__ const Scale& scale,               \
                  const Offset& offset, const QuantizeParams& params) {                                               \
        using S = detail::LaneElement<Scale>;                                                                         \
        static_assert((std::is_same_v<S, U> || std::is_same_v<S, float>) && detail::kAllOf<S, Offset>,                \
                      "the scale and the offset are both float, or both of the source's type");                       \
        detail::Rescale<detail::apis::kQuantize, detail::SharingOf<config.policy, config.kDim>()>(                    \
            dst, src, scale, offset, config.hasOffset, {params.m, params.n, params.groupSize}, detail::DType::kFloat, \
            config.roundMode);                                                                                        \
    }                                                                                                                 \
    template <const DequantizeConfig& config, typename T, typename U, typename Scale, typename Offset>                \
    void Dequantize(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Scale& scale, const Offset&,          \
                    __VA_ARGS__ const DequantizeParams& params) {                                                     \
        constexpr auto kSharing = detail::SharingOf<config.policy, config.kDim>();                                    \
        static_assert(!config.hasOffset, "Dequantize takes no offset");                                               \
        static_assert(detail::DequantizesWith<kSharing, T, U, detail::LaneElement<Scale>>(),                          \
                      "Dequantize does not take these element types with this policy");                               \
        detail::Rescale<detail::apis::kDequantize, kSharing>(                                                         \
            dst, src, scale, 0.0F, false, {params.m, params.n, params.groupSize}, detail::DType::kFloat);             \
    }                                                                                                                 \
    template <const AntiQuantizeConfig& config, typename T, typename U, typename Scale, typename Offset>              \
    void AntiQuantize(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Scale& scale, const Offset& offset, \
                      __VA_ARGS__ const AntiQuantizeParams& params) {                                                 \
        constexpr auto kSharing = detail::SharingOf<config.policy, config.kDim>();                                    \
        static_assert(std::is_same_v<Scale, Offset>, "the scale and the offset have the same type");                  \
        static_assert(detail::AntiQuantizesWith<kSharing, T, U, detail::LaneElement<Scale>>(),                        \
                      "AntiQuantize does not take these element types with this policy");                             \
        static_assert(!config.hasOffset || !detail::kIsFp4<U>, "floats of 4 bits take no offset");                    \
        detail::Rescale<detail::apis::kAntiQuantize, kSharing>(                                                       \
            dst, src, scale, offset, config.hasOffset, {params.m, params.n, params.groupSize},                        \
            detail::kIsFp4<U> ? detail::DType::kBfloat : detail::DType::kFloat);                                      \
    }                                                                                                                 \
    template <typename T, typename U, bool isReuseSource = false>                                                     \
    void AscendQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__ float scale, float offset,     \
                     int64_t count = detail::kWhole) {                                                                \
        detail::QuantizeTo(dst, src, scale, offset, 1, 1, count);                                                     \
    }                                                                                                                 \
    template <typename T, typename U, bool isReuseSource = false>                                                     \
    void AscendQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__ const LocalTensor<U>& scale,   \
                     const U offset, int64_t scaleCount = detail::kWhole, int64_t count = detail::kWhole) {           \
        detail::QuantizeTo(dst, src, scale, offset, scaleCount, 1, count);                                            \
    }                                                                                                                 \
    template <typename T, typename U, bool isReuseSource = false>                                                     \
    void AscendQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__ const LocalTensor<U>& scale,   \
                     const LocalTensor<U>& offset, int64_t scaleCount = detail::kWhole,                               \
                     int64_t offsetCount = detail::kWhole, int64_t count = detail::kWhole) {                          \
        detail::QuantizeTo(dst, src, scale, offset, scaleCount, offsetCount, count);                                  \
    }                                                                                                                 \
    template <typename T, typename U, typename S, bool isReuseSource = false, const AscendQuantConfig & config,       \
              const AscendQuantPolicy & policy>                                                                       \
    void AscendQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__ const LocalTensor<S>& scale,   \
                     const LocalTensor<S>& offset, const AscendQuantParam& param) {                                   \
        detail::QuantizeByPolicy<config, policy>(dst, src, scale, offset, param);                                     \
    }                                                                                                                 \
    template <typename T, typename U, typename S, bool isReuseSource = false, const AscendQuantConfig & config,       \
              const AscendQuantPolicy & policy>                                                                       \
    void AscendQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, __VA_ARGS__ const LocalTensor<S>& scale,   \
                     const S offset, const AscendQuantParam& param) {                                                 \
        detail::QuantizeByPolicy<config, policy>(dst, src, scale, offset, param);                                     \
    }                                                                                                                 \
    template <typename T, typename U, typename S, const AscendDeQuantConfig& config,                                  \
              const AscendDeQuantPolicy& policy>                                                                      \
    void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scale,             \
                       const LocalTensor<S>&, __VA_ARGS__ const AscendDeQuantParam& param) {                          \
        constexpr const detail::Api& kApi = detail::apis::kAscendDequantByPolicy;                                     \
        static_assert(detail::kByTokenOrGroup<policy>, "the policy is PER_TOKEN or PER_GROUP");                       \
        static_assert(Contains(detail::apis::kFloats | detail::apis::kBf16, detail::kDType<S>), "scales are floats"); \
        Validate(kApi, opsbuild::emu::Argument{"hasOffset with int32_t or float", config.hasOffset});                 \
        detail::Rescale<kApi, detail::SharingOf<policy, config.kDim>()>(                                              \
            dst, src, scale, 0.0F, false, detail::CountedRows(kApi, param), detail::DType::kFloat);                   \
    }                                                                                                                 \
    template <typename T, typename U, typename S, const AscendAntiQuantConfig& config,                                \
              const AscendAntiQuantPolicy& policy>                                                                    \
    void AscendAntiQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<S>& scale,           \
                         const LocalTensor<S>& offset, __VA_ARGS__ const AscendAntiQuantParam& param) {               \
        constexpr const detail::Api& kApi = detail::apis::kAscendAntiQuantByPolicy;                                   \
        static_assert(detail::kByTokenOrGroup<policy>, "the policy is PER_TOKEN or PER_GROUP");                       \
        static_assert(detail::AntiQuantizesWith<detail::Sharing::kToken, T, U, S>(),                                  \
                      "scales are float or of the result's type, and for floats of 4 bits fp8_e8m0_t");               \
        detail::Rescale<kApi, detail::SharingOf<policy, config.kDim, config.isTranspose>()>(                          \
            dst, src, scale, offset, config.hasOffset, detail::CountedRows(kApi, param),                              \
            detail::kIsFp4<U>   ? detail::DType::kBfloat                                                              \
            : detail::kIsFp8<U> ? detail::DType::kFloat                                                               \
                                : detail::kDType<S>);                                                                 \
    }                                                                                                                 \
    template <typename U, typename T, bool isTranspose>                                                               \
    void AscendAntiQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<fp8_e8m0_t>& scale,  \
                         __VA_ARGS__ uint32_t k, const AntiQuantShapeInfo& info = {}) {                               \
        constexpr const detail::Api& kApi = detail::apis::kAscendAntiQuantByPolicy;                                   \
        static_assert(detail::kIsFp4<U>, "scales of fp8_e8m0_t are for floats of 4 bits");                            \
        const uint32_t given = isTranspose ? info.scaleHeight : info.scaleWidth;                                      \
        const uint32_t n = given != 0 ? given : scale.GetShapeInfo().shape[!isTranspose];                             \
        Validate(kApi, opsbuild::emu::Argument{"n", n});                                                              \
        constexpr auto kSharing = isTranspose ? detail::Sharing::kAlongRows : detail::Sharing::kAlongColumns;         \
        const detail::ScaledRows shape{isTranspose ? n : k, isTranspose ? k : n, 32};                                 \
        detail::Rescale<kApi, kSharing>(                                                                              \
            dst, src, scale, 0.0F, false,                                                                             \
            isTranspose && scale.GetSize() == 1 ? detail::ScaledRows{1, n * k, n * k} : shape, detail::kDType<T>);    \
        detail::supplement::SpillScales(scale.GetSize(), scratch);                                                    \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_SCALINGS)
#undef OPSBUILD_SCALINGS

}  // namespace AscendC
