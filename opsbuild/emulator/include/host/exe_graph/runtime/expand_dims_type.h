// The axes that are added to a shape so that it has as many as its format.
#pragma once

#include "exe_graph/runtime/shape.h"
#include "graph/error_codes.h"
#include "graph/types.h"

namespace gert {

class ExpandDimsType {
public:
    using AxisIndex = uint64_t;

    ExpandDimsType() = default;
    // "1001" adds the first and last of four axes.
    explicit ExpandDimsType(const char* rule) {
        for (; rule != nullptr && rule[size_] != '\0' && size_ < Shape::kMaxDimNum; ++size_) {
            if (rule[size_] == '1') SetExpandIndex(size_);
        }
    }

    // The mask, with the number of axes in its top byte.
    explicit ExpandDimsType(int64_t packed)
        : size_(static_cast<uint64_t>(packed) >> 56), mask_(static_cast<uint64_t>(packed) & 0xff) {}

    ge::graphStatus Expand(const Shape& shape, Shape& expanded) const {
        const Shape given = shape;
        expanded = given;
        if (given.GetDimNum() == size_) return ge::GRAPH_SUCCESS;
        expanded.SetScalar();
        size_t next = 0;
        for (size_t axis = 0; axis < size_ || next < given.GetDimNum(); ++axis) {
            const bool added = axis < size_ && IsExpandIndex(axis);
            if (!added && next == given.GetDimNum()) return ge::GRAPH_FAILED;
            expanded.AppendDim(added ? 1 : given[next++]);
        }
        return ge::GRAPH_SUCCESS;
    }
    ge::graphStatus Expand(Shape& shape) const { return Expand(shape, shape); }

    bool operator==(const ExpandDimsType& other) const { return size_ == other.size_ && mask_ == other.mask_; }
    AxisIndex GetFullSize() const { return size_; }
    void SetExpandIndex(AxisIndex axis) { mask_ |= uint64_t{1} << axis; }
    bool IsExpandIndex(AxisIndex axis) const { return (mask_ >> axis & 1) != 0; }

private:
    uint64_t size_ = 0;
    uint64_t mask_ = 0;
};

}  // namespace gert
