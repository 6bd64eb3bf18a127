// Repeating a row, a column or one element.
#pragma once

#include "adv_api/array.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
#include "adv_api/supplement/broadcast.h"
#else
namespace AscendC {

#define OPSBUILD_BROADCAST(Name, scratch, ...)                                                                 \
    template <typename T, int32_t dim, int32_t axis, bool isReuseSource = false>                               \
    void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t* dstShape, __VA_ARGS__) {   \
        detail::advanced::Broadcast(detail::ArrayOf(dst), detail::ArrayOf(src), dstShape, srcShape, dim, axis, \
                                    scratch);                                                                  \
    }
#define OPSBUILD_BROADCASTS(Name)                                           \
    OPSBUILD_BROADCAST(Name, detail::ScratchOf(), const uint32_t* srcShape) \
    OPSBUILD_BROADCAST(Name, detail::ScratchOf(temporary), const uint32_t* srcShape, const detail::Temporary& temporary)
OPSBUILD_BROADCASTS(Broadcast)
OPSBUILD_BROADCASTS(BroadCast)
#undef OPSBUILD_BROADCASTS
#undef OPSBUILD_BROADCAST

}  // namespace AscendC
#endif
