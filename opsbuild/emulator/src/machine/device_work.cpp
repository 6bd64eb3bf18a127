#include "machine/device_work.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <utility>

#include "machine/crashes.h"
#include "machine/findings.h"
#include "machine/heap.h"
#include "machine/sites.h"
#include "opsbuild_emu/spec/rules/host.h"

namespace opsbuild::emu {
namespace {

pthread_mutex_t busy = PTHREAD_MUTEX_INITIALIZER;
thread_local int depth = 0;
bool forked = false;
bool rehearses = false;

}  // namespace

// A core's launch already has the device.
DeviceWork::DeviceWork() {
    if (runningCore != nullptr || depth++ != 0) return;
    ClaimDevice();
    pthread_mutex_lock(&busy);
}

DeviceWork::~DeviceWork() {
    if (runningCore == nullptr) EndDeviceWorkAbove(depth - 1);
}

void EndDeviceWorkAbove(int kept) {
    if (std::exchange(depth, kept) == kept || kept != 0) return;
    const auto lock = LockHeap();
    CloseAll();
    pthread_mutex_unlock(&busy);
}

bool InDeviceWork() { return depth != 0; }
int DeviceWorkDepth() { return depth; }

void* OpenGlobal(const void* address) {
    const auto lock = LockHeap();
    if (Allocation* allocation = AllocationNear(address)) Open(*allocation, true);
    return const_cast<void*>(address);
}

void ClaimDevice() {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, [] {
        CatchHostCrashes();
        pthread_atfork(nullptr, nullptr, [] {
            forked = true;
            // The thread that may have held it is not in the child.
            pthread_mutex_init(&busy, nullptr);
        });
    });
}

bool IsForkedChild() { return forked; }

void BeginRehearsal() { forked = false, rehearses = true; }
bool IsRehearsal() { return rehearses; }

bool RefusesForkedLaunch(const char* kernel) {
    if (!forked) return rehearses;
    ReportHostMistake(rules::kForkedProcess,
                      Format("%s is launched in a process that was forked after its parent had set the device", kernel),
                      "Fork before aclrtSetDevice, or start the child with exec (in Python, the 'spawn' method).");
    return true;
}

void ReportHostMistake(const Rule& rule, const std::string& message, const char* fix, uintptr_t instruction) {
    const DeviceWork work;
    Record(rule, Culprit{"", "", 0}, message, fix, HostSite(instruction));
    PrintFindings();
}

bool IsDebugged() {
    constexpr char kField[] = "TracerPid:";
    char status[512] = {};
    const int file = open("/proc/self/status", O_RDONLY | O_CLOEXEC);
    if (file < 0) return false;
    const bool isRead = read(file, status, sizeof(status) - 1) > 0;
    close(file);
    const char* field = isRead ? strstr(status, kField) : nullptr;
    return field != nullptr && atoi(field + strlen(kField)) != 0;
}

}  // namespace opsbuild::emu
