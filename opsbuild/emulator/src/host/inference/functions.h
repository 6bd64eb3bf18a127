// An operator's inference functions. Each toolkit finds them in its own way.
#pragma once

#include "register/op_impl_registry.h"

namespace opsbuild {

struct InferenceFunctions {
    gert::OpImplRegisterV2::InferDataTypeKernelFunc dtypes;
    gert::OpImplRegisterV2::InferShapeKernelFunc shapes;
    gert::OpImplRegisterV2::InferShapeRangeKernelFunc ranges;
    uint64_t readInputs;  // A bit for each input whose values they read.
};

// `libraries` has a line for each file that may register them.
InferenceFunctions FindInference(const char* libraries, const char* type);

}  // namespace opsbuild
