// Broadcasting, padding, masked selection and Arange.
#include <algorithm>

#include "opsbuild_emu/spec/rules/memory.h"
#include "units/advanced/traced.h"

namespace opsbuild::emu::advanced {
namespace {

constexpr uint64_t kHalf = sizeof(Half);

uint64_t Product(const uint32_t* shape, int dimensions) {
    uint64_t product = 1;
    for (int axis = 0; axis < dimensions; ++axis) product *= shape[axis];
    return product;
}

// Each row's element fills a block, for a block's worth of rows at a time. A row that is not whole blocks is then built
// padded. `piece` becomes the number of rows that the buffer has room for.
Usage ColumnUsage(uint64_t rows, uint64_t length, uint64_t width, uint64_t room, uint64_t& piece) {
    const uint64_t rowBytes = length * width, group = kBlockBytes / width;
    const uint64_t perRow = kBlockBytes + (rowBytes % kBlockBytes == 0 ? 0 : RoundUp(rowBytes, kBlockBytes));
    piece = std::min(rows, RoundDown(room / perRow, group));
    return {group * perRow, std::max(piece * perRow, RoundUp(piece, 8) * kBlockBytes)};
}

// Where a mask's rows are longer than they need be, CANN's code closes the gaps in the mask itself.
void CloseGaps(TracedCall& call, const Array& mask, const Elements& used) {
    if (!InRegisters()) call.Store(mask, used);
}

Argument GappedRowBytes(const Array& mask, const Rows& rows) {
    return {"longer mask row's bytes % 32",
            rows.count > 1 && rows.length != rows.stride ? RowBytesOver(mask, rows.stride).value : 0};
}

// The scalar unit writes the first block. Each later block of the first repeat is the one before plus a step, and then
// each repeat is. So rounding adds up.
Values FloatSteps(DType type, float first, float step, uint32_t count) {
    const uint32_t block = kBlockBytes / BytesOf(type), repeat = kRepeatBytes / BytesOf(type);
    Values values(count);
    for (uint32_t at = 0; at < count; ++at) {
        const uint32_t back = at < repeat ? block : repeat;
        if (at >= (InRegisters() ? repeat : block)) {
            values[at] = RoundTo(type, values[at - back].value + RoundTo(type, step * back));
        } else {
            values[at] = RoundTo(type, first + (InRegisters() ? RoundTo(type, step * at) : step * at));
        }
    }
    return values;
}

}  // namespace

void Broadcast(const Array& dst, const Array& src, const uint32_t* dstShape, const uint32_t* srcShape, int dimensions,
               int axis, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(apis::kBroadcast, dst.type, Argument{"dim", dimensions}, Argument{"axis", axis});
    const uint64_t total = Product(dstShape, dimensions);
    const uint64_t given = Product(srcShape, dimensions);
    if (total == 0) return;
    const bool trivial = given == total || given == 1;
    if (!trivial &&
        (dimensions != 2 || axis < 0 || axis > 1 || srcShape[axis] != 1 || srcShape[1 - axis] != dstShape[1 - axis])) {
        Report(rules::kArgument, "Give shapes of two dimensions that differ only at `axis`, where the source's is 1.",
               "Broadcast cannot make %llu elements from %llu along axis %d", static_cast<unsigned long long>(total),
               static_cast<unsigned long long>(given), axis);
    }
    // Bytes are widened to half, both source and result.
    const uint64_t width = std::max<uint64_t>(BytesOf(dst.type), kHalf);
    const uint64_t widened = width != BytesOf(dst.type) ? kHalf * (RoundUp(given, 16) + RoundUp(total, 16)) : 0;
    if (!trivial && axis == 0 && given * width % kBlockBytes != 0 && CurrentChip().arch.broadcastsWholeBlocks) {
        Report(rules::kAlignmentRow, "Pad the row to a multiple of 32 bytes.",
               "Broadcast repeats a row of %u elements, which is not whole blocks", srcShape[1]);
    }
    if (given == 1 && total != 1) {  // The scalar unit fetches a lone element.
        OrderPipes(Pipe::kVector, Pipe::kScalar);
        OrderPipes(Pipe::kScalar, Pipe::kVector);
    }
    TracedCall call(apis::kBroadcast, temporary);
    call.RequireRoom(dst, total);
    const size_t copies = total / given;
    const bool byColumn = !trivial && axis == 1;
    uint64_t piece = given;
    const uint64_t room = std::max<uint64_t>(call.Buffer().bytes, widened) - widened;
    const Usage usage = byColumn ? ColumnUsage(given, copies, width, room, piece) : Usage{trivial ? 0 : kBlockBytes};
    if (given == 1 || widened != 0 || (byColumn && piece == given)) {
        call.DiscourageOverlap(dst, total, src, given);
    } else {
        call.RequireApart(dst, total, src, given, byColumn ? InPlace::kWrong : InPlace::kUndocumented);
    }
    const Elements values = call.LoadElements(src, OneRow(given));
    Elements result = Elements::For(values, total);
    if (given == 1 || byColumn) {
        for (size_t row = 0; row < given; ++row) {
            result.Fill(row * copies, copies, &values.bytes[row * values.width], values.TaintAt(row));
        }
    } else {
        for (size_t row = 0; row < copies; ++row) result.Copy(row * given, values, 0, given);
    }
    call.Store(dst, result);
    call.Use({widened + usage.needed, widened + usage.used});
}

void Pad(const Array& dst, const Array& src, const Rows& rows, const Padding& padding, const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector) || rows.count == 0 || rows.stride == 0) return;
    const uint32_t width = BytesOf(dst.type), size = rows.count * rows.stride;
    const size_t padded = RoundUp(rows.stride, PerBlock(dst));
    // Rows that are whole blocks already have their unused end overwritten, and nothing moves.
    const bool moves = padded != rows.stride;
    Validate(apis::kPad, dst.type, Argument{"leftPad for rows of whole blocks", moves ? 0 : padding.left},
             Argument{"padding's bytes on one side", std::max(padding.left, padding.right) * width},
             Argument{"unaligned source's size % 8", moves ? size % 8 : 0},
             Argument{"source's bytes % 32", size * width % kBlockBytes});
    const size_t left = moves ? padding.left : 0;
    const size_t end = moves ? left + rows.stride : rows.length;
    if (end + padding.right > padded || (moves && end + padding.right != padded)) {
        Report(rules::kArgument, "Pad exactly to the next multiple of 32 bytes.",
               "Pad would make rows of %zu elements, and they have %zu", end + padding.right, padded);
    }
    if (moves && padding.piece == 0 && !InRegisters()) {
        Report(rules::kArgument, "Give PadTilingFunc at least the least temporary size.",
               "Pad's tiling has no room to work in");
    }
    uint64_t value = padding.value;
    if (IsFloating(dst.type)) Convert(&value, dst.type, &padding.value, DType::kInt32, 1);
    TracedCall call(apis::kPad, temporary);
    call.RequireApart(dst, rows.count * padded, src, size,
                      moves && padding.piece < size ? InPlace::kWrong : InPlace::kAllowed);
    const Elements values = call.LoadElements(src, OneRow(size));
    Elements result = Elements::For(values, rows.count * padded);
    for (size_t row = 0; row < rows.count; ++row) {
        result.Fill(row * padded, left, &value);
        result.Copy(row * padded + left, values, row * rows.stride, rows.stride);
        result.Fill(row * padded + end, padding.right, &value);
    }
    call.Store(dst, result);
    // Each element of a piece fills a block, in both halves of the buffer.
    if (moves) call.Use({2 * uint64_t{padding.piece} * kBlockBytes});
    LeaveMask(moves ? (1ULL << PerBlock(dst)) - 1 : ((1ULL << padding.right) - 1) << rows.length % PerBlock(dst));
}

