// The counts of one launch, and their line of JSON.
#pragma once

#include <string>
#include <vector>

#include "observers/counts/banks.h"
#include "observers/counts/copies.h"

namespace opsbuild::emu {

// What one core did through one API from one place in the source.
struct Tally {
    bool cube;
    uint32_t core;
    Site site;
    const char* api;
    Pipe pipe;
    uint64_t calls = 0;
    uint64_t read = 0;
    uint64_t written = 0;
    uint64_t globalRead = 0;
    uint64_t globalWritten = 0;
    uint64_t repeats = 0;
    uint64_t lanes = 0;
    uint64_t activeLanes = 0;
    uint64_t multiplyAdds = 0;
    CopyCounts copies = {};
    BankClashes clashes = {};
};

struct LaunchCounts {
    Site launchedAt = 0;
    std::vector<Tally> tallies;
    CopyWatch copies;
    uint64_t peaks[kMemories] = {};
    std::string trace;
};

std::string ReportLine(const LaunchState& launch, const LaunchCounts& counts, bool faulted);

}  // namespace opsbuild::emu
