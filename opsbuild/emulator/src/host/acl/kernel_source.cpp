#include "host/acl/kernel_source.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <ftw.h>
#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

namespace opsbuild::emu::acl {
namespace {

constexpr const char* kFormat = "opsbuild emulator kernels 1";

bool WriteFile(const std::string& path, const std::string& text) {
    for (size_t slash = 0; (slash = path.find('/', slash + 1)) != std::string::npos;) {
        mkdir(path.substr(0, slash).c_str(), S_IRWXU);
    }
    FILE* file = fopen(path.c_str(), "we");
    if (file == nullptr) return false;
    const bool written = fwrite(text.data(), 1, text.size(), file) == text.size();
    return fclose(file) == 0 && written;
}

std::string Compiler() {
    Dl_info library{};
    dladdr(reinterpret_cast<void*>(Pack), &library);
    char* real = realpath(library.dli_fname, nullptr);
    const std::string path = real != nullptr ? real : library.dli_fname;
    free(real);
    return path.substr(0, path.rfind('/')) + "/../bin/bisheng";
}

bool Run(const std::vector<std::string>& command, std::string& output) {
    std::vector<char*> words;
    for (const std::string& word : command) words.push_back(const_cast<char*>(word.c_str()));
    words.push_back(nullptr);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) return false;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) posix_spawn_file_actions_adddup2(&actions, ends[1], stream);
    pid_t child;
    const int error = posix_spawn(&child, words[0], &actions, nullptr, words.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    char text[4096];
    for (ssize_t bytes; (bytes = read(ends[0], text, sizeof(text))) != 0 && (bytes > 0 || errno == EINTR);) {
        if (bytes > 0) output.append(text, bytes);
    }
    close(ends[0]);
    if (error != 0) return output = command[0] + ": " + strerror(error), false;
    int status = -1;
    while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
    }
    return status == 0;
}

// The kernel is launched by its name, which the driver needs to find both halves of a mixed one.
std::string Launcher(const std::string& kernel, size_t index) {
    std::string text = R"(
template <typename... A, size_t... at>
static void opsbuildUnpack#(void (*)(A...), std::index_sequence<at...>, uint32_t blocks, void* stream, void** values) {
    @<<<blocks, nullptr, stream>>>(*static_cast<A*>(values[at])...);
}
template <typename... A>
static void opsbuildCount#(void (*kernel)(A...), uint32_t blocks, void* stream, void** values) {
    opsbuildUnpack#(kernel, std::index_sequence_for<A...>{}, blocks, stream, values);
}
extern "C" __attribute__((visibility("default"))) void opsbuildLaunch#(uint32_t blocks, void* stream, void** values) {
    opsbuildCount#(@, blocks, stream, values);
}
)";
    std::string filled;
    for (const char letter : text)
        filled += letter == '#' ? std::to_string(index) : letter == '@' ? kernel : std::string{letter};
    return filled;
}

}  // namespace

std::string Pack(const KernelSource& source) {
    std::vector<std::string> fields{kFormat, source.name, source.text, std::to_string(source.headers.size())};
    fields.insert(fields.end(), source.headers.begin(), source.headers.end());
    fields.insert(fields.end(), source.options.begin(), source.options.end());
    std::string bytes;
    for (const std::string& field : fields) bytes += field + '\0';
    return bytes;
}

std::optional<KernelSource> Unpack(const std::string& bytes) {
    std::vector<std::string> fields;
    if (bytes.empty() || bytes.back() != '\0' || strcmp(bytes.c_str(), kFormat) != 0) return {};
    for (size_t at = 0; at < bytes.size(); at += fields.back().size() + 1) fields.emplace_back(&bytes[at]);
    if (fields.size() < 4) return {};
    const size_t headers = strtoul(fields[3].c_str(), nullptr, 10);
    if (headers % 2 != 0 || headers > fields.size() - 4) return {};
    const auto first = fields.begin() + 4;
    return KernelSource{fields[1], fields[2], {first, first + headers}, {first + headers, fields.end()}};
}

SourceFolder::SourceFolder(const KernelSource& source) : source_(source) {
    const char* temporary = getenv("TMPDIR");
    path_ = std::string(temporary != nullptr && *temporary != '\0' ? temporary : "/tmp") + "/opsbuild-rtc-XXXXXX";
    if (mkdtemp(path_.data()) == nullptr) path_.clear();
}

SourceFolder::~SourceFolder() {
    const auto removeOne = [](const char* path, const struct stat*, int, FTW*) { return remove(path); };
    if (!path_.empty()) nftw(path_.c_str(), removeOne, 16, FTW_DEPTH | FTW_PHYS);
}

std::string SourceFolder::Build(const std::vector<std::string>& kernels, std::string& log) {
    log = "cannot write the sources to a temporary folder; check TMPDIR";
    if (path_.empty()) return "";
    for (size_t at = 0; at < source_.headers.size(); at += 2) {
        const std::string& name = source_.headers[at];
        if (("/" + name + "/").find("/../") != std::string::npos) return log = "a header's name has `..`: " + name, "";
        if (!WriteFile(path_ + "/include/" + name, source_.headers[at + 1])) return "";
    }
    std::string name = source_.name.substr(source_.name.rfind('/') + 1);
    for (char& letter : name) letter = isalnum(static_cast<unsigned char>(letter)) || letter == '.' ? letter : '_';
    if (name.size() < 4 || name.compare(name.size() - 4, 4, ".asc") != 0) name += ".asc";
    std::string text = source_.text + "\n#include <utility>\n";
    for (size_t index = 0; index < kernels.size(); ++index) text += Launcher(kernels[index], index);
    const std::string file = path_ + "/" + name, library = path_ + "/" + std::to_string(++builds_) + ".so";
    if (!WriteFile(file, text)) return "";
    std::vector<std::string> command{Compiler(), file, "-shared", "-fPIC", "-I" + path_ + "/include", "-o", library};
    command.insert(command.end(), source_.options.begin(), source_.options.end());
    log.clear();
    return Run(command, log) ? library : "";
}

}  // namespace opsbuild::emu::acl
