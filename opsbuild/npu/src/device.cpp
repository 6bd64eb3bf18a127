// The device, its streams and its events, as torch and as extensions ask for them.
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/impl/DeviceGuardImplInterface.h>
#include <torch/version.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

#include "backend.h"

namespace opsbuild::npu {
namespace {

// As many as torch_npu hands out in turn.
constexpr size_t kPooledStreams = 32;

std::atomic<pid_t> attachedProcess{0};
// A stream's id is its handle, but the default stream's is 0.
thread_local c10::StreamId currentStream = 0;

c10::Stream StreamWith(c10::StreamId id) { return c10::Stream(c10::Stream::UNSAFE, kDevice, id); }

// Not Check: a fault must not be raised from the calls that guards make while an exception unwinds.
void Require(aclError status, const char* call) {
    if (status != ACL_SUCCESS) Check(status, call);
}

aclrtStream CreateStream() {
    Attach();
    aclrtStream stream = nullptr;
    Require(aclrtCreateStream(&stream), "aclrtCreateStream");
    return stream;
}

aclrtStream HandleOf(const c10::Stream& stream) {
    Attach();
    static const aclrtStream defaultStream = CreateStream();
    return stream.id() != 0 ? reinterpret_cast<aclrtStream>(stream.id()) : defaultStream;
}

bool HasTaskQueue() {
    const auto is = [](const char* name, const std::string& value) {
        return std::getenv(name) != nullptr && std::getenv(name) == value;
    };
    static const bool has = !is("TASK_QUEUE_ENABLE", "0") && !is("ASCEND_LAUNCH_BLOCKING", "1");
    return has;
}

c10::Stream PooledStream() {
    static std::mutex lock;
    static aclrtStream pool[kPooledStreams];
    static size_t taken = 0;
    const std::lock_guard guard(lock);
    aclrtStream& stream = pool[taken++ % kPooledStreams];
    if (stream == nullptr) stream = CreateStream();
    return StreamWith(reinterpret_cast<c10::StreamId>(stream));
}

struct Guard final : c10::impl::DeviceGuardImplInterface {
    c10::DeviceType type() const override { return kDeviceType; }
    c10::DeviceIndex deviceCount() const noexcept override { return c10_npu::device_count(); }
    c10::Device getDevice() const override { return kDevice; }
    c10::Device exchangeDevice(c10::Device device) const override { return RequireDevice(device), kDevice; }
    void setDevice(c10::Device device) const override { RequireDevice(device); }
    void uncheckedSetDevice(c10::Device) const noexcept override {}
    void synchronizeDevice(c10::DeviceIndex) const override { c10_npu::device_synchronize(); }

    c10::Stream getStream(c10::Device device) const override {
        return RequireDevice(device), StreamWith(currentStream);
    }
    c10::Stream getDefaultStream(c10::Device device) const override { return RequireDevice(device), StreamWith(0); }
    c10::Stream getNewStream(c10::Device device, int) const override { return RequireDevice(device), PooledStream(); }
    c10::Stream getStreamFromGlobalPool(c10::Device device, bool) const override { return getNewStream(device, 0); }
    c10::Stream exchangeStream(c10::Stream stream) const override {
        return StreamWith(std::exchange(currentStream, stream.id()));
    }
#if TORCH_VERSION_MINOR >= 13
    void* getStreamNativeHandle(c10::Stream stream) const override { return c10_npu::NPUStream(stream).stream(); }
#endif
    // Work has finished by the time that it is queued, so to ask is to wait.
    bool queryStream(const c10::Stream& stream) const override { return synchronizeStream(stream), true; }
    void synchronizeStream(const c10::Stream& stream) const override {
        Check(aclrtSynchronizeStream(HandleOf(stream)), "aclrtSynchronizeStream");
    }

