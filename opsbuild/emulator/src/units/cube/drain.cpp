#include "units/cube/drain.h"

#include <math.h>
#include <string.h>

#include <algorithm>
#include <vector>

#include "machine/core.h"
#include "opsbuild_emu/control.h"
#include "opsbuild_emu/spec/rules/cube.h"
#include "units/cube/instructions.h"

namespace opsbuild::emu::cube {
namespace {

// The fields of a 64-bit quantisation parameter.
struct Quantiser {
    uint64_t bits;

    float Scale() const { return BitsAs<float>(static_cast<uint32_t>(bits) & 0xffffe000); }
    int Shift() const { return ((bits >> 36) & 1) != 0 ? static_cast<int>((bits >> 32) & 15) + 1 : 0; }
    int Offset() const { return static_cast<int>(((bits >> 37) & 0x1ff) ^ 0x100) - 0x100; }
    bool Signed() const { return ((bits >> 46) & 1) != 0; }
};

float Scaled(uint32_t sum, bool integer, Quantiser quantiser) {
    if (!integer) return BitsAs<float>(sum) * quantiser.Scale();
    int32_t value = static_cast<int32_t>(sum);
    if (quantiser.Shift() != 0) value = std::clamp<int32_t>(value >> quantiser.Shift(), INT16_MIN, INT16_MAX);
    return static_cast<float>(value) * quantiser.Scale();
}

uint8_t ToByte(float scaled, Quantiser quantiser) {
    const int whole = scaled != scaled ? 0 : static_cast<int>(rintf(std::clamp(scaled, -256.0F, 255.0F)));
    const int shifted = whole + quantiser.Offset();
    return quantiser.Signed() ? std::clamp(shifted, INT8_MIN, INT8_MAX) : std::clamp(shifted, 0, UINT8_MAX);
}

void Rectify(std::vector<uint32_t>& row, bool integers) {
    for (uint32_t& sum : row) {
        if (integers ? static_cast<int32_t>(sum) < 0 : BitsAs<float>(sum) < 0) sum = 0;
    }
}

void ConvertRow(uint8_t* to, std::vector<uint32_t>& row, bool integers, const Drain& drain) {
    if (drain.relu) Rectify(row, integers);
    if (drain.quantisers == nullptr) {
        if (drain.saturates && !integers) SaturateFloats(row.data(), drain.columns, drain.type);
        return Convert(to, drain.type, row.data(), integers ? DType::kInt32 : DType::kFloat, drain.columns);
    }
    const bool toBytes = Contains(apis::kInts8, drain.type);
    const uint64_t heeded = CurrentArch().quantisersShift ? ~0ULL : ~(1ULL << 36);
    for (int64_t column = 0; column < drain.columns; ++column) {
        const Quantiser quantiser{drain.quantisers[column] & heeded};
        const float scaled = Scaled(row[column], integers, quantiser);
        if (toBytes) to[column] = ToByte(scaled, quantiser);
        row[column] = BitsAs<uint32_t>(scaled);
    }
    if (toBytes) return;
    if (IsSmallFloat(drain.type)) {
        const bool keepsNan = drain.type == DType::kFp8E4m3 && IsSet(ControlBit::kFp8KeepsNan);
        const Overflow overflow = !drain.saturates ? Overflow::kUsual
                                  : keepsNan       ? Overflow::kSaturateKeepingNan
                                                   : Overflow::kSaturate;
        return Convert(to, drain.type, row.data(), DType::kFloat, drain.columns,
                       drain.roundsHybrid ? Rounding::kHybrid : Rounding::kDefault, overflow);
    }
    if (drain.saturates) SaturateFloats(row.data(), drain.columns, drain.type);
    Convert(to, drain.type, row.data(), DType::kFloat, drain.columns);
}

// `result` is stored row by row.
void StoreColumns(Instruction& instruction, const std::vector<uint8_t>& result, const Drain& drain, Flaws flaws) {
    const int64_t bits = BitsOf(drain.type), bytes = drain.rows * bits / 8;
    std::vector<uint8_t> turned(result.size());
    Transpose(turned.data(), bytes, result.data(), drain.columns * bits / 8, drain.rows, drain.columns, bits);
    for (int64_t column = 0; column < drain.columns; ++column) {
        instruction.Store(drain.to, column * drain.pitch, &turned[column * bytes], bytes);
    }
    for (Flaw& flaw : flaws) std::swap(flaw.rows, flaw.columns);
    PassOnFlaws(flaws, {0, 0, drain.rows, bits}, drain.columns, drain.to, drain.pitch);
}

}  // namespace

void CheckQuantisers(const char* api, const uint64_t* quantisers, int64_t count) {
    for (int64_t column = 0; column < count; ++column) {
        const float scale = Quantiser{quantisers[column]}.Scale();
        if (scale == 0 || isnormal(scale)) continue;
        return Report(rules::kArgumentMisread, "Put the bits of a float in the parameter's low 32 bits.",
                      "%s has a quantisation scale of %g, which is not a normal number", api, scale);
    }
}

void DrainSums(Instruction& instruction, const Sums& sums, const Drain& drain, const Flaws& flaws) {
    if (BitsOf(drain.type) < 8) Unsupported(instruction.api, "with a 4-bit result");
    const int64_t size = BitsOf(drain.type) / 8;
    const int64_t rowBytes = drain.columns * size;
    std::vector<uint32_t> row(RoundUp(drain.columns, kStrip));
    const bool byRows = drain.stripWidth == 0 && !drain.byColumns;
    std::vector<uint8_t> result(byRows ? rowBytes : drain.rows * rowBytes);
    for (int64_t index = 0; index < drain.rows; ++index) {
        for (int64_t strip = 0; strip < Parts(drain.columns, kStrip); ++strip) {
            memcpy(&row[strip * kStrip], sums.At(index * drain.rowStep, strip), kStripRowBytes);
        }
        ConvertRow(result.data() + (byRows ? 0 : index * rowBytes), row, sums.integers, drain);
        if (byRows) instruction.Store(drain.to, index * drain.pitch, result.data(), rowBytes);
    }
    if (drain.byColumns) return StoreColumns(instruction, result, drain, flaws);
    if (byRows) {
        return PassOnFlaws(flaws, {0, 0, drain.columns, 8 * size}, drain.rows, drain.to, drain.pitch);
    }
    std::vector<uint8_t> strip(drain.rows * drain.stripWidth * size);
    for (int64_t first = 0; first < drain.columns; first += drain.stripWidth) {
        // Bytes pair their strips up, and an odd one at the end stays as narrow as it was.
        const int64_t bytes = std::min(drain.stripWidth, drain.columns - first) * size;
        for (int64_t index = 0; index < drain.rows; ++index) {
            memcpy(strip.data() + index * bytes, &result[index * rowBytes + first * size], bytes);
        }
        const int64_t start = first / drain.stripWidth * drain.pitch;
        instruction.Store(drain.to, start, strip.data(), drain.rows * bytes);
        PassOnFlaws(flaws, {0, first, bytes / size, 8 * size}, drain.rows, {drain.to.data + start, drain.to.memory},
                    bytes);
    }
}

}  // namespace opsbuild::emu::cube
