// Quantisation and its inverses.
#include <algorithm>

#include "units/advanced/traced.h"

namespace opsbuild::emu::advanced {
namespace {

constexpr uint64_t kFloat = sizeof(float), kHalf = sizeof(Half);

Values LoadFactor(TracedCall& call, const Factor& factor, uint32_t count) {
    if (!Given(factor.array)) return Values(count, factor.constant);
    // A 64-bit scale has a float in its low half.
    if (factor.array.type == DType::kUint64) return call.Load({factor.array.place, DType::kFloat, 0}, {count, 1, 2});
    return call.Load(factor.array, count);
}

Traced InHalf(Traced value) { return Rounded(DType::kHalf, value); }

struct AntiQuantWork {
    Usage usage;
    bool takesRowAtOnce;  // Such code knows nothing of groups.
};

// `run` is the number of elements that the plainer code converts at a time.
AntiQuantWork PlanAntiQuant(const Array& dst, const Factor& scale, bool offsets, uint64_t k, uint64_t n, uint64_t run,
                            bool transposed, uint64_t room) {
    const bool perChannel = Given(scale.array);
    if (dst.type == DType::kHalf) {
        const uint64_t spread = (offsets ? 2 : 1) * n * kBlockBytes;
        const bool spreads = perChannel && transposed && k < 4096 && room >= spread;
        return {{0, spreads ? spread : 0}, spreads || (perChannel && offsets && !transposed)};
    }
    if (perChannel && transposed && k <= 2040 && k % 64 == 0) {
        return {{scale.array.size * (2 * kBlockBytes + kRepeatBytes)}, true};
    }
    const bool wholeRows = perChannel && offsets && !transposed;
    if (wholeRows && room >= 2 * kFloat * scale.array.size + k * kRepeatBytes) {
        return {{kRepeatBytes, 2 * kFloat * n + std::min<uint64_t>(k, 255) * kRepeatBytes}, true};
    }
    const uint64_t piece = std::min(run, room / (2 * kFloat));
    // Each piece of a row would start again at the first scale, so a row of scales needs room for all of it.
    const bool byRow = perChannel && !transposed;
    return {{(byRow ? run : std::min<uint64_t>(run, 32)) * 2 * kFloat, (byRow ? 2 : 1) * kFloat * piece,
             perChannel ? 0 : 4 * kRepeatBytes},
            wholeRows};
}

// The source is `channels` runs of k elements, or k runs of `channels`. Each channel has `groups` scales.
struct AntiQuantShape {
    size_t channels, groups;
};

uint32_t Known(uint32_t size, const char* field) {
    if (size != 0) return size;
    Report(rules::kArgument, "Pass an AntiQuantShapeInfo, or call SetShapeInfo on the scales and the offsets.",
           "AscendAntiQuant reads %s, which neither its AntiQuantShapeInfo nor the tensor gives", field);
    __builtin_unreachable();
}

AntiQuantShape ShapeInRegisters(const Array& scales, bool transposed, const FactorShapes& shapes) {
    const size_t channels = Known(shapes.channels, "offsetWidth");
    if (transposed && channels < shapes.offsetHeight) {
        Report(rules::kUnlikePage, "Leave offsetWidth 0, and give the offsets a ShapeInfo.",
               "transposed, AscendAntiQuant takes offsetWidth for its rows, and so converts %zu of %u", channels,
               shapes.offsetHeight);
    }
    const size_t groups = transposed ? shapes.scaleWidth : shapes.scaleHeight;
    return {channels, groups != 0 && groups * channels <= scales.size ? groups : 1};
}

// Each of CANN's paths reads other fields, and takes the rest from the source's size.
AntiQuantShape ShapeOf(const Array& dst, const Array& src, const Factor& scale, bool offsets, uint32_t k,
                       bool transposed, const FactorShapes& shapes, uint64_t room) {
    if (!Given(scale.array)) return {1, 1};
    if (offsets && InRegisters()) return ShapeInRegisters(scale.array, transposed, shapes);
    if (!offsets && !transposed)
        return {Known(shapes.scaleWidth, "scaleWidth"), Known(shapes.scaleHeight, "scaleHeight")};
    const size_t n = src.size / k;
    const bool isHalf = dst.type == DType::kHalf;
    if (!transposed) {
        const bool isFast = isHalf || room >= 2 * kFloat * scale.array.size + k * kRepeatBytes;
        return {n, isFast ? std::max(shapes.scaleHeight, 1U) : Known(shapes.scaleHeight, "scaleHeight")};
    }
    const size_t rows = isHalf ? Known(shapes.scaleHeight, "scaleHeight") : n;
    if (!PlanAntiQuant(dst, scale, offsets, k, rows, k, true, room).takesRowAtOnce) {
        return {n, offsets ? Known(shapes.offsetWidth, "offsetWidth") : Known(shapes.scaleWidth, "scaleWidth")};
    }
    // With half, it spreads the scales of eight rows at a time.
    const size_t spread = isHalf ? RoundDown(rows, 8) : n;
    if (spread < n) {
        Report(rules::kArgumentValue, "Give the source's rows as scaleHeight, and pad them to a multiple of 8.",
               "AscendAntiQuant converts %zu rows with the scales of %zu", n, spread);
    }
    const bool countsScales = !isHalf && src.type == DType::kInt4;
    return {countsScales ? Known(shapes.scaleHeight, "scaleHeight") : n, std::max(shapes.scaleWidth, 1U)};
}

}  // namespace

// The device works in half, whatever the source's type.
void Quantize(const Array& dst, const Array& src, const Factor& scale, const Factor& offset, const QuantCounts& counts,
              const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector) || counts.elements == 0) return;
    const Api& api = apis::kAscendQuant;
    const uint32_t period = Given(scale.array) ? counts.scales : 1;
    Validate(api, src.type, Argument{"scaleCount", period},
             Argument{"calCount's bytes % 32", RowBytesOver(src, counts.elements).value});
    const uint32_t count = RoundDown(counts.elements, period);
    Validate(api, Argument{"calCount % scaleCount", counts.elements - count},
             Argument{"scaleCount % 32", Given(scale.array) && count > period ? period % 32 : 0},
             Argument{"offsetCount - scaleCount", Given(offset.array) ? int64_t{counts.offsets} - period : 0});
    TracedCall call(api, temporary);
    call.RequireApart(dst, count, src, count, InPlace::kAllowed);
    Values values = call.Load(src, count);
    Values scales = LoadFactor(call, scale, period), offsets = LoadFactor(call, offset, period);
    for (Values* factors : {&scales, &offsets})
        std::transform(factors->begin(), factors->end(), factors->begin(), InHalf);
    for (size_t at = 0; at < count; ++at) {
        values[at] = InHalf(InHalf(InHalf(values[at]) * scales[at % period]) + offsets[at % period]);
    }
    call.Store(dst, values);
    constexpr uint64_t kLeast = 32 * kHalf;
    const uint64_t piece = RoundDown(counts.workBytes != 0 ? counts.workBytes : call.Buffer().bytes, kLeast);
    const uint64_t used = std::min(piece, kHalf * (Given(scale.array) ? period : count));
    call.Use({std::max(kLeast, counts.workBytes != 0 ? used : 0), used, 2 * kRepeatBytes});
    for (const Array* factors : {&scale.array, &offset.array}) {
        if (!Given(*factors) || factors->type != DType::kFloat || InRegisters()) continue;
        call.WriteGarbage({factors->place, DType::kHalf, 0}, 0, period, "has overwritten with its values as half");
    }
}

