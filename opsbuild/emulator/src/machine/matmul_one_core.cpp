// Host tests compare a tiling word for word, so the estimates here are CANN's even where they are rough.
// Lengths count fractals of 512 bytes: 16 along M and N, and 32 bytes along K.
#include "opsbuild_emu/matmul_one_core.h"

#include <optional>
#include <set>

namespace opsbuild::emu::matmul_split {
namespace {

constexpr int64_t kFractalBytes = 512;
constexpr int64_t kLongestSide = 64;

using Lengths = std::set<int64_t, std::greater<>>;

// The greatest up to `most`, or 0.
int64_t DivisorUpTo(int64_t number, int64_t most) {
    int64_t divisor = std::clamp<int64_t>(most, 0, number);
    while (divisor > 0 && number % divisor != 0) --divisor;
    return divisor;
}

// In how many ways the best part of a length from `least` to `most` can be divided again.
int64_t WaysToDivide(int64_t length, int64_t least, int64_t most) {
    int64_t best = 0;
    for (int64_t part = least; part <= most; ++part) {
        int64_t ways = 0;
        for (int64_t each = 1; each <= part && length % part == 0; ++each) ways += part % each == 0;
        best = std::max(best, ways);
    }
    return best;
}

// An awkward length, such as a prime, is planned as the next one that divides well.
int64_t Planned(int64_t length) {
    constexpr int64_t kLongest = 2048;
    const auto dividesWell = [](int64_t each) {
        const int64_t ways = WaysToDivide(each, 1, 64);
        return ways > 2 && (each <= 128 || ways + WaysToDivide(each, 65, 128) > 4);
    };
    while (length >= 16 && !dividesWell(length)) length += length < kLongest ? 1 : -1;
    return length;
}

// Two divisors of the length, and two of the power of two below it. Of each pair, one is above `aim` if allowed.
Lengths Near(int64_t length, int64_t aim, int64_t most, int64_t mostOfPower) {
    int64_t power = 1;
    while (power < 4096 && 2 * power <= length) power *= 2;
    Lengths found;
    for (const auto& [number, limit] : {std::pair{length, most}, std::pair{power, mostOfPower}}) {
        int64_t above = aim + 1;
        while (above <= limit && number % above != 0) ++above;
        const int64_t below = DivisorUpTo(number, aim);
        found.insert({below, above <= limit ? above : DivisorUpTo(number, below - 1)});
    }
    found.erase(0);
    return found;
}

// A with M, or B with N.
struct Side {
    int64_t length;
    int64_t fixedBase;  // Or 0.
    int64_t longestBase;
    int64_t l0Bytes;
    int64_t l0Buffers;
    int64_t kUnit;  // Floats that are transposed on their way take two fractals at a time.
};

struct Block {
    int64_t m, n, k;
    int64_t loads;  // Of rows and columns into L0, for the whole product.

    int64_t Cycles() const { return m * n * k; }
    int64_t LoadInstructions() const { return (n != 1 ? k : 1) + (k != 1 ? m : 1); }
    bool HidesLoading() const { return std::max<int64_t>(6, 2 * m * k) + std::max<int64_t>(6, 4 * n * k) < Cycles(); }

    bool Beats(const Block& other) const {
        if (HidesLoading() != other.HidesLoading()) return HidesLoading();
        if (loads != other.loads) return loads < other.loads;
        if (Cycles() == other.Cycles()) return LoadInstructions() < other.LoadInstructions();
        return Cycles() > other.Cycles() && Cycles() * m * n >= other.Cycles() * other.m * other.n;
    }
};

struct Product {
    Product(const Problem& problem, const Operands& given)
        : room(problem.room),
          operands(given),
          isFloat(problem.aBits == 32),
          row(256 / problem.aBits),
          biasBytes(problem.hasBias ? given.biasBits / 8 : 0),
          k(Planned(Parts(problem.k.size, row))),
          a(SideOf(problem.m, room.l0a, given.transposesA)),
          b(SideOf(problem.n, room.l0b, given.transposesA || !given.transposesB)) {
        if (problem.hasBias && given.isAscend910b) b.longestBase = room.bias / (kFractal * kAccumulatorBytes);
    }

