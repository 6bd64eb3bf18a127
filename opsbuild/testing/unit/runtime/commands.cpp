// Tests drop the status of their scripts, so each command that one starts goes through watch.py.
// The linker's --wrap leads the C library's functions here.
#include <spawn.h>
#include <unistd.h>

#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

extern "C" {
decltype(system) __real_system;
decltype(popen) __real_popen;
decltype(execve) __real_execve;
decltype(posix_spawn) __real_posix_spawn;
}

namespace {

using Words = std::vector<std::string>;

std::string Setting(const char* name) {
    const char* value = std::getenv(name);
    if (value == nullptr) {
        std::fprintf(stderr, "%s is not set. Run this program with `opsbuild -u`.\n", name);
        std::_Exit(EXIT_FAILURE);
    }
    return value;
}

// What runs `file` under watch. Without a slash, it is looked for on PATH.
Words Watched(const std::string& file, const char* const* argv) {
    const std::string notes = Setting("OPSBUILD_UNIT_NOTES");
    std::ofstream(notes, std::ios::app) << "{\"event\":\"start\"}\n";
    Words words = {Setting("OPSBUILD_UNIT_PYTHON"), "-IS", Setting("OPSBUILD_UNIT_WATCH"), notes, file};
    while (*argv != nullptr) words.emplace_back(*argv++);
    return words;
}

std::string ForShell(const char* command) {
    const char* const argv[] = {"sh", "-c", command, nullptr};
    std::string line = "exec";
    for (const std::string& word : Watched("/bin/sh", argv)) {
        line += " '";
        for (const char each : word) line += each == '\'' ? "'\\''" : std::string(1, each);
        line += "'";
    }
    return line;
}

std::vector<char*> Pointers(Words& words) {
    std::vector<char*> pointers;
    for (std::string& word : words) pointers.push_back(word.data());
    pointers.push_back(nullptr);
    return pointers;
}

std::string Unsearched(const std::string& path) { return path.find('/') == path.npos ? "./" + path : path; }

int Execute(const std::string& file, const char* const* argv, char* const* environment) {
    Words words = Watched(file, argv);
    return __real_execve(words[0].c_str(), Pointers(words).data(), environment);
}

int ExecuteList(const std::string& file, const char* first, va_list& rest, bool endsWithEnvironment) {
    std::vector<const char*> argv = {first};
    while (argv.back() != nullptr) argv.push_back(va_arg(rest, const char*));
    return Execute(file, argv.data(), endsWithEnvironment ? va_arg(rest, char* const*) : environ);
}

}  // namespace

#define WRAP_LIST(name, file, endsWithEnvironment)                              \
    int __wrap_##name(const char* path, const char* first, ...) {               \
        va_list rest;                                                           \
        va_start(rest, first);                                                  \
        const int result = ExecuteList(file, first, rest, endsWithEnvironment); \
        va_end(rest);                                                           \
        return result;                                                          \
    }

#define WRAP_SPAWN(name, file)                                                                                      \
    int __wrap_##name(pid_t* pid, const char* path, const posix_spawn_file_actions_t* actions,                      \
                      const posix_spawnattr_t* attributes, char* const* argv, char* const* environment) {           \
        Words words = Watched(file, argv);                                                                          \
        return __real_posix_spawn(pid, words[0].c_str(), actions, attributes, Pointers(words).data(), environment); \
    }

extern "C" {

int __wrap_system(const char* command) {
    std::fflush(nullptr);
    return __real_system(command != nullptr ? ForShell(command).c_str() : nullptr);
}
FILE* __wrap_popen(const char* command, const char* mode) { return __real_popen(ForShell(command).c_str(), mode); }

int __wrap_execv(const char* path, char* const* argv) { return Execute(Unsearched(path), argv, environ); }
int __wrap_execvp(const char* path, char* const* argv) { return Execute(path, argv, environ); }
int __wrap_execve(const char* path, char* const* argv, char* const* env) {
    return Execute(Unsearched(path), argv, env);
}
int __wrap_execvpe(const char* path, char* const* argv, char* const* env) { return Execute(path, argv, env); }
WRAP_LIST(execl, Unsearched(path), false)
WRAP_LIST(execlp, path, false)
WRAP_LIST(execle, Unsearched(path), true)
WRAP_SPAWN(posix_spawn, Unsearched(path))
WRAP_SPAWN(posix_spawnp, path)
}
