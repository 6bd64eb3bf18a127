#include "observers/dump/dump_files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "machine/findings.h"
#include "opsbuild_emu/spec/rules/program.h"

namespace opsbuild::emu {
namespace {

constexpr uint32_t kDefaultRingBytes = 32 << 10;
constexpr uint32_t kSmallestRingBytes = 1 << 10;
constexpr uint32_t kLargestRingBytes = 64 << 20;
constexpr uint32_t kRingOverheadBytes = 104;
constexpr size_t kRecordHeadBytes = 8;
constexpr size_t kLargestConfigBytes = 1 << 20;
constexpr uint16_t kMagic = 0xAE86;
constexpr uint32_t kAllTypes = ~0U;
constexpr const char* kBlanks = " \t\r\n";

struct Settings {
    std::string config;  // The acl.json that these come from.
    uint32_t types = 0;  // A bit for each RecordType.
    uint32_t ringBytes = kDefaultRingBytes;
    std::string parent;
    std::string folder;  // This process's own, made for its first record.
};

constexpr uint32_t BitOf(RecordType type) { return 1U << static_cast<uint32_t>(type); }

std::string Variable(const char* name) {
    const char* value = getenv(name);
    return value != nullptr ? value : "";
}

std::string ReadConfig(const std::string& path) {
    FILE* file = path.empty() ? nullptr : fopen(path.c_str(), "rb");
    if (file == nullptr) return "";
    std::string text(kLargestConfigBytes, '\0');
    text.resize(fread(text.data(), 1, text.size(), file));
    fclose(file);
    return text;
}

void AppendUtf8(std::string& text, unsigned code) {
    const int following = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    text += static_cast<char>(following == 0 ? code : 0xFF80 >> following | code >> 6 * following);
    for (int shift = 6 * (following - 1); shift >= 0; shift -= 6)
        text += static_cast<char>(0x80 | (code >> shift & 0x3F));
}

// `at` is a string's opening quote, and is left after the closing one.
std::string TakeString(const char*& at) {
    std::string text;
    for (++at; *at != '\0' && *at != '"'; ++at) {
        unsigned code = 0, low = 0;
        int length = 0;
        if (sscanf(at, "\\u%4x%n\\u%4x", &code, &length, &low) >= 1 && length == 6) {
            at += length - 1;
            if (code >> 10 == 0x36 && low >> 10 == 0x37) {
                code = 0x10000 + ((code & 0x3FF) << 10 | (low & 0x3FF));
                at += length;
            }
            AppendUtf8(text, code);
        } else {
            text += *at == '\\' && at[1] != '\0' ? *++at : *at;
        }
    }
    if (*at == '"') ++at;
    return text;
}

// Where a key's value starts, or null. Each key of acl.json has a name of its own, at any depth.
const char* FindKey(const std::string& json, const char* key) {
    for (const char* at = json.c_str(); (at = strchr(at, '"')) != nullptr;) {
        const bool matches = TakeString(at) == key;
        at += strspn(at, kBlanks);
        if (matches && *at == ':') return at + 1 + strspn(at + 1, kBlanks);
    }
    return nullptr;
}

// A key's string, or the first word of any other value.
std::string FindValue(const std::string& json, const char* key) {
    const char* at = FindKey(json, key);
    if (at == nullptr) return "";
    return *at == '"' ? TakeString(at) : std::string(at, strcspn(at, ",} \t\r\n"));
}

// The runtime looks at dump_path in any "dump" that has members, except those for dumps after an exception.
bool NeedsDumpPath(const std::string& json) {
    const char* dump = FindKey(json, "dump");
    if (dump == nullptr || *dump != '{' || dump[1 + strspn(dump + 1, kBlanks)] == '}') return false;
    const std::string scene = FindValue(json, "dump_scene");
    return scene.empty() || scene == "watcher";
}

// As in 10.0.0.1:/dumps.
bool IsOnAnotherHost(const std::string& path) {
    unsigned parts[4];
    char first;
    return sscanf(path.c_str(), "%u.%u.%u.%u:%c", parts, parts + 1, parts + 2, parts + 3, &first) == 5 &&
           (parts[0] | parts[1] | parts[2] | parts[3]) <= 255;
}

void RejectConfig(const Settings& settings, const std::string& problem, const char* fix) {
    ReportHostError("dump-config", (settings.config + ": " + problem).c_str(), fix);
}

uint32_t ParseTypes(const Settings& settings, std::string list) {
    uint32_t types = 0;
    char* rest = nullptr;
    for (char* start = list.data(); const char* found = strtok_r(start, ", ", &rest); start = nullptr) {
        const std::string word = found;
        const uint32_t bits = word == "all"         ? kAllTypes
                              : word == "printf"    ? BitOf(RecordType::kPrintf)
                              : word == "assert"    ? BitOf(RecordType::kAssert)
                              : word == "timestamp" ? BitOf(RecordType::kTimeStamp)
                              : word == "tensor"    ? BitOf(RecordType::kTensor) | BitOf(RecordType::kShape)
                                                    : 0;
        if (bits == 0) {
            RejectConfig(settings, "dump_kernel_data cannot be '" + word + "'",
                         "List any of all, printf, tensor, assert and timestamp, with commas between them.");
        }
        types |= bits;
    }
    return types;
}

Settings LoadSettings(const std::string& config) {
    Settings settings;
    settings.config = config;
    const std::string json = ReadConfig(config);
    settings.parent = FindValue(json, "dump_path");
    settings.types = ParseTypes(settings, FindValue(json, "dump_kernel_data"));
    const bool dumpsOperators = FindValue(json, "dump_op_switch") == "on" || !FindValue(json, "dump_list").empty();
    if (settings.types == 0 && dumpsOperators) settings.types = kAllTypes;
    for (const char* name : {"ASCEND_WORK_PATH", "ASCEND_DUMP_PATH"}) {
        if (Variable(name).empty()) continue;
        settings.parent = Variable(name) + "/printf";
        if (settings.types == 0) settings.types = kAllTypes;
    }
    if (settings.types != 0 && settings.parent.empty()) {
        RejectConfig(settings, "dumping is on, but there is no dump_path", "Add \"dump_path\": \"<folder>\" to it.");
        settings.types = 0;
    }
    const std::string ring = FindValue(json, "simd_printf_fifo_size_per_core");
    const unsigned long long ringBytes = strtoull(ring.c_str(), nullptr, 10);
    if (ringBytes >= kSmallestRingBytes && ringBytes <= kLargestRingBytes) {
        settings.ringBytes = ringBytes;
    } else if (!ring.empty()) {
        RejectConfig(settings, "simd_printf_fifo_size_per_core cannot be " + ring, "Give 1024 to 67108864 bytes.");
    }
    return settings;
}

// Only the core that has the turn gets here.
Settings& CurrentSettings() {
    const std::string config = Variable("OPSBUILD_EMU_ACL_JSON");
    static Settings& settings = *new Settings(LoadSettings(config));
    if (settings.config != config) settings = LoadSettings(config);
    return settings;
}

// Named for the time. A second run within the same second takes the next name, so that runs never mix.
bool MakeFolder(Settings& settings) {
    const std::string parent = settings.parent + '/';
    for (size_t end = 1; (end = parent.find('/', end)) != std::string::npos; ++end) {
        mkdir(parent.substr(0, end).c_str(), 0750);
    }
    for (time_t now = time(nullptr);; ++now) {
        tm local;
        char name[32];
        strftime(name, sizeof(name), "%Y%m%d%H%M%S", localtime_r(&now, &local));
        if (mkdir((parent + name).c_str(), 0750) != 0) {
            if (errno == EEXIST) continue;
            return false;
        }
        char* absolute = realpath((parent + name).c_str(), nullptr);
        if (absolute != nullptr) settings.folder = absolute;
        free(absolute);
        return !settings.folder.empty();
    }
}

bool Append(Settings& settings, RecordType type, const RecordBody& body) {
    if (settings.folder.empty() && !MakeFolder(settings)) return false;
    const Core& core = RunningCore();
    const uint32_t slot = PhysicalSlot(core);
    const std::string path =
        Format("%s/asc_kernel_data_%s_%u.bin", settings.folder.c_str(), core.cube ? "aic" : "aiv", slot);
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (file < 0) return false;
    RecordBody data;
    if (lseek(file, 0, SEEK_END) == 0) {
        const uint32_t cores = CurrentLaunch().chip->cubeCores + CurrentLaunch().chip->vectorCores;
        data.Add(settings.ringBytes + kRingOverheadBytes, slot, cores, settings.ringBytes, kMagic,
                 uint16_t{!core.cube});
        data.bytes.append(36, '\0');
    }
    data.Add(type, static_cast<uint32_t>(body.bytes.size()));
    data.bytes += body.bytes;
    errno = ENOSPC;  // A short write sets none.
    const bool written = write(file, data.bytes.data(), data.bytes.size()) == static_cast<ssize_t>(data.bytes.size());
    return close(file) == 0 && written;
}

}  // namespace

const char* DumpPathProblem(const char* config) {
    const std::string json = ReadConfig(config);
    if (!NeedsDumpPath(json)) return nullptr;
    const std::string path = FindValue(json, "dump_path");
    if (path.empty()) return "there is no dump_path. Add \"dump_path\": \"<folder>\" to \"dump\"";
    // With the dot, a path that is not a folder fails too.
    if (IsOnAnotherHost(path) || access((path + "/.").c_str(), R_OK | W_OK) == 0) return nullptr;
    static std::string problem;
    problem = Format("cannot use dump_path %s: %s. Make that folder before aclInit", path.c_str(), strerror(errno));
    return problem.c_str();
}

std::string AclSetting(const char* key) { return FindValue(ReadConfig(Variable("OPSBUILD_EMU_ACL_JSON")), key); }

uint32_t PhysicalSlot(const CoreState& core) {
    return core.block % CurrentLaunch().physicalBlocks * (core.cube ? 1 : core.ratio.vector) + core.subBlock;
}

bool FitsRing(const char* api, size_t bodyBytes) {
    const uint32_t ringBytes = CurrentSettings().ringBytes;
    if (kRecordHeadBytes + bodyBytes <= ringBytes) return true;
    Report(rules::kLostOutput, "Print less in each call, or raise simd_printf_fifo_size_per_core in acl.json.",
           "%s prints nothing: it needs %zu bytes, and a core's ring holds %u", api, kRecordHeadBytes + bodyBytes,
           ringBytes);
    return false;
}

void WriteRecord(RecordType type, const RecordBody& body) {
    Settings& settings = CurrentSettings();
    if ((settings.types & BitOf(type)) == 0 || Append(settings, type, body)) return;
    const std::string problem = Format("cannot write dump files to %s: %s", settings.parent.c_str(), strerror(errno));
    ReportHostError("dump-config", problem.c_str(),
                    "Set dump_path or ASCEND_DUMP_PATH to a folder that can be written.");
    settings.types = 0;
}

}  // namespace opsbuild::emu
