// From floating point to int8_t, and back from int32_t, int8_t and int4b_t.
#pragma once

#include "adv_api/array.h"
#include "basic_api/kernel_operator_vec_elementwise_intf.h"

namespace AscendC {

// Constants for the call's counts. They apply when calcCount is not 0, and nor is scaleCount (with a tensor of scales)
// or workLocalSize (with one scale).
struct AscendQuantConfig {
    uint32_t calcCount = 0;
    uint32_t offsetCount = 0;
    uint32_t scaleCount = 0;
    uint32_t workLocalSize = 0;
#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
    // These are for the forms with a policy.
    bool hasOffset = false;
    int32_t kDim = 1;
    RoundMode roundMode = RoundMode::CAST_RINT;

    constexpr AscendQuantConfig(uint32_t elements, uint32_t offsets, uint32_t scales, uint32_t workBytes,
                                bool adds = false, int32_t axis = 1, RoundMode mode = RoundMode::CAST_RINT)
        : calcCount(elements),
          offsetCount(offsets),
          scaleCount(scales),
          workLocalSize(workBytes),
          hasOffset(adds),
          kDim(axis),
          roundMode(mode) {}
    constexpr AscendQuantConfig(bool adds, int32_t axis = 1, RoundMode mode = RoundMode::CAST_RINT)
        : hasOffset(adds), kDim(axis), roundMode(mode) {}
#endif
};
inline constexpr AscendQuantConfig ASCEND_QUANT_DEFAULT_CFG = {0, 0, 0, 0};

enum class DeQuantMode { DEQUANT_WITH_SINGLE_ROW, DEQUANT_WITH_MULTI_ROW };

struct DequantParams {
    uint32_t m;
    uint32_t n;
    uint32_t calCount;
};

struct AntiQuantShapeInfo {
    uint32_t offsetHeight = 0;
    uint32_t offsetWidth = 0;
    uint32_t scaleHeight = 0;
    uint32_t scaleWidth = 0;
};

namespace detail {

template <typename T>
advanced::Factor FactorOf(const LocalTensor<T>& tensor) {
    return {ArrayOf(tensor), 0};
}
inline advanced::Factor FactorOf(float constant) { return {kNoArray, constant}; }

template <typename T, typename Scale, typename Offset>
void Quantize(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, const Scale& scale, const Offset& offset,
              int64_t scaleCount, int64_t offsetCount, int64_t count, const AscendQuantConfig& config,
              const advanced::Scratch& temporary) {
    OPSBUILD_REFUSE_TYPES(AscendQuant, PrimT<T>);
    const advanced::Factor scales = FactorOf(scale), offsets = FactorOf(offset);
    const auto orAll = [](int64_t given, const advanced::Array& array) {
        return given == kWhole ? array.size : static_cast<uint32_t>(given);
    };
    const bool perChannel = !std::is_same_v<Scale, float>;
    const bool constant = config.calcCount != 0 && (perChannel ? config.scaleCount : config.workLocalSize) != 0;
    advanced::Quantize(
        {dst.AsOperand(), kDType<int8_t>, 0}, ArrayOf(src), scales, offsets,
        constant ? advanced::QuantCounts{config.calcCount, config.scaleCount, config.offsetCount, config.workLocalSize}
                 : advanced::QuantCounts{orAll(count, ArrayOf(src)), orAll(scaleCount, scales.array),
                                         orAll(offsetCount, offsets.array), 0},
        temporary);
}

template <typename Scale>
struct ScaleOf {
    using Type = Scale;
};
template <typename Element>
struct ScaleOf<LocalTensor<Element>> {
    using Type = PrimT<Element>;
};

template <typename T, typename Scale>
void Dequantize(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const Scale& scale, DequantParams params,
                DeQuantMode mode, const advanced::Scratch& temporary, int64_t count = kWhole) {
    using Element = typename ScaleOf<Scale>::Type;
    constexpr bool packed = std::is_same_v<Element, uint64_t> && !std::is_same_v<Element, Scale>;
    constexpr bool plain = std::is_same_v<Element, float> || std::is_same_v<Element, bfloat16_t>;
    static_assert(kInRegisters || (std::is_same_v<PrimT<T>, half> ? packed
                                                                  : plain && (std::is_same_v<PrimT<T>, float> ||
                                                                              std::is_same_v<PrimT<T>, bfloat16_t>)),
                  "AscendDequant makes half with a tensor of uint64_t, and float or bfloat16_t with scales of either");
    if (mode == DeQuantMode::DEQUANT_WITH_SINGLE_ROW && params.m == 1 && params.calCount != 0 &&
        Padded<T>(params.calCount) == params.calCount && params.n % params.calCount == 0) {
        params = {params.n / params.calCount, params.calCount, params.calCount};
    }
    advanced::Dequantize(ArrayOf(dst), {src.AsOperand(), kDType<int32_t>, 0}, FactorOf(scale),
                         {params.m, params.calCount, params.n}, count == kWhole ? params.m * params.n : count,
                         temporary);
}

template <typename Source>
constexpr bool kTakesOffsets = !kInRegisters || !std::is_same_v<Source, int4b_t>;

template <typename T, typename U, typename Offset>
void AntiQuantize(const LocalTensor<T>& dst, const LocalTensor<U>& src, const Offset& offset,
                  const LocalTensor<T>& scale, uint32_t k, bool transposed, const AntiQuantShapeInfo& shape,
                  const advanced::Scratch& temporary) {
    const ShapeInfo scales = scale.GetShapeInfo();
    ShapeInfo offsets;
    if constexpr (!std::is_same_v<Offset, float>) {
        static_assert(kTakesOffsets<U>, "with an offset, this chip takes no int4b_t");
        offsets = offset.GetShapeInfo();
    }
    advanced::AntiQuantize(ArrayOf(dst), ArrayOf(src), FactorOf(scale), FactorOf(offset), k, transposed,
                           {shape.offsetHeight ?: offsets.shape[0], shape.offsetWidth ?: offsets.shape[1],
                            shape.scaleHeight ?: scales.shape[0], shape.scaleWidth ?: scales.shape[1],
                            shape.offsetWidth ?: offsets.shape[!transposed]},
                           temporary);
}

}  // namespace detail

#define OPSBUILD_QUANT_TEMPLATE \
    template <typename T, bool isReuseSource = false, const AscendQuantConfig& config = ASCEND_QUANT_DEFAULT_CFG>
#define OPSBUILD_QUANT(scratch, ...)                                                                                   \
    OPSBUILD_QUANT_TEMPLATE                                                                                            \
    void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src, __VA_ARGS__ float scale, float offset, \
                     int64_t count = detail::kWhole) {                                                                 \
        detail::Quantize(dst, src, scale, offset, 1, 1, count, config, scratch);                                       \
    }                                                                                                                  \
    OPSBUILD_QUANT_TEMPLATE                                                                                            \
    void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                                        \
                     __VA_ARGS__ const LocalTensor<T>& scale, const T offset, int64_t scaleCount = detail::kWhole,     \
                     int64_t count = detail::kWhole) {                                                                 \
        detail::Quantize(dst, src, scale, offset, scaleCount, 1, count, config, scratch);                              \
    }                                                                                                                  \
    OPSBUILD_QUANT_TEMPLATE                                                                                            \
    void AscendQuant(const LocalTensor<int8_t>& dst, const LocalTensor<T>& src,                                        \
                     __VA_ARGS__ const LocalTensor<T>& scale, const LocalTensor<T>& offset,                            \
                     int64_t scaleCount = detail::kWhole, int64_t offsetCount = detail::kWhole,                        \
                     int64_t count = detail::kWhole) {                                                                 \
        detail::Quantize(dst, src, scale, offset, scaleCount, offsetCount, count, config, scratch);                    \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_QUANT)
