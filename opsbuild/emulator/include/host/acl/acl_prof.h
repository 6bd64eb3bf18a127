// CANN's profiler, which the emulator lacks: a call stops the process by name. `opsbuild profile` gives counts.
#pragma once

#include "acl/acl.h"

#define ACL_PROF_ACL_API 0x0001ULL
#define ACL_PROF_TASK_TIME 0x0002ULL
#define ACL_PROF_AICORE_METRICS 0x0004ULL
#define ACL_PROF_AICPU 0x0008ULL
#define ACL_PROF_L2CACHE 0x0010ULL
#define ACL_PROF_HCCL_TRACE 0x0020ULL
#define ACL_PROF_MSPROFTX 0x0080ULL
#define ACL_PROF_RUNTIME_API 0x0100ULL

typedef struct aclprofConfig aclprofConfig;
typedef struct aclprofAicoreEvents aclprofAicoreEvents;

// clang-format off
typedef enum {
    ACL_AICORE_ARITHMETIC_UTILIZATION, ACL_AICORE_PIPE_UTILIZATION, ACL_AICORE_MEMORY_BANDWIDTH,
    ACL_AICORE_L0B_AND_WIDTH, ACL_AICORE_RESOURCE_CONFLICT_RATIO, ACL_AICORE_MEMORY_UB, ACL_AICORE_L2_CACHE,
    ACL_AICORE_PIPE_EXECUTE_UTILIZATION, ACL_AICORE_MEMORY_ACCESS, ACL_AICORE_NONE = 0xFF
} aclprofAicoreMetrics;
// clang-format on

#ifdef __cplusplus
extern "C++" {
OPSBUILD_REFUSED_FUNCTION(aclprofConfig*, aclprofCreateConfig)
OPSBUILD_REFUSED_FUNCTION(aclError, aclprofDestroyConfig)
OPSBUILD_REFUSED_FUNCTION(aclError, aclprofSetConfig)
OPSBUILD_REFUSED_FUNCTION(aclError, aclprofInit)
OPSBUILD_REFUSED_FUNCTION(aclError, aclprofStart)
OPSBUILD_REFUSED_FUNCTION(aclError, aclprofStop)
OPSBUILD_REFUSED_FUNCTION(aclError, aclprofFinalize)
OPSBUILD_REFUSED_FUNCTION(aclError, aclprofMarkEx)
}
#endif
