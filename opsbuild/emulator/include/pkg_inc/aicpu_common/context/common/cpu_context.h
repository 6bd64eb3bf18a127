// What an AI CPU kernel's Compute is given.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "../cpu_proto/cpu_node_def.h"
#include "../utils/status.h"

namespace aicpu {

// Stands for the cores. Tests take a context's away, to see what its kernel does when it cannot split its work.
class Device {};

class CpuKernelContext {
public:
    explicit CpuKernelContext(const opsbuild::emu::AicpuCall& call) : type_(call.type) {
        for (const auto& input : call.inputs) inputs_.push_back(opsbuild::emu::ToKernelTensor(input));
        for (const auto& output : call.outputs) outputs_.push_back(opsbuild::emu::ToKernelTensor(output));
        for (const auto& attr : call.attrs) attrs_[attr.name] = std::make_shared<AttrValue>(attr);
    }
    explicit CpuKernelContext(DeviceType) {}
    CpuKernelContext(const CpuKernelContext&) = delete;

    // The node's tensors are shared, so a test sees the shapes that the kernel gives them.
    uint32_t Init(NodeDef* node) {
        if (node == nullptr) return KERNEL_STATUS_PARAM_INVALID;
        type_ = node->GetOpType();
        for (int32_t index = 0; index < node->InputsSize(); ++index) inputs_.push_back(node->MutableInputs(index));
        for (int32_t index = 0; index < node->OutputsSize(); ++index) outputs_.push_back(node->MutableOutputs(index));
        for (const auto& attr : node->Attrs()) {
            if (!attrs_.insert(attr).second) return KERNEL_STATUS_INNER_ERROR;
        }
        return KERNEL_STATUS_OK;
    }

    std::string GetOpType() const { return type_; }
    uint32_t GetInputsSize() const { return static_cast<uint32_t>(inputs_.size()); }
    uint32_t GetOutputsSize() const { return static_cast<uint32_t>(outputs_.size()); }
    Tensor* Input(uint32_t index) const { return index < inputs_.size() ? inputs_[index].get() : nullptr; }
    Tensor* Output(uint32_t index) const { return index < outputs_.size() ? outputs_[index].get() : nullptr; }
    AttrValue* GetAttr(const std::string& name) const {
        const auto found = attrs_.find(name);
        return found == attrs_.end() ? nullptr : found->second.get();
    }

private:
    friend class CpuKernelUtils;

    std::shared_ptr<Device> device_ = std::make_shared<Device>();
    std::string type_;
    std::vector<std::shared_ptr<Tensor>> inputs_;
    std::vector<std::shared_ptr<Tensor>> outputs_;
    std::map<std::string, std::shared_ptr<AttrValue>> attrs_;
};

}  // namespace aicpu
