"""What shipping kernels take from below the documented APIs: inner functions, registers and helpers."""

import numpy as np
import pytest
from support.kernels import Case, Table

random = np.random.default_rng(14)
X, Y = np.rint(random.normal(0, 20, (2, 128))).astype(np.float32)
H, G = np.rint(random.uniform(-7, 7, (2, 128))).astype(np.float16)
PRELUDE = """
#include "impl/dav_c220/kernel_operator_reg_others_impl.h"
template <typename T>
T* P(const LocalTensor<T>& tensor) { return (T*)tensor.GetPhyAddr(); }
template <typename T>
T* P(const GlobalTensor<T>& tensor) { return (T*)tensor.GetPhyAddr(); }
using In = const LocalTensor<float>&;
template <void (*function)(In, In, In, uint64_t, uint8_t, const BinaryRepeatParams&)>
void ByLanes(In z, In x, In y) { function(z, x, y, 64, 2, {}); }
template <void (*function)(In, In, In, const int32_t&)>
void ByCount(In z, In x, In y) { function(z, x, y, 128); }
void ByBits(In z, In x, void (*function)(In, In, uint64_t*, uint8_t, const UnaryRepeatParams&)) {
    uint64_t mask[] = {5, 0};
    function(z, x, mask, 1, {});
}
void Wait() { PipeBarrier<PIPE_ALL>(); }
using Tile = Layout<Shape<Std::Int<4>, Std::Int<8>>, Stride<Std::Int<16>, Std::Int<1>>>;
using Tiled = TensorTrait<float, TPosition::VECIN, Tile>;

static_assert(SizeOfBits<int4b_t>::value == 4 && SizeOfBits<half>::value == 16);
static_assert(SupportBytes<float, 2, 4>() && !SupportEnum<CMPMODE::LT, CMPMODE::GT>());
static_assert(Std::is_same_v<IsSameType<int, int>::Type, TrueType>);
static_assert(Std::is_constant<3, const Std::Int<3>&>::value && !Std::is_constant<3, int>::value);
static_assert(Std::is_one_of_value_v<int, 2, 1, 2> && Std::is_one_of<int, char, int>());
static_assert(Std::ceil_align(33, 16) == 48 && Std::is_same_v<GetLayoutType<LocalTensor<Tiled>>, Tile>);
static_assert(GetBufferPos(TPosition::CO1, TPosition::GM) == Hardware::L0C && sizeof(TPosition) == 1);
"""
ONE = "1, 1, 1, 8, 8"


def case(name, code, z, **more):
    return Case(name, code, {"x": X, "y": Y, **more}, {"z": z})


def numbers(name, before, *pairs):
    stores = "".join(f"z.SetValue({at}, {code});" for at, (code, _) in enumerate(pairs))
    return case(name, before + stores, np.array([value for _, value in pairs], np.int64))


def bits_of(value):
    return int(np.float32(value).view(np.uint32))


def records(scores, indices):
    order = np.argsort(-scores, kind="stable")
    return np.stack([scores[order].view(np.uint32), indices[order]], 1).ravel()


def as_values():
    yield case("template-argument", "ByLanes<Sub<float, true>>(z, x, y);", X - Y)
    yield case("by-count", "ByCount<AscendC::Max<float>>(z, x, y);", np.maximum(X, Y))
    yield case("pointer", "ByBits(z, x, Abs);", np.abs(X[:3]) * np.float32([1, 0, 1]))
    yield case(
        "reduction",
        "void (*sum)(In, In, int32_t, int32_t, int32_t, int32_t, int32_t) = BlockReduceSum<float, true>;"
        "sum(z, x, 2, 64, 1, 1, 8);",
        X.reshape(16, 8).sum(1),
    )


