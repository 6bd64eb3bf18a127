// Where in the user's source a core is. Stacks are cheap to take, and are turned into lines only when one is reported.
#pragma once

#include <string>
#include <vector>

#include "machine/core.h"

namespace opsbuild::emu {

struct SourceLine {
    std::string file;  // Empty if the binary has no line tables.
    int line = 0;
};

OPSBUILD_EMU_API Site CurrentSite();
// While it lives, an observed core's current site is this one.
class EarlierSite {
public:
    explicit EarlierSite(Site site) { current = site; }
    ~EarlierSite() { Forget(); }
    static void Forget() { current = 0; }

    static inline Site current = 0;
};
// CurrentSite for host code, which may have no frame pointers. After a signal, give the instruction that raised it.
Site HostSite(uintptr_t instruction = 0);
Site SiteAt(uintptr_t instruction, uintptr_t frame);
// The innermost line of each site that is outside the toolkit's headers. Ask for many at once: it runs addr2line.
OPSBUILD_EMU_API std::vector<SourceLine> ResolveSites(const std::vector<Site>& sites);
// All such lines of each site, from the innermost outwards.
std::vector<std::vector<SourceLine>> ResolveCallers(const std::vector<Site>& sites);

}  // namespace opsbuild::emu
