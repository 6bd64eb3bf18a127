// torch_npu's macros for exporting, checking and logging.
#pragma once

#include <c10/util/Exception.h>

#include <string>

#include "acl/acl.h"

#define C10_NPU_API __attribute__((visibility("default")))
#define C10_NPU_EXPORT C10_NPU_API
#define TORCH_NPU_API C10_NPU_API

// On a declaration, it makes any use fail to compile.
#define OPSBUILD_NPU_LACKS(name) __attribute__((error("opsbuild-unsupported: " name)))

enum class ErrCode {
    SUC,
    PARAM,
    TYPE,
    VALUE,
    PTR,
    INTERNAL,
    MEMORY,
    NOT_SUPPORT,
    NOT_FOUND,
    UNAVAIL,
    SYSCALL,
    TIMEOUT,
    PERMISSION,
    ACL = 100,
    HCCL = 200,
    GE = 300,
    PROF = 400,
};

namespace opsbuild::npu {

// Throws a kernel's fault that is still to be raised, and otherwise a status that is not 0.
C10_NPU_API void Check(int status, const std::string& call);

}  // namespace opsbuild::npu

#define PTA_ERROR(code) ::c10::str(" (error code ", static_cast<int>(code), ")")
#define OPS_ERROR(code) PTA_ERROR(code)
#define NPU_CHECK_ERROR(call, ...) ::opsbuild::npu::Check(call, #call)
#define OPS_CHECK_ERROR(call, ...) NPU_CHECK_ERROR(call)
#define TORCH_NPU_WARN(...) TORCH_WARN(__VA_ARGS__)
#define TORCH_NPU_WARN_ONCE(...) TORCH_WARN_ONCE(__VA_ARGS__)

#define OPSBUILD_NPU_LOG(level, ...) aclAppLog(level, __func__, __FILE__, __LINE__, __VA_ARGS__)
#define ASCEND_LOGE(...) OPSBUILD_NPU_LOG(ACL_ERROR, __VA_ARGS__)
#define ASCEND_LOGW(...) OPSBUILD_NPU_LOG(ACL_WARNING, __VA_ARGS__)
#define ASCEND_LOGI(...) OPSBUILD_NPU_LOG(ACL_INFO, __VA_ARGS__)
#define ASCEND_LOGD(...) OPSBUILD_NPU_LOG(ACL_DEBUG, __VA_ARGS__)
