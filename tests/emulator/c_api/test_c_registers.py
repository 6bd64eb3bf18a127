"""The C API's register functions on dav-3510, against NumPy and under the checker."""

import operator
from functools import cache
from itertools import product

import numpy as np
from support.c_api import NEWER, PRELUDE, ROUNDINGS, bits, rounded
from support.kernels import Case, Table, bfloat16
from support.matrices import VALUES, packed

random = np.random.default_rng(19)
f16, f32, i8, u8, i16, u16, i32, u32 = map(np.dtype, ["f2", "f4", "i1", "u1", "i2", "u2", "i4", "u4"])
X, Y = (random.integers(-400, 400, (2, 64)) / 8).astype(f32)
I, J = random.integers(-(2**31), 2**31, (2, 64)).astype(i32)  # noqa: E741
BYTES = random.integers(0, 256, 1024).astype(u8)
HELPERS = """
template <typename T>
using V = opsbuild::emu::reg::Vector<T>;
// Each result goes to the next 256 bytes of z, and each mask to the next 32.
#define OUT(...) __VA_ARGS__; asc_storealign_postupdate(out, (vector_uint8_t&)r, 256, all);
#define MASK(...) __VA_ARGS__; asc_storealign_postupdate(out, m, 32);
"""


def case(name, code, z, rtol=0, **given):
    frame = (
        "__VEC_SCOPE__ { auto* out = (uint8_t*)P(z); auto all = asc_create_mask_b8(PAT_ALL); vector_bool m;"
    )
    return Case(name, f"asc_init(); {frame} {code} }}", given, {"z": z}, rtol)


def rows(name, calls, x, y, rtol=0):
    """Each call sees registers a and b, and r as a copy of a. `some` has the first 40 lanes."""
    code = f"""V<decltype(x)::PrimType> a, b, r, s; asc_loadalign(a, P(x)); asc_loadalign(b, P(y));
        uint32_t left = 40; auto some = asc_update_mask_b{8 * x.itemsize}(left);"""
    code += "".join(f"r = a; OUT({call})" for call in calls)
    return case(name, code, np.stack([np.asarray(z).astype(x.dtype) for z in calls.values()]), rtol, x=x, y=y)


def masked(values, idle=0):
    return np.where(np.arange(len(values)) < 40, values, idle)


def leading(values, lanes=64):
    return np.pad(values, (0, lanes - len(values)))


