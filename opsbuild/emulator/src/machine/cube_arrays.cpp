#include "opsbuild_emu/cube_arrays.h"

#include <algorithm>
#include <list>

#include "machine/heap.h"
#include "machine/ub_plan.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/c_calls.h"
#include "opsbuild_emu/debug.h"
#include "opsbuild_emu/spec/rules/arguments.h"

namespace opsbuild::emu {
namespace {

// The register that places a table in the fixpipe buffer counts so many bytes.
constexpr size_t kTableBytes = 128;

struct CubeArray {
    const void* key;
    BufferSlot slot;
};

struct CubeArrays {
    std::list<CubeArray> all;
    uint32_t ends[kMemories];
};

}  // namespace

void* StaticCubeArray(Memory memory, const void* key, size_t bytes, size_t alignment) {
    const int index = static_cast<int>(memory);
    CubeArrays& arrays = CoreLocal<CubeArrays>();
    for (const CubeArray& array : arrays.all) {
        if (array.key == key) return ThisCore().base[index] + array.slot.address;
    }
    const size_t least = memory == Memory::kFixpipe ? kTableBytes : kMemoryAlignment[index];
    const uint32_t address = RoundUp(arrays.ends[index], std::max(alignment, least));
    // A vector core has no L0, and passes a declaration that it does not use.
    if (ThisCore().cube) PlaceLocal(memory, address, bytes);
    arrays.ends[index] = address + RoundUp(bytes, least);
    BufferSlot& slot = arrays.all.emplace_back(CubeArray{key, {}}).slot;
    slot.memory = memory, slot.state = SlotState::kPlain;
    slot.address = address, slot.bytes = arrays.ends[index] - address;
    return ThisCore().base[index] + address;
}

void RequireArrayIn(Memory memory, uint64_t address) {
    if (address <= UINT32_MAX) return;
    const Memory found = MemoryAt(reinterpret_cast<const void*>(address));
    if (found == memory || found == Memory::kGlobal) return;
    // On a vector core, asc_get_phy_buf_addr gives an address in UB for every memory.
    if (found == Memory::kUb && CurrentUbPlan().lowestOffset) return;
    Report(rules::kPosition, "Check the order of the pointers, and where each array is declared.",
           "%s needs a pointer into %s, and has one into %s", RunningCFunction() ?: "an instruction", NameOf(memory),
           NameOf(found));
}

BufferSlot* CubeArrayAt(Memory memory, uint32_t address) {
    for (CubeArray& array : CoreLocal<CubeArrays>().all) {
        if (array.slot.memory == memory && address - array.slot.address < array.slot.bytes) return &array.slot;
    }
    return nullptr;
}

}  // namespace opsbuild::emu
