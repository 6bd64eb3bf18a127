// The runtime's side of a kernel program's launches. See launch.h.
#pragma once

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

enum class CompiledFor : uint8_t { kBoth, kCube, kVector };

struct KernelFacts {
    const char* name;
    int arch;
    CoreRatio ratio;
    void* systemWorkspace;
    bool autoSync;
    CompiledFor compiledFor;
};

using KernelBody = void (*)(void* context);

// False on a core, where the kernel goes on to run.
OPSBUILD_EMU_API bool EnterKernel(const KernelFacts& facts);
// Comes before each launch. It is no parameter of the launch, which a program of any version must be able to call.
OPSBUILD_EMU_API void DeclareAbi(int abiVersion);
// Cube cores run `cubeBody`, unless it is null. Returns the runtime's status.
OPSBUILD_EMU_API int LaunchProgramKernel(uint32_t blocks, void* stream, KernelBody body, KernelBody cubeBody,
                                         void* context);

// A pointer argument of a kernel. One to the host's memory becomes an address that faults if the kernel uses it.
OPSBUILD_EMU_API void* AsKernelSeesIt(const volatile void* argument);
// These come before a launch: the host's memory that holds its arguments, and then each that may have pointers inside.
OPSBUILD_EMU_API void NoteClosure(void* start, size_t bytes);
OPSBUILD_EMU_API void NoteArgument(const void* start, size_t bytes);
// That closure refers to no variable of its caller's, so a graph can keep a copy.
OPSBUILD_EMU_API void NoteClosureIsWhole();

// In a file that is compiled twice, the cube pass leaves its copy of each launch here.
OPSBUILD_EMU_API bool RegisterCubeBody(uint32_t unit, const char* launch, KernelBody body);
OPSBUILD_EMU_API KernelBody FindCubeBody(uint32_t unit, const char* launch);

}  // namespace opsbuild::emu