def arithmetic_cases():
    unary = {"abs": np.abs(X), "neg": -X, "relu": np.maximum(X, 0), "rint": np.rint(X), "ceil": np.ceil(X)}
    unary |= {
        "floor": np.floor(X),
        "trunc": np.trunc(X),
        "round": ROUNDINGS["rna"](X),
        "duplicate": X[[0] * 64],
    }
    binary = {"add": X + Y, "sub": X - Y, "mul": X * Y, "div": X / Y, "abs_sub": np.abs(X - Y)}
    binary |= {"max": np.maximum(X, Y), "min": np.minimum(X, Y), "madd": X * X + Y}
    binary |= {"prelu": np.where(X > 0, X, X * Y)}
    scalar = {"add_scalar": X + 3, "mul_scalar": X * 3, "axpy": X * 4, "leakyrelu": np.where(X > 0, X, X * 3)}
    scalar |= {"max_scalar": np.maximum(X, 3), "min_scalar": np.minimum(X, 3)}
    calls = {
        f"asc_{name}(r, {sources}, some)": masked(z)
        for sources, table in {"a": unary, "a, b": binary, "a, 3": scalar}.items()
        for name, z in table.items()
    }
    calls |= {"asc_copy(r, b, some)": masked(Y, X), "asc_select(r, a, b, some)": masked(X, Y)}
    calls |= {"asc_duplicate_scalar(r, 3)": [3] * 64, "asc_duplicate_scalar(r, 3, some)": masked([3] * 64)}
    calls |= {"asc_arange(r, 2)": range(2, 66), "asc_arange_descend(r, 2)": range(65, 1, -1)}
    yield rows("floats", calls, X, Y)
    x, y = np.abs(X) / 8 + 1, Y / 8
    calls = {"exp(r, a": np.exp(x), "ln(r, a": np.log(x), "sqrt(r, a": np.sqrt(x)}
    calls |= {"exp_sub(r, a, b": np.exp(x - y), "exp_sub_v2(r, a, b": np.exp(x - y)}
    yield rows("approximate", {f"asc_{call}, all)": z for call, z in calls.items()}, x, y, 1e-6)
    wide, places = I.astype(np.int64) * J, J & 15
    calls = {"and(r, a, b": I & J, "or(r, a, b": I | J, "xor(r, a, b": I ^ J, "not(r, a": ~I}
    calls |= {"shiftleft_scalar(r, a, 3": I << 3, "shiftright_scalar(r, a, 3": I >> 3}
    calls |= {"mull(r, s, a, b": wide, "mull(s, r, a, b": wide >> 32, "add(m, r, a, b": I + J}
    calls |= {"addc(m, r, a, b, m": I + J + (I.view(u32) + J.view(u32) < I.view(u32))}
    calls |= {"sub(m, r, a, b": I - J, "subc(m, r, a, b, m": I - J - (I.view(u32) < J.view(u32))}
    yield rows("integers", {f"asc_{call}, all)": z for call, z in calls.items()}, I, J)
    calls = {"asc_shiftleft(r, a, b, all)": I << places, "asc_shiftright(r, a, b, all)": I >> places}
    yield rows("shifts", calls, I, places)


def mixing_cases():
    x, y, chosen = (X * 8).astype(i32), random.permutation(64).astype(i32), X > 0
    woven, blocks = np.c_[x, y].ravel(), x.reshape(8, 8)
    calls = {"intlv(r, s, a, b)": woven[:64], "intlv(s, r, a, b)": woven[64:]}
    calls |= {"deintlv(r, s, a, b)": np.r_[x, y][::2], "deintlv(s, r, a, b)": np.r_[x, y][1::2]}
    calls |= {"gt_scalar(m, a, 0, all); asc_squeeze(r, a, m)": leading(x[chosen])}
    calls |= {"unsqueeze(r, m)": np.cumsum(chosen) - chosen, "gather(r, a, (vector_uint32_t&)b)": x[y]}
    calls |= {"reduce_sum(r, a, some)": leading([x[:40].sum()])}
    calls |= {"reduce_max(r, a, all)": leading([x.max(), x.argmax()])}
    calls |= {"reduce_min(r, a, all)": leading([x.min(), x.argmin()])}
    for name in ("sum", "max", "min"):
        calls[f"reduce_{name}_datablock(r, a, all)"] = leading(getattr(blocks, name)(1))
    halves = x.view(i16)
    calls |= {
        "unpack_lower(r, (vector_int16_t&)a)": halves[:64],
        "unpack_upper(r, (vector_int16_t&)a)": halves[64:],
    }
    low = leading(x.astype(i16), 128).view(i32)
    calls |= {"pack((vector_uint16_t&)r, a)": low, "pack_v2((vector_uint16_t&)r, a)": np.roll(low, 32)}
    yield rows("mixing", {f"asc_{call}": z for call, z in calls.items()}, x, y)
    calls = {"asc_pair_reduce_sum(r, a, all)": leading(X.reshape(32, 2).sum(1))}
    for name, slot in {"muls": 0, "muls_v2": 1}.items():
        narrow = np.zeros((64, 2), f16)
        narrow[:, slot] = X * 2
        calls[f"asc_{name}((vector_half&)r, a, 2, all)"] = narrow.ravel().view(f32)
    yield rows("pairs", calls, X, Y)
    counts = np.bincount(BYTES[:256], minlength=256)
    code = "vector_uint8_t a; vector_uint16_t r; asc_loadalign(a, P(x));" + "".join(
        f"asc_duplicate_scalar(r, 1); OUT(asc_{kind}_histogram_bin{half}(r, a, all))"
        for kind, half in product(("frequency", "cumulative"), (0, 1))
    )
    yield case("histograms", code, (np.r_[counts, counts.cumsum()] + 1).astype(u16), x=BYTES)


