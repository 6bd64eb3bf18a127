#include "host/graph/node.h"

#include <algorithm>

#include "host/aclnn/custom_ops.h"
#include "host/graph/custom_node.h"
#include "machine/device_work.h"
#include "opsbuild_emu/aicpu_kernels.h"
#include "opsbuild_emu/operator_call.h"

namespace opsbuild::emu {
namespace {

using Element = GraphValue::Element;

op::Shape ToShape(const ge::TensorDesc& desc) {
    op::Shape shape;
    for (const int64_t dim : desc.GetShape().GetDims()) shape.AppendDim(dim);
    return shape;
}

std::vector<int64_t> DimsOf(const aclTensor& tensor) {
    std::vector<int64_t> dims;
    const op::Shape& shape = tensor.GetViewShape();
    for (size_t axis = 0; axis < shape.GetDimNum(); ++axis) dims.push_back(shape.GetDim(axis));
    return dims;
}

ge::TensorDesc DescOf(const aclTensor& tensor) {
    return ge::TensorDesc(ge::Shape(DimsOf(tensor)), tensor.GetStorageFormat(), tensor.GetDataType());
}

Attribute ToAttribute(const GraphValue& value) {
    if (value.element == Element::kText && value.depth == 0) return Attribute::String(value.texts[0].GetString());
    const bool isList = value.depth > 0;
    if (value.element == Element::kFloat) {
        return Attribute::Floats(value.floats.data(), value.floats.size(),
                                 isList ? AttrKind::kListFloat : AttrKind::kFloat);
    }
    const AttrKind single = value.element == Element::kBool ? AttrKind::kBool : AttrKind::kInt;
    const AttrKind list = value.element == Element::kBool ? AttrKind::kListBool : AttrKind::kListInt;
    Attribute attribute = Attribute::Ints(value.ints.data(), value.ints.size(),
                                          value.depth > 1 ? AttrKind::kListListInt
                                          : isList        ? list
                                                          : single);
    attribute.rowLengths = value.rowLengths;
    return attribute;
}

template <typename T>
Items<T> ItemsOf(const std::vector<T>& values) {
    return {values.data(), values.size()};
}

class NodeRun {
public:
    NodeRun(const GraphNode& node, const NodeInputs& inputs)
        : node_(node), description_(FindOperator(node.type.GetString())) {
        call_.type = node.type.GetString();
        AddInputs(inputs);
        AddAttrs();
        AddOutputs();
    }

    std::vector<ge::Tensor> Run() {
        if (ge::BaseCustomOp* const custom = FindCustomOp(call_.type)) return RunCustomNode(*custom, call_);
        const size_t combination = FirstFittingCombination();
        const bool fits = description_ != nullptr && combination < description_->combinations;
        const bool onAicpu = !fits && HasAicpuKernel(call_.type);
        if (description_ == nullptr && !onAicpu) {
            const std::string message =
                "no installed vendor has a kernel of " + std::string(call_.type) + " for " + CurrentChip().soc;
            ReportHostError(
                "operator-not-installed", message.c_str(),
                "Install its package. Data and Const are the only built-in operators in the emulator's graphs.");
            throw GraphError{message};
        }
        InferTypes(fits ? &combination : nullptr);
        InferOutputShapes();
        const DeviceWork work;
        JoinReferences();
        onAicpu ? RunOnAicpu() : RunOnAiCore();
        std::vector<ge::Tensor> results;
        for (const Output& output : outputs_) {
            const ge::TensorDesc desc = DescOf(*output.tensor);
            if (BytesOf(desc) < 0 || BytesOf(desc) > output.capacity) {
                throw GraphError{"its kernel makes " + output.name + " " + Describe(desc) +
                                 ", which is more than it was given"};
            }
            results.emplace_back(desc, static_cast<const uint8_t*>(OpenGlobal(output.tensor->Materialize())),
                                 BytesOf(desc));
        }
        return results;
    }

private:
    struct Output {
        std::string name;
        size_t param;
        const GraphPort* port;
        aclTensor* tensor;
        int64_t capacity = 0;
    };

    // They are host tensors, so that shape and tiling functions can read their values.
    void AddInputs(const NodeInputs& inputs) {
        for (size_t param = 0; param < inputs.size(); ++param) {
            TensorList& list = call_.inputs.emplace_back();
            for (size_t index = 0; index < inputs[param].size(); ++index) {
                const ge::Tensor& given = inputs[param][index];
                const ge::TensorDesc desc = given.GetTensorDesc();
                const GraphPort& port = node_.inputs[param].ports[index];
                const ge::Format format =
                    port.desc.GetFormat() != ge::FORMAT_ND ? port.desc.GetFormat() : desc.GetFormat();
                aclTensor* tensor = executor_.AllocHostTensor(ToShape(desc), desc.GetDataType(), format);
                if (BytesOf(desc) > 0) std::memcpy(tensor->GetData(), given.GetData(), BytesOf(desc));
                list.push_back(tensor);
            }
        }
    }

