// An operator's definition: its parameters, and how each kind of core runs it.
#pragma once

#include <iostream>
#include <vector>

#include "graph/operator_reg.h"
#include "register/op_impl_registry.h"
#include "register/op_param_def.h"

#define FUNC_CHECK_SUPPORTED "check_supported"
#define FUNC_OP_SELECT_FORMAT "op_select_format"
#define FUNC_GET_OP_SUPPORT_INFO "get_op_support_info"
#define FUNC_GET_SPECIFIC_INFO "get_op_specific_info"

namespace optiling {

using OP_CHECK_FUNC = ge::graphStatus (*)(const ge::Operator& op, ge::AscendString& result);
using PARAM_GENERALIZE_FUNC = ge::graphStatus (*)(const ge::Operator& op, const ge::AscendString& config,
                                                  ge::AscendString& result);

// Hands a function to CANN's graph compiler. See OpAICoreDef::SetCheckSupport.
struct OpCheckFuncHelper {
    OpCheckFuncHelper(const ge::AscendString&, const ge::AscendString&, OP_CHECK_FUNC) {}
    OpCheckFuncHelper(const ge::AscendString&, PARAM_GENERALIZE_FUNC) {}
};

}  // namespace optiling

namespace opsbuild {
namespace emu {

// Named parts of a definition. References to them stay valid as more are added.
template <typename Part>
class OPSBUILD_EMU_API NamedParts {
public:
    NamedParts() = default;
    NamedParts(const NamedParts& other);
    NamedParts& operator=(const NamedParts& other);
    ~NamedParts();

    Part& FindOrAdd(const char* name);
    void AppendTo(Declaration& parent, const char* group) const;
    const std::vector<Part*>& All() const { return parts_; }

private:
    std::vector<Part*> parts_;
};

}  // namespace emu
}  // namespace opsbuild

namespace ops {

enum class FormatCheckOption : uint32_t { DEFAULT = 0, STRICT = 1, MAX };
enum class CommentSection : uint32_t { CATEGORY, BRIEF, CONSTRAINTS, RESTRICTIONS, SEE, THIRDPARTYFWKCOMPAT };
enum HcclServerType : uint32_t { AICPU = 0, AICORE = 1, CCU = 2, MAX };

class OPSBUILD_EMU_API OpAICoreConfig {
public:
    OpAICoreConfig();
    OpAICoreConfig(const char* soc);

    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);
    OpAICoreConfig& DynamicCompileStaticFlag(bool flag);
    OpAICoreConfig& DynamicFormatFlag(bool flag);
    OpAICoreConfig& DynamicRankSupportFlag(bool flag);
    OpAICoreConfig& DynamicShapeSupportFlag(bool flag);
    OpAICoreConfig& NeedCheckSupportFlag(bool flag);
    OpAICoreConfig& PrecisionReduceFlag(bool flag);
    OpAICoreConfig& ExtendCfgInfo(const char* key, const char* value);

    opsbuild::emu::Declaration Declared() const;

private:
    opsbuild::emu::NamedParts<OpParamDef> inputs_;
    opsbuild::emu::NamedParts<OpParamDef> outputs_;
    opsbuild::emu::Declaration settings_;
};

class OPSBUILD_EMU_API OpAICoreDef {
public:
    OpAICoreDef& SetTiling(gert::OpImplRegisterV2::TilingKernelFunc function);
    // CANN's graph compiler calls these five to choose among implementations. The aclnn path never does.
    OpAICoreDef& SetCheckSupport(optiling::OP_CHECK_FUNC function);
    OpAICoreDef& SetOpSelectFormat(optiling::OP_CHECK_FUNC function);
    OpAICoreDef& SetOpSupportInfo(optiling::OP_CHECK_FUNC function);
    OpAICoreDef& SetOpSpecInfo(optiling::OP_CHECK_FUNC function);
    OpAICoreDef& SetParamGeneralize(optiling::PARAM_GENERALIZE_FUNC function);
    OpAICoreDef& LaunchWithZeroEleOutputTensors(bool flag);
    OpAICoreDef& AddConfig(const char* soc);
    OpAICoreDef& AddConfig(const char* soc, const OpAICoreConfig& config);

