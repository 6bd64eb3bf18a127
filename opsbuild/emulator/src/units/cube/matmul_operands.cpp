#include "units/cube/matmul_operands.h"

#include <string.h>

#include <algorithm>

#include "opsbuild_emu/spec/rules/arguments.h"

namespace opsbuild::emu::cube {
namespace {

// A sparse B is stored transposed and half as long. Its indices are NZ, with 32 to a row of 8 bytes.
void ReadSparse(Instruction& instruction, const MatmulState& state, Stored stored, Range rows, Range columns, float* to,
                Flaws& flaws) {
    constexpr int64_t kIndexRowBytes = 8;
    if (!state.b.transposed || !state.sparseIndex.given || columns.count % 4 != 0) {
        Report(rules::kMatmul, "Transpose B, call SetSparseIndex, and make K a multiple of 4.",
               "%s cannot use the sparse B", instruction.api);
    }
    if (!stored.fractal) stored.pitch /= 2;
    std::vector<float> values(columns.count / 2);
    std::vector<uint8_t> indices(RoundUp(Parts(values.size(), 4), kIndexRowBytes));
    for (int64_t row = 0; row < rows.count; ++row) {
        Flaws own;
        stored.Read(instruction, {rows.first + row, 1}, {columns.first / 2, columns.count / 2}, values.data(), own);
        for (const Flaw& flaw : own) flaws.push_back({{row, 1}, {0, columns.count}, flaw.taint});
        for (size_t byte = 0; byte < indices.size(); byte += kIndexRowBytes) {
            const int64_t offset =
                (columns.first / 8 + byte) * RoundUp(state.orgN, kStrip) + (rows.first + row) * kIndexRowBytes;
            memcpy(&indices[byte], instruction.Read(state.sparseIndex.at, offset, kIndexRowBytes).start,
                   kIndexRowBytes);
        }
        Unsparsify(to + row * columns.count, values.data(), indices.data(), values.size());
    }
}

// The kernel's callback puts each base block at the end of L1, as NZ.
void ReadThroughCallback(const Api& api, const MatmulState& state, bool isB, const Stored& stored, bool kAlongRows,
                         Range rows, Range columns, float* to, Flaws& flaws) {
    const int64_t outerBase = isB ? state.tiling.baseN : state.tiling.baseM;
    const int64_t baseRows = kAlongRows ? outerBase : state.tiling.baseK;
    const int64_t baseColumns = kAlongRows ? state.tiling.baseK : outerBase;
    const bool padsRows = !kAlongRows && BitsOf(stored.type) <= 8;
    const OnCubeCore onCube;
    for (int64_t row = 0; row < rows.count; row += baseRows) {
        for (int64_t column = 0; column < columns.count; column += baseColumns) {
            const int64_t height = std::min(baseRows, rows.count - row);
            const int64_t width = std::min(baseColumns, columns.count - column);
            const int64_t stripRows = RoundUp(height, padsRows ? RowElements(stored.type) : kStrip);
            const uint32_t bytes = stripRows * Parts(width, RowElements(stored.type)) * kBlockBytes;
            const uint32_t address = ThisCore().capacity[static_cast<int>(Memory::kL1)] - bytes;
            Order(Pipe::kMte1, Pipe::kMte2);
            (isB ? state.kind->copyB : state.kind->copyA)(address, bytes, stored.at.data, (rows.first + row) / baseRows,
                                                          (columns.first + column) / baseColumns, height, width,
                                                          state.userInfo, state.userData);
            Order(Pipe::kMte2, Pipe::kMte1);
            const Operand l1{ThisCore().base[static_cast<int>(Memory::kL1)] + address, Memory::kL1};
            const Stored block{l1, nullptr, stored.type, true, stripRows, 0};
            Instruction instruction(api, Pipe::kMte1);
            for (int64_t line = 0; line < height; ++line) {
                Flaws own;
                block.Read(instruction, {line, 1}, {0, width}, to + (row + line) * columns.count + column, own);
                for (const Flaw& flaw : own) {
                    flaws.push_back({{row + line, 1}, {column + flaw.columns.first, flaw.columns.count}, flaw.taint});
                }
            }
        }
    }
    Order(Pipe::kMte1, Pipe::kCube);
}

std::vector<float> Transposed(const std::vector<float>& matrix, int64_t rows, int64_t columns) {
    std::vector<float> result(matrix.size());
    for (int64_t first = 0; first < rows; first += kStrip) {
        for (int64_t column = 0; column < columns; ++column) {
            for (int64_t row = first; row < std::min(rows, first + kStrip); ++row) {
                result[column * rows + row] = matrix[row * columns + column];
            }
        }
    }
    return result;
}

std::vector<float> InStrips(const std::vector<float>& matrix, int64_t rows, int64_t columns) {
    std::vector<float> strips(rows * RoundUp(columns, kStrip));
    for (int64_t row = 0; row < rows; ++row) {
        for (int64_t first = 0; first < columns; first += kStrip) {
            float* to = &strips[first * rows + row * kStrip];
            const float* from = &matrix[row * columns + first];
            // A copy of constant size is inlined.
            first + kStrip <= columns ? memcpy(to, from, kStripRowBytes)
                                      : memcpy(to, from, (columns - first) * sizeof(float));
        }
    }
    return strips;
}

}  // namespace

const uint8_t* Stored::Bytes(Instruction& instruction, int64_t offset, int64_t bytes,
                             std::vector<Tainted>& tainted) const {
    if (snapshot == nullptr) {
        const Span span = instruction.Read(at, offset, bytes);
        tainted = FindTainted(instruction, span);
        return span.start;
    }
    if (offset + bytes > static_cast<int64_t>(snapshot->bytes.size())) {
        Report(rules::kMatmul, "Give the tensor its full size, and check SetOrgShape.",
               "%s reads up to byte %lld of an operand in UB that has %zu", instruction.api,
               static_cast<long long>(offset + bytes), snapshot->bytes.size());
    }
    tainted = Overlapping(snapshot->tainted, offset, bytes);
    return snapshot->bytes.data() + offset;
}

void Stored::Read(Instruction& instruction, Range rows, Range columns, float* to, Flaws& flaws) const {
    std::vector<Tainted> tainted;
    const int64_t bits = BitsOf(type);
    const int64_t width = RowElements(type);
    for (int64_t row = 0; row < rows.count; ++row) {
        for (int64_t done = 0; done < columns.count;) {
            const int64_t column = columns.first + done;
            const int64_t count = fractal ? std::min(columns.count - done, width - column % width) : columns.count;
            const int64_t element =
                start + (fractal ? (column / width * pitch + rows.first + row) * width + column % width
                                 : (rows.first + row) * pitch + column);
            if (element * bits % 8 != 0) Unsupported(instruction.api, "with rows of an odd number of 4-bit elements");
            Widen(to + row * columns.count + done,
                  Bytes(instruction, element * bits / 8, Parts(count * bits, 8), tainted), type, count);
            AddFlaws(flaws, tainted, {row, done, count, bits});
            done += count;
        }
    }
}

Factor ReadPanel(const Api& api, const MatmulState& state, bool isB, const Stored& stored, Range outer, Range inner) {
    const MatmulInput& input = isB ? state.b : state.a;
    const bool kAlongRows = isB == input.transposed;
    const Range rows = kAlongRows ? outer : inner;
    const Range columns = kAlongRows ? inner : outer;
    std::vector<float> panel(rows.count * columns.count, input.scalar);
    Flaws flaws;
    if ((isB ? state.kind->copyB : state.kind->copyA) != nullptr) {
        ReadThroughCallback(api, state, isB, stored, kAlongRows, rows, columns, panel.data(), flaws);
    } else if ((isB ? state.kind->b : state.kind->a).format != CubeFormat::SCALAR) {
        Instruction instruction(api, ReadingPipe(stored.at));
        isB&& state.kind->sparse ? ReadSparse(instruction, state, stored, rows, columns, panel.data(), flaws)
                                 : stored.Read(instruction, rows, columns, panel.data(), flaws);
    }
    Order(ReadingPipe(stored.at), Pipe::kCube);
    if (state.hf32 && stored.type == DType::kFloat) RoundToHf32(panel.data(), panel.size(), state.hf32TiesAway);
    if (input.transposed) panel = Transposed(panel, rows.count, columns.count);
    if (isB) panel = InStrips(panel, inner.count, outer.count);
    if (!kAlongRows) {
        for (Flaw& flaw : flaws) std::swap(flaw.rows, flaw.columns);
    }
    return {std::move(panel), std::move(flaws)};
}

}  // namespace opsbuild::emu::cube
