// Element types and memory formats of tensors. The numbers are CANN's, and equal aclDataType's and aclFormat's.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <vector>

#include "graph/c_types.h"

// X(name, number, bits in an element)
#define OPSBUILD_DATA_TYPES(X)  \
    X(DT_FLOAT, 0, 32)          \
    X(DT_FLOAT16, 1, 16)        \
    X(DT_INT8, 2, 8)            \
    X(DT_INT32, 3, 32)          \
    X(DT_UINT8, 4, 8)           \
    X(DT_INT16, 6, 16)          \
    X(DT_UINT16, 7, 16)         \
    X(DT_UINT32, 8, 32)         \
    X(DT_INT64, 9, 64)          \
    X(DT_UINT64, 10, 64)        \
    X(DT_DOUBLE, 11, 64)        \
    X(DT_BOOL, 12, 8)           \
    X(DT_STRING, 13, 0)         \
    X(DT_DUAL_SUB_INT8, 14, 8)  \
    X(DT_DUAL_SUB_UINT8, 15, 8) \
    X(DT_COMPLEX64, 16, 64)     \
    X(DT_COMPLEX128, 17, 128)   \
    X(DT_QINT8, 18, 8)          \
    X(DT_QINT16, 19, 16)        \
    X(DT_QINT32, 20, 32)        \
    X(DT_QUINT8, 21, 8)         \
    X(DT_QUINT16, 22, 16)       \
    X(DT_RESOURCE, 23, 64)      \
    X(DT_STRING_REF, 24, 0)     \
    X(DT_DUAL, 25, 40)          \
    X(DT_VARIANT, 26, 64)       \
    X(DT_BF16, 27, 16)          \
    X(DT_UNDEFINED, 28, 0)      \
    X(DT_INT4, 29, 4)           \
    X(DT_UINT1, 30, 1)          \
    X(DT_INT2, 31, 2)           \
    X(DT_UINT2, 32, 2)          \
    X(DT_COMPLEX32, 33, 32)     \
    X(DT_HIFLOAT8, 34, 8)       \
    X(DT_FLOAT8_E5M2, 35, 8)    \
    X(DT_FLOAT8_E4M3FN, 36, 8)  \
    X(DT_FLOAT8_E8M0, 37, 8)    \
    X(DT_FLOAT6_E3M2, 38, 6)    \
    X(DT_FLOAT6_E2M3, 39, 6)    \
    X(DT_FLOAT4_E2M1, 40, 4)    \
    X(DT_FLOAT4_E1M2, 41, 4)    \
    X(DT_HIFLOAT4, 42, 4)

