// A dump of a register, which is no part of the computation: looking at undefined lanes is not a finding.
#include <algorithm>

#include "opsbuild_emu/debug.h"
#include "opsbuild_emu/spec/rules/program.h"
#include "units/reg/values.h"

namespace opsbuild::emu::reg {

void DumpRegister(DType type, In src, uint32_t desc, uint32_t count) {
    uint8_t bytes[kBytes];
    src->life != 0 ? memcpy(bytes, src->bytes, kBytes) : memset(bytes, kGarbage, kBytes);
    const uint32_t room = 8 * kBytes / BitsOf(type);
    if (count > room) {
        Report(rules::kDumpRange, "Dump no more elements than a register has.",
               "asc_dump asks for %u elements of a register, which has %u", count, room);
    }
    PrintRegister({{bytes, Memory::kUb}, type, desc, std::min(count, room)});
}

}  // namespace opsbuild::emu::reg
