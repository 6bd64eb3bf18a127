// Operators of a graph that launch their own kernels. The interfaces for compiling and for offline models are absent.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "exe_graph/runtime/eager_op_execution_context.h"
#include "exe_graph/runtime/infer_datatype_context.h"
#include "exe_graph/runtime/infer_shape_context.h"
#include "graph/ascend_string.h"

namespace ge {

class OPSBUILD_EMU_API BaseCustomOp {
public:
    virtual ~BaseCustomOp() = default;
};

class OPSBUILD_EMU_API EagerExecuteOp : public virtual BaseCustomOp {
public:
    virtual graphStatus Execute(gert::EagerOpExecutionContext* context) = 0;
};

class OPSBUILD_EMU_API ShapeInferOp : public virtual BaseCustomOp {
public:
    virtual graphStatus InferShape(gert::InferShapeContext* context) = 0;
    virtual graphStatus InferDataType(gert::InferDataTypeContext* context) = 0;
};

using BaseOpCreator = std::function<std::unique_ptr<BaseCustomOp>()>;

class OPSBUILD_EMU_API CustomOpCreatorRegister {
public:
    CustomOpCreatorRegister(const AscendString& type, const BaseOpCreator& create);
};

}  // namespace ge

#define REG_AUTO_MAPPING_OP(Type)                                  \
    static const ::ge::CustomOpCreatorRegister opsbuildMaps##Type( \
        #Type, [] { return std::unique_ptr<::ge::BaseCustomOp>(new Type()); })
