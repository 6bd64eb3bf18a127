// Tiling functions for the device's own CPU. The emulator runs them on the host, like any other.
#pragma once

#include "register/op_impl_registry.h"

namespace optiling {
using SinkTilingFunc = std::function<ge::graphStatus(gert::TilingContext*)>;
}

#define DEVICE_IMPL_OP_OPTILING(opType)                                                    \
    static ::gert::OpImplRegisterV2 opsbuildDeviceTiling##opType __attribute__((unused)) = \
        ::gert::OpImplRegisterV2(#opType)
