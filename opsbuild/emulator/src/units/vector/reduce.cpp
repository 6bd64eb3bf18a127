// Reductions. Sums go up a binary tree, rounding at each level, as the device's do.
#include <math.h>

#include <algorithm>
#include <vector>

#include "machine/full_repeats.h"
#include "opsbuild_emu/c_calls.h"
#include "units/vector/operands.h"
#include "units/vector/whole_repeats.h"

namespace opsbuild::emu::vector {
namespace {

struct Result {
    float value;
    uint32_t index;
    bool found;  // Whether any lane was active.
    Taint taint = 0;
    __int128_t whole = 0;  // For integers, whose `value` is 0.
};

// A register holds nothing of use until its type is set.
struct ReductionRegisters {
    uint64_t sum = 0;
    DType sumType = DType::kOther;
    Taint sumTaint = 0;
    Extreme extreme{};
    DType extremeType = DType::kOther;
    Taint extremeTaint = 0;
};

bool Beats(Reduction reduction, const Result& challenger, const Result& best) {
    if (challenger.whole == best.whole) return vector::Beats(reduction, challenger.value, best.value);
    return (challenger.whole > best.whole) == (reduction == Reduction::kMax);
}

// The lanes of one repeat, as floats or as 64-bit integers. Those that are not active are zero.
struct Lanes {
    Lanes(Instruction& instruction, const VectorOperand& src, DType type, const Repeats& repeats, uint64_t repeat)
        : type(type), active(repeats[repeat]) {
        alignas(32) uint8_t bytes[kRepeatBytes] = {};
        ReadRepeat(instruction, src, repeats, repeat, bytes);
        shadow = Shadow(instruction, src, repeats, repeat);
        const DType wide = type == DType::kUint64 ? type : DType::kInt64;
        IsFloating(type) ? Convert(values, DType::kFloat, bytes, type, repeats.lanes)
                         : Convert(integers, wide, bytes, type, repeats.lanes);
    }

    Result ReduceIntegers(Reduction reduction, uint32_t first, uint32_t end, Taint taint) const {
        Result total{0, first, false, taint};
        for (uint32_t lane = first; lane < end; ++lane) {
            if (!active.Has(lane)) continue;
            const __int128_t whole = type == DType::kUint64 ? __int128_t{uint64_t(integers[lane])} : integers[lane];
            const Result own{0, lane, true, taint, whole};
            if (total.found && reduction == Reduction::kSum) {
                total.whole += whole;
            } else if (!total.found || Beats(reduction, own, total)) {
                total = own;
            }
        }
        return total;
    }

    Result Reduce(Reduction reduction, uint32_t first, uint32_t count) {
        uint32_t best = first;
        while (best < first + count && !active.Has(best)) ++best;
        if (best == first + count) return {0, 0, false};
        Taint taint = 0;
        for (uint32_t lane = first; shadow.Any() && lane < first + count; ++lane) {
            taint = WorseTaint(taint, shadow.OfLane(lane, BytesOf(type)));
        }
        if (!IsFloating(type)) return ReduceIntegers(reduction, best, first + count, taint);
        if (reduction == Reduction::kSum) return {TreeSum(values + first, count, type), 0, true, taint};
        for (uint32_t lane = best + 1; lane < first + count; ++lane) {
            if (vector::Beats(reduction, values[lane], values[best]) && active.Has(lane)) best = lane;
        }
        return {values[best], best, true, taint};
    }

