// Contexts made by hand, for code that calls another operator's tiling or shape function.
#pragma once

#include "register/op_impl_registry.h"

namespace opsbuild {
namespace emu {

OPSBUILD_EMU_API gert::RuntimeAttrs::Value EncodeAttribute(const Attribute& attribute);

}  // namespace emu
}  // namespace opsbuild

namespace gert {

// Owns a context and what it refers to. The context is null if the builder's tensors did not fit its counts.
template <typename Context>
class ContextHolder {
public:
    Context* GetContext() { return context_.get(); }

private:
    template <typename>
    friend class OpContextBuilderBase;
    friend class OpTilingContextBuilder;

    std::unique_ptr<ge::AscendString> type_;
    std::unique_ptr<opsbuild::emu::Node> node_;
    std::shared_ptr<void> tilingData_;
    std::unique_ptr<Context> context_;
};

template <typename Builder>
class OpContextBuilderBase {
    using Attribute = opsbuild::emu::Attribute;

public:
    virtual ~OpContextBuilderBase() = default;

    Builder& OpType(const ge::AscendString& type) { return Set(type_, type); }
    // A node is named by its type.
    Builder& OpName(const ge::AscendString&) { return Self(); }
    Builder& IONum(size_t inputs, size_t outputs) {
        return IOInstanceNum(std::vector<uint32_t>(inputs, 1), std::vector<uint32_t>(outputs, 1));
    }
    Builder& IOInstanceNum(const std::vector<uint32_t>& inputs, const std::vector<uint32_t>& outputs) {
        inputs_.counts = inputs;
        return Set(outputs_.counts, outputs);
    }

    Builder& AppendAttr(bool value) { return Append(Attribute::Bool(value)); }
    Builder& AppendAttr(int64_t value) { return Append(Attribute::Int(value)); }
    Builder& AppendAttr(float value) { return Append(Attribute::Float(value)); }
    Builder& AppendAttr(const ge::AscendString& text) { return Append(Attribute::String(text.GetString())); }
    Builder& AppendAttr(const std::vector<int64_t>& list) { return Append(Attribute::Ints(list.data(), list.size())); }
    Builder& AppendAttr(const std::vector<float>& list) { return Append(Attribute::Floats(list.data(), list.size())); }
    Builder& AppendAttr(const std::vector<bool>& list) {
        Attribute attribute = Attribute::Of(opsbuild::emu::AttrKind::kListBool);
        attribute.ints.assign(list.begin(), list.end());
        return Append(attribute);
    }
    Builder& AppendAttr(const std::vector<std::vector<int64_t>>& rows) {
        Attribute attribute = Attribute::Of(opsbuild::emu::AttrKind::kListListInt);
        for (const std::vector<int64_t>& row : rows) {
            attribute.ints.insert(attribute.ints.end(), row.begin(), row.end());
            attribute.rowLengths.push_back(row.size());
        }
        return Append(attribute);
    }

protected:
    struct Side {
        std::vector<uint32_t> counts;
        std::vector<Tensor> tensors;
    };

    Builder& Self() { return static_cast<Builder&>(*this); }
    template <typename Field, typename Value>
    Builder& Set(Field& field, const Value& value) {
        field = value;
        return Self();
    }
    Builder& Copy(Side& side, const std::vector<Tensor*>& tensors) {
        side.tensors.clear();
        for (const Tensor* tensor : tensors) {
            if (tensor != nullptr) side.tensors.push_back(*tensor);
        }
        return Self();
    }
    Builder& Describe(Side& side, size_t index, ge::DataType dtype, const StorageFormat& format) {
        if (side.tensors.size() <= index) side.tensors.resize(index + 1);
        return Set(side.tensors[index], Tensor({}, format, dtype));
    }

    template <typename Context, typename... Arguments>
    ContextHolder<Context> Hold(Arguments... arguments) const {
        ContextHolder<Context> holder;
        Side inputs = inputs_, outputs = outputs_;
        ComputeNodeInfo::Side inputPlaces, outputPlaces;
        if (!Place(inputs, inputPlaces) || !Place(outputs, outputPlaces)) return holder;
        holder.type_.reset(new ge::AscendString(type_));
        const ComputeNodeInfo info(holder.type_->GetString(), inputPlaces, outputPlaces, RuntimeAttrs(attrs_));
        holder.node_.reset(new opsbuild::emu::Node{info, inputs.tensors, outputs.tensors});
        holder.context_.reset(new Context(*holder.node_, arguments...));
        return holder;
    }

    Side inputs_;
    Side outputs_;

private:
    Builder& Append(const Attribute& attribute) {
        attrs_.push_back(opsbuild::emu::EncodeAttribute(attribute));
        return Self();
    }
    static bool Place(Side& side, ComputeNodeInfo::Side& places) {
        size_t total = 0;
        for (const uint32_t count : side.counts) {
            places.declared.emplace_back(total, count);
            total += count;
        }
        if (side.tensors.size() > total) return false;
        side.tensors.resize(total);
        for (const Tensor& tensor : side.tensors) {
            CompileTimeTensorDesc type;
            type.SetDataType(tensor.GetDataType());
            type.SetOriginFormat(tensor.GetOriginFormat());
            type.SetStorageFormat(tensor.GetStorageFormat());
            type.SetExpandDimsType(tensor.GetExpandDimsType());
            places.given.push_back(type);
        }
        return true;
    }

