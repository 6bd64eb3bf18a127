// Tells the profile which tensors a launch is for.
#pragma once

#include <string>

#include "opsbuild_emu/operator_description.h"

namespace opsbuild::emu {

// It lives for one operator's launch, and belongs to a piece of DeviceWork.
class OPSBUILD_EMU_API RunningOperator {
public:
    RunningOperator(const OperatorDescription& description, const OperatorLaunch& launch);
    ~RunningOperator();
    RunningOperator(const RunningOperator&) = delete;

    // Its tiling key and tensors as a JSON object, or "null" if the launch is a program's.
    static std::string Json();

private:
    const OperatorDescription& description_;
    const OperatorLaunch& launch_;
};

}  // namespace opsbuild::emu
