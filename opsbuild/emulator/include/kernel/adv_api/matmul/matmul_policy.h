// Matmul's policies, and what a kernel needs to write modules of its own for one.
// The emulator's Matmul is not made of these modules, so an object whose policy replaces one stops when it computes.
#pragma once

#include "adv_api/matmul/matmul_type.h"

namespace AscendC {

enum class InputTypeTag : uint8_t { A, B, C, scaleA, scaleB };
enum class PolicyType { MATMUL_DEFAULT, MATMUL_NBUFFER_33, MATMUL_UPPER_TRIANGULAR, MATMUL_LOWER_TRIANGULAR };
enum class McgShfMode { SINGLE_DST_MODE, DUAL_DST_SPLIT_M, DUAL_DST_SPLIT_N, RESERVED };

#define OPSBUILD_MATMUL_INPUT(Name, tag)                         \
    template <typename Type, typename Loaded = typename Type::T> \
    struct Name : Type {                                         \
        using TRANS_T = Loaded;                                  \
        static constexpr InputTypeTag TAG = InputTypeTag::tag;   \
    };
OPSBUILD_MATMUL_INPUT(MatmulInputAType, A)
OPSBUILD_MATMUL_INPUT(MatmulInputBType, B)
OPSBUILD_MATMUL_INPUT(MatmulInputCType, C)
OPSBUILD_MATMUL_INPUT(MatmulInputScaleAType, scaleA)
OPSBUILD_MATMUL_INPUT(MatmulInputScaleBType, scaleB)
#undef OPSBUILD_MATMUL_INPUT

namespace Impl::Detail {

// A kernel's modules derive from these, and are never instantiated.
template <typename Owner, const auto& config>
class MatmulContext;
template <typename Owner, typename Input, const auto& config, typename = void>
class CopyCubeIn;
template <typename Owner, typename Input, const auto& config, PolicyType = PolicyType::MATMUL_DEFAULT, typename = void>
class CubeInBuffer;
template <typename Owner, typename Sum, const auto& config, typename = void>
class CubeOutBuffer;
template <typename Owner, typename A, typename B, typename C, const auto& config,
          McgShfMode = McgShfMode::SINGLE_DST_MODE, typename = void>
class CopyCubeOut;
template <typename Owner, typename A, typename B, typename C, typename Bias, const auto& config,
          PolicyType = PolicyType::MATMUL_DEFAULT, typename = void>
class MatmulScheduler;
template <typename Owner, typename A, typename B, typename C, typename Bias, const auto& config, typename = void>
class BatchScheduler;
template <typename Owner, typename A, typename B, typename Bias, const auto& config, typename = void>
class BiasScheduler;

#define OPSBUILD_POLICY_PARAMETERS const auto &config, typename Owner, typename A, typename B, typename C, typename Bias

template <PolicyType type, OPSBUILD_POLICY_PARAMETERS>
struct StockModules {
    static constexpr PolicyType POLICY_TYPE = type;
    static constexpr bool kLoadsScales = false;
    using L0cT = typename GetMmDstType<typename A::T>::Type;
    using Context = MatmulContext<Owner, config>;
    using CopyCubeInA = CopyCubeIn<Owner, MatmulInputAType<A>, config>;
    using CopyCubeInB = CopyCubeIn<Owner, MatmulInputBType<B>, config>;
    using CubeInBufferA = CubeInBuffer<Owner, MatmulInputAType<A>, config,
                                       type == PolicyType::MATMUL_NBUFFER_33 ? type : PolicyType::MATMUL_DEFAULT>;
    using CubeInBufferB = CubeInBuffer<Owner, MatmulInputBType<B>, config>;
    using CubeOutBuffer = Detail::CubeOutBuffer<Owner, L0cT, config>;
    using CopyCubeOut = Detail::CopyCubeOut<Owner, A, B, C, config>;
    using Scheduler = MatmulScheduler<Owner, A, B, C, Bias, config, type>;
    using BatchScheduler = Detail::BatchScheduler<Owner, A, B, C, Bias, config>;
    using BiasScheduler = Detail::BiasScheduler<Owner, A, B, Bias, config>;
    using UserDefDataType = uint64_t;
};

#define OPSBUILD_MATMUL_POLICY(Name, type) \
    template <OPSBUILD_POLICY_PARAMETERS>  \
    struct Name : StockModules<PolicyType::type, config, Owner, A, B, C, Bias> {};
OPSBUILD_MATMUL_POLICY(MatmulPolicy, MATMUL_DEFAULT)
OPSBUILD_MATMUL_POLICY(NBuffer33MatmulPolicy, MATMUL_NBUFFER_33)
OPSBUILD_MATMUL_POLICY(TrianUpperMatmulPolicy, MATMUL_UPPER_TRIANGULAR)
OPSBUILD_MATMUL_POLICY(TrianLowerMatmulPolicy, MATMUL_LOWER_TRIANGULAR)
#undef OPSBUILD_MATMUL_POLICY

template <OPSBUILD_POLICY_PARAMETERS>
struct SplitMMatmulPolicy : MatmulPolicy<config, Owner, A, B, C, Bias> {
    using CopyCubeOut = Detail::CopyCubeOut<Owner, A, B, C, config, McgShfMode::DUAL_DST_SPLIT_M>;
};
template <OPSBUILD_POLICY_PARAMETERS>
struct SplitNMatmulPolicy : MatmulPolicy<config, Owner, A, B, C, Bias> {
    using CopyCubeOut = Detail::CopyCubeOut<Owner, A, B, C, config, McgShfMode::DUAL_DST_SPLIT_N>;
};

#if OPSBUILD_ARCH_HAS_MX
template <OPSBUILD_POLICY_PARAMETERS>
struct MatmulWithScalePolicy : MatmulPolicy<config, Owner, A, B, C, Bias> {
    static constexpr bool kLoadsScales = true;
    using CopyCubeInScaleA = CopyCubeIn<Owner, MatmulInputScaleAType<A, fp8_e8m0_t>, config>;
    using CopyCubeInScaleB = CopyCubeIn<Owner, MatmulInputScaleBType<B, fp8_e8m0_t>, config>;
    using CubeInBufferScaleA = CubeInBuffer<Owner, MatmulInputScaleAType<A, fp8_e8m0_t>, config>;
    using CubeInBufferScaleB = CubeInBuffer<Owner, MatmulInputScaleBType<B, fp8_e8m0_t>, config>;
};
#endif

// Shared operands with a C in UB are halved along M without being asked.
template <typename Policy, OPSBUILD_POLICY_PARAMETERS>
constexpr opsbuild::emu::cube::Halves HalvesOf() {
    using opsbuild::emu::cube::Halves;
    using Out = typename Policy::CopyCubeOut;
    if (opsbuild::emu::kKernelArch.reachesCubeThroughGm) return Halves::kNone;
    if (std::is_same_v<Out, CopyCubeOut<Owner, A, B, C, config, McgShfMode::DUAL_DST_SPLIT_N>>) return Halves::kN;
    if (std::is_same_v<Out, CopyCubeOut<Owner, A, B, C, config, McgShfMode::DUAL_DST_SPLIT_M>>) return Halves::kM;
    const bool shares = A::ibShare && B::ibShare && opsbuild::emu::MemoryOf(C::pos) == opsbuild::emu::Memory::kUb;
    return shares && std::is_same_v<Out, CopyCubeOut<Owner, A, B, C, config>> ? Halves::kM : Halves::kNone;
}

// Null, or the words for the first module that a policy replaces.
template <typename Policy, OPSBUILD_POLICY_PARAMETERS>
constexpr const char* ReplacedModule() {
    using Stock = StockModules<Policy::POLICY_TYPE, config, Owner, A, B, C, Bias>;
#define OPSBUILD_MODULE(Name) \
    if (!std::is_same_v<typename Policy::Name, typename Stock::Name>) return "one that replaces " #Name;
    OPSBUILD_MODULE(CopyCubeInA)
    OPSBUILD_MODULE(CopyCubeInB)
    if (HalvesOf<Policy, config, Owner, A, B, C, Bias>() == opsbuild::emu::cube::Halves::kNone) {
        OPSBUILD_MODULE(CopyCubeOut)
    }
    OPSBUILD_MODULE(CubeInBufferA)
    OPSBUILD_MODULE(CubeInBufferB)
    OPSBUILD_MODULE(CubeOutBuffer)
    OPSBUILD_MODULE(Scheduler)
    OPSBUILD_MODULE(BatchScheduler)
    OPSBUILD_MODULE(BiasScheduler)
#if OPSBUILD_ARCH_HAS_MX
    if constexpr (Policy::kLoadsScales) {
        using Stock = MatmulWithScalePolicy<config, Owner, A, B, C, Bias>;
        OPSBUILD_MODULE(CopyCubeInScaleA)
        OPSBUILD_MODULE(CopyCubeInScaleB)
        OPSBUILD_MODULE(CubeInBufferScaleA)
        OPSBUILD_MODULE(CubeInBufferScaleB)
    }
#endif
#undef OPSBUILD_MODULE
    return nullptr;
}
#undef OPSBUILD_POLICY_PARAMETERS

}  // namespace Impl::Detail
}  // namespace AscendC

