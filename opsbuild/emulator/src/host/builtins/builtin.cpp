#include "host/builtins/builtin.h"

namespace opsbuild::emu {
namespace {

TensorList Flatten(const std::vector<TensorList>& lists) {
    TensorList tensors;
    for (const TensorList& list : lists) tensors.insert(tensors.end(), list.begin(), list.end());
    return tensors;
}

}  // namespace

BuiltinCall::BuiltinCall(const op::OpArgContext& call)
    : call_(call), inputs_(Flatten(call.inputs)), outputs_(Flatten(call.outputs)) {}

const aclTensor& BuiltinCall::Input(size_t index) const {
    if (index >= inputs_.size()) Unsupported(Type(), "this built-in operator with so few inputs");
    return *inputs_[index];
}

const aclTensor& BuiltinCall::Output(size_t index) const {
    if (index >= outputs_.size()) Unsupported(Type(), "this built-in operator with so few outputs");
    return *outputs_[index];
}

Dims BuiltinCall::Integers(size_t input) const {
    const aclTensor& tensor = Input(input);
    if (tensor.GetPlacement() != gert::kOnHost) Unsupported(Type(), "sizes or axes that are in device memory");
    Dims values(static_cast<size_t>(tensor.Numel()));
    ConvertElements(values.data(), ge::DT_INT64, tensor.GetData(), tensor.GetDataType(), values.size());
    return values;
}

const Attribute* BuiltinCall::Attr(size_t index, const char* name) const {
    const auto& names = call_.attrNames;
    if (!names.empty()) index = static_cast<size_t>(std::find(names.begin(), names.end(), name) - names.begin());
    return index < call_.attrs.size() && call_.attrs[index].given ? &call_.attrs[index] : nullptr;
}

double BuiltinCall::NumberAttr(size_t index, const char* name, double fallback) const {
    const Attribute* attr = Attr(index, name);
    if (attr != nullptr && !attr->floats.empty()) return attr->floats[0];
    return attr != nullptr && !attr->ints.empty() ? static_cast<double>(attr->ints[0]) : fallback;
}

std::string BuiltinCall::TextAttr(size_t index, const char* name, const char* fallback) const {
    const Attribute* attr = Attr(index, name);
    if (attr == nullptr) return fallback;
    return std::string(attr->text.begin(), std::find(attr->text.begin(), attr->text.end(), '\0'));
}

aclTensor ViewOf(const aclTensor& tensor, const Dims& dims, const Dims& strides, int64_t offset) {
    aclTensor view = tensor.Snapshot();
    view.SetFormats(ge::FORMAT_ND);
    view.SetViewShape(ShapeFrom(dims));
    view.SetViewStrides(op::Strides(strides.begin(), strides.end()));
    view.SetViewOffset(tensor.GetViewOffset() + offset);
    return view;
}

aclTensor BroadcastView(const aclTensor& tensor, const op::Shape& shape) {
    const op::Shape& own = tensor.GetViewShape();
    Dims strides(shape.GetDimNum());
    for (size_t back = 1; back <= own.GetDimNum() && back <= strides.size(); ++back) {
        const size_t axis = own.GetDimNum() - back;
        if (own[axis] != 1) strides[strides.size() - back] = tensor.GetViewStrides()[axis];
    }
    return ViewOf(tensor, DimsOf(shape), strides);
}

void AddFill(aclOpExecutor& executor, const char* name, const aclTensor& tensor, double value) {
    aclTensor* element = executor.AllocHostTensor(op::Shape(), tensor.GetDataType());
    if (value != 0) element->SetData(&value, 1, tensor.GetDataType());
    AddCopy(executor, name, BroadcastView(*element, tensor.GetViewShape()), tensor);
}

op::Shape ShapeFrom(const Dims& dims) {
    op::Shape shape;
    op::ToShape(dims.data(), dims.size(), shape);
    return shape;
}

Dims DimsOf(const op::Shape& shape) { return op::ToShapeVector(shape); }

std::optional<size_t> AxisOf(int64_t axis, size_t rank) {
    const auto count = static_cast<int64_t>(rank);
    if (axis < -count || axis >= count) return std::nullopt;
    return static_cast<size_t>((axis + count) % count);
}

}  // namespace opsbuild::emu
