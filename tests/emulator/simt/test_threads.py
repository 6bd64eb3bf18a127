"""Threads inside a vector kernel: indices, shared arrays, barriers, warps, groups and atomics."""
# ruff: noqa: E501

import numpy as np
import pytest
from support.kernels import Case, Table, bfloat16, type_name

FUNCTIONS = ['#include "simt_api/cooperative_groups.h"', "namespace cg = cooperative_groups;"]
T = np.arange(96)
LANE, FIRST = T % 32, T // 32 * 32
X = np.random.default_rng(0).integers(-50, 50, T.size).astype(np.int32)
WARPS = X.reshape(-1, 32)


def threads(name, code, expected, given=None, count=T.size, before="", **more):
    """The code of thread `t`, which has a pointer to each array."""
    given = {"x": X} if given is None else given
    expected = expected if isinstance(expected, dict) else {"z": np.asarray(expected).astype(np.int32)}
    case = Case(name, "", given, expected, staged=False, **more)
    function = name.replace("-", "_")
    parameters = ", ".join(f"__gm__ {type_name(array.dtype)}* {key}" for key, array in case.arrays.items())
    FUNCTIONS.append(f"""{before}
        __simt_vf__ __launch_bounds__(2048) inline void {function}({parameters}) {{
            const int t = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z), lane = t % 32;
            {code}
        }}""")
    case.code = f"asc_vf_call<{function}>(dim3({count}), {', '.join(f'{key}Gm.GetPhyAddr(0)' for key in case.arrays)});"
    return case


def several(name, results):
    """Each result is an expression with its value for every thread."""
    code = "".join(f"z[{T.size * row} + t] = {code};\n" for row, code in enumerate(results))
    return threads(name, code, [np.broadcast_to(values, T.shape) for values in results.values()])


def ballots(votes, width=32):
    return np.repeat((votes.reshape(-1, width).astype(np.int64) << np.arange(width)).sum(1), width)


def tree_sum(values):
    return values[0] if values.size == 1 else tree_sum(values[0::2] + values[1::2])


def atomics(dtype, operations, start, values):
    """Each operation has an element in GM, and but for 64 bits one in UB, which all threads update."""
    kind, in_ub = type_name(dtype), np.dtype(dtype).itemsize < 8
    count, expected = len(operations), []
    for update in operations.values():
        value = dtype(start)
        for operand in values:
            value = dtype(update(value, operand))
        expected.append(value)
    calls = "".join(
        f"asc_atomic_{name}(z + {place}, x[t]); Simt::Atomic{name.title()}({'own' if in_ub else f'z + {count}'} + {place}, x[t]);"
        for place, name in enumerate(operations)
    )
    code = f"""
        __ubuf__ {kind} own[{count}];
        if (t < {count}) own[t] = z[t];
        asc_syncthreads();
        {calls}
        asc_syncthreads();
        if (t < {count} && {int(in_ub)}) z[{count} + t] = own[t];"""
    given = {"x": values, "z": np.full(2 * count, start, dtype)}
    return threads(f"atomics-{kind}", code, {"z": np.array(expected * 2, dtype)}, given)


ORDERED = {"add": np.add, "max": np.maximum, "min": np.minimum}
NUMERIC = {**ORDERED, "sub": np.subtract, "exch": lambda old, new: new}
BITWISE = {**NUMERIC, "and": np.bitwise_and, "or": np.bitwise_or, "xor": np.bitwise_xor}
COUNTING = {
    **BITWISE,
    "inc": lambda old, most: 0 if old >= most else old + 1,
    "dec": lambda old, most: most if old == 0 or old > most else old - 1,
}
REALS = np.random.default_rng(1).normal(size=T.size).astype(np.float32)
MANY = np.arange(60000)
ODD = X % 2 != 0
RANKS = np.concatenate([np.where(odd, np.cumsum(odd), np.cumsum(~odd)) - 1 for odd in ODD.reshape(-1, 32)])
DIVIDENDS = np.array([0, 1, 6, 7, 1000, 2**31 - 1])
DIVISORS = np.array([1, 2, 3, 7, 64, 1000, 2**31 - 1])

