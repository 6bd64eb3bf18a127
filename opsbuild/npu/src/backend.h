// What the files of libtorch_npu share.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include <atomic>
#include <map>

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
    ~Queued() { emu::UseTaskQueue(before_), --depth_; }
    static bool IsNow() { return depth_ != 0; }

private:
    static inline thread_local int depth_ = 0;
    bool before_;
};

// For such work: runs an OpCommand's handler, and keeps it.
int RunHandler(const std::string& name, const at_npu::native::PROC_FUNC& launch, aclrtStream stream);
// Lets go of handlers, and so of their tensors, but for those on one stream that nothing has waited for. Another
// stream's must go before an allocation, since on a device that could get their tensors' memory.
void ReleaseHandlers(aclrtStream butOn = nullptr);

// It allocates, unless it is given memory.
c10::Storage NewStorage(size_t bytes, c10::DataPtr given = {});
// Keeps the contents that fit.
void ResizeStorage(const c10::Storage& storage, size_t bytes);
c10::Allocator* PinnedAllocator();

at::Tensor Empty(c10::IntArrayRef sizes, c10::IntArrayRef strides, at::ScalarType type);
// Grows the storage if the new shape needs that.
void Reshape(const at::Tensor& tensor, c10::IntArrayRef sizes, c10::IntArrayRef strides, int64_t offset);
// The tensor that the storage was made for.
at::Tensor BaseOf(const c10::Storage& storage);

// Null unless the storage is in FRACTAL_NZ. Its tensors' strides then tell where elements would lie in the usual order.
const torch_npu::NPUStorageDesc* BlocksOf(const c10::Storage& storage);
c10::DimVector BlockedSizes(c10::IntArrayRef sizes, size_t elementBytes);
// From the second to the first. Both are bytes on the CPU, as many as the storage has.
void Unblock(const torch_npu::NPUStorageDesc& description, const at::Tensor& plain, const at::Tensor& blocked);
void Block(const torch_npu::NPUStorageDesc& description, const at::Tensor& blocked, const at::Tensor& plain);
void RefuseResizingBlocks(const c10::Storage& storage);
// torch.npu.config.allow_internal_format.
inline std::atomic<bool> allowsPrivateFormats = false;

// The generator of the CPU that draws the numbers of one of the device.
at::Generator CpuGeneratorOf(const at::Generator& generator);

// A tensor that lies in `storage` as this one does in its own.
at::Tensor ViewLike(const at::Tensor& tensor, c10::Storage storage);

// Runs what is the device's own work, which autograd, autocast and Python's modes must not see.
void AsDevice(const std::function<void()>& work);
// Runs `work` on the current stream, and then raises what it threw and any fault.
void OnStream(const std::string& name, bool waits, const std::function<void()>& work);
// For such work: copies between devices of any kind.
void CopyOnCpu(const at::Tensor& to, const at::Tensor& from);
// For such work, before it touches a tensor of the CPU.
void NotePinnedUse(const at::Tensor& tensor, emu::TensorUse use);
// A boxed kernel, which runs the operator's kernel for the CPU on the device's memory.
void ComputeOnCpu(const c10::OperatorHandle& op, torch::jit::Stack* stack);

// Whether the current stream's work goes into a graph. OnStream then fails, as a wait for the stream does.
bool IsCapturing();
// OnStream for such a stream: each replay runs `work`, if the memory at these addresses is still allocated.
void Capture(const std::string& name, std::vector<const void*> addresses, std::function<void()> work);

// What a graph keeps of tensors: where they lie now. It does not keep their memory alive.
class Places {
public:
    at::Tensor Of(const at::Tensor& tensor);

    std::vector<const void*> addresses;

private:
    std::map<const c10::TensorImpl*, at::Tensor> tensors_;
    std::map<const c10::StorageImpl*, c10::Storage> storages_;
};

struct Capturing {
    aclmdlRI graph = nullptr;
    int64_t pool = 0;  // It holds all that is allocated in the capture, until its last graph is destroyed.
};
Capturing CaptureOf(aclrtStream stream);
void ReleasePool(int64_t pool);
// These are for torch.npu.NPUGraph, and use the current stream.
aclmdlRI BeginGraph(int64_t pool, aclmdlRICaptureMode mode);
void EndGraph(aclmdlRI graph);
void DestroyGraph(aclmdlRI graph);

}  // namespace opsbuild::npu
