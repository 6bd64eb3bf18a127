// The log's newer entry points.
#pragma once

#include "base/log_types.h"

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

// Weak, as callers compare them with null.
int32_t AlogCheckDebugLevel(uint32_t moduleId, int32_t level) __attribute__((weak));
int32_t AlogRecord(uint32_t moduleId, uint32_t kind, int32_t level, const char* format, ...) __attribute__((weak));

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
