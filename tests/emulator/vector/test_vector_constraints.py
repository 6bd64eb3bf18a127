"""The limits on the basic vector APIs' pages, and what CANN's code does that the pages do not say."""

import re
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from support.kernels import Case, Table, bfloat16
from support.programs import shell
from support.samples import bits

# a, b and c are apart, and hold zeros. `OR(wrong, right)` is its first argument, and in the twin its second.
PRELUDE = """
#define OR(wrong, right) (twinGm.GetPhyAddr()[0] != 0 ? (right) : (wrong))
#define ZEROS auto a = Zeros(8192), b = Zeros(8192), c = Zeros(8192); uint64_t kept
template <typename T>
LocalTensor<T> As(const LocalTensor<float>& tensor) { return tensor.ReinterpretCast<T>(); }
const auto H = As<half>;
const auto I = As<int32_t>;
const auto U = As<uint32_t>;
const auto B = As<uint8_t>;
const auto S = As<int16_t>;
LocalTensor<float> Zeros(uint32_t count) {
    const auto tensor = Scratch<float>(count);
    Duplicate(tensor, 0.0F, count);
    return tensor;
}
LocalTensor<uint8_t> Cut(const LocalTensor<float>& tensor, uint32_t bytes) {
    auto cut = B(tensor);
    cut.SetSize(bytes);
    return cut;
}
template <typename T>
void Blocks(LocalTensor<T> dst, LocalTensor<T> src, TransDataTo5HDParams params) {
    uint64_t to[16], from[16];
    for (int i = 0; i < 16; ++i) to[i] = dst.GetPhyAddr() + 32 * i, from[i] = src.GetPhyAddr() + 32 * i;
    TransDataTo5HD<T>(to, from, params);
}
void Merge(LocalTensor<float> dst, LocalTensor<float> src, int length, int gap, int repeats = 1) {
    const uint16_t size = length, lengths[] = {size, size, size, size};
    const MrgSortSrcList<float> lists(src, src[gap], src[2 * gap], src[3 * gap]);
    MrgSort(dst, lists, MrgSort4Info(lengths, false, length > 1000 ? 3 : 15, repeats));
}
TransposeParamsExt Image(int channels, int pixels) {
    return {1, uint16_t(channels), 1, uint16_t(pixels), TransposeType::TRANSPOSE_NCHW2NHWC};
}
constexpr auto kNone = RoundMode::CAST_NONE;
constexpr auto kTensors = SELMODE::VSEL_TENSOR_TENSOR_MODE;
"""
VALUE, UNDOCUMENTED = "argument/value", "argument-undocumented"
INTERPOLATE = (
    "BilinearInterpolation(H(a), Cut(b, 256).ReinterpretCast<half>(), U(b[64]), {}, 128, {});".format
)
WEIGHTS = "Cut(b[512], 32).ReinterpretCast<half>()"

