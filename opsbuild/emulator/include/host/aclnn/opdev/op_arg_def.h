// The arguments of a launch: OP_INPUT(x, y), OP_OUTPUT(z), OP_ATTR(axis) and the like.
#pragma once

#include <tuple>

#include "common_types.h"
#include "op_def.h"
#include "opsbuild_emu/operator_call.h"

namespace op {

enum OpArgDef {
    OP_INPUT_ARG,
    OP_OUTPUT_ARG,
    OP_ATTR_ARG,
    OP_WORKSPACE_ARG,
    OP_OUTSHAPE_ARG,
    OP_OPTION_ARG,
    OP_EXEC_MODE_ARG,
    OP_MEMSET_ARG
};

struct OpArgContext : opsbuild::emu::OperatorCall {
    std::vector<ge::AscendString> attrNames;  // Only an AI CPU launch names them.
};

namespace internal {

using opsbuild::emu::Attribute;
using opsbuild::emu::TensorList;

template <OpArgDef kRole, typename Tuple>
struct OpArgs {
    Tuple values;
};

template <OpArgDef kRole, typename Tuple>
OpArgs<kRole, Tuple> MakeOpArgs(const Tuple& values) {
    return {values};
}

inline TensorList TensorsOf(std::nullptr_t) { return {}; }
inline TensorList TensorsOf(const aclTensor* tensor) { return TensorList(tensor != nullptr, tensor); }
// Only the random number unit takes these.
template <typename T,
          typename = std::enable_if_t<std::is_arithmetic_v<T> || std::is_convertible_v<T, const aclScalar*>>>
TensorList TensorsOf(T) {
    opsbuild::emu::Unsupported("OP_INPUT", "of a number or a scalar");
}
inline TensorList TensorsOf(const aclTensorList* list) {
    TensorList tensors;
    for (uint64_t item = 0; list != nullptr && item < list->Size(); ++item) {
        if ((*list)[item] != nullptr) tensors.push_back((*list)[item]);
    }
    return tensors;
}

inline Attribute AttributeOf(std::nullptr_t) { return {}; }
inline Attribute AttributeOf(const char* text) { return Attribute::String(text); }
inline Attribute AttributeOf(const std::string& text) { return Attribute::String(text.c_str()); }
inline Attribute AttributeOf(const std::string* text) { return text ? AttributeOf(*text) : Attribute(); }
inline Attribute AttributeOf(const aclIntArray* array) {
    return array ? Attribute::Ints(array->GetData(), array->Size()) : Attribute();
}
inline Attribute AttributeOf(const aclFloatArray* array) {
    return array ? Attribute::Floats(array->GetData(), array->Size()) : Attribute();
}
inline Attribute AttributeOf(const aclBoolArray* array) {
    return array ? Attribute::Bools(array->GetData(), array->Size()) : Attribute();
}
inline Attribute AttributeOf(const aclScalar* scalar) {
    if (scalar == nullptr) return {};
    const DataType dtype = scalar->GetDataType();
    if (dtype == ge::DT_BOOL) return Attribute::Bool(scalar->ToBool());
    const bool whole = dtype == ge::DT_INT8 || (dtype >= ge::DT_INT32 && dtype <= ge::DT_UINT64);
    return whole ? Attribute::Int(scalar->ToInt64()) : Attribute::Float(scalar->ToFloat());
}
template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T> || std::is_enum_v<T>>>
Attribute AttributeOf(T value) {
    if constexpr (std::is_same_v<T, bool>) return Attribute::Bool(value);
    if constexpr (std::is_floating_point_v<T>) return Attribute::Float(static_cast<float>(value));
    return Attribute::Int(static_cast<int64_t>(value));
}

template <OpArgDef kRole, typename... Ts>
void Append(OpArgContext& call, const OpArgs<kRole, std::tuple<Ts...>>& group) {
    const auto append = [&](const auto& value) {
        using Value = std::decay_t<decltype(value)>;
        if constexpr (std::is_same_v<Value, aclTensorList*> || std::is_same_v<Value, const aclTensorList*>) {
            if (kRole == OP_INPUT_ARG) call.NoteGaps(true, call.inputs.size(), value);
            if (kRole == OP_OUTPUT_ARG) call.NoteGaps(false, call.outputs.size(), value);
        }
        if constexpr (kRole == OP_INPUT_ARG) call.inputs.push_back(TensorsOf(value));
        if constexpr (kRole == OP_OUTPUT_ARG) call.outputs.push_back(TensorsOf(value));
        if constexpr (kRole == OP_ATTR_ARG) call.attrs.push_back(AttributeOf(value));
        if constexpr (kRole == OP_WORKSPACE_ARG) {
            for (const aclTensor* workspace : TensorsOf(value)) call.workspace = workspace;
        }
    };
    std::apply([&](const auto&... values) { (append(values), ...); }, group.values);
}

// It follows the OP_OUTPUT that it refers to.
inline void Append(OpArgContext& call, const OpArgs<OP_OUTSHAPE_ARG, std::tuple<aclTensor*, uint64_t>>& group) {
    const auto [shapes, output] = group.values;
    call.computedShapes = shapes;
    call.reshaped.push_back(output < call.outputs.size() && !call.outputs[output].empty() ? call.outputs[output][0]
                                                                                          : nullptr);
}

// Modes choose among builds of a built-in kernel. An Ascend C operator has one.
template <typename... Ts>
void Append(OpArgContext&, const OpArgs<OP_OPTION_ARG, std::tuple<Ts...>>&) {}
// The launching macro has already named the kind of core.
inline void Append(OpArgContext&, CoreType) {}
// OP_ATTR_NAMES means nothing to an AI Core launch.
inline void Append(OpArgContext&, const FVector<std::string>&) {}

}  // namespace internal

template <typename... Groups>
OpArgContext* GetOpArgContext(const Groups&... groups) {
    OpArgContext* call = new OpArgContext;
    (internal::Append(*call, groups), ...);
    return call;
}
inline void DestroyOpArgContext(OpArgContext* call) { delete call; }

}  // namespace op

#define OP_INPUT(...) ::op::internal::MakeOpArgs<::op::OP_INPUT_ARG>(std::make_tuple(__VA_ARGS__))
#define OP_OUTPUT(...) ::op::internal::MakeOpArgs<::op::OP_OUTPUT_ARG>(std::make_tuple(__VA_ARGS__))
#define OP_ATTR(...) ::op::internal::MakeOpArgs<::op::OP_ATTR_ARG>(std::make_tuple(__VA_ARGS__))
#define OP_WORKSPACE(...) ::op::internal::MakeOpArgs<::op::OP_WORKSPACE_ARG>(std::make_tuple(__VA_ARGS__))
#define OP_OUTSHAPE(...) \
    ::op::internal::MakeOpArgs<::op::OP_OUTSHAPE_ARG>(std::tuple<aclTensor*, uint64_t>(__VA_ARGS__))
#define OP_OPTION(...) ::op::internal::MakeOpArgs<::op::OP_OPTION_ARG>(std::make_tuple(__VA_ARGS__))
#define OP_MODE(...) OP_OPTION(__VA_ARGS__)
#define OP_EMPTY_ARG OP_OPTION()
