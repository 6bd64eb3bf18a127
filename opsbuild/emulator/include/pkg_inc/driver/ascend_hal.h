// Of the driver, only the copy that AI CPU kernels use when they find it. Its other names do not compile.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef unsigned long long DVdeviceptr;
typedef enum tagDrvError {
    DRV_ERROR_NONE = 0,
    DRV_ERROR_NO_DEVICE = 1,
    DRV_ERROR_INVALID_DEVICE = 2,
    DRV_ERROR_INVALID_VALUE = 3,
    DRV_ERROR_NOT_SUPPORT = 0xfffe
} drvError_t;

#ifdef __cplusplus
extern "C"
#endif
    // Weak as in CANN, and defined nowhere, so a kernel takes its own way unless a test brings one.
    drvError_t
    halSdmaCopy(DVdeviceptr dst, size_t dstSize, DVdeviceptr src, size_t length) __attribute__((weak));
