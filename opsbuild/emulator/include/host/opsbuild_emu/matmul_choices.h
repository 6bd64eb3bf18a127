// Other valid tilings of one product. CANN's choice is known only for some, so `test --sweep` tries several, and a
// kernel that relies on the usual one is found out. They keep whatever the user has fixed.
#pragma once

#include <array>
#include <vector>

#include "opsbuild_emu/device.h"
#include "opsbuild_emu/matmul_split.h"

namespace opsbuild {
namespace emu {

// OPSBUILD_EMU_MATMUL_TILING. 0 is the usual tiling.
OPSBUILD_EMU_API uint32_t MatmulTilingChoice();
// Puts it in the journal.
OPSBUILD_EMU_API void NoteMatmulTiling(const TCubeTiling& tiling);
// Says there that the last one may not be what CANN chooses.
OPSBUILD_EMU_API void NoteOwnMatmulTiling();

namespace matmul_split {

// The same on every machine, so that a choice can be repeated.
class Dice {
public:
    explicit Dice(uint32_t seed) : state_(seed * 0x9e3779b97f4a7c15ULL) {}

    int64_t Below(size_t limit) {
        state_ = state_ * 6364136223846793005ULL + 1442695040888963407ULL;
        return static_cast<int64_t>((state_ >> 33) % limit);
    }

private:
    uint64_t state_;
};

// Every share of the axis that some number of cores could get, longest first.
inline std::vector<int64_t> SharesOf(const Axis& axis, int64_t step, int64_t unit, int64_t cores) {
    if (axis.single > 0) return {axis.single};
    std::vector<int64_t> shares;
    for (int64_t parts = 1; parts <= cores; ++parts) {
        const int64_t even = std::max(Parts(axis.size, parts), std::max(axis.minSingle, std::max(axis.base, unit)));
        const int64_t share = std::min(RoundUp(even, axis.alignment > 0 ? axis.alignment : step), axis.size);
        const bool allowed = axis.maxSingle <= 0 || share <= axis.maxSingle;
        if (allowed && (shares.empty() || shares.back() != share)) shares.push_back(share);
    }
    return shares;
}

// Of every four choices, the first divides M as far as it goes, and the second N.
inline void VaryCores(Problem& problem, uint32_t choice, Dice& dice) {
    using Grid = std::array<int64_t, 3>;
    std::vector<Grid> grids;
    const int64_t cores = problem.cores, stepM = problem.alignsM ? problem.unitM : 1;
    for (const int64_t k : SharesOf(problem.k, problem.unitK, problem.unitK, problem.splitsK ? cores : 1)) {
        for (const int64_t m : SharesOf(problem.m, stepM, problem.unitM, cores)) {
            for (const int64_t n : SharesOf(problem.n, problem.unitN, problem.unitN, cores)) {
                const int64_t parts = Parts(problem.m.size, m) * Parts(problem.n.size, n);
                if (parts * (problem.splitsK ? Parts(problem.k.size, k) : 1) <= cores) grids.push_back({{m, n, k}});
            }
        }
    }
    if (grids.empty()) return;
    const uint32_t axis = (choice - 1) % 4;
    const Grid grid = axis >= 2 ? grids[dice.Below(grids.size())]
                                : *std::min_element(grids.begin(), grids.end(),
                                                    [&](const Grid& a, const Grid& b) { return a[axis] < b[axis]; });
    problem.m.single = grid[0], problem.n.single = grid[1], problem.k.single = grid[2];
}

// Mostly several blocks along each axis, since only then do their edges and their order show.
inline void VaryBase(Axis& axis, int64_t single, Dice& dice) {
    const int64_t blocks[] = {1, 2, 3, 3, 4, 5}, longest[] = {96, 128, 256, 512};
    const int64_t even = Parts(single, blocks[dice.Below(6)]);
    axis.preferredBase = std::min(even, longest[dice.Below(4)]);
}

// Two blocks at a time along M or N, which L1 allows while it holds the whole of K.
inline void DoubleSteps(const Problem& problem, TCubeTiling& tiling) {
    if (int64_t{tiling.stepKa} * tiling.baseK < tiling.singleCoreK) return;
    const auto widen = [&](int32_t& step, int32_t& depth, int32_t base, int32_t single, int64_t bits) {
        const int64_t more = int64_t{depth} * base * tiling.baseK * bits / 8;
        if (single <= base || tiling.shareL1Size + more > problem.room.l1) return;
        step *= 2, depth *= 2;
        tiling.shareL1Size += static_cast<int32_t>(more);
    };
    widen(tiling.stepM, tiling.depthA1, tiling.baseM, tiling.singleCoreM, problem.aBits);
    widen(tiling.stepN, tiling.depthB1, tiling.baseN, tiling.singleCoreN, problem.bBits);
}

// Null, or why there is no tiling. A choice that does not fit leaves the usual one.
inline const char* SplitAsChosen(const Problem& usual, TCubeTiling& tiling) {
    const char* failure = Split(usual, tiling);
    const uint32_t choice = MatmulTilingChoice();
    if (failure != nullptr || choice == 0 || usual.threeByThree) return failure;
    Dice dice(choice);
    Problem problem = usual;
    TCubeTiling varied = tiling;
    if (!problem.hasLocalInput) VaryCores(problem, choice, dice);
    ChooseCores(problem, varied);
    VaryBase(problem.m, varied.singleCoreM, dice);
    VaryBase(problem.n, varied.singleCoreN, dice);
    VaryBase(problem.k, varied.singleCoreK, dice);
    if (Split(problem, varied) == nullptr) tiling = varied;
    if (!problem.hasOrder) tiling.iterateOrder = choice % 2;
    if (choice % 3 == 2) DoubleSteps(problem, tiling);
    return nullptr;
}

}  // namespace matmul_split
}  // namespace emu
}  // namespace opsbuild
