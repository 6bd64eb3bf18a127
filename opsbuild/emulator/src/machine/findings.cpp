#include "machine/findings.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <algorithm>
#include <map>
#include <mutex>
#include <set>
#include <string_view>
#include <tuple>
#include <utility>

#include "machine/device_work.h"
#include "machine/embedding.h"
#include "machine/journal.h"
#include "machine/kept_faults.h"
#include "machine/sites.h"
#include "machine/threads.h"
#include "opsbuild_emu/spec/rules/program.h"

namespace opsbuild::emu {
namespace {

enum class Severity : uint8_t { kWarning, kError };

Strictness ReadStrictness() {
    const char* setting = getenv("OPSBUILD_EMU_CHECK");
    if (setting == nullptr || *setting == '\0') return Strictness::kUsual;
    return strcmp(setting, "0") == 0 ? Strictness::kOff : Strictness::kStrict;
}

Strictness ChosenStrictness() {
    static const Strictness strictness = ReadStrictness();
    const Embedding* embedding = CurrentEmbedding();
    if (embedding == nullptr) return strictness;
    return embedding->strictness == Strictness::kUsual ? std::max(strictness, Strictness::kUsual)
                                                       : embedding->strictness;
}

// These two decide what a rule's findings do.
bool IsWatched(const Rule& rule) { return rule.effect != Effect::kNeedsChecker || Checking(); }
Severity SeverityOf(const Rule& rule) {
    const bool fails = rule.weight == Weight::kFault ? Checking() : CheckingStrictly();
    return fails || rule.effect == Effect::kStops ? Severity::kError : Severity::kWarning;
}

struct Finding {
    Severity severity;
    std::string rule;  // Its id.
    Weight weight;
    bool stops;
    std::string message;
    std::string fix;
    std::string kernel;
    std::string core;
    uint64_t order;
    Site sites[2];
    uint64_t count;
    std::vector<SourceLine> lines;
};

struct Findings {
    std::mutex lock;
    std::vector<Finding> pending;
    std::map<std::tuple<std::string_view, Site, Site>, size_t> index;
    std::set<std::string> printed;
    std::set<std::string> handedOver;  // To the embedded call of this serial number.
    uint64_t serial = 0;
};

Findings& TheFindings() {
    static Findings& findings = *new Findings;
    return findings;
}

std::string FormatList(const char* format, va_list arguments) {
    char* text = nullptr;
    if (vasprintf(&text, format, arguments) < 0) return format;
    std::string result = text;
    free(text);
    return result;
}

void Print(const Finding& finding) {
    const char* severity = finding.severity == Severity::kError ? "error" : "warning";
    const std::string name = finding.rule.substr(0, finding.rule.find('/'));
    std::string place = "opsbuild";
    std::string notes;
    std::string sites;
    for (const SourceLine& line : finding.lines) {
        const std::string where = Format("%s:%d", line.file.c_str(), line.line);
        if (sites.empty()) place = where;
        if (!sites.empty()) notes += "    other line: " + where + '\n';
        sites +=
            Format("%s{\"file\":%s,\"line\":%d}", sites.empty() ? "" : ",", JsonText(line.file).c_str(), line.line);
    }
    if (!finding.kernel.empty()) {
        notes += "    in " + finding.kernel + (finding.core.empty() ? "" : ", " + finding.core) +
                 (finding.count > 1 ? Format(" (%llu times in all)\n", static_cast<unsigned long long>(finding.count))
                                    : "\n");
    }
    Journal event("finding");
    event.Text("severity", severity)
        .Text("rule", name)
        .Text("id", finding.rule)
        .Text("weight", finding.weight == Weight::kFault ? "fault" : "breach")
        .Json("stops", finding.stops ? "true" : "false")
        .Text("message", finding.message)
        .Text("fix", finding.fix)
        .Text("kernel", finding.kernel)
        .Text("core", finding.core)
        .Json("sites", '[' + sites + ']')
        .Number("count", finding.count);
    if (Embedding* embedding = CurrentEmbedding()) {
        embedding->events += event.Line();
        return;
    }
    fflush(stdout);
    fprintf(stderr, "%s: %s: %s [%s]\n%s    fix: %s\n", place.c_str(), severity, finding.message.c_str(), name.c_str(),
            notes.c_str(), finding.fix.c_str());
    event.Write();
    if (finding.severity == Severity::kError) KeepFault(event.Line());
}

// Stacks that differ may end at the same line of the user's.
std::string FoldKey(const Finding& finding) {
    std::string key =
        Format("%d %s %s", static_cast<int>(finding.severity), finding.rule.c_str(), finding.kernel.c_str());
    for (const SourceLine& line : finding.lines) key += Format(" %s:%d", line.file.c_str(), line.line);
    return finding.lines.empty() ? key + finding.message : key;
}

}  // namespace

std::string Format(const char* format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::string text = FormatList(format, arguments);
    va_end(arguments);
    return text;
}

bool Checking() { return ChosenStrictness() != Strictness::kOff; }
bool CheckingStrictly() { return ChosenStrictness() == Strictness::kStrict; }

bool RecordAgain(const Rule& rule, Site site, Site other) {
    Findings& findings = TheFindings();
    const std::lock_guard<std::mutex> guard(findings.lock);
    const auto found = findings.index.find({rule.id, site, other});
    if (found != findings.index.end()) ++findings.pending[found->second].count;
    return found != findings.index.end();
}

Culprit CulpritOf(const CoreState* core) {
    const char* kernel = CurrentLaunch().request.kernel;
    if (core == nullptr) return {kernel, "", 0};
    std::string name = Format("%s core %u", core->cube ? "cube" : "vector", CoreNumber(*core));
    if (core == runningCore && runningThreads != nullptr) name += ", " + runningThreads->name(*runningThreads);
    return {kernel, name, core->run};
}

void Record(const Rule& rule, const CoreState* core, const std::string& message, const std::string& fix, Site site,
            Site other) {
    Record(rule, CulpritOf(core), message, fix, site, other);
}

void Record(const Rule& rule, const Culprit& culprit, const std::string& message, const std::string& fix, Site site,
            Site other) {
    if (!IsWatched(rule)) return;
    Finding finding{SeverityOf(rule),
                    rule.id,
                    rule.weight,
                    rule.effect == Effect::kStops,
                    message,
                    fix,
                    culprit.kernel,
                    culprit.core,
                    culprit.order,
                    {site, other},
                    1,
                    {}};
    Findings& findings = TheFindings();
    const std::lock_guard<std::mutex> guard(findings.lock);
    const auto [entry, isNew] = findings.index.try_emplace({rule.id, site, other}, findings.pending.size());
    if (isNew) return findings.pending.push_back(std::move(finding));
    Finding& first = findings.pending[entry->second];
    finding.count = ++first.count;
    if (culprit.order < first.order) first = std::move(finding);
}

void ForgetPrintedFindings() { TheFindings().printed.clear(); }

void PrintFindings() {
    Findings& findings = TheFindings();
    if (findings.pending.empty()) return;
    std::vector<Site> sites;
    for (const Finding& finding : findings.pending) sites.insert(sites.end(), finding.sites, finding.sites + 2);
    const std::vector<SourceLine> lines = ResolveSites(sites);
    std::map<std::string, Finding*> folded;
    std::multimap<uint64_t, const Finding*> fresh;
    const Embedding* embedding = CurrentEmbedding();
    if (embedding != nullptr && std::exchange(findings.serial, embedding->serial) != embedding->serial) {
        findings.handedOver.clear();
    }
    std::set<std::string>& known = embedding != nullptr ? findings.handedOver : findings.printed;
    auto line = lines.begin();
    for (Finding& finding : findings.pending) {
        for (int count = 0; count < 2; ++count, ++line) {
            if (line->line != 0) finding.lines.push_back(*line);
        }
        const auto [first, isNew] = folded.try_emplace(FoldKey(finding), &finding);
        if (!isNew) first->second->count += finding.count;
        if (known.insert(first->first).second) fresh.emplace(finding.order, &finding);
    }
    for (const auto& entry : fresh) Print(*entry.second);
    findings.pending.clear();
    findings.index.clear();
}

// Their keys begin with the greatest severity.
void ForgetPrintedErrors() {
    std::set<std::string>& printed = TheFindings().printed;
    printed.erase(printed.lower_bound(Format("%d", static_cast<int>(Severity::kError))), printed.end());
}

// gdb/ascendc.py breaks here.
[[noreturn]] __attribute__((noinline)) OPSBUILD_EMU_API void StopAtFault() { StopKernel(); }

void Report(const Rule& rule, const char* fix, const char* format, ...) {
    if (!IsWatched(rule)) return;
    const bool stops = rule.effect == Effect::kStops;
    if (stops) TakeTurn();
    const Site site = CurrentSite();
    // Under the checker cores run one at a time, so the first text is the earliest core's.
    if (stops || !Checking() || !RecordAgain(rule, site)) {
        va_list arguments;
        va_start(arguments, format);
        Record(rule, runningCore, InCFunction(FormatList(format, arguments)), fix, site);
        va_end(arguments);
    }
    if (stops) StopAtFault();
}

void Fault(const char* name, const char* fix, const char* message) {
    Report({name, Weight::kFault, Effect::kStops, ""}, fix, "%s", message);
    __builtin_unreachable();
}

void ReportHostError(const char* rule, const char* message, const char* fix) {
    Print({Severity::kError, rule, Weight::kFault, true, message, fix, "", "", 0, {}, 1, {}});
}

void Unsupported(const char* api, const char* detail) {
    if (runningCore != nullptr) TakeTurn();
    Journal("unsupported").Text("api", api).Text("detail", detail).Write();
    const char* fix = "Run this on a device, or use an API that docs/reference/apis.md lists.";
    const char* separator = *detail != '\0' ? ": " : "";
    if (runningCore != nullptr)
        Report(rules::kUnsupported, fix, "the emulator does not model %s%s%s", api, separator, detail);
    const std::string message = Format("the emulator does not model %s%s%s", api, separator, detail);
    if (IsContained()) {
        ReportHostMistake(rules::kUnsupported, message, fix);
    } else {
        ReportHostError("unsupported", message.c_str(), fix);
    }
    AbandonCall();
}

void FailOutsideKernel() {
    ReportHostError("host-call", "host code called an API that only a kernel may call",
                    "Launch the kernel with <<<blocks, 0, stream>>>.");
    AbandonCall();
}

}  // namespace opsbuild::emu
