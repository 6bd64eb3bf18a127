// The chip's resources, by section and key. All of it is inline, because callers are built with either C++ ABI.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "opsbuild_emu/device.h"
#include "opsbuild_emu/platform_settings.h"
#include "opsbuild_emu/spec/archs.h"
#include "platform/platform_info_def.h"

namespace fe {

enum class LocalMemType { L0_A = 0, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };

// A default-constructed one describes the current chip. A section that is set replaces the chip's.
class PlatFormInfos {
public:
    PlatFormInfos() = default;
    explicit PlatFormInfos(const opsbuild::emu::Chip& chip) : chip_(&chip) {}

    // From here on it knows only what it is told.
    bool Init() {
        settings_ = std::make_shared<opsbuild::emu::PlatformSettings>(true);
        return true;
    }
    const opsbuild::emu::Chip& Chip() const { return chip_ != nullptr ? *chip_ : opsbuild::emu::CurrentChip(); }

    uint32_t GetCoreNum() const { return coreNum_ != 0 || IsSet("SoCInfo") ? coreNum_ : Chip().vectorCores; }
    uint32_t GetCoreNumWithLock() const { return GetCoreNum(); }
    uint32_t GetCoreNumByType(const std::string& type) const {
        const bool isVector = type == "VectorCore" || type == "AIV" || type == "MIX_AIV" || type == "MIX_VECTOR_CORE";
        return isVector ? NumberOr("SoCInfo", "vector_core_cnt", Chip().vectorCores)
                        : NumberOr("SoCInfo", "ai_core_cnt", Chip().cubeCores);
    }
    void SetCoreNum(uint32_t count) { coreNum_ = count; }
    void SetCoreNumByCoreType(const std::string& type) { coreNum_ = GetCoreNumByType(type); }

    void GetLocalMemSize(const LocalMemType& type, uint64_t& size) const {
        const opsbuild::emu::Chip& chip = Chip();
        const uint64_t sizes[] = {
            NumberOr("AICoreSpec", "l0_a_size", chip.l0aBytes),  NumberOr("AICoreSpec", "l0_b_size", chip.l0bBytes),
            NumberOr("AICoreSpec", "l0_c_size", chip.l0cBytes),  NumberOr("AICoreSpec", "l1_size", chip.l1Bytes),
            NumberOr("SoCInfo", "l2_size", chip.l2Bytes),        NumberOr("AICoreSpec", "ub_size", chip.ubBytes),
            NumberOr("SoCInfo", "memory_size", chip.globalBytes)};
        size = type < LocalMemType::RESERVED ? sizes[static_cast<int>(type)] : 0;
    }

    // Nominal bytes per cycle, for tilings that weigh one memory against the other. The emulator has no timing.
    void GetLocalMemBw(const LocalMemType& type, uint64_t& bandwidth) const {
        bandwidth = 0;
        if (type == LocalMemType::L2) bandwidth = NumberOr("AICoreMemoryRates", "l2_rate", 110);
        if (type == LocalMemType::HBM) bandwidth = NumberOr("AICoreMemoryRates", "ddr_rate", 32);
    }

    const char* ShortSocVersion() const { return TextOr("version", "Short_SoC_version", Chip().shortName); }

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
        if (IsSet(section.c_str())) return settings_->Read(section.c_str(), values);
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
    void SetPlatformRes(const std::string& section, const std::map<Text, Text>& values) {
        if (settings_ == nullptr) settings_ = std::make_shared<opsbuild::emu::PlatformSettings>(false);
        settings_->Write(section.c_str(), values);
    }
    template <typename Text = std::string>
    void SetPlatformResWithLock(const std::string& section, const std::map<Text, Text>& values) {
        SetPlatformRes(section, values);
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

    // The emulator's own. Where a section is set, a key that it lacks gives "" or 0.
    bool IsSet(const char* section) const { return settings_ != nullptr && settings_->Covers(section); }
    const char* TextOr(const char* section, const char* key, const char* ofChip) const {
        return IsSet(section) ? settings_->Find(section, key) : ofChip;
    }
    template <typename Number>
    Number NumberOr(const char* section, const char* key, Number ofChip) const {
        return IsSet(section) ? static_cast<Number>(std::atoll(settings_->Find(section, key))) : ofChip;
    }

private:
    const opsbuild::emu::Chip* chip_ = nullptr;
    std::shared_ptr<opsbuild::emu::PlatformSettings> settings_;  // Copies share it, as on CANN.
    uint32_t coreNum_ = 0;
};

class OptionalInfos {
public:
    bool Init() { return true; }
    std::string GetSocVersion() const {
        return soc_.GetLength() != 0 ? soc_.GetString() : opsbuild::emu::CurrentChip().name;
    }
    void SetSocVersion(const std::string& soc) { soc_ = soc.c_str(); }
    void SetSocVersionWithLock(const std::string& soc) { SetSocVersion(soc); }
    uint32_t GetAICoreNum() const { return cores_ != 0 ? cores_ : opsbuild::emu::CurrentChip().cubeCores; }
    void SetAICoreNum(uint32_t cores) { cores_ = cores; }

private:
    ge::AscendString soc_;
    uint32_t cores_ = 0;
};

}  // namespace fe