    DType type;
    const LaneSet& active;
    Shadow shadow;
    float values[kMaxLanes];
    int64_t integers[kMaxLanes];
};

uint64_t ElementBits(float value, DType type) {
    return type == DType::kHalf ? Half(RoundTo(type, value)).bits : ScalarBits(value);
}

uint32_t OutcomeBytes(Outcome outcome, DType type) {
    return outcome == Outcome::kIndex ? sizeof(uint32_t) : (outcome == Outcome::kValue ? 1 : 2) * BytesOf(type);
}

__uint128_t Encode(const Result& result, Outcome outcome, DType type) {
    const __uint128_t value =
        IsFloating(type) ? ElementBits(result.value, type) : uint64_t(result.whole) & ~0ULL >> (64 - BitsOf(type));
    switch (outcome) {
        case Outcome::kValueIndex:
            return value | __uint128_t{result.index} << BitsOf(type);
        case Outcome::kIndexValue:
            return result.index | value << BitsOf(type);
        case Outcome::kValue:
            return value;
        default:
            return result.index;
    }
}

void KeepBest(Reduction reduction, Result& best, Result challenger, uint64_t firstIndex) {
    challenger.index += firstIndex;
    if ((best.taint | challenger.taint) != 0) best.taint = challenger.taint = WorseTaint(best.taint, challenger.taint);
    if (!best.found || Beats(reduction, challenger, best)) best = challenger;
}

// The register is of use only after a reduction of neighbouring repeats, in normal mode.
void RememberExtreme(const Result& best, Taint taint, DType type, const VectorOperand& src, const Repeats& repeats) {
    const bool dense = src.blockStride == 1 && (repeats.count == 1 || src.repeatStride == kBlocksPerRepeat);
    ReductionRegisters& registers = CoreLocal<ReductionRegisters>();
    registers.extreme = {ElementBits(best.value, type), best.index};
    registers.extremeTaint = taint;
    // The C++ API's page rules counter mode out, and the C API's has an example of it.
    const bool modeFits = !ThisCore().registers.counterMode || RunningCFunction() != nullptr;
    registers.extremeType = dense && modeFits ? type : DType::kOther;
}

void RememberSum(float sum, Taint taint, DType type) {
    ReductionRegisters& registers = CoreLocal<ReductionRegisters>();
    registers.sum = ElementBits(sum, type);
    registers.sumType = type;
    registers.sumTaint = taint;
}

// An empty register is never of the type that this gives, so reading it is reported.
DType AskedOrHeld(DType asked, DType held) {
    return asked != DType::kOther ? asked : held != DType::kOther ? held : DType::kFloat;
}

// The instruction keeps 16 bits of a stride.
uint16_t WrapStride(const Api& api, const Argument& stride) {
    Validate(api, stride);
    return stride.value;
}

// ReduceSum, ReduceMax and ReduceMin: a series of reductions of repeats, which keeps each level of results in the
// work buffer, and leaves the mask of its last step.
class WholeReduction {
public:
    WholeReduction(const Api& api, Reduction reduction, const VectorOperand& src, const WorkBuffer& work, DType type,
                   const Extent& extent)
        : instruction_(api),
          reduction_(reduction),
          src_(src),
          work_(work),
          type_(type),
          extent_(extent),
          repeats_(ResolveRepeats(instruction_, extent, src.bits)),
          partial_(reduction == Reduction::kSum ? Outcome::kValue : Outcome::kValueIndex) {}

    // Returns whether a device would have fetched the result through the scalar unit.
    bool Run(const Operand& dst, bool withIndex) {
        if (repeats_.count == 0) return false;
        Validate(instruction_.row, Src(src_.tensor));
        RequireUb(instruction_.row, "destination", dst);
        if (IsFloating(type_)) ReduceFullRepeats(ReadFullRepeats(instruction_, src_, repeats_));
        for (uint64_t repeat = level_.size(); repeat < repeats_.count; ++repeat) {
            Lanes lanes(instruction_, src_, type_, repeats_, repeat);
            level_.push_back(lanes.Reduce(reduction_, 0, repeats_.lanes));
        }
        for (const Result& result : level_) {
            if (result.taint != 0) taint_ = WorseTaint(taint_, result.taint);
        }
        const Result total = reduction_ == Reduction::kSum ? Sum() : Best(dst, withIndex);
        if (workUsed_ != 0) {
            ExpectMultiple(instruction_.row, "work buffer", work_.tensor, kBlockBytes);
            ExpectRoom(instruction_.row, work_, workUsed_);
        }
        const Outcome outcome = withIndex ? Outcome::kValueIndex : Outcome::kValue;
        const __uint128_t encoded = Encode(total, outcome, type_);
        instruction_.Store(dst, 0, &encoded, OutcomeBytes(outcome, type_));
        PassOn(dst, 0, OutcomeBytes(outcome, type_), taint_);
        return !withIndex || repeats_.count > 1;
    }

private:
    void ReduceFullRepeats(const Span& span) {
        constexpr size_t kBatch = 16;
        const uint32_t lanes = repeats_.lanes, width = BytesOf(type_);
        const size_t count = span.bytes / (lanes * width);
        level_.reserve(repeats_.count);
        if (count == 0) return;
        float values[kBatch * kMaxLanes];
        for (size_t done = 0; done < count; done += kBatch) {
            const size_t batch = std::min(count - done, kBatch);
            Convert(values, DType::kFloat, span.start + done * lanes * width, type_, batch * lanes);
            if (reduction_ == Reduction::kSum) SumRepeats(values, batch, lanes, type_);
            for (size_t at = 0; at < batch; ++at) {
                const uint32_t lane =
                    reduction_ == Reduction::kSum ? 0 : BestLane(reduction_, values + at * lanes, lanes);
                level_.push_back({values[reduction_ == Reduction::kSum ? at : at * lanes + lane], lane, true});
            }
        }
        const Shadow shadow(instruction_, span);
        for (size_t lane = 0; shadow.Any() && lane < count * lanes; ++lane) {
            Taint& taint = level_[lane / lanes].taint;
            taint = WorseTaint(taint, shadow.OfLane(lane, width));
        }
    }

