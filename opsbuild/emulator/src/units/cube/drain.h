// The way out of L0C: ReLU, quantisation or a cast, and a change of layout.
#pragma once

#include "units/cube/flaws.h"

namespace opsbuild::emu::cube {

struct Drain {
    Operand to;
    DType type;
    int64_t rows;
    int64_t columns;
    int64_t stripWidth;  // Of an NZ result, or 0 for ND.
    int64_t pitch;       // In bytes, between the result's rows or strips.
    bool relu = false;
    const uint64_t* quantisers = nullptr;  // One for each column.
    bool saturates = false;
    bool byColumns = false;  // The result is DN, and its pitch is that of the columns.
    int64_t rowStep = 1;     // Of the rows in L0C, every so many is taken.
    bool roundsHybrid = false;
};

// Whether sums reach this type only by quantisation.
inline bool NeedsQuantiser(bool integers, DType type) { return BitsOf(type) <= (integers ? 16 : 8); }

void DrainSums(Instruction& instruction, const Sums& sums, const Drain& drain, const Flaws& flaws);
// Reports a scale that is not a normal number.
void CheckQuantisers(const char* api, const uint64_t* quantisers, int64_t count);

}  // namespace opsbuild::emu::cube
