#ifndef VALUE_HISTOGRAM_TILING_DATA_H
#define VALUE_HISTOGRAM_TILING_DATA_H

#include <cstdint>

constexpr uint32_t VALUE_HISTOGRAM_THREADS = 512;
constexpr uint32_t VALUE_HISTOGRAM_MOST_BINS = 4096;

struct ValueHistogramTilingData {
    uint32_t length;
    uint32_t bins;
    float least;
    float most;
    float binsPerUnit;
};

#endif
