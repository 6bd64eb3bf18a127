// For the APIs that mix or move elements. Each value carries a note of any unwritten data that it came from, so a
// result counts as unwritten exactly where the arithmetic has let such data in.
#pragma once

#include <math.h>

#include "machine/unwritten.h"
#include "opsbuild_emu/spec/archs.h"
#include "units/advanced/call.h"

namespace opsbuild::emu::advanced {

// Where the vector unit has registers, CANN's code is another, which keeps far less in UB.
inline bool InRegisters() { return kArchs[ThisCore().arch].vectorRegisterBytes != 0; }
// The operand or the result of a division, a root, a power or a logarithm.
inline float Flushed(float x) { return fabsf(x) < 0x1p-126F && InRegisters() ? copysignf(0, x) : x; }

struct Traced {
    Traced(float number = 0, Taint from = 0) : value(number), taint(from) {}

    float value;
    Taint taint;
};
using Values = std::vector<Traced>;

inline Taint Either(Traced one, Traced other) { return one.taint != 0 ? one.taint : other.taint; }
inline Traced operator+(Traced left, Traced right) { return {left.value + right.value, Either(left, right)}; }
inline Traced operator-(Traced left, Traced right) { return {left.value - right.value, Either(left, right)}; }
inline Traced operator*(Traced left, Traced right) { return {left.value * right.value, Either(left, right)}; }
inline Traced operator/(Traced left, Traced right) {
    return {Flushed(Flushed(left.value) / Flushed(right.value)), Either(left, right)};
}
inline Traced ExpOf(Traced power) { return {Flushed(expf(power.value)), power.taint}; }
inline Traced InverseRoot(Traced square) { return {1 / sqrtf(Flushed(square.value)), square.taint}; }
inline Traced Rounded(DType type, Traced exact) { return {RoundTo(type, exact.value), exact.taint}; }
inline Traced Extreme(Reduction reduction, Traced first, Traced second) {
    return {Beats(reduction, second.value, first.value) ? second.value : first.value, Either(first, second)};
}

// Of `count` terms from term(first) on. The vector unit adds up a tree, and rounds at each level.
template <typename Term>
Traced Total(size_t count, const Term& term, size_t first = 0) {
    if (count <= 2) return count == 0 ? Traced() : count == 1 ? term(first) : term(first) + term(first + 1);
    return Total(count / 2, term, first) + Total(count - count / 2, term, first + count / 2);
}
inline Traced SumOf(const Traced* values, size_t count) {
    return Total(count, [&](size_t at) { return values[at]; });
}

// Elements that are moved with their bits unchanged.
struct OPSBUILD_EMU_API Elements {
    // So many zeros, with room for the notes of `source` if it has any.
    static Elements For(const Elements& source, size_t count) {
        return {source.width, Bytes(count * source.width), std::vector<Taint>(source.taints.empty() ? 0 : count)};
    }

    size_t Size() const { return bytes.size() / width; }
    Taint TaintAt(size_t at) const { return taints.empty() ? 0 : taints[at]; }
    void Copy(size_t to, const Elements& source, size_t from, size_t count = 1);
    void Fill(size_t to, size_t count, const void* element, Taint taint = 0);

    size_t width;
    Bytes bytes;
    std::vector<Taint> taints;  // Empty if all are written.
};

inline uint32_t PerBlock(const Array& array) { return 8 * kBlockBytes / BitsOf(array.type); }
constexpr uint64_t RoundDown(uint64_t value, uint64_t unit) { return value / unit * unit; }

// A fact for Validate.
inline Argument RowBytesOver(const Array& array, uint64_t length) {
    return {"row's bytes % 32", static_cast<int64_t>(length * BytesOf(array.type) % kBlockBytes)};
}

// For the APIs that do not restore the mask at their end.
inline void LeaveMask(uint64_t low, uint64_t high = 0) {
    if (InRegisters()) return;
    ThisCore().registers.maskLow = low;
    ThisCore().registers.maskHigh = high;
}

// What CANN's code does with its temporary buffer, in bytes.
struct Usage {
    uint64_t needed;
    // It overwrites this much. That is more than a buffer that is big enough only where CANN's own size is too small.
    uint64_t used = needed;
    uint64_t documented = 0;
    bool ignoresSize = false;
};

// For code that never asks how long its temporary tensor is. A short one does no harm while its buffer goes on.
constexpr Usage WhateverTheSize(uint64_t bytes, uint64_t documented = 0) { return {bytes, bytes, documented, true}; }

class OPSBUILD_EMU_API TracedCall : public Call {
public:
    TracedCall(const Api& api, const Scratch& temporary) : Call(api), given_(temporary) {}
    TracedCall(const Api& api, const Scratch& temporary, Barriers barriers) : Call(api, barriers), given_(temporary) {}

    // An array that is left out gives no values, and takes none.
    Values Load(const Array& array, const Rows& rows);
    Values Load(const Array& array, uint32_t count) { return Load(array, OneRow(count)); }
    Elements LoadElements(const Array& array, const Rows& rows);
    // The first, which need not start a block.
    Elements LoadElement(const Array& array);
    void Store(const Array& array, const Rows& rows, const Values& values);
    void Store(const Array& array, const Values& values) { Store(array, OneRow(values.size()), values); }
    void Store(const Array& array, const Rows& rows, const Elements& elements);
    void Store(const Array& array, const Elements& elements) { Store(array, OneRow(elements.Size()), elements); }

    // For a source that is read whole before the destination is written, so that no overlap does harm.
    void DiscourageOverlap(const Array& dst, uint64_t dstCount, const Array& src, uint64_t srcCount) const;

    // The temporary buffer, or the free end of UB.
    Scratch Buffer() const;
    // These come after the last Store, and leave the first `kept` bytes alone.
    void UseOnAnyChip(const Usage& usage, uint64_t kept = 0);
    // What the code for each kind of vector unit does. The other ignores it.
    void Use(const Usage& usage, uint64_t kept = 0) {
        if (!InRegisters()) UseOnAnyChip(usage, kept);
    }
    void Spill(uint64_t bytes) {
        if (InRegisters()) UseOnAnyChip(WhateverTheSize(bytes));
    }
    void Reuse(const Array& source, uint64_t count) {
        if (!InRegisters()) OverwriteSource(source, count);
    }

private:
    std::vector<Taint> TaintsOf(const Array& array, const Rows& rows) const;

    const Scratch given_;
};

}  // namespace opsbuild::emu::advanced
