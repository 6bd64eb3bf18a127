// The objects behind the handles of aclnn/acl_meta.h. Hand-written aclnn functions get them as opdev/common_types.h.
#pragma once

#include <memory>

#include "aclnn/acl_meta.h"
#include "aclnn/opdev/fast_vector.h"
#include "aclnn/opdev/fp16_t.h"
#include "aclnn/opdev/object.h"
#include "exe_graph/runtime/tensor.h"
#include "graph/ascend_string.h"

namespace std {
template <typename T>
class complex;
}

namespace op {

constexpr uint64_t MAX_DIM_NUM = 25;
using Strides = FVector<int64_t, MAX_DIM_NUM>;
using ShapeVector = FVector<int64_t, MAX_DIM_NUM>;
using Shape = gert::Shape;
using Format = ge::Format;
using DataType = ge::DataType;
using Tensor = gert::Tensor;
using StorageShape = gert::StorageShape;
using StorageFormat = gert::StorageFormat;
using TensorPlacement = gert::TensorPlacement;

OPSBUILD_EMU_API ge::AscendString ToString(DataType dtype);
OPSBUILD_EMU_API ge::AscendString ToString(Format format);
OPSBUILD_EMU_API ge::AscendString ToString(const Shape& shape);
OPSBUILD_EMU_API void ToContiguousStrides(const Shape& shape, Strides& strides);
// Whether the format is one of the chip's own blocked layouts.
OPSBUILD_EMU_API bool IsPrivateFormat(Format format);
OPSBUILD_EMU_API bool IsContiguous(const aclTensor* tensor);

}  // namespace op

namespace opsbuild {
namespace emu {

// The dtype that holds a T.
template <typename T>
constexpr ge::DataType DataTypeOf() {
    if constexpr (std::is_class_v<T>) {
        return T::kDataType;
    } else if constexpr (std::is_same_v<T, bool>) {
        return ge::DT_BOOL;
    } else if constexpr (std::is_floating_point_v<T>) {
        return sizeof(T) == 4 ? ge::DT_FLOAT : ge::DT_DOUBLE;
    } else if constexpr (std::is_signed_v<T>) {
        return sizeof(T) == 1   ? ge::DT_INT8
               : sizeof(T) == 2 ? ge::DT_INT16
               : sizeof(T) == 4 ? ge::DT_INT32
                                : ge::DT_INT64;
    } else {
        return sizeof(T) == 1   ? ge::DT_UINT8
               : sizeof(T) == 2 ? ge::DT_UINT16
               : sizeof(T) == 4 ? ge::DT_UINT32
                                : ge::DT_UINT64;
    }
}

// "[1, 2, 3]"
OPSBUILD_EMU_API ge::AscendString DescribeElements(const void* elements, ge::DataType dtype, size_t count);

}  // namespace emu
}  // namespace opsbuild

// The memory that a tensor and its views share. An intermediate result gets an allocation of its own when it is first
// used, rather than a part of the workspace, so that a kernel that overruns it is noticed.
class OPSBUILD_EMU_API aclStorage {
public:
    explicit aclStorage(void* address) : address_(address) {}
    aclStorage(const aclStorage&) = delete;
    ~aclStorage();

    void* GetAddr() const { return followed_ ? followed_->GetAddr() : address_; }
    // The emulator's own. Those that follow this storage go with it.
    void* ExchangeAddr(void* address) const;
    bool IsFromWorkspace() const { return intermediate_; }
    int64_t GetStorageOffset() const { return offset_; }

private:
    friend struct aclTensor;

    mutable void* address_;
    int64_t offset_ = 0;
    bool intermediate_ = false;
    size_t neededBytes_ = 0;
    void* allocation_ = nullptr;
    std::vector<uint64_t> hostWords_;
    std::shared_ptr<aclStorage> followed_;
    int64_t workspaceOffset_ = -1;  // Until GetLinearWorkspaceSize gives it one.
};

template <typename T>
class aclArray : public op::Object {
public:
    aclArray(const T* values, uint64_t count) : values_(values, values + (values == nullptr ? 0 : count)) {}

    T& operator[](uint64_t index) { return values_[index]; }
    const T& operator[](uint64_t index) const { return values_[index]; }
    uint64_t Size() const { return values_.size(); }
    const T* GetData() const { return values_.data(); }
    ge::AscendString ToString() const {
        return opsbuild::emu::DescribeElements(GetData(), opsbuild::emu::DataTypeOf<T>(), Size());
    }

private:
    op::FVector<T> values_;
};

#define OPSBUILD_ARRAY(Name, T)   \
    struct Name : aclArray<T> {   \
        using aclArray::aclArray; \
    }
OPSBUILD_ARRAY(aclBoolArray, bool);
OPSBUILD_ARRAY(aclIntArray, int64_t);
OPSBUILD_ARRAY(aclFloatArray, float);
OPSBUILD_ARRAY(aclFp16Array, op::fp16_t);
OPSBUILD_ARRAY(aclBf16Array, op::bfloat16);
#undef OPSBUILD_ARRAY

