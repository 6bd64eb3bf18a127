// aclrtc, and the loading and launching of what it makes.
#include <dlfcn.h>

#include <cstring>
#include <map>
#include <memory>
#include <mutex>

#include "acl/acl_rt_compile.h"
#include "host/acl/kernel_source.h"
#include "host/acl/state.h"

using namespace opsbuild::emu;
using namespace opsbuild::emu::acl;

namespace {

enum : aclError {
    kInvalidProgram = 176000,
    kInvalidInput = 176001,
    kCompilation = 176003,
    kNameAfterCompilation = 176005,
    kNameBeforeCompilation = 176006,
    kUnknownName = 176007
};

struct Program {
    KernelSource source;
    std::map<std::string, std::string> loweredNames;
    std::string log;
    std::string binary;  // Empty until it has compiled.
};

using Launcher = void (*)(uint32_t blocks, void* stream, void** values);

struct Binary {
    explicit Binary(const KernelSource& source) : folder(source) {}

    SourceFolder folder;
    std::map<std::string, Launcher> launchers;  // A function's handle is the address of its entry.
};

std::mutex mutex;
std::map<const void*, std::unique_ptr<Program>> programs;
std::map<const void*, std::unique_ptr<Binary>> binaries;

template <typename T>
T* Find(const std::map<const void*, std::unique_ptr<T>>& live, const void* handle) {
    const std::lock_guard lock(mutex);
    return live.count(handle) != 0 ? live.at(handle).get() : nullptr;
}

template <typename T>
void* Add(std::map<const void*, std::unique_ptr<T>>& live, T* made) {
    const std::lock_guard lock(mutex);
    live[made].reset(made);
    return made;
}

template <typename T>
bool Remove(std::map<const void*, std::unique_ptr<T>>& live, const void* handle) {
    const std::lock_guard lock(mutex);
    return live.erase(handle) != 0;
}

bool AreTexts(const char** texts, int count) {
    for (int index = 0; index < count; ++index) {
        if (texts == nullptr || texts[index] == nullptr) return false;
    }
    return count >= 0;
}

Launcher FindLauncher(const void* handle) {
    const std::lock_guard lock(mutex);
    for (const auto& [address, binary] : binaries) {
        for (const auto& [name, launcher] : binary->launchers) {
            if (&launcher == handle) return launcher;
        }
    }
    return nullptr;
}

}  // namespace

