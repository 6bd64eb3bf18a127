// dav-3510's mutexes.
#pragma once

#include "basic_api/kernel_type.h"
#include "opsbuild_emu/mutex.h"

namespace AscendC {

using MutexID = uint8_t;
constexpr MutexID MAX_MUTEXID = 27;

class Mutex {
public:
    template <pipe_t pipe>
    static void Lock(MutexID id) {
        opsbuild::emu::LockMutex(opsbuild::emu::PipeOf(pipe), id);
    }
    template <pipe_t pipe>
    static void Unlock(MutexID id) {
        opsbuild::emu::UnlockMutex(opsbuild::emu::PipeOf(pipe), id);
    }
};

inline MutexID AllocMutexID() { return opsbuild::emu::TakeMutexId(); }
inline void ReleaseMutexID(MutexID id) { opsbuild::emu::ReturnMutexId(id); }

}  // namespace AscendC