// A copy is a view of the same storage.
struct OPSBUILD_EMU_API aclTensor : op::Object {
    // On the device, at `address`.
    aclTensor(const op::Shape& storageShape, const op::Shape& shape, op::DataType dtype, op::Format storageFormat,
              op::Format format, void* address);
    ~aclTensor() override;
    aclTensor(const aclTensor&);

    const op::Shape& GetViewShape() const { return viewShape_; }
    // Makes the strides contiguous too.
    void SetViewShape(const op::Shape& shape);
    const op::Shape& GetStorageShape() const { return tensor_.GetStorageShape(); }
    void SetStorageShape(const op::Shape& shape) const { tensor_.MutableStorageShape() = shape; }
    const op::Shape& GetOriginalShape() const { return tensor_.GetOriginShape(); }
    void SetOriginalShape(const op::Shape& shape) const { tensor_.MutableOriginShape() = shape; }
    const op::Strides& GetViewStrides() const { return viewStrides_; }
    void SetViewStrides(const op::Strides& strides) { viewStrides_ = strides; }
    int64_t GetViewOffset() const { return viewOffset_; }
    void SetViewOffset(int64_t offset) const { viewOffset_ = offset; }
    int64_t Size() const { return GetStorageShape().GetShapeSize(); }
    int64_t Numel() const { return viewShape_.GetShapeSize(); }
    bool IsEmpty() const { return Numel() == 0; }

    op::Format GetViewFormat() const { return viewFormat_; }
    void SetViewFormat(op::Format format) { viewFormat_ = format; }
    op::Format GetStorageFormat() const { return tensor_.GetStorageFormat(); }
    void SetStorageFormat(op::Format format) { tensor_.SetStorageFormat(format); }
    op::Format GetOriginalFormat() const { return tensor_.GetOriginFormat(); }
    void SetOriginalFormat(op::Format format) { tensor_.SetOriginFormat(format); }
    op::DataType GetDataType() const { return tensor_.GetDataType(); }
    void SetDataType(op::DataType dtype) { tensor_.SetDataType(dtype); }

    op::Tensor* GetTensor() const { return &tensor_; }
    op::TensorPlacement GetPlacement() const { return tensor_.GetPlacement(); }
    const aclStorage* GetStorage() const { return storage_.get(); }
    // The view's first element. Null for an intermediate result that has no memory yet.
    void* GetData() const;
    void* GetStorageAddr() const { return storage_->GetAddr(); }
    void SetStorageAddr(void* address) const;
    int64_t GetStorageOffset() const { return storage_->offset_; }
    void SetStorageOffset(int64_t offset) { storage_->offset_ = offset; }
    bool IsFromWorkspace() const { return storage_->intermediate_; }
    void SetFromWorkspace(bool intermediate) const { storage_->intermediate_ = intermediate; }
    uint64_t GetWorkspaceOffset() const;
    ge::AscendString ToString() const;

    // These fill a host tensor, converting each value to `dtype`.
    template <typename T>
    void SetData(const T* values, uint64_t count, op::DataType dtype) {
        Store(0, values, opsbuild::emu::DataTypeOf<T>(), count, dtype);
    }
    template <typename T>
    void SetData(int64_t index, const T value, op::DataType dtype) {
        Store(index, &value, opsbuild::emu::DataTypeOf<T>(), 1, dtype);
    }
    void SetBoolData(const bool* values, uint64_t count, op::DataType dtype) { SetData(values, count, dtype); }
    void SetIntData(const int64_t* values, uint64_t count, op::DataType dtype) { SetData(values, count, dtype); }
    void SetFloatData(const float* values, uint64_t count, op::DataType dtype) { SetData(values, count, dtype); }
    void SetFp16Data(const op::fp16_t* values, uint64_t count, op::DataType dtype) { SetData(values, count, dtype); }
    void SetBf16Data(const op::bfloat16* values, uint64_t count, op::DataType dtype) { SetData(values, count, dtype); }

    // The rest is the emulator's own.
    void Store(int64_t index, const void* values, op::DataType valueType, uint64_t count, op::DataType dtype);
    void MoveToHost();
    // Sets the view, original and storage shapes, or the three formats, at once.
    void SetShapes(const op::Shape& shape);
    void SetFormats(op::Format format);
    // From now on its storage is at the same address as `other`'s.
    void Follow(const aclTensor& other) const { storage_->followed_ = other.storage_; }
    // A copy for a step that runs later. It also makes sure that the storage will be large enough for this view.
    aclTensor Snapshot() const;
    // GetData, after allocating the storage if it is an intermediate result.
    void* Materialize() const;
    // The bytes that it takes there: none, unless it is an intermediate result that has no place yet.
    uint64_t PlaceInWorkspace(uint64_t offset) const;
    // Whether no step so far has used more of the storage than this view.
    bool SpansItsStorage() const;
    // The lowest and highest element that the view reaches, counted from GetData.
    std::pair<int64_t, int64_t> Reach() const;

private:
    mutable op::Tensor tensor_;
    std::shared_ptr<aclStorage> storage_;
    op::Shape viewShape_;
    op::Strides viewStrides_;
    mutable int64_t viewOffset_ = 0;
    op::Format viewFormat_;
};

