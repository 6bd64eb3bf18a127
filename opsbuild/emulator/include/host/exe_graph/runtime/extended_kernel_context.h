// What every context knows about the operator. See compute_node_info.h for the two kinds of index.
#pragma once

#include "exe_graph/runtime/compute_node_info.h"
#include "exe_graph/runtime/kernel_context.h"
#include "exe_graph/runtime/tensor.h"

namespace opsbuild {
namespace emu {

struct Node {
    Node(gert::ComputeNodeInfo described, std::vector<gert::Tensor> read, std::vector<gert::Tensor> written,
         std::vector<bool> notRead = {}, std::vector<bool> notWritten = {})
        : info(std::move(described)),
          inputs(std::move(read)),
          outputs(std::move(written)),
          absentInputs(std::move(notRead)),
          absentOutputs(std::move(notWritten)) {}

    gert::ComputeNodeInfo info;
    std::vector<gert::Tensor> inputs;
    std::vector<gert::Tensor> outputs;
    // Which of those only keep the place of an absent one.
    std::vector<bool> absentInputs;
    std::vector<bool> absentOutputs;
    // Where contexts find the inputs. A builder points them at its caller's own tensors.
    std::vector<AsyncAnyValue> slots;
    std::vector<AsyncAnyValue*> slotAddresses;
};

}  // namespace emu
}  // namespace opsbuild

// Given the getter GetInput<What>(index), defines the three that take an IR index.
#define OPSBUILD_INPUT_GETTERS(Result, What)                                                          \
    Result GetDynamicInput##What(size_t irIndex, size_t item) const {                                 \
        return GetInput##What(InputIndex(irIndex, item));                                             \
    }                                                                                                 \
    Result GetOptionalInput##What(size_t irIndex) const { return GetDynamicInput##What(irIndex, 0); } \
    Result GetRequiredInput##What(size_t irIndex) const { return GetDynamicInput##What(irIndex, 0); }

namespace gert {

class ExtendedKernelContext : public KernelContext {
public:
    explicit ExtendedKernelContext(opsbuild::emu::Node& node) : node_(&node) {
        if (node.slots.empty()) {
            for (size_t index = 0; index < node.inputs.size(); ++index) {
                node.slots.push_back({{Present(node.inputs, node.absentInputs, index)}});
            }
            for (AsyncAnyValue& slot : node.slots) node.slotAddresses.push_back(&slot);
        }
        run_ = {node.slots.size(), node.slotAddresses.data()};
    }

    const ComputeNodeInfo* GetComputeNodeInfo() const { return &node_->info; }
    const char* GetNodeType() const { return node_->info.GetNodeType(); }
    const char* GetNodeName() const { return node_->info.GetNodeName(); }
    const char* GetKernelType() const { return GetNodeType(); }
    const char* GetKernelName() const { return GetNodeName(); }
    const RuntimeAttrs* GetAttrs() const { return node_->info.GetAttrs(); }
    size_t GetComputeNodeInputNum() const { return node_->info.GetInputsNum(); }
    size_t GetComputeNodeOutputNum() const { return node_->info.GetOutputsNum(); }

    const AnchorInstanceInfo* GetIrInputInstanceInfo(size_t irIndex) const {
        return node_->info.GetInputInstanceInfo(irIndex);
    }
    const AnchorInstanceInfo* GetIrOutputInstanceInfo(size_t irIndex) const {
        return node_->info.GetOutputInstanceInfo(irIndex);
    }
    const CompileTimeTensorDesc* GetInputDesc(size_t index) const { return node_->info.GetInputTdInfo(index); }
    OPSBUILD_INPUT_GETTERS(const CompileTimeTensorDesc*, Desc)
    const CompileTimeTensorDesc* GetOutputDesc(size_t index) const { return node_->info.GetOutputTdInfo(index); }

protected:
    // Past every tensor if there is no such item.
    size_t InputIndex(size_t irIndex, size_t item) const {
        const AnchorInstanceInfo* place = GetIrInputInstanceInfo(irIndex);
        return place != nullptr && item < place->GetInstanceNum() ? place->GetInstanceStart() + item : SIZE_MAX;
    }
    size_t OutputIndex(size_t irIndex, size_t item) const {
        const AnchorInstanceInfo* place = GetIrOutputInstanceInfo(irIndex);
        return place != nullptr && item < place->GetInstanceNum() ? place->GetInstanceStart() + item : SIZE_MAX;
    }
    Tensor* Input(size_t index) const {
        return index < run_.input_size ? static_cast<Tensor*>(run_.values[index]->data.pointer) : nullptr;
    }
    Tensor* Output(size_t index) const { return Present(node_->outputs, node_->absentOutputs, index); }
    static Tensor* Present(std::vector<Tensor>& tensors, const std::vector<bool>& absent, size_t index) {
        return index < absent.size() && absent[index] ? nullptr : opsbuild::emu::ItemOrNull(tensors, index);
    }

    opsbuild::emu::Node* node_;
};

}  // namespace gert