def mask_cases():
    x, y, lanes = np.trunc(X / 16), np.trunc(Y / 16), np.arange(64)
    p, q, some = x > 0, y > 0, lanes < 32
    calls = {"m = asc_create_mask_b32(PAT_VL8)": lanes < 8, "m = asc_create_mask_b32(PAT_M3)": lanes % 3 == 0}
    calls |= {"m = asc_create_mask_b32(PAT_Q)": lanes < 16, "m = asc_create_mask_b32(PAT_ALLF)": lanes < 0}
    calls |= {"asc_update_mask_b32(left); m = asc_update_mask_b32(left)": lanes < 6}
    calls |= {"left = 9; m = asc_update_mask_b8(left); asc_and(m, m, m, some)": lanes < 3}
    calls |= {"left = 9; m = asc_update_mask_b16(left); asc_and(m, m, m, some)": lanes < 5}
    for name in ("lt", "le", "gt", "ge", "eq", "ne"):
        test = getattr(operator, name)
        calls |= {
            f"asc_{name}(m, a, b, all)": test(x, y),
            f"asc_{name}_scalar(m, a, 1, some)": test(x, 1) & some,
        }
    calls |= {"asc_and(m, p, q, all)": p & q, "asc_or(m, p, q, all)": p | q, "asc_xor(m, p, q, all)": p ^ q}
    calls |= {"asc_not(m, p, some)": ~p & some, "asc_select(m, p, q, some)": np.where(some, p, q)}
    calls |= {"asc_copy(m, p)": p, "asc_copy(m, p, some)": p & some}
    for width in (8, 16, 32):
        calls |= {f"asc_intlv_b{width}(m, n, p, q); asc_deintlv_b{width}(n, m, m, n)": q}
    calls |= {"asc_intlv_b32(m, n, p, q)": np.c_[p, q].ravel()[:64]}
    calls |= {"asc_pack(n, p); asc_unpack_lower(m, n)": p, "asc_pack_v2(n, q); asc_unpack_upper(m, n)": q}
    code = """vector_float a, b; vector_bool p, q, n, some = asc_create_mask_b32(PAT_H); uint32_t left = 70;
        asc_loadalign(a, P(x)); asc_loadalign(b, P(y)); asc_gt_scalar(p, a, 0, all);
        asc_gt_scalar(q, b, 0, all);"""
    code += "".join(f"MASK({call})" for call in calls)
    yield case("masks", code, bits(np.stack(list(calls.values()))[..., None] & (np.arange(4) == 0)), x=x, y=y)
    flags = np.unpackbits(BYTES, bitorder="little")
    calls = {
        "(m, from)": flags[:256],
        "(m, from, 32)": flags[256:512],
        "_upsample(m, from)": flags[:128].repeat(2),
    }
    calls |= {
        "_downsample_postupdate(m, from, 64)": flags[:512:2],
        "_postupdate(m, from, 32)": flags[512:768],
    }
    calls |= {
        "_upsample_postupdate(m, from, 32)": flags[768:896].repeat(2),
        "_downsample(m, from)": flags[1024:1536:2],
    }
    code = "auto* from = P(x);" + "".join(f"MASK(asc_loadalign{call})" for call in calls)
    code += """asc_loadalign(m, P(x)); asc_storealign(out, m, 32); asc_storealign_pack_postupdate(out, m, 16);
        asc_storealign_pack(out, m);"""
    z = bits(np.concatenate([*calls.values(), flags[:256:2], flags[:256:2], flags[:256]]))
    yield case("masks-in-ub", code, z, x=BYTES.view(u32))
    code = """vector_uint32_t a, r, one; asc_loadalign(a, P(x)); asc_duplicate_scalar(one, 1);
        OUT(asc_copy(m, a, 1); asc_add_scalar(r, one, 0, m)) OUT(asc_copy(r, one, asc_get_mask_spr_b32()))
        OUT(asc_add(r, one, one, asc_get_mask_spr_b16()))"""
    yield case(
        "masks-from-bits", code, np.r_[flags[64:128], [1] * 64, [2] * 64].astype(u32), x=BYTES.view(u32)
    )


