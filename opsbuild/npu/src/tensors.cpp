// Making tensors, and their storage formats.
#include <ATen/EmptyTensor.h>

#include "backend.h"
#include "opsbuild_emu/spec/archs.h"

namespace opsbuild::npu {
namespace {

torch_npu::NPUStorageDesc* DescriptionOf(const at::Tensor& tensor) {
    torch_npu::utils::torch_check_npu(tensor);
    auto* const storage = dynamic_cast<torch_npu::NPUStorageImpl*>(tensor.storage().unsafeGetStorageImpl());
    return storage != nullptr ? &storage->npu_desc_ : nullptr;
}

// On such a chip, torch_npu ignores allow_internal_format: a cast always gives FRACTAL_NZ, and nothing else does.
bool HasOnlyAclnn() { return std::string_view(emu::CurrentChip().name).starts_with("Ascend950"); }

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

at::Tensor EmptyBlocks(c10::IntArrayRef sizes, caffe2::TypeMeta type) {
    // With these, a device chooses other blocks or has none.
    if (type.itemsize() > (HasOnlyAclnn() ? 2 : 4))
        Lacks(c10::str("FRACTAL_NZ for ", type, " on ", emu::CurrentChip().name), "Keep the tensor in format 2 (ND).");
    at::detail::check_size_nonnegative(sizes);
    const c10::DimVector blocked = BlockedSizes(sizes, type.itemsize());
    const at::Tensor tensor =
        TensorOver(NewStorage(at::detail::computeStorageNbytesContiguous(blocked, type.itemsize())), type);
    tensor.unsafeGetTensorImpl()->set_sizes_contiguous(sizes);
    Describe(tensor, ACL_FORMAT_ND);
    DescriptionOf(tensor)->npu_format_ = ACL_FORMAT_FRACTAL_NZ;
    DescriptionOf(tensor)->storage_sizes_ = blocked;
    return tensor;
}

// The tensor, or a copy if its storage's description does not say where its elements are.
at::Tensor WithKnownBase(const at::Tensor& tensor) {
    const torch_npu::NPUStorageDesc* const description = DescriptionOf(tensor);
    if (description != nullptr && description->data_type_.itemsize() == tensor.itemsize()) {
        const c10::IntArrayRef sizes = description->base_sizes_;
        const size_t reach =
            at::detail::computeStorageNbytes(tensor.sizes(), tensor.strides(), 1, tensor.storage_offset());
        const auto count = static_cast<size_t>(c10::multiply_integers(sizes));
        if (reach <= count && count * tensor.itemsize() <= tensor.storage().nbytes()) {
            return tensor;
        }
    }
    return tensor.clone(c10::MemoryFormat::Contiguous);
}

aclFormat ChosenFormat(int64_t format, int64_t dimensions, bool keepsFormat) {
    if (format == ACL_FORMAT_UNDEFINED) return UsualFormat(dimensions);
    if (format == ACL_FORMAT_FRACTAL_NZ) {
        if (dimensions < 2) {
            TORCH_WARN_ONCE("as with torch_npu, a tensor that was made with fewer than 2 axes gets ND, not FRACTAL_NZ");
        } else if (!keepsFormat && (!allowsPrivateFormats || HasOnlyAclnn())) {
            TORCH_WARN_ONCE(
                "as with torch_npu, the tensor gets ND, not FRACTAL_NZ, while "
                "torch.npu.config.allow_internal_format is False");
        } else {
            return ACL_FORMAT_FRACTAL_NZ;
        }
        return ACL_FORMAT_ND;
    }
    for (const aclFormat plain : {ACL_FORMAT_NCHW, ACL_FORMAT_NHWC, ACL_FORMAT_ND, ACL_FORMAT_NCDHW}) {
        if (format == plain) return plain;
    }
    Lacks(c10::str("torch_npu's private storage format ", format),
          "Keep the tensor in format 2 (ND) or 29 (FRACTAL_NZ), or run this on a device.");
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

at::Tensor BaseOf(const c10::Storage& storage) {
    const at::Tensor tensor = TensorOver(storage, caffe2::TypeMeta::Make<uint8_t>());
    const torch_npu::NPUStorageDesc* const description = DescriptionOf(tensor);
    TORCH_CHECK(description != nullptr && description->data_type_ != caffe2::TypeMeta(), "no tensor has this storage");
    const at::Tensor base = TensorOver(storage, description->data_type_);
    base.unsafeGetTensorImpl()->set_sizes_and_strides(description->base_sizes_, description->base_strides_);
    return base;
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
    if (format != ACL_FORMAT_FRACTAL_NZ && BlocksOf(tensor.storage()) == nullptr) {
        const aclFormat plain = ChosenFormat(format, tensor.dim(), false);
        const at::Tensor copy = tensor.clone(c10::MemoryFormat::Contiguous);
        Describe(copy, plain);
        return copy;
    }
    // As in torch_npu, the whole storage is converted, and a view stays the same view of it.
    const at::Tensor view = WithKnownBase(HasOnlyAclnn() ? tensor.clone(c10::MemoryFormat::Contiguous) : tensor);
    const c10::DimVector sizes(DescriptionOf(view)->base_sizes_);
    const at::Tensor cast = empty_with_format(sizes, view.options(), format, HasOnlyAclnn());
    if (view.sizes() == cast.sizes() && view.is_contiguous()) return cast.copy_(view);
    return cast.copy_(view.as_strided(sizes, cast.strides(), 0))
        .as_strided(view.sizes(), view.strides(), view.storage_offset());
}

at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                             bool keepsFormat) {
    RequireDevice(options.device());
    const aclFormat chosen = ChosenFormat(format, sizes.size(), keepsFormat);
    if (chosen == ACL_FORMAT_FRACTAL_NZ) return EmptyBlocks(sizes, options.dtype());
    const at::Tensor tensor = Empty(sizes, c10::contiguous_strides(sizes), options.dtype().toScalarType());
    Describe(tensor, chosen);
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