// A module is a base of the object, which it knows as its template parameter IMPL.
#define MATMUL_MODULE(Name) Module##Name()
#define MATMUL_USE_MODULE(Name) typename IMPL::Name* MATMUL_MODULE(Name) const
#define MATMUL_USE_MODULE_ON(Name, ...) typename IMPL::template Name<__VA_ARGS__>* MATMUL_MODULE(Name) const
#define MATMUL_CAST_TO_IMPL() static_cast<IMPL*>(this)
#define MATMUL_CAST_TO_CONST_IMPL() static_cast<const IMPL*>(this)
#define MATMUL_CONTEXT() MATMUL_CAST_TO_IMPL()->var
#define MATMUL_CONST_CONTEXT() MATMUL_CAST_TO_CONST_IMPL()->var
#define MATMUL_PARAM_VAR MATMUL_CONTEXT()
#define MATMUL_CONST_PARAM_VAR MATMUL_CONST_CONTEXT()

// For templates that pass a policy on.
#define MATMUL_POLICY_TEMPLATE MATMUL_POLICY
#define MATMUL_POLICY_TEMPLATE_OF(Name) \
    template <const auto&, typename...> \
    class Name
#define MATMUL_POLICY_DEFAULT_OF(Default) MATMUL_POLICY_TEMPLATE_OF(MATMUL_POLICY) = AscendC::Impl::Detail::Default
