#include "units/cube/matmul_limits.h"

#include <algorithm>

#include "machine/core.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "units/cube/matmul_scales.h"

namespace opsbuild::emu::cube {
namespace {

struct Side {
    const char* name;
    int32_t whole;
    int32_t part;  // One core's, by the tiling.
};

int64_t Capacity(Memory memory) { return ThisCore().capacity[static_cast<int>(memory)]; }

void CheckCapacities(const MatmulState& state) {
    const TCubeTiling& t = state.tiling;
    const MatmulKind& kind = *state.kind;
    const int64_t m = t.baseM, n = t.baseN, k = t.baseK, bits = BitsOf(kind.a.type);
    const int64_t a = m * k * bits / 8, b = n * k * bits / (kind.sparse ? 16 : 8);
    const int64_t halves = t.shareMode == 1 ? 2 : 1;
    const int64_t buffers = (t.dbL0A == 2 && t.dbL0B == 2) || kind.constants.cfg.isA2B2Shared ? 2 : halves;
    const int64_t bias = state.bias.given ? n : 0;
    const int64_t cached = (kind.a.memory == Memory::kL1 ? 0 : a * t.depthA1) +
                           (kind.b.memory == Memory::kL1 ? 0 : b * t.depthB1) + bias * BitsOf(kind.bias.type) / 8 +
                           (kind.scaled ? CachedScaleBytes(state) : 0);
    const std::pair<Memory, int64_t> needs[] = {{Memory::kL0a, a * buffers},
                                                {Memory::kL0b, b * buffers},
                                                {Memory::kL0c, m * n * 4 * (t.dbL0C == 2 ? 2 : halves)},
                                                {Memory::kBias, bias * 4},
                                                {Memory::kL1, kind.a.layout == LayoutMode::NONE ? cached : 0}};
    for (const auto& [memory, bytes] : needs) {
        if (bytes <= Capacity(memory)) continue;
        Report(rules::kLocalCapacityBuffers, "Choose a smaller base block, or fewer buffers of it.",
               "a base block of %d by %d by %d needs %lld bytes of %s", t.baseM, t.baseN, t.baseK,
               static_cast<long long>(bytes), NameOf(memory));
        return;
    }
}

// The MDL template loads step by stepK base blocks at once, into one buffer or two.
const char* FaultOfSteps(const TCubeTiling& t, bool special) {
    const int64_t a = int64_t{t.stepM} * t.stepKa, b = int64_t{t.stepN} * t.stepKb;
    if (a <= 0 || b <= 0) return "its steps are not all positive";
    if (t.depthA1 != a && t.depthA1 != 2 * a) return "depthA1 is not stepM * stepKa, or twice that";
    if (t.depthB1 != b && t.depthB1 != 2 * b) return "depthB1 is not stepN * stepKb, or twice that";
    const int64_t blocks = t.singleCoreK / t.baseK;
    if (blocks > t.stepKa && t.stepM > 1) return "stepM is above 1, though stepKa does not cover K";
    if (blocks > t.stepKb && t.stepN > (special ? 2 : 1))
        return "stepN is too large for a stepKb that does not cover K";
    const auto loads = [&](int64_t step) { return std::max<int64_t>(Parts(t.singleCoreK, t.baseK * step), 1); };
    const int64_t ka = loads(t.stepKa), kb = loads(t.stepKb);
    return ka % kb != 0 && kb % ka != 0 ? "neither of A and B is loaded a multiple of the other's times along K"
                                        : nullptr;
}

const char* FaultOfTemplate(const MatmulState& state) {
    const TCubeTiling& t = state.tiling;
    const MatmulConfig& config = state.kind->constants.cfg;
    if (config.doMultiDataLoad || config.doSpecialMDL) return FaultOfSteps(t, config.doSpecialMDL);
    if (!config.doBasicBlock && !config.doSpecialBasicBlock) return nullptr;
    if (t.baseM != int64_t{config.basicM} || t.baseN != int64_t{config.basicN} || t.baseK != int64_t{config.basicK}) {
        return "its base block is not the one of GetBasicConfig";
    }
    return t.singleCoreM % t.baseM != 0 || t.singleCoreN % t.baseN != 0 ? "it leaves part of a base block" : nullptr;
}

// A client's cube core is compiled without the code for what the template switches off.
void CheckSwitches(const Api& api, const MatmulState& state) {
    const MatmulConfig& config = state.kind->constants.cfg;
    const TCubeTiling& t = state.tiling;
    const bool client = state.kind->client && !config.enableMixDualMaster;
    const bool hasTail = state.m != t.singleCoreM || state.n != t.singleCoreN || state.k != t.singleCoreK;
    const bool hasShape = state.orgM != t.M || state.orgN != t.N || state.orgKa != t.Ka || state.orgKb != t.Kb;
    const std::pair<const char*, bool> switches[] = {
        {"enableSetBias", state.bias.given && !config.enableSetBias},
        {"enableQuantVector", client && state.quantVector.given && !config.enableQuantVector},
        {"enableSetTail", client && hasTail && !config.enableSetTail},
        {"enableSetOrgShape", client && hasShape && !config.enableSetOrgShape}};
    for (const auto& [name, ignored] : switches) {
        if (!ignored) continue;
        Report(rules::kMatmulUndeclared, "Switch it on in the MatmulConfig.",
               "%s depends on a call that a device ignores while %s is false", api.name, name);
    }
}

void CheckSource(const Api& api, const MatmulState& state, const char* name, const MatrixKind& kind,
                 const MatmulInput& input, int64_t pitch) {
    if (kind.format == CubeFormat::SCALAR) return;
    if (input.transposed != kind.ByColumns() && !kind.mayTranspose) {
        // CANN's code looks only at the call's own flag for such a matrix.
        const bool works = BitsOf(kind.type) == 16 && kind.memory == Memory::kGlobal && kind.format == CubeFormat::ND &&
                           kind.layout == LayoutMode::NONE;
        Report(works ? rules::kArgumentUndocumented : rules::kMatmulUndeclared,
               "Set ISTRANS in that matrix's MatmulType.", "%s transposes a matrix whose type forbids it", api.name);
    }
    if ((input.at.memory == Memory::kL1) != (kind.memory == Memory::kL1)) {
        Report(rules::kMatmulUndeclared, "Give its MatmulType the tensor's TPosition.",
               "%s has %s in %s, and its type says %s", api.name, name, NameOf(input.at.memory), NameOf(kind.memory));
    }
    if (kind.format == CubeFormat::ND && kind.memory == Memory::kGlobal && pitch > UINT16_MAX &&
        !CurrentArch().hasWideNd2NzFields && !state.kind->constants.cfg.intrinsicsCheck) {
        Report(rules::kMatmulUndeclared, "Set intrinsicsCheck in the MatmulConfig.",
               "the rows of %s are %lld elements apart, and a copy can count 65535", name,
               static_cast<long long>(pitch));
    }
}

// CANN's code rounds each side up, so a matrix that is stored with its padding still gives the right product.
void CheckWholeFractals(const Api& api, const char* name, const MatrixKind& kind, const MatmulInput& input, Side outer,
                        Side inner, bool kAlongRows) {
    if (kind.format != CubeFormat::NZ || input.at.memory == Memory::kL1) return;
    // With K down the rows, one page asks for 16 along K and another for 16 across it. Either will do.
    const int64_t row = RowElements(kind.type), either = std::min(row, kStrip);
    const std::pair<Side, int64_t> sides[] = {{outer, kAlongRows ? kStrip : either},
                                              {inner, kAlongRows ? row : either}};
    for (const auto& [side, unit] : sides) {
        const bool ofWhole = side.whole % unit != 0;
        if (!ofWhole && (side.part % unit == 0 || side.part > side.whole)) continue;
        Report(rules::kArgumentUndocumented, "Pad the matrix with zeros, and give the tiling its padded shape.",
               "%s has %s in NZ, and its %s%s of %d is not a multiple of %lld", api.name, name,
               ofWhole ? "" : "singleCore", side.name, ofWhole ? side.whole : side.part, static_cast<long long>(unit));
        return;
    }
}

void CheckFormats(const Api& api, const MatmulKind& kind) {
    for (const MatrixKind& matrix : {kind.a, kind.b, kind.c}) {
        if (matrix.format >= CubeFormat::ZN && matrix.format <= CubeFormat::NN) {
            Unsupported("Matmul", "in the formats ZN, ZZ and NN");
        }
        if (!matrix.ByColumns()) continue;
        if (matrix.layout != LayoutMode::NONE) Unsupported("Matmul", "with batches in COLUMN_MAJOR");
        if (CurrentArch().reachesCubeThroughGm || matrix.memory != Memory::kGlobal) {
            Report(rules::kMatmulCombination, "Use ND, and transpose the operands.",
                   "%s takes COLUMN_MAJOR only in global memory, and only on dav-3510", api.name);
        }
    }
    if (kind.c.memory == Memory::kL0c && !CurrentArch().reachesCubeThroughGm) {
        Report(rules::kMatmulCombination, "Put C in GM or VECIN.", "%s has C in CO1, which only dav-2201 takes",
               api.name);
    }
}

void CheckHalves(const Api& api, const MatmulState& state) {
    const MatmulKind& kind = *state.kind;
    const TCubeTiling& t = state.tiling;
    const std::pair<const char*, bool> needs[] = {
        {"two vector cores that drive it", kind.client && ThisCore().ratio.vector == 2},
        {"IBSHARE for both A and B", kind.a.shared && kind.b.shared},
        {"a C of 32-bit sums in UB", kind.c.memory == Memory::kUb && BitsOf(kind.c.type) == 32},
        {"the Norm template", kind.constants.cfg.doNorm},
        {"one base block, and not in NZ, to halve N",
         kind.halves != Halves::kN || (state.m <= t.baseM && state.n <= t.baseN && kind.c.format != CubeFormat::NZ)}};
    for (const auto& [what, met] : needs) {
        if (met) continue;
        Report(rules::kMatmulCombination, "Meet that need, or let each vector core ask for its own product.",
               "%s gives each vector core half of C, which needs %s", api.name, what);
    }
}

}  // namespace

void CheckTiling(const Api& api, const MatmulState& state) {
    const TCubeTiling& t = state.tiling;
    if (t.baseM <= 0 || t.baseN <= 0 || t.baseK <= 0) {
        Report(rules::kMatmul, "Give REGIST_MATMUL_OBJ or Init a tiling, and check that GetTiling did not return -1.",
               "%s has a base block of %d by %d by %d", api.name, t.baseM, t.baseN, t.baseK);
    }
    Validate(apis::kMatmul, Argument{"depthA1", t.depthA1}, Argument{"depthB1", t.depthB1}, Argument{"stepM", t.stepM},
             Argument{"stepN", t.stepN}, Argument{"iterateOrder", t.iterateOrder}, Argument{"isBias", t.isBias});
    const int64_t row = RowElements(state.kind->a.type);
    const int64_t unitK = !state.a.transposed && state.b.transposed ? row : std::min(row, kStrip);
    // Only a second block needs the first to end with a fractal.
    const auto splitsFractal = [](int64_t base, int64_t unit, int64_t size) { return base % unit != 0 && size > base; };
    if (t.baseM % kStrip != 0 || t.baseN % kStrip != 0 || t.baseK % unitK != 0) {
        const bool matters = splitsFractal(t.baseM, kStrip, state.m) || splitsFractal(t.baseN, kStrip, state.n) ||
                             splitsFractal(t.baseK, unitK, state.k);
        Report(matters ? rules::kMatmulTiling : rules::kArgumentUndocumented, "Round it up.",
               "a base block of %d by %d by %d is not whole fractals of 16 by 16 by %lld", t.baseM, t.baseN, t.baseK,
               static_cast<long long>(unitK));
    }
    CheckCapacities(state);
    if (const char* fault = FaultOfTemplate(state)) {
        Report(rules::kMatmulTiling, "Change the steps and the depths together, or keep what GetTiling gave.",
               "%s has a tiling that does not suit its template: %s", api.name, fault);
    }
}

void CheckOperands(const Api& api, const MatmulState& state) {
    const MatmulKind& kind = *state.kind;
    if (kind.replacedModule != nullptr) Unsupported("MatmulPolicy", kind.replacedModule);
    if (kind.constants.cfg.intraBlockPartSum) Unsupported("Matmul", "with intraBlockPartSum");
    if (kind.constants.cfg.decompMode != DecompressionMode::DECOMP_NONE) Unsupported("Matmul", "with decompMode");
    if (!state.a.given || !state.b.given) {
        Report(rules::kMatmul, "Call SetTensorA and SetTensorB first.", "%s has no %s", api.name,
               state.a.given ? "B" : "A");
    }
    const Api& types = kind.scaled ? apis::kMatmulWithScales : apis::kMatmul;
    RequireFactors(types, kind.a.type, kind.b.type);
    Validate(types, Converts{kind.a.type, kind.c.type});
    CheckFormats(api, kind);
    if (kind.scaled) CheckScales(api, state);
    if (kind.halves != Halves::kNone) CheckHalves(api, state);
    // One row has no pitch, and a callback does its own copying.
    const auto pitch = [](CopyIn callback, int64_t rows, int64_t columns) {
        return !callback && rows > 1 ? columns : 0;
    };
    CheckSource(api, state, "A", kind.a, state.a,
                state.a.transposed ? pitch(kind.copyA, state.k, state.orgM) : pitch(kind.copyA, state.m, state.orgKa));
    CheckSource(api, state, "B", kind.b, state.b,
                state.b.transposed ? pitch(kind.copyB, state.n, state.orgKb) : pitch(kind.copyB, state.k, state.orgN));
    const TCubeTiling& t = state.tiling;
    CheckWholeFractals(api, "A", kind.a, state.a, {"M", state.orgM, t.singleCoreM}, {"K", state.orgKa, t.singleCoreK},
                       !state.a.transposed);
    CheckWholeFractals(api, "B", kind.b, state.b, {"N", state.orgN, t.singleCoreN}, {"K", state.orgKb, t.singleCoreK},
                       state.b.transposed);
    CheckSwitches(api, state);
    if (!state.bias.given) return;
    Validate(apis::kSetBias, Converts{kind.a.type, kind.bias.type});
    if (state.tiling.isBias == 0) {
        Report(rules::kMatmulUndeclared, "Call EnableBias(true) before GetTiling.",
               "%s has a bias, and its tiling has none", api.name);
    }
    if (kind.constants.cfg.isPartialOutput) {
        Report(rules::kMatmulCombination, "Add the bias afterwards.", "%s has a bias, and isPartialOutput", api.name);
    }
}

void CheckMode(const Api& api, const MatmulKind& kind, IterateMode mode) {
    const MatmulConfig& config = kind.constants.cfg;
    if (!kind.client || config.enableMixDualMaster) return;
    if ((config.iterateMode & mode) == 0 || (mode == ITERATE_MODE_N_BATCH && !config.isNBatch)) {
        Report(rules::kMatmulUndeclared, "Allow it with iterateMode in the MatmulConfig; IterateNBatch needs isNBatch.",
               "%s is not among the calls that the Matmul's template allows", api.name);
    }
    if (mode == ITERATE_MODE_NORMAL && kind.a.shared && kind.b.shared && CurrentArch().reachesCubeThroughGm) {
        Report(rules::kMatmulCombination, "Use IterateAll.", "%s does not work when both A and B have IBSHARE",
               api.name);
    }
}

void CheckBatches(const Api& api, const MatmulState& state, const Batches& batches) {
    const MatmulKind& kind = *state.kind;
    const MatmulConfig& config = kind.constants.cfg;
    const int64_t bits = BitsOf(kind.a.type);
    const int64_t elements = RoundUp(state.k, std::min(kStrip, RowElements(kind.a.type))) *
                             ((kind.a.memory == Memory::kL1 ? 0 : batches.a * RoundUp(state.m, kStrip)) +
                              (kind.b.memory == Memory::kL1 ? 0 : batches.b * RoundUp(state.n, kStrip)));
    if (config.batchMode == BatchMode::BATCH_LESS_THAN_L1 && elements * bits / 8 > Capacity(Memory::kL1)) {
        Report(rules::kLocalCapacityBuffers, "Take fewer matrices at a time, or use NORMAL with BATCH_LARGE_THAN_L1.",
               "the matrices of %s need %lld bytes of L1", api.name, static_cast<long long>(elements * bits / 8));
    }
    const bool interleaved = kind.a.layout == LayoutMode::BSNGD || kind.a.layout == LayoutMode::SBNGD;
    const std::pair<const char*, bool> limits[] = {
        {"a template other than Norm", !config.doNorm},
        {"enableMixDualMaster", config.enableMixDualMaster},
        {"C in halves", kind.halves != Halves::kNone},
        {"scales", kind.scaled},
        {"int4b_t", kind.a.type == DType::kInt4},
        {"NZ operands in BSNGD or SBNGD",
         interleaved && (kind.a.format == CubeFormat::NZ || kind.b.format == CubeFormat::NZ)}};
    for (const auto& [what, used] : limits) {
        if (used)
            Report(rules::kMatmulCombination, "Call IterateAll for each matrix.", "%s takes no %s", api.name, what);
    }
    if (kind.a.layout != kind.b.layout || state.hasQuantScalar || state.quantVector.given) {
        Report(rules::kArgumentUndocumented, "Call IterateAll for each matrix.",
               "%s is documented only for A and B of one layout, and without quantisation", api.name);
    }
}

}  // namespace opsbuild::emu::cube
