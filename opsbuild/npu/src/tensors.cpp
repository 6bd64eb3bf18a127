// Making tensors, and their storage formats.
#include <ATen/EmptyTensor.h>

#include "backend.h"

namespace opsbuild::npu {
namespace {

torch_npu::NPUStorageDesc* DescriptionOf(const at::Tensor& tensor) {
    torch_npu::utils::torch_check_npu(tensor);
    auto* const storage = dynamic_cast<torch_npu::NPUStorageImpl*>(tensor.storage().unsafeGetStorageImpl());
    return storage != nullptr ? &storage->npu_desc_ : nullptr;
}

aclFormat UsualFormat(int64_t dimensions) {
    return dimensions == 4 ? ACL_FORMAT_NCHW : dimensions == 5 ? ACL_FORMAT_NCDHW : ACL_FORMAT_ND;
}

void Describe(const at::Tensor& tensor, aclFormat format) {
    torch_npu::NPUStorageDesc* const description = DescriptionOf(tensor);
    if (description == nullptr) return;
    description->storage_sizes_ = description->base_sizes_ = tensor.sizes();
    description->base_strides_ = tensor.strides();
    description->npu_format_ = description->origin_format_ = format;
    description->data_type_ = tensor.dtype();
}

at::Tensor TensorOver(c10::Storage storage, caffe2::TypeMeta type) {
    return at::detail::make_tensor<c10::TensorImpl>(std::move(storage), c10::DispatchKey::PrivateUse1, type);
}

aclFormat PlainFormat(int64_t format, int64_t dimensions) {
    if (format == ACL_FORMAT_UNDEFINED) return UsualFormat(dimensions);
    for (const aclFormat plain : {ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_ND, ACL_FORMAT_NCDHW}) {
        if (format == plain) return plain;
    }
    Lacks(
        c10::str("torch_npu's private storage format ", format, format == ACL_FORMAT_FRACTAL_NZ ? " (FRACTAL_NZ)" : ""),
        "Keep the tensor in format 2 (ND), or run this on a device.");
}

}  // namespace

at::Tensor Empty(c10::IntArrayRef sizes, c10::IntArrayRef strides, at::ScalarType type) {
    at::detail::check_size_nonnegative(sizes);
    const size_t bytes = at::detail::computeStorageNbytes(sizes, strides, c10::elementSize(type));
    const at::Tensor tensor = TensorOver(NewStorage(bytes), c10::scalarTypeToTypeMeta(type));
    tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides);
    Describe(tensor, UsualFormat(tensor.dim()));
    return tensor;
}

void Reshape(const at::Tensor& tensor, c10::IntArrayRef sizes, c10::IntArrayRef strides, int64_t offset) {
    at::detail::check_size_nonnegative(sizes);
    const size_t bytes = at::detail::computeStorageNbytes(sizes, strides, tensor.itemsize(), offset);
    const bool grows = bytes > tensor.storage().nbytes();
    if (grows) ResizeStorage(tensor.storage(), bytes);
    tensor.unsafeGetTensorImpl()->set_sizes_and_strides(sizes, strides, offset);
    const torch_npu::NPUStorageDesc* const description = DescriptionOf(tensor);
    const bool isBare = description != nullptr && description->data_type_ == caffe2::TypeMeta();
    if (grows || isBare) Describe(tensor, UsualFormat(tensor.dim()));
}

}  // namespace opsbuild::npu

namespace at_npu::native {

using namespace opsbuild::npu;

int64_t get_npu_format(const at::Tensor& tensor) {
    const torch_npu::NPUStorageDesc* const description = DescriptionOf(tensor);
    return description != nullptr ? description->npu_format_ : UsualFormat(tensor.dim());
}

std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor) {
    const torch_npu::NPUStorageDesc* const description = DescriptionOf(tensor);
    return (description != nullptr ? c10::IntArrayRef(description->storage_sizes_) : tensor.sizes()).vec();
}

at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format) {
    if (get_npu_format(tensor) == format) return tensor;
    const aclFormat plain = PlainFormat(format, tensor.dim());
    const at::Tensor copy = tensor.clone(c10::MemoryFormat::Contiguous);
    Describe(copy, plain);
    return copy;
}

at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format, bool) {
    RequireDevice(options.device());
    const aclFormat plain = PlainFormat(format, sizes.size());
    const at::Tensor tensor = Empty(sizes, c10::contiguous_strides(sizes), options.dtype().toScalarType());
    Describe(tensor, plain);
    return tensor;
}

at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides, int64_t offset,
                     const std::function<void(void*)>& deleter, const at::TensorOptions& options,
                     std::optional<c10::Device> device) {
    RequireDevice(device.value_or(options.device_opt().value_or(kDevice)));
    const size_t bytes = at::detail::computeStorageNbytes(sizes, strides, options.dtype().itemsize(), offset);
    c10::DataPtr owner = c10::InefficientStdFunctionContext::makeDataPtr(data, deleter, kDevice);
    const at::Tensor tensor = TensorOver(NewStorage(bytes, std::move(owner)), options.dtype());
    Reshape(tensor, sizes, strides, offset);
    return tensor;
}

}  // namespace at_npu::native
