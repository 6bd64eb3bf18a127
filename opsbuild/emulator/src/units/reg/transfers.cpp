// Aligned loads and stores: contiguous, by blocks, and by index.
#include <algorithm>

#include "machine/findings.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/spec/rules/registers.h"
#include "units/reg/access.h"

namespace opsbuild::emu::reg {
namespace {

uint32_t BytesInUb(Spacing spacing) {
    switch (spacing.layout) {
        case Layout::kWhole:
            return spacing.isPair ? kPairBytes : kBytes;
        case Layout::kFirst:
            return spacing.size;
        case Layout::kToBlocks:
            return kBlocksPerRepeat * spacing.size;
        case Layout::kTwice:
        case Layout::kHalves:
            return kBytes / 2;
        case Layout::kQuarters:
            return kBytes / 4;
        default:
            return kPairBytes;
    }
}

uint32_t AlignmentOf(uint32_t bytes) { return std::min(bytes, kBlockBytes); }

void LayOut(Spacing spacing, Register* dst, Register* dst1, const Bytes& from) {
    const uint32_t size = spacing.size, lanes = kBytes / size;
    const Form form = FormOfSize(size, spacing.isPair);
    Result result;
    switch (spacing.layout) {
        case Layout::kWhole:
            result.Take(0, from, BytesOf(form));
            break;
        case Layout::kFirst:
            result.Take(0, size, from, 0, size, lanes);
            break;
        case Layout::kToBlocks:
            for (uint32_t at = 0; at < kBlockBytes; at += size)
                result.Take(at, kBlockBytes, from, size, size, kBlocksPerRepeat);
            break;
        case Layout::kTwice:
            for (const uint32_t at : {0U, size}) result.Take(at, 2 * size, from, size, size, lanes / 2);
            break;
        case Layout::kWoven:
            result.Take(0, size, from.From(size), 2 * size, size, lanes);
            result.Commit(dst1, form);
            [[fallthrough]];
        case Layout::kEveryOther:
            result.Take(0, size, from, 2 * size, size, lanes);
            break;
        default:
            const uint32_t kept = BytesInUb(spacing) / lanes;
            result.Zero(0, kBytes);
            result.Take(0, size, from, kept, kept, lanes);
    }
    result.Commit(dst, form);
}

// Of the lanes from `firstLane`, which goes to `at`, up to `endLane`.
void StoreActive(Transfer& transfer, int64_t at, Bytes from, uint32_t size, const Active& active, uint32_t firstLane,
                 uint32_t endLane) {
    active.Narrow(from.loads);
    from.loads |= active.loads;
    for (uint32_t first = active.Next(firstLane, true), end; first < endLane; first = active.Next(end, true)) {
        end = std::min(active.Next(first, false), endLane);
        transfer.Write(at + (first - firstLane) * size, from.From(first * size), (end - first) * size);
    }
    for (uint32_t lane = firstLane; active.mark != 0 && lane < endLane; ++lane) {
        transfer.Spoil(at + (lane - firstLane) * size, size, active.MarkOf(lane));
    }
}

// Reads each block that has an active lane. `place` gives a block's address.
template <typename Place>
void ReadBlocks(Transfer& transfer, Result& result, const Active& active, Place place) {
    const uint32_t lanes = kBlockBytes / active.stride;
    result.Zero(0, kBytes);
    for (uint32_t block = 0; block < kBlocksPerRepeat; ++block) {
        bool isRead = false, isSure = false;
        Mark doubt = 0;
        for (uint32_t lane = block * lanes; lane < (block + 1) * lanes && !isSure; ++lane) {
            isRead |= active[lane];
            isSure = active[lane] && active.MarkOf(lane) == 0;
            doubt = Worse(doubt, active.MarkOf(lane));
        }
        if (isRead) transfer.Read(place(block), kBlockBytes, result, block * kBlockBytes);
        if (!isSure) result.AddMark(block * kBlockBytes, kBlockBytes, doubt);
    }
}

// Of a 64-bit index only the low word counts.
struct Indices : Source {
    Indices(const Api& api, In index, Form form) : Source(api, index, form), size(form.size) {}

