// Contexts made by hand, for unit tests and for code that calls another operator's tiling or shape function.
#pragma once

#include <numeric>

#include "register/op_impl_registry.h"

namespace opsbuild {
namespace emu {

OPSBUILD_EMU_API gert::RuntimeAttrs::Value EncodeAttribute(const Attribute& attribute);

}  // namespace emu
}  // namespace opsbuild

namespace gert {

// Owns a context and what it refers to. The context is null if the builder lacked something.
template <typename Context>
class ContextHolder {
public:
    Context* GetContext() { return context_.get(); }

private:
    template <typename>
    friend class OpContextBuilderBase;
    friend class OpTilingContextBuilder;
    friend class OpTilingParseContextBuilder;

    std::vector<ge::AscendString> names_;
    std::unique_ptr<opsbuild::emu::Node> node_;
    std::shared_ptr<void> kept_;
    std::unique_ptr<Context> context_;
};

template <typename Builder>
class OpContextBuilderBase {
    using Attribute = opsbuild::emu::Attribute;

public:
    virtual ~OpContextBuilderBase() = default;

    Builder& OpType(const ge::AscendString& type) { return Set(type_, type); }
    Builder& OpName(const ge::AscendString& name) { return Set(name_, name); }
    // Counts that are already set stand.
    Builder& IONum(size_t inputs, size_t outputs) {
        if (!inputs_.counts.empty() || !outputs_.counts.empty()) return Self();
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
    // The list's size counts the strings, which follow one another with their terminators.
    Builder& AppendAttr(const std::vector<ge::AscendString>& list) {
        std::vector<char> text;
        for (const ge::AscendString& item : list) {
            text.insert(text.end(), item.GetString(), item.GetString() + item.GetLength() + 1);
        }
        attrs_.emplace_back((sizeof(ContinuousVector) + text.size()) / sizeof(uint64_t) + 1);
        auto* strings = reinterpret_cast<TypedContinuousVector<char>*>(attrs_.back().data());
        strings->Init(list.size());
        strings->SetSize(list.size());
        std::copy(text.begin(), text.end(), strings->MutableData());
        return Self();
    }

protected:
    struct Side {
        std::vector<uint32_t> counts;
        std::vector<Tensor> tensors;
        std::vector<Tensor*> originals;  // The caller's own, if it gave tensors.

        size_t Total() const { return std::accumulate(counts.begin(), counts.end(), size_t{0}); }
    };

    Builder& Self() { return static_cast<Builder&>(*this); }
    template <typename Field, typename Value>
    Builder& Set(Field& field, const Value& value) {
        field = value;
        return Self();
    }
    Builder& Copy(Side& side, const std::vector<Tensor*>& tensors) {
        side.tensors.clear();
        side.originals.clear();
        for (Tensor* tensor : tensors) {
            if (tensor == nullptr) continue;
            side.tensors.push_back(*tensor);
            side.originals.push_back(tensor);
        }
        return Self();
    }
    Builder& Describe(Side& side, size_t index, ge::DataType dtype, const StorageFormat& format) {
        if (side.tensors.size() <= index) side.tensors.resize(index + 1, Undescribed());
        return Set(side.tensors[index], Tensor({}, format, dtype));
    }

    template <typename Context, typename... Arguments>
    ContextHolder<Context> Hold(Arguments... arguments) const {
        ContextHolder<Context> holder;
        Side inputs = inputs_, outputs = outputs_;
        holder.names_ = {type_, name_.GetLength() != 0 ? name_ : type_};
        const ComputeNodeInfo info(holder.names_[0].GetString(), Place(inputs), Place(outputs), RuntimeAttrs(attrs_),
                                   holder.names_[1].GetString());
        outputs.tensors.resize(outputs.Total());
        holder.node_.reset(new opsbuild::emu::Node{info, inputs.tensors, outputs.tensors});
        holder.context_.reset(new Context(*holder.node_, arguments...));
        if (inputs.originals.empty()) return holder;
        // As on CANN, a later change to an input shows, and an input that was counted but not given is null.
        inputs.originals.resize(inputs.tensors.size());
        for (size_t index = 0; index < inputs.originals.size(); ++index) {
            holder.node_->slots[index].data.pointer = inputs.originals[index];
        }
        return holder;
    }
    template <typename Context>
    static ContextHolder<Context> Refuse(const char* problem) {
        opsbuild::emu::ReportHostError("context-builder", problem,
                                       "Mend that: CANN's builder gives no usable context.");
        return {};
    }

    Side inputs_;
    Side outputs_;

private:
    Builder& Append(const Attribute& attribute) {
        attrs_.push_back(opsbuild::emu::EncodeAttribute(attribute));
        return Self();
    }
    static Tensor Undescribed() { return Tensor({}, {ge::FORMAT_MAX, ge::FORMAT_MAX, {}}, ge::DT_MAX); }
    // Tensors beyond the counts stay, but get no description.
    static ComputeNodeInfo::Side Place(Side& side) {
        ComputeNodeInfo::Side places;
        size_t total = 0;
        for (const uint32_t count : side.counts) {
            places.declared.emplace_back(total, count);
            total += count;
        }
        if (side.tensors.size() < total) side.tensors.resize(total, Undescribed());
        for (const Tensor& tensor : side.tensors) {
            CompileTimeTensorDesc type;
            type.SetDataType(tensor.GetDataType());
            type.SetOriginFormat(tensor.GetOriginFormat());
            type.SetStorageFormat(tensor.GetStorageFormat());
            type.SetExpandDimsType(tensor.GetExpandDimsType());
            places.given.push_back(type);
        }
        places.given.resize(total);
        return places;
    }

    ge::AscendString type_;
    ge::AscendString name_;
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
    Builder& Deterministic(int32_t on) { return on == 0 || on == 1 ? Set(deterministic_, on) : *this; }
    Builder& DeterministicLevel(int32_t level) { return level >= 0 && level <= 3 ? Set(level_, level) : *this; }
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
        if (compileInfo_ == nullptr) return Refuse<TilingContext>("a tiling context was given no compile info");
        if (platform_ == nullptr) return Refuse<TilingContext>("a tiling context was given no platform");
        if (inputs_.tensors.size() > inputs_.Total() || outputs_.tensors.size() > outputs_.Total()) {
            return Refuse<TilingContext>("a tiling context was given more tensors than its counts add up to");
        }
        auto holder =
            Hold<TilingContext>(platform_, compileInfo_, static_cast<gert::TilingData*>(data_.get()), deterministic_);
        holder.kept_ = data_;
        holder.context_->workspaceList_ = workspaces_;
        holder.context_->deterministicLevel_ = level_;
        return holder;
    }

private:
    const void* compileInfo_ = nullptr;
    fe::PlatFormInfos* platform_ = nullptr;
    int32_t deterministic_ = 0;
    int32_t level_ = 0;
    ContinuousVector* workspaces_ = nullptr;
    std::shared_ptr<void> data_;
};

class OpTilingParseContextBuilder : public OpContextBuilderBase<OpTilingParseContextBuilder> {
    using Builder = OpTilingParseContextBuilder;

public:
    Builder& InputTensorDesc(size_t index, ge::DataType dtype, ge::Format origin, ge::Format storage,
                             const ExpandDimsType& expansion = {}) {
        return Describe(inputs_, index, dtype, {origin, storage, expansion});
    }
    Builder& OutputTensorDesc(size_t index, ge::DataType dtype, ge::Format origin, ge::Format storage,
                              const ExpandDimsType& expansion = {}) {
        return Describe(outputs_, index, dtype, {origin, storage, expansion});
    }
    Builder& CompiledJson(const char* json) { return Set(json_, std::make_shared<ge::AscendString>(json)); }
    Builder& CompiledInfo(const void* info) { return Set(compileInfo_, const_cast<void*>(info)); }
    Builder& PlatformInfo(const void* info) {
        return Set(platform_, static_cast<fe::PlatFormInfos*>(const_cast<void*>(info)));
    }

