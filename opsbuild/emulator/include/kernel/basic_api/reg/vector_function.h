// Entering a vector function, order within one, and the register AR.
#pragma once

#include "basic_api/reg/types.h"

// The compiler driver opens such a scope in each __simd_vf__ function too.
#define __VEC_SCOPE__ if (const ::opsbuild::emu::reg::Scope opsbuildVectorScope; opsbuildVectorScope.runs)

// With a leading dim3, this and VF_CALL start SIMT threads.
template <auto funcPtr, typename... Args>
inline void asc_vf_call(Args&&... args) {
    __VEC_SCOPE__ { funcPtr(args...); }
}

namespace AscendC {

template <auto funcPtr, typename... Args>
inline void VF_CALL(Args&&... args) {
    __VEC_SCOPE__ { funcPtr(args...); }
}

enum class SpecialPurposeReg { AR };

template <SpecialPurposeReg spr>
inline void ClearSpr() {
    opsbuild::emu::reg::ClearStoredBytes();
}

template <SpecialPurposeReg spr>
inline int64_t GetSpr() {
    return opsbuild::emu::reg::StoredBytes(opsbuild::emu::apis::kRegGetSpr);
}

namespace Reg {

using AscendC::ClearSpr;
using AscendC::GetSpr;

template <MemType src, MemType dst>
OPSBUILD_REG_INLINE void LocalMemBar() {
    constexpr uint32_t kKinds[] = {1, 2, 4, 8, 1 | 2, 4 | 8};
    constexpr uint32_t kLoads = 2 | 8, kScalars = 4 | 8;
    constexpr uint32_t earlier = kKinds[static_cast<int>(src)], later = kKinds[static_cast<int>(dst)];
    static_assert(((earlier | later) & ~kLoads) != 0 && ((earlier | later) & ~kScalars) != 0 &&
                      (src >= MemType::VEC_ALL) == (dst >= MemType::VEC_ALL),
                  "Reg::LocalMemBar does not take this pair of kinds");
    opsbuild::emu::reg::OrderAccesses(earlier, later);
}

}  // namespace Reg
}  // namespace AscendC
