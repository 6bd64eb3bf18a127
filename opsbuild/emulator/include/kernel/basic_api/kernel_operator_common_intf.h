// Utilities: spare UB, filling global memory, tasks and counters.
#pragma once

#include "basic_api/kernel_tpipe.h"
#include "opsbuild_emu/helpers.h"
#include "opsbuild_emu/spec/apis/copies.h"

namespace AscendC {

// All of UB that the TPipe has not handed out.
template <typename T, TPosition position>
bool PopStackBuffer(LocalTensor<T>& tensor) {
    static_assert(GetPhyType(position) == Hardware::UB, "only UB has a stack buffer");
    const opsbuild::emu::Spare spare = opsbuild::emu::SpareUb(GetTPipePtr() ? &GetTPipePtr()->arena : nullptr);
    tensor.SetAddr({spare.bytes, spare.address, nullptr, static_cast<uint8_t>(position)});
    return spare.bytes != 0;
}

template <typename T>
void InitOutput(const GlobalTensor<T>& tensor, uint32_t count, PrimT<T> value = 0) {
    opsbuild::emu::FillGlobal(opsbuild::emu::apis::kInitOutput, tensor.AsOperand(), count, &value, sizeof(value));
}

template <typename T>
void Fill(const GlobalTensor<T>& tensor, uint64_t count, PrimT<T> value) {
    opsbuild::emu::FillGlobal(opsbuild::emu::apis::kFillGlobal, tensor.AsOperand(), count, &value, sizeof(value));
}

template <typename T>
void InitGlobalMemory(const GlobalTensor<T>& tensor, uint64_t count, PrimT<T> value) {
    opsbuild::emu::FillGlobal(opsbuild::emu::apis::kInitGlobalMemory, tensor.AsOperand(), count, &value, sizeof(value));
}

// These let the parts of a SuperKernel overlap. Here each launch has ended before the next starts.
template <pipe_t vectorPipe = PIPE_MTE3, pipe_t cubePipe = PIPE_FIX, bool force = false>
void SetNextTaskStart() {}
template <bool force = false>
void WaitPreTaskEnd() {}

template <int cycles = 1>
void Nop() {}

inline int64_t GetSystemCycle() { return opsbuild::emu::ReadCycleCounter(); }

enum class EngineType : int32_t { AIC = 1, AIV = 2 };

template <EngineType engine, auto function, typename... Arguments>
void Async(Arguments... arguments) {
    if (g_coreType == static_cast<int32_t>(engine)) function(arguments...);
}

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
constexpr uint32_t GetVecLen() { return opsbuild::emu::kKernelArch.vectorRegisterBytes; }
static inline uint32_t GetRuntimeUBSize() { return TOTAL_UB_SIZE + opsbuild::emu::kUbFromStack; }
#endif

}  // namespace AscendC
