#pragma once

#include_next "aclnn/opdev/aicpu/aicpu_task.h"

#include "../../../opsbuild_no_launch.h"

#undef ADD_TO_LAUNCHER_LIST_AICPU
#define ADD_TO_LAUNCHER_LIST_AICPU(Type, ...) ::opsbuild_unit::PlanLaunch(#Type, executor)