def inner_functions():
    yield case("AddImpl", "AddImpl(P(z), P(x), P(y), 128);", X + Y)
    yield case("SubImpl", "SubImpl<float, true>(P(z), P(x), P(y), 64, 2, {1, 1, 1, 8, 8, 8});", X - Y)
    yield case("MaxsImpl", "MaxsImpl(P(z), P(x), 2.0F, 128);", np.maximum(X, 2))
    yield case("AbsIntrinsicsImpl", "AbsIntrinsicsImpl(P(z), P(x), 2, {});", np.abs(X))
    yield case("CastImpl", "CastImpl(P(z), P(x), RoundMode::CAST_RINT, 128);", X.astype(np.int32))
    yield case("DuplicateImpl", "DuplicateImpl(P(z), 3, 8);", np.full(8, 3, np.int32))
    yield case(
        "BlockReduce", "BlockReduceMaxIntrinsicsImpl(P(z), P(x), 2, 1, 1, 8);", X.reshape(16, 8).max(1)
    )
    yield case(
        "WholeReduce",
        "WholeReduceMinImpl(P(z), P(x), 64, 2, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);",
        X.reshape(2, 64).min(1),
    )
    yield case(
        "compare-and-select",
        "auto m = Scratch<uint8_t>(32); VcmpvImpl(P(m), P(x), P(y), CMPMODE::LT, 128); Wait();"
        "VselImpl(P(z), P(m), P(x), P(y), SELMODE::VSEL_TENSOR_TENSOR_MODE, 128);",
        np.minimum(X, Y),
    )


def vector_intrinsics():
    scores, indices = random.permutation(64).astype(np.float32), np.arange(64, dtype=np.uint32)
    runs = np.concatenate([records(scores[:32], indices[:32]), records(scores[32:], indices[32:])])
    yield case("vbitsort", "vbitsort((float*)P(z), P(s), P(i), 2);", runs, s=scores, i=indices)
    yield case(
        "vmrgsort4",
        "float* lists[] = {(float*)P(r), (float*)P(r) + 64, (float*)P(r), (float*)P(r)};"
        "vmrgsort4((float*)P(z), lists, 32 | 32 << 16, 1 | 3 << 8);",
        records(scores, indices),
        r=runs,
    )
    blocks = random.permutation(8).astype(np.uint32)
    yield case(
        "vgatherb",
        "vgatherb((uint32_t*)P(z), P(at), y.GetPhyAddr(), 8, 1, 1);",
        Y.reshape(16, 8)[blocks].ravel(),
        at=blocks * 32,
    )
    square = np.arange(256, dtype=np.uint16).reshape(16, 16)
    yield case(
        "vnchwconv",
        "uint64_t to[16], from[16];"
        "for (int i = 0; i < 16; ++i) to[i] = z.GetPhyAddr(16 * i), from[i] = s.GetPhyAddr(16 * i);"
        "set_va_reg_sb(VA0, to); set_va_reg_sb(VA1, to + 8); set_va_reg_sb(VA2, from);"
        "set_va_reg_sb(VA3, from + 8); scatter_vnchwconv_b16(VA0, VA2, 1, 0, 0);",
        square.T.copy(),
        s=square,
    )
    narrowing = "1, 1, 1, 1, 4, 8, 8"
    yield case(
        "vmulconv", f"vmulconv_f162s8(P(z), P(h), P(g), {narrowing});", (H * G).astype(np.int8), h=H, g=G
    )
    yield case(
        "vsubreluconv",
        f"vsubreluconv_f162s8(P(z), P(h), P(g), {narrowing}, false);",
        np.maximum(H - G, 0).astype(np.int8),
        h=H,
        g=G,
    )
    nibbles = H.astype(np.int8).view(np.uint8) & 15
    packed = nibbles[::2] | nibbles[1::2] << 4
    yield case("to-int4", "vconv_f162s4r((void*)P(z), P(h), 1, 1, 1, 2, 8);", packed, h=H)
    yield case("from-int4", "vconv_s42f16(P(z), (void*)P(n), 1, 1, 1, 8, 2);", H + np.float16(0), n=packed)
    whole = H.astype(np.int16)
    halves = np.pad((2 * whole).astype(np.int8).reshape(8, 16), ((0, 0), (16, 0)))
    scale = f"{bits_of(2)} | 1ULL << 46"
    yield case("deq", f"set_deqscale({scale}); vconv_deqs162b8h(P(z), P(w), {ONE});", halves, w=whole)
    yield case(
        "vdeq",
        f"set_deqscale(t.GetPhyAddr() >> 5); vconv_vdeqs162b8h(P(z), P(w), {ONE});",
        halves,
        w=whole,
        t=np.full(16, bits_of(2) | 1 << 46, np.uint64),
    )


