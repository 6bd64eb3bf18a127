// What the cube's instructions have in common.
#pragma once

#include <initializer_list>

#include "opsbuild_emu/cube.h"
#include "opsbuild_emu/spec/apis/cube.h"
#include "units/cube/product.h"

namespace opsbuild::emu::cube {

// A fractal is 16 rows of 32 bytes.
constexpr int64_t kFractalRows = 16;
constexpr int64_t kFractalBytes = kFractalRows * kBlockBytes;

// A block of an MX product's scales holds two for each of 16 rows or columns.
constexpr int64_t kScalesInRow = kBlockBytes / kFractalRows;

// The pitches are in bytes.
void Transpose(uint8_t* to, int64_t toPitch, const uint8_t* from, int64_t fromPitch, int64_t rows, int64_t columns,
               uint32_t bits);
// What `first` has done so far comes before what `second` does next.
void Order(Pipe first, Pipe second);
struct Stride {
    int64_t count;
    int64_t bytes;
};
// Reports strides under which pieces of `bytes` bytes overlap in the destination.
void RequireApart(const char* api, int64_t bytes, std::initializer_list<Stride> strides);
// The indices that LoadDataWithSparse has stored for the fractal at this address of L0B.
uint8_t* SparseIndices(const uint8_t* fractal);
constexpr int64_t kIndexFractalBytes = kFractalBytes / 4;

}  // namespace opsbuild::emu::cube
