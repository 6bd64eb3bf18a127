// What tiling code asks about the chip.
#pragma once

#include <csignal>
#include <cstdint>
#include <cstdio>
#include <mutex>

#include "platform/platform_infos_def.h"
#include "platform/soc_spec.h"

// Kernels have a macro of this name too.
#if !defined(ASCENDC_ASSERT) && !defined(__CCE_AICORE__)
#define ASCENDC_ASSERT(condition, report) \
    do {                                  \
        if (!(condition)) {               \
            report;                       \
            raise(SIGABRT);               \
        }                                 \
    } while (false)
#endif

namespace platform_ascendc {

enum class CoreMemType { L0_A = 0, L0_B, L0_C, L1, L2, UB, HBM, FB, BT, RESERVED };

enum class SocVersion {
    ASCEND910 = 0,
    ASCEND910B,
    ASCEND310P,
    ASCEND310B,
    ASCEND950,
    ASCEND910_55,
    ASCEND910_95 = ASCEND950,
    AS31XM1,
    ASCEND031,
    ASCEND035,
    ASCEND310,
    ASCEND610,
    ASCEND610Lite,
    ASCEND910_93,
    BS9SX1A,
    BS9SX2A,
    HI3796CV300CS,
    HI3796CV300ES,
    MC61AM21A,
    MC62,
    MC62CM12A = MC62,
    SD3403,
    KIRINX90,
    KIRIN9030,
    MC32DM11A,
    ASCEND350,
    RESERVED_VERSION = 99999
};

enum class ReservedSize { RESERVED_SIZE_8K, RESERVED_SIZE_16K, RESERVED_SIZE_32K };

class PlatformAscendC {
public:
    explicit PlatformAscendC(fe::PlatFormInfos* platform) : platform_(platform) {}

    uint32_t GetCoreNum() const { return Platform().GetCoreNum(); }
    uint32_t GetCoreNumAic() const { return Cores("cube_core_cnt", Platform().Chip().cubeCores); }
    uint32_t GetCoreNumAiv() const { return Cores("vector_core_cnt", Platform().Chip().vectorCores); }
    // Only the 310P has vector cores beside its AI Cores.
    uint32_t GetCoreNumVector() const {
        return GetSocVersion() == SocVersion::ASCEND310P ? Platform().GetCoreNumByType("VectorCore") : 0;
    }

    SocVersion GetSocVersion() const {
        static const struct {
            const char* name;
            SocVersion version;
        } names[] = {
            {"Ascend910B", SocVersion::ASCEND910B},
            {"Ascend910_93", SocVersion::ASCEND910B},  // So it reports itself.
            {"Ascend950", SocVersion::ASCEND950},
            {"Ascend350", SocVersion::ASCEND350},
            {"Ascend910", SocVersion::ASCEND910},
            {"Ascend310", SocVersion::ASCEND310},
            {"Ascend310P", SocVersion::ASCEND310P},
            {"Ascend310B", SocVersion::ASCEND310B},
            {"Ascend610", SocVersion::ASCEND610},
            {"Ascend031", SocVersion::ASCEND031},
            {"Ascend035", SocVersion::ASCEND035},
            {"AS31XM1", SocVersion::AS31XM1},
            {"BS9SX1A", SocVersion::BS9SX1A},
            {"BS9SX2A", SocVersion::BS9SX2A},
            {"Hi3796CV300CS", SocVersion::HI3796CV300CS},
            {"Hi3796CV300ES", SocVersion::HI3796CV300ES},
            {"MC61AM21A", SocVersion::MC61AM21A},
            {"MC62", SocVersion::MC62},
            {"MC32DM11A", SocVersion::MC32DM11A},
            {"SD3403", SocVersion::SD3403},
            {"KirinX90", SocVersion::KIRINX90},
            {"Kirin9030", SocVersion::KIRIN9030},
            {"Ascend610Lite", SocVersion::ASCEND610Lite},
        };
        const char* const soc = Platform().ShortSocVersion();
        for (const auto& known : names) {
            if (std::strcmp(known.name, soc) == 0) return known.version;
        }
        return SocVersion::RESERVED_VERSION;
    }
    NpuArch GetCurNpuArch() const {
        const auto number = Platform().NumberOr<int64_t>("version", "NpuArch", Platform().Chip().arch.number);
        return number > 0 ? static_cast<NpuArch>(number) : NpuArch::DAV_RESV;
    }
    uint32_t GetVecRegLen() const {
        return Platform().NumberOr("AICoreSpec", "vector_reg_width", Platform().Chip().arch.vectorRegisterBytes);
    }

