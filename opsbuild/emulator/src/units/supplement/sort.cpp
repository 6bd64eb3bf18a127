// Sorting a whole tensor, and choosing the greatest or least of each row by their bits.
#include <algorithm>
#include <numeric>

#include "opsbuild_emu/sort_plan.h"
#include "opsbuild_emu/supplement.h"
#include "units/advanced/traced.h"

namespace opsbuild::emu::supplement {
namespace {

using Keys = std::vector<uint64_t>;
using Order = std::vector<uint32_t>;

bool IsUnsigned(DType type) { return Contains(apis::kU8 | apis::kU16 | apis::kU32 | apis::kU64, type); }

// Unsigned numbers in the elements' order. So -0 is below +0, and a NaN is beyond the infinity of its sign.
Keys KeysOf(const Elements& elements, DType type, bool descending) {
    const uint64_t sign = 1ULL << (8 * elements.width - 1), all = sign | (sign - 1);
    Keys keys(elements.Size());
    for (size_t at = 0; at < keys.size(); ++at) {
        uint64_t& key = keys[at];
        memcpy(&key, &elements.bytes[at * elements.width], elements.width);
        key ^= IsUnsigned(type) ? 0 : IsFloating(type) && (key & sign) != 0 ? all : sign;
        key ^= descending ? all : 0;
    }
    return keys;
}

template <typename Before>
Order StableOrder(size_t count, Before before) {
    Order order(count);
    std::iota(order.begin(), order.end(), 0);
    std::stable_sort(order.begin(), order.end(), before);
    return order;
}

Order RadixOrder(const uint64_t* keys, size_t count) {
    return StableOrder(count, [&](uint32_t left, uint32_t right) { return keys[left] < keys[right]; });
}

Order MergedOrder(const Elements& elements, DType type, bool descending) {
    Floats scores(elements.Size());
    Convert(scores.data(), DType::kFloat, elements.bytes.data(), type, scores.size());
    return StableOrder(scores.size(), [&](uint32_t left, uint32_t right) {
        return Beats(descending ? Reduction::kMax : Reduction::kMin, scores[left], scores[right]);
    });
}

// One unwritten element can move all the others.
Taint AnyTaint(const Elements& elements, size_t first, size_t count) {
    for (size_t at = first; at < first + count && !elements.taints.empty(); ++at) {
        if (elements.taints[at] != 0) return elements.taints[at];
    }
    return 0;
}

// Appends the chosen elements of a row, or where `source` is empty their places.
void Gather(Elements& result, const Elements& source, size_t row, const Order& order, Taint taint) {
    size_t to = result.Size();
    result.bytes.resize((to + order.size()) * result.width);
    if (!result.taints.empty()) result.taints.resize(result.Size());
    for (const uint64_t place : order) {
        const void* element =
            source.bytes.empty() ? &place : static_cast<const void*>(&source.bytes[(row + place) * source.width]);
        result.Fill(to++, 1, element, taint != 0 ? taint : source.TaintAt(row + place));
    }
}

Elements NoneOf(const Array& array) { return {BytesOf(array.type), {}, {}}; }

// The instructions sort only downwards, and CANN's code leaves the source as it has negated it for them.
void Negate(TracedCall& call, const Array& src, Elements values) {
    for (size_t top = values.width - 1; top < values.bytes.size(); top += values.width) values.bytes[top] ^= 0x80;
    call.Store(src, values);
}

}  // namespace

void SortAll(const Array& dst, const Array& dstIndices, const Array& src, const Array& srcIndices, uint32_t count,
             const Sorting& sorting, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    const Api& api = sorting.merges ? apis::kMergeSort : apis::kRadixSort;
    Validate(api, src.type, Argument{"calCount", count},
             Argument{"calCount % 32 with MERGE_SORT", sorting.merges ? count % 32 : 0});
    if (count == 0) return;
    TracedCall call(api, temporary);
    const Elements values = call.LoadElements(src, OneRow(count)), names = call.LoadElements(srcIndices, OneRow(count));
    // Merging makes records of 8 bytes in the destination.
    const uint64_t width = values.width, records = sorting.merges ? uint64_t{count} * 8 / width : count;
    for (const Array* source : {&src, &srcIndices}) {
        call.RequireApart(dst, records, *source, count, InPlace::kWrong);
        call.RequireApart(dstIndices, count, *source, count, InPlace::kWrong);
    }
    const Order order = sorting.merges ? MergedOrder(values, src.type, sorting.descends)
                                       : RadixOrder(KeysOf(values, src.type, sorting.descends).data(), count);
    const auto store = [&](const Array& array, const Elements& source) {
        Elements result = NoneOf(array);
        Gather(result, source, 0, order, AnyTaint(values, 0, count));
        call.Store(array, result);
    };
    store(dst, values);
    if (Given(dstIndices)) store(dstIndices, names);
    if (sorting.merges) {
        call.WriteGarbage(dst, count, records - count, "has overwritten with the records that it merges");
        if (!sorting.descends) Negate(call, src, values);
        return call.UseOnAnyChip(WhateverTheSize(records * width));
    }
    call.UseOnAnyChip(
        WhateverTheSize(plan::RadixSortBytes(count, width, Given(srcIndices) ? names.width : 0,
                                             Given(dstIndices) && !Given(srcIndices), sorting.reusesSource)));
    if (!sorting.reusesSource || width == 1) return;
    call.OverwriteSource(src, count);
    call.OverwriteSource(srcIndices, count);
}

void SelectByRadix(const Array& values, const Array& indices, const Array& src, const Array& srcIndices,
                   const Rows& rows, const Selecting& selecting, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    const Api& api = apis::kRadixTopK;
    const uint32_t k = selecting.k, n = rows.length, inner = rows.stride;
    Validate(api, src.type, Argument{"inner % 32", inner % 32}, Argument{"k", static_cast<int32_t>(k)},
             Argument{"inner with TOPK_NSMALL", selecting.packed ? inner : 32},
             Argument{"n - k with RADIX_SELECT", int64_t{n} - k}, Argument{"inner - n", int64_t{inner} - n});
    if (rows.count == 0) return;
    TracedCall call(api, temporary);
    // Unlike merging, it leaves out the padding.
    const Elements scores = call.LoadElements(src, rows);
    const uint32_t namedRows = selecting.packed ? rows.count : 1;
    const Elements names = call.LoadElements(srcIndices, {namedRows, n, inner});
    const Keys keys = KeysOf(scores, src.type, selecting.largest);
    Elements best = NoneOf(values), places = NoneOf(indices);
    for (size_t row = 0; row < rows.count; ++row) {
        const uint64_t* line = &keys[row * n];
        Order order = RadixOrder(line, n);
        order.resize(k);
        if (!selecting.sorted) {  // Those that beat the last come first, as they stood.
            const uint64_t last = line[order.back()];
            std::sort(order.begin(),
                      std::find_if(order.begin(), order.end(), [&](uint32_t at) { return line[at] == last; }));
        }
        const Taint taint = AnyTaint(scores, row * n, n);
        Gather(best, scores, row * n, order, taint);
        Gather(places, names, selecting.packed ? row * n : 0, order, taint);
    }
    for (const auto& [array, results] : {std::pair{&values, &best}, std::pair{&indices, &places}}) {
        const uint32_t padded = RoundUp(k, PerBlock(*array));
        call.RequireApart(*array, rows.count * padded, src, uint64_t{rows.count} * inner, InPlace::kUndocumented);
        call.Store(*array, {rows.count, k, selecting.packed ? k : padded}, *results);
        if (!selecting.packed) continue;
        call.WriteGarbage(*array, rows.count * k, (rows.count - 1) * (padded - k),
                          "has overwritten before it closed the gaps between rows");
    }
    const bool makesKeys = !IsUnsigned(src.type) || !selecting.largest;
    const plan::SelectionBytes bytes =
        plan::RadixSelectBytes({inner, k, BytesOf(src.type), Given(srcIndices) ? 0 : namedRows,
                                makesKeys && !selecting.reusesSource, selecting.sorted});
    call.UseOnAnyChip(WhateverTheSize(bytes.used, bytes.asked));
    if (makesKeys && selecting.reusesSource) call.OverwriteSource(src, uint64_t{rows.count} * inner);
}

}  // namespace opsbuild::emu::supplement
