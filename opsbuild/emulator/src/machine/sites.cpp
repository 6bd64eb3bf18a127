#include "machine/sites.h"

#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>
#include <unordered_map>

#include "machine/embedding.h"
#include "machine/findings.h"

namespace opsbuild::emu {
namespace {

constexpr size_t kFrames = 14;
using Stack = std::array<uintptr_t, kFrames>;

struct StackHash {
    size_t operator()(const Stack& stack) const {
        size_t hash = 0;
        for (const uintptr_t address : stack) hash = hash * 31 + address;
        return hash;
    }
};

struct Table {
    std::mutex lock;
    std::unordered_map<Stack, Site, StackHash> ids;
    std::vector<Stack> stacks{1};
    std::map<uintptr_t, std::vector<SourceLine>> lines;
};

Table& TheTable() {
    static Table& table = *new Table;
    return table;
}

Site Intern(const Stack& stack) {
    Table& table = TheTable();
    const std::lock_guard<std::mutex> guard(table.lock);
    const auto [entry, isNew] = table.ids.try_emplace(stack, table.stacks.size());
    if (isNew) table.stacks.push_back(stack);
    return entry->second;
}

struct Image {
    uintptr_t address;
    std::string file;
    uintptr_t bias;
};

// Resolved here, because under qemu-user only this process sees the link as the program's.
std::string ProgramFile() {
    char path[4096];
    const ssize_t length = readlink("/proc/self/exe", path, sizeof(path));
    return std::string(path, length > 0 ? length : 0);
}

Image FindImage(uintptr_t address) {
    Image image{address, "", 0};
    dl_iterate_phdr(
        [](dl_phdr_info* info, size_t, void* context) {
            Image& found = *static_cast<Image*>(context);
            for (int index = 0; index < info->dlpi_phnum; ++index) {
                const auto& segment = info->dlpi_phdr[index];
                if (segment.p_type != PT_LOAD || found.address - info->dlpi_addr - segment.p_vaddr >= segment.p_memsz)
                    continue;
                found.file = *info->dlpi_name != '\0' ? info->dlpi_name : ProgramFile();
                found.bias = info->dlpi_addr;
                return 1;
            }
            return 0;
        },
        &image);
    return image;
}

std::string OutputOf(const std::vector<std::string>& command) {
    std::vector<char*> arguments;
    for (const std::string& word : command) arguments.push_back(const_cast<char*>(word.c_str()));
    arguments.push_back(nullptr);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return "";
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    pid_t child;
    const bool started = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ) == 0;
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    std::string output;
    char chunk[4096];
    for (ssize_t got; (got = read(ends[0], chunk, sizeof(chunk))) > 0;) output.append(chunk, got);
    close(ends[0]);
    if (started) waitpid(child, nullptr, 0);
    return output;
}

bool IsUsersFile(const std::string& file) {
    for (const char* part : {"asc/include/", "/tikcpp/tikcfw/", "/ascendc/include/highlevel_api/", "emulator/include/",
                             "/include/c++/", "/include/opsbuild_emu/", "/usr/include/"}) {
        if (file.find(part) != std::string::npos) return false;
    }
    return file != "??" && !file.empty();
}

// addr2line prints each address, and then its lines from the innermost inlined function outwards.
void ReadLines(const std::string& file, uintptr_t bias, const std::vector<uintptr_t>& addresses) {
    std::vector<std::string> command = {"addr2line", "-a", "-i", "-e", file};
    for (const uintptr_t address : addresses) command.push_back(Format("%zx", address - bias));
    std::string output = OutputOf(command);
    std::vector<SourceLine>* current = nullptr;
    char* rest = nullptr;
    for (char* text = strtok_r(output.data(), "\n", &rest); text != nullptr; text = strtok_r(nullptr, "\n", &rest)) {
        const char* colon = strrchr(text, ':');
        if (colon == nullptr) {
            current = &TheTable().lines[bias + strtoull(text, nullptr, 16)];
            continue;
        }
        // A package's paths start with "./", and addr2line adds another.
        while (strncmp(text, "./", 2) == 0) text += 2;
        const SourceLine line{std::string(text, colon - text), atoi(colon + 1)};
        if (current != nullptr && line.line != 0 && IsUsersFile(line.file)) current->push_back(line);
    }
}

}  // namespace

