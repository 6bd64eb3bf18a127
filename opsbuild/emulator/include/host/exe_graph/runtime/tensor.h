// A tensor as tiling and shape functions see it.
#pragma once

#include "exe_graph/runtime/storage_format.h"
#include "exe_graph/runtime/storage_shape.h"
#include "exe_graph/runtime/stride.h"
#include "exe_graph/runtime/tensor_data.h"
#include "graph/error_codes.h"
#include "graph/types.h"

namespace gert {

enum TensorVersion : uint8_t { kTensorV1, kTensorV2 };

class Tensor {
public:
    Tensor() = default;
    Tensor(const StorageShape& shape, const StorageFormat& format, ge::DataType dtype)
        : Tensor(shape, format, kTensorPlacementEnd, dtype, nullptr) {}
    Tensor(const StorageShape& shape, const StorageFormat& format, TensorPlacement placement, ge::DataType dtype,
           TensorAddress address, std::nullptr_t = nullptr)
        : shape_(shape), format_(format), dtype_(dtype), data_(address, nullptr, 0, placement) {
        const int64_t bytes = ge::GetSizeInBytes(GetShapeSize(), dtype);
        SetSize(bytes < 0 ? 0 : static_cast<size_t>(bytes));
    }

    // A tensor, and after it in the same block room for its elements.
    static std::unique_ptr<uint8_t[]> CreateFollowing(ge::DataType dtype, size_t bytes, size_t& blockBytes) {
        blockBytes = sizeof(Tensor) + bytes;
        std::unique_ptr<uint8_t[]> block(new uint8_t[blockBytes]());
        (new (block.get()) Tensor({}, {}, kFollowing, dtype, block.get() + sizeof(Tensor)))->SetSize(bytes);
        return block;
    }
    static std::unique_ptr<uint8_t[]> CreateFollowing(int64_t elements, ge::DataType dtype, size_t& blockBytes) {
        const int64_t bytes = ge::GetSizeInBytes(elements, dtype);
        return bytes < 0 ? nullptr : CreateFollowing(dtype, static_cast<size_t>(bytes), blockBytes);
    }

    TensorVersion GetVersion() const { return stride_.GetDimNum() == 0 ? kTensorV1 : kTensorV2; }
    int64_t GetShapeSize() const { return GetStorageShape().GetShapeSize(); }
    const StorageShape& GetShape() const { return shape_; }
    StorageShape& GetShape() { return shape_; }
    const Shape& GetStorageShape() const { return shape_.GetStorageShape(); }
    Shape& MutableStorageShape() { return shape_.MutableStorageShape(); }
    const Shape& GetOriginShape() const { return shape_.GetOriginShape(); }
    Shape& MutableOriginShape() { return shape_.MutableOriginShape(); }

    const StorageFormat& GetFormat() const { return format_; }
    StorageFormat& MutableFormat() { return format_; }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
    void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
    ExpandDimsType GetExpandDimsType() const { return format_.GetExpandDimsType(); }
    void SetExpandDimsType(const ExpandDimsType& expansion) { format_.SetExpandDimsType(expansion); }

    ge::DataType GetDataType() const { return dtype_; }
    void SetDataType(ge::DataType dtype) { dtype_ = dtype; }

    template <typename T>
    const T* GetData() const {
        return static_cast<const T*>(GetAddr());
    }
    template <typename T>
    T* GetData() {
        return static_cast<T*>(GetAddr());
    }
    void SetData(TensorData&& data) { data_ = data; }
    const void* GetAddr() const { return const_cast<Tensor*>(this)->GetAddr(); }
    void* GetAddr() { return GetPlacement() == kFollowing && data_.GetAddr() == nullptr ? this + 1 : data_.GetAddr(); }
    size_t GetSize() const { return data_.GetSize(); }
    void SetSize(size_t bytes) { data_.SetSize(bytes); }
    TensorPlacement GetPlacement() const { return data_.GetPlacement(); }
    void SetPlacement(TensorPlacement placement) { data_.SetPlacement(placement); }
    const TensorData& GetTensorData() const { return data_; }
    TensorData& MutableTensorData() { return data_; }

    // Empty unless the tensor is a view that reaches the kernel as it is.
    const Stride& GetStride() const { return stride_; }
    Stride& MutableStride() { return stride_; }
    int64_t GetOffset() const { return offset_; }
    void SetOffset(int64_t offset) { offset_ = offset; }

private:
    StorageShape shape_;
    StorageFormat format_;
    ge::DataType dtype_ = ge::DT_UNDEFINED;
    TensorData data_;
    Stride stride_;
    int64_t offset_ = 0;
};

using TensorV2 = Tensor;

}  // namespace gert
