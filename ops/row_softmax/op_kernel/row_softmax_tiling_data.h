#ifndef ROW_SOFTMAX_TILING_DATA_H
#define ROW_SOFTMAX_TILING_DATA_H

#include <cstdint>

// UB holds five copies of a row: two of x, two of y, and its exponentials.
constexpr uint32_t ROW_SOFTMAX_LONGEST_ROW = 12288;

struct RowSoftmaxTilingData {
    uint64_t rows;
    uint32_t rowLength;
};

#endif
