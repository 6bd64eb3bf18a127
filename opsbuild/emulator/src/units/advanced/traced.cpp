#include "units/advanced/traced.h"

#include <algorithm>

#include "opsbuild_emu/helpers.h"

namespace opsbuild::emu::advanced {
namespace {

template <typename TaintAt>
void PassOn(const Array& array, const Rows& rows, TaintAt taintAt) {
    const size_t width = BytesOf(array.type);
    for (size_t row = 0; row < rows.count; ++row) {
        for (size_t start = 0, end = 0; start < rows.length; start = end) {
            const Taint taint = taintAt(row * rows.length + start);
            while (end < rows.length && taintAt(row * rows.length + end) == taint) ++end;
            if (taint == 0) continue;
            PassOnTaint({Skipping(array, row * rows.stride + start).place.data, (end - start) * width, Memory::kUb},
                        taint);
        }
    }
}

// Up to the end of the buffer that the tensor is part of, if that is known.
uint64_t RoomAt(const Operand& place) { return place.limit != nullptr ? place.limit - place.data : 0; }

}  // namespace

void Elements::Copy(size_t to, const Elements& source, size_t from, size_t count) {
    memcpy(bytes.data() + to * width, source.bytes.data() + from * width, count * width);
    if (!source.taints.empty()) std::copy_n(source.taints.begin() + from, count, taints.begin() + to);
}

void Elements::Fill(size_t to, size_t count, const void* element, Taint taint) {
    uint8_t* const start = bytes.data() + to * width;
    WithWidth(width, [&](auto word) {
        memcpy(&word, element, sizeof(word));
        for (size_t at = 0; at < count; ++at) StoreAt(start, at, word);
    });
    if (taint != 0) taints.resize(Size());
    if (!taints.empty()) std::fill_n(taints.begin() + to, count, taint);
}

Scratch TracedCall::Buffer() const {
    if (given_.place.data != nullptr) return given_;
    const Spare spare = SpareUb(given_.arena);
    return {UbAt(spare.address), spare.bytes, nullptr};
}

std::vector<Taint> TracedCall::TaintsOf(const Array& array, const Rows& given) const {
    std::vector<Taint> taints;
    const size_t bits = BitsOf(array.type);
    const Rows rows = given.stride == given.length ? OneRow(given.count * given.length) : given;
    for (size_t row = 0; row < rows.count && ThisCore().observed; ++row) {
        const Span span{array.place.data + row * rows.stride * bits / 8, rows.length * bits / 8, Memory::kUb};
        for (const Tainted& part : FindTainted(Opened(), span)) {
            taints.resize(size_t{rows.count} * rows.length);
            const auto start = taints.begin() + row * rows.length;
            std::fill(start + 8 * part.offset / bits, start + (8 * (part.offset + part.bytes) + bits - 1) / bits,
                      part.taint);
        }
    }
    return taints;
}

Values TracedCall::Load(const Array& array, const Rows& rows) {
    if (!Given(array)) return {};
    const Floats numbers = Read(array, rows);
    Values values(numbers.begin(), numbers.end());
    const std::vector<Taint> taints = TaintsOf(array, rows);
    for (size_t at = 0; at < taints.size(); ++at) values[at].taint = taints[at];
    return values;
}

Elements TracedCall::LoadElements(const Array& array, const Rows& rows) {
    if (!Given(array)) return {1, {}, {}};
    return {BytesOf(array.type), ReadBytes(array, rows), TaintsOf(array, rows)};
}

Elements TracedCall::LoadElement(const Array& array) {
    return {BytesOf(array.type), ReadFromAnyAddress(array, OneRow(1)), TaintsOf(array, OneRow(1))};
}

void TracedCall::Store(const Array& array, const Rows& rows, const Values& values) {
    if (!Given(array) || values.empty()) return;
    Floats numbers(values.size());
    Taint any = 0;
    for (size_t at = 0; at < values.size(); ++at) {
        numbers[at] = values[at].value;
        any |= values[at].taint;
    }
    Write(array, rows, numbers);
    if (any != 0) PassOn(array, rows, [&](size_t at) { return values[at].taint; });
}

void TracedCall::Store(const Array& array, const Rows& rows, const Elements& elements) {
    WriteBytes(array, rows, elements.bytes.data());
    if (!elements.taints.empty()) PassOn(array, rows, [&](size_t at) { return elements.taints[at]; });
}

void TracedCall::DiscourageOverlap(const Array& dst, uint64_t dstCount, const Array& src, uint64_t srcCount) const {
    if (!Given(dst) || !Given(src) || dst.place.data >= Skipping(src, srcCount).place.data ||
        src.place.data >= Skipping(dst, dstCount).place.data) {
        return;
    }
    RequireApart(dst, dstCount, dst, dstCount, InPlace::kUndocumented);
}

void TracedCall::UseOnAnyChip(const Usage& usage, uint64_t kept) {
    if (usage.needed + usage.used == 0) return;
    Scratch buffer = Buffer();
    const bool runsOn = usage.ignoresSize && buffer.bytes < usage.needed && usage.needed <= RoomAt(given_.place);
    Claim(given_, runsOn ? 0 : usage.needed, std::max(usage.needed, usage.documented));
    if (runsOn) buffer.bytes = usage.needed;
    if (usage.used > kept) Overwrite(buffer, kept, usage.used - kept);
    if (buffer.bytes < usage.needed || buffer.bytes >= usage.used) return;
    // What follows the buffer is not its to write, so no bounds apply but UB's.
    const Array beyond{{buffer.place.data, Memory::kUb}, DType::kUint8, 0};
    WriteGarbage(beyond, buffer.bytes, usage.used - buffer.bytes, "has overwritten, past its temporary buffer");
}

}  // namespace opsbuild::emu::advanced
