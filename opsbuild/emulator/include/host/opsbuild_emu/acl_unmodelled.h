// The parts of the runtime that the emulator lacks, and that programs call on paths that may never run. In C++ each
// function compiles with any arguments, and stops the process by name.
#pragma once

#include "acl/acl_base.h"

typedef void *aclrtDrvMemHandle, *aclrtBinHandle, *aclrtFuncHandle, *aclrtArgsHandle, *aclrtParamHandle;
typedef void* aclrtNotify;
typedef struct rtExceptionInfo aclrtExceptionInfo;

// clang-format off
typedef enum { ACL_MEM_ALLOCATION_TYPE_PINNED } aclrtMemAllocationType;
typedef enum { ACL_MEM_HANDLE_TYPE_NONE, ACL_MEM_HANDLE_TYPE_POSIX = 2 } aclrtMemHandleType;
typedef enum {
    ACL_RT_MEM_ALLOC_GRANULARITY_MINIMUM, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED
} aclrtMemGranularityOptions;
typedef enum {
    ACL_RT_OVERFLOW_MODE_SATURATION, ACL_RT_OVERFLOW_MODE_INFNAN, ACL_RT_OVERFLOW_MODE_UNDEF
} aclrtFloatOverflowMode;
typedef enum {
    ACL_RT_BINARY_LOAD_OPT_LAZY_LOAD = 1, ACL_RT_BINARY_LOAD_OPT_MAGIC, ACL_RT_BINARY_LOAD_OPT_CPU_KERNEL_MODE,
    ACL_RT_BINARY_LOAD_OPT_LAZY_MAGIC = ACL_RT_BINARY_LOAD_OPT_MAGIC
} aclrtBinaryLoadOptionType;
typedef union { uint32_t isLazyLoad, magic, rsv[4]; int32_t cpuKernelMode; } aclrtBinaryLoadOptionValue;
typedef struct { aclrtBinaryLoadOptionType type; aclrtBinaryLoadOptionValue value; } aclrtBinaryLoadOption;
typedef struct { aclrtBinaryLoadOption* options; size_t numOpt; } aclrtBinaryLoadOptions;
#define ACL_RT_BINARY_MAGIC_ELF_AICORE 0x43554245U
#define ACL_RT_BINARY_MAGIC_ELF_VECTOR_CORE 0x41415246U
#define ACL_RT_BINARY_MAGIC_ELF_CUBE_CORE 0x41494343U
// clang-format on

#ifdef __cplusplus
extern "C++" {

#include "opsbuild_emu/device.h"

#define OPSBUILD_REFUSED_FUNCTION(Result, name) \
    template <typename... Arguments>            \
    Result name(const Arguments&...) {          \
        ::opsbuild::emu::Unsupported(#name);    \
    }

#define OPSBUILD_LACKS(name) OPSBUILD_REFUSED_FUNCTION(aclError, name)
// clang-format off
// Virtual, shared and registered memory.
OPSBUILD_LACKS(aclrtReserveMemAddress) OPSBUILD_LACKS(aclrtReleaseMemAddress) OPSBUILD_LACKS(aclrtMallocPhysical)
OPSBUILD_LACKS(aclrtFreePhysical) OPSBUILD_LACKS(aclrtMapMem) OPSBUILD_LACKS(aclrtUnmapMem)
OPSBUILD_LACKS(aclrtMemGetAllocationGranularity) OPSBUILD_LACKS(aclrtMemSetAccess)
OPSBUILD_LACKS(aclrtMemExportToShareableHandle) OPSBUILD_LACKS(aclrtMemImportFromShareableHandle)
OPSBUILD_LACKS(aclrtIpcMemGetExportKey) OPSBUILD_LACKS(aclrtIpcMemImportByKey) OPSBUILD_LACKS(aclrtIpcMemClose)
OPSBUILD_LACKS(aclrtHostRegister) OPSBUILD_LACKS(aclrtHostUnregister) OPSBUILD_LACKS(aclrtHostGetDevicePointer)
// Kernels from binaries.
OPSBUILD_LACKS(aclrtBinaryLoadFromFile)
OPSBUILD_LACKS(aclrtBinaryGetFunctionByEntry) OPSBUILD_LACKS(aclrtKernelArgsInit)
OPSBUILD_LACKS(aclrtKernelArgsAppend) OPSBUILD_LACKS(aclrtKernelArgsFinalize) OPSBUILD_LACKS(aclrtLaunchKernel)
OPSBUILD_LACKS(aclrtLaunchKernelV2) OPSBUILD_LACKS(aclrtLaunchKernelWithConfig)
OPSBUILD_LACKS(aclrtLaunchKernelWithHostArgs)
// Graphs that are built by hand, and events between graphs.
OPSBUILD_LACKS(aclmdlRIBuildBegin) OPSBUILD_LACKS(aclmdlRIBindStream) OPSBUILD_LACKS(aclmdlRIEndTask)
OPSBUILD_LACKS(aclmdlRIBuildEnd) OPSBUILD_LACKS(aclmdlRIUnbindStream) OPSBUILD_LACKS(aclmdlRIExecute)
OPSBUILD_LACKS(aclmdlRIAbort) OPSBUILD_LACKS(aclrtRecordEventWithFlag) OPSBUILD_LACKS(aclrtStreamWaitEventWithFlag)
// Other devices, and their signals.
OPSBUILD_LACKS(aclrtDeviceCanAccessPeer) OPSBUILD_LACKS(aclrtDeviceEnablePeerAccess)
OPSBUILD_LACKS(aclrtDeviceDisablePeerAccess) OPSBUILD_LACKS(aclrtCreateNotify) OPSBUILD_LACKS(aclrtDestroyNotify)
OPSBUILD_LACKS(aclrtRecordNotify) OPSBUILD_LACKS(aclrtWaitAndResetNotify) OPSBUILD_LACKS(aclrtValueWrite)
OPSBUILD_LACKS(aclrtValueWait)
// Overflow, limits, time-outs and reports.
OPSBUILD_LACKS(aclrtSetDeviceSatMode) OPSBUILD_LACKS(aclrtGetDeviceSatMode) OPSBUILD_LACKS(aclrtSetStreamOverflowSwitch)
OPSBUILD_LACKS(aclrtGetOverflowStatus) OPSBUILD_LACKS(aclrtResetOverflowStatus) OPSBUILD_LACKS(aclrtSetDeviceResLimit)
OPSBUILD_LACKS(aclrtResetDeviceResLimit) OPSBUILD_LACKS(aclrtSetStreamResLimit) OPSBUILD_LACKS(aclrtResetStreamResLimit)
OPSBUILD_LACKS(aclrtUseStreamResInCurrentThread) OPSBUILD_LACKS(aclrtSetOpWaitTimeout)
OPSBUILD_LACKS(aclrtSetOpExecuteTimeOut) OPSBUILD_LACKS(aclrtSetExceptionInfoCallback)
OPSBUILD_LACKS(aclrtSubscribeReport) OPSBUILD_LACKS(aclrtProcessReport) OPSBUILD_LACKS(aclrtUnSubscribeReport)
// clang-format on
#undef OPSBUILD_LACKS

}  // extern "C++"
#endif
