// Reductions and running sums along an axis.
#include <algorithm>

#include "units/advanced/traced.h"

namespace opsbuild::emu::advanced {
namespace {

uint64_t PowerOfTwoIn(uint64_t value) { return uint64_t{1} << (63 - __builtin_clzll(value)); }

// What is left of an axis after its far end is first folded onto its start.
uint64_t Folded(uint64_t length) { return length == 1 ? 0 : PowerOfTwoIn(length - 1); }

Traced Combine(Fold fold, Traced left, Traced right, DType precision) {
    if (fold == Fold::kSum || fold == Fold::kMean) return Rounded(precision, left + right);
    if (fold == Fold::kProd) return left * right;
    return Extreme(fold == Fold::kMax || fold == Fold::kAny ? Reduction::kMax : Reduction::kMin, left, right);
}

// Neighbours are combined, then their results, and so on. The result is left in the first element.
void FoldInPairs(Fold fold, Traced* line, size_t count, DType precision) {
    for (size_t gap = 1; gap < count; gap *= 2) {
        for (size_t at = 0; at + gap < count; at += 2 * gap)
            line[at] = Combine(fold, line[at], line[at + gap], precision);
    }
}

// The far end of `count` runs is folded onto the start, until one run is left.
void FoldInHalves(Fold fold, Traced* runs, size_t count, size_t run, DType precision) {
    for (; count > 1; count = Folded(count)) {
        const size_t kept = Folded(count) * run;
        for (size_t at = kept; at < count * run; ++at)
            runs[at - kept] = Combine(fold, runs[at - kept], runs[at], precision);
    }
}

Values FoldValues(Fold fold, Values values, const Rows& rows, bool eachRow, DType precision) {
    if (!eachRow) FoldInHalves(fold, values.data(), rows.count, rows.length, precision);
    for (size_t row = 0; eachRow && row < rows.count; ++row) {
        Traced* line = &values[row * rows.length];
        fold == Fold::kProd ? FoldInHalves(fold, line, rows.length, 1, precision)
                            : FoldInPairs(fold, line, rows.length, precision);
        values[row] = line[0];
    }
    values.resize(eachRow ? rows.count : rows.length);
    if (fold != Fold::kMean) return values;
    const float inverse = RoundTo(precision, 1.0F / (eachRow ? rows.length : rows.count));
    for (Traced& value : values) value = value * inverse;
    return values;
}

// For the integers that a float cannot hold. Sums wrap.
Elements FoldIntegers(Fold fold, const Elements& values, DType type, const Rows& rows, bool eachRow) {
    Elements results = Elements::For(values, eachRow ? rows.count : rows.length);
    WithWidth(values.width, [&](auto word) {
        using Word = decltype(word);
        const Word sign = Contains(apis::kI32 | apis::kI64, type) ? Word{1} << (8 * sizeof(Word) - 1) : 0;
        for (size_t at = 0; at < values.Size(); ++at) {
            const size_t row = at / rows.length, column = at % rows.length, to = eachRow ? row : column;
            const Word next = LoadAt<Word>(values.bytes.data(), at), soFar = LoadAt<Word>(results.bytes.data(), to);
            const bool beats = (fold == Fold::kMax) == ((next ^ sign) > (soFar ^ sign));
            word = fold == Fold::kSum ? soFar + next : (eachRow ? column : row) == 0 || beats ? next : soFar;
            StoreAt(results.bytes.data(), to, word);
            if (values.TaintAt(at) != 0) results.taints[to] = values.taints[at];
        }
    });
    return results;
}

// The bytes in which a reduction by pattern keeps partial results: of the temporary buffer, or of a reused source.
uint64_t PartialBytes(Fold fold, const Array& src, const Rows& rows, bool eachRow) {
    const uint64_t width = BytesOf(src.type), count = rows.count, rowBytes = rows.length * width;
    if (!eachRow) return Folded(count) * rows.stride * width;
    if (fold == Fold::kProd)
        return (count - 1) * kBlockBytes + std::max<uint64_t>(kBlockBytes, Folded(rows.length) * width);
    if (fold == Fold::kSum || fold == Fold::kMean) {
        // Rows go 248 at a time, and each such batch starts 64 elements a row further on.
        constexpr uint64_t kBatch = 248, kLanes = 64;
        if (rows.length <= kLanes) return 0;
        const auto endOf = [&](uint64_t batch) {
            return batch * kBatch * kLanes + std::min(kBatch, count - batch * kBatch) * Folded(rows.length);
        };
        const uint64_t last = (count - 1) / kBatch;
        return width * std::max(endOf(last), endOf(last == 0 ? 0 : last - 1));
    }
    return count * (rowBytes >= kRepeatBytes ? kRepeatBytes : rowBytes > kBlockBytes ? kBlockBytes : 0);
}

// With vector registers, every reduction first folds the far end of its axis onto the start, if rows are whole blocks.
uint64_t SpilledBytes(const Array& src, const Rows& rows, bool eachRow) {
    const uint64_t width = BytesOf(src.type), rowBytes = rows.length * width;
    if (rowBytes % kBlockBytes != 0) return 0;
    if (!eachRow) return rows.count > 2 ? Folded(rows.count) * rowBytes : 0;
    return rowBytes > kRepeatBytes ? rows.count * Folded(rows.length) * width : 0;
}

void RequireTruths(Call& call, const Values& values) {
    for (const Traced truth : values) {
        if (truth.taint == 0 && truth.value != 0 && truth.value != 1) call.ReportDomain(truth.value, "0 and 1");
    }
}

}  // namespace

void FoldByPattern(const Api& api, Fold fold, const Array& dst, const Array& src, const FoldShape& shape,
                   const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    const bool eachRow = shape.eachRow;
    // Whatever it is told, dav-2201 takes rows as padded, and dav-3510 as lying side by side.
    const uint32_t padded = RoundUp(shape.columns, PerBlock(src));
    const Rows rows{shape.rows, shape.columns, InRegisters() ? shape.columns : padded};
    const bool gapless = rows.count == 1 || (eachRow && rows.length == 1);
    const Argument over = RowBytesOver(src, gapless ? 0 : rows.length);
    Validate(api, src.type, Argument{"srcInnerPad", shape.padded}, over,
             Argument{"row's bytes % 32 with srcInnerPad", shape.padded ? over.value : 0},
             Argument{"shorter axis", std::min(rows.count, rows.length)},
             Argument{"row of half", eachRow && src.type == DType::kHalf ? rows.length : 0});
    if (rows.count == 0 || rows.length == 0) return;
    TracedCall call(api, temporary);
    const uint64_t size = uint64_t{rows.count} * rows.stride;
    const bool bytes = src.type == DType::kUint8;
    // Columns of bytes are combined in pairs.
    const Rows read{rows.count, bytes && !eachRow && !InRegisters() ? rows.length + rows.length % 2 : rows.length,
                    rows.stride};
    const uint64_t written = eachRow ? rows.count : read.length;
    if (Contains(apis::kInts32 | apis::kInts64, src.type)) {
        const Elements values = call.LoadElements(src, rows);
        call.DiscourageOverlap(dst, written, src, size);
        call.Store(dst, FoldIntegers(fold, values, src.type, rows, eachRow));
    } else {
        const Values values = call.Load(src, read);
        if ((fold == Fold::kAny || fold == Fold::kAll) && read.length == rows.length) RequireTruths(call, values);
        call.DiscourageOverlap(dst, written, src, size);
        call.Store(dst, FoldValues(fold, values, read, eachRow, InRegisters() ? DType::kFloat : src.type));
    }

    if (InRegisters()) {
        // The size functions allow only for the other chips' partial results.
        const uint64_t spilled = SpilledBytes(src, rows, eachRow);
        if (shape.reusesSource) return call.OverwriteSource(src, spilled != 0 ? size : 0);
        return call.UseOnAnyChip({std::min(spilled, PartialBytes(fold, src, rows, eachRow)), spilled});
    }
    if (bytes && eachRow) return call.Use({2 * rows.stride + uint64_t{rows.count} * kBlockBytes});
    const uint64_t partials = PartialBytes(fold, src, rows, eachRow);
    const uint64_t spreading = fold == Fold::kProd && eachRow ? kRepeatBytes : 0;
    // The page forbids a buffer that is the source or the destination, but these orders of work come to no harm.
    const uint8_t* const buffer = call.Buffer().place.data;
    const bool harmless = !shape.reusesSource && partials != 0 && spreading == 0;
    const bool inSource = harmless && buffer == src.place.data && (!eachRow || rows.count == 1);
    const bool inResults = harmless && buffer == dst.place.data;
    if (inSource || inResults) call.DiscourageOverlap(dst, 1, dst, 1);
    if (!shape.reusesSource && !inSource) {
        return call.Use(WhateverTheSize(spreading + partials), inResults ? written * BytesOf(dst.type) : 0);
    }
    call.Use({spreading});
    if (partials != 0) call.Reuse(src, size);
}

void SumRows(const Api& api, Fold fold, const Array& dst, const Array& src, const Rows& rows, DType precision,
             const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector) || rows.count == 0) return;
    Validate(api, src.type, RowBytesOver(src, rows.count > 1 ? rows.stride : 0), Argument{"n", rows.length},
             Argument{"inner - n", int64_t{rows.stride} - rows.length});
    if (rows.length == 0) return;
    TracedCall call(api, temporary);
    const Values values = call.Load(src, rows);
    call.RequireApart(dst, rows.count, src, uint64_t{rows.count - 1} * rows.stride + rows.length,
                      InPlace::kUndocumented);
    call.Store(dst, FoldValues(fold, values, rows, true, precision));
    // A sum for each repeat, after the widened row if there is one. Mean's own size allows only a byte for each.
    const uint64_t width = BytesOf(precision), repeats = RoundUp(rows.length * width, kRepeatBytes) / kRepeatBytes;
    if (InRegisters()) {
        // Here each row has 32 or more sums of its own, though the size functions allow for one row.
        const uint64_t apart = RoundUp(RoundUp(rows.stride * width, kRepeatBytes) / kRepeatBytes, 32);
        if (repeats > 1) call.UseOnAnyChip({repeats, width * ((rows.count - 1) * apart + repeats)});
        return;
    }
    const uint64_t widened = precision != src.type ? rows.stride * width : 0;
    if (repeats == 1 && widened == 0) return;
    // The last count stays in the mask register, where it is then taken for bits.
    const uint64_t lanes = kRepeatBytes / width, sums = repeats > lanes ? RoundUp(repeats, lanes) / lanes : repeats;
    if (widened == 0) LeaveMask(fold == Fold::kMean ? rows.count : sums);
    const uint64_t used = widened + repeats * width;
    call.Use({fold == Fold::kMean ? std::min(used, widened + RoundUp(repeats, kBlockBytes)) : used, used});
}

