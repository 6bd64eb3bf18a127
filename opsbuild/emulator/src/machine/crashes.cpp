#include "machine/crashes.h"

#include <errno.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "machine/captures.h"
#include "machine/device_work.h"
#include "machine/embedding.h"
#include "machine/findings.h"
#include "machine/freed_addresses.h"
#include "machine/raw_pointers.h"
#include "machine/sites.h"
#include "opsbuild_emu/spec/rules/host.h"
#include "opsbuild_emu/spec/rules/memory.h"
#include "opsbuild_emu/spec/rules/program.h"

namespace opsbuild::emu {
namespace {

constexpr int kSignals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL};
constexpr size_t kSignalStackBytes = 256 << 10;

struct sigaction earlier[NSIG];

struct Crash {
    int signal;
    const uint8_t* address;  // Null unless the page is there, and closed.
    uintptr_t instruction;
    uintptr_t frame;
};

Crash CrashOf(int signal, const siginfo_t& info, const void* context) {
    const auto [instruction, frame] = PlaceOf(context);
    const bool closed =
        signal == SIGSEGV && info.si_code == SEGV_ACCERR && reinterpret_cast<uintptr_t>(info.si_addr) != instruction;
    return {signal, closed ? static_cast<const uint8_t*>(info.si_addr) : nullptr, instruction, frame};
}

void RecordCrash(const Core& core, const Crash& crash, Site site) {
    const int ub = static_cast<int>(Memory::kUb);
    const uintptr_t inUb = reinterpret_cast<uintptr_t>(crash.address) - reinterpret_cast<uintptr_t>(core.base[ub]);
    if (crash.signal == SIGFPE) {
        Record(rules::kDivisionByZero, &core, "an integer is divided by zero",
               "Check the divisor, and the tiling data that it comes from.", site);
    } else if (crash.signal == SIGABRT) {
        Record(rules::kCrash, &core, "the kernel called abort", "Find out why it gives up.", site);
    } else if (crash.signal == SIGILL || crash.signal == SIGTRAP) {
        Record(rules::kCrash, &core, "the kernel reached code that cannot run",
               "Look for a function that should return a value and doesn't.", site);
    } else if (IsHostArgument(crash.address)) {
        Record(rules::kHostPointer, &core, "the kernel uses a pointer to the host's memory", kHostPointerFix, site);
    } else if (IsKeptAddress(crash.address)) {
        Record(rules::kReplayFreed, &core, "the kernel uses a pointer to freed memory", kReplayFreedFix, site);
    } else if (inUb < kWindowBytes) {
        Record(rules::kLocalCapacity, &core,
               Format("a pointer reaches address %zu of UB, which has %u bytes", inUb, core.capacity[ub]),
               "Check the index, and that the buffers fit.", site);
    } else if (IsInSsbuffer(core, crash.address)) {
        Record(rules::kLocalCapacity, &core, "a pointer reaches outside the SSBuffer", "Check the index.", site);
    } else {
        Record(rules::kCrash, &core, "the kernel used an address that is in no memory of the device",
               "Check the pointer and its index, and that nothing recurses without end.", site);
    }
}

const char* HostsMistake(int signal) {
    if (signal == SIGFPE) return "host code divides an integer by zero";
    if (signal == SIGABRT) return "host code aborts";
    if (signal == SIGILL || signal == SIGTRAP) return "host code reached code that cannot run";
    return "host code uses an address that is in no memory";
}

void OnHostCrash(const Crash& crash, bool isOwn) {
    if (crash.address != nullptr && AdmitHostAccess(crash.address, crash.instruction)) return;
    if (isOwn && IsContained() && !IsRehearsal()) {
        ReportHostMistake(rules::kCrash, HostsMistake(crash.signal),
                          "Check this line of the operator's tiling, inference or API, and what it was given.",
                          crash.instruction);
        AbandonCallAtOnce();
    }
    // The host's own crash: the instruction runs again, under whatever handled it before.
    sigaction(crash.signal, &earlier[crash.signal], nullptr);
    raise(crash.signal);
}

void OnKernelCrash(Core& core, const Crash& crash) {
    const Site site = SiteAt(crash.instruction, crash.frame);
    if (crash.address != nullptr && AdmitKernelAccess(core, crash.address, site)) return;
    TakeTurn();
    RecordCrash(core, crash, site);
    StopKernel();
}

void OnCrash(int signal, siginfo_t* info, void* context) {
    const int error = errno;
    const Crash crash = CrashOf(signal, *info, context);
    const bool isOwn = info->si_code > 0 || info->si_pid == getpid();
    if (runningCore != nullptr) {
        OnKernelCrash(RunningCore(), crash);
    } else if (!AdmitCapturedAccess(crash.address, context)) {
        OnHostCrash(crash, isOwn);
    }
    errno = error;
}

void Install(int signal, struct sigaction& displaced) {
    struct sigaction action{};
    action.sa_sigaction = OnCrash;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
    sigaction(signal, &action, &displaced);
}

}  // namespace

std::pair<uintptr_t, uintptr_t> PlaceOf(const void* context) {
    const mcontext_t& registers = static_cast<const ucontext_t*>(context)->uc_mcontext;
#if defined(__aarch64__)
    return {registers.pc, registers.regs[29]};
#else
    return {registers.gregs[REG_RIP], registers.gregs[REG_RBP]};
#endif
}

void CatchHostCrashes() {
    for (const int signal : kSignals) Install(signal, earlier[signal]);
}

void CatchCrashesOnThisThread() {
    // A stack of its own lets the handler report an overflow of the usual one.
    static thread_local char* const memory = new char[kSignalStackBytes];
    const stack_t stack{memory, 0, kSignalStackBytes};
    sigaltstack(&stack, nullptr);
    sigset_t signals;
    sigemptyset(&signals);
    for (const int signal : kSignals) sigaddset(&signals, signal);
    pthread_sigmask(SIG_UNBLOCK, &signals, nullptr);
}

void WidenSignalStack() {
    static thread_local bool isWide = false;
    stack_t current;
    if (std::exchange(isWide, true) || syscall(SYS_gettid) != getpid() || sigaltstack(nullptr, &current) != 0) return;
    if ((current.ss_flags & SS_DISABLE) == 0 && current.ss_size < kSignalStackBytes) CatchCrashesOnThisThread();
}

OwnSegvHandler::OwnSegvHandler() { Install(SIGSEGV, displaced_); }
OwnSegvHandler::~OwnSegvHandler() { sigaction(SIGSEGV, &displaced_, nullptr); }

OwnCrashHandlers::OwnCrashHandlers() {
    static const stack_t stack{new char[kSignalStackBytes], 0, kSignalStackBytes};
    sigaltstack(&stack, &displacedStack_);
    for (size_t index = 0; index < std::size(kCaught); ++index) Install(kCaught[index], displaced_[index]);
}

OwnCrashHandlers::~OwnCrashHandlers() {
    for (size_t index = 0; index < std::size(kCaught); ++index) sigaction(kCaught[index], &displaced_[index], nullptr);
    sigaltstack(&displacedStack_, nullptr);
}

}  // namespace opsbuild::emu
