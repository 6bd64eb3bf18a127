#include "units/cube/instructions.h"

#include <string.h>

#include <algorithm>
#include <vector>

#include "machine/findings.h"

namespace opsbuild::emu::cube {
namespace {

struct IndexBuffer {
    std::vector<uint8_t> bytes;
};

// Interleaved strides are tried piece by piece, as far as this many. More do not fit in any buffer.
constexpr size_t kMostPieces = 1 << 16;

bool Collide(int64_t bytes, std::vector<Stride> strides) {
    std::sort(strides.begin(), strides.end(), [](Stride a, Stride b) { return a.bytes < b.bytes; });
    int64_t extent = bytes;
    bool nested = true;
    for (const Stride& stride : strides) {
        if (stride.count == 0) return false;
        nested = nested && (stride.count == 1 || stride.bytes >= extent);
        extent += (stride.count - 1) * stride.bytes;
    }
    if (nested) return false;
    std::vector<int64_t> starts{0};
    for (const Stride& stride : strides) {
        const size_t before = starts.size();
        for (size_t index = 0; index < before * (stride.count - 1) && starts.size() < kMostPieces; ++index) {
            starts.push_back(starts[index] + stride.bytes);
        }
    }
    std::sort(starts.begin(), starts.end());
    return std::adjacent_find(starts.begin(), starts.end(), [&](int64_t a, int64_t b) { return b - a < bytes; }) !=
           starts.end();
}

template <typename T>
void TransposeAs(uint8_t* to, int64_t toPitch, const uint8_t* from, int64_t fromPitch, int64_t rows, int64_t columns) {
    for (int64_t row = 0; row < rows; ++row) {
        for (int64_t column = 0; column < columns; ++column) {
            memcpy(to + column * toPitch + row * sizeof(T), from + row * fromPitch + column * sizeof(T), sizeof(T));
        }
    }
}

}  // namespace

void Transpose(uint8_t* to, int64_t toPitch, const uint8_t* from, int64_t fromPitch, int64_t rows, int64_t columns,
               uint32_t bits) {
    if (bits == 8) return TransposeAs<uint8_t>(to, toPitch, from, fromPitch, rows, columns);
    if (bits == 16) return TransposeAs<uint16_t>(to, toPitch, from, fromPitch, rows, columns);
    if (bits == 32) return TransposeAs<uint32_t>(to, toPitch, from, fromPitch, rows, columns);
    for (int64_t row = 0; row < rows; row += 2) {
        for (int64_t column = 0; column < columns; ++column) {
            const auto nibble = [&](int64_t at) {
                return (from[at * fromPitch + column / 2] >> (column % 2 * 4)) & 15;
            };
            to[column * toPitch + row / 2] = nibble(row) | nibble(row + 1) << 4;
        }
    }
}

CubeRegisters& Settings() { return CoreLocal<CubeRegisters>(); }

void Order(Pipe first, Pipe second) {
    if (!ThisCore().observed) return;
    static thread_local char owner;
    const SyncToken token{&owner, static_cast<uint64_t>(first)};
    NoteRelease(first, token);
    NoteAcquire(second, token);
}

void RequireApart(const char* api, int64_t bytes, std::initializer_list<Stride> strides) {
    if (!Checking() || !Collide(bytes, strides)) return;
    Report(rules::kWritesTwice, "Make each destination stride at least as long as what it steps over.",
           "%s writes some bytes of its destination twice, in no fixed order", api);
}

uint8_t* SparseIndices(const uint8_t* fractal) {
    constexpr int kL0b = static_cast<int>(Memory::kL0b);
    std::vector<uint8_t>& bytes = CoreLocal<IndexBuffer>().bytes;
    bytes.resize(ThisCore().capacity[kL0b] / kFractalBytes * kIndexFractalBytes);
    return &bytes[(fractal - ThisCore().base[kL0b]) / kFractalBytes * kIndexFractalBytes];
}

}  // namespace opsbuild::emu::cube