    Side SideOf(const Axis& axis, int64_t l0, bool turns) const {
        const int64_t fixed = std::max<int64_t>(axis.base, 0) / kFractal;
        const int64_t buffers = kDoubleBuffer * fixed * kFractalBytes > l0 ? 1 : kDoubleBuffer;
        return {Planned(Parts(axis.size, kFractal)), fixed, INT32_MAX, l0, buffers, isFloat && turns ? 2 : 1};
    }
    int64_t BiasInL1(int64_t n) const { return operands.isAscend910b ? n * kFractal * biasBytes : 0; }

    Capacities room;
    Operands operands;
    bool isFloat;
    int64_t row, biasBytes, k;
    Side a, b;
};

class BlockSearch : Product {
public:
    explicit BlockSearch(const Product& product) : Product(product) {
        if (biasBytes != 0) b.longestBase = std::min(b.longestBase, kLongestSide);
        Try(b, a);
        if (!best) Try(a, b);
    }

    std::optional<Block> best;

private:
    int64_t InL0(const Side& side) const { return std::min(room.l1, side.l0Bytes / side.l0Buffers) / kFractalBytes; }

    static Lengths Bases(const Side& side, int64_t aim, int64_t most) {
        if (side.fixedBase != 0) return {side.fixedBase};
        most = std::min(most, side.longestBase);
        return Near(side.length, std::min(aim, most), most, most);
    }

    // The first side aims at a square block in L0C, and the second fills what is left.
    void Try(const Side& first, const Side& second) {
        constexpr int64_t kSquare = 11;
        const int64_t inL0C = room.l0c / (kFractal * kFractal * kAccumulatorBytes);
        for (const int64_t one : Bases(first, kSquare, kLongestSide)) {
            if (one > std::min({inL0C, InL0(first), first.length, first.longestBase})) continue;
            const int64_t left = std::min(inL0C / one, InL0(second));
            for (const int64_t other : Bases(second, left, left)) {
                if (other > std::min({left, InL0(first), second.length, second.longestBase})) continue;
                const int64_t deepest = std::min(InL0(first) / one, InL0(second) / other);
                for (const int64_t depth : Near(k, deepest, deepest, kLongestSide)) {
                    if (depth <= deepest) Weigh(&first == &a ? one : other, &first == &a ? other : one, depth);
                }
            }
        }
    }

    void Weigh(int64_t m, int64_t n, int64_t depth) {
        const bool turnsA = operands.aInFractals && operands.transposesA;
        if (isFloat && (turnsA || (operands.bInFractals && !operands.transposesB))) {
            depth = std::max<int64_t>(depth, 2);
            if (depth % 2 != 0) return;
        }
        const auto fits = [&](const Side& side, int64_t base) {
            return !isFloat || kDoubleBuffer * base * RoundUp(depth, side.kUnit) * kFractalBytes <= side.l0Bytes;
        };
        const bool isNarrow = b.fixedBase == 0 && n < row && b.length >= row;
        if (isNarrow || !fits(a, m) || !fits(b, n) || (m + n) * depth * kFractalBytes + BiasInL1(n) > room.l1) return;
        const Block block{m, n, depth, Loads(m, n, depth)};
        if (!best || block.Beats(*best)) best = block;
    }

    int64_t Loads(int64_t m, int64_t n, int64_t depth) const {
        const auto stays = [&](const Side& side) { return side.length * k * kFractalBytes <= side.l0Bytes; };
        if (stays(a) || stays(b)) return a.length + b.length;
        const int64_t ofA = Parts(b.length, n) * a.length, ofB = Parts(a.length, m) * b.length;
        return depth >= k ? std::min(ofA + b.length, ofB + a.length) : ofA + ofB;
    }
};

// How much of A or B is in L1 at a time.
struct Cached {
    int64_t length, base, kUnit;
    int64_t mostStepsK;
    int64_t depth, steps = 1, buffers = 1;

