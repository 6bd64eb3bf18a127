// Conversion between dtypes, through one exact intermediate form.
#include "opsbuild_emu/elements.h"

#include <math.h>
#include <string.h>

#include "opsbuild_emu/dtype.h"

namespace opsbuild::emu {
namespace {

// A float of fewer than 32 bits. One without infinities saturates, or becomes NaN if it has that.
struct Layout {
    int exponentBits;
    int fractionBits;
    bool hasInfinity;
    bool hasNan;

    int Bias() const { return (1 << (exponentBits - 1)) - 1; }
    uint32_t Sign() const { return 1U << (exponentBits + fractionBits); }
    uint32_t Greatest() const { return Sign() - 1 - (hasInfinity ? 1U << fractionBits : hasNan); }
};

const Layout* LayoutOf(ge::DataType dtype) {
    static const Layout kHalf{5, 10, true, true}, kBfloat16{8, 7, true, true}, kE5M2{5, 2, true, true},
        kE4M3{4, 3, false, true}, kE3M2{3, 2, false, false}, kE2M3{2, 3, false, false}, kE2M1{2, 1, false, false};
    switch (dtype) {
        case ge::DT_FLOAT16:
            return &kHalf;
        case ge::DT_BF16:
            return &kBfloat16;
        case ge::DT_FLOAT8_E5M2:
            return &kE5M2;
        case ge::DT_FLOAT8_E4M3FN:
            return &kE4M3;
        case ge::DT_FLOAT6_E3M2:
            return &kE3M2;
        case ge::DT_FLOAT6_E2M3:
            return &kE2M3;
        case ge::DT_FLOAT4_E2M1:
            return &kE2M1;
        default:
            Unsupported(NameOf(dtype), "values of this dtype cannot be converted on the host");
    }
}

// The floats that no Layout describes, by the type under which the vector unit converts them. Or else kOther.
DType IrregularType(ge::DataType dtype) {
    return dtype == ge::DT_HIFLOAT8      ? DType::kHif8
           : dtype == ge::DT_FLOAT8_E8M0 ? DType::kFp8E8m0
           : dtype == ge::DT_FLOAT4_E1M2 ? DType::kFp4E1m2
                                         : DType::kOther;
}

double Decode(uint32_t bits, const Layout& layout) {
    const uint32_t magnitude = bits & (layout.Sign() - 1), one = 1U << layout.fractionBits;
    const int exponent = static_cast<int>(magnitude >> layout.fractionBits);
    const int scale = (exponent == 0 ? 1 : exponent) - layout.Bias() - layout.fractionBits;
    double value = ldexp(exponent == 0 ? magnitude : one + magnitude % one, scale);
    if (magnitude > layout.Greatest()) value = layout.hasInfinity && magnitude % one == 0 ? INFINITY : NAN;
    return bits & layout.Sign() ? -value : value;
}

uint32_t Encode(double value, const Layout& layout) {
    const uint32_t sign = signbit(value) ? layout.Sign() : 0;
    if (isnan(value)) return layout.hasNan ? layout.Sign() - 1 : 0;
    const int least = 1 - layout.Bias(), dropped = 52 - layout.fractionBits;
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    bits &= INT64_MAX;
    uint64_t magnitude;
    if (static_cast<int>(bits >> 52) - 1023 < least) {
        magnitude = nearbyint(ldexp(fabs(value), layout.fractionBits - least));
    } else {
        // Ties go to even. A significand that rounds up to 2 carries into the exponent.
        const uint64_t rounded = (bits + (uint64_t{1} << (dropped - 1)) - 1 + (bits >> dropped & 1)) >> dropped;
        magnitude = rounded - (static_cast<uint64_t>(1023 - layout.Bias()) << layout.fractionBits);
    }
    return sign |
           (magnitude > layout.Greatest() ? layout.Greatest() + layout.hasNan : static_cast<uint32_t>(magnitude));
}

template <typename T>
T Load(const void* element, size_t index = 0) {
    T value;
    memcpy(&value, static_cast<const char*>(element) + index * sizeof value, sizeof value);
    return value;
}

template <typename T>
void Save(void* element, T value, size_t index = 0) {
    memcpy(static_cast<char*>(element) + index * sizeof value, &value, sizeof value);
}

uint64_t IntegerBits(long double value) {
    if (value != value) return 0;
    if (value < 0) return value <= INT64_MIN ? uint64_t{1} << 63 : static_cast<uint64_t>(static_cast<int64_t>(value));
    return value >= UINT64_MAX ? UINT64_MAX : static_cast<uint64_t>(value);
}

size_t BytesOf(ge::DataType dtype) { return static_cast<size_t>(BitsOf(dtype) + 7) / 8; }

// Two share a byte, the first in its low half.
bool IsPairedFloat(ge::DataType dtype) { return dtype == ge::DT_FLOAT4_E2M1 || dtype == ge::DT_FLOAT4_E1M2; }

bool IsInteger(ge::DataType dtype) { return dtype == ge::DT_INT8 || (dtype >= ge::DT_INT32 && dtype <= ge::DT_UINT64); }

}  // namespace

Number ReadElement(const void* element, ge::DataType dtype) {
    const auto real = [](long double value) { return Number{value, 0}; };
    switch (dtype) {
        case ge::DT_FLOAT:
            return real(Load<float>(element));
        case ge::DT_DOUBLE:
            return real(Load<double>(element));
        case ge::DT_BOOL:
            return real(Load<uint8_t>(element) != 0);
        case ge::DT_INT8:
            return real(Load<int8_t>(element));
        case ge::DT_INT16:
            return real(Load<int16_t>(element));
        case ge::DT_INT32:
            return real(Load<int32_t>(element));
        case ge::DT_INT64:
            return real(Load<int64_t>(element));
        case ge::DT_UINT8:
            return real(Load<uint8_t>(element));
        case ge::DT_UINT16:
            return real(Load<uint16_t>(element));
        case ge::DT_UINT32:
            return real(Load<uint32_t>(element));
        case ge::DT_UINT64:
            return real(Load<uint64_t>(element));
        case ge::DT_COMPLEX32: {
            const Layout& half = *LayoutOf(ge::DT_FLOAT16);
            return {Decode(Load<uint16_t>(element), half), Decode(Load<uint16_t>(element, 1), half)};
        }
        case ge::DT_COMPLEX64:
            return {Load<float>(element), Load<float>(element, 1)};
        case ge::DT_COMPLEX128:
            return {Load<double>(element), Load<double>(element, 1)};
        default: {
            if (const DType type = IrregularType(dtype); type != DType::kOther) {
                float value;
                Convert(&value, DType::kFloat, element, type, 1);
                return real(value);
            }
            const Layout& layout = *LayoutOf(dtype);
            return real(Decode(BytesOf(dtype) == 2 ? Load<uint16_t>(element) : Load<uint8_t>(element), layout));
        }
    }
}

void WriteElement(void* element, ge::DataType dtype, Number number) {
    const double real = static_cast<double>(number.real);
    switch (dtype) {
        case ge::DT_FLOAT:
            return Save(element, static_cast<float>(number.real));
        case ge::DT_DOUBLE:
            return Save(element, real);
        case ge::DT_BOOL:
            return Save<uint8_t>(element, number.real != 0 || number.imaginary != 0);
        case ge::DT_COMPLEX32:
            Save(element, static_cast<uint16_t>(Encode(real, *LayoutOf(ge::DT_FLOAT16))));
            return Save(element, static_cast<uint16_t>(Encode(number.imaginary, *LayoutOf(ge::DT_FLOAT16))), 1);
        case ge::DT_COMPLEX64:
            Save(element, static_cast<float>(number.real));
            return Save(element, static_cast<float>(number.imaginary), 1);
        case ge::DT_COMPLEX128:
            Save(element, real);
            return Save(element, number.imaginary, 1);
        default: {
            if (const DType type = IrregularType(dtype); type != DType::kOther) {
                const float value = real;
                return Convert(element, type, &value, DType::kFloat, 1,
                               type == DType::kHif8 ? Rounding::kNearestAway : Rounding::kNearestEven);
            }
            const uint64_t bits = IsInteger(dtype) ? IntegerBits(number.real) : Encode(real, *LayoutOf(dtype));
            memcpy(element, &bits, BytesOf(dtype));
        }
    }
}

void ConvertElements(void* to, ge::DataType toType, const void* from, ge::DataType fromType, size_t count) {
    if (count == 0) return;
    if (toType == fromType) {
        memmove(to, from, static_cast<size_t>(ge::GetSizeInBytes(static_cast<int64_t>(count), toType)));
        return;
    }
    for (ge::DataType dtype : {toType, fromType}) {
        if (count > 1 && BitsOf(dtype) % 8 != 0 && !IsPairedFloat(dtype)) {
            Unsupported(NameOf(dtype), "packed elements cannot be converted");
        }
    }
    const size_t toBytes = BytesOf(toType), fromBytes = BytesOf(fromType);
    for (size_t index = 0; index < count; ++index) {
        const int shift = index % 2 * 4;
        uint8_t code = IsPairedFloat(fromType) ? Load<uint8_t>(from, index / 2) >> shift & 0xf : 0;
        const Number number = ReadElement(
            IsPairedFloat(fromType) ? &code : static_cast<const uint8_t*>(from) + index * fromBytes, fromType);
        WriteElement(IsPairedFloat(toType) ? &code : static_cast<uint8_t*>(to) + index * toBytes, toType, number);
        if (IsPairedFloat(toType))
            Save<uint8_t>(to, shift == 0 ? code : Load<uint8_t>(to, index / 2) | code << 4, index / 2);
    }
}

}  // namespace opsbuild::emu