CASES = [
    threads("indices", """
        const int own[] = {int(threadIdx.x), int(threadIdx.y), int(threadIdx.z), int(blockIdx.x), int(gridDim.x),
            int(Simt::GetThreadIdx<1>()), int(Simt::GetThreadNum<2>()), int(Simt::GetThreadNum()),
            int(Simt::GetBlockIdx()), int(Simt::GetBlockNum()), warpSize, Simt::GetWarpSize()};
        for (int i = 0; i < 12; ++i) z[(blockIdx.x * 30 + t) * 12 + i] = own[i];""",
        [[x, y, z, core, 4, y, 2, 5, core, 4, 32, 32] for core in range(4) for z, y, x in np.ndindex(2, 3, 5)],
        count="5, 3, 2", blocks=2, cores="__mix__(1, 2)"),
    threads("short-vectors", """
        const int4 four = reinterpret_cast<__gm__ int4*>(x)[t];
        const char3 three = make_char3(1, 2, 3);
        static_assert(alignof(ulong4) == 32 && alignof(half2) == 4 && sizeof(hifloat8x2_t) == 2 && sizeof(float3) == 12);
        reinterpret_cast<__gm__ int4*>(z)[t] = make_int4(four.w, four.z, four.y, four.x * three.z);""",
        X.reshape(-1, 4)[:, ::-1] * [1, 1, 1, 3], count=24),
    threads("cached-accesses", """
        asc_dcci_single(x + t), asc_dcci_entire(x), asc_nop();
        t % 2 ? asc_stcg(z + t, asc_ldcg(x + t)) : asc_stwt(z + t, asc_ldca(x + t));""", X),
    threads("tree-in-a-shared-array", """
        alignas(64) __ubuf__ int sums[2 * 1024], spare[3][5];
        static_assert(sizeof(sums) == 8192 && sizeof(spare[0]) == 20);
        sums[t] = t + blockIdx.x + reinterpret_cast<uintptr_t>(sums) % 64;
        for (int step = 1024; step > 0; step /= 2) {
            Simt::ThreadBarrier();
            if (t < step) sums[t] += sums[t + step];
        }
        if (t == 0) z[blockIdx.x] = sums[0];""",
        np.arange(2048).sum() + 2048 * np.arange(3), count=2048, blocks=3),
    threads("array-of-the-file", "Put(t, x[t]); asc_syncthreads(); z[t] = everyones[95 - t] + Kept<1>(t) - Kept<2>(t);",
        X[::-1] - 1, before="""
        __ubuf__ int everyones[96];
        __simt_callee__ void Put(int index, int value) { everyones[index] = value; }
        template <int n>
        __simt_callee__ int Kept(int t) {
            static __ubuf__ int one;
            if (t == 0) one = n;
            asc_syncthreads();
            return one;
        }"""),
    several("lanes", {
        "laneid()": LANE, "lanemask_eq()": 1 << LANE, "lanemask_lt()": (1 << LANE) - 1,
        "lanemask_le()": (2 << LANE) - 1, "lanemask_ge()": -1 << LANE, "lanemask_gt()": -2 << LANE}),
    several("votes", {
        "asc_ballot(x[t] > 0)": ballots(X > 0), "Simt::WarpBallotSync(x[t])": ballots(X != 0),
        "asc_all(t < 40)": T < 32, "Simt::WarpAllSync(t)": T >= 32, "asc_any(t == 40)": FIRST == 32,
        "Simt::WarpAnySync(t < 40)": T < 64, "Simt::Uni(t < 40)": FIRST != 32, "Simt::WarpActiveMask()": -1,
        "x[t] > 0 ? asc_activemask() : 0": ballots(X > 0) * (X > 0)}),
    several("shuffles", {
        "asc_shfl(x[t], 5)": X[FIRST + 5], "asc_shfl(x[t], 21, 16)": X[T // 16 * 16 + 5],
        "asc_shfl_up(x[t], 2, 16)": X[T - 2 * (T % 16 >= 2)], "asc_shfl_down(x[t], 2, 8)": X[T + 2 * (T % 8 < 6)],
        "asc_shfl_xor(x[t], 3)": X[T ^ 3], "asc_shfl_xor(x[t], 16, 16)": X[T & ~16],
        "asc_shfl(int64_t{x[t]} << 32, 1) >> 32": X[FIRST + 1], "asc_shfl(make_half2(0, x[t]), 1).y": X[FIRST + 1],
        "asc_shfl_down(bfloat16_t(x[t]), 40)": X, "Simt::WarpShflSync(float(x[t]), 31 - lane)": X[FIRST + 31 - LANE],
        "Simt::WarpShflUpSync(x[t], 1)": X[T - (LANE > 0)], "Simt::WarpShflDownSync(x[t], 1)": X[T + (LANE < 31)],
        "Simt::WarpShflXorSync(x[t], 1)": X[T ^ 1]}),
    several("reductions", {
        **{code: np.repeat(reduce(WARPS, 1), 32) for name, reduce in {"add": np.sum, "max": np.max, "min": np.min}.items()
           for code in (f"asc_reduce_{name}(x[t])", f"Simt::WarpReduce{name.title()}Sync(half(x[t]))")},
        "x[t] % 2 ? asc_reduce_add(x[t]) : 0": np.repeat((X * ODD).reshape(-1, 32).sum(1), 32) * ODD}),
    threads("float-sum-is-a-tree", "z[t] = asc_reduce_add(x[t]);",
        {"z": np.repeat([tree_sum(warp) for warp in REALS.reshape(-1, 32)], 32)}, {"x": REALS}),
    threads("lanes-meet-after-a-branch", """
        int count = 0;
        if (lane >= 20) count = Active();
        else if (lane % 2) count = 100 * Active();
        z[t] = count + 10000 * Active();""",
        np.where(LANE >= 20, 12, LANE % 2 * 1000) + 320000,
        before="__simt_callee__ int Active() { return __popc(asc_activemask()); }"),
    threads("lanes-meet-after-each-turn", """
        int total = 0;
        for (int turn = 0; turn < 3; ++turn) {
            total += asc_reduce_add(1);
            if (lane < 8) continue;
            for (int inner = 0; inner < lane / 16; ++inner) total += 100 * asc_reduce_add(1);
            total += 10000 * asc_reduce_add(1);
        }
        z[t] = total;""", 3 * (32 + (LANE >= 16) * 1600 + (LANE >= 8) * 240000)),
    threads("last-warp-is-short", "z[t] = asc_reduce_add(1);", [32] * 32 + [8] * 8, count=40),
    threads("tiles", """
        const cg::thread_block block = cg::this_thread_block();
        const auto half = cg::tiled_partition<16>(block);
        const cg::thread_block_tile<4> tile = cg::tiled_partition<4>(half);
        const cg::thread_group any = cg::tiled_partition(block, 8);
        block.sync(), tile.sync(), any.sync();
        const int own[] = {int(block.thread_rank()), int(block.size()), int(block.dim_threads().x),
            int(block.thread_index().x), int(block.group_index().x), int(half.meta_group_rank()),
            int(half.meta_group_size()), int(tile.meta_group_rank()), int(tile.thread_rank()), int(any.size()),
            int(any.thread_rank()), tile.shfl(x[t], 1), tile.shfl_up(x[t], 1), tile.shfl_down(x[t], 2),
            tile.shfl_xor(x[t], 3), int(tile.ballot(x[t] > 0)), tile.any(t == 5), tile.all(t != 5)};
        for (int i = 0; i < 18; ++i) z[i * 96 + t] = own[i];""",
        np.broadcast_arrays(T, 96, 96, T, 0, T // 16, 6, T % 16 // 4, T % 4, 8, T % 8, X[T // 4 * 4 + 1],
            X[T - (T % 4 > 0)], X[T + 2 * (T % 4 < 2)], X[T ^ 3], ballots(X > 0, 4), T // 4 == 1, T // 4 != 1)),
    threads("coalesced-groups", """
        const auto side = cg::binary_partition(cg::tiled_partition<32>(cg::this_thread_block()), x[t] % 2);
        z[t] = side.thread_rank();
        if (lane % 3 != 0) return;
        const cg::coalesced_group third = cg::coalesced_threads();
        const cg::coalesced_group four = cg::tiled_partition(third, 4);
        z[96 + t] = 100 * third.size() + third.shfl_down(lane, 1);
        z[192 + t] = 100 * four.meta_group_rank() + four.shfl(lane, 0);""",
        [RANKS, (1100 + np.minimum(LANE + 3, 30)) * (LANE % 3 == 0), LANE // 12 * 112 * (LANE % 3 == 0)]),
    *(atomics(dtype, BITWISE, 77, X.astype(dtype) * 3) for dtype in (np.int32, np.int64)),
    *(atomics(dtype, COUNTING, 5000, (X + 50).astype(dtype)) for dtype in (np.uint32, np.uint64)),
    atomics(np.float32, NUMERIC, 0.5, REALS),
    *(atomics(dtype, ORDERED, 0.5, REALS.astype(dtype)) for dtype in (np.float16, bfloat16)),
    threads("atomics-of-pairs", "asc_atomic_add(reinterpret_cast<__gm__ half2*>(z), make_half2(1, t % 2));",
        {"z": np.array([96, 48], np.float16)}),
    threads("atomics-return-the-old-value", """
        z[t] = asc_atomic_add(z + 96, 2);
        for (int old = z[97], seen; (seen = asc_atomic_cas(z + 97, old, old + 3)) != old;) old = seen;
        if (t == 0) z[99] = Simt::AtomicCas(z + 98, 5, 6);""", [*2 * T, 192, 288, 0, 0]),
    threads("warp-waits-for-a-later-one", """
        __ubuf__ int data, ready;
        if (t == 0) ready = 0;
        asc_syncthreads();
        if (t == 64) {
            data = 42;
            asc_threadfence_block();
            ready = 1;
        }
        if (t < 32) {
            while (*static_cast<__ubuf__ volatile int*>(&ready) == 0) continue;
            z[t] = data;
        }""", [42] * 32),
    threads("core-waits-for-a-later-one", """
        if (blockIdx.x == 2) z[t] = x[t];
        Simt::ThreadFence();
        asc_syncthreads();
        if (t == 0) asc_atomic_add(z + 192, 1);
        if (t == 0) while (asc_atomic_add(z + 192, 0) < 3) continue;
        asc_syncthreads();
        if (blockIdx.x == 0) z[96 + t] = z[95 - t];""", [*X, *X[::-1], 3], blocks=3),
    threads("last-core-clears-the-ticket", """
        z[2 + blockIdx.x] = 1;
        asc_threadfence();
        if (asc_atomic_add(z, 1) != 2) return;
        z[0] = 0;
        z[1] = z[2] + z[3] + z[4];""", [0, 3, 1, 1, 1], count=1, blocks=3),
    threads("loops-over-shares", """
        for (int i = blockIdx.x * 96 + t; i < 60000; i += 192) z[i] += x[i % 96] + i;
        asc_syncthreads();
        if (t == 0) z[blockIdx.x * 96] = z[blockIdx.x * 96 + 1];""",
        {"z": np.where(np.isin(MANY, [0, 96]), X[1] + MANY + 1, X[MANY % 96] + MANY).astype(np.int32)},
        {"x": X, "z": np.zeros(MANY.size, np.int32)}, blocks=2),
    threads("store-before-an-unused-load", """
        __ubuf__ int unwritten[96];
        __gm__ int* const own = z + 95 - t;
        *own += 1;
        [[maybe_unused]] const int unused = unwritten[t];""", X + 1, {"z": X}),
    threads("division-has-no-subnormals", """
        const float tiny = x[0], least = x[1], three = x[2];
        constexpr float kThird = 1.0 / 3;
        float own[3 / 1] = {tiny, three, least}, *first = own;
        own[0] /= 0.25F, own[1] /= -*first + tiny, z[8] = least, z[8] /= 3;
        z[0] = tiny / 0.25F, z[1] = three / -tiny, z[2] = least / three * 8, z[3] = own[0], z[4] = own[1];
        z[5] = 6 / three / static_cast<float>(2 / 1) + three / (float)(x[2] < 4) - 7 / 2 * kThird * 3;
        z[6] = bfloat16_t(tiny * 64) / bfloat16_t(0.25F), z[7] = half(0x1p-20F) / half(0.25F);
        z[9] = isnan(hypotf(tiny, tiny)) + 2 * isnan(atan2f(tiny, tiny)) + 4 * isnan(normf(1, x));
        z[10] = atan2f(tiny, least);""",
        {"z": np.array([0, -np.inf, 0, 0, np.inf, 1, 0, 2**-18, 0, 7, 0], np.float32)},
        {"x": np.array([2**-135, 2**-126, 3], np.float32)}, count=1),
    threads("lock", """
        for (bool done = false; !done;) {
            if (asc_atomic_cas(z + 1, 0, 1) != 0) continue;
            *static_cast<__gm__ volatile int*>(z) += x[t];
            asc_threadfence();
            asc_atomic_exch(z + 1, 0);
            done = true;
        }""", [2 * X.sum(), 0], blocks=2),
    *(Case(f"fast-division-{bits}", f"""
        using U = uint{bits}_t;
        for (int row = 0; row < {DIVISORS.size}; ++row) {{
            U magic, shift;
            GetUintDivMagicAndShift(magic, shift, d.GetValue(row));
            Simt::VF_CALL<Divide<U>>(Simt::Dim3{{{DIVIDENDS.size}}}, (__ubuf__ U*)n.GetPhyAddr(),
                                     (__ubuf__ U*)z.GetPhyAddr() + {DIVIDENDS.size} * row, magic, shift);
        }}""",
        {"n": (DIVIDENDS << bits - 32).astype(f"u{bits // 8}"), "d": DIVISORS.astype(f"u{bits // 8}")},
        {"z": ((DIVIDENDS << bits - 32) // DIVISORS[:, None]).astype(f"u{bits // 8}")})
      for bits in (32, 64)),
]  # fmt: skip
FUNCTIONS.append("""
    template <typename U>
    __simt_vf__ LAUNCH_BOUND(sizeof(U) <= 4 ? 64 : 32) __aicore__ void Divide(__ubuf__ U* n, __ubuf__ U* z, U magic, U shift) {
        z[threadIdx.x] = Simt::UintDiv(n[threadIdx.x], magic, shift);
    }""")
TABLE = Table(CASES, "\n".join(FUNCTIONS), ("--npu-arch=dav-3510",))


@TABLE.each
@pytest.mark.parametrize("check", ["1", "0"], ids=["checked", "unchecked"])
def test_result(case, check):
    TABLE.check(case, OPSBUILD_EMU_CHECK=check)
