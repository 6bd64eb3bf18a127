// Turns a matrix into FRACTAL_NZ where it lies. Its memory must have room for whole blocks.
#pragma once

#include "aclnn/aclnn_base.h"
#include "aclnn_util.h"

#ifdef __cplusplus
extern "C" {
#endif

// The elements that a weight then takes. The first form is for 2-byte dtypes.
ACLNN_API aclnnStatus aclnnCalculateMatmulWeightSize(const aclIntArray* shape, uint64_t* elements);
ACLNN_API aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* shape, aclDataType dtype, uint64_t* elements);

ACLNN_API aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(aclTensor* weight, uint64_t* workspaceSize,
                                                             aclOpExecutor** executor);
ACLNN_API aclnnStatus aclnnTransMatmulWeight(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                             aclrtStream stream);

#ifdef __cplusplus
}
#endif
