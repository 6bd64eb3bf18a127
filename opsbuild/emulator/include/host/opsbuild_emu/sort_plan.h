// The temporary bytes of the radix algorithms, for the host's size functions and for the emulator.
#pragma once

#include <stdint.h>

namespace opsbuild {
namespace emu {
namespace plan {

// A 16-bit count for each value of a byte.
constexpr uint32_t kHistogramBytes = 512;

// `indexBytes` is 0 unless the caller gives indices.
inline uint32_t RadixSortBytes(uint32_t count, uint32_t valueBytes, uint32_t indexBytes, bool makesIndices,
                               bool reusesSource) {
    const uint32_t copied = reusesSource ? 0 : valueBytes + indexBytes;
    const uint32_t perElement = valueBytes == 1 ? (makesIndices ? 5 : 7) : (makesIndices ? 11 : 7) + copied;
    return (count + 31) / 32 * 32 * perElement + kHistogramBytes;
}

struct RadixSelection {
    uint32_t inner;
    uint32_t k;
    uint32_t valueBytes;
    uint32_t rowsOfIndices;  // That the API makes itself.
    bool copiesKeys;
    bool sorts;
};

struct SelectionBytes {
    uint32_t used;
    uint32_t asked;
};

// The final sort works where the copy of the keys was, though the size function makes room for both.
inline SelectionBytes RadixSelectBytes(const RadixSelection& call) {
    const uint32_t row = call.inner * sizeof(int32_t);
    const uint32_t chosen = call.valueBytes * (call.valueBytes == 8 && call.inner < 256 ? 256 : call.inner);
    const uint32_t fixed = call.rowsOfIndices * row + chosen + (row > kHistogramBytes ? row : kHistogramBytes);
    const uint32_t keys = call.copiesKeys ? call.valueBytes * call.inner : 0;
    const uint32_t sorting = call.sorts ? RadixSortBytes(call.k, call.valueBytes, sizeof(int32_t), false, false) : 0;
    return {fixed + (keys > sorting ? keys : sorting), fixed + keys + sorting};
}

}  // namespace plan
}  // namespace emu
}  // namespace opsbuild