struct OPSBUILD_EMU_API aclScalar : op::Object {
    aclScalar(const void* value, op::DataType dtype);

    const void* GetData() const { return words_; }
    op::DataType GetDataType() const { return dtype_; }
    uint64_t Size() const { return static_cast<uint64_t>(ge::GetSizeInBytes(1, dtype_)); }
    ge::AscendString ToString() const;

    template <typename T>
    T To() const {
        T value;
        opsbuild::emu::WriteElement(&value, opsbuild::emu::DataTypeOf<T>(), Value());
        return value;
    }
    bool ToBool() const { return To<bool>(); }
    int8_t ToInt8() const { return To<int8_t>(); }
    int16_t ToInt16() const { return To<int16_t>(); }
    int32_t ToInt32() const { return To<int32_t>(); }
    int64_t ToInt64() const { return To<int64_t>(); }
    uint8_t ToUint8() const { return To<uint8_t>(); }
    uint16_t ToUint16() const { return To<uint16_t>(); }
    uint32_t ToUint32() const { return To<uint32_t>(); }
    uint64_t ToUint64() const { return To<uint64_t>(); }
    float ToFloat() const { return To<float>(); }
    double ToDouble() const { return To<double>(); }
    op::fp16_t ToFp16() const { return To<op::fp16_t>(); }
    op::bfloat16 ToBf16() const { return To<op::bfloat16>(); }
    op::Float8E5M2 ToFloat8E5M2() const { return To<op::Float8E5M2>(); }
    op::Float8E4M3FN ToFloat8E4M3FN() const { return To<op::Float8E4M3FN>(); }
    op::Float8E8M0 ToFloat8E8M0() const { return To<op::Float8E8M0>(); }
    op::Float6E3M2 ToFloat6E3M2() const { return To<op::Float6E3M2>(); }
    op::Float6E2M3 ToFloat6E2M3() const { return To<op::Float6E2M3>(); }
    op::Float4E2M1 ToFloat4E2M1() const { return To<op::Float4E2M1>(); }
    op::Float4E1M2 ToFloat4E1M2() const { return To<op::Float4E1M2>(); }
    op::HiFloat4 ToHiFloat4() const { return To<op::HiFloat4>(); }
    op::HiFloat8 ToHiFloat8() const { return To<op::HiFloat8>(); }
    // Templates, so that only their callers need <complex>.
    template <typename Part = float>
    std::complex<Part> ToComplex64() const {
        return {static_cast<Part>(Value().real), static_cast<Part>(Value().imaginary)};
    }
    template <typename Part = double>
    std::complex<Part> ToComplex128() const {
        return ToComplex64<Part>();
    }

    // Whether the value is out of T's range. A negative integer may wrap into an unsigned type.
    template <typename T>
    bool CheckOverflows() const {
        return Overflows(static_cast<const T*>(nullptr));
    }

private:
    opsbuild::emu::Number Value() const { return opsbuild::emu::ReadElement(words_, dtype_); }
    bool Overflows(const bool*) const { return false; }
    template <typename Part>
    bool Overflows(const std::complex<Part>*) const {
        return Exceeds<Part>(Value().real) || Exceeds<Part>(Value().imaginary);
    }
    template <typename T>
    bool Overflows(const T*) const {
        const bool wraps = std::is_unsigned_v<T> && IsInteger();
        return Value().imaginary != 0 || Exceeds<T>(wraps ? std::fabs(Value().real) : Value().real);
    }
    template <typename T>
    static bool Exceeds(long double value) {
        using Limits = std::numeric_limits<T>;
        if (!std::isfinite(value)) return Limits::is_integer;
        return value < static_cast<long double>(Limits::lowest()) || value > static_cast<long double>(Limits::max());
    }
    bool IsInteger() const;

    op::DataType dtype_;
    uint64_t words_[2] = {};
};

namespace opsbuild {
namespace emu {

template <typename Item>
class ObjectList : public op::Object {
public:
    ObjectList(const Item* const* items, uint64_t count) {
        for (uint64_t index = 0; items != nullptr && index < count; ++index) {
            items_.push_back(const_cast<Item*>(items[index]));
        }
    }

    Item*& operator[](uint64_t index) { return items_[index]; }
    const Item* operator[](uint64_t index) const { return items_[index]; }
    uint64_t Size() const { return items_.size(); }
    const Item* const* GetData() const { return items_.data(); }
    ge::AscendString ToString() const {
        std::string text;
        for (const Item* item : items_) {
            text.append(text.empty() ? "" : ", ").append(item ? item->ToString().GetString() : "null");
        }
        return ("[" + text + "]").c_str();
    }

private:
    std::vector<Item*> items_;
};

}  // namespace emu
}  // namespace opsbuild

struct aclTensorList : opsbuild::emu::ObjectList<aclTensor> {
    using ObjectList::ObjectList;
};

struct aclScalarList : opsbuild::emu::ObjectList<aclScalar> {
    using ObjectList::ObjectList;
};