// X(name, number)
#define OPSBUILD_FORMATS(X)                       \
    X(FORMAT_NCHW, 0)                             \
    X(FORMAT_NHWC, 1)                             \
    X(FORMAT_ND, 2)                               \
    X(FORMAT_NC1HWC0, 3)                          \
    X(FORMAT_FRACTAL_Z, 4)                        \
    X(FORMAT_NC1C0HWPAD, 5)                       \
    X(FORMAT_NHWC1C0, 6)                          \
    X(FORMAT_FSR_NCHW, 7)                         \
    X(FORMAT_FRACTAL_DECONV, 8)                   \
    X(FORMAT_C1HWNC0, 9)                          \
    X(FORMAT_FRACTAL_DECONV_TRANSPOSE, 10)        \
    X(FORMAT_FRACTAL_DECONV_SP_STRIDE_TRANS, 11)  \
    X(FORMAT_NC1HWC0_C04, 12)                     \
    X(FORMAT_FRACTAL_Z_C04, 13)                   \
    X(FORMAT_CHWN, 14)                            \
    X(FORMAT_FRACTAL_DECONV_SP_STRIDE8_TRANS, 15) \
    X(FORMAT_HWCN, 16)                            \
    X(FORMAT_NC1KHKWHWC0, 17)                     \
    X(FORMAT_BN_WEIGHT, 18)                       \
    X(FORMAT_FILTER_HWCK, 19)                     \
    X(FORMAT_HASHTABLE_LOOKUP_LOOKUPS, 20)        \
    X(FORMAT_HASHTABLE_LOOKUP_KEYS, 21)           \
    X(FORMAT_HASHTABLE_LOOKUP_VALUE, 22)          \
    X(FORMAT_HASHTABLE_LOOKUP_OUTPUT, 23)         \
    X(FORMAT_HASHTABLE_LOOKUP_HITS, 24)           \
    X(FORMAT_C1HWNCoC0, 25)                       \
    X(FORMAT_MD, 26)                              \
    X(FORMAT_NDHWC, 27)                           \
    X(FORMAT_FRACTAL_ZZ, 28)                      \
    X(FORMAT_FRACTAL_NZ, 29)                      \
    X(FORMAT_NCDHW, 30)                           \
    X(FORMAT_DHWCN, 31)                           \
    X(FORMAT_NDC1HWC0, 32)                        \
    X(FORMAT_FRACTAL_Z_3D, 33)                    \
    X(FORMAT_CN, 34)                              \
    X(FORMAT_NC, 35)                              \
    X(FORMAT_DHWNC, 36)                           \
    X(FORMAT_FRACTAL_Z_3D_TRANSPOSE, 37)          \
    X(FORMAT_FRACTAL_ZN_LSTM, 38)                 \
    X(FORMAT_FRACTAL_Z_G, 39)                     \
    X(FORMAT_RESERVED, 40)                        \
    X(FORMAT_ALL, 41)                             \
    X(FORMAT_NULL, 42)                            \
    X(FORMAT_ND_RNN_BIAS, 43)                     \
    X(FORMAT_FRACTAL_ZN_RNN, 44)                  \
    X(FORMAT_NYUV, 45)                            \
    X(FORMAT_NYUV_A, 46)                          \
    X(FORMAT_NCL, 47)                             \
    X(FORMAT_FRACTAL_Z_WINO, 48)                  \
    X(FORMAT_C1HWC0, 49)                          \
    X(FORMAT_FRACTAL_NZ_C0_16, 50)                \
    X(FORMAT_FRACTAL_NZ_C0_32, 51)                \
    X(FORMAT_FRACTAL_NZ_C0_2, 52)                 \
    X(FORMAT_FRACTAL_NZ_C0_4, 53)                 \
    X(FORMAT_FRACTAL_NZ_C0_8, 54)

namespace ge {

using char_t = char;
using float32_t = float;
using float64_t = double;

#define OPSBUILD_DATA_TYPE(name, number, bits) name = number,
enum DataType { OPSBUILD_DATA_TYPES(OPSBUILD_DATA_TYPE) DT_MAX };
#undef OPSBUILD_DATA_TYPE

#define OPSBUILD_FORMAT(name, number) name = number,
enum Format : uint32_t { OPSBUILD_FORMATS(OPSBUILD_FORMAT) FORMAT_END, FORMAT_MAX = 0xff };
#undef OPSBUILD_FORMAT

enum Placement { kPlacementHost, kPlacementDevice, kPlacementEnd };
enum DeviceType { NPU, CPU };
enum UnknowShapeOpType { DEPEND_IN_SHAPE = 1, DEPEND_CONST_VALUE, DEPEND_SHAPE_RANGE, DEPEND_COMPUTE };

constexpr int64_t SHAPE_RANGE_LOWER_LIMIT = 0;
constexpr int64_t UNKNOWN_DIM = -1;
constexpr int64_t UNKNOWN_DIM_NUM = -2;
static const std::vector<int64_t> UNKNOWN_SHAPE{UNKNOWN_DIM};
static const std::vector<int64_t> UNKNOWN_RANK{UNKNOWN_DIM_NUM};
constexpr int32_t kDataTypeSizeBitOffset = 1000;
constexpr uint32_t kBitNumOfOneByte = 8;
constexpr uint32_t kBitThreeBytes = 24;

struct StringHead {
    int64_t addr;
    int64_t len;
};

struct TensorDescInfo {
    Format format_ = FORMAT_RESERVED;
    DataType dataType_ = DT_UNDEFINED;
};

}  // namespace ge

