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
    uint32_t GetCoreNumAic() const { return Chip().cubeCores; }
    uint32_t GetCoreNumAiv() const { return Chip().vectorCores; }
    // Only the 310P has vector cores beside its AI Cores.
    uint32_t GetCoreNumVector() const { return 0; }

    // The 910_93 reports itself as a 910B.
    SocVersion GetSocVersion() const {
        const std::string soc = Chip().shortName;
        if (soc == "Ascend910B" || soc == "Ascend910_93") return SocVersion::ASCEND910B;
        if (soc == "Ascend950") return SocVersion::ASCEND950;
        return soc == "Ascend350" ? SocVersion::ASCEND350 : SocVersion::RESERVED_VERSION;
    }
    NpuArch GetCurNpuArch() const { return static_cast<NpuArch>(Chip().arch.number); }
    uint32_t GetVecRegLen() const { return Chip().arch.vectorRegisterBytes; }

    uint32_t GetLibApiWorkSpaceSize() const { return opsbuild::emu::kSystemWorkspaceBytes; }
    uint32_t GetResCubeGroupWorkSpaceSize() const { return Chip().arch.groupWorkspaceBytes; }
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
        if (type == CoreMemType::FB) size = Chip().fixpipeBytes;
        if (type == CoreMemType::BT) size = Chip().biasBytes;
        if (type == CoreMemType::UB || type == CoreMemType::L1) size -= Chip().arch.cubeMessageBytes;
        if (type == CoreMemType::UB) size -= reservedBytes_;
    }
    void GetCoreMemBw(const CoreMemType& type, uint64_t& bandwidth) const {
        Platform().GetLocalMemBw(static_cast<fe::LocalMemType>(type), bandwidth);
    }
    void ReserveLocalMemory(ReservedSize size) { reservedBytes_ = 8192U << static_cast<int>(size); }

    const opsbuild::emu::Chip& Chip() const { return Platform().Chip(); }

private:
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
