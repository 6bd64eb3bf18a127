"""dav-3510's floats of 8 and 4 bits, its complex numbers and its control register."""

import ml_dtypes
import numpy as np
from support.kernels import Case, Table

CODES = np.arange(256, dtype=np.uint8)
REALS = np.concatenate(
    [
        np.array([np.inf, -np.inf, -0.0, 448, 464, 465, 57344, 61440, 2**-10, 3 * 2**-10, 2**-17, 0.25, 2.5]),
        np.random.default_rng(1).normal(0, 1, 243) * 4.0 ** np.arange(-9, 9).repeat(14)[:243],
    ]
).astype(np.float32)


def scalar_cases():
    for name, dtype in {"fp8_e4m3fn_t": ml_dtypes.float8_e4m3fn, "fp8_e5m2_t": ml_dtypes.float8_e5m2}.items():
        code = f"""for (int i = 0; i < 256; ++i) {{
            wide(i) = codes.ReinterpretCast<{name}>().GetValue(i); rounded(i) = {name}(x.GetValue(i)); }}"""
        expected = {"wide": CODES.view(dtype), "rounded": REALS.astype(dtype)}
        expected = {key: values.astype(np.float32) for key, values in expected.items()}
        yield Case(name, code, {"codes": CODES, "x": REALS}, expected)
    code = "for (int i = 0; i < 256; ++i) z(i) = codes.ReinterpretCast<fp8_e8m0_t>().GetValue(i);"
    yield Case("e8m0", code, {"codes": CODES}, {"z": CODES.view(ml_dtypes.float8_e8m0fnu).astype(np.float32)})
    code = """for (int i = 0; i < 256; ++i) {
        z(i) = fp4x2_e2m1_t(x.GetValue(i)); w(i) = fp4x2_e1m2_t(x.GetValue(i)); }"""
    z = REALS.clip(-6, 6).astype(ml_dtypes.float4_e2m1fn).astype(np.float32)
    yield Case("fp4", code, {"x": REALS}, {"z": z, "w": np.rint(REALS.clip(-1.75, 1.75) * 4) / 4})
    # From the table of hifloat8_t's fields, and its special values.
    known = {
        0: 0,
        1: 2**-22,
        7: 2**-16,
        8: 1,
        0x17: 3.75,
        0x18: 0.5,
        0x2E: 14,
        0xAE: -14,
        0x40: 16,
        0x5F: 1.75 * 2**-7,
    }
    known |= {0x60: 256, 0x6E: 2**15, 0x6F: np.inf, 0xEF: -np.inf, 0x7E: 2**-15, 0x80: np.nan}
    code = """for (int i = 0; i < 16; ++i) z(i) = codes.ReinterpretCast<hifloat8_t>().GetValue(i);
        for (int i = 0; i < 256; ++i) again(i) = hifloat8_t(float(hifloat8_t::FromBits(i))).bits;
        for (int i = 0; i < 6; ++i) away(i) = hifloat8_t(ties.GetValue(i));"""
    given = {"codes": np.uint8(list(known)), "ties": np.float32([1.0625, -18, 320, 2**-23, 2**-24, 40960])}
    away = np.float32([1.125, -20, 384, 2**-22, 0, np.inf])
    yield Case("hif8", code, given, {"z": np.float32(list(known.values())), "again": CODES, "away": away})
    code = """const complex64 a(1, 2), b = 4; const complex32 c(3);
        auto out = z.ReinterpretCast<complex64>(); out.SetValue(0, a); out.SetValue(1, b);
        z(4) = c.real; z(5) = c.imag; z(6) = a == out.GetValue(0); z(7) = a == b;"""
    yield Case("complex", code, {}, {"z": np.float32([1, 2, 4, 0, 3, 0, 1, 0])})


def control_cases():
    code = """z(0) = GetCtrlSpr<60, 60>(); SetCtrlSpr<60, 60>(0); z(1) = GetCtrlSpr<60, 60>();
        ResetCtrlSpr<60, 60>(); z(2) = GetCtrlSpr<60, 60>();
        SetAtomicMax<half>(); z(3) = GetCtrlSpr<6, 8>(); z(4) = GetCtrlSpr<9, 10>();
        ResetCtrlSpr<6, 10>(); z(5) = GetCtrlSpr<6, 10>();
        SetCtrlSpr<59, 59>(1); InitSocState(); z(6) = GetCtrlSpr<59, 59>();"""
    yield Case("bits", code, {}, {"z": np.int64([1, 0, 1, 2, 1, 0, 0])})
    x = np.float32([1, 5, -3, 7] * 2)
    code = """SetCtrlSpr<9, 10>(2); SetCtrlSpr<6, 8>(1); DataCopy(zGm, x, 8); SetCtrlSpr<6, 8>(0);
        PipeBarrier<PIPE_ALL>(); DataCopy(z, zGm, 8);"""
    yield Case("atomic-bits", code, {"x": x, "z": np.full(8, 2, np.float32)}, {"z": np.minimum(x, 2)})
    h = np.float16([257, -1, np.inf, np.nan, 3])
    code = (
        """Cast(z, h, RoundMode::CAST_RINT, 5); SetCtrlSpr<59, 59>(1); Cast(w, h, RoundMode::CAST_RINT, 5);"""
    )
    yield Case(
        "casts-wrap", code, {"h": h}, {"z": np.uint8([255, 0, 255, 0, 3]), "w": np.uint8([1, 255, 255, 0, 3])}
    )


TABLE = Table([*scalar_cases(), *control_cases()], flags=("--npu-arch=dav-3510",))


@TABLE.each
def test_small_types(case):
    TABLE.check(case)
