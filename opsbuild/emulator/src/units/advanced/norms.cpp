// The normalisations, in float.
#include <algorithm>

#include "opsbuild_emu/normalizing.h"
#include "units/advanced/traced.h"

namespace opsbuild::emu::advanced {
namespace {

constexpr uint64_t kFloat = sizeof(float);

void RequireRows(const Api& api, const Array& src, const Rows& rows) {
    Validate(api, src.type);
    if (rows.count == 0 || rows.length == 0 || rows.length > rows.stride) {
        Report(rules::kArgument,
               "Fill the tiling with the API's tiling function, and at least its least temporary size.",
               "%s is given %u rows of %u elements, padded to %u", api.name, rows.count, rows.length, rows.stride);
    }
    Validate(api, RowBytesOver(src, rows.stride));
}

void RequirePlan(const Api& api, const NormPlan& plan) {
    if (plan.piece != 0 || InRegisters()) return;
    Report(rules::kArgument, "Fill the tiling with the API's tiling function, and at least its least temporary size.",
           "%s is given a tiling that has no room for a row", api.name);
}

Rows WithPadding(const Rows& rows) { return {rows.count, rows.stride, rows.stride}; }

Values LoadOr(TracedCall& call, const Array& array, uint32_t count, float absent) {
    return Given(array) ? call.Load(array, count) : Values(count, absent);
}

Traced MeanOf(const Traced* values, size_t count, size_t step, float inverseCount) {
    return Total(count, [&](size_t at) { return values[at * step] * inverseCount; });
}

Traced VarianceOf(const Traced* values, size_t count, size_t step, Traced mean, float inverseCount) {
    return Total(count,
                 [&](size_t at) { return (values[at * step] - mean) * (values[at * step] - mean) * inverseCount; });
}

void RequireResultsApart(const Call& call, const NormTensors& tensors, size_t size, size_t moments, InPlace inPlace) {
    call.RequireApart(tensors.dst, size, tensors.src, size, inPlace);
    for (const Array* moment : {&tensors.mean, &tensors.variance, &tensors.rstd}) {
        call.RequireApart(*moment, moments, tensors.dst, size, InPlace::kWrong);
    }
}

void UsePlan(TracedCall& call, const NormPlan& plan) {
    call.Use(WhateverTheSize(kFloat * plan.end, kFloat * plan.room));
}

// Normalize takes two copies of as many rows as fit, after gamma and beta if those are widened.
Usage NormalizeUsage(const NormTensors& tensors, const RowNorm& norm, uint64_t start, uint64_t bufferBytes) {
    const uint64_t row = kFloat * norm.rows.stride, fixed = kFloat * start + (norm.halfGamma ? 2 * row : 0);
    const uint64_t fitting = bufferBytes > fixed ? (bufferBytes - fixed) / (2 * row) : 0;
    const uint64_t unused = !norm.halfGamma || Given(tensors.beta) ? 0 : Given(tensors.gamma) ? row : 2 * row;
    const uint64_t ones = kFloat * (start + norm.rows.count);
    return {std::max(ones, fixed + 2 * row),
            std::max(ones, fixed - unused + 2 * row * std::min<uint64_t>(fitting, norm.rows.count) -
                               kFloat * RoundDown(norm.rows.stride - norm.rows.length, 8))};
}

// The forms that take A and R. They compute nothing useful for the padding.
void FinishSeparate(TracedCall& call, const NormTensors& tensors, const RowNorm& norm) {
    const Rows& rows = norm.rows;
    for (size_t row = 0; row < rows.count && rows.length != rows.stride; ++row) {
        call.WriteGarbage(tensors.dst, row * rows.stride + rows.length, rows.stride - rows.length,
                          "has overwritten as a row's padding");
    }
    Usage usage = NormalizeUsage(tensors, norm, norm.plan.start, call.Buffer().bytes);
    usage = {std::max(usage.needed, kFloat * norm.plan.end), usage.used, kFloat * norm.plan.room};
    call.Use(usage);
}

// With vector registers, two forms keep a float for each row: of the call, or of a piece.
uint64_t SpilledFloats(const RowNorm& norm) {
    if (norm.form == RowForm::kRms) return std::min(norm.rows.count, norm.plan.piece / norm.rows.stride);
    if (norm.form != RowForm::kLayerWithRstd) return 0;
    // A long row's partial sums come after those.
    return norm.rows.length > 128 ? RoundUp(norm.rows.count, 8) + norm.rows.length / 128 : norm.rows.count;
}

}  // namespace

void NormalizeRows(const Api& api, const NormTensors& tensors, const RowNorm& norm, const Scratch& temporary,
                   const Array& residual, float alpha) {
    if (!HasPipe(Pipe::kVector)) return;
    const RowForm form = norm.form;
    const bool given = form == RowForm::kGivenMoments, separate = given || form == RowForm::kLayerWithRstd;
    RequireRows(api, tensors.src, norm.rows);
    if (!given) RequirePlan(api, norm.plan);
    if (norm.basicBlock) {
        Validate(api, Argument{"basic block's H % 64", norm.rows.stride % 64},
                 Argument{"basic block's H", norm.rows.stride},
                 Argument{"basic block's rows % 8", norm.rows.count % 8});
    }
    TracedCall call(api, temporary);
    const Rows rows = separate ? norm.rows : WithPadding(norm.rows);
    const size_t size = size_t{rows.count} * rows.stride;
    RequireResultsApart(
        call, tensors, size, rows.count,
        separate || (form == RowForm::kDeep && !norm.plan.reusesSource) ? InPlace::kUndocumented : InPlace::kAllowed);
    call.RequireApart(tensors.dst, size, tensors.gamma, rows.length, InPlace::kWrong);
    Values values = call.Load(tensors.src, rows);
    const Values added = call.Load(residual, rows);
    for (size_t at = 0; at < added.size(); ++at) values[at] = alpha * values[at] + added[at];
    const Values gamma = LoadOr(call, tensors.gamma, rows.length, 1);
    const Values beta = LoadOr(call, tensors.beta, rows.length, 0);
    Values mean = given ? call.Load(tensors.mean, rows.count) : Values(rows.count);
    Values variance = given ? call.Load(tensors.variance, rows.count) : Values(rows.count);
    Values rstd(rows.count);

    const bool padded = norm.rows.length != norm.rows.stride && !InRegisters();
    const size_t summed = padded && (form == RowForm::kLayer || norm.basicBlock) ? rows.length : norm.rows.length;
    if (padded && form == RowForm::kLayer) {
        Report(rules::kUnlikePage, "Use the form of LayerNorm that gives rstd.",
               "LayerNorm counts the %u elements of padding in each row's variance", rows.length - norm.rows.length);
    }
    // That form clears the source's padding by multiplying it by zero, which keeps a NaN.
    Values whole = padded && form == RowForm::kLayerWithRstd ? call.Load(tensors.src, WithPadding(rows)) : Values();
    for (size_t row = 0; row < rows.count; ++row) {
        Traced* line = &values[row * rows.length];
        Traced cleared;
        for (size_t at = row * rows.stride + rows.length; at < (row + 1) * rows.stride && !whole.empty(); ++at) {
            cleared = cleared + (whole[at] = whole[at] * 0);
        }
        if (!given && form != RowForm::kRms) mean[row] = MeanOf(line, summed, 1, norm.inverseLength) + cleared;
        if (!given) variance[row] = VarianceOf(line, summed, 1, mean[row], norm.inverseLength);
        rstd[row] = InverseRoot(variance[row] + norm.epsilon);
        for (size_t at = 0; at < rows.length; ++at)
            line[at] = (line[at] - mean[row]) * rstd[row] * gamma[at] + beta[at];
    }
    call.Store(tensors.src, whole);
    call.Store(tensors.dst, rows, values);
    call.Store(tensors.rstd, rstd);
    if (!given) {
        call.Store(tensors.mean, mean);
        call.Store(tensors.variance, variance);
    }
    if (InRegisters()) return call.Spill(kFloat * SpilledFloats(norm));
    separate ? FinishSeparate(call, tensors, norm) : UsePlan(call, norm.plan);
    if (norm.plan.reusesSource) call.Reuse(tensors.src, norm.plan.piece);
}

void NormalizeColumns(const NormTensors& tensors, const Rows& rows, float epsilon, bool basicBlock,
                      const NormPlan& plan, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    const Api& api = apis::kBatchNorm;
    RequireRows(api, tensors.src, rows);
    RequirePlan(api, plan);
    if (basicBlock) {
        Validate(api, Argument{"basic block's S * H % 64", rows.length % 64},
                 Argument{"basic block's B % 8", rows.count % 8});
    }
    TracedCall call(api, temporary);
    RequireResultsApart(call, tensors, size_t{rows.count} * rows.length, rows.length, InPlace::kAllowed);
    Values values = call.Load(tensors.src, rows);
    const Values gamma = call.Load(tensors.gamma, rows.count);
    const Values beta = call.Load(tensors.beta, rows.count);
    Values mean(rows.length), variance(rows.length);
    for (size_t column = 0; column < rows.length; ++column) {
        Traced* line = &values[column];
        mean[column] = MeanOf(line, rows.count, rows.length, 1.0F / rows.count);
        variance[column] = VarianceOf(line, rows.count, rows.length, mean[column], 1.0F / rows.count);
        const Traced rstd = InverseRoot(variance[column] + epsilon);
        for (size_t row = 0; row < rows.count; ++row) {
            line[row * rows.length] = (line[row * rows.length] - mean[column]) * rstd * gamma[row] + beta[row];
        }
    }
    call.Store(tensors.dst, rows, values);
    call.Store(tensors.mean, mean);
    call.Store(tensors.variance, variance);
    UsePlan(call, plan);
    call.Spill(2 * kFloat * rows.length);
}

void NormalizeGroups(const NormTensors& tensors, const Rows& rows, uint32_t channels, uint32_t groups, float epsilon,
                     const NormPlan& plan, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    RequireRows(apis::kGroupNorm, tensors.src, rows);
    RequirePlan(apis::kGroupNorm, plan);
    if (groups == 0 || channels % groups != 0) {
        Report(rules::kArgument, "Choose a number of groups that divides the channels.",
               "GroupNorm cannot split %u channels into %u groups", channels, groups);
    }
    TracedCall call(apis::kGroupNorm, temporary);
    // CANN's sums take in the padding, which must be zero. Float results start as zeros, so they cannot be in place.
    const Rows read = InRegisters() ? rows : WithPadding(rows);
    const bool startsAsZeros = tensors.src.type == DType::kFloat && !InRegisters();
    const size_t size = size_t{channels} / groups * read.length, count = rows.count / (channels / groups);
    RequireResultsApart(call, tensors, size_t{rows.count} * rows.stride, count,
                        startsAsZeros ? InPlace::kWrong : InPlace::kAllowed);
    Values values = call.Load(tensors.src, read);
    const Values gamma = call.Load(tensors.gamma, channels);
    const Values beta = call.Load(tensors.beta, channels);
    const float inverseSize = 1.0F / (channels / groups * rows.length);
    Values mean(count), variance(count);
    for (size_t group = 0; group < count; ++group) {
        Traced* line = &values[group * size];
        mean[group] = SumOf(line, size) * inverseSize;
        for (size_t at = 0; at < size; ++at) {
            line[at] = at % read.length < rows.length ? line[at] - mean[group] : startsAsZeros ? 0 : line[at];
        }
        variance[group] = VarianceOf(line, size, 1, 0, 1) * inverseSize;
        const Traced rstd = InverseRoot(variance[group] + epsilon);
        for (size_t at = 0; at < size; ++at) {
            const size_t channel = (group * size + at) / read.length % channels;
            line[at] =
                at % read.length < rows.length ? line[at] * rstd * gamma[channel] + beta[channel] : line[at] * rstd;
        }
    }
    call.Store(tensors.dst, read, values);
    call.Store(tensors.mean, mean);
    call.Store(tensors.variance, variance);
    UsePlan(call, plan);
    // A group's squares, then room as large for their sums, then the moments if they are widened.
    const uint64_t squares = channels / groups * rows.stride, sums = RoundUp(squares, 64) / 64;
    const bool widened = tensors.src.type == DType::kHalf;
    call.Spill(kFloat * (squares + (widened ? squares + RoundUp(count, 8) + count : sums > 1 ? sums : 0)));
    if (plan.reusesSource) call.Reuse(tensors.src, plan.piece);
}

void LayerNormGradient(const NormTensors& tensors, const Array& dy, const Array& normalized, const Rows& rows,
                       float epsilon, const NormPlan& plan, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    RequireRows(apis::kLayerNormGrad, tensors.src, rows);
    RequirePlan(apis::kLayerNormGrad, plan);
    TracedCall call(apis::kLayerNormGrad, temporary);
    const size_t size = size_t{rows.count} * rows.stride, summed = InRegisters() ? rows.length : rows.stride;
    call.RequireApart(tensors.dst, size, normalized, size, InPlace::kWrong);
    Values inputs = call.Load(tensors.src, WithPadding(rows));
    Values gradients = call.Load(dy, WithPadding(rows));
    const Values gamma = call.Load(tensors.gamma, rows.stride);
    const Values mean = call.Load(tensors.mean, rows.count);
    const Values variance = call.Load(tensors.variance, rows.count);
    for (size_t row = 0; row < rows.count; ++row) {
        Traced* x = &inputs[row * rows.stride];
        Traced* grad = &gradients[row * rows.stride];
        const Traced rstd = InverseRoot(variance[row] + epsilon), slope = -0.5F * rstd * rstd * rstd;
        for (size_t at = 0; at < rows.stride; ++at) {
            x[at] = x[at] - mean[row];
            grad[at] = grad[at] * gamma[at];
        }
        const Traced byVariance = Total(summed, [&](size_t at) { return x[at] * slope * grad[at]; });
        const Traced byMean = byVariance * (MeanOf(x, summed, 1, -2) / rows.length) - rstd * SumOf(grad, summed);
        for (size_t at = 0; at < rows.stride; ++at) {
            grad[at] = grad[at] * rstd + (byVariance * (2.0F / rows.length) * x[at] + byMean / rows.length);
            x[at] = x[at] * rstd;
        }
    }
    call.Store(tensors.dst, gradients);
    call.Store(normalized, inputs);
    // The tiling function may plan for more than the buffer that it is told of.
    call.Use({kFloat * std::min(plan.end, plan.room), kFloat * plan.end, kFloat * plan.room});
    if (!plan.reusesSource) return call.Spill(2 * kFloat * RoundUp(rows.stride, 8));
    for (const Array* source : {&dy, &tensors.src}) call.OverwriteSource(*source, size);
}

void LayerNormParameterGradient(const Array& dGamma, const Array& dBeta, const Array& normalized, const Array& dy,
                                const Rows& rows, const NormPlan& plan, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    const Api& api = apis::kLayerNormGradBeta;
    RequireRows(api, dy, rows);
    RequirePlan(api, plan);
    if (plan.piece > rows.stride) Validate(api, Argument{"H - original H", rows.stride - rows.length});
    TracedCall call(api, temporary);
    call.RequireApart(dGamma, rows.length, dBeta, rows.length, InPlace::kWrong);
    const Values inputs = call.Load(normalized, rows);
    const Values gradients = call.Load(dy, rows);
    Values byGamma(rows.length), byBeta(rows.length);
    for (size_t at = 0; at < inputs.size(); ++at) {
        const size_t column = at % rows.length;
        byGamma[column] = byGamma[column] + gradients[at] * inputs[at];
        byBeta[column] = byBeta[column] + gradients[at];
    }
    call.Store(dGamma, byGamma);
    call.Store(dBeta, byBeta);
    UsePlan(call, plan);
    if (plan.reusesSource) call.Reuse(normalized, plan.piece);
}

void WelfordUpdate(const Moments& next, const Moments& previous, const Array& x, const WelfordStep& step,
                   const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    const Rows& row = step.row;
    Validate(apis::kWelfordUpdate, Argument{"rnLength", row.count});
    RequireRows(apis::kWelfordUpdate, x, row);
    TracedCall call(apis::kWelfordUpdate, temporary);
    // With the source reused, the earlier mean is read again after the new one is written.
    const bool reuses = step.reusesSource && x.type == DType::kFloat && !InRegisters();
    call.RequireApart(next.mean, row.length, previous.mean, row.length,
                      reuses ? InPlace::kWrong : InPlace::kUndocumented);
    call.RequireApart(next.variance, row.length, previous.variance, row.length, InPlace::kUndocumented);
    const Values samples = call.Load(x, row.length);
    Values mean = call.Load(previous.mean, step.copiesRest ? row.stride : row.length);
    Values variance = call.Load(previous.variance, mean.size());
    for (size_t at = 0; at < row.length; ++at) {
        const Traced distance = samples[at] - mean[at];
        mean[at] = mean[at] + distance * step.inverseCount;
        variance[at] = variance[at] + distance * (samples[at] - mean[at]);
    }
    call.Store(next.mean, mean);
    call.Store(next.variance, variance);
    const uint64_t copies = x.type == DType::kHalf ? 3 : reuses ? 1 : 2;
    const uint64_t copy = RoundDown(call.Buffer().bytes / copies, kRepeatBytes);
    call.Use({copies * kRepeatBytes, (copies - 1) * copy + std::min(copy, kFloat * row.length)});
    if (reuses) call.Reuse(x, row.length);
}

void WelfordFinalize(const Moments& total, const Moments& parts, const Array& givenCounts,
                     const WelfordFinalizePara& shape, bool corrects, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    const Api& api = apis::kWelfordFinalize;
    const uint32_t length = shape.abLength;
    Validate(api, parts.mean.type, Argument{"abLength % 8", length % 8},
             Argument{"abLength - headCountLength - tailCountLength",
                      int64_t{length} - shape.headCountLength - shape.tailCountLength},
             Argument{"tailCountLength with no tailCount",
                      Given(givenCounts) || shape.tailCount != 0 ? 0 : shape.tailCountLength});
    TracedCall call(api, temporary);
    const uint32_t block = PerBlock(total.mean);
    call.DiscourageOverlap(total.mean, block, parts.mean, length);
    call.DiscourageOverlap(total.variance, block, parts.variance, length);
    const Values means = call.Load(parts.mean, length);
    const Values spreads = call.Load(parts.variance, length);
    const bool even = !Given(givenCounts) && (shape.tailCountLength == 0 || shape.tailCount == 0);
    Values counts = LoadOr(call, givenCounts, length, even ? shape.rnLength : shape.tailCount);
    if (!even && !Given(givenCounts))
        std::fill_n(counts.begin(), std::min(length, shape.headCountLength), shape.headCount);
    // Each result starts a block of zeros.
    Values mean(block), variance(block);
    mean[0] =
        Total(length, [&](size_t at) { return even ? means[at] * shape.abRec : means[at] * counts[at] * shape.rRec; });
    variance[0] = Total(length, [&](size_t at) {
        return (spreads[at] + (means[at] - mean[0]) * (means[at] - mean[0]) * counts[at]) *
               (corrects ? shape.rRecWithCorrection : shape.rRec);
    });
    call.Store(total.mean, mean);
    call.Store(total.variance, variance);
    // A repeat for each result's partial sums, then two copies of a piece.
    const uint64_t copy = RoundDown(std::max(call.Buffer().bytes / 2, kRepeatBytes) - kRepeatBytes, kRepeatBytes);
    call.Use({4 * kRepeatBytes, 2 * kRepeatBytes + copy + std::min(copy, kFloat * length)});
    call.Spill(kFloat * length);
}

}  // namespace opsbuild::emu::advanced
