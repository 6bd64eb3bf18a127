// Calls an installed operator by its type, with no aclnn function.
#pragma once

#include "acl/acl_op.h"

typedef enum aclCompileType { ACL_COMPILE_SYS, ACL_COMPILE_UNREGISTERED } aclopCompileType;

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

aclError aclopCompileAndExecute(const char* type, int inputCount, const aclTensorDesc* const inputDescs[],
                                const aclDataBuffer* const inputs[], int outputCount,
                                const aclTensorDesc* const outputDescs[], aclDataBuffer* const outputs[],
                                const aclopAttr* attrs, aclopEngineType engine, aclopCompileType compiling,
                                const char* path, aclrtStream stream);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
