// The C API's functions are made of other APIs. While one runs, findings and the profile give its name for theirs.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

// The outermost one that this core is in, or null.
OPSBUILD_EMU_API const char* RunningCFunction();
OPSBUILD_EMU_API void SetCFunction(const char* name);

class CCall {
public:
    explicit CCall(const char* name) : outermost_(RunningCFunction() == nullptr) {
        if (outermost_) SetCFunction(name);
    }
    ~CCall() {
        if (outermost_) SetCFunction(nullptr);
    }
    CCall(const CCall&) = delete;

private:
    const bool outermost_;
};

}  // namespace opsbuild::emu
