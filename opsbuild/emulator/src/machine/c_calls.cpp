#include "opsbuild_emu/c_calls.h"

#include "machine/pointer_accesses.h"

namespace opsbuild::emu {
namespace {

// A core that stops unwinds nothing, so the name holds only for the run that set it.
struct Running {
    const char* name;
};

}  // namespace

const char* RunningCFunction() { return runningCore == nullptr ? nullptr : CoreLocal<Running>().name; }

void SetCFunction(const char* name) {
    // A store through a pointer is announced late, and belongs to the code that made it.
    if (ThisCore().observed) SettlePointers();
    CoreLocal<Running>().name = name;
}

}  // namespace opsbuild::emu
