// The Matmul object: MatmulImpl runs on a cube core, and MatmulClient is driven from a vector core.
#pragma once

#include "adv_api/matmul/matmul_helpers.h"
#include "adv_api/matmul/matmul_policy.h"
#include "kernel_tiling/kernel_tiling.h"
#include "opsbuild_emu/core_use.h"
#include "opsbuild_emu/spec/rules/arguments.h"

#define OPSBUILD_MATMUL_PARAMETERS                                                          \
    typename A, typename B, typename C, typename Bias = C, const auto& config = CFG_NORM,   \
                                                 typename Callbacks = MatmulCallBackFunc<>, \
                                                 MATMUL_POLICY_TEMPLATE_OF(Policy) = Impl::Detail::MatmulPolicy

namespace AscendC {

template <typename A, typename B, typename C, typename Bias, const auto& config>
struct MatmulApiConfig {
    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    static constexpr MatmulConfig Config = ToMatmulConfig(config);
};

namespace detail {

constexpr opsbuild::emu::cube::Triangle TriangleOf(PolicyType type) {
    using opsbuild::emu::cube::Triangle;
    if (type == PolicyType::MATMUL_UPPER_TRIANGULAR) return Triangle::kUpper;
    return type == PolicyType::MATMUL_LOWER_TRIANGULAR ? Triangle::kLower : Triangle::kWhole;
}

template <bool client, typename A, typename B, typename C, typename Bias, const auto& config, typename Callbacks,
          typename Policy>
class MatmulObject : public opsbuild::emu::cube::MatmulEngine {
    using SrcAT = typename A::T;
    using SrcBT = typename B::T;
    using DstT = typename C::T;
    using BiasT = typename Bias::T;

public:
    static constexpr opsbuild::emu::cube::MatmulKind kKind{
        KindOf<A>(),
        KindOf<B>(),
        KindOf<C>(),
        KindOf<Bias>(),
        ConstantsOf(config),
        TriangleOf(Policy::POLICY_TYPE),
        Impl::Detail::ReplacedModule<Policy, config, void, A, B, C, Bias>(),
        B::isSparse,
        client,
        Adapted<Callbacks::CopyA1Ptr>(),
        Adapted<Callbacks::CopyB1Ptr>(),
        Adapted<Callbacks::DataCopyOutPtr>(),
        HasScalePosition<A>::value,
        KindOfScales<A>(),
        KindOfScales<B>(),
        Impl::Detail::HalvesOf<Policy, config, void, A, B, C, Bias>()};
    static_assert(HasScalePosition<A>::value == Policy::kLoadsScales &&
                      HasScalePosition<B>::value == Policy::kLoadsScales,
                  "an MX Matmul needs MatmulTypeWithScale for both A and B, and MatmulWithScalePolicy");

    using AType = A;
    using BType = B;
    using CType = C;
    using BiasType = Bias;
    using CallBack = Callbacks;

    MatmulObject() : MatmulEngine(kKind) {
        opsbuild::emu::MarkCoreUse<opsbuild::emu::kUsesCube | (client ? +opsbuild::emu::kUsesVector : 0), A>();
    }

    void Init(const TCubeTiling* tiling, TPipe* = nullptr) {
        constexpr MatmulConfig cfg = kKind.constants.cfg;
        static_assert(!(cfg.doNorm && cfg.doIBShareNorm), "a MatmulConfig cannot be both Norm and IBShareNorm");
        static_assert(!(cfg.doSpecialMDL && cfg.doMultiDataLoad), "a MatmulConfig cannot be both MDL and SpecialMDL");
        static_assert(!cfg.isEnableChannelSplit ||
                          (C::pos == TPosition::GM && C::format == CubeFormat::NZ && std::is_same_v<DstT, float>),
                      "isEnableChannelSplit needs a C of float, as NZ in global memory");
        static_assert(cfg.batchMode < BatchMode::BATCH_LARGE_THAN_L1 ||
                          (A::layout == LayoutMode::NORMAL && B::layout == A::layout && C::layout == A::layout),
                      "batches that are larger than L1 need LayoutMode::NORMAL");
        static_assert(FitsInL0(kKind.constants, opsbuild::emu::kBits<SrcAT>),
                      "the constant tiling's base block does not fit in L0A, L0B or L0C");
        if (client && !cfg.enableInit && IsEnrolled() && tiling != nullptr) {
            opsbuild::emu::Report(opsbuild::emu::rules::kArgumentValue,
                                  "Give the tiling to REGIST_MATMUL_OBJ, or set enableInit.",
                                  "Init is given a tiling, which the cube core ignores without enableInit");
        }
        Start(tiling);
    }