def registers():
    yield numbers(
        "accumulator", "vcadd(nullptr, P(x), 2, 1, 1, 8, true); Wait();", ("GetAccVal()", bits_of(X.sum()))
    )
    yield numbers(
        "extreme",
        "vcmax(P(y), P(x), 2, 1, 1, 8); Wait();",
        ("GetMaxMinCnt()", bits_of(X.max()) | int(X.argmax()) << 32),
    )
    yield numbers(
        "bits",
        "",
        *[("clz(5)", 61), ("bcnt1(0xf1)", 5), ("bcnt0(1)", 63), ("sff1(8)", 3), ("sff0(3)", 2)],
        *[("sbitset1(1, 40)", 1 | 1 << 40), ("sbitset0(7, 1)", 5), ("get_imm(1, 2)", 0x20001)],
        *[("conv_f322s32r(2.5F)", 2), ("conv_f322s32a(2.5F)", 3), ("conv_f322s32f(-2.5F)", -3)],
    )
    yield case(
        "counter-mode",
        "const int64_t before = get_ctrl(); set_ctrl(sbitset1(before, 56)); set_vector_mask(0, 70);"
        f"vadds(P(z), P(x), 1, {ONE}); set_ctrl(before);",
        np.where(np.arange(128) < 70, X + 1, 0).astype(np.float32),
    )
    yield case(
        "saturation",
        "set_ctrl(sbitset0(get_ctrl(), 48)); Muls(z, h, half(60000), 128);"
        "set_ctrl(sbitset1(get_ctrl(), 48));",
        np.clip(H.astype(np.float32) * 60000, -65504, 65504).astype(np.float16),
        h=H,
    )
    yield Case(
        "copy-to-the-stack",
        "uint32_t own[4] = {1, 1, 1, 1}; copy_data_align64((uint8_t*)own, (__gm__ uint8_t*)P(aGm), 8);"
        "for (int at = 0; at < 4; ++at) zGm.SetValue(at, own[at]);",
        {"a": np.uint32([4, 9, 6, 7])},
        {"z": np.uint32([4, 9, 1, 1])},
        staged=False,
    )
    yield Case(
        "around-the-cache",
        "st_dev(ld_dev(P(aGm) + 1, 0) + 1, P(zGm), 0);",
        {"a": np.uint32([4, 9])},
        {"z": np.uint32([10])},
        staged=False,
    )


def tensors():
    yield case(
        "InitBuffer",
        "LocalTensor<float> own; own.InitBuffer((uint32_t)y.GetPhyAddr(), 128);"
        "own.address_.logicPos = uint8_t(TPosition::VECIN); Adds(z, own, 1.0F, own.GetSize());",
        Y + 1,
    )
    yield case(
        "GetBufferAddr",
        "TBuf<> buffer; pipe.InitBuffer(buffer, 32); auto first = buffer.Get<float>();"
        "LocalTensor<float> again; again.SetAddr(buffer.GetBufferAddr(first.GetBufferHandle()));"
        "Adds(first, x, 1.0F, 8); Wait(); Adds(z, again, 1.0F, 8);",
        X[:8] + 2,
    )
    yield numbers(
        "shapes",
        "x.SetShapeInfo(ShapeInfo(ASCENDC_SHAPE(2, 4, 32))); LocalTensor<Tiled> tile(65536);"
        "const IntriInfo split = AscendCUtils::CalIntriInfo(4, 64 * 300 + 5);",
        *[("x.GetShapeInfo().shape[1]", 32), ("tile.GetSize()", 64), ("Std::get<1>(tile.GetShape())", 8)],
        *[("split.repeatRounding", 1), ("split.repeatRemaining", 45), ("split.tail", 5)],
    )


STOPS = {
    "Subs": "AscendC::Subs(z, x, 1.0F, 8);",
    "get_coreid": "get_coreid();",
    "set_ctrl": "set_ctrl(sbitset1(get_ctrl(), 59));",
    "vadd": "vadd(P(z), P(x), P(y), 1ULL << 56);",
    "repeat stride": "vabs(P(z), P(x), 1, 1, 1, 8, 256);",
}
VALUES = [*as_values(), *inner_functions(), *vector_intrinsics(), *registers(), *tensors()]
STOPPING = [case(name, code, X) for name, code in STOPS.items()]
STALE = numbers("stale", "", ("get_acc_val()", 0))
TABLE = Table([*VALUES, *STOPPING, STALE], PRELUDE)


@pytest.mark.parametrize("case", VALUES, ids=lambda case: case.name)
def test_value(case):
    TABLE.check(case)


@pytest.mark.parametrize("case", STOPPING, ids=lambda case: case.name)
def test_what_is_not_modelled_stops_by_name(case):
    run = TABLE.run(case)
    assert run.faulted and "does not model" in run.stderr and case.name in run.stderr


def test_an_empty_register_is_reported():
    assert "no ReduceSum by count has left one" in TABLE.run(STALE).stderr
