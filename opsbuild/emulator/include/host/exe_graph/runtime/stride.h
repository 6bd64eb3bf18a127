// The distance, in elements, between neighbours along each axis of a view.
#pragma once

#include "exe_graph/runtime/shape.h"

namespace gert {

struct Stride {
    static constexpr size_t kMaxDimNum = Shape::kMaxDimNum;
    static constexpr int64_t kInvalidStrideValue = Shape::kInvalidDimValue;

    Stride() = default;
    Stride(const std::initializer_list<int64_t>& strides) : strides_(strides) {}

    bool operator==(const Stride& other) const { return strides_ == other.strides_; }
    bool operator!=(const Stride& other) const { return strides_ != other.strides_; }
    size_t GetDimNum() const { return strides_.GetDimNum(); }
    void SetDimNum(size_t rank) { strides_.SetDimNum(rank); }
    int64_t GetStride(size_t axis) const { return strides_.GetDim(axis); }
    void SetStride(size_t axis, int64_t stride) { strides_.SetDim(axis, stride); }
    Stride& AppendStride(int64_t stride) {
        strides_.AppendDim(stride);
        return *this;
    }
    const int64_t& operator[](size_t axis) const { return strides_[axis]; }
    int64_t& operator[](size_t axis) { return strides_[axis]; }

private:
    Shape strides_;
};

}  // namespace gert