    int64_t Blocks() const { return Parts(length, base); }
    int64_t Passes() const { return Parts(length, steps * base); }
    int64_t BytesPerDepth() const { return steps * base * buffers * kFractalBytes; }
    int64_t Bytes() const { return RoundUp(depth, kUnit) * BytesPerDepth(); }
    int64_t DeepestIn(int64_t bytes) const { return bytes / BytesPerDepth() / kUnit * kUnit; }
};

struct Caching {
    Cached a, b;
    int64_t loads = 0;

    bool IsNoWorseThan(const Caching& other) const {
        return loads != other.loads ? loads < other.loads : a.steps + b.steps >= other.a.steps + other.b.steps;
    }
};

class CachingSearch : Product {
public:
    CachingSearch(const Product& product, const Block& block) : Product(product), block_(block) {}

    Caching Best() const {
        Caching best = Streaming();
        for (const auto& other : {Keeping(&Caching::a), Keeping(&Caching::b), KeepingBoth()}) {
            if (other && other->IsNoWorseThan(best)) best = *other;
        }
        return best;
    }

private:
    using Which = Cached Caching::*;
    static Which Other(Which one) { return one == &Caching::a ? &Caching::b : &Caching::a; }

    Caching OneBlockEach() const {
        constexpr int64_t kWorthALoad = 32;
        const auto cached = [&](const Side& side, int64_t base) {
            const int64_t steps = Parts(Parts(kWorthALoad, base), block_.k);
            return Cached{side.length, base, side.kUnit, std::max(kWorthALoad / block_.LoadInstructions(), steps),
                          block_.k};
        };
        return {cached(a, block_.m), cached(b, block_.n)};
    }

    int64_t Bias(const Caching& plan) const { return plan.b.steps * block_.n * plan.b.buffers * kFractal * biasBytes; }
    bool Fits(const Caching& plan) const {
        return (plan.a.Bytes() + plan.b.Bytes()) * (isFloat ? 2 : 1) + Bias(plan) <= room.l1;
    }
    // A depth of whole blocks that divides K.
    int64_t Even(int64_t depth, int64_t mostSteps, int64_t leastSteps) const {
        const int64_t steps = std::max(std::min(std::min(depth, k) / block_.k, mostSteps), leastSteps);
        return DivisorUpTo(Parts(k, block_.k), steps) * block_.k;
    }
    void Keep(Cached& side) const { side.depth = RoundUp(k, block_.k), side.steps = side.Blocks(); }

    std::optional<Caching> KeepingBoth() const {
        Caching plan = OneBlockEach();
        Keep(plan.a), Keep(plan.b);
        plan.loads = a.length + b.length;
        return Fits(plan) ? std::optional(plan) : std::nullopt;
    }

    std::optional<Caching> Keeping(Which which) const {
        Caching plan = OneBlockEach();
        Cached &kept = plan.*which, &passing = plan.*Other(which);
        const bool keepsA = which == &Caching::a;
        Keep(kept);
        if (!Fits(plan)) return std::nullopt;
        passing.buffers = kDoubleBuffer;
        if (!Fits(plan)) passing.buffers = 1;
        const int64_t left = room.l1 - kept.Bytes();
        passing.depth = Even(passing.DeepestIn(left - Bias(plan)), passing.mostStepsK, 0);
        if (passing.depth == k) {
            const int64_t bias = biasBytes != 0 ? block_.n * kFractalBytes : 0;
            const int64_t steps = keepsA ? left / (passing.Bytes() + bias) : (left - Bias(plan)) / passing.Bytes();
            passing.steps = DivisorUpTo(passing.Blocks(), steps);
            const int64_t spare = passing.steps * passing.base - passing.length;
            if (spare == 0 || (spare > 0 && !keepsA)) passing.buffers = 1;
        }
        if (passing.depth == 0 || passing.steps == 0) return std::nullopt;
        plan.loads = kept.length + (passing.depth == k ? 1 : kept.Blocks()) * passing.length;
        return plan;
    }

