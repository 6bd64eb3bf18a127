// The runtime below ACL, as far as operators and kernel programs call it.
#pragma once

#include "acl/acl.h"

using rtError_t = aclError;
using rtStream_t = aclrtStream;
using rtEvent_t = aclrtEvent;
using rtContext_t = aclrtContext;
constexpr rtError_t RT_ERROR_NONE = ACL_SUCCESS;

using rtSysParamOpt = aclSysParamOpt;
constexpr rtSysParamOpt SYS_OPT_DETERMINISTIC = ACL_OPT_DETERMINISTIC;

enum rtFloatOverflowMode_t { RT_OVERFLOW_MODE_SATURATION, RT_OVERFLOW_MODE_INFNAN, RT_OVERFLOW_MODE_UNDEF };

// Programs declare these for themselves too, so the library has them.
#pragma GCC visibility push(default)
extern "C" {

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes);
rtError_t rtGetAiCoreCount(uint32_t* count);
rtError_t rtGetSocVersion(char* text, uint32_t capacity);
// A value of fe::PlatFormInfos::GetPlatformRes.
rtError_t rtGetSocSpec(const char* section, const char* key, char* text, uint32_t capacity);
rtError_t rtGetDevice(int32_t* device);
rtError_t rtGetVisibleDeviceIdByLogicDeviceId(int32_t device, int32_t* visible);
rtError_t rtStreamSynchronize(rtStream_t stream);
rtError_t rtCtxGetSysParamOpt(rtSysParamOpt option, int64_t* value);

}  // extern "C"
#pragma GCC visibility pop
