// The C API's functions are made of other APIs. While one runs, findings and the profile give its name for theirs.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

// The outermost one that this core is in, or null.
OPSBUILD_EMU_API const char* RunningCFunction();
// False if the core is in one already.
OPSBUILD_EMU_API bool EnterCFunction(const char* name);
OPSBUILD_EMU_API void LeaveCFunction();
// For an access that is announced later. Returns the name before.
OPSBUILD_EMU_API const char* ExchangeCFunction(const char* name);

class CCall {
public:
    explicit CCall(const char* name) : outermost_(EnterCFunction(name)) {}
    ~CCall() {
        if (outermost_) LeaveCFunction();
    }
    CCall(const CCall&) = delete;

private:
    const bool outermost_;
};

}  // namespace opsbuild::emu
