"""APIs of both chips on the element types that only dav-3510 takes, and its system APIs."""

import ml_dtypes
import numpy as np
import pytest
from support.kernels import Case, Table, type_name

random = np.random.default_rng(4)
CODES = random.integers(0, 256, 256).astype(np.uint8)


def drawn(dtype, count):
    return random.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, count, dtype)


def reduction_cases():
    for dtype in (np.int16, np.uint32, np.int64, np.uint64):
        x = drawn(dtype, 300)
        code = "ReduceMax(a, x, x, 300, true); ReduceMin(b, x, x, 300);"
        expected = {"a": np.array([x.max(), x.argmax()], dtype), "b": x.min(keepdims=True)}
        if x.itemsize == 8:
            code += "ReduceSum(c, x, Scratch<decltype(x)::PrimType>(32), 300);"
            expected["c"] = x.sum(keepdims=True)
        yield Case(f"whole-{type_name(dtype)}", code, {"x": x}, expected)
    for dtype, total in ((np.int16, np.int32), (np.uint16, np.uint32), (np.int32, np.int32)):
        x = drawn(dtype, (2, 256 // np.dtype(dtype).itemsize))
        rows = x[:, :50]
        code = (
            """ReduceRepeat<ReduceType::SUM>(a, x, 50, 2, 1, 1, 8); WholeReduceMin(b, x, 50, 2, 1, 1, 8);"""
        )
        extremes = np.stack([rows.min(1), rows.argmin(1).astype(dtype)], 1)
        yield Case(f"repeats-{type_name(dtype)}", code, {"x": x}, {"a": rows.sum(1, total), "b": extremes})


def moving_cases():
    x, order = drawn(np.int64, 64), random.permutation(64)
    code = """Gather(a, x, at, 0, 64); Scatter(b, x, at, 0, 64); Brcb(c, x, 1, {1, 8});
        CreateVecIndex(d, int64_t(1) << 60, 64); Axpy(e, x, int64_t(3), 64);"""
    expected = {"a": x[order], "b": x[np.argsort(order)], "c": x[:8].repeat(4), "d": 2**60 + np.arange(64)}
    yield Case("64-bits", code, {"x": x, "at": (8 * order).astype(np.uint32)}, {**expected, "e": 3 * x})
    for name in ("fp8_e5m2_t", "fp4x2_e2m1_t"):
        code = f"""const auto As = [](auto tensor) {{ return tensor.template ReinterpretCast<{name}>(); }};
            Copy(As(a), As(x), 256, 1, {{1, 1, 8, 8}}); Copy(As(b), As(x), 256);
            const auto work = Scratch<uint8_t>(8192);
            Transpose(As(c), As(x), work, {{1, 4, 8, 8, TransposeType::TRANSPOSE_NCHW2NHWC}});
            DataCopy(As(d), Retyped<{name}>(xGm), 64);"""
        d = np.where(np.arange(256) < (32 if "fp4" in name else 64), CODES, 0)
        yield Case(name, code, {"x": CODES}, {"a": CODES, "b": CODES, "c": CODES.reshape(4, 64).T, "d": d})
    whole = np.arange(-40, 40, dtype=np.int32)
    yield Case(
        "scale-of-one", "Cast(z, x, RoundMode::CAST_NONE, 80);", {"x": whole}, {"z": np.float16(whole)}
    )
    code = "z(0) = Cast(fp8_e4m3fn_t::FromBits(0x44)); z(1) = Cast(fp4x2_e2m1_t::FromBits(0x1f));"
    yield Case("scalar-casts", code, {}, {"z": np.float32([3, -6])})


def system_cases():
    code = """SetScalarCacheMode<CacheRwMode::WRITE, CacheMode::CACHE_MODE_DISABLE>();
        z(0) = int(GetScalarCacheMode<CacheRwMode::WRITE>());
        z(1) = int(GetScalarCacheMode<CacheRwMode::READ>());
        z(2) = GetCtrlSpr<20, 23>(); MarkStamp<PIPE_V, 1>(); asc_mark_stamp(2); z(3) = GetUBSizeInBytes();
        z(4) = ASC_UB_SIZE; z(5) = ASC_BT_SIZE;"""
    yield Case("settings", code, {}, {"z": np.int32([0, 1, 4, 248 << 10, 248 << 10, 4 << 10])})
    code = """z(0) = GetVecLen(); z(1) = get_repeat_ceiling(65, 64); z(2) = int(GetSaturationStrategy());
        SetSaturationStrategy<OverrideStrategy::USE_API>(); z(3) = GetCtrlSpr<60, 60>();
        z(4) = GetSaturationStrategy() == OverrideStrategy::USE_API;
        SetSaturationStrategy<OverrideStrategy::USE_GLOBAL>();"""
    yield Case("strategy", code, {}, {"z": np.int32([256, 2, 1, 0, 1])})
    code = """auto* shared = static_cast<__ssbuf__ int32_t*>(GetSsbufBaseAddr());
        if ASCEND_IS_AIC {
            shared[760] = 40 + GetBlockIdx();
            CrossCoreSetFlag<4, PIPE_S>(1); CrossCoreSetFlag<4, PIPE_S>(17); return;
        }
        CrossCoreWaitFlag<4, PIPE_S>(1); WriteGmByPassDCache(zGm.GetPhyAddr(GetBlockIdx()), shared[760]);"""
    z = np.int32([40, 40, 41, 41])
    yield Case("ssbuffer", code, {}, {"z": z}, blocks=2, cores="__mix__(1, 2)", staged=False)
    code = """auto* shared = static_cast<volatile __ssbuf__ uint32_t*>(GetSsbufBaseAddr());
        if (GetSubBlockIdx() == 1) return;
        if ASCEND_IS_AIC { shared[0] = shared[1] = 0; CrossCoreSetFlag<4, PIPE_S>(1); }
        else CrossCoreWaitFlag<4, PIPE_S>(1);
        for (uint32_t turn = 1; turn <= 100; ++turn) {
            if ASCEND_IS_AIV {
                shared[2] = turn * turn; shared[0] = turn;
                while (shared[1] != turn) {}
                continue;
            }
            while (shared[0] != turn) {}
            WriteGmByPassDCache(zGm.GetPhyAddr(turn - 1), uint32_t{shared[2]});
            shared[1] = turn;
        }"""
    z = np.arange(1, 101, dtype=np.uint32) ** 2
    yield Case("polled-ssbuffer", code, {}, {"z": z}, cores="__mix__(1, 2)", staged=False)


DUMP = Case(
    "dump",
    """DumpTensor(x.ReinterpretCast<fp8_e4m3fn_t>(), 1, 2); DumpTensor(x.ReinterpretCast<hifloat8_t>(), 2, 1);
    DumpTensor(x.ReinterpretCast<fp8_e8m0_t>(), 3, 1); AscendC::printf("<%f>", fp8_e5m2_t(-1.5F));""",
    {"x": np.append(np.uint8(0x2E), np.array([-2.5], ml_dtypes.float8_e4m3fn).view(np.uint8))},
)
PAST_SSBUFFER = Case("past-ssbuffer", "static_cast<volatile int*>(GetSsbufBaseAddr())[256] = 1;")
VALUES = Table([*reduction_cases(), *moving_cases(), *system_cases()])
TABLE = Table([*VALUES.cases, DUMP, PAST_SSBUFFER], flags=("--npu-arch=dav-3510",))


@VALUES.each
def test_wider_types(case):
    TABLE.check(case)


def test_small_floats_are_printed_by_value():
    run = TABLE.run(DUMP)
    assert not run.findings, run.stderr
    for text in (
        "=float8_e4m3fn,",
        "0.437500, -2.500000",
        "=hifloat8,",
        "[14.000000]",
        "=float8_e8m0,",
        "<-1.500000>",
    ):
        assert text in run.stdout


@pytest.mark.parametrize("checks", "01")
def test_a_core_alone_has_one_kilobyte_of_ssbuffer(checks):
    run = TABLE.run(PAST_SSBUFFER, OPSBUILD_EMU_CHECK=checks)
    assert run.faulted and [finding["rule"] for finding in run.findings] == ["local-capacity"]


def test_cores_poll_the_ssbuffer_without_the_checker_too():
    TABLE.check(next(case for case in TABLE.cases if case.name == "polled-ssbuffer"), OPSBUILD_EMU_CHECK="0")