# The rule, a part of its message, and the code.
ON_2201 = {
    "ahead-by-a-repeat": ("overlap", "before reading", "Abs(a[OR(64, 0)], a[OR(0, 64)], 256);"),
    "ahead-with-gaps": ("overlap", "before reading", "Abs(a[OR(128, 64)], a, 64, 4, {1, 1, 16, 16});"),
    "behind-by-a-block": ("overlap-partial", "a part", "Abs(a, a[OR(8, 64)], 256);"),
    "accumulate-in-src0": ("overlap", "stride of 0", """
        OR(Add(a, a, b, 64, 4, {1, 1, 1, 0, 0, 8}), Add(a, b, a, 64, 4, {1, 1, 1, 0, 8, 0}));"""),
    "accumulate-int16": ("overlap", "stride of 0", """const BinaryRepeatParams p(1, 1, 1, 0, 8, 0);
        OR(Max(S(a), S(b), S(a), 64, 4, p), Max(I(a), I(b), I(a), 64, 4, p));"""),
    "accumulate-a-quotient": ("overlap", "stride of 0", """const BinaryRepeatParams p(1, 1, 1, 0, 8, 0);
        OR(Div(a, b, a, 64, 4, p), MulAddDst(a, b, c, 64, 4, p));"""),
    "widen-in-place": ("overlap", "wider", "Cast(a, H(a)[OR(0, 256)], kNone, 256);"),
    "widen-one-repeat": ("overlap-partial", "a part", """
        OR(Cast(a, H(a), kNone, 64), Cast(H(a), a, kNone, 256));"""),
    "axpy-widens": ("overlap-partial", "a part", "Axpy(a, H(a)[OR(256, 512)], half(1.0F), 256);"),
    "block-stride-0": (VALUE, "block stride", "Duplicate(a, 1.0F, 64, 1, OR(0, 1), 8);"),
    "high-mask-word": ("mask-range", "bits past", "uint64_t m[] = {1, OR(1U, 0U)}; Abs(a, a, m, 1, {});"),
    "long-mask": ("mask-range", "SetVectorMask", "SetVectorMask<float>(OR(65, 64)); ResetMask();"),
    "operand-in-l1": ("position", "in L1", "Abs(a, OR(LocalTensor<float>(TPosition::A1, 0, 64), b), 64);"),
    "shift-16": (VALUE, "0 to 16", "ShiftLeft(S(a), S(a), int16_t(OR(17, 16)), 8);"),
    "shift-back": (VALUE, "-1", "ShiftRight(I(a), I(a), OR(-1, 32), 8);"),
    "round-unsigned": (UNDOCUMENTED, "round", "ShiftRight(U(a), U(a), 1U, 8, 1, {}, OR(true, false));"),
    "half-a-byte": (VALUE, "int4b_t", "Cast(As<int4b_t>(a), H(b), kNone, OR(63, 64));"),
    "half-a-byte-by-bits": (VALUE, "int4b_t", """uint64_t m[] = {OR(6U, 12U), 0};
        Cast(H(a), As<int4b_t>(b), kNone, m, 1, {});"""),
    "scalar-cast": ("cast-mode", "CAST_TRUNC", """
        OR((Cast<float, int32_t, RoundMode::CAST_TRUNC>(1)),
           (Cast<float, int32_t, RoundMode::CAST_CEIL>(1)));"""),
    "other-scale": ("stale-register", "another form", """
        OR(SetDeqScale(1.0F, 0, true), SetDeqScale(half(1.0F))); AddDeqRelu(H(a), I(b), I(c), 8);"""),
    "sign-mode": (UNDOCUMENTED, "sign mode", """SetDeqScale(1.0F, 0, OR(true, false));
        CastDequant<uint8_t, int16_t, false>(B(a), S(b), 16);"""),
    "scales-inside-a-block": ("alignment", "SetDeqScale", """
        SetDeqScale(As<uint64_t>(a)[OR(1, 4)], VdeqInfo());"""),
    "bits-as-words": ("dtype-undocumented", "for its bits", """
        OR(Compares(U(a), b, 0.0F, CMPMODE::EQ, 64), Compares(B(a), b, 0.0F, CMPMODE::EQ, 64));"""),
    "bits-over-their-source": ("overlap", "before reading", """
        Compare(B(a[OR(64, 0)]), a, b, CMPMODE::EQ, 128);"""),
    "select-over-its-bits": ("overlap", "before reading", "Select(a, B(OR(a, c)), b, b, kTensors, 128);"),
    "select-ahead": ("overlap", "before reading", "Select(a[OR(64, 0)], B(c), b, a, kTensors, 128);"),
    "register-from-8-bytes": ("alignment", "multiple of 16", "SetCmpMask(a[OR(2, 4)]);"),
    "register-to-8-bytes": ("alignment", "multiple of 16", "GetCmpMask(a[OR(2, 4)]);"),
    "register-to-a-block": (UNDOCUMENTED, "128 bytes", "GetCmpMask(Cut(a, OR(32, 128)));"),
    "pattern-width": ("dtype-undocumented", "lanes of 16", """
        OR(GatherMask(a, b, As<uint16_t>(c), false, 0, {1, 1, 8, 8}, kept),
           GatherMask(a, b, U(c), false, 0, {1, 1, 8, 8}, kept)); ResetMask();"""),
    "compress-nothing": (UNDOCUMENTED, "counter mode", """
        GatherMask(a, b, 1, true, OR(0, 1), {1, 1, 8, 0}, kept); ResetMask();"""),
    "compress-ahead": ("overlap", "before reading", """
        GatherMask(a[OR(64, 0)], a, 1, false, 0, {1, 2, 8, 0}, kept); ResetMask();"""),
    "negative-stride": (VALUE, "srcBlkStride", "WholeReduceSum(a, b, 8, 1, 1, OR(-1, 1), 8);"),
    "reduce-ahead": ("overlap", "before reading", "BlockReduceMax(a[OR(64, 0)], a, 4, 64, 1, 1, 8);"),
    "pair-inside-8-bytes": ("alignment", "multiple of 8", "ReduceMax(a[1], b, c, 64, OR(true, false));"),
    "pair-through-the-scalar-unit": (UNDOCUMENTED, "multiple of 8", """
        ReduceMin(a[OR(1, 2)], b, c, 128, true);"""),
    "work-inside-a-block": ("alignment", "work buffer", "ReduceSum(a, b, c[OR(1, 8)], 64, 2, 8);"),
    "work-for-one-level": ("tensor-bounds", "ReduceMax", """
        ReduceMax(a, b, Scratch<float>(8), 128, OR(true, false));"""),
    "work-ahead": ("overlap", "work buffer", "ReduceMax(a, b, b[OR(64, 0)], 256);"),
    "index-past-16-bits": (VALUE, "16 bits", """
        Duplicate(H(a), half(-1.0F), 128); Zeros(16384); LocalTensor<half> all; all.SetAddr({160 << 10, 0});
        ReduceMax(H(b), all, H(c), 128, 2, OR(4096, 4095), true);"""),
    "reduce-in-counter-mode": ("mask-mode", "ReduceMax", """SetMaskCount();
        OR(ReduceMax(a, b, c, 100), ReduceSum(a, b, c, 100)); SetMaskNorm();"""),
    "sum-of-repeats": ("stale-register", "ReduceSum by count", """
        OR(ReduceSum(a, b, c, 64, 2, 8), ReduceSum(a, b, c, 128)); GetReduceRepeatSumSpr<float>();"""),
    "extreme-with-gaps": ("stale-register", "without gaps", """float value, at;
        WholeReduceMax(a, b, 64, 2, 1, 1, OR(16, 8)); GetReduceRepeatMaxMinSpr(value, at);"""),
    "gather-in-place": ("overlap", "overlaps", "Gather(a, a, U(b), OR(0, 1024), 256);"),
    "gather-within-blocks": ("overlap-partial", "a part", """ArithProgression(I(b), 0, 4, 256);
        Gather(OR(a, c), a, U(b), 0, 256);"""),
    "gather-from-the-block-before": ("overlap", "overlaps", """ArithProgression(I(b), 0, 4, 256);
        Gather(OR(a, c)[8], a, U(b), 0, 16);"""),
    "gather-over-offsets": ("overlap", "before reading", "Gather(a[OR(64, 0)], b, U(a), 0, 128);"),
    "gather-256-repeats": ("repeat-range", "only 0 of", """auto x = Zeros(16384);
        Gather(x, a, U(x), 0, OR(16384, 16383));"""),
    "gather-blocks-of-floats": ("dtype-undocumented", "not float", """
        OR(Gatherb(a, b, U(c), 1, {}), Gatherb(U(a), U(b), U(c), 1, {}));"""),
    "gather-blocks-in-place": ("overlap", "overlaps", "Gatherb(U(a), U(OR(a, b)), U(c), 1, {});"),
    "fill-in-place": ("overlap", "overlaps", "Brcb(a, OR(a, b), 2, {});"),
    "fill-one-repeat-in-place": ("overlap-partial", "a part", "Brcb(a, OR(a, b), 1, {});"),
    "copy-far": (VALUE, "4095", "Copy(a, b, 8, 1, {0, 1, uint16_t(OR(4096, 4095)), 8});"),
    "indices-in-part-of-a-block": (VALUE, "block before", "CreateVecIndex(b, 0.0F, OR(7, 8), 1, 1, 8);"),
    "indices-without-repeats": (UNDOCUMENTED, "one repeat", "CreateVecIndex(b, 0.0F, 8, OR(0, 1), 1, 8);"),
    "square-shifted": ("overlap-partial", "a part", "Transpose(H(a[OR(8, 0)]), H(a));"),
    "square-of-halves": ("dtype-undocumented", "not half", """TransposeParamsExt p; p.hSize = p.wSize = 16;
        OR(Transpose(H(a), H(b), B(c), p), Transpose(H(a), H(b)));"""),
    "other-transpose": ("argument/ignored", "transposeType", """auto p = Image(2, 8);
        p.transposeType = OR(TransposeType::TRANSPOSE_ND2ND_ONLY, p.transposeType);
        Transpose(a, b, B(c), p);"""),
    "image-in-place": ("overlap", "overlaps", "Transpose(a, OR(a, b), B(c), Image(3, 16));"),
    "image-ragged": (VALUE, "whole blocks", "Transpose(a, b, B(c), Image(3, OR(12, 16)));"),
    "image-large": (VALUE, "4095", "Transpose(H(a), H(b), B(c), Image(2, OR(4096, 4080)));"),
    "image-short-work": (UNDOCUMENTED, "2560 bytes", """
        Transpose(a, b, Cut(c, OR(2528, 2560)), Image(3, 16));"""),
    "image-work-on-data": ("overlap", "work buffer", "Transpose(a, b, B(OR(b, c)), Image(3, 16));"),
    "blocks-of-bfloat": ("dtype", "bfloat16_t", """
        OR(Blocks(As<bfloat16_t>(a), As<bfloat16_t>(b), {}), Blocks(H(a), H(b), {}));"""),
    "half-blocks-of-halves": (UNDOCUMENTED, "whole blocks", """
        Blocks(H(a), H(b), {OR(true, false), false, 1, 0, 0});"""),
    "blocks-ahead": ("overlap", "before reading", "Blocks(a[OR(128, 0)], a, {false, false, 2, 16, 16});"),
    "interpolate-no-term": (VALUE, "hRepeat", INTERPOLATE(WEIGHTS, "OR(0, 1), false, 1, 128, 1, B(c)")),
    "interpolate-ragged": (VALUE, "whole blocks", INTERPOLATE(WEIGHTS, "1, false, 1, OR(136, 144), 2, B(c)")),
    "interpolate-rows-meet": (VALUE, "rows", INTERPOLATE(WEIGHTS, "1, false, 2, OR(128, 144), 2, B(c)")),
    "interpolate-short-work": (UNDOCUMENTED, "4608", INTERPOLATE(
        WEIGHTS, "1, false, 1, 128, 1, Cut(c, OR(4576, 4608))")),
    "interpolate-shared-sources": (UNDOCUMENTED, "sources", INTERPOLATE(
        "Cut(b[OR(0, 512)], 32).ReinterpretCast<half>()", "1, false, 1, 128, 1, B(c)")),
    "sort-in-place": ("overlap", "before reading", "Sort32(a, OR(a, b), U(c), 2);"),
    "merge-in-place": ("overlap", "overlaps", "Merge(a, OR(a, b), 8, 16);"),
    "merge-inside-a-record": ("alignment", "multiple of 8", "Merge(a, b[OR(1, 2)], 8, 16);"),
    "merge-long-lists": (VALUE, "4095", "Merge(Zeros(16384), a, OR(4096, 4095), 0);"),
    "merge-repeats-with-gaps": (VALUE, "repeats only", "Merge(a, b, 8, OR(32, 16), 2);"),
    "merge-unsorted": (UNDOCUMENTED, "higher score", "b.SetValue(OR(2, 0), 1.0F); Merge(a, b, 8, 16);"),
    "merge-counts": ("stale-register", "kept none", """uint16_t n[] = {8, 8, 8, 8};
        MrgSort(a, MrgSortSrcList<float>(b, b, b, b), {n, OR(false, true), 15, 1});
        GetMrgSortResult(n[0], n[1], n[2], n[3]);"""),
    "extract-in-place": ("overlap", "overlaps", "Extract(OR(a, b), U(OR(b, a)), a, 2); ResetMask();"),
    "extract-halves": (UNDOCUMENTED, "64 indices", """
        Extract(H(a), Scratch<uint32_t>(OR(32, 64)), H(b), 1); ResetMask();"""),
}  # fmt: skip
ON_3510 = {
    "scatter-twice": (VALUE, "two elements", "U(c).SetValue(1, OR(0, 4)); Scatter(a, b, U(c), 0, 2);"),
    "gather-far-bytes": (VALUE, "65535", """
        U(b).SetValue(0, OR(65536, 65535)); Gather(B(a), B(Zeros(16385)), U(b), 0, 1);"""),
    "shift-back": (VALUE, "-1", "ShiftLeft(S(a), S(a), int16_t(OR(-1, 17)), 8);"),
    "shift-rounding": (UNDOCUMENTED, "round", "ShiftRight(I(a), I(a), 1, 8, 1, {}, OR(true, false));"),
    "compare-a-tail": (UNDOCUMENTED, "whole repeats", "Compare(B(a), b, c, CMPMODE::EQ, OR(100, 128));"),
    "extreme-register": ("instruction", "dav-3510 has no", """float value, at;
        OR(GetReduceRepeatMaxMinSpr(value, at), ReduceMax(a, b, b[1], 256, true));"""),
}  # fmt: skip

