// What the driver (thread_lines.py) has seen in the source of a load. Its hook cannot tell.
#pragma once

#include <vector>

#include "machine/core.h"

namespace opsbuild::emu::simt {

struct LoadText {
    bool skipsCache = false;  // It is volatile, or asc_ldcg.
    bool waits = false;       // It is in a loop that has no counter.
    bool flushes = false;     // That loop flushes the cache.
};

// Whether any load of the program skips the cache.
bool MaySkipCache();
// The first call for a site runs addr2line, so ask only where the answer matters.
LoadText TextOfLoad(Site site);

}  // namespace opsbuild::emu::simt
