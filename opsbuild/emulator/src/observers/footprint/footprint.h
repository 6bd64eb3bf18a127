// The memory that a piece of work uses, and the memory that a kernel may not write.
#pragma once

#include <string>

#include "machine/interval_map.h"
#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

// From core.h, which the host's libraries do not include.
struct Core;
using Site = uint32_t;

enum class Use : uint8_t { kRead, kWrite, kAtomic };
constexpr int kUses = 3;

inline const auto kLastAddress = reinterpret_cast<const uint8_t*>(UINTPTR_MAX);

// Under the checker, the newest one collects every use. It belongs to a piece of DeviceWork.
class OPSBUILD_EMU_API WorkFootprint {
public:
    WorkFootprint();
    ~WorkFootprint();
    WorkFootprint(const WorkFootprint&) = delete;

    static bool IsWanted();

    IntervalMap<bool> uses[kUses];
    std::string kernel;  // The last that it launched.

private:
    WorkFootprint* outer_;
};

// While it lives, a kernel's write to its ranges is a finding. It belongs to a piece of DeviceWork.
class OPSBUILD_EMU_API ConstantMemory {
public:
    ConstantMemory();
    ~ConstantMemory();
    ConstantMemory(const ConstantMemory&) = delete;

    void Add(const void* start, size_t bytes, const std::string& name);
    void Remove(const void* start, size_t bytes);
    void CheckWrite(const Core& core, const char* writer, const uint8_t* start, size_t bytes) const;

private:
    IntervalMap<std::string> names_;
    ConstantMemory* outer_;
};

// Writes to global memory that go through NoteHostWrite need no other note.
OPSBUILD_EMU_API void NoteUse(const void* start, size_t bytes, Use use);
void NoteKernelUse(const Core& core, const char* user, const uint8_t* start, size_t bytes, Use use);

}  // namespace opsbuild::emu
