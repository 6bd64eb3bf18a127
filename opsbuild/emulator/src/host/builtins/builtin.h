// The operators that CANN has built in and that hand-written aclnn functions lean on. The host computes them.
#pragma once

#include <optional>

#include "aclnn/opdev/op_executor.h"

namespace opsbuild::emu {

using Dims = std::vector<int64_t>;
using MaybeShape = std::optional<op::Shape>;

// One use of a built-in operator. Inputs and outputs are counted through lists, and absent ones are left out.
class BuiltinCall {
public:
    explicit BuiltinCall(const op::OpArgContext& call);

    const char* Type() const { return call_.type; }
    const TensorList& Inputs() const { return inputs_; }
    const TensorList& Outputs() const { return outputs_; }
    // These two stop the process by name if there is no such tensor: the launch is in a form that is not modelled.
    const aclTensor& Input(size_t index) const;
    const aclTensor& Output(size_t index = 0) const;
    const op::Shape& ShapeOf(size_t input) const { return Input(input).GetViewShape(); }
    // The values of an input that must be on the host.
    Dims Integers(size_t input) const;
    // An AI Core launch gives attributes by place, and an AI CPU launch by name. Null if it is not given.
    const Attribute* Attr(size_t index, const char* name) const;
    double NumberAttr(size_t index, const char* name, double fallback) const;
    std::string TextAttr(size_t index, const char* name, const char* fallback) const;

private:
    const op::OpArgContext& call_;
    TensorList inputs_;
    TensorList outputs_;
};

struct Builtin {
    const char* type;
    // The shape of an output, or nothing if the arguments are wrong.
    MaybeShape (*shape)(const BuiltinCall& call, size_t output);
    // Adds the steps. The outputs have the shapes that `shape` gives.
    void (*add)(aclOpExecutor& executor, const BuiltinCall& call);
};

template <typename Row, size_t kRows>
const Row* FindRow(const Row (&table)[kRows], const char* type) {
    for (const Row& row : table) {
        if (std::strcmp(row.type, type) == 0) return &row;
    }
    return nullptr;
}

// Null if there is none of this type.
const Builtin* FindMovement(const char* type);
const Builtin* FindArithmetic(const char* type);
const Builtin* FindResampling(const char* type);
const Builtin* FindIndexing(const char* type);
const Builtin* FindProduct(const char* type);

// The counts before each axis, and those after. A negative one cuts.
std::pair<Dims, Dims> Paddings(const BuiltinCall& call);
std::string PadModeName(const BuiltinCall& call);
void AddConstantPadding(aclOpExecutor& executor, const BuiltinCall& call);

// What an l0op function of the emulator does: gives the outputs their shapes if `infer`, and adds the vendor's operator
// of this type if it accepts the tensors, or else the built-in one. Frees `call`. Returns the first output, or null.
aclTensor* LaunchBuiltin(aclOpExecutor* executor, const char* type, bool infer, op::OpArgContext* call);

// A view with any strides. `offset` counts from the tensor's first element.
aclTensor ViewOf(const aclTensor& tensor, const Dims& dims, const Dims& strides, int64_t offset = 0);
// The tensor repeated to fill `shape`, to which it broadcasts.
aclTensor BroadcastView(const aclTensor& tensor, const op::Shape& shape);
void AddFill(aclOpExecutor& executor, const char* name, const aclTensor& tensor, double value);

op::Shape ShapeFrom(const Dims& dims);
Dims DimsOf(const op::Shape& shape);
// An axis that may count from the end, or nothing if the rank has no such axis.
std::optional<size_t> AxisOf(int64_t axis, size_t rank);

}  // namespace opsbuild::emu
