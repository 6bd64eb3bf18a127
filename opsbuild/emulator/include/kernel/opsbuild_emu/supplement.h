// The library calls behind the high-level APIs that only a vector unit with registers has.
#pragma once

#include "opsbuild_emu/arrays.h"
#include "opsbuild_emu/spec/apis/supplement.h"

namespace opsbuild::emu::supplement {

using namespace advanced;

// clang-format off
enum class LaneOp : uint8_t {
    // On the elements' bits.
    kBitwiseAnd, kBitwiseOr, kBitwiseXor, kBitwiseNot, kWhere,
    // On any numbers.
    kLogicalAnd, kLogicalOr, kLogicalXor, kLogicalNot, kClamp, kSign, kPower,
    // On floating-point numbers.
    kIsInf, kIsNan, kIsFinite, kRint, kFma, kHypot, kSin, kCos, kTanh, kErf, kAtan, kFmod, kIteratedFmod,
};
// clang-format on

// A tensor, its first element for every lane, or if the array has no data a scalar of the array's type.
struct LaneSource {
    Array array = {};
    uint64_t scalar = 0;
    bool firstOnly = false;
};

struct LaneCall {
    LaneOp op;
    Array dst;
    LaneSource sources[3];
    uint32_t sourceCount;
    uint32_t iterations = 0;  // Of kIteratedFmod.
};

// A count below 0 stands for all of the first tensor.
OPSBUILD_EMU_API void ComputeLanes(const Api& api, const LaneCall& call, const Scratch& temporary, int64_t count);
OPSBUILD_EMU_API void SineAndCosine(const Array& sines, const Array& cosines, const Array& src, uint32_t count,
                                    const Scratch& temporary);

constexpr uint32_t kMostAxes = 9;
struct BroadcastPlan {
    uint32_t oriRank, rank, dstSize, srcSize;
    uint32_t loopNum = 0;
    uint32_t oriSrcShape[kMostAxes], oriDstShape[kMostAxes], dstShape[kMostAxes], dstStride[kMostAxes];
    uint32_t srcStride[kMostAxes + 1];
};
struct BroadcastShapes {
    const uint32_t* dst;
    const uint32_t* src;
    int32_t constantRank;  // Or -1.
    bool padded;
};
OPSBUILD_EMU_API void PlanBroadcast(BroadcastPlan& plan, uint32_t rank, const BroadcastShapes& shapes,
                                    uint32_t elementBytes);
OPSBUILD_EMU_API void BroadcastByPlan(const Array& dst, const Array& src, const BroadcastShapes& shapes,
                                      const BroadcastPlan* plan);

// Rows lie side by side in `dst`. `rows.stride` is how far apart they start in the stream of numbers.
OPSBUILD_EMU_API void Philox(const Array& dst, const uint32_t* key, const uint32_t* counter, uint32_t rounds,
                             const Rows& rows);

struct Sorting {
    bool merges;
    bool descends;
    bool reusesSource;
};
OPSBUILD_EMU_API void SortAll(const Array& dst, const Array& dstIndices, const Array& src, const Array& srcIndices,
                              uint32_t count, const Sorting& sorting, const Scratch& temporary);

struct Selecting {
    uint32_t k;
    bool largest;
    bool sorted;
    bool packed;  // As in Ranking.
    bool reusesSource;
};
OPSBUILD_EMU_API void SelectByRadix(const Array& values, const Array& indices, const Array& src,
                                    const Array& srcIndices, const Rows& rows, const Selecting& selecting,
                                    const Scratch& temporary);

// As a number of rows or columns: all share one scale.
constexpr uint32_t kShared = UINT32_MAX;
struct Scaling {
    uint32_t rows;
    uint32_t columns;
    uint32_t rowsPerScale;
    uint32_t columnsPerScale;
    uint32_t groupSize;
    bool hasOffset;
    DType precision;  // Of each step before the last conversion.
    Rounding rounding;
};
// Into 8 bits or fewer it multiplies and then adds. Otherwise it adds and then multiplies.
OPSBUILD_EMU_API void Rescale(const Api& api, const Array& dst, const Array& src, const Factor& scale,
                              const Factor& offset, const Scaling& scaling);
// For a call that widens its scales in the temporary buffer, as many at a time as fit.
OPSBUILD_EMU_API void SpillScales(uint32_t count, const Scratch& temporary);

}  // namespace opsbuild::emu::supplement

namespace AscendC::detail {
namespace supplement = opsbuild::emu::supplement;
}
