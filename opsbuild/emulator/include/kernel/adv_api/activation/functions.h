// Activations that compute each element for itself.
#pragma once

#include "adv_api/math/formula.h"

namespace AscendC {

OPSBUILD_BOTH_OVERLOADS(OPSBUILD_OF_ONE, Sigmoid, = detail::kWhole)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_OF_TWO, GeGLU, = detail::kWhole)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_OF_TWO, ReGlu, )

#define OPSBUILD_GELU(Name, temporary, ...)                                                            \
    template <typename T, bool highPrecision = false, bool highPerformance = false>                    \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__ uint32_t count) {      \
        constexpr auto kMode = detail::ModeIf(highPrecision, detail::apis::Mode::kHighPrecision);      \
        OPSBUILD_REFUSE_TYPES(Name, PrimT<T>);                                                         \
        detail::Evaluate(detail::apis::k##Name, {detail::Formula::k##Name, kMode, 0, highPerformance}, \
                         detail::ScratchOf(temporary), count, dst, src);                               \
    }
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_GELU, Gelu)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_GELU, FasterGelu)
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_GELU, FasterGeluV2)
#undef OPSBUILD_GELU

template <typename T, bool isReuseSource = false>
void Silu(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count) {
    OPSBUILD_REFUSE_TYPES(Silu, PrimT<T>);
    detail::Evaluate(detail::apis::kSilu, {detail::Formula::kSwish, detail::apis::Mode::kUsual, 1}, {}, count, dst,
                     src);
}

template <typename T, bool isReuseSource = false>
void Swish(const LocalTensor<T>& dst, const LocalTensor<T>& src, uint32_t count, const T beta) {
    OPSBUILD_REFUSE_TYPES(Swish, PrimT<T>);
    detail::Evaluate(detail::apis::kSwish,
                     {detail::Formula::kSwish, detail::apis::Mode::kUsual, static_cast<double>(beta)}, {}, count, dst,
                     src);
}

#define OPSBUILD_SWIGLU(Name, temporary, ...)                                                                 \
    template <typename T, bool isReuseSource = false>                                                         \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta,  \
              __VA_ARGS__ int64_t count = detail::kWhole) {                                                   \
        OPSBUILD_REFUSE_TYPES(SwiGLU, PrimT<T>);                                                              \
        detail::Evaluate(detail::apis::kSwiGLU, {detail::Formula::kSwiGLU, detail::apis::Mode::kUsual, beta}, \
                         detail::ScratchOf(temporary), count, dst, src0, src1);                               \
    }
OPSBUILD_BOTH_OVERLOADS(OPSBUILD_SWIGLU, SwiGLU)
#undef OPSBUILD_SWIGLU

}  // namespace AscendC
