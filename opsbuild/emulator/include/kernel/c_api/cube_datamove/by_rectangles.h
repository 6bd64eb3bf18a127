// dav-3510's copies for the cube, whose loads take a rectangle of fractals.
#pragma once

#include "c_api/cube_datamove/cube_datamove.h"
#include "c_api/vector_datamove/by_strides.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
namespace opsbuild::emu::c {

// A load only moves bits, so one type stands for all of its width.
template <typename T>
using Moved =
    std::conditional_t<Is<T>(kI4 | kFloats4), fp4x2_e2m1_t,
                       std::conditional_t<sizeof(T) == 1, int8_t, std::conditional_t<sizeof(T) == 2, half, float>>>;

template <typename T>
cube::Typed InL1(T* src) {
    return AscendC::detail::OnCube(cce::L1Of<Moved<T>>(src));
}

struct CubeSettings {
    uint64_t fractals;  // MTE2_NZ_PARA.
    CopyLoops loops;
    uint64_t rightRepeats = 1 << 16, rightPadding;
};

inline void SetRepeats(const char* name, uint64_t config) {
    if (config >> 48 != 0) Unsupported(name, "with a first row in the result");
    AscendC::SetLoadDataRepeatWithStride({cce::Field(config, 0), static_cast<uint8_t>(config >> 16),
                                          static_cast<uint8_t>(config >> 24 & 1), cce::Field(config, 32)});
}

// The right feature map has repeats and a padding value of its own.
struct ChosenRegisters {
    explicit ChosenRegisters(bool right) {
        if (!right) return;
        const CubeSettings& own = CoreLocal<CubeSettings>();
        if (own.rightPadding >> 32 != 0) Unsupported("asc_set_l12l0_padding_val", "with padding by channels");
        SetRepeats("asc_set_l3d_rpt_b", own.rightRepeats);
        cube::Settings().padValue = own.rightPadding;
        cube::Settings().maps[0] = left.maps[1];
    }
    ~ChosenRegisters() { cube::Settings() = left; }

    const cube::CubeRegisters left = cube::Settings();
};

template <typename T>
void ToFractals(T* dst, T* src, uint64_t pitch, uint16_t rows, uint32_t columns, uint64_t matrixStride, bool byColumns,
                bool smallC0) {
    const uint64_t config = CoreLocal<CubeSettings>().fractals;
    if (!ThisCore().cube) return;
    if (cce::Field(config, 0) == 0) {
        Report(rules::kCopyRangeCount, "Call asc_set_gm2l1_nz_para first.", "%s is set to copy no matrix",
               RunningCFunction());
    }
    if ((pitch | matrixStride) % sizeof(T) != 0) Unsupported(RunningCFunction(), "with a stride of parts of elements");
    constexpr int64_t size = sizeof(T);
    cube::CopyToFractals(cce::L1Of<Moved<T>>(dst).AsOperand(), {Global(src), kDType<Moved<T>>},
                         {cce::Field(config, 0), rows, columns, int64_t(matrixStride) / size, int64_t(pitch) / size,
                          cce::Field(config, 48) * kBlockBytes / size, cce::Field(config, 32), cce::Field(config, 16),
                          byColumns, smallC0 && columns <= 4});
}

// All the copies out of L0C take these.
struct Drain {
    uint16_t columns, rows;
    uint32_t pitch;
    uint16_t stripStride;
    uint8_t unitFlag;
    uint64_t mode;
    uint8_t relu;
    bool splits, toNd, toDn;
    bool postProcesses;
    uint8_t dualMode = 0, subBlock = 0;
};

template <typename T, typename Sum>
void EmptySums(const Operand& to, Sum* src, const Drain& asked) {
    static_assert(Is<Sum>(kF32 | kI32), "a copy out of L0C does not take these element types");
    using AscendC::CO2Layout;
    const char* const name = RunningCFunction();
    if (!ThisCore().cube) return;
    if (std::is_void_v<T>) Unsupported(name, "to 4-bit elements");
    if (asked.postProcesses || asked.relu > 1) {
        Unsupported(name, "with a clipped or leaky ReLU, a second quantisation, an elementwise step or broadcasting");
    }
    if (asked.toNd && asked.toDn) Report(rules::kArgument, "Choose one.", "%s is asked for both ND and DN", name);
    const cube::CubeRegisters& settings = cube::Settings();
    if ((asked.toNd || asked.toDn) && (settings.matrices == 0 || (asked.toDn && settings.rowStep == 0))) {
        Report(rules::kCopyRangeCount, "Call asc_set_l0c2gm_nz2nd first, and for DN asc_set_l0c2gm_channel_para.",
               "%s is set to copy no matrix", name);
    }
    const CO2Layout layout = asked.toNd ? CO2Layout::ROW_MAJOR : asked.toDn ? CO2Layout::COLUMN_MAJOR : CO2Layout::NZ;
    cube::Fixpipe({to, kDType<std::conditional_t<std::is_void_v<T>, Int4, T>>},
                  AscendC::detail::OnCube(cce::L0cOf<Sum>(src)), nullptr,
                  {layout, asked.rows, asked.columns, asked.stripStride, asked.pitch,
                   static_cast<QuantMode_t>(asked.mode), settings.quantScalar, asked.relu != 0, asked.splits,
                   asked.unitFlag, settings.matrices, settings.sourceMatrixStride, settings.matrixStride,
                   asked.toDn ? settings.rowStep : 1, to.memory == Memory::kUb, asked.dualMode, asked.subBlock});
}

}  // namespace opsbuild::emu::c

