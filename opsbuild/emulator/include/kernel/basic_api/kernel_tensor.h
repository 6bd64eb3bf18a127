// LocalTensor and GlobalTensor.
#pragma once

#include "basic_api/kernel_operator_tensor_trait.h"
#include "basic_api/kernel_type.h"
#include "opsbuild_emu/buffers.h"
#include "opsbuild_emu/pointers.h"
#include "opsbuild_emu/spec/rules/buffers.h"

#ifndef K_MAX_SHAPE_DIM
#define K_MAX_SHAPE_DIM 8
#endif

namespace opsbuild::emu {
// The tensor at this address of UB, if it was the last to be placed, takes no more than this.
OPSBUILD_EMU_API void ShortenPlaced(uint64_t address, uint64_t bytes);
}  // namespace opsbuild::emu

namespace AscendC {

using TTagType = int32_t;
using TBufHandle = uint8_t*;

namespace detail {
template <typename T>
struct Primitive {
    using Type = T;
};
template <typename T, TPosition position, typename LayoutType>
struct Primitive<TensorTrait<T, position, LayoutType>> {
    using Type = T;
};
}  // namespace detail

template <typename T>
using PrimT = typename detail::Primitive<T>::Type;

// Its size ignores K_MAX_SHAPE_DIM, so that all files of a program agree on a tensor's layout.
struct ShapeInfo {
    static constexpr uint8_t kMaxDimensions = 8;

    ShapeInfo() {}
    ShapeInfo(uint8_t dimensions, const uint32_t* sizes, DataFormat format = DataFormat::ND)
        : ShapeInfo(dimensions, sizes, dimensions, sizes, format) {}
    ShapeInfo(uint8_t dimensions, const uint32_t* sizes, uint8_t originalDimensions, const uint32_t* originalSizes,
              DataFormat format)
        : shapeDim(dimensions), originalShapeDim(originalDimensions), dataFormat(format) {
        for (uint8_t axis = 0; axis < shapeDim && axis < kMaxDimensions; ++axis) shape[axis] = sizes[axis];
        for (uint8_t axis = 0; axis < originalShapeDim && axis < kMaxDimensions; ++axis) {
            originalShape[axis] = originalSizes[axis];
        }
    }

    uint8_t shapeDim = 0;
    uint8_t originalShapeDim = 0;
    uint32_t shape[kMaxDimensions] = {};
    uint32_t originalShape[kMaxDimensions] = {};
    DataFormat dataFormat = DataFormat::ND;
};

inline uint64_t GetShapeSize(const ShapeInfo& info) {
    uint64_t size = 1;
    for (uint8_t axis = 0; axis < info.shapeDim; ++axis) size *= info.shape[axis];
    return size;
}

struct TBuffAddr {
    uint32_t dataLen = 0;
    uint32_t bufferAddr = 0;
    TBufHandle bufferHandle = nullptr;
    uint8_t logicPos = static_cast<uint8_t>(TPosition::VECCALC);
};

namespace detail {

class Shaped {
public:
    void SetShapeInfo(const ShapeInfo& info) { shapeInfo_ = info; }
    ShapeInfo GetShapeInfo() const { return shapeInfo_; }

protected:
    ShapeInfo shapeInfo_;
};

// All of LocalTensor that doesn't depend on the element type, so that it is compiled once.
class LocalBytes : public Shaped {
public:
    void SetAddr(const TBuffAddr& address) {
        address_ = address;
        limit_ = Slot() != nullptr ? Slot()->address + Slot()->bytes : 0;
        lease_ = Slot() != nullptr ? Slot()->lease : 0;
    }
    int32_t GetPosition() const { return address_.logicPos; }
    uint32_t GetLength() const { return address_.dataLen; }
    void SetBufferLen(uint32_t bytes) { address_.dataLen = bytes; }
    TBufHandle GetBufferHandle() const { return address_.bufferHandle; }
    void SetUserTag(TTagType tag) { opsbuild::emu::RequireBuffer(Slot())->userTag = tag; }
    TTagType GetUserTag() const { return opsbuild::emu::RequireBuffer(Slot())->userTag; }