X = np.arange(256, dtype=np.float32)


def leaves_mask(name, code, lanes):
    """After the code, the mask register holds these of a repeat's floats."""
    code = f"ZEROS; {code} Duplicate<float, false>(z, 1.0F, MASK_PLACEHOLDER, 1, 1, 8); ResetMask();"
    return Case(f"mask-after-{name}", code, {}, {"z": np.isin(np.arange(64), lanes).astype(np.float32)})


def half_indices(first, count):
    values = (np.float32(np.float16(first)) + np.arange(16, dtype=np.float32)).astype(np.float16)
    while values.size < count:
        step = 16 if values.size < 128 else 128
        values = np.append(values, values[-step:] + np.float16(step))
    return values[:count]


def pairs(*values_and_indices):
    return [word for value, at in values_and_indices for word in (np.float32(value).view(np.uint32), at)]


RESULTS_ON_2201 = [
    leaves_mask("gather", "Gather(a, b, U(c), 0, 74);", range(10)),
    leaves_mask("indices", "CreateVecIndex(a, 0.0F, 21);", range(5)),
    leaves_mask("one-block-of-indices", "SetVectorMask<float>(3); CreateVecIndex(a, 0.0F, 8);", range(3)),
    leaves_mask("short-extreme", "ReduceMax(a, b, c, 20);", range(20)),
    leaves_mask("extreme-with-a-tail", "ReduceMax(a, b, c, 100);", range(2)),
    leaves_mask("extreme-with-an-index", "ReduceMin(a, b, c, 192, true);", [0, 2, 4]),
    leaves_mask("extract", "Extract(a, U(b), c, 1);", []),
    Case(
        "indices-round-at-each-step",
        "CreateVecIndex(z, half(0.3F), 1100);",
        {},
        {"z": half_indices(0.3, 1100)},
    ),
    Case(
        "levels-of-an-extreme",
        "ReduceMax(Scratch<float>(8), x, z.ReinterpretCast<float>(), 128, true);",
        {"x": X},
        {"z": np.array([*pairs((63, 63), (127, 63)), 0, 0, 0, 0, *pairs((127, 2)), 0], np.uint32)},
    ),
    Case(
        "address-lists-are-packed",
        """auto to = Scratch<uint64_t>(16); for (int i = 0; i < 16; ++i) to.SetValue(i, 4096 + 32 * i);
        TransDataTo5HD<half>(to, from, {});""",
        {"from": np.arange(16, dtype=np.uint64) * 32},
        {
            "from": np.append(
                np.arange(16, dtype=np.uint16).view(np.uint64), np.arange(4, 16, dtype=np.uint64) * 32
            )
        },
    ),
    Case(
        "AddDeqRelu-overwrites-its-sources",
        "SetDeqScale(half(0.5F)); AddDeqRelu(z, x, y, 8);",
        {"x": np.full(8, 2, np.int32), "y": np.full(8, 4, np.int32)},
        {
            "z": np.full(8, 3, np.float16),
            "x": np.full(8, 3, np.float32).view(np.int32),
            "y": np.append(np.full(8, 3, np.float16).view(np.int32), np.full(4, 4, np.int32)),
        },
    ),
]
RESULTS_ON_3510 = [
    Case(
        "limits-of-bfloat",
        "NumericLimits<bfloat16_t>::Max(z, 1);",
        expected={"z": np.array([ml_dtypes.finfo(bfloat16).max], bfloat16)},
    ),
    Case(
        "compare-obeys-the-mask",
        "Compare(z, x, x, CMPMODE::EQ, 5, 2, {1, 1, 1, 8, 8, 8});",
        {"x": X, "z": np.full(16, 255, np.uint8)},
        {"z": bits(np.arange(128) % 64 < 5)},
    ),
    Case(
        "idle-blocks-are-filled",
        "BlockReduceMax(z, x, 1, 16, 1, 1, 8);",
        {"x": X},
        {"z": np.array([7, 15, *[-np.inf] * 6], np.float32)},
    ),
    Case(
        "a-count-always-counts",
        "Adds<float, false>(z, x, 1.0F, 3);",
        {"x": X},
        {"z": np.where(X < 3, X + 1, 0)},
    ),
]
# These are reported, and leave z as it was.
ISSUE_NOTHING = [
    Case(name, code, {"x": X, "z": -X}, {"z": -X})
    for name, code in {
        "cast": "Cast(z, H(x), RoundMode::CAST_RINT, 64);",
        "gather": "Gather(z, x, U(Zeros(16384)), 0, 16384);",
        "transpose": "Transpose(As<uint16_t>(z), As<uint16_t>(x), B(x), {});",
    }.items()
]