void Dequantize(const Array& dst, const Array& src, const Factor& scale, const Rows& rows, uint32_t count,
                const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector) || count == 0 || rows.length == 0) return;
    Validate(apis::kAscendDequant, Converts{src.type, dst.type},
             Argument{"n % 8", rows.count > 1 ? rows.stride % 8 : 0},
             Argument{"n - calCount", int64_t{rows.stride} - rows.length});
    TracedCall call(apis::kAscendDequant, temporary);
    call.RequireApart(dst, count, src, count, InPlace::kUndocumented);
    const Values scales = LoadFactor(call, scale, rows.length);
    const size_t dstStride = RoundUp(rows.stride, PerBlock(dst));
    // CANN's code converts the rest of a row too, without a scale.
    const size_t converted = InRegisters() ? rows.length : rows.stride;
    for (size_t row = 0; row * rows.stride < count; ++row) {
        Values values = call.Load(Skipping(src, row * rows.stride), std::min(converted, count - row * rows.stride));
        for (size_t at = 0; at < values.size() && at < rows.length; ++at) values[at] = values[at] * scales[at];
        call.Store(Skipping(dst, row * dstStride), values);
    }
    const uint64_t scalesBytes = RoundUp(kFloat * rows.length, kBlockBytes), rowBytes = kFloat * rows.stride;
    const uint64_t piece = RoundDown(std::max<uint64_t>(call.Buffer().bytes, scalesBytes) - scalesBytes, rowBytes);
    call.Use({scalesBytes + rowBytes, scalesBytes + std::min(piece, kFloat * count)});
}

