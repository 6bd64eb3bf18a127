// Forms of the cube's instructions and of copies that belong to other chips, or that the emulator does not model.
// Kernels name them in branches that never run, so each compiles, and stops the kernel if it is called.
#pragma once

#include "basic_api/kernel_operator_fixpipe_intf.h"

#define OPSBUILD_UNMODELLED_CALL(Name)                  \
    template <typename... Types, typename... Arguments> \
    void Name(const Arguments&...) {                    \
        ::opsbuild::emu::Unsupported(#Name);            \
    }

namespace AscendC {

namespace detail {
// No call reads these structs, so their constructors take any numbers.
struct Unread {
    template <typename... Values>
    Unread(const Values&...) {}
};
}  // namespace detail

#if !OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
enum class DataCopyMVType : uint8_t { UB_TO_OUT, OUT_TO_UB };
struct LoopModeParams : detail::Unread {
    using Unread::Unread;
    uint32_t loop1Size = 0, loop2Size = 0;
    uint64_t loop1SrcStride = 0, loop1DstStride = 0, loop2SrcStride = 0, loop2DstStride = 0;
};
OPSBUILD_UNMODELLED_CALL(SetLoopModePara)
OPSBUILD_UNMODELLED_CALL(ResetLoopModePara)
#endif

template <typename T>
struct LoadData3DParamsV1 : detail::Unread {
    using Unread::Unread;
    uint8_t padList[PAD_SIZE] = {};
    uint8_t strideW = 0, strideH = 0, filterW = 0, filterH = 0, dilationFilterW = 0, dilationFilterH = 0;
    uint8_t jumpStride = 0, repeatMode = 0, repeatTime = 0, cSize = 0, fetchFilterW = 0, fetchFilterH = 0;
    uint16_t l1H = 0, l1W = 0, c1Index = 0;
    int16_t leftTopW = 0, leftTopH = 0;
    T padValue = 0;
};

struct LoadImageToLocalParams : detail::Unread {
    using Unread::Unread;
    uint16_t horizSize = 0, vertSize = 0, horizStartPos = 0, vertStartPos = 0, srcHorizSize = 0;
    uint16_t leftPadSize = 0, rightPadSize = 0;
    uint8_t topPadSize = 0, botPadSize = 0, sid = 0;
};

template <typename T, const IsResetLoad3dConfig& = IS_RESER_LOAD3D_DEFAULT_CONFIG, typename U>
void LoadData(const LocalTensor<T>&, const LocalTensor<T>&, const LoadData3DParamsV1<U>&) {
    opsbuild::emu::Unsupported("LoadData", "with LoadData3DParamsV1");
}

#if !OPSBUILD_ARCH_HAS_MX
OPSBUILD_UNMODELLED_CALL(DataCopyL1ToUB)
OPSBUILD_UNMODELLED_CALL(LoadDataWithStride)
OPSBUILD_UNMODELLED_CALL(MmadMx)
OPSBUILD_UNMODELLED_CALL(SetLoadDataRepeatWithStride)
#endif

OPSBUILD_UNMODELLED_CALL(BroadCastVecToMM)
OPSBUILD_UNMODELLED_CALL(LoadDataUnzip)
OPSBUILD_UNMODELLED_CALL(LoadImageToLocal)
OPSBUILD_UNMODELLED_CALL(LoadUnzipIndex)
OPSBUILD_UNMODELLED_CALL(SetFixPipeAddr)
OPSBUILD_UNMODELLED_CALL(SetFixPipeClipRelu)

}  // namespace AscendC

#undef OPSBUILD_UNMODELLED_CALL