    Result Sum() {
        std::vector<float> sums;
        sums.reserve(level_.size());
        for (const Result& result : level_) sums.push_back(result.value);
        Result total{0, 0, true};
        if (!IsFloating(type_)) {
            for (const Result& result : level_) total.whole += result.whole;
            return total;
        }
        if (extent_.counted && !RunsOnRegisters()) {
            // They gather in order, in a register that holds the element type.
            for (const float sum : sums) total.value = RoundTo(type_, total.value + sum);
        } else {
            total.value = TreeSum(sums.data(), sums.size(), type_);
            constexpr uint64_t kRepeatsInRegisters = 4;
            if (!extent_.counted || repeats_.count > kRepeatsInRegisters) StoreFirstLevel();
        }
        if (extent_.counted) {
            RememberSum(total.value, taint_, type_);
        } else if (repeats_.count > 1 && !RunsOnRegisters()) {
            // The second step sets a count, and a third sets bits.
            const uint64_t left = (repeats_.count - 1) / repeats_.lanes + 1;
            LeaveMask(left > 1 ? FirstLanes(left) : LaneSet{{repeats_.count}});
        }
        return total;
    }

    Result Best(const Operand& dst, bool withIndex) {
        const Api& api = instruction_.row;
        Result total{0, 0, false};
        for (size_t repeat = 0; repeat < level_.size(); ++repeat) {
            KeepBest(reduction_, total, level_[repeat], repeat * src_.repeatStride * kBlockBytes / BytesOf(type_));
        }
        if (withIndex && BitsOf(type_) == 16 && total.index > UINT16_MAX) {
            Report(rules::kArgumentValue, "Reduce at most 65536 elements at a time.",
                   "%s has 16 bits for the index of such an element, and finds it at %u", api.name, total.index);
        }
        // By count, the whole repeats come first, then the tail, and then the two results.
        const bool hasTail = extent_.counted && repeats_.count > 1 && !repeats_.last.Has(repeats_.lanes - 1);
        const bool writesDirectly = !RunsOnRegisters() && (repeats_.count == 1 || hasTail);
        if (withIndex) (writesDirectly ? RequireMultiple : ExpectMultiple)(api, "destination", dst, 2 * BytesOf(type_));
        if (RunsOnRegisters()) return total;

        const Result tail = level_.back();
        if (hasTail) level_.pop_back();
        if (extent_.counted) LeaveMask(repeats_[0]);
        if (level_.size() > 1 || !withIndex) StoreFirstLevel();
        if (level_.size() > 1) ReduceLevels(withIndex);
        if (hasTail) ReduceWithTail(tail, withIndex);
        RememberExtreme(level_[0], taint_, type_, src_, repeats_);
        return total;
    }

    // With an index, each level follows the one before, since the index is traced back through them all.
    void ReduceLevels(bool withIndex) {
        const size_t perRepeat = repeats_.lanes / 2;
        size_t offset = 0;
        for (int step = 0; level_.size() > 1 || step < (withIndex ? 1 : 2); ++step) {
            const size_t bytes = level_.size() * OutcomeBytes(partial_, type_);
            if (withIndex) offset += (bytes + kBlockBytes - 1) / kBlockBytes * kBlockBytes;
            LaneSet values = FirstLanes(2 * std::min(level_.size(), perRepeat));
            for (uint64_t& word : values.words) word &= 0x5555555555555555;
            LeaveMask(values);
            std::vector<Result> next((level_.size() - 1) / perRepeat + 1);
            for (size_t at = 0; at < level_.size(); ++at) {
                KeepBest(reduction_, next[at / perRepeat], {level_[at].value, 0, true, level_[at].taint},
                         2 * (at % perRepeat));
            }
            level_ = next;
            StoreLevel(level_, partial_, offset);
        }
    }

