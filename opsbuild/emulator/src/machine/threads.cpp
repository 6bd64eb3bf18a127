#include "machine/threads.h"

#include "machine/findings.h"
#include "machine/sites.h"
#include "machine/system_workspace.h"
#include "observers/check/history.h"

namespace opsbuild::emu {

__thread ThreadHooks* runningThreads __attribute__((tls_model("initial-exec")));

void AnnounceForThreads(const Instruction& instruction, Access::Kind kind, const Span& span, Site site) {
    const EarlierSite earlier(site);
    const Operand operand{const_cast<uint8_t*>(span.start), span.memory};
    if (span.memory == Memory::kGlobal && kind != Access::Kind::kRead) {
        CheckSystemWorkspaceWrite(instruction.api, span.start, span.bytes);
    }
    const Access access{kind, span, operand, {}, nullptr, 0};
    for (Observer* observer : Listeners()) observer->OnAccess(RunningCore(), instruction, access);
}

Moment VectorMoment() { return Checking() ? LaunchOrder().Now(RunningCore(), Pipe::kVector) : Moment{}; }

bool PrecedesVectorPipe(const Moment& earlier) {
    return !Checking() || LaunchOrder().Precedes(earlier, RunningCore(), Pipe::kVector);
}

}  // namespace opsbuild::emu