    opsbuild::emu::BufferSlot* Slot() const {
        return reinterpret_cast<opsbuild::emu::BufferSlot*>(address_.bufferHandle);
    }
    opsbuild::emu::Operand AsOperand() const {
        const opsbuild::emu::Memory memory = opsbuild::emu::MemoryOf(static_cast<TPosition>(address_.logicPos));
        uint8_t* base = opsbuild::emu::ThisCore().base[static_cast<int>(memory)];
        return {base + address_.bufferAddr, memory, limit_ != 0 ? base + limit_ : nullptr, Slot(), lease_};
    }
    void Attach(opsbuild::emu::BufferSlot* slot, TPosition position) {
        SetAddr({slot->bytes, slot->address, reinterpret_cast<TBufHandle>(slot), static_cast<uint8_t>(position)});
    }

    TBuffAddr address_;

protected:
    void Place(TPosition position, uint32_t address, uint32_t bytes) {
        if (address % ONE_BLK_SIZE != 0) {
            opsbuild::emu::Report(opsbuild::emu::rules::kBufferUsage, "Round the tensors before it up to 32 bytes.",
                                  "a LocalTensor is placed at address %u, which is not a multiple of 32", address);
        }
        address_ = {bytes, address, nullptr, static_cast<uint8_t>(position)};
        limit_ = (address + bytes + ONE_BLK_SIZE - 1) / ONE_BLK_SIZE * ONE_BLK_SIZE;
        opsbuild::emu::PlaceLocal(opsbuild::emu::MemoryOf(position), address, bytes);
    }
    void Advance(uint32_t bytes) {
        address_.bufferAddr += bytes;
        address_.dataLen -= bytes;
    }

    uint32_t limit_ = 0;  // Where its buffer ends, or 0 if that is unknown.
    uint32_t lease_ = 0;
};

template <typename T>
class Traited {};

template <typename T, TPosition position, typename LayoutType>
class Traited<TensorTrait<T, position, LayoutType>> {
public:
    using Trait = TensorTrait<T, position, LayoutType>;

    Trait& GetTensorTrait() { return trait_; }
    const Trait& GetTensorTrait() const { return trait_; }
    void SetTensorTrait(const Trait& trait) { trait_ = trait; }
    const auto& GetLayout() const { return trait_.GetLayout(); }
    const auto& GetShape() const { return trait_.GetShape(); }
    const auto& GetStride() const { return trait_.GetStride(); }

private:
    Trait trait_;
};

// Of a tensor, or of the trait itself.
template <typename T>
using TraitOf = typename std::conditional_t<is_tensorTrait_v<T>, Traited<T>, T>::Trait;

template <typename T>
constexpr int64_t BytesOf(int64_t elements) {
    return opsbuild::emu::kBits<T> == 4 ? elements >> 1 : static_cast<int64_t>(elements * sizeof(T));
}

template <typename T>
OPSBUILD_EMU_ANNOUNCED T ReadElement(const opsbuild::emu::Operand& operand, int64_t index) {
    const void* place = opsbuild::emu::ScalarRead(operand, BytesOf<T>(index), sizeof(T));
    if constexpr (opsbuild::emu::kBits<T> == 4) {
        return *static_cast<const uint8_t*>(place) >> (index % 2 * 4);
    } else {
        std::remove_cv_t<T> value;
        __builtin_memcpy(static_cast<void*>(&value), place, sizeof(T));
        return value;
    }
}

template <typename T>
void WriteElement(const opsbuild::emu::Operand& operand, int64_t index, const T& value) {
    if constexpr (opsbuild::emu::kBits<T> == 4) {
        auto& pair = *static_cast<uint8_t*>(opsbuild::emu::ScalarReference(operand, BytesOf<T>(index), 1));
        pair = index % 2 == 0 ? (pair & 0xf0) | value.storage : (pair & 0x0f) | value.storage << 4;
    } else {
        opsbuild::emu::ScalarWrite(operand, BytesOf<T>(index), &value, sizeof(T));
    }
}

}  // namespace detail

template <typename T>
class LocalTensor : public detail::LocalBytes, public detail::Traited<T> {
public:
    using PrimType = PrimT<T>;

