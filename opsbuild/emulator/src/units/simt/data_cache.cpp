#include "units/simt/data_cache.h"

#include "machine/global_memory.h"
#include "machine/heap.h"
#include "units/simt/lines.h"

namespace opsbuild::emu::simt {
namespace {

constexpr size_t kMostWaitingLoads = 1 << 14;

// On a device, an allocation starts with a line.
const uint8_t* LineStart(const uint8_t* address) {
    return address - (address - FindPadded(address).start) % DataCache::kLineBytes;
}

}  // namespace

void DataCache::NoteLoad(const Range& range, uint32_t time, Site site) {
    firstLoadAt_ = std::min(firstLoadAt_, time);
    loads_.push_back({range, time, site});
    if (loads_.size() == kMostWaitingLoads) EnterLoads();
}

// A block's loads are noted only when it publishes them, which may be after a later flush.
void DataCache::EnterLoads() {
    for (const Load& load : loads_) {
        if (load.time < flushedAt_ || (MaySkipCache() && TextOfLoad(load.site).skipsCache)) continue;
        lines_.Update(LineStart(load.range.start), LineStart(load.range.end - 1) + kLineBytes,
                      [&](auto, auto, Line& line) {
                          if (load.time >= line.flushedAt && (line.loadedAt == 0 || load.time < line.loadedAt))
                              line.loadedAt = load.time;
                      });
    }
    loads_.clear();
}

void DataCache::Flush(const uint8_t* address, uint32_t time) {
    if (address != nullptr) return lines_.Assign(LineStart(address), LineStart(address) + kLineBytes, {0, time});
    loads_.clear();
    lines_.Clear();
    flushedAt_ = time;
}

bool DataCache::WasFlushedSince(const uint8_t* address, uint32_t time) const {
    uint32_t flushedAt = flushedAt_;
    lines_.ForEach(address, address + 1,
                   [&](auto, auto, const Line& line) { flushedAt = std::max(flushedAt, line.flushedAt); });
    return flushedAt > time;
}

}  // namespace opsbuild::emu::simt
