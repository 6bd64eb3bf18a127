// One use of an operator: its tensors' types and its attributes.
//
// An "IR index" is a place in the OpDef. A plain index counts tensors: a dynamic input takes one for each of its own,
// and an absent optional input takes one only in a generated aclnn function.
#pragma once

#include "exe_graph/runtime/runtime_attrs.h"
#include "exe_graph/runtime/storage_format.h"
#include "graph/types.h"

namespace opsbuild {
namespace emu {

template <typename Items>
auto ItemOrNull(Items& items, size_t index) -> decltype(&items[index]) {
    return index < items.size() ? &items[index] : nullptr;
}

}  // namespace emu
}  // namespace opsbuild

namespace gert {

class AnchorInstanceInfo {
public:
    AnchorInstanceInfo() = default;
    AnchorInstanceInfo(size_t start, size_t count) : start_(start), count_(count) {}

    size_t GetInstanceStart() const { return start_; }
    size_t GetInstanceNum() const { return count_; }

private:
    size_t start_ = 0;
    size_t count_ = 0;
};

class CompileTimeTensorDesc {
public:
    ge::DataType GetDataType() const { return dtype_; }
    void SetDataType(ge::DataType dtype) { dtype_ = dtype; }
    const StorageFormat& GetFormat() const { return format_; }
    ge::Format GetStorageFormat() const { return format_.GetStorageFormat(); }
    void SetStorageFormat(ge::Format format) { format_.SetStorageFormat(format); }
    ge::Format GetOriginFormat() const { return format_.GetOriginFormat(); }
    void SetOriginFormat(ge::Format format) { format_.SetOriginFormat(format); }
    ExpandDimsType GetExpandDimsType() const { return format_.GetExpandDimsType(); }
    void SetExpandDimsType(const ExpandDimsType& expansion) { format_.SetExpandDimsType(expansion); }

private:
    ge::DataType dtype_ = ge::DT_UNDEFINED;
    StorageFormat format_;
};

class ComputeNodeInfo {
public:
    struct Side {
        std::vector<AnchorInstanceInfo> declared;
        std::vector<CompileTimeTensorDesc> given;
    };

    ComputeNodeInfo(const char* type, Side inputs, Side outputs, RuntimeAttrs attrs, const char* name = nullptr)
        : type_(type),
          name_(name != nullptr ? name : type),
          inputs_(std::move(inputs)),
          outputs_(std::move(outputs)),
          attrs_(std::move(attrs)) {}

    const char* GetNodeType() const { return type_; }
    const char* GetNodeName() const { return name_; }
    RuntimeAttrs* MutableAttrs() const { return const_cast<RuntimeAttrs*>(&attrs_); }
    size_t GetIrInputsNum() const { return inputs_.declared.size(); }
    size_t GetIrOutputsNum() const { return outputs_.declared.size(); }
    size_t GetInputsNum() const { return inputs_.given.size(); }
    size_t GetOutputsNum() const { return outputs_.given.size(); }
    const RuntimeAttrs* GetAttrs() const { return &attrs_; }

    const AnchorInstanceInfo* GetInputInstanceInfo(size_t irIndex) const {
        return opsbuild::emu::ItemOrNull(inputs_.declared, irIndex);
    }
    const AnchorInstanceInfo* GetOutputInstanceInfo(size_t irIndex) const {
        return opsbuild::emu::ItemOrNull(outputs_.declared, irIndex);
    }
    const CompileTimeTensorDesc* GetInputTdInfo(size_t index) const {
        return opsbuild::emu::ItemOrNull(inputs_.given, index);
    }
    const CompileTimeTensorDesc* GetOutputTdInfo(size_t index) const {
        return opsbuild::emu::ItemOrNull(outputs_.given, index);
    }
    CompileTimeTensorDesc* MutableInputTdInfo(size_t index) const {
        return const_cast<CompileTimeTensorDesc*>(GetInputTdInfo(index));
    }
    CompileTimeTensorDesc* MutableOutputTdInfo(size_t index) const {
        return const_cast<CompileTimeTensorDesc*>(GetOutputTdInfo(index));
    }

private:
    const char* type_;
    const char* name_;
    Side inputs_;
    Side outputs_;
    RuntimeAttrs attrs_;
};

}  // namespace gert
