// An AI CPU kernel's input or output. It does not own its data.
#pragma once

#include <string>

#include "cpu_tensor_shape.h"

namespace aicpu {

class Tensor {
public:
    // The emulator's calls do not carry their tensors' names.
    struct OfCall {};

    Tensor() = default;
    explicit Tensor(OfCall) : knowsName_(false) {}

    // Changes to the result change the tensor.
    std::shared_ptr<TensorShape> GetTensorShape() const { return shape_; }
    bool SetTensorShape(const TensorShape* shape) {
        if (shape != nullptr) *shape_ = *shape;
        return shape != nullptr;
    }
    DataType GetDataType() const { return dtype_; }
    void SetDataType(DataType dtype) { dtype_ = dtype; }
    void* GetData() const { return data_; }
    void SetData(void* data) { data_ = data; }
    uint64_t GetDataSize() const { return bytes_; }
    void SetDataSize(uint64_t bytes) { bytes_ = bytes; }
    int64_t NumElements() const { return shape_->NumElements(); }
    int64_t CalcDataSizeByShape() const { return ge::GetSizeInBytes(NumElements(), static_cast<ge::DataType>(dtype_)); }

private:
    friend class CpuKernelUtils;

    std::string name_;
    bool knowsName_ = true;
    std::shared_ptr<TensorShape> shape_ = std::make_shared<TensorShape>();
    DataType dtype_ = DT_FLOAT;
    void* data_ = nullptr;
    uint64_t bytes_ = 0;
};

}  // namespace aicpu
