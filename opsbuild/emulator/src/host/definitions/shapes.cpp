// What op_common/op_host/tiling_base_util.h only declares.
#include "exe_graph/runtime/shape.h"
#include "opsbuild_emu/device.h"

namespace Ops::Base {

OPSBUILD_EMU_API const gert::Shape& EnsureNotScalar(const gert::Shape& shape) {
    static const gert::Shape oneElement{1};
    return shape.IsScalar() ? oneElement : shape;
}

}  // namespace Ops::Base
