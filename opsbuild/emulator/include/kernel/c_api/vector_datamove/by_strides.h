// dav-3510's copies to and from UB, whose lengths and strides count bytes.
#pragma once

#include "c_api/functions.h"
#include "opsbuild_emu/spec/rules/sync.h"

#if OPSBUILD_ARCH_HAS_VECTOR_REGISTERS
namespace opsbuild::emu::c {

template <typename T>
void CopyByStrides(const Operand& to, const Operand& from, uint32_t bursts, uint32_t bytes, int64_t srcStride,
                   int64_t dstStride, const Padding& padding) {
    CopyStrided(to, from, {bursts, bytes, srcStride, dstStride}, kDType<Unsigned<sizeof(T)>>, padding);
}

template <typename T>
void Load(void* dst, void* src, uint32_t bursts, uint32_t bytes, int64_t srcStride, int64_t dstStride,
          const Padding& padding = {false, 0, 0, 0, false, PadWith::kFirstElement}) {
    MarkCoreUse<kUsesVector, T>();
    CopyByStrides<T>(cce::UbOf<T>(dst).AsOperand(), Global(src), bursts, bytes, srcStride, dstStride, padding);
}

template <typename T>
void Store(void* dst, void* src, uint32_t bursts, uint32_t bytes, int64_t dstStride, int64_t srcStride) {
    MarkCoreUse<kUsesVector, T>();
    CopyByStrides<T>(Global(dst), cce::UbOf<T>(src).AsOperand(), bursts, bytes, srcStride, dstStride, {});
}

// CANN hands the size of asc_copy_gm2ub and asc_copy_ub2gm on in 16 bits.
inline uint16_t ShortLength(uint32_t bytes) {
    if (bytes > UINT16_MAX) {
        Report(rules::kCopyRangeCount, "Use the copy that ends in _align.", "%s of %u bytes copies only %u",
               RunningCFunction(), bytes, bytes & UINT16_MAX);
    } else if (bytes % kBlockBytes != 0) {
        Report(rules::kArgumentUndocumented, "Use the copy that ends in _align.",
               "%s is given %u bytes, which are not whole blocks", RunningCFunction(), bytes);
    }
    return bytes;
}

// The deprecated forms take a number for the mode of the L2 cache. No mode changes a value.
template <typename Mode>
struct CacheMode {
    CacheMode(Mode) {}
    CacheMode(uint8_t) {}
};

struct Loops {
    CopyLoops ofStores, ofLoads;
};

struct Axes {
    extended::Axis each[extended::kMaxAxes];
    uint64_t padValue;
    bool hasPadValue;
};

constexpr DTypes kCopied = kInts8 | kWords | kE4m3 | kE5m2 | kHif8;

}  // namespace opsbuild::emu::c

