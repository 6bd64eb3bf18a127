#pragma once

#include <set>

#include "../opsbuild_no_launch.h"
#include "opdev/platform.h"

using namespace std;

#define CREATE_EXECUTOR() UniqueExecutor(__func__)
#define INFER_SHAPE(Type, ...) ::InferShape(Type##OpTypeId(), ::op::GetOpArgContext(__VA_ARGS__))
#define ADD_TO_LAUNCHER_LIST_AICORE(Type, ...) ::opsbuild_unit::PlanLaunch(#Type, executor)
#define ADD_TO_LAUNCHER_LIST_DSA(Type, ...) ::opsbuild_unit::PlanLaunch(#Type, executor)
