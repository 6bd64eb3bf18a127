// The first phase of a generated aclnn function: its C arguments become an OperatorCall.
#include <algorithm>
#include <cstdio>

#include "host/aclnn/failure.h"
#include "opsbuild_emu/aclnn_operator.h"
#include "opsbuild_emu/operator_call.h"

namespace opsbuild::emu {
namespace {

using Kind = Argument::Kind;

template <typename T>
const T& As(const Argument& argument) {
    return *static_cast<const T*>(argument.object);
}

// The caller's own tensors; a null item of a list is left out.
TensorList TensorsOf(const Argument& argument) {
    TensorList tensors;
    if (argument.object == nullptr) return tensors;
    if (argument.kind == Kind::kTensor) tensors.push_back(&As<aclTensor>(argument));
    for (size_t item = 0; argument.kind == Kind::kTensorList && item < As<aclTensorList>(argument).Size(); ++item) {
        if (const aclTensor* tensor = As<aclTensorList>(argument)[item]) tensors.push_back(tensor);
    }
    return tensors;
}

Attribute AttributeOf(const Argument& argument) {
    if (argument.kind == Kind::kInt) return Attribute::Int(argument.integer);
    if (argument.kind == Kind::kBool) return Attribute::Bool(argument.integer != 0);
    if (argument.kind == Kind::kFloat) return Attribute::Float(static_cast<float>(argument.real));
    if (argument.object == nullptr) return {};
    switch (argument.kind) {
        case Kind::kIntArray:
            return Attribute::Ints(As<aclIntArray>(argument).GetData(), As<aclIntArray>(argument).Size());
        case Kind::kFloatArray:
            return Attribute::Floats(As<aclFloatArray>(argument).GetData(), As<aclFloatArray>(argument).Size());
        case Kind::kBoolArray:
            return Attribute::Bools(As<aclBoolArray>(argument).GetData(), As<aclBoolArray>(argument).Size());
        default:
            return Attribute::String(static_cast<const char*>(argument.object));
    }
}

class Preparation {
public:
    Preparation(const OperatorDescription& description, aclOpExecutor& executor, Arguments inputs)
        : description_(description), executor_(executor), inputs_(inputs) {
        call_.type = description.type;
        call_.caller = Caller::kGenerated;
    }

    aclnnStatus Run(Arguments attrs, Arguments outputs) {
        for (size_t index = 0; index < inputs_.size(); ++index) {
            if (const aclnnStatus status = AddInput(description_.inputs[index], inputs_.begin()[index])) return status;
        }
        for (size_t index = 0; index < attrs.size(); ++index) {
            const AttrDescription& declared = description_.attrs[index];
            const Argument& argument = attrs.begin()[index];
            if (call_.attrs.emplace_back(AttributeOf(argument)).given) continue;
            if (!declared.required || argument.kind == Kind::kAbsent) continue;
            return Refuse(ACLNN_ERR_PARAM_NULLPTR, call_.type, "attribute " + std::string(declared.name) + " is null");
        }
        for (size_t index = 0; index < outputs.size(); ++index) {
            AddOutput(description_.outputs[index], outputs.begin()[index]);
        }
        if (const aclnnStatus status = AddOperator(executor_, description_, call_)) return status;
        for (const auto& [copy, view] : copiesBack_) AddCopy(executor_, "ViewCopy", *copy, *view);
        return OK;
    }

private:
    aclnnStatus AddInput(const ParamDescription& param, const Argument& argument) {
        TensorList& list = call_.inputs.emplace_back();
        if (argument.kind != Kind::kTensor && argument.kind != Kind::kTensorList) {
            if (argument.object != nullptr) list.push_back(HostTensorOf(param, argument));
            Record(executor_.inputs, {});
            return OK;
        }
        const TensorList given = TensorsOf(argument);
        Record(executor_.inputs, given);
        NoteGaps(true, call_.inputs.size() - 1, argument);
        // One AutoContiguous input makes all of them so.
        const bool converts = std::any_of(description_.inputs.begin(), description_.inputs.end(),
                                          [](const ParamDescription& input) { return input.autoContiguous; });
        for (const aclTensor* tensor : given) {
            if (param.ignoreContiguous || op::IsContiguous(tensor)) {
                list.push_back(AsTilingSeesIt(*tensor, param.ignoreContiguous));
            } else if (converts) {
                list.push_back(AsTilingSeesIt(*MakeContiguous(executor_, *tensor), false));
            } else {
                return Refuse(ACLNN_ERR_PARAM_INVALID, call_.type,
                              "input " + std::string(param.name) +
                                  " is not contiguous; pass a contiguous tensor, or add AutoContiguous() to the OpDef");
            }
        }
        return OK;
    }

    void AddOutput(const ParamDescription& param, const Argument& argument) {
        TensorList& list = call_.outputs.emplace_back();
        const TensorList given = TensorsOf(argument);
        Record(executor_.outputs, given);
        NoteGaps(false, call_.outputs.size() - 1, argument);
        if (param.shapeDependsOnCompute) call_.reshaped.push_back(given.empty() ? nullptr : given[0]);
        const bool isRef = param.refInput >= 0 && inputs_.begin()[param.refInput].object == argument.object;
        const bool takesViews = isRef ? description_.inputs[param.refInput].ignoreContiguous : param.ignoreContiguous;
        for (size_t item = 0; item < given.size(); ++item) {
            list.push_back(isRef ? call_.inputs[param.refInput][item] : AsTilingSeesIt(*given[item], takesViews));
            if (takesViews || op::IsContiguous(given[item])) continue;
            if (isRef) {
                copiesBack_.emplace_back(list.back(), given[item]);
            } else {
                std::fprintf(stderr, "[WARNING] %s: output %s is not contiguous; the kernel ignores its strides\n",
                             call_.type, param.name);
            }
        }
    }

