// Compiling kernels at run time, which the emulator lacks: a call stops the process by name.
#pragma once

#include "acl/acl.h"

typedef void* aclrtcProg;

#ifdef __cplusplus
extern "C++" {
OPSBUILD_REFUSED_FUNCTION(aclError, aclrtcCreateProg)
OPSBUILD_REFUSED_FUNCTION(aclError, aclrtcCompileProg)
OPSBUILD_REFUSED_FUNCTION(aclError, aclrtcDestroyProg)
OPSBUILD_REFUSED_FUNCTION(aclError, aclrtcAddNameExpr)
OPSBUILD_REFUSED_FUNCTION(aclError, aclrtcGetLoweredName)
OPSBUILD_REFUSED_FUNCTION(aclError, aclrtcGetBinData)
OPSBUILD_REFUSED_FUNCTION(aclError, aclrtcGetBinDataSize)
// Its buffer is often an array of variable length, which no template can take.
inline aclError aclrtcGetCompileLog(aclrtcProg, char*) { ::opsbuild::emu::Unsupported("aclrtcGetCompileLog"); }
OPSBUILD_REFUSED_FUNCTION(aclError, aclrtcGetCompileLogSize)
}
#endif
