// The chip that a hand-written aclnn function runs on. Inline, because callers are built with either C++ ABI.
#pragma once

#include <string>

#include "aclnn/aclnn_base.h"
#include "graph/ascend_string.h"
#include "platform/platform_info.h"
#include "platform/soc_spec.h"

namespace op {

enum class SocVersion {
    ASCEND910 = 0,
    ASCEND910B,
    ASCEND910_93,
    ASCEND910_95,
    ASCEND950 = ASCEND910_95,
    ASCEND910E,
    ASCEND310,
    ASCEND310P,
    ASCEND310B,
    ASCEND310C,
    ASCEND610LITE,
    KIRINX90,
    KIRIN9030,
    ASCEND350,
    RESERVED_VERSION = 99999
};

inline ge::AscendString ToString(SocVersion version) {
    static const char* const kNames[] = {"Ascend910", "Ascend910B", "Ascend910_93", "Ascend950",  "Ascend910E",
                                         "Ascend310", "Ascend310P", "Ascend310B",   "Ascend310C", "Ascend610Lite",
                                         "KirinX90",  "Kirin9030",  "Ascend350"};
    return version <= SocVersion::ASCEND350 ? kNames[static_cast<int>(version)] : "unknown";
}

enum class SocSpec { INST_MMAD = 0, RESERVED_SPEC = 99999 };

// clang-format off
enum class SocSpecAbility {
    INST_MMAD_F162F16, INST_MMAD_F162F32, INST_MMAD_H322F32, INST_MMAD_F322F32, INST_MMAD_U32U8U8,
    INST_MMAD_S32S8S8, INST_MMAD_S32U8S8, INST_MMAD_F16F16F16, INST_MMAD_F32F16F16, INST_MMAD_F16F16U2,
    INST_MMAD_U8, INST_MMAD_S8, INST_MMAD_U8S8, INST_MMAD_F16U2
};
// clang-format on

class PlatformInfo {
public:
    bool CheckSupport(SocSpec, SocSpecAbility ability) const {
        using Mmad = SocSpecAbility;
        if (ability == Mmad::INST_MMAD_F162F32 || ability == Mmad::INST_MMAD_F322F32) return true;
        opsbuild::emu::Unsupported("PlatformInfo::CheckSupport", "for this form of Mmad");
    }
    bool Valid() const { return true; }
    SocVersion GetSocVersion() const {
        for (int index = 0; index <= static_cast<int>(SocVersion::ASCEND350); ++index) {
            const SocVersion version = static_cast<SocVersion>(index);
            if (std::strcmp(ToString(version).GetString(), Chip().shortName) == 0) return version;
        }
        return SocVersion::RESERVED_VERSION;
    }
    const std::string& GetSocLongVersion() const {
        static const std::string name = Chip().name;
        return name;
    }
    NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(Chip().arch.number); }
    int32_t GetDeviceId() const { return 0; }
    int64_t GetBlockSize() const { return 32; }
    uint32_t GetCubeCoreNum() const { return Chip().cubeCores; }
    uint32_t GetVectorCoreNum() const { return Chip().vectorCores; }
    bool GetFftsPlusMode() const { return Chip().arch.usesFftsPlus; }
    fe::PlatFormInfos* GetPlatformInfos() const { return &resources_; }

private:
    static const opsbuild::emu::Chip& Chip() { return opsbuild::emu::CurrentChip(); }

    mutable fe::PlatFormInfos resources_;
};

inline const PlatformInfo& GetCurrentPlatformInfo() {
    static const PlatformInfo platform;
    return platform;
}

}  // namespace op
