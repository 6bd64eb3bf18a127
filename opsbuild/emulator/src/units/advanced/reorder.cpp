// TopK, and the transposes between blocked formats.
#include <algorithm>
#include <numeric>

#include "opsbuild_emu/transpose_plan.h"
#include "units/advanced/traced.h"

namespace opsbuild::emu::advanced {
namespace {

using plan::kStrip;

// Where an element of a matrix lies in the NZ format, which keeps its columns in strips of 16.
size_t InStrips(size_t row, size_t column, size_t paddedRows) {
    return (column / kStrip * paddedRows + row) * kStrip + column % kStrip;
}

// Elements that nothing moves to are padding, and start as zero.
class Shuffle : public TracedCall {
public:
    Shuffle(const Api& api, const Array& dst, size_t dstCount, const Array& src, size_t srcCount, InPlace inPlace,
            const Scratch& temporary)
        : TracedCall(api, temporary), dst_(dst) {
        RequireRoom(dst, std::max(dstCount, srcCount));
        RequireApart(dst, dstCount, src, srcCount, inPlace);
        from_ = LoadElements(src, OneRow(srcCount));
        to_ = Elements::For(from_, dstCount);
    }

    // For padding that CANN's code fills with whatever is at hand.
    void LeavePaddingDirty() { dirty_.assign(to_.Size(), true); }
    void Move(size_t to, size_t from) {
        to_.Copy(to, from_, from);
        if (!dirty_.empty()) dirty_[to] = false;
    }
    void Finish(const Usage& usage) {
        Store(dst_, to_);
        for (size_t start = 0, end = 0; start < dirty_.size(); start = end) {
            while (end < dirty_.size() && dirty_[end] == dirty_[start]) ++end;
            if (dirty_[start]) WriteGarbage(dst_, start, end - start, "has overwritten as its result's padding");
        }
        UseOnAnyChip(usage);
    }

private:
    const Array dst_;
    Elements from_{}, to_{};
    std::vector<bool> dirty_;
};

// The layouts of B batches of N heads, each S rows of D elements. In the merged ones, a row has all its heads.
enum class Heads { kApartNz, kApartNd, kByRowNd, kByRowNz, kMergedNz, kMergedNd };

// S is padded to whole strips.
struct HeadShape {
    size_t n, s, d;

    size_t BatchSize(Heads layout) const {
        return s * (layout == Heads::kMergedNz || layout == Heads::kMergedNd ? RoundUp(n * d, kStrip)
                                                                             : n * RoundUp(d, kStrip));
    }

