// Writes a line to $OPSBUILD_UNIT_NOTES for each AI CPU kernel that a case calls: its status, or -, and its type.
// With $OPSBUILD_UNIT_SKIP_KERNELS, every registered kernel does nothing and succeeds.
#include <gtest/gtest.h>

#include <cstdlib>
#include <fstream>

#include "cpu_kernel_register.h"

namespace {

void Note(const char* type, bool isRegistered, uint32_t status) {
    if (const char* notes = std::getenv("OPSBUILD_UNIT_NOTES")) {
        std::ofstream(notes, std::ios::app) << (isRegistered ? std::to_string(status) : "-") << ' ' << type << '\n';
    }
}

struct IdleKernel : aicpu::CpuKernel {
    uint32_t Compute(aicpu::CpuKernelContext&) override { return aicpu::KERNEL_STATUS_OK; }
};

class Watching : public testing::Environment {
    void SetUp() override {
        aicpu::CpuKernelRegister::Observer() = Note;
        if (std::getenv("OPSBUILD_UNIT_SKIP_KERNELS") == nullptr) return;
        for (auto& each : aicpu::RegisteredKernels()) each.second = [] { return std::make_shared<IdleKernel>(); };
    }
};

[[maybe_unused]] const auto* const watching = testing::AddGlobalTestEnvironment(new Watching);

}  // namespace
