// What a hand-written aclnn function, or an l0op function, says about itself on entry.
#pragma once

#include <array>
#include <atomic>
#include <mutex>
#include <string_view>

#include "format_utils.h"
#include "op_arg_def.h"
#include "op_log.h"
#include "shape_utils.h"

namespace op {

OPSBUILD_EMU_API uint32_t GenOpTypeId(const char* type);

inline ge::AscendString ToString(const std::string& text) { return text.c_str(); }

// What a static library holds of an operator. The emulator makes none, but shared headers name the types.
using OP_HOST_FUNC_HANDLE = std::vector<void*>;
using OP_RES = std::tuple<const uint8_t*, const uint8_t*>;
using OP_BINARY_RES = std::vector<OP_RES>;
using OP_RUNTIME_KB_RES = std::vector<OP_RES>;
using OP_RESOURCES = std::map<ge::AscendString, std::tuple<OP_HOST_FUNC_HANDLE, OP_BINARY_RES, OP_RUNTIME_KB_RES>>;

namespace internal {

// The next executor that this thread creates takes them, for aclSetInputTensorAddr and its kin.
OPSBUILD_EMU_API void NoteTensorArguments(const std::vector<TensorList>& inputs,
                                          const std::vector<TensorList>& outputs);

template <typename... Ts>
std::vector<TensorList> TensorArguments(const std::tuple<Ts...>& arguments) {
    std::vector<TensorList> lists;
    const auto append = [&](const auto& value) {
        using T = decltype(value);
        if constexpr (std::is_convertible_v<T, const aclTensor*> || std::is_convertible_v<T, const aclTensorList*>) {
            lists.push_back(TensorsOf(value));
        }
    };
    std::apply([&](const auto&... values) { (append(values), ...); }, arguments);
    return lists;
}

template <typename... Ts>
void Mention(const Ts&...) {}

}  // namespace internal
}  // namespace op

#define OP_TYPE_REGISTER(Type)                               \
    [[maybe_unused]] inline uint32_t Type##OpTypeId() {      \
        static const uint32_t id = ::op::GenOpTypeId(#Type); \
        return id;                                           \
    }

#define DFX_IN(...) std::make_tuple(__VA_ARGS__)
#define DFX_OUT(...) std::make_tuple(__VA_ARGS__)
#define L2_DFX_PHASE_1_WITHOUT_CACHE(Api, inputs, outputs)                       \
    ::op::internal::NoteTensorArguments(::op::internal::TensorArguments(inputs), \
                                        ::op::internal::TensorArguments(outputs))
#define L2_DFX_PHASE_1(Api, inputs, outputs)                                             \
    CHECK_COND(workspaceSize != nullptr && executor != nullptr, ACLNN_ERR_PARAM_NULLPTR, \
               #Api ": workspaceSize or executor is null");                              \
    ::op::internal::NoteTensorArguments(::op::internal::TensorArguments(inputs),         \
                                        ::op::internal::TensorArguments(outputs))
#define L2_DFX_PHASE_2(Api) OPSBUILD_LOG(DLOG_INFO, #Api, "second phase")
#define L0_DFX(Function, ...) ::op::internal::Mention(executor, ##__VA_ARGS__);
