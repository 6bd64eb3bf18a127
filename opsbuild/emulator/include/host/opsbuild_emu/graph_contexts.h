// The contexts of functions that only CANN's graph compiler calls. Such functions compile and register, beside the
// tiling and shape functions that the emulator runs.
#pragma once

#include "exe_graph/runtime/extended_kernel_context.h"
#include "ge/ge_allocator.h"

namespace opsbuild {
namespace emu {

class TensorsContext : public gert::ExtendedKernelContext {
public:
    using ExtendedKernelContext::ExtendedKernelContext;

    const gert::Tensor* GetInputTensor(size_t index) const { return Input(index); }
    OPSBUILD_INPUT_GETTERS(const gert::Tensor*, Tensor)
    const gert::Tensor* GetOutputTensor(size_t index) const { return Output(index); }
    const gert::Tensor* GetDynamicOutputTensor(size_t irIndex, size_t item) const {
        return Output(OutputIndex(irIndex, item));
    }
    const gert::Tensor* GetRequiredOutputTensor(size_t irIndex) const { return GetDynamicOutputTensor(irIndex, 0); }
};

}  // namespace emu
}  // namespace opsbuild

#define OPSBUILD_OF_ENGINE(Result, Name) OPSBUILD_REFUSED_MEMBER(Result, Name, "it needs CANN's graph engine")

namespace gert {

using rtStream = void*;

class OpExecuteContext : public opsbuild::emu::TensorsContext {
public:
    OPSBUILD_OF_ENGINE(rtStream, GetStream)
    OPSBUILD_OF_ENGINE(void*, GetOpExecuteFunc)
    OPSBUILD_OF_ENGINE(void*, MallocWorkspace)
    OPSBUILD_OF_ENGINE(void, FreeWorkspace)
    OPSBUILD_OF_ENGINE(bool, GetDeterministic)
    OPSBUILD_OF_ENGINE(const char*, GetAllowHf32)
    OPSBUILD_OF_ENGINE(int32_t, GetPrecisionMode)
};

class OpExecutePrepareContext : public opsbuild::emu::TensorsContext {
public:
    OPSBUILD_OF_ENGINE(bool, GetDeterministic)
    OPSBUILD_OF_ENGINE(const char*, GetAllowHf32)
    OPSBUILD_OF_ENGINE(int32_t, GetPrecisionMode)
    OPSBUILD_OF_ENGINE(ge::graphStatus, SetOpApiParams)
    OPSBUILD_OF_ENGINE(ge::graphStatus, SetOpApiParamsWithDefaultDeleter)
    ge::graphStatus SetWorkspaceSizes(const std::vector<uint64_t>&) { return SetOpApiParams(); }
};

class OpExecuteLaunchContext : public opsbuild::emu::TensorsContext {
public:
    OPSBUILD_OF_ENGINE(rtStream, GetStream)
    OPSBUILD_OF_ENGINE(void*, GetOpApiParams)
    OPSBUILD_OF_ENGINE(const TypedContinuousVector<size_t>*, GetWorkspaceSizes)
    OPSBUILD_OF_ENGINE(const TypedContinuousVector<TensorData*>*, GetWorkspaceAddrs)
};

class InferFormatContext : public opsbuild::emu::TensorsContext {
public:
    const Shape* GetInputShape(size_t index) const { return Input(index) ? &Input(index)->GetOriginShape() : nullptr; }
    OPSBUILD_INPUT_GETTERS(const Shape*, Shape)
    StorageFormat* GetInputFormat(size_t index) const { return FormatOf(Input(index)); }
    OPSBUILD_INPUT_GETTERS(StorageFormat*, Format)
    StorageFormat* GetOutputFormat(size_t index) const { return FormatOf(Output(index)); }
    StorageFormat* GetDynamicOutputFormat(size_t irIndex, size_t item) const {
        return GetOutputFormat(OutputIndex(irIndex, item));
    }
    StorageFormat* GetRequiredOutputFormat(size_t irIndex) const { return GetDynamicOutputFormat(irIndex, 0); }

private:
    static StorageFormat* FormatOf(Tensor* tensor) { return tensor ? &tensor->MutableFormat() : nullptr; }
};

class OpCheckContext : public ExtendedKernelContext {
public:
    const StorageShape* GetInputShape(size_t index) const { return Input(index) ? &Input(index)->GetShape() : nullptr; }
    const StorageShape* GetOutputShape(size_t index) const {
        return Output(index) ? &Output(index)->GetShape() : nullptr;
    }
    OPSBUILD_OF_ENGINE(bool, IsConstInput)
};

enum class ExecuteMode { kStaticOffloadExecute, kDynamicExecute, kEnd };
enum class SyncResType { SYNC_RES_EVENT, SYNC_RES_NOTIFY, END };

struct StreamInfo {
    ge::AscendString name, reuse_key;
    std::vector<int64_t> depend_value_input_indices;
    bool required = true, is_valid = false;
    int64_t stream_id = -1;
};

struct SyncResInfo {
    SyncResType type;
    ge::AscendString name, reuse_key;
    bool required = true, is_valid = false;
    int32_t sync_res_id = -1;
};

class ExeResGenerationContext : public OpCheckContext {
public:
    OPSBUILD_OF_ENGINE(ExecuteMode, GetExecuteMode)
    OPSBUILD_OF_ENGINE(int64_t, GetOpId)
    OPSBUILD_OF_ENGINE(int64_t, GetStreamId)
    OPSBUILD_OF_ENGINE(std::vector<StreamInfo>, GetAttachedStreamInfos)
    OPSBUILD_OF_ENGINE(ge::graphStatus, SetAttachedStreamInfos)
    OPSBUILD_OF_ENGINE(std::vector<SyncResInfo>, GetSyncResInfos)
    OPSBUILD_OF_ENGINE(ge::graphStatus, SetSyncResInfos)
    OPSBUILD_OF_ENGINE(std::vector<int64_t>, GetWorkspaceBytes)
    OPSBUILD_OF_ENGINE(void, SetWorkspaceBytes)
    OPSBUILD_OF_ENGINE(ge::graphStatus, SetListStr)
    OPSBUILD_OF_ENGINE(bool, GetStrAttrVal)
    OPSBUILD_OF_ENGINE(bool, SetStrAttrVal)
    OPSBUILD_OF_ENGINE(bool, GetIntAttrVal)
    OPSBUILD_OF_ENGINE(bool, SetIntAttrVal)
};

}  // namespace gert

#undef OPSBUILD_OF_ENGINE