    void AddAttrs() {
        for (const GraphAttr& attr : node_.attrs) {
            if (attr.value.element == Element::kNone) {
                throw GraphError{"its required attribute " + std::string(attr.name.GetString()) + " is not set"};
            }
            if (attr.declared) call_.attrs.push_back(ToAttribute(attr.value));
        }
    }

    void AddOutputs() {
        for (const GraphParam& param : node_.outputs) {
            TensorList& list = call_.outputs.emplace_back();
            for (const GraphPort& port : param.ports) {
                const ge::DataType dtype = port.described ? port.desc.GetDataType() : ge::DT_UNDEFINED;
                aclTensor* tensor = executor_.AllocTensor(op::Shape(), dtype, port.desc.GetFormat());
                outputs_.push_back({param.name.GetString(), call_.outputs.size() - 1, &port, tensor});
                list.push_back(tensor);
            }
        }
    }

    // One past the last if the inputs' types fit none.
    size_t FirstFittingCombination() const {
        const auto fits = [&](size_t combination) {
            for (size_t param = 0; param < std::min(call_.inputs.size(), description_->inputs.size); ++param) {
                const TensorList& list = call_.inputs[param];
                if (!list.empty() && list[0]->GetDataType() != description_->inputs[param].dtypes[combination])
                    return false;
            }
            return true;
        };
        size_t combination = 0;
        while (description_ != nullptr && combination < description_->combinations && !fits(combination)) ++combination;
        return combination;
    }

    // False if no function is registered.
    static bool Inferred(aclnnStatus status) {
        if (status != OK && status != ACLNN_ERR_INNER_FIND_KERNEL_ERROR)
            throw GraphError{"its outputs cannot be inferred"};
        return status == OK;
    }

    // The prototype may allow one type only, or tie the output to an input or to an attribute through a symbol.
    ge::DataType TypeInPrototype(const GraphParam& output) const {
        const std::string types = output.types.GetString();
        for (size_t param = 0; param < call_.inputs.size(); ++param) {
            const GraphParam& input = node_.inputs[param];
            const bool tied = input.name == output.name || (types[0] == '"' && input.types == output.types);
            if (tied && !call_.inputs[param].empty()) return call_.inputs[param][0]->GetDataType();
        }
        for (const GraphAttr& attr : node_.attrs) {
            ge::DataType dtype = ge::DT_UNDEFINED;
            if (types == '"' + std::string(attr.name.GetString()) + '"' && attr.value.Get(dtype)) return dtype;
        }
        const size_t start = types.find("DT_");
        if (start == std::string::npos || start != types.rfind("DT_")) return ge::DT_UNDEFINED;
        const std::string name = types.substr(start, types.find_first_of(" ,})", start) - start);
        for (int number = 0; number < ge::DT_MAX; ++number) {
            if (name == NameOf(static_cast<ge::DataType>(number))) return static_cast<ge::DataType>(number);
        }
        return ge::DT_UNDEFINED;
    }

    // What the operator's function leaves open comes from the output's description, the prototype or the OpDef.
    void InferTypes(const size_t* combination) {
        Inferred(InferDataTypes(call_));
        for (const Output& output : outputs_) {
            ge::DataType dtype = output.tensor->GetDataType();
            if (dtype == ge::DT_UNDEFINED) dtype = TypeInPrototype(node_.outputs[output.param]);
            if (dtype == ge::DT_UNDEFINED && combination != nullptr && output.param < description_->outputs.size) {
                dtype = static_cast<ge::DataType>(description_->outputs[output.param].dtypes[*combination]);
            }
            if (dtype == ge::DT_UNDEFINED) {
                throw GraphError{"the type of its output " + output.name +
                                 " is unknown; register an InferDataType function, or call update_output_desc_" +
                                 output.name};
            }
            output.tensor->SetDataType(dtype);
        }
    }

    // A shape that depends on the computation gets the room that its range, or else its description, allows.
    void InferOutputShapes() {
        std::vector<ge::TensorDesc> descs(outputs_.size(), ge::TensorDesc(ge::Shape(ge::UNKNOWN_RANK)));
        const auto isKnown = [](const ge::TensorDesc& desc) { return BytesOf(desc) >= 0; };
        for (const auto infer : {InferShapes, InferLargestShapes}) {
            if (std::all_of(descs.begin(), descs.end(), isKnown) || !Inferred(infer(call_))) continue;
            for (size_t index = 0; index < descs.size(); ++index) {
                if (!isKnown(descs[index])) descs[index] = DescOf(*outputs_[index].tensor);
            }
        }
        for (size_t index = 0; index < descs.size(); ++index) {
            Output& output = outputs_[index];
            const bool isDescribed = !isKnown(descs[index]) && output.port->described;
            output.tensor->SetShapes(ToShape(isDescribed ? output.port->desc : descs[index]));
            output.capacity = BytesOf(DescOf(*output.tensor));
            output.tensor->Snapshot();  // Its memory will have this size.
            if (output.capacity >= 0) continue;
            throw GraphError{
                "the size of its output " + output.name +
                " is unknown; register InferShape or InferShapeRange, or give the largest to update_output_desc_" +
                output.name};
        }
    }

