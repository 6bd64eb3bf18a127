// Which lines of global memory a core's threads may have in their cache, and since when. Values here are always the
// newest, so this only tells the checker where a device's may not be.
#pragma once

#include <vector>

#include "machine/core.h"
#include "machine/interval_map.h"
#include "units/simt/shadow.h"

namespace opsbuild::emu::simt {

class DataCache {
public:
    static constexpr size_t kLineBytes = 128;

    void NoteLoad(const Range& range, uint32_t time, Site site);
    // Drops the line at this address, or all if that is null.
    void Flush(const uint8_t* address, uint32_t time);
    bool WasFlushedSince(const uint8_t* address, uint32_t time) const;

    // Calls visit(part) for each part of the range whose line was loaded before `time`, and has been kept.
    template <typename Visit>
    void ForEachOlder(const Range& range, uint32_t time, Visit visit) {
        if (firstLoadAt_ >= time) return;
        EnterLoads();
        lines_.ForEach(range.start, range.end, [&](auto start, auto end, const Line& line) {
            if (line.loadedAt != 0 && line.loadedAt < time) visit(Range{start, end});
        });
    }

private:
    struct Load {
        Range range;
        uint32_t time;
        Site site;
    };

    struct Line {
        uint32_t loadedAt;  // 0 if it is not there.
        uint32_t flushedAt;

        bool operator==(const Line& other) const { return loadedAt == other.loadedAt && flushedAt == other.flushedAt; }
    };

    void EnterLoads();

    std::vector<Load> loads_;  // Most kernels never ask about theirs.
    IntervalMap<Line> lines_;
    uint32_t firstLoadAt_ = UINT32_MAX;
    uint32_t flushedAt_ = 0;
};

}  // namespace opsbuild::emu::simt
