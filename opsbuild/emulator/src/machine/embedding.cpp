#include "machine/embedding.h"

#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <iostream>
#include <mutex>
#include <optional>
#include <utility>

#include "machine/crashes.h"
#include "machine/device_work.h"
#include "machine/findings.h"
#include "machine/journal.h"
#include "machine/streams.h"
#include "machine/watchdog.h"
#include "opsbuild_emu/framework.h"

namespace opsbuild::emu {
namespace {

constexpr int kAbandoned = 561000;  // ACLNN_ERR_INNER

// Takes the place of a stream of C's and its twin in C++. Programs that a call starts can write to its file too.
class Capture : std::streambuf {
public:
    Capture(const char* name, FILE*& stream, std::ostream& twin)
        : name_(name), stream_(stream), twin_(twin), file_(fdopen(memfd_create(name, MFD_CLOEXEC), "a+")) {}

    void Begin() {
        if (file_ == nullptr) return;
        displaced_ = std::exchange(stream_, file_);
        displacedBuffer_ = twin_.rdbuf(this);
    }

    void End(std::string& events) {
        if (file_ == nullptr) return;
        stream_ = displaced_;
        twin_.rdbuf(displacedBuffer_);
        fflush(file_);
        const off_t bytes = lseek(fileno(file_), 0, SEEK_END);
        if (bytes <= 0) return;
        std::string text(bytes, '\0');
        if (pread(fileno(file_), text.data(), bytes, 0) != bytes || ftruncate(fileno(file_), 0) != 0) perror(name_);
        events += Journal(name_).Text("text", text).Line();
    }

private:
    int overflow(int letter) override { return letter == EOF ? 0 : fputc(letter, file_); }
    std::streamsize xsputn(const char* text, std::streamsize count) override { return fwrite(text, 1, count, file_); }

    const char* name_;
    FILE*& stream_;
    std::ostream& twin_;
    FILE* file_;
    FILE* displaced_ = nullptr;
    std::streambuf* displacedBuffer_ = nullptr;
};

struct Host {
    std::mutex turn;
    Embedding embedding{};
    Capture captures[2] = {{"stdout", stdout, std::cout}, {"stderr", stderr, std::cerr}};
    std::optional<OwnCrashHandlers> handlers;
    void* target = nullptr;
    const void* caller = nullptr;
    sigjmp_buf* exit = nullptr;
};

// Never destroyed: the cores' threads outlive main.
Host& TheHost() {
    static Host& host = *new Host;
    return host;
}

thread_local bool isEmbedded = false;
bool coresAreEmbedded = false;

struct Abandoned {};

void ReportException(const char* text) {
    ReportHostError("crash", Format("host code threw an exception that nothing catches: %s", text).c_str(),
                    "Return a failing status instead: no exception may leave an operator's host function.");
}

}  // namespace

Embedding* CurrentEmbedding() {
    return (runningCore != nullptr ? coresAreEmbedded : isEmbedded) ? &TheHost().embedding : nullptr;
}

void ShareEmbeddingWithCores() { coresAreEmbedded = isEmbedded; }

bool Contain(void (*work)(const void*), const void* context) {
    if (!isEmbedded) return work(context), true;
    sigjmp_buf exit;
    sigjmp_buf* const outer = TheHost().exit;
    const int depth = DeviceWorkDepth();
    volatile bool hasReturned = false;
    if (sigsetjmp(exit, 0) == 0) {
        TheHost().exit = &exit;
        try {
            work(context);
            hasReturned = true;
        } catch (const Abandoned&) {
        } catch (const std::exception& error) {
            ReportException(error.what());
        } catch (...) {
            ReportException("it is no std::exception");
        }
    }
    TheHost().exit = outer;
    EndDeviceWorkAbove(depth);
    return hasReturned;
}

bool IsContained() { return isEmbedded && TheHost().exit != nullptr; }
const void* EmbeddingCaller() { return TheHost().caller; }

void AbandonCall() {
    if (IsContained()) throw Abandoned{};
    exit(EXIT_FAILURE);
}

void AbandonCallAtOnce() {
    if (IsContained()) siglongjmp(*TheHost().exit, 1);
    _exit(EXIT_FAILURE);
}

#pragma GCC visibility push(default)
extern "C" {

// False if the device is another chip already.
bool OpsbuildBecome(const char* name) {
    PreferChip(name);
    return FindChip(name) == &CurrentChip();
}

void OpsbuildBegin(const char* vendor, int strictness, double timeout) {
    Host& host = TheHost();
    ClaimDevice();
    host.turn.lock();
    isEmbedded = true;
    host.embedding = {vendor, static_cast<Strictness>(strictness), timeout, "", host.embedding.serial + 1};
    host.handlers.emplace();
    for (Capture& capture : host.captures) capture.Begin();
}

// Hands over the events as JSON lines, for free(). Null if there are none.
char* OpsbuildEnd() {
    if (!isEmbedded) return nullptr;
    Host& host = TheHost();
    std::string& events = host.embedding.events;
    for (Capture& capture : host.captures) capture.End(events);
    char* const copy = events.empty() ? nullptr : strdup(events.c_str());
    host.handlers.reset();
    isEmbedded = false;
    host.turn.unlock();
    return copy;
}

// For memory that a kernel wrote while the checker was off.
void OpsbuildNoteWritten(const void* address, size_t bytes) {
    const DeviceWork work;
    NoteHostWrite(address, bytes);
}

// Between two tests: the second inherits no unfinished work and no fault, and is told of each finding of its own.
void OpsbuildSettle() {
    TakeFaults([](const char*, void*) {}, nullptr);
    const DeviceWork work;
    WaitForAllStreams();
    TakeAnyFault();
    ForgetPrintedFindings();
}

// The function that the next OpsbuildCall calls.
void OpsbuildAim(void* function) { TheHost().target = function; }

// The caller passes that function's own arguments. On x86-64 and AArch64 they are in the registers for floats, those
// for integers, and then in words of the stack, so passing on all of these leaves each where it was.
#define EIGHT(T, a) T a##0, T a##1, T a##2, T a##3, T a##4, T a##5, T a##6, T a##7
#define THIRTY_TWO(T, a) EIGHT(T, a##0), EIGHT(T, a##1), EIGHT(T, a##2), EIGHT(T, a##3)
#define ALL(Real, Word) EIGHT(Real, f), THIRTY_TWO(Word, a), THIRTY_TWO(Word, b), THIRTY_TWO(Word, c)
__attribute__((no_sanitize("address", "undefined"))) int OpsbuildCall(ALL(double, uint64_t)) {
    Host& host = TheHost();
    host.caller = __builtin_return_address(0);
    const auto function = reinterpret_cast<int (*)(ALL(double, uint64_t))>(host.target);
    int status = kAbandoned;
    const Watched watched(host.embedding.timeout);
    Contain([=, &status] { status = function(ALL(, )); });
    return status;
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace opsbuild::emu
