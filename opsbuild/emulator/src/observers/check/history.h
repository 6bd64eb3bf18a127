// What the race checker and the model of the scalar cache know, for each other.
#pragma once

#include <vector>

#include "observers/check/order.h"

namespace opsbuild::emu {

struct PastWrite {
    Moment moment;
    const char* api;
    Site site;
};

struct WrittenSpan {
    Span span;
    PastWrite write;
};

Order& LaunchOrder();
// The last write in this launch to each part of some global memory. The result lasts until the next call.
const std::vector<WrittenSpan>& LastWrites(const Span& span);
// Whether the access takes from the core's cache what the core has stored there, so that no other write can reach it.
bool ReadsOwnStore(const Core& core, const Instruction& instruction, const Access& access);
// Whether the current scalar read gets bytes from global memory that the core has not read since it last fetched them.
bool ReadsAfresh(const Instruction& instruction);
// These announce only their read.
bool IsScalarAtomic(const Instruction& instruction);

}  // namespace opsbuild::emu
