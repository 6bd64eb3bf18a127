// Registration of an operator's tiling, shape and dtype functions:
//
//     IMPL_OP_OPTILING(Scale).Tiling(ScaleTiling).TilingParse<ScaleInfo>(ParseScale);
//     IMPL_OP_INFERSHAPE(Scale).InferShape(ScaleShape);
#pragma once

// Operators count on this header for the standard ones.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "graph/ascend_string.h"
#include "register/op_impl_kernel_registry.h"

namespace gert {

enum TilingPlacement { TILING_ON_HOST = 0, TILING_ON_AICPU = 1 };

// Each call takes effect at once. Several registrations of one type add up, and a null function is ignored.
class OpImplRegisterV2 : public OpImplKernelRegistry {
public:
    explicit OpImplRegisterV2(const char* type)
        : functions_(opsbuild::emu::RegisterHostFunctions(type, opsbuild::emu::kAbiVersion)) {}

    OpImplRegisterV2& InferShape(InferShapeKernelFunc function) { return Set(functions_->inferShape, function); }
    OpImplRegisterV2& InferShapeRange(InferShapeRangeKernelFunc function) {
        return Set(functions_->inferShapeRange, function);
    }
    OpImplRegisterV2& InferDataType(InferDataTypeKernelFunc function) {
        return Set(functions_->inferDataType, function);
    }
    OpImplRegisterV2& InferOutDataTypeSameWithFirstInput() { return InferDataType(FollowFirstInput); }
    OpImplRegisterV2& Tiling(TilingKernelFunc function, size_t maxTilingBytes = 2048) {
        functions_->maxTilingBytes = std::max(functions_->maxTilingBytes, maxTilingBytes);
        return Set(functions_->tiling, function);
    }

    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(TilingParseFunc function) {
        functions_->newCompileInfo = []() -> void* { return new CompileInfo(); };
        functions_->deleteCompileInfo = [](void* info) { delete static_cast<CompileInfo*>(info); };
        return Set(functions_->tilingParse, function);
    }
    template <typename CompileInfo>
    OpImplRegisterV2& TilingParse(KernelFunc function) {
        TilingParse<CompileInfo>(TilingParseFunc());
        return Set(functions_->untypedTilingParse, function);
    }

    // Attributes that the OpDef does not declare. They follow those that it does.
    OpImplRegisterV2& PrivateAttr(const char*) { return Private({}); }
    OpImplRegisterV2& PrivateAttr(const char*, int64_t value) { return Private(opsbuild::emu::Attribute::Int(value)); }
    OpImplRegisterV2& PrivateAttr(const char*, float value) { return Private(opsbuild::emu::Attribute::Float(value)); }
    OpImplRegisterV2& PrivateAttr(const char*, bool value) { return Private(opsbuild::emu::Attribute::Bool(value)); }
    OpImplRegisterV2& PrivateAttr(const char*, const char* value) {
        return Private(opsbuild::emu::Attribute::String(value));
    }
    OpImplRegisterV2& PrivateAttr(const char*, const std::vector<int64_t>& values) {
        return Private(opsbuild::emu::Attribute::Ints(values.data(), values.size()));
    }
    OpImplRegisterV2& PrivateAttr(const char*, const std::vector<float>& values) {
        return Private(opsbuild::emu::Attribute::Floats(values.data(), values.size()));
    }

    // A graph, or a launch by OpDef, brings these inputs to the host. As on CANN, an aclnn function does not.
    OpImplRegisterV2& InputsDataDependency(std::initializer_list<int32_t> inputs) {
        functions_->dataDependencies.insert(functions_->dataDependencies.end(), inputs);
        return *this;
    }
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs) {
        return InputsDataDependency(inputs);
    }
    OpImplRegisterV2& TilingInputsDataDependency(std::initializer_list<int32_t> inputs,
                                                 std::initializer_list<TilingPlacement>) {
        return InputsDataDependency(inputs);
    }
    OpImplRegisterV2& HostInputs(std::initializer_list<int32_t>) { return *this; }
    OpImplRegisterV2& OutputShapeDependOnCompute(std::initializer_list<int32_t>) { return *this; }
    OpImplRegisterV2& NullableOutputs(std::initializer_list<int32_t>) { return *this; }
    // The key names a compiled binary. The emulator finds kernels by their dtypes.
    OpImplRegisterV2& GenSimplifiedKey(GenSimplifiedKeyKernelFunc) { return *this; }

    // With these CANN's graph compiler chooses formats and implementations. The emulator keeps the formats that it is
    // given, and launches the kernel.
    OpImplRegisterV2& InferFormat(InferFormatFunc) { return *this; }
    OpImplRegisterV2& CheckSupport(OP_CHECK_FUNC_V2) { return *this; }
    OpImplRegisterV2& OpSelectFormat(OP_CHECK_FUNC_V2) { return *this; }
    OpImplRegisterV2& OpExecuteFunc(OpExecFunc) { return *this; }
    OpImplRegisterV2& Op2StageExecuteFuncs(OpExecPrepareFunc, OpExecLaunchFunc) { return *this; }
    OpImplRegisterV2& CalcOpParam(OpCalcParamKernelFunc) { return *this; }
    OpImplRegisterV2& GenerateTask(OpGenTaskKernelFunc) { return *this; }
    OpImplRegisterV2& ExceptionDumpParseFunc(ExceptionDumpFunc) { return *this; }

private:
    static ge::graphStatus FollowFirstInput(InferDataTypeContext* context) {
        for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
            context->SetOutputDataType(index, context->GetInputDataType(0));
        }
        return ge::GRAPH_SUCCESS;
    }
    template <typename Function>
    OpImplRegisterV2& Set(Function& field, Function function) {
        if (function != nullptr) field = function;
        return *this;
    }
    OpImplRegisterV2& Private(const opsbuild::emu::Attribute& attribute) {
        functions_->privateAttrs.push_back(attribute);
        return *this;
    }

    opsbuild::emu::HostFunctions* functions_;
};

}  // namespace gert

#define OPSBUILD_IMPL_OP_NUMBERED(type, number) \
    static gert::OpImplRegisterV2 opsbuildImplOf##type##number __attribute__((unused)) = gert::OpImplRegisterV2(#type)
#define OPSBUILD_IMPL_OP(type, number) OPSBUILD_IMPL_OP_NUMBERED(type, number)
#define IMPL_OP(type) OPSBUILD_IMPL_OP(type, __COUNTER__)
#define IMPL_OP_INFERSHAPE(type) IMPL_OP(type)
#define IMPL_OP_OPTILING(type) IMPL_OP(type)
#define IMPL_OP_CT(type) IMPL_OP(type)
