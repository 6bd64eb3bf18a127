// OP_ADD: hands a definition to the code generator, or its functions to the tiling and shape registry.
#pragma once

#include "register/op_config_registry.h"
#include "register/op_def.h"

namespace opsbuild {
namespace emu {

using DefinitionMaker = ops::OpDef (*)();

OPSBUILD_EMU_API int AddDefinition(DefinitionMaker make);
OPSBUILD_EMU_API void WriteDefinitions(FILE* file);

OPSBUILD_EMU_API ge::graphStatus FollowShapes(const ops::OpDef& definition, gert::InferShapeContext* context);
OPSBUILD_EMU_API ge::graphStatus FollowDataTypes(const ops::OpDef& definition, gert::InferDataTypeContext* context);
OPSBUILD_EMU_API bool OutputsFollow(const ops::OpDef& definition, ops::FollowType aspect);

// Inline, so that the registry sees the operator's own library as the one that registers.
template <DefinitionMaker make>
static inline int AddFunctions(bool tiling) {
    ops::OpDef definition = make();
    gert::OpImplRegisterV2 functions(definition.GetOpType().GetString());
    if (tiling && definition.AICore().GetTiling() != nullptr) functions.Tiling(definition.AICore().GetTiling());
    if (definition.GetInferShape() != nullptr) {
        functions.InferShape(definition.GetInferShape());
    } else if (OutputsFollow(definition, ops::FollowType::SHAPE)) {
        functions.InferShape(+[](gert::InferShapeContext* context) { return FollowShapes(make(), context); });
    }
    if (definition.GetInferDataType() != nullptr) {
        functions.InferDataType(definition.GetInferDataType());
    } else if (OutputsFollow(definition, ops::FollowType::DTYPE)) {
        functions.InferDataType(+[](gert::InferDataTypeContext* context) { return FollowDataTypes(make(), context); });
    }
    if (definition.GetInferShapeRange() != nullptr) functions.InferShapeRange(definition.GetInferShapeRange());
    static_cast<void>(gert::OpImplRegisterV2(functions));
    return 0;
}

}  // namespace emu
}  // namespace opsbuild

#if defined(OP_TILING_LIB)
#define OPSBUILD_ADD_OPERATOR(make) ::opsbuild::emu::AddFunctions<make>(true)
#elif defined(OP_PROTO_LIB)
#define OPSBUILD_ADD_OPERATOR(make) ::opsbuild::emu::AddFunctions<make>(false)
#else
#define OPSBUILD_ADD_OPERATOR(make) ::opsbuild::emu::AddDefinition(make)
#endif

#define OP_ADD(opType, ...)                                                \
    static ::ops::OpDef OpsbuildMake##opType() { return opType(#opType); } \
    static const int opsbuildAdded##opType __attribute__((unused)) = OPSBUILD_ADD_OPERATOR(OpsbuildMake##opType)