    gert::OpImplRegisterV2::TilingKernelFunc& GetTiling() { return tiling_; }
    optiling::OP_CHECK_FUNC& GetCheckSupport() { return checkSupport_; }
    optiling::OP_CHECK_FUNC& GetOpSelectFormat() { return selectFormat_; }
    optiling::OP_CHECK_FUNC& GetOpSupportInfo() { return supportInfo_; }
    optiling::OP_CHECK_FUNC& GetOpSpecInfo() { return specInfo_; }
    optiling::PARAM_GENERALIZE_FUNC& GetParamGeneralize() { return generalize_; }
    const opsbuild::emu::Declaration& Declared() const { return declared_; }

private:
    gert::OpImplRegisterV2::TilingKernelFunc tiling_ = nullptr;
    optiling::OP_CHECK_FUNC checkSupport_ = nullptr;
    optiling::OP_CHECK_FUNC selectFormat_ = nullptr;
    optiling::OP_CHECK_FUNC supportInfo_ = nullptr;
    optiling::OP_CHECK_FUNC specInfo_ = nullptr;
    optiling::PARAM_GENERALIZE_FUNC generalize_ = nullptr;
    opsbuild::emu::Declaration declared_;
};

class OPSBUILD_EMU_API OpAICPUDef {
public:
    OpAICPUDef& Engine(const char* value);
    OpAICPUDef& FlagPartial(bool flag);
    OpAICPUDef& ComputeCost(const char* value);
    OpAICPUDef& FlagAsync(bool flag);
    OpAICPUDef& OpKernelLib(const char* value);
    OpAICPUDef& OpkernelLib(const char* value) { return OpKernelLib(value); }
    OpAICPUDef& KernelSo(const char* value);
    OpAICPUDef& FunctionName(const char* value);
    OpAICPUDef& UserDefined(bool flag);
    OpAICPUDef& ExtendCfgInfo(const char* key, const char* value);

    const opsbuild::emu::Declaration& Declared() const { return settings_; }

private:
    opsbuild::emu::Declaration settings_;
};

using OpHostCPUDef = OpAICPUDef;

class OPSBUILD_EMU_API OpMC2Def {
public:
    OpMC2Def& HcclGroup(const char* attribute);
    OpMC2Def& HcclGroup(std::vector<const char*> attributes);
    void HcclServerType(enum HcclServerType type, const char* soc = nullptr);

    const opsbuild::emu::Declaration& Declared() const { return declared_; }

private:
    opsbuild::emu::Declaration declared_;
};

class OPSBUILD_EMU_API OpDef {
public:
    explicit OpDef(const char* type);
    OpDef(const OpDef& other);
    OpDef& operator=(const OpDef& other);
    ~OpDef();

    OpParamDef& Input(const char* name);
    OpParamDef& Output(const char* name);
    OpAttrDef& Attr(const char* name);
    OpDef& Comment(CommentSection section, const char* comment);
    OpDef& SetInferShape(gert::OpImplRegisterV2::InferShapeKernelFunc function);
    OpDef& SetInferShapeRange(gert::OpImplRegisterV2::InferShapeRangeKernelFunc function);
    OpDef& SetInferDataType(gert::OpImplRegisterV2::InferDataTypeKernelFunc function);
    OpDef& FormatMatchMode(FormatCheckOption option);
    OpDef& EnableFallBack();
    OpAICoreDef& AICore();
    OpAICPUDef& AICPU();
    OpHostCPUDef& HostCPU();
    OpMC2Def& MC2();

    ge::AscendString& GetOpType() { return type_; }
    gert::OpImplRegisterV2::InferShapeKernelFunc& GetInferShape() { return inferShape_; }
    gert::OpImplRegisterV2::InferShapeRangeKernelFunc& GetInferShapeRange() { return inferShapeRange_; }
    gert::OpImplRegisterV2::InferDataTypeKernelFunc& GetInferDataType() { return inferDataType_; }
    // The input whose shape, or dtype, each output follows, or -1.
    std::vector<int> FollowedInputs(FollowType aspect) const;
    opsbuild::emu::Declaration Declared() const;

private:
    ge::AscendString type_;
    opsbuild::emu::NamedParts<OpParamDef> inputs_;
    opsbuild::emu::NamedParts<OpParamDef> outputs_;
    opsbuild::emu::NamedParts<OpAttrDef> attrs_;
    OpAICoreDef aiCore_;
    OpAICPUDef aiCpu_;
    OpHostCPUDef hostCpu_;
    OpMC2Def mc2_;
    gert::OpImplRegisterV2::InferShapeKernelFunc inferShape_ = nullptr;
    gert::OpImplRegisterV2::InferShapeRangeKernelFunc inferShapeRange_ = nullptr;
    gert::OpImplRegisterV2::InferDataTypeKernelFunc inferDataType_ = nullptr;
    opsbuild::emu::Declaration declared_;
};

}  // namespace ops