namespace opsbuild::emu::builtins {

template <typename T>
void asc_copy_gm2ub_align(T* dst, T* src, uint16_t bursts, uint32_t bytes, uint8_t left, uint8_t right,
                          bool padsWithConstant, c::CacheMode<asc_load_l2_cache_mode>, uint64_t srcStride,
                          uint32_t dstStride) {
    OPSBUILD_C_TAKES(asc_copy_gm2ub_align, c::Is<T>(c::kCopied));
    OPSBUILD_C_CALL;
    c::Load<T>(dst, src, bursts, bytes, srcStride, dstStride,
               {false, left, right, 0, false, padsWithConstant ? PadWith::kRegister : PadWith::kFirstElement});
}

template <typename T>
void asc_copy_ub2gm_align(T* dst, T* src, uint16_t bursts, uint32_t bytes, c::CacheMode<asc_store_l2_cache_mode>,
                          uint64_t dstStride, uint32_t srcStride) {
    OPSBUILD_C_TAKES(asc_copy_ub2gm_align, c::Is<T>(c::kCopied));
    OPSBUILD_C_CALL;
    c::Store<T>(dst, src, bursts, bytes, dstStride, srcStride);
}

template <typename T>
void asc_copy_gm2ub_align(T* dst, T* src, uint32_t bytes) {
    asc_copy_gm2ub_align(dst, src, 1, bytes, 0, 0, false, asc_load_l2_cache_mode{}, 0, 0);
}

template <typename T>
void asc_copy_ub2gm_align(T* dst, T* src, uint32_t bytes) {
    asc_copy_ub2gm_align(dst, src, 1, bytes, asc_store_l2_cache_mode{}, 0, 0);
}

inline void asc_set_gm2ub_pad(uint32_t bits) { set_mov_pad_val(bits); }

#define OPSBUILD_C_LOOP_STRIDES(name, loops, loop, loads)      \
    inline void name(uint64_t srcStride, uint64_t dstStride) { \
        OPSBUILD_C_CALL;                                       \
        CopyLoops& kept = CoreLocal<c::Loops>().loops;         \
        kept.loop.sourceStride = srcStride;                    \
        kept.loop.destinationStride = dstStride;               \
        if (!ThisCore().cube) SetCopyLoops(loads, kept);       \
    }
// The stride in global memory comes first, whichever way the copy goes.
#define OPSBUILD_C_ROUTE(route, Copy, loops, loads)                                                              \
    template <typename Byte = uint8_t>                                                                           \
    void asc_copy_##route(void* dst, void* src, uint16_t bursts, uint16_t bytes, uint16_t inGm, uint16_t inUb) { \
        OPSBUILD_C_CALL;                                                                                         \
        c::Copy<Byte>(dst, src, bursts, bytes, inGm, inUb);                                                      \
    }                                                                                                            \
    template <typename Byte = uint8_t>                                                                           \
    void asc_copy_##route(void* dst, void* src, uint32_t bytes) {                                                \
        OPSBUILD_C_CALL;                                                                                         \
        c::Copy<Byte>(dst, src, 1, c::ShortLength(bytes), 0, 0);                                                 \
    }                                                                                                            \
    OPSBUILD_C_SYNC(asc_copy_##route, 3)                                                                         \
    OPSBUILD_C_SYNC(asc_copy_##route##_align, 3)                                                                 \
    inline void asc_set_##route##_loop_size(uint64_t inner, uint64_t outer) {                                    \
        OPSBUILD_C_CALL;                                                                                         \
        CopyLoops& kept = CoreLocal<c::Loops>().loops;                                                           \
        kept.inner.count = inner, kept.outer.count = outer;                                                      \
        if (!ThisCore().cube) SetCopyLoops(loads, kept);                                                         \
    }                                                                                                            \
    OPSBUILD_C_LOOP_STRIDES(asc_set_##route##_loop1_stride, loops, inner, loads)                                 \
    OPSBUILD_C_LOOP_STRIDES(asc_set_##route##_loop2_stride, loops, outer, loads)
OPSBUILD_C_ROUTE(gm2ub, Load, ofLoads, true)
OPSBUILD_C_ROUTE(ub2gm, Store, ofStores, false)
#undef OPSBUILD_C_ROUTE
#undef OPSBUILD_C_LOOP_STRIDES

#define OPSBUILD_C_AXIS(axis)                                                              \
    inline void asc_set_ndim_loop##axis##_stride(uint64_t dstStride, uint64_t srcStride) { \
        CoreLocal<c::Axes>().each[axis].destinationStride = dstStride;                     \
        CoreLocal<c::Axes>().each[axis].sourceStride = srcStride;                          \
    }
OPSBUILD_C_AXIS(0)
OPSBUILD_C_AXIS(1)
OPSBUILD_C_AXIS(2)
OPSBUILD_C_AXIS(3)
OPSBUILD_C_AXIS(4)
#undef OPSBUILD_C_AXIS

inline void asc_set_ndim_pad_count(asc_ndim_pad_count_config& counts) {
    for (int axis = 1; axis < extended::kMaxAxes; ++axis) {
        const uint16_t both = cce::Field(counts.config, 16 * (axis - 1));
        CoreLocal<c::Axes>().each[axis].left = both & 255;
        CoreLocal<c::Axes>().each[axis].right = both >> 8;
    }
}

template <typename T>
void asc_set_ndim_pad_value(T value) {
    OPSBUILD_C_TAKES(asc_set_ndim_pad_value, c::Is<T>(c::kInts8 | c::kWords));
    CoreLocal<c::Axes>().padValue = ScalarBits(value);
    CoreLocal<c::Axes>().hasPadValue = true;
}

template <typename T>
void asc_ndim_copy_gm2ub(T* dst, T* src, uint32_t size0, uint32_t size1, uint32_t size2, uint32_t size3, uint32_t size4,
                         uint8_t left, uint8_t right, bool padsWithConstant, c::CacheMode<asc_load_l2_cache_mode>) {
    OPSBUILD_C_TAKES(asc_ndim_copy_gm2ub, c::Is<T>((c::kCopied & ~c::kHif8) | c::kFloats4 | c::kE8m0));
    MarkCoreUse<kUsesVector, T>();
    OPSBUILD_C_CALL;
    if (ThisCore().cube) return;
    c::Axes axes = CoreLocal<c::Axes>();
    axes.each[0].left = left, axes.each[0].right = right;
    const uint32_t sizes[] = {size0, size1, size2, size3, size4};
    bool pads = false;
    for (int axis = 0; axis < extended::kMaxAxes; ++axis) {
        axes.each[axis].size = sizes[axis];
        pads |= axes.each[axis].left + axes.each[axis].right != 0;
    }
    if (pads && padsWithConstant && !axes.hasPadValue) {
        Report(rules::kStateUnset, "Call asc_set_ndim_pad_value first.",
               "asc_ndim_copy_gm2ub pads with whatever value the last kernel has left");
    }
    extended::CopyAxes(cce::UbOf<uint8_t>(dst).AsOperand(), c::Global(src), kDType<c::Unsigned<sizeof(T)>>, axes.each,
                       extended::kMaxAxes, padsWithConstant ? &axes.padValue : nullptr);
}

template <int = 0>
void asc_ndim_copy_dci() {
    OPSBUILD_C_CALL;
    extended::DropAxesCache();
}

template <typename Byte = uint8_t>
void asc_copy_ub2l1(void* dst, void* src, OPSBUILD_CCE_BURSTS) {
    OPSBUILD_C_CALL;
    AscendC::DataCopy(cce::L1Of<Byte>(dst), cce::UbOf<Byte>(src), OPSBUILD_CCE_BURST_PARAMS);
}

template <typename Byte = uint8_t>
void asc_copy_ub2l1(void* dst, void* src, uint32_t bytes) {
    OPSBUILD_C_CALL;
    asc_copy_ub2l1<Byte>(dst, src, 1, c::WholeBlocks(bytes), 0, 0);
}
OPSBUILD_C_SYNC(asc_copy_ub2l1, 3)

}  // namespace opsbuild::emu::builtins
#endif
