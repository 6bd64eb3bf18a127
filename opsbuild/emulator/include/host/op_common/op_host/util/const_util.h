// The values of integer inputs that a tiling or shape function depends on.
#pragma once

#include "exe_graph/runtime/infer_shape_context.h"
#include "exe_graph/runtime/tiling_context.h"
#include "op_common/log/log.h"

namespace opsbuild {
namespace emu {

// False if the tensor has no values on the host, or they are not 32- or 64-bit integers.
inline bool ReadInteger(const gert::Tensor* tensor, int64_t index, int64_t& value) {
    if (tensor == nullptr || tensor->GetAddr() == nullptr) return false;
    // A constant may have a value although its shape is not known.
    if (tensor->GetShapeSize() >= 0 && index >= tensor->GetShapeSize()) return false;
    const ge::DataType dtype = tensor->GetDataType();
    if (dtype == ge::DT_INT32) {
        value = tensor->GetData<int32_t>()[index];
    } else if (dtype == ge::DT_UINT32) {
        value = tensor->GetData<uint32_t>()[index];
    } else if (dtype == ge::DT_INT64 || dtype == ge::DT_UINT64) {
        value = tensor->GetData<int64_t>()[index];
    } else {
        return false;
    }
    return true;
}

}  // namespace emu
}  // namespace opsbuild

namespace Ops {
namespace Base {

using namespace ge;

template <typename Element, typename T>
bool GetValueToInteger(const gert::Tensor* tensor, T& value) {
    if (tensor->GetAddr() == nullptr || tensor->GetSize() == 0) return false;
    value = static_cast<T>(*tensor->GetData<Element>());
    return true;
}

template <typename Element>
bool GetValueToShape(const gert::Tensor* tensor, gert::Shape& shape) {
    if (tensor->GetAddr() == nullptr) return false;
    shape.SetScalar();
    for (int64_t axis = 0; axis < tensor->GetShapeSize(); ++axis) shape.AppendDim(tensor->GetData<Element>()[axis]);
    return true;
}

template <typename Context, typename T>
bool GetConstInt(const Context* context, int64_t input, T& value) {
    int64_t first = 0;
    if (context == nullptr || !opsbuild::emu::ReadInteger(context->GetInputTensor(input), 0, first)) return false;
    value = static_cast<T>(first);
    return true;
}

template <typename Context>
bool GetConstIntToShape(const Context* context, int64_t input, gert::Shape& shape) {
    const gert::Tensor* tensor = context == nullptr ? nullptr : context->GetInputTensor(input);
    if (tensor == nullptr || tensor->GetAddr() == nullptr) return false;
    shape.SetScalar();
    for (int64_t axis = 0, dim = 0; axis < tensor->GetShapeSize(); ++axis) {
        if (!opsbuild::emu::ReadInteger(tensor, axis, dim)) return false;
        shape.AppendDim(dim);
    }
    return true;
}

}  // namespace Base
}  // namespace Ops
