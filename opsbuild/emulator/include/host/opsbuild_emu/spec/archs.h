// What differs between the emulated architectures. Code asks for a fact by name, and never compares a number.
// The chips of each, and what the build tools know of it, are in chips.def.
#pragma once

#include "opsbuild_emu/spec/terms.h"

// Designated initialisers are an extension before C++20.
#pragma GCC system_header

namespace opsbuild {
namespace emu {

struct Arch {
    ArchId id;
    int number;  // __NPU_ARCH__
    const char* name;

    uint32_t ubBytes;
    uint32_t l1Bytes;
    uint32_t l0aBytes;
    uint32_t l0bBytes;
    uint32_t l0cBytes;
    uint32_t biasBytes;
    uint32_t fixpipeBytes;  // The part of the fixpipe buffer that holds quantisation parameters.
    uint32_t wholeFixpipeBytes;
    uint32_t scaleBytes;          // Beside each of L0A and L0B, for the scales of MX products.
    uint32_t ssbufferBytes;       // Each core's part. The cores of a mixed block share all three.
    uint32_t apiReservedUbBytes;  // Past ubBytes. A flag of the compiler gives each of these two to the kernel.
    uint32_t stackReservedUbBytes;
    uint32_t spareUbBytes;         // The end of UB, which some instructions use for themselves.
    uint32_t cubeMessageBytes;     // What tiling functions are not offered of UB and L1.
    uint32_t stackGuardBytes;      // What PopStackBuffer leaves of the end of UB.
    uint32_t groupWorkspaceBytes;  // For cube groups and GroupBarrier.
    uint32_t vectorRegisterBytes;  // 0 if the vector unit has no registers.
    uint32_t biasBurstBytes;       // The unit of a copy into the bias buffer.
    uint32_t hf32DroppedBits;
    uint32_t allocationPaddingBytes;  // What aclrtMalloc adds after the last whole block.
    uint32_t ubFloatStripBytes;       // The width of the strips that ND to NZ makes of floats in UB.

