// Votes, shuffles and reductions among the active lanes of a warp.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "opsbuild_emu/simt/library.h"

inline uint32_t asc_ballot(int32_t predicate) { return opsbuild::emu::simt::Vote(predicate != 0).ayes; }
inline uint32_t asc_activemask() { return asc_ballot(1); }
inline int32_t asc_any(int32_t predicate) { return asc_ballot(predicate) != 0; }
inline int32_t asc_all(int32_t predicate) { return asc_ballot(predicate == 0) == 0; }

#define OPSBUILD_SHUFFLE(name, kind, T, Argument)                                                              \
    inline T name(T value, Argument argument, int32_t width = warpSize) {                                      \
        return ::opsbuild::emu::simt::Shuffle(value, ::opsbuild::emu::simt::Shuffling::kind, argument, width); \
    }
#define OPSBUILD_SHUFFLES(T)                            \
    OPSBUILD_SHUFFLE(asc_shfl, kIndex, T, int32_t)      \
    OPSBUILD_SHUFFLE(asc_shfl_up, kUp, T, uint32_t)     \
    OPSBUILD_SHUFFLE(asc_shfl_down, kDown, T, uint32_t) \
    OPSBUILD_SHUFFLE(asc_shfl_xor, kXor, T, int32_t)

#define OPSBUILD_WARP_REDUCTION(name, operation, T) \
    inline T name(T value) { return ::opsbuild::emu::simt::Reduce(::opsbuild::emu::simt::Operation::operation, value); }
#define OPSBUILD_WARP_REDUCTIONS(T)                  \
    OPSBUILD_WARP_REDUCTION(asc_reduce_add, kAdd, T) \
    OPSBUILD_WARP_REDUCTION(asc_reduce_max, kMax, T) \
    OPSBUILD_WARP_REDUCTION(asc_reduce_min, kMin, T)

OPSBUILD_SHUFFLES(int32_t)
OPSBUILD_SHUFFLES(uint32_t)
OPSBUILD_SHUFFLES(int64_t)
OPSBUILD_SHUFFLES(uint64_t)
OPSBUILD_SHUFFLES(float)
OPSBUILD_WARP_REDUCTIONS(int32_t)
OPSBUILD_WARP_REDUCTIONS(uint32_t)
OPSBUILD_WARP_REDUCTIONS(float)
#endif