__attribute__((no_sanitize("address"))) Site SiteAt(uintptr_t instruction, uintptr_t frame) {
    constexpr uintptr_t kStackReach = 8 << 20;
    const auto top = reinterpret_cast<uintptr_t>(RunningCore().stackTop);
    Stack stack{instruction};
    uint64_t mixed = instruction;
    for (size_t depth = 1; depth < kFrames && frame < top && top - frame < kStackReach && frame % 8 == 0; ++depth) {
        const auto* saved = reinterpret_cast<const uintptr_t*>(frame);
        stack[depth] = saved[1] - 1;  // Inside the call, which the return address is not.
        mixed = 2 * mixed + stack[depth];
        if (saved[0] <= frame) break;
        frame = saved[0];
    }
    if (!RunningCore().observed) return Intern(stack);
    // Observers ask at every instruction. Their cores run one at a time, so this needs no lock.
    static std::pair<Stack, Site> recent[256];
    auto& [known, site] = recent[mixed * 0x9e3779b97f4a7c15ULL >> 56];
    if (site == 0 || known != stack) {
        known = stack;
        site = Intern(stack);
    }
    return site;
}

Site HostSite(uintptr_t instruction) {
    // The frames of a host that embeds the emulator are not the user's.
    const bool isEmbedded = CurrentEmbedding() != nullptr;
    if (isEmbedded && !IsContained()) return 0;
    void* frames[3 * kFrames];
    void** end = frames + backtrace(frames, std::size(frames));
    if (isEmbedded) end = std::find(frames, end, EmbeddingCaller());
    void** frame = instruction != 0 ? std::find(frames, end, reinterpret_cast<void*>(instruction)) : frames;
    Stack stack{instruction};
    for (size_t depth = 1; depth < kFrames && end - frame > 1; ++depth) {
        stack[depth] = reinterpret_cast<uintptr_t>(*++frame) - 1;
    }
    return Intern(stack);
}

__attribute__((noinline)) Site CurrentSite() {
    if (runningCore == nullptr) return 0;
    if (runningCore->observed && EarlierSite::current != 0) return EarlierSite::current;
    return SiteAt(0, reinterpret_cast<uintptr_t>(__builtin_frame_address(0)));
}

std::vector<std::vector<SourceLine>> ResolveCallers(const std::vector<Site>& sites) {
    Table& table = TheTable();
    const std::lock_guard<std::mutex> guard(table.lock);
    std::map<std::pair<std::string, uintptr_t>, std::vector<uintptr_t>> unread;
    for (const Site site : sites) {
        for (const uintptr_t address : table.stacks[site]) {
            if (address == 0 || !table.lines.try_emplace(address).second) continue;
            const Image image = FindImage(address);
            const bool ours = image.file.find("libopsbuild_") != std::string::npos;
            const bool system = image.file.find("/libc.so") != std::string::npos;
            if (!image.file.empty() && !ours && !system) unread[{image.file, image.bias}].push_back(address);
        }
    }
    for (const auto& [image, addresses] : unread) ReadLines(image.first, image.second, addresses);
    std::vector<std::vector<SourceLine>> lines(sites.size());
    for (size_t index = 0; index < sites.size(); ++index) {
        for (const uintptr_t address : table.stacks[sites[index]]) {
            const std::vector<SourceLine>& inlined = table.lines[address];
            lines[index].insert(lines[index].end(), inlined.begin(), inlined.end());
        }
    }
    return lines;
}

std::vector<SourceLine> ResolveSites(const std::vector<Site>& sites) {
    std::vector<SourceLine> lines;
    for (const std::vector<SourceLine>& callers : ResolveCallers(sites)) {
        lines.push_back(callers.empty() ? SourceLine{} : callers[0]);
    }
    return lines;
}

}  // namespace opsbuild::emu
