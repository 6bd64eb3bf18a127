// Launches an operator by its OpDef, through the functions of CANN's libnnopbase that generated aclnn code calls.
#include <algorithm>
#include <cstring>

#include "host/acl/capture.h"
#include "host/aclnn/failure.h"
#include "host/aclnn/registry.h"
#include "opsbuild_emu/aclnn_operator.h"
#include "opsbuild_emu/operator_call.h"

namespace opsbuild::emu {
namespace {

// NnopbaseAttrDtype
enum class ValueKind : int32_t { kBool, kFloat, kInt, kString };

// A call whose arguments are given one by one.
struct PendingCall {
    const OperatorDescription& description;
    OperatorCall call;
    std::unique_ptr<aclOpExecutor> executor;
};

aclnnStatus RefuseIndex(const PendingCall& pending, const char* side, size_t index) {
    return Refuse(ACLNN_ERR_PARAM_INVALID, pending.call.type,
                  "its OpDef has no " + std::string(side) + " " + std::to_string(index) + " of that kind");
}

TensorList ItemsOf(const aclTensorList* list) {
    TensorList tensors;
    for (size_t item = 0; list != nullptr && item < list->Size(); ++item) tensors.push_back((*list)[item]);
    return tensors;
}

aclnnStatus AddTensors(PendingCall* pending, bool isInput, size_t index, const TensorList& tensors) {
    if (pending == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    std::vector<TensorList>& side = isInput ? pending->call.inputs : pending->call.outputs;
    if (index >= side.size()) return RefuseIndex(*pending, isInput ? "input" : "output", index);
    const Items<ParamDescription>& params = isInput ? pending->description.inputs : pending->description.outputs;
    for (size_t item = 0; item < tensors.size(); ++item) {
        const aclTensor* tensor = tensors[item];
        if (tensor == nullptr) {
            if (params[index].kind == ParamKind::kDynamic) pending->call.gaps.push_back({isInput, index, item});
            continue;
        }
        if (!op::IsContiguous(tensor)) {
            return Refuse(ACLNN_ERR_PARAM_INVALID, pending->call.type, "a launch by OpDef takes contiguous tensors");
        }
        aclTensor* view = pending->executor->CreateView(tensor, tensor->GetViewShape(), tensor->GetViewOffset());
        const op::Format format = view->GetStorageFormat();
        const bool countsAsNd = format == ge::FORMAT_NCHW || format == ge::FORMAT_NHWC || format == ge::FORMAT_NCL ||
                                format == ge::FORMAT_NCDHW || format == ge::FORMAT_DHWCN;
        if (countsAsNd && !pending->description.strictFormats) view->SetFormats(ge::FORMAT_ND);
        side[index].push_back(view);
    }
    return OK;
}

// An input whose values the tiling function reads.
template <typename T>
aclnnStatus AddHostTensor(PendingCall* pending, size_t index, const aclArray<T>* values, op::DataType dtype) {
    if (pending == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    if (index >= pending->call.inputs.size()) return RefuseIndex(*pending, "input", index);
    if (values != nullptr) pending->call.inputs[index].push_back(pending->executor->ConvertToTensor(values, dtype));
    return OK;
}

aclnnStatus AddAttribute(PendingCall* pending, size_t index, const void* data, size_t count, ValueKind kind,
                         bool isList) {
    if (pending == nullptr || data == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    Attribute value = Attribute::Of(AttrKind::kString);
    if (kind == ValueKind::kBool) {
        value = Attribute::Ints(static_cast<const bool*>(data), count, isList ? AttrKind::kListBool : AttrKind::kBool);
    } else if (kind == ValueKind::kInt) {
        value = Attribute::Ints(static_cast<const int64_t*>(data), count, isList ? AttrKind::kListInt : AttrKind::kInt);
    } else if (kind == ValueKind::kFloat) {
        const AttrKind floats = isList ? AttrKind::kListFloat : AttrKind::kFloat;
        value = Attribute::Floats(static_cast<const float*>(data), count, floats);
    } else {
        value = Attribute::String(static_cast<const char*>(data));
    }
    if (index >= pending->call.attrs.size() || pending->description.attrs[index].kind != value.kind) {
        return RefuseIndex(*pending, "attribute", index);
    }
    pending->call.attrs[index] = std::move(value);
    return OK;
}

// A hand-written aclnn function gives these inputs on the host, so many OpDefs leave out their ValueDepend.
aclnnStatus FetchDependencies(PendingCall& pending) {
    const HostFunctions* functions = FindTiling(pending.description);
    if (functions == nullptr) return OK;
    const Items<ParamDescription>& outputs = pending.description.outputs;
    std::vector<int32_t> read(functions->dataDependencies.begin(), functions->dataDependencies.end());
    for (size_t index = 0; pending.call.isDescribed && index < pending.description.inputs.size; ++index) {
        if (pending.description.inputs[index].valueDepend) read.push_back(static_cast<int32_t>(index));
    }
    for (const int32_t index : read) {
        const auto changesIt = [&](const ParamDescription& output) { return output.refInput == index; };
        if (static_cast<size_t>(index) >= pending.call.inputs.size()) continue;
        if (std::any_of(outputs.begin(), outputs.end(), changesIt)) continue;
        for (const aclTensor*& tensor : pending.call.inputs[index]) {
            if (tensor->GetPlacement() == gert::kOnHost) continue;
            if (tensor->IsEmpty()) {
                // A null address would say that its values are not known.
                tensor = pending.executor->AllocHostTensor(tensor->GetViewShape(), tensor->GetDataType(),
                                                           tensor->GetStorageFormat());
                continue;
            }
            if (acl::NeedNoStrictCapture("the copy of an input that the tiling function reads") != ACL_SUCCESS) {
                return ACLNN_ERR_RUNTIME_ERROR;
            }
            const StreamWork work(kNoStream, "the tiling function");
            const uint8_t* values = AccessElements(pending.call.type, *tensor);
            if (values == nullptr) return ACLNN_ERR_RUNTIME_ERROR;
            const op::DataType dtype = tensor->GetDataType();
            aclTensor* copy =
                pending.executor->AllocHostTensor(tensor->GetViewShape(), dtype, tensor->GetStorageFormat());
            copy->SetOriginalShape(tensor->GetOriginalShape());
            copy->SetOriginalFormat(tensor->GetOriginalFormat());
            tensor = copy;
            std::memcpy(tensor->GetData(), values, static_cast<size_t>(ge::GetSizeInBytes(tensor->Size(), dtype)));
        }
    }
    return OK;
}

PendingCall* Pending(void* executor) { return static_cast<PendingCall*>(executor); }

}  // namespace

#pragma GCC visibility push(default)
extern "C" {

// On a device a space is a pool of executors. Here each call has a new one.
aclnnStatus NnopbaseCreateExecutorSpace(void** space) {
    static char theSpace;
    if (space == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    *space = &theSpace;
    return OK;
}

// Which parameters are optional or dynamic is taken from the installed OpDef.
void* NnopbaseGetExecutor(void* space, const char* type, char*, uint32_t inputs, char*, uint32_t outputs, char*,
                          uint32_t attrs) {
    const OperatorDescription* description = space == nullptr || type == nullptr ? nullptr : FindOperator(type);
    if (description == nullptr) return nullptr;
    if (inputs != description->inputs.size || outputs != description->outputs.size ||
        attrs != description->attrs.size) {
        Refuse(ACLNN_ERR_PARAM_INVALID, type, "the call is for another version of its OpDef");
        return nullptr;
    }
    auto* pending = new PendingCall{*description, {}, std::unique_ptr<aclOpExecutor>(new aclOpExecutor)};
    pending->call.type = description->type;
    pending->call.caller = Caller::kGenerated;
    pending->call.inputs.resize(inputs);
    pending->call.outputs.resize(outputs);
    pending->call.attrs.resize(attrs);
    return pending;
}

// The tensor comes again as the output, and a contiguous one needs no copy back.
aclnnStatus NnopbaseSetRef(void* executor, size_t input, size_t output) {
    if (executor == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    const Items<ParamDescription>& outputs = Pending(executor)->description.outputs;
    const bool isDeclared = output < outputs.size && outputs[output].refInput == static_cast<int>(input);
    return isDeclared ? OK : RefuseIndex(*Pending(executor), "output", output);
}

aclnnStatus NnopbaseAddInput(void* executor, const aclTensor* tensor, uint32_t index) {
    return AddTensors(Pending(executor), true, index, {tensor});
}

aclnnStatus NnopbaseAddDynamicInput(void* executor, const aclTensorList* list, uint32_t index) {
    return AddTensors(Pending(executor), true, index, ItemsOf(list));
}

aclnnStatus NnopbaseAddIntArrayInput(void* executor, const aclIntArray* values, uint32_t index) {
    return AddHostTensor(Pending(executor), index, values, ge::DT_INT64);
}

aclnnStatus NnopbaseAddFloatArrayInput(void* executor, const aclFloatArray* values, uint32_t index) {
    return AddHostTensor(Pending(executor), index, values, ge::DT_FLOAT);
}

aclnnStatus NnopbaseAddBoolArrayInput(void* executor, const aclBoolArray* values, uint32_t index) {
    return AddHostTensor(Pending(executor), index, values, ge::DT_BOOL);
}

aclnnStatus NnopbaseAddOutput(void* executor, const aclTensor* tensor, uint32_t index) {
    return AddTensors(Pending(executor), false, index, {tensor});
}

aclnnStatus NnopbaseAddDynamicOutput(void* executor, const aclTensorList* list, uint32_t index) {
    return AddTensors(Pending(executor), false, index, ItemsOf(list));
}

aclnnStatus NnopbaseAddOutputShapeDependTensor(void* executor, aclTensor* tensor, uint32_t index) {
    if (const aclnnStatus status = NnopbaseAddOutput(executor, tensor, index)) return status;
    Pending(executor)->call.reshaped.push_back(tensor);
    return OK;
}

aclnnStatus NnopbaseAddAttrWithDtype(void* executor, void* data, size_t, size_t index, int32_t kind) {
    return AddAttribute(Pending(executor), index, data, 1, static_cast<ValueKind>(kind), false);
}

aclnnStatus NnopbaseAddArrayAttrWithDtype(void* executor, void* data, size_t count, size_t, size_t index,
                                          int32_t kind) {
    return AddAttribute(Pending(executor), index, data, count, static_cast<ValueKind>(kind), true);
}

// For a tensor that has been added. The words are its format, its original format, whether it is complex32 given as
// pairs of float16, and the rank and sizes of its original shape, or -1.
aclnnStatus OpsbuildDescribeTensor(void* executor, int isInput, size_t index, size_t item, const int64_t* words) {
    if (executor == nullptr || words == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    OperatorCall& call = Pending(executor)->call;
    const std::vector<TensorList>& side = isInput ? call.inputs : call.outputs;
    if (index >= side.size() || item >= side[index].size()) {
        return RefuseIndex(*Pending(executor), isInput ? "input" : "output", index);
    }
    auto* view = const_cast<aclTensor*>(side[index][item]);
    view->SetFormats(static_cast<op::Format>(words[0]));
    view->SetOriginalFormat(static_cast<op::Format>(words[1]));
    if (words[2] != 0) {
        op::Shape shape = view->GetViewShape();
        if (shape.GetDimNum() == 0 || shape[shape.GetDimNum() - 1] != 2) {
            return Refuse(ACLNN_ERR_PARAM_INVALID, call.type, "an array for complex32 needs a last axis of 2");
        }
        shape.SetDimNum(shape.GetDimNum() - 1);
        view->SetShapes(shape);
        view->SetDataType(ge::DT_COMPLEX32);
    }
    if (words[3] >= 0) {
        op::Shape original;
        for (int64_t axis = 0; axis < words[3]; ++axis) original.AppendDim(words[4 + axis]);
        view->SetOriginalShape(original);
    }
    call.isDescribed = true;
    return OK;
}

aclnnStatus NnopbaseRunForWorkspace(void* executor, uint64_t* workspaceSize) {
    if (executor == nullptr || workspaceSize == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    PendingCall& pending = *Pending(executor);
    if (const aclnnStatus status = FetchDependencies(pending)) return status;
    const aclnnStatus status = AddOperator(*pending.executor, pending.description, pending.call);
    *workspaceSize = pending.executor->GetWorkspaceSize();
    return status;
}

aclnnStatus NnopbaseRunWithWorkspace(void* executor, aclrtStream stream, void* workspace, uint64_t workspaceSize) {
    if (executor == nullptr) return ACLNN_ERR_PARAM_NULLPTR;
    const std::unique_ptr<PendingCall> pending(Pending(executor));
    return RunAclnn(workspace, workspaceSize, pending->executor.release(), stream);
}

}  // extern "C"
#pragma GCC visibility pop

}  // namespace opsbuild::emu
