// The files that the runtime writes when dumping is on: one for each core, holding a header and then records.
#pragma once

#include <string>

#include "machine/core.h"

namespace opsbuild::emu {

enum class RecordType : uint32_t { kPrintf = 1, kTensor = 2, kShape = 3, kAssert = 4, kTimeStamp = 6 };

// The body of a record. Both supported processors are little-endian, as the format is.
struct RecordBody {
    template <typename... Numbers>
    void Add(Numbers... numbers) {
        (bytes.append(reinterpret_cast<const char*>(&numbers), sizeof(numbers)), ...);
    }
    void PadTo(size_t multiple) { bytes.append((multiple - bytes.size() % multiple) % multiple, '\0'); }

    std::string bytes;
};

// A value in the file that aclInit was given. Empty if there is none.
OPSBUILD_EMU_API std::string AclSetting(const char* key);
// Which of the chip's cube or vector cores this is. When there are more blocks than cores, each takes several.
uint32_t PhysicalSlot(const CoreState& core);
// False, after a warning, if the record is larger than the ring through which a device would send it.
bool FitsRing(const char* api, size_t bodyBytes);
// Appends to the running core's file, if acl.json or the environment asks for this type of record.
void WriteRecord(RecordType type, const RecordBody& body);

}  // namespace opsbuild::emu