    void SetTensorA(const GlobalTensor<SrcAT>& a, bool transposed = false) {
        SetInput(state_.a, a.AsOperand(), 0, transposed);
    }
    void SetTensorB(const GlobalTensor<SrcBT>& b, bool transposed = false) {
        SetInput(state_.b, b.AsOperand(), 0, transposed);
    }
    void SetTensorA(const LocalTensor<SrcAT>& a, bool transposed = false) {
        SetInput(state_.a, a.AsOperand(), a.GetLength(), transposed);
    }
    void SetTensorB(const LocalTensor<SrcBT>& b, bool transposed = false) {
        SetInput(state_.b, b.AsOperand(), b.GetLength(), transposed);
    }
    void SetTensorA(SrcAT value) { SetScalar(state_.a, static_cast<float>(value)); }
    void SetTensorB(SrcBT value) { SetScalar(state_.b, static_cast<float>(value)); }
#if OPSBUILD_ARCH_HAS_MX
    void SetTensorScaleA(const GlobalTensor<fp8_e8m0_t>& scales, bool transposed = false) {
        SetScales(state_.scaleA, scales.AsOperand(), 0, transposed);
    }
    void SetTensorScaleB(const GlobalTensor<fp8_e8m0_t>& scales, bool transposed = true) {
        SetScales(state_.scaleB, scales.AsOperand(), 0, transposed);
    }
    void SetTensorScaleA(const LocalTensor<fp8_e8m0_t>& scales, bool transposed = false) {
        SetScales(state_.scaleA, scales.AsOperand(), scales.GetLength(), transposed);
    }
    void SetTensorScaleB(const LocalTensor<fp8_e8m0_t>& scales, bool transposed = true) {
        SetScales(state_.scaleB, scales.AsOperand(), scales.GetLength(), transposed);
    }
#endif
    void SetBias(const GlobalTensor<BiasT>& bias) { SetInput(state_.bias, bias.AsOperand(), 0); }
    void SetBias(const LocalTensor<BiasT>& bias) { SetInput(state_.bias, bias.AsOperand(), bias.GetLength()); }
    void SetQuantVector(const GlobalTensor<uint64_t>& vector) { SetInput(state_.quantVector, vector.AsOperand(), 0); }
    void SetQuantVector(const LocalTensor<uint64_t>& vector) {
        SetInput(state_.quantVector, vector.AsOperand(), vector.GetLength());
    }
    void SetSparseIndex(const GlobalTensor<uint8_t>& index) { SetInput(state_.sparseIndex, index.AsOperand(), 0); }
    template <typename T>
    void SetSelfDefineData(T data) {
        state_.userData = opsbuild::emu::ScalarBits(data);
    }
    template <typename T>
    void SetWorkspace(const GlobalTensor<T>& workspace) {
        workspace_ = workspace.AsOperand();
    }
    template <typename T>
    void SetWorkspace(const T* address, int) {
        workspace_ = {reinterpret_cast<uint8_t*>(const_cast<T*>(address)), opsbuild::emu::Memory::kGlobal};
    }
    // Only chips that convert formats in UB use this space.
    void SetLocalWorkspace(const LocalTensor<uint8_t>&) {}
    void SetAntiQuantScalar(SrcAT, SrcAT) { opsbuild::emu::Unsupported("SetAntiQuantScalar"); }
    void SetAntiQuantVector(const LocalTensor<SrcAT>&, const LocalTensor<SrcAT>&) {
        opsbuild::emu::Unsupported("SetAntiQuantVector");
    }

