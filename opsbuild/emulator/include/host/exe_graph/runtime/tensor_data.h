// Where a tensor's elements are. It never owns them.
#pragma once

#include <cstddef>
#include <cstring>

#include "graph/error_codes.h"

namespace gert {

using TensorAddress = void*;
using ConstTensorAddress = const void*;
using ConstTensorAddressPtr = const void*;

enum TensorPlacement { kOnDeviceHbm, kOnHost, kFollowing, kOnDeviceP2p, kTensorPlacementEnd };

struct TensorPlacementUtils {
    static bool IsOnDevice(TensorPlacement place) { return place == kOnDeviceHbm || place == kOnDeviceP2p; }
    static bool IsOnHost(TensorPlacement place) { return place == kOnHost || place == kFollowing; }
    static bool IsOnHostFollowing(TensorPlacement place) { return place == kFollowing; }
    static bool IsOnHostNotFollowing(TensorPlacement place) { return place == kOnHost; }
    static bool IsOnDeviceHbm(TensorPlacement place) { return place == kOnDeviceHbm; }
    static bool IsOnDeviceP2p(TensorPlacement place) { return place == kOnDeviceP2p; }
};

class TensorData {
public:
    explicit TensorData(TensorAddress address = nullptr, std::nullptr_t = nullptr, size_t bytes = 0,
                        TensorPlacement placement = kTensorPlacementEnd)
        : address_(address), bytes_(bytes), placement_(placement) {}

    TensorAddress GetAddr() const { return address_; }
    ge::graphStatus SetAddr(ConstTensorAddress address, std::nullptr_t) {
        address_ = const_cast<TensorAddress>(address);
        return ge::GRAPH_SUCCESS;
    }
    size_t GetSize() const { return bytes_; }
    void SetSize(size_t bytes) { bytes_ = bytes; }
    TensorPlacement GetPlacement() const { return placement_; }
    void SetPlacement(TensorPlacement placement) { placement_ = placement; }

private:
    TensorAddress address_;
    size_t bytes_;
    TensorPlacement placement_;
};

}  // namespace gert
