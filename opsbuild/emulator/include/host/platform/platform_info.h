// Looking a chip up outside a tiling function. Functions return 0 on success.
#pragma once

#include <array>
#include <unordered_set>

#include "platform/platform_info_def.h"
#include "platform/platform_infos_def.h"

namespace fe {

class OPSBUILD_EMU_API PlatformInfoManager {
public:
    static PlatformInfoManager& Instance() {
        static PlatformInfoManager manager;
        return manager;
    }
    static PlatformInfoManager& GeInstance() {
        static PlatformInfoManager manager;
        return manager;
    }

    uint32_t InitializePlatformInfo() { return 0; }
    uint32_t Finalize() { return 0; }
    // Chooses the chip of the functions that take none.
    void SetOptionalCompilationInfo(const OptionalInfos& chosen) { chosen_ = chosen; }
    void SetOptionalCompilationInfo(const OptionalInfo& chosen) { chosen_.SetSocVersion(chosen.soc_version); }

    uint32_t GetPlatformInfos(const std::string& socVersion, PlatFormInfos& platform, OptionalInfos&) {
        const opsbuild::emu::Chip* chip = opsbuild::emu::FindChip(socVersion.c_str());
        if (chip == nullptr) return kFailed;
        platform = PlatFormInfos(*chip);
        return 0;
    }

    uint32_t GetPlatformInfo(const std::string& socVersion, PlatformInfo& platform, OptionalInfo& optional) {
        const opsbuild::emu::Chip* chip = opsbuild::emu::FindChip(socVersion.c_str());
        if (chip == nullptr) return kFailed;
        platform.str_info.short_soc_version = PlatFormInfos(*chip).ShortSocVersion();
        platform.soc_info.ai_core_cnt = optional.ai_core_num = chip->cubeCores;
        platform.soc_info.vector_core_cnt = chip->vectorCores;
        platform.soc_info.memory_size = chip->globalBytes;
        platform.soc_info.l2_size = chip->l2Bytes;
        platform.ai_core_spec.l0_a_size = chip->l0aBytes;
        platform.ai_core_spec.l0_b_size = chip->l0bBytes;
        platform.ai_core_spec.l0_c_size = chip->l0cBytes;
        platform.ai_core_spec.l1_size = chip->l1Bytes;
        platform.ai_core_spec.ub_size = chip->ubBytes;
        platform.ai_core_spec.ubblock_size = 32;
        optional.soc_version = chip->name;
        return 0;
    }

    uint32_t GetPlatformInfoWithOutSocVersion(PlatFormInfos& platform, OptionalInfos& optional) {
        optional = chosen_;
        return GetPlatformInfos(chosen_.GetSocVersion(), platform, optional);
    }
    uint32_t GetPlatformInfoWithOutSocVersion(PlatformInfo& platform, OptionalInfo& optional) {
        return GetPlatformInfo(chosen_.GetSocVersion(), platform, optional);
    }
    uint32_t InitRuntimePlatformInfos(const std::string& socVersion) {
        return opsbuild::emu::FindChip(socVersion.c_str()) != nullptr ? 0U : uint32_t{kFailed};
    }
    uint32_t GetPlatformInstanceByDevice(uint32_t device, PlatFormInfos& platform) {
        return GetRuntimePlatformInfosByDevice(device, platform);
    }
    // Every one is a copy, whatever the last argument asks for.
    uint32_t GetRuntimePlatformInfosByDevice(uint32_t device, PlatFormInfos& platform, bool = false) {
        platform = PlatFormInfos();
        return device == 0 ? 0U : uint32_t{kFailed};
    }

private:
    enum : uint32_t { kFailed = 0xFFFFFFFF };

    OptionalInfos chosen_;
};

}  // namespace fe