    void record(void** event, const c10::Stream& stream, c10::DeviceIndex, c10::EventFlag) const override {
        const aclrtStream handle = HandleOf(stream);
        if (*event == nullptr)
            Require(aclrtCreateEventExWithFlag(event, ACL_EVENT_SYNC | ACL_EVENT_TIME_LINE),
                    "aclrtCreateEventExWithFlag");
        Require(aclrtRecordEvent(*event, handle), "aclrtRecordEvent");
    }
    void block(void* event, const c10::Stream& stream) const override {
        if (event != nullptr) Require(aclrtStreamWaitEvent(HandleOf(stream), event), "aclrtStreamWaitEvent");
    }
    bool queryEvent(void* event) const override { return synchronizeEvent(event), true; }
    void synchronizeEvent(void* event) const override {
        if (event != nullptr) Check(aclrtSynchronizeEvent(event), "aclrtSynchronizeEvent");
    }
    double elapsedTime(void* start, void* end, c10::DeviceIndex) const override {
        float milliseconds = 0;
        Require(aclrtEventElapsedTime(&milliseconds, start, end), "aclrtEventElapsedTime");
        return milliseconds;
    }
    void destroyEvent(void* event, c10::DeviceIndex) const noexcept override {
        if (event != nullptr && IsAttached()) aclrtDestroyEvent(event);
    }
};

struct Hooks final : at::PrivateUse1HooksInterface {
    bool isBuilt() const override { return true; }
    bool isAvailable() const override { return deviceCount() != 0; }
    c10::DeviceIndex deviceCount() const override { return c10_npu::device_count(); }
    bool hasPrimaryContext(c10::DeviceIndex) const override { return IsAttached(); }
    at::Device getDeviceFromPtr(void*) const override { return kDevice; }
    const at::Generator& getDefaultGenerator(c10::DeviceIndex index) const override {
        return at_npu::detail::getDefaultNPUGenerator(index);
    }
    at::Generator getNewGenerator(c10::DeviceIndex index) const override {
        return at_npu::detail::createNPUGenerator(index);
    }
    bool isPinnedPtr(const void* address) const override { return IsAttached() && emu::IsPinnedMemory(address); }
    c10::Allocator* getPinnedMemoryAllocator() const override { return PinnedAllocator(); }
    void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override {
        ResizeStorage(storage, bytes);
    }
};

C10_REGISTER_GUARD_IMPL(PrivateUse1, Guard);
const bool hasHooks = (at::RegisterPrivateUse1HooksInterface(new Hooks), true);

}  // namespace

Queued::Queued() {
    ReleaseHandlers(HandleOf(StreamWith(currentStream)));
    ++depth_;
    before_ = emu::UseTaskQueue(HasTaskQueue());
}

void Attach() {
    thread_local bool isAttached = false;
    pid_t first = 0;
    TORCH_CHECK(attachedProcess.compare_exchange_strong(first, getpid()) || first == getpid(),
                "this process was forked after its parent had used the npu device. "
                "Start it with multiprocessing's 'spawn' method.");
    if (!isAttached) Require(aclrtSetDevice(0), "aclrtSetDevice");
    isAttached = true;
}

bool IsAttached() { return attachedProcess == getpid(); }

void RequireDevice(c10::Device device) {
    TORCH_CHECK(device.type() == kDeviceType, "expected an npu device, but got ", device);
    TORCH_CHECK(device.index() <= 0, "there is no ", device, ": the emulator has only npu:0");
}

}  // namespace opsbuild::npu

namespace c10_npu {

using namespace opsbuild::npu;

c10::DeviceIndex device_count() noexcept {
    uint32_t count = 0;
    aclrtGetDeviceCount(&count);
    return static_cast<c10::DeviceIndex>(count);
}

c10::DeviceIndex current_device() { return Attach(), 0; }
void set_device(c10::DeviceIndex index) { RequireDevice({kDeviceType, index}), Attach(); }
aclError GetDevice(int32_t* index) { return Attach(), aclrtGetDevice(index); }
aclError SetDevice(c10::DeviceIndex index) { return Attach(), aclrtSetDevice(index); }
void device_synchronize() { npuSynchronizeDevice(); }

bool npuSynchronizeDevice(bool raisesFaults) {
    Attach();
    const aclError status = aclrtSynchronizeDevice();
    if (raisesFaults) Check(status, "aclrtSynchronizeDevice");
    return status == ACL_SUCCESS;
}

NPUStream::NPUStream(c10::Stream stream) : stream_(stream) { RequireDevice(stream.device()); }

aclrtStream NPUStream::stream(bool emptiesTaskQueue) const {
    const aclrtStream handle = HandleOf(stream_);
    if (emptiesTaskQueue) opsbuild::emu::EmptyTaskQueue();
    return handle;
}

NPUStream getCurrentNPUStream(c10::DeviceIndex index) {
    return set_device(index), NPUStream(StreamWith(currentStream));
}
NPUStream getDefaultNPUStream(c10::DeviceIndex index) { return set_device(index), NPUStream(StreamWith(0)); }
NPUStream getNPUStreamFromPool(c10::DeviceIndex index) { return set_device(index), NPUStream(PooledStream()); }
void setCurrentNPUStream(NPUStream stream) { currentStream = stream.id(); }

NPUStream getStreamFromExternal(aclrtStream stream, c10::DeviceIndex index) {
    return set_device(index), NPUStream(StreamWith(reinterpret_cast<c10::StreamId>(stream)));
}

}  // namespace c10_npu

namespace at_npu::native {

void OpCommand::RunOpApiV2(const std::string& name, const PROC_FUNC& launch, bool waits) {
    const c10_npu::NPUStream stream = c10_npu::getCurrentNPUStream();
    const opsbuild::npu::Queued queued;
    opsbuild::npu::Check(opsbuild::npu::RunHandler(name, launch, stream.stream(false)), name);
    if (waits) stream.synchronize();
}

void OpCommand::Run() {
    if (!launch_) opsbuild::npu::Lacks("OpCommand::Run of " + name_ + " with no custom handler", "Call its aclnn API.");
    RunOpApiV2(name_, launch_, waits_);
}

}  // namespace at_npu::native
