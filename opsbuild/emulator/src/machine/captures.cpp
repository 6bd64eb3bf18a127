#include "machine/captures.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <cerrno>
#include <map>
#include <memory>
#include <utility>

#include "machine/crashes.h"
#include "machine/device_work.h"
#include "machine/findings.h"
#include "machine/sites.h"
#include "machine/streams.h"
#include "opsbuild_emu/framework.h"
#include "opsbuild_emu/spec/rules/host.h"

namespace opsbuild::emu {
namespace {

// How far up the stack a captured variable may lie.
constexpr uintptr_t kReachBytes = 8 << 20;
// A child may wait for ever for a thread that it lacks.
constexpr unsigned kRehearsalSeconds = 5;

// One call of a function, among those that are running.
struct Frame {
    uintptr_t function = 0;
    uintptr_t end = 0;
};

struct Capture {
    uintptr_t address;
    Frame frame;
};

Frame FrameThatHolds(uintptr_t address) {
    std::pair<uintptr_t, Frame> search{address, {}};
    const auto visit = [](_Unwind_Context* context, void* state) {
        auto& [wanted, frame] = *static_cast<decltype(search)*>(state);
        // The unwinder gives a function with the start of its frame, which is the end of the one before.
        frame.end = _Unwind_GetCFA(context);
        if (frame.end > wanted) return _URC_END_OF_STACK;
        frame.function = _Unwind_GetRegionStart(context);
        return _URC_NO_REASON;
    };
    _Unwind_Backtrace(visit, &search);
    return search.second;
}

uintptr_t StackEnd() {
    static thread_local const uintptr_t end = [] {
        pthread_attr_t attributes;
        void* start = nullptr;
        size_t bytes = 0;
        if (pthread_getattr_np(pthread_self(), &attributes) != 0) return uintptr_t{0};
        pthread_attr_getstack(&attributes, &start, &bytes);
        pthread_attr_destroy(&attributes);
        return reinterpret_cast<uintptr_t>(start) + bytes;
    }();
    return end;
}

uintptr_t Window() {
    static const void* const start =
        mmap(nullptr, kReachBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return reinterpret_cast<uintptr_t>(start);
}

template <typename Word>
bool Shift(Word* words, size_t count, uintptr_t from, uintptr_t bytes, uintptr_t to) {
    bool any = false;
    for (Word* word = words; word != words + count; ++word) {
        const uintptr_t offset = static_cast<uintptr_t>(*word) - from;
        if (offset < bytes) *word = to + offset, any = true;
    }
    return any;
}

void Shift(const Handler& handler, uintptr_t from, uintptr_t bytes, uintptr_t to) {
    for (const ClosurePart* part = handler.parts; part != handler.parts + handler.partCount; ++part)
        Shift(static_cast<uintptr_t*>(part->start), part->bytes / sizeof(uintptr_t), from, bytes, to);
}

std::atomic<uint64_t> waits = 0;
// In a child that runs a handler again: where it tells its parent which instruction used the freed memory.
uintptr_t* usedAt = nullptr;

[[noreturn]] void Rehearse(const Handler& handler, uintptr_t start, size_t bytes) {
    BeginRehearsal();
    // Nothing that the handler prints or saves may happen twice.
    for (int file = 0, files = std::min(getdtablesize(), 1 << 16); file < files; ++file) close(file);
    const rlimit none{};
    setrlimit(RLIMIT_NOFILE, &none), setrlimit(RLIMIT_CORE, &none);
    signal(SIGALRM, SIG_DFL), alarm(kRehearsalSeconds);
    const OwnSegvHandler segv;
    Shift(handler, start, std::min(bytes + 1, kReachBytes), Window());
    try {
        handler.call(handler.closure);
    } catch (...) {
        // Its launch was refused.
    }
    _exit(0);
}

class Watch;
thread_local Watch* watch = nullptr;
// Those that handlers have used since this thread last waited. A pointer, since static destructors wait too.
thread_local std::map<Site, Capture>* unawaited = nullptr;

class Watch {
public:
    explicit Watch(const Handler& handler) : handler_(handler) {
        if (StackEnd() > stack_) Shift(handler_, stack_, std::min(kReachBytes, StackEnd() - stack_), Window());
        watch = this;
    }
    ~Watch() {
        watch = nullptr;
        Shift(handler_, Window(), kReachBytes, stack_);
        if (site_ == 0) return;
        if (unawaited == nullptr) unawaited = new std::map<Site, Capture>;
        (*unawaited)[site_] = {innermost_, FrameThatHolds(innermost_)};
    }
    Watch(const Watch&) = delete;

    void Admit(uintptr_t offset, void* context) {
        if (stack_ + offset < innermost_) {
            const DeviceWork work;
            innermost_ = stack_ + offset;
            site_ = HostSite(PlaceOf(context).first);
        }
        mcontext_t& registers = static_cast<ucontext_t*>(context)->uc_mcontext;
#if defined(__aarch64__)
        Shift(registers.regs, std::size(registers.regs), Window(), kReachBytes, stack_);
#else
        Shift(registers.gregs, REG_RSP, Window(), kReachBytes, stack_);
#endif
    }

private:
    OwnSegvHandler segv_;
    uintptr_t stack_ = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    const Handler& handler_;
    uintptr_t innermost_ = UINTPTR_MAX;  // Of the variables that it has used, this one is gone first.
    Site site_ = 0;
};

}  // namespace

uint64_t TaskQueueWaits() { return waits; }

bool WatchesHandlers() { return Checking() && UsesTaskQueue() && watch == nullptr && !IsRehearsal() && !IsDebugged(); }

int RunHandler(const Handler& handler) {
    WidenSignalStack();
    const Watch watching(handler);
    return handler.call(handler.closure);
}

void CheckFreedCapture(const Handler& handler, const void* start, size_t bytes) {
    if (InDeviceWork()) return;
    void* const shared = mmap(nullptr, sizeof(uintptr_t), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    const pid_t child = shared != MAP_FAILED ? fork() : -1;
    if (child == 0)
        usedAt = static_cast<uintptr_t*>(shared), Rehearse(handler, reinterpret_cast<uintptr_t>(start), bytes);
    while (child > 0 && waitpid(child, nullptr, 0) < 0 && errno == EINTR) continue;
    // A handler that could not be tried counts as using what it points to.
    const uintptr_t instruction = child > 0 ? *static_cast<uintptr_t*>(shared) : 0;
    munmap(shared, sizeof(uintptr_t));
    if (child > 0 && instruction == 0) return;
    ReportHostMistake(
        rules::kDanglingCapture,
        Format("the handler of %s uses memory that may be freed before torch_npu's task queue runs it", handler.name),
        "Capture tensors and containers by value, with [=], and no pointer or reference into one.", instruction);
}

bool AdmitCapturedAccess(const uint8_t* address, void* context) {
    if (watch == nullptr && usedAt == nullptr) return false;
    const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - Window();
    if (offset >= kReachBytes) return false;
    if (usedAt != nullptr) *usedAt = PlaceOf(context).first, _exit(0);
    watch->Admit(offset, context);
    return true;
}

void CheckCaptures() {
    ++waits;
    const std::unique_ptr<std::map<Site, Capture>> captures(std::exchange(unawaited, nullptr));
    if (captures == nullptr) return;
    for (const auto& [site, capture] : *captures) {
        const Frame now = FrameThatHolds(capture.address);
        if (now.function == capture.frame.function && now.end == capture.frame.end) continue;
        Record(rules::kDanglingCapture, Culprit{"", "", 0},
               "an OpCommand's handler uses a variable of a function that may have returned before torch_npu's task "
               "queue runs it",
               "Capture by value, with [=], and capture no pointer to a local variable.", site);
        PrintFindings();
    }
}

}  // namespace opsbuild::emu
