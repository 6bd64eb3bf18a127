// The operands of instructions that mix lanes: where their blocks lie, and the limits that fit no field of a row.
#pragma once

#include "machine/overlap.h"
#include "opsbuild_emu/spec/apis/mixing.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "units/vector/shadow.h"
#include "units/vector/support.h"

namespace opsbuild::emu::vector {

inline bool StartsAtMultiple(const Operand& operand, uint32_t bytes) {
    return reinterpret_cast<uintptr_t>(operand.data) % bytes == 0;
}

inline void RequireUb(const Api& api, const char* role, const Operand& operand) {
    if (operand.memory == Memory::kUb) return;
    Report(rules::kPosition, "Check the TPosition of each tensor.", "the %s of %s is in %s, and must be in UB", role,
           api.name, NameOf(operand.memory));
}

inline void RequireMultiple(const Api& api, const char* role, const Operand& operand, uint32_t bytes) {
    RequireUb(api, role, operand);
    if (StartsAtMultiple(operand, bytes)) return;
    Report(rules::kAlignment, "Move the tensor's start.", "the %s of %s must start at a multiple of %u bytes", role,
           api.name, bytes);
}

// For an alignment that the API's page asks for, and that this call's instructions do not need.
inline void ExpectMultiple(const Api& api, const char* role, const Operand& operand, uint32_t bytes) {
    RequireUb(api, role, operand);
    if (StartsAtMultiple(operand, bytes)) return;
    Report(rules::kArgumentUndocumented, "Move the tensor's start.",
           "the %s of %s should start at a multiple of %u bytes", role, api.name, bytes);
}

// The call writes past a tensor that is too short, as a device does. Leaving the buffer is a finding of its own.
inline void ExpectRoom(const Api& api, const WorkBuffer& work, uint64_t bytes) {
    if (work.bytes >= bytes) return;
    Report(rules::kArgumentUndocumented, "Give it a longer tensor.",
           "%s needs a work buffer of %llu bytes, and is given %u", api.name, static_cast<unsigned long long>(bytes),
           work.bytes);
}

// Where a device leaves values that mean nothing to the caller.
inline void Spoil(Instruction& instruction, const Operand& operand, size_t bytes) {
    Sources sources;
    sources.garbage = "has overwritten as its work buffer";
    memset(instruction.Write(operand, 0, bytes, sources), kGarbage, bytes);
}

struct Element {
    uint64_t bits;
    Taint taint;
};

// Loads the scalar if it is in a tensor, where it must be apart from the destination.
inline Element ReadScalar(Instruction& instruction, const TensorOrScalar& source, const Footprint& dst) {
    if (!source.IsElement()) return {source.scalar, 0};
    const uint32_t width = source.tensor.bits / 8;
    RequireMultiple(instruction.row, "scalar's tensor", source.tensor.tensor, width);
    if (FindSharing(dst, Runs(source.tensor.tensor, 1, width)) != Sharing::kNone) {
        Report(rules::kArgumentUndocumented, "Copy the scalar to another tensor first.",
               "%s takes its scalar from its own destination", instruction.api);
    }
    const Span span = instruction.Read(source.tensor.tensor, 0, width);
    Element element{0, Shadow(instruction, span).OfLane(0, width)};
    memcpy(&element.bits, span.start, width);
    return element;
}

inline Operand Advanced(Operand operand, int64_t bytes) {
    operand.data += bytes;
    return operand;
}

inline int64_t BlockOffset(const VectorOperand& operand, uint64_t repeat, uint64_t block) {
    return (repeat * operand.repeatStride + block * operand.blockStride) * kBlockBytes;
}

inline void CountWholeRepeats(Instruction& instruction, uint64_t repeats, uint32_t bits) {
    instruction.repeats = repeats;
    instruction.lanes = instruction.activeLanes = repeats * 8 * kRepeatBytes / bits;
}

// For an instruction that has no mask.
inline Repeats WholeRepeats(uint64_t count, uint32_t lanes) {
    return {count, lanes, FirstLanes(lanes), FirstLanes(lanes)};
}

}  // namespace opsbuild::emu::vector
