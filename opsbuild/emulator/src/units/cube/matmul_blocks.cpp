#include "units/cube/matmul_blocks.h"

#include <string.h>

#include <algorithm>

#include "machine/core.h"
#include "opsbuild_emu/spec/apis/cube.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "units/cube/matmul_limits.h"
#include "units/cube/matmul_scales.h"
#include "units/cube/unit_flags.h"

namespace opsbuild::emu::cube {
namespace {

// Every core has its own panels, so a huge product keeps only the latest.
constexpr size_t kMostPanelFloats = 2 << 20;

Range PartOf(int64_t index, int64_t base, int64_t size) { return {index * base, std::min(base, size - index * base)}; }

class AtomicMode {
public:
    AtomicMode(uint8_t mode, DType type) : active_(mode != 0) {
        if (mode > static_cast<int>(Atomic::kMin)) Unsupported("Matmul", "with an enAtomic above 3");
        if (active_) ThisCore().registers.atomic = static_cast<Atomic>(mode), ThisCore().registers.atomicType = type;
        // A vector core's own mode does not reach the cube core, which does the writing.
        if (!active_ && !ThisCore().cube) ThisCore().registers.atomic = Atomic::kNone;
    }
    ~AtomicMode() {
        Registers& registers = ThisCore().registers;
        registers.atomic = active_ && ThisCore().cube ? Atomic::kNone : mode_;
        registers.atomicType = type_;
    }

private:
    const Atomic mode_ = ThisCore().registers.atomic;
    const DType type_ = ThisCore().registers.atomicType;
    const bool active_;
};

int64_t StripWidth(const MatmulKind& kind) {
    if (kind.c.format != CubeFormat::NZ) return 0;
    return kind.constants.cfg.isEnableChannelSplit ? kStrip / 2 : std::max(kStrip, RowElements(kind.c.type));
}

int64_t PaddedColumns(const MatmulKind& kind, int64_t columns) {
    if (kind.c.format == CubeFormat::NZ) return RoundUp(columns, std::min(kStrip, StripWidth(kind)));
    return kind.c.format == CubeFormat::ND_ALIGN ? RoundUp(columns, RowElements(kind.c.type)) : columns;
}

}  // namespace

void MatmulMemory::ForgetPanels() {
    for (int side = 0; side < 2; ++side) panels[side].clear(), panelFloats[side] = 0;
}

// Otherwise one core's part lies inside the whole matrix.
static bool HoldsOwnPart(const MatmulInput& input) {
    return input.at.memory == Memory::kL1 || (input.at.memory == Memory::kUb && !CurrentArch().reachesCubeThroughGm);
}

BlockProduct::BlockProduct(const Api& api, const MatmulState& state, MatmulMemory& memory)
    : api_(api), state_(state), kind_(*state.kind), memory_(memory) {
    CheckTiling(api, state);
    CheckOperands(api, state);
    rows_ = Parts(std::max(state.m, 0), state.tiling.baseM);
    columns_ = Parts(std::max(state.n, 0), state.tiling.baseN);
    depths_ = state.k <= 0 ? 0 : kind_.constants.cfg.isPartialOutput ? Parts(state.k, state.tiling.baseK) : 1;
    const bool ownA = HoldsOwnPart(state.a), ownB = HoldsOwnPart(state.b);
    const int64_t m = ownA ? state.m : state.orgM, ka = ownA ? state.k : state.orgKa;
    const int64_t n = ownB ? state.n : state.orgN, kb = ownB ? state.k : state.orgKb;
    a = state.a.transposed ? Locate(state.a, kind_.a, ka, m) : Locate(state.a, kind_.a, m, ka);
    b = state.b.transposed ? Locate(state.b, kind_.b, n, kb) : Locate(state.b, kind_.b, kb, n);
    bias = Locate(state.bias, kind_.bias, 1, 0);
    bias.fractal = false;
}

Stored BlockProduct::Locate(const MatmulInput& input, const MatrixKind& kind, int64_t rows, int64_t columns) const {
    const bool inL1 = input.at.memory == Memory::kL1 && kind.format != CubeFormat::VECTOR;
    const bool fractal = kind.format == CubeFormat::NZ || inL1;
    const bool kDownRows = (&input == &state_.b) != input.transposed;
    const int64_t unit = inL1 && kDownRows ? std::max(kStrip, RowElements(kind.type)) : kStrip;
    const int64_t pitch = HoldsOwnPart(input) && !inL1 ? RoundUp(columns, RowElements(kind.type)) : columns;
    return {input.at, SnapshotOf(input), kind.type, fractal, fractal ? RoundUp(rows, unit) : pitch, 0};
}

const Snapshot* BlockProduct::SnapshotOf(const MatmulInput& input) const {
    return input.snapshot < 0 ? nullptr : &memory_.snapshots[input.snapshot];
}

Block BlockProduct::At(int64_t index) const {
    const IterateOrder order = kind_.constants.cfg.iterateOrder;
    const bool mFirst = order == IterateOrder::UNDEF ? state_.tiling.iterateOrder == 0 : order == IterateOrder::ORDER_M;
    // The other axis moves in groups of stepN or stepM blocks, and fastest within a group.
    const int64_t along = mFirst ? rows_ : columns_;
    const int64_t across = mFirst ? columns_ : rows_;
    const int64_t step = std::max(1, mFirst ? state_.tiling.stepN : state_.tiling.stepM);
    const int64_t depth = index % depths_;
    const int64_t group = index / depths_ / (along * step);
    const int64_t within = index / depths_ % (along * step);
    const int64_t width = std::min(step, across - group * step);
    const int64_t row = mFirst ? within / width : group * step + within % width;
    const int64_t column = mFirst ? group * step + within % width : within / width;
    return {row,
            column,
            depth,
            PartOf(row, state_.tiling.baseM, state_.m),
            PartOf(column, state_.tiling.baseN, state_.n),
            PartOf(depth, depths_ == 1 ? state_.k : state_.tiling.baseK, state_.k)};
}

bool BlockProduct::Wanted(const Block& block) const {
    if (kind_.triangle == Triangle::kWhole) return true;
    return kind_.triangle == Triangle::kUpper ? block.row <= block.column : block.row >= block.column;
}

const Factor& BlockProduct::Panel(bool isB, const Block& block) {
    auto& panels = memory_.panels[isB];
    const int64_t key = (isB ? block.column : block.row) * depths_ + block.depth;
    if (panels.count(key) == 0) {
        if (memory_.panelFloats[isB] > kMostPanelFloats) {
            memory_.panelFloats[isB] -= panels.rbegin()->second.values.size();
            panels.erase(panels.rbegin()->first);
        }
        panels[key] = ReadPanel(api_, state_, isB, isB ? b : a, isB ? block.n : block.m, block.k);
        if (kind_.scaled) {
            const Snapshot* scales = SnapshotOf(isB ? state_.scaleB : state_.scaleA);
            ScalePanel(api_, state_, isB, scales, isB ? block.n : block.m, block.k, panels[key]);
        }
        memory_.panelFloats[isB] += panels[key].values.size();
    }
    return panels[key];
}

std::vector<uint32_t> BlockProduct::ReadBias(const Block& block, Flaws& flaws) const {
    const Range columns = block.n;
    std::vector<Tainted> tainted;
    std::vector<uint32_t> row(RoundUp(columns.count, kStrip));
    const int64_t size = BitsOf(bias.type) / 8;
    {
        Instruction instruction(api_, ReadingPipe(bias.at));
        Convert(row.data(), SumsIntegers(a.type) ? DType::kInt32 : DType::kFloat,
                bias.Bytes(instruction, (bias.start + columns.first) * size, columns.count * size, tainted), bias.type,
                columns.count);
    }
    AddFlawsOfColumns(flaws, tainted, 8 * size, block.m.count);
    Order(ReadingPipe(bias.at), Pipe::kCube);
    return row;
}

std::vector<uint64_t> BlockProduct::ReadQuantisers(const Block& block, Flaws& flaws) const {
    const Range columns = block.n;
    const bool given = state_.hasQuantScalar || state_.quantVector.given;
    if (!NeedsQuantiser(SumsIntegers(a.type), kind_.c.type) && !(given && IsSmallFloat(a.type))) return {};
    if (!given) {
        Report(rules::kMatmul, "Call SetQuantScalar or SetQuantVector first.",
               "%s cannot make %s from %s without a scale", api_.name, NameOf(kind_.c.type), NameOf(a.type));
    }
    std::vector<uint64_t> quantisers(RoundUp(columns.count, 2 * kStrip), state_.quantScalar);
    if (state_.quantVector.given) {
        const Stored vector = Locate(state_.quantVector, kind_.bias, 1, 0);
        Instruction instruction(api_, ReadingPipe(vector.at));
        const int64_t bytes = columns.count * sizeof(uint64_t);
        std::vector<Tainted> tainted;
        memcpy(quantisers.data(), vector.Bytes(instruction, columns.first * sizeof(uint64_t), bytes, tainted), bytes);
        AddFlawsOfColumns(flaws, tainted, 64, block.m.count);
    }
    CheckQuantisers(api_.name, quantisers.data(), columns.count);
    Order(ReadingPipe(state_.quantVector.at), Pipe::kFixpipe);
    return quantisers;
}

Sums BlockProduct::OwnSums(const Block& block) const {
    const int64_t rows = RoundUp(block.m.count, kStrip);
    const size_t bytes = rows * RoundUp(block.n.count, 2 * kStrip) * sizeof(float);
    if (memory_.sums.size() < bytes) memory_.sums.resize(bytes);
    return {memory_.sums.data(), rows, SumsIntegers(a.type)};
}

void BlockProduct::Compute(const Block& block, bool accumulates, const Operand* accumulator) {
    if (!Wanted(block)) return;
    if (accumulates && accumulator == nullptr && (rows_ * columns_ > 1 || memory_.sums.empty())) {
        Report(rules::kMatmulCombination, "Make C one base block, and compute its first part without enPartialSum.",
               "%s has enPartialSum, and L0C holds no earlier sums of this block", api_.name);
    }
    const Factor& left = Panel(false, block);
    const Factor& right = Panel(true, block);
    Flaws& flaws = memory_.flaws;
    if (!accumulates || accumulator != nullptr) flaws.clear();
    const bool biased = state_.bias.given && !accumulates && block.depth == 0;
    const std::vector<uint32_t> biasRow = biased ? ReadBias(block, flaws) : std::vector<uint32_t>();
    Instruction instruction(api_, Pipe::kCube);
    instruction.multiplyAdds = block.m.count * block.n.count * block.k.count / (kind_.halves == Halves::kNone ? 1 : 2);
    Sums sums = OwnSums(block);
    if (accumulator != nullptr) {
        Validate(apis::kMmad, Dst(*accumulator));
        ForgetUnitFlags();
        const size_t bytes = sums.stripRows * Parts(block.n.count, kStrip) * kStripRowBytes;
        const Span old = accumulates ? instruction.Read(*accumulator, 0, bytes) : Span{};
        sums.data = instruction.Write(*accumulator, 0, bytes, {&old, accumulates, bytes});
    }
    if (!accumulates) {
        StartSums(sums, sums.stripRows, RoundUp(block.n.count, accumulator != nullptr ? kStrip : 2 * kStrip), nullptr);
    }
    if (biased) StartSums(sums, block.m.count, block.n.count, biasRow.data());
    MultiplyAdd(sums, left.values.data(), right.values.data(), block.m.count, block.n.count, block.k.count);
    AddFlawsOfProduct(flaws, left, right, block.m.count, block.n.count, block.k.count, sums.integers);
    if (accumulator != nullptr) PassOnFlaws(flaws, sums, block.n.count);
}

int64_t BlockProduct::StoredBytes(const Block& block) const {
    const int64_t rows = kind_.c.format == CubeFormat::NZ ? RoundUp(block.m.count, kStrip) : block.m.count;
    return rows * PaddedColumns(kind_, block.n.count) * BitsOf(kind_.c.type) / 8;
}

Drain BlockProduct::Aim(const Block& block, const Destination& destination) const {
    const int64_t size = BitsOf(kind_.c.type) / 8;
    const int64_t strip = StripWidth(kind_);
    Drain drain{destination.to, kind_.c.type, block.m.count, PaddedColumns(kind_, block.n.count), strip, 0};
    const int64_t partsOfM = kind_.halves == Halves::kM ? 2 : 1, partsOfN = kind_.halves == Halves::kN ? 2 : 1;
    if (partsOfN == 2 && drain.columns % (2 * kStrip) != 0) {
        Report(rules::kMatmulCombination, "Make N a multiple of 32.", "%s cannot halve %lld columns", api_.name,
               static_cast<long long>(drain.columns));
    }
    if (partsOfM == 2 && strip != 0) Unsupported(api_.name, "with halves of a C in NZ");
    drain.rows = Parts(drain.rows, partsOfM), drain.columns /= partsOfN;
    drain.byColumns = kind_.c.ByColumns();
    if (drain.byColumns) {
        drain.pitch = (destination.sequential ? block.m.count : state_.orgM) * size;
        if (!destination.sequential) drain.to = Advanced(drain.to, block.n.first * drain.pitch + block.m.first * size);
    } else if (destination.sequential) {
        drain.pitch = (strip == 0 ? drain.columns : RoundUp(block.m.count, kStrip) * strip) * size;
    } else if (strip == 0) {
        const int64_t columns = state_.orgKc != 0 ? state_.orgKc : state_.orgN;
        drain.pitch = (destination.pitch != 0 ? destination.pitch : PaddedColumns(kind_, columns)) * size / partsOfN;
        drain.to = Advanced(drain.to, block.m.first / partsOfM * drain.pitch + block.n.first * size);
    } else {
        const int64_t rows = strip < kStrip ? RoundUp(state_.orgM, kStrip) : state_.orgM;
        drain.pitch = rows * strip * size;
        drain.to = Advanced(drain.to, (block.n.first * rows + block.m.first * strip) * size);
    }
    if (strip == kStrip / 2) drain.rows = RoundUp(drain.rows, kStrip);
    if (drain.to.memory == Memory::kUb && !CurrentArch().reachesCubeThroughGm && drain.rows > 1 &&
        drain.pitch % kBlockBytes != 0) {
        Report(rules::kMatmulCombination, "Give C CubeFormat::ND_ALIGN.",
               "%s writes rows of %lld bytes straight to UB, which takes multiples of 32", api_.name,
               static_cast<long long>(drain.pitch));
    }
    return drain;
}

void BlockProduct::Store(const Block& block, const Destination& destination) {
    if (!Wanted(block)) return;
    Drain drain = Aim(block, destination);
    Flaws flaws = memory_.flaws;
    const std::vector<uint64_t> quantisers = ReadQuantisers(block, flaws);
    drain.saturates = ThisCore().cube ? ThisCore().registers.saturates : state_.cubeSaturates;
    drain.quantisers = quantisers.empty() ? nullptr : quantisers.data();
    drain.relu = kind_.constants.cfg.enableRelu;
    Order(Pipe::kCube, Pipe::kFixpipe);
    const AtomicMode mode(destination.atomic, kind_.c.type);
    if (kind_.copyC != nullptr && drain.to.memory == Memory::kGlobal) {
        const int64_t unit = drain.stripWidth == 0 ? BitsOf(drain.type) / 8 : kBlockBytes;
        return StoreThroughCallback(block, drain.to.data, drain.pitch / unit);
    }
    Sums sums = OwnSums(block);
    if (kind_.halves != Halves::kNone && ThisCore().subBlock == 1) {
        const bool alongM = kind_.halves == Halves::kM;
        sums.data = alongM ? sums.At(drain.rows, 0) : sums.At(0, drain.columns / kStrip);
        for (Flaw& flaw : flaws) alongM ? flaw.rows.first -= drain.rows : flaw.columns.first -= drain.columns;
    }
    Instruction instruction(api_, Pipe::kFixpipe);
    DrainSums(instruction, sums, drain, flaws);
}

void BlockProduct::StoreThroughCallback(const Block& block, uint8_t* to, int64_t pitch) const {
    if (state_.quantVector.given) Unsupported("MatmulCallBackFunc", "with both DataCopyOut and SetQuantVector");
    const OnCubeCore onCube;
    const Sums sums = OwnSums(block);
    BlockCopy copy{};
    copy.cBurstNum = Parts(block.n.count, kStrip);
    copy.burstLen = block.m.count * kStripRowBytes / kBlockBytes;
    copy.dstStride = pitch;
    copy.oriNSize = StripWidth(kind_) == 0 ? block.n.count : 0;
    copy.quantScalar = state_.quantScalar;
    copy.curM = block.row;
    copy.curN = block.column;
    const uint32_t bytes = copy.cBurstNum * sums.stripRows * kStripRowBytes;
    Order(Pipe::kFixpipe, Pipe::kCube);
    uint8_t* l0c = ThisCore().base[static_cast<int>(Memory::kL0c)];
    Instruction(api_, Pipe::kCube).Store({l0c, Memory::kL0c}, 0, sums.data, bytes);
    PassOnFlaws(memory_.flaws, {l0c, sums.stripRows, sums.integers}, block.n.count);
    ForgetUnitFlags();
    Order(Pipe::kCube, Pipe::kFixpipe);
    kind_.copyC(to, 0, bytes, copy, state_.userInfo, state_.userData);
}

}  // namespace opsbuild::emu::cube
