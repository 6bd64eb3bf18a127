// Which thread of a block last used each byte.
#pragma once

#include <algorithm>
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
    bool isPublished;
    Range clear[2];             // Where a read, or a write, can race with no other block.
    std::vector<Use> cells[3];  // Each is empty until it is needed.

    Range Whole() const { return {start, start + kBytes}; }

    Use* Cells(Plane plane) {
        if (cells[plane].empty()) cells[plane].resize(kBytes >> shift);
        return cells[plane].data();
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

class Shadow {
public:
    // A new page has no start yet.
    Page& At(const uint8_t* address) {
        Page*& page = byNumber_[reinterpret_cast<uintptr_t>(address) / Page::kBytes];
        if (page != nullptr) return *page;
        if (spare_.empty()) spare_.push_back(new Page{});
        page = pages.emplace_back(spare_.back());
        spare_.pop_back();
        return *page;
    }

    void Clear() {
        for (Page* page : pages) {
            byNumber_.erase(reinterpret_cast<uintptr_t>(page->start) / Page::kBytes);
            page->start = nullptr;
            for (std::vector<Use>& plane : page->cells) plane.clear();
            spare_.size() < kMostSpare ? spare_.push_back(page) : delete page;
        }
        pages.clear();
    }

    std::vector<Page*> pages;

private:
    static constexpr size_t kMostSpare = 1 << 14;

    std::unordered_map<uintptr_t, Page*> byNumber_;
    std::vector<Page*> spare_;
};

}  // namespace opsbuild::emu::simt
