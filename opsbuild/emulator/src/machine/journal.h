// The file of JSON lines, named by OPSBUILD_EMU_JOURNAL, from which opsbuild learns what a program did on the device.
#pragma once

#include <string>

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

OPSBUILD_EMU_API std::string JsonText(const std::string& text);

class OPSBUILD_EMU_API Journal {
public:
    explicit Journal(const char* event);
    Journal& Text(const char* key, const std::string& value) { return Json(key, JsonText(value)); }
    Journal& Number(const char* key, uint64_t value) { return Json(key, std::to_string(value)); }
    Journal& Json(const char* key, const std::string& value);
    std::string Line() const { return line_ + "}\n"; }
    void Write() const;

private:
    std::string line_;
};

}  // namespace opsbuild::emu
