// Each storage is an allocation of its own in the emulator, so the checker knows its bounds.
#include <c10/core/CachingDeviceAllocator.h>

#include <cstring>
#include <map>
#include <mutex>
#include <vector>

#include "backend.h"
#include "opsbuild_emu/spec/archs.h"

namespace opsbuild::npu {
namespace {

// torch_npu's allocator adds the chip's padding, and rounds up to this.
constexpr size_t kGranuleBytes = 512;
// It keeps blocks up to this size apart from larger ones.
constexpr size_t kSmallBytes = 1 << 20;

size_t PaddedSize(size_t bytes) {
    const size_t padded = bytes + emu::CurrentChip().arch.allocationPaddingBytes;
    return (padded + kGranuleBytes - 1) / kGranuleBytes * kGranuleBytes;
}

void CopyBytes(void* to, const void* from, size_t bytes) {
    if (bytes == 0) return;
    const auto copy = [=] {
        emu::NoteTensorUse(from, bytes, emu::TensorUse::kOpens);
        emu::NoteTensorUse(to, bytes, emu::TensorUse::kOpens);
        emu::NoteTensorUse(from, bytes, emu::TensorUse::kSelects);
        std::memcpy(to, from, bytes);
        emu::NoteTensorUse(to, bytes, emu::TensorUse::kWrites);
        if (emu::AlterUnwrittenResults(nullptr, from, bytes, false) == 0) return;
        std::vector<char> altered(static_cast<char*>(to), static_cast<char*>(to) + bytes);
        emu::MarkDifferences(to, altered.data(), bytes, 1,
                             emu::AlterUnwrittenResults(altered.data(), from, bytes, false));
    };
    IsCapturing() ? Capture("a copy of a storage", {to, from}, copy) : OnStream("a copy of a storage", false, copy);
}

// Bindings often let a workspace's tensor die just before the launch, which is sound until the next allocation.
// So a block stays until one that could take its place is asked for: on its stream, and in its class of size.
class DeviceMemory final : public c10::DeviceAllocator {
public:
    c10::DataPtr allocate(size_t bytes) override {
        if (bytes == 0) return {nullptr, nullptr, Free, kDevice};
        const aclrtStream stream = c10_npu::getCurrentNPUStream().stream(false);
        ReleaseHandlers(stream);
        const size_t padded = PaddedSize(bytes);
        const Capturing capture = CaptureOf(stream);
        void* start = nullptr;
        if (bytes <= emu::CurrentChip().globalBytes)
            start = capture.pool != 0 ? FromPool(capture, stream, bytes, padded) : Replace(stream, bytes, padded);
        TORCH_CHECK_WITH(OutOfMemoryError, start != nullptr, "NPU out of memory: no room for ", bytes, " bytes");
        const std::lock_guard guard(lock_);
        live_[start] = {start, bytes, padded, stream, {}, capture};
        Allocated().increase(padded);
        Reserved().increase(padded);
        return {start, start, Free, kDevice};
    }

    c10::DeleterFnPtr raw_deleter() const override { return Free; }
    void copy_data(void* to, const void* from, size_t bytes) const override { CopyBytes(to, from, bytes); }
    bool initialized() override { return true; }
    void emptyCache(c10::MempoolId_t) override {
        if (!IsAttached()) return;
        c10_npu::npuSynchronizeDevice(false);
        ReleaseHandlers();
        std::unique_lock guard(lock_);
        const auto pools = std::exchange(freed_, {});
        guard.unlock();
        for (const auto& pool : pools) {
            Unreserve(pool.second);
            for (const Block& block : pool.second) emu::FreeTensor(block.start);
        }
    }
    void recordStream(const c10::DataPtr& data, c10::Stream stream) override {
        const aclrtStream handle = c10_npu::NPUStream(stream).stream(false);
        const std::lock_guard guard(lock_);
        const auto found = live_.find(data.get());
        // from_blob's memory is not this allocator's to reuse.
        if (found == live_.end() || handle == found->second.stream) return;
        std::vector<aclrtStream>& recorded = found->second.recorded;
        if (std::find(recorded.begin(), recorded.end(), handle) == recorded.end()) recorded.push_back(handle);
    }

    c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex) override {
        ReleaseHandlers();
        const std::lock_guard guard(lock_);
        return stats_;
    }
    void resetAccumulatedStats(c10::DeviceIndex) override {
        const std::lock_guard guard(lock_);
        Allocated().reset_accumulated(), Reserved().reset_accumulated();
    }
    void resetPeakStats(c10::DeviceIndex) override {
        const std::lock_guard guard(lock_);
        Allocated().reset_peak(), Reserved().reset_peak();
    }

    void Release(int64_t pool) {
        const std::lock_guard guard(lock_);
        for (const Block& block : pools_[pool]) Cache(block);
        pools_.erase(pool);
        for (auto& entry : live_) {
            if (entry.second.capture.pool == pool) entry.second.capture = {};
        }
    }

    // Never destroyed: tensors outlive static objects.
    static DeviceMemory& One() {
        static DeviceMemory& memory = *new DeviceMemory;
        return memory;
    }

private:
    struct Block {
        void* start;
        size_t bytes;
        size_t padded;
        aclrtStream stream;
        std::vector<aclrtStream> recorded;
        Capturing capture;
    };

    c10::CachingAllocator::Stat& Allocated() { return stats_.allocated_bytes[0]; }
    c10::CachingAllocator::Stat& Reserved() { return stats_.reserved_bytes[0]; }

