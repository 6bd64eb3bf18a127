// What a graph's custom operator receives when it launches its own kernels. Its tensors are on the device.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"

namespace gert {

using rtStream = void*;

class EagerOpExecutionContext : public ExtendedKernelContext {
public:
    // What `allocate` gives lives until the node has run.
    EagerOpExecutionContext(opsbuild::emu::Node& node, rtStream stream, void* (*allocate)(void* owner, size_t bytes),
                            void* owner)
        : ExtendedKernelContext(node), stream_(stream), allocate_(allocate), owner_(owner) {}

    rtStream GetStream() const { return stream_; }
    const Tensor* GetInputTensor(size_t index) const { return Input(index); }
    OPSBUILD_INPUT_GETTERS(const Tensor*, Tensor)
    const Tensor* GetOutputTensor(size_t index) const { return Output(index); }
    void* MallocWorkSpace(size_t bytes) { return allocate_(owner_, bytes); }

    Tensor* MallocOutputTensor(size_t index, const StorageShape& shape, const StorageFormat& format,
                               ge::DataType dtype) {
        const int64_t bytes = ge::GetSizeInBytes(shape.GetStorageShape().GetShapeSize(), dtype);
        void* const address = Output(index) != nullptr && bytes >= 0 ? allocate_(owner_, bytes) : nullptr;
        return address != nullptr ? &(*Output(index) = Tensor(shape, format, kOnDeviceHbm, dtype, address)) : nullptr;
    }

    Tensor* MakeOutputRefInput(size_t output, size_t input) const {
        return Output(output) != nullptr && Input(input) != nullptr ? &(*Output(output) = *Input(input)) : nullptr;
    }

private:
    rtStream stream_;
    void* (*allocate_)(void*, size_t);
    void* owner_;
};

}  // namespace gert