    void NoteGaps(bool isInput, size_t param, const Argument& argument) {
        if (argument.kind != Kind::kTensorList) return;
        call_.NoteGaps(isInput, param, static_cast<const aclTensorList*>(argument.object));
    }

    static void Record(aclOpExecutor::Arguments& side, const TensorList& tensors) {
        std::vector<aclTensor>& recorded = side.emplace_back();
        for (const aclTensor* tensor : tensors) recorded.push_back(*tensor);
    }

    // Its storage shape is its view's, and a plain format becomes ND unless the OpDef is strict.
    const aclTensor* AsTilingSeesIt(const aclTensor& tensor, bool withStrides) {
        const op::Shape& shape = tensor.GetViewShape();
        aclTensor* view =
            withStrides && !op::IsContiguous(&tensor)
                ? executor_.CreateView(&tensor, shape, shape, tensor.GetViewStrides(), tensor.GetViewOffset())
                : executor_.CreateView(&tensor, shape, tensor.GetViewOffset());
        for (op::Format plain :
             {ge::FORMAT_NCHW, ge::FORMAT_NHWC, ge::FORMAT_NCDHW, ge::FORMAT_DHWCN, ge::FORMAT_NCL}) {
            if (!description_.strictFormats && view->GetStorageFormat() == plain) view->SetFormats(ge::FORMAT_ND);
        }
        return view;
    }

    const aclTensor* HostTensorOf(const ParamDescription& param, const Argument& argument) {
        switch (argument.kind) {
            case Kind::kIntArray:
                return executor_.ConvertToTensor(&As<aclIntArray>(argument), ArrayType(param, ge::DT_INT64));
            case Kind::kFloatArray:
                return executor_.ConvertToTensor(&As<aclFloatArray>(argument), ArrayType(param, ge::DT_FLOAT));
            case Kind::kBoolArray:
                return executor_.ConvertToTensor(&As<aclBoolArray>(argument), ArrayType(param, ge::DT_BOOL));
            case Kind::kScalar:
                return executor_.ConvertToTensor(&As<aclScalar>(argument), ScalarType(param, &As<aclScalar>(argument)));
            default:
                break;
        }
        const aclScalarList& scalars = As<aclScalarList>(argument);
        const auto count = static_cast<int64_t>(scalars.Size());
        const op::DataType dtype = ScalarType(param, count == 0 ? nullptr : scalars[0]);
        aclTensor* tensor = executor_.AllocHostTensor(op::Shape{count}, dtype);
        for (int64_t item = 0; item < count; ++item) {
            if (const aclScalar* scalar = scalars[item])
                tensor->Store(item, scalar->GetData(), scalar->GetDataType(), 1, dtype);
        }
        return tensor;
    }

    static op::DataType ArrayType(const ParamDescription& param, op::DataType natural) {
        const bool declared = std::find(param.dtypes.begin(), param.dtypes.end(), natural) != param.dtypes.end();
        return declared ? natural : static_cast<op::DataType>(param.dtypes[0]);
    }

    op::DataType ScalarType(const ParamDescription& param, const aclScalar* scalar) const {
        if (param.scalarDtype >= 0) return static_cast<op::DataType>(param.scalarDtype);
        const TensorList followed =
            param.scalarFollows < 0 ? TensorList() : TensorsOf(inputs_.begin()[param.scalarFollows]);
        if (!followed.empty()) return followed[0]->GetDataType();
        if (scalar == nullptr) return static_cast<op::DataType>(param.dtypes[0]);
        return scalar->GetDataType() == ge::DT_DOUBLE ? ge::DT_FLOAT : scalar->GetDataType();
    }

    const OperatorDescription& description_;
    aclOpExecutor& executor_;
    Arguments inputs_;
    OperatorCall call_;
    std::vector<std::pair<const aclTensor*, const aclTensor*>> copiesBack_;
};

}  // namespace

aclnnStatus PrepareOperator(const char* type, Arguments inputs, Arguments attrs, Arguments outputs,
                            uint64_t* workspaceSize, aclOpExecutor** executor) {
    if (workspaceSize == nullptr || executor == nullptr) {
        return Refuse(ACLNN_ERR_PARAM_NULLPTR, type, "workspaceSize or executor is null");
    }
    const OperatorDescription* description = FindOperator(type);
    if (description == nullptr) {
        const std::string message =
            "no installed vendor has a kernel of " + std::string(type) + " for " + CurrentChip().soc;
        ReportHostError("operator-not-installed", message.c_str(),
                        "Install its package, and source the vendor's bin/set_env.bash or set ASCEND_CUSTOM_OPP_PATH.");
        return ACLNN_ERR_INNER_FIND_KERNEL_ERROR;
    }
    if (inputs.size() != description->inputs.size || attrs.size() != description->attrs.size ||
        outputs.size() != description->outputs.size) {
        const std::string message =
            "the aclnn function of " + std::string(type) + " comes from another version of its OpDef";
        ReportHostError("operator-mismatch", message.c_str(),
                        "Link the libcust_opapi.so of the vendor that comes first, or uninstall the other vendor.");
        return ACLNN_ERR_PARAM_INVALID;
    }
    std::unique_ptr<aclOpExecutor> prepared(new aclOpExecutor);
    if (const aclnnStatus status = Preparation(*description, *prepared, inputs).Run(attrs, outputs)) return status;
    *workspaceSize = prepared->GetWorkspaceSize();
    *executor = prepared.release();
    return OK;
}

}  // namespace opsbuild::emu