    int64_t operator[](uint32_t lane) const {
        return size == 2 ? Element<uint16_t>(bytes, lane) : Element<uint32_t>(bytes + lane * size, 0);
    }
    // An address has 32 bits, so an index that was negative reaches below the base.
    int64_t Offset(uint32_t lane, uint32_t elementBytes) const {
        return static_cast<int32_t>((*this)[lane] * elementBytes);
    }
    Mark MarkAt(uint32_t lane) const { return MarkOf(lane * size, std::min(size, 4U)); }

    const uint32_t size;
};

// The instruction takes any whole element as its base, although its page asks for a block.
void NoteBase(const Api& api, const Transfer& transfer) {
    if (!running.checks || transfer.start % kBlockBytes == 0) return;
    Report(rules::kArgumentUndocumented, "Start at a whole block, and add the rest to the indices.",
           "%s is given address %lld of UB as its base, which is not a multiple of 32", api.name,
           static_cast<long long>(transfer.start));
}

__attribute__((noinline)) void LoadAnyhow(Spacing spacing, Register* dst, Register* dst1, Address from, int64_t offset,
                                          int64_t step) {
    const uint32_t bytes = BytesInUb(spacing);
    Transfer transfer(apis::kRegLoadAlign, dst, Kind::kLoad, from, offset, AlignmentOf(bytes));
    transfer.RequireStep(step, AlignmentOf(bytes));
    Result spare;
    const Bytes loaded = transfer.Load(transfer.start, bytes, spare);
    if (spacing.layout != Layout::kWhole || spacing.isPair || loaded.marks != nullptr) {
        return LayOut(spacing, dst, dst1, loaded);
    }
    CopyRegister(dst->bytes, loaded.bytes);
    transfer.OfferRun();
    NoteWritten(*dst, loaded.loads);
}

__attribute__((noinline)) void StoreAnyhow(Spacing spacing, Address to, In src, In src1, Mask mask, int64_t offset,
                                           int64_t step) {
    const Api& api = apis::kRegStoreAlign;
    const Form form = FormOfSize(spacing.size, spacing.isPair);
    const uint32_t bytes = BytesInUb(spacing), size = spacing.size, lanes = LanesOf(form);
    const Active active(api, spacing.layout == Layout::kFirst ? nullptr : mask, StrideOf(form));
    Transfer transfer(api, src, Kind::kStore, to, offset, AlignmentOf(bytes), &active);
    transfer.RequireStep(step, AlignmentOf(bytes));
    Source source(api, src, form);
    source.loads |= active.loads;
    const bool isWhole = spacing.layout == Layout::kWhole;
    if (spacing.layout == Layout::kFirst || (isWhole && active.isFull && active.mark == 0)) {
        if (spacing.layout == Layout::kFirst) NarrowLoads(source.loads, 1, lanes);
        transfer.Write(transfer.start, source, bytes);
        if (bytes == kBytes) transfer.OfferRun();
        return;
    }
    if (isWhole) return StoreActive(transfer, transfer.start, source, size, active, 0, lanes);
    Result laid;
    if (spacing.layout == Layout::kWoven) {
        laid.Take(0, 2 * size, source, size, size, lanes);
        laid.Take(size, 2 * size, Source(api, src1, form), size, size, lanes);
        return transfer.Write(transfer.start, laid.View(), bytes);
    }
    const uint32_t kept = bytes / lanes;
    laid.Take(0, kept, source, size, kept, lanes);
    StoreActive(transfer, transfer.start, laid.View(), kept, active, 0, lanes);
}

// The bytes of a whole register in UB, if the access is valid and there is no more to tell the observers. Else null.
inline uint8_t* ShortCut(Spacing spacing, In own, Kind kind, Address pointer, int64_t offset, int64_t step,
                         uint64_t& loads) {
    const CoreState& core = ThisCore();
    uint8_t* const ub = core.base[static_cast<int>(Memory::kUb)];
    const uint64_t at = reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(ub) + offset;
    if (spacing.layout != Layout::kWhole || spacing.isPair || (at | step) % kBlockBytes != 0) return nullptr;
    if (at > core.capacity[static_cast<int>(Memory::kUb)] - kBytes) return nullptr;
    if (!running.checks && !running.counts) return ub + at;
    const Stream* const stream = GoOn(own, kind, at);
    if (stream == nullptr) return nullptr;
    origin = nullptr;
    running.spentLoads = kind == Kind::kLoad ? running.spentLoads & ~stream->bit : running.spentLoads | own->loads;
    loads = stream->bit;
    return ub + at;
}

}  // namespace

void LoadAligned(Spacing spacing, Register* dst, Register* dst1, Address from, int64_t offset, int64_t step) {
    uint64_t loads = 0;
    const uint8_t* const bytes = ShortCut(spacing, dst, Kind::kLoad, from, offset, step, loads);
    if (bytes == nullptr) return LoadAnyhow(spacing, dst, dst1, from, offset, step);
    CopyRegister(dst->bytes, bytes);
    NoteWritten(*dst, loads);
}

void StoreAligned(Spacing spacing, Address to, In src, In src1, Mask mask, int64_t offset, int64_t step) {
    uint64_t unused = 0;
    const bool isPlain = spacing.layout == Layout::kWhole && IsPlain(src) && IsPlain(mask, spacing.size);
    uint8_t* const bytes = isPlain ? ShortCut(spacing, src, Kind::kStore, to, offset, step, unused) : nullptr;
    if (bytes == nullptr) return StoreAnyhow(spacing, to, src, src1, mask, offset, step);
    CopyRegister(bytes, src->bytes);
}

void LoadBlocks(Form form, Register* dst, Address from, int16_t stride, Mask mask) {
    const Api& api = apis::kRegLoadAlign;
    const Active active(api, mask, form.size);
    Transfer transfer(api, dst, Kind::kLoad, from, 0, kBlockBytes, &active);
    Result result(active.loads);
    ReadBlocks(transfer, result, active, [&](int64_t block) { return transfer.start + block * stride * kBlockBytes; });
    result.Commit(dst, form);
}

void StoreBlocks(Form form, Address to, In src, int16_t stride, Mask mask) {
    const Api& api = apis::kRegStoreAlign;
    const Active active(api, mask, form.size);
    Transfer transfer(api, src, Kind::kStore, to, 0, kBlockBytes, &active);
    const Source source(api, src, form);
    const uint32_t lanes = kBlockBytes / form.size;
    for (int64_t block = 0; block < kBlocksPerRepeat; ++block) {
        StoreActive(transfer, transfer.start + block * stride * kBlockBytes, source, form.size, active, block * lanes,
                    (block + 1) * lanes);
    }
}

void LoadMask(Layout layout, Predicate& dst, Address from, int64_t offset, int64_t step) {
    const uint32_t bytes = layout == Layout::kWhole ? 32 : layout == Layout::kTwice ? 16 : 64;
    Transfer transfer(kMaskLoad, &dst, Kind::kLoad, from, offset, AlignmentOf(bytes));
    transfer.RequireStep(step, AlignmentOf(bytes));
    Result spare;
    const Bytes loaded = transfer.Load(transfer.start, bytes, spare);
    Bits result(loaded.loads);
    for (uint32_t bit = 0; bit < kBytes; ++bit) {
        const uint32_t at = bit * bytes / 32;
        const Mark mark = loaded.MarkOf(at / 8, 1);
        result.Set(bit, (loaded.bytes[at / 8] >> at % 8 & 1) != 0,
                   mark != 0 ? MarkOf(TaintOfBit(TaintOf(mark), at % 8)) : 0);
    }
    dst = result;
}

void StoreMask(Layout layout, Address to, Mask src, int64_t offset, int64_t step) {
    const Active active(apis::kRegStoreAlign, src, layout == Layout::kWhole ? 1 : 2);
    const uint32_t bytes = active.Lanes() / 8;
    Transfer transfer(apis::kRegStoreAlign, src, Kind::kStore, to, offset, bytes);
    transfer.RequireStep(step, bytes);
    Result packed;
    packed.TakeBits(active);
    transfer.Write(transfer.start, packed.View(), bytes);
}

void GatherElements(Form form, Form ofIndex, uint32_t size, Register* dst, Address base, In index, Mask mask) {
    const Api& api = apis::kRegGather;
    const Active active(api, mask, StrideOf(form));
    Transfer transfer(api, dst, Kind::kLoad, base, 0, size, &active);
    NoteBase(api, transfer);
    const Indices indices(api, index, ofIndex);
    Result result(indices.loads);
    result.Zero(0, BytesOf(form));
    for (uint32_t lane = 0; lane < active.Lanes(); ++lane) {
        if (!active[lane]) continue;
        result.AddMark(lane * form.size, size, indices.MarkAt(lane));
        transfer.Read(transfer.start + indices.Offset(lane, size), size, result, lane * form.size);
    }
    result.Commit(api, dst, form, active);
}

void GatherBlocks(Form form, Register* dst, Address base, In index, Mask mask) {
    const Api& api = apis::kRegGatherB;
    const Active active(api, mask, form.size);
    Transfer transfer(api, dst, Kind::kLoad, base, 0, kBlockBytes, &active);
    const Indices indices(api, index, FormOfSize(sizeof(uint32_t)));
    Result result(indices.loads | active.loads);
    ReadBlocks(transfer, result, active, [&](uint32_t block) {
        if (indices[block] % kBlockBytes != 0) {
            Report(rules::kAlignment, "Give each index in bytes, at a whole block.",
                   "%s is given the index %lld, which is not a multiple of 32", api.name,
                   static_cast<long long>(indices[block]));
        }
        result.AddMark(block * kBlockBytes, kBlockBytes, indices.MarkAt(block));
        return transfer.start + indices.Offset(block, 1);
    });
    result.Commit(dst, form);
}

void ScatterElements(Form form, Form ofIndex, Address base, In src, In index, Mask mask) {
    const Api& api = apis::kRegScatter;
    // Bytes come from the even lanes.
    const uint32_t size = form.size, step = std::max(size, 2U);
    const Active active(api, mask, std::max(StrideOf(form), 2U));
    Transfer transfer(api, src, Kind::kStore, base, 0, size, &active);
    NoteBase(api, transfer);
    const Indices indices(api, index, ofIndex);
    Source source(api, src, form);
    active.Narrow(source.loads | indices.loads);
    source.loads |= indices.loads | active.loads;
    const auto place = [&](uint32_t lane) { return transfer.start + indices.Offset(lane, size); };
    for (uint32_t lane = 0; lane < active.Lanes(); ++lane) {
        if (!active[lane]) continue;
        // Such an index might be that of any byte.
        if (const Mark mark = indices.MarkAt(lane)) ReportTaintedScalar(api, TaintOf(mark));
        transfer.Write(place(lane), source.From(lane * step), size);
    }
    for (uint32_t lane = 0; running.checks && lane < active.Lanes(); ++lane) {
        transfer.Spoil(place(lane), size, active.MarkOf(lane));
        if (!active[lane] || memcmp(transfer.Ub() + place(lane), source.bytes + lane * step, size) == 0) continue;
        transfer.Spoil(place(lane), size,
                       NewMark(rules::kScatterIndex,
                               Format("%s stores different values at index %lld, of which a device keeps any one",
                                      api.name, static_cast<long long>(indices[lane])),
                               "Give each active lane an index of its own."));
    }
}

}  // namespace opsbuild::emu::reg
