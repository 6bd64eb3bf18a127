// Fixpipe, and the DataCopy that does the same with its settings in registers.
#include "units/cube/fixpipe.h"

#include <string.h>

#include <iterator>
#include <vector>

#include "machine/reached_ub.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "units/cube/drain.h"
#include "units/cube/instructions.h"
#include "units/cube/unit_flags.h"

namespace opsbuild::emu::cube {
namespace {

using AscendC::CO2Layout;

enum class Scales { kNone, kOne, kEachColumn };
enum DualMode : uint8_t { kOneCore, kHalvesOfM, kHalvesOfN };

// In the order of QuantMode_t. kOther stands for any type that is the same on both sides.
constexpr struct {
    const char* name;
    DType from, to;
    Scales scales;
} kModes[] = {
    {"NoQuant", DType::kOther, DType::kOther, Scales::kNone},
    {"F322F16", DType::kFloat, DType::kHalf, Scales::kNone},
    {"F322BF16", DType::kFloat, DType::kBfloat, Scales::kNone},
    {"DEQF16", DType::kInt32, DType::kHalf, Scales::kOne},
    {"VDEQF16", DType::kInt32, DType::kHalf, Scales::kEachColumn},
    {"QF322B8_PRE", DType::kFloat, DType::kInt8, Scales::kOne},
    {"VQF322B8_PRE", DType::kFloat, DType::kInt8, Scales::kEachColumn},
    {"REQ8", DType::kInt32, DType::kInt8, Scales::kOne},
    {"VREQ8", DType::kInt32, DType::kInt8, Scales::kEachColumn},
    {"QS322BF16_PRE", DType::kInt32, DType::kBfloat, Scales::kOne},
    {"VQS322BF16_PRE", DType::kInt32, DType::kBfloat, Scales::kEachColumn},
    {"QF322F16_PRE", DType::kFloat, DType::kHalf, Scales::kOne},
    {"VQF322F16_PRE", DType::kFloat, DType::kHalf, Scales::kEachColumn},
    {"QF322BF16_PRE", DType::kFloat, DType::kBfloat, Scales::kOne},
    {"VQF322BF16_PRE", DType::kFloat, DType::kBfloat, Scales::kEachColumn},
    {"QF322F32_PRE", DType::kFloat, DType::kFloat, Scales::kOne},
    {"VQF322F32_PRE", DType::kFloat, DType::kFloat, Scales::kEachColumn},
    {"QF322FP8_PRE", DType::kFloat, DType::kFp8E4m3, Scales::kOne},
    {"VQF322FP8_PRE", DType::kFloat, DType::kFp8E4m3, Scales::kEachColumn},
    {"QF322HIF8_PRE", DType::kFloat, DType::kHif8, Scales::kOne},
    {"VQF322HIF8_PRE", DType::kFloat, DType::kHif8, Scales::kEachColumn},
    {"QF322HIF8_PRE_HYBRID", DType::kFloat, DType::kHif8, Scales::kOne},
    {"VQF322HIF8_PRE_HYBRID", DType::kFloat, DType::kHif8, Scales::kEachColumn},
};

Scales ScalesOfMode(QuantMode_t mode) {
    return static_cast<size_t>(mode) < std::size(kModes) ? kModes[mode].scales : Scales::kNone;
}

void CheckMode(const Api& api, DType to, DType from, QuantMode_t number) {
    const bool hasLaterModes =
        CurrentArch().fixpipeCountsElements && &api != &apis::kCopySums && &api != &apis::kCopySumsToL1;
    if (number > (hasLaterModes ? VQF322HIF8_PRE_HYBRID : VREQ8)) Unsupported(api.name, "in this quantisation mode");
    const auto& mode = kModes[number];
    const bool fits = number == NoQuant ? to == from && BitsOf(from) == 32
                                        : from == mode.from && (to == DType::kUint8 ? DType::kInt8 : to) == mode.to;
    if (!fits) {
        Report(rules::kDtype, "Set quantPre to the mode for these types; it is not inferred.",
               "%s cannot make %s from %s with quantPre %s", api.name, NameOf(to), NameOf(from), mode.name);
    }
}

bool SplitsChannels(const char* api, const Typed& to, const Emptying& how) {
    if (!how.splitsChannels) return false;
    const bool inGm = to.at.memory == Memory::kGlobal, applies = to.type == DType::kFloat && inGm;
    if (!applies || how.layout != CO2Layout::NZ || how.unitFlag != 0) {
        Report(applies ? rules::kArgumentMisread : rules::kArgumentUndocumented, "Switch it off.",
               "%s splits channels only for float, as NZ in global memory, and with no unitFlag", api);
    }
    return to.type == DType::kFloat && inGm;
}

// The part that each vector core gets.
Emptying Halved(const Api& api, Emptying how) {
    Validate(api, Argument{"dualDstCtl", how.dualMode});
    if (how.layout == CO2Layout::COLUMN_MAJOR || how.mode != NoQuant || how.relu) {
        Report(rules::kArgumentMisread, "Give each vector core a Fixpipe of its own, with subBlockId.",
               "%s with dualDstCtl makes only NZ or ND, with no quantPre and no ReLU", api.name);
    }
    if (how.dualMode == kHalvesOfM) {
        Validate(api, Argument{"mSize that is split, modulo 2", how.rows % 2});
        how.rows /= 2;
    } else {
        Validate(api, Argument{"nSize that is split, modulo 32", how.columns % (2 * kStrip)});
        how.columns /= 2;
    }
    return how;
}

Drain Arrange(const Api& api, const Typed& to, const Emptying& how) {
    const int64_t size = BitsOf(to.type) / 8;
    const bool splits = SplitsChannels(api.name, to, how), inGm = to.at.memory == Memory::kGlobal;
    Drain drain{to.at, to.type, how.rows, how.columns, 0, how.pitch * size, how.relu};
    drain.saturates = ThisCore().registers.saturates;
    drain.roundsHybrid = how.mode == QF322HIF8_PRE_HYBRID || how.mode == VQF322HIF8_PRE_HYBRID;
    // Atomic results commute, wherever they meet.
    const bool commutes = inGm && ThisCore().registers.atomic != Atomic::kNone;
    if (how.layout != CO2Layout::NZ) {
        drain.byColumns = how.layout == CO2Layout::COLUMN_MAJOR;
        const int64_t lines = drain.byColumns ? how.columns : how.rows;
        const int64_t lineBytes = (drain.byColumns ? how.rows : how.columns) * size;
        Validate(api, Argument{drain.byColumns ? "mSize for DN" : "mSize for ND", how.rows},
                 Argument{"srcNdStride", how.matrices > 1 ? how.sourceMatrixStride / kFractalRows : 0},
                 Argument{"length of a line in UB or L1, modulo 32 bytes", inGm ? 0 : lineBytes % kBlockBytes});
        if (drain.byColumns) {
            drain.rowStep = how.rowStep;
            Validate(api, Argument{"srcNzC0Stride", how.rowStep},
                     Argument{"srcNzC0Stride with a unitFlag", how.unitFlag != 0 ? how.rowStep : 0});
        }
        if (!commutes)
            RequireApart(api.name, lineBytes, {{lines, drain.pitch}, {how.matrices, how.matrixStride * size}});
        return drain;
    }
    drain.stripWidth = splits || size == 1 ? RowElements(to.type) : kStrip;
    drain.columns = RoundUp(drain.columns, splits ? drain.stripWidth : kStrip);
    if (drain.columns != how.columns) {
        Report(rules::kArgumentMisread, "Round nSize up to a multiple of 16, or of 8 with channel splitting.",
               "%s makes NZ of %lld columns, which are not whole strips", api.name,
               static_cast<long long>(how.columns));
    }
    if (reinterpret_cast<uintptr_t>(to.at.data) % kBlockBytes != 0) {
        Report(rules::kArgumentMisread, "Start the result at a multiple of 32 bytes.",
               "%s writes NZ to an address in the middle of a block", api.name);
    }
    if (commutes) return drain;
    RequireApart(api.name, drain.rows * drain.stripWidth * size,
                 {{Parts(drain.columns, drain.stripWidth), drain.pitch}});
    return drain;
}

// `given` is null unless the call itself named the tensor.
std::vector<uint64_t> ReadQuantisers(Instruction& instruction, const Operand* given, const Emptying& how,
                                     Flaws& flaws) {
    const Scales scales = ScalesOfMode(how.mode);
    if (given != nullptr && scales != Scales::kEachColumn) {
        Report(rules::kArgument, "Choose a mode whose name starts with V, or leave the tensor out.",
               "%s writes nothing when it has a tensor of quantisation parameters and quantPre %s", instruction.api,
               kModes[how.mode].name);
    }
    if (scales == Scales::kNone) return {};
    std::vector<uint64_t> quantisers(RoundUp(how.columns, kStrip), how.quantiser);
    if (scales == Scales::kEachColumn) {
        const Operand& vector = given != nullptr ? *given : Settings().quantVector;
        if (vector.data == nullptr) {
            Report(rules::kDtype, "Pass Fixpipe a tensor of them, or call SetFixPipeConfig first.",
                   "%s has no quantisation parameters for its columns", instruction.api);
        }
        Validate(given != nullptr ? instruction.row : apis::kCopySums, Extra(vector));
        const Span span = instruction.Read(vector, 0, how.columns * sizeof(uint64_t));
        const uint8_t* tables = ThisCore().base[static_cast<int>(Memory::kFixpipe)];
        if (span.memory == Memory::kFixpipe && span.start + span.bytes > tables + CurrentArch().fixpipeBytes) {
            Report(rules::kArgumentMisread, "Put the table at the start of the fixpipe buffer, and split a longer one.",
                   "%s reads quantisation parameters beyond the first %u bytes of the fixpipe buffer", instruction.api,
                   CurrentArch().fixpipeBytes);
        }
        memcpy(quantisers.data(), span.start, span.bytes);
        AddFlawsOfColumns(flaws, FindTainted(instruction, span), 64, how.rows);
    }
    CheckQuantisers(instruction.api, quantisers.data(), how.columns);
    return quantisers;
}

// `start` is in bytes of L0C.
void DrainMatrices(Instruction& instruction, Drain drain, const Typed& from, int64_t start, const Emptying& how,
                   const Flaws& ofQuantisers) {
    const int64_t joined = drain.rowStep == 1 ? drain.rows : 1;
    for (int64_t matrix = 0; matrix < how.matrices; ++matrix) {
        Flaws flaws = ofQuantisers;
        for (int64_t strip = 0; strip < Parts(drain.columns, kStrip); ++strip) {
            for (int64_t row = 0; row < drain.rows; row += joined) {
                const int64_t offset = (strip * how.stripStride + row * drain.rowStep) * kStripRowBytes;
                const Span span = instruction.Read(from.at, start + offset, joined * kStripRowBytes);
                AddFlaws(flaws, FindTainted(instruction, span), {row, strip * kStrip, kStrip, 32});
            }
        }
        DrainSums(instruction, {from.at.data + start, how.stripStride, from.type != DType::kFloat}, drain, flaws);
        start += how.sourceMatrixStride * kStripRowBytes;
        drain.to.data += how.matrixStride * (BitsOf(drain.type) / 8);
    }
}

void TakeUnitFlags(const char* api, const Operand& from, const Emptying& how) {
    for (int64_t matrix = 0; matrix < how.matrices; ++matrix) {
        for (int64_t strip = 0; strip < Parts(how.columns, kStrip); ++strip) {
            const uint8_t* start =
                from.data + (matrix * how.sourceMatrixStride + strip * how.stripStride) * kStripRowBytes;
            ReadWithUnitFlags(api, {start, static_cast<size_t>(how.rows * kStripRowBytes), from.memory}, how.unitFlag);
        }
    }
}

void Empty(const Api& api, const Typed& to, const Typed& from, const Operand* vector, Emptying how) {
    if (how.layout == CO2Layout::NZ) how.matrices = 1;
    if (!HasPipe(Pipe::kFixpipe) || how.rows == 0 || how.columns == 0) return;
    if (how.unitFlag != 0) Order(Pipe::kCube, Pipe::kFixpipe);
    Instruction instruction(api);
    const bool toUb = to.at.memory == Memory::kUb, isDual = toUb && how.dualMode != kOneCore;
    if (toUb) Validate(apis::kFixpipeToUb, from.type);
    if (to.at.memory == Memory::kL1 && how.layout != CO2Layout::NZ) Validate(apis::kFixpipeRowsToL1, from.type);
    Validate(api, Src(from.at), Dst(to.at), Converts{from.type, to.type}, Argument{"nSize", how.columns},
             Argument{"dstStride", how.pitch});
    CheckMode(api, to.type, from.type, how.mode);
    const Emptying part = isDual ? Halved(api, how) : how;
    Drain drain = Arrange(api, to, part);
    Flaws flaws;
    const std::vector<uint64_t> quantisers = ReadQuantisers(instruction, vector, how, flaws);
    if (!quantisers.empty()) drain.quantisers = quantisers.data();

    if (!toUb) DrainMatrices(instruction, drain, from, 0, part, flaws);
    const int64_t rowsToSecondHalf = how.dualMode == kHalvesOfM ? part.rows : part.columns / kStrip * part.stripStride;
    for (int half = 0; toUb && half <= isDual; ++half) {
        const ReachedUb ub(api.name, isDual ? half : how.subBlock);
        drain.to = ub.Of(to.at);
        DrainMatrices(instruction, drain, from, half * rowsToSecondHalf * kStripRowBytes, part, flaws);
    }
    TakeUnitFlags(api.name, from.at, how);
}

// The registers count the distance between two matrices in L0C in so many rows of a strip.
int64_t RowsInMatrixUnit() { return CurrentArch().fixpipeCountsElements ? 1 : kFractalRows; }

// CANN's Fixpipe passes these through the registers, where a later DataCopy finds them.
void KeepInRegisters(const Emptying& how) {
    CubeRegisters& settings = Settings();
    if (how.layout != CO2Layout::NZ) {
        settings.matrices = how.matrices, settings.matrixStride = how.matrixStride;
        settings.sourceMatrixStride = how.sourceMatrixStride / RowsInMatrixUnit();
    }
    if (how.layout == CO2Layout::COLUMN_MAJOR) settings.rowStep = how.rowStep;
    if (ScalesOfMode(how.mode) == Scales::kOne) settings.quantScalar = how.quantiser;
}

void IssueFixpipe(const Typed& to, const Typed& from, const Operand* quantisers, const Emptying& how) {
    KeepInRegisters(how);
    const Memory memory = to.at.memory;
    if (memory != Memory::kGlobal && CurrentArch().fixpipeCountsElements && how.toUb != (memory == Memory::kUb)) {
        Report(rules::kPosition, "Give its FixpipeConfig an isToUB that is true for UB, and false for L1.",
               "Fixpipe writes to %s, and has a destination in %s", how.toUb ? "UB" : "L1", NameOf(memory));
    }
    Empty(memory == Memory::kL1   ? apis::kFixpipeToL1
          : memory == Memory::kUb ? apis::kFixpipeToUb
                                  : apis::kFixpipe,
          to, from, quantisers, how);
}

}  // namespace

QuantMode_t ModeFor(const char* api, DType to, DType from, Quantising how) {
    if (!how.atAll && to == from) return NoQuant;
    const Scales scales = !how.atAll ? Scales::kNone : how.byColumns ? Scales::kEachColumn : Scales::kOne;
    for (size_t number = how.roundsHybrid ? QF322HIF8_PRE_HYBRID : F322F16; number < std::size(kModes); ++number) {
        const auto& mode = kModes[number];
        if (mode.from == from && mode.to == (to == DType::kUint8 ? DType::kInt8 : to) && mode.scales == scales) {
            return static_cast<QuantMode_t>(number);
        }
    }
    Report(rules::kDtype, "Choose a pair of types from the copy's page.", "%s cannot make %s from %s %s a quantiser",
           api, NameOf(to), NameOf(from), how.atAll ? "with" : "without");
    return NoQuant;
}

void Fixpipe(const Typed& to, const Typed& from, const Operand* quantisers, const Emptying& how) {
    if (!HasPipe(Pipe::kFixpipe)) return;
    Validate(apis::kFixpipeByElements, from.type);
    IssueFixpipe(to, from, quantisers, how);
}

void Fixpipe(const Typed& to, const Typed& from, const Operand* quantisers, CO2Layout layout,
             const AscendC::FixpipeParamsV220& params, bool toUb) {
    if (!HasPipe(Pipe::kFixpipe)) return;
    if (layout == CO2Layout::COLUMN_MAJOR) Unsupported("Fixpipe", "with CFG_COLUMN_MAJOR and FixpipeParamsV220");
    if (to.at.memory == Memory::kL1 && layout != CO2Layout::NZ &&
        SourceTypes(apis::kFixpipeRowsToL1, ThisCore().arch) == apis::kAbsent) {
        Report(rules::kArgumentUnlikePage, "Give it CFG_NZ.", "Fixpipe writes NZ into L1, though it has CFG_ROW_MAJOR");
        layout = CO2Layout::NZ;
    }
    Emptying how{layout,
                 params.mSize,
                 params.nSize,
                 params.srcStride,
                 params.dstStride,
                 params.quantPre,
                 params.deqScalar,
                 params.reluEn,
                 params.isChannelSplit,
                 params.unitFlag,
                 params.ndNum,
                 params.srcNdStride * RowsInMatrixUnit(),
                 params.dstNdStride,
                 1,
                 toUb};
    const bool isNz = layout == CO2Layout::NZ;
    if (!CurrentArch().fixpipeCountsElements) {
        if (isNz) how.pitch *= RowElements(to.type);
    } else if (isNz ? params.nSize > std::max(kStrip, RowElements(to.type)) : params.ndNum > 1) {
        Report(rules::kArgumentUnlikePage, "Use FixpipeParamsArch3510.", "Fixpipe on this chip counts the %s",
               isNz ? "dstStride of FixpipeParamsV220 in elements"
                    : "srcNdStride of FixpipeParamsV220 in rows of 64 bytes");
    }
    IssueFixpipe(to, from, quantisers, how);
}

void CopySums(const Typed& to, const Typed& from, const AscendC::DataCopyCO12DstParams& params) {
    const CubeRegisters& settings = Settings();
    if (params.clipReluPre != 0 || params.eltWiseOp != 0 || params.reluPre > 1) {
        Unsupported("DataCopy", "from L0C with clipReluPre, eltWiseOp or a leaky ReLU");
    }
    if (params.nz2ndEn && settings.matrices == 0 && HasPipe(Pipe::kFixpipe)) {
        Report(rules::kCopyRangeCount, "Call SetFixpipeNz2ndFlag first.",
               "DataCopy with nz2ndEn is set to copy no matrix");
    }
    Empty(to.at.memory == Memory::kL1 ? apis::kCopySumsToL1 : apis::kCopySums, to, from, nullptr,
          {params.nz2ndEn ? CO2Layout::ROW_MAJOR : CO2Layout::NZ, params.mSize, params.nSize, params.srcStride,
           params.dstStride * (params.nz2ndEn ? 1 : RowElements(to.type)), params.quantPre, settings.quantScalar,
           params.reluPre != 0, params.channelSplit, params.unitFlag, settings.matrices,
           settings.sourceMatrixStride * RowsInMatrixUnit(), settings.matrixStride});
}

}  // namespace opsbuild::emu::cube
