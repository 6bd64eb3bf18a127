// The library calls behind the high-level APIs that reduce, filter, reshape or quantise whole arrays.
#pragma once

#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/vector.h"

namespace opsbuild::emu::advanced {

// A tensor in UB. One that is left out has no data.
struct Array {
    Operand place;
    DType type;
    uint32_t size;
};

// A call's temporary buffer. One with no data stands for the free end of UB, past the buffers of `arena`.
struct Scratch {
    Operand place;
    uint32_t bytes;
    const Arena* arena;
};

// Rows that start `stride` elements apart.
struct Rows {
    uint32_t count;
    uint32_t length;
    uint32_t stride;
};

enum class Fold : uint8_t { kSum, kMean, kProd, kMax, kMin, kAny, kAll };

struct FoldShape {
    uint32_t rows;
    uint32_t columns;
    bool padded;   // Each row is whole blocks.
    bool eachRow;  // There is a result for each row, or else for each column.
    bool reusesSource;
};
OPSBUILD_EMU_API void FoldByPattern(const Api& api, Fold fold, const Array& dst, const Array& src,
                                    const FoldShape& shape, const Scratch& temporary);
// Sums are rounded to `precision` at each step.
OPSBUILD_EMU_API void SumRows(const Api& api, Fold fold, const Array& dst, const Array& src, const Rows& rows,
                              DType precision, const Scratch& temporary);
OPSBUILD_EMU_API void SumOfXor(const Array& dst, const Array& src0, const Array& src1, uint32_t count,
                               bool reusesSource, const Scratch& temporary);
OPSBUILD_EMU_API void RunningSum(const Array& dst, const Array& lastRow, const Array& src, const Rows& rows,
                                 bool alongRows, bool byHalves, const Scratch& temporary);
// The scalars are the bits of elements.
OPSBUILD_EMU_API void Arange(const Array& dst, uint64_t firstBits, uint64_t stepBits, int32_t count);

OPSBUILD_EMU_API void Broadcast(const Array& dst, const Array& src, const uint32_t* dstShape, const uint32_t* srcShape,
                                int dimensions, int axis, const Scratch& temporary);

struct Padding {
    uint32_t left;
    uint32_t right;
    int32_t value;
    uint32_t piece;  // The elements that the tiling moves at a time.
};
// `rows.length` counts the elements that are in use.
OPSBUILD_EMU_API void Pad(const Array& dst, const Array& src, const Rows& rows, const Padding& padding,
                          const Scratch& temporary);
OPSBUILD_EMU_API void UnPad(const Array& dst, const Array& src, uint32_t height, uint32_t width, uint32_t right);

// The scalar is taken where the mask is not zero, or with `scalarIfZero` where it is.
struct Selection {
    uint64_t scalar;
    bool scalarIfZero;
    bool reusesMask;
};
// For these two, `rows.stride` is the mask's.
OPSBUILD_EMU_API void SelectByBytes(const Array& dst, const Array& src, const Selection& selection, const Array& mask,
                                    const Rows& rows, const Scratch& temporary);
struct Dropping {
    float keep;
    uint32_t mode;
    bool hasZeros;  // The caller has loaded the zeros that a mask of bits selects.
    bool byBits;
    uint64_t dropped;  // The bits of what a clear bit selects.
};
OPSBUILD_EMU_API void DropOut(const Array& dst, const Array& src, const Array& mask, const Rows& rows,
                              const Dropping& dropping, const Scratch& temporary);

struct Ranking {
    uint32_t k;
    bool largest;
    bool packed;  // Results have no gaps, and each row has indices of its own.
    // What the tiling was made for: k, the scores that are sorted at a time, and the buffer's size in scores.
    uint32_t plannedK;
    uint32_t plannedScores;
    uint32_t plannedRoom;
};
OPSBUILD_EMU_API void TopK(const Array& values, const Array& indices, const Array& src, const Array& srcIndices,
                           const Array& finished, const Rows& rows, const Ranking& ranking, const Scratch& temporary);

// `kind` is an AscendC::TransposeType, and `parameters` are the first eight of the tiling.
OPSBUILD_EMU_API void TransposeHeads(const Array& dst, const Array& src, uint32_t kind, const uint32_t (&parameters)[8],
                                     const Scratch& temporary);
// Between NCDHW, whose sizes `shape` gives, and FRACTAL_Z_3D or NDC1HWC0.
OPSBUILD_EMU_API void ChangeFormat(const Array& dst, const Array& src, const uint32_t (&shape)[5], bool fractal,
                                   bool toPlain, const Scratch& temporary);

// A tensor, or if none is given a constant.
struct Factor {
    Array array;
    float constant;
};
struct QuantCounts {
    uint32_t elements;
    uint32_t scales;  // The factors repeat after so many elements.
    uint32_t offsets;
    uint32_t workBytes;  // If not 0, the buffer's size as a constant.
};
OPSBUILD_EMU_API void Quantize(const Array& dst, const Array& src, const Factor& scale, const Factor& offset,
                               const QuantCounts& counts, const Scratch& temporary);
// Stops after `count` elements of the source, which may be in the middle of a row.
OPSBUILD_EMU_API void Dequantize(const Array& dst, const Array& src, const Factor& scale, const Rows& rows,
                                 uint32_t count, const Scratch& temporary);
// Each is the AntiQuantShapeInfo's, or else the tensor's own, or else 0.
struct FactorShapes {
    uint32_t offsetHeight, offsetWidth, scaleHeight, scaleWidth;
    uint32_t channels;  // As the code for vector registers finds them.
};
OPSBUILD_EMU_API void AntiQuantize(const Array& dst, const Array& src, const Factor& scale, const Factor& offset,
                                   uint32_t k, bool transposed, const FactorShapes& shapes, const Scratch& temporary);

}  // namespace opsbuild::emu::advanced
