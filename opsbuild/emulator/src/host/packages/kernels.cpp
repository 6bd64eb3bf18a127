#include "host/packages/kernels.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "machine/libraries.h"
#include "machine/watchdog.h"

namespace opsbuild::emu::operators {
namespace {

// An operator's index, then those of the variants that were compiled while the program ran.
struct Indexes {
    const LoadedOperator* owner;
    std::vector<Json> all;
};

struct OpenObject {
    std::string path;
    const KernelObject* object;
};

std::vector<Indexes>& indexes = *new std::vector<Indexes>;
std::vector<OpenObject>& openObjects = *new std::vector<OpenObject>;

// A linked package's object has no file, and the loader needs one. addr2line reads it by the same path.
std::string InMemoryFile(const std::string& name) {
    std::string content;
    const int file = ReadFile(nullptr, name, &content) ? memfd_create("kernel", MFD_CLOEXEC) : -1;
    if (file < 0 || write(file, content.data(), content.size()) != static_cast<ssize_t>(content.size())) {
        throw Damaged{name + " cannot be unpacked"};
    }
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(file);
}

const KernelObject& Open(const LoadedOperator& description, const std::string& file) {
    const std::string name = file[0] == '/' ? file : description.kernelFolder + file;
    const std::string path = PathOf(description.vendorFolder, name);
    for (const OpenObject& known : openObjects) {
        if (known.path == path) return *known.object;
    }
    void* library = OpenLibrary((description.vendorFolder == nullptr ? InMemoryFile(name) : path).c_str(), RTLD_NOW);
    if (library == nullptr) throw Damaged{dlerror()};
    const auto* object = static_cast<const KernelObject*>(dlsym(library, kKernelObjectSymbol));
    if (object == nullptr || object->abiVersion != kAbiVersion) throw Damaged{path + " is not for this emulator"};
    return *openObjects.emplace_back(OpenObject{path, object}).object;
}

bool FindInVariant(const LoadedOperator& description, const Json& objects, uint64_t key, Kernel* kernel) {
    const Json* both = objects.Find("both");
    const Json* cubeFile = objects.Find("cube");
    const Json* vectorFile = both != nullptr ? both : objects.Find("vector");
    const KernelObject& forVector = Open(description, (vectorFile != nullptr ? *vectorFile : objects["cube"]).Text());
    const KernelObject& forCube = cubeFile == nullptr ? forVector : Open(description, cubeFile->Text());
    KernelEntry vector;
    KernelEntry cube;
    if (!forVector.find(key, &vector) || !forCube.find(key, &cube)) return false;
    CoreRatio ratio = vector.ratio;
    if (!vector.ratioIsDeclared && cube.ratio.cube != 0)
        ratio = {1, vector.usesVector ? 2U : 0U, KernelKind::kInferred};
    *kernel = {cube.function, vector.function, ratio, forVector.arch, forVector.autoSync};
    return true;
}

bool Serves(const Json& variant, size_t combination) {
    for (const Json& served : variant["combinations"].Elements()) {
        if (served.Int() == static_cast<int64_t>(combination)) return true;
    }
    return false;
}

bool FindInIndex(const LoadedOperator& description, const Json& index, size_t combination, uint64_t key,
                 Kernel* kernel) {
    for (const Json& variant : index["variants"].Elements()) {
        bool mayHaveKey = variant["keys"].Elements().empty();
        for (const Json& listed : variant["keys"].Elements()) mayHaveKey |= listed.Text() == std::to_string(key);
        if (mayHaveKey && Serves(variant, combination) && FindInVariant(description, variant["objects"], key, kernel)) {
            return true;
        }
    }
    return false;
}

// Runs the index's command, which compiles a variant and prints an index of it. "" if it fails.
std::string BuildVariant(const Json& command, size_t combination, uint64_t key) {
    const std::string numbers[] = {std::to_string(combination), std::to_string(key)};
    std::vector<const char*> arguments;
    for (const Json& word : command.Elements()) arguments.push_back(word.Text().c_str());
    for (const char* word : {numbers[0].c_str(), numbers[1].c_str(), static_cast<const char*>(nullptr)}) {
        arguments.push_back(word);
    }
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) throw Damaged{std::strerror(errno)};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    if (fileno(stderr) != STDERR_FILENO) posix_spawn_file_actions_adddup2(&actions, fileno(stderr), STDERR_FILENO);
    pid_t child;
    const int error =
        posix_spawn(&child, arguments[0], &actions, nullptr, const_cast<char* const*>(arguments.data()), environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    std::string output;
    char block[4096];
    for (ssize_t bytes; (bytes = read(ends[0], block, sizeof block)) > 0 || (bytes < 0 && errno == EINTR);) {
        if (bytes > 0) output.append(block, bytes);
    }
    close(ends[0]);
    if (error != 0) throw Damaged{std::string("cannot run ") + arguments[0] + ": " + std::strerror(error)};
    waitpid(child, nullptr, 0);
    RestartWatch();
    return output;
}

// One test starts a process for each call, and asking the build takes longer than most calls do. So they share its
// answers, in a folder that the test empties first.
std::string FindVariant(const std::string& type, const Json& command, size_t combination, uint64_t key) {
    const char* folder = std::getenv("OPSBUILD_EMU_KERNEL_ANSWERS");
    if (folder == nullptr) return BuildVariant(command, combination, key);
    const std::string name = "/" + type + "-" + std::to_string(combination) + "-" + std::to_string(key);
    std::string answer;
    if (ReadFile(folder, name, &answer)) return answer;
    answer = BuildVariant(command, combination, key);
    const std::string path = folder + name, unfinished = path + "." + std::to_string(getpid());
    if (FILE* file = answer.empty() ? nullptr : std::fopen(unfinished.c_str(), "w")) {
        const bool isWhole = std::fputs(answer.c_str(), file) >= 0;
        if (std::fclose(file) == 0 && isWhole) std::rename(unfinished.c_str(), path.c_str());
    }
    return answer;
}

std::vector<Json>& IndexesOf(const LoadedOperator& description) {
    for (Indexes& known : indexes) {
        if (known.owner == &description) return known.all;
    }
    const std::string name = description.kernelFolder + description.type + ".json";
    std::string text;
    if (!ReadFile(description.vendorFolder, name, &text)) {
        throw Damaged{PathOf(description.vendorFolder, name) + " is missing"};
    }
    return indexes.emplace_back(Indexes{&description, {ParseVersioned(text)}}).all;
}

}  // namespace

bool FindKernel(const LoadedOperator& description, size_t combination, uint64_t key, Kernel* kernel) {
    const std::string type = description.type;
    try {
        std::vector<Json>& known = IndexesOf(description);
        for (const Json& index : known) {
            if (FindInIndex(description, index, combination, key, kernel)) return true;
        }
        if (const Json* command = known[0].Find("build")) {
            const std::string built = FindVariant(type, *command, combination, key);
            if (built.empty()) {
                ReportHostError("kernel-compile", ("the kernel of " + type + " does not compile for this call").c_str(),
                                "See the compiler's errors above.");
                return false;
            }
            if (FindInIndex(description, known.emplace_back(ParseVersioned(built)), combination, key, kernel))
                return true;
        }
        ReportHostError(
            "tiling-key",
            (type + " has no kernel for the tiling key " + std::to_string(key) + " and these dtypes").c_str(),
            "Set a key that the kernel names in TILING_KEY_IS or ASCENDC_TPL_SEL. A kernel that names none "
            "has only key 0.");
    } catch (const Damaged& damage) {
        ReportHostError("package", ("cannot load the kernel of " + type + ": " + damage.reason).c_str(), kRebuild);
    }
    return false;
}

}  // namespace opsbuild::emu::operators
