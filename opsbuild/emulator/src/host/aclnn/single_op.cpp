// aclopCompileAndExecute, which calls an installed operator by its type.
#include <map>
#include <memory>
#include <string>

#include "acl/acl_op_compiler.h"
#include "host/acl/capture.h"
#include "opsbuild_emu/aclnn_operator.h"
#include "opsbuild_emu/operator_call.h"

using namespace opsbuild::emu;
using namespace opsbuild::emu::acl;

struct aclopAttr {
    std::map<std::string, Attribute> byName;
};

namespace {

constexpr char kApi[] = "aclopCompileAndExecute";

aclError Set(aclopAttr* attrs, const char* name, Attribute value) {
    if (attrs == nullptr || name == nullptr || !value.given) {
        return Fail(ACL_ERROR_INVALID_PARAM, "aclopSetAttr: an argument is null, or a count is negative");
    }
    attrs->byName[name] = std::move(value);
    return ACL_SUCCESS;
}

bool IsList(int count, const void* values) { return count == 0 || (count > 0 && values != nullptr); }

struct Side {
    const char* name;
    aclError mismatch;
    int count;
    const aclTensorDesc* const* descs;
    const aclDataBuffer* const* buffers;
};

aclError AddTensors(aclOpExecutor& executor, const Side& side, Items<ParamDescription> params,
                    std::vector<TensorList>& lists) {
    for (const ParamDescription& param : params) {
        if (param.kind == ParamKind::kDynamic || param.valueDepend || param.shapeDependsOnCompute) {
            Unsupported(kApi, "for an operator with a list of tensors, a constant input or a computed shape");
        }
    }
    if (static_cast<size_t>(side.count) != params.size || !IsList(side.count, side.descs) ||
        !IsList(side.count, side.buffers)) {
        return Fail(side.mismatch, "%s: the operator has %zu %ss; give an absent one the type ACL_DT_UNDEFINED", kApi,
                    params.size, side.name);
    }
    lists.resize(params.size);
    for (size_t index = 0; index < params.size; ++index) {
        const aclTensorDesc* const desc = side.descs[index];
        if (desc == nullptr || side.buffers[index] == nullptr ||
            aclGetDataBufferSizeV2(side.buffers[index]) < aclGetTensorDescSize(desc)) {
            return Fail(ACL_ERROR_INVALID_PARAM, "%s: %s %zu is null, or its buffer is too small", kApi, side.name,
                        index);
        }
        if (aclGetTensorDescType(desc) == ACL_DT_UNDEFINED) continue;
        op::Shape shape;
        for (size_t axis = 0; axis < aclGetTensorDescNumDims(desc); ++axis) {
            shape.AppendDim(aclGetTensorDescDim(desc, axis));
            if (shape[axis] < 0) return Fail(ACL_ERROR_INVALID_PARAM, "%s: it takes only fixed shapes", kApi);
        }
        const auto format = static_cast<op::Format>(aclGetTensorDescFormat(desc));
        lists[index].push_back(
            executor.Own(new aclTensor(shape, shape, static_cast<op::DataType>(aclGetTensorDescType(desc)), format,
                                       format, aclGetDataBufferAddr(side.buffers[index]))));
    }
    return ACL_SUCCESS;
}

aclError AddAttrs(const aclopAttr& given, Items<AttrDescription> declared, std::vector<Attribute>& attrs) {
    for (const AttrDescription& attr : declared) {
        const auto found = given.byName.find(attr.name);
        const Attribute& value = attrs.emplace_back(found != given.byName.end() ? found->second : Attribute());
        if (value.given ? value.kind == attr.kind : !attr.required) continue;
        return Fail(ACL_ERROR_OP_ATTR_NOT_MATCH, "%s: the attribute %s is missing, or of another type", kApi,
                    attr.name);
    }
    return ACL_SUCCESS;
}

}  // namespace

aclopAttr* aclopCreateAttr() { return new aclopAttr; }
void aclopDestroyAttr(const aclopAttr* attrs) { delete attrs; }

aclError aclopSetAttrBool(aclopAttr* attrs, const char* name, uint8_t value) {
    return Set(attrs, name, Attribute::Bool(value != 0));
}

aclError aclopSetAttrInt(aclopAttr* attrs, const char* name, int64_t value) {
    return Set(attrs, name, Attribute::Int(value));
}

aclError aclopSetAttrFloat(aclopAttr* attrs, const char* name, float value) {
    return Set(attrs, name, Attribute::Float(value));
}

aclError aclopSetAttrString(aclopAttr* attrs, const char* name, const char* value) {
    return Set(attrs, name, Attribute::String(value));
}

aclError aclopSetAttrListBool(aclopAttr* attrs, const char* name, int count, const uint8_t* values) {
    return Set(attrs, name, IsList(count, values) ? Attribute::Ints(values, count, AttrKind::kListBool) : Attribute());
}

aclError aclopSetAttrListInt(aclopAttr* attrs, const char* name, int count, const int64_t* values) {
    return Set(attrs, name, IsList(count, values) ? Attribute::Ints(values, count) : Attribute());
}

aclError aclopSetAttrListFloat(aclopAttr* attrs, const char* name, int count, const float* values) {
    return Set(attrs, name, IsList(count, values) ? Attribute::Floats(values, count) : Attribute());
}

aclError aclopCompileAndExecute(const char* type, int inputCount, const aclTensorDesc* const inputDescs[],
                                const aclDataBuffer* const inputs[], int outputCount,
                                const aclTensorDesc* const outputDescs[], aclDataBuffer* const outputs[],
                                const aclopAttr* attrs, aclopEngineType engine, aclopCompileType compiling,
                                const char* path, aclrtStream stream) {
    ACL_NEED_POINTER(type);
    ACL_TRY(NeedStream(kApi, stream));
    if (std::string(CurrentChip().soc) == "ascend950") {
        return Fail(ACL_ERROR_FEATURE_UNSUPPORTED, "%s: CANN lacks it on ascend950; call the aclnn function", kApi);
    }
    if (engine == ACL_ENGINE_VECTOR || compiling != ACL_COMPILE_SYS || path != nullptr || Defers(stream)) {
        Unsupported(kApi, "for the vector engine, for an operator that is not installed, or in a capture");
    }
    const OperatorDescription* const description = FindOperator(type);
    if (description == nullptr) {
        return Fail(ACL_ERROR_OP_NOT_FOUND, "%s: no installed vendor has an AI Core kernel of %s", kApi, type);
    }
    auto executor = std::make_unique<aclOpExecutor>();
    OperatorCall call;
    call.type = description->type;
    ACL_TRY(AddTensors(*executor, {"input", ACL_ERROR_OP_INPUT_NOT_MATCH, inputCount, inputDescs, inputs},
                       description->inputs, call.inputs));
    ACL_TRY(AddTensors(*executor, {"output", ACL_ERROR_OP_OUTPUT_NOT_MATCH, outputCount, outputDescs, outputs},
                       description->outputs, call.outputs));
    ACL_TRY(AddAttrs(attrs != nullptr ? *attrs : aclopAttr(), description->attrs, call.attrs));
    if (AddOperator(*executor, *description, call) != OK) return ACL_ERROR_GE_FAILURE;
    const uint64_t bytes = executor->GetWorkspaceSize();
    const std::unique_ptr<void, bool (*)(void*)> workspace(bytes != 0 ? AllocateGlobal(bytes) : nullptr, FreeGlobal);
    return RunAclnn(workspace.get(), bytes, executor.release(), stream) == OK ? ACL_SUCCESS : ACL_ERROR_GE_FAILURE;
}
