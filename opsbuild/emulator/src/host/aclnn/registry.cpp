#include "host/aclnn/registry.h"

#include <dlfcn.h>
#include <glob.h>

#include <cstdio>
#include <cstdlib>
#include <forward_list>
#include <mutex>

#include "machine/embedding.h"
#include "machine/libraries.h"
#include "opsbuild_emu/aclnn_operator.h"
#include "opsbuild_emu/operator_call.h"

namespace opsbuild::emu {
namespace {

struct Record {
    std::string vendor;  // Empty for code that is linked into the process.
    std::string type;
    HostFunctions functions;
    int abiVersion;
};

struct Registry {
    std::recursive_mutex mutex;  // Libraries register while they are being loaded.
    std::forward_list<Record> records;
    std::forward_list<std::string> loaded;
    std::string loadingVendor;
};

Registry& TheRegistry() {
    static Registry& registry = *new Registry;
    return registry;
}

// Before version 3 a library did not state its version.
constexpr int kUnstatedAbi = 0;

Record* RecordOf(const std::string& vendor, const char* type) {
    for (Record& record : TheRegistry().records) {
        if (record.vendor == vendor && record.type == type) return &record;
    }
    return nullptr;
}

// Functions of another version would misread their contexts.
const HostFunctions* Find(const std::string& vendor, const char* type) {
    const Record* record = RecordOf(vendor, type);
    return record != nullptr && OpsbuildAcceptsAbi(record->abiVersion, type) ? &record->functions : nullptr;
}

std::string Escaped(const std::string& path) {
    std::string pattern;
    for (char letter : path) pattern.append(std::strchr("*?[\\", letter) ? "\\" : "").push_back(letter);
    return pattern;
}

void LoadLibraries(const std::string& vendor, const char* part) {
    Registry& registry = TheRegistry();
    const std::string folder = vendor + part;
    for (const std::string& loaded : registry.loaded) {
        if (loaded == folder) return;
    }
    registry.loaded.push_front(folder);
    glob_t files{};
    if (glob((Escaped(folder) + "/lib/linux/*/*.so").c_str(), 0, nullptr, &files) != 0) {
        glob((Escaped(folder) + "/*.so").c_str(), 0, nullptr, &files);
    }
    registry.loadingVendor = vendor;
    for (size_t index = 0; index < files.gl_pathc; ++index) {
        if (OpenLibrary(files.gl_pathv[index], RTLD_LAZY) != nullptr) continue;
        ReportHostError("vendor-library", dlerror(), "Rebuild the package with this opsbuild, and install it again.");
    }
    registry.loadingVendor.clear();
    globfree(&files);
}

constexpr const char* kTilingFolder = "/op_impl/ai_core/tbe/op_tiling";
constexpr const char* kProtoFolder = "/op_proto";

void AppendEach(std::vector<ge::AscendString>& folders, const std::string& parent, const std::string& list,
                const char* separators) {
    for (size_t start = 0, end; start < list.size(); start = end + 1) {
        end = std::min(list.find_first_of(separators, start), list.size());
        if (end > start) folders.emplace_back((parent + list.substr(start, end - start)).c_str());
    }
}

}  // namespace

HostFunctions* RegisterHostFunctions(const char* type, int abiVersion) {
    Registry& registry = TheRegistry();
    const std::lock_guard<std::recursive_mutex> lock(registry.mutex);
    if (Record* known = RecordOf(registry.loadingVendor, type)) return &known->functions;
    registry.records.push_front({registry.loadingVendor, type, {}, abiVersion});
    return &registry.records.front().functions;
}

// Without it, an installed vendor of such a version would end the process as it is loaded.
OPSBUILD_EMU_API HostFunctions* RegisterHostFunctions(const char* type) {
    return RegisterHostFunctions(type, kUnstatedAbi);
}

std::vector<ge::AscendString> VendorFolders() {
    std::vector<ge::AscendString> folders;
    const Embedding* embedding = CurrentEmbedding();
    if (embedding != nullptr && !embedding->vendor.empty()) folders.emplace_back(embedding->vendor.c_str());
    if (const char* custom = std::getenv("ASCEND_CUSTOM_OPP_PATH")) AppendEach(folders, "", custom, ":");
    const char* opp = std::getenv("ASCEND_OPP_PATH");
    if (opp == nullptr) return folders;
    const std::string vendors = opp + std::string("/vendors/");
    std::FILE* config = std::fopen((vendors + "config.ini").c_str(), "r");
    if (config == nullptr) return folders;
    char* line = nullptr;
    for (size_t capacity = 0; getline(&line, &capacity, config) > 0;) {
        const char* key = std::strstr(line, "load_priority");
        const char* equals = key == nullptr || std::strchr(line, '#') == line ? nullptr : std::strchr(key, '=');
        if (equals != nullptr) AppendEach(folders, vendors, equals + 1, ", \t\r\n");
    }
    std::free(line);
    std::fclose(config);
    return folders;
}

const OperatorDescription* FindOperator(const char* type) {
    if (const OperatorDescription* linked = LoadOperator(nullptr, type)) return linked;
    for (const ge::AscendString& vendor : VendorFolders()) {
        if (const OperatorDescription* installed = LoadOperator(vendor.GetString(), type)) return installed;
    }
    return nullptr;
}

const HostFunctions* FindTiling(const OperatorDescription& description) {
    const std::lock_guard<std::recursive_mutex> lock(TheRegistry().mutex);
    const std::string vendor = description.vendorFolder == nullptr ? "" : description.vendorFolder;
    if (!vendor.empty()) LoadLibraries(vendor, kTilingFolder);
    for (const HostFunctions* functions : {Find(vendor, description.type), Find("", description.type)}) {
        if (functions != nullptr && functions->tiling != nullptr) return functions;
    }
    return nullptr;
}

const HostFunctions* FindHostFunctions(const char* type, bool (*serves)(const HostFunctions&)) {
    const std::lock_guard<std::recursive_mutex> lock(TheRegistry().mutex);
    const HostFunctions* functions = Find("", type);
    if (functions != nullptr && serves(*functions)) return functions;
    for (const ge::AscendString& vendor : VendorFolders()) {
        for (const char* part : {kProtoFolder, kTilingFolder}) {
            LoadLibraries(vendor.GetString(), part);
            functions = Find(vendor.GetString(), type);
            if (functions != nullptr && serves(*functions)) return functions;
        }
    }
    return nullptr;
}

void LoadGraphLibraries(const char* vendor) {
    const std::lock_guard<std::recursive_mutex> lock(TheRegistry().mutex);
    LoadLibraries(vendor, "/op_graph");
}

bool VisitLibrary(const char* file, const std::function<void(const char* type, const HostFunctions&)>& visit) {
    Registry& registry = TheRegistry();
    const std::lock_guard<std::recursive_mutex> lock(registry.mutex);
    // A library registers only once, whichever path it is later named by.
    const std::unique_ptr<char, void (*)(void*)> real(realpath(file, nullptr), std::free);
    const std::string owner = real ? real.get() : file;
    if (!owner.empty()) {
        registry.loadingVendor = owner;
        const bool loaded = OpenLibrary(file, RTLD_NOW | RTLD_GLOBAL) != nullptr;
        registry.loadingVendor.clear();
        if (!loaded) {
            ReportHostError("vendor-library", dlerror(), "Check the library's path, and that it has all its sources.");
            return false;
        }
    }
    for (const Record& record : registry.records) {
        if (record.vendor == owner) visit(record.type.c_str(), record.functions);
    }
    return true;
}

bool OpsbuildAcceptsAbi(int abiVersion, const char* operatorType) {
    if (abiVersion == kAbiVersion) return true;
    const std::string built = abiVersion == kUnstatedAbi ? "an older version" : "version " + std::to_string(abiVersion);
    const std::string message = operatorType + (" was built for " + built) +
                                " of the emulator's interface, and this is version " + std::to_string(kAbiVersion);
    ReportHostError("package-abi", message.c_str(), "Rebuild the package with this opsbuild, and install it again.");
    return false;
}

}  // namespace opsbuild::emu
