// AI CPU kernels that <<<>>> launches. They run on the calling thread, and the checker hears of each access.
#include "opsbuild_emu/aicpu_launch.h"

#include <setjmp.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <utility>
#include <vector>

#include "host/acl/capture.h"
#include "host/acl/launch.h"
#include "machine/aicpu_accesses.h"
#include "machine/findings.h"
#include "machine/freed_addresses.h"
#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/raw_pointers.h"
#include "machine/sites.h"
#include "opsbuild_emu/spec/rules/host.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/spec/rules/program.h"

namespace opsbuild::emu {
namespace {

// An access this close after a pointer's target is taken to go through that pointer.
constexpr uintptr_t kReach = 256;

struct Run {
    const char* name;
    const void* stackTop;
    std::vector<uintptr_t> hostPointers;  // Those among its arguments.
    sigjmp_buf exit;
};

// DeviceWork protects them.
Run* running = nullptr;
std::map<StreamKey, Processor>& processorsOfStreams = *new std::map<StreamKey, Processor>;

void Tell(const Rule& rule, const std::string& message, const char* fix) {
    Record(rule, Culprit{running->name, "the AI CPU", 0}, message, fix, HostSite());
}

[[noreturn]] void Stop() { siglongjmp(running->exit, 1); }

void CheckOutsideDevice(const void* address) {
    if (address < running->stackTop && address > __builtin_frame_address(0)) return;
    const auto reaches = [&](uintptr_t pointer) { return reinterpret_cast<uintptr_t>(address) - pointer < kReach; };
    if (IsKeptAddress(address)) {
        Tell(rules::kReplayFreed, "the kernel uses a pointer to freed memory", kReplayFreedFix);
    } else if (std::any_of(running->hostPointers.begin(), running->hostPointers.end(), reaches)) {
        Tell(rules::kHostPointer, "the kernel uses a pointer to the host's memory", kHostPointerFix);
    } else if (reinterpret_cast<uintptr_t>(address) < kGuardAfter) {
        Tell(rules::kCrash, "the kernel uses a null pointer", "Check the arguments that the launch is given.");
    } else {
        return;
    }
    Stop();
}

void NoteAccess(const void* address, size_t bytes, bool writes) {
    if (bytes == 0) return;
    const GlobalBuffer padded = FindPadded(address);
    if (padded.start == nullptr) return CheckOutsideDevice(address);
    const GlobalBuffer buffer = FindGlobal(padded.start);
    if (!Holds(buffer, address, bytes)) {
        const bool isPadding = Holds(padded, address, bytes);
        const ptrdiff_t offset = static_cast<const uint8_t*>(address) - buffer.start;
        Tell(isPadding ? rules::kGmBoundsPadding : rules::kGmBounds,
             Format("a pointer %s %zu bytes at offset %td of %s", writes ? "writes" : "reads", bytes, offset,
                    DescribeGlobal(buffer).c_str()),
             "Check the index against the number of elements.");
        if (!isPadding) Stop();
    }
    OpenGlobal(address);
    if (writes) return NoteHostWrite(address, bytes);
    NoteUse(address, bytes, Use::kRead);
    NoteHostRead(address, bytes);
}

// False if it was stopped.
bool CallWatched(const AicpuLaunch& launch, void* arguments, uint64_t& status) {
    if (sigsetjmp(running->exit, 0) != 0) return false;
    noteAicpuAccess = NoteAccess;
    status = launch.call(launch.kernel, arguments);
    return true;
}

// Each run gets a copy of the arguments, which the kernel may change.
void RunKernel(const AicpuLaunch& launch, const std::string& given) {
    std::vector<uintptr_t> arguments(given.size() / sizeof(uintptr_t) + 1);
    given.copy(reinterpret_cast<char*>(arguments.data()), given.size());
    Run run{launch.name, __builtin_frame_address(0), {}, {}};
    for (const uintptr_t word : arguments) {
        if (word >> 32 != 0 && IsHostMemory(reinterpret_cast<void*>(word))) run.hostPointers.push_back(word);
    }
    NoteHostKernel("aicpu", launch.name);
    running = &run;
    uint64_t status = 0;
    const bool ended = CallWatched(launch, arguments.data(), status);
    noteAicpuAccess = nullptr;
    running = nullptr;
    PrintFindings();
    if (status != 0) {
        const std::string message = Format("the AI CPU kernel %s returned %ld", launch.name, static_cast<long>(status));
        ReportHostError("aicpu-status", message.c_str(), "Return 0 from a kernel that has done its work.");
    }
    if (!ended || status != 0) SetDeviceError(ACL_ERROR_RT_AICPU_EXCEPTION);
}

}  // namespace

void NoteProcessor(void* stream, Processor processor, const char* kernel) {
    const DeviceWork work;
    if (!Checking() || processorsOfStreams.emplace(acl::KeyOf(stream), processor).first->second == processor) return;
    ReportHostMistake(rules::kMixedStream,
                      Format("%s is launched on a stream that the %s uses", kernel,
                             processor == Processor::kAicpu ? "AI Core" : "AI CPU"),
                      "Give each a stream of its own, and order the two with an event.");
}

void LaunchOnAicpu(const AicpuLaunch& launch) {
    if (launch.arguments == nullptr && launch.bytes != 0) {
        return ReportHostError("bad-launch", Format("%s has null arguments", launch.name).c_str(),
                               "Give the address and the size of a struct of the host's.");
    }
    if (RefuseLaunch(launch.name, launch.blocks, launch.stream) != ACL_SUCCESS) return;
    if (launch.blocks != 1) Unsupported("an AI CPU kernel on several blocks", "launch it on 1, as CANN advises");
    NoteProcessor(launch.stream, Processor::kAicpu, launch.name);
    const std::string arguments(static_cast<const char*>(launch.arguments), launch.bytes);
    if (acl::Defers(launch.stream)) {
        const auto run = [=] { return RunKernel(launch, arguments), true; };
        acl::Defer(launch.stream, {acl::Task::Kind::kKernel, launch.name, run, arguments});
        return;
    }
    const StreamWork work(acl::KeyOf(launch.stream), launch.name);
    RunKernel(launch, arguments);
}

void FailAicpuAssert(const char* condition, const char* file, int line) {
    std::printf("[ASSERT]` %s ' at %s:%d\n", condition, file, line);
    std::fflush(stdout);
    if (noteAicpuAccess == nullptr) FailOutsideKernel();
    Tell(rules::kAssert, Format("the assertion %s failed", condition), "Find out why the condition is false.");
    Stop();
}

}  // namespace opsbuild::emu
