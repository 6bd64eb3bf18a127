#include "machine/kept_faults.h"

#include <atomic>
#include <mutex>
#include <utility>

#include "machine/streams.h"
#include "opsbuild_emu/framework.h"

namespace opsbuild::emu {
namespace {

std::atomic<bool> keeps{false};
std::mutex lock;
// Never destroyed: they are asked for at exit.
std::string& kept = *new std::string;

}  // namespace

void KeepFaults() { keeps = true; }

void KeepFault(const std::string& journalLine) {
    const std::lock_guard guard(lock);
    if (keeps) kept += journalLine;
}

void TakeFaults(void (*take)(const char* lines, void* context), void* context) {
    std::unique_lock guard(lock);
    const std::string lines = std::exchange(kept, "");
    guard.unlock();
    if (lines.empty()) return;
    {
        const DeviceWork work;
        ForgetPrintedErrors();
        TakeAnyFault();
    }
    take(lines.c_str(), context);
}

}  // namespace opsbuild::emu
