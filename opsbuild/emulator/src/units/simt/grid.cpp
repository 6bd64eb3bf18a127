// Programs that are all SIMT: their launches, and their one kind of pointer for all memories.
#include <algorithm>

#include "host/acl/launch.h"
#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/ub_plan.h"
#include "opsbuild_emu/simt/launch.h"
#include "opsbuild_emu/spec/rules/simt.h"
#include "opsbuild_emu/ub_arrays.h"
#include "units/simt/block.h"

namespace opsbuild::emu::simt {
namespace {

constexpr uint32_t kMostBlocks = 65535;
constexpr uintptr_t kStackWindowBytes = 1 << 20;

struct GridLaunch {
    dim3 blocks;
    dim3 threads;
    uint64_t count;
    ThreadBody body;
    void* context;
};

// Each core takes a run of blocks, so that they go in order while none waits.
void RunBlocks(void* context) {
    const GridLaunch& launch = *static_cast<const GridLaunch*>(context);
    if (runningCore == nullptr) return launch.body(launch.context);  // The kernel describes itself.
    const CoreState& core = ThisCore();
    const dim3 sizes = gridDim = launch.blocks;
    const uint32_t end = launch.count * (core.block + 1) / core.blocks;
    for (uint32_t block = launch.count * core.block / core.blocks; block < end; ++block) {
        blockIdx = {block % sizes.x, block / sizes.x % sizes.y, block / sizes.x / sizes.y};
        RenewUbArrays();
        Block::Run(launch.threads, block, launch.body, launch.context);
    }
}

}  // namespace

int LaunchGrid(const Grid& grid, ThreadBody body, void* context) {
    const __uint128_t blocks = __uint128_t{grid.blocks.x} * grid.blocks.y * grid.blocks.z;
    const GridLaunch launch{grid.blocks, grid.threads, static_cast<uint64_t>(blocks), body, nullptr};
    // The runtime refuses too many blocks, as for any kernel.
    const uint32_t cores =
        blocks > kMostBlocks ? kMostBlocks + 1 : std::min<uint32_t>(launch.count, CurrentChip().vectorCores);
    NoteDynamicUb(grid.dynamicBytes);
    return LaunchWithContext(cores, grid.stream, RunBlocks, nullptr, context, [&](void* closure) {
        const auto made = std::make_shared<GridLaunch>(launch);
        made->context = closure;
        return made;
    });
}

uintptr_t BaseOf(Window window) {
    if (window == Window::kGlobal) return 0;
    if (window == Window::kUb) return reinterpret_cast<uintptr_t>(ThisCore().base[static_cast<int>(Memory::kUb)]);
    return reinterpret_cast<uintptr_t>(Block::Running("a function of address spaces").StackTop()) - kStackWindowBytes;
}

bool IsIn(Window window, const void* pointer) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    if (window == Window::kUb) return address - BaseOf(window) < kWindowBytes;
    if (window == Window::kStack) return address - BaseOf(window) < kStackWindowBytes;
    return address >= kGuardAfter && !IsIn(Window::kUb, pointer) && !IsIn(Window::kStack, pointer);
}

void RequireGlobal(const char* api, const volatile void* address) {
    Block::Running(api);
    if (IsIn(Window::kGlobal, const_cast<const void*>(address))) return;
    Report(rules::kThreadAddress, "Use a plain load or store for UB and for a thread's variables.",
           "%s is given an address that is not in GM", api);
}

void FlushLines(const char* api, const volatile void* address, bool isWhole) {
    RequireGlobal(api, address);
    if (Uses* uses = Block::Running(api).Observed()) {
        uses->NoteFlush(isWhole ? nullptr : static_cast<const uint8_t*>(const_cast<const void*>(address)));
    }
}

}  // namespace opsbuild::emu::simt