namespace opsbuild::emu::builtins {

// clang-format off
enum QuantMode_post {
    NoConv, QS162B8_POST, VQS162B8_POST, QF162B8_POST, VQF162B8_POST, QS162S4_POST, VQS162S4_POST, QF162S4_POST,
    VQF162S4_POST, QS162S16_POST, VQS162S16_POST, QF162S16_POST, VQF162S16_POST
};
// clang-format on

inline void asc_set_gm2l1_nz_para(uint64_t config) { CoreLocal<c::CubeSettings>().fractals = config; }
inline void asc_set_l3d_rpt_b(uint64_t config) { CoreLocal<c::CubeSettings>().rightRepeats = config; }
inline void asc_set_l12l0_padding_val(uint64_t config) { CoreLocal<c::CubeSettings>().rightPadding = config; }
inline void asc_set_l13d_rpt(asc_load3d_v2_config& repeats) { c::SetRepeats(__func__, repeats.config); }
inline void asc_set_l0c2gm_channel_para(uint64_t config) { cube::Settings().rowStep = config >> 48; }
inline void asc_set_l0c2gm_nz2nd(uint64_t matrices, uint64_t srcStride, uint64_t dstStride) {
    OPSBUILD_C_CALL;
    AscendC::SetFixpipeNz2ndFlag(matrices, srcStride, dstStride);
}

// Only modes that fail by name read these three.
inline void asc_set_l0c2gm_quant_post(uint64_t) {}
inline void asc_set_l0c2gm_relu_alpha(uint64_t) {}
inline void asc_set_gm2l1_pad(uint32_t) {}

inline void asc_set_gm2l1_loop_size(uint64_t inner, uint64_t outer) {
    OPSBUILD_C_CALL;
    CopyLoops& loops = CoreLocal<c::CubeSettings>().loops;
    loops.inner.count = inner, loops.outer.count = outer;
    SetCopyLoopsIntoL1(loops);
}
#define OPSBUILD_C_LOOP_STRIDES(name, loop)                                            \
    inline void name(uint64_t srcStride, uint64_t dstStride) {                         \
        OPSBUILD_C_CALL;                                                               \
        CopyLoops& loops = CoreLocal<c::CubeSettings>().loops;                         \
        loops.loop.sourceStride = srcStride, loops.loop.destinationStride = dstStride; \
        SetCopyLoopsIntoL1(loops);                                                     \
    }
OPSBUILD_C_LOOP_STRIDES(asc_set_gm2l1_loop1_stride, inner)
OPSBUILD_C_LOOP_STRIDES(asc_set_gm2l1_loop2_stride, outer)
#undef OPSBUILD_C_LOOP_STRIDES

// An unnamed uint8_t is the mode of the L2 cache, which changes no value.
template <typename T>
void asc_copy_gm2l1_align(T* dst, T* src, uint32_t bursts, uint32_t bytes, uint8_t left, uint8_t right,
                          bool padsWithConstant, uint8_t, uint64_t srcStride, uint32_t dstStride) {
    OPSBUILD_C_TAKES(asc_copy_gm2l1_align, c::Is<T>(c::kInts8 | c::kWords | c::kHif8));
    MarkCoreUse<kUsesCube, T>();
    OPSBUILD_C_CALL;
    if (!ThisCore().cube) return;
    const bool isCompact = bursts > 1 && dstStride == bytes;
    if (padsWithConstant && (left + right != 0 || (isCompact ? bursts * bytes : bytes) % kBlockBytes != 0)) {
        Unsupported(__func__, "that pads with a constant");
    }
    c::CopyByStrides<T>(cce::L1Of<T>(dst).AsOperand(), c::Global(src), bursts, bytes, srcStride, dstStride,
                        {false, left, right, 0, false, PadWith::kFirstElement});
}

// The length and the strides count blocks.
template <typename Byte = uint8_t>
void asc_copy_gm2l1(void* dst, void* src, uint32_t bursts, uint32_t blocks, uint8_t padMode, uint64_t srcStride,
                    uint32_t dstStride) {
    MarkCoreUse<kUsesCube, Byte>();
    OPSBUILD_C_CALL;
    if (!ThisCore().cube) return;
    const CopyLoops& loops = CoreLocal<c::CubeSettings>().loops;
    if (padMode != 0) Unsupported(__func__, "with padding");
    if (loops.inner.count != 1 || loops.outer.count != 1) Unsupported(__func__, "in loop mode");
    c::CopyByStrides<Byte>(cce::L1Of<Byte>(dst).AsOperand(), c::Global(src), bursts, blocks * kBlockBytes,
                           srcStride * kBlockBytes, dstStride * kBlockBytes, {});
}

// It obeys a source stride that nothing in the C API sets.
template <typename T>
void asc_copy_gm2l1(T*, T*, uint32_t, uint32_t, uint16_t, uint16_t, uint16_t, uint8_t, uint8_t) {
    Unsupported(__func__, "of a rectangle of fractals");
}

#define OPSBUILD_C_TO_FRACTALS(name, byColumns)                                                                \
    template <typename T>                                                                                      \
    void name(T* dst, T* src, uint64_t pitch, uint8_t, uint16_t rows, uint32_t columns, uint64_t matrixStride, \
              bool smallC0) {                                                                                  \
        OPSBUILD_C_TAKES(name, c::Is<T>(c::kCopied));                                                          \
        MarkCoreUse<kUsesCube, T>();                                                                           \
        OPSBUILD_C_CALL;                                                                                       \
        c::ToFractals(dst, src, pitch, rows, columns, matrixStride, byColumns, smallC0);                       \
    }                                                                                                          \
    OPSBUILD_C_SYNC(name, 8)
OPSBUILD_C_TO_FRACTALS(asc_copy_gm2l1_nd2nz, false)
OPSBUILD_C_TO_FRACTALS(asc_copy_gm2l1_dn2nz, true)
#undef OPSBUILD_C_TO_FRACTALS

#define OPSBUILD_C_RECTANGLE(name, To, transposes)                                                       \
    template <typename T>                                                                                \
    void name(T* dst, T* src, uint16_t firstM, uint16_t firstK, uint8_t m, uint8_t k, int16_t srcStride, \
              uint16_t dstStride) {                                                                      \
        OPSBUILD_C_TAKES(name, c::Is<T>(c::kCopied | c::kI4 | c::kFloats4));                             \
        OPSBUILD_C_CALL;                                                                                 \
        cube::LoadRectangle(cce::To<uint8_t>(dst).AsOperand(), c::InL1(src),                             \
                            {firstM, firstK, m, k, srcStride, dstStride, transposes, 0});                \
    }
// The address of scales is a sixteenth of their matrix's.
#define OPSBUILD_C_LOADS_INTO(name, side, To)                                                                        \
    OPSBUILD_C_RECTANGLE(name, To, false)                                                                            \
    OPSBUILD_C_RECTANGLE(name##_transpose, To, true)                                                                 \
    template <typename T>                                                                                            \
    void name(T* dst, T* src, OPSBUILD_CCE_WINDOWS) {                                                                \
        OPSBUILD_C_TAKES(name, c::Is<T>(c::kCopied));                                                                \
        OPSBUILD_C_CALL;                                                                                             \
        const c::ChosenRegisters registers(right);                                                                   \
        img2colv2_cbuf_to_##side((c::Moved<T>*)dst, (c::Moved<T>*)src, k, m, firstK, firstM, stepW, stepH, windowW,  \
                                 windowH, dilationW, dilationH, wider, taller, transposes, false, channels);         \
    }                                                                                                                \
    template <typename T>                                                                                            \
    void name##_mx(uint64_t dst, T* src, uint16_t firstX, uint16_t firstY, uint8_t x, uint8_t y, uint16_t srcStride, \
                   uint16_t dstStride) {                                                                             \
        OPSBUILD_C_TAKES(name##_mx, c::Is<T>(c::kE8m0));                                                             \
        OPSBUILD_C_CALL;                                                                                             \
        if (!ThisCore().cube) return;                                                                                \
        cube::LoadScales(cube::ScalesOf(cce::To<uint8_t>(reinterpret_cast<void*>(16 * dst)).AsOperand()),            \
                         c::InL1(src).at, {firstX, firstY, x, y, srcStride, dstStride});                             \
    }                                                                                                                \
    OPSBUILD_C_SYNC(name, 8, 17)                                                                                     \
    OPSBUILD_C_SYNC(name##_transpose, 8)                                                                             \
    OPSBUILD_C_SYNC(name##_mx, 8)
OPSBUILD_C_LOADS_INTO(asc_copy_l12l0a, ca, L0aOf)
OPSBUILD_C_LOADS_INTO(asc_copy_l12l0b, cb, L0bOf)
#undef OPSBUILD_C_LOADS_INTO
#undef OPSBUILD_C_RECTANGLE

template <typename T>
void asc_copy_l12l0b_trans(T* dst, T* src, OPSBUILD_CCE_FRACTALS, uint16_t dstGap, uint16_t dstFractalGap,
                           uint16_t srcFractalGap) {
    OPSBUILD_C_TAKES(asc_copy_l12l0b_trans, c::Is<T>((c::kCopied & ~c::kInts16) | c::kI4 | c::kFloats4));
    OPSBUILD_C_CALL;
    cube::LoadSquares(
        cce::L0bOf<uint8_t>(dst).AsOperand(), c::InL1(src),
        AscendC::LoadData2dTransposeParamsV2(first, repeats, srcStride, dstGap, dstFractalGap, srcFractalGap));
}

template <typename Byte = uint8_t>
void asc_copy_l12ub(void* dst, void* src, bool subBlock, OPSBUILD_CCE_BURSTS) {
    MarkCoreUse<kUsesVector, Byte>();
    OPSBUILD_C_CALL;
    CopyL1ToUb(cce::UbOf<Byte>(dst).AsOperand(), c::InL1(static_cast<Byte*>(src)).at, {bursts, length, srcGap, dstGap},
               kDType<Byte>, subBlock);
}

// The other forms widen half.
template <typename T, std::enable_if_t<c::Is<T>(c::kBf16), int> = 0>
void asc_copy_l12bt(uint64_t dst, T* src, uint16_t widens, OPSBUILD_CCE_BURSTS) {
    OPSBUILD_C_CALL;
    if (widens == 0) return copy_cbuf_to_bt(dst, src, widens, bursts, length, srcGap, dstGap);
    AscendC::DataCopy(cce::At<AscendC::TPosition::C2, float>(dst), cce::L1Of<T>(src), OPSBUILD_CCE_BURST_PARAMS);
}

#define OPSBUILD_C_SHAPE uint16_t columns, uint16_t rows, uint32_t pitch, uint16_t stripStride
#define OPSBUILD_C_STEPS                                                                                       \
    uint8_t clips, uint8_t unitFlag, uint64_t mode, uint8_t relu, bool splits, bool toNd, uint64_t secondMode, \
        uint8_t secondRelu, bool secondClips, uint8_t elementwise, bool dequantises, bool padsC0
#define OPSBUILD_C_DRAIN(...)                                                                                \
    {columns,                                                                                                \
     rows,                                                                                                   \
     pitch,                                                                                                  \
     stripStride,                                                                                            \
     unitFlag,                                                                                               \
     mode,                                                                                                   \
     relu,                                                                                                   \
     splits,                                                                                                 \
     toNd,                                                                                                   \
     toDn,                                                                                                   \
     clips || secondMode || secondRelu || secondClips || elementwise || dequantises || padsC0 || broadcasts, \
     __VA_ARGS__}

template <typename T, typename Sum>
void asc_copy_l0c2gm(T* dst, Sum* src, OPSBUILD_C_SHAPE, uint8_t, OPSBUILD_C_STEPS, bool broadcasts, bool toDn) {
    OPSBUILD_C_CALL;
    c::EmptySums<T>(c::Global(dst), src, OPSBUILD_C_DRAIN());
}

template <typename T, typename Sum>
void asc_copy_l0c2ub(T* dst, Sum* src, OPSBUILD_C_SHAPE, uint8_t dualMode, bool subBlock, OPSBUILD_C_STEPS,
                     bool broadcasts, bool toDn) {
    MarkCoreUse<kUsesVector, T>();
    OPSBUILD_C_CALL;
    c::EmptySums<T>(cce::UbOf<uint8_t>(dst).AsOperand(), src, OPSBUILD_C_DRAIN(dualMode, subBlock));
}

template <typename T, typename Sum>
void asc_copy_l0c2l1(T* dst, Sum* src, OPSBUILD_C_SHAPE, OPSBUILD_C_STEPS) {
    OPSBUILD_C_TAKES(asc_copy_l0c2l1, c::Is<T>(c::kF16 | c::kInts8) || std::is_same_v<T, Sum>);
    OPSBUILD_C_CALL;
    constexpr bool broadcasts = false, toDn = false;
    c::EmptySums<T>(cce::L1Of<uint8_t>(dst).AsOperand(), src, OPSBUILD_C_DRAIN());
}

template <typename Sum>
void asc_copy_l0c2l1(void*, Sum*, OPSBUILD_C_SHAPE, uint8_t, OPSBUILD_C_STEPS, bool, bool) {
    Unsupported(__func__, "to 4-bit elements");
}
#undef OPSBUILD_C_DRAIN
#undef OPSBUILD_C_STEPS
#undef OPSBUILD_C_SHAPE

OPSBUILD_C_SYNC(asc_copy_gm2l1, 7, 9)
OPSBUILD_C_SYNC(asc_copy_gm2l1_align, 10)
OPSBUILD_C_SYNC(asc_copy_l12l0b_trans, 8)
OPSBUILD_C_SYNC(asc_copy_l12ub, 7)
OPSBUILD_C_SYNC(asc_copy_l0c2gm, 21)
OPSBUILD_C_SYNC(asc_copy_l0c2ub, 22)
// CANN has it only to 4-bit elements.
OPSBUILD_C_UNMODELLED(asc_copy_l0c2l1_sync)

}  // namespace opsbuild::emu::builtins
#endif
