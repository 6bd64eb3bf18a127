// DumpTensor for plain pointers.
#pragma once

#include "opsbuild_emu/debug.h"
#include "opsbuild_emu/dialect.h"

namespace opsbuild::emu {

template <typename T>
void DumpAt(Memory memory, T* data, uint32_t desc, uint32_t count) {
    if constexpr (OPSBUILD_EMU_DUMPS) {
        auto* start = reinterpret_cast<uint8_t*>(const_cast<std::remove_cv_t<T>*>(data));
        if (memory != Memory::kGlobal && SpaceOf(data) == Space::unknown) {
            start = runningCore->base[static_cast<int>(memory)] + reinterpret_cast<uintptr_t>(data);
        }
        PrintTensor({{start, memory}, kDType<T>, desc, count});
    }
}

}  // namespace opsbuild::emu

template <typename T>
void asc_dump_gm(T* data, uint32_t desc, uint32_t count) {
    opsbuild::emu::DumpAt(opsbuild::emu::Memory::kGlobal, data, desc, count);
}

template <typename T>
void asc_dump_ubuf(T* data, uint32_t desc, uint32_t count) {
    opsbuild::emu::DumpAt(opsbuild::emu::Memory::kUb, data, desc, count);
}

template <typename T>
void asc_dump_l1buf(T* data, uint32_t desc, uint32_t count) {
    opsbuild::emu::DumpAt(opsbuild::emu::Memory::kL1, data, desc, count);
}

template <typename T>
void asc_dump_cbuf(T* data, uint32_t desc, uint32_t count) {
    opsbuild::emu::DumpAt(opsbuild::emu::Memory::kL0c, data, desc, count);
}

// A pointer into the cube's memories is a bare offset. Where the source shows its space, address_spaces.py has
// already chosen one of the functions above.
template <typename T>
void asc_dump(T* data, uint32_t desc, uint32_t count) {
    using namespace opsbuild::emu;
    if (OPSBUILD_EMU_DUMPS && SpaceOf(data) == Space::unknown) {
        Unsupported("asc_dump", "of a pointer whose memory the call does not show: call asc_dump_l1buf or the like");
    }
    DumpAt(MemoryAt(data), data, desc, count);
}
