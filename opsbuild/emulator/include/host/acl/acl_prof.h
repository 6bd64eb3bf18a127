// CANN's profiler. The emulator checks each call's arguments and order, and collects nothing: it has no device's times.
// `opsbuild profile` gives counts.
#pragma once

#include "acl/acl.h"

#define ACL_PROF_ACL_API 0x0001ULL
#define ACL_PROF_TASK_TIME 0x0002ULL
#define ACL_PROF_AICORE_METRICS 0x0004ULL
#define ACL_PROF_AICPU 0x0008ULL
#define ACL_PROF_L2CACHE 0x0010ULL
#define ACL_PROF_HCCL_TRACE 0x0020ULL
#define ACL_PROF_TRAINING_TRACE 0x0040ULL
#define ACL_PROF_MSPROFTX 0x0080ULL
#define ACL_PROF_RUNTIME_API 0x0100ULL
#define ACL_PROF_TASK_TIME_L0 0x0800ULL
#define ACL_PROF_TASK_MEMORY 0x1000ULL
#define ACL_PROF_OP_ATTR 0x4000ULL
#define ACL_PROF_TENSOR_DATA_SHAPE_LEN 8

typedef struct aclprofConfig aclprofConfig;
typedef struct aclprofAicoreEvents aclprofAicoreEvents;

// clang-format off
typedef enum {
    ACL_AICORE_ARITHMETIC_UTILIZATION, ACL_AICORE_PIPE_UTILIZATION, ACL_AICORE_MEMORY_BANDWIDTH,
    ACL_AICORE_L0B_AND_WIDTH, ACL_AICORE_RESOURCE_CONFLICT_RATIO, ACL_AICORE_MEMORY_UB, ACL_AICORE_L2_CACHE,
    ACL_AICORE_PIPE_EXECUTE_UTILIZATION, ACL_AICORE_MEMORY_ACCESS, ACL_AICORE_NONE = 0xFF
} aclprofAicoreMetrics;
typedef enum { ACL_PROF_MESSAGE_TYPE_TENSOR_INFO } aclprofMessageType;

// Programs from before these were in CANN's header define them themselves, and this macro.
#ifndef ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_TENSOR_INFO_DEFINED
#define ACL_PROF_EVENT_ATTR_VERSION 1
typedef struct aclprofTensor {
    uint32_t type, format, dataType, shapeDim, shape[ACL_PROF_TENSOR_DATA_SHAPE_LEN];
} aclprofTensor;
typedef struct aclprofTensorInfo {
    uint64_t opNameId, opTypeId;
    uint32_t resv, tensorNum, kernelType, blockNums;
    void* stream;
    aclprofTensor* tensors;
} aclprofTensorInfo;
typedef struct aclprofEventAttributes {
    uint16_t version, size;
    uint32_t messageType;
    union Message { aclprofTensorInfo* tensorInfo; } message;
} aclprofEventAttributes;
#endif
// clang-format on

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

aclError aclprofInit(const char* folder, size_t length);
aclError aclprofFinalize(void);
aclprofConfig* aclprofCreateConfig(uint32_t* devices, uint32_t deviceCount, aclprofAicoreMetrics metrics,
                                   const aclprofAicoreEvents* events, uint64_t kinds);
aclError aclprofDestroyConfig(const aclprofConfig* config);
aclError aclprofStart(const aclprofConfig* config);
aclError aclprofStop(const aclprofConfig* config);

// These need a run that was started with ACL_PROF_MSPROFTX.
void* aclprofCreateStamp(void);
void aclprofDestroyStamp(void* stamp);
aclError aclprofSetStampTraceMessage(void* stamp, const char* message, uint32_t length);
aclError aclprofMark(void* stamp);
aclError aclprofMarkEx(const char* message, size_t length, aclrtStream stream);
aclError aclprofPush(void* stamp);
aclError aclprofPop(void);
aclError aclprofRangeStart(void* stamp, uint32_t* range);
aclError aclprofRangeStop(uint32_t range);

// These describe a launch to whatever profiles the program, and need no run.
uint64_t aclprofStr2Id(const char* text);
aclError aclprofRangePushEx(struct aclprofEventAttributes* attributes);
aclError aclprofRangePop(void);

#ifdef __cplusplus
}
extern "C++" {
OPSBUILD_REFUSED_FUNCTION(aclError, aclprofSetConfig)
}
#endif
#pragma GCC visibility pop
