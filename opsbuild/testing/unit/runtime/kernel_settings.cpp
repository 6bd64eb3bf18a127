// Upstream runs all cases in one process, and some count on the kernel mode or tiling key that an earlier one set.
// Here each has its own process, so the two are kept in a file of the folder that the cases run in.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>

#include "opsbuild_emu/builtins.h"

namespace {

class CarriedSettings : public testing::Environment {
    void SetUp() override {
        int mode = 0;
        if (std::ifstream(file_) >> mode >> g_tilingKey) g_kernelMode = static_cast<KernelMode>(mode);
    }
    void TearDown() override { std::ofstream(file_) << static_cast<int>(g_kernelMode) << ' ' << g_tilingKey; }

    const std::filesystem::path file_ = std::filesystem::absolute(".kernel-settings");
};

[[maybe_unused]] const auto* const carried = testing::AddGlobalTestEnvironment(new CarriedSettings);

}  // namespace
