// Matmul's template arguments: its matrices, callbacks and constant tiling.
#pragma once

#include "kernel_operator.h"
#include "opsbuild_emu/matmul.h"
#include "utils/std/tuple.h"

namespace AscendC {

template <TPosition position, CubeFormat storage, typename Element, bool mayTranspose = false,
          LayoutMode batches = LayoutMode::NONE, bool shared = false, TPosition source = TPosition::GM>
struct MatmulType {
    using T = Element;
    static constexpr TPosition pos = position;
    static constexpr CubeFormat format = storage;
    static constexpr bool isTrans = mayTranspose;
    static constexpr LayoutMode layout = batches;
    static constexpr bool ibShare = shared;
    static constexpr TPosition srcPos = source;
    static constexpr bool isSparse = false;
};

template <TPosition position, TPosition index, CubeFormat storage, typename Element, bool mayTranspose = false,
          LayoutMode batches = LayoutMode::NONE, bool shared = false>
struct SparseMatmulType : MatmulType<position, storage, Element, mayTranspose, batches, shared> {
    static constexpr TPosition indexPosition = index;
    static constexpr bool isSparse = true;
};

template <typename Type, typename = void>
struct HasScalePosition : std::false_type {};
template <typename Type>
struct HasScalePosition<Type, std::void_t<decltype(Type::scalePosition)>> : std::true_type {};

#if OPSBUILD_ARCH_HAS_MX
template <TPosition position, TPosition scales, CubeFormat storage, typename Element, bool mayTranspose = false,
          TPosition source = TPosition::GM, CubeFormat scaleStorage = storage, bool mayTransposeScales = mayTranspose,
          TPosition scaleSource = source>
struct MatmulTypeWithScale : MatmulType<position, storage, Element, mayTranspose, LayoutMode::NONE, false, source> {
    static constexpr TPosition scalePosition = scales;
    static constexpr CubeFormat scaleFormat = scaleStorage;
    static constexpr bool isScaleTrans = mayTransposeScales;
    static constexpr TPosition srcScalePos = scaleSource;
};
#endif

template <typename T>
struct GetMmDstType {
    using Type = std::conditional_t<opsbuild::emu::cube::SumsIntegers(opsbuild::emu::kDType<T>), int32_t, float>;
};
template <typename T>
using GetDstType = GetMmDstType<T>;

using DataCopyOutParams = opsbuild::emu::cube::BlockCopy;

namespace detail {
using MatmulCopyOut = void (*)(const void*, const LocalTensor<int8_t>&, const void*, uint64_t, uint64_t);
using MatmulCopyIn = void (*)(const LocalTensor<int8_t>&, const void*, int, int, int, int, uint64_t, uint64_t);

template <MatmulCopyIn callback>
constexpr opsbuild::emu::cube::CopyIn Adapted() {
    if (std::is_same_v<std::integral_constant<MatmulCopyIn, callback>, std::integral_constant<MatmulCopyIn, nullptr>>) {
        return nullptr;
    }
    return [](uint32_t address, uint32_t bytes, const void* matrix, int row, int column, int height, int width,
              uint64_t info, uint64_t data) {
        const MatmulCopyIn call = callback;
        call(LocalTensor<int8_t>(TPosition::A1, address, bytes), matrix, row, column, height, width, info, data);
    };
}

template <MatmulCopyOut callback>
constexpr opsbuild::emu::cube::CopyOut Adapted() {
    if (std::is_same_v<std::integral_constant<MatmulCopyOut, callback>,
                       std::integral_constant<MatmulCopyOut, nullptr>>) {
        return nullptr;
    }
    return [](void* to, uint32_t address, uint32_t bytes, const DataCopyOutParams& copy, uint64_t info, uint64_t data) {
        const MatmulCopyOut call = callback;
        call(to, LocalTensor<int8_t>(TPosition::CO1, address, bytes), &copy, info, data);
    };
}

template <typename Type>
constexpr opsbuild::emu::cube::MatrixKind KindOf() {
    return {opsbuild::emu::kDType<typename Type::T>,
            opsbuild::emu::MemoryOf(Type::pos),
            Type::format,
            Type::isTrans,
            Type::layout,
            Type::ibShare};
}

template <typename Type>
constexpr opsbuild::emu::cube::MatrixKind KindOfScales() {
    if constexpr (HasScalePosition<Type>::value) {
        return KindOf<MatmulType<Type::scalePosition, Type::scaleFormat, uint8_t, Type::isScaleTrans>>();
    }
    return {};
}

constexpr MatmulApiStaticTiling ConstantsOf(const MatmulApiStaticTiling& tiling) { return tiling; }
constexpr MatmulApiStaticTiling ConstantsOf(const MatmulConfig& config) {
    MatmulApiStaticTiling tiling;
    tiling.cfg = config;
    return tiling;
}

struct Extents {
    uint32_t m, n, ka, kb;
};

template <typename Shape>
constexpr Extents ExtentsOf() {
    return {Std::tuple_element<0, Shape>::type::value, Std::tuple_element<1, Shape>::type::value,
            Std::tuple_element<2, Shape>::type::value,
            Std::tuple_element<Std::tuple_size_v<Shape> - 1, Shape>::type::value};
}

// Whether a base block that is known at compile time fits in L0.
constexpr bool FitsInL0(const MatmulApiStaticTiling& t, int64_t bits) {
    const opsbuild::emu::Arch& arch = opsbuild::emu::kKernelArch;
    const int64_t halves = t.shareMode == 1 ? 2 : 1;
    const int64_t buffers = ((t.dbL0A - 1) & (t.dbL0B - 1)) != 0 || t.cfg.isA2B2Shared ? 2 : halves;
    return t.baseK <= 0 || (t.baseM * bits * t.baseK / 8 * buffers <= arch.l0aBytes &&
                            t.baseN * bits * t.baseK / 8 * buffers <= arch.l0bBytes &&
                            int64_t{t.baseM} * t.baseN * 4 * (t.dbL0C == 2 ? 2 : 1) * halves <= arch.l0cBytes);
}
}  // namespace detail

template <detail::MatmulCopyOut copyOut = nullptr, detail::MatmulCopyIn copyA = nullptr,
          detail::MatmulCopyIn copyB = nullptr>
struct MatmulCallBackFunc {
    static constexpr detail::MatmulCopyOut DataCopyOutPtr = copyOut;
    static constexpr detail::MatmulCopyIn CopyA1Ptr = copyA;
    static constexpr detail::MatmulCopyIn CopyB1Ptr = copyB;
};

template <typename Config>
constexpr MatmulConfig ToMatmulConfig(const Config& config) {
    return detail::ConstantsOf(config).cfg;
}

namespace Impl {
constexpr int32_t L1_SIZE = TOTAL_L1_SIZE;
}  // namespace Impl

template <typename A, typename B, typename C, typename Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = Impl::L1_SIZE) {
    MatmulApiStaticTiling tiling = detail::ConstantsOf(config);
    if (config.basicM == 0 || config.basicN == 0 || config.basicK == 0) return tiling;
    const uint32_t aBytes = config.basicM * config.basicK * opsbuild::emu::kBits<typename A::T> / 8;
    const uint32_t bBytes = config.basicN * config.basicK * opsbuild::emu::kBits<typename B::T> / 8;
    tiling.baseM = config.basicM, tiling.baseN = config.basicN, tiling.baseK = config.basicK;
    tiling.dbL0A = 2 * aBytes <= TOTAL_L0A_SIZE ? 2 : 1;
    tiling.dbL0B = 2 * bBytes <= TOTAL_L0B_SIZE ? 2 : 1;
    tiling.isBias = config.enableSetBias;
    if (config.singleCoreM == 0 || config.singleCoreN == 0 || config.singleCoreK == 0) return tiling;
    tiling.M = tiling.singleCoreM = config.singleCoreM;
    tiling.N = tiling.singleCoreN = config.singleCoreN;
    tiling.Ka = tiling.Kb = tiling.singleCoreK = config.singleCoreK;
    tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = tiling.dbL0C = 1;
    if (HasScalePosition<A>::value) tiling.mxTypePara = opsbuild::emu::kScalesCachedOnce;
    tiling.depthA1 = tiling.depthB1 = 2 * (aBytes + bBytes) <= static_cast<uint32_t>(l1Size) ? 2 : 1;
    tiling.iterateOrder = config.iterateOrder == IterateOrder::ORDER_N;
    tiling.transLength = tiling.shareMode = tiling.shareUbSize = 0;
    tiling.shareL1Size = tiling.depthA1 * (aBytes + bBytes);
    tiling.shareL0CSize = config.basicM * config.basicN * sizeof(float);
    return tiling;
}

