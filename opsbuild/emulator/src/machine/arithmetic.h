// Arithmetic on arrays of any element type, as the vector unit does it.
#pragma once

#include "opsbuild_emu/vector.h"

#if defined(__x86_64__)
#define OPSBUILD_EMU_WIDE __attribute__((target("avx2,f16c")))
#else
#define OPSBUILD_EMU_WIDE
#endif

namespace opsbuild::emu {

// Whether functions marked OPSBUILD_EMU_WIDE can run. On aarch64, NEON is always there.
inline bool HasWideVectors() {
#if defined(__x86_64__)
    return __builtin_cpu_supports("avx2");  // Every processor with AVX2 has F16C.
#else
    return true;
#endif
}

// to[i] = left[i] op right[i]. Unary operations ignore `right`. Each source is `to` itself or apart from it.
OPSBUILD_EMU_API void Compute(Operation operation, DType type, void* to, const void* left, const void* right,
                              size_t count);
// The same as a single instruction does it: where the unit has registers, Exp, Ln, Div and the roots and reciprocals
// take subnormal sources and results as zeros.
OPSBUILD_EMU_API void ComputeFlushed(Operation operation, DType type, void* to, const void* left, const void* right,
                                     size_t count);
constexpr DType PartOf(DType complex) { return complex == DType::kComplex32 ? DType::kHalf : DType::kFloat; }
// Rounds to whole numbers.
OPSBUILD_EMU_API void RoundFloats(float* to, const float* from, size_t count, Rounding rounding);
void ApplyAtomic(Atomic atomic, DType type, uint8_t* to, const void* values, size_t bytes);

// Makes infinite half and bfloat16 values the largest finite ones, and NaN zero. Other types stay as they are.
void SaturateWords(void* values, DType type, size_t count, bool keepsNan);

}  // namespace opsbuild::emu