void UnPad(const Array& dst, const Array& src, uint32_t height, uint32_t width, uint32_t right) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(apis::kUnPad, dst.type, RowBytesOver(src, height > 1 ? width : 0),
             Argument{"rightPad's bytes", right * BytesOf(dst.type)},
             Argument{"srcWidth - rightPad", int64_t{width} - right});
    TracedCall call(apis::kUnPad, {});
    call.RequireApart(dst, height * (width - right), src, height * width, InPlace::kAllowed);
    call.Store(dst, call.LoadElements(src, {height, width - right, width}));
}

void SelectByBytes(const Array& dst, const Array& src, const Selection& selection, const Array& mask, const Rows& rows,
                   const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    const uint32_t shaped = rows.count * rows.length;
    Validate(apis::kSelectByBytes, dst.type, Argument{"maskLastAxis - srcLastAxis", int64_t{rows.stride} - rows.length},
             GappedRowBytes(mask, rows), Argument{"maskLastAxis % 16", rows.stride % 16},
             RowBytesOver(src, rows.length),
             Argument{"source's size - firstAxis * srcLastAxis", int64_t{src.size} - shaped});
    TracedCall call(apis::kSelectByBytes, temporary);
    // CANN's code goes by the source's size, and not by the shape.
    const uint32_t count = InRegisters() ? shaped : src.size, chosen = std::min(count, shaped);
    call.RequireApart(dst, count, src, count, InPlace::kAllowed);
    const Elements choices = call.LoadElements(mask, rows);
    Elements values = call.LoadElements(src, OneRow(chosen));
    for (size_t at = 0; at < chosen; ++at) {
        uint32_t choice = 0;
        memcpy(&choice, &choices.bytes[at * choices.width], std::min(choices.width, sizeof(choice)));
        if ((choice == 0) == selection.scalarIfZero || choices.TaintAt(at) != 0) {
            values.Fill(at, 1, &selection.scalar, choices.TaintAt(at));
        }
    }
    const bool gapped = rows.stride != rows.length;
    if (gapped && selection.reusesMask) CloseGaps(call, mask, choices);
    call.Store(dst, values);
    call.WriteGarbage(dst, chosen, count - chosen, "has overwritten, since the source is larger than the shape");
    // A copy of the mask with no gaps, if it may not be reused. Then a piece of it as half, and a repeat to spare.
    const uint64_t copy = gapped && !selection.reusesMask ? RoundUp(count * choices.width, kBlockBytes) : 0;
    const uint64_t fixed = copy + kRepeatBytes, unit = 32 * kHalf;
    const uint64_t piece = RoundDown(std::max<uint64_t>(call.Buffer().bytes, fixed) - fixed, unit);
    const uint64_t used = copy + std::min({piece, count * kHalf, uint64_t{255} * kRepeatBytes});
    call.Use({fixed + unit, std::max<uint64_t>(used, kRepeatBytes), copy + 4 * kRepeatBytes});
}

