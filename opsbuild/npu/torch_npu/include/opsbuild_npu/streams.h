// The device, its streams and events, and guards for them.
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/Event.h>
#include <c10/core/Stream.h>
#include <c10/core/StreamGuard.h>

#include "opsbuild_npu/errors.h"

namespace c10_npu {

constexpr c10::DeviceType kDeviceType = c10::DeviceType::PrivateUse1;

C10_NPU_API c10::DeviceIndex device_count() noexcept;
C10_NPU_API c10::DeviceIndex current_device();
C10_NPU_API void set_device(c10::DeviceIndex index);
C10_NPU_API aclError GetDevice(int32_t* index);
C10_NPU_API aclError SetDevice(c10::DeviceIndex index);
C10_NPU_API void device_synchronize();
C10_NPU_API bool npuSynchronizeDevice(bool raisesFaults = true);

class C10_NPU_API NPUStream {
public:
    enum Unchecked { UNCHECKED };

    explicit NPUStream(c10::Stream stream);
    NPUStream(Unchecked, c10::Stream stream) : stream_(stream) {}

    aclrtStream stream(bool emptiesTaskQueue = true) const;
    operator aclrtStream() const { return stream(); }
    c10::Stream unwrap() const { return stream_; }
    operator c10::Stream() const { return stream_; }

    bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
    bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }
    c10::StreamId id() const { return stream_.id(); }
    c10::Device device() const { return stream_.device(); }
    c10::DeviceType device_type() const { return stream_.device_type(); }
    c10::DeviceIndex device_index() const { return stream_.device_index(); }
    bool query() const { return stream_.query(); }
    void synchronize() const { stream_.synchronize(); }
    c10::StreamData3 pack3() const { return stream_.pack3(); }

    static NPUStream unpack3(c10::StreamId id, c10::DeviceIndex index, c10::DeviceType type) {
        return NPUStream(c10::Stream::unpack3(id, index, type));
    }

private:
    c10::Stream stream_;
};

C10_NPU_API NPUStream getCurrentNPUStream(c10::DeviceIndex index = -1);
C10_NPU_API NPUStream getDefaultNPUStream(c10::DeviceIndex index = -1);
C10_NPU_API NPUStream getNPUStreamFromPool(c10::DeviceIndex index = -1);
C10_NPU_API NPUStream getStreamFromExternal(aclrtStream stream, c10::DeviceIndex index);
C10_NPU_API void setCurrentNPUStream(NPUStream stream);

inline NPUStream getStreamFromPool(bool /*isHighPriority*/, c10::DeviceIndex index) {
    return getNPUStreamFromPool(index);
}

// Nothing can limit a stream to some of the cores here.
inline bool is_core_control_enabled() { return false; }
inline bool check_enqueue_need_use(aclrtStream) { return false; }
inline bool check_dequeue_need_use(aclrtStream) { return false; }

class NPUEvent {
public:
    NPUEvent() = default;
    explicit NPUEvent(unsigned int flags)
        : event_(kDeviceType, (flags & ACL_EVENT_TIME_LINE) != 0 ? c10::EventFlag::BACKEND_DEFAULT
                                                                 : c10::EventFlag::PYTORCH_DEFAULT) {}

    operator aclrtEvent() const { return event(); }
    aclrtEvent event() const { return event_.eventId(); }
    bool isCreated() const { return event() != nullptr; }
    c10::DeviceIndex device_index() const { return event_.device_index(); }

    void record(const NPUStream& stream = getCurrentNPUStream()) { event_.record(stream); }
    void recordOnce(const NPUStream& stream) { event_.recordOnce(stream); }
    void block(const NPUStream& stream) { event_.block(stream); }
    bool query() const { return event_.query(); }
    void synchronize() const { event_.synchronize(); }
    float elapsed_time(const NPUEvent& end) const { return static_cast<float>(event_.elapsedTime(end.event_)); }

private:
    c10::Event event_{kDeviceType};
};

// torch's own guards do the work. These add the forms that take an index, or return an NPUStream.
struct NPUGuard : c10::DeviceGuard {
    explicit NPUGuard(c10::Device device) : c10::DeviceGuard(device) {}
    explicit NPUGuard(c10::DeviceIndex index) : NPUGuard(c10::Device(kDeviceType, index)) {}
    void set_device(c10::Device device) { reset_device(device); }
};

struct OptionalNPUGuard : c10::OptionalDeviceGuard {
    OptionalNPUGuard() = default;
    explicit OptionalNPUGuard(std::optional<c10::Device> device) : c10::OptionalDeviceGuard(device) {}
    explicit OptionalNPUGuard(std::optional<c10::DeviceIndex> index) {
        if (index) set_index(*index);
    }
    void set_device(c10::Device device) { reset_device(device); }
    void set_index(c10::DeviceIndex index) { reset_device({kDeviceType, index}); }
};

struct NPUStreamGuard : c10::StreamGuard {
    using c10::StreamGuard::StreamGuard;
    NPUStream original_stream() const { return NPUStream(c10::StreamGuard::original_stream()); }
    NPUStream current_stream() const { return NPUStream(c10::StreamGuard::current_stream()); }
};

using OptionalNPUStreamGuard = c10::OptionalStreamGuard;

}  // namespace c10_npu

template <>
struct std::hash<c10_npu::NPUStream> : std::hash<c10::Stream> {};
