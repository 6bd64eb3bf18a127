// What Matmul's tiling classes have in common. Setters return 0, or -1 for a bad argument.
#pragma once

#include <cstdio>

#include "opsbuild_emu/matmul_choices.h"
#include "opsbuild_emu/matmul_one_core.h"
#include "tiling/matmul/matmul_tilingdata.h"
#include "tiling/platform/platform_ascendc.h"

namespace matmul_tiling {

#ifndef __CCE__
using half = double;  // As in CANN, so a tiling function's sizeof(half) is 8.
#endif

constexpr int32_t UINT8_BYTES = 1;
constexpr int32_t INT8_BYTES = 1;
constexpr int32_t FP16_BYTES = 2;
constexpr int32_t FP32_BYTES = 4;
constexpr int32_t C0_SIZE = 16;
constexpr int32_t C0_BYTE_SIZE = 32;
constexpr int32_t BITS_PER_BYTE = 8;

// Operators cast ge::DataType to this, so the numbers are the same.
enum class DataType : int32_t {
    DT_FLOAT = 0,
    DT_FLOAT16 = 1,
    DT_INT8 = 2,
    DT_INT32 = 3,
    DT_UINT8 = 4,
    DT_INT16 = 6,
    DT_UINT16 = 7,
    DT_UINT32 = 8,
    DT_INT64 = 9,
    DT_UINT64 = 10,
    DT_DOUBLE = 11,
    DT_BOOL = 12,
    DT_STRING,
    DT_DUAL_SUB_INT8,
    DT_DUAL_SUB_UINT8,
    DT_COMPLEX64,
    DT_COMPLEX128,
    DT_QINT8,
    DT_QINT16,
    DT_QINT32,
    DT_QUINT8,
    DT_QUINT16,
    DT_RESOURCE,
    DT_STRING_REF,
    DT_DUAL,
    DT_VARIANT,
    DT_BF16 = 27,
    DT_UNDEFINED = 28,
    DT_INT4 = 29,
    DT_UINT1,
    DT_INT2,
    DT_UINT2,
    DT_BFLOAT16 = 33,
    DT_HIFLOAT8 = 34,
    DT_FLOAT8_E4M3FN = 35,
    DT_FLOAT8_E5M2 = 36,
    DT_FLOAT4_E2M1 = 37,
    DT_FLOAT8_E8M0 = 38,
    DT_FLOAT4_E1M2 = 39,
    DT_MAX = 40
};

enum class TPosition : int32_t {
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
    MAX
};
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR, COLUMN_MAJOR, ROW_MAJOR = ND };
enum class TilingPolicy : int32_t { FIXED_A_TSCM, FIXED_B_TSCM, FIXED_A_B_TSCM, NO_POLICY };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class MatrixMadType : int32_t { NORMAL, HF32, MXMODE };
enum class DequantType : int32_t { SCALAR, TENSOR };
enum class ScheduleType : int32_t { INNER_PRODUCT, OUTER_PRODUCT, N_BUFFER_33 };

struct SysTilingTempBufSize {
    int32_t ubSize = 0;
    int32_t l1Size = 0;
    int32_t l0cSize = 0;
};

struct PlatformInfo {
    platform_ascendc::SocVersion socVersion;
    uint64_t l1Size = 0;
    uint64_t l0CSize = 0;
    uint64_t ubSize = 0;
    uint64_t l0ASize = 0;
    uint64_t l0BSize = 0;
};

struct MatmulConfigParams {
    MatmulConfigParams(int32_t type = 1, bool cachesUb = false, ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                       MatrixTraverse order = MatrixTraverse::NOSET, bool convertsOnVector = false)
        : mmConfigType(type),
          enableL1CacheUB(cachesUb),
          scheduleType(schedule),
          traverse(order),
          enVecND2NZ(convertsOnVector) {}

    int32_t mmConfigType;
    bool enableL1CacheUB;
    ScheduleType scheduleType;
    MatrixTraverse traverse;
    bool enVecND2NZ;
};

class MatmulApiTilingBase {
public:
    // With no platform, CANN takes an ascend910b, whatever the chip.
    MatmulApiTilingBase() { problem_.room = chip_; }
    explicit MatmulApiTilingBase(const platform_ascendc::PlatformAscendC& platform) { UsePlatform(platform); }
    explicit MatmulApiTilingBase(const PlatformInfo& platform) {
        operands_.isAscend910b = platform.socVersion == platform_ascendc::SocVersion::ASCEND910B;
        const auto bytes = [](uint64_t size) { return static_cast<int64_t>(size); };
        problem_.room = chip_ = {bytes(platform.l1Size),  bytes(platform.l0ASize), bytes(platform.l0BSize),
                                 bytes(platform.l0CSize), bytes(platform.ubSize),  chip_.bias};
    }
    virtual ~MatmulApiTilingBase() = default;