void SumOfXor(const Array& dst, const Array& src0, const Array& src1, uint32_t count, bool reusesSource,
              const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    TracedCall call(apis::kReduceXorSum, temporary);
    for (const Array* source : {&src0, &src1}) call.DiscourageOverlap(dst, 1, *source, count);
    const Values left = call.Load(src0, count), right = call.Load(src1, count);
    call.Store(dst, Values{Total(count, [&](size_t at) {
                   return Traced(static_cast<int16_t>(left[at].value) ^ static_cast<int16_t>(right[at].value),
                                 Either(left[at], right[at]));
               })});
    // The buffer is cut into equal parts, of which two are written.
    const uint64_t parts = reusesSource ? 2 : 3, bytes = count * sizeof(int16_t), unit = 2 * kBlockBytes;
    call.Use(
        {parts * RoundUp(bytes, unit), RoundDown(call.Buffer().bytes / parts, unit) + bytes, parts * kRepeatBytes});
}

void RunningSum(const Array& dst, const Array& lastRow, const Array& src, const Rows& rows, bool alongRows,
                bool byHalves, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector) || rows.count == 0 || rows.length == 0) return;
    Validate(apis::kCumSum, src.type, RowBytesOver(src, rows.length));
    TracedCall call(apis::kCumSum, temporary);
    Values values = call.Load(src, rows);
    call.RequireApart(dst, values.size(), src, values.size(), InPlace::kAllowed);
    const size_t step = alongRows ? 1 : rows.length, length = alongRows ? rows.length : rows.count;
    if (byHalves && InRegisters()) {
        // Sklansky's order: the second half of each run adds the last sum of its first half.
        for (size_t half = 1; half < length; half *= 2) {
            for (size_t at = 0; at < values.size(); ++at) {
                const size_t place = at / step % length;
                if ((place & half) != 0) values[at] = values[at] + values[at - (place % half + 1) * step];
            }
        }
    } else {
        for (size_t at = step; at < values.size(); ++at) {
            if (at / step % length != 0) values[at] = values[at] + values[at - step];
        }
    }
    call.Store(dst, values);
    call.Store(lastRow, Values(values.end() - rows.length, values.end()));
    const bool widened = src.type == DType::kHalf;
    if (!alongRows) return call.UseOnAnyChip({widened ? values.size() * sizeof(float) : 0});
    // Sums along rows are taken on a transposed copy, 16 rows at a time.
    const uint64_t group = 16 * uint64_t{rows.length} * (sizeof(float) + BytesOf(src.type));
    call.UseOnAnyChip({group, std::min(RoundUp(rows.count, 16) / 16 * group, RoundDown(call.Buffer().bytes, group))});
}

}  // namespace opsbuild::emu::advanced
