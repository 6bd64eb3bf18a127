// The softmax family, in float.
#include <algorithm>

#include "opsbuild_emu/normalizing.h"
#include "units/advanced/softmax_usage.h"

namespace opsbuild::emu::advanced {
namespace {

constexpr uint32_t kStrip = 16;

// Reads and writes whole rows, padding included, and one statistic for each row.
class RowCall : public TracedCall {
public:
    RowCall(const Api& api, const Array& data, const SoftmaxShape& shape, const Scratch& temporary, Barriers barriers)
        : TracedCall(api, temporary, barriers),
          count(shape.rows.count),
          length(shape.rows.length),
          stride(shape.rows.stride),
          shape_(shape) {
        Validate(api, data.type);
        if (count == 0 || length == 0 || length > stride || (shape.fractal && stride % kStrip != 0)) {
            Report(rules::kArgument, "Give srcM, srcK and oriSrcK in SoftMaxShapeInfo, or set the source's ShapeInfo.",
                   "%s is given %zu rows of %zu elements, padded to %zu", api.name, count, length, stride);
        }
        Validate(api, RowBytesOver(data, stride));
        RequireRoom(data, count * stride);
        if (!shape.basicBlock || shape.fractal) return;
        Validate(api, Argument{"basic block's srcK % 64", shape.rows.stride % 64},
                 Argument{"basic block's srcK", shape.rows.stride},
                 Argument{"basic block's row bytes", shape.rows.stride * BytesOf(data.type)},
                 Argument{"basic block's srcM % 8", shape.rows.count % 8});
    }

    Values LoadRows(const Array& array) {
        Values stored = Load(array, count * stride);
        if (!shape_.fractal) return stored;
        Values values(stored.size());
        for (size_t at = 0; at < values.size(); ++at) values[at] = stored[InStrips(at)];
        return values;
    }

    // Without `padding`, what follows each row's last element stays as it is.
    void StoreRows(const Array& array, const Values& values, bool padding = true) {
        Values stored(shape_.fractal ? values.size() : 0);
        for (size_t at = 0; at < stored.size(); ++at) stored[InStrips(at)] = values[at];
        const Values& laidOut = shape_.fractal ? stored : values;
        // With vector registers, only the shortest rows are stored whole.
        if (InRegisters() && !shape_.fractal) padding = stride <= kStrip;
        if (padding || length == stride) return Store(array, laidOut);
        const uint32_t run = shape_.fractal ? kStrip : stride;
        for (size_t column = 0; column < length; column += run) {
            const Rows part{static_cast<uint32_t>(count), std::min<uint32_t>(run, length - column), run};
            Values kept;
            for (size_t row = 0; row < count; ++row) {
                const auto start = laidOut.begin() + column * count + row * run;
                kept.insert(kept.end(), start, start + part.length);
            }
            Store(Skipping(array, column * count), part, kept);
        }
    }

    Values LoadStatistic(const Array& array) {
        if (!Given(array)) return {};
        // CANN's code takes each of a row's elements with one of the first 8 copies.
        const uint32_t copies = shape_.packedStats || InRegisters() ? 1 : 8;
        const Values all = Load(array, {static_cast<uint32_t>(count), copies, Width(array)});
        Values statistic(count);
        for (size_t row = 0; row < count; ++row) {
            const Traced* block = &all[row * copies];
            statistic[row] = {block[0].value, SumOf(block, copies).taint};
            const auto differs = [&](Traced copy) {
                return copy.value != block[0].value && !(isnan(copy.value) && isnan(block[0].value));
            };
            if (statistic[row].taint != 0 || std::none_of(block, block + copies, differs)) continue;
            Report(rules::kArgumentValue, "Fill each row's 32 bytes with its value, as Brcb does.",
                   "%s is given a sum or a maximum whose copies differ, in row %zu", Opened().api, row);
        }
        return statistic;
    }

    void StoreStatistic(const Array& array, const Values& values) {
        if (!Given(array)) return;
        Values copies;
        for (const Traced value : values) copies.insert(copies.end(), Width(array), value);
        Store(array, copies);
    }

    void RequireResultsApart(const SoftmaxTensors& tensors, InPlace inPlace) const {
        RequireApart(tensors.dst, count * stride, tensors.src, count * stride, inPlace);
        for (const Array* statistic : {&tensors.sum, &tensors.max}) {
            if (!Given(*statistic)) continue;
            RequireApart(*statistic, count * Width(*statistic), tensors.dst, count * stride, InPlace::kWrong);
        }
    }

