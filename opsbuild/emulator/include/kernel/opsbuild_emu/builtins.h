// What the device's compiler knows without any header.
#pragma once

#include "opsbuild_emu/cube_arrays.h"
#include "opsbuild_emu/half.h"
#include "opsbuild_emu/keywords.h"
#include "opsbuild_emu/machine.h"
#include "opsbuild_emu/spec/archs.h"
#include "opsbuild_emu/sync.h"
#include "opsbuild_emu/ub_arrays.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "opsbuild_emu/simt/builtins.h"
#include "opsbuild_emu/small_types.h"
#endif

#define __BLOCK_LOCAL__ thread_local
#define __block_local__ thread_local

using half = opsbuild::emu::Half;
using bfloat16_t = opsbuild::emu::Bfloat;

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX = 10 };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };

namespace opsbuild::emu {

constexpr Pipe PipeOf(pipe_t pipe) {
    return pipe == PIPE_ALL ? Pipe::kAll : pipe == PIPE_FIX ? Pipe::kFixpipe : static_cast<Pipe>(pipe);
}

// In a namespace of their own, so that a program may define the same names.
namespace builtins {

extern OPSBUILD_EMU_API __thread int64_t block_idx;
extern OPSBUILD_EMU_API __thread int64_t block_num;

inline int64_t get_block_idx() { return ThisCore().block; }
inline int64_t get_block_num() { return ThisCore().blocks; }
inline int64_t get_subblockid() { return ThisCore().subBlock; }
inline int64_t get_subblockdim() { return ThisCore().cube ? 1 : ThisCore().ratio.vector; }

inline void pipe_barrier(pipe_t pipe) { Barrier(PipeOf(pipe)); }
inline void set_flag(pipe_t from, pipe_t to, int32_t id) { SetEvent(PipeOf(from), PipeOf(to), id); }
inline void wait_flag(pipe_t from, pipe_t to, int32_t id) { WaitEvent(PipeOf(from), PipeOf(to), id); }

inline void set_mask_count() {
    ThisCore().registers.counterMode = true;
    NoteMode(KeptMode::kMaskCounter);
}
inline void set_mask_norm() {
    ThisCore().registers.counterMode = false;
    NoteMode(KeptMode::kMaskCounter, false);
}
inline void set_vector_mask(uint64_t high, uint64_t low) {
    ThisCore().registers.maskHigh = high;
    ThisCore().registers.maskLow = low;
}
inline void set_atomic_none() {
    ThisCore().registers.atomic = Atomic::kNone;
    NoteMode(KeptMode::kAtomic, false);
}

[[noreturn]] inline void trap() {
    Fault("trap", "Find out why the kernel reached this line.", "the kernel stopped itself with Trap");
}

}  // namespace builtins
}  // namespace opsbuild::emu

using namespace opsbuild::emu::builtins;

#ifdef OPSBUILD_EMU_CPU_DEBUG
#include "opsbuild_emu/cpu_debug.h"
#endif