    Caching Streaming() const {
        Caching plan = OneBlockEach();
        const auto buffer = [&](int64_t depthOfB) {
            plan.a.buffers = plan.b.buffers = kDoubleBuffer, plan.b.depth = depthOfB;
            if (!Fits(plan)) plan.b.buffers = 1;
            if (!Fits(plan)) plan.a.buffers = 1;
        };
        buffer(2);
        plan.b.depth = k;
        if (a.length != block_.m && k > block_.k && !Fits(plan)) buffer(block_.k);
        plan.b.depth = block_.k;
        if (block_.k != k) Deepen(plan);
        return Widened(plan);
    }

    // An operand whose rows run along K gains most from depth.
    void Deepen(Caching& plan) const {
        if (operands.transposesA && !operands.transposesB) {
            DeepenAlike(plan);
        } else {
            const bool aIsFirst = !operands.transposesB || (!operands.transposesA && block_.m > block_.n);
            Cached &first = aIsFirst ? plan.a : plan.b, &second = aIsFirst ? plan.b : plan.a;
            const bool isPadded = isFloat && (aIsFirst || operands.transposesA);
            const int64_t perDepth = second.BytesPerDepth() * (isPadded ? RoundUp(block_.k, 2) : 1);
            const int64_t free = room.l1 - Bias(plan);
            first.depth = Even((free - block_.k * perDepth) / first.BytesPerDepth(), INT32_MAX, 1);
            second.depth = Even((free - first.depth * first.BytesPerDepth()) / perDepth, second.mostStepsK, 1);
        }
        const int64_t shorter = std::min(plan.a.depth, plan.b.depth);
        int64_t& longer = plan.a.depth > shorter ? plan.a.depth : plan.b.depth;
        if (longer == shorter || longer % shorter == 0) return;
        while (longer != shorter && (longer % shorter != 0 || k % longer != 0)) --longer;
    }

    void DeepenAlike(Caching& plan) const {
        const int64_t free = room.l1 - Bias(plan);
        plan.b.depth = k;
        if (Fits(plan)) {
            plan.a.depth = Even(plan.a.DeepestIn(free - plan.b.Bytes()), plan.a.mostStepsK, 1);
            return;
        }
        const int64_t deepest = free / (plan.a.BytesPerDepth() + plan.b.BytesPerDepth());
        plan.a.depth = plan.b.depth = std::min(deepest / block_.k * block_.k, k);
        const int64_t depth = plan.a.depth - (plan.a.Bytes() + plan.b.Bytes() > free);
        plan.a.depth = plan.b.depth = Even(depth, std::max(plan.a.mostStepsK, plan.b.mostStepsK), 0);
    }

    // Only an operand that has all of K in L1 may hold several blocks along M or N.
    Caching Widened(const Caching& plan) const {
        if (plan.a.depth == 0) return {plan.a, plan.b, INT32_MAX};
        const int64_t biasHalves = biasBytes / 2 * block_.n * kFractal;
        const int64_t bias = biasHalves * 2 * plan.b.buffers;
        const auto stepsOfA = [&](int64_t taken) {
            return DivisorUpTo(plan.a.Blocks(), std::max<int64_t>((room.l1 - taken) / plan.a.Bytes(), 1));
        };
        const auto stepsOfB = [&](int64_t taken) {
            const int64_t steps = (room.l1 - taken - bias) / (plan.b.Bytes() + biasHalves * 32);
            return DivisorUpTo(plan.b.Blocks(), std::max<int64_t>(steps, 1));
        };
        Caching byRows = plan, byColumns = plan;
        byRows.a.steps = stepsOfA(plan.b.Bytes() + bias);
        byRows.b.steps = stepsOfB(byRows.a.Bytes());
        byRows.loads = a.length + b.length * byRows.a.Passes();
        byColumns.b.steps = stepsOfB(plan.a.Bytes());
        byColumns.a.steps = stepsOfA(RoundUp(k, b.kUnit) * byColumns.b.BytesPerDepth() + bias * byColumns.b.steps);
        byColumns.loads = b.length + a.length * byColumns.b.Passes();

        const bool aHasAll = plan.a.depth >= k, bHasAll = plan.b.depth >= k;
        if (aHasAll && bHasAll) return byRows.loads < byColumns.loads ? byRows : byColumns;
        if (aHasAll) return {byRows.a, plan.b, byRows.loads};
        if (bHasAll) return {plan.a, byColumns.b, byColumns.loads};
        return {plan.a, plan.b, a.length * byRows.b.Passes() + b.length * byRows.a.Passes()};
    }

