// Tells the observers and the other blocks what a block's threads have used, in whole ranges.
#include <algorithm>

#include "machine/heap.h"
#include "units/simt/uses.h"

namespace opsbuild::emu::simt {
namespace {

// `byWarps` where a fence may have been for some of them only.
bool AreAlike(const Use& one, const Use& other, bool byWarps) {
    return one.spot == other.spot && one.kind == other.kind &&
           (!byWarps || (one.time == other.time && (one.thread ^ other.thread) < kWarpThreads));
}

}  // namespace

// Neighbouring pieces of one spot make one range, with the earliest of their times.
void Uses::Publish(bool byWarps) {
    std::sort(shadow_.pages.begin(), shadow_.pages.end(),
              [](Page* one, Page* other) { return one->start < other->start; });
    for (std::vector<Piece>& pieces : pieces_) pieces.clear();
    ListRuns(pieces_);
    shared.publishing = instruction_;
    for (const bool writes : {false, true}) {
        std::vector<Piece>& pieces = pieces_[writes];
        const size_t ofRuns = pieces.size();
        ListCells(writes ? Page::kWrites : Page::kReads, byWarps, pieces);
        std::inplace_merge(pieces.begin(), pieces.begin() + ofRuns, pieces.end(),
                           [](const Piece& one, const Piece& other) { return one.range.start < other.range.start; });
        for (auto next = pieces.begin(); next != pieces.end();) {
            Piece whole = *next;
            while (++next != pieces.end() && next->range.start == whole.range.end &&
                   AreAlike(next->use, whole.use, byWarps)) {
                whole.range.end = next->range.end;
                whole.use.time = std::min(whole.use.time, next->use.time);
            }
            Announce(whole, writes);
        }
    }
    shared.publishing = nullptr;
    for (Page* page : shadow_.pages) page->isPublished = true;
    copied_.ForEach(nullptr, reinterpret_cast<const uint8_t*>(UINTPTR_MAX), [&](auto start, auto end, Taint taint) {
        const bool inUb = Holds({core_->base[kUb], kWindowBytes}, start);
        PassOnTaint(Range{start, end}.In(inUb ? Memory::kUb : Memory::kGlobal), taint);
    });
}

void Uses::ListCells(Page::Plane plane, bool byWarps, std::vector<Piece>& pieces) const {
    for (const Page* page : shadow_.pages) {
        const std::vector<Use>& cells = page->cells[plane];
        for (size_t first = 0, last = 0; first < cells.size() && !page->isPublished; first = last) {
            Use head = cells[first];
            if (head.time == 0) {
                while (last < cells.size() && cells[last].time == 0) ++last;
                continue;
            }
            for (; last < cells.size() && cells[last].time != 0 && AreAlike(cells[last], head, byWarps); ++last) {
                head.time = std::min(head.time, cells[last].time);
            }
            pieces.push_back(
                {{page->start + (first << page->shift), page->start + (last << page->shift)}, page->memory, head});
        }
    }
}

void Uses::Announce(const Piece& piece, bool writes) {
    const auto kind = !writes                          ? Access::Kind::kRead
                      : piece.use.kind == Use::kAtomic ? Access::Kind::kAtomic
                                                       : Access::Kind::kWrite;
    const Site site = shared.spots[piece.use.spot].site;
    AnnounceForThreads(*instruction_, kind, piece.range.In(piece.memory), site);
    if (piece.memory != Memory::kGlobal) return;
    shared.past[writes].Assign(piece.range.start, piece.range.end, {block_, piece.use});
    if (!writes) cache_->NoteLoad(piece.range, piece.use.time, site);
}

}  // namespace opsbuild::emu::simt
