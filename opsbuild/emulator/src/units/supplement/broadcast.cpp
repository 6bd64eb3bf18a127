// Broadcasting by a plan that the kernel has made.
#include <algorithm>

#include "opsbuild_emu/supplement.h"
#include "units/advanced/traced.h"

namespace opsbuild::emu::supplement {
namespace {

void ValidateRank(uint32_t rank, const BroadcastShapes& shapes) {
    Validate(apis::kShapedBroadcast, Argument{"rank", rank},
             Argument{"rank - constRank", shapes.constantRank < 0 ? 0 : int64_t{rank} - shapes.constantRank});
}

// Rows of one element or of whole blocks have no gaps, whatever srcInnerPad says.
void ValidatePadding(uint32_t rank, const BroadcastShapes& shapes, uint32_t elementBytes) {
    const uint32_t row = shapes.src[rank - 1];
    Validate(apis::kShapedBroadcast,
             Argument{"srcInnerPad", shapes.padded && row != 1 && row * elementBytes % kBlockBytes != 0});
}

// An element of 8 bytes is moved as two of 4.
uint32_t PartsOf(uint32_t elementBytes, uint64_t srcSize, uint64_t dstSize) {
    return elementBytes == sizeof(uint64_t) && srcSize != dstSize ? 2 : 1;
}

uint64_t SizeOf(const uint32_t* shape, uint32_t rank) {
    uint64_t size = 1;
    for (uint32_t axis = 0; axis < rank; ++axis) size = std::min<uint64_t>(size * shape[axis], UINT32_MAX);
    return size;
}

// Fills the axes from `axis` on, from the elements at `from`. Each repeat copies what is already there.
void Expand(Elements& result, size_t to, const Elements& values, size_t from, const BroadcastPlan& plan,
            uint32_t axis) {
    const uint32_t left = plan.oriRank - axis;
    const size_t given = SizeOf(plan.oriSrcShape + axis, left), wanted = SizeOf(plan.oriDstShape + axis, left);
    if (given == wanted) return result.Copy(to, values, from, given);
    if (given == 1) return result.Fill(to, wanted, &values.bytes[from * values.width], values.TaintAt(from));
    const size_t toStep = wanted / plan.oriDstShape[axis], fromStep = given / plan.oriSrcShape[axis];
    for (size_t at = 0; at < plan.oriDstShape[axis]; ++at) {
        at < plan.oriSrcShape[axis] ? Expand(result, to + at * toStep, values, from + at * fromStep, plan, axis + 1)
                                    : result.Copy(to + at * toStep, result, to, toStep);
    }
}

}  // namespace

void PlanBroadcast(BroadcastPlan& plan, uint32_t rank, const BroadcastShapes& shapes, uint32_t elementBytes) {
    ValidateRank(rank, shapes);
    ValidatePadding(rank, shapes, elementBytes);
    plan = {};
    plan.oriRank = plan.rank = rank;
    uint32_t srcSize = 1, dstSize = 1;
    for (uint32_t axis = rank; axis-- != 0;) {
        const uint32_t given = shapes.src[axis], wanted = shapes.dst[axis];
        if (given != wanted && given != 1) {
            Report(rules::kArgument, "Give the source a 1, or the destination's length, on each axis.",
                   "Broadcast cannot make %u elements from %u along axis %u", wanted, given, axis);
        }
        plan.oriSrcShape[axis] = given;
        plan.oriDstShape[axis] = plan.dstShape[axis] = wanted;
        plan.srcStride[axis] = given == wanted ? srcSize : 0;
        plan.dstStride[axis] = dstSize;
        srcSize *= given;
        dstSize *= wanted;
    }
    plan.srcSize = srcSize * PartsOf(elementBytes, srcSize, dstSize);
    plan.dstSize = dstSize * PartsOf(elementBytes, srcSize, dstSize);
}

void BroadcastByPlan(const Array& dst, const Array& src, const BroadcastShapes& shapes, const BroadcastPlan* plan) {
    if (!HasPipe(Pipe::kVector)) return;
    const char* const fix = "Make it with GetBroadcastTilingInfo, for this call's type and shapes.";
    if (plan == nullptr) Report(rules::kArgument, fix, "Broadcast is given no tiling");
    const uint32_t rank = plan->oriRank, width = BytesOf(dst.type);
    ValidateRank(rank, shapes);
    ValidatePadding(rank, shapes, width);
    const uint64_t given = SizeOf(plan->oriSrcShape, rank), total = SizeOf(plan->oriDstShape, rank);
    if (total == 0) return;
    TracedCall call(apis::kShapedBroadcast, {});
    call.RequireRoom(dst, total);
    if (plan->dstSize != total * PartsOf(width, given, total) || given == 0 || total % given != 0) {
        Report(rules::kArgument, fix, "Broadcast is given a tiling that is not for elements of %u bytes", width);
    }
    if (!std::equal(shapes.src, shapes.src + rank, plan->oriSrcShape) ||
        !std::equal(shapes.dst, shapes.dst + rank, plan->oriDstShape)) {
        Report(rules::kArgumentValue, fix, "Broadcast is given other shapes than its tiling's, and goes by the tiling");
    }
    call.RequireApart(dst, total, src, given, given == total || given == 1 ? InPlace::kUndocumented : InPlace::kWrong);
    // With nothing to repeat, it copies whole blocks.
    if (given == total) return call.Store(dst, call.LoadElements(src, OneRow(RoundUp(total, PerBlock(src)))));
    const Elements values = call.LoadElements(src, OneRow(given));
    Elements result = Elements::For(values, total);
    Expand(result, 0, values, 0, *plan, 0);
    call.Store(dst, result);
}

}  // namespace opsbuild::emu::supplement
