// The chip's resources, by section and key. All of it is inline, because callers are built with either C++ ABI.
#pragma once

#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "opsbuild_emu/device.h"
#include "opsbuild_emu/spec/archs.h"
#include "platform/platform_info_def.h"

namespace fe {

enum class LocalMemType { L0_A = 0, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

// A default-constructed one describes the current chip.
class PlatFormInfos {
public:
    PlatFormInfos() = default;
    explicit PlatFormInfos(const opsbuild::emu::Chip& chip) : chip_(&chip) {}

    bool Init() { return true; }
    const opsbuild::emu::Chip& Chip() const { return chip_ != nullptr ? *chip_ : opsbuild::emu::CurrentChip(); }

    uint32_t GetCoreNum() const { return coreNum_ != 0 ? coreNum_ : Chip().vectorCores; }
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
    uint32_t GetCoreNumByType(const std::string& type) const {
        return type == "VectorCore" || type == "MIX_VECTOR_CORE" ? Chip().vectorCores : Chip().cubeCores;
    }
    void SetCoreNum(uint32_t count) { coreNum_ = count; }
    void SetCoreNumByCoreType(const std::string& type) { coreNum_ = GetCoreNumByType(type); }

    void GetLocalMemSize(const LocalMemType& type, uint64_t& size) const {
        const opsbuild::emu::Chip& chip = Chip();
        const uint64_t sizes[] = {chip.l0aBytes, chip.l0bBytes, chip.l0cBytes,   chip.l1Bytes,
                                  chip.l2Bytes,  chip.ubBytes,  chip.globalBytes};
        size = type < LocalMemType::RESERVED ? sizes[static_cast<int>(type)] : 0;
    }

    // Nominal bytes per cycle, for tilings that weigh one memory against the other. The emulator has no timing.
    void GetLocalMemBw(const LocalMemType& type, uint64_t& bandwidth) const {
        bandwidth = type == LocalMemType::L2 ? 110 : type == LocalMemType::HBM ? 32 : 0;
    }

    const char* ShortSocVersion() const { return Chip().shortName; }

    // Templates, so that only their callers pay for compiling them.
    template <typename Text>
    bool GetPlatformRes(const std::string& section, const std::string& key, Text& value) const {
        std::map<Text, Text> values;
        if (!GetPlatformRes(section, values) || values.count(key) == 0) return false;
        value = values[key];
        return true;
    }

    template <typename Text>
    bool GetPlatformRes(const std::string& section, std::map<Text, Text>& values) const {
        const opsbuild::emu::Chip& chip = Chip();
        const auto text = [](uint64_t number) { return std::to_string(number); };
        if (section == "version") {
            values = {{"SoC_version", chip.name},
                      {"Short_SoC_version", ShortSocVersion()},
                      {"NpuArch", text(chip.arch.number)}};
        } else if (section == "SoCInfo") {
            values = {{"ai_core_cnt", text(chip.cubeCores)},
                      {"cube_core_cnt", text(chip.cubeCores)},
                      {"vector_core_cnt", text(chip.vectorCores)},
                      {"core_type_list", "CubeCore,VectorCore"},
                      {"l2_size", text(chip.l2Bytes)},
                      {"memory_size", text(chip.globalBytes)}};
        } else if (section == "AICoreSpec" || section == "VectorCoreSpec") {
            values = {{"ub_size", text(chip.ubBytes)},
                      {"l1_size", text(chip.l1Bytes)},
                      {"l0_a_size", text(chip.l0aBytes)},
                      {"l0_b_size", text(chip.l0bBytes)},
                      {"l0_c_size", text(chip.l0cBytes)},
                      {"bt_size", text(chip.biasBytes)},
                      {"fb0_size", text(chip.fixpipeBytes)},
                      {"ubblock_size", "32"},
                      {"vec_calc_size", "128"},
                      {"cube_m_size", "16"},
                      {"cube_n_size", "16"},
                      {"cube_k_size", "16"}};
            if (chip.arch.vectorRegisterBytes != 0) values["vector_reg_width"] = text(chip.arch.vectorRegisterBytes);
        } else if (section == "AICoreintrinsicDtypeMap") {
            // Tiling functions ask whether the chip has a path at all. The lists name its common dtypes.
            values = {{"Intrinsic_mmad", "f162f32,bf162f32,f322f32,s8"},
                      {"Intrinsic_fix_pipe_l0c2out", "f32,s32,f322f16,f322bf16"},
                      {"Intrinsic_data_move_out2l1_nd2nz", "s8,f16,bf16,f32"},
                      {"Intrinsic_data_move_l12bt", "f16,f32,s32"}};
            if (chip.arch.copiesL1ToUb) values["Intrinsic_data_move_l12ub"] = "s8,f16,bf16,f32";
        } else {
            return false;
        }
        return true;
    }

    template <typename Text>
    bool GetPlatformResWithLock(const std::string& section, const std::string& key, Text& value) const {
        return GetPlatformRes(section, key, value);
    }
    template <typename Text>
    bool GetPlatformResWithLock(const std::string& section, std::map<Text, Text>& values) const {
        return GetPlatformRes(section, values);
    }

    template <typename Text = std::string>
    std::map<Text, std::vector<Text>> GetAICoreIntrinsicDtype() const {
        std::map<Text, Text> lists;
        GetPlatformRes("AICoreintrinsicDtypeMap", lists);
        std::map<Text, std::vector<Text>> dtypes;
        for (const auto& list : lists) {
            for (size_t start = 0, end = 0; end != Text::npos; start = end + 1) {
                end = list.second.find(',', start);
                dtypes[list.first].push_back(list.second.substr(start, end - start));
            }
        }
        return dtypes;
    }

private:
    const opsbuild::emu::Chip* chip_ = nullptr;
    uint32_t coreNum_ = 0;
};

class OptionalInfos {
public:
    bool Init() { return true; }
    std::string GetSocVersion() const { return opsbuild::emu::CurrentChip().name; }
    uint32_t GetAICoreNum() const { return opsbuild::emu::CurrentChip().cubeCores; }
};

}  // namespace fe