namespace opsbuild {
namespace emu {

// 0 for a type that has no fixed size.
inline int BitsOf(ge::DataType dtype) {
#define OPSBUILD_DATA_TYPE(name, number, bits) \
    case ge::name:                             \
        return bits;
    switch (dtype) {
        OPSBUILD_DATA_TYPES(OPSBUILD_DATA_TYPE)
        default:
            return 0;
    }
#undef OPSBUILD_DATA_TYPE
}

// "DT_FLOAT16"
inline const char* NameOf(ge::DataType dtype) {
#define OPSBUILD_DATA_TYPE(name, number, bits) \
    case ge::name:                             \
        return #name;
    switch (dtype) {
        OPSBUILD_DATA_TYPES(OPSBUILD_DATA_TYPE)
        default:
            return "DT_UNDEFINED";
    }
#undef OPSBUILD_DATA_TYPE
}

// "FORMAT_ND"
inline const char* NameOf(ge::Format format) {
#define OPSBUILD_FORMAT(name, number) \
    case ge::name:                    \
        return #name;
    switch (format & 0xffU) {
        OPSBUILD_FORMATS(OPSBUILD_FORMAT)
        default:
            return "FORMAT_RESERVED";
    }
#undef OPSBUILD_FORMAT
}

}  // namespace emu
}  // namespace opsbuild

namespace ge {

// Bytes; for a type narrower than a byte, kDataTypeSizeBitOffset plus its bits; -1 if it has no size.
inline int GetSizeByDataType(DataType dtype) {
    const int bits = opsbuild::emu::BitsOf(dtype);
    if (bits == 0) return -1;
    return bits % 8 == 0 ? bits / 8 : kDataTypeSizeBitOffset + bits;
}

inline int64_t GetSizeInBytes(int64_t elements, DataType dtype) {
    const int64_t bits = opsbuild::emu::BitsOf(dtype);
    if (elements < 0 || bits == 0 || elements > (INT64_MAX - 7) / bits) return -1;
    return (elements * bits + 7) / 8;
}

// A format packs three fields: the primary format in bits 0-7, the sub-format in 8-23, and log2(C0) + 1 in 24-27.
inline int32_t GetPrimaryFormat(int32_t format) { return format & 0xff; }
inline int32_t GetSubFormat(int32_t format) { return (format >> 8) & 0xffff; }
inline int32_t GetC0Format(int32_t format) { return (format >> 24) & 0xf; }
inline bool HasSubFormat(int32_t format) { return GetSubFormat(format) != 0; }
inline bool HasC0Format(int32_t format) { return GetC0Format(format) != 0; }
inline int64_t GetC0Value(int32_t format) { return HasC0Format(format) ? 1 << (GetC0Format(format) - 1) : -1; }
inline int32_t GetFormatFromSub(int32_t primary, int32_t sub) { return (primary & 0xff) | (sub & 0xffff) << 8; }
inline int32_t GetFormatFromC0(int32_t format, int32_t c0) { return (format & 0xffffff) | (c0 & 0xf) << 24; }
inline int32_t GetFormatFromSubAndC0(int32_t primary, int32_t sub, int32_t c0) {
    return GetFormatFromC0(GetFormatFromSub(primary, sub), c0);
}

// "ND"
inline const char* GetFormatName(Format format) { return opsbuild::emu::NameOf(format) + sizeof("FORMAT"); }

}  // namespace ge

namespace domi {
enum class ImplyType : unsigned {
    BUILDIN = 0,
    BUILTIN = 0,
    TVM,
    CUSTOM,
    AI_CPU,
    CCE,
    GELOCAL,
    HCCL,
    INVALID = 0xFFFFFFFF
};
}  // namespace domi