    LocalTensor() {}
    LocalTensor(TPosition position, uint32_t address, uint32_t count) {
        static_assert(!is_tensorTrait<T>::value, "this constructor takes a plain element type, not a TensorTrait");
        Place(position, address, detail::BytesOf<PrimType>(count));
    }
#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
    // Here it bounds the tensor, in elements.
    void SetBufferLen(uint32_t length) {
        this->address_.dataLen = length;
        if (opsbuild::emu::MemoryOf(static_cast<TPosition>(this->address_.logicPos)) != opsbuild::emu::Memory::kUb)
            return;
        opsbuild::emu::ShortenPlaced(this->address_.bufferAddr, detail::BytesOf<PrimType>(length));
    }
#endif
    // These two take their position from a TensorTrait.
    template <typename LayoutType, typename Own = T, typename = typename Own::LiteType>
    LocalTensor(uint32_t address, const LayoutType& layout) {
        Place(Own::tPos, address, detail::BytesOf<PrimType>(layout.GetSize()));
    }
    template <typename Own = T, typename = typename Own::LiteType>
    LocalTensor(uint32_t address) : LocalTensor(address, typename Own::LiteLayoutType()) {}
    // `z = x + y` and the like.
    template <typename Expression, typename = decltype(&Expression::EvaluateInto)>
    LocalTensor& operator=(const Expression& expression) {
        expression.EvaluateInto(*this);
        return *this;
    }

    // For a kernel that lays out its memory itself, and sets address_.logicPos.
    void InitBuffer(uint32_t address, uint32_t count) {
        SetAddr({static_cast<uint32_t>(detail::BytesOf<PrimType>(count)), address, nullptr, address_.logicPos});
    }
    uint64_t GetPhyAddr() const { return opsbuild::emu::ExposeLocal(AsOperand()); }
    uint64_t GetPhyAddr(uint32_t offset) const { return GetPhyAddr() + detail::BytesOf<PrimType>(offset); }
    uint32_t GetSize() const { return static_cast<uint64_t>(address_.dataLen) * 8 / opsbuild::emu::kBits<PrimType>; }
    void SetSize(uint32_t count) { address_.dataLen = detail::BytesOf<PrimType>(count); }

    PrimType GetValue(uint32_t index) const { return detail::ReadElement<PrimType>(AsOperand(), index); }
    template <typename Value>
    void SetValue(uint32_t index, const Value& value) const {
        detail::WriteElement<PrimType>(AsOperand(), index, static_cast<PrimType>(value));
    }
    PrimType& operator()(uint32_t index) const {
        return *static_cast<PrimType*>(
            opsbuild::emu::ScalarReference(AsOperand(), detail::BytesOf<PrimType>(index), sizeof(PrimType)));
    }

    LocalTensor operator[](uint32_t offset) const {
        LocalTensor rest = *this;
        rest.Advance(detail::BytesOf<PrimType>(offset));
        return rest;
    }
    template <typename U>
    LocalTensor<U> ReinterpretCast() const {
        LocalTensor<U> other;
        static_cast<LocalBytes&>(other) = *this;
        return other;
    }
    template <typename U>
    void SetAddrWithOffset(const LocalTensor<U>& source, uint32_t offset) {
        *this = source[offset].template ReinterpretCast<T>();
    }
};

template <typename T>
class GlobalTensor : public detail::Shaped, public detail::Traited<T> {
public:
    using PrimType = PrimT<T>;

    GlobalTensor() {}

