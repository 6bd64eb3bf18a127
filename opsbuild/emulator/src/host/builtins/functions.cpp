// The few of CANN's own aclnn functions with which examples prepare an operator's inputs.
#include "aclnn_kernels/contiguous.h"
#include "aclnn_kernels/transdata.h"
#include "aclnn_kernels/transpose.h"
#include "aclnnop/aclnn_permute.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "host/builtins/builtin.h"
#include "opsbuild_emu/aclnn_operator.h"

using namespace opsbuild::emu;

namespace {

#define REQUIRE_GIVEN(condition) CHECK_COND(condition, ACLNN_ERR_PARAM_NULLPTR, "%s: an argument is null", __func__)

// The elements in a row of one FRACTAL_NZ block.
int64_t BlockWidth(const char* function, op::DataType dtype) {
    if (dtype != ge::DT_FLOAT16 && dtype != ge::DT_BF16 && dtype != ge::DT_INT8) Unsupported(function, NameOf(dtype));
    return 256 / BitsOf(dtype);
}

aclnnStatus Finish(UniqueExecutor& prepared, uint64_t* workspaceSize, aclOpExecutor** executor) {
    *workspaceSize = prepared->GetWorkspaceSize();
    prepared.ReleaseTo(executor);
    return OK;
}

}  // namespace

aclnnStatus aclnnPermuteGetWorkspaceSize(const aclTensor* x, const aclIntArray* axes, aclTensor* out,
                                         uint64_t* workspaceSize, aclOpExecutor** executor) {
    REQUIRE_GIVEN(x != nullptr && axes != nullptr && out != nullptr && workspaceSize != nullptr && executor != nullptr);
    op::internal::NoteTensorArguments({{x}}, {{out}});
    auto prepared = CREATE_EXECUTOR();
    const aclTensor* dense = l0op::Contiguous(x, prepared.get());
    const aclTensor* permuted = dense == nullptr ? nullptr : l0op::Transpose(dense, axes, prepared.get());
    if (permuted == nullptr || l0op::ViewCopy(permuted, out, prepared.get()) == nullptr) return ACLNN_ERR_PARAM_INVALID;
    return Finish(prepared, workspaceSize, executor);
}

aclnnStatus aclnnPermute(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return RunAclnn(workspace, workspaceSize, executor, stream);
}

aclnnStatus aclnnCalculateMatmulWeightSizeV2(const aclIntArray* shape, aclDataType dtype, uint64_t* elements) {
    REQUIRE_GIVEN(shape != nullptr && elements != nullptr);
    Dims dims(shape->GetData(), shape->GetData() + shape->Size());
    CHECK_COND(dims.size() >= 2 && *std::min_element(dims.begin(), dims.end()) > 0, ACLNN_ERR_PARAM_INVALID,
               "%s: a weight has two or more axes, and is not empty", __func__);
    const int64_t width = BlockWidth(__func__, op::ToOpDataType(dtype));
    dims.end()[-2] = (dims.end()[-2] + 15) / 16 * 16;
    dims.back() = (dims.back() + width - 1) / width * width;
    *elements = static_cast<uint64_t>(ShapeFrom(dims).GetShapeSize());
    return OK;
}

aclnnStatus aclnnCalculateMatmulWeightSize(const aclIntArray* shape, uint64_t* elements) {
    return aclnnCalculateMatmulWeightSizeV2(shape, ACL_FLOAT16, elements);
}

aclnnStatus aclnnTransMatmulWeightGetWorkspaceSize(aclTensor* weight, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
    REQUIRE_GIVEN(weight != nullptr && workspaceSize != nullptr && executor != nullptr);
    BlockWidth("aclnnTransMatmulWeight", weight->GetDataType());
    CHECK_COND(weight->GetViewShape().GetDimNum() >= 2 && !op::IsPrivateFormat(weight->GetStorageFormat()),
               ACLNN_ERR_PARAM_INVALID, "%s: the weight is not a plain matrix", __func__);
    if (!op::IsContiguous(weight)) Unsupported("aclnnTransMatmulWeight", "a weight that is not contiguous");
    op::internal::NoteTensorArguments({{weight}}, {{weight}});
    auto prepared = CREATE_EXECUTOR();
    const aclTensor* plain = l0op::ReFormat(l0op::Contiguous(weight, prepared.get()), ge::FORMAT_ND, prepared.get());
    const aclTensor* blocked = l0op::TransData(plain, ge::FORMAT_FRACTAL_NZ, 0, prepared.get());
    if (blocked == nullptr) return ACLNN_ERR_PARAM_INVALID;
    const Dims all = {blocked->Size()};
    AddCopy(*prepared.get(), "TransData", ViewOf(*blocked, all, {1}), ViewOf(*weight, all, {1}));
    weight->SetOriginalShape(weight->GetViewShape());
    weight->SetStorageShape(blocked->GetStorageShape());
    weight->SetStorageFormat(ge::FORMAT_FRACTAL_NZ);
    return Finish(prepared, workspaceSize, executor);
}

aclnnStatus aclnnTransMatmulWeight(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor,
                                   aclrtStream stream) {
    return RunAclnn(workspace, workspaceSize, executor, stream);
}
