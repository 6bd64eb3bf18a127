#include "units/simt/lines.h"

#include <map>
#include <string>
#include <unordered_map>

#include "machine/sites.h"
#include "opsbuild_emu/simt/builtins.h"

namespace opsbuild::emu::simt {
namespace {

struct Marks {
    // By the file's own name, as its folder may have been mapped to another.
    std::map<std::pair<std::string, int>, std::string> kinds;
    std::unordered_map<Site, LoadText> texts;
    bool skipsCache = false;
};

Marks& AllMarks() {
    static Marks& marks = *new Marks;
    return marks;
}

LoadText Read(Site site) {
    const Marks& marks = AllMarks();
    const std::vector<SourceLine> lines = ResolveCallers({site}).front();
    if (lines.empty()) return {marks.skipsCache, true, true};
    LoadText text;
    for (const SourceLine& line : lines) {
        const auto found = marks.kinds.find({line.file.substr(line.file.rfind('/') + 1), line.line});
        if (found == marks.kinds.end()) continue;
        const auto has = [&](char kind) { return found->second.find(kind) != std::string::npos; };
        text.skipsCache |= has('v');
        text.waits |= has('w');
        text.flushes |= has('f');
        if (has('s')) break;
    }
    return text;
}

}  // namespace

bool MarkLines(const MarkedLine* lines, size_t count) {
    Marks& marks = AllMarks();
    for (const MarkedLine* each = lines; each != lines + count; ++each) {
        marks.kinds[{each->file, each->line}] += each->kind;
        marks.skipsCache |= each->kind == 'v';
    }
    marks.texts.clear();
    return true;
}

bool MaySkipCache() { return AllMarks().skipsCache; }

LoadText TextOfLoad(Site site) {
    Marks& marks = AllMarks();
    if (marks.kinds.empty()) return {};
    const auto [entry, isNew] = marks.texts.try_emplace(site);
    if (isNew) entry->second = Read(site);
    return entry->second;
}

}  // namespace opsbuild::emu::simt