    int32_t SetAType(TPosition position, CubeFormat format, DataType type, bool isTrans = false) {
        problem_.hasLocalInput |= position != TPosition::GM;
        problem_.alignsM |= isTrans || format != CubeFormat::ND;
        operands_.transposesA = isTrans, operands_.aInFractals = format == CubeFormat::NZ;
        aIsStreamedFloat_ = IsStreamedFloat(position, type);
        return SetBits(problem_.aBits, type);
    }
    int32_t SetBType(TPosition position, CubeFormat format, DataType type, bool isTrans = false) {
        problem_.hasLocalInput |= position != TPosition::GM;
        operands_.transposesB = isTrans, operands_.bInFractals = format == CubeFormat::NZ;
        bIsStreamedFloat_ = IsStreamedFloat(position, type);
        return SetBits(problem_.bBits, type);
    }
    int32_t SetCType(TPosition position, CubeFormat format, DataType type) {
        problem_.alignsM |= format == CubeFormat::NZ;
        problem_.outputInUb = position >= TPosition::VECIN && position <= TPosition::VECCALC;
        return SetBits(problem_.cBits, type);
    }
    int32_t SetBiasType(TPosition position, CubeFormat, DataType type) {
        biasIsInL1_ = position == TPosition::TSCM;
        return SetBits(operands_.biasBits, type);
    }
    int32_t SetDequantType(DequantType type) {
        hasScaleTensor_ = type == DequantType::TENSOR;
        return 0;
    }
    int32_t SetScaleAType(TPosition position, CubeFormat format, bool = false) {
        problem_.alignsM |= format == CubeFormat::NZ;
        return SetScaleBType(position, format);
    }
    int32_t SetScaleBType(TPosition position, CubeFormat, bool = true) {
        problem_.hasLocalInput |= position != TPosition::GM;
        return 0;
    }
    int32_t SetMadType(MatrixMadType type) {
        problem_.hasScales = type == MatrixMadType::MXMODE;
        given_.mxTypePara = problem_.hasScales ? opsbuild::emu::kScalesCachedOnce : 0;
        return 0;
    }

