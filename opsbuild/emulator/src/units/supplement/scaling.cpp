// Quantisation and its inverses, with a scale for the tensor, for each row or column, or for each group.
#include <algorithm>

#include "opsbuild_emu/supplement.h"
#include "units/advanced/traced.h"

namespace opsbuild::emu::supplement {
namespace {

void RoundAll(Values& values, DType type, Overflow overflow = Overflow::kUsual) {
    if (type == DType::kFloat) return;
    Floats numbers(values.size());
    std::transform(values.begin(), values.end(), numbers.begin(), [](Traced each) { return each.value; });
    std::vector<uint16_t> narrow(values.size());
    Convert(narrow.data(), type, numbers.data(), DType::kFloat, values.size(), Rounding::kDefault, overflow);
    Convert(numbers.data(), DType::kFloat, narrow.data(), type, values.size());
    for (size_t at = 0; at < values.size(); ++at) values[at].value = numbers[at];
}

// A mode that the result's type lacks gives way to that type's usual one.
Rounding RoundingFor(DType type, Rounding asked) {
    if (type == DType::kHif8) return asked == Rounding::kHybrid ? asked : Rounding::kNearestAway;
    const bool hasChoice = type == DType::kInt8 || IsHalfByte(type);
    return hasChoice && asked >= Rounding::kFloor && asked <= Rounding::kTruncate ? asked : Rounding::kNearestEven;
}

uint32_t Parts(uint32_t length, uint32_t part) { return part == kShared ? 1 : (length + part - 1) / part; }

// The factor of each element.
Values LoadFactors(TracedCall& call, const Factor& factor, const Scaling& scaling) {
    const size_t count = size_t{scaling.rows} * scaling.columns;
    if (!Given(factor.array)) return Values(count, factor.constant);
    const uint32_t across = Parts(scaling.columns, scaling.columnsPerScale);
    const uint32_t given = across * Parts(scaling.rows, scaling.rowsPerScale);
    // A 64-bit scale has a float in its low half.
    Values factors = factor.array.type == DType::kUint64
                         ? call.Load({factor.array.place, DType::kFloat, 0}, {given, 1, 2})
                         : call.Load(factor.array, given);
    if (factor.array.type == DType::kFp8E8m0) {  // Its bits become the exponent of a bfloat16_t.
        for (Traced& each : factors) each.value = isnan(each.value) ? INFINITY : isnormal(each.value) ? each.value : 0;
    }
    Values spread(count);
    for (size_t at = 0; at < count; ++at) {
        spread[at] = factors[at / scaling.columns / scaling.rowsPerScale * across +
                             at % scaling.columns / scaling.columnsPerScale];
    }
    return spread;
}

void StoreResults(TracedCall& call, const Array& dst, const Values& values, Rounding rounding) {
    const size_t bits = BitsOf(dst.type);
    Floats numbers(values.size());
    Elements bytes{1, Bytes((values.size() * bits + 7) / 8), {}};
    for (size_t at = 0; at < values.size(); ++at) {
        numbers[at] = values[at].value;
        if (values[at].taint == 0) continue;
        bytes.taints.resize(bytes.Size());
        std::fill_n(&bytes.taints[at * bits / 8], (bits + 7) / 8, values[at].taint);
    }
    Convert(bytes.bytes.data(), dst.type, numbers.data(), DType::kFloat, values.size(), RoundingFor(dst.type, rounding),
            Overflow::kSaturate);
    call.Store({dst.place, DType::kUint8, 0}, bytes);
}

}  // namespace

void Rescale(const Api& api, const Array& dst, const Array& src, const Factor& scale, const Factor& offset,
             const Scaling& scaling) {
    if (!HasPipe(Pipe::kVector)) return;
    const uint32_t over = scaling.columns % std::max(PerBlock(dst), PerBlock(src));
    const uint32_t group = scaling.groupSize;
    Validate(
        api, Converts{src.type, dst.type}, Argument{"groupSize", group}, Argument{"groupSize % 32", group % 32},
        Argument{scaling.rows > 1 ? "elements past a row's last whole block" : "elements past the last whole block",
                 over});
    const uint64_t count = uint64_t{scaling.rows} * scaling.columns;
    if (count == 0) return;
    TracedCall call(api, {});
    call.RequireRoom(src, count);
    const InPlace harmless = api.overlap == apis::Overlap::kInPlace ? InPlace::kAllowed : InPlace::kUndocumented;
    call.RequireApart(dst, count, src, count, BitsOf(dst.type) > BitsOf(src.type) ? InPlace::kWrong : harmless);
    Values values = call.Load(src, count);
    Values scales = LoadFactors(call, scale, scaling), offsets = LoadFactors(call, offset, scaling);
    for (Values* each : {&values, &scales, &offsets}) RoundAll(*each, scaling.precision, Overflow::kSaturateKeepingNan);
    const bool narrows = BitsOf(dst.type) <= 8;
    for (const bool multiplies : {narrows, !narrows}) {
        if (!multiplies && !scaling.hasOffset) continue;
        for (size_t at = 0; at < count; ++at)
            values[at] = multiplies ? values[at] * scales[at] : values[at] + offsets[at];
        RoundAll(values, scaling.precision);
    }
    if (IsHalfByte(dst.type)) RoundAll(values, DType::kBfloat, Overflow::kSaturate);
    // A result that is already in its type is not converted, and so does not saturate.
    dst.type == scaling.precision ? call.Store(dst, values) : StoreResults(call, dst, values, scaling.rounding);
}

void SpillScales(uint32_t count, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    TracedCall call(apis::kAscendAntiQuantByPolicy, temporary);
    call.UseOnAnyChip({kBlockBytes, std::min<uint64_t>(call.Buffer().bytes, count * sizeof(Half))});
}

}  // namespace opsbuild::emu::supplement
