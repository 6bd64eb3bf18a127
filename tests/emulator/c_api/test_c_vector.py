"""The C API on dav-2201's vector cores, against NumPy and under the checker."""

import operator

import numpy as np
from support.c_api import PRELUDE, ROUNDINGS, bits, in_other_forms, rounded
from support.kernels import Case, Table, bfloat16
from support.matrices import packed

random = np.random.default_rng(18)
f16, f32, i8, u8, i16, u16, i32, u32 = map(np.dtype, ["f2", "f4", "i1", "u1", "i2", "u2", "i4", "u4"])
X, Y, Z = (random.integers(-400, 400, (3, 256)) / 8).astype(f32)
POSITIVE = np.abs(X) + 1
COUNT = 200
ONE, TWO = "1, 1, 8, 8", "1, 1, 1, 8, 8, 8"
ORDERS = {"index_value": 8, "only_value": 16, "only_index": 20, "value_index": 0}
FORMS = """
// Row 0 by count, row 1 the same with its barrier, and row 2 by repeats.
#define FORMS(name, row, strides, ...) \\
    name(P(z) + row * 768, __VA_ARGS__, 200); name##_sync(P(z) + row * 768 + 256, __VA_ARGS__, 200); \\
    asc_init(); name(P(z) + row * 768 + 512, __VA_ARGS__, UNPACK strides);
#define UNPACK(...) __VA_ARGS__
"""


def case(name, code, z, rtol=0, **given):
    return Case(name, f"asc_init(); {code}", given, {"z": z}, rtol)