    void ReduceWithTail(const Result& tail, bool withIndex) {
        RequireMultiple(instruction_.row, "work buffer", work_.tensor, kBlockBytes);
        StoreLevel({level_[0], tail}, Outcome::kValue, 0);
        level_[0].index = 0;
        KeepBest(reduction_, level_[0], {tail.value, 0, true, tail.taint}, 1);
        if (!withIndex) StoreLevel(level_, partial_, 0);
        LeaveMask(FirstLanes(2));
    }

    void StoreFirstLevel() {
        const uint32_t bytes = OutcomeBytes(partial_, type_);
        RequireMultiple(instruction_.row, "work buffer", work_.tensor, level_.size() > 1 ? kBlockBytes : bytes);
        if (FindSharing(Runs(work_.tensor, level_.size(), bytes), FootprintOf(src_, repeats_)) == Sharing::kClobber) {
            Report(rules::kOverlap, "Start the work buffer where the source starts, or keep it apart.",
                   "%s writes its work buffer over a part of its source that it has yet to read", instruction_.api);
        }
        StoreLevel(level_, partial_, 0);
    }

    void StoreLevel(const std::vector<Result>& level, Outcome outcome, size_t offset) {
        const uint32_t bytes = OutcomeBytes(outcome, type_);
        uint8_t* to = instruction_.Write(work_.tensor, offset, level.size() * bytes);
        for (size_t at = 0; at < level.size(); ++at) {
            const __uint128_t encoded = Encode(level[at], outcome, type_);
            memcpy(to + at * bytes, &encoded, bytes);
            PassOn(work_.tensor, offset + at * bytes, bytes, level[at].taint);
        }
        workUsed_ = std::max(workUsed_, offset + level.size() * bytes);
    }

    Instruction instruction_;
    const Reduction reduction_;
    const VectorOperand src_;
    const WorkBuffer work_;
    const DType type_;
    const Extent extent_;
    const Repeats repeats_;
    const Outcome partial_;
    std::vector<Result> level_;
    size_t workUsed_ = 0;
    Taint taint_ = 0;
};

}  // namespace

void ReduceGroups(const Api& api, Reduction reduction, Group group, const Operand& dst, const Operand& source,
                  const ReductionStrides& strides, DType type, Extent extent, Outcome outcome) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(api, type);
    const uint64_t dstStride = WrapStride(api, Argument{"dstRepStride", strides.dstRepeat});
    const VectorOperand src{source, BitsOf(type), WrapStride(api, Argument{"srcBlkStride", strides.srcBlock}),
                            WrapStride(api, Argument{"srcRepStride", strides.srcRepeat})};
    Instruction instruction(api);
    if (!ThisCore().registers.counterMode) extent.repeats = WrapRepeats(api, extent.repeats);
    const Repeats repeats = ResolveRepeats(instruction, extent, src.bits);
    if (repeats.count == 0) return;
    const uint32_t size = group == Group::kPair    ? 2
                          : group == Group::kBlock ? repeats.lanes / kBlocksPerRepeat
                                                   : repeats.lanes;
    const uint32_t groups = repeats.lanes / size;
    const DType resultType = reduction == Reduction::kSum ? SumType(type) : type;
    const uint32_t bytes = OutcomeBytes(outcome, resultType);
    Validate(instruction.row, Src(src.tensor));
    RequireMultiple(api, "destination", dst, std::min(groups * bytes, kBlockBytes));
    const bool fillsIdleGroups = RunsOnRegisters();
    const uint32_t busyGroups = (EndLane(repeats[0]) + size - 1) / size;
    RequireNoClobber(api, Runs(dst, repeats.count, busyGroups * bytes, dstStride * groups * bytes),
                     FootprintOf(src, repeats));
    const float idle = reduction == Reduction::kSum ? 0 : reduction == Reduction::kMax ? -INFINITY : INFINITY;
    Result best{0, 0, false};
    for (uint64_t repeat = 0; repeat < repeats.count; ++repeat) {
        Lanes lanes(instruction, src, type, repeats, repeat);
        for (uint32_t index = 0; index < groups; ++index) {
            const Result result = lanes.Reduce(reduction, index * size, size);
            if (!result.found && !fillsIdleGroups) continue;
            const __uint128_t encoded = Encode(result.found ? result : Result{idle, 0, false}, outcome, resultType);
            const int64_t offset = (repeat * dstStride * groups + index) * bytes;
            instruction.Store(dst, offset, &encoded, bytes);
            PassOn(dst, offset, bytes, result.taint);
            KeepBest(reduction, best, result, repeat * repeats.lanes);
        }
    }
    if (group == Group::kRepeat && reduction != Reduction::kSum) RememberExtreme(best, best.taint, type, src, repeats);
}

