// How a core's UB is divided. A device has its static arrays first, but here they come to light only as the kernel
// runs. So they go down from the top, and all else starts at address 0.
#pragma once

#include <optional>
#include <vector>

#include "machine/core.h"

namespace opsbuild::emu {

struct UbPlan {
    struct Array {
        const void* key;
        uint32_t address;
        uint32_t bytes;
    };

    std::vector<Array> arrays;  // From the top down.
    uint64_t staticBytes = 0;
    uint64_t buffersEnd = 0;  // How far TPipe's buffers and placed tensors have reached.
    bool hasDynamicArray = false;
    std::optional<uint64_t> lowestOffset;  // That asc_get_phy_buf_addr has been given.
};

OPSBUILD_EMU_API const UbPlan& CurrentUbPlan();
// What the launch asked for, if it said.
OPSBUILD_EMU_API std::optional<uint64_t> DynamicUbBytes();
// The same for this thread's next launch.
std::optional<uint64_t>& NextDynamicUb();
void TakeDynamicUb();
void NoteUbBuffers(uint64_t end);
// Before that. With an address, it is a tensor placed by hand, which SetBufferLen may shorten next.
void NoteUbPlacement(std::optional<uint64_t> address);
// How much of UB a device has in use, if the running core uses it up to `end`.
uint64_t UbInUseUpTo(uint64_t end);
// For a core that goes on to another block of threads.
OPSBUILD_EMU_API void RenewUbArrays();

}  // namespace opsbuild::emu
