// Ascend C's enumerations and constants.
#pragma once

#include <cstddef>
#include <cstdint>

#include "opsbuild_emu/builtins.h"
#include "opsbuild_emu/spec/archs.h"

#ifdef OPSBUILD_LATE_TYPE_IDS
#include "opsbuild_emu/type_ids.h"
#endif
#include "opsbuild_emu/shared_enums.h"

using float32_t = float;
using float16_t = half;

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
using fp4x2_e2m1_t = float4_e2m1x2_t;
using fp4x2_e1m2_t = float4_e1m2x2_t;
using fp8_e5m2_t = float8_e5m2_t;
using fp8_e4m3fn_t = float8_e4m3_t;
using fp8_e8m0_t = float8_e8m0_t;
using complex32 = opsbuild::emu::Complex<half>;
using complex64 = opsbuild::emu::Complex<float>;
namespace AscendC {
using opsbuild::emu::Complex;
}
#else
// Chips without these types have their names all the same, for kernels that also serve later ones.
using fp4x2_e2m1_t = uint8_t;
using fp4x2_e1m2_t = uint8_t;
using fp8_e5m2_t = uint8_t;
using fp8_e4m3fn_t = uint8_t;
using fp8_e8m0_t = uint8_t;
#endif

namespace AscendC {

using ::fp8_e8m0_t;

namespace Reg {}
#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
namespace MicroAPI = Reg;
#endif

using int4b_t = opsbuild::emu::Int4;

enum class Hardware : uint8_t { GM, UB, L1, L0A, L0B, L0C, BIAS, FIXBUF, MAX };

enum class TPosition : uint8_t {
    GM,
    A1,
    A2,
    B1,
    B2,
    C1,
    C2,
    CO1,
    CO2,
    VECIN,
    VECOUT,
    VECCALC,
    LCM = VECCALC,
    SPM,
    SHM = SPM,
    TSCM,
    C2PIPE2GM,
    C2PIPE2LOCAL,
    MAX
};
using QuePosition = TPosition;

enum class RoundMode : uint8_t {
    CAST_NONE,
    CAST_RINT,
    CAST_FLOOR,
    CAST_CEIL,
    CAST_ROUND,
    CAST_TRUNC,
    CAST_ODD,
    CAST_HYBRID,
    CAST_EVEN,
    CAST_ZERO,
    UNKNOWN = 0xff
};
enum class MaskMode : uint8_t { NORMAL, COUNTER };
enum class CacheMode : uint8_t { CACHE_MODE_DISABLE, CACHE_MODE_NORMAL, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT = 4 };
enum class CacheRwMode : uint8_t { READ = 1, WRITE, RW };

constexpr Hardware GetPhyType(TPosition position) {
    switch (position) {
        case TPosition::GM:
        case TPosition::CO2:
            return Hardware::GM;
        case TPosition::A1:
        case TPosition::B1:
        case TPosition::C1:
        case TPosition::SPM:
        case TPosition::TSCM:
            return Hardware::L1;
        case TPosition::A2:
            return Hardware::L0A;
        case TPosition::B2:
            return Hardware::L0B;
        case TPosition::C2:
            return Hardware::BIAS;
        case TPosition::CO1:
            return Hardware::L0C;
        case TPosition::C2PIPE2GM:
            return Hardware::FIXBUF;
        default:
            return Hardware::UB;
    }
}

constexpr TPosition GetDefaultPosition(Hardware hardware) {
    constexpr TPosition kPositions[] = {TPosition::MAX, TPosition::VECCALC,   TPosition::A1,
                                        TPosition::A2,  TPosition::B2,        TPosition::CO1,
                                        TPosition::C2,  TPosition::C2PIPE2GM, TPosition::MAX};
    return kPositions[static_cast<int>(hardware)];
}

// Where a queue between two positions keeps its buffers.
constexpr TPosition GetPosition(TPosition from, TPosition to) { return GetPhyType(to) == Hardware::GM ? from : to; }
constexpr Hardware GetBufferPos(TPosition from, TPosition to) { return GetPhyType(GetPosition(from, to)); }

constexpr int32_t MIX = 0;
constexpr int32_t AIC = 1;
constexpr int32_t AIV = 2;

constexpr uint64_t MASK_PLACEHOLDER = 0;
constexpr uint64_t MASK_PLACEHOLDER_LIST[2] = {0, 0};
constexpr uint64_t FULL_MASK = ~0ULL;
constexpr int32_t FULL_MASK_LEN = 128;
constexpr int32_t HALF_MASK_LEN = 64;
constexpr int32_t MAX_REPEAT_TIMES = 255;
constexpr int32_t DEFAULT_BLK_NUM = 8;
constexpr int32_t DEFAULT_BLK_STRIDE = 1;
constexpr uint8_t DEFAULT_REPEAT_STRIDE = 8;
constexpr uint8_t HALF_DEFAULT_REPEAT_STRIDE = 4;
constexpr uint8_t ONE_FOURTH_DEFAULT_REPEAT_STRIDE = 2;
constexpr uint8_t DEFAULT_DATA_COPY_NBURST = 1;
constexpr uint8_t DEFAULT_DATA_COPY_STRIDE = 0;
constexpr int32_t HALF_FACTOR = 2;

constexpr uint16_t ONE_BLK_SIZE = 32;
constexpr int32_t ONE_BYTE_BIT_SIZE = 8;
constexpr int32_t ONE_REPEAT_BYTE_SIZE = 256;
constexpr int32_t DEFAULT_BLOCK_SIZE = 256;
constexpr int32_t DEFAULT_C0_SIZE = 32;
constexpr int32_t BLOCK_CUBE = 16;
constexpr int32_t CUBE_MAX_SIZE = 256;
constexpr int32_t BYTE_PER_FRACTAL = 512;
constexpr int32_t NCHW_CONV_ADDR_LIST_SIZE = 16;
constexpr uint32_t CACHE_LINE_SIZE = 64;
constexpr uint8_t B8_BYTE_SIZE = 1;
constexpr uint8_t B16_BYTE_SIZE = 2;
constexpr uint8_t B32_BYTE_SIZE = 4;
constexpr uint8_t B64_BYTE_SIZE = 8;
constexpr uint8_t B16_DATA_NUM_PER_BLOCK = 16;
constexpr uint8_t B32_DATA_NUM_PER_BLOCK = 8;
constexpr int32_t B16_DATA_NUM_PER_REPEAT = 128;
constexpr int32_t B32_DATA_NUM_PER_REPEAT = 64;
constexpr uint32_t ONE_BLK_HALF_NUM = 16;
constexpr uint32_t ONE_BLK_FLOAT_NUM = 8;
constexpr uint32_t ONE_REPEAT_HALF_SIZE = 128;
constexpr uint32_t ONE_REPEAT_FLOAT_SIZE = 64;
constexpr uint32_t TWO_OF_STACK_BUFFER = 2;
constexpr uint32_t THREE_OF_STACK_BUFFER = 3;
constexpr uint32_t BRCB_BROADCAST_NUMBER = 8;
constexpr uint32_t HALF_REPEAT_SIZE = ONE_REPEAT_HALF_SIZE;
constexpr uint32_t FLOAT_REPEAT_SIZE = ONE_REPEAT_FLOAT_SIZE;
constexpr uint32_t HALF_NUM_PER_BLK = ONE_BLK_HALF_NUM;
constexpr uint32_t FLOAT_NUM_PER_BLK = ONE_BLK_FLOAT_NUM;
constexpr uint32_t HALF_REPEAT_STRIDE = HALF_DEFAULT_REPEAT_STRIDE;
constexpr uint32_t MAX_REPEAT_HALF_SIZE = ONE_REPEAT_HALF_SIZE * MAX_REPEAT_TIMES;
constexpr uint32_t MAX_REPEAT_FLOAT_SIZE = ONE_REPEAT_FLOAT_SIZE * MAX_REPEAT_TIMES;

constexpr uint32_t F32_INF = 0x7f800000;
constexpr uint32_t F32_NEG_INF = 0xff800000;
constexpr uint32_t F32_NAN = 0x7fc00000;

constexpr uint32_t RESERVED_WORKSPACE = opsbuild::emu::kSystemWorkspaceBytes;
constexpr uint32_t TMP_UB_SIZE = 8 * 1024;
constexpr uint32_t TOTAL_L0A_SIZE = opsbuild::emu::kKernelArch.l0aBytes;
constexpr uint32_t TOTAL_L0B_SIZE = opsbuild::emu::kKernelArch.l0bBytes;
constexpr uint32_t TOTAL_UB_SIZE = opsbuild::emu::kKernelArch.ubBytes;
constexpr uint32_t TMP_UB_OFFSET = TOTAL_UB_SIZE - opsbuild::emu::kKernelArch.spareUbBytes;
constexpr uint32_t TOTAL_L1_SIZE = opsbuild::emu::kKernelArch.l1Bytes - opsbuild::emu::kKernelArch.cubeMessageBytes;
constexpr uint32_t TOTAL_L0C_SIZE = opsbuild::emu::kKernelArch.l0cBytes;
constexpr int32_t TOTAL_VEC_LOCAL_SIZE = TMP_UB_OFFSET;

}  // namespace AscendC

