// The library calls behind the cube's instructions.
#pragma once

#include "basic_api/kernel_struct_fixpipe.h"
#include "basic_api/kernel_struct_mm.h"
#include "opsbuild_emu/transfer.h"

namespace opsbuild::emu::cube {

struct FeatureMap {
    uint16_t height, width;
    uint8_t pads[AscendC::PAD_SIZE];
};

// What the Set… calls leave behind for later instructions.
struct CubeRegisters {
    FeatureMap maps[2] = {};  // Left and right.
    uint64_t padValue = 0;
    uint32_t boundary = 0;
    AscendC::LoadDataRepeatParam repeat;
    // On dav-3510: the fractals between two strips of a 3D load's result, and what SetLoadDataRepeat keeps for
    // LoadData.
    uint16_t windowStripStride = 0;
    AscendC::LoadDataRepeatParam keptRepeat;
    bool hf32 = false;
    bool hf32TiesAway = false;
    uint16_t matrices = 0, sourceMatrixStride = 0;
    uint32_t matrixStride = 0;
    uint16_t rowStep = 0;
    uint64_t quantScalar = 0;
    Operand quantVector{};
};
OPSBUILD_EMU_API CubeRegisters& Settings();

struct Typed {
    Operand at;
    DType type;
};

// Nd2NzParams, whose fields have other sizes on other chips.
struct ToFractals {
    int64_t matrices, rows, columns;
    int64_t sourceMatrixStride, sourcePitch, matrixStride;  // In elements.
    int64_t stripStride, rowStride;                         // In blocks.
    bool byColumns = false;                                 // The source is DN, and its pitch is that of the columns.
    bool smallC0 = false;                                   // Each row takes four elements, and they follow each other.
};

OPSBUILD_EMU_API void CopyToFractals(const Operand& to, const Typed& from, const ToFractals& shape);
// The same, after the bursts have been laid out as a DataCopyPad into global memory would.
OPSBUILD_EMU_API void CopyBurstsToFractals(const Operand& to, const Typed& from, const Bursts& bursts,
                                           const ToFractals& shape);
OPSBUILD_EMU_API void CopyFromFractals(const Operand& to, const Typed& from, const AscendC::Nz2NdParamsFull& params);
OPSBUILD_EMU_API void CopyWidenedBias(const Typed& to, const Typed& from, const Bursts& bursts);
OPSBUILD_EMU_API void FillBlocks(const Typed& to, uint32_t repeats, uint32_t blocks, uint32_t gap, uint64_t value);

OPSBUILD_EMU_API void LoadFractals(const Operand& to, const Typed& from, const AscendC::LoadData2DParams& params);
OPSBUILD_EMU_API void LoadRectangle(const Operand& to, const Typed& from, const AscendC::LoadData2DParamsV2& params);
OPSBUILD_EMU_API void LoadSquares(const Operand& to, const Typed& from,
                                  const AscendC::LoadData2dTransposeParams& params);
OPSBUILD_EMU_API void LoadSquares(const Operand& to, const Typed& from,
                                  const AscendC::LoadData2dTransposeParamsV2& params);
// Where the scales of the matrix at this address of L0A or L0B are kept.
OPSBUILD_EMU_API Operand ScalesOf(const Operand& factor);
// `to` is such a place.
OPSBUILD_EMU_API void LoadScales(const Operand& to, const Operand& from, const AscendC::LoadData2DMxParams& params);
OPSBUILD_EMU_API void LoadSparse(const Operand& to, const Operand& from, const Operand& indices,
                                 const AscendC::LoadData2DParams& params);
// The feature map and the padding value come from the registers.
OPSBUILD_EMU_API void LoadColumns(const Operand& to, const Typed& from, const AscendC::detail::ImageToColumns& params);
OPSBUILD_EMU_API void LoadColumns(const Operand& to, const Typed& from, const AscendC::LoadData3DParamsV2Pro& params);

// `bias` may be null.
OPSBUILD_EMU_API void MultiplyFractals(const Typed& c, const Typed& a, const Typed& b, const Typed* bias,
                                       const AscendC::MmadParams& params, bool sparse);
// MmadMx.
OPSBUILD_EMU_API void MultiplyScaled(const Typed& c, const Typed& a, const Typed& b, const Typed* bias,
                                     const AscendC::MmadParams& params);

// All that the instruction which empties L0C is told, in dav-3510's units.
struct Emptying {
    AscendC::CO2Layout layout;
    int64_t rows, columns;
    int64_t stripStride;  // In L0C, in rows of a strip.
    int64_t pitch;        // In elements, between the result's strips, rows or columns.
    QuantMode_t mode = NoQuant;
    uint64_t quantiser = 0;
    bool relu = false, splitsChannels = false;
    uint8_t unitFlag = 0;
    // For ND and DN.
    int64_t matrices = 1, sourceMatrixStride = 0, matrixStride = 0;
    int64_t rowStep = 1;  // For DN, in L0C.
    // For UB.
    bool toUb = false;
    uint8_t dualMode = 0;  // 1 gives each vector core half of the rows, and 2 half of the columns.
    uint8_t subBlock = 0;
};

// `quantisers` is null unless the call gave them.
OPSBUILD_EMU_API void Fixpipe(const Typed& to, const Typed& from, const Operand* quantisers, AscendC::CO2Layout layout,
                              const AscendC::FixpipeParamsV220& params, bool toUb = false);
OPSBUILD_EMU_API void Fixpipe(const Typed& to, const Typed& from, const Operand* quantisers, const Emptying& how);
OPSBUILD_EMU_API void ClearUnitFlags();
OPSBUILD_EMU_API void CopySums(const Typed& to, const Typed& from, const AscendC::DataCopyCO12DstParams& params);

}  // namespace opsbuild::emu::cube
