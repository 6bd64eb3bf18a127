// Every access to a memory: its checks, its announcement, and for global memory its atomics.
#include <string.h>

#include "machine/arithmetic.h"
#include "machine/event_ids.h"
#include "machine/findings.h"
#include "machine/global_memory.h"
#include "machine/host_pointers.h"
#include "machine/modes.h"
#include "machine/observer.h"
#include "machine/pointer_accesses.h"
#include "machine/scheduler.h"
#include "machine/system_workspace.h"
#include "machine/watchdog.h"
#include "opsbuild_emu/c_calls.h"
#include "opsbuild_emu/spec/apis/scalar.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/memory.h"

namespace opsbuild::emu {
namespace {

// A loop that polls reads little at a time.
constexpr size_t kLargestPoll = 4096;
constexpr uint32_t kReadsPerPoll = 1024;

uint8_t* Checked(Core& core, const char* api, const Operand& operand, int64_t offset, size_t bytes, bool writes) {
    const uintptr_t address = reinterpret_cast<uintptr_t>(operand.data) + offset;
    auto* start = reinterpret_cast<uint8_t*>(address);
    if (operand.memory == Memory::kGlobal) {
        if (bytes == 0) return start;
        RefuseInVectorFunction(api, "uses global memory");
        CheckGlobalAccess(core, api, start, bytes, writes);
        if (writes && core.observed) CheckSystemWorkspaceWrite(api, start, bytes);
        return start;
    }
    const int memory = static_cast<int>(operand.memory);
    const uintptr_t local = address - reinterpret_cast<uintptr_t>(core.base[memory]);
    if (bytes != 0 && (local > core.capacity[memory] || bytes > core.capacity[memory] - local)) {
        Report(rules::kLocalCapacity, "Check the count, the repeats and the strides, and that the buffers fit.",
               "%s %s %zu bytes at address %td of %s, which has %u bytes", api, writes ? "writes" : "reads", bytes,
               static_cast<ptrdiff_t>(local), NameOf(operand.memory), core.capacity[memory]);
    }
    return start;
}

void Announce(Core& core, const Instruction& instruction, Access access) {
    if (access.span.bytes == 0) return;
    access.thread = core.thread;
    for (Observer* observer : Listeners()) observer->OnAccess(core, instruction, access);
}

void RequireScalarReach(const Api& api, const Operand& operand) {
    if (operand.memory == Memory::kGlobal || operand.memory == Memory::kUb) return;
    Report(rules::kPosition, "Copy the data through global memory or UB.",
           "%s is called on a tensor in %s, and the scalar unit reaches only GM and UB", api.name,
           NameOf(operand.memory));
}

void WatchForPolling(Core& core, const uint8_t* start) {
    static thread_local uint32_t reads;
    if (core.lastGlobalRead == nullptr) reads = 0;
    if (core.lastGlobalRead == start || ++reads % kReadsPerPoll == 0) NotePolling();
    core.lastGlobalRead = start;
}

}  // namespace

const char* NameOf(Pipe pipe) {
    constexpr const char* kNames[] = {"S", "V", "M", "MTE1", "MTE2", "MTE3", "FIX", "ALL"};
    return kNames[static_cast<int>(pipe)];
}

const char* NameOf(Memory memory) {
    constexpr const char* kNames[] = {"GM",
                                      "UB",
                                      "L1",
                                      "L0A",
                                      "L0B",
                                      "L0C",
                                      "the bias buffer",
                                      "the fixpipe buffer",
                                      "L0A's scale buffer",
                                      "L0B's scale buffer",
                                      "the SSBuffer"};
    return kNames[static_cast<int>(memory)];
}

bool HasPipe(Pipe pipe) {
    const bool cubesOwn = pipe == Pipe::kCube || pipe == Pipe::kMte1 || pipe == Pipe::kFixpipe;
    return ThisCore().cube ? pipe != Pipe::kVector : !cubesOwn;
}

Instruction::Instruction(const Api& row) : Instruction(row, row.pipe) {}

Instruction::Instruction(const Api& row, Pipe pipe) : row(row), pipe(pipe), api(RunningCFunction() ?: row.name) {
    Core& core = RunningCore();
    if (isOverdue.load(std::memory_order_relaxed)) StopOverdueCore();
    if (!core.observed) return;
    EnterInstruction(row, pipe);
    CountInstruction(pipe);
    for (Observer* observer : Listeners()) observer->BeginInstruction(core, *this);
}

Instruction::~Instruction() {
    Core& core = RunningCore();
    if (multiplyAdds != 0) AddWork(core, multiplyAdds / 4);
    if (!core.observed) return;
    for (Observer* observer : Listeners()) observer->EndInstruction(core, *this);
    LeaveInstruction();
}

Span Instruction::Read(const Operand& operand, int64_t offset, size_t bytes) {
    Core& core = RunningCore();
    const Span span{Checked(core, api, operand, offset, bytes, false), bytes, operand.memory};
    if (core.observed) Announce(core, *this, {Access::Kind::kRead, span, operand, {}});
    AddWork(core, bytes);
    return span;
}

uint8_t* Instruction::Write(const Operand& operand, int64_t offset, size_t bytes, const Sources& sources) {
    Core& core = RunningCore();
    uint8_t* start = Checked(core, api, operand, offset, bytes, true);
    if (core.observed) Announce(core, *this, {Access::Kind::kWrite, {start, bytes, operand.memory}, operand, sources});
    AddWork(core, bytes);
    return start;
}

void Instruction::Store(const Operand& to, int64_t offset, const void* values, size_t bytes, const Sources& sources) {
    if (bytes == 0) return;
    Core& core = RunningCore();
    const bool global = to.memory == Memory::kGlobal;
    const bool atomic = global && core.registers.atomic != Atomic::kNone && pipe != Pipe::kScalar;
    uint8_t* start = Checked(core, api, to, offset, bytes, true);
    if (core.observed) {
        if (global && pipe != Pipe::kScalar) RequireModeSet(core, KeptMode::kAtomic, api);
        const Access::Kind kind = atomic ? Access::Kind::kAtomic : Access::Kind::kWrite;
        Announce(core, *this, {kind, {start, bytes, to.memory}, to, sources, values});
    }
    AddWork(core, bytes);
    if (atomic) {
        TakeTurn();
        ApplyAtomic(core.registers.atomic, core.registers.atomicType, start, values, bytes);
    } else if (global) {
        WriteGlobal(core, start, values, bytes);
    } else {
        memmove(start, values, bytes);
    }
}

void Instruction::Move(const Operand& to, int64_t toOffset, const Operand& from, int64_t fromOffset, size_t bytes) {
    const Span source = Read(from, fromOffset, bytes);
    Store(to, toOffset, source.start, bytes, {&source, 1, bytes});
}

void NoteGlobalRead(const Operand& operand, size_t bytes) {
    if (operand.memory == Memory::kGlobal && bytes <= kLargestPoll) WatchForPolling(RunningCore(), operand.data);
}

const void* ScalarRead(const Operand& operand, int64_t offset, size_t bytes) {
    RequireScalarReach(apis::kGetValue, operand);
    if (operand.memory == Memory::kGlobal) WatchForPolling(RunningCore(), operand.data + offset);
    const Span span = Instruction(apis::kGetValue).Read(operand, offset, bytes);
    if (ThisCore().observed) NoteLoad(span);
    return span.start;
}

void ScalarWrite(const Operand& operand, int64_t offset, const void* value, size_t bytes) {
    RequireScalarReach(apis::kSetValue, operand);
    Instruction(apis::kSetValue).Store(operand, offset, value, bytes);
}

void* ScalarReference(const Operand& operand, int64_t offset, size_t bytes) {
    RequireScalarReach(apis::kElementReference, operand);
    Core& core = RunningCore();
    if (operand.memory == Memory::kGlobal) WatchForPolling(core, operand.data + offset);
    const Instruction instruction(apis::kElementReference);
    uint8_t* start = Checked(core, instruction.api, operand, offset, bytes, false);
    if (!core.observed) return start;
    Announce(core, instruction, {Access::Kind::kUnknown, {start, bytes, operand.memory}, operand, {}});
    NoteReference(start);
    return start;
}

}  // namespace opsbuild::emu
