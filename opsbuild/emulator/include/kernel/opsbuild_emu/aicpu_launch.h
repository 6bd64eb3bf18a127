// Launches of AI CPU kernels. The compiler driver rewrites
//
//     kernel<<<blocks, nullptr, stream>>>(&arguments, sizeof(arguments))
//     AicpuLauncher("kernel", kernel, blocks, nullptr, stream)(&arguments, sizeof(arguments))
#pragma once

#include <type_traits>

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

struct AicpuLaunch {
    const char* name;
    uint32_t blocks;
    void* stream;
    void (*kernel)();
    // Calls the kernel on the device's copy of the arguments, and returns its status.
    uint64_t (*call)(void (*kernel)(), void* arguments);
    const void* arguments;
    size_t bytes;
};

OPSBUILD_EMU_API void LaunchOnAicpu(const AicpuLaunch& launch);
[[noreturn]] OPSBUILD_EMU_API void FailAicpuAssert(const char* condition, const char* file, int line);

template <typename Status, typename Parameter>
class AicpuLauncher {
    using Kernel = Status (*)(Parameter);

public:
    template <typename Reserved = int>
    AicpuLauncher(const char* name, Kernel kernel, uint32_t blocks, Reserved = {}, void* stream = nullptr)
        : launch_{name, blocks, stream, reinterpret_cast<void (*)()>(kernel), Call, nullptr, 0} {}

    void operator()(const void* arguments, size_t bytes) {
        static_assert(std::is_pointer_v<Parameter>, "this AI CPU kernel takes its argument by value");
        Start(arguments, bytes);
    }

    void operator()(const Parameter& arguments) {
        static_assert(!std::is_pointer_v<Parameter>, "launch this AI CPU kernel with a pointer and a size");
        Start(&arguments, sizeof(arguments));
    }

private:
    static uint64_t Call(void (*kernel)(), void* arguments) {
        if constexpr (std::is_pointer_v<Parameter>) {
            return reinterpret_cast<Kernel>(kernel)(static_cast<Parameter>(arguments));
        } else {
            return reinterpret_cast<Kernel>(kernel)(*static_cast<Parameter*>(arguments));
        }
    }

    void Start(const void* arguments, size_t bytes) {
        launch_.arguments = arguments;
        launch_.bytes = bytes;
        LaunchOnAicpu(launch_);
    }

    AicpuLaunch launch_;
};

}  // namespace opsbuild::emu