// Declares `program`. `argument` is the call's other pointer.
#define NEED_PROGRAM(handle, argument)                                                        \
    Program* const program = Find(programs, handle);                                          \
    if (program == nullptr) return Fail(kInvalidProgram, "%s: not a live program", __func__); \
    if ((argument) == nullptr) return Fail(kInvalidInput, "%s: %s is null", __func__, #argument)

aclError aclrtcCreateProg(aclrtcProg* handle, const char* text, const char* name, int headerCount, const char** headers,
                          const char** includeNames) {
    if (handle == nullptr || text == nullptr || !AreTexts(headers, headerCount) ||
        !AreTexts(includeNames, headerCount)) {
        return Fail(kInvalidInput, "aclrtcCreateProg: the program, its source or a header is null");
    }
    KernelSource source{name != nullptr && *name != '\0' ? name : "default_program", text, {}, {}};
    for (int at = 0; at < headerCount; ++at)
        source.headers.insert(source.headers.end(), {includeNames[at], headers[at]});
    *handle = Add(programs, new Program{source, {}, {}, {}});
    return ACL_SUCCESS;
}

aclError aclrtcDestroyProg(aclrtcProg* handle) {
    if (handle == nullptr || !Remove(programs, *handle))
        return Fail(kInvalidProgram, "%s: not a live program", __func__);
    *handle = nullptr;
    return ACL_SUCCESS;
}

aclError aclrtcAddNameExpr(aclrtcProg handle, const char* expression) {
    NEED_PROGRAM(handle, expression);
    if (!program->binary.empty()) return Fail(kNameAfterCompilation, "%s: call it before aclrtcCompileProg", __func__);
    program->loweredNames[expression] = kLoweredPrefix + std::string(expression);
    return ACL_SUCCESS;
}

aclError aclrtcCompileProg(aclrtcProg handle, int optionCount, const char** options) {
    NEED_PROGRAM(handle, handle);
    if (!AreTexts(options, optionCount)) return Fail(kInvalidInput, "%s: an option is null", __func__);
    program->source.options.assign(options, options + optionCount);
    program->binary.clear();
    std::vector<std::string> kernels;
    for (const auto& [expression, lowered] : program->loweredNames) kernels.push_back(expression);
    if (SourceFolder(program->source).Build(kernels, program->log).empty()) {
        return Fail(kCompilation, "%s: %s does not compile; aclrtcGetCompileLog says why", __func__,
                    program->source.name.c_str());
    }
    program->binary = Pack(program->source);
    return ACL_SUCCESS;
}

aclError aclrtcGetLoweredName(aclrtcProg handle, const char* expression, const char** lowered) {
    NEED_PROGRAM(handle, lowered);
    if (program->binary.empty()) return Fail(kNameBeforeCompilation, "%s: call aclrtcCompileProg first", __func__);
    if (expression == nullptr || program->loweredNames.count(expression) == 0) {
        return Fail(kUnknownName, "%s: aclrtcAddNameExpr was not given this expression", __func__);
    }
    *lowered = program->loweredNames[expression].c_str();
    return ACL_SUCCESS;
}

aclError aclrtcGetBinDataSize(aclrtcProg handle, size_t* bytes) {
    NEED_PROGRAM(handle, bytes);
    *bytes = program->binary.size();
    return ACL_SUCCESS;
}

aclError aclrtcGetBinData(aclrtcProg handle, char* data) {
    NEED_PROGRAM(handle, data);
    program->binary.copy(data, program->binary.size());
    return ACL_SUCCESS;
}

aclError aclrtcGetCompileLogSize(aclrtcProg handle, size_t* bytes) {
    NEED_PROGRAM(handle, bytes);
    *bytes = program->log.size() + 1;
    return ACL_SUCCESS;
}

aclError aclrtcGetCompileLog(aclrtcProg handle, char* log) {
    NEED_PROGRAM(handle, log);
    memcpy(log, program->log.c_str(), program->log.size() + 1);
    return ACL_SUCCESS;
}

aclError aclrtBinaryLoadFromData(const void* data, size_t bytes, const aclrtBinaryLoadOptions*,
                                 aclrtBinHandle* handle) {
    ACL_NEED_POINTER(data);
    ACL_NEED_POINTER(handle);
    ACL_TRY(NeedContext(__func__));
    const std::optional<KernelSource> source = Unpack({static_cast<const char*>(data), bytes});
    if (!source) Unsupported(__func__, "for other data than the whole result of the emulator's aclrtcGetBinData");
    *handle = Add(binaries, new Binary(*source));
    return ACL_SUCCESS;
}

aclError aclrtBinaryUnLoad(aclrtBinHandle handle) {
    return Remove(binaries, handle) ? ACL_SUCCESS : Fail(ACL_ERROR_INVALID_PARAM, "%s: not a live binary", __func__);
}

aclError aclrtBinaryGetFunction(aclrtBinHandle handle, const char* name, aclrtFuncHandle* function) {
    ACL_NEED_POINTER(name);
    ACL_NEED_POINTER(function);
    Binary* const binary = Find(binaries, handle);
    if (binary == nullptr) return Fail(ACL_ERROR_INVALID_PARAM, "%s: not a live binary", __func__);
    static std::mutex building;
    const std::lock_guard oneBuild(building);
    if (binary->launchers.count(name) == 0) {
        const bool isLowered = strncmp(name, kLoweredPrefix, strlen(kLoweredPrefix)) == 0;
        std::string log;
        const std::string path = binary->folder.Build({isLowered ? name + strlen(kLoweredPrefix) : name}, log);
        void* const library = path.empty() ? nullptr : dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
        if (library == nullptr || (!isLowered && dlsym(library, name) == nullptr)) {
            return Fail(ACL_ERROR_INVALID_PARAM,
                        "%s: there is no kernel %s; make it extern \"C\", or use aclrtcGetLoweredName", __func__, name);
        }
        const std::lock_guard lock(mutex);
        binary->launchers[name] = reinterpret_cast<Launcher>(dlsym(library, "opsbuildLaunch0"));
    }
    *function = &binary->launchers.at(name);
    return ACL_SUCCESS;
}

aclError aclrtLaunchKernelWithArgsArray(void* function, uint32_t blocks, aclrtStream stream,
                                        aclrtLaunchKernelCfg* config, void** values) {
    const Launcher launch = FindLauncher(function);
    if (launch == nullptr) Unsupported(__func__, "for a function that is not from a live aclrtBinaryGetFunction");
    if (config != nullptr) Unsupported(__func__, "with a configuration");
    ACL_TRY(NeedStream(__func__, stream));
    launch(blocks, stream, values);
    return ACL_SUCCESS;
}
