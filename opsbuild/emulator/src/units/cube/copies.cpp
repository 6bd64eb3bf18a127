// Copies that change the layout or the type, and fills.
#include <string.h>

#include <algorithm>
#include <vector>

#include "machine/copy_loops.h"
#include "machine/core.h"
#include "machine/cube_client.h"
#include "machine/unwritten.h"
#include "units/cube/instructions.h"

namespace opsbuild::emu::cube {
namespace {

// These instructions count int4 by the byte.
int64_t BytesOf(int64_t elements, DType type) { return elements * Parts(BitsOf(type), 8); }

struct Row {
    const uint8_t* start;
    std::vector<Tainted> tainted;
};

Row ReadRow(Instruction& instruction, const Operand& from, int64_t offset, int64_t bytes) {
    const Span span = instruction.Read(from, offset, bytes);
    return {span.start, FindTainted(instruction, span)};
}

// Validates the call. False if there is nothing to copy.
bool CheckShape(const Api& api, const Operand& to, const Typed& from, const ToFractals& shape) {
    if (shape.matrices == 0 || shape.rows == 0 || shape.columns == 0) return false;
    Validate(api, Src(from.at), Dst(to), from.type, Argument{"ndNum", shape.matrices}, Argument{"nValue", shape.rows},
             Argument{"dValue", shape.columns},
             Argument{"nValue of a 4-bit type, modulo 2", IsHalfByte(from.type) ? shape.rows % 2 : 0},
             Argument{"dstNzMatrixStride in bytes, modulo 32",
                      shape.matrices > 1 ? BytesOf(shape.matrixStride, from.type) % kBlockBytes : 0});
    if (shape.smallC0) {
        Validate(api, Argument{"dValue with enableSmallC0", shape.columns});
    } else {
        Validate(api, Argument{"dstNzC0Stride", shape.stripStride}, Argument{"dstNzNStride", shape.rowStride},
                 Argument{"smallest of srcDValue, dstNzC0Stride and dstNzNStride",
                          std::min({shape.sourcePitch, shape.stripStride, shape.rowStride})});
    }
    if (from.at.memory == Memory::kUb) RequirePathToL1();
    return true;
}

// One matrix of a DN source, turned into rows.
class Turned {
public:
    void Read(Instruction& instruction, const Typed& from, const ToFractals& shape, int64_t start) {
        const int64_t size = BytesOf(1, from.type), pitch = shape.columns * size;
        bytes_.resize(shape.rows * pitch);
        rows.assign(shape.rows, {});
        for (int64_t row = 0; row < shape.rows; ++row) rows[row].start = &bytes_[row * pitch];
        for (int64_t column = 0; column < shape.columns; ++column) {
            const Row line =
                ReadRow(instruction, from.at, start + column * shape.sourcePitch * size, shape.rows * size);
            Transpose(&bytes_[column * size], pitch, line.start, 0, 1, shape.rows, 8 * size);
            for (const Tainted& part : line.tainted) {
                for (int64_t row = part.offset / size; row < Parts(part.offset + part.bytes, size); ++row) {
                    rows[row].tainted.push_back({column * size, size, part.taint});
                }
            }
        }
    }

