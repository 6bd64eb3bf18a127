#ifndef RESIDUAL_NORM_TILING_DATA_H
#define RESIDUAL_NORM_TILING_DATA_H

#include <cstdint>

// Tiles and the cores' shares are multiples of so many elements, so that their copies are aligned.
constexpr uint64_t RESIDUAL_NORM_ALIGNMENT = 512;

// Lengths count elements.
struct ResidualNormTilingData {
    uint64_t rows;
    uint64_t rowLength;
    uint64_t tileLength;
    float inverseRowLength;
    float epsilon;
};

#endif