    // -1 takes the size from SetOrgShape.
    int32_t SetShape(int32_t m, int32_t n, int32_t k) {
        shape_[0] = m, shape_[1] = n, shape_[2] = k;
        return hasOrgShape_ ? 0 : SetOrgShape(m, n, k);
    }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
    int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
        hasOrgShape_ = m != -1 || n != -1 || ka != -1 || kb != -1;
        given_.M = m, given_.N = n, given_.Ka = ka, given_.Kb = kb;
        return 0;
    }

    int32_t SetALayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        given_.ALayoutInfoB = b, given_.ALayoutInfoS = s, given_.ALayoutInfoN = n;
        given_.ALayoutInfoG = g, given_.ALayoutInfoD = d;
        return 0;
    }
    int32_t SetBLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        given_.BLayoutInfoB = b, given_.BLayoutInfoS = s, given_.BLayoutInfoN = n;
        given_.BLayoutInfoG = g, given_.BLayoutInfoD = d;
        return 0;
    }
    int32_t SetCLayout(int32_t b, int32_t s, int32_t n, int32_t g, int32_t d) {
        given_.CLayoutInfoB = b, given_.CLayoutInfoS1 = s, given_.CLayoutInfoN = n;
        given_.CLayoutInfoG = g, given_.CLayoutInfoS2 = d;
        return 0;
    }
    int32_t SetBatchInfoForNormal(int32_t batchA, int32_t batchB, int32_t m, int32_t n, int32_t k) {
        if (batchA <= 0 || batchB <= 0 || m <= 0 || n <= 0 || k <= 0) return -1;
        SetALayout(batchA, m, 1, 1, k);
        SetBLayout(batchB, n, 1, 1, k);
        SetCLayout(std::max(batchA, batchB), m, 1, 1, n);
        return SetBatchNum(std::max(batchA, batchB));
    }
    int32_t SetBatchNum(int32_t batches) {
        given_.BatchNum = batches;
        return 0;
    }

    int32_t EnableBias(bool hasBias = false) {
        given_.isBias = problem_.hasBias = hasBias;
        return 0;
    }
    int32_t SetBias(bool hasBias = false) { return EnableBias(hasBias); }

    int32_t SetFixSplit(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
        if (m == 0 || n == 0 || k == 0) return -1;
        // What comes before a bad argument stays set, as in CANN.
        const auto fix = [](opsbuild::emu::matmul_split::Axis& axis, int32_t base, int64_t unit) {
            if (base != -1 && base % unit == 0) axis.base = base;
            return base == -1 || base % unit == 0;
        };
        const int64_t row = C0_BYTE_SIZE * BITS_PER_BYTE / problem_.aBits;
        return fix(problem_.m, m, C0_SIZE) && fix(problem_.n, n, C0_SIZE) && fix(problem_.k, k, row) ? 0 : -1;
    }
    int32_t SetSplitRange(int32_t maxM = -1, int32_t maxN = -1, int32_t maxK = -1, int32_t minM = -1, int32_t minN = -1,
                          int32_t minK = -1) {
        problem_.m.maxBase = maxM, problem_.n.maxBase = maxN, problem_.k.maxBase = maxK;
        problem_.m.minBase = minM, problem_.n.minBase = minN, problem_.k.minBase = minK;
        return 0;
    }
    // -1 stands for the whole buffer, and so does 0 for UB and the bias.
    int32_t SetBufferSpace(int32_t l1 = -1, int32_t l0c = -1, int32_t ub = -1, int32_t bias = -1) {
        if (std::min({l1, l0c, ub, bias}) < -1) return -1;
        const auto within = [](int64_t asked, int64_t all) { return asked == -1 ? all : std::min(asked, all); };
        problem_.room = {within(l1, chip_.l1),
                         chip_.l0a,
                         chip_.l0b,
                         within(l0c, chip_.l0c),
                         within(ub == 0 ? -1 : ub, chip_.ub),
                         within(bias == 0 ? -1 : bias, chip_.bias)};
        return 0;
    }
    int32_t SetTraverse(MatrixTraverse traverse) {
        problem_.hasOrder = traverse != MatrixTraverse::NOSET;
        given_.iterateOrder = traverse == MatrixTraverse::FIRSTN;
        return 0;
    }
    void SetMatmulConfigParams(const MatmulConfigParams& params) {
        problem_.threeByThree = params.scheduleType == ScheduleType::N_BUFFER_33;
        isInnerProduct_ = params.scheduleType == ScheduleType::INNER_PRODUCT;
        if (params.traverse != MatrixTraverse::NOSET) SetTraverse(params.traverse);
    }
    void SetMatmulConfigParams(int32_t type = 1, bool cachesUb = false,
                               ScheduleType schedule = ScheduleType::INNER_PRODUCT,
                               MatrixTraverse traverse = MatrixTraverse::NOSET, bool convertsOnVector = false) {
        SetMatmulConfigParams(MatmulConfigParams(type, cachesUb, schedule, traverse, convertsOnVector));
    }
    int32_t SetSparse(bool isSparse = false) {
        isSparse_ = isSparse;
        return 0;
    }

    // CANN tunes for speed with these. The same tiling is valid whatever they say.
    int32_t SetDoubleBuffer(bool, bool, bool, bool, bool = true, bool = true) { return 0; }
    bool EnableL1BankConflictOptimise() { return false; }

    int32_t GetBaseM() const { return result_.baseM; }
    int32_t GetBaseN() const { return result_.baseN; }
    int32_t GetBaseK() const { return result_.baseK; }

    int64_t GetTiling(AscendC::tiling::TCubeTiling& tiling) {
        if (!Compute()) return -1;
        tiling = result_;
        return 0;
    }
    int64_t GetTiling(optiling::TCubeTiling& tiling) {
        if (!Compute()) return -1;
#define OPSBUILD_FIELD(name) tiling.set_##name(result_.name);
        OPSBUILD_CUBE_TILING_FIELDS(OPSBUILD_FIELD)
#undef OPSBUILD_FIELD
        return 0;
    }

protected:
    int32_t CountCores(int32_t& cores, int32_t& alongM, int32_t& alongN) const {
        if (result_.usedCoreNum == 0) return -1;
        cores = result_.usedCoreNum;
        alongM = static_cast<int32_t>(opsbuild::emu::matmul_split::Parts(problem_.m.size, result_.singleCoreM));
        alongN = static_cast<int32_t>(opsbuild::emu::matmul_split::Parts(problem_.n.size, result_.singleCoreN));
        return 0;
    }

    opsbuild::emu::matmul_split::Problem problem_;
    AscendC::tiling::TCubeTiling result_;

