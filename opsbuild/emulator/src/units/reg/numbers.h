// A register's elements as the host's numbers.
#pragma once

#include "opsbuild_emu/vector.h"
#include "units/reg/values.h"

namespace opsbuild::emu::reg {

// Floating elements, widened.
class Floats {
public:
    Floats(const uint8_t* bytes, DType type, uint32_t count) : type_(type), count_(count) {
        Convert(values_, DType::kFloat, bytes, type, count);
    }

    float& operator[](uint32_t index) { return values_[index]; }
    float operator[](uint32_t index) const { return values_[index]; }
    const uint8_t* Data() const { return reinterpret_cast<const uint8_t*>(values_); }
    void Narrow(uint8_t* to) const {
        Convert(to, type_, values_, DType::kFloat, count_);
        Saturate(to, type_, count_);
    }

private:
    DType type_;
    uint32_t count_;
    alignas(32) float values_[kPairBytes / 2];
};

// Of one register of half or float.
inline void FlushSubnormals(uint8_t* to, const uint8_t* from, DType type) {
    const auto flush = [&](auto exponent, decltype(exponent) sign) {
        using Word = decltype(exponent);
        for (uint32_t lane = 0; lane < kBytes / sizeof(Word); ++lane) {
            const Word bits = Element<Word>(from, lane);
            SetElement<Word>(to, lane, (bits & exponent) != 0 ? bits : bits & sign);
        }
    };
    type == DType::kHalf ? flush(uint16_t{0x7c00}, 0x8000) : flush(uint32_t{0x7f800000}, 0x80000000);
}

// Calls `visit` with a zero of this integer type.
template <typename Visit>
void WithInteger(DType type, Visit visit) {
    switch (type) {
        case DType::kInt8:
            return visit(int8_t{});
        case DType::kUint8:
            return visit(uint8_t{});
        case DType::kInt16:
            return visit(int16_t{});
        case DType::kUint16:
            return visit(uint16_t{});
        case DType::kInt32:
            return visit(int32_t{});
        case DType::kUint32:
            return visit(uint32_t{});
        case DType::kInt64:
            return visit(int64_t{});
        default:
            return visit(uint64_t{});
    }
}

}  // namespace opsbuild::emu::reg
