// Copies that keep the layout.
#include "opsbuild_emu/transfer.h"

#include <string.h>

#include <algorithm>

#include "machine/copy_loops.h"
#include "machine/copy_overlap.h"
#include "machine/core.h"
#include "machine/cube_client.h"
#include "machine/system_workspace.h"
#include "machine/unwritten.h"
#include "opsbuild_emu/c_calls.h"
#include "opsbuild_emu/spec/apis/copies.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/cube.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/sync.h"

namespace opsbuild::emu {
namespace {

struct PadRegister {
    bool isSet = false;
};

bool FillsTable(const Operand& to, const Operand& from) {
    return from.memory == Memory::kL1 && (to.memory == Memory::kBias || to.memory == Memory::kFixpipe);
}

// The unit of a burst's length, and of the gaps in the destination.
int64_t UnitBytes(const Operand& to, const Operand& from) {
    if (!FillsTable(to, from)) return kBlockBytes;
    return to.memory == Memory::kFixpipe ? 4 * kBlockBytes : CurrentArch().biasBurstBytes;
}

const Api& RouteOf(const Operand& to, const Operand& from) {
    if (from.memory == Memory::kGlobal) return to.memory == Memory::kL1 ? apis::kCopyIntoL1 : apis::kCopyIn;
    if (from.memory != Memory::kL1) return apis::kCopyFromUb;
    if (to.memory == Memory::kGlobal) return apis::kCopyL1ToGm;
    if (to.memory == Memory::kUb) return apis::kCopyL1ToUb;
    return to.memory == Memory::kFixpipe ? apis::kCopyQuantisers : apis::kCopyBias;
}

// In a mixed kernel, one kind of core skips what the other does. With no other kind, a skipped copy is lost.
bool IsLostOnCube(const Operand& to, const Operand& from) {
    return from.memory == Memory::kL1 && to.memory == Memory::kUb && ThisCore().ratio.vector == 0;
}

// Where no value has been given, a device may pad with anything.
void Fill(Instruction& instruction, const Operand& to, int64_t offset, size_t bytes, const void* element, size_t size) {
    Sources sources;
    if (element == nullptr) sources.garbage = "has padded with no given value";
    uint8_t* start = instruction.Write(to, offset, bytes, sources);
    if (element == nullptr) return void(memset(start, kGarbage, bytes));
    for (size_t index = 0; index < bytes; ++index) start[index] = static_cast<const uint8_t*>(element)[index % size];
}

void CheckPadded(const Api& api, const Operand& to, const Operand& from, const Bursts& bursts, size_t size, DType type,
                 const Padding& padding) {
    Validate(api, type, Dst(to), Src(from), Argument{"blockCount", bursts.count}, Argument{"blockLen", bursts.length},
             Argument{"leftPadding in bytes", static_cast<int64_t>(padding.left * size)},
             Argument{"rightPadding in bytes", static_cast<int64_t>(padding.right * size)});
    if (bursts.count > 1) {
        const bool loads = from.memory == Memory::kGlobal;
        Validate(api, Argument{"local stride", loads ? bursts.destinationGap : bursts.sourceGap},
                 Argument{"global stride plus blockLen",
                          bursts.length + (loads ? bursts.sourceGap : bursts.destinationGap)});
    }
    if (size > 8 || (size & (size - 1)) != 0) {
        Report(rules::kDtype, "Reinterpret the tensors as uint8_t.",
               "DataCopyPad takes elements of 1, 2, 4 or 8 bytes, and not of %zu", size);
    }
    if (bursts.length % size != 0) {
        Report(rules::kCopyRangeElements, "Give blockLen in bytes: the count times sizeof(T).",
               "DataCopyPad's blockLen of %u bytes is not a whole number of %zu-byte elements", bursts.length, size);
    }
    const uint64_t value = ThisCore().registers.padValue;
    if (size == 8 && padding.left + padding.right != 0 && value != 0) {
        Report(value >> 32 == (value & UINT32_MAX) ? rules::kArgumentUndocumented : rules::kArgumentMisread,
               "Pad with 0, and write other values afterwards.",
               "DataCopyPad pads 64-bit elements with 0x%llx, and a device repeats its low 32 bits",
               static_cast<unsigned long long>(value));
    }
}

}  // namespace

// The device gives each client a part of L1. A whole L1 of its own keeps them apart just as well.
void BecomeCubeClient(bool usesL1) {
    CoreLocal<CubeClient>().enrolled = true;
    RunningCore().base[static_cast<int>(Memory::kL1)] = RunningCore().ownL1;
    if (usesL1) StartUnwritten(RunningCore().ownL1, ThisCore().capacity[static_cast<int>(Memory::kL1)]);
}

void ClaimSsbuffer() { CoreLocal<CubeClient>().hasSsbuffer = true; }

void RequireSsbufferFree() {
    if (!CoreLocal<CubeClient>().hasSsbuffer || CoreLocal<CubeClient>().hasNoDirectPath) return;
    Report(rules::kSystemWorkspace, "Pass your own messages through global memory.",
           "a pointer writes to the SSBuffer, which carries this kernel's Matmul requests");
}

void NoteOperatorKernel() {
    const Core& core = RunningCore();
    if (core.ratio.cube == 0) return;
    CoreLocal<CubeClient>().hasNoDirectPath = core.ratio.vector == 1;
    if (core.ratio.vector != 2 || !core.ownsSpareUb) return;
    Report(rules::kInstruction, "Build it without --cce-disable-asc-reserved-ubuf.",
           "an operator of KERNEL_TYPE_MIX_AIC_1_2 reads its tiling data through the reserved part of UB");
}

void RequireDirectPathToCube(const char* api) {
    if (!CoreLocal<CubeClient>().hasNoDirectPath) return;
    Report(rules::kInstruction, "Make the kernel KERNEL_TYPE_MIX_AIC_1_2.",
           "an operator of KERNEL_TYPE_MIX_AIC_1_1 has no %s", api);
}

void RequirePathToL1() {
    if (!CoreLocal<CubeClient>().enrolled) {
        Validate(apis::kCopyUbToL1, DType::kUint8);
        if (RunningCFunction() == nullptr) RequireDirectPathToCube("DataCopy into L1 without REGIST_MATMUL_OBJ");
    }
    StageUbInSystemWorkspace();
}

bool CanTransfer(Memory from, Memory to) {
    if (from == Memory::kGlobal && to == Memory::kL1 && CoreLocal<CubeClient>().enrolled) return true;
    const bool usesUb = from == Memory::kUb || to == Memory::kUb;
    return ThisCore().cube != usesUb;
}

void CopyElements(const Operand& to, const Operand& from, uint32_t count, uint32_t bits, DType type) {
    // A count of int4b_t is scaled by sizeof, which is 1.
    const uint64_t bytes = static_cast<uint64_t>(count) * (type == DType::kInt4 ? 8 : bits) / 8;
    const uint64_t unit = UnitBytes(to, from);
    if (bytes % unit != 0 && CanTransfer(from.memory, to.memory)) {
        Report(rules::kCopyRoundsDown, "Use DataCopyPad, or round the count up to a multiple of 32 bytes.",
               "DataCopy of %u elements (%llu bytes) copies only %llu bytes", count,
               static_cast<unsigned long long>(bytes), static_cast<unsigned long long>(bytes / unit * unit));
    }
    CopyBursts(to, from, {1, static_cast<uint16_t>(bytes / unit), 0, 0}, bits, type);
}

void CopyBursts(const Operand& to, const Operand& from, const Bursts& bursts, uint32_t bits, DType type) {
    if (IsLostOnCube(to, from)) Validate(apis::kCopyL1ToUb, type);
    if (!CanTransfer(from.memory, to.memory) || bursts.count == 0 || bursts.length == 0) return;
    const int64_t unit = UnitBytes(to, from);
    const int64_t bytes = bursts.length * unit;
    NoteGlobalRead(from, bytes * bursts.count);
    Instruction instruction(RouteOf(to, from), TransferPipe(from.memory, to.memory));
    Validate(instruction.row, Dst(to), Src(from), type, Argument{"blockCount", bursts.count});
    if (from.memory == Memory::kUb && to.memory == Memory::kL1) RequirePathToL1();
    if (from.memory == Memory::kUb && to.memory == Memory::kUb) CheckCopyOverlap(instruction.row, to, from, bursts);
    if (to.memory == Memory::kBias && bytes % kMemoryAlignment[static_cast<int>(to.memory)] != 0) {
        Report(rules::kArgumentUndocumented, "Make blockLen even.", "DataCopy of a bias has an odd blockLen, %u",
               bursts.length);
    }
    const uintptr_t addresses = reinterpret_cast<uintptr_t>(to.data) | reinterpret_cast<uintptr_t>(from.data);
    if (bits > 8 && bits <= 64 && (to.memory == Memory::kUb || from.memory == Memory::kUb) &&
        (addresses & (bits / 8 - 1)) != 0) {
        Report(rules::kAlignmentElement, "Use DataCopyPad, which takes any address.",
               "DataCopy's global address is not a multiple of %u bytes", bits / 8);
    }
    const bool isOneRun = bursts.sourceGap == 0 && bursts.destinationGap == 0;
    const int64_t length = isOneRun ? bytes * bursts.count : bytes;
    const Loop written{isOneRun ? 1 : bursts.count, bytes + bursts.destinationGap * unit};
    ForEachTurn(LoopsAround(instruction.api, from.memory, to.memory, written, length),
                [&](int64_t into, int64_t outOf) {
                    for (int64_t burst = 0; burst < written.count; ++burst) {
                        instruction.Move(to, into + burst * written.stride, from,
                                         outOf + burst * (bytes + bursts.sourceGap * kBlockBytes), length);
                    }
                });
}

void SetPaddingValue(uint64_t value) {
    ThisCore().registers.padValue = value;
    CoreLocal<PadRegister>().isSet = true;
}

void CopyPadded(const Operand& to, const Operand& from, const Bursts& given, uint32_t bits, DType type,
                const Padding& asked) {
    if (!CanTransfer(from.memory, to.memory)) return;
    if (asked.setsValue) SetPaddingValue(asked.value);
    if (given.count == 0 || given.length == 0) return;
    Bursts bursts = given;
    Padding padding = asked;
    if (padding.isCompact) {
        padding.left = padding.right = 0;
        (to.memory == Memory::kGlobal ? bursts.sourceGap : bursts.destinationGap) = 0;
    }
    NoteGlobalRead(from, static_cast<size_t>(bursts.length) * bursts.count);
    Instruction instruction(to.memory == Memory::kL1 ? apis::kPadIntoL1 : apis::kDataCopyPad,
                            TransferPipe(from.memory, to.memory));
    const size_t size = std::max(bits / 8, 1U);
    CheckPadded(instruction.row, to, from, bursts, size, type, padding);

    const int64_t left = padding.left * size, right = padding.right * size;
    const void* padValue = CoreLocal<PadRegister>().isSet ? &ThisCore().registers.padValue : nullptr;
    // With no padding asked for, the rest of the last block repeats the first element, unless the chip heeds isPad.
    const bool usuallyRepeats = left + right == 0 && !(padding.setsValue && CurrentArch().vectorRegisterBytes != 0);
    const bool repeatsFirst =
        padding.source == PadWith::kUsual ? usuallyRepeats : padding.source == PadWith::kFirstElement;
    // The instruction knows no element of more than 32 bits.
    const size_t period = std::min<size_t>(size, 4);
    const auto wholeBlocks = [](int64_t bytes) { return (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes; };
    const int64_t local = padding.isCompact ? bursts.length : wholeBlocks(left + bursts.length + right);
    const auto pitch = [&](const Operand& side, int64_t gap) {
        return side.memory == Memory::kGlobal ? bursts.length + gap : local + gap * kBlockBytes;
    };
    const Loop written{bursts.count, pitch(to, bursts.destinationGap)};
    const CopyLoops loops = LoopsAround(instruction.api, from.memory, to.memory, written, left + bursts.length + right);
    ForEachTurn(loops, [&](int64_t into, int64_t outOf) {
        for (int64_t burst = 0; burst < bursts.count; ++burst) {
            const int64_t start = into + burst * written.stride, end = start + left + bursts.length;
            instruction.Move(to, start + left, from, outOf + burst * pitch(from, bursts.sourceGap), bursts.length);
            const int64_t rest = wholeBlocks(end + right) - end;
            if (to.memory == Memory::kGlobal || left + rest == 0) continue;
            if (padding.isCompact && burst + 1 != bursts.count) continue;
            const void* element = repeatsFirst ? to.data + (padding.isCompact ? into : start + left) : padValue;
            Fill(instruction, to, start, left, element, period);
            Fill(instruction, to, end, rest, element, period);
        }
    });
}

}  // namespace opsbuild::emu
