// NDDMA: copies from global memory along up to five axes, with padding.
#include <string.h>

#include <algorithm>
#include <deque>
#include <unordered_map>
#include <vector>

#include "machine/copy_loops.h"
#include "opsbuild_emu/extended.h"
#include "opsbuild_emu/spec/apis/extended.h"
#include "opsbuild_emu/spec/rules/extended.h"

namespace opsbuild::emu::extended {
namespace {

// What the unit's cache may still hold of the bytes that it has read. Nothing else keeps it up to date.
class Cache {
public:
    bool IsStale(const Span& read) {
        bool stale = false;
        for (size_t done = 0; done < read.bytes;) {
            const uintptr_t address = reinterpret_cast<uintptr_t>(read.start + done);
            const size_t first = address % kLineBytes, bytes = std::min(kLineBytes - first, read.bytes - done);
            Line& line = Find(address / kLineBytes);
            const uint64_t wanted = ~0ULL >> (kLineBytes - bytes) << first;
            for (uint64_t known = line.known & wanted; known != 0; known &= known - 1) {
                stale |= line.bytes[__builtin_ctzll(known)] != read.start[done + __builtin_ctzll(known) - first];
            }
            memcpy(line.bytes + first, read.start + done, bytes);
            line.known |= wanted;
            done += bytes;
        }
        return stale;
    }

private:
    static constexpr size_t kLineBytes = 64, kLines = (32 << 10) / kLineBytes;

    struct Line {
        uint64_t known;
        uint8_t bytes[kLineBytes];
    };

    Line& Find(uintptr_t number) {
        const auto [entry, isNew] = lines_.try_emplace(number);
        if (isNew) arrivals_.push_back(number);
        if (arrivals_.size() > kLines) {
            lines_.erase(arrivals_.front());
            arrivals_.pop_front();
        }
        return entry->second;
    }

    std::unordered_map<uintptr_t, Line> lines_;
    std::deque<uintptr_t> arrivals_;
};

int64_t Padded(const Axis& axis) { return axis.left + axis.size + axis.right; }
bool HasPadding(const Axis& axis) { return axis.left + axis.right != 0; }

void RequireApartLoops(const std::vector<Axis>& axes) {
    std::vector<Loop> loops;
    for (const Axis& axis : axes) {
        const bool repeatsItself = axis.sourceStride == 0 && axis.destinationStride == 0 && !HasPadding(axis);
        if (!repeatsItself) loops.push_back({Padded(axis), axis.destinationStride});
    }
    const auto byStride = [](const Loop& first, const Loop& second) { return first.stride < second.stride; };
    if (std::is_sorted(loops.begin(), loops.end(), byStride) ? AreNested(loops, 1) : !WriteTwice(loops, 1)) return;
    Report(rules::kCopyOverlaps, "Make each loopDstStride at least as large as all that the axes inside it write.",
           "the axes of DataCopy overlap or interleave in the destination");
}

// Puts the axis with the densest destination first, and joins neighbours that are one run on both sides.
std::vector<Axis> Simplified(std::vector<Axis> axes) {
    std::stable_sort(axes.begin(), axes.end(), [](const Axis& first, const Axis& second) {
        return first.destinationStride < second.destinationStride;
    });
    std::vector<Axis> joined{{1, 1, 1, 0, 0}};
    for (const Axis& axis : axes) {
        Axis& inner = joined.back();
        if (Padded(inner) == 1 && axis.destinationStride == 1) {
            inner = axis;
        } else if (!HasPadding(inner) && !HasPadding(axis) && axis.sourceStride == inner.size * inner.sourceStride &&
                   axis.destinationStride == inner.size * inner.destinationStride) {
            inner.size *= axis.size;
        } else {
            joined.push_back(axis);
        }
    }
    return joined;
}

// The first axis is dense in the destination. Offsets count elements.
struct Copier {
    Instruction& instruction;
    const Operand& to;
    const Operand& from;
    const std::vector<Axis>& axes;
    const uint64_t* constant;
    const int64_t width;
    bool isStale = false;