    ge::AscendString type_;
    std::vector<RuntimeAttrs::Value> attrs_;
};

class OpTilingContextBuilder : public OpContextBuilderBase<OpTilingContextBuilder> {
    using Builder = OpTilingContextBuilder;

public:
    Builder& InputTensors(const std::vector<Tensor*>& tensors) { return Copy(inputs_, tensors); }
    Builder& OutputTensors(const std::vector<Tensor*>& tensors) { return Copy(outputs_, tensors); }
    Builder& CompileInfo(const void* info) { return Set(compileInfo_, info); }
    Builder& PlatformInfo(const void* info) {
        return Set(platform_, static_cast<fe::PlatFormInfos*>(const_cast<void*>(info)));
    }
    Builder& Deterministic(int32_t level) { return Set(deterministic_, level); }
    Builder& DeterministicLevel(int32_t level) { return Deterministic(level); }
    Builder& Workspace(const ContinuousVector* sizes) { return Set(workspaces_, const_cast<ContinuousVector*>(sizes)); }
    Builder& TilingData(const gert::TilingData* data, Chain::Deleter release = nullptr) {
        data_.reset(const_cast<gert::TilingData*>(data), [release](void* block) {
            if (release != nullptr) release(block);
        });
        return *this;
    }
    Builder& TilingDataSize(size_t bytes) {
        data_.reset(gert::TilingData::CreateCap(bytes).release(), std::default_delete<uint8_t[]>());
        return *this;
    }

    ContextHolder<TilingContext> Build() {
        auto holder =
            Hold<TilingContext>(platform_, compileInfo_, static_cast<gert::TilingData*>(data_.get()), deterministic_);
        holder.tilingData_ = data_;
        if (holder.context_) holder.context_->workspaceList_ = workspaces_;
        return holder;
    }

private:
    const void* compileInfo_ = nullptr;
    fe::PlatFormInfos* platform_ = nullptr;
    int32_t deterministic_ = 0;
    ContinuousVector* workspaces_ = nullptr;
    std::shared_ptr<void> data_;
};

class OpInferShapeContextBuilder : public OpContextBuilderBase<OpInferShapeContextBuilder> {
    using Builder = OpInferShapeContextBuilder;

public:
    Builder& InputTensors(const std::vector<Tensor*>& tensors) { return Copy(inputs_, tensors); }
    Builder& OutputTensorDesc(size_t index, ge::DataType dtype, ge::Format origin, ge::Format storage,
                              const ExpandDimsType& expansion = {}) {
        return Describe(outputs_, index, dtype, {origin, storage, expansion});
    }
    ContextHolder<InferShapeContext> Build() { return Hold<InferShapeContext>(); }
};

class OpInferShapeRangeContextBuilder : public OpContextBuilderBase<OpInferShapeRangeContextBuilder> {
    using Builder = OpInferShapeRangeContextBuilder;

public:
    Builder& InputTensorsRange(const std::vector<Range<Tensor>*>& ranges) {
        std::vector<Tensor*> tensors;
        for (Range<Tensor>* range : ranges) {
            if (range->GetMin()->GetOriginShape() != range->GetMax()->GetOriginShape()) {
                opsbuild::emu::Unsupported("InputTensorsRange", "an input whose least and greatest shapes differ");
            }
            tensors.push_back(range->GetMax());
        }
        return Copy(inputs_, tensors);
    }
    Builder& OutputTensorDesc(size_t index, ge::DataType dtype, ge::Format origin, ge::Format storage,
                              const ExpandDimsType& expansion = {}) {
        return Describe(outputs_, index, dtype, {origin, storage, expansion});
    }
    ContextHolder<InferShapeRangeContext> Build() { return Hold<InferShapeRangeContext>(); }
};

class OpInferDataTypeContextBuilder : public OpContextBuilderBase<OpInferDataTypeContextBuilder> {
    using Builder = OpInferDataTypeContextBuilder;

public:
    Builder& InputTensorDesc(size_t index, ge::DataType dtype, ge::Format origin, ge::Format storage,
                             const ExpandDimsType& expansion = {}) {
        return Describe(inputs_, index, dtype, {origin, storage, expansion});
    }
    Builder& OutputTensorDesc(size_t index, ge::Format origin, ge::Format storage,
                              const ExpandDimsType& expansion = {}) {
        return Describe(outputs_, index, ge::DT_UNDEFINED, {origin, storage, expansion});
    }
    ContextHolder<InferDataTypeContext> Build() { return Hold<InferDataTypeContext>(); }
};

}  // namespace gert
