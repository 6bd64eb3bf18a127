// The library calls behind the tensor API. They turn layouts into the fields of the basic APIs' instructions.
#pragma once

#include "opsbuild_emu/cube.h"

namespace opsbuild::emu::cube {

// Each is next to its transpose.
enum class Pattern : uint8_t {
    kNd,
    kDn,
    kNdExt,
    kDnExt,
    kNz,
    kZn,
    kZz,
    kNn,
    kScaleAnd,
    kScaleBdn,
    kScaleAdn,
    kScaleBnd,
    kUnknown
};

// One side of a matrix, within a fractal and from one to the next. Strides count elements.
struct ViewSide {
    int64_t inner, outer;
    int64_t innerStride, stride;

    int64_t Size() const { return inner * outer; }
};

struct View {
    const void* start;  // The host's address, or a device's, which counts from the start of the memory.
    Memory memory;      // Where the operation takes it to be.
    bool namesMemory;   // Its type says so too.
    DType type;
    Pattern pattern;
    ViewSide rows, columns;
    bool batched = false;
    int64_t batches = 1, batchStride = 0;
};

struct ViewQuantisers {
    bool given = false;
    uint64_t scalar = 0;
    const View* vector = nullptr;
    bool roundsHybrid = false;
};

OPSBUILD_EMU_API void CopyView(const View& to, const View& from);
// Out of L0C. Of `how`, the shape, the strides and the mode are left to fill in.
OPSBUILD_EMU_API void EmptyView(const View& to, const View& from, const ViewQuantisers& quantisers, Emptying how);
// `bias` may be null. Its memory is kBias, unless its address is in L0C.
OPSBUILD_EMU_API void MultiplyViews(const View& c, const View& a, const View& b, const View* bias,
                                    const AscendC::MmadParams& params, bool scaled);
// Faults unless the scalar unit reaches this address.
OPSBUILD_EMU_API void RequireScalarReach(const void* address);

}  // namespace opsbuild::emu::cube