void AntiQuantize(const Array& dst, const Array& src, const Factor& scale, const Factor& offset, uint32_t k,
                  bool transposed, const FactorShapes& shapes, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector) || src.size == 0) return;
    const Api& api = apis::kAscendAntiQuant;
    Validate(api, Converts{src.type, dst.type}, Argument{"source's bytes % 32", src.size % PerBlock(src)},
             Argument{"transposed row's bytes % 32", transposed ? k % PerBlock(src) : 0});
    // One scale serves every element, so the shape doesn't matter.
    if (!Given(scale.array)) k = src.size;
    TracedCall call(api, temporary);
    const auto [n, groups] =
        k == 0 ? AntiQuantShape{}
               : ShapeOf(dst, src, scale, Given(offset.array), k, transposed, shapes, call.Buffer().bytes);
    if (n == 0 || k % groups != 0) {
        Report(rules::kArgument, "Check k, the source's size and the scale's shape.",
               "AscendAntiQuant cannot split %u elements with k = %u into %zu groups", src.size, k, groups);
    }
    call.RequireRoom(src, n * k);
    const size_t groupSize = k / groups;
    const AntiQuantWork work =
        PlanAntiQuant(dst, scale, Given(offset.array), k, n, transposed || !Given(scale.array) ? groupSize : n,
                      transposed, call.Buffer().bytes);
    if (work.takesRowAtOnce || (InRegisters() && Given(offset.array))) {
        Validate(api, Argument{"groups, where it takes a row of scales at once", static_cast<int64_t>(groups)});
    }
    call.RequireApart(dst, n * k, src, n * k, InPlace::kWrong);
    Values values = call.Load(src, n * k);
    const Values scales = LoadFactor(call, scale, n * groups);
    const Values offsets = LoadFactor(call, offset, n * groups);
    const DType precision = Contains(apis::kE4m3 | apis::kE5m2, src.type) ? DType::kFloat : dst.type;
    for (size_t at = 0; at < values.size(); ++at) {
        const size_t factor = transposed ? at / groupSize : at / n / groupSize * n + at % n;
        values[at] = Rounded(precision, values[at] + offsets[factor]) * scales[factor];
    }
    call.Store(dst, values);
    // Only this form has no code of its own for vector registers.
    const bool shared = Given(scale.array) && !Given(offset.array) && !transposed;
    shared ? call.UseOnAnyChip(work.usage) : call.Use(work.usage);
}

}  // namespace opsbuild::emu::advanced
