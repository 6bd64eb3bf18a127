// The toolkit's log, with the numbers of the modules that write to it.
#pragma once
#define DLOG_PUB_H_  // Operators test for CANN's guard.

#include <stdarg.h>
#include <string.h>

#include "base/log_types.h"

#define DLOG_FILE_NAME __FILE__

static inline void DlogFlush(void) {}  // Nothing is held back.
