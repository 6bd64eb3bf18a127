// Nodes, and the inference of shapes and dtypes.
#include "host/aclnn/node.h"

#include "host/aclnn/failure.h"

namespace opsbuild::emu {
namespace {

using Words = gert::RuntimeAttrs::Value;

// Padded with zeros, which end a string and let a bool be read as a wider type.
void AppendBytes(Words& words, const void* bytes, size_t count) {
    const size_t start = words.size();
    words.resize(start + count / sizeof(uint64_t) + 1);
    if (count != 0) std::memcpy(&words[start], bytes, count);
}

// The layout of gert::ContinuousVector.
void AppendList(Words& words, const void* items, size_t count, size_t itemBytes) {
    words.insert(words.end(), 2, count);
    AppendBytes(words, items, count * itemBytes);
}

Attribute DefaultOf(const AttrDescription& declared) {
    Attribute attribute = Attribute::Ints(declared.ints.data, declared.ints.size, declared.kind);
    attribute.floats.assign(declared.floats.begin(), declared.floats.end());
    attribute.rowLengths.assign(declared.rowLengths.begin(), declared.rowLengths.end());
    if (declared.text != nullptr) attribute.text = Attribute::String(declared.text).text;
    return attribute;
}

Words Encode(Attribute attribute, AttrKind kind) {
    std::vector<int64_t>& ints = attribute.ints;
    if (attribute.floats.empty()) attribute.floats.assign(ints.begin(), ints.end());
    if (ints.empty() && kind != AttrKind::kFloat && kind != AttrKind::kListFloat) {
        ints.assign(attribute.floats.begin(), attribute.floats.end());
    }
    Words words;
    switch (kind) {
        case AttrKind::kBool:
            return {!ints.empty() && ints[0] != 0};
        case AttrKind::kInt:
            return {ints.empty() ? 0 : static_cast<uint64_t>(ints[0])};
        case AttrKind::kFloat:
            AppendBytes(words, attribute.floats.data(), attribute.floats.empty() ? 0 : sizeof(float));
            break;
        case AttrKind::kString:
            AppendBytes(words, attribute.text.data(), attribute.text.size());
            break;
        case AttrKind::kListInt:
            AppendList(words, ints.data(), ints.size(), sizeof(int64_t));
            break;
        case AttrKind::kListFloat:
            AppendList(words, attribute.floats.data(), attribute.floats.size(), sizeof(float));
            break;
        case AttrKind::kListBool: {
            const op::FVector<bool> flags(ints.begin(), ints.end());
            AppendList(words, flags.data(), flags.size(), sizeof(bool));
            break;
        }
        case AttrKind::kListListInt: {
            const std::vector<size_t>& lengths = attribute.rowLengths;
            AppendList(words, lengths.data(), lengths.size(), sizeof(size_t));
            for (size_t row = 0, start = 0; row < lengths.size(); start += lengths[row++]) {
                words[2 + row] = words.size() * sizeof(uint64_t);
                AppendList(words, ints.data() + start, lengths[row], sizeof(int64_t));
            }
        }
    }
    return words;
}

// One side of a node.
struct Flattened {
    Flattened(const OperatorCall& call, bool isInput, Items<ParamDescription> params) {
        const std::vector<TensorList>& lists = isInput ? call.inputs : call.outputs;
        const bool keepsPlaces = call.caller == Caller::kGenerated;
        for (size_t index = 0; index < std::max(lists.size(), params.size); ++index) {
            TensorList list;
            if (index < lists.size()) list = keepsPlaces ? call.WithGaps(isInput, index) : lists[index];
            side.declared.emplace_back(tensors.size(), list.size());
            const bool isDynamic = index < params.size && params[index].kind == ParamKind::kDynamic;
            if (keepsPlaces && list.empty() && !isDynamic) list.push_back(nullptr);
            for (const aclTensor* given : list) Add(given);
        }
    }

    void Add(const aclTensor* given) {
        absent.push_back(given == nullptr);
        gert::CompileTimeTensorDesc& type = side.given.emplace_back();
        if (given == nullptr) {
            tensors.emplace_back();
            return;
        }
        gert::Tensor& tensor = tensors.emplace_back(*given->GetTensor());
        tensor.MutableTensorData().SetAddr(given->GetData(), nullptr);
        tensor.SetSize(static_cast<size_t>(ge::GetSizeInBytes(given->Size(), given->GetDataType())));
        type.SetDataType(tensor.GetDataType());
        type.SetOriginFormat(tensor.GetOriginFormat());
        type.SetStorageFormat(tensor.GetStorageFormat());
    }

