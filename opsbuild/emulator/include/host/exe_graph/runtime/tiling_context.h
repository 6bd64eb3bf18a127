// What a tiling function reads, and where it leaves the tiling data, key, block count and workspace size.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
#include "exe_graph/runtime/tiling_data.h"
#include "graph/error_codes.h"

namespace fe {
class PlatFormInfos;
}

namespace gert {

struct Dim3 {
    Dim3(uint32_t alongX, uint32_t alongY = 1, uint32_t alongZ = 1) : x(alongX), y(alongY), z(alongZ) {}
    uint32_t x, y, z;
};

class TilingContext : public ExtendedKernelContext {
public:
    TilingContext(opsbuild::emu::Node& node, fe::PlatFormInfos* platform, const void* compileInfo, TilingData* data,
                  int32_t deterministic)
        : ExtendedKernelContext(node),
          platform_(platform),
          compileInfo_(compileInfo),
          data_(data),
          deterministic_(deterministic),
          deterministicLevel_(deterministic) {}

    const Tensor* GetInputTensor(size_t index) const { return Input(index); }
    OPSBUILD_INPUT_GETTERS(const Tensor*, Tensor)
    const StorageShape* GetInputShape(size_t index) const { return ShapeOf(Input(index)); }
    OPSBUILD_INPUT_GETTERS(const StorageShape*, Shape)
    const StorageShape* GetOutputShape(size_t index) const { return ShapeOf(Output(index)); }

    const Stride* GetInputStride(size_t index) const { return StrideOf(Input(index)); }
    OPSBUILD_INPUT_GETTERS(const Stride*, Stride)
    const Stride* GetOutputStride(size_t index) const { return StrideOf(Output(index)); }
    int64_t GetInputOffset(size_t index) const { return OffsetOf(Input(index)); }
    OPSBUILD_INPUT_GETTERS(int64_t, Offset)
    int64_t GetOutputOffset(size_t index) const { return OffsetOf(Output(index)); }
    bool InputIsView(size_t index) const { return IsView(Input(index)); }
    bool DynamicInputIsView(size_t irIndex, size_t item) const { return InputIsView(InputIndex(irIndex, item)); }
    bool OptionalInputIsView(size_t irIndex) const { return DynamicInputIsView(irIndex, 0); }
    bool RequiredInputIsView(size_t irIndex) const { return DynamicInputIsView(irIndex, 0); }
    bool OutputIsView(size_t index) const { return IsView(Output(index)); }

    fe::PlatFormInfos* GetPlatformInfo() const { return platform_; }
    const void* GetCompileInfo() const { return compileInfo_; }
    template <typename T>
    const T* GetCompileInfo() const {
        return static_cast<const T*>(compileInfo_);
    }
    int32_t GetDeterministic() const { return deterministic_; }
    int32_t GetDeterministicLevel() const { return deterministicLevel_; }

    TilingData* GetRawTilingData() { return data_; }
    template <typename T>
    T* GetTilingData() {
        if (data_ == nullptr || data_->GetCapacity() < sizeof(T)) return nullptr;
        data_->SetDataSize(sizeof(T));
        return static_cast<T*>(data_->GetData());
    }
    size_t* GetWorkspaceSizes(size_t count) {
        if (workspaceList_ != nullptr) {
            const bool fits = workspaceList_->SetSize(count) == ge::GRAPH_SUCCESS;
            return fits ? static_cast<size_t*>(workspaceList_->MutableData()) : nullptr;
        }
        if (count > sizeof(workspaces_) / sizeof(size_t)) return nullptr;
        workspaceCount_ = count;
        return workspaces_;
    }
    size_t GetWorkspaceNum() const { return workspaceList_ != nullptr ? workspaceList_->GetSize() : workspaceCount_; }

    ge::graphStatus SetTilingKey(uint64_t key) { return Set(key_, key); }
    uint64_t GetTilingKey() const { return key_; }
    ge::graphStatus SetBlockDim(uint32_t blocks) { return Set(blocks_, blocks); }
    uint32_t GetBlockDim() const { return blocks_; }
    ge::graphStatus SetSimdNumBlocks(uint32_t blocks) { return SetBlockDim(blocks); }
    uint32_t GetSimdNumBlocks() const { return blocks_; }

    // These steer the device's scheduler and memory planner, and change no result.
    ge::graphStatus SetScheduleMode(uint32_t mode) { return Set(scheduleMode_, mode); }
    uint32_t GetScheduleMode() const { return scheduleMode_; }
    ge::graphStatus SetAicpuBlockDim(uint32_t blocks) { return Set(aicpuBlocks_, blocks); }
    uint32_t GetAicpuBlockDim() const { return aicpuBlocks_; }
    ge::graphStatus SetAicpuNumBlocks(uint32_t blocks) { return SetAicpuBlockDim(blocks); }
    uint32_t GetAicpuNumBlocks() const { return aicpuBlocks_; }
    ge::graphStatus SetTilingCond(int32_t condition) { return Set(condition_, condition); }
    int32_t GetTilingCond() const { return condition_; }
    ge::graphStatus SetLocalMemorySize(uint32_t bytes) { return Set(localBytes_, bytes); }
    uint32_t GetLocalMemorySize() const { return localBytes_; }
    ge::graphStatus SetDynUBufSize(uint32_t bytes) { return SetLocalMemorySize(bytes); }
    uint32_t GetDynUBufSize() const { return localBytes_; }
    // The outputs that are cleared are those with an InitValue.
    ge::graphStatus SetNeedAtomic(bool needed) { return Set(atomic_, needed); }
    bool NeedAtomic() const { return atomic_; }

    OPSBUILD_REFUSED_MEMBER(ge::graphStatus, SetSimtBlockDim, "start threads with asc_vf_call instead")
    OPSBUILD_REFUSED_MEMBER(ge::graphStatus, SetSimtGridDim, "start threads with asc_vf_call instead")
    OPSBUILD_REFUSED_MEMBER(const Dim3*, GetSimtBlockDim, "start threads with asc_vf_call instead")
    OPSBUILD_REFUSED_MEMBER(const Dim3*, GetSimtGridDim, "start threads with asc_vf_call instead")

private:
    friend class OpTilingContextBuilder;

    template <typename T>
    static ge::graphStatus Set(T& field, T value) {
        field = value;
        return ge::GRAPH_SUCCESS;
    }
    static const StorageShape* ShapeOf(const Tensor* tensor) { return tensor ? &tensor->GetShape() : nullptr; }
    static bool IsView(const Tensor* tensor) { return tensor && tensor->GetStride().GetDimNum() != 0; }
    static const Stride* StrideOf(const Tensor* tensor) { return tensor ? &tensor->GetStride() : nullptr; }
    static int64_t OffsetOf(const Tensor* tensor) { return tensor ? tensor->GetOffset() : -1; }

    fe::PlatFormInfos* platform_;
    const void* compileInfo_;
    TilingData* data_;
    int32_t deterministic_;
    int32_t deterministicLevel_;
    uint64_t key_ = 0;
    uint32_t blocks_ = 0;
    uint32_t scheduleMode_ = 0;
    uint32_t aicpuBlocks_ = 0;
    uint32_t localBytes_ = 0;
    int32_t condition_ = 0;
    bool atomic_ = false;
    size_t workspaceCount_ = 0;
    size_t workspaces_[16] = {};
    ContinuousVector* workspaceList_ = nullptr;  // Where a builder's caller wants the sizes instead.
};

}  // namespace gert
