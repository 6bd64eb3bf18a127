// Runs a registered AI CPU kernel on a context, as unit tests do.
#pragma once

#include "../utils/status.h"
#include "cpu_kernel.h"

namespace aicpu {

class CpuKernelRegister {
public:
    static CpuKernelRegister& Instance() {
        static CpuKernelRegister instance;
        return instance;
    }

    std::shared_ptr<CpuKernel> GetCpuKernel(const std::string& type) {
        const auto found = RegisteredKernels().find(type);
        return found == RegisteredKernels().end() ? nullptr : found->second();
    }

    std::vector<std::string> GetAllRegisteredOpTypes() const {
        std::vector<std::string> types;
        for (const auto& each : RegisteredKernels()) types.push_back(each.first);
        return types;
    }

    uint32_t RunCpuKernel(CpuKernelContext& ctx) {
        const std::shared_ptr<CpuKernel> kernel = GetCpuKernel(ctx.GetOpType());
        const uint32_t status = kernel != nullptr ? kernel->Compute(ctx) : KERNEL_STATUS_INNER_ERROR;
        if (Observer() != nullptr) Observer()(ctx.GetOpType().c_str(), kernel != nullptr, status);
        return status;
    }

    // opsbuild's own: its test runner learns through this what each call did.
    using Observe = void (*)(const char* type, bool isRegistered, uint32_t status);
    static Observe& Observer() {
        static Observe observer = nullptr;
        return observer;
    }
};

}  // namespace aicpu