    std::vector<Row> rows;

private:
    std::vector<uint8_t> bytes_;
};

// With enableSmallC0. Zeros fill each row's four elements, and the last block.
void PackRows(Instruction& instruction, const Operand& to, int64_t start, const std::vector<Row>& rows,
              int64_t rowBytes, int64_t pitch) {
    const int64_t bytes = RoundUp(rows.size() * pitch, kBlockBytes);
    uint8_t* place = instruction.Write(to, start, bytes);
    memset(place, 0, bytes);
    for (const Row& row : rows) {
        memcpy(place, row.start, std::min(rowBytes, pitch));
        for (const Tainted& part : Overlapping(row.tainted, 0, pitch)) {
            PassOnTaint({place + part.offset, static_cast<size_t>(part.bytes), to.memory}, part.taint);
        }
        place += pitch;
    }
}

// `readRow(matrix, row)` gives a row of the source.
template <typename Read>
void ScatterRows(Instruction& instruction, const Operand& to, DType type, const ToFractals& shape, Read readRow) {
    const int64_t rowBytes = BytesOf(shape.columns, type), matrixBytes = BytesOf(shape.matrixStride, type);
    const int64_t pitch = shape.rowStride * kBlockBytes, stripPitch = shape.stripStride * kBlockBytes;
    const int64_t smallPitch = BytesOf(4, type);
    if (shape.smallC0) {
        RequireApart(instruction.api, shape.rows * smallPitch, {{shape.matrices, matrixBytes}});
    } else {
        RequireApart(instruction.api, kBlockBytes,
                     {{shape.rows, pitch}, {Parts(rowBytes, kBlockBytes), stripPitch}, {shape.matrices, matrixBytes}});
    }
    std::vector<Row> rows(shape.rows);
    for (int64_t matrix = 0; matrix < shape.matrices; ++matrix) {
        for (int64_t row = 0; row < shape.rows; ++row) rows[row] = readRow(matrix, row);
        if (shape.smallC0) {
            PackRows(instruction, to, matrix * matrixBytes, rows, rowBytes, smallPitch);
            continue;
        }
        for (int64_t first = 0; first < rowBytes; first += kBlockBytes) {
            const int64_t start = matrix * matrixBytes + first / kBlockBytes * stripPitch;
            const int64_t bytes = std::min<int64_t>(kBlockBytes, rowBytes - first);
            uint8_t* strip = pitch == kBlockBytes ? instruction.Write(to, start, shape.rows * pitch) : nullptr;
            for (int64_t row = 0; row < shape.rows; ++row) {
                uint8_t* place =
                    strip != nullptr ? strip + row * pitch : instruction.Write(to, start + row * pitch, kBlockBytes);
                if (bytes == kBlockBytes) {
                    memcpy(place, rows[row].start + first, kBlockBytes);
                } else {
                    memcpy(place, rows[row].start + first, bytes);
                    memset(place + bytes, 0, kBlockBytes - bytes);
                }
                for (const Tainted& part : Overlapping(rows[row].tainted, first, bytes)) {
                    PassOnTaint({place + part.offset, static_cast<size_t>(part.bytes), to.memory}, part.taint);
                }
            }
        }
    }
}

int64_t OffsetOfRow(const ToFractals& shape, DType type, int64_t matrix, int64_t row) {
    return BytesOf(matrix * shape.sourceMatrixStride + row * shape.sourcePitch, type);
}

// With two vector cores on dav-3510, CANN rearranges the matrix in UB, and takes no notice of the strides as it does.
void RequireDenseRows(DType type, const ToFractals& shape) {
    const int64_t rowBytes = BytesOf(shape.columns, type);
    const bool rowsFollow = shape.rows == 1 || (shape.sourcePitch == shape.columns && shape.rowStride == 1);
    if (rowBytes % kBlockBytes == 0 && rowsFollow && (rowBytes == kBlockBytes || shape.stripStride == shape.rows))
        return;
    Report(rules::kArgumentMisread,
           "Make dValue whole blocks, srcDValue equal to it, dstNzC0Stride nValue and dstNzNStride 1.",
           "DataCopy from ND in UB lays its matrix out with no gaps on this chip, whatever its strides say");
}

// UB has no such instruction. CANN issues a DataCopyPad for each strip and each 255 rows, which agrees with the page
// only for one matrix whose rows are adjacent and fill their strips.
void PadIntoStrips(Instruction& instruction, const Operand& to, const Typed& from, const ToFractals& shape) {
    constexpr int64_t kBatchRows = 255;
    const int64_t size = BytesOf(1, from.type), rowBytes = shape.columns * size;
    const int64_t width = from.type == DType::kFloat ? CurrentArch().ubFloatStripBytes : kBlockBytes;
    const int64_t askedPitch = shape.rowStride * kBlockBytes;
    const int64_t ownPitch = width != kBlockBytes ? askedPitch : std::max<int64_t>(shape.rowStride / 32, 1) * width;
    const auto unlikePage = [&](const char* fix, const char* what) {
        Report(rules::kArgumentUnlikePage, fix, "DataCopy from ND to NZ in UB %s", what);
    };
    if (shape.matrices > 1 || shape.sourceMatrixStride != 0 || shape.matrixStride != 0) {
        unlikePage("Copy each matrix by itself, with matrix strides of 0.",
                   "copies one matrix, and adds each matrix stride once to its address");
    }
    if (shape.rows > 1 && ownPitch != askedPitch) {
        unlikePage("Give a dstNzNStride of 1.", "does not put rows dstNzNStride blocks apart");
    }
    if (rowBytes % width != 0) {
        unlikePage("Copy whole strips, or clear the rest afterwards.", "does not fill the last strip with zeros");
    }
    if (shape.rows > kBatchRows &&
        (shape.sourcePitch != shape.columns || ownPitch != width || kBatchRows * shape.columns > UINT16_MAX)) {
        unlikePage("Copy at most 255 rows at a time.", "misplaces the rows after the first 255");
    }
    RequireApart(
        instruction.api, std::min(width, RoundUp(rowBytes, kBlockBytes)),
        {{shape.rows, rowBytes < width ? width : ownPitch}, {Parts(rowBytes, width), shape.stripStride * kBlockBytes}});
    for (int64_t first = 0; first < rowBytes; first += width) {
        const int64_t bytes = std::min(width, rowBytes - first);
        const int64_t pitch = bytes < width && width != kBlockBytes ? width : ownPitch;
        for (int64_t row = 0; row < shape.rows; ++row) {
            const int64_t batch = row / kBatchRows, within = row % kBatchRows;
            const int64_t source = shape.sourceMatrixStride + within * shape.sourcePitch +
                                   batch * static_cast<uint16_t>(kBatchRows * shape.columns);
            const int64_t target = shape.matrixStride * size + first / width * shape.stripStride * kBlockBytes +
                                   batch * kBatchRows * width + within * pitch;
            if (within == 0) Validate(instruction.row, Dst({to.data + target, to.memory}));
            instruction.Move(to, target, from.at, source * size + first, bytes);
            const int64_t rest = RoundUp(bytes, kBlockBytes) - bytes;
            uint8_t* padding = instruction.Write(to, target + bytes, rest);
            for (int64_t index = 0; index < rest; ++index) padding[index] = to.data[target + index % size];
        }
    }
}

}  // namespace

void CopyToFractals(const Operand& to, const Typed& from, const ToFractals& shape) {
    const bool fromGm = from.at.memory == Memory::kGlobal;
    const Api& api = shape.byColumns            ? apis::kColumnsToFractals
                     : !fromGm                  ? apis::kUbToFractals
                     : to.memory == Memory::kUb ? apis::kGmToFractalsInUb
                                                : apis::kGmToFractals;
    if (!CanTransfer(from.at.memory, to.memory) || !CheckShape(api, to, from, shape)) return;
    RefuseCopyLoops(api, from.at.memory, to.memory);
    Instruction instruction(api);
    if (to.memory == Memory::kUb) return PadIntoStrips(instruction, to, from, shape);
    if (shape.byColumns) {
        Turned turned;
        return ScatterRows(instruction, to, from.type, shape, [&](int64_t matrix, int64_t row) {
            if (row == 0) turned.Read(instruction, from, shape, OffsetOfRow(shape, from.type, matrix, 0));
            return std::move(turned.rows[row]);
        });
    }
    if (!fromGm && !CurrentArch().reachesCubeThroughGm && ThisCore().ratio.vector != 1)
        RequireDenseRows(from.type, shape);
    const int64_t staged = BytesOf(shape.rows * shape.columns, from.type) / kBlockBytes * kBlockBytes;
    if (!fromGm && CurrentArch().reachesCubeThroughGm &&
        BytesOf((shape.rows - 1) * shape.sourcePitch + shape.columns, from.type) > staged) {
        Report(rules::kArgumentMisread, "Use DataCopyPad, which takes any rows.",
               "DataCopy from ND in UB passes on only nValue by dValue elements in whole blocks, which is %lld bytes",
               static_cast<long long>(staged));
    }
    ScatterRows(instruction, to, from.type, shape, [&](int64_t matrix, int64_t row) {
        return ReadRow(instruction, from.at, OffsetOfRow(shape, from.type, matrix, row),
                       BytesOf(shape.columns, from.type));
    });
}

void CopyBurstsToFractals(const Operand& to, const Typed& from, const Bursts& bursts, const ToFractals& shape) {
    if (!CanTransfer(from.at.memory, to.memory) || !CheckShape(apis::kPadToFractals, to, from, shape)) return;
    Instruction instruction(apis::kPadToFractals);
    Validate(instruction.row, Argument{"blockCount", bursts.count});
    const int64_t pitch = bursts.length + std::max<int64_t>(bursts.destinationGap, 0);
    std::vector<uint8_t> staged(bursts.count * pitch);
    std::vector<Tainted> tainted;
    for (int64_t burst = 0; burst < bursts.count && bursts.length != 0; ++burst) {
        const int64_t offset = burst * (RoundUp(bursts.length, kBlockBytes) + bursts.sourceGap * kBlockBytes);
        const Row row = ReadRow(instruction, from.at, offset, bursts.length);
        memcpy(&staged[burst * pitch], row.start, bursts.length);
        for (const Tainted& part : row.tainted)
            tainted.push_back({burst * pitch + part.offset, part.bytes, part.taint});
    }
    ScatterRows(instruction, to, from.type, shape, [&](int64_t matrix, int64_t row) {
        const int64_t offset = OffsetOfRow(shape, from.type, matrix, row), bytes = BytesOf(shape.columns, from.type);
        if (offset + bytes > static_cast<int64_t>(staged.size())) {
            Report(rules::kCopyRange, "Make the two sets of parameters describe the same matrix.",
                   "DataCopyPad's Nd2NzParams reach past the %zu bytes that its bursts hold", staged.size());
        }
        return Row{staged.data() + offset, Overlapping(tainted, offset, bytes)};
    });
}

void CopyFromFractals(const Operand& to, const Typed& from, const AscendC::Nz2NdParamsFull& params) {
    if (!CanTransfer(from.at.memory, to.memory)) return;
    RefuseCopyLoops(apis::kCopyFromFractals, from.at.memory, to.memory);
    Instruction instruction(apis::kCopyFromFractals);
    const int64_t size = BytesOf(1, from.type), tail = params.dValue % kStrip;
    Validate(instruction.row, Src(from.at), from.type, Argument{"ndNum", params.ndNum},
             Argument{"nValue", params.nValue}, Argument{"dValue", params.dValue}, Argument{"dValue modulo 16", tail},
             Argument{"srcNdMatrixStride", params.srcNdMatrixStride}, Argument{"srcNStride", params.srcNStride});
    if (size == 4 && tail != 0 && params.nValue > 1) {
        Validate(instruction.row, Argument{"last strip's 32-bit columns", tail});
    }
    RequireApart(instruction.api, params.dValue * size,
                 {{params.nValue, params.dstDStride * size}, {params.ndNum, params.dstNdMatrixStride * size}});
    for (int64_t matrix = 0; matrix < params.ndNum; ++matrix) {
        for (int64_t first = 0; first < params.dValue; first += kStrip) {
            for (int64_t row = 0; row < params.nValue; ++row) {
                const int64_t source =
                    (matrix * params.srcNdMatrixStride * kFractalRows + row) * kStrip + first * params.srcNStride;
                const int64_t target = matrix * params.dstNdMatrixStride + row * params.dstDStride + first;
                instruction.Move(to, target * size, from.at, source * size,
                                 std::min(kStrip, params.dValue - first) * size);
            }
        }
    }
}

void CopyWidenedBias(const Typed& to, const Typed& from, const Bursts& bursts) {
    if (!HasPipe(Pipe::kMte1)) return;
    const int64_t unit = CurrentArch().biasBurstBytes;
    Instruction instruction(apis::kWidenBias);
    Validate(instruction.row, Src(from.at), Dst(to.at), Converts{from.type, to.type},
             Argument{"blockCount", bursts.count});
    const int64_t bytes = bursts.length * unit;
    const size_t count = bytes / sizeof(Half);
    for (int64_t burst = 0; burst < bursts.count; ++burst) {
        const Span source = instruction.Read(from.at, burst * (bytes + bursts.sourceGap * kBlockBytes), bytes);
        uint8_t* place = instruction.Write(to.at, burst * (2 * bytes + bursts.destinationGap * unit), 2 * bytes,
                                           {&source, 1, count});
        Convert(place, to.type, source.start, from.type, count);
    }
}

void FillBlocks(const Typed& to, uint32_t repeats, uint32_t blocks, uint32_t gap, uint64_t value) {
    if (!ThisCore().cube) return;
    const bool inL0 = to.at.memory == Memory::kL0a || to.at.memory == Memory::kL0b;
    Instruction instruction(inL0 ? apis::kFillL0 : apis::kFillL1);
    Validate(instruction.row, Dst(to.at), to.type, Argument{"repeatTimes", repeats}, Argument{"blockNum", blocks},
             Argument{"dstGap", gap});
    const int64_t unit = inL0 ? kFractalBytes : kBlockBytes;
    const int64_t size = BytesOf(1, to.type);
    for (int64_t repeat = 0; repeat < repeats; ++repeat) {
        uint8_t* start = instruction.Write(to.at, repeat * (blocks + gap) * unit, blocks * unit);
        for (int64_t offset = 0; offset < blocks * unit; offset += size) memcpy(start + offset, &value, size);
    }
}

}  // namespace opsbuild::emu::cube