    // It does not wait for the device, since Python frees tensors while it holds its own lock.
    static void Free(void* start) {
        if (start == nullptr) return;
        DeviceMemory& memory = One();
        const std::lock_guard guard(memory.lock_);
        const Block block = memory.live_.extract(start).mapped();
        block.capture.pool != 0 ? memory.pools_[block.capture.pool].push_back(block) : memory.Cache(block);
        memory.Allocated().decrease(block.padded);
    }

    void Cache(const Block& block) { freed_[{block.stream, block.padded <= kSmallBytes}].push_back(block); }

    // Graphs that share a pool share its blocks, so the replay of one may overwrite the results of another.
    void* FromPool(const Capturing& capture, aclrtStream stream, size_t bytes, size_t padded) {
        std::unique_lock guard(lock_);
        std::vector<Block>& blocks = pools_[capture.pool];
        const auto found = std::ranges::find_if(blocks, [&](const Block& block) {
            return block.bytes == bytes && block.stream == stream && block.capture.graph != capture.graph;
        });
        if (found == blocks.end()) return guard.unlock(), emu::AllocateTensor(bytes, padded, stream, nullptr, 0);
        void* const start = found->start;
        blocks.erase(found);
        Reserved().decrease(padded);
        return start;
    }

    void* Replace(aclrtStream stream, size_t bytes, size_t padded) {
        std::unique_lock guard(lock_);
        const std::vector<Block> blocks = std::exchange(freed_[{stream, padded <= kSmallBytes}], {});
        guard.unlock();
        Unreserve(blocks);
        std::vector<emu::FreedTensor> freed;
        for (const Block& block : blocks)
            freed.push_back({block.start, padded <= block.padded, block.recorded.data(), block.recorded.size()});
        return emu::AllocateTensor(bytes, padded, stream, freed.data(), freed.size());
    }

    void Unreserve(const std::vector<Block>& blocks) {
        const std::lock_guard guard(lock_);
        for (const Block& block : blocks) Reserved().decrease(block.padded);
    }

    std::mutex lock_;
    std::map<void*, Block> live_;
    std::map<std::pair<aclrtStream, bool>, std::vector<Block>> freed_;
    std::map<int64_t, std::vector<Block>> pools_;
    c10::CachingDeviceAllocator::DeviceStats stats_;
};

// torch_npu holds a block back until its copies have finished, so to free one is never too early.
struct PinnedMemory final : c10::Allocator {
    c10::DataPtr allocate(size_t bytes) override {
        if (bytes == 0) return {nullptr, nullptr, Free, c10::kCPU};
        Attach();
        std::unique_lock guard(lock);
        const std::vector<void*> released = std::exchange(freed, {});
        guard.unlock();
        for (void* const start : released) emu::FreePinnedTensor(start);
        void* const start = emu::AllocatePinnedTensor(bytes);
        TORCH_CHECK_WITH(OutOfMemoryError, start != nullptr, "no room for ", bytes, " bytes of pinned memory");
        const int64_t pool = CaptureOf(c10_npu::getCurrentNPUStream().stream(false)).pool;
        guard.lock();
        if (pool != 0) pooled[start] = {pool, false};
        return {start, start, Free, c10::kCPU};
    }
    void copy_data(void* to, const void* from, size_t bytes) const override { default_copy_data(to, from, bytes); }

    // Like the device's, it cannot wait.
    static void Free(void* start) {
        const std::lock_guard guard(One().lock);
        const auto found = One().pooled.find(start);
        if (found != One().pooled.end()) {
            found->second.isFree = true;
        } else if (start != nullptr) {
            One().freed.push_back(start);
        }
    }
    void Release(int64_t pool) {
        const std::lock_guard guard(lock);
        std::erase_if(pooled, [&](const auto& entry) {
            if (entry.second.pool == pool && entry.second.isFree) freed.push_back(entry.first);
            return entry.second.pool == pool;
        });
    }
    static PinnedMemory& One() {
        static PinnedMemory& memory = *new PinnedMemory;
        return memory;
    }

    struct Pooled {
        int64_t pool;
        bool isFree;
    };

    std::mutex lock;
    std::vector<void*> freed;
    std::map<void*, Pooled> pooled;
};

c10::intrusive_ptr<c10::StorageImpl> MakeStorage(c10::StorageImpl::use_byte_size_t unit, c10::SymInt bytes,
                                                 c10::DataPtr data, c10::Allocator* allocator, bool resizable) {
    if (!data && allocator != nullptr) data = allocator->allocate(bytes.expect_int());
    return c10::make_intrusive<torch_npu::NPUStorageImpl>(unit, bytes, std::move(data), allocator, resizable);
}

const bool hasAllocator =
    (c10::SetAllocator(kDeviceType, &DeviceMemory::One()), c10::SetStorageImplCreate(kDeviceType, MakeStorage), true);

}  // namespace

c10::Storage NewStorage(size_t bytes, c10::DataPtr given) {
    const bool resizable = !given;
    return MakeStorage({}, static_cast<int64_t>(bytes), std::move(given), &DeviceMemory::One(), resizable);
}

void ResizeStorage(const c10::Storage& storage, size_t bytes) {
    TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
    RefuseResizingBlocks(storage);
    c10::DataPtr fresh = DeviceMemory::One().allocate(bytes);
    CopyBytes(fresh.get(), storage.data(), std::min(bytes, storage.nbytes()));
    storage.set_data_ptr_noswap(std::move(fresh));
    storage.set_nbytes(bytes);
}

void ReleasePool(int64_t pool) { DeviceMemory::One().Release(pool), PinnedMemory::One().Release(pool); }

c10::Allocator* PinnedAllocator() { return &PinnedMemory::One(); }

}  // namespace opsbuild::npu

c10::Allocator* c10_npu::NPUCachingAllocator::get() { return &opsbuild::npu::DeviceMemory::One(); }