private:
    void UsePlatform(const platform_ascendc::PlatformAscendC& platform) {
        using Memory = platform_ascendc::CoreMemType;
        const auto bytes = [&](Memory memory) {
            uint64_t size = 0;
            platform.GetCoreMemSize(memory, size);
            return static_cast<int64_t>(size);
        };
        problem_.room = chip_ = {bytes(Memory::L1),   bytes(Memory::L0_A), bytes(Memory::L0_B),
                                 bytes(Memory::L0_C), bytes(Memory::UB),   bytes(Memory::BT)};
        operands_.isAscend910b = platform.GetSocVersion() == platform_ascendc::SocVersion::ASCEND910B;
        // CANN does not ask the platform for this size.
        if (operands_.isAscend910b) problem_.room.bias = chip_.bias = kBiasOf910b;
    }

    static bool IsStreamedFloat(TPosition position, DataType type) {
        return position != TPosition::TSCM && (type == DataType::DT_FLOAT || type == DataType::DT_FLOAT16 ||
                                               type == DataType::DT_BF16 || type == DataType::DT_BFLOAT16);
    }

    static int32_t SetBits(int64_t& bits, DataType type) {
        const bool is16 = type == DataType::DT_FLOAT16 || type == DataType::DT_BF16 || type == DataType::DT_BFLOAT16;
        const bool is8 = type == DataType::DT_INT8 || type == DataType::DT_UINT8 ||
                         (type >= DataType::DT_HIFLOAT8 && type <= DataType::DT_FLOAT8_E5M2);
        const bool is4 =
            type == DataType::DT_INT4 || type == DataType::DT_FLOAT4_E2M1 || type == DataType::DT_FLOAT4_E1M2;
        bits = is16 ? 16 : is8 ? 8 : is4 ? 4 : 32;
        return type < DataType::DT_MAX ? 0 : -1;
    }

    // Whether the emulator knows CANN's choice for this kind of product.
    bool IsKnownKind() const {
        const auto isWhole = [](const opsbuild::emu::matmul_split::Axis& axis) {
            return axis.size > 0 && std::max({axis.single, axis.maxSingle, axis.minBase, axis.maxBase}) <= 0;
        };
        const bool hasFloats = aIsStreamedFloat_ && bIsStreamedFloat_ && problem_.aBits == problem_.bBits;
        const bool isPlain = isInnerProduct_ && !isSparse_ && !problem_.hasScales && !hasScaleTensor_ && !biasIsInL1_;
        return problem_.cores == 1 && hasFloats && isPlain && isWhole(problem_.m) && isWhole(problem_.n) &&
               isWhole(problem_.k) && problem_.k.base <= 0;
    }

    // Null, or why there is no tiling.
    const char* Split(AscendC::tiling::TCubeTiling& tiling) const {
        namespace split = opsbuild::emu::matmul_split;
        if (!IsKnownKind()) return split::SplitAsChosen(problem_, tiling);
        AscendC::tiling::TCubeTiling other = tiling;
        const char* failure = split::SplitForOneCore(problem_, operands_, tiling);
        if (!failure && opsbuild::emu::MatmulTilingChoice() && !split::SplitAsChosen(problem_, other)) tiling = other;
        return failure;
    }

    bool Compute() {
        problem_.m.size = shape_[0] == -1 ? given_.M : shape_[0];
        problem_.n.size = shape_[1] == -1 ? given_.N : shape_[1];
        problem_.k.size = shape_[2] == -1 ? given_.Ka : shape_[2];
        // A row of a fractal is 32 bytes, so narrow types need longer blocks along the axis that is stored last.
        const auto row = [](int64_t bits) { return std::max<int64_t>(C0_SIZE, C0_BYTE_SIZE * BITS_PER_BYTE / bits); };
        problem_.unitM = operands_.transposesA ? row(problem_.aBits) : C0_SIZE;
        problem_.unitN = operands_.transposesB ? C0_SIZE : row(problem_.bBits);
        problem_.unitK = problem_.hasScales ? 2 * opsbuild::emu::matmul_split::kScaledDepth
                                            : row(problem_.aBits) * (isSparse_ ? 2 : 1);
        AscendC::tiling::TCubeTiling tiling = given_;
        if (const char* failure = Split(tiling)) {
            // Tiling code often tries sizes until one fits, so this must not read as a failure of the run.
            std::fprintf(stderr, "opsbuild: Matmul's GetTiling returns -1: %s\n", failure);
            return false;
        }
        tiling.batchM = tiling.batchN = tiling.singleBatchM = tiling.singleBatchN = 1;
        result_ = tiling;
        opsbuild::emu::NoteMatmulTiling(tiling);
        if (!IsKnownKind()) opsbuild::emu::NoteOwnMatmulTiling();
        return true;
    }

    static constexpr int64_t kBiasOf910b = 1024;
    opsbuild::emu::matmul_split::Capacities chip_{(512 << 10) - 256, 64 << 10,          64 << 10,
                                                  128 << 10,         (192 << 10) - 256, kBiasOf910b};
    opsbuild::emu::matmul_split::Operands operands_;
    AscendC::tiling::TCubeTiling given_;
    int32_t shape_[3] = {-1, -1, -1};
    bool hasOrgShape_ = false;
    bool aIsStreamedFloat_ = true;
    bool bIsStreamedFloat_ = true;
    bool biasIsInL1_ = false;
    bool hasScaleTensor_ = false;
    bool isInnerProduct_ = true;
    bool isSparse_ = false;
};

}  // namespace matmul_tiling
