// Describes a call of an AI CPU kernel, for unit tests.
#pragma once

#include "cpu_kernel_register.h"
#include "cpu_kernel_utils.h"

namespace aicpu {

class NodeDefBuilder {
public:
    struct InputOutputNode {
        std::string node;
        DataType d_type;
        std::vector<int64_t> dims;
        void* data;
        Format format;
    };

    static std::shared_ptr<NodeDef> CreateNodeDef() { return CpuKernelUtils::CreateNodeDef(); }

    // The first name is the node's own, which a kernel cannot see.
    NodeDefBuilder(NodeDef* node, std::string, std::string type) : node_(node) { node_->SetOpType(type); }

    NodeDefBuilder& Input(const InputOutputNode& given) { return Describe(node_->AddInputs(), given); }
    NodeDefBuilder& Output(const InputOutputNode& given) { return Describe(node_->AddOutputs(), given); }

#define OPSBUILD_ATTR(Type, Setter)                      \
    NodeDefBuilder& Attr(std::string name, Type given) { \
        AttrValue value;                                 \
        value.Setter(given);                             \
        return Add(name, value);                         \
    }
    OPSBUILD_ATTR(int32_t, SetInt)
    OPSBUILD_ATTR(int64_t, SetInt)
    OPSBUILD_ATTR(float, SetFloat)
    OPSBUILD_ATTR(double, SetFloat)
    OPSBUILD_ATTR(bool, SetBool)
    OPSBUILD_ATTR(DataType, SetDataType)
    OPSBUILD_ATTR(Tensor*, SetTensor)
    OPSBUILD_ATTR(const std::string&, SetString)
    OPSBUILD_ATTR(const std::vector<bool>&, SetListBool)
    OPSBUILD_ATTR(const std::vector<int64_t>&, SetListInt)
    OPSBUILD_ATTR(const std::vector<float>&, SetListFloat)
    OPSBUILD_ATTR(const std::vector<DataType>&, SetListDataType)
    OPSBUILD_ATTR(const std::vector<std::string>&, SetListString)
    OPSBUILD_ATTR(const std::vector<std::vector<int64_t>>&, SetListListInt)
    OPSBUILD_ATTR(std::vector<Tensor*>&, SetListTensor)
#undef OPSBUILD_ATTR

    // As on CANN, these two add nothing unless `kind` is their own word.
    NodeDefBuilder& Attr(std::string name, const std::vector<int64_t>& dims, std::string kind) {
        TensorShape shape;
        shape.SetDimSizes(dims);
        AttrValue value;
        value.SetTensorShape(&shape);
        return kind == "shape" ? Add(name, value) : *this;
    }
    NodeDefBuilder& Attr(std::string name, const std::vector<std::vector<int64_t>>& shapes, std::string kind) {
        AttrValue value;
        for (const auto& dims : shapes) value.AddListTensorShape()->SetDimSizes(dims);
        return kind == "shape_list" ? Add(name, value) : *this;
    }

private:
    NodeDefBuilder& Add(const std::string& name, const AttrValue& value) {
        node_->AddAttrs(name, &value);
        return *this;
    }

    NodeDefBuilder& Describe(std::shared_ptr<Tensor> tensor, const InputOutputNode& given) {
        CpuKernelUtils::SetTensorName(given.node, tensor);
        tensor->SetDataType(given.d_type);
        tensor->GetTensorShape()->SetDimSizes(given.dims);
        tensor->GetTensorShape()->SetFormat(given.format);
        tensor->SetData(given.data);
        // Tests pass negative and huge sizes on purpose, so this may wrap.
        uint64_t bytes = given.data != nullptr ? GetSizeByDataType(given.d_type) : 0;
        for (const int64_t dim : given.dims) bytes *= static_cast<uint64_t>(dim);
        tensor->SetDataSize(bytes);
        return *this;
    }

    NodeDef* node_;
};

}  // namespace aicpu
