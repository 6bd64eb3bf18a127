"""dav-3510's broadcasts, reductions, random numbers and sorts."""

import numpy as np
from support.kernels import Case, Table, bfloat16, type_name
from support.samples import Samples, per_block

samples = Samples(35)
ROOMY = "auto t = Scratch<uint8_t>(16384);"


def listed(numbers):
    return "{" + ", ".join(map(str, numbers)) + "}"


def numbers(dtype, shape):
    """Integers use all their bits."""
    if np.dtype(dtype).kind not in "iu":
        return samples.whole(dtype, shape, -100, 100)
    return samples.random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype, endpoint=True)


def broadcast(dtype, given, wanted):
    x = numbers(dtype, given)
    code = f"""const uint32_t from[] = {listed(given)}, to[] = {listed(wanted)}; BroadcastTiling tiling;
        GetBroadcastTilingInfo<{type_name(dtype)}>({len(given)}, to, from, false, tiling);
        Broadcast<{type_name(dtype)}, {len(given)}>(z, x, to, from, &tiling);"""
    return Case(
        f"broadcast-{len(given)}-{type_name(dtype)}", code, {"x": x}, {"z": np.broadcast_to(x, wanted)}
    )


def reduction(dtype):
    x = numbers(dtype, (5, 13))
    kinds = {"Max": np.max, "Min": np.min}
    if np.dtype(dtype).itemsize >= 4:
        kinds["Sum"] = lambda array, axis: array.sum(axis, dtype)
    code, expected = ROOMY + "const uint32_t shape[] = {5, 13};", {}
    for kind, function in kinds.items():
        for axis, pattern in enumerate(("RA", "AR")):
            api = f"Reduce{kind}<{type_name(dtype)}, Pattern::Reduce::{pattern}>"
            code += f"{api}({kind}{axis}, x, t, shape, false);"
            expected[f"{kind}{axis}"] = function(x, axis)
    return Case(f"reduce-{type_name(dtype)}", code, {"x": x}, expected)


def philox(counter, key, rounds):
    words = [counter >> shift & 0xFFFFFFFF for shift in (0, 32, 64, 96)]
    for step in range(rounds):
        (high0, low0), (high1, low1) = (
            divmod(0xD2511F53 * words[0], 2**32),
            divmod(0xCD9E8D57 * words[2], 2**32),
        )
        first, second = (key[0] + step * 0x9E3779B9) % 2**32, (key[1] + step * 0xBB67AE85) % 2**32
        words = [high1 ^ words[1] ^ first, low1, high0 ^ words[3] ^ second, low0]
    return words


def random_numbers():
    # The counter carries into its third word.
    stream = np.uint32([philox(2**64 - 3 + step, (5, 6), 7) for step in range(24)]).ravel()
    code = """const PhiloxKey key{5, 6}; const PhiloxCounter counter{~0U - 2, ~0U, 0, 0};
        PhiloxRandom(z, key, counter, 30); PhiloxRandom(unit, key, counter, 30);
        PhiloxRandom(rows, key, counter, PhiloxRandomParams{32, 3, 12});
        PhiloxRandom<10>(known, {0xa4093822, 0x299f31d0}, {0x243f6a88, 0x85a308d3, 0x13198a2e,
            0x03707344}, 4);"""
    expected = {
        "z": np.pad(stream[:30], (0, 2)),
        "unit": (stream[:30] & 0x7FFFFF | 0x3F800000).view(np.float32) - 1,
        "rows": stream.reshape(3, 32)[:, :12].astype(np.int32),
        # The generator's authors publish this answer for the digits of pi.
        "known": np.uint32([0xD16CFE09, 0x94FDCCEB, 0x5001E420, 0x24126EA1]),
    }
    return Case("philox", code, {}, expected)


def ranked(x, descending):
    """The places in order, earlier ones first among equals."""
    ranks = np.unique(x.astype(np.float32) if x.dtype == bfloat16 else x, return_inverse=True)[1].reshape(
        x.shape
    )
    return np.argsort(-ranks if descending else ranks, kind="stable")


def radix_sort(dtype):
    x, names = samples.random.choice(numbers(dtype, 40), 96), numbers(np.int64, 96)
    up, down, name = ranked(x, False), ranked(x, True), type_name(dtype)
    code = f"""{ROOMY} static constexpr SortConfig down{{SortType::RADIX_SORT, true}};
        Sort(a, x, 96); Sort<{name}, false, down>(b, places, x, t, 96); Sort(c, named, x, names, 96);"""
    expected = {"a": x[up], "b": x[down], "places": down.astype(np.uint32), "c": x[up], "named": names[up]}
    return Case(f"radix-sort-{name}", code, {"x": x, "names": names}, expected)