    // An output with an input's name is that input, changed in place.
    void JoinReferences() {
        for (const Output& output : outputs_) {
            const GraphParam& param = node_.outputs[output.param];
            const size_t item = output.port - param.ports.data();
            for (size_t input = 0; input < call_.inputs.size(); ++input) {
                if (node_.inputs[input].name != param.name || item >= call_.inputs[input].size()) continue;
                const aclTensor*& given = call_.inputs[input][item];
                if (BytesOf(DescOf(*given)) != output.capacity) {
                    throw GraphError{"its input and output " + output.name + " differ in size"};
                }
                if (output.capacity > 0) {
                    std::memcpy(OpenGlobal(output.tensor->Materialize()), given->GetData(), output.capacity);
                }
                NoteHostWrite(output.tensor->GetData(), output.capacity);
                given = output.tensor;
            }
        }
    }

    void RunOnAiCore() {
        if (AddOperator(executor_, *description_, call_) != OK) throw GraphError{"it cannot be launched"};
        const uint64_t bytes = executor_.GetWorkspaceSize();
        void* workspace = bytes > 0 ? AllocateGlobal(bytes) : nullptr;
        if (bytes > 0 && workspace == nullptr) throw GraphError{"there is no memory for its workspace"};
        const aclnnStatus status = executor_.RunSteps(workspace);
        if (workspace != nullptr) FreeGlobal(workspace);
        if (TakeDeviceError() != 0 || status != OK) throw GraphError{"its kernel failed"};
    }

    AicpuTensor ToAicpu(const ge::TensorDesc& desc, const void* data) {
        const std::vector<int64_t>& dims = shapes_.emplace_back(desc.GetShape().GetDims());
        const auto bytes = static_cast<uint64_t>(std::max<int64_t>(BytesOf(desc), 0));
        return {const_cast<void*>(data), bytes, desc.GetDataType(), static_cast<int32_t>(desc.GetFormat()),
                ItemsOf(dims)};
    }

    void RunOnAicpu() {
        std::vector<AicpuTensor> attrTensors;
        std::vector<AicpuAttr> attrs;
        std::vector<std::vector<const char*>> texts;
        attrTensors.reserve(node_.attrs.size());
        for (const GraphAttr& attr : node_.attrs) {
            const GraphValue& value = attr.value;
            texts.emplace_back();
            for (const ge::AscendString& text : value.texts) texts.back().push_back(text.GetString());
            const ge::Tensor* tensor = value.tensors.empty() ? nullptr : &value.tensors[0];
            if (tensor != nullptr) attrTensors.push_back(ToAicpu(tensor->GetTensorDesc(), tensor->GetData()));
            attrs.push_back({attr.name.GetString(), ItemsOf(value.ints), ItemsOf(value.floats), ItemsOf(texts.back()),
                             ItemsOf(value.rowLengths), tensor != nullptr ? &attrTensors.back() : nullptr});
        }
        if (const uint32_t status = RunAicpuKernel(call_, attrs)) {
            throw GraphError{"its AI CPU kernel returned " + std::to_string(status)};
        }
    }

    const GraphNode& node_;
    const OperatorDescription* description_;
    aclOpExecutor executor_;
    OperatorCall call_;
    std::vector<Output> outputs_;
    std::vector<std::vector<int64_t>> shapes_;  // What AicpuTensors point into.
};

}  // namespace

std::vector<ge::Tensor> RunNode(const GraphNode& node, const NodeInputs& inputs) { return NodeRun(node, inputs).Run(); }

std::string Describe(const ge::TensorDesc& desc) {
    std::string dims;
    for (const int64_t dim : desc.GetShape().GetDims()) dims += (dims.empty() ? "" : ", ") + std::to_string(dim);
    return NameOf(desc.GetDataType()) + ('[' + dims + ']');
}

int64_t BytesOf(const ge::TensorDesc& desc) {
    int64_t elements = 1;
    for (const int64_t dim : desc.GetShape().GetDims()) {
        if (dim < 0 || __builtin_mul_overflow(elements, dim, &elements)) return -1;
    }
    return ge::GetSizeInBytes(elements, desc.GetDataType());
}

}  // namespace opsbuild::emu
