// The l0op functions that take a std::string. Operators are compiled with its older form, which has other symbols.
#undef _GLIBCXX_USE_CXX11_ABI
#define _GLIBCXX_USE_CXX11_ABI 0  // Before any header.

#include "host/builtins/l0op.h"

namespace l0op {

Tensor PadV3(Tensor x, Tensor paddings, Tensor value, const std::string& mode, bool paired, Executor executor) {
    if (value == nullptr) {
        return INFERRED(PadV3, OP_INPUT(x, paddings), OP_OUTPUT(Result(x, executor)), OP_ATTR(mode, paired));
    }
    return INFERRED(PadV3, OP_INPUT(x, paddings, value), OP_OUTPUT(Result(x, executor)), OP_ATTR(mode, paired));
}

Tensor MirrorPad(Tensor x, Tensor paddings, const std::string& mode, Executor executor) {
    return INFERRED(MirrorPad, OP_INPUT(x, paddings), OP_OUTPUT(Result(x, executor)), OP_ATTR(mode));
}

// The last flag chooses among CANN's kernels.
Tensor PadV3Grad(Tensor gradient, Tensor paddings, const std::string& mode, bool paired, bool, Executor executor) {
    return INFERRED(PadV3Grad, OP_INPUT(gradient, paddings), OP_OUTPUT(Result(gradient, executor)),
                    OP_ATTR(mode, paired));
}

}  // namespace l0op
