// What a kernel that allocates its own output writes in place of it.
// Only unit tests have this, because they read it themselves: a launch on the emulator would not follow the pointers.
#pragma once

#include <cstdint>

namespace aicpu::FWKAdapter {

#pragma pack(push, 1)
struct ResultSummary {
    uint64_t shape_data_ptr, shape_data_size, raw_data_ptr, raw_data_size;
};
#pragma pack(pop)

}  // namespace aicpu::FWKAdapter
