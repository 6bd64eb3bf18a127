// The library calls behind the basic vector instructions and copies that dav-3510 adds.
#pragma once

#include "opsbuild_emu/vector_mixing.h"

namespace opsbuild::emu::extended {

// The operands are the destination and, unless the operation is kCopy, the source that is not the scalar.
OPSBUILD_EMU_API void ApplyScalar(const Api& api, Operation operation, DType type, const Extent& extent,
                                  const VectorOperand* operands, const vector::TensorOrScalar& scalar);
OPSBUILD_EMU_API void MultiplyToHalves(const VectorOperand* operands, const vector::TensorOrScalar& scalar,
                                       uint32_t count);

// Elementwise, with subnormals. The fast square root gives 0 for what is too large for it.
OPSBUILD_EMU_API void ApplyPrecisely(const Api& api, Operation operation, DType type, const Extent& extent,
                                     const VectorOperand* operands, int count, bool fastRoot);

enum class Function : uint8_t {
    kCopy,
    kNegate,
    kRound,
    kMagnitude,
    kPrelu,
    kAbsOfDifference,
    kExpOfDifference,
    kShiftLeft,
    kShiftRight
};

// The operands are the destination and the sources, which have this type.
OPSBUILD_EMU_API void ApplyFunction(const Api& api, Function function, DType type, uint32_t count,
                                    const VectorOperand* operands, Rounding rounding = Rounding::kDefault);

// The operands are two destinations, then two sources.
OPSBUILD_EMU_API void MultiplyLong(const VectorOperand* operands, DType type, uint32_t count);
OPSBUILD_EMU_API void Interleave(const VectorOperand* operands, DType type, int32_t count);
// Each source has `count` elements.
OPSBUILD_EMU_API void Deinterleave(const VectorOperand* operands, int sources, DType type, int32_t count);

// All in elements. The innermost comes first.
struct Axis {
    int64_t size;
    int64_t sourceStride;
    int64_t destinationStride;
    int64_t left;
    int64_t right;
};
constexpr int kMaxAxes = 5;

// The padding is `constant`, or else the nearest element.
OPSBUILD_EMU_API void CopyAxes(const Operand& to, const Operand& from, DType type, const Axis* axes, int count,
                               const uint64_t* constant);
OPSBUILD_EMU_API void DropAxesCache();

}  // namespace opsbuild::emu::extended
