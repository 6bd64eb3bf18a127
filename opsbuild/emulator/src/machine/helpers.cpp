#include "opsbuild_emu/helpers.h"
#include "machine/copy_loops.h"

#include <stdio.h>
#include <string.h>

#include "opsbuild_emu/spec/apis/copies.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/buffers.h"
#include "opsbuild_emu/sync.h"
#include "opsbuild_emu/transfer.h"

namespace opsbuild::emu {
namespace {

uint64_t StepsOf(const SliceAxis& axis, uint64_t length) {
    return axis.last < axis.first ? 0 : (uint64_t{axis.last} - axis.first + 1 + axis.gap) / (length + axis.gap);
}

uint64_t RowsOf(const Slice& slice, uint32_t axes) {
    uint64_t rows = 1;
    for (uint32_t axis = 1; axis < axes; ++axis) rows *= StepsOf(slice.axes[axis], 1);
    return rows;
}

// In elements.
uint64_t StartOfRow(const Slice& slice, uint32_t axes, uint64_t row) {
    uint64_t start = slice.axes[0].first;
    uint64_t stride = slice.axes[0].size;
    for (uint32_t index = 1; index < axes; ++index) {
        const SliceAxis& axis = slice.axes[index];
        start += (axis.first + row % StepsOf(axis, 1) * (axis.gap + 1ULL)) * stride;
        row /= StepsOf(axis, 1);
        stride *= axis.size;
    }
    return start;
}

// `length` is that of a burst, in elements.
void CheckAxes(const Slice& slice, uint32_t axes, uint64_t length) {
    for (uint32_t index = 0; index < axes; ++index) {
        const SliceAxis& axis = slice.axes[index];
        if (index != 0) Validate(apis::kDataCopySlice, Argument{"burstLen of an outer axis", axis.blocks});
        if (axis.last < axis.first) {
            Report(rules::kArgumentMisread, "endIndex is the last element, and not a count.",
                   "a slice of DataCopy ends at %u, before its start at %u", axis.last, axis.first);
        } else if (axis.size != 0 && axis.last > axis.size) {
            Report(rules::kArgumentUndocumented, "Give shapeValue the whole length of the axis.",
                   "a slice of DataCopy ends at %u on an axis of %u", axis.last, axis.size);
        } else if (index == 0 && (uint64_t{axis.last} - axis.first + 1 + axis.gap) % (length + axis.gap) != 0) {
            Report(rules::kArgumentUndocumented, "Make endIndex the last element of a burst.",
                   "a slice of DataCopy from %u to %u is not whole bursts, and the rest is not copied", axis.first,
                   axis.last);
        }
    }
}

}  // namespace

Spare SpareUb(const Arena* arena) {
    if (arena == nullptr) Report(rules::kNoPipe, "Make a TPipe first.", "PopStackBuffer is called with no TPipe");
    constexpr int kUb = static_cast<int>(Memory::kUb);
    const uint32_t end = CurrentChip().arch.ubBytes - CurrentChip().arch.stackGuardBytes;
    return {arena->used[kUb], end > arena->used[kUb] ? end - arena->used[kUb] : 0};
}

void FillGlobal(const Api& api, const Operand& to, uint64_t count, const void* value, size_t bytes) {
    if (ThisCore().cube) return;
    uint8_t pattern[4096];
    for (size_t at = 0; at + bytes <= sizeof(pattern); at += bytes) memcpy(pattern + at, value, bytes);
    {
        Instruction instruction(api);
        for (uint64_t done = 0, all = count * bytes; done < all; done += sizeof(pattern)) {
            instruction.Store(to, done, pattern, all - done < sizeof(pattern) ? all - done : sizeof(pattern));
        }
    }
    Barrier(Pipe::kMte3);
}

int64_t ReadCycleCounter() {
    [[maybe_unused]] static const int explained =
        fputs("opsbuild: GetSystemCycle only counts its own calls here; the emulator has no timing\n", stderr);
    struct Readings {
        int64_t count;
    };
    return ++CoreLocal<Readings>().count;
}

void CopySlice(const Slice& to, const Slice& from, uint32_t axes, uint32_t elementBytes, DType type) {
    if (!CanTransfer(from.operand.memory, to.operand.memory)) return;
    Validate(apis::kDataCopySlice, Argument{"dimValue", axes}, type, Dst(to.operand), Src(from.operand));
    const uint64_t rows = RowsOf(from, axes);
    const uint64_t length = uint64_t{from.axes[0].blocks} * kBlockBytes / elementBytes;
    if (length == 0 || to.axes[0].blocks != from.axes[0].blocks || RowsOf(to, axes) < rows) {
        Report(rules::kSlice, "Give both slices the same burstLen, above 0, and the same number of rows.",
               "DataCopy is given slices that do not match");
    }
    CheckAxes(to, axes, length);
    CheckAxes(from, axes, length);
    Validate(apis::kDataCopySlice, Argument{"number of rows", static_cast<int64_t>(rows)},
             Argument{"number of bursts in a row", static_cast<int64_t>(StepsOf(from.axes[0], length))});
    RefuseCopyLoops(apis::kDataCopySlice, from.operand.memory, to.operand.memory);
    Instruction instruction(apis::kDataCopySlice, TransferPipe(from.operand.memory, to.operand.memory));
    for (uint64_t row = 0; row < rows; ++row) {
        for (uint64_t piece = 0; piece < StepsOf(from.axes[0], length); ++piece) {
            const auto offset = [&](const Slice& slice) {
                const int64_t bytes =
                    (StartOfRow(slice, axes, row) + piece * (length + slice.axes[0].gap)) * elementBytes;
                Validate(instruction.row, Src({slice.operand.data + bytes, slice.operand.memory}));
                return bytes;
            };
            instruction.Move(to.operand, offset(to), from.operand, offset(from), length * elementBytes);
        }
    }
}

}  // namespace opsbuild::emu
