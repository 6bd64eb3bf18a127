#include "register/op_impl_registry.h"

namespace ops {

static ge::graphStatus InferShape(gert::InferShapeContext* context) {
    *context->GetOutputShape(0) = gert::Shape({*context->GetAttrs()->GetAttrPointer<int64_t>(0)});
    return ge::GRAPH_SUCCESS;
}

static ge::graphStatus InferDataType(gert::InferDataTypeContext* context) {
    return context->SetOutputDataType(0, ge::DT_INT32);
}

IMPL_OP_INFERSHAPE(ValueHistogram).InferShape(InferShape).InferDataType(InferDataType);

}  // namespace ops
