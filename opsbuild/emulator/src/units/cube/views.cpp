// The tensor API's copies and products. Each takes from the two layouts only what CANN's code takes, so that layouts
// which disagree give the same wrong result as on a device.
#include "opsbuild_emu/views.h"

#include <algorithm>
#include <optional>

#include "machine/core.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/c_calls.h"
#include "opsbuild_emu/cube_arrays.h"
#include "opsbuild_emu/debug.h"
#include "opsbuild_emu/pointers.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "units/cube/fixpipe.h"
#include "units/cube/instructions.h"

namespace opsbuild::emu::cube {
namespace {

constexpr const char* kPatternNames[] = {"ND", "DN", "NDExt",    "DNExt",    "NZ",       "ZN",
                                         "ZZ", "NN", "ScaleAND", "ScaleBDN", "ScaleADN", "ScaleBND"};
constexpr char kCopy[] = "Te::Copy", kMmad[] = "Te::Mmad";

bool IsByRows(const View& view) { return view.pattern == Pattern::kNd || view.pattern == Pattern::kNdExt; }
bool IsByColumns(const View& view) { return view.pattern == Pattern::kDn || view.pattern == Pattern::kDnExt; }
// The second of two patterns that are each other's transposes.
bool IsTurned(const View& view) { return static_cast<int>(view.pattern) % 2 != 0; }
int64_t Bytes(const View& view, int64_t elements) { return elements * BitsOf(view.type) / 8; }

View Transposed(View view) {
    view.pattern = static_cast<Pattern>(static_cast<int>(view.pattern) ^ 1);
    std::swap(view.rows, view.columns);
    return view;
}

View Matrix(View view, int64_t index) {
    view.start = static_cast<const uint8_t*>(view.start) + Bytes(view, index * view.batchStride);
    view.batched = false, view.batches = 1;
    return view;
}

Operand Place(const char* api, const View& view) {
    const CoreState& core = ThisCore();
    const auto address = reinterpret_cast<uintptr_t>(view.start);
    uint8_t* const base = core.base[static_cast<int>(view.memory)];
    if (view.memory != Memory::kGlobal && address <= UINT32_MAX) {
        if (view.namesMemory) return {base + address, view.memory};
        Unsupported(api, "with a plain offset whose memory is not named, as in MakeMemPtr<Location::L1>(pointer)");
    }
    // Kernels find the scales' address by dividing that of their matrix.
    if (view.memory == Memory::kL0aScales || view.memory == Memory::kL0bScales) {
        const Memory factor = view.memory == Memory::kL0aScales ? Memory::kL0a : Memory::kL0b;
        auto* const matrix = reinterpret_cast<uint8_t*>(address * 16);
        if (MemoryAt(matrix) == factor) return ScalesOf({matrix, factor});
    }
    auto* const start = reinterpret_cast<uint8_t*>(address);
    if (MemoryAt(start) != view.memory) {
        Report(rules::kTensorMemory, "Choose the atom for these memories, or declare the array in the right one.",
               "%s needs a tensor in %s, and has one in %s", api, NameOf(view.memory), NameOf(MemoryAt(start)));
    }
    if (view.memory == Memory::kGlobal) return {start, view.memory};
    const BufferSlot* array = view.memory == Memory::kUb ? BufferBehind(start) : CubeArrayAt(view.memory, start - base);
    if (array == nullptr) return {start, view.memory};
    return {start, view.memory, base + array->address + array->bytes, array, array->lease};
}

Typed TypedPlace(const char* api, const View& view) { return {Place(api, view), view.type}; }

void RequireLayouts(bool suit, const View& to, const View& from) {
    if (suit) return;
    const auto name = [](const View& view) { return kPatternNames[static_cast<int>(view.pattern)]; };
    Report(rules::kTensorLayout, "Choose a pair of patterns from the copy's page.",
           "%s does not go from %s%s in %s to %s%s in %s, with %s", kCopy, from.batched ? "batches of " : "",
           name(from), NameOf(from.memory), to.batched ? "batches of " : "", name(to), NameOf(to.memory),
           NameOf(from.type));
}

// Runs of bytes. Their pitches go from start to start.
struct Lines {
    int64_t count, bytes;
    int64_t sourcePitch, pitch;
};

// Of two views that are not turned.
Lines LinesOf(const View& to, const View& from) {
    if (from.pattern == Pattern::kNz) {
        return {from.columns.outer, Bytes(from, from.rows.Size() * from.columns.inner),
                Bytes(from, from.columns.stride), Bytes(to, to.columns.stride)};
    }
    const int64_t length = from.pattern == Pattern::kZz ? from.rows.inner * from.columns.Size() : from.columns.Size();
    return {from.rows.outer, Bytes(from, length), Bytes(from, from.rows.stride), Bytes(to, to.rows.stride)};
}

int64_t GapInBlocks(const Lines& lines, int64_t pitch) {
    if (lines.count > 1 && pitch % kBlockBytes != 0) {
        Report(rules::kTensorLayout, "Round the stride up to 32 bytes.",
               "%s has lines that start %lld bytes apart in local memory", kCopy, static_cast<long long>(pitch));
    }
    return lines.count > 1 ? pitch / kBlockBytes - Parts(lines.bytes, kBlockBytes) : 0;
}

// Between global memory and local memory, where lines with no gap may follow each other within a block.
void CopyLines(const View& to, const View& from, const Lines& lines) {
    const bool loads = from.memory == Memory::kGlobal;
    const int64_t local = loads ? lines.pitch : lines.sourcePitch;
    const bool isCompact = local == lines.bytes && local % kBlockBytes != 0;
    const int64_t localGap = isCompact ? 0 : GapInBlocks(lines, local);
    const int64_t globalGap = (loads ? lines.sourcePitch : lines.pitch) - lines.bytes;
    const Bursts bursts{static_cast<uint32_t>(lines.count), static_cast<uint32_t>(lines.bytes),
                        loads ? globalGap : localGap, loads ? localGap : globalGap};
    const DType type = BitsOf(from.type) <= 8 ? DType::kUint8 : from.type;
    CopyPadded(Place(kCopy, to), Place(kCopy, from), bursts, BitsOf(type), type, {false, 0, 0, 0, isCompact});
}

void CopyRowsIntoL1(const View& to, const View& from) {
    const int64_t whole = Bytes(from, from.rows.outer * from.columns.outer);
    if (from.batched) {
        return CopyLines(to, from, {from.batches, whole, Bytes(from, from.batchStride), Bytes(to, to.batchStride)});
    }
    const Lines lines = LinesOf(to, from);
    const bool dense = lines.sourcePitch == lines.bytes && lines.pitch == lines.bytes;
    CopyLines(to, from, dense || from.columns.outer == 1 ? Lines{1, whole, whole, whole} : lines);
}

// Pairs of scales move as 16-bit elements.
void CopyScalesIntoL1(const View& to, const View& from) {
    for (int64_t index = 0; from.pattern == Pattern::kZz && index < from.batches; ++index) {
        CopyLines(Matrix(to, index), Matrix(from, index), LinesOf(to, from));
    }
    if (from.pattern == Pattern::kZz) return;
    const bool byColumns = from.pattern == Pattern::kScaleAnd;
    CopyToFractals(Place(kCopy, to), {Place(kCopy, from), DType::kHalf},
                   {from.batches, from.columns.Size() / 2, from.rows.outer, from.batchStride / 2,
                    (byColumns ? from.rows : from.columns).stride / 2, to.batchStride / 2, to.rows.stride / kBlockBytes,
                    1, byColumns});
}

void CopyMatrixIntoL1(const View& to, const View& from) {
    if (from.pattern == Pattern::kNz) {
        Lines lines = LinesOf(to, from);
        lines.count *= from.batches, lines.bytes = from.rows.Size() * kBlockBytes;
        return CopyLines(to, from, lines);
    }
    const int64_t shared = IsHalfByte(from.type) ? 2 : 1;
    if (from.columns.outer % shared != 0) {
        Report(rules::kTensorLayout, "Pad the matrix.", "%s has lines of an odd number of 4-bit elements", kCopy);
    }
    CopyToFractals(Place(kCopy, to), {Place(kCopy, from), shared == 2 ? DType::kUint8 : from.type},
                   {from.batches, from.rows.outer, from.columns.outer / shared, from.batchStride / shared,
                    (IsByColumns(from) ? from.columns : from.rows).stride / shared, to.batchStride / shared,
                    to.columns.stride / RowElements(to.type), 1, IsByColumns(from)});
}

void CopyIntoL1(const View& given, const View& source) {
    const View to = IsTurned(given) ? Transposed(given) : given, from = IsTurned(given) ? Transposed(source) : source;
    if (IsByRows(given)) {
        RequireLayouts(from.pattern == to.pattern && from.type != DType::kFp8E8m0, given, source);
        return CopyRowsIntoL1(to, from);
    }
    if (to.pattern == Pattern::kZz) {
        const bool suits = from.pattern == Pattern::kZz || (from.pattern >= Pattern::kScaleAnd && !IsTurned(from));
        RequireLayouts(suits && from.type == DType::kFp8E8m0, given, source);
        return CopyScalesIntoL1(to, from);
    }
    const bool converts = BitsOf(from.type) <= 32 && (IsByRows(from) || (IsByColumns(from) && !IsHalfByte(from.type)));
    RequireLayouts(
        to.pattern == Pattern::kNz && from.type != DType::kFp8E8m0 && (from.pattern == Pattern::kNz || converts), given,
        source);
    CopyMatrixIntoL1(to, from);
}

// For A, or for a B that has been transposed.
void LoadFactor(const View& to, const View& from) {
    const int64_t row = RowElements(to.type), fractal = row * kFractalRows;
    const bool transposes = IsTurned(from);
    const auto load = [&](const Operand& into, const View& source, int64_t first, int64_t down, int64_t across) {
        const int64_t stride = (transposes ? from.rows : from.columns).stride;
        LoadRectangle(into, TypedPlace(kCopy, source),
                      {static_cast<uint32_t>(first), 0, static_cast<uint16_t>(down), static_cast<uint16_t>(across),
                       static_cast<int32_t>(stride / fractal), static_cast<uint16_t>(to.columns.stride / fractal),
                       transposes, 0});
    };
    if (!transposes) return load(Place(kCopy, to), from, 0, to.rows.outer, to.batches * to.columns.outer);
    for (int64_t index = 0; index < to.batches; ++index) {
        Operand into = Place(kCopy, Matrix(to, index));
        const View source = Matrix(from, index);
        if (BitsOf(to.type) > 8) {
            load(into, source, 0, from.columns.outer, to.rows.Size() / row);
            continue;
        }
        // A source with more rows than the result would spill into its next strip, so each strip has a load of its own.
        const int64_t fractals = to.columns.Size() / kFractalRows;
        const int64_t step = from.rows.Size() == to.rows.Size() ? fractals : row / kFractalRows;
        for (int64_t first = 0; first + step <= fractals && step > 0; first += step) {
            load(into, source, first, step, from.rows.outer);
            into.data += Bytes(to, to.columns.stride);
        }
    }
}

void LoadFactorScales(const View& to, const View& from) {
    for (int64_t index = 0; index < to.batches; ++index) {
        AscendC::LoadData2DMxParams params;
        params.xStep = to.rows.outer, params.yStep = params.dstStride = to.columns.outer;
        params.srcStride = from.rows.stride / kBlockBytes;
        LoadScales(Place(kCopy, Matrix(to, index)), Place(kCopy, Matrix(from, index)), params);
    }
}

void CopyBias(const View& to, const View& from) {
    const int64_t length = from.columns.outer * (from.batched ? from.rows.outer : 1);
    const auto gap = [&](const View& view) {
        return ((view.batched ? view.batchStride : view.rows.stride) - length) / RowElements(view.type);
    };
    const int64_t blocks = RoundUp(Parts(length, RowElements(from.type)), BitsOf(from.type) / 16);
    const Bursts bursts{static_cast<uint32_t>(from.batched ? from.batches : from.rows.outer),
                        static_cast<uint32_t>(blocks), gap(from), RoundUp(gap(to), 2)};
    if (to.type != from.type) return CopyWidenedBias(TypedPlace(kCopy, to), TypedPlace(kCopy, from), bursts);
    CopyBursts(Place(kCopy, to), Place(kCopy, from), bursts, BitsOf(from.type), from.type);
}

void CopyQuantisers(const View& to, const View& from) {
    if (from.rows.outer > 1) Unsupported(kCopy, "with several rows, into the fixpipe buffer");
    const auto length = static_cast<uint32_t>(Parts(Bytes(from, from.columns.outer), 4 * kBlockBytes));
    CopyBursts(Place(kCopy, to), Place(kCopy, from), {1, length, 0, 0}, 64, from.type);
}

void CopyWithUb(const View& given, const View& source) {
    const View to = IsTurned(given) ? Transposed(given) : given, from = IsTurned(given) ? Transposed(source) : source;
    const bool fromL1 = from.memory == Memory::kL1, toGm = to.memory == Memory::kGlobal;
    const bool suits = to.pattern == Pattern::kNdExt || (to.pattern == Pattern::kNd && fromL1) ||
                       given.pattern == Pattern::kNz || (given.pattern == Pattern::kZn && !fromL1 && !toGm);
    RequireLayouts(suits && to.pattern == from.pattern && !from.batched, given, source);
    Lines lines = LinesOf(to, from);
    if (toGm && IsByRows(to)) lines.bytes = std::min(lines.bytes, Bytes(to, to.columns.Size()));
    if (toGm || from.memory == Memory::kGlobal) return CopyLines(to, from, lines);
    // CANN gives this instruction pitches where it takes gaps, and no page says what the copy should do.
    if (to.memory == from.memory && lines.count > 1) Unsupported(kCopy, "with several lines, within UB");
    if (to.memory == from.memory && lines.bytes % kBlockBytes != 0) {
        Report(rules::kCopyRoundsDown, "Round the lines up to 32 bytes.", "%s within UB has lines of %lld bytes", kCopy,
               static_cast<long long>(lines.bytes));
        lines.bytes -= lines.bytes % kBlockBytes;
    }
    const Bursts bursts{static_cast<uint32_t>(lines.count), static_cast<uint32_t>(Parts(lines.bytes, kBlockBytes)),
                        GapInBlocks(lines, lines.sourcePitch), GapInBlocks(lines, lines.pitch)};
    if (fromL1) return CopyL1ToUb(Place(kCopy, to), Place(kCopy, from), bursts, from.type, 0);
    // Like the C API's, it needs no Matmul to reach L1.
    std::optional<CCall> direct;
    if (to.memory == Memory::kL1) direct.emplace(kCopy);
    CopyBursts(Place(kCopy, to), Place(kCopy, from), bursts, BitsOf(from.type), from.type);
}

}  // namespace

void CopyView(const View& to, const View& from) {
    const bool isVectorsWork =
        from.memory == Memory::kUb || (from.memory == Memory::kGlobal && to.memory == Memory::kUb);
    if (ThisCore().cube == isVectorsWork) return;
    if (to.type != from.type && to.memory != Memory::kBias) {
        Report(rules::kDtype, "Give both tensors one type.", "%s cannot make %s from %s", kCopy, NameOf(to.type),
               NameOf(from.type));
    }
    RequireLayouts(to.batched == from.batched, to, from);
    if (from.memory == Memory::kUb || to.memory == Memory::kUb) return CopyWithUb(to, from);
    if (to.memory == Memory::kL1) return CopyIntoL1(to, from);
    if (to.memory == Memory::kBias || to.memory == Memory::kFixpipe) {
        const DTypes types = to.memory == Memory::kBias ? apis::kF32 | apis::kI32 : SetOf(DType::kUint64);
        RequireLayouts(IsByRows(to) && to.pattern == from.pattern && Contains(types, to.type), to, from);
        return to.memory == Memory::kBias ? CopyBias(to, from) : CopyQuantisers(to, from);
    }
    const bool isB = to.memory == Memory::kL0b || to.memory == Memory::kL0bScales;
    const View into = isB ? Transposed(to) : to, source = isB ? Transposed(from) : from;
    if (to.memory == Memory::kL0aScales || to.memory == Memory::kL0bScales) {
        RequireLayouts(into.pattern == Pattern::kZz && source.pattern == Pattern::kZz && to.type == DType::kFp8E8m0, to,
                       from);
        return LoadFactorScales(into, source);
    }
    RequireLayouts(into.pattern == Pattern::kNz && (from.pattern == Pattern::kNz || from.pattern == Pattern::kZn), to,
                   from);
    LoadFactor(into, source);
}

void EmptyView(const View& to, const View& from, const ViewQuantisers& quantisers, Emptying how) {
    using AscendC::CO2Layout;
    if (!ThisCore().cube) return;
    const bool fractal = to.pattern == Pattern::kNz;
    const bool suits = fractal || ((IsByRows(to) || IsByColumns(to)) && to.memory != Memory::kL1);
    RequireLayouts(suits && from.pattern == Pattern::kNz && to.batched == from.batched, to, from);
    const View* vector = quantisers.vector;
    if (vector != nullptr && from.batched && (vector->batched || fractal)) {
        for (int64_t index = 0; index < from.batches; ++index) {
            const View own = Matrix(*vector, index);
            EmptyView(Matrix(to, index), Matrix(from, index), {true, 0, &own, quantisers.roundsHybrid}, how);
        }
        return;
    }
    if (vector != nullptr) {
        RequireLayouts(IsByRows(*vector) && !vector->batched && vector->type == DType::kUint64, to, *vector);
    }
    how.layout = fractal ? CO2Layout::NZ : IsByRows(to) ? CO2Layout::ROW_MAJOR : CO2Layout::COLUMN_MAJOR;
    how.rows = std::min(from.rows.Size(), to.rows.Size());
    // Batches of NZ are one wide matrix.
    const auto width = [&](const View& view) { return view.columns.Size() * (fractal ? view.batches : 1); };
    how.columns = std::min(width(from), width(to));
    how.stripStride = from.columns.stride / kStrip;
    how.pitch = (IsByRows(to) ? to.rows : to.columns).stride;
    how.matrices = from.batches, how.sourceMatrixStride = from.batchStride / kStrip, how.matrixStride = to.batchStride;
    how.mode = ModeFor(kCopy, to.type, from.type, {quantisers.given, vector != nullptr, quantisers.roundsHybrid});
    how.quantiser = quantisers.scalar;
    how.toUb = to.memory == Memory::kUb;
    const Operand table = vector != nullptr ? Place(kCopy, *vector) : Operand{};
    Fixpipe(TypedPlace(kCopy, to), TypedPlace(kCopy, from), vector != nullptr ? &table : nullptr, how);
}

void MultiplyViews(const View& c, const View& a, const View& b, const View* bias, const AscendC::MmadParams& params,
                   bool scaled) {
    if (!ThisCore().cube) return;
    if (c.pattern != Pattern::kNz || a.pattern != Pattern::kNz || b.pattern != Pattern::kZn) {
        Report(rules::kTensorLayout, "Make C and A NZ, and B ZN.", "%s has a matrix in another pattern", kMmad);
    }
    Typed start{};
    if (bias != nullptr) {
        View view = *bias;
        if (MemoryAt(view.start) == Memory::kL0c) view.memory = Memory::kL0c;
        start = TypedPlace(kMmad, view);
    }
    const Typed sums = TypedPlace(kMmad, c), left = TypedPlace(kMmad, a), right = TypedPlace(kMmad, b);
    const Typed* const given = bias != nullptr ? &start : nullptr;
    scaled ? MultiplyScaled(sums, left, right, given, params)
           : MultiplyFractals(sums, left, right, given, params, false);
}

void RequireScalarReach(const void* address) {
    const Memory memory = MemoryAt(address);
    if (memory <= Memory::kUb && reinterpret_cast<uintptr_t>(address) > UINT32_MAX) return;
    Report(rules::kTensorMemory, "Copy the data to UB or GM first.",
           "the scalar unit reads and writes only tensors in GM and UB");
}

}  // namespace opsbuild::emu::cube
