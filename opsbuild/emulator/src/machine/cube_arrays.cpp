#include "opsbuild_emu/cube_arrays.h"

#include <algorithm>
#include <list>

#include "machine/heap.h"
#include "opsbuild_emu/buffers.h"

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

BufferSlot* CubeArrayAt(Memory memory, uint32_t address) {
    for (CubeArray& array : CoreLocal<CubeArrays>().all) {
        if (array.slot.memory == memory && address - array.slot.address < array.slot.bytes) return &array.slot;
    }
    return nullptr;
}

}  // namespace opsbuild::emu