namespace opsbuild::emu {

constexpr Memory MemoryOf(AscendC::TPosition position) { return static_cast<Memory>(AscendC::GetPhyType(position)); }

}  // namespace opsbuild::emu

// The device compiles a mixed kernel once for each kind of core. One pass serves both here, unless the source needs
// the kind as a constant.
#if defined(OPSBUILD_CUBE_PASS)
constexpr int32_t g_coreType = AscendC::AIC;
#elif defined(OPSBUILD_VECTOR_PASS)
constexpr int32_t g_coreType = AscendC::AIV;
#else
#define g_coreType (::opsbuild::emu::ThisCore().cube ? ::AscendC::AIC : ::AscendC::AIV)
#endif

#if defined(OPSBUILD_CUBE_PASS) || defined(OPSBUILD_VECTOR_PASS)
#define OPSBUILD_EMU_IF_CORE constexpr
#else
#define OPSBUILD_EMU_IF_CORE
#endif
#define ASCEND_IS_AIC OPSBUILD_EMU_IF_CORE(g_coreType == ::AscendC::AIC)
#define ASCEND_IS_AIV OPSBUILD_EMU_IF_CORE(g_coreType == ::AscendC::AIV)
#define ASCEND_IS_NOT_AIC ASCEND_IS_AIV
#define ASCEND_IS_NOT_AIV ASCEND_IS_AIC
