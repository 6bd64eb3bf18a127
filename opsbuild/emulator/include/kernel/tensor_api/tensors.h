// Pointers into a memory, and the tensors that put a layout on one.
#pragma once

#include "basic_api/kernel_tensor.h"
#include "tensor_api/patterns.h"

namespace AscendC {

template <typename Engine, typename Layout>
struct TensorAttribute {};

namespace Te {

namespace Location {
#define OPSBUILD_TE_LOCATION(Name, which)                                              \
    struct Name {                                                                      \
        static constexpr opsbuild::emu::Memory kMemory = opsbuild::emu::Memory::which; \
    };
OPSBUILD_TE_LOCATION(GM, kGlobal)
OPSBUILD_TE_LOCATION(UB, kUb)
OPSBUILD_TE_LOCATION(L1, kL1)
OPSBUILD_TE_LOCATION(L0A, kL0a)
OPSBUILD_TE_LOCATION(L0B, kL0b)
OPSBUILD_TE_LOCATION(L0ScaleA, kL0aScales)
OPSBUILD_TE_LOCATION(L0ScaleB, kL0bScales)
OPSBUILD_TE_LOCATION(L0C, kL0c)
OPSBUILD_TE_LOCATION(BIAS, kBias)
OPSBUILD_TE_LOCATION(FIXBUF, kFixpipe)
#undef OPSBUILD_TE_LOCATION
// The host's compiler keeps no __cbuf__ in a pointer's type, so such a pointer's memory is found when it is used.
struct ByAddress {};
}  // namespace Location

enum class CacheMode : uint8_t { CACHE_MODE_NORMAL, CACHE_MODE_DISABLE = 4, CACHE_MODE_LAST, CACHE_MODE_PERSISTENT };

// Offsets count elements, two of which share a byte in the 4-bit types.
template <typename Where, typename Pointer>
struct HardwareMemPtr {
    using ptrPattern = Where;
    using iterator = Pointer;
    using elementType = std::remove_pointer_t<Pointer>;
    using valueType = std::remove_cv_t<elementType>;
    using reference = elementType&;

    constexpr HardwareMemPtr(Pointer pointer = {}) : pointer_(pointer) {}

    constexpr Pointer Get() const { return pointer_; }
    template <typename Index>
    constexpr HardwareMemPtr operator+(const Index& index) const {
        return pointer_ + (index >> (opsbuild::emu::kBits<valueType> == 4 ? 1 : 0));
    }
    reference operator*() const {
        opsbuild::emu::cube::RequireScalarReach(pointer_);
        return *pointer_;
    }
    template <typename Index>
    reference operator[](const Index& index) const {
        return *(*this + index);
    }
    constexpr bool operator==(const HardwareMemPtr& other) const { return pointer_ == other.pointer_; }
    constexpr bool operator!=(const HardwareMemPtr& other) const { return pointer_ != other.pointer_; }

private:
    Pointer pointer_;
};

template <typename Where = Location::ByAddress, typename T>
constexpr HardwareMemPtr<Where, T*> MakeMemPtr(T* pointer) {
    return pointer;
}
template <typename Where = void, typename Old, typename Pointer>
constexpr auto MakeMemPtr(const HardwareMemPtr<Old, Pointer>& pointer) {
    return MakeMemPtr<std::conditional_t<std::is_void_v<Where>, Old, Where>>(pointer.Get());
}
template <typename Where, typename T, typename Address,
          std::enable_if_t<std::is_convertible_v<Address, uint64_t>, int> = 0>
HardwareMemPtr<Where, T*> MakeMemPtr(Address given) {
    const uint64_t address = given;
    // The scalar unit reads UB through the pointer, so there it is the host's.
    const bool inUb = std::is_same_v<Where, Location::UB> && address <= UINT32_MAX;
    const uint8_t* base = inUb ? opsbuild::emu::ThisCore().base[static_cast<int>(opsbuild::emu::Memory::kUb)] : nullptr;
    return reinterpret_cast<T*>(reinterpret_cast<uintptr_t>(base) + address);
}

template <typename Iterator>
struct ViewEngine {
    using iterator = Iterator;
    using reference = typename Iterator::reference;
    using elementType = typename Iterator::elementType;
    using valueType = typename Iterator::valueType;

