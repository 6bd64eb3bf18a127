// Lists whose elements follow their header in one block of memory, as list attributes do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <type_traits>

#include "ge/ge_api_types.h"
#include "graph/error_codes.h"
#include "securec.h"
#include "utils/extern_math_util.h"

namespace gert {

class ContinuousVector {
public:
    template <typename T>
    static std::unique_ptr<uint8_t[]> Create(size_t capacity, size_t& bytes) {
        bytes = sizeof(ContinuousVector) + capacity * sizeof(T);
        std::unique_ptr<uint8_t[]> block(new uint8_t[bytes]());
        reinterpret_cast<ContinuousVector*>(block.get())->Init(capacity);
        return block;
    }
    template <typename T>
    static std::unique_ptr<uint8_t[]> Create(size_t capacity) {
        size_t bytes = 0;
        return Create<T>(capacity, bytes);
    }

    void Init(size_t capacity) {
        capacity_ = capacity;
        size_ = 0;
    }
    size_t GetSize() const { return size_; }
    ge::graphStatus SetSize(size_t size) {
        if (size > capacity_) return ge::GRAPH_FAILED;
        size_ = size;
        return ge::GRAPH_SUCCESS;
    }
    size_t GetCapacity() const { return capacity_; }
    const void* GetData() const { return this + 1; }
    void* MutableData() { return this + 1; }

private:
    size_t capacity_;
    size_t size_;
};

template <typename T>
class TypedContinuousVector : public ContinuousVector {
public:
    const T* GetData() const { return static_cast<const T*>(ContinuousVector::GetData()); }
    T* MutableData() { return static_cast<T*>(ContinuousVector::MutableData()); }
};

// Its elements are the distances, in bytes, from itself to each row.
class ContinuousVectorVector : private TypedContinuousVector<size_t> {
public:
    using ContinuousVector::GetSize;

    const ContinuousVector* Get(size_t row) const {
        if (row >= GetSize()) return nullptr;
        return reinterpret_cast<const ContinuousVector*>(reinterpret_cast<const uint8_t*>(this) + GetData()[row]);
    }
};

}  // namespace gert
