#include "machine/watchdog.h"

#include <dlfcn.h>
#include <errno.h>
#include <pthread.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <chrono>
#include <mutex>
#include <thread>
#include <vector>

#include "machine/crashes.h"
#include "machine/device_work.h"
#include "machine/embedding.h"
#include "machine/findings.h"
#include "machine/sites.h"

namespace opsbuild::emu {

std::atomic<bool> isOverdue{false};

namespace {

using Clock = std::chrono::steady_clock;

// Nothing else in a host is likely to use it, and by default it is ignored.
constexpr int kStopSignal = SIGURG;
constexpr Rule kTimeout{"timeout", Weight::kFault, Effect::kStops, ""};
constexpr char kFix[] = "Look for a loop that never ends, or allow more time with `timeout`.";

struct Watch {
    std::mutex lock;
    std::vector<pthread_t> cores;
    bool isOn = false;
    bool isMainThread = false;
    pthread_t host;
    double timeout = 0;
    Clock::time_point start;
    bool hearsInterrupts = false;
    struct sigaction hostsInterrupt;
    std::atomic<bool> isInterrupted{false};
};

// Never destroyed: its thread outlives main.
Watch& TheWatch() {
    static Watch& watch = *new Watch;
    return watch;
}

// The emulator and the system's libraries may hold locks, so a thread is stopped only outside them.
bool IsUsersCode(uintptr_t instruction) {
    Dl_info image, own;
    if (dladdr(reinterpret_cast<void*>(instruction), &image) == 0 || dladdr(&isOverdue, &own) == 0) return false;
    for (const char* name : {"/libopsbuild_", "/libc.so", "/libc-", "/libpthread", "/libdl", "/libstdc++", "/libgcc_s",
                             "/ld-", "linux-vdso"}) {
        if (strstr(image.dli_fname, name) != nullptr) return false;
    }
    return image.dli_fbase != own.dli_fbase;
}

void OnStopSignal(int, siginfo_t*, void* context) {
    const int error = errno;
    const auto [instruction, frame] = PlaceOf(context);
    if (isOverdue && runningCore != nullptr) {
        // A core whose slice is over may be asking, under the scheduler's lock, whether others can run.
        if (!RunningCore().sliceOver && IsUsersCode(instruction)) StopOverdueCore(instruction, frame);
    } else if (isOverdue && IsContained() && IsUsersCode(instruction)) {
        if (!TheWatch().isInterrupted) {
            ReportHostMistake(kTimeout, Format("host code is still running after %g s", TheWatch().timeout), kFix,
                              instruction);
        }
        AbandonCallAtOnce();
    }
    errno = error;
}

void OnInterrupt(int signal) {
    TheWatch().isInterrupted = true;
    TheWatch().hostsInterrupt.sa_handler(signal);
}

// Only for calls that last, since it costs three system calls.
void HearInterrupts(Watch& watch) {
    sigaction(SIGINT, nullptr, &watch.hostsInterrupt);
    struct sigaction own = watch.hostsInterrupt;
    if ((own.sa_flags & SA_SIGINFO) != 0 || own.sa_handler == SIG_DFL || own.sa_handler == SIG_IGN) return;
    own.sa_handler = OnInterrupt;
    watch.hearsInterrupts = sigaction(SIGINT, &own, nullptr) == 0;
}

void KeepWatch() {
    Watch& watch = TheWatch();
    for (;; std::this_thread::sleep_for(std::chrono::milliseconds(isOverdue ? 2 : 100))) {
        const std::lock_guard<std::mutex> guard(watch.lock);
        if (!watch.isOn) continue;
        // Python hands Ctrl-C to the main thread, and others go on with their work.
        if (!watch.hearsInterrupts && watch.isMainThread) HearInterrupts(watch);
        const std::chrono::duration<double> elapsed = Clock::now() - watch.start;
        isOverdue = watch.isInterrupted || (watch.timeout != 0 && elapsed.count() > watch.timeout);
        if (!isOverdue) continue;
        pthread_kill(watch.host, kStopSignal);
        for (const pthread_t core : watch.cores) pthread_kill(core, kStopSignal);
    }
}

bool StartWatching() {
    struct sigaction action{};
    action.sa_sigaction = OnStopSignal;
    action.sa_flags = SA_SIGINFO | SA_RESTART | SA_NODEFER;
    sigaction(kStopSignal, &action, nullptr);
    std::thread(KeepWatch).detach();
    return true;
}

}  // namespace

Watched::Watched(double timeout) {
    [[maybe_unused]] static const bool isStarted = StartWatching();
    static thread_local const bool isMainThread = syscall(SYS_gettid) == getpid();
    Watch& watch = TheWatch();
    const std::lock_guard<std::mutex> guard(watch.lock);
    watch.isOn = true;
    watch.isMainThread = isMainThread;
    watch.isInterrupted = false;
    watch.host = pthread_self();
    watch.timeout = timeout;
    watch.start = Clock::now();
}

Watched::~Watched() {
    Watch& watch = TheWatch();
    const std::lock_guard<std::mutex> guard(watch.lock);
    if (watch.hearsInterrupts) sigaction(SIGINT, &watch.hostsInterrupt, nullptr);
    isOverdue = watch.isOn = watch.hearsInterrupts = false;
}

void RestartWatch() {
    if (CurrentEmbedding() == nullptr) return;
    const std::lock_guard<std::mutex> guard(TheWatch().lock);
    TheWatch().start = Clock::now();
    isOverdue = TheWatch().isInterrupted.load();
}

void WatchThisCore() {
    const std::lock_guard<std::mutex> guard(TheWatch().lock);
    TheWatch().cores.push_back(pthread_self());
}

void StopOverdueCore(uintptr_t instruction, uintptr_t frame) {
    if (CurrentEmbedding() == nullptr) return;
    if (!TheWatch().isInterrupted) {
        Record(kTimeout, runningCore, Format("the kernel is still running after %g s", TheWatch().timeout), kFix,
               instruction != 0 ? SiteAt(instruction, frame) : CurrentSite());
    }
    StopKernel();
}

}  // namespace opsbuild::emu
