// Matmul, and the macro that connects its objects to the cube core.
#pragma once

#include "adv_api/matmul/matmul.h"

namespace AscendC {

template <OPSBUILD_MATMUL_PARAMETERS>
#ifdef ASCENDC_CUBE_ONLY
using Matmul = MatmulImpl<A, B, C, Bias, config, Callbacks, Policy>;
#else
using Matmul = MatmulClient<A, B, C, Bias, config, Callbacks, Policy>;
#endif

namespace detail {

template <typename First, typename Second>
constexpr bool AgreeOnSharing() {
    constexpr opsbuild::emu::cube::MatmulKind first = First::kKind, second = Second::kKind;
    return !first.client || !second.client || !opsbuild::emu::kKernelArch.reachesCubeThroughGm ||
           (first.constants.cfg.enableMixDualMaster == second.constants.cfg.enableMixDualMaster &&
            (first.a.shared && first.b.shared) == (second.a.shared && second.b.shared));
}

template <typename T>
constexpr bool kIsMatmul = std::is_base_of_v<opsbuild::emu::cube::MatmulEngine, std::decay_t<T>>;

// REGIST_MATMUL_OBJ's arguments are objects, each of which may be followed by its tiling.
class Enrolment {
public:
    Enrolment(const TPipe* pipe, const void* workspace)
        : arena_(pipe != nullptr ? &pipe->arena : nullptr), workspace_(workspace) {}

    // False if the core has nothing more to do.
    template <typename First, typename... Rest>
    bool Of(First& first, Rest&&... rest) {
        Take<First>(first);
        (Take<First>(rest), ...);
        return Finish();
    }

private:
    template <typename First, typename Argument>
    void Take(Argument& argument) {
        if constexpr (kIsMatmul<Argument>) {
            static_assert(
                AgreeOnSharing<First, Argument>(),
                "a kernel's Matmul objects must agree on enableMixDualMaster, and on IBSHARE for both A and B");
#if ENABLE_CV_COMM_VIA_SSBUF
            if (Argument::kKind.client) opsbuild::emu::ClaimSsbuffer();
#endif
            if (object_ != nullptr) Finish();
            object_ = &argument, tiling_ = nullptr;
            start_ = [](Engine* object, const TCubeTiling* tiling) { static_cast<Argument*>(object)->Init(tiling); };
        } else {
            tiling_ = static_cast<const TCubeTiling*>(static_cast<const void*>(argument));
        }
    }
    bool Finish() {
        start_(object_, tiling_);
        return object_->Enrol(ordinal_++, workspace_, arena_);
    }

    using Engine = opsbuild::emu::cube::MatmulEngine;
    const opsbuild::emu::Arena* arena_;
    const void* workspace_;
    Engine* object_ = nullptr;
    const TCubeTiling* tiling_ = nullptr;
    void (*start_)(Engine*, const TCubeTiling*) = nullptr;
    uint32_t ordinal_ = 0;
};

}  // namespace detail
}  // namespace AscendC

// On the device, a client's cube core serves its vector cores here, and then returns from the calling function.
#define REGIST_MATMUL_OBJ(pipe, workspace, ...)                                     \
    do {                                                                            \
        if (!::AscendC::detail::Enrolment(pipe, workspace).Of(__VA_ARGS__)) return; \
    } while (false)
#define REGIST_MATMUL_OBJ_STATIC REGIST_MATMUL_OBJ
#define REGIST_CUBE_OBJ REGIST_MATMUL_OBJ
