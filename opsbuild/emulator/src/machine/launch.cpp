// A launch: its cores, their threads and their memories.
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

#include "machine/crashes.h"
#include "machine/device_work.h"
#include "machine/embedding.h"
#include "machine/findings.h"
#include "machine/host_pointers.h"
#include "machine/journal.h"
#include "machine/observer.h"
#include "machine/pointer_accesses.h"
#include "machine/raw_pointers.h"
#include "machine/scheduler.h"
#include "machine/threads.h"
#include "machine/ub_plan.h"
#include "machine/watchdog.h"
#include "opsbuild_emu/builtins.h"
#include "opsbuild_emu/spec/archs.h"

namespace opsbuild::emu {

__thread CoreState* runningCore;
__thread int64_t builtins::block_idx;
__thread int64_t builtins::block_num;

namespace {

constexpr int kVectorCoreException = 507035;
constexpr int kAiCoreException = 507015;
constexpr uint32_t kMaxBlocks = 65535;
constexpr size_t kStackBytes = 8 << 20;
constexpr int kSsbuffer = static_cast<int>(Memory::kSsbuffer);

thread_local int deviceError = 0;

struct Device {
    std::vector<Core*> cores;
    std::vector<Observer*> observers;
    std::vector<Observer*> listeners;
    LaunchState launch{};
    uint64_t launches = 0;
    uint64_t runs = 0;
};

// Never destroyed: its threads outlive main.
Device& TheDevice() {
    static Device& device = *new Device;
    return device;
}

// Kernels cut GetPhyAddr to 32 bits to get an offset, so UB starts at a multiple of 4 GiB wherever there is room.
uint8_t* MapWindows() {
    constexpr size_t kBytes = kMemories * kWindowBytes;
    const auto map = [](uintptr_t hint) {
        return mmap(reinterpret_cast<void*>(hint), kBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1,
                    0);
    };
    void* mapping = map(0);
    if (mapping == MAP_FAILED) return nullptr;
    static uintptr_t slot = reinterpret_cast<uintptr_t>(mapping) >> 32;
    for (int attempt = 0; attempt < 1024 && slot > 1; ++attempt) {
        void* aligned = map(--slot << 32);
        if (aligned == MAP_FAILED) break;
        munmap(mapping, kBytes);
        mapping = aligned;
        if (reinterpret_cast<uintptr_t>(aligned) == slot << 32) break;
    }
    return static_cast<uint8_t*>(mapping);
}

void RunKernel(Core& core) {
    const LaunchRequest& request = CurrentLaunch().request;
    builtins::block_idx = core.block;
    builtins::block_num = core.blocks;
    if (core.observed) StartPointers();
    for (Observer* observer : Listeners()) observer->BeginCore(core);
    StartEvents();
    request.body(request.context);
    if (core.observed) FinishPointers();
    FinishEvents();
    for (Observer* observer : Listeners()) observer->EndCore(core);
}

void* CoreThread(void* argument) {
    Core& core = *static_cast<Core*>(argument);
    core.stackTop = static_cast<const uint8_t*>(__builtin_frame_address(0));
    CatchCrashesOnThisThread();
    WatchThisCore();
    for (;;) {
        WaitForPost(core.resume);
        runningCore = &core;
        if (sigsetjmp(core.exit, 0) == 0) {
            if (!KernelStopped()) RunKernel(core);
        }
        runningThreads = nullptr;
        FinishCore(core);
    }
    return nullptr;
}

Core* NewCore() {
    Core* core = new Core{};
    sem_init(&core->resume, 0, 0);
    uint8_t* windows = MapWindows();
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, kStackBytes);
    pthread_t thread;
    if (windows == nullptr || pthread_create(&thread, &attributes, CoreThread, core) != 0) {
        ReportHostError("host-resources", "cannot start a thread for each core of the device",
                        "Raise the limits on processes and address space (ulimit -u, ulimit -v).");
        exit(EXIT_FAILURE);
    }
    pthread_attr_destroy(&attributes);
    pthread_setname_np(thread, "ai core");
    for (int memory = 1; memory < kMemories; ++memory) core->base[memory] = windows + (memory - 1) * kWindowBytes;
    core->ownUb = core->base[static_cast<int>(Memory::kUb)];
    core->ownL1 = core->base[static_cast<int>(Memory::kL1)];
    core->ownSsbufferEnd = core->base[kSsbuffer] + kWindowBytes / 2;
    mprotect(core->ownSsbufferEnd - getpagesize(), getpagesize(), PROT_READ | PROT_WRITE);
    return core;
}

void SizeMemories(Core& core, const Chip& chip) {
    const uint64_t capacities[kSsbuffer] = {0,
                                            chip.ubBytes,
                                            chip.l1Bytes,
                                            chip.l0aBytes,
                                            chip.l0bBytes,
                                            chip.l0cBytes,
                                            chip.biasBytes,
                                            chip.arch.wholeFixpipeBytes,
                                            chip.arch.scaleBytes,
                                            chip.arch.scaleBytes};
    core.base[static_cast<int>(Memory::kUb)] = core.ownUb;
    core.base[static_cast<int>(Memory::kL1)] = core.ownL1;
    for (int memory = 1; memory < kSsbuffer; ++memory) {
        if (core.capacity[memory] == capacities[memory]) continue;
        mprotect(core.base[memory], core.capacity[memory], PROT_NONE);
        core.capacity[memory] = capacities[memory];
        mprotect(core.base[memory], capacities[memory], PROT_READ | PROT_WRITE);
    }
}

void PlaceSsbuffer(Core& core, const Core& firstOfBlock, CoreRatio ratio) {
    constexpr uint32_t kSharers = 3;
    const bool isShared = ratio.cube != 0 && ratio.vector != 0;
    core.capacity[kSsbuffer] = CurrentArch().ssbufferBytes * (isShared ? kSharers : 1);
    core.base[kSsbuffer] = (isShared ? firstOfBlock : core).ownSsbufferEnd - core.capacity[kSsbuffer];
}

void PrepareBlocks(uint32_t first, uint32_t count) {
    Device& device = TheDevice();
    const LaunchRequest& request = device.launch.request;
    const uint32_t perBlock = request.ratio.cube + request.ratio.vector;
    while (device.cores.size() < count * perBlock) device.cores.push_back(NewCore());
    device.launch.cores = device.cores.data();
    device.launch.coreCount = count * perBlock;
    for (uint32_t index = 0; index < count * perBlock; ++index) {
        Core& core = *device.cores[index];
        const uint32_t place = index % perBlock;
        core.arch = device.launch.chip->arch.id;
        core.thread = kNoThread;
        SizeMemories(core, *device.launch.chip);
        core.base[static_cast<int>(Memory::kL1)] = device.cores[index - place]->ownL1;
        PlaceSsbuffer(core, *device.cores[index - place], request.ratio);
        core.cube = place < request.ratio.cube;
        core.observed = !device.listeners.empty();
        core.index = index;
        core.block = first + index / perBlock;
        core.subBlock = core.cube ? 0 : place - request.ratio.cube;
        core.blocks = request.blocks;
        core.ratio = request.ratio;
        core.run = ++device.runs;
        core.registers = Registers{};
        core.registers.systemWorkspace = static_cast<uint8_t*>(request.systemWorkspace);
        core.status = Core::Status::kReady;
        core.work = core.polls = core.modesSet = 0;
        core.hasFlushed = core.skipsLastFlush = core.ownsSpareUb = false;
        core.lastGlobalRead = nullptr;
        for (auto& recent : core.recent) std::fill(std::begin(recent), std::end(recent), GlobalBuffer{});
    }
}

uint32_t ThreadCount() {
    const char* asked = getenv("OPSBUILD_EMU_THREADS");
    if (asked != nullptr && atoi(asked) > 0) return atoi(asked);
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof(allowed), &allowed) == 0 ? CPU_COUNT(&allowed) : 1;
}