    bool leftFractalsByRows;               // The order of the fractals in L0A.
    bool bitwiseCountsHalfWords;           // And and Or count 16-bit elements, whatever the type.
    bool comparesWholeRepeats;             // Compare drops the rest of a count.
    bool comparesIntegersOnlyForEquality;  // Whatever the mode.
    bool broadcastsWholeBlocks;            // Broadcast repeats only rows of whole blocks.
    bool dumpsCubeInputs;                  // DumpTensor reaches L0A, L0B, and the bias and fixpipe buffers.
    bool copiesL1ToUb;
    bool fixpipeCountsElements;  // Between NZ strips, and rows of a strip between matrices. Otherwise blocks and
                                 // fractals.
    bool quantisersShift;        // Bits 32 to 36 of a quantisation parameter count.
    bool isBiasCountsWithBias;   // Otherwise an Mmad that has a bias takes no notice of isBias.
    bool hasWideNd2NzFields;     // Some of Nd2NzParams' fields have 32 bits.
    bool hasWideCopyGaps;        // DataCopyExtParams' strides have 64 bits and a sign.
    bool
        reachesCubeThroughGm;  // A vector core's messages and data for the cube core pass through the system workspace.
    bool usesFftsPlus;
    bool flagsWaitOnOnePipe;  // CrossCoreWaitFlag holds back only the pipe that it names.
    bool queuesHoldEventIds;  // Otherwise they have locks of their own.
    bool poolsInL0c;
    bool resetKeepsPools;    // Otherwise a TBufPool starts at address 0 after its Reset.
    bool namesVectorPipe;    // An EnQue that names VECCALC means pipe V. Otherwise all of UB is one position.
    bool barsScalarBarrier;  // PipeBarrier<PIPE_S> does not compile.
    bool reinterpretsGlobalTensors;
    bool tellsUbSize;  // Otherwise GetUBSizeInBytes is 0.
};

constexpr Arch kArchs[kArchCount] = {
    {
        .id = kDav2201,
        .number = 2201,
        .name = "dav-2201",
        .ubBytes = 192 << 10,
        .l1Bytes = 512 << 10,
        .l0aBytes = 64 << 10,
        .l0bBytes = 64 << 10,
        .l0cBytes = 128 << 10,
        .biasBytes = 1 << 10,
        .fixpipeBytes = 2 << 10,
        .wholeFixpipeBytes = 7 << 10,
        .scaleBytes = 0,
        .ssbufferBytes = 0,
        .apiReservedUbBytes = 0,
        .stackReservedUbBytes = 0,
        .spareUbBytes = 8 << 10,
        .cubeMessageBytes = 256,
        .stackGuardBytes = 128,
        .groupWorkspaceBytes = 1 << 20,
        .vectorRegisterBytes = 0,
        .biasBurstBytes = 64,
        .hf32DroppedBits = 12,
        .allocationPaddingBytes = 32,
        .ubFloatStripBytes = 64,
        .leftFractalsByRows = true,
        .bitwiseCountsHalfWords = true,
        .comparesWholeRepeats = true,
        .comparesIntegersOnlyForEquality = true,
        .broadcastsWholeBlocks = true,
        .dumpsCubeInputs = false,
        .copiesL1ToUb = false,
        .fixpipeCountsElements = false,
        .quantisersShift = true,
        .isBiasCountsWithBias = false,
        .hasWideNd2NzFields = false,
        .hasWideCopyGaps = false,
        .reachesCubeThroughGm = true,
        .usesFftsPlus = true,
        .flagsWaitOnOnePipe = false,
        .queuesHoldEventIds = true,
        .poolsInL0c = false,
        .resetKeepsPools = false,
        .namesVectorPipe = false,
        .barsScalarBarrier = false,
        .reinterpretsGlobalTensors = false,
        .tellsUbSize = false,
    },
    {
        .id = kDav3510,
        .number = 3510,
        .name = "dav-3510",
        .ubBytes = 248 << 10,
        .l1Bytes = 512 << 10,
        .l0aBytes = 64 << 10,
        .l0bBytes = 64 << 10,
        .l0cBytes = 256 << 10,
        .biasBytes = 4 << 10,
        .fixpipeBytes = 4 << 10,
        .wholeFixpipeBytes = 16 << 10,
        .scaleBytes = 4 << 10,
        .ssbufferBytes = 1 << 10,
        .apiReservedUbBytes = 2 << 10,
        .stackReservedUbBytes = 6 << 10,
        .spareUbBytes = 0,
        .cubeMessageBytes = 0,
        .stackGuardBytes = 0,
        .groupWorkspaceBytes = UINT32_MAX,
        .vectorRegisterBytes = 256,
        .biasBurstBytes = 32,
        .hf32DroppedBits = 13,
        .allocationPaddingBytes = 0,
        .ubFloatStripBytes = 32,
        .leftFractalsByRows = false,
        .bitwiseCountsHalfWords = false,
        .comparesWholeRepeats = false,
        .comparesIntegersOnlyForEquality = false,
        .broadcastsWholeBlocks = false,
        .dumpsCubeInputs = true,
        .copiesL1ToUb = true,
        .fixpipeCountsElements = true,
        .quantisersShift = false,
        .isBiasCountsWithBias = true,
        .hasWideNd2NzFields = true,
        .hasWideCopyGaps = true,
        .reachesCubeThroughGm = false,
        .usesFftsPlus = false,
        .flagsWaitOnOnePipe = true,
        .queuesHoldEventIds = false,
        .poolsInL0c = true,
        .resetKeepsPools = true,
        .namesVectorPipe = true,
        .barsScalarBarrier = true,
        .reinterpretsGlobalTensors = true,
        .tellsUbSize = true,
    },
};

// For constants. A number that has no row does not compile.
constexpr const Arch& ArchNumbered(int number, int from = 0) {
    return kArchs[from].number == number ? kArchs[from] : ArchNumbered(number, from + 1);
}

#ifdef __NPU_ARCH__
// What this kernel is compiled for.
constexpr Arch kKernelArch = ArchNumbered(__NPU_ARCH__);

// The facts that decide whether a name is declared at all.
#define OPSBUILD_ARCH_HAS_MX (__NPU_ARCH__ == 3510)
#define OPSBUILD_ARCH_HAS_SCALAR_ATOMICS (__NPU_ARCH__ == 3510)
#define OPSBUILD_ARCH_HAS_VECTOR_REGISTERS (__NPU_ARCH__ == 3510)
#else
// The emulator's libraries serve every architecture, and see kernels' headers as the first does.
constexpr Arch kKernelArch = kArchs[0];
#endif

}  // namespace emu
}  // namespace opsbuild
