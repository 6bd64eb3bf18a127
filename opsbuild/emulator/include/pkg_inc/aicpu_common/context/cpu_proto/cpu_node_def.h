// An operator's type, tensors and attributes, from which a unit test makes a kernel's context.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "cpu_attr_value.h"

namespace aicpu {

class NodeDef {
public:
    void SetOpType(const std::string& type) { type_ = type; }
    std::string GetOpType() const { return type_; }

    std::shared_ptr<Tensor> AddInputs() { return Add(inputs_); }
    std::shared_ptr<Tensor> AddOutputs() { return Add(outputs_); }
    int32_t InputsSize() const { return static_cast<int32_t>(inputs_.size()); }
    int32_t OutputsSize() const { return static_cast<int32_t>(outputs_.size()); }
    std::shared_ptr<Tensor> MutableInputs(int32_t index) const { return At(inputs_, index); }
    std::shared_ptr<Tensor> MutableOutputs(int32_t index) const { return At(outputs_, index); }

    // Takes a copy. An attribute that is there already stays as it is.
    bool AddAttrs(const std::string& name, const AttrValue* value) {
        return value != nullptr && attrs_.emplace(name, std::make_shared<AttrValue>(*value)).second;
    }
    std::unordered_map<std::string, std::shared_ptr<AttrValue>> Attrs() const { return attrs_; }

    // Test helpers call this and drop the text. It is not CANN's protobuf, and nothing here parses it.
    bool SerializeToString(std::string& text) const {
        text = "opsbuild does not serialize the node " + type_;
        return true;
    }
    bool ParseFromString(const std::string&) = delete;

private:
    using Tensors = std::vector<std::shared_ptr<Tensor>>;

    static std::shared_ptr<Tensor> Add(Tensors& tensors) {
        tensors.push_back(std::make_shared<Tensor>());
        return tensors.back();
    }
    static std::shared_ptr<Tensor> At(const Tensors& tensors, int32_t index) {
        return index >= 0 && static_cast<size_t>(index) < tensors.size() ? tensors[index] : nullptr;
    }

    std::string type_;
    Tensors inputs_;
    Tensors outputs_;
    std::unordered_map<std::string, std::shared_ptr<AttrValue>> attrs_;
};

}  // namespace aicpu
