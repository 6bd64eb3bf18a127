#include "machine/captures.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>
#include <unwind.h>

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

class Watch;
thread_local Watch* watch = nullptr;
// Those that handlers have used since this thread last waited. A pointer, since static destructors wait too.
thread_local std::map<Site, Capture>* unawaited = nullptr;

class Watch {
public:
    Watch(void* closure, size_t bytes) : words_(static_cast<uintptr_t*>(closure)), count_(bytes / sizeof(uintptr_t)) {
        if (StackEnd() > stack_) Shift(words_, count_, stack_, std::min(kReachBytes, StackEnd() - stack_), Window());
        watch = this;
    }
    ~Watch() {
        watch = nullptr;
        Shift(words_, count_, Window(), kReachBytes, stack_);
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
    OwnSegvHandler handler_;
    uintptr_t stack_ = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
    uintptr_t* words_;
    size_t count_;
    uintptr_t innermost_ = UINTPTR_MAX;  // Of the variables that it has used, this one is gone first.
    Site site_ = 0;
};

}  // namespace

int RunHandler(void* closure, size_t bytes, int (*call)(void*)) {
    if (!Checking() || !UsesTaskQueue() || watch != nullptr || IsDebugged()) return call(closure);
    WidenSignalStack();
    const Watch watching(closure, bytes);
    return call(closure);
}

bool AdmitCapturedAccess(const uint8_t* address, void* context) {
    if (watch == nullptr) return false;
    const uintptr_t offset = reinterpret_cast<uintptr_t>(address) - Window();
    if (offset < kReachBytes) watch->Admit(offset, context);
    return offset < kReachBytes;
}

void CheckCaptures() {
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