// Each shape is a tuple of constants: M, N and K, and perhaps B's own K.
template <typename A, typename B, typename C, typename Bias, typename Single, typename InL1, typename Base>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t l1Size = Impl::L1_SIZE) {
    constexpr detail::Extents single = detail::ExtentsOf<Single>(), l1 = detail::ExtentsOf<InL1>();
    constexpr detail::Extents base = detail::ExtentsOf<Base>();
    if (l1.m == 0 || l1.n == 0 || l1.ka == 0 || l1.kb == 0) return GetMatmulApiTiling<A, B, C, Bias>(config, l1Size);
    MatmulConfig shaped = config;
    MatmulShapeParams{single.m, single.n, single.ka, base.m, base.n, base.ka}.ApplyTo(shaped);
    MatmulApiStaticTiling tiling = GetMatmulApiTiling<A, B, C, Bias>(shaped, l1Size);
    tiling.cfg = config, tiling.Kb = single.kb, tiling.iterateOrder = 0;
    tiling.stepM = DivCeil(l1.m, base.m), tiling.stepKa = DivCeil(l1.ka, base.ka);
    tiling.stepN = DivCeil(l1.n, base.n), tiling.stepKb = DivCeil(l1.kb, base.ka);
    tiling.depthA1 = 2 * tiling.stepM * tiling.stepKa, tiling.depthB1 = 2 * tiling.stepN * tiling.stepKb;
    return tiling;
}

}  // namespace AscendC

namespace matmul = AscendC;
