#include "units/advanced/call.h"

#include <algorithm>

#include "opsbuild_emu/helpers.h"
#include "opsbuild_emu/spec/rules/high_level.h"
#include "opsbuild_emu/spec/rules/memory.h"

namespace opsbuild::emu::advanced {
namespace {

size_t BytesFor(const Array& array, size_t count) { return (count * BitsOf(array.type) + 7) / 8; }

Rows JoinedIfDense(const Rows& rows) { return rows.stride == rows.length ? OneRow(rows.count * rows.length) : rows; }

bool Overlap(const Span& one, const Span& other) {
    return std::max(one.start, other.start) < std::min(one.start + one.bytes, other.start + other.bytes);
}

ptrdiff_t AddressOf(const uint8_t* place) { return place - UbAt(0).data; }

// Whether rows without gaps can be written as one without blurring what each element depends on.
bool JoinsRows(const Lineage& lineage, const Rows& rows) {
    return std::all_of(lineage.from.begin(), lineage.from.end(), [&](const Lineage::Source& source) {
        return lineage.spread == Spread::kLanes && source.rows.count == rows.count &&
               source.rows.stride == source.rows.length && rows.stride == rows.length;
    });
}

// The sources of one of the result's `rows` rows, or if they are `joined` of them all.
std::vector<Span> SourcesOf(const Lineage& lineage, size_t row, size_t rows, bool joined) {
    std::vector<Span> spans;
    for (const auto& [array, given] : lineage.from) {
        if (!Given(array)) continue;
        const Rows own = joined ? JoinedIfDense(given) : given;
        const bool paired = own.count == rows;
        for (size_t at = paired ? row : 0; at < (paired ? row + 1 : own.count); ++at) {
            spans.push_back(
                {array.place.data + BytesFor(array, at * own.stride), BytesFor(array, own.length), array.place.memory});
        }
    }
    return spans;
}

}  // namespace

// On the device these APIs end with the mask in its normal mode, and full.
Call::Call(const Api& api, Barriers barriers) : barriers_(barriers), instruction_(api) {
    ThisCore().registers.counterMode = false;
    ResetMask();
}

void Call::RequireRoom(const Array& array, uint64_t count) const {
    const uint64_t capacity = ThisCore().capacity[static_cast<int>(Memory::kUb)];
    if (count <= 8 * capacity / BitsOf(array.type)) return;
    Report(rules::kLocalCapacity, "Check the shape and the tiling.",
           "%s is given %llu elements of %s, more than UB holds", instruction_.api,
           static_cast<unsigned long long>(count), NameOf(array.type));
}

void Call::CountWork(const Array& array, size_t elements) {
    const size_t lanes = 8 * kRepeatBytes / BitsOf(array.type);
    instruction_.repeats += RoundUp(elements, lanes) / lanes;
    instruction_.lanes += RoundUp(elements, lanes);
    instruction_.activeLanes += elements;
}

Bytes Call::ReadBytes(const Array& array, const Rows& rows) {
    RequireRoom(array, uint64_t{rows.count} * rows.length);
    Validate(instruction_.row, Src(array.place));
    return ReadFromAnyAddress(array, rows);
}

Bytes Call::ReadFromAnyAddress(const Array& array, const Rows& given) {
    const Rows rows = JoinedIfDense(given);
    Bytes bytes;
    for (size_t row = 0; row < rows.count && rows.length != 0; ++row) {
        const Span span =
            instruction_.Read(array.place, BytesFor(array, row * rows.stride), BytesFor(array, rows.length));
        bytes.insert(bytes.end(), span.start, span.start + span.bytes);
        read_.push_back(span);
    }
    return bytes;
}

Floats Call::Read(const Array& array, const Rows& rows) {
    const Bytes bytes = ReadBytes(array, rows);
    Floats values(size_t{rows.count} * rows.length);
    if (!values.empty()) Convert(values.data(), DType::kFloat, bytes.data(), array.type, values.size());
    return values;
}

void Call::WriteBytes(const Array& array, const Rows& given, const void* values, const Lineage& lineage) {
    RequireRoom(array, uint64_t{given.count} * given.length);
    Validate(instruction_.row, Dst(array.place));
    const bool followed = ThisCore().observed;
    const bool joined = !followed || JoinsRows(lineage, given);
    const Rows rows = joined ? JoinedIfDense(given) : given;
    const size_t bytes = BytesFor(array, rows.length);
    const size_t parts = lineage.spread == Spread::kLanes ? rows.length : 1;
    for (size_t row = 0; row < rows.count && bytes != 0; ++row) {
        const std::vector<Span> spans = followed ? SourcesOf(lineage, row, rows.count, joined) : std::vector<Span>();
        const size_t offset = BytesFor(array, row * rows.stride);
        instruction_.Store(array.place, offset, static_cast<const uint8_t*>(values) + row * bytes, bytes,
                           {spans.data(), spans.size(), parts});
        written_.push_back({array.place.data + offset, bytes, array.place.memory});
    }
    CountWork(array, size_t{rows.count} * rows.length);
}

void Call::Write(const Array& array, const Rows& rows, const Floats& values, const Lineage& lineage) {
    if (!Given(array) || values.empty()) return;
    Bytes bytes(BytesFor(array, values.size()));
    Convert(bytes.data(), array.type, values.data(), DType::kFloat, values.size());
    Saturate(bytes.data(), array.type, values.size());
    WriteBytes(array, rows, bytes.data(), lineage);
}

void Call::RequireApart(const Array& dst, uint64_t dstCount, const Array& src, uint64_t srcCount,
                        InPlace inPlace) const {
    const Span to{dst.place.data, BytesFor(dst, dstCount), dst.place.memory};
    const Span from{src.place.data, BytesFor(src, srcCount), src.place.memory};
    if (!Given(dst) || !Given(src) || !Overlap(to, from)) return;
    const char* const fix = "Give it a destination that is apart from its sources.";
    if (to.start != from.start || inPlace == InPlace::kWrong) {
        Report(rules::kOperandOverlap, fix, "the destination of %s, at address %td of UB, overlaps a source, at %td",
               instruction_.api, AddressOf(to.start), AddressOf(from.start));
    } else if (inPlace == InPlace::kUndocumented) {
        Report(rules::kInPlace, fix, "%s is called in place, which its page forbids", instruction_.api);
    }
}

void Call::ReportDomain(double value, const char* domain) {
    if (reportedDomain_) return;
    reportedDomain_ = true;
    Report(rules::kDomain, "Bring the values into that range first, or leave these elements out.",
           "%s is given %g, and takes values %s", instruction_.api, value, domain);
}

Scratch Call::Claim(const Scratch& temporary, uint64_t needed, uint64_t documented) const {
    if (needed == 0 && documented == 0) return {};
    const bool given = temporary.place.data != nullptr;
    Scratch claimed = temporary;
    if (given) {
        Validate(instruction_.row, Extra(temporary.place));
    } else {
        const Spare spare = SpareUb(temporary.arena);
        claimed = {UbAt(spare.address), spare.bytes, nullptr};
    }
    if (claimed.bytes >= std::max(needed, documented)) return claimed;
    const bool enough = claimed.bytes >= needed;
    Report(enough ? rules::kTemporaryUndocumented : rules::kTemporarySize,
           given ? "Size the buffer with the API's Get...TmpSize function."
                 : "Leave as much of UB free as the API's Get...TmpSize function asks, or pass a temporary buffer.",
           "%s %s %llu temporary bytes, and %s has %u", instruction_.api, enough ? "asks for" : "needs",
           static_cast<unsigned long long>(std::max(needed, documented)), given ? "its buffer" : "the free end of UB",
           claimed.bytes);
    return claimed;
}

void Call::Spoil(const Operand& place, const uint8_t* start, const uint8_t* end, const char* reason) {
    if (start >= end) return;
    Sources sources;
    sources.garbage = reason;
    memset(instruction_.Write(place, start - place.data, end - start, sources), kGarbage, end - start);
}

void Call::SpoilAroundResults(const Operand& place, const uint8_t* start, const uint8_t* end, const char* reason) {
    std::sort(written_.begin(), written_.end(),
              [](const Span& one, const Span& other) { return one.start < other.start; });
    for (const Span& result : written_) {
        Spoil(place, start, std::min(end, result.start), reason);
        start = std::max(start, result.start + result.bytes);
    }
    Spoil(place, start, end, reason);
}

void Call::Overwrite(const Scratch& claimed, uint64_t offset, uint64_t bytes) {
    if (offset >= claimed.bytes) return;
    const Span used{claimed.place.data + offset, std::min(bytes, claimed.bytes - offset), claimed.place.memory};
    for (const std::vector<Span>* spans : {&read_, &written_}) {
        const auto hit =
            std::find_if(spans->begin(), spans->end(), [&](const Span& span) { return Overlap(span, used); });
        if (hit == spans->end()) continue;
        Report(rules::kTemporaryOverlap, "Give it a temporary buffer that is apart from its other tensors.",
               "%s uses %zu temporary bytes at address %td of UB, which overlap %s, at %td", instruction_.api,
               used.bytes, AddressOf(used.start), spans == &read_ ? "a source" : "a destination",
               AddressOf(hit->start));
        break;
    }
    SpoilAroundResults(claimed.place, used.start, used.start + used.bytes, "has overwritten as its temporary buffer");
}

void Call::OverwriteSource(const Array& source, uint64_t count) {
    if (!Given(source)) return;
    SpoilAroundResults(source.place, source.place.data, source.place.data + BytesFor(source, count),
                       "has overwritten, as isReuseSource allows");
}

void Call::WriteGarbage(const Array& array, uint64_t first, uint64_t count, const char* reason) {
    const uint8_t* start = array.place.data + BytesFor(array, first);
    Spoil(array.place, start, start + BytesFor(array, count), reason);
}

}  // namespace opsbuild::emu::advanced