    constexpr ViewEngine(Iterator start = {}) : start_(start) {}
    constexpr const Iterator& Begin() const { return start_; }
    constexpr Iterator& Begin() { return start_; }

private:
    Iterator start_;
};

template <typename T, typename Where = typename T::iterator::ptrPattern>
struct MemLocation {
    static_assert(!std::is_same_v<Where, Location::ByAddress>,
                  "opsbuild: GetMemLocation is not modelled for a pointer that has only an address space. "
                  "Name its memory: MakeMemPtr<Location::L1>(pointer)");
    using type = Where;
};
template <typename T>
using GetMemLocation = typename MemLocation<T>::type;

template <typename Where, typename Pointer, typename... Parts>
constexpr auto MakeTensor(const HardwareMemPtr<Where, Pointer>& pointer, const Layout<Parts...>& layout) {
    using Attribute = TensorAttribute<ViewEngine<HardwareMemPtr<Where, Pointer>>, Layout<Parts...>>;
    constexpr bool mayBeGlobal = std::is_same_v<Where, Location::GM> || std::is_same_v<Where, Location::ByAddress>;
    return std::conditional_t<mayBeGlobal, GlobalTensor<Attribute>, LocalTensor<Attribute>>(pointer, layout);
}
template <typename Where, typename Pointer, typename Sizes, typename Steps>
constexpr auto MakeTensor(const HardwareMemPtr<Where, Pointer>& pointer, const Sizes& shape, const Steps& stride) {
    return MakeTensor(pointer, Te::MakeLayout(shape, stride));
}

namespace slices {

using namespace nests;

// What is left of `sizes` after `start`, up to `wanted`. One number for a side that has fractals counts elements.
template <typename Sizes, typename Start, typename Wanted>
constexpr auto Clipped(const Sizes& sizes, const Start& start, const Wanted& wanted) {
    if constexpr (NestingDepthV<Sizes> == NestingDepthV<Wanted>) {
        return Paired(Paired(sizes, start, kMinus), wanted, kLeast);
    } else if constexpr (Std::is_tuple_v<Wanted>) {
        return Joined(Clipped(sizes.first, start.first, wanted.first), Clipped(sizes.rest, start.rest, wanted.rest));
    } else {
        static_assert(NestingDepthV<Sizes> == 2, "Slice takes a shape like the layout's, or its rows and columns");
        return frames::Cut(sizes.first, Least(Minus(Folded(sizes, kTimes), start), wanted));
    }
}

template <typename Sizes, typename Steps, typename Info, typename Other>
constexpr auto Resized(const Layout<Sizes, Steps, Info>& layout, const Other& shape) {
    return Layout<Other, Steps, Info>(shape, layout.Stride());
}

}  // namespace slices

template <typename EngineType, typename LayoutType>
struct BaseTensor {
    using iterator = typename EngineType::iterator;
    using valueType = typename EngineType::valueType;
    using elementType = typename EngineType::elementType;
    using reference = typename EngineType::reference;
    using engineType = EngineType;
    using layoutType = LayoutType;
    static constexpr int rank = LayoutType::rank;

    constexpr BaseTensor() = default;
    constexpr BaseTensor(const EngineType& engine, const LayoutType& layout) : engine_(engine), layout_(layout) {}

    constexpr const BaseTensor& Tensor() const { return *this; }
    constexpr const EngineType& Engine() const { return engine_; }
    constexpr EngineType& Engine() { return engine_; }
    constexpr const LayoutType& Layout() const { return layout_; }
    constexpr const iterator& Data() const { return engine_.Begin(); }
    constexpr iterator& Data() { return engine_.Begin(); }
    constexpr auto Shape() const { return layout_.Shape(); }
    constexpr auto Stride() const { return layout_.Stride(); }
    constexpr auto Size() const { return layout_.Size(); }
    constexpr auto Capacity() const { return layout_.Capacity(); }

    template <typename Index>
    reference operator[](const Index& index) const {
        return Data()[layout_(index)];
    }
    template <typename Index>
    constexpr auto operator()(const Index& start) const {
        return From(start, nests::Paired(Shape(), start, nests::kMinus));
    }
    template <typename First, typename Second, typename... Rest>
    constexpr auto operator()(const First& first, const Second& second, const Rest&... rest) const {
        return (*this)(MakeCoord(first, second, rest...));
    }
    template <typename Index, typename Wanted>
    constexpr auto Slice(const Index& start, const Wanted& wanted) const {
        if constexpr (IsLayoutV<Wanted>) {
            return Slice(start, wanted.Shape());
        } else {
            return From(start, slices::Clipped(Shape(), start, wanted));
        }
    }

private:
    template <typename Index, typename Sizes>
    constexpr auto From(const Index& start, const Sizes& shape) const {
        return MakeTensor(Data() + layout_(start), slices::Resized(layout_, shape));
    }

    EngineType engine_;
    LayoutType layout_;
};

template <typename T>
inline constexpr bool IsAttrTensorV = false;
template <template <typename> class Tensor, typename Engine, typename Arrangement>
inline constexpr bool IsAttrTensorV<Tensor<TensorAttribute<Engine, Arrangement>>> = true;

template <typename Tensor, typename Index, typename Wanted>
constexpr auto Slice(const Tensor& tensor, const Index& start, const Wanted& wanted) {
    return tensor.Slice(start, wanted);
}

}  // namespace Te

template <typename Engine, typename Layout>
class GlobalTensor<TensorAttribute<Engine, Layout>> : public Te::BaseTensor<Engine, Layout> {
public:
    using Te::BaseTensor<Engine, Layout>::BaseTensor;
    // The hint changes no value.
    constexpr void SetL2CacheHint(Te::CacheMode) {}
};

template <typename Engine, typename Layout>
class LocalTensor<TensorAttribute<Engine, Layout>> : public Te::BaseTensor<Engine, Layout> {
public:
    using Te::BaseTensor<Engine, Layout>::BaseTensor;
};

}  // namespace AscendC
