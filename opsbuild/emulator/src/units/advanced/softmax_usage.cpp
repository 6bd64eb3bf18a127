#include "units/advanced/softmax_usage.h"

#include <algorithm>

#include "opsbuild_emu/softmax_plan.h"

namespace opsbuild::emu::advanced {
namespace {

using plan::kBlock;
using plan::kRepeat;

// Sizes are in floats.
class Planner {
public:
    Planner(SoftmaxKind kind, const SoftmaxTensors& tensors, const SoftmaxShape& shape)
        : kind_(kind),
          shape_(shape),
          length_(shape.rows.stride),
          widened_(tensors.src.type == DType::kHalf),
          update_(Given(tensors.correction)),
          bare_(kind == SoftmaxKind::kPlain && !Given(tensors.sum)),
          halfStatistics_((Given(tensors.sum)      ? tensors.sum
                           : Given(tensors.oldSum) ? tensors.oldSum
                                                   : tensors.src)
                              .type == DType::kHalf),
          width_(shape.planned               ? shape.tiling.reduceK
                 : halfStatistics_ && !bare_ ? 2 * kBlock
                                             : kBlock) {}

    bool Bare() const { return bare_; }
    bool Gradient() const { return kind_ == SoftmaxKind::kGradient || kind_ == SoftmaxKind::kGradientSums; }

    // Only some forms have code of their own for basic blocks.
    bool InBasicBlocks() const {
        return shape_.basicBlock && !shape_.fractal && !bare_ && (kind_ != SoftmaxKind::kFlash || update_);
    }

    // What a kernel sets aside for each row when it plans for itself.
    uint32_t PerRow() const {
        if (Gradient()) {
            return plan::GradientRow(length_, width_, widened_, kind_ == SoftmaxKind::kGradientSums && !shape_.fractal);
        }
        if (kind_ == SoftmaxKind::kFlash)
            return update_ ? plan::FlashUpdateRow(length_, width_) : 2 * (length_ + width_);
        if (kind_ == SoftmaxKind::kFlashV2) {
            if (shape_.fractal) return plan::FractalFlashRow(length_);
            if (!shape_.basicBlock) return plan::FlashV2Row(length_, width_, widened_);
        }
        if (shape_.fractal && kind_ != SoftmaxKind::kLog) return length_ + 2 * kBlock;
        return plan::SoftmaxRow(length_, width_, widened_);
    }

    uint32_t Piece(uint32_t rows, uint32_t room) const {
        if (kind_ == SoftmaxKind::kFlashV2) {
            return plan::FlashV2PieceInKernel(rows, length_, width_, room, widened_, shape_.basicBlock, shape_.fractal,
                                              shape_.packedStats);
        }
        const uint32_t piece = plan::RowsThatFit(rows, room, PerRow(), kind_ == SoftmaxKind::kFlash ? 1 : kBlock);
        return shape_.basicBlock || (shape_.fractal && kind_ == SoftmaxKind::kLog)
                   ? plan::InBasicBlocks(piece, rows, length_)
                   : piece;
    }

    uint64_t Touched(uint64_t piece) const {
        if (shape_.fractal) return piece * FractalRow();
        const uint64_t copy = piece * length_, widenedCopy = widened_ ? copy : 0;
        const uint64_t spread = piece * width_, packed = RoundUp(piece, kBlock);
        const bool basic = InBasicBlocks();
        // Long rows are first brought down to one each. Then results are spread, 8 rows at a time.
        const uint64_t folding = shape_.rows.length + (basic ? 0 : 1) > kRepeat
                                     ? piece * kRepeat
                                     : std::max(packed * kBlock, shape_.packedStats ? 0 : spread);
        switch (kind_) {
            case SoftmaxKind::kGivenStats:
                return widenedCopy + (halfStatistics_ ? spread : 0);
            case SoftmaxKind::kGradient:
            case SoftmaxKind::kGradientSums:
                return (widened_ ? 3 : 1) * copy + (basic                                         ? packed
                                                    : widened_ || kind_ == SoftmaxKind::kGradient ? 2 * spread
                                                                                                  : spread);
            case SoftmaxKind::kFlashV3:
                return copy + piece * kRepeat + (update_ ? 4 : 3) * spread + length_;
            case SoftmaxKind::kFlash:
                if (update_) return piece * plan::FlashUpdateRow(length_, width_) - (basic && !widened_ ? spread : 0);
                break;
            case SoftmaxKind::kFlashV2:
                if (shape_.packedStats) {
                    const uint64_t statistics = ((halfStatistics_ ? 2 : 0) + (widened_ && update_ ? 1 : 0)) * packed;
                    const uint64_t folded = basic && update_ ? piece * (kRepeat + kBlock)
                                            : update_        ? spread + folding
                                                             : folding;
                    return widenedCopy + statistics + folded;
                }
                if (basic && widened_)
                    return copy + spread + (update_ ? std::max(folding, piece * kRepeat / 2 + spread) : folding);
                if (update_ && widened_) return copy + 2 * spread + piece * kRepeat;
                if (update_) return spread + (basic ? piece * kRepeat : folding);
                break;
            default:
                break;
        }
        if (basic) return widenedCopy + piece * kRepeat + packed;
        return widenedCopy + (bare_ || halfStatistics_ ? spread : 0) + folding;
    }

