#include "machine/modes.h"

#include "machine/findings.h"
#include "machine/sites.h"
#include "opsbuild_emu/c_calls.h"
#include "opsbuild_emu/spec/rules/sync.h"

namespace opsbuild::emu {
namespace {

// What the mask register's upper half holds until a checked kernel sets it.
constexpr uint64_t kUnsetMask = 0xfffffffffa5c3e71;

const char* HowToInitialise() {
    return RunningCFunction() == nullptr
               ? "Call InitSocState at the start of the kernel, or make a TPipe."
               : "Call asc_init at the start of the kernel, and on a cube core asc_set_atomic_none.";
}

// The set of KeptMode that earlier kernels have left on in this core.
thread_local uint32_t leftOn = 0;

struct Switches {
    Site at[3];
    bool hf32;
};

void ReportLeftOn(KeptMode mode, const char* name, const char* fix) {
    leftOn |= SetOf(mode);
    Record(rules::kModeLeftOn, runningCore, Format("the kernel ends in %s, which the core keeps for the next", name),
           fix, CoreLocal<Switches>().at[static_cast<int>(mode)]);
}

}  // namespace

void StartModes() {
    if (Checking() && !ThisCore().cube) ThisCore().registers.maskHigh = kUnsetMask;
}

void ReportUnsetMode(Core& core, KeptMode mode, const char* api) {
    core.modesSet |= SetOf(mode);
    const bool isOn = Contains(leftOn, mode);
    Report(isOn ? rules::kStateUnset : rules::kStateUnsetUsual, HowToInitialise(),
           "%s obeys %s, which the kernel has not set, and an earlier one %s left on", api,
           mode == KeptMode::kAtomic ? "the atomic mode" : "the mask's counter mode", isOn ? "has" : "may have");
}

void RequireMaskSet(const char* api) {
    uint64_t& high = ThisCore().registers.maskHigh;
    if (high != kUnsetMask) return;
    high = UINT64_MAX;
    Report(rules::kStateUnset, HowToInitialise(), "%s uses whatever mask the last kernel has left", api);
}

void NoteMode(KeptMode mode, bool on) {
    if (!ThisCore().observed) return;
    RunningCore().modesSet |= SetOf(mode);
    Switches& switches = CoreLocal<Switches>();
    if (on) switches.at[static_cast<int>(mode)] = CurrentSite();
    if (mode == KeptMode::kHf32) switches.hf32 = on;
}

void FinishModes() {
    const CoreState& core = ThisCore();
    if (!core.observed) return;
    leftOn &= ~RunningCore().modesSet;
    if (core.registers.atomic != Atomic::kNone) {
        ReportLeftOn(KeptMode::kAtomic, "an atomic mode", "Call SetAtomicNone after the last atomic copy.");
    }
    if (core.registers.counterMode && !core.cube) {
        ReportLeftOn(KeptMode::kMaskCounter, "the mask's counter mode", "Call SetMaskNorm after its last use.");
    }
    if (CoreLocal<Switches>().hf32 && core.cube) {
        ReportLeftOn(KeptMode::kHf32, "HF32 mode", "Switch it off with SetHF32Mode after the last Mmad.");
    }
}

}  // namespace opsbuild::emu
