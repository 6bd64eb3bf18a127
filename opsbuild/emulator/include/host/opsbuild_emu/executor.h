// What the first phase of an aclnn function builds and the second runs: a list of steps, and the objects they use.
#pragma once

#include <functional>

#include "aclnn/opdev/op_errno.h"
#include "opsbuild_emu/acl_objects.h"

struct OPSBUILD_EMU_API aclOpExecutor : op::Object {
    aclOpExecutor();
    aclOpExecutor(const aclOpExecutor&) = delete;
    ~aclOpExecutor() override;

    // Intermediate results on the device.
    aclTensor* AllocTensor(const op::Shape& storageShape, const op::Shape& shape, op::DataType dtype,
                           op::Format storageFormat, op::Format format);
    aclTensor* AllocTensor(const op::Shape& shape, op::DataType dtype, op::Format format = ge::FORMAT_ND) {
        return AllocTensor(shape, shape, dtype, format, format);
    }
    aclTensor* AllocTensor(op::DataType dtype, op::Format storageFormat, op::Format format) {
        return AllocTensor(op::Shape(), op::Shape(), dtype, storageFormat, format);
    }

    // Tensors whose values tiling functions can read. A kernel gets a copy.
    aclTensor* AllocHostTensor(const op::Shape& storageShape, const op::Shape& shape, op::DataType dtype,
                               op::Format storageFormat, op::Format format);
    aclTensor* AllocHostTensor(const op::Shape& shape, op::DataType dtype, op::Format format = ge::FORMAT_ND) {
        return AllocHostTensor(shape, shape, dtype, format, format);
    }
    template <typename T>
    aclTensor* AllocHostTensor(const T* values, uint64_t count, op::DataType dtype) {
        aclTensor* tensor = AllocHostTensor(op::Shape{static_cast<int64_t>(count)}, dtype);
        tensor->SetData(values, count, dtype);
        return tensor;
    }
    template <typename T>
    const aclTensor* ConvertToTensor(const T* values, uint64_t count, op::DataType dtype) {
        return AllocHostTensor(values, count, dtype);
    }
    template <typename T>
    const aclTensor* ConvertToTensor(const aclArray<T>* array, op::DataType dtype) {
        return array == nullptr ? nullptr : AllocHostTensor(array->GetData(), array->Size(), dtype);
    }
    const aclTensor* ConvertToTensor(const aclScalar* scalar, op::DataType dtype);

    aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, int64_t offset);
    // The tiling function sees this view's strides.
    aclTensor* CreateView(const aclTensor* tensor, const op::Shape& shape, const op::Shape& storageShape,
                          const op::Strides& strides, int64_t offset);

    aclIntArray* AllocIntArray(const int64_t* values, uint64_t count) { return Own(new aclIntArray(values, count)); }
    aclFloatArray* AllocFloatArray(const float* values, uint64_t count) {
        return Own(new aclFloatArray(values, count));
    }
    aclBoolArray* AllocBoolArray(const bool* values, uint64_t count) { return Own(new aclBoolArray(values, count)); }
    aclTensorList* AllocTensorList(const aclTensor* const* tensors, uint64_t count) {
        return Own(new aclTensorList(tensors, count));
    }
    aclScalarList* AllocScalarList(const aclScalar* const* scalars, uint64_t count) {
        return Own(new aclScalarList(scalars, count));
    }
    aclScalar* AllocScalar(const void* value, op::DataType dtype) { return Own(new aclScalar(value, dtype)); }
    template <typename T>
    aclScalar* AllocScalar(T value) {
        return AllocScalar(&value, opsbuild::emu::DataTypeOf<T>());
    }

    // The most that one kernel asks for: steps run one at a time.
    uint64_t GetWorkspaceSize() const { return workspaceBytes_; }
    // This puts the intermediate results in the workspace too, one after another, for the caller to read there.
    uint64_t GetLinearWorkspaceSize() const;
    void SetWorkspaceOffsets(const op::FVector<uint64_t>& offsets);
    const op::FVector<uint64_t>& GetWorkspaceOffsets() const;
    // `middle` was given `out`'s address, and keeps it when that changes.
    void AddTensorRelation(const aclTensor* out, const aclTensor* middle) { middle->Follow(*out); }
    // Executors are never cached.
    void AbandonCache(bool disableRepeat = false) { canRepeat_ = canRepeat_ && !disableRepeat; }
    aclnnStatus SetRepeatable();
    bool IsRepeatable() const { return repeatable_; }

    // The rest is the emulator's own.
    using Step = std::function<aclnnStatus(void* workspace)>;
    void AddStep(Step step, uint64_t workspaceBytes = 0);
    aclnnStatus RunSteps(void* workspace) const;
    // False for a pointer to an executor that has been run and freed.
    static bool IsLive(const aclOpExecutor* executor);

    template <typename T>
    T* Own(T* object) {
        Keep(object);
        return object;
    }

    // The tensors of each of the aclnn function's tensor arguments, which aclSet*TensorAddr refer to by index.
    using Arguments = std::vector<std::vector<aclTensor>>;
    Arguments inputs;
    Arguments outputs;
    std::vector<size_t> hiddenInputs;  // NnopbaseDisableOptionalInput takes these out of the count.
    void* userHandle = nullptr;

private:
    void Keep(op::Object* object);

    std::vector<std::unique_ptr<op::Object>> objects_;
    mutable std::vector<Step> steps_;
    mutable uint64_t workspaceBytes_ = 0;
    bool canRepeat_ = true;
    bool repeatable_ = false;
};

namespace opsbuild {
namespace emu {

// Adds a step that copies each element of the view `from` to its place in the view `to`. Their shapes are equal.
OPSBUILD_EMU_API void AddCopy(aclOpExecutor& executor, const char* name, const aclTensor& from, const aclTensor& to);
// A view of a contiguous tensor, or a contiguous copy of another. Its storage shape is its shape.
OPSBUILD_EMU_API aclTensor* MakeContiguous(aclOpExecutor& executor, const aclTensor& tensor);
// For steps that the host computes: the view's memory, or null, after ReportHostError, if it is not all allocated.
OPSBUILD_EMU_API uint8_t* AccessElements(const char* name, const aclTensor& view);

}  // namespace emu
}  // namespace opsbuild