def misuses(rows):
    twin = {"twin": np.zeros(1, np.int32)}
    return {name: Case(name, f"ZEROS; {code}", twin, staged=False) for name, (_, _, code) in rows.items()}


ROWS = {"dav-2201": ON_2201, "dav-3510": ON_3510}
RESULTS = {"dav-2201": RESULTS_ON_2201, "dav-3510": RESULTS_ON_3510}
MISUSES = {arch: misuses(rows) for arch, rows in ROWS.items()}
TABLES = {
    arch: Table([*MISUSES[arch].values(), *RESULTS[arch], *others], PRELUDE, (f"--npu-arch={arch}",))
    for arch, others in {"dav-2201": ISSUE_NOTHING, "dav-3510": []}.items()
}


@pytest.mark.parametrize(("arch", "name"), [(arch, name) for arch, rows in ROWS.items() for name in rows])
def test_a_broken_limit_is_named_and_its_twin_is_clean(arch, name):
    def findings(twin):
        case = MISUSES[arch][name]
        case.given["twin"][0] = twin
        return TABLES[arch].run(case, OPSBUILD_EMU_CHECK="1").findings

    rule, text, _ = ROWS[arch][name]
    found = findings(twin=False)
    assert any(finding["id"] == rule and text in finding["message"] for finding in found), found
    assert not findings(twin=True)