    Span Read(int64_t source, int64_t count) {
        const Span span = instruction.Read(from, source * width, count * width);
        if (ThisCore().observed) isStale |= CoreLocal<Cache>().IsStale(span);
        return span;
    }

    void Fill(int64_t destination, int64_t count, int64_t source, bool isConstant) {
        if (count == 0) return;
        const Span element = isConstant ? Span{} : Read(source, 1);
        uint8_t* start = instruction.Write(to, destination * width, count * width, {&element, !isConstant});
        const void* value = isConstant ? static_cast<const void*>(constant) : element.start;
        for (int64_t index = 0; index < count; ++index) memcpy(start + index * width, value, width);
    }

    void CopyRow(int64_t destination, int64_t source, bool isConstant) {
        const Axis& axis = axes[0];
        if (isConstant) return Fill(destination, Padded(axis), 0, true);
        Fill(destination, axis.left, source, constant != nullptr);
        destination += axis.left;
        if (axis.sourceStride == 1) {
            const Span row = Read(source, axis.size);
            instruction.Store(to, destination * width, row.start, row.bytes, {&row, 1, row.bytes});
        } else if (axis.sourceStride == 0) {
            Fill(destination, axis.size, source, false);
        } else {
            for (int64_t at = 0; at < axis.size; ++at)
                Fill(destination + at, 1, source + at * axis.sourceStride, false);
        }
        Fill(destination + axis.size, axis.right, source + (axis.size - 1) * axis.sourceStride, constant != nullptr);
    }

    void Copy(size_t level, int64_t destination, int64_t source, bool isConstant) {
        if (level == 0) return CopyRow(destination, source, isConstant);
        const Axis& axis = axes[level];
        for (int64_t at = 0; at < Padded(axis); ++at) {
            const int64_t nearest = std::clamp<int64_t>(at - axis.left, 0, axis.size - 1);
            Copy(level - 1, destination + at * axis.destinationStride, source + nearest * axis.sourceStride,
                 isConstant || (constant != nullptr && nearest != at - axis.left));
        }
    }
};

}  // namespace

void CopyAxes(const Operand& to, const Operand& from, DType type, const Axis* given, int count,
              const uint64_t* constant) {
    if (ThisCore().cube) return;
    const Api& api = apis::kCopyAxes;
    Validate(api, type, Dst(to));
    std::vector<Axis> axes;
    for (const Axis* axis = given; axis < given + count; ++axis) {
        if (axis->size == 0) return;
        Validate(api, Argument{"loopSize", axis->size});
        if (Padded(*axis) == 1) continue;
        Validate(api, Argument{"loopSrcStride", axis->sourceStride},
                 Argument{"loopDstStride", axis->destinationStride});
        axes.push_back(*axis);
    }
    const int64_t width = std::max(BitsOf(type) / 8, 1U);
    constexpr uint64_t kZero = 0;
    if (width == 8 && *constant != 0 && std::any_of(axes.begin(), axes.end(), HasPadding)) {
        Report(rules::kArgumentValue, "Pad with 0, and write other values afterwards.",
               "DataCopy pads elements of 64 bits with 0, whatever its constantValue");
        constant = &kZero;
    }
    NoteGlobalRead(from, width);
    Instruction instruction(api);
    const std::vector<Axis> simple = Simplified(axes);
    Copier copier{instruction, to, from, simple, constant, width};
    copier.Copy(simple.size() - 1, 0, 0, false);
    if (ThisCore().observed) RequireApartLoops(axes);
    if (!copier.isStale) return;
    Report(rules::kNdDmaCache, "Call NdDmaDci before this copy.",
           "DataCopy reads bytes that have changed since an earlier copy of several axes put them in its cache");
}

void DropAxesCache() { CoreLocal<Cache>() = {}; }

}  // namespace opsbuild::emu::extended
