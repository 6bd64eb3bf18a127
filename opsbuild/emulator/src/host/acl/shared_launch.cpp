// Launches with ICPU_RUN_KF, and what `opsbuild test --unit` needs to know of the tests that make them.
#include "opsbuild_emu/shared_launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <algorithm>
#include <set>
#include <string>
#include <vector>

#include "machine/device_work.h"
#include "machine/embedding.h"
#include "machine/findings.h"
#include "machine/global_memory.h"
#include "machine/heap.h"
#include "machine/journal.h"

namespace opsbuild::emu {
namespace {

// Never destroyed: programs free memory from their own static destructors.
std::set<void*>& live = *new std::set<void*>;

[[noreturn]] void Refuse(const char* rule, const std::string& message, const char* fix) {
    ReportHostError(rule, message.c_str(), fix);
    exit(EXIT_FAILURE);
}

// Empty if commas inside a template's arguments hide which text is whose.
std::vector<std::string> ArgumentNames(const SharedLaunch& launch) {
    std::vector<std::string> names(1);
    int depth = 0;
    for (const char* at = launch.names; *at != '\0'; ++at) {
        depth += (strchr("([{", *at) != nullptr) - (strchr(")]}", *at) != nullptr);
        if (*at == ',' && depth == 0) {
            names.emplace_back();
        } else if (*at != ' ' || !names.back().empty()) {
            names.back() += *at;
        }
    }
    return names.size() == launch.count ? names : std::vector<std::string>();
}

// Unwritten data does no harm there. It has both a workspace's name and its place: last, but for the tiling data.
bool IsWorkspace(const std::vector<std::string>& names, size_t index) {
    const auto isNamed = [](const std::string& name) {
        return strcasestr(name.c_str(), "workspace") != nullptr || strcasestr(name.c_str(), "work_space") != nullptr;
    };
    if (index >= names.size() || !isNamed(names[index])) return false;
    return std::all_of(names.begin() + index, names.end() - 1, isNamed);
}

// ICPU_RUN_KF has no status, so a program whose kernel was stopped would otherwise end well.
void FailAtExit() {
    static const int registered = atexit([] {
        fflush(nullptr);
        _exit(EXIT_FAILURE);
    });
    (void)registered;
}

void Note(const Journal& event) {
    const char* path = getenv("OPSBUILD_UNIT_NOTES");
    FILE* file = path != nullptr ? fopen(path, "ae") : nullptr;
    if (file == nullptr) return;
    fputs(event.Line().c_str(), file);
    fclose(file);
}

}  // namespace

void* AllocateShared(size_t bytes) {
    const DeviceWork work;
    void* start = AllocateGlobal(bytes);
    if (start == nullptr) {
        Refuse("host-resources", Format("GmAlloc cannot allocate %zu bytes", bytes), "Check the size.");
    }
    const auto lock = LockHeap();
    AllocationNear(start)->isShared = true;
    OpenGlobal(start);
    NoteHostWrite(start, bytes);
    live.insert(start);
    return start;
}

void FreeShared(void* start) {
    {
        const DeviceWork work;
        if (live.erase(start) != 0 && FreeGlobal(start)) return;
    }
    Refuse("bad-launch", "GmFree is given memory that is not from GmAlloc, or is already free",
           "Free each allocation once, by the pointer that GmAlloc returned.");
}

void LaunchShared(const SharedLaunch& launch) {
    if (launch.abiVersion != kAbiVersion) {
        Refuse("package-abi", "this program's kernels were built for another version of the emulator",
               "Rebuild the program with this opsbuild.");
    }
    Note(Journal("launch"));
    // A test that passes even so has checked no result.
    if (getenv("OPSBUILD_UNIT_SKIP_KERNELS") != nullptr) return;
    LaunchRequest request = launch.request;
    const std::vector<std::string> names = ArgumentNames(launch);
    const DeviceWork work;
    request.systemWorkspace = AllocateGlobal(kSystemWorkspaceBytes);
    NameGlobal(request.systemWorkspace, "the system workspace");
    for (size_t index = 0; index < names.size(); ++index) NameGlobal(launch.pointers[index], names[index].c_str());
    // Nothing tells what the host has written since the last launch.
    for (void* start : live) NoteHostWrite(start, FindGlobal(start).bytes);
    Launch(request);
    FreeGlobal(request.systemWorkspace);
    if (TakeDeviceError() != 0) return FailAtExit();
    // Nor what it will read.
    for (size_t index = 0; index < launch.count; ++index) {
        const GlobalBuffer buffer = FindGlobal(launch.pointers[index]);
        if (buffer.start != nullptr && !IsWorkspace(names, index)) {
            NoteHostRead(buffer.start, buffer.bytes);
        }
    }
}

}  // namespace opsbuild::emu
