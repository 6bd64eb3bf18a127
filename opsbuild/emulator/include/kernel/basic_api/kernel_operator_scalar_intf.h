// What the scalar unit computes: bit counts and conversions.
#pragma once

#include "basic_api/kernel_tensor.h"
#include "opsbuild_emu/spec/apis/scalar.h"

namespace AscendC {

template <int bit>
int64_t GetBitCount(uint64_t value) {
    static_assert(bit == 0 || bit == 1, "a bit is 0 or 1");
    return __builtin_popcountll(bit == 1 ? value : ~value);
}

// The lowest place that holds `bit`, or -1.
template <int bit>
int64_t GetSFFValue(uint64_t value) {
    static_assert(bit == 0 || bit == 1, "a bit is 0 or 1");
    return __builtin_ffsll(bit == 1 ? value : ~value) - 1;
}

inline int64_t CountLeadingZero(uint64_t value) { return value == 0 ? 64 : __builtin_clzll(value); }
inline int64_t CountBitsCntSameAsSignBit(int64_t value) {
    return value == 0 || value == -1 ? -1 : __builtin_clrsbll(value);
}

// With a mode that the chip lacks, the result is 0.
template <typename T, typename U, RoundMode mode>
U Cast(T value) {
    using namespace opsbuild::emu;
    static_assert(std::is_same_v<U, half> || std::is_same_v<U, int32_t>, "Cast makes a half or an int32_t of a scalar");
    constexpr Rounding rounding = static_cast<Rounding>(mode);
    const float source = value;
    U result{};
    if (ValidateRounding(apis::kScalarCast, {DType::kFloat, kDType<U>, rounding})) {
        Convert(&result, kDType<U>, &source, DType::kFloat, 1, rounding);
    }
    return result;
}

template <typename T, std::enable_if_t<std::is_integral_v<T>, int> = 0>
float Cast(const T&) {
    static_assert(!std::is_integral_v<T>, "Cast takes a float or a bfloat16_t, not an integer");
    return 0;
}
inline bfloat16_t Cast(const float& value) { return value; }
inline float Cast(const bfloat16_t& value) { return value; }
template <typename T, typename U = float,
          std::enable_if_t<opsbuild::emu::IsSmallFloat(opsbuild::emu::kDType<T>), int> = 0>
U Cast(T value) {
    static_assert(opsbuild::emu::kDType<T> != opsbuild::emu::DType::kFp8E8m0, "Cast does not take a scalar fp8_e8m0_t");
    return static_cast<float>(value);
}

// The older names.
template <typename T, typename U, RoundMode mode>
U ScalarCast(T value) {
    return Cast<T, U, mode>(value);
}
template <int bit>
int64_t ScalarGetCountOfValue(uint64_t value) {
    return GetBitCount<bit>(value);
}
template <int bit>
int64_t ScalarGetSFFValue(uint64_t value) {
    return GetSFFValue<bit>(value);
}
inline int64_t ScalarCountLeadingZero(uint64_t value) { return CountLeadingZero(value); }

}  // namespace AscendC
