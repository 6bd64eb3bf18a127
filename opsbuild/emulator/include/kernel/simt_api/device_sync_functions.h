// The barrier of a block's threads, and fences.
#pragma once

#include "opsbuild_emu/spec/archs.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "opsbuild_emu/simt/library.h"

inline void asc_syncthreads(int line = __builtin_LINE()) { opsbuild::emu::simt::SyncThreads(line); }
inline void asc_threadfence() { opsbuild::emu::simt::Fence(false); }
inline void asc_threadfence_block() { opsbuild::emu::simt::Fence(true); }
#endif
