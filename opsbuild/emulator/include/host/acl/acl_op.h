// The attributes of a single-operator call. Calls that need a model from `atc` stop the process by name.
#pragma once

#include "acl/acl.h"

typedef struct aclopAttr aclopAttr;
typedef enum aclEngineType { ACL_ENGINE_SYS, ACL_ENGINE_AICORE, ACL_ENGINE_VECTOR } aclopEngineType;

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

aclopAttr* aclopCreateAttr(void);
void aclopDestroyAttr(const aclopAttr* attrs);
aclError aclopSetAttrBool(aclopAttr* attrs, const char* name, uint8_t value);
aclError aclopSetAttrInt(aclopAttr* attrs, const char* name, int64_t value);
aclError aclopSetAttrFloat(aclopAttr* attrs, const char* name, float value);
aclError aclopSetAttrString(aclopAttr* attrs, const char* name, const char* value);
aclError aclopSetAttrListBool(aclopAttr* attrs, const char* name, int count, const uint8_t* values);
aclError aclopSetAttrListInt(aclopAttr* attrs, const char* name, int count, const int64_t* values);
aclError aclopSetAttrListFloat(aclopAttr* attrs, const char* name, int count, const float* values);

#ifdef __cplusplus
}
extern "C++" {
OPSBUILD_REFUSED_FUNCTION(aclError, aclopSetModelDir)
OPSBUILD_REFUSED_FUNCTION(aclError, aclopLoad)
OPSBUILD_REFUSED_FUNCTION(aclError, aclopExecuteV2)
}
#endif
#pragma GCC visibility pop
