// What makes copies between global and local memory slow: their size, their alignment, and what they repeat.
#pragma once

#include <map>
#include <vector>

#include "machine/interval_map.h"
#include "machine/observer.h"

namespace opsbuild::emu {

// For one core and one place in the source.
struct CopyCounts {
    uint64_t copies = 0;
    uint64_t small = 0;
    uint64_t unalignedBytes = 0;
    uint64_t reloadedBytes = 0;
    uint64_t reloadedDistinctBytes = 0;
    uint64_t refills = 0;  // Tiles that go through the buffer that the same tensor's last tile did.
    Site firstLoad = 0;    // Of bytes that were loaded again.
    Site queue = 0;        // The InitBuffer of a buffer that was filled again.
    uint32_t queueBuffers = 0;
    Memory local = Memory::kGlobal;
    const uint8_t* allocation = nullptr;  // The last that it used.
};

// The accesses of one instruction, with neighbouring pieces joined.
struct Copy {
    void Add(const Access& access, bool writes);

    bool loads = false;
    std::vector<Span> bursts;  // In global memory.
    Span local{};              // From its lowest byte to its highest.
    const BufferSlot* slot = nullptr;
};

// False for a high-level API, whose copies are the emulator's choice and not the user's.
bool IsCopy(const Instruction& instruction);

// For one launch.
class CopyWatch {
public:
    void BeginCore(const Core& core);
    void NoteQueue(const Core& core, const Queue& queue, Site site);
    void NoteBypass(const void* address);
    void NoteAccess(const Core& core, const Instruction& instruction, const Span& span, bool writes);
    void Count(const Core& core, const Copy& copy, Site site, CopyCounts& counts);

    // The allocation is read at most once, through the L2 cache, and never written.
    bool IsStreamedThroughL2(const uint8_t* allocation) const;
    // The sizes of the allocations that the launch has used, least first.
    std::vector<uint64_t> AllocationBytes() const;

private:
    struct AllocationUse {
        size_t bytes = 0;
        uint64_t read = 0;
        bool written = false;
        bool bypassesL2 = false;
    };
    struct Loaded {
        Site site = 0;
        bool again = false;

        bool operator==(const Loaded& other) const { return site == other.site && again == other.again; }
    };
    // The buffer through which a tensor's last tile came in or went out.
    struct LastTile {
        const uint8_t* allocation;
        bool loads;
        Span local;
        const BufferSlot* slot;
        uint32_t lease;
        bool usedSince;  // By the other side: read after a load, or written after a store.
    };
    struct CoreCopies {
        IntervalMap<Loaded> loaded;
        std::vector<LastTile> tiles;
        std::map<const BufferSlot*, std::pair<Site, uint32_t>> queues;
    };

    GlobalBuffer AllocationOf(const void* address);
    void CountReload(CoreCopies& core, const Span& burst, Site site, CopyCounts& counts);
    void CountRefill(CoreCopies& core, const Copy& copy, CopyCounts& counts);

    std::vector<CoreCopies> cores_;
    std::map<const uint8_t*, AllocationUse> allocations_;
};

}  // namespace opsbuild::emu