void DropOut(const Array& dst, const Array& src, const Array& mask, const Rows& rows, const Dropping& dropping,
             const Scratch& temporary) {
    if (!HasPipe(Pipe::kVector)) return;
    constexpr uint32_t kDenseBytes = 2, kDenseBits = 3;
    const uint32_t mode = dropping.mode, count = rows.count * rows.length;
    const bool bits = dropping.byBits;
    const uint32_t used = bits ? (rows.length + 7) / 8 : rows.length;
    const bool dense = mode == kDenseBytes || mode == kDenseBits || (bits ? 8 : 1) * rows.stride == rows.length;
    const Rows maskRows = dense ? OneRow(bits ? (count + 7) / 8 : count) : Rows{rows.count, used, rows.stride};
    Validate(apis::kDropOut, dst.type, Argument{"dropOutMode", mode}, GappedRowBytes(mask, maskRows),
             Argument{"longer mask row's used bytes % 2", dense ? 0 : used % 2});
    TracedCall call(apis::kDropOut, temporary);
    if (!(dropping.keep > 0 && dropping.keep < 1)) call.ReportDomain(dropping.keep, "of keepProb between 0 and 1");
    call.RequireApart(dst, count, src, count, InPlace::kAllowed);
    Values values = call.Load(src, count);
    const Elements choices = call.LoadElements(mask, maskRows);
    const float scale = RoundTo(dst.type, 1 / dropping.keep);
    float leftOut;
    Convert(&leftOut, DType::kFloat, &dropping.dropped, dst.type, 1);
    for (size_t at = 0; at < count; ++at) {
        // A byte multiplies its element, and a bit selects it.
        const Traced choice(bits ? leftOut : choices.bytes[at], choices.TaintAt(bits ? at / 8 : at));
        const bool dropped = bits && !BitAt(choices.bytes.data(), at);
        values[at] = (!bits     ? Rounded(dst.type, values[at] * choice)
                      : dropped ? choice
                                : Traced(values[at].value, Either(values[at], choice))) *
                     scale;
    }
    if (!dense) CloseGaps(call, mask, choices);
    call.Store(dst, values);
    if (bits)
        return call.Use({dropping.hasZeros ? 0 : kRepeatBytes, dropping.hasZeros ? 0 : kRepeatBytes, 2 * kRepeatBytes});
    // A piece of the mask as half, and then as float if the data is.
    const uint64_t width = BytesOf(dst.type), before = width == kHalf ? 0 : kHalf;
    const uint64_t piece = RoundDown(call.Buffer().bytes / (before + width), 32);
    call.Use({32 * (before + width), before * piece + width * std::min<uint64_t>(piece, count), 2 * kRepeatBytes});
}

void Arange(const Array& dst, uint64_t firstBits, uint64_t stepBits, int32_t count) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(apis::kArange, dst.type);
    float first, step;
    Convert(&first, DType::kFloat, &firstBits, dst.type, 1);
    Convert(&step, DType::kFloat, &stepBits, dst.type, 1);
    Validate(apis::kArange, Argument{"count", count}, Argument{"diffValue's sign", step < 0 ? -1 : step > 0});
    if (count <= 0) return;
    const uint32_t block = PerBlock(dst), repeat = kBlocksPerRepeat * block;
    const bool byScalarUnit = static_cast<uint32_t>(count) <= block && !InRegisters();
    const uint32_t written = byScalarUnit || InRegisters() ? count : RoundUp(count, block);
    if (!InRegisters()) OrderPipes(Pipe::kScalar, Pipe::kVector);
    {
        TracedCall call(apis::kArange, {});
        call.RequireRoom(dst, written);
        if (!byScalarUnit) Validate(apis::kArange, Src(dst.place));
        if (IsFloating(dst.type)) {
            call.Store(dst, FloatSteps(dst.type, first, step, written));
        } else {
            Elements values = Elements::For({BytesOf(dst.type), {}, {}}, written);
            for (uint64_t at = 0; at < written; ++at) {
                const uint64_t value = firstBits + at * stepBits;
                memcpy(&values.bytes[at * values.width], &value, values.width);
            }
            call.Store(dst, values);
        }
    }
    if (byScalarUnit) return OrderPipes(Pipe::kVector, Pipe::kScalar);
    // The mask stays as the last step had it.
    const uint32_t lanes = written <= repeat ? block : written % repeat;
    if (lanes != 0) LeaveMask(lanes >= 64 ? ~0ULL : (1ULL << lanes) - 1, lanes <= 64 ? 0 : (1ULL << (lanes - 64)) - 1);
}

}  // namespace opsbuild::emu::advanced
