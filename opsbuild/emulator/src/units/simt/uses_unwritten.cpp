// Follows unwritten data through threads' loads and stores.
#include <string.h>

#include <algorithm>
#include <utility>

#include "machine/sites.h"
#include "units/simt/uses.h"

namespace opsbuild::emu::simt {
namespace {

constexpr size_t kMostHeldValues = 64;

}  // namespace

Taint Uses::TaintOf(const Spot& spot, const Span& span) {
    Taint taint = 0;
    if (hasCopied_) copied_.ForEach(span.start, span.start + span.bytes, [&](auto, auto, Taint each) { taint = each; });
    for (const uint8_t *at = span.start, *const end = at + span.bytes; at < end && taint == 0;) {
        Page& page = PageFor(spot, at, std::min(end, PageStart(at) + Page::kBytes) - at);
        const uint8_t* const first = at;
        const auto isWritten = [&] {
            return !page.cells[Page::kWrites].empty() &&
                   page.cells[Page::kWrites][(at - page.start) >> page.shift].time != 0;
        };
        const bool wasWritten = isWritten();
        while (at < std::min(end, page.Whole().end) && isWritten() == wasWritten) at += size_t{1} << page.shift;
        if (wasWritten || !page.mayBeUnwritten) continue;
        const std::vector<Tainted> parts = FindTainted(*instruction_, Range{first, at}.In(span.memory));
        if (parts.empty()) continue;
        taint = parts.front().taint;
        page.hasUnwritten = true;
    }
    return taint;
}

void Uses::Hold(const Span& span, Taint taint) {
    // What the thread has stored so far cannot come from this.
    CloseRuns();
    SettleLoads();
    std::vector<HeldValue>& held = held_[core_->thread];
    if (held.size() < kMostHeldValues) held.push_back({{span.start, span.start + span.bytes}, taint});
    UpdateCaution();
    // Where a struct such as half is copied, the store's hook comes first.
    if (lastStore_ == nullptr || lastStored_.end != lastStored_.start + span.bytes ||
        !lastStore_->extent.Holds(lastStored_.start, span.bytes) || lastStore_->isIgnored)
        return;
    if (!lastStore_->needsValue) WatchAgain({{lastStore_, {lastStored_.start, lastStored_.start + span.bytes}}});
    lastStore_->needsValue = true;
}

void Uses::PassOnHeld(const Span& span, bool usesIt) {
    const auto found = held_.find(core_->thread);
    if (found == held_.end()) return;
    std::vector<HeldValue>& held = found->second;
    const std::string stored(span.start, span.start + span.bytes);
    const auto copied =
        std::find_if(held.begin(), held.end(), [&](const HeldValue& each) { return each.bytes == stored; });
    if (copied == held.end()) {
        if (!usesIt) return;
        ReportTaintedScalar(instruction_->row, held.front().taint);
        held.clear();
    } else {
        copied_.Assign(span.start, span.start + span.bytes, copied->taint);
        hasCopied_ = true;
        held.erase(copied);
    }
    if (held.empty()) held_.erase(found);
    UpdateCaution();
}

}  // namespace opsbuild::emu::simt