bool IsLaunchable(const LaunchRequest& request, const Chip& chip) {
    if (request.arch != chip.arch.number) {
        const std::string text =
            Format("%s was built for dav-%d, and the device is an %s", request.kernel, request.arch, chip.name);
        ReportHostError("launch", text.c_str(), "Build it for this SoC, or choose another with --soc.");
        return false;
    }
    if (request.blocks == 0 || request.blocks > kMaxBlocks) {
        const std::string text = Format("%s is launched on %u blocks", request.kernel, request.blocks);
        ReportHostError("launch", text.c_str(), "Launch from 1 to 65535 blocks; a tiling function calls SetBlockDim.");
        return false;
    }
    return true;
}

bool RunLaunch(const LaunchRequest& request) {
    Device& device = TheDevice();
    const Chip& chip = CurrentChip();
    TakeArguments();
    TakeDynamicUb();
    if (RefusesForkedLaunch(request.kernel) || !IsLaunchable(request, chip)) return false;
    const uint32_t physical = request.ratio.cube != 0 ? chip.cubeCores : chip.vectorCores / request.ratio.vector;
    device.launch = {request, &chip, nullptr, 0, physical};
    ++device.launches;
    Journal("launch")
        .Text("kernel", request.kernel)
        .Text("chip", chip.name)
        .Number("cube_cores", chip.cubeCores)
        .Number("vector_cores", chip.vectorCores)
        .Number("blocks", request.blocks)
        .Number("cores", std::min(request.blocks, physical) * (request.ratio.cube + request.ratio.vector))
        .Write();
    const OwnSegvHandler handler;
    device.listeners.clear();
    for (Observer* observer : device.observers) {
        if (observer->BeginLaunch(device.launch)) device.listeners.push_back(observer);
    }
    ClearKernelStopped();
    CloseGuards();
    for (uint32_t first = 0; first < request.blocks && !KernelStopped(); first += physical) {
        PrepareBlocks(first, std::min(physical, request.blocks - first));
        RunCores(device.launch.cores, device.launch.coreCount, device.listeners.empty() ? ThreadCount() : 1);
    }
    for (Observer* observer : device.listeners) observer->EndLaunch(device.launch, KernelStopped());
    PrintFindings();
    return !KernelStopped();
}

}  // namespace

void Launch(const LaunchRequest& request) {
    if (runningCore != nullptr) Unsupported("<<<>>>", "a kernel cannot launch another");
    const DeviceWork work;
    ShareEmbeddingWithCores();
    PreferChip(Format("dav-%d", request.arch).c_str());
    if (RunLaunch(request) || deviceError != 0) return;
    deviceError = request.ratio.cube != 0 ? kAiCoreException : kVectorCoreException;
}

void SetDeviceError(int code) { deviceError = code; }
int TakeDeviceError() { return std::exchange(deviceError, 0); }
const LaunchState& CurrentLaunch() { return TheDevice().launch; }
uint64_t LaunchSerial() { return TheDevice().launches; }

uint32_t CoreNumber(const CoreState& core) {
    return core.cube ? core.block : core.block * core.ratio.vector + core.subBlock;
}

bool AddObserver(Observer& observer) {
    TheDevice().observers.push_back(&observer);
    return true;
}

const std::vector<Observer*>& AllObservers() { return TheDevice().observers; }
const std::vector<Observer*>& Listeners() { return TheDevice().listeners; }

}  // namespace opsbuild::emu