    Block block_;
};

// 1 runs along N first, which suits an A that stays in L1.
int32_t OrderOf(const Problem& problem, const Caching& plan, int64_t row) {
    const int64_t m = problem.m.size, n = problem.n.size;
    const bool aHasAll = plan.a.depth * row >= problem.k.size, bHasAll = plan.b.depth * row >= problem.k.size;
    if (!aHasAll || !bHasAll) return aHasAll;
    const auto passes = [](int64_t size, const Cached& side) { return Parts(size, side.steps * side.base * kFractal); };
    return m + n * passes(m, plan.a) < n + m * passes(n, plan.b);
}

// B's floats are padded to 16 along K in L1, so fewer of its blocks may fit.
void AllowForPadding(const Product& product, int64_t buffersOfB, TCubeTiling& t) {
    const int64_t padded = RoundUp(t.baseK, kFractal);
    const int64_t ofA = int64_t{t.depthA1} * t.baseM * (product.operands.transposesA ? padded : t.baseK);
    if (product.operands.isAscend910b && (ofA + t.depthB1 * t.baseN * padded) * 4 > product.room.l1) {
        t.depthB1 = std::max<int64_t>(t.depthB1 * t.baseK / padded, 1);
        t.stepN = std::min(t.stepN, t.depthB1);
    }
    if (t.baseK == product.row) t.stepKb = 1, t.depthB1 = t.stepN * buffersOfB;
}

}  // namespace

const char* SplitForOneCore(const Problem& problem, const Operands& operands, TCubeTiling& t) {
    const Product product(problem, operands);
    const std::optional<Block> block = BlockSearch(product).best;
    if (!block) return "no base block fits in L0, L1, the bias buffer and the product itself";
    const Caching plan = CachingSearch(product, *block).Best();
    if (plan.a.depth == 0) return "a base block does not fit in L1";
    t.usedCoreNum = 1;
    t.singleCoreM = problem.m.size, t.singleCoreN = problem.n.size, t.singleCoreK = problem.k.size;
    t.baseM = block->m * kFractal, t.baseN = block->n * kFractal, t.baseK = block->k * product.row;
    t.stepM = plan.a.steps, t.stepKa = Parts(plan.a.depth, block->k);
    t.stepN = plan.b.steps, t.stepKb = Parts(plan.b.depth, block->k);
    t.depthA1 = t.stepM * t.stepKa * plan.a.buffers, t.depthB1 = t.stepN * t.stepKb * plan.b.buffers;
    if (product.isFloat) AllowForPadding(product, plan.b.buffers, t);
    if (!problem.hasOrder) t.iterateOrder = OrderOf(problem, plan, product.row);
    t.dbL0A = product.a.l0Buffers, t.dbL0B = product.b.l0Buffers, t.dbL0C = 1;
    t.shareL1Size = (t.depthA1 * block->m + t.depthB1 * block->n) * block->k * kFractalBytes;
    t.shareL1Size += product.BiasInL1(block->n);
    t.shareL0CSize = t.baseM * t.baseN * kAccumulatorBytes;
    return t.shareL1Size > problem.room.l1 ? "the blocks that it would cache do not fit in L1" : nullptr;
}

}  // namespace opsbuild::emu::matmul_split
