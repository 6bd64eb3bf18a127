// One call of a high-level API: a single vector instruction that reads its tensors whole, writes its results, and then
// overwrites what CANN's code would have used on the way.
#pragma once

#include <vector>

#include "opsbuild_emu/arrays.h"
#include "opsbuild_emu/spec/apis/tiled.h"
#include "units/advanced/barriers.h"
#include "units/vector/support.h"

namespace opsbuild::emu::advanced {

using namespace vector;
using Floats = std::vector<float>;
using Bytes = std::vector<uint8_t>;

inline bool Given(const Array& array) { return array.place.data != nullptr; }

constexpr size_t RoundUp(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

inline Rows OneRow(uint32_t length) { return {1, length, length}; }

inline Array Skipping(Array array, size_t elements) {
    array.place.data += elements * BytesOf(array.type);
    return array;
}

inline float SumOf(const float* values, size_t count) {
    double sum = 0;
    for (size_t at = 0; at < count; ++at) sum += values[at];
    return sum;
}

// Which elements of a result's row depend on an element of a source's row.
enum class Spread : uint8_t {
    kLanes,  // The one in the same place, in proportion if the rows' lengths differ.
    kRows,   // All.
};

// What a result is computed from, so that the checker can follow unwritten data. If a source has as many rows as the
// result, they pair up. Otherwise each row of the result depends on all the source's. An array left out is skipped.
struct Lineage {
    struct Source {
        Array array;
        Rows rows;
    };
    Spread spread = Spread::kLanes;
    std::vector<Source> from;
};

// What comes of a destination that starts where its source does. Any other overlap is a fault.
enum class InPlace : uint8_t { kAllowed, kUndocumented, kWrong };

class OPSBUILD_EMU_API Call {
public:
    explicit Call(const Api& api) : Call(api, BarriersOf(api)) {}
    Call(const Api& api, Barriers barriers);

    // Values in the host's memory are always dense, whatever gaps the rows have in UB.
    Bytes ReadBytes(const Array& array, const Rows& rows);
    Floats Read(const Array& array, const Rows& rows);
    Floats Read(const Array& array, uint32_t count) { return Read(array, OneRow(count)); }
    void WriteBytes(const Array& array, const Rows& rows, const void* values, const Lineage& lineage = {});
    void Write(const Array& array, const Rows& rows, const Floats& values, const Lineage& lineage = {});
    void Write(const Array& array, const Floats& values, const Lineage& lineage = {}) {
        Write(array, OneRow(values.size()), values, lineage);
    }

    // Faults if so many elements cannot be in UB. Call it before making room for a result.
    void RequireRoom(const Array& array, uint64_t count) const;
    void RequireApart(const Array& dst, uint64_t dstCount, const Array& src, uint64_t srcCount, InPlace inPlace) const;
    // Reports the call's first such value. `domain` ends the phrase "takes values ...".
    void ReportDomain(double value, const char* domain);

    // Returns the buffer, or the free end of UB. CANN's code goes wrong with fewer than `needed` bytes, and its tiling
    // function asks for `documented`. If both are 0 it returns an empty buffer.
    Scratch Claim(const Scratch& temporary, uint64_t needed, uint64_t documented = 0) const;

    // The rest leave garbage that counts as unwritten data. Call them after the last Write.
    // Stops at the end of the claimed buffer. It is a fault if the call has read or written these bytes.
    void Overwrite(const Scratch& claimed, uint64_t offset, uint64_t bytes);
    // For a call that uses the first `bytes` of the buffer, and needs them all.
    void UseTemporary(const Scratch& temporary, uint64_t bytes) { Overwrite(Claim(temporary, bytes), 0, bytes); }
    // For isReuseSource. Results that lie in the source stay.
    void OverwriteSource(const Array& source, uint64_t count);
    // For results that a device gets wrong, and bytes that it writes past them. `reason` must be a literal, which ends
    // the clause "which <API> ...".
    void WriteGarbage(const Array& array, uint64_t first, uint64_t count, const char* reason);

protected:
    Bytes ReadFromAnyAddress(const Array& array, const Rows& rows);
    const Instruction& Opened() const { return instruction_; }

private:
    void CountWork(const Array& array, size_t elements);
    void Spoil(const Operand& place, const uint8_t* start, const uint8_t* end, const char* reason);
    void SpoilAroundResults(const Operand& place, const uint8_t* start, const uint8_t* end, const char* reason);

    BarrierScope barriers_;
    Instruction instruction_;
    std::vector<Span> read_;
    std::vector<Span> written_;
    bool reportedDomain_ = false;
};

}  // namespace opsbuild::emu::advanced
