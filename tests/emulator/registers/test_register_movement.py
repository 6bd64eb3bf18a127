"""Reg's loads, stores, masks and instructions across lanes, against NumPy."""

import numpy as np
import pytest
from support.registers import SOME_BITS, mask_of, numbers, packed, some, table, vector

f16, f32, i8, u8, i16, u16 = np.float16, np.float32, np.int8, np.uint8, np.int16, np.uint16
i32, u32, i64, u64 = np.int32, np.uint32, np.int64, np.uint64
UB = numbers(u8, 9, 1024)
UPDATE, BLOCKS = "PostLiteral::POST_MODE_UPDATE", "DataCopyMode::DATA_BLOCK_COPY"


def rows(*arrays):
    """With a row to spare, so that it is never the size of a register."""
    return np.concatenate([*(np.ascontiguousarray(array).view(u8) for array in arrays), np.zeros(800, u8)])


def registers(name, calls, given=None, declare="RegTensor<uint8_t> r, s;"):
    """Each call leaves `r` with the bytes beside it."""
    code = "".join(
        f"{call}; Put(zAt + {256 * row}, (RegTensor<uint8_t>&)r);" for row, call in enumerate(calls)
    )
    return vector(name, declare + code, given or {"ub": UB}, {"z": rows(*calls.values())})


