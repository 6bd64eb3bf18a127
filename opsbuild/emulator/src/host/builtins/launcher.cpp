// What the macros of hand-written aclnn functions call.
#include "aclnn/opdev/aicpu/aicpu_task.h"
#include "host/builtins/builtin.h"
#include "opsbuild_emu/aclnn_operator.h"
#include "opsbuild_emu/aicpu_kernels.h"

namespace opsbuild::emu {
namespace {

std::mutex typesMutex;

std::vector<ge::AscendString>& Types() {
    static auto& types = *new std::vector<ge::AscendString>;
    return types;
}

thread_local aclOpExecutor::Arguments notedInputs, notedOutputs;

aclOpExecutor::Arguments Copies(const std::vector<TensorList>& lists) {
    aclOpExecutor::Arguments copies(lists.size());
    for (size_t index = 0; index < lists.size(); ++index) {
        for (const aclTensor* tensor : lists[index]) copies[index].push_back(*tensor);
    }
    return copies;
}

std::unique_ptr<op::OpArgContext> Adopt(uint32_t typeId, op::OpArgContext* call) {
    const std::lock_guard<std::mutex> lock(typesMutex);
    call->type = Types().at(typeId).GetString();
    return std::unique_ptr<op::OpArgContext>(call);
}

const Builtin& RequireBuiltin(const char* type, const char* whyNot) {
    for (const auto find : {FindMovement, FindArithmetic, FindResampling, FindIndexing, FindProduct}) {
        if (const Builtin* builtin = find(type)) return *builtin;
    }
    Unsupported(type, whyNot);
}

aclnnStatus RefuseArguments(const BuiltinCall& call) {
    std::string tensors;
    for (const TensorList* side : {&call.Inputs(), &call.Outputs()}) {
        tensors += side == &call.Inputs() ? "" : " to";
        for (const aclTensor* tensor : *side) tensors.append(" ").append(tensor->ToString().GetString());
    }
    OP_LOGE(ACLNN_ERR_PARAM_INVALID, "%s: wrong shapes, axes or dtypes:%s", call.Type(), tensors.c_str());
    return ACLNN_ERR_PARAM_INVALID;
}

aclnnStatus InferBuiltin(const Builtin& builtin, const BuiltinCall& call) {
    for (size_t index = 0; index < call.Outputs().size(); ++index) {
        const MaybeShape shape = builtin.shape(call, index);
        if (!shape) return RefuseArguments(call);
        const_cast<aclTensor&>(call.Output(index)).SetShapes(*shape);
    }
    return OK;
}

// A kernel fills its output in order, so an output needs only the right number of elements.
aclnnStatus AddBuiltin(aclOpExecutor& executor, const Builtin& builtin, op::OpArgContext& arguments) {
    const BuiltinCall given(arguments);
    size_t index = 0;
    for (TensorList& list : arguments.outputs) {
        for (const aclTensor*& output : list) {
            const MaybeShape shape = builtin.shape(given, index++);
            if (!shape || shape->GetShapeSize() != output->Numel()) return RefuseArguments(given);
            if (*shape != output->GetViewShape()) output = executor.CreateView(output, *shape, output->GetViewOffset());
        }
    }
    builtin.add(executor, BuiltinCall(arguments));
    return OK;
}

constexpr const char* kNoKernel =
    "no installed vendor has this operator for the SoC, and it is not one of the emulator's built-in ones";

}  // namespace

aclTensor* LaunchBuiltin(aclOpExecutor* executor, const char* type, bool infer, op::OpArgContext* arguments) {
    const auto call = Adopt(op::GenOpTypeId(type), arguments);
    const Builtin& builtin = RequireBuiltin(type, kNoKernel);
    for (const TensorList& input : call->inputs) CHECK_COND(!input.empty(), nullptr, "%s: an input is null", type);
    CHECK_COND(!call->outputs[0].empty(), nullptr, "%s: the output is null", type);
    aclTensor* output = const_cast<aclTensor*>(call->outputs[0][0]);
    if (infer && InferBuiltin(builtin, BuiltinCall(*call)) != OK) return nullptr;
    const OperatorDescription* vendors = FindOperator(type);
    const aclnnStatus status = vendors != nullptr && Accepts(*vendors, *call) ? AddOperator(*executor, *vendors, *call)
                                                                              : AddBuiltin(*executor, builtin, *call);
    return status == OK ? output : nullptr;
}

}  // namespace opsbuild::emu

using namespace opsbuild::emu;

uint32_t op::GenOpTypeId(const char* type) {
    const std::lock_guard<std::mutex> lock(typesMutex);
    auto& types = Types();
    const auto id = static_cast<uint32_t>(std::find(types.begin(), types.end(), type) - types.begin());
    if (id == types.size()) types.emplace_back(type);
    return id;
}

void op::internal::NoteTensorArguments(const std::vector<TensorList>& inputs, const std::vector<TensorList>& outputs) {
    notedInputs = Copies(inputs);
    notedOutputs = Copies(outputs);
}

aclnnStatus op::internal::AddAicpuOperator(uint32_t typeId, aclOpExecutor* executor, OpArgContext* arguments) {
    const auto call = Adopt(typeId, arguments);
    if (HasAicpuKernel(call->type)) {
        AddAicpuKernel(*executor, *call, call->attrNames);
        return OK;
    }
    const char* whyNot = "no installed vendor has its AI CPU kernel, and it is not one of the built-in operators";
    return AddBuiltin(*executor, RequireBuiltin(call->type, whyNot), *call);
}

UniqueExecutor::UniqueExecutor(const char*) : executor_(new aclOpExecutor) {
    executor_->inputs.swap(notedInputs);
    executor_->outputs.swap(notedOutputs);
}

aclnnStatus CommonOpExecutorRun(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) {
    return RunAclnn(workspace, workspaceSize, executor, stream);
}

aclnnStatus CreatAiCoreKernelLauncher(const char*, uint32_t typeId, aclOpExecutor* executor,
                                      op::OpArgContext* arguments) {
    const auto call = Adopt(typeId, arguments);
    call->caller = Caller::kHandWritten;
    if (const OperatorDescription* vendors = FindOperator(call->type)) return AddOperator(*executor, *vendors, *call);
    return AddBuiltin(*executor, RequireBuiltin(call->type, kNoKernel), *call);
}

aclnnStatus InferShape(uint32_t typeId, op::OpArgContext* arguments) {
    const auto call = Adopt(typeId, arguments);
    const aclnnStatus status = InferShapes(*call);
    if (status != ACLNN_ERR_INNER_FIND_KERNEL_ERROR) return status;
    const char* whyNot =
        "no installed vendor has its shape function, and it is not one of the emulator's built-in operators";
    return InferBuiltin(RequireBuiltin(call->type, whyNot), BuiltinCall(*call));
}
