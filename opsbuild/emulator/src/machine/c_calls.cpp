#include "opsbuild_emu/c_calls.h"

#include <utility>

#include "machine/findings.h"
#include "machine/pointer_accesses.h"

namespace opsbuild::emu {
namespace {

// A core that stops unwinds nothing, so the name holds only for the run that set it.
struct Running {
    const char* name;
};

}  // namespace

const char* RunningCFunction() { return runningCore == nullptr ? nullptr : CoreLocal<Running>().name; }

const char* ExchangeCFunction(const char* name) { return std::exchange(CoreLocal<Running>().name, name); }

// A store through a pointer is announced late, and belongs to the code that made it.
bool EnterCFunction(const char* name) {
    Running& running = CoreLocal<Running>();
    if (running.name != nullptr) return false;
    if (ThisCore().observed) SettlePointers();
    running.name = name;
    return true;
}

void LeaveCFunction() {
    if (ThisCore().observed) SettlePointers();
    ExchangeCFunction(nullptr);
}

std::string InCFunction(const std::string& message) {
    const char* function = RunningCFunction();
    if (function == nullptr || message.find(function) != std::string::npos) return message;
    return Format("in %s, %s", function, message.c_str());
}

}  // namespace opsbuild::emu
