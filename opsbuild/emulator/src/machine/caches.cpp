// Flushes of the scalar cache, and accesses that go around a cache. Memory is coherent here, so they matter only to
// the observers and to a core that polls.
#include "machine/observer.h"
#include "opsbuild_emu/pointers.h"
#include "opsbuild_emu/spec/apis/state.h"
#include "opsbuild_emu/sync.h"

namespace opsbuild::emu {
namespace {

Operand Global(const void* address) { return {static_cast<uint8_t*>(const_cast<void*>(address)), Memory::kGlobal}; }

// The core's next read comes from global memory, which is how cores signal each other without a barrier.
void NoteFreshLine() {
    RunningCore().hasFlushed = true;
    NotePolling();
}

}  // namespace

void SkipLastFlush() { RunningCore().skipsLastFlush = true; }

void BypassL2(const void* address) {
    if (runningCore == nullptr) return;
    for (Observer* observer : Listeners()) observer->OnL2Bypass(address);
}

void FlushCache(const volatile void* address, bool whole) {
    {
        const Instruction instruction(apis::kDataCacheCleanAndInvalid);
        Core& core = RunningCore();
        for (Observer* observer : Listeners()) observer->OnFlush(core, whole ? nullptr : address);
    }
    NoteFreshLine();
}

const void* ReadAroundCache(const void* address, size_t bytes) {
    NoteFreshLine();
    return Instruction(apis::kReadGmByPassDCache).Read(Global(address), 0, bytes).start;
}

void WriteAroundCache(void* address, const void* value, size_t bytes) {
    Instruction(apis::kWriteGmByPassDCache).Store(Global(address), 0, value, bytes);
    NoteFreshLine();
}

}  // namespace opsbuild::emu
