// The bytes that a tiling function hands to its kernel.
#pragma once

#include <cstring>
#include <type_traits>

#include "exe_graph/runtime/continuous_vector.h"
#include "exe_graph/runtime/runtime_attrs.h"
#include "graph/error_codes.h"

namespace gert {

class TilingData {
public:
    static std::unique_ptr<uint8_t[]> CreateCap(size_t capacity) {
        std::unique_ptr<uint8_t[]> block(new uint8_t[sizeof(TilingData) + capacity]);
        // Unoptimised, `new` would clear it a byte at a time.
        __builtin_memset(block.get(), 0, sizeof(TilingData) + capacity);
        reinterpret_cast<TilingData*>(block.get())->Init(capacity, block.get() + sizeof(TilingData));
        return block;
    }

    static ge::graphStatus CalcTotalSize(size_t capacity, size_t& bytes) {
        return ge::AddOverflow(sizeof(TilingData), capacity, bytes) ? ge::GRAPH_FAILED : ge::GRAPH_SUCCESS;
    }

    void Init(size_t capacity, void* data) {
        capacity_ = capacity;
        size_ = 0;
        data_ = data;
    }
    size_t GetCapacity() const { return capacity_; }
    size_t GetDataSize() const { return size_; }
    void SetDataSize(size_t size) { size_ = size; }
    void* GetData() { return data_; }
    const void* GetData() const { return data_; }

    // The start of `bytes` more, or null if they do not fit.
    void* Expand(size_t bytes) {
        if (size_ > capacity_ || bytes > capacity_ - size_) return nullptr;
        size_ += bytes;
        return static_cast<uint8_t*>(data_) + size_ - bytes;
    }
    template <typename T>
    ge::graphStatus Append(const T* values, size_t count) {
        void* end = count > capacity_ / sizeof(T) ? nullptr : Expand(count * sizeof(T));
        if (end == nullptr) return ge::GRAPH_FAILED;
        if (count != 0) std::memcpy(end, values, count * sizeof(T));
        return ge::GRAPH_SUCCESS;
    }
    template <typename T>
    ge::graphStatus Append(const T& value) {
        return Append(&value, 1);
    }

private:
    size_t capacity_;
    size_t size_;
    void* data_;
    [[maybe_unused]] uint8_t reserved_[40];
};

template <typename T>
TilingData& operator<<(TilingData& data, const T& value) {
    data.Append(value);
    return data;
}

}  // namespace gert
