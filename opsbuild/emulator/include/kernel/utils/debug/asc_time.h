// asc_time_stamp. As on a device, it does nothing without -DASCENDC_TIME_STAMP_ON.
#pragma once

#include "opsbuild_emu/builtins.h"
#include "opsbuild_emu/debug.h"

inline void asc_time_stamp([[maybe_unused]] uint32_t id) {
#ifdef ASCENDC_TIME_STAMP_ON
    opsbuild::emu::PrintStamp(id);
#endif
}

// Marks for msprof and its time line. They change nothing that a kernel computes.
inline void asc_prof_start() {}
inline void asc_prof_stop() {}

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
template <pipe_t pipe = PIPE_S>
void asc_mark_stamp(uint16_t) {}
template <pipe_t pipe = PIPE_S, uint16_t index>
void asc_mark_stamp() {}
#endif
