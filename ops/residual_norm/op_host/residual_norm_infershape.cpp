#include "register/op_impl_registry.h"

namespace ops {

// Every output has the shape of x.
static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    const gert::Shape* input = context->GetDynamicInputShape(0, 0);
    if (input == nullptr) {
        return ge::GRAPH_FAILED;
    }
    for (size_t index = 0; index < context->GetComputeNodeOutputNum(); ++index) {
        gert::Shape* output = context->GetOutputShape(index);
        if (output != nullptr) {
            *output = *input;
        }
    }
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
    context->SetOutputDataType(0, context->GetDynamicInputDataType(0, 0));
    context->SetOutputDataType(1, context->GetDynamicInputDataType(0, 0));
    return ge::GRAPH_SUCCESS;
}

IMPL_OP_INFERSHAPE(ResidualNorm).InferShape(InferShape).InferDataType(InferDataType);

}  // namespace ops