    // With vector registers all rows are one piece. Most forms keep its exponentials, beside a few floats for each row.
    uint64_t Spilled(uint64_t rows) const {
        const uint64_t copy = rows * length_;
        if (shape_.fractal) {
            if (Gradient() || kind_ == SoftmaxKind::kGivenStats) return Gradient() ? rows : 0;
            return (kind_ == SoftmaxKind::kFlashV2 && !widened_ ? 0 : copy) + RoundUp(rows, kRepeat) + rows;
        }
        if (kind_ == SoftmaxKind::kFlashV3) return copy + rows * (kRepeat + (update_ ? kBlock : 0));
        if (kind_ == SoftmaxKind::kFlashV2 || kind_ == SoftmaxKind::kGivenStats || Gradient()) return 0;
        if (bare_) return RoundUp(rows, kBlock) + (shape_.reusesSource && !widened_ ? 0 : copy);
        return copy + rows * (length_ <= 2 * kBlock ? 1 : halfStatistics_ ? 2 * kBlock : kBlock);
    }

private:
    uint32_t FractalRow() const {
        constexpr uint32_t kStrip = 16;
        if (Gradient() && widened_) return (kind_ == SoftmaxKind::kGradient ? 3 : 2) * length_ + kStrip;
        if (kind_ == SoftmaxKind::kGivenStats && !widened_) return 2 * kStrip;
        return length_ + kStrip * (!update_ ? 1 : halfStatistics_ ? 3 : 2);
    }

    const SoftmaxKind kind_;
    const SoftmaxShape& shape_;
    const uint32_t length_;
    const bool widened_, update_, bare_, halfStatistics_;
    const uint32_t width_;
};

}  // namespace

Scratch ScratchFor(SoftmaxKind kind, const SoftmaxTensors& tensors, const SoftmaxShape& shape, const Scratch& given) {
    // The first still plans by the buffer that it is given.
    const bool canPlan =
        shape.planned || given.bytes / sizeof(float) >= plan::FlashUpdateRow(shape.rows.stride, 2 * kBlock);
    const bool halfUpdate =
        kind == SoftmaxKind::kFlash && Given(tensors.oldSum) && tensors.sum.type == DType::kHalf && canPlan;
    const bool noRoom = kind == SoftmaxKind::kFlashV2 && shape.fractal &&
                        given.bytes / sizeof(float) < plan::FractalFlashRow(shape.rows.stride);
    return (halfUpdate && !InRegisters()) || noRoom ? Scratch{{}, 0, shape.arena} : given;
}

SoftmaxWork PlanSoftmax(const Api& api, SoftmaxKind kind, const SoftmaxTensors& tensors, const SoftmaxShape& shape,
                        uint32_t bufferBytes) {
    const Planner planner(kind, tensors, shape);
    const bool isFloat = tensors.src.type == DType::kFloat, basic = planner.InBasicBlocks();
    const bool basicV2 = basic && kind == SoftmaxKind::kFlashV2, update = Given(tensors.correction);
    SoftmaxWork work{shape.rows.count, shape.rows.count, false, false, false, false, {0}};
    work.countsPadding = basic || (shape.fractal && kind == SoftmaxKind::kGradientSums);
    work.overwritesSource = isFloat && planner.Bare() && shape.reusesSource;
    if (InRegisters()) {
        const bool byOriginalRows = !shape.fractal && kind != SoftmaxKind::kFlashV3 && shape.originalRows != 0;
        if (byOriginalRows) work.rows = std::min(work.rows, shape.originalRows);
        work.usage = WhateverTheSize(sizeof(float) * planner.Spilled(work.rows));
        return work;
    }
    work.overwritesSource |= isFloat && basicV2 && !update;
    work.overwritesOldSum = basicV2 && update && tensors.oldSum.type == DType::kFloat && (isFloat || shape.packedStats);
    work.resultsInSource = basic && isFloat && kind == SoftmaxKind::kFlash;
    if (basic && kind == SoftmaxKind::kFlash)
        Validate(api, Argument{"basic update's row bytes", shape.rows.stride * BytesOf(tensors.src.type)});
    if (kind == SoftmaxKind::kLog) Validate(api, Argument{"isDataFormatNZ with float", shape.fractal && isFloat});
    // Each piece's packed statistics must start a block.
    const uint32_t unit =
        shape.packedStats && kind == SoftmaxKind::kFlashV2 ? std::min(PerBlock(tensors.sum), shape.rows.count) : 1;
    uint32_t piece = shape.tiling.splitM;
    if (shape.planned) {
        if (piece == 0 || (piece < shape.rows.count && piece % unit != 0) || shape.tiling.srcK != shape.rows.stride) {
            Report(rules::kArgument, "Make the tiling for this shape, with at least the API's least temporary size.",
                   "%s is given rows of %u elements, and a tiling for pieces of %u rows of %u", api.name,
                   shape.rows.stride, piece, shape.tiling.srcK);
        }
        // Basic blocks come only in whole pieces.
        const uint32_t tail = basic && !planner.Gradient() ? 0 : shape.tiling.tailM;
        if (!shape.fractal) work.rows = piece * shape.tiling.rangeM + tail;
        work.usage = WhateverTheSize(sizeof(float) * planner.Touched(piece));
    } else {
        // Planning for themselves, the plain forms leave out the rows that are padding.
        const bool plain =
            kind == SoftmaxKind::kPlain || kind == SoftmaxKind::kLog || (kind == SoftmaxKind::kGivenStats && !isFloat);
        if (plain && !shape.fractal) work.rows = std::min(work.rows, shape.originalRows);
        piece = std::max(1U, planner.Piece(work.rows, bufferBytes / sizeof(float)));
        const uint64_t touched = sizeof(float) * planner.Touched(piece);
        // An update of half basic blocks goes wrong in pieces of fewer than 8 rows.
        const uint32_t least = basicV2 && update && !isFloat ? std::max(unit, std::min(kBlock, work.rows)) : unit;
        work.usage = {std::max<uint64_t>(sizeof(float) * least * planner.PerRow(), touched), touched};
    }
    work.piece = piece;
    return work;
}

}  // namespace opsbuild::emu::advanced