    ContextHolder<TilingParseContext> Build() {
        if (json_ == nullptr || compileInfo_ == nullptr || platform_ == nullptr) {
            return Refuse<TilingParseContext>("a tiling-parse context lacks its JSON, compile info or platform");
        }
        auto holder = Hold<TilingParseContext>(platform_, compileInfo_, json_->GetString());
        holder.kept_ = json_;
        return holder;
    }

private:
    std::shared_ptr<ge::AscendString> json_;
    void* compileInfo_ = nullptr;
    fe::PlatFormInfos* platform_ = nullptr;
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
        ranges_.clear();
        for (Range<Tensor>* range : ranges) {
            ranges_.push_back(*range);
            tensors.push_back(range->GetMin());
        }
        return Copy(inputs_, tensors);
    }
    Builder& OutputTensorDesc(size_t index, ge::DataType dtype, ge::Format origin, ge::Format storage,
                              const ExpandDimsType& expansion = {}) {
        return Describe(outputs_, index, dtype, {origin, storage, expansion});
    }
    ContextHolder<InferShapeRangeContext> Build() {
        auto holder = Hold<InferShapeRangeContext>();
        holder.GetContext()->SetInputRanges(ranges_);
        return holder;
    }

private:
    std::vector<TensorRange> ranges_;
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
        return Describe(outputs_, index, ge::DT_MAX, {origin, storage, expansion});
    }
    ContextHolder<InferDataTypeContext> Build() { return Hold<InferDataTypeContext>(); }
};

}  // namespace gert
