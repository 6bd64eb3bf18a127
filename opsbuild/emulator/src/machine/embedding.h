// Calls from a host that must outlive them, such as Python (opsbuild/call/runtime/emulator.py).
//
// Between OpsbuildBegin and OpsbuildEnd, one thread at a time has a vendor and a strictness of its own, and what it
// and its kernels print or find is kept for it. OpsbuildCall returns even if the function that it calls crashes.
#pragma once

#include <string>

#include "opsbuild_emu/device.h"

namespace opsbuild::emu {

enum class Strictness : uint8_t { kOff, kUsual, kStrict };

struct Embedding {
    std::string vendor;  // It comes before all others. May be empty.
    Strictness strictness;
    double timeout;      // In seconds, or 0 for never.
    std::string events;  // JSON lines.
    uint64_t serial;
};

// That of this thread, or on a core that of the thread which launched it. Null if there is none.
Embedding* CurrentEmbedding();
// The cores are about to run for this thread.
void ShareEmbeddingWithCores();

// Runs host code that may be the user's. False if the call was abandoned, after a finding. Only an embedded call is.
bool Contain(void (*work)(const void* context), const void* context);
template <typename Work>
bool Contain(const Work& work) {
    return Contain([](const void* context) { (*static_cast<const Work*>(context))(); }, &work);
}
// This thread is the host's, and is inside Contain.
bool IsContained();
// The address in the embedding host that OpsbuildCall returns to.
const void* EmbeddingCaller();
// These leave the innermost Contain, or else end the process. The second is for a signal's handler, and destroys
// nothing on its way.
[[noreturn]] void AbandonCall();
[[noreturn]] void AbandonCallAtOnce();

}  // namespace opsbuild::emu
