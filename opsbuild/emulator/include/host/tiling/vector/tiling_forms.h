// The host's form of each tiling struct, and what the tiling functions share. A function fills either form: the plain
// one, or the one with setters that is a member of an operator's tiling data.
#pragma once

#include <algorithm>

#include "graph/tensor.h"
#include "opsbuild_emu/shared_enums.h"
#include "opsbuild_emu/vector_tilings.h"
#include "register/tilingdata_base.h"
#include "tiling/platform/platform_ascendc.h"

// Both forms align each field to its size, so their bytes agree.
#define OPSBUILD_HOST_FIELD(type, name) TILING_DATA_FIELD_DEF(type, name)
#define OPSBUILD_HOST_TILING(Name, FIELDS)                \
    BEGIN_TILING_DATA_DEF(Name)                           \
    FIELDS(OPSBUILD_HOST_FIELD)                           \
    Name& operator=(const AscendC::tiling::Name& plain) { \
        std::memcpy(FieldAt(0), &plain, sizeof(plain));   \
        return *this;                                     \
    }                                                     \
    END_TILING_DATA_DEF
namespace optiling {
OPSBUILD_VECTOR_TILINGS(OPSBUILD_HOST_TILING)
}
#undef OPSBUILD_HOST_TILING
#undef OPSBUILD_HOST_FIELD

namespace AscendC {
namespace sizing {

constexpr uint32_t kBlockBytes = 32, kRepeatBytes = 256;
constexpr uint32_t kFloat = 4, kHalf = 2;

constexpr uint32_t Units(uint32_t value, uint32_t unit) { return (value + unit - 1) / unit; }
constexpr uint32_t Up(uint32_t value, uint32_t unit) { return Units(value, unit) * unit; }
constexpr uint32_t Down(uint32_t value, uint32_t unit) { return value / unit * unit; }
constexpr uint32_t PerBlock(uint32_t typeSize) { return kBlockBytes / typeSize; }
// The bytes of so many floats, in whole blocks.
constexpr uint32_t FloatBlocks(uint32_t count) { return Up(count * kFloat, kBlockBytes); }
// The largest power of two that is no more than the value, or 1.
constexpr uint32_t PowerOfTwoIn(uint32_t value) { return value < 2 ? 1 : 2 * PowerOfTwoIn(value / 2); }

inline uint32_t Dim(const ge::Shape& shape, size_t axis) { return static_cast<uint32_t>(shape.GetDim(axis)); }
inline uint32_t LastDim(const ge::Shape& shape) { return Dim(shape, shape.GetDimNum() - 1); }
inline uint32_t Elements(const ge::Shape& shape) { return static_cast<uint32_t>(shape.GetShapeSize()); }

// Where the vector unit has registers, the APIs are written another way, and have other sizes.
inline bool InRegisters() { return platform_ascendc::PlatformAscendCManager::GetInstance()->HasVectorRegisters(); }

}  // namespace sizing
}  // namespace AscendC
