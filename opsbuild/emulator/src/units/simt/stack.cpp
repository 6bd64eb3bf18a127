// The room for a thread's own arrays: its stack, and at best all of its registers.
#include <stdlib.h>

#include <utility>

#include "machine/heap.h"
#include "machine/sites.h"
#include "observers/dump/dump_files.h"
#include "opsbuild_emu/spec/rules/simt.h"
#include "units/simt/block.h"

namespace opsbuild::emu::simt {
namespace {

constexpr size_t kUsualStackBytes = 1152;
constexpr size_t kStackUnit = 128;

size_t RegisterBytes() {
    return 4 * (blockThreads > 1024 ? 16 : blockThreads > 512 ? 32 : blockThreads > 256 ? 64 : 128);
}

size_t StackBytes() {
    static uint64_t launch;
    static size_t bytes;
    if (std::exchange(launch, LaunchSerial()) != LaunchSerial()) {
        const std::string setting = AclSetting("simt_stack_size");
        bytes = setting.empty() ? kUsualStackBytes : RoundUp(strtoul(setting.c_str(), nullptr, 10), kStackUnit);
    }
    return bytes;
}

}  // namespace

void NoteStackArray(ptrdiff_t bytes) {
    if (runningThreads == nullptr || !Checking()) return;
    const size_t used = Block::Running("").AddToStack(bytes);
    if (bytes < 0 || used <= RegisterBytes() || used - RegisterBytes() <= StackBytes()) return;
    if (RecordAgain(rules::kThreadStack, CurrentSite())) return;
    Report(rules::kThreadStack,
           "Keep large arrays in UB or GM, or raise simt_stack_size in the file that aclInit is given.",
           "a thread's arrays take %zu bytes, and it has a stack of %zu and at most %zu in registers", used,
           StackBytes(), RegisterBytes());
}

}  // namespace opsbuild::emu::simt
