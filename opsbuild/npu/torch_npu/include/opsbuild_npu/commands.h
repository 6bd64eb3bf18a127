// How an extension hands its launch to torch_npu. It runs at once, but the checker counts it as queued.
#pragma once

#include <functional>
#include <string>

#include "opsbuild_npu/tensors.h"

namespace at_npu::native {

using PROC_FUNC = std::function<int()>;

class TORCH_NPU_API OpCommand {
public:
    OpCommand() = default;
    OpCommand(const OpCommand&) = delete;

    static void RunOpApi(const std::string& name, PROC_FUNC launch, bool waits = false) {
        RunOpApiV2(name, launch, waits);
    }
    static void RunOpApiV2(const std::string& name, const PROC_FUNC& launch, bool waits = false);

    OpCommand& Name(const std::string& name) { return name_ = name, *this; }
    OpCommand& SetCustomHandler(PROC_FUNC launch) { return launch_ = std::move(launch), *this; }
    OpCommand& Sync() { return waits_ = true, *this; }
    void Run();

    // These describe an operator for CANN to compile when it is first run.
    template <typename... Arguments>
    OPSBUILD_NPU_LACKS("OpCommand::Input")
    OpCommand& Input(Arguments&&...);
    template <typename... Arguments>
    OPSBUILD_NPU_LACKS("OpCommand::Output")
    OpCommand& Output(Arguments&&...);
    template <typename... Arguments>
    OPSBUILD_NPU_LACKS("OpCommand::Attr")
    OpCommand& Attr(Arguments&&...);

private:
    std::string name_;
    PROC_FUNC launch_;
    bool waits_ = false;
};

}  // namespace at_npu::native