    // The emulator's own. It asks for the architecture, since a test's platform seldom has a register's width.
    bool HasVectorRegisters() const {
        for (const opsbuild::emu::Arch& emulated : opsbuild::emu::kArchs) {
            if (emulated.number == static_cast<int>(GetCurNpuArch())) return emulated.vectorRegisterBytes != 0;
        }
        return GetVecRegLen() != 0;
    }

    uint32_t GetLibApiWorkSpaceSize() const {
        const NpuArch arch = GetCurNpuArch();
        for (const opsbuild::emu::Arch& emulated : opsbuild::emu::kArchs) {
            if (emulated.number == static_cast<int>(arch)) return opsbuild::emu::kSystemWorkspaceBytes;
        }
        return arch == NpuArch::DAV_RESV ? UINT32_MAX : 2 * 1024 * 1024;
    }
    uint32_t GetResCubeGroupWorkSpaceSize() const {
        const opsbuild::emu::Chip* chip = NamedChip();
        return chip != nullptr ? chip->arch.groupWorkspaceBytes : UINT32_MAX;
    }
    uint32_t GetResGroupBarrierWorkSpaceSize() const { return GetResCubeGroupWorkSpaceSize(); }

    // The blocks that a mixed kernel needs for `slices` vector cores, or 0 if the chip has too few.
    uint32_t CalcTschNumBlocks(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
        if (cubeCores == 0 || vectorCores < cubeCores) return slices;
        const uint32_t perBlock = vectorCores / cubeCores;
        const uint32_t blocks = (slices + perBlock - 1) / perBlock;
        return perBlock == 2 && blocks > cubeCores ? 0 : blocks;
    }
    uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubeCores, uint32_t vectorCores) const {
        return CalcTschNumBlocks(slices, cubeCores, vectorCores);
    }

    void GetCoreMemSize(const CoreMemType& type, uint64_t& size) const {
        Platform().GetLocalMemSize(static_cast<fe::LocalMemType>(type), size);
        if (type == CoreMemType::FB)
            size = Platform().NumberOr("AICoreSpec", "fb0_size", Platform().Chip().fixpipeBytes);
        if (type == CoreMemType::BT) size = Platform().NumberOr("AICoreSpec", "bt_size", Platform().Chip().biasBytes);
        const opsbuild::emu::Chip* chip = type == CoreMemType::UB || type == CoreMemType::L1 ? NamedChip() : nullptr;
        if (chip != nullptr) size -= chip->arch.cubeMessageBytes;
        if (type == CoreMemType::UB) size -= reservedBytes_;
    }
    void GetCoreMemBw(const CoreMemType& type, uint64_t& bandwidth) const {
        Platform().GetLocalMemBw(static_cast<fe::LocalMemType>(type), bandwidth);
    }
    void ReserveLocalMemory(ReservedSize size) { reservedBytes_ = 8192U << static_cast<int>(size); }

private:
    // A platform whose cores are not split in two kinds has one count for both.
    uint32_t Cores(const char* key, uint32_t ofChip) const {
        const char* const split = "CubeCore,VectorCore";
        const bool isSplit = std::strcmp(Platform().TextOr("SoCInfo", "core_type_list", split), split) == 0;
        return Platform().NumberOr("SoCInfo", isSplit ? key : "ai_core_cnt", ofChip);
    }
    // Null if a test has named a SoC that is not emulated, or has spelled it otherwise.
    const opsbuild::emu::Chip* NamedChip() const {
        if (!Platform().IsSet("version")) return &Platform().Chip();
        const bool isKnown = GetSocVersion() != SocVersion::RESERVED_VERSION;
        return isKnown ? opsbuild::emu::FindChip(Platform().ShortSocVersion()) : nullptr;
    }
    const fe::PlatFormInfos& Platform() const {
        if (platform_ == nullptr) {
            opsbuild::emu::ReportHostError("null-platform", "PlatformAscendC was made from a null pointer",
                                           "Pass the tiling context's GetPlatformInfo().");
            raise(SIGABRT);
        }
        return *platform_;
    }

    fe::PlatFormInfos* platform_;
    uint32_t reservedBytes_ = 0;
};

// For kernel programs, which have no tiling context. The first call that succeeds settles the chip.
class PlatformAscendCManager {
public:
    static PlatformAscendC* GetInstance(const char* socVersion = nullptr) {
        const opsbuild::emu::Chip* chip =
            socVersion == nullptr ? &opsbuild::emu::CurrentChip() : opsbuild::emu::FindChip(socVersion);
        if (chip == nullptr) {
            std::fprintf(stderr, "opsbuild: the emulator does not model the chip '%s'\n", socVersion);
            return nullptr;
        }
        static fe::PlatFormInfos platform(*chip);
        static PlatformAscendC instance(&platform);
        return &instance;
    }
};

}  // namespace platform_ascendc
