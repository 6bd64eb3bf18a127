// The element type for a dtype's number, as a kernel's template argument holds it. It is void if the chip has none.
#pragma once

#include "basic_api/kernel_type.h"
#include "graph/c_types.h"

template <int dataTypeId>
struct TypeFromId {
    using type = void;
};

#define OPSBUILD_TYPE_FROM_ID(id, Type) \
    template <>                         \
    struct TypeFromId<C_DT_##id> {      \
        using type = Type;              \
    }

OPSBUILD_TYPE_FROM_ID(BOOL, bool);
OPSBUILD_TYPE_FROM_ID(INT4, AscendC::int4b_t);
OPSBUILD_TYPE_FROM_ID(INT8, int8_t);
OPSBUILD_TYPE_FROM_ID(INT16, int16_t);
OPSBUILD_TYPE_FROM_ID(INT32, int32_t);
OPSBUILD_TYPE_FROM_ID(INT64, int64_t);
OPSBUILD_TYPE_FROM_ID(UINT8, uint8_t);
OPSBUILD_TYPE_FROM_ID(UINT16, uint16_t);
OPSBUILD_TYPE_FROM_ID(UINT32, uint32_t);
OPSBUILD_TYPE_FROM_ID(UINT64, uint64_t);
OPSBUILD_TYPE_FROM_ID(FLOAT16, half);
OPSBUILD_TYPE_FROM_ID(BF16, bfloat16_t);
OPSBUILD_TYPE_FROM_ID(FLOAT, float);
OPSBUILD_TYPE_FROM_ID(DOUBLE, double);
#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
OPSBUILD_TYPE_FROM_ID(COMPLEX32, complex32);
OPSBUILD_TYPE_FROM_ID(COMPLEX64, complex64);
OPSBUILD_TYPE_FROM_ID(HIFLOAT8, hifloat8_t);
OPSBUILD_TYPE_FROM_ID(FLOAT8_E5M2, fp8_e5m2_t);
OPSBUILD_TYPE_FROM_ID(FLOAT8_E4M3FN, fp8_e4m3fn_t);
OPSBUILD_TYPE_FROM_ID(FLOAT4_E2M1, fp4x2_e2m1_t);
OPSBUILD_TYPE_FROM_ID(FLOAT4_E1M2, fp4x2_e1m2_t);
#endif

#undef OPSBUILD_TYPE_FROM_ID
