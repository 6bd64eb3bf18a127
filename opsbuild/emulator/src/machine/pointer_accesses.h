// A kernel's loads and stores through its own pointers, which observers get as scalar instructions.
#pragma once

#include "machine/core.h"
#include "opsbuild_emu/spec/apis/scalar.h"

namespace opsbuild::emu {

inline constexpr Api kPointer = [] {
    Api row = apis::kGetValue;
    row.name = "a pointer";
    return row;
}();

// All of these are for an observed core.

// It is about to use these bytes, which may be in any memory of the host or the device.
void NotePointerAccess(Core& core, const void* address, size_t bytes, bool writes);
// operator() has announced these bytes, so their next use is not a pointer's.
void NoteReference(const uint8_t* start);
// Until its next step, the core finds `value` in this byte of global memory.
void ShowOlderByte(const uint8_t* byte, uint8_t value);
// Announces the stores that it has made. This comes before anything else that observers hear, and before it yields.
void SettlePointers();
// Accesses between these two are the instruction's.
void EnterInstruction(const Api& row, Pipe pipe);
void LeaveInstruction();
// While a vector function runs, `take` gets its accesses to UB. Null ends that.
OPSBUILD_EMU_API void TakeUbPointers(void (*take)(const void* address, size_t bytes, bool writes));
void StartPointers();
void FinishPointers();
// Reports if those pointers are taken, as such a function has only registers and UB.
void RefuseInVectorFunction(const char* api, const char* deed);

}  // namespace opsbuild::emu
