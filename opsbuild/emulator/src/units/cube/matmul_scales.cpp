#include "units/cube/matmul_scales.h"

#include <algorithm>

#include "opsbuild_emu/spec/rules/arguments.h"

namespace opsbuild::emu::cube {
namespace {

struct Place {
    int64_t row, column;
};

// Each format is a matrix of bytes that is stored row by row.
struct ScaleLayout {
    bool fractal;     // Blocks of 16 lines by a pair, and a row of blocks for every 16 lines.
    bool kAlongRows;  // Otherwise a row has one pair of each line.

    Place Of(int64_t line, int64_t group) const {
        if (fractal) return {line / kStrip, group / 2 * 2 * kStrip + line % kStrip * 2 + group % 2};
        return kAlongRows ? Place{line, group} : Place{group / 2, 2 * line + group % 2};
    }
    int64_t Pitch(int64_t lines, int64_t k) const {
        return 2 * (fractal ? kStrip * Parts(k, kPairedDepth) : kAlongRows ? Parts(k, kPairedDepth) : lines);
    }
};

bool Covers(Range range, int64_t index) { return index >= range.first && index < range.first + range.count; }

// The bytes of mxTypePara say how many times more of the scales L1 holds than of A and B: along Ka, Kb, M and N.
int64_t CacheFactor(const TCubeTiling& tiling, int byte) { return tiling.mxTypePara >> (8 * byte) & 0x7f; }

void CheckSide(const Api& api, const MatmulState& state, bool isB) {
    const MatrixKind& kind = isB ? state.kind->scaleB : state.kind->scaleA;
    const MatrixKind& factor = isB ? state.kind->b : state.kind->a;
    const MatmulInput& scales = isB ? state.scaleB : state.scaleA;
    const char* name = isB ? "B" : "A";
    if (!scales.given) {
        Report(rules::kMatmul, "Call SetTensorScaleA and SetTensorScaleB first.", "%s has no scales for %s", api.name,
               name);
    }
    if (scales.transposed && !kind.mayTranspose) {
        Report(rules::kMatmulUndeclared, "Set SCALE_ISTRANS. SetTensorScaleB transposes unless it is told not to.",
               "%s transposes the scales of %s, and their type forbids it", api.name, name);
    }
    if (scales.at.memory != kind.memory) {
        Report(rules::kMatmulUndeclared, "Give SCALE_POSITION the tensor's TPosition.",
               "%s has the scales of %s in %s, and their type says %s", api.name, name, NameOf(scales.at.memory),
               NameOf(kind.memory));
    }
    const bool isVector = kind.format == CubeFormat::VECTOR, kAlongRows = isB == (isB ? state.b : state.a).transposed;
    const int64_t rowLength = kAlongRows ? state.k : isB ? state.n : state.m;
    const std::pair<const char*, bool> limits[] = {
        {"scales in a format other than ND, NZ and A's VECTOR",
         isVector ? isB : kind.format != CubeFormat::ND && kind.format != CubeFormat::NZ},
        {"VECTOR scales that are transposed, or not in GM",
         isVector && (scales.transposed || kind.memory != Memory::kGlobal)},
        {"NZ scales with K down their rows", kind.format == CubeFormat::NZ && scales.transposed != isB},
        {"ND scales in TSCM", kind.memory == Memory::kL1 && kind.format != CubeFormat::NZ},
        {"COLUMN_MAJOR", factor.format == CubeFormat::COLUMN_MAJOR},
        {"rows of an odd number of 4-bit floats", IsHalfByte(factor.type) && rowLength % 2 != 0},
        {"a local operand whose K has an odd number of scales",
         factor.memory != Memory::kGlobal && Parts(state.k, kScaledDepth) % 2 != 0}};
    for (const auto& [what, used] : limits) {
        if (!used) continue;
        Report(rules::kMatmulCombination, "Store the matrix in another way.",
               "%s has %s for %s, which MX does not take", api.name, what, name);
    }
}

}  // namespace

void ScalePanel(const Api& api, const MatmulState& state, bool isB, const Snapshot* snapshot, Range outer, Range inner,
                Factor& panel) {
    const MatmulInput& input = isB ? state.scaleB : state.scaleA;
    const ScaleLayout layout{(isB ? state.kind->scaleB : state.kind->scaleA).format == CubeFormat::NZ,
                             isB == input.transposed};
    const int64_t pitch = input.at.memory == Memory::kGlobal
                              ? layout.Pitch(isB ? state.orgN : state.orgM, isB ? state.orgKb : state.orgKa)
                              : RoundUp(layout.Pitch(isB ? state.n : state.m, state.k), kBlockBytes);
    const int64_t firstGroup = inner.first / kScaledDepth, groups = 2 * Parts(inner.count, kPairedDepth);
    const int64_t lines = layout.fractal ? RoundUp(outer.count, kStrip) : outer.count;
    const Place first = layout.Of(outer.first, firstGroup), last = layout.Of(lines - 1, groups - 1);
    std::vector<float> read((last.row + 1) * (last.column + 1)), scales(RoundUp(lines, kStrip) * groups);
    Flaws flaws;
    {
        Instruction instruction(api, ReadingPipe(input.at));
        Stored{input.at, snapshot, DType::kFp8E8m0, false, pitch, 0}.Read(
            instruction, {first.row, last.row + 1}, {first.column, last.column + 1}, read.data(), flaws);
    }
    Order(ReadingPipe(input.at), Pipe::kCube);
    for (int64_t line = 0; line < outer.count; ++line) {
        for (int64_t group = 0; group < Parts(inner.count, kScaledDepth); ++group) {
            const Place place = layout.Of(line, group);
            scales[line * groups + group] = read[place.row * (last.column + 1) + place.column];
            for (const Flaw& flaw : flaws) {
                if (!Covers(flaw.rows, place.row) || !Covers(flaw.columns, place.column)) continue;
                panel.flaws.push_back({{line, 1}, {group * kScaledDepth, kScaledDepth}, flaw.taint});
            }
        }
    }
    (isB ? ScaleStrips : ScaleRows)(panel.values.data(), outer.count, inner.count, scales.data(), groups);
}

void CheckScales(const Api& api, const MatmulState& state) {
    const MatmulKind& kind = *state.kind;
    const MatmulConfig& config = kind.constants.cfg;
    const TCubeTiling& t = state.tiling;
    CheckSide(api, state, false);
    CheckSide(api, state, true);
    const std::pair<const char*, bool> limits[] = {
        {"a template other than Norm and MDL", !config.doNorm && !config.doMultiDataLoad},
        {"enableMixDualMaster", config.enableMixDualMaster},
        {"batches", kind.a.layout != LayoutMode::NONE || kind.b.layout != LayoutMode::NONE},
        {"a COLUMN_MAJOR C", kind.c.format == CubeFormat::COLUMN_MAJOR},
        {"quantisation", state.hasQuantScalar || state.quantVector.given}};
    for (const auto& [what, used] : limits) {
        if (used)
            Report(rules::kMatmulCombination, "Leave it out.", "%s has %s, which MX does not take", api.name, what);
    }
    if (t.baseK % kPairedDepth != 0) {
        Report(rules::kMatmulTiling, "Call SetMadType(MatrixMadType::MXMODE) before GetTiling.",
               "%s has scales, and its baseK of %d is not a multiple of 64", api.name, t.baseK);
    }
    if (config.doMultiDataLoad && CacheFactor(t, 0) * CacheFactor(t, 1) * CacheFactor(t, 2) * CacheFactor(t, 3) == 0) {
        Report(rules::kMatmulTiling, "Call SetMadType(MatrixMadType::MXMODE) before GetTiling, or give 0x01010101.",
               "%s has scales, and a byte of its mxTypePara, 0x%08x, is 0", api.name, t.mxTypePara);
    }
}

int64_t CachedScaleBytes(const MatmulState& state) {
    const TCubeTiling& t = state.tiling;
    const MatmulKind& kind = *state.kind;
    const auto times = [&](int byte) { return kind.constants.cfg.doMultiDataLoad ? CacheFactor(t, byte) : 1; };
    const int64_t a = kind.scaleA.memory == Memory::kL1 ? 0 : t.baseM * t.depthA1 * times(0) * times(2);
    const int64_t b = kind.scaleB.memory == Memory::kL1 ? 0 : t.baseN * t.depthB1 * times(1) * times(3);
    return (a + b) * t.baseK / kScaledDepth;
}

}  // namespace opsbuild::emu::cube