def load_cases():
    b8, b16, b32 = (UB[32:].view(dtype) for dtype in (u8, u16, u32))
    modes = {
        "NORM": b8[:256],
        "BLK": np.tile(b8[:32], 8),
        "UNPACK4_B8": b8[:64].astype(u32),
        **{f"BRC_B{8 * x.itemsize}": x[:1].repeat(256 // x.itemsize) for x in (b8, b16, b32)},
        **{f"US_B{8 * x.itemsize}": x[: 128 // x.itemsize].repeat(2) for x in (b8, b16)},
        **{f"DS_B{8 * x.itemsize}": x[: 512 // x.itemsize : 2] for x in (b8, b16)},
        **{f"E2B_B{8 * x.itemsize}": x[:8].repeat(32 // x.itemsize) for x in (b16, b32)},
        **{
            f"UNPACK_B{8 * x.itemsize}": x[: 128 // x.itemsize].astype(f"u{2 * x.itemsize}")
            for x in (b8, b16, b32)
        },
    }
    calls = {
        f"LoadAlign<uint8_t, LoadDist::DIST_{mode}>(r, ubAt + 32)": value for mode, value in modes.items()
    }
    for x in b8, b16, b32:
        load = f"LoadAlign<uint8_t, LoadDist::DIST_DINTLV_B{8 * x.itemsize}>"
        calls[f"{load}(r, s, ubAt + 32)"] = x[: 512 // x.itemsize : 2]
        calls[f"{load}(s, r, ubAt, CreateAddrReg<uint8_t>(1, 32))"] = x[1 : 512 // x.itemsize : 2]
    yield registers("load-modes", calls)
    blocks, some_blocks = UB.reshape(-1, 32), np.arange(8)[:, None] < 3
    for load, pre, unaligned in (
        ("LoadAlign", "LoadUnAlignPre", "LoadUnAlign"),
        (
            "Reg::DataCopy",
            "DataCopyUnAlignPre",
            "DataCopyUnAlign",
        ),
    ):
        calls = {
            f"{load}<uint8_t, {UPDATE}>(r, p, 64)": UB[:256],
            f"{load}<uint8_t, {UPDATE}, LoadDist::DIST_DINTLV_B8>(r, s, p, 32)": UB[64:576:2],
            f"{load}(r, p)": UB[96:352],
            f"{load}(r, ubAt, CreateAddrReg<float>(1, 8, 2, 16, 1, 32, 3, 8))": UB[384:640],
            f"{load}<uint8_t, {BLOCKS}>(r, ubAt, 2, all)": blocks[:16:2].ravel(),
            f"n = 65; m = UpdateMask<uint8_t>(n); {load}<uint8_t, {BLOCKS}>(r, ubAt, 4, m)": (
                blocks[::4] * some_blocks
            ).ravel(),
            f"{load}<uint8_t, {BLOCKS}, PostLiteral::POST_MODE_NORMAL>(r, p, 0, 2, all)": np.tile(
                blocks[5], 8
            ),
            f"{load}<uint8_t, {BLOCKS}, {UPDATE}>(r, p, 1, 2, all)": UB[96:352],
            f"p += 3; {pre}(u, p); {unaligned}(r, u, p, 100)": UB[163:419],
            f"{unaligned}(r, u, p)": UB[263:519],
            f"a = CreateAddrReg<uint8_t>(1, 7); {pre}(u, p, a); {unaligned}(r, u, p, a, 0)": UB[270:526],
            "Load(r, ubAt + 5)": UB[5:261],
        }
        declare = (
            "RegTensor<uint8_t> r, s; uint8_t* p = ubAt; UnalignReg u; AddrReg a; MaskReg m; uint32_t n;"
        )
        yield registers(f"addressing-{pre}", calls, declare=declare)
    x = numbers(i64, count=100)
    code = """RegTensor<int64_t, RegTraitNumTwo> r; UnalignReg u; int64_t* p = xAt + 1;
        LoadUnAlignPre(u, p); LoadUnAlign(r, u, p, 64);
        Move(low, (RegTensor<uint32_t>&)r.reg[0]); Reg::Copy(high, (RegTensor<uint32_t>&)r.reg[1]);"""
    yield vector("pair-layout", code, {"x": x}, {"low": x.view(u32)[2:130:2], "high": x.view(u32)[3:130:2]})


def stored(name, code, *pieces, given=None):
    """`pieces` are places in `z`, with their values and which of them are stored."""
    z = UB.copy()
    for place, values, *kept in pieces:
        part = z[place : place + values.nbytes].view(values.dtype)
        part[:] = np.where(kept[0], values, part) if kept else values
    return vector(name, code, {"x": X, "y": Y, "z": UB, **(given or {})}, {"z": z})


X, Y = numbers(u8), numbers(u8, 1)


def store_cases():
    b8, b16, b32, b64 = (X.view(dtype) for dtype in (u8, u16, u32, u64))
    groups = {
        "NORM": {"_B8": b8, "_B16": b16, "_B32": b32},
        "PACK": {
            "_B16": b16.astype(u8),
            "_B32": b32.astype(u16),
            "_B64": b64.astype(u32),
            "4_B32": b32.astype(u8),
        },
        "FIRST_ELEMENT": {"_B8": b8[:1], "_B16": b16[:1], "_B32": b32[:1]},
    }
    for group, modes in groups.items():
        code = "".join(
            f"StoreAlign<uint8_t, StoreDist::DIST_{group}{mode}>(zAt + {256 * row}, x, some);"
            for row, mode in enumerate(modes)
        )
        pieces = [(256 * row, x, some(x.size) | (x.size == 1)) for row, x in enumerate(modes.values())]
        yield stored(f"store-{group}", code, *pieces)
    for x, store in (b8, "StoreAlign"), (b16, "Reg::DataCopy"), (b32, "StoreAlign"):
        call = f"{store}<uint8_t, StoreDist::DIST_INTLV_B{8 * x.itemsize}>"
        code = f"{call}(zAt, x, y, some); {call}(zAt, y, x, CreateAddrReg<uint8_t>(2, 256), some);"
        woven = [np.stack(pair, 1).ravel() for pair in [(x, Y.view(x.dtype)), (Y.view(x.dtype), x)]]
        yield stored(f"store-woven-{x.dtype}", code, (0, woven[0]), (512, woven[1]))
    for store, unaligned in ("StoreAlign", "StoreUnAlign"), ("Reg::DataCopy", "DataCopyUnAlign"):
        code = f"""uint8_t* p = zAt; {store}<uint8_t, {UPDATE}>(p, x, 288, some); {store}(p, y, all);
            {store}(zAt, x, CreateAddrReg<half>(3, 128), all);"""
        yield stored(f"store-addressing-{unaligned}", code, (0, X, SOME_BITS), (288, Y), (768, X))
        code = f"""uint8_t* p = zAt; {store}<uint8_t, {BLOCKS}, {UPDATE}>(p, x, 2, 1, all);
            {store}<uint8_t, {BLOCKS}>(p, y, 2, some);
            {store}<uint8_t, {BLOCKS}, PostLiteral::POST_MODE_NORMAL>(p, x, 1, 20, all);"""
        blocks = [(64 * block, X[32 * block :][:32]) for block in range(8)]
        blocks += [
            (64 * block + 32, Y[32 * block :][:32], SOME_BITS[32 * block :][:32]) for block in range(8)
        ]
        yield stored(f"store-blocks-{unaligned}", code, *blocks, (672, X))
        code = f"""uint8_t* p = zAt + 3; UnalignReg u; {unaligned}(p, x, u, 10); {unaligned}(p, y, u, 7);
            {unaligned}(p, x, u, 256); {unaligned}Post(p, u, 5); Store(p, y, 9); Store(zAt + 301, x);
            uint16_t* q = (uint16_t*)(zAt + 560); {unaligned}(q, some, u); {unaligned}(q, all, u);
            {unaligned}(q, some, u); {unaligned}Post(q, u, 0);
            p = zAt + 700; AddrReg a = CreateAddrReg<uint8_t>(0, 256);
            {unaligned}(p, y, u, a); {unaligned}Post(p, u, a);"""
        bits = packed([*some(128), *[True] * 128, *some(128)])
        pieces = [(3, X[:10]), (13, Y[:7]), (20, X), (281, Y[:9]), (301, X), (560, bits), (700, Y)]
        yield stored(f"store-{unaligned}", code, *pieces)
    kept = np.concatenate([b16[some(128)], Y.view(u16)[:3]])
    code = """auto* p = (uint16_t*)zAt + 1; UnalignReg u; RegTensor<uint16_t> r;
        MaskReg three = CreateMask<half, MaskPattern::VL3>(); Reg::ClearSpr<SpecialPurposeReg::AR>();
        Squeeze<uint16_t, Reg::GatherMaskMode::STORE_REG>(r, (RegTensor<uint16_t>&)x, some);
        StoreUnAlign(p, r, u);
        Reg::GatherMask<uint16_t, Reg::GatherMaskMode::STORE_REG>(r, (RegTensor<uint16_t>&)y, three);
        DataCopyUnAlign(p, r, u); StoreUnAlignPost(p, u);"""
    case = stored("store-squeezed", code, (2, kept), (1000, np.array([kept.nbytes], u8)))
    case.code += "z.SetValue(1000, GetSpr<SpecialPurposeReg::AR>());"
    yield case


def indexed_cases():
    random = np.random.default_rng(4)
    # The elements in UB, their indices, and how many lanes there are.
    for dtype, index_type, lanes in (
        (u8, u16, 128),
        (f16, u16, 128),
        (f32, u32, 64),
        (i64, u32, 32),
        (u64, u64, 64),
    ):
        source = numbers(dtype, count=300)
        index = random.permutation(300)[: max(lanes, 256 // np.dtype(index_type).itemsize)].astype(index_type)
        values = np.where(some(lanes), source[index[:lanes]], 0).astype(u16 if dtype == u8 else dtype)
        scattered = np.zeros_like(source)
        scattered[index[:lanes][some(lanes)]] = values[some(lanes)]
        old, narrow = "DataCopy" * (dtype == f16), "(RegTensor<uint8_t>&)" * (dtype == u8)
        code = (
            f"Reg::{old}Gather(z, sourceAt, index, some); Reg::{old}Scatter(backAt, {narrow}z, index, some);"
        )
        given = {"source": source, "index": index}
        yield vector(f"Gather-{source.dtype}", code, given, {"z": values, "back": scattered})
    index = np.resize(random.permutation(32)[:8] * 32, 64).astype(u32)
    blocks = UB.reshape(-1, 32)[index[:8] // 32].ravel()
    calls = {"GatherB(r, ubAt, index, all)": blocks}
    calls["MaskReg m = CreateMask<uint8_t, MaskPattern::H>(); DataCopyGatherB(r, ubAt, index, m)"] = (
        blocks * (np.arange(256) < 128)
    )
    yield registers("GatherB", calls, {"ub": UB, "index": index})
    for dtype, index_type in (i8, u8), (f16, u16), (f32, u32):
        x, index = numbers(dtype), numbers(index_type, 1)
        yield vector(
            f"Gather-lanes-{x.dtype}",
            "Reg::Gather(z, x, index);",
            {"x": x, "index": index},
            {"z": x[index.astype(int) % x.size]},
        )


def mask_cases():
    def masks(name, calls, before=""):
        start = """MaskReg m, n, a, b; uint8_t* p = ubAt; uint32_t count;
            LoadAlign(a, ubAt); Reg::DataCopy(b, ubAt + 32);"""
        code = "".join(f"{call}; StoreAlign(zAt + {32 * row}, m);" for row, call in enumerate(calls))
        return vector(
            name, start + code, {"ub": UB, "x": X.view(u32)}, {"z": rows(*calls.values())}, before=before
        )

    lane = np.arange(64)
    patterns = {f"VL{count}": lane < count for count in (1, 2, 3, 4, 8, 16, 32, 64)}
    patterns |= {"ALL": lane >= 0, "ALLF": lane < 0, "H": lane < 32, "Q": lane < 16, "M3": lane % 3 == 0}
    calls = {
        f"m = CreateMask<float, MaskPattern::{name}>()": mask_of(bits) for name, bits in patterns.items()
    }
    calls |= {
        "m = CreateMask<half, MaskPattern::M4>()": mask_of(np.arange(128) % 4 == 0),
        "m = CreateMask<int8_t, MaskPattern::VL128>()": mask_of(np.arange(256) < 128),
        "m = CreateMask<int64_t, MaskPattern::H>()": mask_of(np.arange(32) < 16),
        "count = 105; m = UpdateMask<int64_t>(count)": mask_of(np.ones(32)),
        "m = UpdateMask<int64_t, RegTraitNumTwo>(count)": mask_of(np.ones(64)),
        "m = UpdateMask<half>(count)": mask_of(np.arange(128) < 9),
        "m = UpdateMask<int8_t>(count)": mask_of(np.zeros(256)),
        "m = MoveMask<half>()": packed(np.isin(np.arange(128), [0, 2, 65]).repeat(2)),
        "m = MoveMask<float>()": packed(np.isin(lane, [0, 2]).repeat(4)),
        "MaskGenWithRegTensor<uint32_t, 3>(m, x)": packed(
            np.unpackbits(X[24:32], bitorder="little").repeat(4)
        ),
    }
    yield masks("making-masks", calls, before="SetVectorMask<half>(2, 5);")
    bits, zeros = np.unpackbits(UB, bitorder="little").astype(bool), np.zeros(128, bool)
    a, b, kept = bits[:256], bits[256:512], SOME_BITS
    woven = np.stack([a.reshape(-1, 2), b.reshape(-1, 2)], 1).ravel()
    for old in "", "Mask":
        calls = {
            f"{old}Not(m, a, some)": ~a & kept,
            f"{old}And(m, a, b, some)": a & b & kept,
            f"{old}Or(m, a, b, some)": (a | b) & kept,
            f"{old}Xor(m, a, b, some)": (a ^ b) & kept,
            f"{old}{'Sel' if old else 'Select'}(m, a, b, some)": np.where(kept, a, b),
            f"{old}{'Mov' if old else 'Move'}(m, a, some)": a & kept,
            f"{old}{'Mov' if old else 'Move'}(m, b)": b,
            f"{old}Pack(m, a)": [*a[::2], *zeros],
            f"{old}Pack<HighLowPart::HIGHEST>(m, a)": [*zeros, *a[::2]],
            f"{old}UnPack<HighLowPart::HIGHEST>(m, a)": np.stack([a[128:], zeros], 1).ravel(),
            f"Reg::{old}Interleave<half>(m, n, a, b)": woven[:256],
            f"Reg::{old}Interleave<half>(n, m, a, b)": woven[256:],
            f"Reg::{old}DeInterleave<float>(n, m, a, b)": bits[:512].reshape(-1, 4)[1::2].ravel(),
        }
        yield masks(f"combining-masks{old}", {call: packed(value) for call, value in calls.items()})
    calls = {
        f"LoadAlign<uint8_t, {UPDATE}, MaskDist::DIST_US>(m, p, 16)": bits[:128].repeat(2),
        "LoadAlign<uint8_t, MaskDist::DIST_DS>(m, p, CreateAddrReg<uint8_t>(1, 16))": bits[256:768:2],
    }
    yield masks("loading-masks", {call: packed(value) for call, value in calls.items()})
    code = f"""uint8_t* p = zAt; StoreAlign<uint8_t, {UPDATE}, MaskDist::DIST_PACK>(p, some, 64);
        Reg::DataCopy(p, some, CreateAddrReg<uint8_t>(1, 32));"""
    yield stored("storing-masks", code, (0, packed(kept[::2])), (96, packed(kept)))


def tree(values):
    while values.shape[-1] > 1:
        values = values[..., ::2] + values[..., 1::2]
    return values.ravel()


def filled(values, like):
    return np.concatenate([values, np.zeros(like.size - len(values), like.dtype)]).astype(like.dtype)


def reduction_cases():
    for dtype, count in (f32, 64), (f16, 128), (i32, 64), (i64, 32), (i64, 64):
        x, kept = numbers(dtype, count=count).copy(), some(count)
        x[[20, 23]] = x.max()
        expected = {"sum": filled(tree(np.where(kept, x, 0)), x)}
        for key, pick in {"most": np.argmax, "least": np.argmin}.items():
            place = np.flatnonzero(kept)[pick(x[kept])]
            expected[key] = filled([x[place], np.array(place, f"u{x.itemsize}").view(dtype)], x)
        names = ["ReduceSum", "ReduceMax", "ReduceMin"] if dtype == f16 else [
            f"Reduce<ReduceType::{kind}>" for kind in ("SUM", "MAX", "MIN")
        ]  # fmt: skip
        code = "".join(f"Reg::{name}({key}, x, some);" for name, key in zip(names, expected, strict=True))
        yield vector(f"Reduce-{x.dtype}-{count}", code, {"x": x}, expected)
    x = numbers(i16)
    code = "Reduce(z, x, all); ReduceDataBlock(blocks, x, all);"
    wide, like = x.astype(i32), np.zeros(64, i32)
    expected = {"z": filled([wide.sum()], like), "blocks": filled(wide.reshape(8, -1).sum(1), like)}
    yield vector("Reduce-widens", code, {"x": x}, expected)
    x, kept = numbers(f32), some(64)
    code = """MaskReg none = CreateMask<float, MaskPattern::ALLF>(); Reduce<ReduceType::MAX>(a, x, none);
        Reduce<ReduceType::MIN>(b, y, all);"""
    y = np.where(np.isin(np.arange(64), [7, 9]), np.nan, x).astype(f32)
    expected = {"a": filled([-np.inf], x), "b": filled([f32(np.nan), u32(7).view(f32)], x)}
    yield vector("Reduce-edges", code, {"x": x, "y": y}, expected)
    expected = {
        "a": tree(np.where(kept, x, 0).reshape(8, 8)),
        "b": np.where(kept, x, -np.inf).reshape(8, 8).max(1),
        "c": np.where(kept, x, np.inf).reshape(8, 8).min(1),
        "d": tree(np.where(kept, x, 0).reshape(32, 2)),
    }
    new = [*(f"ReduceDataBlock<ReduceType::{kind}>" for kind in ("SUM", "MAX", "MIN")), "PairReduceElem"]
    old = [*(f"Reduce{kind}WithDataBlock" for kind in ("Sum", "Max", "Min")), "PairReduceSum"]
    for names in new, old:
        code = "".join(f"Reg::{name}({key}, x, some);" for name, key in zip(names, expected, strict=True))
        yield vector(names[-1], code, {"x": x}, {key: filled(value, x) for key, value in expected.items()})


def mixing_cases():
    for dtype, count in (i8, 256), (f16, 128), (i32, 64), (i64, 64):
        x, y, kept, steps = numbers(dtype, 0, count), numbers(dtype, 1, count), some(count), np.arange(count)
        woven, both = np.stack([x, y], 1).ravel(), np.concatenate([x, y])
        code = """Reg::Interleave(a, b, x, y); Reg::DeInterleave(c, d, x, y); Arange(e, 100);
            Arange<DefaultType, IndexOrder::DECREASE_ORDER>(f, -3); Duplicate(g, -7); Duplicate(h, x, some);
            i = y; Duplicate<DefaultType, M::MERGING>(i, 5, some); j = y; vdup(j, 5, some, MODE_ZEROING);"""
        results = [woven[:count], woven[count:], both[::2], both[1::2], steps + 100, steps[::-1] - 3]
        results += [np.full(count, -7), np.where(kept, x[0], 0), np.where(kept, 5, y), 5 * kept]
        expected = {key: value.astype(dtype) for key, value in zip("abcdefghij", results, strict=True)}
        yield vector(f"filling-and-weaving-{x.dtype}", code, {"x": x, "y": y}, expected)
    for narrow, wide in (i8, i16), (u16, u32), (i32, i64):
        x, y = numbers(narrow), numbers(wide)
        low, half = y.astype(f"u{x.itemsize}"), x.size // 2
        code = """UnPack(a, x); UnPack<DefaultType, DefaultType, HighLowPart::HIGHEST>(b, x);
            Pack(c, y); Pack<DefaultType, DefaultType, HighLowPart::HIGHEST>(d, y);"""
        expected = {"a": x[:half].astype(wide), "b": x[half:].astype(wide)}
        expected |= {"c": np.concatenate([low, 0 * low]), "d": np.concatenate([0 * low, low])}
        yield vector(f"Pack-{y.dtype}", code, {"x": x, "y": y}, expected)
    x = numbers(i32)
    yield vector("Pack-pair", "UnPack(a, x); Pack(b, a);", {"x": x}, {"a": x.astype(i64), "b": x.view(u32)})
    before = (np.cumsum(some(64)) - some(64)).astype(i32)
    code = "Squeeze(a, x, some); Unsqueeze(b, some); PrefixSum(c, some);"
    yield vector("Squeeze", code, {"x": x}, {"a": filled(x[some(64)], x), "b": before, "c": before})
    counts = np.bincount(X[SOME_BITS], minlength=256)
    code = """Duplicate(a, 1); Duplicate(b, 0);
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN0, HistogramsType::FREQUENCY>(a, x, some);
        Histograms<uint8_t, uint16_t, HistogramsBinType::BIN1, HistogramsType::ACCUMULATE>(b, x, some);"""
    expected = {"a": (counts[:128] + 1).astype(u16), "b": counts.cumsum()[128:].astype(u16)}
    yield vector("Histograms", code, {"x": X}, expected)


def call_cases():
    x = np.arange(64, dtype=i32)
    calls = "asc_vf_call<Raise>(xAt, 2); VF_CALL<Raise>(xAt, 30);"
    yield vector("calls", "z = x;", {"x": x}, {"z": x + 32}, before=calls)


FAMILIES = [call_cases, load_cases, store_cases, indexed_cases, mask_cases, reduction_cases, mixing_cases]
TABLE = table(case for family in FAMILIES for case in family())


@TABLE.each
@pytest.mark.parametrize("check", ["1", "0"])
def test_matches(case, check):
    TABLE.check(case, OPSBUILD_EMU_CHECK=check)
