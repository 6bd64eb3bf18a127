// Graphs that are captured from streams. Their tasks run only when the graph is replayed.
#pragma once

#include "acl/acl_base.h"

#define ACL_MDLRI_DEBUG_JSON_PRINT_SUMMARY 0x0UL
#define ACL_MDLRI_DEBUG_JSON_PRINT_VERBOSE 0x1UL

typedef void *aclmdlRI, *aclrtTaskGrp;

typedef enum {
    ACL_MODEL_RI_CAPTURE_MODE_GLOBAL,
    ACL_MODEL_RI_CAPTURE_MODE_THREAD_LOCAL,
    ACL_MODEL_RI_CAPTURE_MODE_RELAXED
} aclmdlRICaptureMode;

typedef enum {
    ACL_MODEL_RI_CAPTURE_STATUS_NONE,
    ACL_MODEL_RI_CAPTURE_STATUS_ACTIVE,
    ACL_MODEL_RI_CAPTURE_STATUS_INVALIDATED
} aclmdlRICaptureStatus;

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode);
aclError aclmdlRICaptureGetInfo(aclrtStream stream, aclmdlRICaptureStatus* status, aclmdlRI* graph);
aclError aclmdlRICaptureThreadExchangeMode(aclmdlRICaptureMode* mode);
aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* graph);

aclError aclmdlRICaptureTaskGrpBegin(aclrtStream stream);
aclError aclmdlRICaptureTaskGrpEnd(aclrtStream stream, aclrtTaskGrp* group);
aclError aclmdlRICaptureTaskUpdateBegin(aclrtStream stream, aclrtTaskGrp group);
aclError aclmdlRICaptureTaskUpdateEnd(aclrtStream stream);

aclError aclmdlRIExecuteAsync(aclmdlRI graph, aclrtStream stream);
aclError aclmdlRIDestroy(aclmdlRI graph);
aclError aclmdlRIDestroyRegisterCallback(aclmdlRI graph, void (*function)(void*), void* userData);
aclError aclmdlRIDestroyUnregisterCallback(aclmdlRI graph, void (*function)(void*));

aclError aclmdlRISetName(aclmdlRI graph, const char* name);
aclError aclmdlRIGetName(aclmdlRI graph, uint32_t capacity, char* name);
aclError aclmdlRIGetId(aclmdlRI graph, uint32_t* id);
// These list the emulator's tasks, of which a call of an aclnn function is one.
aclError aclmdlRIDebugPrint(aclmdlRI graph);
aclError aclmdlRIDebugJsonPrint(aclmdlRI graph, const char* path, uint32_t flags);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
