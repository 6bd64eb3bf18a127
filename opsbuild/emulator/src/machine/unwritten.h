// For an instruction whose results depend on its operands in a way that Sources cannot describe, such as a product.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

// Names the first read of some unwritten bytes. 0 is none.
using Taint = uint32_t;

struct Tainted {
    int64_t offset;
    int64_t bytes;
    Taint taint;
};

// The parts of a span, just read, that come from unwritten memory. None while the checker is off.
OPSBUILD_EMU_API std::vector<Tainted> FindTainted(const Instruction& instruction, const Span& span);
// False if FindTainted would find nothing in the span, which is about to be used.
OPSBUILD_EMU_API bool MayBeUnwritten(const Span& span);
// Those within a piece of the span, measured from the piece's start.
inline std::vector<Tainted> Overlapping(const std::vector<Tainted>& parts, int64_t offset, int64_t bytes) {
    std::vector<Tainted> within;
    for (const Tainted& part : parts) {
        const int64_t start = std::max(part.offset, offset), end = std::min(part.offset + part.bytes, offset + bytes);
        if (start < end) within.push_back({start - offset, end - start, part.taint});
    }
    return within;
}
// How many of the span's first bytes surely hold written data.
OPSBUILD_EMU_API size_t WrittenBytes(const Span& span);
// For values that the current line makes undefined in another way. `text` starts with the API's name.
OPSBUILD_EMU_API Taint NewTaint(const Rule& rule, const std::string& text, const char* fix, uint32_t otherSite);
// Bytes that the instruction has just written were computed from such a part.
OPSBUILD_EMU_API void PassOnTaint(const Span& span, Taint taint);
// That of a result of two operands. A fault outweighs a breach.
OPSBUILD_EMU_API Taint WorseTaint(Taint one, Taint other);
// That of a result computed from a number whose bytes have these.
OPSBUILD_EMU_API Taint TaintOfValue(const Taint* bytes, size_t count);
// That of a mask's byte from those of its eight lanes, and back.
OPSBUILD_EMU_API Taint TaintOfBits(const Taint* lanes);
OPSBUILD_EMU_API Taint TaintOfBit(Taint byte, uint32_t bit);
// The scalar unit reads such a result from a register, which is a finding.
OPSBUILD_EMU_API void ReportTaintedScalar(const Api& api, Taint taint);
// A pointer is about to store here, which would make fresh memory look used.
void BeforeGlobalWrite(const Span& span);
// Local memory that the core has only now been given holds nothing yet.
void StartUnwritten(uint8_t* start, size_t bytes);

}  // namespace opsbuild::emu