def three_forms(name, results, arguments, before=None, rtol=0, **given):
    """`results` has what each function gives for 256 elements."""
    dtype, size = next(iter(results.values())).dtype, given["x"].itemsize
    widest = max(size, dtype.itemsize)
    sources = [8 * size // widest] * len(given)
    strides = (widest, 1, *[1] * len(given), 8 * dtype.itemsize // widest, *sources)
    code = "".join(f"FORMS(asc_{each}, {row}, {strides}, {arguments})" for row, each in enumerate(results))
    start = np.tile(np.zeros(256, dtype) if before is None else before, (len(results), 3, 1))
    z = np.stack([np.tile(result, (3, 1)) for result in results.values()])
    z[:, :2, COUNT:] = start[:, :2, COUNT:]
    return Case(name, f"asc_init(); {code}", {**given, "z": start}, {"z": z}, rtol)


def lane_cases():
    x = POSITIVE / 8
    unary = {"exp": np.exp(x), "log": np.log(x), "rcp": 1 / x, "sqrt": np.sqrt(x), "rsqrt": x**-0.5}
    yield three_forms("approximate", unary, "P(x)", rtol=4e-3, x=x)
    yield three_forms("unary", {"abs": np.abs(X), "relu": np.maximum(X, 0)}, "P(x)", x=X)
    x, y = (X * 64).astype(i16), (Y * 64).astype(i16)
    yield three_forms("unary-bits", {"not": ~x, "copy": x}, "P(x)", x=x)
    yield three_forms("binary-bits", {"and": x & y, "or": x | y}, "P(x), P(y)", x=x, y=y)
    shifts = {"shiftleft": x << 3, "shiftright": x >> 3, "shiftright_round": (x + 4) >> 3}
    yield three_forms("shifts", shifts, "P(x), 3", x=x)
    for dtype in (f32, i16):
        x, y = X.astype(dtype), POSITIVE[::-1].astype(dtype)
        binary = {"add": x + y, "sub": x - y, "mul": x * y, "max": np.maximum(x, y), "min": np.minimum(x, y)}
        binary |= {"add_relu": np.maximum(x + y, 0), "sub_relu": np.maximum(x - y, 0)}
        binary |= {"div": x / y} if dtype == f32 else {}
        yield three_forms(f"binary-{dtype}", binary, "P(x), P(y)", x=x, y=y)
    scalar = {"add": X + 3, "sub": X - 3, "mul": X * 3, "max": np.maximum(X, 3), "min": np.minimum(X, 3)}
    scalar = {f"{name}_scalar": z for name, z in scalar.items()} | {"leakyrelu": np.where(X < 0, X * 3, X)}
    yield three_forms("scalar", scalar, "P(x), 3", x=X)
    updates = {"fma": X * Y + Z, "mul_add": X * Z + Y, "mul_add_relu": np.maximum(X * Z + Y, 0)}
    yield three_forms("updates", updates, "P(x), P(y)", Z, x=X, y=Y)
    yield three_forms("fma-widens", {"fma": X * Y + Z}, "P(x), P(y)", Z, x=X.astype(f16), y=Y.astype(f16))
    yield three_forms("axpy-widens", {"axpy": X * 3 + Z}, "P(x), 3", Z, x=X.astype(f16))
    relus = {"add_relu": np.maximum(X + Y, 0), "sub_relu": np.maximum(X - Y, 0)}
    yield three_forms("relu-narrows", {k: z.astype(f16) for k, z in relus.items()}, "P(x), P(y)", x=X, y=Y)
    x, y = np.trunc(X / 2).astype(f16), np.trunc(Y / 4).astype(f16)
    for dtype in (i8, u8):
        product = {f"mul_cast_half2{dtype}": rounded(x * y, dtype, "rn")}
        yield three_forms(f"mul-cast-{dtype}", product, "P(x), P(y)", x=x, y=y)
    x = np.zeros(8, i32)
    yield case("sub-through-float", "asc_sub_scalar(P(z), P(x), 16777217, 8);", x - 16777216, x=x)
    code = (
        "asc_duplicate(P(z), 7, 70); asc_duplicate_sync(P(z), 8, 3); asc_duplicate(P(z) + 128, 9, 1, 1, 8);"
    )
    yield case("count-stays-in-the-mask", code, np.repeat(f32.type([8, 7, 0, 9, 0]), [3, 67, 58, 2, 62]))
    code = f"""asc_set_vector_mask(0, 5); asc_abs(P(z), P(x), 1, {ONE}); asc_set_mask_count();
        asc_set_vector_mask(0, 70); asc_abs(P(z) + 64, P(x), 1, {ONE}); asc_set_mask_norm();"""
    yield case("masks", code, np.abs(np.r_[X[0], 0, X[2], [0] * 61, X[:70], 0, 0].astype(f32)), x=X)


def cast_cases():
    names = {"half": f16, "float": f32, "bfloat16": np.dtype(bfloat16)}
    fractions = {"half": 10, "float": 23, "bfloat16": 7}
    wide = random.integers(-(2**30), 2**30, 256) | 1
    fine = (random.normal(0, 50, 256) + np.sign(X) * 300 + 0.1).astype(f32)
    every = [f"_{mode}" for mode in ROUNDINGS]
    for source, target, values, suffixes in [
        *((a, b, X, [""]) for a, b in [("bfloat16", "float"), ("half", "float"), ("int8", "half")]),
        *((a, b, X, [""]) for a, b in [("int16", "float"), ("int32", "int64"), ("int64", "int32")]),
        ("uint8", "half", POSITIVE, [""]),
        ("int32", "int16", X * 1000, [""]),
        *((a, "int32", X, every) for a in ("bfloat16", "half", "float")),
        *((a, b, X, every) for a, b in [("half", "int16"), ("float", "int16"), ("float", "int64")]),
        *(("half", b, X * 3, ["", *every]) for b in ("int8", "uint8")),
        ("float", "half", fine, ["", "_ro", *every]),
        ("float", "bfloat16", fine, every),
        ("int16", "half", wide >> 16, ["", *every]),
        ("int32", "float", wide, ["", *every]),
        ("int64", "float", wide, every),
    ]:
        x, name = values.astype(names.get(source, source)), f"{source}2{target}"
        results = {
            name + suffix: rounded(x, names.get(target, target), suffix[1:] or "rn", fractions.get(target))
            for suffix in suffixes
        }
        yield three_forms(name, results, "P(x)", x=x)
    whole = {f"float2float_{mode}": function(POSITIVE) for mode, function in ROUNDINGS.items()}
    yield three_forms("float2float", whole, "P(x)", x=POSITIVE)
    x = (X / 4).astype(f16)
    code = "".join(
        f"asc_half2int4{suffix}((int4b_t*)(P(z) + {128 * row}), P(x), 256);"
        for row, suffix in enumerate(["", *every])
    )
    nibbles = np.stack([np.clip(rounded(x, i8, mode), -8, 7) for mode in ["rn", *ROUNDINGS]])
    yield case("half2int4", code, packed(nibbles, 4), x=x)
    code = "asc_int42half(P(z), (int4b_t*)P(x), 256);"
    yield case("int42half", code, nibbles[0].astype(f16), x=packed(nibbles[0], 4))
    x = X.astype(i32)
    made = three_forms("deq_int322half", {"deq_int322half": (x * 0.5).astype(f16)}, "P(x)", x=x)
    made.code = "asc_set_deq_scale(half(0.5F));" + made.code
    yield made
    x, scales = X.astype(i16).reshape(16, 16), np.arange(1, 17) / 8
    code = "asc_set_deq_scale(2.0F, -3, true); asc_deq_int162b8_l(P(z), P(x), 256);"
    code += "asc_set_deq_scale(1.0F, 4, true); asc_deq_int162b8_h(P(z), P(x), 256);"
    yield case("deq", code, np.hstack([x * 2 - 3, x + 4]).astype(i8), x=x)
    code = """float scales[16]; int16_t offsets[16]; bool signs[16];
        for (int i = 0; i < 16; ++i) scales[i] = (i + 1) / 8.0F, offsets[i] = i, signs[i] = true;
        asc_set_deq_scale(P(Scratch<uint64_t>(16)), scales, offsets, signs);
        asc_vdeq_int162b8_l(P(z), P(x), 256); asc_vdeq_int162b8_h(P(z), P(x), 256);"""
    yield case("vdeq", code, np.tile(np.rint(x * scales) + np.arange(16), 2).astype(i8), x=x)


def mixing_cases():
    x, y = np.trunc(X / 16), np.trunc(Y / 16)
    for name in ("lt", "le", "gt", "ge", "eq", "ne"):
        code = f"""asc_{name}(P(z), P(x), P(y), 4, {TWO});
            asc_{name}_scalar_sync(P(z) + 32, P(x), 1, 4, {ONE});
            asc_{name}_sync(P(x), P(y), 4, {TWO}); asc_get_cmp_mask(P(z) + 64);"""
        test = getattr(operator, name)
        yield case(name, code, bits(np.r_[test(x, y), test(x, 1), test(x, y)[:64]]), x=x, y=y)
    chosen = Y[:64] > 0
    code = "asc_set_cmp_mask(P(m)); asc_select(P(z), P(x), P(y), 128);"
    z = np.where(np.tile(chosen, 2), X[:128], Y[:128])
    yield case("select", code, z, x=X, y=Y, m=bits(np.tile(chosen, 4)))
    for name, function in {"sum": np.sum, "max": np.max, "min": np.min}.items():
        code = f"asc_datablock_reduce_{name}(P(z), P(x), 256);"
        yield case(f"datablock-{name}", code, function(X.reshape(-1, 8), 1), x=X)
    code = "asc_pair_reduce_sum(P(z), P(x), 4, 1, 1, 8); asc_pair_reduce_sum_sync(P(z) + 128, P(x), 256);"
    yield case("pairs", code, np.tile(X.reshape(-1, 2).sum(1), 2), x=X)
    rows = X.reshape(4, 64)
    sums = np.r_[rows[:3].sum(1), rows[3, :8].sum()]
    yield case("repeat-sum", "asc_repeat_reduce_sum(P(z), P(x), 200);", sums, x=X)
    for name in ("max", "min"):
        values, places = getattr(rows, name)(1).view(u32), getattr(rows, f"arg{name}")(1).astype(u32)
        code = "".join(
            f"asc_repeat_reduce_{name}_{order}_sync((float*)P(z) + {at}, P(x), 256);"
            for order, at in ORDERS.items()
        )
        code += f"asc_get_reduce_{name}_cnt(((float*)P(z))[24], P(z)[25]);"
        z = np.r_[np.c_[values, places].ravel(), np.c_[places, values].ravel(), values, places]
        best = getattr(X, f"arg{name}")()
        yield case(f"repeat-{name}", code, np.r_[z, X.view(u32)[best], best].astype(u32), x=X)
    code = "vcadd<float>(nullptr, P(x), 4, 1, 1, 8, true); asc_sync(); P(z)[0] = asc_get_acc_val();"
    yield case("accumulator", code, X.sum(keepdims=True).view(u32), x=X)
    x, order = np.arange(256, dtype=u32) * 3, random.permutation(256).astype(u32)
    yield case("brcb", "asc_brcb(P(z), P(x), 1, 8, 2);", np.repeat(x[:16], 8), x=x)
    yield case("gather", "asc_gather(P(z), P(x), P(at), 200);", X[order[:200]], x=X, at=order * 4)
    blocks = order[order < 32]
    code = "asc_gather_datablock(P(z), P(x), P(at), 8, 1, 4);"
    yield case("gather-blocks", code, x.reshape(32, 8)[blocks], x=x, at=blocks * 32)
    code = "asc_reduce_sync(P(z) + 8, P(x), P(m), 64); P(z)[0] = asc_get_rsvd_count();"
    z = np.r_[chosen.sum(), [0] * 7, x[:64][chosen]].astype(u32)
    yield case("reduce", code, z, x=x, m=bits(np.tile(chosen, 4)).view(u32))
    yield case("reduce-odd", "asc_reduce(P(z), P(x), P(x), 4, 1, 2, 8, 0);", x[1::2], x=x)
    yield from sorting_cases()


def sorting_cases():
    x = np.arange(256, dtype=u16).reshape(16, 16)
    yield case("transpose", "asc_transpose(P(z), P(x));", x.T.copy(), x=x)
    for dtype, more in [(u8, ", false, false"), (u16, ""), (u32, "")]:
        x = random.integers(0, 256, (16, 32 // dtype.itemsize)).astype(dtype)
        code = f"""decltype(P(z)) to[16], from[16];
            for (int i = 0; i < 16; ++i) to[i] = P(z) + i * {x.shape[1]}, from[i] = P(x) + i * {x.shape[1]};
            asc_set_va_reg(VA0, to); asc_set_va_reg(VA1, to + 8);
            asc_set_va_reg(VA2, from); asc_set_va_reg(VA3, from + 8);
            asc_transto5hd_b{8 * dtype.itemsize}(VA0, VA2, 1, 0, 0{more});"""
        z = np.pad(x[:, :16].T, [(0, 0), (0, 16)]) if more else x.T.copy()
        yield case(f"5hd-{dtype}", code, z, x=x)
    scores = random.permutation(64).astype(f32)
    order = np.argsort(-scores).astype(u32)
    code = """float* sorted = P(Scratch<float>(128)); asc_bitsort_sync(sorted, P(x), P(at), 2);
        float* lists[] = {sorted, sorted + 64, sorted, sorted};
        asc_mrgsort4((float*)P(z), lists, 1, 32, 32, 0, 0, false, 3);"""
    yield case("sort", code, np.c_[scores[order].view(u32), order], x=scores, at=np.arange(64, dtype=u32))
    code = """float* lists[] = {P(x), P(x) + 8, P(x), P(x)};
        asc_mrgsort4_sync(P(Scratch<float>(16)), lists, 1, 4, 4, 0, 0, true, 3); asc_get_vms4_sr(P(z));"""
    yield case("merged", code, u16.type([4, 2, 0, 0]), x=np.repeat(f32.type([9, 8, 6, 4, 7, 5, 3, 1]), 2))


def copy_cases():
    gaps = np.r_[X[:8], [0] * 16, X[16:24]].astype(f32)
    for name, source in {"gm2ub": "xGm", "ub2ub": "x"}.items():
        code = f"asc_copy_{name}(P(z), P({source}), 2, 1, 1, 2);"
        code += f"asc_copy_{name}_sync(P(z) + 32, P({source}), 64);"
        yield case(name, code, np.r_[gaps, X[:16]], x=X)
    code = """asc_set_copy_pad_val(1.0F); asc_copy_gm2ub_align(P(z), P(xGm), 2, 20, 1, 2, 4, 0);
        asc_copy_gm2ub_align_sync(P(z) + 16, P(xGm) + 1, 32);"""
    z = np.r_[1, X[:5], 1, 1, 1, X[6:11], 1, 1, X[1:9]].astype(f32)
    yield case("gm2ub_align", code, z, x=X)
    code = """asc_init(); float* x = At<float>(64); asc_copy_gm2ub(x, P(xGm), 128); asc_sync_mte2(0);
        asc_copy_ub2gm(P(zGm), x, 2, 1, 1, 2); asc_copy_ub2gm_align(P(zGm) + 32, x, 2, 12, 0, 0, 0, 4);
        asc_copy_ub2gm_align(P(zGm) + 39, x, 4); asc_sync_mte3(1);
        asc_abs(x, x, 8); asc_sync_vec(); x[0] = 5; asc_sync_data_barrier(DSB_UB);
        asc_copy_ub2gm_sync(P(zGm) + 40, x, 32);"""
    z = np.r_[gaps, X[:3], 0, X[8:11], X[0], 5, np.abs(X[1:8])].astype(f32)
    yield Case("ub2gm", code, {"x": X}, {"z": z}, staged=False, has_pipe=False)
    code = """asc_init(); float* x = At<float>(0); asc_copy_gm2ub(x, P(xGm), 32);
        asc_sync_notify(PIPE_MTE2, PIPE_MTE3, 0); asc_sync_wait(PIPE_MTE2, PIPE_MTE3, 0);
        asc_copy_ub2gm(P(zGm), x, 32); asc_sync_pipe(PIPE_MTE3);
        asc_copy_ub2gm_align_sync(P(zGm) + 2, x, 12);"""
    yield Case("flags", code, {"x": X}, {"z": X[[0, 1, 0, 1, 2, 5, 6, 7]]}, staged=False, has_pipe=False)
    types = {"float": f32, "float16": f16, "bfloat": bfloat16, "int": i32, "int16": i16, "int8": i8}
    for name, dtype in types.items():
        x, start = X[:32].astype(i8).astype(dtype), np.tile(Y[:32].astype(i8).astype(dtype), (4, 1))
        code = "auto x = StageIn(xGm);" + "".join(
            f"asc_set_atomic_{mode}(); asc_copy_ub2gm(P(zGm) + {32 * row}, P(x), {x.nbytes});"
            for row, mode in enumerate([f"add_{name}", f"max_{name}", f"min_{name}", "none"])
        )
        z = np.stack([start[0] + x, np.maximum(start[0], x), np.minimum(start[0], x), x])
        yield Case(f"atomic-{name}", code, {"x": x, "z": start}, {"z": z}, staged=False)


def scalar_cases():
    values = {
        "asc_clz(255)": 56,
        "asc_ffs(24)": 3,
        "asc_ffs(0)": -1,
        "asc_ffz(7)": 3,
        "asc_popc(255)": 8,
        "asc_zero_bits_cnt(255)": 56,
        "asc_sflbits(0x0f00000000000000)": 3,
        "asc_set_nthbit(1, 4)": 17,
        "asc_clear_nthbit(17, 0)": 16,
        "asc_get_icache_preload_status()": 0,
        "(asc_set_ffts_base_addr(64), asc_get_ffts_base_addr())": 64,
        "(asc_set_ctrl(asc_set_nthbit(asc_get_ctrl(), 56)), asc_get_ctrl() >> 56)": 1,
        "(asc_init(), asc_get_ctrl() >> 56)": 0,
        "asc_get_program_counter() != 0": 1,
        "(asc_get_store_atomic_config(config), config.atomic_type)": 0,
        "(cycle = asc_get_system_cycle(), asc_sync(), asc_get_system_cycle() >= cycle)": 1,
    }
    code = "asc_store_atomic_config config{7}; int64_t cycle;"
    code += "asc_datacache_preload((uint64_t*)P(zGm), 0); asc_icache_preload(nullptr, 1);"
    code += "asc_ub_dcci_single(P(z)); asc_dcci_entire_ub();"
    code += "".join(f"P(z)[{index}] = {call};" for index, call in enumerate(values))
    yield case("scalars", code, np.array(list(values.values())))
    code = """asc_set_ffts_base_addr(64);
        if ASC_IS_AIV {
            const int64_t core = asc_get_block_idx() * asc_get_sub_block_num() + asc_get_sub_block_id();
            P(zGm)[core * 8] = core + asc_get_block_num(); asc_dcci_single(P(zGm) + core * 8); asc_sync();
            asc_sync_subblock_arrive(PIPE_MTE3, 1); asc_sync_subblock_wait(PIPE_S, 1);
            asc_sync_inter_arrive(PIPE_MTE3, 2); asc_sync_inter_wait(PIPE_S, 2);
            asc_sync_block_arrive(PIPE_MTE3, 3);
        } else {
            asc_sync_block_wait(PIPE_S, 3); asc_dcci_entire_all();
            P(zGm)[32 + asc_get_block_idx() * 8] = P(zGm)[0] + P(zGm)[24]; asc_dcci_entire_out();
        }"""
    z = np.outer([2, 3, 4, 5, 7, 7], np.arange(8) == 0)
    yield Case("cores", code, {}, {"z": z}, blocks=2, cores="__mix__(1, 2)", staged=False)


CASES = [*lane_cases(), *cast_cases(), *mixing_cases(), *copy_cases(), *scalar_cases()]
CASES += in_other_forms(
    CASES,
    """int42half_sync half2int4_sync half2int4_rn_sync half2int4_rna_sync half2int4_rd_sync half2int4_ru_sync
    half2int4_rz_sync deq_int162b8_l_sync deq_int162b8_h_sync vdeq_int162b8_l_sync vdeq_int162b8_h_sync
    select_sync lt_scalar le_scalar gt_scalar ge_scalar ne_scalar eq_scalar datablock_reduce_sum_sync
    datablock_reduce_max_sync datablock_reduce_min_sync repeat_reduce_sum_sync brcb_sync gather_sync
    gather_datablock_sync bitsort transto5hd_b8_sync transto5hd_b16_sync transto5hd_b32_sync """
    + " ".join(f"repeat_reduce_{name}_{order}" for name in ("max", "min") for order in ORDERS),
)
TABLE = Table(CASES, PRELUDE + FORMS)


@TABLE.each
def test_agrees_with_numpy(case):
    TABLE.check(case)