    void SetGlobalBuffer(PrimType* buffer, uint64_t count = 0) {
        address_ = buffer;
        size_ = count;
    }
    void SetAddr(uint64_t offset) { address_ = GetPhyAddr(offset); }
    PrimType* GetPhyAddr() const { return address_; }
    PrimType* GetPhyAddr(uint64_t offset) const {
        return reinterpret_cast<PrimType*>(reinterpret_cast<uintptr_t>(address_) + detail::BytesOf<PrimType>(offset));
    }
    uint64_t GetSize() const { return size_; }

    PrimType GetValue(uint64_t index) const { return detail::ReadElement<PrimType>(AsOperand(), index); }
    void SetValue(uint64_t index, PrimType value) const { detail::WriteElement<PrimType>(AsOperand(), index, value); }
    PrimType& operator()(uint64_t index) const {
        return *static_cast<PrimType*>(
            opsbuild::emu::ScalarReference(AsOperand(), detail::BytesOf<PrimType>(index), sizeof(PrimType)));
    }

    GlobalTensor operator[](uint64_t offset) const {
        GlobalTensor rest = *this;
        rest.SetGlobalBuffer(GetPhyAddr(offset), size_ > offset ? size_ - offset : 0);
        return rest;
    }
    template <typename U>
    GlobalTensor<U> ReinterpretCast() const {
        static_assert(opsbuild::emu::kKernelArch.reinterpretsGlobalTensors || sizeof(U) == 0,
                      "GlobalTensor has no ReinterpretCast on this architecture: call SetGlobalBuffer on another");
        GlobalTensor<U> other;
        other.SetGlobalBuffer(reinterpret_cast<PrimT<U>*>(address_),
                              size_ * opsbuild::emu::kBits<PrimType> / opsbuild::emu::kBits<PrimT<U>>);
        return other;
    }
    // The L2 cache changes speed and never values.
    template <CacheRwMode use = CacheRwMode::RW>
    void SetL2CacheHint(CacheMode mode) const {
        if (use != CacheRwMode::WRITE && mode == CacheMode::CACHE_MODE_DISABLE)
            opsbuild::emu::BypassL2(AsOperand().data);
    }

    opsbuild::emu::Operand AsOperand() const {
        return {reinterpret_cast<uint8_t*>(const_cast<std::remove_cv_t<PrimType>*>(address_)),
                opsbuild::emu::Memory::kGlobal};
    }

    PrimType* address_ = nullptr;

private:
    uint64_t size_ = 0;
};

template <typename T>
using GetLayoutType = typename detail::TraitOf<T>::LiteLayoutType;
template <typename T>
using GetShapeType = decltype(GetLayoutType<T>::shape);
template <typename T>
using GetStrideType = decltype(GetLayoutType<T>::stride);

// Hands out local memory from address 0 upwards, for kernels that use no TPipe.
template <Hardware hardware = Hardware::UB>
class LocalMemAllocator {
public:
    static_assert(hardware != Hardware::GM && hardware != Hardware::MAX, "an allocator hands out local memory");

    LocalMemAllocator() { opsbuild::emu::CountAllocator(static_cast<opsbuild::emu::Memory>(hardware), 1); }
    ~LocalMemAllocator() { opsbuild::emu::CountAllocator(static_cast<opsbuild::emu::Memory>(hardware), -1); }

    uint32_t GetCurAddr() const { return next_; }

    template <TPosition position, typename T>
    LocalTensor<T> Alloc(uint32_t count) {
        static_assert(GetPhyType(position) == hardware, "the position is not in this allocator's memory");
        const LocalTensor<T> tensor(position, next_, count);
        next_ += tensor.GetLength();
        return tensor;
    }
    template <TPosition position, typename T, uint32_t count>
    LocalTensor<T> Alloc() {
        return Alloc<position, T>(count);
    }
    template <typename T>
    LocalTensor<T> Alloc(uint32_t count) {
        return Alloc<GetDefaultPosition(hardware), T>(count);
    }
    template <typename T, uint32_t count>
    LocalTensor<T> Alloc() {
        return Alloc<T>(count);
    }

private:
    uint32_t next_ = 0;
};

}  // namespace AscendC