def merge_sort():
    x = samples.whole(np.float32, 64, 1, 30)
    up = ranked(x, False)
    code = """static constexpr SortConfig up{SortType::MERGE_SORT, false}; auto records = Scratch<float>(128);
        Sort<float, false, up>(records, places, x, 64); PipeBarrier<PIPE_V>(); Adds(z, records, 0.0F, 64);"""
    return Case("merge-sort", code, {"x": x}, {"z": x[up], "places": up.astype(np.uint32), "x": -x})


def top(dtype, largest):
    """The padding holds values that would win."""
    x, k, name = numbers(dtype, (3, 64)), 9, type_name(dtype)
    places = np.stack([ranked(row[:50], largest)[:k] for row in x])
    x[:, 50:] = x.max() if largest else x.min()
    order = "LARGEST" if largest else "SMALLEST"
    code = f"""static constexpr TopKConfig config{{TopKAlgo::RADIX_SELECT, TopKOrder::{order}}};
        TopK<{name}, false, false, false, TopKMode::TOPK_NORMAL, config>(z, places, x, {{}}, {{}}, {k}, {{}},
                                                                        {{3, 64, 50}}, {int(not largest)});"""
    values = np.take_along_axis(x, places, 1)
    expected = {
        "z": np.pad(values, ((0, 0), (0, -k % per_block(dtype)))),
        "places": np.pad(places.astype(np.int32), ((0, 0), (0, -k % 8))),
    }
    return Case(f"top-{name}", code, {"x": x}, expected)


def transposes(dtype):
    x = numbers(dtype, (2, 6, 32))
    expected = {"z021": x.transpose(0, 2, 1), "z102": x.transpose(1, 0, 2), "z210": x.transpose(2, 1, 0)}
    calls = {name: (f"ND2ND_{name[1:]}", "2, 6, 32") for name in expected}
    if x.itemsize == 1:
        expected["paired"] = x.reshape(6, 2, 2, 16).transpose(2, 0, 3, 1)
        calls["paired"] = "ND2NZ_WITH_INTLV", "1, 12, 32"
    code = "".join(
        f"Transpose({name}, x, TransposeType::TRANSPOSE_{scene}, ConfusionTransposeTiling{{{shape}}});"
        for name, (scene, shape) in calls.items()
    )
    return Case(f"transposes-{type_name(dtype)}", code, {"x": x}, expected)


def sample_variance():
    x = samples.real(np.float32, (4, 16))
    code = """static constexpr WelfordFinalizeConfig corrected{true};
        WelfordFinalize<false, corrected>(mean, variance, means, spreads,
                                          {4, 16, 4, 16, 0, 0, 1.0F / 16, 1.0F / 64, 1.0F / 63});"""
    expected = {"mean": np.pad([x.mean()], (0, 7)), "variance": np.pad([x.var(ddof=1)], (0, 7))}
    return Case("sample-variance", code, {"means": x.mean(0), "spreads": 4 * x.var(0)}, expected, 1e-5)


