// Holds a call to its API's row.
#include <string.h>

#include "machine/findings.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/spec/rules/arguments.h"
#include "opsbuild_emu/spec/rules/memory.h"

namespace opsbuild::emu {
namespace {

template <typename Member>
std::string Listed(uint32_t set, int members, const char* separator) {
    std::string names;
    for (int member = 0; member < members; ++member) {
        if (Contains(set, member)) names += (names.empty() ? "" : separator) + std::string(NameOf(Member(member)));
    }
    return names;
}

std::string ListTypes(DTypes types) { return Listed<DType>(types, kDTypes, ", "); }

std::string Title(const Api& api) { return api.form == nullptr ? api.name : Format("%s (%s)", api.name, api.form); }

void RefuseType(const Api& api, const Arch& arch, DType type) {
    const DTypes taken = SourceTypes(api, arch.id);
    if (taken == apis::kAbsent) {
        Report(rules::kInstruction, "Use another API on this chip.", "%s has no %s", arch.name, Title(api).c_str());
    } else if (Contains(api.tolerated[arch.id], type)) {
        Report(rules::kDtypeUndocumented, "Reinterpret the tensors as one of those.", "%s takes only %s on %s, not %s",
               Title(api).c_str(), ListTypes(taken).c_str(), arch.name, NameOf(type));
    } else if (type == DType::kOther) {
        Unsupported(api.name, "for this element type");
    } else {
        Report(rules::kDtype, "Cast to one of those first, and back afterwards.", "%s does not take %s on %s, only %s",
               api.name, NameOf(type), arch.name, ListTypes(taken).c_str());
    }
}

bool RequireRounding(const Api& api, const apis::TypePair& pair, const Converts& types) {
    const int mode = static_cast<int>(types.rounding);
    if (pair.roundings == 0 || (mode < 32 && Contains(pair.roundings, mode))) return true;
    constexpr const char* kModes[] = {"NONE",  "RINT", "FLOOR",  "CEIL", "ROUND",
                                      "TRUNC", "ODD",  "HYBRID", "EVEN", "ZERO"};
    Report(rules::kCastMode, Format("Use CAST_%s.", kModes[__builtin_ctz(pair.roundings)]).c_str(),
           "%s from %s to %s has no mode CAST_%s on %s, so nothing is converted", api.name, NameOf(types.from),
           NameOf(types.to), mode < static_cast<int>(std::size(kModes)) ? kModes[mode] : "UNKNOWN", CurrentArch().name);
    return false;
}

}  // namespace

void ValidateOne(const Api& api, DType type) {
    const ArchId arch = ThisCore().arch;
    if (!Contains(SourceTypes(api, arch), type)) return RefuseType(api, kArchs[arch], type);
    if (!Contains(api.unmodelled[arch], type)) return;
    const std::string types = api.unmodelled[arch] == apis::kAnyType ? "" : Format("for %s ", NameOf(type));
    Unsupported(api.name, Format("%s%s%son %s", api.form != nullptr ? api.form : "", api.form != nullptr ? ", " : "",
                                 types.c_str(), kArchs[arch].name)
                              .c_str());
}

void ValidateOne(const Api& api, const Converts& types) { ValidateRounding(api, types); }

bool ValidateRounding(const Api& api, const Converts& types) {
    const ArchId arch = ThisCore().arch;
    ValidateOne(api, types.from);
    DTypes results = api.types[arch] & SetOf(types.from);
    if (Contains(results, types.to)) return true;
    for (const apis::TypePair& pair : api.pairs[arch]) {
        if (!Contains(pair.from, types.from)) continue;
        if (Contains(pair.to, types.to)) return RequireRounding(api, pair, types);
        results |= pair.to;
    }
    if (types.to == DType::kOther) Unsupported(api.name, "for this element type");
    Report(rules::kDtype, "Make one of those, and convert that in a second step.",
           "%s has no %s from %s to %s, only to %s", kArchs[arch].name, api.name, NameOf(types.from), NameOf(types.to),
           ListTypes(results).c_str());
    return false;
}

void ValidateOne(const Api& api, const Placed& placed) {
    const apis::Place& place = api.*placed.role;
    const Operand& operand = placed.operand;
    const int memory = static_cast<int>(operand.memory);
    const bool vectorUnit = api.pipe == Pipe::kVector && operand.memory != Memory::kGlobal;
    const Memories memories = place.memories == 0 && vectorUnit ? apis::kUb : place.memories;
    if (memories != 0 && !Contains(memories, operand.memory)) {
        // That is all that tells a default LocalTensor, whose address on a device is whatever a register held.
        const bool seemsUnassigned = operand.memory == Memory::kUb && operand.data == ThisCore().base[memory] &&
                                     operand.slot == nullptr && operand.limit == nullptr;
        Report(rules::kPosition,
               seemsUnassigned
                   ? "Assign the LocalTensor first: until then a device gives it any address, and here it is in UB."
                   : "Check the TPosition of each tensor.",
               "%s has an operand in %s, where it needs one in %s", api.name, NameOf(operand.memory),
               Listed<Memory>(memories, kMemories, " or ").c_str());
    }
    const uint32_t alignment = place.alignment != 0 ? place.alignment : kMemoryAlignment[memory];
    if (reinterpret_cast<uintptr_t>(operand.data) % alignment == 0) return;
    Report(rules::kAlignment, "Start the tensor at a whole block; a mask can then leave out the first elements.",
           "an operand of %s starts at address %td of %s, which is not a multiple of %u", api.name,
           operand.data - ThisCore().base[memory], NameOf(operand.memory), alignment);
}

void ValidateOne(const Api& api, const Argument& argument) {
    for (const apis::Range& range : api.ranges) {
        if (argument.value >= range.least && argument.value <= range.most) continue;
        if (strcmp(range.argument, argument.name) != 0) continue;
        if (range.archs != 0 && !Contains(range.archs, ThisCore().arch)) continue;
        const long long least = range.least, most = range.most;
        const std::string taken = least == most       ? Format("only %lld", least)
                                  : most == INT64_MAX ? Format("%lld or more", least)
                                                      : Format("%lld to %lld", least, most);
        Report(*range.rule, range.fix, "%s is given %lld as its %s, and takes %s", api.name,
               static_cast<long long>(argument.value), argument.name, taken.c_str());
    }
}

}  // namespace opsbuild::emu
