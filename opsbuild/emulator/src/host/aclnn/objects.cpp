// Tensors and scalars, and the C functions that make and inspect them.
#include <algorithm>
#include <cstdio>
#include <deque>
#include <mutex>
#include <utility>

#include "aclnn/aclnn_base.h"
#include "aclnn/opdev/op_errno.h"
#include "host/aclnn/failure.h"
#include "opsbuild_emu/acl_objects.h"

using namespace opsbuild::emu;

namespace {

// Rounds towards zero for dtypes narrower than a byte.
int64_t BytesBefore(int64_t elements, op::DataType dtype) { return elements * BitsOf(dtype) / 8; }

op::Shape ShapeOf(const int64_t* dims, uint64_t rank) {
    op::Shape shape;
    for (uint64_t axis = 0; dims != nullptr && axis < rank; ++axis) shape.AppendDim(dims[axis]);
    return shape;
}

aclnnStatus CopyOut(const int64_t* values, size_t count, int64_t** copy, uint64_t* copied) {
    if (copy == nullptr || copied == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    *copy = new int64_t[count];
    std::copy_n(values, count, *copy);
    *copied = count;
    return OK;
}

template <typename T>
aclnnStatus Give(T value, T* place) {
    if (place == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    *place = value;
    return OK;
}

// The latest objects to be destroyed. Their memory is held back, so that no new object has one of these addresses.
class Destroyed {
public:
    bool Has(const op::Object* object) {
        const std::lock_guard lock(mutex_);
        return std::find(objects_.begin(), objects_.end(), object) != objects_.end();
    }
    void Add(const op::Object* object) {
        const std::lock_guard lock(mutex_);
        objects_.push_back(object);
        if (objects_.size() <= kKept) return;
        ::operator delete(const_cast<op::Object*>(objects_.front()));
        objects_.pop_front();
    }

private:
    static constexpr size_t kKept = 256;
    std::mutex mutex_;
    std::deque<const op::Object*> objects_;
};
// It is never destroyed itself, as a program's static objects may hold tensors.
Destroyed& TheDestroyed() {
    static Destroyed& destroyed = *new Destroyed;
    return destroyed;
}

aclnnStatus Destroy(const char* api, const op::Object* object) {
    if (object == nullptr) return OK;
    if (TheDestroyed().Has(object)) {
        std::fprintf(stderr,
                     "opsbuild: %s fails: %p is already destroyed, and CANN would free it twice. "
                     "Destroy it once; a list destroys its items.\n",
                     api, static_cast<const void*>(object));
        return ACLNN_ERR_PARAM_INVALID;
    }
    object->~Object();
    TheDestroyed().Add(object);
    return OK;
}

template <typename List>
aclnnStatus DestroyWithItems(const char* api, const List* list) {
    bool destroyedAll = true;
    if (list != nullptr && !TheDestroyed().Has(list)) {
        for (uint64_t index = 0; index < list->Size(); ++index) destroyedAll &= Destroy(api, (*list)[index]) == OK;
    }
    return Destroy(api, list) == OK && destroyedAll ? OK : ACLNN_ERR_PARAM_INVALID;
}

}  // namespace

namespace op {

ge::AscendString ToString(DataType dtype) { return NameOf(dtype); }
ge::AscendString ToString(Format format) { return ge::GetFormatName(format); }
ge::AscendString ToString(const Shape& shape) { return DescribeElements(&shape[0], ge::DT_INT64, shape.GetDimNum()); }

void ToContiguousStrides(const Shape& shape, Strides& strides) {
    strides.assign(shape.GetDimNum(), 1);
    for (size_t axis = strides.size(); axis-- > 1;) strides[axis - 1] = strides[axis] * shape[axis];
}

bool IsPrivateFormat(Format format) {
    switch (ge::GetPrimaryFormat(format)) {
        case ge::FORMAT_NC1HWC0:
        case ge::FORMAT_NC1HWC0_C04:
        case ge::FORMAT_NDC1HWC0:
        case ge::FORMAT_FRACTAL_Z:
        case ge::FORMAT_FRACTAL_Z_C04:
        case ge::FORMAT_FRACTAL_Z_3D:
        case ge::FORMAT_FRACTAL_NZ:
        case ge::FORMAT_FRACTAL_NZ_C0_2:
        case ge::FORMAT_FRACTAL_NZ_C0_4:
        case ge::FORMAT_FRACTAL_NZ_C0_8:
        case ge::FORMAT_FRACTAL_NZ_C0_16:
        case ge::FORMAT_FRACTAL_NZ_C0_32:
            return true;
        default:
            return false;
    }
}

bool IsContiguous(const aclTensor* tensor) {
    if (tensor == nullptr || tensor->IsEmpty() || IsPrivateFormat(tensor->GetStorageFormat())) return true;
    Strides contiguous;
    ToContiguousStrides(tensor->GetViewShape(), contiguous);
    for (size_t axis = 0; axis < contiguous.size() && axis < tensor->GetViewStrides().size(); ++axis) {
        if (tensor->GetViewShape()[axis] != 1 && tensor->GetViewStrides()[axis] != contiguous[axis]) return false;
    }
    return true;
}

}  // namespace op

ge::AscendString opsbuild::emu::DescribeElements(const void* elements, ge::DataType dtype, size_t count) {
    std::string text = "[";
    for (size_t index = 0; index < count; ++index) {
        const char* element = static_cast<const char*>(elements) + BytesBefore(static_cast<int64_t>(index), dtype);
        text.append(index == 0 ? "" : ", ").append(aclScalar(element, dtype).ToString().GetString());
    }
    return (text + "]").c_str();
}

aclStorage::~aclStorage() {
    if (allocation_ != nullptr) FreeGlobal(allocation_);
}

void* aclStorage::ExchangeAddr(void* address) const {
    return followed_ ? followed_->ExchangeAddr(address) : std::exchange(address_, address);
}

aclTensor::aclTensor(const op::Shape& storageShape, const op::Shape& shape, op::DataType dtype,
                     op::Format storageFormat, op::Format format, void* address)
    : tensor_({}, {format, storageFormat, {}}, gert::kOnDeviceHbm, dtype, address),
      storage_(new aclStorage(address)),
      viewFormat_(format) {
    SetShapes(shape);
    SetStorageShape(storageShape);
}

aclTensor::aclTensor(const aclTensor&) = default;
aclTensor::~aclTensor() = default;

void aclTensor::SetViewShape(const op::Shape& shape) {
    viewShape_ = shape;
    op::ToContiguousStrides(viewShape_, viewStrides_);
}

void aclTensor::SetShapes(const op::Shape& shape) {
    SetViewShape(shape);
    SetOriginalShape(viewShape_);
    SetStorageShape(viewShape_);
}

void aclTensor::SetFormats(op::Format format) {
    SetViewFormat(format);
    SetOriginalFormat(format);
    SetStorageFormat(format);
}

void* aclTensor::GetData() const {
    char* start = static_cast<char*>(GetStorageAddr());
    return start == nullptr ? nullptr : start + BytesBefore(viewOffset_ + GetStorageOffset(), GetDataType());
}

void aclTensor::SetStorageAddr(void* address) const {
    storage_->followed_.reset();
    storage_->address_ = address;
    tensor_.MutableTensorData().SetAddr(address, nullptr);
}

ge::AscendString aclTensor::ToString() const {
    const std::string type = NameOf(GetDataType()) + std::string(" ") + ge::GetFormatName(GetStorageFormat());
    return (type + " " + op::ToString(viewShape_).GetString()).c_str();
}

void aclTensor::MoveToHost() {
    const int64_t bytes = std::max<int64_t>(ge::GetSizeInBytes(Size(), GetDataType()), 0);
    storage_->hostWords_.resize(static_cast<size_t>(bytes) / sizeof(uint64_t) + 2);
    SetStorageAddr(storage_->hostWords_.data());
    SetFromWorkspace(false);
    tensor_.SetPlacement(gert::kOnHost);
}

void aclTensor::Store(int64_t index, const void* values, op::DataType valueType, uint64_t count, op::DataType dtype) {
    const int64_t end = ge::GetSizeInBytes(index + static_cast<int64_t>(count), dtype);
    if (GetPlacement() != gert::kOnHost || index < 0 || end < 0 || end > ge::GetSizeInBytes(Size(), GetDataType())) {
        Refuse(ACLNN_ERR_PARAM_INVALID, "aclTensor::SetData", "the values do not fit, or it is not a host tensor");
        return;
    }
    ConvertElements(static_cast<char*>(GetData()) + BytesBefore(index, dtype), dtype, values, valueType, count);
}

std::pair<int64_t, int64_t> aclTensor::Reach() const {
    if (op::IsPrivateFormat(GetStorageFormat())) return {0, Size() - 1};
    if (op::IsContiguous(this)) return {0, Numel() - 1};
    std::pair<int64_t, int64_t> reach;
    for (size_t axis = 0; axis < viewStrides_.size(); ++axis) {
        (viewStrides_[axis] < 0 ? reach.first : reach.second) += viewStrides_[axis] * (viewShape_[axis] - 1);
    }
    return reach;
}

aclTensor aclTensor::Snapshot() const {
    const int64_t elements = std::max(viewOffset_ + GetStorageOffset() + Reach().second + 1, Size());
    const size_t bytes = static_cast<size_t>(std::max<int64_t>(ge::GetSizeInBytes(elements, GetDataType()), 0));
    for (aclStorage* storage = storage_.get(); storage != nullptr; storage = storage->followed_.get()) {
        storage->neededBytes_ = std::max(storage->neededBytes_, bytes);
    }
    return *this;
}

uint64_t aclTensor::PlaceInWorkspace(uint64_t offset) const {
    aclStorage& storage = *storage_;
    if (!storage.intermediate_ || storage.followed_ || storage.address_ || storage.workspaceOffset_ >= 0) return 0;
    storage.workspaceOffset_ = static_cast<int64_t>(offset);
    return std::max<size_t>(Snapshot().storage_->neededBytes_, 1);
}

uint64_t aclTensor::GetWorkspaceOffset() const {
    if (storage_->intermediate_ && storage_->workspaceOffset_ < 0) {
        Unsupported("aclTensor::GetWorkspaceOffset", "only GetLinearWorkspaceSize puts results in the workspace");
    }
    return static_cast<uint64_t>(std::max<int64_t>(storage_->workspaceOffset_, 0));
}

bool aclTensor::SpansItsStorage() const {
    return static_cast<int64_t>(storage_->neededBytes_) <= ge::GetSizeInBytes(Reach().second + 1, GetDataType());
}

void* aclTensor::Materialize() const {
    aclStorage* storage = storage_.get();
    while (storage->followed_) storage = storage->followed_.get();
    if (storage->intermediate_ && storage->address_ == nullptr) {
        storage->address_ = storage->allocation_ = AllocateGlobal(std::max<size_t>(storage->neededBytes_, 1));
    }
    return GetData();
}

aclScalar::aclScalar(const void* value, op::DataType dtype) : dtype_(dtype) {
    if (value != nullptr && BitsOf(dtype) != 0) std::memcpy(words_, value, Size());
}

bool aclScalar::IsInteger() const {
    return dtype_ == ge::DT_INT8 || (dtype_ >= ge::DT_INT32 && dtype_ <= ge::DT_UINT64);
}

ge::AscendString aclScalar::ToString() const {
    char text[64];
    const Number value = Value();
    if (value.imaginary != 0) {
        std::snprintf(text, sizeof text, "%Lg%+gj", value.real, value.imaginary);
    } else {
        std::snprintf(text, sizeof text, IsInteger() ? "%.0Lf" : "%Lg", value.real);
    }
    return text;
}

aclnnStatus aclnnInit(const char*) { return OK; }
aclnnStatus aclnnFinalize() { return OK; }

aclTensor* aclCreateTensor(const int64_t* viewDims, uint64_t viewRank, aclDataType dtype, const int64_t* strides,
                           int64_t offset, aclFormat format, const int64_t* storageDims, uint64_t storageRank,
                           void* data) {
    std::unique_ptr<aclTensor> tensor(new aclTensor({}, {}, ge::DT_FLOAT, ge::FORMAT_ND, ge::FORMAT_ND, nullptr));
    const aclnnStatus status =
        aclInitTensor(tensor.get(), viewDims, viewRank, dtype, strides, offset, format, storageDims, storageRank, data);
    return status == OK ? tensor.release() : nullptr;
}

aclnnStatus aclInitTensor(aclTensor* tensor, const int64_t* viewDims, uint64_t viewRank, aclDataType dtype,
                          const int64_t* strides, int64_t offset, aclFormat format, const int64_t* storageDims,
                          uint64_t storageRank, void* data) {
    if (tensor == nullptr || (viewDims == nullptr && viewRank != 0) || (storageDims == nullptr && storageRank != 0)) {
        return Refuse(ACLNN_ERR_PARAM_NULLPTR, "aclTensor", "the tensor or its dimensions are null");
    }
    if (viewRank > op::MAX_DIM_NUM || storageRank > op::MAX_DIM_NUM) {
        return Refuse(ACLNN_ERR_PARAM_INVALID, "aclTensor", "a tensor has at most 25 dimensions");
    }
    tensor->SetShapes(ShapeOf(storageDims, storageRank));
    tensor->SetViewShape(ShapeOf(viewDims, viewRank));
    if (strides != nullptr) tensor->SetViewStrides(op::Strides(strides, strides + viewRank));
    tensor->SetViewOffset(offset);
    tensor->SetDataType(dtype == ACL_DT_UNDEFINED ? ge::DT_UNDEFINED : static_cast<op::DataType>(dtype));
    tensor->SetFormats(format == ACL_FORMAT_UNDEFINED ? ge::FORMAT_MAX : static_cast<op::Format>(format));
    if (data != nullptr) tensor->SetStorageAddr(data);
    return OK;
}

aclScalar* aclCreateScalar(void* value, aclDataType dtype) {
    return value == nullptr || dtype == ACL_DT_UNDEFINED ? nullptr
                                                         : new aclScalar(value, static_cast<op::DataType>(dtype));
}
aclIntArray* aclCreateIntArray(const int64_t* values, uint64_t count) { return new aclIntArray(values, count); }
aclFloatArray* aclCreateFloatArray(const float* values, uint64_t count) { return new aclFloatArray(values, count); }
aclBoolArray* aclCreateBoolArray(const bool* values, uint64_t count) { return new aclBoolArray(values, count); }
aclTensorList* aclCreateTensorList(const aclTensor* const* tensors, uint64_t count) {
    return new aclTensorList(tensors, count);
}
aclScalarList* aclCreateScalarList(const aclScalar* const* scalars, uint64_t count) {
    return new aclScalarList(scalars, count);
}

aclnnStatus aclDestroyTensor(const aclTensor* tensor) { return Destroy(__func__, tensor); }
aclnnStatus aclDestroyScalar(const aclScalar* scalar) { return Destroy(__func__, scalar); }
aclnnStatus aclDestroyIntArray(const aclIntArray* array) { return Destroy(__func__, array); }
aclnnStatus aclDestroyFloatArray(const aclFloatArray* array) { return Destroy(__func__, array); }
aclnnStatus aclDestroyBoolArray(const aclBoolArray* array) { return Destroy(__func__, array); }
aclnnStatus aclDestroyTensorList(const aclTensorList* list) { return DestroyWithItems(__func__, list); }
aclnnStatus aclDestroyScalarList(const aclScalarList* list) { return DestroyWithItems(__func__, list); }

aclnnStatus aclGetViewShape(const aclTensor* tensor, int64_t** dims, uint64_t* rank) {
    if (tensor == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    return CopyOut(&tensor->GetViewShape()[0], tensor->GetViewShape().GetDimNum(), dims, rank);
}
aclnnStatus aclGetStorageShape(const aclTensor* tensor, int64_t** dims, uint64_t* rank) {
    if (tensor == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    return CopyOut(&tensor->GetStorageShape()[0], tensor->GetStorageShape().GetDimNum(), dims, rank);
}
aclnnStatus aclGetViewStrides(const aclTensor* tensor, int64_t** strides, uint64_t* rank) {
    if (tensor == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    return CopyOut(tensor->GetViewStrides().data(), tensor->GetViewStrides().size(), strides, rank);
}
aclnnStatus aclGetViewOffset(const aclTensor* tensor, int64_t* offset) {
    return tensor ? Give(tensor->GetViewOffset(), offset) : ACLNN_ERR_PARAM_NULLPTR;
}
aclnnStatus aclGetFormat(const aclTensor* tensor, aclFormat* format) {
    if (tensor == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    const op::Format own = tensor->GetViewFormat();
    return Give(own < ge::FORMAT_END ? static_cast<aclFormat>(own) : ACL_FORMAT_UNDEFINED, format);
}
aclnnStatus aclGetDataType(const aclTensor* tensor, aclDataType* dtype) {
    if (tensor == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    const op::DataType own = tensor->GetDataType();
    return Give(own == ge::DT_UNDEFINED ? ACL_DT_UNDEFINED : static_cast<aclDataType>(own), dtype);
}
aclnnStatus aclGetRawTensorAddr(const aclTensor* tensor, void** address) {
    return tensor ? Give(tensor->GetStorageAddr(), address) : ACLNN_ERR_PARAM_NULLPTR;
}
aclnnStatus aclSetRawTensorAddr(aclTensor* tensor, void* address) {
    if (tensor == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    tensor->SetStorageAddr(address);
    return OK;
}
aclnnStatus aclGetIntArraySize(const aclIntArray* array, uint64_t* count) {
    return array ? Give(array->Size(), count) : ACLNN_ERR_PARAM_NULLPTR;
}
aclnnStatus aclGetFloatArraySize(const aclFloatArray* array, uint64_t* count) {
    return array ? Give(array->Size(), count) : ACLNN_ERR_PARAM_NULLPTR;
}
aclnnStatus aclGetBoolArraySize(const aclBoolArray* array, uint64_t* count) {
    return array ? Give(array->Size(), count) : ACLNN_ERR_PARAM_NULLPTR;
}
aclnnStatus aclGetTensorListSize(const aclTensorList* list, uint64_t* count) {
    return list ? Give(list->Size(), count) : ACLNN_ERR_PARAM_NULLPTR;
}
aclnnStatus aclGetScalarListSize(const aclScalarList* list, uint64_t* count) {
    return list ? Give(list->Size(), count) : ACLNN_ERR_PARAM_NULLPTR;
}
