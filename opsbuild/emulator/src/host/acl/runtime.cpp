// The runtime below ACL, and the questions that both answer about the device.
#include "host/acl/state.h"
#include "platform/platform_infos_def.h"
#include "runtime/rt_external.h"

using namespace opsbuild::emu;
using namespace opsbuild::emu::acl;

namespace {

// Cores signal each other without it, but kernels take its address as they do any in global memory.
constexpr uint32_t kSyncBytes = 32;

aclError CopyText(const char* api, const std::string& value, char* text, uint32_t capacity) {
    if (value.size() >= capacity) return Fail(ACL_ERROR_RT_PARAM_INVALID, "%s: %u bytes are too few", api, capacity);
    std::memcpy(text, value.c_str(), value.size() + 1);
    return ACL_SUCCESS;
}

}  // namespace

aclError aclrtGetHardwareSyncAddr(void** address) {
    ACL_NEED_POINTER(address);
    ACL_TRY(NeedContext(__func__));
    static void* const block = AllocateGlobal(kSyncBytes);
    *address = block;
    return ACL_SUCCESS;
}

aclError aclGetDeviceCapability(uint32_t device, aclDeviceInfo what, int64_t* value) {
    if (what < ACL_DEVICE_INFO_AI_CORE_NUM || what > ACL_DEVICE_INFO_L2_SIZE) {
        return Fail(ACL_ERROR_INVALID_PARAM, "aclGetDeviceCapability: unknown kind %d", what);
    }
    const aclrtDevAttr attributes[] = {ACL_DEV_ATTR_AICORE_CORE_NUM, ACL_DEV_ATTR_VECTOR_CORE_NUM,
                                       ACL_DEV_ATTR_L2_CACHE_SIZE};
    return aclrtGetDeviceInfo(device, attributes[what], value);
}

aclError aclrtGetStreamResLimit(aclrtStream stream, aclrtDevResLimitType type, uint32_t* value) {
    ACL_TRY(NeedStream(__func__, stream));
    return aclrtGetDeviceResLimit(0, type, value);
}

rtError_t rtGetC2cCtrlAddr(uint64_t* address, uint32_t* bytes) {
    ACL_NEED_POINTER(address);
    ACL_NEED_POINTER(bytes);
    void* block = nullptr;
    ACL_TRY(aclrtGetHardwareSyncAddr(&block));
    *address = reinterpret_cast<uintptr_t>(block);
    *bytes = kSyncBytes;
    return ACL_SUCCESS;
}

rtError_t rtGetAiCoreCount(uint32_t* count) { return aclrtGetDeviceResLimit(0, ACL_RT_DEV_RES_CUBE_CORE, count); }

rtError_t rtGetSocVersion(char* text, uint32_t capacity) {
    ACL_NEED_POINTER(text);
    return CopyText(__func__, CurrentChip().name, text, capacity);
}

rtError_t rtGetSocSpec(const char* section, const char* key, char* text, uint32_t capacity) {
    ACL_NEED_POINTER(section);
    ACL_NEED_POINTER(key);
    ACL_NEED_POINTER(text);
    std::string value;
    if (!fe::PlatFormInfos().GetPlatformRes(section, key, value)) {
        return Fail(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "rtGetSocSpec: %s of %s is not modelled", key, section);
    }
    return CopyText(__func__, value, text, capacity);
}

rtError_t rtGetDevice(int32_t* device) { return aclrtGetDevice(device); }

rtError_t rtGetVisibleDeviceIdByLogicDeviceId(int32_t device, int32_t* visible) {
    ACL_NEED_POINTER(visible);
    if (device != 0) return Fail(ACL_ERROR_RT_INVALID_DEVICEID, "%s: the emulator has only device 0", __func__);
    *visible = 0;
    return ACL_SUCCESS;
}

rtError_t rtStreamSynchronize(rtStream_t stream) { return aclrtSynchronizeStream(stream); }

rtError_t rtCtxGetSysParamOpt(rtSysParamOpt option, int64_t* value) { return aclrtCtxGetSysParamOpt(option, value); }
