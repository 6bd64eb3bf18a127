// The shape function of an operator whose inputs broadcast as NumPy's do.
#pragma once

#include "exe_graph/runtime/infer_shape_context.h"
#include "op_common/log/log.h"
#include "util/shape_util.h"

namespace Ops {
namespace Base {

inline bool BroadcastShape(const gert::Shape* left, const gert::Shape* right, gert::Shape* result) {
    if (left == nullptr || right == nullptr || result == nullptr) return false;
    if (IsUnknownRank(*left) || IsUnknownRank(*right)) {
        SetUnknownRank(*result);
        return true;
    }
    const bool leftIsLonger = left->GetDimNum() >= right->GetDimNum();
    gert::Shape merged = leftIsLonger ? *left : *right;
    const gert::Shape& shorter = leftIsLonger ? *right : *left;
    for (size_t axis = 0; axis < shorter.GetDimNum(); ++axis) {
        int64_t& dim = merged[merged.GetDimNum() - shorter.GetDimNum() + axis];
        const int64_t other = shorter[axis];
        if (other == 1 || other == dim) continue;
        if (dim == 1 || dim == ge::UNKNOWN_DIM) {
            dim = other;
        } else if (other != ge::UNKNOWN_DIM) {
            D_OP_LOGE("BroadcastShape", "%s and %s do not broadcast", ToString(*left).c_str(),
                      ToString(*right).c_str());
            *result = *left;  // As CANN's leaves it.
            return false;
        }
    }
    *result = merged;
    return true;
}

inline bool BroadcastShape(const std::vector<const gert::Shape*>& shapes, gert::Shape* result) {
    gert::Shape merged;
    for (const gert::Shape* shape : shapes) {
        if (!BroadcastShape(&merged, shape, &merged)) return false;
    }
    return !shapes.empty() && BroadcastShape(&merged, &merged, result);
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context, size_t inputs) {
    if (context == nullptr) return ge::GRAPH_FAILED;
    std::vector<const gert::Shape*> shapes;
    for (size_t index = 0; index < inputs; ++index) shapes.push_back(context->GetInputShape(index));
    return BroadcastShape(shapes, context->GetOutputShape(0)) ? ge::GRAPH_SUCCESS : ge::GRAPH_FAILED;
}

inline ge::graphStatus InferShape4Broadcast(gert::InferShapeContext* context) {
    return InferShape4Broadcast(context, 2);
}

}  // namespace Base
}  // namespace Ops