void ReduceAll(Reduction reduction, const Operand& dst, const Operand& source, int32_t srcRepeatStride,
               const WorkBuffer& work, DType type, const Extent& extent, bool withIndex) {
    if (!HasPipe(Pipe::kVector)) return;
    constexpr const Api* kRows[] = {&apis::kReduceSum, &apis::kReduceMax, &apis::kReduceMin};
    const Api& api = *kRows[static_cast<int>(reduction)];
    Validate(api, type);
    if (!extent.counted || reduction != Reduction::kSum) RequireNormalMode(api);
    const VectorOperand src{source, BitsOf(type), 1, WrapStride(api, Argument{"srcRepStride", srcRepeatStride})};
    if (!WholeReduction(api, reduction, src, work, type, extent).Run(dst, withIndex)) return;
    // With registers, only a sum of floats by count is fetched.
    if (RunsOnRegisters() && !(reduction == Reduction::kSum && extent.counted && IsFloating(type))) return;
    OrderPipes(Pipe::kVector, Pipe::kScalar);
    if (RunsOnRegisters()) return;
    OrderPipes(Pipe::kScalar, Pipe::kVector);
    OrderPipes(Pipe::kScalar, Pipe::kMte3);
}

void Accumulate(const VectorOperand& src, DType type, const Extent& extent) {
    if (!HasPipe(Pipe::kVector)) return;
    Validate(apis::kWholeReduceSum, type);
    Instruction instruction(apis::kWholeReduceSum);
    const Repeats repeats = ResolveRepeats(instruction, extent, src.bits);
    if (repeats.count == 0) return;
    Validate(instruction.row, Src(src.tensor));
    Result total{0, 0, true};
    for (uint64_t repeat = 0; repeat < repeats.count; ++repeat) {
        const Result sum = Lanes(instruction, src, type, repeats, repeat).Reduce(Reduction::kSum, 0, repeats.lanes);
        total.value += sum.value;
        total.taint = WorseTaint(total.taint, sum.taint);
    }
    RememberSum(total.value, total.taint, type);
}

uint64_t ReadSumRegister(DType type) {
    if (!HasPipe(Pipe::kVector)) return 0;
    type = AskedOrHeld(type, CoreLocal<ReductionRegisters>().sumType);
    Validate(apis::kGetReduceRepeatSumSpr, type);
    if (CoreLocal<ReductionRegisters>().sumType != type) {
        Report(rules::kStaleRegister, "Read the reduction's destination instead.",
               "the sum's register is read as %s, and no ReduceSum by count has left one there", NameOf(type));
    }
    ReportTaintedScalar(apis::kGetReduceRepeatSumSpr, CoreLocal<ReductionRegisters>().sumTaint);
    return CoreLocal<ReductionRegisters>().sum;
}

Extreme ReadExtremeRegister(DType type) {
    if (!HasPipe(Pipe::kVector)) return {};
    type = AskedOrHeld(type, CoreLocal<ReductionRegisters>().extremeType);
    Validate(apis::kGetReduceRepeatMaxMinSpr, type);
    if (CoreLocal<ReductionRegisters>().extremeType != type) {
        Report(
            rules::kStaleRegister, "Read the reduction's destination instead.",
            "the extreme's register is read as %s, which needs a reduction of that type, without gaps, in normal mode",
            NameOf(type));
    }
    ReportTaintedScalar(apis::kGetReduceRepeatMaxMinSpr, CoreLocal<ReductionRegisters>().extremeTaint);
    return CoreLocal<ReductionRegisters>().extreme;
}

}  // namespace opsbuild::emu::vector
