// Each storage is an allocation of its own in the emulator, so the checker knows its bounds.
#include <c10/core/CachingDeviceAllocator.h>
#include <c10/core/impl/alloc_cpu.h>

#include <cstring>
#include <map>
#include <mutex>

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
    OnStream("a copy of a storage", false, [&] {
        emu::NoteTensorUse(from, bytes, emu::TensorUse::kOpens);
        emu::NoteTensorUse(to, bytes, emu::TensorUse::kOpens);
        emu::NoteTensorUse(from, bytes, emu::TensorUse::kSelects);
        std::memcpy(to, from, bytes);
        emu::NoteTensorUse(to, bytes, emu::TensorUse::kWrites);
    });
}

// Bindings often let a workspace's tensor die just before the launch, which is sound until the next allocation.
// So a block stays until one that could take its place is asked for.
class DeviceMemory final : public c10::DeviceAllocator {
public:
    c10::DataPtr allocate(size_t bytes) override {
        if (bytes == 0) return {nullptr, nullptr, Free, kDevice};
        Attach();
        const bool fits = bytes <= emu::CurrentChip().globalBytes;
        const size_t padded = PaddedSize(bytes);
        Release(padded <= kSmallBytes);
        void* const start = fits ? emu::AllocateTensor(bytes, padded) : nullptr;
        TORCH_CHECK_WITH(OutOfMemoryError, start != nullptr, "NPU out of memory: no room for ", bytes, " bytes");
        const std::lock_guard guard(lock_);
        sizes_[start] = padded;
        Allocated().increase(padded);
        Reserved().increase(padded);
        return {start, start, Free, kDevice};
    }

    c10::DeleterFnPtr raw_deleter() const override { return Free; }
    void copy_data(void* to, const void* from, size_t bytes) const override { CopyBytes(to, from, bytes); }
    bool initialized() override { return true; }
    void emptyCache(c10::MempoolId_t) override { Release(true), Release(false); }
    // Work on other streams has run by the time that a block is freed.
    void recordStream(const c10::DataPtr&, c10::Stream) override {}

    c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex) override {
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

    // Never destroyed: tensors outlive static objects.
    static DeviceMemory& One() {
        static DeviceMemory& memory = *new DeviceMemory;
        return memory;
    }

private:
    c10::CachingAllocator::Stat& Allocated() { return stats_.allocated_bytes[0]; }
    c10::CachingAllocator::Stat& Reserved() { return stats_.reserved_bytes[0]; }

    // It does not wait for the device, since Python frees tensors while it holds its own lock.
    static void Free(void* start) {
        if (start == nullptr) return;
        DeviceMemory& memory = One();
        const std::lock_guard guard(memory.lock_);
        const size_t padded = memory.sizes_.extract(start).mapped();
        memory.freed_[padded <= kSmallBytes].emplace_back(start, padded);
        memory.Allocated().decrease(padded);
    }

    void Release(bool small) {
        std::unique_lock guard(lock_);
        const auto blocks = std::exchange(freed_[small], {});
        for (const auto& block : blocks) Reserved().decrease(block.second);
        guard.unlock();
        for (const auto& block : blocks) emu::FreeTensor(block.first);
    }

    std::mutex lock_;
    std::map<void*, size_t> sizes_;
    std::vector<std::pair<void*, size_t>> freed_[2];
    c10::CachingDeviceAllocator::DeviceStats stats_;
};

// The host's ordinary memory, which remembers that it was asked for as pinned.
struct PinnedMemory final : c10::Allocator {
    c10::DataPtr allocate(size_t bytes) override {
        void* const start = c10::alloc_cpu(bytes);
        const std::lock_guard guard(lock);
        if (start != nullptr) sizes[static_cast<const char*>(start)] = bytes;
        return {start, start, Free, c10::kCPU};
    }
    void copy_data(void* to, const void* from, size_t bytes) const override { default_copy_data(to, from, bytes); }

    static void Free(void* start) {
        const std::lock_guard guard(One().lock);
        One().sizes.erase(static_cast<const char*>(start));
        c10::free_cpu(start);
    }
    static PinnedMemory& One() {
        static PinnedMemory& memory = *new PinnedMemory;
        return memory;
    }

    std::mutex lock;
    std::map<const char*, size_t, std::greater<>> sizes;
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

c10::Allocator* PinnedAllocator() { return &PinnedMemory::One(); }

bool IsPinned(const void* address) {
    PinnedMemory& memory = PinnedMemory::One();
    const std::lock_guard guard(memory.lock);
    const auto found = memory.sizes.lower_bound(static_cast<const char*>(address));
    return found != memory.sizes.end() && address < found->first + found->second;
}

}  // namespace opsbuild::npu

c10::Allocator* c10_npu::NPUCachingAllocator::get() { return &opsbuild::npu::DeviceMemory::One(); }
