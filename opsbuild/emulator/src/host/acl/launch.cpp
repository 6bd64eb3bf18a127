// Launches with <<<>>>.
#include "host/acl/launch.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "host/acl/capture.h"
#include "machine/embedding.h"
#include "machine/heap.h"
#include "machine/host_pointers.h"
#include "machine/ub_plan.h"
#include "opsbuild_emu/acl_errors.h"
#include "opsbuild_emu/machine.h"
#include "opsbuild_emu/program.h"

namespace opsbuild::emu {
namespace {

constexpr uint32_t kMaxBlocks = 65535;

thread_local KernelFacts* wantedFacts = nullptr;
thread_local const void* describedAt = nullptr;
thread_local int declaredAbi = 0;

struct CubeCopy {
    uint32_t unit;
    const char* launch;
    KernelBody body;
    const CubeCopy* next;
};
const CubeCopy* cubeCopies = nullptr;

struct Bodies {
    KernelBody vector;
    KernelBody cube;
    void* context;
};

void RunBody(void* context) {
    const auto* bodies = static_cast<const Bodies*>(context);
    (ThisCore().cube ? bodies->cube : bodies->vector)(bodies->context);
}

aclError Refuse(aclError code, const char* kernel, const char* problem, const char* fix) {
    char message[512];
    std::snprintf(message, sizeof(message), "%s %s", kernel, problem);
    ReportHostError("bad-launch", message, fix);
    return SetRecentError(code, message);
}

// A launch returns no status to `<<<>>>`, so a program that went on would seem to have run.
void RequireThisAbi() {
    if (std::exchange(declaredAbi, 0) == kAbiVersion) return;
    ReportHostError("package-abi", "this program's kernels were built for another version of the emulator",
                    "Rebuild the program with this opsbuild.");
    AbandonCall();
}

// The debugger knows this name, and does not stop in a kernel that it calls.
KernelFacts AskKernelForFacts(const Bodies& bodies) {
    KernelFacts facts{};
    wantedFacts = &facts;
    bodies.vector(bodies.context);
    wantedFacts = nullptr;
    return facts;
}

void Start(const KernelFacts& facts, uint32_t blocks, Bodies bodies) {
    Launch({facts.name, facts.arch, facts.ratio, blocks, RunBody, &bodies, facts.systemWorkspace, facts.autoSync});
}

// As a device does, the graph keeps the bytes of the arguments.
aclError Capture(const KernelFacts& facts, uint32_t blocks, void* stream, Bodies bodies, const ContextMaker& maker) {
    const void* const kernel = describedAt;
    static constexpr char kByName[] = "Launch the kernel by its name, or by that of a local pointer.";
    LaunchArguments arguments = std::exchange(NextArguments(), {});
    const std::optional<uint64_t> dynamicUb = std::exchange(NextDynamicUb(), {});
    if (!arguments.isWhole) Unsupported("the capture of a launch through an expression with local variables", kByName);
    const std::string bytes(reinterpret_cast<char*>(arguments.closure.start), arguments.closure.bytes);
    constexpr size_t kAlignment = 512;
    const std::shared_ptr<void> closure(std::aligned_alloc(kAlignment, RoundUp(bytes.size(), kAlignment)), std::free);
    arguments.closure.start = static_cast<uint8_t*>(std::memcpy(closure.get(), bytes.data(), bytes.size()));
    const std::shared_ptr<void> context = maker(closure.get());
    bodies.context = context.get();
    const auto run = [=, kept = std::pair(closure, context)] {
        if (AskKernelForFacts(bodies).name != facts.name || describedAt != kernel) {
            Unsupported("the replay of a launch through a pointer that has changed", kByName);
        }
        NextArguments() = arguments;
        NextDynamicUb() = dynamicUb;
        return Start(facts, blocks, bodies), true;
    };
    return acl::Defer(stream, {acl::Task::Kind::kKernel, facts.name, run, bytes});
}

}  // namespace

void DeclareAbi(int abiVersion) { declaredAbi = abiVersion; }

bool EnterKernel(const KernelFacts& facts) {
    if (wantedFacts != nullptr) {
        *wantedFacts = facts;
        describedAt = __builtin_return_address(0);
        return true;
    }
    if (runningCore == nullptr) {
        Refuse(ACL_ERROR_INVALID_PARAM, facts.name, "is a kernel, and was called like a host function",
               "Launch it with <<<blocks, nullptr, stream>>>.");
        return true;
    }
    if (facts.compiledFor == (runningCore->cube ? CompiledFor::kVector : CompiledFor::kCube)) {
        Unsupported("__DAV_* macros in a mixed kernel that is launched through a pointer or from another file",
                    "Launch it by name in the file that defines it, or use ASCEND_IS_AIC and ASCEND_IS_AIV.");
    }
    return false;
}

int RefuseLaunch(const char* kernel, uint32_t blocks, void* stream) {
    if (blocks == 0 || blocks > kMaxBlocks) {
        return Refuse(ACL_ERROR_RT_PARAM_INVALID, kernel,
                      blocks == 0 ? "is launched on no blocks" : "has too many blocks",
                      "Give <<<>>> 1 to 65535 blocks.");
    }
    if (RefusesForkedLaunch(kernel)) return SetRecentError(ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "a launch after fork");
    if (const aclError status = acl::NeedStream(kernel, stream)) {
        return Refuse(status, kernel, "is launched without a live stream",
                      "Call aclrtSetDevice, then pass a stream from aclrtCreateStream, or nullptr.");
    }
    return ACL_SUCCESS;
}

int LaunchProgramKernel(uint32_t blocks, void* stream, KernelBody body, KernelBody cubeBody, void* context) {
    return LaunchWithContext(blocks, stream, body, cubeBody, context,
                             [](void* closure) { return std::shared_ptr<void>(std::shared_ptr<void>(), closure); });
}

int LaunchWithContext(uint32_t blocks, void* stream, KernelBody body, KernelBody cubeBody, void* closure,
                      const ContextMaker& makeContext) {
    RequireThisAbi();
    const std::shared_ptr<void> context = makeContext(closure);
    const Bodies bodies{body, cubeBody != nullptr ? cubeBody : body, context.get()};
    const KernelFacts facts = AskKernelForFacts(bodies);
    if (facts.name == nullptr) {
        return Refuse(ACL_ERROR_INVALID_PARAM, "the function before <<<", "is not a kernel",
                      "Mark it __global__, and compile its file as ASC.");
    }
    ACL_TRY(RefuseLaunch(facts.name, blocks, stream));
    NoteProcessor(stream, Processor::kAiCore, facts.name);
    if (acl::Defers(stream)) return Capture(facts, blocks, stream, bodies, makeContext);
    const StreamWork work(acl::KeyOf(stream), facts.name);
    Start(facts, blocks, bodies);
    return ACL_SUCCESS;
}

bool RegisterCubeBody(uint32_t unit, const char* launch, KernelBody body) {
    cubeCopies = new CubeCopy{unit, launch, body, cubeCopies};
    return true;
}

KernelBody FindCubeBody(uint32_t unit, const char* launch) {
    for (const CubeCopy* copy = cubeCopies; copy != nullptr; copy = copy->next) {
        if (copy->unit == unit && std::strcmp(copy->launch, launch) == 0) return copy->body;
    }
    return nullptr;
}

}  // namespace opsbuild::emu