def widened(values, dtype):
    return values.astype(dtype).view(values.dtype)


def load_cases():
    modes = {
        "": lambda x: x[:128],
        "_upsample": lambda x: x[:64].repeat(2),
        "_downsample": lambda x: x[:256:2],
        "_unpack": lambda x: widened(x[:64], u32),
        "_brc_elem": lambda x: x[[0] * 128],
        "_brc": lambda x: x[[0] * 128],
        "_brc_datablock": lambda x: np.tile(x[:16], 8),
        "_brc _v2": lambda x: np.tile(x[:16], 8),
        "_brc_elem2datablock": lambda x: x[:8].repeat(16),
        "_brc _v3": lambda x: x[:8].repeat(16),
        "_deintlv": lambda x: x[1:256:2],
    }
    quarters = dict.fromkeys(("_unpack4", "_unpack _v2"), lambda x: widened(x[:64], u32))
    for x, table in ((BYTES.view(u16), modes), (BYTES, quarters)):
        code, z = "V<decltype(x)::PrimType> r, s; decltype(P(x)) from;", []
        for mode, function in table.items():
            (name, _, version), dst = mode.partition(" "), "s, r" if mode == "_deintlv" else "r"
            code += f"""from = P(x); OUT(asc_loadalign{name}{version}({dst}, from, 64))
                OUT(asc_loadalign{name}_postupdate{version}({dst}, from, 32))
                OUT(asc_loadalign{name}{version}({dst}, from))"""
            z += [function(x[64:]), function(x), function(x[32:])]
        yield case(f"load-{x.dtype}", code, np.stack(z), x=x)
    x, order = BYTES.view(u32), random.permutation(256)[:64].astype(u32)
    blocks = x.reshape(32, 8)
    code = """vector_uint32_t r, index; vector_load_unalign held; auto* from = P(x);
        OUT(asc_loadalign(r, from, 2, 1, all)) OUT(asc_loadalign_postupdate(r, from, 3, 1, all))
        OUT(asc_load(r, ++from)) OUT(asc_loadunalign_pre(held, from); asc_loadunalign(r, held, from))
        asc_loadunalign_pre(held, from); asc_loadunalign_postupdate(r, held, from, 5);
        OUT(asc_loadunalign_postupdate(r, held, from, 5))
        asc_loadalign(index, P(at)); OUT(asc_gather(r, P(x), index, all))
        asc_loadalign(index, P(starts)); OUT(asc_gather_datablock(r, P(x), index))
        OUT(asc_gather_datablock(r, P(x), index, asc_create_mask_b32(PAT_H)))"""
    gathered = blocks[order[:8] // 8].ravel()
    z = [
        blocks[1:17:2],
        blocks[:24:3],
        x[9:73],
        x[9:73],
        x[14:78],
        x[order],
        gathered,
        leading(gathered[:32]),
    ]
    yield case(
        "load-scattered", code, np.stack([each.ravel() for each in z]), x=x, at=order, starts=order // 8 * 32
    )
    code = """vector_uint16_t r, index; asc_loadalign(index, P(at)); OUT(asc_gather(r, P(x), index, all))"""
    at = random.permutation(1024)[:128].astype(u16)
    yield case("gather-bytes", code, BYTES[at].astype(u16), x=BYTES, at=at)
    code = """vector_uint32_t r; vector_load_unalign held;
        for (uint16_t i = 0; i < 2; ++i)
            for (uint16_t j = 0; j < 2; j++) {
                addr_reg from = asc_update_addr_reg_b32(64, 128), to = asc_create_iter_reg_b16(256, 128);
                asc_loadalign(r, P(x), from); asc_storealign(P(z), r, to, all);
            }
        vector_store_unalign kept; addr_reg at; asc_loadunalign_pre(held, P(x) + 1, at);
        for (uint16_t i = 0; i < 2; i += 1) {
            at = asc_update_addr_reg_b8(256);
            asc_loadunalign_postupdate(r, held, P(x) + 1, at, 0);
            asc_storeunalign_postupdate(P(z) + 259, kept, r, at);
        }
        asc_storeunalign_post(P(z) + 259, kept, at);"""
    z = np.r_[x.reshape(2, 2, 64).transpose(1, 0, 2).ravel(), 0, 0, 0, x[1:129]].astype(u32)
    yield case("address-registers", code, z, x=x)
    code = """vector_uint32_t r;
        for (uint16_t i = 0; i < 2; ++i) {
            asc_loadalign(r, P(x), asc_create_iter_reg_b8(512));
            asc_storealign(P(z), r, asc_update_addr_reg_b16(128), all);
            asc_storealign(P(z) + 128, r, asc_create_iter_reg_b32(16), asc_create_mask_b16(PAT_VL32));
        }"""
    yield case("other-widths", code, np.r_[x[:64], x[128:192], x[:16], x[128:144]], x=x)


def store_cases():
    x, y = I.view(u32), J.view(u32)
    start = """vector_uint32_t a, b; asc_loadalign(a, P(x)); asc_loadalign(b, P(y)); auto* to = P(z);
        vector_store_unalign held;"""
    modes = {"": x, "_pack": x.astype(u16).view(u32), "_1st": x[:1]}
    modes |= dict.fromkeys(("_pack_quarter", "_pack _v2"), x.astype(u8).view(u32))
    code = start
    for mode in modes:
        (name, _, version), mask = mode.partition(" "), "" if mode == "_1st" else ", all"
        code += f"""asc_storealign{name}{version}(to, a{mask});
            asc_storealign{name}{version}(to, a, 64{mask});
            to += 128; asc_storealign{name}_postupdate{version}(to, a, 64{mask});"""
    yield case("store", code, np.stack([leading(z) for z in modes.values()]).repeat(3, 0), x=x, y=y)
    code = f"{start} asc_storealign_intlv(to, a, b); asc_storealign_intlv(to, b, a, 128);"
    yield case("store-woven", code, np.r_[np.c_[x, y], np.c_[y, x]], x=x, y=y)
    code = f"{start} asc_storealign(to, a, 2, 1, all); asc_storealign_postupdate(to, b, 2, 9, all);"
    yield case("store-blocks", code, np.c_[y.reshape(8, 8), x.reshape(8, 8)], x=x, y=y)
    code = f"""{start} asc_store(to + 1, a); asc_store(to + 65, b, 3); to += 68;
        asc_storeunalign(to, held, a, 5); asc_storeunalign(to + 5, held, b, 6);
        asc_storeunalign_post(to, held, 11);
        to += 11; asc_storeunalign_postupdate(to, held, a, 7); asc_storeunalign_post_postupdate(to, held, 2);
        asc_store(to, b, 1);"""
    z = np.r_[0, x, y[:3], x[:5], y[:6], x[:7], 0, 0, y[0]].astype(u32)
    yield case("store-unaligned", code, z, x=x, y=y)
    code = f"""{start} asc_lt(m, a, b, all); asc_storeunalign_postupdate(to, held, m);
        asc_storeunalign_post(to, held, 0);"""
    yield case("store-mask-unaligned", code, bits(x < y).view(u32), x=x, y=y)
    code = f"""{start} asc_clear_ar_spr(); vector_uint32_t r; asc_lt(m, a, b, all);
        asc_squeeze_with_status(r, a, m); asc_storeunalign_postupdate(to + 2, held, r);
        asc_squeeze_v2(r, b, m); asc_storeunalign_postupdate(to + 2, held, r);
        asc_storeunalign_post(to + 2, held);
        }} asc_sync(); {{ P(z)[0] = asc_get_squeeze_status(); P(z)[1] = asc_get_ar_spr();"""
    z = np.r_[[8 * (x < y).sum()] * 2, x[x < y], y[x < y]].astype(u32)
    yield case("store-squeezed", code, z, x=x, y=y)
    order = random.permutation(64).astype(u32)
    code = f"""{start} asc_scatter(to, a, b, all); asc_mem_bar(VST_VLD); vector_uint32_t r;
        asc_loadalign(r, to);
        asc_scatter(r, to + 64, b, all);"""
    yield case("scatter", code, np.r_[x[order.argsort()], x[order.argsort()][order.argsort()]], x=x, y=order)


SMALL = {"e4m3": "fp8_e4m3fn_t", "e5m2": "fp8_e5m2_t", "hif8": "hifloat8_t"}
SMALL |= {"e2m1x2": "fp4x2_e2m1_t", "e1m2x2": "fp4x2_e1m2_t"}
FLOATS = {"half": (f16, 10), "bfloat16": (np.dtype(bfloat16), 7), "float": (f32, 23)}
# Each pair has its roundings, and whether it has _sat forms.
EVERY, EXACT = tuple(ROUNDINGS), ("",)
CONVERSIONS = [
    (EXACT, False, "int4x2:int16,half,bfloat16 int8:int16,int32,half uint8:uint16,uint32,half uint16:uint32"),
    (EXACT, False, "int16:int32,uint32,float int32:int64 e2m1x2:bfloat16 e1m2x2:bfloat16 hif8:half,float"),
    (EXACT, False, "e4m3:float e5m2:float half:float bfloat16:float"),
    (EXACT, True, "int16:uint8 uint16:uint8 int32:uint8,int16,uint16 uint32:uint8,int16,uint16 int64:int32"),
    (("rna", "rh"), True, "half:hif8 float:hif8"),
    (("rn",), True, "float:e4m3,e5m2"),
    (("ro",), True, "float:half"),
    (EVERY, False, "int16:half int32:float int64:float half:int32,bfloat16 bfloat16:e2m1x2,e1m2x2"),
    (EVERY, True, "half:int4x2,int8,uint8,int16 bfloat16:int32,half float:int16,int32,int64,half,bfloat16"),
]


def size_of(kind):
    return 1 if kind in SMALL or kind == "int4x2" else np.dtype(FLOATS.get(kind, [kind])[0]).itemsize


def limits_of(kind):
    if kind in SMALL:
        values = VALUES[SMALL[kind]]
        return -values[np.isfinite(values)].max(), values[np.isfinite(values)].max()
    if kind in FLOATS:
        return (-65504, 65504) if kind == "half" else (-(2.0**127), 2.0**127)
    return (-8, 7) if kind == "int4x2" else (np.iinfo(kind).min, np.iinfo(kind).max)


@cache
def nearest_code(kind, value, mode):
    """Of a small float. Codes grow with magnitudes, so an even one has an even fraction."""
    table = VALUES[SMALL[kind]]
    sizes = np.where(np.signbit(table) == (value < 0), np.abs(table), np.nan)
    below = np.nanargmax(np.where(sizes <= abs(value), sizes, np.nan))
    above = np.nanargmin(np.where(sizes >= abs(value), sizes, np.nan))
    excess = 2 * abs(value) - abs(table[below]) - abs(table[above])
    grows = {"rz": False, "rd": value < 0, "ru": value > 0, "rn": excess > 0 or (excess == 0 and below % 2)}
    return above if grows.get(mode, excess >= 0) else below


def encoded(values, kind, mode="rn"):
    """The values in this type, and their bytes: a row for each element of a register."""
    if kind in SMALL:
        codes = np.array([nearest_code(kind, value, mode) for value in values], u8)
        return VALUES[SMALL[kind]][codes], (packed(codes, 4) if "x2" in kind else codes)[:, None]
    if kind == "int4x2":
        return rounded(values, i8, mode), packed(rounded(values, i8, mode), 4)[:, None]
    dtype, fraction = FLOATS.get(kind, (kind, None))
    whole = values.astype(dtype) if values.dtype.kind in "iu" and not fraction else None
    exact = rounded(values, dtype, mode, fraction) if whole is None else whole
    return exact if fraction is None else exact.astype(float), exact.view(u8).reshape(len(exact), -1)


def conversion(source, target, modes, may_saturate):
    packs = 2 if "x2" in source + target else 1
    sizes = [size_of(kind) * (1 if "x2" in kind else packs) for kind in (source, target)]
    lanes, slots = 256 // max(sizes), max(sizes) // min(sizes)
    (least, most), (lowest, highest) = limits_of(source), limits_of(target)
    span = max(least, lowest, -(2**30)), min(most, highest, 2**30 if "int" in source else 300)
    inside = np.maximum(random.uniform(*span, lanes * packs) * 0.99, -most if "int" in source else -span[1])
    inside[np.abs(inside) < 0.3] = 1
    if "hif8" in (source, target):
        inside = random.choice([0.5, 1, 3.75, -1, -3.75], lanes)
    code, given, z = f"V<{spelled(source)}> a; V<{spelled(target)}> r;", [], []
    for saturates, mode, slot in product((False, True)[: 1 + may_saturate], modes, range(slots)):
        # Out of range, integers wrap or saturate, and floats are only tried where they saturate.
        beyond = highest < most and target != "hif8" and (saturates or ("int" in source and may_saturate))
        values, stored = encoded(np.r_[min(most, highest * 4.0), inside[1:]] if beyond else inside, source)
        limited = np.clip(values, max(least, lowest), min(most, highest)) if saturates else values
        result = encoded(limited, target, mode or "rn")[1]
        given.append(in_slot(stored, slot, slots if sizes[0] < sizes[1] else 1))
        z.append(in_slot(result, slot, slots if sizes[1] < sizes[0] else 1))
        parts = mode, "sat" * saturates, f"v{slot + 1}" * bool(slot)
        name = "_".join([f"asc_{source}2{target}", *filter(None, parts)])
        code += f"NEXT OUT({name}(r, a, all))"
    code = f"asc_set_ctrl(asc_clear_nthbit(asc_get_ctrl(), 60)); auto* from = P(x); {code}"
    return case(f"{source}2{target}-{modes[0]}", code, np.stack(z), x=np.stack(given))


def in_slot(elements, slot, slots):
    spread = np.zeros((len(elements), slots, elements.shape[1]), u8)
    spread[:, slot % slots] = elements
    return spread.ravel()


def spelled(kind):
    return SMALL.get(kind, kind if kind in ("half", "float") else f"{kind}_t")


def conversion_cases():
    for modes, may_saturate, pairs in CONVERSIONS:
        for source, targets in (pair.split(":") for pair in pairs.split()):
            yield from (conversion(source, target, modes, may_saturate) for target in targets.split(","))
    code = """vector_bfloat16_t a; vector_half r; asc_duplicate_scalar(a, bfloat16_t(0x1p-26F));
        OUT(asc_bfloat162half_rn(r, a, all))"""
    yield case("bfloat162half_rn-rounds-up", code, np.full(128, 2.0**-24, f16))


NEXT = "#define NEXT asc_loadalign_postupdate((vector_uint8_t&)a, from, 256);\n"
FAMILIES = arithmetic_cases, mixing_cases, mask_cases, load_cases, store_cases, conversion_cases
TABLE = Table([each for family in FAMILIES for each in family()], PRELUDE + HELPERS + NEXT, NEWER)


@TABLE.each
def test_agrees_with_numpy(case):
    TABLE.check(case)
