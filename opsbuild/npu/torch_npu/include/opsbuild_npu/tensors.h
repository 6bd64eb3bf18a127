// Tensors on the device, and their storage formats. Of the private ones, only FRACTAL_NZ exists.
#pragma once

#include <ATen/core/Generator.h>
#include <ATen/core/Tensor.h>
#include <c10/util/strides.h>

#include <functional>
#include <vector>

#include "opsbuild_npu/streams.h"

namespace torch_npu {

// Extensions declare these two again for themselves, and cast a tensor's storage, so the layout is torch_npu's.
struct NPUStorageDesc {
    struct use_byte_size_t {};

    c10::SmallVector<int64_t, 5> base_sizes_, base_strides_, storage_sizes_;
    int64_t base_offset_ = 0;
    use_byte_size_t base_dtype_;
    aclFormat origin_format_ = ACL_FORMAT_ND, npu_format_ = ACL_FORMAT_ND;
    caffe2::TypeMeta data_type_;
};

struct NPUStorageImpl : c10::StorageImpl {
    using c10::StorageImpl::StorageImpl;
    NPUStorageDesc get_npu_desc() const { return npu_desc_; }

    NPUStorageDesc npu_desc_;
};

namespace utils {

inline c10::DeviceType get_npu_device_type() { return c10_npu::kDeviceType; }

inline bool is_npu(const at::Device& device) { return device.type() == get_npu_device_type(); }
inline bool is_npu(const at::Tensor& tensor) { return tensor.is_privateuseone(); }
inline bool is_npu(const at::TensorOptions& options) { return is_npu(options.device()); }

template <typename Placed>
void torch_check_npu(const Placed& placed) {
    TORCH_CHECK(is_npu(placed), "Expected NPU tensor, but it is on another device");
}

inline void maybe_initialize_npu(const at::Device& device) {
    if (is_npu(device)) c10_npu::set_device(device.index());
}
inline void maybe_initialize_npu(const at::TensorOptions& options) { maybe_initialize_npu(options.device()); }

}  // namespace utils
}  // namespace torch_npu

namespace c10_npu::NPUCachingAllocator {

C10_NPU_API c10::Allocator* get();

}  // namespace c10_npu::NPUCachingAllocator

namespace at_npu {
namespace detail {

TORCH_NPU_API const at::Generator& getDefaultNPUGenerator(c10::DeviceIndex index = -1);
TORCH_NPU_API at::Generator createNPUGenerator(c10::DeviceIndex index = -1);

}  // namespace detail

namespace native {

TORCH_NPU_API int64_t get_npu_format(const at::Tensor& tensor);
TORCH_NPU_API std::vector<int64_t> get_npu_storage_sizes(const at::Tensor& tensor);
TORCH_NPU_API at::Tensor npu_format_cast(const at::Tensor& tensor, int64_t format);
TORCH_NPU_API at::Tensor empty_with_format(c10::IntArrayRef sizes, const c10::TensorOptions& options, int64_t format,
                                           bool keepsFormat = false);

// Its other forms follow.
TORCH_NPU_API at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides, int64_t offset,
                                   const std::function<void(void*)>& deleter, const at::TensorOptions& options = {},
                                   std::optional<c10::Device> device = {});

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides,
                            const std::function<void(void*)>& deleter, const at::TensorOptions& options = {},
                            std::optional<c10::Device> device = {}) {
    return from_blob(data, sizes, strides, 0, deleter, options, device);
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides, int64_t offset,
                            const at::TensorOptions& options = {}, std::optional<c10::Device> device = {}) {
    return from_blob(data, sizes, strides, offset, [](void*) {}, options, device);
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, at::IntArrayRef strides,
                            const at::TensorOptions& options = {}) {
    return from_blob(data, sizes, strides, 0, options);
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, std::function<void(void*)> deleter,
                            const at::TensorOptions& options = {}, std::optional<c10::Device> device = {}) {
    return from_blob(data, sizes, c10::contiguous_strides(sizes), 0, deleter, options, device);
}

inline at::Tensor from_blob(void* data, at::IntArrayRef sizes, const at::TensorOptions& options = {}) {
    return from_blob(data, sizes, c10::contiguous_strides(sizes), options);
}

struct OpPreparation {
    static at::Tensor apply_tensor_without_format(c10::IntArrayRef sizes, const c10::TensorOptions& options) {
        return empty_with_format(sizes, options, ACL_FORMAT_ND);
    }
    static at::Tensor apply_tensor_without_format(const at::Tensor& like, c10::IntArrayRef sizes) {
        return apply_tensor_without_format(sizes, like.options());
    }
    static at::Tensor apply_tensor_without_format(const at::Tensor& like) {
        return apply_tensor_without_format(like, like.sizes());
    }
};

}  // namespace native
}  // namespace at_npu
