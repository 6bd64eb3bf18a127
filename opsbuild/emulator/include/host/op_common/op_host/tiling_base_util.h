// Small helpers that tiling functions share.
#pragma once

#include "platform/soc_spec.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"

namespace Ops {
namespace Base {

// Whether the chip's vector unit works on registers.
inline bool IsRegbaseSocVersion(const gert::TilingContext* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).HasVectorRegisters();
}
inline bool IsRegbaseSocVersion(const gert::TilingParseContext* context) {
    return platform_ascendc::PlatformAscendC(context->GetPlatformInfo()).HasVectorRegisters();
}

// Only declared, as on CANN, since atvoss has an inline definition of its own.
const gert::Shape& EnsureNotScalar(const gert::Shape& shape);

}  // namespace Base
}  // namespace Ops
