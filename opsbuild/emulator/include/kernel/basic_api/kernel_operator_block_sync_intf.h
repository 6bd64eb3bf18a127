// Flags and barriers.
#pragma once

#include "basic_api/kernel_tensor.h"
#include "opsbuild_emu/signals.h"

namespace AscendC {

// clang-format off
#define OPSBUILD_HARD_EVENTS(X)                                                                                     \
    X(MTE2, MTE1) X(MTE1, MTE2) X(MTE1, M) X(M, MTE1) X(MTE2, V) X(V, MTE2) X(MTE3, V) X(V, MTE3) X(M, V) X(V, M)   \
    X(V, V) X(MTE3, MTE1) X(MTE1, MTE3) X(MTE1, V) X(MTE2, M) X(M, MTE2) X(V, MTE1) X(M, FIX) X(FIX, M)             \
    X(MTE3, MTE2) X(MTE2, MTE3) X(S, V) X(V, S) X(S, MTE2) X(MTE2, S) X(S, MTE3) X(MTE3, S) X(MTE2, FIX)            \
    X(FIX, MTE2) X(FIX, S) X(M, S) X(FIX, MTE3) X(MTE1, FIX) X(FIX, MTE1) X(FIX, FIX) X(FIX, V) X(V, FIX)
#define OPSBUILD_EVENT_NAME(from, to) from##_##to,
#define OPSBUILD_EVENT_PIPES(from, to) {opsbuild::emu::PipeOf(PIPE_##from), opsbuild::emu::PipeOf(PIPE_##to)},
// clang-format on

enum class HardEvent : uint8_t { OPSBUILD_HARD_EVENTS(OPSBUILD_EVENT_NAME) MAX };

namespace detail {
struct EventPipes {
    opsbuild::emu::Pipe from;
    opsbuild::emu::Pipe to;
};
inline constexpr EventPipes kEventPipes[] = {OPSBUILD_HARD_EVENTS(OPSBUILD_EVENT_PIPES)};
constexpr EventPipes PipesOf(HardEvent event) { return kEventPipes[static_cast<int>(event)]; }
}  // namespace detail

#undef OPSBUILD_HARD_EVENTS
#undef OPSBUILD_EVENT_NAME
#undef OPSBUILD_EVENT_PIPES

using TEventID = int8_t;
constexpr TEventID INVALID_TEVENTID = -1;
enum class MemDsbT : uint8_t { ALL, DDR, UB, SEQ };

template <HardEvent event>
void SetFlag(int32_t id) {
    opsbuild::emu::SetEvent(detail::PipesOf(event).from, detail::PipesOf(event).to, id);
}

template <HardEvent event>
void WaitFlag(int32_t id) {
    opsbuild::emu::WaitEvent(detail::PipesOf(event).from, detail::PipesOf(event).to, id);
}

template <pipe_t pipe>
void PipeBarrier() {
    static_assert(pipe != PIPE_S || !opsbuild::emu::kKernelArch.barsScalarBarrier, "PipeBarrier does not take PIPE_S");
    pipe_barrier(pipe);
}

namespace detail {
inline void WaitForScalar(MemDsbT memory) {
    using namespace opsbuild::emu;
    const Memories global = SetOf(Memory::kGlobal), ub = SetOf(Memory::kUb);
    ScalarBarrier(memory == MemDsbT::ALL   ? global | ub
                  : memory == MemDsbT::DDR ? global
                  : memory == MemDsbT::UB  ? ub
                                           : 0);
}
}  // namespace detail

template <MemDsbT memory>
void DataSyncBarrier() {
    detail::WaitForScalar(memory);
}

template <pipe_t from, pipe_t to>
class TQueSync {
public:
    void SetFlag(TEventID id) {
        static_assert(kTwoPipes, "TQueSync needs two different pipes, and not PIPE_ALL");
        set_flag(from, to, id);
    }
    void WaitFlag(TEventID id) {
        static_assert(kTwoPipes, "TQueSync needs two different pipes, and not PIPE_ALL");
        wait_flag(from, to, id);
    }

private:
    static constexpr bool kTwoPipes = from != to && from != PIPE_ALL && to != PIPE_ALL;
};

template <bool vectorCoresOnly = true>
void SyncAll() {
    const opsbuild::emu::CoreState& core = opsbuild::emu::ThisCore();
    // On dav-2201 the cube cores that call it meet each other.
    if (vectorCoresOnly && core.cube && core.ratio.vector != 0 && !opsbuild::emu::kKernelArch.usesFftsPlus) return;
    opsbuild::emu::SyncCores(!vectorCoresOnly);
}

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
struct SyncAllConfig {
    pipe_t triggerPipe;
    pipe_t waitPipe;
};
inline constexpr SyncAllConfig DEFAULT_SYNC_ALL_CONFIG{PIPE_ALL, PIPE_ALL};

template <bool vectorCoresOnly, const SyncAllConfig& config>
void SyncAll() {
    using namespace opsbuild::emu;
    constexpr auto isAllowed = [](pipe_t pipe) { return pipe == PIPE_ALL || pipe == PIPE_MTE2 || pipe == PIPE_MTE3; };
    static_assert(!vectorCoresOnly || (isAllowed(config.triggerPipe) && isAllowed(config.waitPipe)),
                  "SyncAllConfig takes PIPE_MTE2, PIPE_MTE3 or PIPE_ALL");
    if (!vectorCoresOnly || ThisCore().cube) return SyncAll<vectorCoresOnly>();
    SyncVectorCores(PipeOf(config.triggerPipe), PipeOf(config.waitPipe));
}
#endif

template <bool vectorCoresOnly = true>
void SyncAll(const GlobalTensor<int32_t>& workspace, const LocalTensor<int32_t>& local, int32_t usedCores = 0) {
    if (!opsbuild::emu::ThisCore().cube) opsbuild::emu::MeetAt(workspace.AsOperand(), local.AsOperand(), usedCores);
}

template <uint8_t mode, pipe_t pipe>
void CrossCoreSetFlag(uint16_t id) {
    opsbuild::emu::SetCrossCoreFlag(mode, opsbuild::emu::PipeOf(pipe), id);
}

template <uint8_t mode = 0, pipe_t pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) {
    opsbuild::emu::WaitCrossCoreFlag(id, mode, opsbuild::emu::PipeOf(pipe));
}

// The older names for the flags between a block's cube core and its vector cores.
template <pipe_t pipe>
void NotifyEvent(uint16_t id) {
    CrossCoreSetFlag<2, pipe>(id);
}

template <pipe_t pipe = PIPE_S>
void WaitEvent(uint16_t id) {
    CrossCoreWaitFlag<0, pipe>(id);
}

}  // namespace AscendC
