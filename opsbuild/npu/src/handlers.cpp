// An OpCommand's handler runs at once. But it is kept for as long as torch_npu's task queue could hold it, so that the
// checker learns when something that it points to, and does not own, is freed.
#include <c10/util/ScopeExit.h>
#include <malloc.h>
#include <pthread.h>

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>
#include <typeindex>
#include <vector>

#include "backend.h"
#include "heap_events.h"

namespace opsbuild::npu {
namespace {

// Set while this thread copies a handler: what the copy allocates is all that it owns.
thread_local std::vector<emu::ClosurePart>* copiedParts = nullptr;
// Set while this thread is in the code here, whose own use of the heap is not to be followed.
thread_local bool isKeeping = false;

class KeptHandler {
public:
    KeptHandler(const std::string& name, const at_npu::native::PROC_FUNC& launch, aclrtStream stream)
        : name_(name), stream_(stream) {
        parts_.push_back({&launch_, sizeof(launch_)});
        {
            const auto stops = c10::make_scope_exit([] { copiedParts = nullptr; });
            copiedParts = &parts_;
            launch_ = launch;
        }
        for (const emu::ClosurePart& part : parts_) {
            const auto* words = static_cast<const uintptr_t*>(part.start);
            pointers_.insert(pointers_.end(), words, words + part.bytes / sizeof(uintptr_t));
        }
        std::sort(pointers_.begin(), pointers_.end());
    }

    emu::Handler Handler() {
        return {name_.c_str(), parts_.data(), parts_.size(), &launch_,
                [](void* launch) { return (*static_cast<at_npu::native::PROC_FUNC*>(launch))(); }};
    }
    bool IsAwaited() const { return hasRun_ && waits_ != emu::TaskQueueWaits(); }
    bool IsOn(aclrtStream stream) const { return stream == stream_; }
    void HasRun() { waits_ = emu::TaskQueueWaits(), hasRun_ = true; }

    // True if it has run, is not awaited, and may point into these bytes.
    bool Forget(uintptr_t start, size_t bytes) {
        const auto first = std::lower_bound(pointers_.begin(), pointers_.end(), start);
        const auto last = std::lower_bound(first, pointers_.end(), start + bytes);
        if (first == last) return false;
        pointers_.erase(first, last);
        // A mutable handler may free what it owns.
        for (emu::ClosurePart& part : parts_)
            if (reinterpret_cast<uintptr_t>(part.start) == start) part.bytes = 0;
        return hasRun_ && !IsAwaited();
    }

private:
    std::string name_;
    at_npu::native::PROC_FUNC launch_;
    aclrtStream stream_;
    std::vector<emu::ClosurePart> parts_;
    std::vector<uintptr_t> pointers_;  // Each word of the parts, since any may be one.
    uint64_t waits_ = 0;
    bool hasRun_ = false;
};

using Kept = std::shared_ptr<KeptHandler>;

// Only the latest of each lambda, because handlers hold their tensors. Never destroyed, like tensors.
auto& keptHandlers = *new std::map<std::type_index, Kept>;
std::mutex keptLock;
std::atomic<bool> keepsAny = false;
const int stopsInChildren = pthread_atfork(nullptr, nullptr, [] { keepsAny = false; });

class Keeping {
public:
    Keeping() { isKeeping = true, keptLock.lock(); }
    ~Keeping() { keepsAny = !keptHandlers.empty(), keptLock.unlock(), isKeeping = false; }
};

}  // namespace

void AfterNew(void* start, size_t bytes) {
    if (auto* const parts = std::exchange(copiedParts, nullptr)) {
        parts->push_back({start, bytes});
        copiedParts = parts;
    }
}

void BeforeFree(void* start) {
    if (copiedParts != nullptr) {
        const auto isFreed = [&](const emu::ClosurePart& part) { return part.start == start; };
        copiedParts->erase(std::remove_if(copiedParts->begin(), copiedParts->end(), isFreed), copiedParts->end());
    }
    if (!keepsAny || start == nullptr || isKeeping) return;
    const size_t bytes = malloc_usable_size(start);
    std::vector<Kept> suspects;
    {
        const Keeping keeping;
        for (const auto& [type, kept] : keptHandlers)
            if (kept->Forget(reinterpret_cast<uintptr_t>(start), bytes)) suspects.push_back(kept);
    }
    // What queued work frees is freed after the handlers before it have run.
    if (Queued::IsNow()) return;
    for (const Kept& kept : suspects) emu::CheckFreedCapture(kept->Handler(), start, bytes);
}

int RunHandler(const std::string& name, const at_npu::native::PROC_FUNC& launch, aclrtStream stream) {
    if (!emu::WatchesHandlers()) return launch();
    FollowHeap();
    const Kept kept = std::make_shared<KeptHandler>(name, launch, stream);
    Kept earlier;
    {
        const Keeping keeping;
        earlier = std::exchange(keptHandlers[launch.target_type()], kept);
    }
    earlier.reset();
    const int status = emu::RunHandler(kept->Handler());
    const Keeping keeping;
    kept->HasRun();
    return status;
}

void ReleaseHandlers(aclrtStream butOn) {
    if (!keepsAny || Queued::IsNow()) return;
    std::vector<Kept> released;
    const Keeping keeping;
    for (auto entry = keptHandlers.begin(); entry != keptHandlers.end();) {
        const bool stays = entry->second->IsOn(butOn) && !entry->second->IsAwaited();
        if (!stays) released.push_back(entry->second);
        entry = stays ? std::next(entry) : keptHandlers.erase(entry);
    }
}

}  // namespace opsbuild::npu
