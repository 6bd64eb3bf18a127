// The compiler driver puts this before every ASC source, and rewrites
//
//     kernel<T><<<blocks, nullptr, stream>>>(x, y)
//     Launcher([=](auto&... arguments) { kernel<T>(arguments...); }, blocks, nullptr, stream)(x, y)
//
// It also starts each __global__ function with `if (DescribeKernel(...)) return;`. A launch first calls the kernel on
// the host, where it only describes itself. So overloads, pointers to kernels and kernels in other libraries all work.
#pragma once

#include <type_traits>
#include <typeinfo>

#include "opsbuild_emu/aicpu_launch.h"
#include "opsbuild_emu/builtins.h"
#include "opsbuild_emu/core_use.h"
#include "opsbuild_emu/program.h"
#include "opsbuild_emu/spec/archs.h"

#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
#include "opsbuild_emu/simt/launch.h"
#endif

// It names the struct for an operator's build. A program passes its tiling data as an argument.
#define REGISTER_TILING_DEFAULT(...)

// The driver reads this, and then removes it.
#undef KERNEL_TASK_TYPE_DEFAULT
#define KERNEL_TASK_TYPE_DEFAULT(type) __task_type__(type)

namespace opsbuild::emu {

#if defined(OPSBUILD_CUBE_PASS)
constexpr CompiledFor kCompiledFor = CompiledFor::kCube;
#elif defined(OPSBUILD_VECTOR_PASS)
constexpr CompiledFor kCompiledFor = CompiledFor::kVector;
#else
constexpr CompiledFor kCompiledFor = CompiledFor::kBoth;
#endif

// Before the program's own static objects, which may ask about the chip.
__attribute__((constructor(101))) static void PreferCompiledChip() { PreferChip(kKernelArch.name); }

static inline CoreRatio Unmixed(CoreRatio ratio) {
    ratio.kind = KernelKind::kUnmixed;
    return ratio;
}

// For __schedmode__.
static inline CoreRatio Scheduled(CoreRatio ratio, int mode) {
    ratio.inBatchMode = mode == 1;
    return ratio;
}

static inline bool DescribeKernel(const char* name, CoreRatio ratio, const void* systemWorkspace, bool autoSync) {
    BeginKernel();
    return EnterKernel({name, __NPU_ARCH__, ratio, const_cast<void*>(systemWorkspace), autoSync, kCompiledFor});
}

template <typename T>
const T& Passed(const T& argument) {
    return argument;
}

template <typename T>
T* Passed(T* pointer) {
    return (T*)AsKernelSeesIt((const volatile void*)pointer);
}

// The build of older projects, which defines neither macro, declares every pointer of a launch as void*.
#if !defined(__NPU_DEVICE__) && !defined(__NPU_HOST__)
struct AnyPointer {
    template <typename T>
    operator T*() const {
        return static_cast<T*>(address);
    }

    void* address;
};

inline AnyPointer Passed(void* pointer) { return {(void*)AsKernelSeesIt(pointer)}; }
#endif

// A kernel with its arguments, which are evaluated once, on the host.
template <typename Call, typename... Arguments>
struct BoundKernel {
    static auto Bind(Call call, Arguments... arguments) {
        return [=] { call(arguments...); };
    }
    using Bound = decltype(Bind(*static_cast<Call*>(nullptr), *static_cast<Arguments*>(nullptr)...));

    static void Run(void* bound) { (*static_cast<Bound*>(bound))(); }

#if defined(OPSBUILD_EMU_UNIT) && defined(OPSBUILD_CUBE_PASS)
    static inline const bool registered = RegisterCubeBody(OPSBUILD_EMU_UNIT, typeid(BoundKernel).name(), Run);
    static KernelBody CubeBody() { return registered ? Run : nullptr; }
#elif defined(OPSBUILD_EMU_UNIT)
    static KernelBody CubeBody() { return FindCubeBody(OPSBUILD_EMU_UNIT, typeid(BoundKernel).name()); }
#else
    static KernelBody CubeBody() { return nullptr; }
#endif
};

template <typename Call>
class Launcher {
public:
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
    Launcher(Call call, dim3 blocks, dim3 threads, size_t dynamicBytes = 0, void* stream = nullptr)
        : call_(call), grid_{blocks, threads, dynamicBytes, stream} {}
#else
    // The second setting is a reserved pointer in older releases, and the size of dynamic UB in newer ones.
    template <typename Reserved = int>
    Launcher(Call call, uint32_t blocks, Reserved second = {}, void* stream = nullptr)
        : call_(call), blocks_(blocks), stream_(stream) {
        if constexpr (std::is_integral_v<Reserved>) dynamicBytes_ = second;
    }
#endif

    // The call may refer to its caller's variables.
    Launcher& ByReference() { return refers_ = true, *this; }

    template <typename... Arguments>
    void operator()(Arguments... arguments) const {
        Start(arguments...);
    }

    template <typename... Arguments>
    int Start(Arguments... arguments) const {
        using Kernel = BoundKernel<Call, std::decay_t<decltype(::opsbuild::emu::Passed(arguments))>...>;
        auto bound = Kernel::Bind(call_, ::opsbuild::emu::Passed(arguments)...);
        NoteClosure(&bound, sizeof(bound));
        if (std::is_empty_v<Call> || (std::is_trivially_copyable_v<Call> && !refers_)) NoteClosureIsWhole();
        (NoteArgument(&arguments, std::is_pointer_v<Arguments> ? 0 : sizeof(arguments)), ...);
        DeclareAbi(kAbiVersion);
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
        return simt::LaunchGrid(grid_, Kernel::Run, &bound);
#else
        NoteDynamicUb(dynamicBytes_);
        return LaunchProgramKernel(blocks_, stream_, Kernel::Run, Kernel::CubeBody(), &bound);
#endif
    }

private:
    Call call_;
    bool refers_ = false;
#ifdef __NPU_COMPILER_INTERNAL_PURE_SIMT__
    simt::Grid grid_;
#else
    uint32_t blocks_;
    void* stream_;
    uint64_t dynamicBytes_ = 0;
#endif
};

}  // namespace opsbuild::emu