    gert::ComputeNodeInfo::Side side;
    std::vector<gert::Tensor> tensors;
    std::vector<bool> absent;
};

// Runs one inference function, and lets `apply` copy its result for each output.
template <typename Context>
aclnnStatus Infer(const OperatorCall& call, const HostFunctions& functions, ge::graphStatus (*infer)(Context*),
                  const char* what, void (*apply)(const gert::Tensor&, aclTensor&)) {
    Node node = MakeNode(call, FindOperator(call.type), functions);
    Context context(node);
    if (infer(&context) != ge::GRAPH_SUCCESS) {
        return Refuse(ACLNN_ERR_INNER_INFERSHAPE_ERROR, call.type, std::string("its ") + what + " function failed");
    }
    size_t index = 0;
    for (const TensorList& list : call.outputs) {
        for (const aclTensor* output : list) apply(node.outputs[index++], const_cast<aclTensor&>(*output));
    }
    return OK;
}

}  // namespace

// For the context builders.
OPSBUILD_EMU_API Words EncodeAttribute(const Attribute& attribute) { return Encode(attribute, attribute.kind); }

Node MakeNode(const OperatorCall& call, const OperatorDescription* description, const HostFunctions& functions) {
    const OperatorDescription declared = description == nullptr ? OperatorDescription{} : *description;
    std::vector<Words> attrs;
    const size_t count = std::max(call.attrs.size(), declared.attrs.size + functions.privateAttrs.size());
    for (size_t index = 0; index < count; ++index) {
        const bool given = index < call.attrs.size() && call.attrs[index].given;
        if (index < declared.attrs.size) {
            const AttrDescription& attr = declared.attrs[index];
            attrs.push_back(Encode(given ? call.attrs[index] : DefaultOf(attr), attr.kind));
        } else {
            const Attribute& attr =
                index < call.attrs.size() ? call.attrs[index] : functions.privateAttrs[index - declared.attrs.size];
            attrs.push_back(Encode(attr, attr.given ? attr.kind : AttrKind::kListInt));
        }
    }
    Flattened inputs(call, true, declared.inputs), outputs(call, false, declared.outputs);
    gert::ComputeNodeInfo info(call.type, inputs.side, outputs.side, gert::RuntimeAttrs(std::move(attrs)));
    return {std::move(info), std::move(inputs.tensors), std::move(outputs.tensors), inputs.absent, outputs.absent};
}

aclnnStatus InferDataTypes(const OperatorCall& call) {
    const HostFunctions* functions =
        FindHostFunctions(call.type, [](const HostFunctions& found) { return found.inferDataType != nullptr; });
    if (functions == nullptr) return ACLNN_ERR_INNER_FIND_KERNEL_ERROR;
    return Infer(call, *functions, functions->inferDataType, "InferDataType",
                 [](const gert::Tensor& inferred, aclTensor& output) { output.SetDataType(inferred.GetDataType()); });
}

aclnnStatus InferShapes(const OperatorCall& call) {
    const HostFunctions* functions =
        FindHostFunctions(call.type, [](const HostFunctions& found) { return found.inferShape != nullptr; });
    if (functions == nullptr) return ACLNN_ERR_INNER_FIND_KERNEL_ERROR;
    return Infer(call, *functions, functions->inferShape, "InferShape",
                 [](const gert::Tensor& inferred, aclTensor& output) { output.SetShapes(inferred.GetOriginShape()); });
}

aclnnStatus InferLargestShapes(const OperatorCall& call) {
    const HostFunctions* functions =
        FindHostFunctions(call.type, [](const HostFunctions& found) { return found.inferShapeRange != nullptr; });
    if (functions == nullptr) return ACLNN_ERR_INNER_FIND_KERNEL_ERROR;
    return Infer(call, *functions, functions->inferShapeRange, "InferShapeRange",
                 [](const gert::Tensor& inferred, aclTensor& output) { output.SetShapes(inferred.GetOriginShape()); });
}

}  // namespace opsbuild::emu
