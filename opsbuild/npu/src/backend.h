// What the files of libtorch_npu share.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include "opsbuild_emu/framework.h"
#include "opsbuild_npu/commands.h"

namespace opsbuild::npu {

using c10_npu::kDeviceType;
inline const c10::Device kDevice(kDeviceType, 0);

// Gives this thread the device. Nothing does so before it must, since a process that has the device cannot fork.
void Attach();
bool IsAttached();
void RequireDevice(c10::Device device);
// Raises opsbuild.KernelError for the faults since the last call.
void RaiseFaults();
// Raises an error that names what the emulator lacks.
[[noreturn]] void Lacks(const std::string& what, const std::string& hint);

// While it lives, this thread's work counts as going through torch_npu's task queue.
class Queued {
public:
    Queued();
    ~Queued() { emu::UseTaskQueue(before_); }

private:
    bool before_;
};

// It allocates, unless it is given memory.
c10::Storage NewStorage(size_t bytes, c10::DataPtr given = {});
// Keeps the contents that fit.
void ResizeStorage(const c10::Storage& storage, size_t bytes);
c10::Allocator* PinnedAllocator();
bool IsPinned(const void* address);

at::Tensor Empty(c10::IntArrayRef sizes, c10::IntArrayRef strides, at::ScalarType type);
// Grows the storage if the new shape needs that.
void Reshape(const at::Tensor& tensor, c10::IntArrayRef sizes, c10::IntArrayRef strides, int64_t offset);

// The generator of the CPU that draws the numbers of one of the device.
at::Generator CpuGeneratorOf(const at::Generator& generator);

// Runs `work` on the current stream, and then raises what it threw and any fault.
void OnStream(const std::string& name, bool waits, const std::function<void()>& work);
// For such work: copies between devices of any kind.
void CopyOnCpu(const at::Tensor& to, const at::Tensor& from);
// A boxed kernel, which runs the operator's kernel for the CPU on the device's memory.
void ComputeOnCpu(const c10::OperatorHandle& op, torch::jit::Stack* stack);

}  // namespace opsbuild::npu
