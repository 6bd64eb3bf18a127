#pragma once

#include <string>

namespace opsbuild::emu {

// `toJson` gives the text of one item.
template <typename Range, typename ToJson>
std::string JsonList(const Range& items, ToJson toJson) {
    std::string json;
    for (const auto& item : items) json += (json.empty() ? "" : ",") + toJson(item);
    return '[' + json + ']';
}

}  // namespace opsbuild::emu
