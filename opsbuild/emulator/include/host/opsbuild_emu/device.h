// The emulated device as the host sees it: the chip, global memory and kernel launches.
// Only plain types appear here, because callers are built with either C++ ABI.
#pragma once

#include <stddef.h>
#include <stdint.h>

#define OPSBUILD_EMU_API __attribute__((visibility("default")))

namespace opsbuild {
namespace emu {

// Recorded in every package. Raise it when code built against the older headers can no longer run.
constexpr int kAbiVersion = 4;

struct Arch;

// A row of spec/chips.def, with its architecture's buffers.
struct Chip {
    const char* name;       // Ascend910B1
    const char* soc;        // ascend910b
    const char* shortName;  // Ascend910B, the SoC as the platform reports it.
    const Arch& arch;
    uint32_t cubeCores;
    uint32_t vectorCores;
    uint64_t ubBytes;
    uint64_t l1Bytes;
    uint64_t l0aBytes;
    uint64_t l0bBytes;
    uint64_t l0cBytes;
    uint64_t biasBytes;
    uint64_t fixpipeBytes;
    uint64_t l2Bytes;
    uint64_t globalBytes;
};

// Takes a chip's name, a SoC or an architecture such as dav-2201. Null if it is not emulated.
OPSBUILD_EMU_API const Chip* FindChip(const char* name);
// OPSBUILD_EMU_SOC if it is set, else the first chip given to PreferChip, else the table's first.
OPSBUILD_EMU_API const Chip& CurrentChip();
// A program or a package says what it was built for.
OPSBUILD_EMU_API void PreferChip(const char* name);

struct GlobalBuffer {
    uint8_t* start;
    size_t bytes;
};

// Padded like the device's allocations, and closed to host code as they are. Null if out of memory.
OPSBUILD_EMU_API void* AllocateGlobal(size_t bytes);
// False if `start` is not the start of a live allocation.
OPSBUILD_EMU_API bool FreeGlobal(void* start);
// The live allocation that holds `address`; its start is null if there is none.
OPSBUILD_EMU_API GlobalBuffer FindGlobal(const void* address);
// Findings call the allocation that holds `address` by this name, such as "input x". The text is copied.
OPSBUILD_EMU_API void NameGlobal(const void* address, const char* name);
// Host code that writes global memory says so, for the check of unwritten data.
OPSBUILD_EMU_API void NoteHostWrite(const void* address, size_t bytes);

// kUnmixed is __vector__, __cube__ and the …_ONLY kernel types. kInferred is a kernel that does not say.
enum class KernelKind : uint8_t { kMixed, kUnmixed, kInferred };

// The cores that each block runs on: {0, 1} is __vector__, {1, 0} is __cube__ and {1, 2} is __mix__(1, 2).
struct CoreRatio {
    uint32_t cube;
    uint32_t vector;
    KernelKind kind = KernelKind::kMixed;
    bool inBatchMode = false;  // The launch waits until it can have all its cores at once.
};

struct LaunchRequest {
    const char* kernel;
    int arch;
    CoreRatio ratio;
    uint32_t blocks;
    void (*body)(void* context);  // Called once on each core.
    void* context;
    void* systemWorkspace;  // May be null.
    bool autoSync;          // False if the kernel was built with --cce-auto-sync=off.
};

// The user's workspace starts this far into an operator's workspace.
constexpr uint32_t kSystemWorkspaceBytes = 16 * 1024 * 1024;

// Runs the kernel to its end. As on a device, a fault surfaces when the host synchronises.
OPSBUILD_EMU_API void Launch(const LaunchRequest& request);
// The runtime's code for the first fault of this thread's launches since its last call, such as 507035, or 0.
OPSBUILD_EMU_API int TakeDeviceError();

// Stops the kernel, or on the host the process, naming what the emulator does not model.
[[noreturn]] OPSBUILD_EMU_API void Unsupported(const char* api, const char* detail = "");

// Why the runtime would refuse the dump_path of this acl.json, or null. The text lasts until the next call.
OPSBUILD_EMU_API const char* DumpPathProblem(const char* config);

// Tells opsbuild, through the journal, of work that ran outside Launch. `kind` is "aicpu" or "builtin".
OPSBUILD_EMU_API void NoteHostKernel(const char* kind, const char* name);
// Prints an error that must fail the run even if the program ignores its status, and puts it in the journal.
OPSBUILD_EMU_API void ReportHostError(const char* rule, const char* message, const char* fix);

}  // namespace emu
}  // namespace opsbuild
