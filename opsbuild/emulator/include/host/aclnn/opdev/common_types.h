// Tensors, scalars, arrays and lists as hand-written aclnn functions see them.
#pragma once

// Operators count on this header for the standard ones.
#include <algorithm>
#include <complex>
#include <iostream>
#include <iterator>
#include <map>
#include <numeric>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>

#include "op_def.h"
#include "op_log.h"
#include "opsbuild_emu/acl_objects.h"
#include "securec.h"

namespace op {

using complex64 = std::complex<float>;
using complex128 = std::complex<double>;

// On CANN it prints as a number too, by way of op::bfloat16.
enum class SocVersion;
inline std::ostream& operator<<(std::ostream& stream, SocVersion version) {
    return stream << static_cast<int>(version);
}

// Bytes; for a dtype narrower than a byte, 1000 plus its bits. One without a size gets that of the widest.
inline size_t TypeSize(DataType dtype) {
    const int size = ge::GetSizeByDataType(dtype);
    return size > 0 ? static_cast<size_t>(size) : sizeof(complex128);
}

}  // namespace op

#define OPSBUILD_TO_STRING(Type)                                                       \
    inline ge::AscendString ToString(const Type& object) { return object.ToString(); } \
    inline ge::AscendString ToString(const Type* object) { return object == nullptr ? "null" : object->ToString(); }
OPSBUILD_TO_STRING(aclTensor)
OPSBUILD_TO_STRING(aclTensorList)
OPSBUILD_TO_STRING(aclScalar)
OPSBUILD_TO_STRING(aclScalarList)
OPSBUILD_TO_STRING(aclIntArray)
OPSBUILD_TO_STRING(aclBoolArray)
OPSBUILD_TO_STRING(aclFloatArray)
OPSBUILD_TO_STRING(aclFp16Array)
OPSBUILD_TO_STRING(aclBf16Array)
#undef OPSBUILD_TO_STRING

inline ge::AscendString ToString(aclDataType dtype) {
    return op::ToString(dtype == ACL_DT_UNDEFINED ? ge::DT_UNDEFINED : static_cast<op::DataType>(dtype));
}
