// CANN's CPU debugger: the host launches a kernel with ICPU_RUN_KF, on memory that it can read and write itself.
#pragma once

// Its users count on it for these.
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <iostream>
#include <map>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <vector>

#include "basic_api/kernel_common.h"
#include "opsbuild_emu/program.h"
#include "opsbuild_emu/shared_launch.h"
#include "securec.h"

namespace AscendC {

inline void* GmAlloc(size_t size) { return opsbuild::emu::AllocateShared(size); }
inline void GmFree(void* pointer) { opsbuild::emu::FreeShared(pointer); }
inline void SetKernelMode(KernelMode mode) { g_kernelMode = mode; }

}  // namespace AscendC

namespace opsbuild::emu {

inline CoreRatio RatioOfMode(KernelMode mode) {
    const uint32_t vectors = mode == KernelMode::AIC_MODE ? 0 : mode == KernelMode::MIX_MODE ? 2 : 1;
    return {mode == KernelMode::AIV_MODE ? 0U : 1U, vectors};
}

template <typename T>
T SeenByKernel(T argument) {
    if constexpr (std::is_pointer_v<T>) argument = (T)AsKernelSeesIt((const volatile void*)argument);
    return argument;
}

template <typename T>
const void* PointerIn(const T& argument) {
    if constexpr (std::is_pointer_v<T>) return (const void*)argument;
    return nullptr;
}

template <typename Kernel, typename... Arguments>
void RunSharedKernel(Kernel kernel, const char* name, const char* names, uint32_t blocks, Arguments... arguments) {
    const void* const pointers[] = {PointerIn(arguments)..., nullptr};
    ((arguments = SeenByKernel(arguments)), ...);
    auto bound = [=] {
        BeginKernel();
        // Each core of the debugger is a process, so it has its own copy of all this.
        Kernel own = kernel;
        [&](Arguments... copies) { own(copies...); }(arguments...);
    };
    NoteClosure(&bound, sizeof(bound));
    const auto run = [](void* context) { (*static_cast<decltype(bound)*>(context))(); };
    const LaunchRequest request{name, __NPU_ARCH__, RatioOfMode(g_kernelMode), blocks, run, &bound, nullptr, true};
    LaunchShared({kAbiVersion, request, pointers, sizeof...(arguments), names});
}

}  // namespace opsbuild::emu

#define ICPU_SET_TILING_KEY(key) static_cast<void>(g_tilingKey = (key))

#define ICPU_RUN_KF(kernel, blocks, ...) \
    ::opsbuild::emu::RunSharedKernel(kernel, #kernel, #__VA_ARGS__, blocks, ##__VA_ARGS__)
