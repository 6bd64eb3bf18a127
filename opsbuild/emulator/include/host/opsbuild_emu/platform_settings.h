// The resources that a unit test gives a platform. The layout is the same under both C++ ABIs.
#pragma once

#include <map>

#include "graph/ascend_string.h"

namespace opsbuild {
namespace emu {

class PlatformSettings {
public:
    explicit PlatformSettings(bool hidesChip) : hidesChip_(hidesChip) {}

    // Whether the chip has no say in this section.
    bool Covers(const char* section) const { return hidesChip_ || sections_.count(section) != 0; }
    const char* Find(const char* section, const char* key) const {
        const auto keys = sections_.find(section);
        return keys != sections_.end() && keys->second.count(key) != 0 ? keys->second.at(key).GetString() : "";
    }

    template <typename Text>
    bool Read(const char* section, std::map<Text, Text>& values) const {
        if (sections_.count(section) == 0) return false;
        values.clear();
        for (const auto& entry : sections_.at(section)) values[entry.first.GetString()] = entry.second.GetString();
        return true;
    }
    template <typename Text>
    void Write(const char* section, const std::map<Text, Text>& values) {
        sections_[section].clear();
        for (const auto& entry : values) sections_[section][entry.first.c_str()] = entry.second.c_str();
    }

private:
    bool hidesChip_;
    std::map<ge::AscendString, std::map<ge::AscendString, ge::AscendString>> sections_;
};

}  // namespace emu
}  // namespace opsbuild
