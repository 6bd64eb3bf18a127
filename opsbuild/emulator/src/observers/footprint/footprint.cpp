#include "observers/footprint/footprint.h"

#include <utility>

#include "machine/findings.h"
#include "machine/heap.h"
#include "machine/observer.h"
#include "machine/sites.h"
#include "machine/streams.h"
#include "opsbuild_emu/spec/rules/host.h"

namespace opsbuild::emu {
namespace {

WorkFootprint* footprint = nullptr;
ConstantMemory* constants = nullptr;

class Uses final : public Observer {
public:
    bool BeginLaunch(const LaunchState& launch) override {
        if (footprint != nullptr) footprint->kernel = launch.request.kernel;
        return Checking();
    }

    // pointer_accesses.cpp notes a write through a reference, which is Kind::kUnknown here.
    void OnAccess(Core& core, const Instruction& instruction, const Access& access) override {
        if (access.span.memory != Memory::kGlobal) return;
        const Use use = access.kind == Access::Kind::kWrite    ? Use::kWrite
                        : access.kind == Access::Kind::kAtomic ? Use::kAtomic
                                                               : Use::kRead;
        NoteKernelUse(core, instruction.api, access.span.start, access.span.bytes, use);
    }

    void OnHostWrite(const uint8_t* start, size_t bytes) override { NoteUse(start, bytes, Use::kWrite); }

    // A later allocation may get the same addresses.
    void OnFree(const GlobalBuffer& buffer) override {
        const GlobalBuffer whole = AllocationNear(buffer.start)->WithGuards();
        ForgetUses(whole);
        if (footprint == nullptr) return;
        for (IntervalMap<bool>& uses : footprint->uses) uses.Erase(whole.start, whole.start + whole.bytes);
    }
} uses;

const bool listening = AddObserver(uses);

}  // namespace

WorkFootprint::WorkFootprint() : outer_(std::exchange(footprint, this)) {}
WorkFootprint::~WorkFootprint() { footprint = outer_; }
bool WorkFootprint::IsWanted() { return footprint != nullptr && Checking(); }

ConstantMemory::ConstantMemory() : outer_(std::exchange(constants, this)) {}
ConstantMemory::~ConstantMemory() { constants = outer_; }

void ConstantMemory::Add(const void* start, size_t bytes, const std::string& name) {
    names_.Assign(static_cast<const uint8_t*>(start), static_cast<const uint8_t*>(start) + bytes, name);
}

void ConstantMemory::Remove(const void* start, size_t bytes) {
    names_.Erase(static_cast<const uint8_t*>(start), static_cast<const uint8_t*>(start) + bytes);
}

void ConstantMemory::CheckWrite(const Core& core, const char* writer, const uint8_t* start, size_t bytes) const {
    names_.ForEach(start, start + bytes, [&](auto, auto, const std::string& name) {
        const Site site = CurrentSite();
        if (RecordAgain(rules::kConstantInput, site)) return;
        Record(rules::kConstantInput, &core, Format("%s writes to %s, which is constant", writer, name.c_str()),
               "Write to an output or the workspace. To change an input in place, give the OpDef an output of the "
               "same name.",
               site);
    });
    if (outer_ != nullptr) outer_->CheckWrite(core, writer, start, bytes);
}

void NoteUse(const void* address, size_t bytes, Use use) {
    if (!WorkFootprint::IsWanted()) return;
    const auto* start = static_cast<const uint8_t*>(address);
    IntervalMap<bool>& used = footprint->uses[static_cast<int>(use)];
    // Kernels read the same bytes many times, and looking costs less than changing the map.
    size_t known = 0;
    used.ForEach(start, start + bytes, [&](auto from, auto to, bool) { known += to - from; });
    if (known != bytes) used.Assign(start, start + bytes, true);
}

void NoteKernelUse(const Core& core, const char* user, const uint8_t* start, size_t bytes, Use use) {
    NoteUse(start, bytes, use);
    if (use != Use::kRead && constants != nullptr) constants->CheckWrite(core, user, start, bytes);
}

}  // namespace opsbuild::emu
