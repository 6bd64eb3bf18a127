// Which thread of a block last used each byte.
#pragma once

#include <algorithm>
#include <array>
#include <unordered_map>
#include <vector>

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu::simt {

struct Use {
    // kFlag is a thread's first store after a fence. kRepeat stores what another thread has stored already.
    enum Kind : uint32_t { kPlain, kAtomic, kFlag, kRepeat };

    uint32_t time;  // 0 for none.
    uint32_t thread : 11;
    Kind kind : 2;
    uint32_t spot : 19;

    bool IsAtomic() const { return kind == kAtomic || kind == kFlag; }
};

struct Range {
    const uint8_t* start = nullptr;
    const uint8_t* end = nullptr;

    bool Holds(const uint8_t* address, size_t bytes) const { return address >= start && address + bytes <= end; }
    Range Within(const Range& other) const { return {std::max(start, other.start), std::min(end, other.end)}; }
    // Shrinks to the side of `other` on which `own` is. If those two meet, it becomes empty and returns true.
    bool Avoid(const Range& other, const Range& own) {
        const bool meets = other.end > own.start && other.start < own.end;
        if (meets) start = end = own.start;
        if (other.end <= own.start) start = std::max(start, other.end);
        if (other.start >= own.end) end = std::min(end, other.start);
        return meets;
    }
    Span In(Memory memory) const { return {start, static_cast<size_t>(end - start), memory}; }
};

struct Page {
    static constexpr size_t kBytes = 1024;
    // Two readers are enough to find one that is not the writer. The second may be an earlier atomic instead.
    enum Plane { kReads, kWrites, kOtherReads };

    const uint8_t* start;
    Memory memory;
    uint32_t shift;  // A cell stands for 1 << shift bytes: as many as the smallest access allows.
    bool mayBeUnwritten;
    bool hasUnwritten;  // If not, a cell that a thread has read is known to be written.
    bool isPublished;
    Range clear[2];             // Where a read, or a write, can race with no other block.
    std::vector<Use> cells[3];  // Each is empty until it is needed.

    Range Whole() const { return {start, start + kBytes}; }

    Use* Cells(Plane plane) {
        if (cells[plane].empty()) cells[plane].resize(kBytes >> shift);
        return cells[plane].data();
    }

    Use LastWrite(const uint8_t* address) const {
        return cells[kWrites].empty() ? Use{} : cells[kWrites][(address - start) >> shift];
    }

    void Refine(uint32_t finer) {
        for (std::vector<Use>& plane : cells) {
            if (plane.empty()) continue;
            plane.resize(kBytes >> finer);
            for (size_t cell = plane.size(); cell-- > 0;) plane[cell] = plane[cell >> (shift - finer)];
        }
        shift = finer;
    }
};

inline const uint8_t* PageStart(const uint8_t* address) {
    return address - reinterpret_cast<uintptr_t>(address) % Page::kBytes;
}

class Shadow {
public:
    // Null unless At has given it lately.
    Page* Recent(const uint8_t* address) const {
        Page* const page = recent_[SlotOf(address)];
        return page != nullptr && page->start == PageStart(address) ? page : nullptr;
    }

    bool Has(const uint8_t* address) const {
        return byNumber_.count(reinterpret_cast<uintptr_t>(address) / Page::kBytes) != 0;
    }

    // A new page has no start yet.
    Page& At(const uint8_t* address) {
        if (Page* page = Recent(address)) return *page;
        Page*& page = byNumber_[reinterpret_cast<uintptr_t>(address) / Page::kBytes];
        if (page == nullptr) {
            if (spare_.empty()) spare_.push_back(new Page{});
            page = pages.emplace_back(spare_.back());
            spare_.pop_back();
        }
        return *(recent_[SlotOf(address)] = page);
    }

    void Clear() {
        for (Page* page : pages) {
            byNumber_.erase(reinterpret_cast<uintptr_t>(page->start) / Page::kBytes);
            recent_[SlotOf(page->start)] = nullptr;
            page->start = nullptr;
            for (std::vector<Use>& plane : page->cells) plane.clear();
            spare_.size() < kMostSpare ? spare_.push_back(page) : delete page;
        }
        pages.clear();
    }

    std::vector<Page*> pages;

private:
    static constexpr size_t kMostSpare = 1 << 14;

    static size_t SlotOf(const uint8_t* address) {
        return reinterpret_cast<uintptr_t>(address) / Page::kBytes * 0x9e3779b97f4a7c15ULL >> 51;
    }

    std::array<Page*, 1 << 13> recent_{};
    std::unordered_map<uintptr_t, Page*> byNumber_;
    std::vector<Page*> spare_;
};

}  // namespace opsbuild::emu::simt