    template <bool sync = true>
    bool Iterate(bool accumulates = false) {
        static_assert(!kDualMaster, "Iterate does not work with enableMixDualMaster");
        static_assert(!kBuffersNine, "Iterate does not work with NBuffer33MatmulPolicy");
        return ComputeNext(sync, accumulates, nullptr);
    }
    template <bool sync = true, typename T>
    bool Iterate(bool accumulates, const LocalTensor<T>& accumulator) {
        static_assert(client || (C::format == CubeFormat::NZ && std::is_same_v<T, typename GetMmDstType<SrcAT>::Type>),
                      "Iterate into L0C needs a C in NZ, and a tensor of the sums' type");
        const opsbuild::emu::Operand operand = accumulator.AsOperand();
        return ComputeNext(sync, accumulates, &operand);
    }

    template <bool sync = true>
    void GetTensorC(const GlobalTensor<DstT>& c, uint8_t atomic = 0, bool sequential = false) {
        RequireGetTensorC();
        FetchBlock(sync, c.AsOperand(), atomic, sequential);
    }
    // With `pads`, the block is `rows` of `columns` elements, and each is filled up to 32 bytes with zeros.
    template <bool sync = true, bool pads = false>
    void GetTensorC(const LocalTensor<DstT>& c, uint8_t atomic = 0, bool sequential = false, uint32_t rows = 0,
                    uint32_t columns = 0, uint32_t sourceGap = 0, uint32_t destinationGap = 0) {
        RequireGetTensorC();
        if constexpr (pads) return FetchPadded(c.AsOperand(), {rows, columns, sourceGap, destinationGap});
        buffered_ ? FetchBuffered(c.AsOperand(), c.GetLength(), true)
                  : FetchBlock(sync, c.AsOperand(), atomic, sequential);
    }
    template <bool sync = true>
    void GetTensorC(const GlobalTensor<DstT>& c, const LocalTensor<DstT>& local, uint8_t atomic = 0,
                    bool sequential = false) {
        RequireGetTensorC();
        const opsbuild::emu::Operand operand = local.AsOperand();
        FetchBlock(sync, c.AsOperand(), atomic, sequential, &operand);
    }
    // The block is in the workspace already, so neither argument has anything to act on.
    template <bool sync = true>
    GlobalTensor<DstT> GetTensorC(uint8_t = 0, bool = false) {
        RequireGetTensorC();
        return InWorkspace(FetchFromWorkspace(), state_.tiling.baseM * state_.tiling.baseN);
    }
    void AsyncGetTensorC(const LocalTensor<DstT>& c) { FetchBuffered(c.AsOperand(), c.GetLength(), false); }
    template <bool = true>
    MatrixOffset GetOffsetC() {
        opsbuild::emu::Unsupported("GetOffsetC");
    }

    template <bool sync = true>
    void IterateAll(const GlobalTensor<DstT>& c, uint8_t atomic = 0, bool sequential = false, bool waits = false,
                    bool fake = false) {
        static_assert(!kBuffersNine || kKind.constants.cfg.doMultiDataLoad,
                      "NBuffer33MatmulPolicy needs the MDL template");
        notices_ += !sync && (waits || fake);
        ComputeAll(sync, c.AsOperand(), atomic, sequential, fake);
    }
    template <bool sync = true>
    void IterateAll(const LocalTensor<DstT>& c, uint8_t atomic = 0) {
        ComputeAll(sync, c.AsOperand(), atomic, false, false);
    }

protected:
    static constexpr bool kBuffersNine = Policy::POLICY_TYPE == PolicyType::MATMUL_NBUFFER_33;
    static constexpr bool kDualMaster = client && kKind.constants.cfg.enableMixDualMaster;

