"""C++ that the tensor API's cases share."""

PRELUDE = """
#include "tensor_api/tensor.h"
using ND = Te::NDExtLayoutPtn;
using DN = Te::DNExtLayoutPtn;
using NZ = Te::NZLayoutPtn;
using ZN = Te::ZNLayoutPtn;
using ZZ = Te::ZZLayoutPtn;
using NN = Te::NNLayoutPtn;
struct Rectified {
    using TraitType = Te::CopyL0C2GMTrait;
    static constexpr TraitType value{Te::RoundMode::DEFAULT, true, false};
};
struct Halved {
    using TraitType = Te::CopyL0C2UBTrait;
    static constexpr TraitType value{Te::RoundMode::DEFAULT, false, false, Te::DUAL_DST_SPLIT_M};
};
struct HalvedColumns {
    using TraitType = Te::CopyL0C2UBTrait;
    static constexpr TraitType value{Te::RoundMode::DEFAULT, false, false, Te::DUAL_DST_SPLIT_N};
};
struct Split {
    using TraitType = Te::CopyL0C2GMTrait;
    static constexpr TraitType value{Te::RoundMode::DEFAULT, false, true};
};
struct Hybrid {
    using TraitType = Te::CopyL0C2GMTrait;
    static constexpr TraitType value{Te::RoundMode::HYBRID, false, false};
};
struct OfVector {
    using TraitType = Te::MmadTrait;
    static constexpr TraitType value{0, false, false, false, Te::MmadType::NORMAL};
};
struct Scaled {
    using TraitType = Te::MmadTrait;
    static constexpr TraitType value{0, false, false, true, Te::MmadType::MX};
};
void Drain() { PipeBarrier<PIPE_ALL>(); }

template <typename Kind, size_t c0 = 0, typename T, typename... Sizes>
auto On(T* start, Sizes... sizes) {
    constexpr size_t row = c0 != 0 ? c0 : Te::C0_ELEMENT<T>;
    return Te::MakeTensor(Te::MakeMemPtr(start), Te::MakeFrameLayout<Kind, row>(sizes...));
}
template <typename Kind, typename As = void, size_t c0 = 0, typename T, typename... Sizes>
auto Over(const GlobalTensor<T>& array, Sizes... sizes) {
    return On<Kind, c0>((std::conditional_t<std::is_void_v<As>, T, As>*)array.GetPhyAddr(), sizes...);
}
template <typename Where, typename T, typename Layout>
auto Reserved(const Layout& layout) {
    const uint32_t bytes = AlignUp(layout.Capacity() * sizeof(T), 1024);
    const uint32_t address = opsbuild::emu::ReserveLocal(GetTPipePtr()->arena, Where::kMemory, bytes);
    return Te::MakeTensor(Te::MakeMemPtr<Where, T>(address), layout);
}
template <typename Where, typename Kind, typename T, size_t c0 = Te::C0_ELEMENT<T>>
auto In(int rows, int columns) {
    return Reserved<Where, T>(Te::MakeFrameLayout<Kind, c0>(rows, columns));
}
template <typename Operation, typename... Operands>
void Move(Operation operation, const Operands&... operands) {
    Te::Copy(Te::MakeCopy(operation), operands...);
    Drain();
}
template <typename Operation, typename Dst, typename Src>
void ThroughL1(Operation load, const Dst& dst, const Src& src) {
    const auto l1 = Reserved<Te::Location::L1, typename Src::valueType>(dst.Layout());
    Move(Te::CopyGM2L1{}, l1, src);
    Move(load, dst, l1);
}
// Into L0A or L0B, by way of this pattern in L1.
template <typename Kind, typename Operation, typename Src>
auto Staged(Operation load, const Src& src, int rows, int columns) {
    using T = typename Src::valueType;
    using InL0 = std::conditional_t<std::is_same_v<Operation, Te::CopyL12L0A>, NZ, ZN>;
    const auto l1 = In<Te::Location::L1, Kind, T>(AlignUp(rows, 16), columns);
    const auto l0 = In<typename Operation::To, InL0, T>(rows, columns);
    Move(Te::CopyGM2L1{}, l1, src);
    Move(load, l0, l1);
    return l0;
}
template <typename Trait = Te::MmadTraitDefault, typename... Tensors>
void Multiply(int m, int n, int k, const Tensors&... tensors) {
    Te::Mmad(Te::MakeMmad(Te::MmadOperation{}, Trait{}).with(Te::MmadParams(m, n, k, 0, true)), tensors...);
    Drain();
}
"""