    size_t Index(Heads layout, size_t head, size_t row, size_t column) const {
        const size_t columns = RoundUp(d, kStrip);
        switch (layout) {
            case Heads::kApartNz:
                return head * s * columns + InStrips(row, column, s);
            case Heads::kApartNd:
                return (head * s + row) * columns + column;
            case Heads::kByRowNd:
                return (row * n + head) * columns + column;
            case Heads::kByRowNz:
                return row * n * columns + InStrips(head, column, n);
            case Heads::kMergedNz:
                return InStrips(row, head * d + column, s);
            default:
                return row * RoundUp(n * d, kStrip) + head * d + column;
        }
    }
};

void TransposeMatrix(const Array& dst, const Array& src, uint32_t height, uint32_t width) {
    const Api& api = apis::kTransposeHeads;
    Validate(api, Argument{"height % 16", height % kStrip}, RowBytesOver(src, width));
    const size_t size = size_t{height} * width;
    const bool oneInstruction = height == kStrip && width == PerBlock(src);
    Shuffle shuffle(api, dst, size, src, size, oneInstruction ? InPlace::kAllowed : InPlace::kWrong, {});
    for (size_t at = 0; at < size; ++at) shuffle.Move(at % width * height + at / width, at);
    shuffle.Finish({0});
}

void TransposeAxes(const Array& dst, const Array& src, uint32_t kind, size_t depth, size_t height, size_t width) {
    const Api& api = apis::kTransposeAxes;
    Validate(api, src.type);
    if (kind == plan::kInterleaveRows) {
        Validate(api, Argument{"interleaved element's bytes", BytesOf(src.type)},
                 Argument{"interleaved height % 2", static_cast<int64_t>(height % 2)}, RowBytesOver(src, width));
        depth = 1;
        height -= height % 2;
    }
    const size_t size = depth * height * width;
    Shuffle shuffle(api, dst, size, src, size, InPlace::kWrong, {});
    for (size_t at = 0; at < size; ++at) {
        const size_t column = at % width, row = at / width % height, layer = at / width / height;
        shuffle.Move(kind == plan::kSwapLastTwo    ? (layer * width + column) * height + row
                     : kind == plan::kSwapFirstTwo ? (row * depth + layer) * width + column
                     : kind == plan::kSwapOuterTwo ? (column * height + row) * depth + layer
                                                   : 2 * InStrips(row / 2, column, height / 2) + row % 2,
                     at);
    }
    shuffle.Finish({0});
}

void RequireTopK(const Array& src, const Array& finished, const Rows& rows, const Ranking& ranking) {
    const int64_t k = ranking.k, n = rows.length, inner = rows.stride;
    Validate(apis::kTopK, src.type, Argument{"inner % 32", inner % 32}, Argument{"inner", inner}, Argument{"k", k},
             Argument{"inner - k", inner - k}, Argument{"n - k", n - k}, Argument{"inner - n", inner - n});
    if (ranking.packed) {
        Validate(apis::kTopK, Argument{"inner with TOPK_NSMALL", inner},
                 Argument{"isHasfinish with TOPK_NSMALL", Given(finished)});
    }
    if (InRegisters() ||
        (ranking.plannedK == ranking.k && ranking.plannedScores >= (ranking.packed ? rows.count : 1) * inner &&
         (ranking.packed || ranking.plannedScores == inner))) {
        return;
    }
    Report(rules::kArgumentValue, "Make the tiling with TopKTilingFunc, for this call's inner, outter, k and mode.",
           "TopK is asked for %u of %u scores, and its tiling is for %u of %u", ranking.k,
           (ranking.packed ? rows.count : 1) * rows.stride, ranking.plannedK, ranking.plannedScores);
}

}  // namespace

void TopK(const Array& values, const Array& indices, const Array& src, const Array& srcIndices, const Array& finished,
          const Rows& rows, const Ranking& ranking, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    RequireTopK(src, finished, rows, ranking);
    TracedCall call(apis::kTopK, temporary);
    // The padding is sorted with the rest.
    const uint32_t k = ranking.k, inner = rows.stride;
    const auto rowsOf = [&](const Array& array) {
        return Rows{rows.count, k, static_cast<uint32_t>(ranking.packed ? k : RoundUp(k, PerBlock(array)))};
    };
    const Values scores = call.Load(src, rows.count * inner);
    for (const Array* result : {&values, &indices}) {
        call.RequireApart(*result, rows.count * rowsOf(*result).stride, src, scores.size(), InPlace::kUndocumented);
    }
    const Elements names = call.LoadElements(srcIndices, OneRow((ranking.packed ? rows.count : 1) * inner));
    const Elements skipped = call.LoadElements(ranking.packed ? Array{} : finished, OneRow(rows.count));
    Values best;
    Elements places{sizeof(uint32_t), Bytes(size_t{rows.count} * k * sizeof(uint32_t)), {}};
    std::vector<uint32_t> order(inner);
    for (size_t row = 0; row < rows.count; ++row) {
        const Traced* line = &scores[row * inner];
        const Taint taint = SumOf(line, inner).taint;
        std::iota(order.begin(), order.end(), 0);
        std::stable_sort(order.begin(), order.end(), [&](uint32_t left, uint32_t right) {
            return Beats(ranking.largest ? Reduction::kMax : Reduction::kMin, line[left].value, line[right].value);
        });
        for (size_t rank = 0; rank < k; ++rank) {
            const size_t name = (ranking.packed ? row * inner : 0) + order[rank];
            best.emplace_back(line[order[rank]].value, taint);
            if (skipped.Size() != 0 && skipped.bytes[row] != 0) {
                places.Fill(row * k + rank, 1, &rows.length, skipped.TaintAt(row));
            } else {
                const uint32_t place = names.Size() == 0 ? order[rank] : LoadAt<uint32_t>(names.bytes.data(), name);
                places.Fill(row * k + rank, 1, &place, taint != 0 ? taint : names.TaintAt(name));
            }
        }
    }
    if (!ranking.largest && rowsOf(values).stride != k && !InRegisters()) {
        // The smallest are found as the largest negated, and negating them back takes in the rest of each row's block.
        Values blocks = call.Load(values, rows.count * rowsOf(values).stride);
        for (Traced& value : blocks) value.value = -value.value;
        call.Store(values, blocks);
    }
    call.Store(values, rowsOf(values), best);
    call.Store(indices, rowsOf(indices), places);
    // Two lists of a row's 8-byte records, then the indices if they are made here.
    const uint64_t merging = uint64_t{inner} * (16 + (Given(srcIndices) ? 0 : sizeof(uint32_t)));
    call.UseOnAnyChip(WhateverTheSize(ranking.packed ? uint64_t{ranking.plannedRoom} * BytesOf(src.type) : merging));
}

void TransposeHeads(const Array& dst, const Array& src, uint32_t kind, const uint32_t (&parameters)[8],
                    const Scratch& temporary) {
    // In the order of TransposeType, from TRANSPOSE_NZ2ND_0213. `rows` is the parameter that counts S, in `unit`s.
    constexpr struct {
        Heads from, to;
        int rows, unit;
    } kKinds[] = {{Heads::kApartNz, Heads::kByRowNd, 4, 1},       {Heads::kApartNz, Heads::kByRowNz, 4, 1},
                  {Heads::kMergedNz, Heads::kApartNz, 7, kStrip}, {Heads::kMergedNz, Heads::kApartNd, 6, kStrip},
                  {Heads::kApartNz, Heads::kMergedNd, 6, kStrip}, {Heads::kApartNz, Heads::kMergedNz, 6, kStrip}};
    if (!HasPipe(Pipe::kVector)) return;
    if (kind >= plan::kSwapLastTwo && kind <= plan::kInterleaveRows) {
        return TransposeAxes(dst, src, kind, parameters[0], parameters[1], parameters[2]);
    }
    const Api& api = apis::kTransposeHeads;
    Validate(api, src.type);
    if (kind < plan::kSwapToNd || kind > plan::kMatrix) {
        Unsupported("Transpose", "with ConfusionTransposeTiling and this TransposeType");
    }
    const bool swaps = kind <= plan::kSwapToNz;
    if (parameters[0] != PerBlock(src) || (swaps && parameters[6] == 0)) {
        Report(rules::kArgument,
               "Make it with GetTransposeTilingInfo, for this type and at least the least temporary size.",
               "Transpose is given a tiling that is not for %s, or has no room to work in", NameOf(src.type));
    }
    if (kind == plan::kMatrix) return TransposeMatrix(dst, src, parameters[1], parameters[2]);
    const auto [from, to, rows, unit] = kKinds[kind - 1];
    const size_t batches = parameters[1];
    const HeadShape heads{parameters[2], size_t{parameters[rows]} * unit, parameters[3]};
    const size_t toBatch = heads.BatchSize(to), fromBatch = heads.BatchSize(from);
    Shuffle shuffle(api, dst, batches * toBatch, src, batches * fromBatch, InPlace::kWrong, temporary);
    shuffle.LeavePaddingDirty();
    // Where heads stay apart, their padding moves with them.
    const size_t columns = swaps ? RoundUp(heads.d, kStrip) : heads.d;
    for (size_t at = 0; at < batches * heads.n * heads.s * columns; ++at) {
        const size_t column = at % columns, row = at / columns % heads.s, head = at / columns / heads.s % heads.n;
        const size_t batch = at / columns / heads.s / heads.n;
        shuffle.Move(batch * toBatch + heads.Index(to, head, row, column),
                     batch * fromBatch + heads.Index(from, head, row, column));
    }
    const uint64_t width = BytesOf(src.type);
    shuffle.Finish(
        {swaps ? width * std::min<uint64_t>(parameters[6], heads.s * kStrip) : plan::LeastForTranspose(kind, width)});
}

void ChangeFormat(const Array& dst, const Array& src, const uint32_t (&shape)[5], bool fractal, bool toPlain,
                  const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(apis::kTransData, src.type);
    const size_t samples = shape[0], channels = shape[1], depth = shape[2], pixels = size_t{shape[3]} * shape[4];
    const size_t strips = RoundUp(channels, kStrip) / kStrip;
    const size_t paddedPixels = RoundUp(pixels, kStrip);
    const size_t paddedSamples = fractal ? RoundUp(samples, kStrip) : samples;
    const size_t plainSize = samples * channels * depth * paddedPixels;
    const size_t blockedSize = paddedSamples * strips * kStrip * depth * pixels;
    Shuffle shuffle(apis::kTransData, dst, toPlain ? plainSize : blockedSize, src, toPlain ? blockedSize : plainSize,
                    InPlace::kWrong, temporary);
    if (toPlain) shuffle.LeavePaddingDirty();
    for (size_t plane = 0; plane < samples * channels * depth; ++plane) {
        const size_t d = plane % depth, c = plane / depth % channels, n = plane / depth / channels;
        for (size_t pixel = 0; pixel < pixels; ++pixel) {
            const size_t place = (d * strips + c / kStrip) * pixels + pixel;
            const size_t blocked =
                (fractal ? place * paddedSamples + n : n * depth * strips * pixels + place) * kStrip + c % kStrip;
            const size_t plain = plane * paddedPixels + pixel;
            shuffle.Move(toPlain ? plain : blocked, toPlain ? blocked : plain);
        }
    }
    // CANN's size allows for padding that its code leaves out: of the channels, or of the last plane.
    const uint64_t documented = plan::TransDataBytes(shape, fractal, toPlain);
    const uint64_t unused = fractal
                                ? (toPlain ? 0 : paddedSamples * (strips * kStrip - channels) * depth * paddedPixels)
                                : (toPlain ? (paddedPixels - pixels) * kStrip : 0);
    const uint64_t used = documented - unused * BytesOf(src.type);
    shuffle.Finish({used, used, documented});
}

}  // namespace opsbuild::emu::advanced
