// The project's stub, with which a test chooses the SoC.
#pragma once

#include "aclnn/aclnn_base.h"
#include "platform/soc_spec.h"
// The stub declares NpuArch itself, unless it sees the guard of CANN's header.
#ifndef __SOC_SPEC_H__
#define __SOC_SPEC_H__
#endif

#include_next "opdev/platform.h"
