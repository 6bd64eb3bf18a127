// The library calls behind DataCopy and DataCopyPad.
#pragma once

#include "opsbuild_emu/machine.h"

namespace opsbuild::emu {

// The pipe that moves data between two memories.
constexpr Pipe TransferPipe(Memory from, Memory to) {
    if (from == Memory::kGlobal) return Pipe::kMte2;
    if (from == Memory::kL0c || to == Memory::kFixpipe) return Pipe::kFixpipe;
    if (to == Memory::kGlobal || to == Memory::kL1) return Pipe::kMte3;
    return from == Memory::kUb ? Pipe::kVector : Pipe::kMte1;
}

// False if this kind of core skips such a transfer, as it does on the device.
OPSBUILD_EMU_API bool CanTransfer(Memory from, Memory to);

struct Bursts {
    uint32_t count;
    uint32_t length;
    int64_t sourceGap;
    int64_t destinationGap;
};

// The C API says where the padding comes from, and the other APIs leave that to their rules.
enum class PadWith : uint8_t { kUsual, kRegister, kFirstElement };

struct Padding {
    bool setsValue;
    uint32_t left;  // In elements.
    uint32_t right;
    uint64_t value;
    bool isCompact = false;  // The bursts follow each other in local memory, and only the last is padded.
    PadWith source = PadWith::kUsual;
};

// Strides are in bytes.
struct CopyLoop {
    int64_t count = 1;
    int64_t sourceStride = 0;
    int64_t destinationStride = 0;
};
struct CopyLoops {
    CopyLoop inner, outer;
};

// Loop mode: from now on, each copy of bursts from GM to UB, or each the other way, runs inside these loops.
OPSBUILD_EMU_API void SetCopyLoops(bool loads, const CopyLoops& loops);
// The same for a cube core's copies from GM to L1.
OPSBUILD_EMU_API void SetCopyLoopsIntoL1(const CopyLoops& loops);

OPSBUILD_EMU_API void CopyElements(const Operand& to, const Operand& from, uint32_t count, uint32_t bits, DType type);
// The length and the gaps count blocks.
OPSBUILD_EMU_API void CopyBursts(const Operand& to, const Operand& from, const Bursts& bursts, uint32_t bits,
                                 DType type = DType::kUint8);
// The same from a cube core, into the UB of one of its block's vector cores.
OPSBUILD_EMU_API void CopyL1ToUb(const Operand& to, const Operand& from, const Bursts& bursts, DType type,
                                 uint32_t subBlock);
// The length counts bytes. A gap counts bytes in global memory and blocks in local memory.
OPSBUILD_EMU_API void CopyPadded(const Operand& to, const Operand& from, const Bursts& bursts, uint32_t bits,
                                 DType type, const Padding& padding);
// The same for the C API on dav-3510. A stride is the bytes from one burst's start to the next's.
struct StridedBursts {
    uint32_t count;
    uint32_t bytes;
    int64_t sourceStride;
    int64_t destinationStride;
};
OPSBUILD_EMU_API void CopyStrided(const Operand& to, const Operand& from, const StridedBursts& shape, DType type,
                                  Padding padding);
OPSBUILD_EMU_API void SetPaddingValue(uint64_t value);

}  // namespace opsbuild::emu
