// What threads do together: barriers, fences, a warp's votes, shuffles and reductions, and atomics.
#include <string.h>

#include <algorithm>

#include "machine/global_memory.h"
#include "machine/heap.h"
#include "opsbuild_emu/spec/rules/simt.h"
#include "units/simt/block.h"

namespace opsbuild::emu::simt {
namespace {

// NaN as a float and as each 16-bit float, so that a value which a device leaves undefined shows in the result.
constexpr uint64_t kUndefined = 0x7fff7fff7fff7fff;

template <typename T>
T CombineIntegers(Operation operation, T old, T operand) {
    using Unsigned = std::make_unsigned_t<T>;
    switch (operation) {
        case Operation::kAdd:
            return static_cast<Unsigned>(old) + operand;
        case Operation::kSub:
            return static_cast<Unsigned>(old) - operand;
        case Operation::kMax:
            return std::max(old, operand);
        case Operation::kMin:
            return std::min(old, operand);
        case Operation::kInc:
            return old >= operand ? 0 : old + 1;
        case Operation::kDec:
            return old == 0 || old > operand ? operand : old - 1;
        case Operation::kAnd:
            return old & operand;
        case Operation::kOr:
            return old | operand;
        default:
            return old ^ operand;
    }
}

float CombineFloats(Operation operation, float old, float operand) {
    if (operation == Operation::kAdd) return old + operand;
    if (operation == Operation::kSub) return old - operand;
    return operation == Operation::kMax ? own::fmaxf(old, operand) : own::fminf(old, operand);
}

template <typename T>
uint64_t CombineAs(Operation operation, uint64_t old, uint64_t operand) {
    if constexpr (std::is_integral_v<T>) {
        return ScalarBits(CombineIntegers(operation, FromBits<T>(old), FromBits<T>(operand)));
    } else {
        return ScalarBits(T(CombineFloats(operation, FromBits<T>(old), FromBits<T>(operand))));
    }
}

uint64_t Combine(Operation operation, DType type, uint64_t old, uint64_t operand) {
    switch (type) {
        case DType::kInt32:
            return CombineAs<int32_t>(operation, old, operand);
        case DType::kUint32:
            return CombineAs<uint32_t>(operation, old, operand);
        case DType::kInt64:
            return CombineAs<int64_t>(operation, old, operand);
        case DType::kUint64:
            return CombineAs<uint64_t>(operation, old, operand);
        case DType::kHalf:
            return CombineAs<Half>(operation, old, operand);
        case DType::kBfloat:
            return CombineAs<Bfloat>(operation, old, operand);
        default:
            return CombineAs<float>(operation, old, operand);
    }
}

uint32_t SourceLane(Shuffling kind, uint32_t lane, uint32_t argument, uint32_t width) {
    const uint32_t first = lane / width * width;
    switch (kind) {
        case Shuffling::kIndex:
            return first + argument % width;
        case Shuffling::kUp:
            return argument <= lane - first ? lane - argument : lane;
        case Shuffling::kDown:
            return argument < first + width - lane ? lane + argument : lane;
        default:
            return (lane ^ argument) < first + width ? lane ^ argument : lane;
    }
}

}  // namespace

void RejectArgument(const char* api, const char* argument, long long value, const char* range) {
    Report(rules::kThreadArgument, "Check where the value comes from.", "%s is given a %s of %lld, which must be %s",
           api, argument, value, range);
}

void SyncThreads(int line) { Block::Running("asc_syncthreads").WaitAtBarrier(line); }

void SyncLanes(uint32_t lanes) {
    const uint32_t absent = lanes & ~Block::Running("sync").Meet(0).lanes;
    if (absent == 0) return;
    Report(rules::kThreadBarrier, "Let every thread of the group reach the same sync.",
           "a group waits for lane %d, which does not come", __builtin_ctz(absent));
}

LoopTurn::~LoopTurn() {
    if (runningThreads != nullptr) Block::Running("").Meet(0);
}

// A warp's lanes execute it together, so what any of them stored before comes before what any stores after.
void Fence(bool isForBlock) {
    Block& block = Block::Running("asc_threadfence");
    block.Meet(0);
    __atomic_thread_fence(__ATOMIC_SEQ_CST);
    if (Uses* uses = block.Observed()) uses->NoteFence(isForBlock);
}

Ballot Vote(bool aye) {
    const Meeting& meeting = Block::Running("a warp's vote").Meet(aye);
    uint32_t ayes = 0;
    for (uint32_t lane = 0; lane < kWarpThreads; ++lane) ayes |= (meeting.values[lane] & 1) << lane;
    return {meeting.lanes, ayes & meeting.lanes};
}

uint64_t ShuffleBits(uint64_t bits, Shuffling kind, uint32_t argument, int32_t width) {
    const Meeting& meeting = Block::Running("a shuffle").Meet(bits);
    if (width <= 0 || width > static_cast<int32_t>(kWarpThreads) || (width & (width - 1)) != 0) {
        RejectArgument("a shuffle", "width", width, "a power of two up to 32");
        return kUndefined;
    }
    if (kind == Shuffling::kXor && argument >= kWarpThreads) {
        RejectArgument("asc_shfl_xor", "lane_mask", static_cast<int32_t>(argument), "from 0 to 31");
        return kUndefined;
    }
    const uint32_t source = SourceLane(kind, ThisCore().thread % kWarpThreads, argument, width);
    if ((meeting.lanes >> source & 1) != 0) return meeting.values[source];
    Report(rules::kIdleLane, "Let the whole warp reach the shuffle, or leave this lane's result unused.",
           "a shuffle takes the value of lane %u, which does not take part", source);
    return kUndefined;
}

// As a tree, of neighbours first.
uint64_t ReduceBits(Operation operation, DType type, uint64_t bits) {
    auto [lanes, values] = Block::Running("a warp's reduction").Meet(bits);
    for (uint32_t step = 1; step < kWarpThreads; step *= 2) {
        for (uint32_t lane = 0; lane < kWarpThreads; lane += 2 * step) {
            if ((lanes >> (lane + step) & 1) == 0) continue;
            const uint64_t right = values[lane + step];
            values[lane] = (lanes >> lane & 1) != 0 ? Combine(operation, type, values[lane], right) : right;
            lanes |= 1U << lane;
        }
    }
    return values[0];
}

uint64_t UpdateBits(Operation operation, DType type, size_t bytes, void* address, uint64_t operand, uint64_t expected) {
    Block& block = Block::Running("an atomic");
    const bool inUb = IsIn(Window::kUb, address);
    if (IsIn(Window::kStack, address) || (inUb && bytes == sizeof(uint64_t))) {
        Report(rules::kThreadAddress, "Keep the value in GM, or in UB if it has at most 32 bits.",
               inUb ? "an atomic of 64 bits is given an address in UB" : "an atomic is given a thread's own variable");
    }
    block.CountAccess(address);
    if (!inUb) {
        TakeTurn();
        if (block.Observed() == nullptr) {
            CheckGlobalAccess(RunningCore(), "a thread", static_cast<uint8_t*>(address), bytes, true);
        }
    }
    if (Uses* uses = block.Observed()) {
        uses->NoteAtomic(static_cast<uint8_t*>(address), bytes, operation != Operation::kExch);
    }
    uint64_t old = 0, result = operand;
    memcpy(&old, address, bytes);
    if (operation == Operation::kCas) {
        if (old != expected) return old;
    } else if (operation != Operation::kExch) {
        result = Combine(operation, type, old, operand);
        if (8 * bytes > BitsOf(type)) result |= Combine(operation, type, old >> 16, operand >> 16) << 16;
    }
    memcpy(address, &result, bytes);
    if (result != old) block.NoteProgress();
    // For one 16-bit float, a device does not return the old value.
    return bytes == sizeof(Half) ? kUndefined : old;
}

}  // namespace opsbuild::emu::simt
