// dav-3510's copy between global and local memory, as the C API gives it: with strides in bytes, in place of gaps.
#include <string.h>

#include "machine/copy_loops.h"
#include "machine/heap.h"
#include "opsbuild_emu/c_calls.h"
#include "opsbuild_emu/spec/apis/copies.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/transfer.h"

namespace opsbuild::emu {
namespace {

constexpr const char* kStrideFix = "Give it in bytes, from one burst's start to the next's, as a multiple of 32.";

// Nothing says which burst wins, so the bytes have no defined value. A kernel that only measures never uses them.
void LoadOverEachOther(const Operand& to, const Operand& from, const StridedBursts& shape, int64_t paddedBytes) {
    Report(rules::kArgumentUndocumented, kStrideFix, "%s writes bursts of %lld bytes over each other, %lld apart",
           RunningCFunction(), static_cast<long long>(paddedBytes), static_cast<long long>(shape.destinationStride));
    Instruction instruction(apis::kDataCopyPad, Pipe::kMte2);
    Validate(instruction.row, Dst(to), Argument{"blockCount", shape.count}, Argument{"blockLen", shape.bytes});
    const int64_t span = (shape.count - 1) * shape.destinationStride + paddedBytes;
    Sources undefined;
    undefined.garbage = "has written with bursts that overlap";
    ForEachTurn(LoopsAround(instruction.api, from.memory, to.memory, {1, 0}, span), [&](int64_t into, int64_t outOf) {
        for (int64_t burst = 0; burst < shape.count; ++burst) {
            instruction.Read(from, outOf + burst * shape.sourceStride, shape.bytes);
        }
        memset(instruction.Write(to, into, span, undefined), kGarbage, span);
    });
}

}  // namespace

void CopyStrided(const Operand& to, const Operand& from, const StridedBursts& shape, DType type, Padding padding) {
    if (!CanTransfer(from.memory, to.memory) || shape.bytes == 0) return;
    const auto copy = [&](const Operand& dst, const Operand& src, const Bursts& bursts) {
        CopyPadded(dst, src, bursts, BitsOf(type), type, padding);
    };
    if (shape.count <= 1) return copy(to, from, {shape.count, shape.bytes, 0, 0});
    const bool loads = from.memory == Memory::kGlobal;
    const int64_t local = loads ? shape.destinationStride : shape.sourceStride;
    const int64_t pads = (padding.left + padding.right) * BitsOf(type) / 8;
    padding.isCompact = local == shape.bytes && pads == 0;
    if (!padding.isCompact && local % kBlockBytes != 0) {
        Report(rules::kCopyRange, kStrideFix, "%s has a stride of %lld in %s, and bursts of %lld bytes",
               RunningCFunction(), static_cast<long long>(local), NameOf(loads ? to.memory : from.memory),
               static_cast<long long>(shape.bytes + pads));
    }
    const int64_t paddedBytes = RoundUp(shape.bytes + pads, kBlockBytes);
    if (padding.isCompact || local >= paddedBytes) {
        const int64_t globalGap = (loads ? shape.sourceStride : shape.destinationStride) - shape.bytes;
        const int64_t localGap = (local - paddedBytes) / kBlockBytes;
        return copy(to, from, {shape.count, shape.bytes, loads ? globalGap : localGap, loads ? localGap : globalGap});
    }
    if (loads) return LoadOverEachOther(to, from, shape, paddedBytes);
    // The bursts of a store may read the same bytes.
    Operand dst = to, src = from;
    for (uint32_t burst = 0; burst < shape.count; ++burst) {
        copy(dst, src, {1, shape.bytes, 0, 0});
        dst.data += shape.destinationStride, src.data += shape.sourceStride;
    }
}

}  // namespace opsbuild::emu
