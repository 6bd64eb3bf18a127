#include "machine/pinned_memory.h"

#include <sys/mman.h>

#include <deque>
#include <utility>

#include "machine/device_work.h"
#include "machine/findings.h"
#include "machine/freed_addresses.h"
#include "machine/heap.h"
#include "machine/streams.h"

namespace opsbuild::emu {
namespace {

// Programs that work on a device read their results after aclrtFreeHost, so the latest blocks stay as they are.
constexpr size_t kKeptBytes = 16 << 20;

// DeviceWork protects it.
struct Pinned {
    std::map<const uint8_t*, GlobalBuffer> byEnd;
    std::deque<GlobalBuffer> freed;
    size_t freedBytes = 0;
    IntervalMap<bool> guarded;
    std::vector<GlobalBuffer> opened;
};

// Never destroyed: programs free memory from their own static destructors.
Pinned& ThePinned() {
    static Pinned& pinned = *new Pinned;
    return pinned;
}

std::atomic<bool> anyGuarded{false};

// With a spare page, since a small overrun harms nothing on a real host.
size_t MappedBytes(size_t bytes) { return RoundUp(bytes, PageBytes()) + PageBytes(); }

void Unguard(const GlobalBuffer& pages) {
    IntervalMap<bool>& guarded = ThePinned().guarded;
    guarded.ForEach(pages.start, pages.start + pages.bytes,
                    [](auto from, auto to, bool) { Protect(PagesOf(from, to - from), PROT_READ | PROT_WRITE); });
    guarded.Erase(pages.start, pages.start + pages.bytes);
}

void Guard(const GlobalBuffer& pages) {
    for (const Use use : {Use::kRead, Use::kWrite}) {
        for (const GlobalBuffer& range : UnfinishedUses(pages.start, pages.bytes, use)) {
            if (!anyGuarded && IsDebugged()) return;
            const GlobalBuffer closed = PagesOf(range.start, range.bytes);
            Protect(closed, use == Use::kRead ? PROT_READ : PROT_NONE);
            ThePinned().guarded.Assign(closed.start, closed.start + closed.bytes, true);
            anyGuarded = true;
        }
    }
}

}  // namespace

void* AllocatePinned(size_t bytes) {
    if (bytes > PTRDIFF_MAX) return nullptr;
    void* mapping = mmap(nullptr, MappedBytes(bytes), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) return nullptr;
    const DeviceWork work;
    const GlobalBuffer block{static_cast<uint8_t*>(mapping), bytes};
    ThePinned().byEnd[block.start + bytes] = block;
    return mapping;
}

void FreePinned(void* start) {
    const DeviceWork work;
    Pinned& pinned = ThePinned();
    const GlobalBuffer block = FindPinned(start);
    ForgetUses(block);
    Unguard(PagesOf(start, block.bytes));
    pinned.byEnd.erase(block.start + block.bytes);
    pinned.freed.push_back({block.start, MappedBytes(block.bytes)});
    for (pinned.freedBytes += pinned.freed.back().bytes; pinned.freedBytes > kKeptBytes; pinned.freed.pop_front()) {
        pinned.freedBytes -= pinned.freed.front().bytes;
        Unmap(pinned.freed.front());
    }
}

GlobalBuffer FindPinned(const void* address) {
    const DeviceWork work;
    const auto found = ThePinned().byEnd.upper_bound(static_cast<const uint8_t*>(address));
    return found != ThePinned().byEnd.end() && Holds(found->second, address) ? found->second : GlobalBuffer{};
}

void OpenPinned(const void* start, size_t bytes) {
    const GlobalBuffer block = FindPinned(start);
    if (block.start == nullptr) return;
    const size_t room = block.start + block.bytes - static_cast<const uint8_t*>(start);
    Unguard(ThePinned().opened.emplace_back(PagesOf(start, std::min(bytes, room))));
}

void GuardPinned(bool all) {
    Pinned& pinned = ThePinned();
    if (all && anyGuarded.exchange(false)) {
        pinned.guarded.ForEach(nullptr, kLastAddress,
                               [&](auto from, auto to, bool) { pinned.opened.push_back(PagesOf(from, to - from)); });
        for (const GlobalBuffer& pages : pinned.opened) Unguard(pages);
    }
    for (const GlobalBuffer& pages : std::exchange(pinned.opened, {})) Guard(pages);
}

bool AdmitPinnedAccess(const uint8_t* address, uintptr_t instruction) {
    const DeviceWork work;
    const GlobalBuffer page = PagesOf(address, 1);
    if (FindPinned(page.start).start == nullptr) return false;
    // A page that nothing is writing could be read.
    const bool writes = UnfinishedUses(page.start, page.bytes, Use::kWrite).empty();
    Unguard(page);
    CheckHostUse("host code", address, 1, writes ? Use::kWrite : Use::kRead, instruction);
    return true;
}

void AdmitPinnedBuffer(const char* call, const void* start, size_t bytes, bool writes) {
    if (!anyGuarded || runningCore != nullptr || InDeviceWork() || IsForkedChild()) return;
    const DeviceWork work;
    if (FindPinned(start).start == nullptr) return;
    Unguard(PagesOf(start, bytes));
    CheckHostUse(call, static_cast<const uint8_t*>(start), bytes, writes ? Use::kWrite : Use::kRead);
}

}  // namespace opsbuild::emu
