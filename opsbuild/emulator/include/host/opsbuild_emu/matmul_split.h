// Cuts a matrix product into cores and base blocks. The result obeys TCubeTiling's documented limits; it is not the
// one that CANN would choose.
#pragma once

#include <algorithm>

#include "opsbuild_emu/cube_tiling.h"

namespace opsbuild {
namespace emu {
namespace matmul_split {

constexpr int64_t kFractal = 16;
constexpr int64_t kAccumulatorBytes = 4;
constexpr int64_t kDoubleBuffer = 2;
constexpr int64_t kScaledDepth = 32;  // An MX product has a byte of scale for so many elements.

// What the user has said about M, N or K. Values below 1 are unset.
struct Axis {
    int64_t size = -1;
    int64_t single = -1;
    int64_t base = -1;
    int64_t alignment = -1;
    int64_t minSingle = -1;
    int64_t maxSingle = -1;
    int64_t minBase = -1;
    int64_t maxBase = -1;
    int64_t preferredBase = -1;  // Not the user's: a sweep's choice, which gives way to all of the above.
};

struct Capacities {
    int64_t l1, l0a, l0b, l0c, ub, bias;
};

struct Problem {
    Axis m, n, k;
    int64_t cores = 1;
    bool splitsK = false;
    bool hasBias = false;
    bool hasScales = false;
    bool outputInUb = false;
    bool threeByThree = false;   // A core's part of A is at most 3 by 3 base blocks.
    bool hasOrder = false;       // The user has fixed the order of Iterate.
    bool hasLocalInput = false;  // A core's whole part of A or B is in UB or L1.
    bool alignsM = false;        // A core's part must start with a fractal along M.
    int64_t aBits = 32, bBits = 32, cBits = 32;
    int64_t unitM = kFractal, unitN = kFractal, unitK = kFractal;  // Base blocks are multiples of these.
    Capacities room{};
};

inline int64_t Parts(int64_t size, int64_t part) { return (size + part - 1) / part; }
inline int64_t RoundUp(int64_t size, int64_t unit) { return Parts(size, unit) * unit; }

inline int64_t ScaleBytes(const Problem& problem, int64_t elements) {
    return problem.hasScales ? Parts(elements, kScaledDepth) : 0;
}

// One core's share when `cores` cores divide the axis.
inline int64_t Share(const Axis& axis, int64_t unit, int64_t cores) {
    if (axis.single > 0) return axis.single;
    const int64_t step = axis.alignment > 0 ? axis.alignment : std::max(axis.base, unit);
    constexpr int64_t kWorthACore = 64;
    const int64_t least = axis.minSingle > 0 || axis.base > 0 ? axis.minSingle : kWorthACore;
    int64_t share = RoundUp(std::max(Parts(axis.size, cores), least), step);
    if (axis.maxSingle > 0 && share > axis.maxSingle) {
        share = axis.maxSingle < step ? axis.maxSingle : axis.maxSingle / step * step;
    }
    return std::min(share, axis.size);
}

// A thin share loads more for each product, unless the base block is fixed anyway.
inline double Cost(const Axis& axis, int64_t share) {
    constexpr int64_t kLoading = 32;
    return (share + (axis.base > 0 ? 0 : kLoading)) * (axis.size % share == 0 ? 1.0 : 1.25);
}

// The least work for the busiest core. Kernels often leave out the code for edges and for order that their own shapes
// don't need, so equal shares count as less work, and a tie goes to a single column of fixed blocks, or else to whole
// rows.
inline void ChooseCores(const Problem& problem, TCubeTiling& tiling) {
    double least = -1;
    for (int64_t kCores = 1; kCores <= (problem.splitsK ? problem.cores : 1); ++kCores) {
        for (int64_t nCores = 1; nCores * kCores <= problem.cores; ++nCores) {
            const int64_t m = Share(problem.m, problem.unitM, problem.cores / (nCores * kCores));
            const int64_t n = Share(problem.n, problem.unitN, nCores);
            const int64_t k = Share(problem.k, problem.unitK, kCores);
            const int64_t tasks =
                Parts(problem.m.size, m) * Parts(problem.n.size, n) * (problem.splitsK ? Parts(problem.k.size, k) : 1);
            const double work =
                Parts(tasks, problem.cores) * Cost(problem.m, m) * Cost(problem.n, n) * Cost(problem.k, k);
            if (least >= 0 && (work > least || (work == least && n != problem.n.base))) continue;
            least = work;
            tiling.singleCoreM = static_cast<int32_t>(m);
            tiling.singleCoreN = static_cast<int32_t>(n);
            tiling.singleCoreK = static_cast<int32_t>(k);
            tiling.usedCoreNum = static_cast<int32_t>(std::min(tasks, problem.cores));
        }
    }
}

// A part that divides `size`, if one comes within half of `most`.
inline int64_t EvenPart(int64_t size, int64_t unit, int64_t most) {
    for (int64_t part = most / unit * unit; part > 0 && 2 * part >= most; part -= unit) {
        if (size % part == 0) return part;
    }
    return most;
}

inline int64_t FirstBase(const Axis& axis, int64_t single, int64_t unit, int64_t usual) {
    if (axis.base > 0) return axis.base;
    if (axis.preferredBase > 0) usual = axis.preferredBase;
    const int64_t wanted = std::max(axis.maxBase > 0 ? std::min(usual, axis.maxBase) : usual, axis.minBase);
    const int64_t part = axis.preferredBase > 0 ? wanted : std::max(EvenPart(single, unit, wanted), axis.minBase);
    return RoundUp(single <= wanted ? single : part, unit);
}

// Null, or why no base block fits.
inline const char* ChooseBlocks(const Problem& problem, TCubeTiling& tiling) {
    const Capacities& room = problem.room;
    int64_t m = FirstBase(problem.m, tiling.singleCoreM, problem.unitM, 128);
    int64_t n = FirstBase(problem.n, tiling.singleCoreN, problem.unitN, 256);
    const int64_t row = std::max(kFractal, 256 / problem.aBits);
    if (m > RoundUp(tiling.singleCoreM, row) || n > RoundUp(tiling.singleCoreN, row)) {
        return "baseM or baseN is larger than a core's share, rounded up to whole fractals";
    }
    const auto biasBytes = [&] { return problem.hasBias ? n * kAccumulatorBytes : 0; };
    const auto longestK = [&](int64_t buffers) {
        const int64_t inL0 = std::min(room.l0a * 8 / (m * problem.aBits), room.l0b * 8 / (n * problem.bBits));
        const int64_t inL1 =
            (room.l1 - biasBytes()) * 8 / (m * problem.aBits + n * problem.bBits + ScaleBytes(problem, 8 * (m + n)));
        return std::min(inL0, inL1) / buffers / problem.unitK * problem.unitK;
    };
    const auto fits = [&] {
        return m * n * kAccumulatorBytes <= room.l0c && biasBytes() <= room.bias && longestK(1) > 0;
    };
    // A result in UB is the kernel's to place, so CANN never fails for want of room there.
    while (!fits() || (problem.outputInUb && m * n * problem.cBits / 8 > room.ub)) {
        const bool shrinksM = problem.m.base <= 0 && m > problem.unitM;
        const bool shrinksN = problem.n.base <= 0 && n > problem.unitN;
        if (!shrinksM && !shrinksN && fits()) break;
        if (!shrinksM && !shrinksN) return "a base block does not fit in L0, L1 or the bias buffer";
        if (shrinksN && (n >= m || !shrinksM)) {
            n = RoundUp(n / 2, problem.unitN);
        } else {
            m = RoundUp(m / 2, problem.unitM);
        }
    }
    const int64_t longest = longestK(kDoubleBuffer) > 0 ? longestK(kDoubleBuffer) : longestK(1);
    Axis depth = problem.k;
    depth.preferredBase = std::min(depth.preferredBase, longest);
    // CANN takes no notice of a fixed baseK, so here it is only a wish.
    if (depth.base > longestK(1)) depth.base = -1;
    const int64_t k = FirstBase(depth, tiling.singleCoreK, problem.unitK, longest);
    if (k > RoundUp(longestK(1), problem.unitK)) return "baseK does not fit in L0A, L0B or L1";
    tiling.baseM = static_cast<int32_t>(m);
    tiling.baseN = static_cast<int32_t>(n);
    tiling.baseK = static_cast<int32_t>(k);
    return nullptr;
}

inline const char* ChooseBuffering(const Problem& problem, TCubeTiling& tiling) {
    const int64_t aBytes = tiling.baseM * tiling.baseK * problem.aBits / 8;
    const int64_t bBytes = tiling.baseN * tiling.baseK * problem.bBits / 8;
    const int64_t cBytes = tiling.baseM * tiling.baseN * kAccumulatorBytes;
    const int64_t biasBytes = problem.hasBias ? tiling.baseN * kAccumulatorBytes : 0;
    const int64_t scaleBytes = ScaleBytes(problem, (tiling.baseM + tiling.baseN) * tiling.baseK);
    const int64_t fitting = (problem.room.l1 - biasBytes) / (aBytes + bBytes + scaleBytes);
    const int64_t needed = Parts(tiling.singleCoreK, tiling.baseK);
    const int64_t buffers = needed <= fitting || fitting < kDoubleBuffer ? 1 : kDoubleBuffer;
    tiling.stepM = tiling.stepN = 1;
    tiling.stepKa = tiling.stepKb = static_cast<int32_t>(std::min(needed, fitting / buffers));
    tiling.depthA1 = tiling.depthB1 = static_cast<int32_t>(tiling.stepKa * buffers);
    if (problem.threeByThree) {
        tiling.stepM = static_cast<int32_t>(Parts(tiling.singleCoreM, tiling.baseM));
        tiling.stepKa = tiling.stepKb = static_cast<int32_t>(needed);
        tiling.depthA1 = tiling.stepM * tiling.stepKa;
        tiling.depthB1 = static_cast<int32_t>(kDoubleBuffer * needed);
        if (tiling.stepM > 3 || needed > 3) return "with N_BUFFER_33, a core's part of A is at most 3 by 3 base blocks";
    }
    tiling.dbL0A = kDoubleBuffer * aBytes <= problem.room.l0a ? kDoubleBuffer : 1;
    tiling.dbL0B = kDoubleBuffer * bBytes <= problem.room.l0b ? kDoubleBuffer : 1;
    tiling.dbL0C = 1;
    tiling.shareL1Size =
        static_cast<int32_t>(tiling.depthA1 * (aBytes + scaleBytes) + tiling.depthB1 * bBytes + biasBytes);
    tiling.shareL0CSize = static_cast<int32_t>(cBytes);
    return nullptr;
}

// Null, or why there is no tiling.
inline const char* Split(const Problem& problem, TCubeTiling& tiling) {
    if (problem.m.size <= 0 || problem.n.size <= 0 || problem.k.size <= 0) {
        return "M, N and K must be positive; give them to SetShape or SetOrgShape";
    }
    ChooseCores(problem, tiling);
    const char* failure = ChooseBlocks(problem, tiling);
    return failure != nullptr ? failure : ChooseBuffering(problem, tiling);
}

}  // namespace matmul_split
}  // namespace emu
}  // namespace opsbuild
