#include "aclnn/opdev/aicpu/aicpu_task.h"
