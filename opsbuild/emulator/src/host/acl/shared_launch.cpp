// Launches with ICPU_RUN_KF, and what `opsbuild test --unit` needs to know of the tests that make them.
#include "opsbuild_emu/shared_launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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
    // Nor what it will read. Only its name tells a workspace, where unwritten data does no harm, from a result.
    for (size_t index = 0; index < names.size(); ++index) {
        const GlobalBuffer buffer = FindGlobal(launch.pointers[index]);
        if (buffer.start != nullptr && strcasestr(names[index].c_str(), "work") == nullptr) {
            NoteHostRead(buffer.start, buffer.bytes);
        }
    }
}

// Stands for system() in a program that is linked with --wrap=system. Tests drop the status of their scripts.
extern "C" OPSBUILD_EMU_API int __wrap_system(const char* command) {
    constexpr size_t kKeptBytes = 1 << 20;
    if (command == nullptr) return system(command);
    fflush(nullptr);
    FILE* pipe = popen((std::string("exec 2>&1\n") + command).c_str(), "re");
    if (pipe == nullptr) return -1;
    std::string output;
    char piece[4096];
    for (size_t bytes; (bytes = fread(piece, 1, sizeof(piece), pipe)) != 0;) {
        fwrite(piece, 1, bytes, stdout);
        output.append(piece, bytes);
        // A long output says most at its start and at its end.
        if (output.size() > 2 * kKeptBytes) output.erase(kKeptBytes / 2, kKeptBytes);
    }
    const int status = pclose(pipe);
    Note(Journal("command").Text("text", command).Json("status", std::to_string(status)).Text("output", output));
    return status;
}

}  // namespace opsbuild::emu
