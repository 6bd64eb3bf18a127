// Compiling kernels at run time. The result is for aclrtBinaryLoadFromData of the emulator, and not for a device.
#pragma once

#include "acl/acl.h"

typedef void* aclrtcProg;

#pragma GCC visibility push(default)
#ifdef __cplusplus
extern "C" {
#endif

aclError aclrtcCreateProg(aclrtcProg* program, const char* source, const char* name, int headerCount,
                          const char** headers, const char** includeNames);
aclError aclrtcDestroyProg(aclrtcProg* program);
aclError aclrtcAddNameExpr(aclrtcProg program, const char* expression);
aclError aclrtcCompileProg(aclrtcProg program, int optionCount, const char** options);
aclError aclrtcGetLoweredName(aclrtcProg program, const char* expression, const char** lowered);
aclError aclrtcGetBinDataSize(aclrtcProg program, size_t* bytes);
aclError aclrtcGetBinData(aclrtcProg program, char* data);
aclError aclrtcGetCompileLogSize(aclrtcProg program, size_t* bytes);
aclError aclrtcGetCompileLog(aclrtcProg program, char* log);

#ifdef __cplusplus
}
#endif
#pragma GCC visibility pop