@pytest.mark.parametrize(
    ("arch", "case"),
    [pytest.param(arch, case, id=case.name) for arch, cases in RESULTS.items() for case in cases],
)
def test_follows_the_device(arch, case):
    TABLES[arch].check(case, OPSBUILD_EMU_CHECK="1")


@pytest.mark.parametrize("case", ISSUE_NOTHING, ids=lambda case: case.name)
def test_what_issues_no_instruction_computes_nothing(case):
    run = TABLES["dav-2201"].run(case)
    assert run.findings
    np.testing.assert_array_equal(run.arrays["z"], case.expected["z"])


# Each call is refused with this text, though it never runs. t<T> is a tensor.
REFUSED = {
    "dav-2201": {
        "Add(t<int8_t>, t<int8_t>, t<int8_t>, 8)": "Add does not take",
        "Muls(t<bfloat16_t>, t<bfloat16_t>, bfloat16_t(), 8, 1, {})": "Muls does not take",
        "Duplicate(t<uint8_t>, 0, 8)": "Duplicate does not take",
        "Or(t<int32_t>, t<int32_t>, t<int32_t>, 8, 1, {})": "Or takes this element type only with a count",
        "MulAddDst(t<half>, t<float>, t<float>, 8)": "MulAddDst does not take",
        "CreateVecIndex(t<uint32_t>, 0, 8)": "CreateVecIndex does not take",
        "GatherMask(t<float>, t<float>, t<uint8_t>, false, 0, {}, kept)": "a pattern of this element type",
        "Transpose(t<bfloat16_t>, t<bfloat16_t>, t<uint8_t>, {})": "Transpose with TransposeParamsExt",
        "LocalTensor<bfloat16_t> list[16]; TransDataTo5HD(list, list, {})": "TransDataTo5HD does not take",
        "NumericLimits<int64_t>::Max()": "NumericLimits does not take",
        "SetCtrlSpr<6, 8>(0)": "only bit 48",
        "Cast(1)": "not an integer",
    },
    "dav-3510": {
        "Exp(t<int32_t>, t<int32_t>, 8)": "Exp does not take",
        "Add(t<int64_t>, t<int64_t>, t<int64_t>, 8, 1, {})": "Add takes this element type only with a count",
        "Gather(t<int8_t>, t<int8_t>, t<uint32_t>, 0, 8, 1, 8)": "Gather takes this element type only with a",
        "Axpy(t<half>, t<float>, 1.0F, 8)": "Axpy does not take",
        "Compares(t<int8_t>, t<float>, 0.0F, CMPMODE::EQ, 64)": "tensor of bits",
        "GatherMask(t<float>, t<float>, t<uint16_t>, false, 0, {}, kept)": "as wide as",
        "BlockReduceSum(t<int32_t>, t<int32_t>, 1, 8, 1, 1, 8)": "this reduction does not take",
    },
}


@pytest.mark.parametrize("arch", REFUSED)
def test_what_cann_refuses_does_not_compile(arch):
    calls = "\n".join(f"if (false) {{ {call}; }}" for call in REFUSED[arch])
    Path("k.asc").write_text(
        '#include "kernel_operator.h"\nusing namespace AscendC;\ntemplate <typename T> LocalTensor<T> t;\n'
        f"__aicore__ void Use(uint64_t kept) {{\n{calls}\n}}\n"
    )
    stderr = shell("bisheng", "-c", "k.asc", f"--npu-arch={arch}", status=1).stderr
    errors = "\n".join(re.findall(r"error: .*", stderr))
    assert [text for text in REFUSED[arch].values() if text not in errors] == []