ROWS = np.tile(np.float32([3, 9, 1, 8, 5, 7, 2, 6, *range(-24, 0)]), (2, 1))
# In this order the small terms meet each other before they meet the large one.
TERMS = np.tile(np.float32([2**24, 0, 1, 1])[:, None], 8)
COLUMN = numbers(np.int8, (5, 1))
STEP = np.float16(0.37)
CASES = [
    broadcast(np.uint8, (3, 1), (3, 7)),
    broadcast(bfloat16, (1, 3, 1), (2, 3, 5)),
    broadcast(np.float32, (5,), (5,)),
    broadcast(np.int64, (2, 1, 2, 1, 2, 1, 2, 1, 3), (2, 2, 2, 2, 2, 1, 2, 3, 3)),
    Case(
        "broadcast-of-fixed-rank",
        """const uint32_t from[] = {5, 1}, to[] = {5, 3};
        Broadcast<int8_t, 2, 1>(z, x, to, from); BroadCast<int8_t, 2, 1>(w, x, to, from);""",
        {"x": COLUMN},
        dict.fromkeys("zw", np.tile(COLUMN, 3)),
    ),
    *map(reduction, (np.int8, np.uint16, bfloat16, np.int32, np.float32, np.int64, np.uint64)),
    random_numbers(),
    *map(radix_sort, (np.uint8, bfloat16, np.float32, np.int64)),
    merge_sort(),
    *map(transposes, (np.int8, np.float32)),
    sample_variance(),
    top(np.int16, True),
    top(np.float32, False),
    top(np.uint64, True),
    Case(
        "top-unsorted-and-packed",
        """static constexpr TopKConfig config{TopKAlgo::RADIX_SELECT, TopKOrder::UNSET, false};
        TopK<float, true, false, false, TopKMode::TOPK_NSMALL, config>(z, places, x, names, {}, 8,
            {}, {2, 32, 32});""",
        {"x": ROWS, "names": np.arange(64, dtype=np.int32)},
        {
            "z": ROWS[:, [0, 1, 3, 4, 5, 6, 7, 2]],
            "places": np.int32([[0], [32]]) + np.int32([0, 1, 3, 4, 5, 6, 7, 2]),
        },
    ),
    Case(
        "sklansky",
        """static constexpr CumSumConfig config{false, false, false,
            CumSumAlgorithm::CUMSUM_ALGORITHM_SKLANSKY};
        CumSum<float, config>(z, z, x, {4, 8});""",
        {"x": TERMS},
        {"z": np.tile(np.float32([2**24, 2**24, 2**24, 2**24 + 2])[:, None], 8)},
    ),
    # Each register of 128 is the one before plus a rounded step, so the error adds up.
    Case(
        "arange-of-halves",
        "Arange<half>(z, 0.1F, 0.37F, 2048);",
        {},
        {
            "z": np.cumsum(
                [np.arange(128, dtype=np.float16) * STEP + np.float16(0.1), *[np.full(128, 128 * STEP)] * 15],
                0,
                np.float16,
            )
        },
    ),
    Case(
        "arange-past-double",
        "Arange<int64_t>(z, (1LL << 60) + 1, 3, 10);",
        {},
        {"z": 2**60 + 1 + 3 * np.arange(10)},
    ),
]

SOME = {"x": np.ones(64, np.float32), "z": np.zeros(64, np.float32), "places": np.zeros(64, np.int32)}
PLAN = """BroadcastTiling plan; const uint32_t from[] = {{2, 1}}, to[] = {{2, 8}}, other[] = {{4, 8}};
    GetBroadcastTilingInfo<{}>(2, {}, from, false, plan); Broadcast(z, x, {}, from, &plan);"""
UNEVEN = "const uint32_t s[] = {{4, 5}}; Reduce{}<float, Pattern::Reduce::AR>(z, x, s, true);"
MERGING = "static constexpr SortConfig c{SortType::MERGE_SORT}; Sort<float, false, c>(z, x, 64);"
PACKING = """static constexpr TopKConfig c{TopKAlgo::RADIX_SELECT}; TopK<float, false, false, false,
    TopKMode::TOPK_NSMALL, c>(Scratch<float>(4), places, x, {}, {}, 2, {}, {2, 32, 32});"""
# The rule, and words of its finding.
MISTAKES = {
    PLAN.format("float", "other", "other"): ("argument", "4 elements from 2"),
    PLAN.format("float", "to", "other"): ("argument", "other shapes"),
    PLAN.format("double", "to", "to"): ("argument", "4 bytes"),
    UNEVEN.format("Sum"): ("unlike-page", "srcInnerPad"),
    UNEVEN.format("Any"): ("argument", "row's bytes"),
    "PhiloxRandom(z, {1, 2}, {1, 2, 3, 4}, PhiloxRandomParams{8, 2, 6});": ("argument", "column % 4"),
    "Sort(x, x, 64);": ("operand-overlap", "Sort"),
    "Sort(z, x, Scratch<uint8_t>(512), 64);": ("temporary-size", "Sort"),
    "Sort<float, true>(z, x, 64); StageOut(xGm, x);": ("unwritten-data", "isReuseSource"),
    MERGING: ("tensor-bounds", "Sort"),
    PACKING: ("tensor-bounds", "TopK"),
}
FAULTY = [Case(f"{rule}-{at}", code, SOME) for at, (code, (rule, _)) in enumerate(MISTAKES.items())]
TABLE = Table([*CASES, *FAULTY], flags=("--npu-arch=dav-3510",))


@Table(CASES).each
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")


@Table(FAULTY).each
def test_the_mistake_is_found(case):
    rule, words = MISTAKES[case.code]
    run = TABLE.run(case, OPSBUILD_EMU_CHECK="1")
    assert run.findings[0]["rule"] == rule and words in run.stderr, run.stderr