    template <typename Input>
    void SetScales(Input& input, const opsbuild::emu::Operand& scales, uint32_t bytes, bool transposed) {
#if !ENABLE_CV_COMM_VIA_SSBUF
        static_assert(!client, "a vector core can set a Matmul's scales only with -DENABLE_CV_COMM_VIA_SSBUF=true");
#endif
        if (client) opsbuild::emu::RequireDirectPathToCube("SetTensorScaleA or B on a vector core");
        SetInput(input, scales, bytes, transposed);
    }

    static void RequireGetTensorC() {
        static_assert(!kDualMaster, "GetTensorC does not work with enableMixDualMaster");
        static_assert(!client || kKind.constants.cfg.enableGetTensorC, "GetTensorC needs enableGetTensorC");
    }

    static GlobalTensor<DstT> InWorkspace(uint8_t* start, uint64_t count) {
        GlobalTensor<DstT> tensor;
        tensor.SetGlobalBuffer(reinterpret_cast<DstT*>(start), count);
        return tensor;
    }
};

}  // namespace detail

template <OPSBUILD_MATMUL_PARAMETERS>
class MatmulImpl
    : public detail::MatmulObject<false, A, B, C, Bias, config, Callbacks, Policy<config, void, A, B, C, Bias>> {
public:
    template <typename Tensor>
    void IterateBatch(const Tensor& c, bool accumulates, uint8_t atomic, bool sequential, uint32_t strideA = 0,
                      uint32_t strideB = 0, uint32_t /*reserved*/ = 0) {
        const uint32_t a = this->batchesA_, b = this->batchesB_;
        this->ComputeBatches(true, c.AsOperand(), {a, b, strideA, strideB, sequential, accumulates, atomic});
    }
};

template <OPSBUILD_MATMUL_PARAMETERS>
class MatmulClient
    : public detail::MatmulObject<true, A, B, C, Bias, config, Callbacks, Policy<config, void, A, B, C, Bias>> {
public:
    template <bool sync = true, bool waits = false, typename Tensor>
    void IterateBatch(const Tensor& c, uint32_t a, uint32_t b, bool sequential, uint32_t strideA = 0,
                      uint32_t strideB = 0, uint32_t /*reserved*/ = 0, bool accumulates = false, uint8_t atomic = 0) {
        this->notices_ += !sync && waits;
        this->ComputeBatches(sync, c.AsOperand(), {a, b, strideA, strideB, sequential, accumulates, atomic});
    }
    template <bool sync = true, bool waits = false>
    void IterateNBatch(uint32_t rounds, uint32_t a, uint32_t b, bool sequential, uint32_t strideA = 0,
                       uint32_t strideB = 0, uint32_t /*reserved*/ = 0, bool accumulates = false, uint8_t atomic = 0) {
        static_assert(!MatmulClient::kDualMaster, "IterateNBatch does not work with enableMixDualMaster");
        static_assert(A::layout != LayoutMode::NONE && B::layout != LayoutMode::NONE &&
                          A::layout != LayoutMode::NORMAL && B::layout != LayoutMode::NORMAL &&
                          C::layout != LayoutMode::NORMAL,
                      "IterateNBatch takes the layouts BSNGD, SBNGD and BNGS1S2");
        this->notices_ += !sync && waits;
        this->ComputeBatches(sync, this->workspace_, {a, b, strideA, strideB, sequential, accumulates, atomic}, rounds);
    }
    template <bool sync = true>
    GlobalTensor<typename C::T> GetBatchTensorC(uint32_t a, uint32_t b, bool /*reserved*/ = false) {
        return this->InWorkspace(this->FetchBatches(a, b, nullptr), (a > b ? a : b) * this->state_.m * this->state_.n);
    }
    template <bool sync = true>
    void GetBatchTensorC(const LocalTensor<typename C::T>& c, uint32_t a, uint32_t b, bool /*reserved*/ = false) {
        const opsbuild::emu::Operand operand = c.AsOperand();
        this->FetchBatches(a, b, &operand);
    }
    template <bool sync = true, typename... Arguments>
    auto GetBatchC(const Arguments&... arguments) {
        return GetBatchTensorC<sync>(arguments...);
    }
};

}  // namespace AscendC
