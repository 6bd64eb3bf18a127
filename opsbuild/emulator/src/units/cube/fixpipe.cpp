// Fixpipe, and the DataCopy that does the same with its settings in registers.
#include <string.h>

#include <vector>

#include "machine/core.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "units/cube/drain.h"
#include "units/cube/instructions.h"
#include "units/cube/unit_flags.h"

namespace opsbuild::emu::cube {
namespace {

enum class Scales { kNone, kOne, kEachColumn };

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
};

Scales CheckMode(const char* api, DType to, DType from, QuantMode_t number) {
    if (number > VREQ8) Unsupported(api, "in this quantisation mode");
    const auto& mode = kModes[number];
    const bool fits = number == NoQuant ? to == from && BitsOf(from) == 32
                                        : from == mode.from && (to == DType::kUint8 ? DType::kInt8 : to) == mode.to;
    if (!fits) {
        Report(rules::kDtype, "Set quantPre to the mode for these types; it is not inferred.",
               "%s cannot make %s from %s with quantPre %s", api, NameOf(to), NameOf(from), mode.name);
    }
    return mode.scales;
}

bool SplitsChannels(const char* api, const Typed& to, bool toNd, const AscendC::FixpipeParamsV220& params) {
    if (!params.isChannelSplit) return false;
    const bool applies = to.type == DType::kFloat && to.at.memory == Memory::kGlobal;
    if (!applies || toNd || params.unitFlag != 0) {
        Report(applies ? rules::kArgumentMisread : rules::kArgumentUndocumented, "Switch it off.",
               "%s splits channels only for float, as NZ in global memory, and with no unitFlag", api);
    }
    return to.type == DType::kFloat;
}

Drain Arrange(const Api& api, const Typed& to, bool toNd, const AscendC::FixpipeParamsV220& params) {
    const int64_t size = BitsOf(to.type) / 8;
    const bool splits = SplitsChannels(api.name, to, toNd, params);
    Drain drain{to.at, to.type, params.mSize, params.nSize, 0, params.dstStride * size, params.reluEn};
    drain.saturates = ThisCore().registers.saturates;
    Validate(api, Argument{"nSize", params.nSize}, Argument{"dstStride", params.dstStride});
    // Atomic results commute, wherever they meet.
    const bool commutes = to.at.memory == Memory::kGlobal && ThisCore().registers.atomic != Atomic::kNone;
    if (toNd) {
        Validate(api, Argument{"mSize for ND", params.mSize},
                 Argument{"srcNdStride", params.ndNum > 1 ? params.srcNdStride : 0});
        if (commutes) return drain;
        RequireApart(api.name, drain.columns * size,
                     {{drain.rows, drain.pitch}, {params.ndNum, params.dstNdStride * size}});
        return drain;
    }
    drain.stripWidth = splits || size == 1 ? RowElements(to.type) : kStrip;
    drain.columns = RoundUp(drain.columns, splits ? drain.stripWidth : kStrip);
    drain.pitch = int64_t{params.dstStride} * kBlockBytes;
    if (drain.columns != params.nSize) {
        Report(rules::kArgumentMisread, "Round nSize up to a multiple of 16, or of 8 with channel splitting.",
               "%s makes NZ of %u columns, which are not whole strips", api.name, params.nSize);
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

// `given` says that the call itself named the tensor.
std::vector<uint64_t> ReadQuantisers(Instruction& instruction, Scales scales, const Operand* vector, bool given,
                                     const AscendC::FixpipeParamsV220& params, Flaws& flaws) {
    if (given && scales != Scales::kEachColumn) {
        Report(rules::kArgument, "Choose VDEQF16, VQF322B8_PRE or VREQ8, or leave the tensor out.",
               "%s writes nothing when it has a tensor of quantisation parameters and quantPre %s", instruction.api,
               kModes[params.quantPre].name);
    }
    if (scales == Scales::kNone) return {};
    std::vector<uint64_t> quantisers(RoundUp(params.nSize, kStrip), params.deqScalar);
    if (scales == Scales::kEachColumn) {
        if (vector == nullptr || vector->data == nullptr) {
            Report(rules::kDtype, "Pass Fixpipe a tensor of them, or call SetFixPipeConfig first.",
                   "%s has no quantisation parameters for its columns", instruction.api);
        }
        Validate(given ? instruction.row : apis::kCopySums, Extra(*vector));
        const Span span = instruction.Read(*vector, 0, params.nSize * sizeof(uint64_t));
        const uint8_t* tables = ThisCore().base[static_cast<int>(Memory::kFixpipe)];
        if (span.memory == Memory::kFixpipe && span.start + span.bytes > tables + CurrentArch().fixpipeBytes) {
            Report(rules::kArgumentMisread, "Put the table at the start of the fixpipe buffer, and split a longer one.",
                   "%s reads quantisation parameters beyond the first %u bytes of the fixpipe buffer", instruction.api,
                   CurrentArch().fixpipeBytes);
        }
        memcpy(quantisers.data(), span.start, span.bytes);
        AddFlawsOfColumns(flaws, FindTainted(instruction, span), 64, params.mSize);
    }
    CheckQuantisers(instruction.api, quantisers.data(), params.nSize);
    return quantisers;
}

void Empty(const Api& api, const Typed& to, const Typed& from, const Operand* vector, bool toNd,
           const AscendC::FixpipeParamsV220& params) {
    constexpr int64_t kMatrixUnit = kFractalRows * kStripRowBytes;
    if (!HasPipe(Pipe::kFixpipe) || params.mSize == 0 || params.nSize == 0) return;
    if (params.unitFlag != 0) Order(Pipe::kCube, Pipe::kFixpipe);
    Instruction instruction(api);
    if (to.at.memory == Memory::kUb) Validate(apis::kFixpipeToUb, from.type);
    if (to.at.memory == Memory::kL1 && toNd) Validate(apis::kFixpipeRowsToL1, from.type);
    Validate(api, Src(from.at), Dst(to.at), Converts{from.type, to.type});
    const Scales scales = CheckMode(api.name, to.type, from.type, params.quantPre);
    Drain drain = Arrange(api, to, toNd, params);
    Flaws ofQuantisers;
    const bool given = vector != nullptr && vector != &Settings().quantVector;
    const std::vector<uint64_t> quantisers = ReadQuantisers(instruction, scales, vector, given, params, ofQuantisers);
    if (!quantisers.empty()) drain.quantisers = quantisers.data();

    for (int64_t matrix = 0; matrix < (toNd ? params.ndNum : 1); ++matrix) {
        const int64_t start = matrix * params.srcNdStride * kMatrixUnit;
        Flaws flaws = ofQuantisers;
        for (int64_t strip = 0; strip < Parts(drain.columns, kStrip); ++strip) {
            const Span span = instruction.Read(from.at, start + strip * params.srcStride * kStripRowBytes,
                                               drain.rows * kStripRowBytes);
            ReadWithUnitFlags(api.name, span, params.unitFlag);
            AddFlaws(flaws, FindTainted(instruction, span), {0, strip * kStrip, kStrip, 32});
        }
        drain.to.data = to.at.data + matrix * params.dstNdStride * (BitsOf(to.type) / 8);
        DrainSums(instruction, {from.at.data + start, params.srcStride, from.type != DType::kFloat}, drain, flaws);
    }
}

}  // namespace

void Fixpipe(const Typed& to, const Typed& from, const Operand* quantisers, AscendC::CO2Layout layout,
             const AscendC::FixpipeParamsV220& params) {
    if (!HasPipe(Pipe::kFixpipe)) return;
    if (layout == AscendC::CO2Layout::COLUMN_MAJOR) Unsupported("Fixpipe", "with CFG_COLUMN_MAJOR");
    const bool toL1 = to.at.memory == Memory::kL1;
    bool toNd = layout == AscendC::CO2Layout::ROW_MAJOR;
    if (toL1 && toNd && SourceTypes(apis::kFixpipeRowsToL1, ThisCore().arch) == apis::kAbsent) {
        Report(rules::kArgumentUnlikePage, "Give it CFG_NZ.", "Fixpipe writes NZ into L1, though it has CFG_ROW_MAJOR");
        toNd = false;
    }
    // CANN's Fixpipe passes these through the registers, where a later DataCopy finds them.
    CubeRegisters& settings = Settings();
    if (toNd) {
        settings.matrices = params.ndNum;
        settings.sourceMatrixStride = params.srcNdStride, settings.matrixStride = params.dstNdStride;
    }
    if (params.quantPre <= VREQ8 && kModes[params.quantPre].scales == Scales::kOne)
        settings.quantScalar = params.deqScalar;
    Empty(toL1 ? apis::kFixpipeToL1 : apis::kFixpipe, to, from,
          quantisers != nullptr ? quantisers : &settings.quantVector, toNd, params);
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
    Empty(to.at.memory == Memory::kL1 ? apis::kCopySumsToL1 : apis::kCopySums, to, from, &settings.quantVector,
          params.nz2ndEn,
          {params.nSize, params.mSize, params.srcStride, params.dstStride, params.reluPre != 0, params.quantPre,
           static_cast<int64_t>(settings.quantScalar), settings.matrices, settings.sourceMatrixStride,
           settings.matrixStride, params.unitFlag, params.channelSplit});
}

}  // namespace opsbuild::emu::cube
