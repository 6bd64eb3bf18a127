// The types of an operator's host functions, and the record that holds them.
#pragma once

#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/infer_shape_range_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "exe_graph/runtime/tiling_parse_context.h"
#include "graph/compiler_def.h"
#include "opsbuild_emu/attribute.h"
#include "opsbuild_emu/device.h"
#include "opsbuild_emu/graph_contexts.h"

using UINT32 = uint32_t;
using KernelStatus = uint32_t;
typedef struct rtExceptionInfo aclrtExceptionInfo;

namespace gert {

struct OpImplKernelRegistry {
    using InferShapeKernelFunc = ge::graphStatus (*)(InferShapeContext*);
    using InferShapeRangeKernelFunc = ge::graphStatus (*)(InferShapeRangeContext*);
    using InferDataTypeKernelFunc = ge::graphStatus (*)(InferDataTypeContext*);
    using TilingKernelFunc = ge::graphStatus (*)(TilingContext*);
    using TilingParseFunc = ge::graphStatus (*)(TilingParseContext*);
    using KernelFunc = ge::graphStatus (*)(KernelContext*);
    using GenSimplifiedKeyKernelFunc = ge::graphStatus (*)(TilingContext*, char*);
    using CompileInfoCreatorFunc = void* (*)();
    using CompileInfoDeleterFunc = void (*)(void*);
    using InferFormatFunc = ge::graphStatus (*)(InferFormatContext*);
    using OpExecFunc = ge::graphStatus (*)(OpExecuteContext*);
    using OpExecPrepareFunc = ge::graphStatus (*)(OpExecutePrepareContext*);
    using OpExecLaunchFunc = ge::graphStatus (*)(OpExecuteLaunchContext*);
    using OpCalcParamKernelFunc = ge::graphStatus (*)(ExeResGenerationContext*);
    using OpGenTaskKernelFunc = ge::graphStatus (*)(const ExeResGenerationContext*, std::vector<std::vector<uint8_t>>&);
    using OP_CHECK_FUNC_V2 = ge::graphStatus (*)(const OpCheckContext*, ge::AscendString&);
    using ExceptionDumpFunc = void (*)(aclrtExceptionInfo*, void*);

    // What a registry tells of an operator.
    struct OpImplFunctionsV2 {
        InferShapeKernelFunc infer_shape = nullptr;
        InferShapeRangeKernelFunc infer_shape_range = nullptr;
        InferDataTypeKernelFunc infer_datatype = nullptr;
        TilingKernelFunc tiling = nullptr;
        KernelFunc tiling_parse = nullptr;
        CompileInfoCreatorFunc compile_info_creator = nullptr;
        CompileInfoDeleterFunc compile_info_deleter = nullptr;
        size_t max_tiling_data_size = 0;
    };
    using OpImplFunctions = OpImplFunctionsV2;
};

}  // namespace gert

namespace opsbuild {
namespace emu {

struct HostFunctions {
    gert::OpImplKernelRegistry::InferShapeKernelFunc inferShape = nullptr;
    gert::OpImplKernelRegistry::InferShapeRangeKernelFunc inferShapeRange = nullptr;
    gert::OpImplKernelRegistry::InferDataTypeKernelFunc inferDataType = nullptr;
    gert::OpImplKernelRegistry::TilingKernelFunc tiling = nullptr;
    gert::OpImplKernelRegistry::TilingParseFunc tilingParse = nullptr;
    gert::OpImplKernelRegistry::KernelFunc untypedTilingParse = nullptr;
    gert::OpImplKernelRegistry::CompileInfoCreatorFunc newCompileInfo = nullptr;
    gert::OpImplKernelRegistry::CompileInfoDeleterFunc deleteCompileInfo = nullptr;
    size_t maxTilingBytes = 0;
    std::vector<Attribute> privateAttrs;
    std::vector<int32_t> dataDependencies;  // The inputs whose values these functions read.
};

// The record of this type in the vendor whose library is being loaded, or else in the process itself.
OPSBUILD_EMU_API HostFunctions* RegisterHostFunctions(const char* type, int abiVersion);

}  // namespace emu
}  // namespace opsbuild