    size_t count;
    size_t length;
    const size_t stride;

private:
    uint32_t Width(const Array& array) const { return shape_.packedStats ? 1 : PerBlock(array); }
    size_t InStrips(size_t at) const { return (at % stride / kStrip * count + at / stride) * kStrip + at % kStrip; }

    const SoftmaxShape shape_;
};

Traced Larger(Traced left, Traced right) { return Extreme(Reduction::kMax, left, right); }

Traced MaxOf(const Traced* values, size_t count) {
    Traced max = values[0];
    for (size_t at = 1; at < count; ++at) max = Larger(max, values[at]);
    return max;
}

void Exponentiate(Traced* values, size_t count, Traced max) {
    for (size_t at = 0; at < count; ++at) values[at] = ExpOf(values[at] - max);
}

// The device adds each run of 8 of the first 512 elements, then each later run of 64 to those 64 sums, and takes the
// parts' means from that. Only for 512 elements are they the means of the parts themselves.
Values PartMeans(const Traced* row, size_t length, size_t parts) {
    constexpr size_t kSums = 64, kRun = 8;
    Traced sums[kSums];
    for (size_t at = 0; at < length; ++at) {
        Traced& sum = sums[at < kSums * kRun ? at / kRun : at % kSums];
        sum = sum + row[at];
    }
    Values means(parts);
    for (size_t part = 0; part < parts; ++part) means[part] = SumOf(sums + part * kRun, kRun) / (length / parts);
    return means;
}

// Takes on the rows that the plan covers. Equal basic blocks have no padding.
void Follow(RowCall& call, const SoftmaxWork& work) {
    call.count = work.rows;
    if (work.countsPadding && !InRegisters()) call.length = call.stride;
}

// In NZ, SoftmaxGrad masks the padding out only for the rows that are left when a piece is taken four at a time.
size_t SummedLength(const RowCall& call, const SoftmaxShape& shape, const SoftmaxWork& work, size_t row) {
    if (!shape.fractal || InRegisters() || call.stride == kStrip) return call.length;
    const size_t inPiece = std::min<size_t>(work.piece, call.count - RoundDown(row, work.piece));
    return row % work.piece < RoundDown(inPiece, 4) ? call.stride : call.length;
}

void RequireLogDomain(RowCall& call, const Values& values) {
    for (size_t at = 0; at < values.size(); ++at) {
        const float size = fabsf(values[at].value);
        if (at % call.stride < call.length && values[at].taint == 0 && size > 2147483647.0F && isfinite(size)) {
            call.ReportDomain(values[at].value, "from -2147483647 to 2147483647");
        }
    }
}

Barriers BarriersOf(SoftmaxKind kind, const SoftmaxTensors& tensors, const SoftmaxShape& shape) {
    if (shape.fractal) return {false, true, false};
    const bool updates = Given(tensors.correction), ofFloats = tensors.src.type == DType::kFloat;
    switch (kind) {
        case SoftmaxKind::kGivenStats:
            return {shape.basicBlock || !ofFloats, true, false};
        case SoftmaxKind::kFlash:
            return {shape.basicBlock || ofFloats || !updates, true, shape.basicBlock && ofFloats};
        case SoftmaxKind::kFlashV2:
            if (shape.packedStats) return {true, true, shape.basicBlock || updates || !ofFloats};
            return {!shape.basicBlock || updates || tensors.sum.type == DType::kFloat, true, false};
        default:
            return {true, true, kind == SoftmaxKind::kPlain && shape.basicBlock && ofFloats};
    }
}

bool SamePlace(const Array& one, const Array& other) { return Given(one) && one.place.data == other.place.data; }

}  // namespace

void Softmax(const Api& api, SoftmaxKind kind, const SoftmaxTensors& tensors, const SoftmaxShape& shape,
             const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    RowCall call(api, tensors.src, shape, ScratchFor(kind, tensors, shape, temporary),
                 BarriersOf(kind, tensors, shape));
    const bool plansByGiven = kind == SoftmaxKind::kFlash && temporary.place.data != nullptr;
    const SoftmaxWork work =
        PlanSoftmax(api, kind, tensors, shape, plansByGiven ? temporary.bytes : call.Buffer().bytes);
    Follow(call, work);
    call.RequireResultsApart(tensors, kind == SoftmaxKind::kLog ? InPlace::kUndocumented : InPlace::kAllowed);
    Values values = call.LoadRows(tensors.src);
    if (kind == SoftmaxKind::kLog) RequireLogDomain(call, values);
    const Values oldSum = call.LoadStatistic(tensors.oldSum);
    const Values oldMax = call.LoadStatistic(tensors.oldMax);
    Values sum(call.count), max(call.count), ownMax(call.count), correction(call.count);
    // In NZ the padding is left out, so it passes through as it came or is not stored at all.
    const size_t computed = shape.fractal && kind != SoftmaxKind::kGivenStats ? call.length : call.stride;
    for (size_t row = 0; row < call.count; ++row) {
        Traced* line = &values[row * call.stride];
        ownMax[row] = MaxOf(line, call.length);
        max[row] = kind == SoftmaxKind::kGivenStats ? oldMax[row]
                   : oldMax.empty()                 ? ownMax[row]
                                                    : Larger(ownMax[row], oldMax[row]);
        Exponentiate(line, computed, max[row]);
        sum[row] = kind == SoftmaxKind::kGivenStats ? oldSum[row] : SumOf(line, call.length);
        if (Given(tensors.correction)) {
            correction[row] = ExpOf(oldMax[row] - max[row]);
            sum[row] = sum[row] + correction[row] * oldSum[row];
            if (kind == SoftmaxKind::kFlash) correction[row] = correction[row] * oldSum[row] / sum[row];
        }
        if (kind == SoftmaxKind::kFlashV2) continue;
        for (size_t at = 0; at < call.stride; ++at) {
            if (at < computed) line[at] = line[at] / sum[row];
            if (kind == SoftmaxKind::kLog) line[at].value = log10f(line[at].value);
        }
    }
    if (work.resultsInSource && !SamePlace(tensors.dst, tensors.src)) {
        Report(rules::kUnlikePage, "Call it in place, or use SoftmaxFlashV2.",
               "SoftmaxFlash writes its update of float basic blocks to its source, and not to its destination");
    }
    const bool passesPadding = (tensors.src.type == DType::kHalf || kind == SoftmaxKind::kFlashV2) && !InRegisters();
    call.StoreRows(work.resultsInSource ? tensors.src : tensors.dst, values, computed == call.stride || passesPadding);
    call.StoreStatistic(tensors.sum, sum);
    call.StoreStatistic(tensors.max, max);
    call.StoreStatistic(tensors.ownMax, ownMax);
    call.StoreStatistic(tensors.correction, correction);
    call.UseOnAnyChip(work.usage);
    if (work.overwritesSource) call.OverwriteSource(tensors.src, values.size());
    if (work.overwritesOldSum)
        call.Reuse(tensors.oldSum, call.count * (shape.packedStats ? 1 : PerBlock(tensors.oldSum)));
}

void ShiftedSoftmax(const SoftmaxTensors& tensors, const MeanShift& shift, const SoftmaxShape& shape,
                    const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    const Api& api = apis::kSoftmaxFlashV3;
    const Rows& rows = shape.rows;
    const bool update = Given(shift.oldMean);
    RowCall call(api, tensors.src, shape, temporary, BarriersOf(api));
    Validate(api, Argument{"srcK", rows.stride}, Argument{"srcK % 64", rows.stride % 64},
             Argument{"srcK - oriSrcK", rows.stride - rows.length}, Argument{"srcM % 8", rows.count % 8},
             Argument{"splitMeanCnt", shift.parts}, Argument{"loopCnt", update ? shift.calls : 1});
    const SoftmaxWork work = PlanSoftmax(api, SoftmaxKind::kFlashV3, tensors, shape, call.Buffer().bytes);
    Follow(call, work);
    call.RequireResultsApart(tensors, InPlace::kAllowed);
    Values values = call.LoadRows(tensors.src);
    const Values oldSum = call.LoadStatistic(tensors.oldSum);
    Values oldMax = call.LoadStatistic(tensors.oldMax);
    Values oldMean = call.LoadStatistic(shift.oldMean);
    // CANN's code reads the earlier mean and maximum after it has written the new ones.
    const bool losesMean = SamePlace(shift.oldMean, shift.mean) && !InRegisters();
    const bool losesMax = SamePlace(tensors.oldMax, tensors.max) && !InRegisters();
    if (losesMean || losesMax) {
        Report(rules::kUnlikePage, "Keep the earlier mean and maximum in tensors of their own.",
               "SoftmaxFlashV3 updates its %s in place, and so reads the new one as the earlier one",
               losesMean ? "mean" : "maximum");
    }
    const float weight = shift.alpha / (1 - shift.alpha);
    Values sum(call.count), max(call.count), mean(call.count), correction(call.count);
    for (size_t row = 0; row < call.count; ++row) {
        Traced* line = &values[row * call.stride];
        const Values means = PartMeans(line, call.length, shift.parts);
        const Traced ownMean = SumOf(means.data(), means.size()) / shift.parts;
        for (size_t at = 0; at < call.length; ++at) {
            line[at] = line[at] - (ownMean - means[at / (call.length / shift.parts)]) * weight;
        }
        mean[row] = update ? (ownMean + oldMean[row] * (shift.calls - 1.0F)) / shift.calls : ownMean;
        const Traced ownShift = (ownMean - mean[row]) * weight;
        max[row] = ownShift + MaxOf(line, call.length);
        if (update) {
            const Traced oldShift = ((losesMean ? mean : oldMean)[row] - mean[row]) * weight;
            max[row] = Larger(max[row], oldShift + (losesMax ? max : oldMax)[row]);
            correction[row] = ExpOf(oldShift + ((losesMax ? max : oldMax)[row] - max[row]));
            sum[row] = correction[row] * oldSum[row];
        }
        Exponentiate(line, call.length, max[row] - ownShift);
        sum[row] = sum[row] + SumOf(line, call.length);
    }
    call.StoreRows(tensors.dst, values);
    call.StoreStatistic(shift.mean, mean);
    call.StoreStatistic(tensors.sum, sum);
    call.StoreStatistic(tensors.max, max);
    call.StoreStatistic(tensors.correction, correction);
    call.UseOnAnyChip(work.usage);
}

void SoftmaxGradient(const Api& api, const Array& dst, const Array& grad, const Array& src, const SoftmaxShape& shape,
                     bool onlySums, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    const bool sumsFloats = onlySums && src.type == DType::kFloat && !shape.fractal;
    RowCall call(api, src, shape, temporary, {sumsFloats && shape.basicBlock, true, sumsFloats && !shape.basicBlock});
    const SoftmaxWork work = PlanSoftmax(api, onlySums ? SoftmaxKind::kGradientSums : SoftmaxKind::kGradient,
                                         {dst, src, {}, {}, {}, {}, {}, {}}, shape, call.Buffer().bytes);
    Follow(call, work);
    const size_t size = call.count * call.stride;
    for (const Array* source : {&grad, &src}) {
        call.RequireApart(dst, onlySums ? call.count * PerBlock(dst) : size, *source, size, InPlace::kAllowed);
    }
    Values values = call.LoadRows(grad);
    const Values outputs = call.LoadRows(src);
    Values sums(call.count);
    for (size_t row = 0; row < call.count; ++row) {
        const size_t start = row * call.stride;
        sums[row] = Total(SummedLength(call, shape, work, row),
                          [&](size_t at) { return values[start + at] * outputs[start + at]; });
        for (size_t at = start; at < start + call.stride; ++at) values[at] = (values[at] - sums[row]) * outputs[at];
    }
    onlySums ? call.StoreStatistic(dst, sums) : call.StoreRows(dst, values);
    call.UseOnAnyChip(work.usage);
}

bool ReplaceRows(const Array& result, const Array& max, uint32_t from, float to, const SoftmaxShape& shape) {
    if (!HasPipe(Pipe::kVector)) return false;
    OrderPipes(Pipe::kVector, Pipe::kScalar);
    const size_t width = BytesOf(max.type), step = shape.packedStats && !shape.fractal ? width : kBlockBytes;
    std::vector<uint32_t> rows;
    for (uint32_t row = 0; row < shape.rows.count; ++row) {
        if (memcmp(ScalarRead(max.place, row * step, width), &from, width) == 0) rows.push_back(row);
    }
    RowCall call(apis::kAdjustSoftMaxRes, result, shape, {}, {});
    const uint32_t run = shape.fractal ? kStrip : shape.rows.stride;
    for (const uint32_t row : rows) {
        call.Store(Skipping(result, row * run), {shape.rows.stride / run, run, shape.rows.count * run},
                   Values(call.stride, to));
    }
    return !rows.empty();
}

}  // namespace opsbuild::emu::advanced
