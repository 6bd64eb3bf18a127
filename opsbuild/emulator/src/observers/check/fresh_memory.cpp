#include "observers/check/fresh_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "machine/findings.h"
#include "machine/global_memory.h"

namespace opsbuild::emu {
namespace {

// A huge page, which the first touch of any of its bytes may bring in whole.
constexpr size_t kStretchBytes = 2 << 20;
// Small buffers are filled at once, for the sake of kernels that use them only through raw pointers.
constexpr size_t kEndBytes = 16 << 10;

const uint8_t* RoundedDown(const uint8_t* address, size_t unit) {
    return address - reinterpret_cast<uintptr_t>(address) % unit;
}

Span Within(const uint8_t* start, size_t bytes, const uint8_t* first, const uint8_t* end) {
    first = std::max(start, first);
    return {first, static_cast<size_t>(std::min(start + bytes, end) - first), Memory::kGlobal};
}

Span StretchAt(const uint8_t* address, const GlobalBuffer& buffer) {
    return Within(RoundedDown(address, kStretchBytes), kStretchBytes, buffer.start, buffer.start + buffer.bytes);
}

bool MayHoldAnything(const GlobalBuffer& buffer) { return CheckingStrictly() || MayBeReused(buffer); }

// Calls visit(page, isResident).
template <typename Visit>
void ForEachPage(const Span& stretch, Visit visit) {
    static const size_t pageBytes = sysconf(_SC_PAGESIZE);
    const uint8_t* const first = RoundedDown(stretch.start, pageBytes);
    const uint8_t* const end = stretch.start + stretch.bytes;
    std::vector<unsigned char> resident((end - first + pageBytes - 1) / pageBytes);
    const bool isKnown = mincore(const_cast<uint8_t*>(first), end - first, resident.data()) == 0;
    for (size_t page = 0; page < resident.size(); ++page) {
        visit(Within(first + page * pageBytes, pageBytes, stretch.start, end), !isKnown || (resident[page] & 1) != 0);
    }
}

}  // namespace

bool MayBeReused(const GlobalBuffer& buffer) {
    const std::string name = DescribeGlobal(buffer);
    return IsOutput(buffer) || name.rfind("the workspace", 0) == 0 || name.rfind("a tensor", 0) == 0;
}

void FreshMemory::Allocate(const GlobalBuffer& buffer) { unseen_.push_back(buffer); }

void FreshMemory::Free(const GlobalBuffer& buffer) {
    const auto unseen = std::find_if(unseen_.rbegin(), unseen_.rend(),
                                     [&](const GlobalBuffer& other) { return other.start == buffer.start; });
    if (unseen != unseen_.rend()) unseen_.erase(std::next(unseen).base());
    visited_.erase(visited_.lower_bound(buffer.start), visited_.lower_bound(buffer.start + buffer.bytes));
    last_ = {};
}

std::vector<FreshMemory::Page> FreshMemory::DueAtLaunch() {
    std::vector<Page> pages;
    for (const GlobalBuffer& buffer : unseen_) {
        if (buffer.bytes == 0 || !MayHoldAnything(buffer)) continue;
        const Span first = StretchAt(buffer.start, buffer), last = StretchAt(buffer.start + buffer.bytes - 1, buffer);
        const auto add = [&](const Span& page, bool isResident) {
            const size_t offset = page.start - buffer.start;
            if (isResident || offset < kEndBytes || buffer.bytes - offset <= kEndBytes) pages.push_back({page, true});
        };
        ForEachPage(first, add);
        if (last.start != first.start) ForEachPage(last, add);
    }
    unseen_.clear();
    return pages;
}

std::vector<FreshMemory::Page> FreshMemory::DueAround(const Span& span) {
    std::vector<Page> pages;
    const uint8_t* const end = span.start + span.bytes;
    if (span.start >= last_.start && end <= last_.start + last_.bytes) return pages;
    const GlobalBuffer buffer = FindGlobal(span.start);
    if (buffer.start == nullptr) return pages;
    for (const uint8_t* at = span.start; at < std::min<const uint8_t*>(end, buffer.start + buffer.bytes);
         at = last_.start + last_.bytes) {
        last_ = StretchAt(at, buffer);
        if (!visited_.insert(last_.start).second || !MayHoldAnything(buffer)) continue;
        ForEachPage(last_, [&](const Span& page, bool isResident) { pages.push_back({page, !isResident}); });
    }
    return pages;
}

}  // namespace opsbuild::emu
