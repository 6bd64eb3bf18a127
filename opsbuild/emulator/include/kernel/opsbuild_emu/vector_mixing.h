// The library calls behind the basic vector APIs that do more than one operation on each lane.
#pragma once

#include "opsbuild_emu/vector.h"

namespace opsbuild::emu::vector {

struct WorkBuffer {
    Operand tensor;
    uint32_t bytes;  // The tensor's own length, which may be less than its buffer's.
};

// In the order of AscendC::CMPMODE.
enum class Relation : uint8_t { kLess, kGreater, kEqual, kLessOrEqual, kGreaterOrEqual, kUnequal };

// The second source of a comparison or a selection.
struct TensorOrScalar {
    VectorOperand tensor;
    bool isScalar;
    uint64_t scalar;
    bool comesFirst = false;  // The scalar is the first source, and the other one the second.

    // The scalar is the first element of `tensor`.
    bool IsElement() const { return isScalar && tensor.bits != 0; }
};

// Writes one bit for each lane of whole repeats, without gaps.
OPSBUILD_EMU_API void Compare(const Api& api, const Operand& dst, const VectorOperand& left,
                              const TensorOrScalar& right, DType type, Relation relation, const Extent& extent);
OPSBUILD_EMU_API void CompareCounted(const Api& api, const Operand& dst, const VectorOperand& left,
                                     const TensorOrScalar& right, DType type, Relation relation, uint32_t count);
OPSBUILD_EMU_API void CompareToRegister(const VectorOperand& left, const VectorOperand& right, DType type,
                                        Relation relation, const Extent& extent);
OPSBUILD_EMU_API void LoadCompareRegister(const Operand& src);
// For the high-level APIs that keep a scalar there.
OPSBUILD_EMU_API void SetCompareScalar(uint64_t bits);
OPSBUILD_EMU_API uint64_t CompareScalarBits();
OPSBUILD_EMU_API void StoreCompareRegister(const Operand& dst, DType type, uint32_t tensorBytes);

// In the order of AscendC::SELMODE.
enum class SelectMode : uint8_t { kSameBits, kTensorScalar, kTensorTensor };

// What is null comes from the compare register: the bits or their address, or else the scalar.
OPSBUILD_EMU_API void Select(const VectorOperand& dst, const Operand* bits, const VectorOperand& ifSet,
                             const TensorOrScalar* ifClear, DType type, SelectMode mode, const Extent& extent);

// In the order of AscendC::ReduceType and AscendC::ReduceOrder.
enum class Reduction : uint8_t { kSum, kMax, kMin };
enum class Outcome : uint8_t { kValueIndex, kIndexValue, kValue, kIndex };
enum class Group : uint8_t { kPair, kBlock, kRepeat };

constexpr DType SumType(DType type) {
    return type == DType::kInt16 ? DType::kInt32 : type == DType::kUint16 ? DType::kUint32 : type;
}

struct ReductionStrides {
    int32_t dstRepeat;  // It counts the results of whole repeats.
    int32_t srcBlock;
    int32_t srcRepeat;
};
OPSBUILD_EMU_API void ReduceGroups(const Api& api, Reduction reduction, Group group, const Operand& dst,
                                   const Operand& src, const ReductionStrides& strides, DType type, Extent extent,
                                   Outcome outcome = Outcome::kValue);
OPSBUILD_EMU_API void ReduceAll(Reduction reduction, const Operand& dst, const Operand& src, int32_t srcRepeatStride,
                                const WorkBuffer& work, DType type, const Extent& extent, bool withIndex);

// Adds up all repeats in the sum's register, and writes nothing.
OPSBUILD_EMU_API void Accumulate(const VectorOperand& src, DType type, const Extent& extent);

// What the last reductions left, as the bits of their elements. DType::kOther accepts any type.
struct Extreme {
    uint64_t value;
    uint64_t index;
};
OPSBUILD_EMU_API uint64_t ReadSumRegister(DType type);
OPSBUILD_EMU_API Extreme ReadExtremeRegister(DType type);

OPSBUILD_EMU_API void FillBlocks(const VectorOperand& dst, const Operand& src, DType type, uint32_t repeats);
OPSBUILD_EMU_API void Gather(const VectorOperand& dst, const Operand& src, const Operand& offsets, uint32_t base,
                             DType type, const Extent& extent);
OPSBUILD_EMU_API void GatherCounted(const VectorOperand& dst, const Operand& src, const Operand& offsets, uint32_t base,
                                    DType type, uint32_t count);
OPSBUILD_EMU_API void Scatter(const Operand& dst, const VectorOperand& src, const Operand& offsets, uint32_t base,
                              DType type, const Extent& extent);
OPSBUILD_EMU_API void GatherBlocks(const VectorOperand& dst, const Operand& src, const Operand& offsets, DType type,
                                   uint32_t repeats);

// The bits of a tensor, or else one of the built-in patterns.
struct Pattern {
    const Operand* tensor;
    uint32_t repeatStride;
    uint32_t builtIn;
    uint32_t elementBytes;  // The tensor's.
};
// Packs the elements that the pattern picks, and returns their number.
OPSBUILD_EMU_API uint64_t Compress(const Operand& dst, const VectorOperand& src, DType type, const Pattern& pattern,
                                   bool counted, uint32_t count, uint32_t repeats);
OPSBUILD_EMU_API uint64_t LastCompressedCount();
OPSBUILD_EMU_API void CountUp(const VectorOperand& dst, DType type, uint64_t first, Extent extent);
OPSBUILD_EMU_API void CopyLanes(const VectorOperand* operands, DType type, const Extent& extent);

// It does nothing unless both sides are 16.
OPSBUILD_EMU_API void TransposeSquare(const Api& api, const Operand& dst, const Operand& src, DType type, uint32_t rows,
                                      uint32_t columns);
struct Images {
    uint32_t count;
    uint32_t channels;
    uint32_t pixels;
};
OPSBUILD_EMU_API void TransposeImages(const Operand& dst, const Operand& src, const WorkBuffer& work, DType type,
                                      const Images& images, bool toChannelsLast);

constexpr int kTransposedBlocks = 16;
struct BlockList {
    Operand blocks[kTransposedBlocks];
    uint32_t repeatStride;
    bool highHalf;
};
OPSBUILD_EMU_API void ListAddresses(BlockList& list, const uint64_t* addresses);
OPSBUILD_EMU_API void ListAddresses(BlockList& list, const Operand& addresses);
OPSBUILD_EMU_API void TransposeBlocks(const BlockList& dst, const BlockList& src, DType type, uint32_t repeats);

enum class Compound : uint8_t {
    kAddRelu,
    kSubRelu,
    kAddReluCast,
    kSubReluCast,
    kMulCast,
    kAddDeqRelu,
    kMulAddDst,
    kFusedMulAdd,
    kMulAddRelu
};
// The operands are the destination and two sources.
OPSBUILD_EMU_API void RunCompound(const Api& api, Compound compound, const VectorOperand* operands, DType to,
                                  DType from, const Extent& extent);
OPSBUILD_EMU_API void CastDequant(const VectorOperand* operands, DType to, DType from, const Extent& extent,
                                  bool scalePerLane, bool highHalf);

struct Interpolation {
    uint32_t terms;
    bool weightPerBlock;
    uint32_t rowElements;
    uint32_t rows;
    uint32_t sourceElements;
    uint32_t weightElements;
};
OPSBUILD_EMU_API void Interpolate(const VectorOperand& dst, const Operand& src, const Operand& offsets,
                                  const Operand& weights, const WorkBuffer& work, DType type, const Mask& mask,
                                  const Interpolation& shape);

// Sorted data is a list of 8-byte records: the score, then a 32-bit index.
constexpr uint32_t kRecordBytes = 8;
constexpr uint32_t kRecordsPerRepeat = 32;
constexpr int kMergedLists = 4;

// Sorts each repeat for itself, or with a work buffer all of them together.
OPSBUILD_EMU_API void SortRecords(const Api& api, const Operand& dst, const Operand& scores, const Operand& indices,
                                  const Operand* work, DType type, int32_t repeats);
OPSBUILD_EMU_API void MergeRecords(const Operand& dst, const Operand* lists, const uint16_t* lengths, DType type,
                                   uint32_t validLists, bool stopsAtEmptyList, uint32_t repeats);
OPSBUILD_EMU_API const uint16_t* LastMergedCounts();
OPSBUILD_EMU_API void SplitRecords(const Operand& scores, const Operand& indices, const Operand& records, DType type,
                                   int32_t repeats);

}  // namespace opsbuild::emu::vector