#undef OPSBUILD_QUANT
#undef OPSBUILD_QUANT_TEMPLATE

#define OPSBUILD_DEQUANT(scratch, ...)                                                                                 \
    template <typename T, typename Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                     \
    void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scale,    \
                       __VA_ARGS__ DequantParams params) {                                                             \
        detail::Dequantize(dst, src, scale, params, mode, scratch);                                                    \
    }                                                                                                                  \
    template <typename T, typename Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                     \
    void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const Scale& scale,                 \
                       __VA_ARGS__ DequantParams params) {                                                             \
        detail::Dequantize(dst, src, scale, params, mode, scratch);                                                    \
    }                                                                                                                  \
    template <typename T, typename Scale, DeQuantMode mode = DeQuantMode::DEQUANT_WITH_SINGLE_ROW>                     \
    void AscendDequant(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& scale,    \
                       __VA_ARGS__ int64_t count = detail::kWhole) {                                                   \
        const uint32_t length = scale.GetSize();                                                                       \
        detail::Dequantize(dst, src, scale, {length != 0 ? src.GetSize() / length : 0, length, length}, mode, scratch, \
                           count);                                                                                     \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_DEQUANT)
#undef OPSBUILD_DEQUANT

#define OPSBUILD_ANTIQUANT(scratch, ...)                                                                              \
    template <typename U, typename T, bool isTranspose>                                                               \
    void AscendAntiQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<T>& offset,          \
                         const LocalTensor<T>& scale, __VA_ARGS__ uint32_t k, const AntiQuantShapeInfo& shape = {}) { \
        detail::AntiQuantize(dst, src, offset, scale, k, isTranspose, shape, scratch);                                \
    }                                                                                                                 \
    template <typename U, typename T, bool isTranspose>                                                               \
    void AscendAntiQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, const T offset, const T scale,         \
                         __VA_ARGS__ uint32_t k, const AntiQuantShapeInfo& = {}) {                                    \
        static_assert(detail::kTakesOffsets<U>, "with an offset, this chip takes no int4b_t");                        \
        detail::advanced::AntiQuantize(detail::ArrayOf(dst), detail::ArrayOf(src), detail::FactorOf(scale),           \
                                       detail::FactorOf(offset), k, isTranspose, {}, scratch);                        \
    }
OPSBUILD_WITH_AND_WITHOUT_TEMPORARY(OPSBUILD_ANTIQUANT)
#undef OPSBUILD_ANTIQUANT

template <typename U, typename T, bool isTranspose>
void AscendAntiQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<T>& scale,
                     const detail::Temporary& temporary, uint32_t k, const AntiQuantShapeInfo& shape = {}) {
    detail::AntiQuantize(dst, src, 0.0F, scale, k, isTranspose, shape, detail::ScratchOf(temporary));
}

template <typename U, typename T, bool isTranspose>
void AscendAntiQuant(const LocalTensor<T>& dst, const LocalTensor<U>& src, const T scale,
                     const detail::Temporary& temporary, uint32_t k, const AntiQuantShapeInfo& = {}) {
    detail::advanced::AntiQuantize(detail::ArrayOf(dst), detail::ArrayOf(src), detail::FactorOf(scale),
                                   detail::FactorOf(0.0F), k, isTranspose, {}, detail::ScratchOf(temporary));
}

}  // namespace AscendC
