"""Element-wise instructions, in each way of saying which elements."""

import numpy as np
from support.kernels import Case, Table, bfloat16, type_name

COUNT = 301
FLOATS = (np.float16, np.float32)
NUMBERS = (*FLOATS, np.int16, np.int32)
WORDS = (np.int16, np.uint16, np.int32, np.uint32)
random = np.random.default_rng(2)


def sample(dtype, count=COUNT):
    if np.dtype(dtype).kind in "iu":
        limits = np.iinfo(dtype)
        values = random.integers(limits.min, limits.max, count, dtype, endpoint=True)
        values[:3] = limits.min, limits.max, 0
        return values
    values = random.normal(0, 4, count)
    values[random.choice(count, 6, replace=False)] = np.nan, np.inf, -np.inf, 0.0, 6e-8, 65504
    return values.astype(dtype)


def reference(function, *arrays):
    with np.errstate(all="ignore"):
        wide = [array.astype(np.float64) if array.dtype.kind == "f" else array for array in arrays]
        return function(*wide).astype(arrays[0].dtype)


def unary_cases():
    for name, function, dtypes, inexact in [
        ("Abs", np.abs, FLOATS, False),
        ("Exp", np.exp, FLOATS, True),
        ("Ln", np.log, FLOATS, True),
        ("Sqrt", np.sqrt, FLOATS, False),
        ("Rsqrt", lambda x: 1 / np.sqrt(x), FLOATS, True),
        ("Reciprocal", np.reciprocal, FLOATS, False),
        ("Relu", lambda x: np.maximum(x, 0), (*FLOATS, np.int32), False),
        ("Not", np.invert, (np.int16, np.uint16), False),
    ]:
        for dtype in dtypes:
            x = sample(dtype)
            rtol = 2 * float(np.finfo(dtype).eps) if inexact else 0
            rtol = 2**-7 if name in ("Rsqrt", "Reciprocal") else rtol  # These are estimates.
            code = f"{name}(z, x, {COUNT});"
            yield Case(f"{name}-{type_name(dtype)}", code, {"x": x}, {"z": reference(function, x)}, rtol)


def binary_cases():
    for name, symbol, function, dtypes in [
        ("Add", "+", np.add, NUMBERS),
        ("Sub", "-", np.subtract, NUMBERS),
        ("Mul", "*", np.multiply, NUMBERS),
        ("Div", "/", np.divide, FLOATS),
        ("Max", "", np.maximum, NUMBERS),
        ("Min", "", np.minimum, NUMBERS),
        ("And", "&", np.bitwise_and, (np.int16, np.uint16)),
        ("Or", "|", np.bitwise_or, (np.int16, np.uint16)),
    ]:
        for dtype in dtypes:
            given = {"x": sample(dtype), "y": sample(dtype)}
            z = reference(function, *given.values())
            code = f"{name}(z, x, y, {COUNT});" + f" w = x {symbol} y;" * bool(symbol)
            yield Case(f"{name}-{type_name(dtype)}", code, given, {"z": z, "w": z} if symbol else {"z": z})


def scalar_cases():
    for name, function, dtypes in [
        ("Adds", lambda x: x + 3, NUMBERS),
        ("Muls", lambda x: x * 3, NUMBERS),
        ("Maxs", lambda x: np.maximum(x, 3), NUMBERS),
        ("Mins", lambda x: np.minimum(x, 3), NUMBERS),
        ("LeakyRelu", lambda x: np.where(x >= 0, x, 3 * x), FLOATS),
        ("ShiftLeft", lambda x: x << 3, WORDS),
        ("ShiftRight", lambda x: x >> 3, WORDS),
    ]:
        for dtype in dtypes:
            x, kind = sample(dtype, 1100), type_name(dtype)
            code = f"{name}(z, x, {kind}(3), 1100);"
            yield Case(f"{name}-{kind}", code, {"x": x}, {"z": reference(function, x)})
    for dtype in (*FLOATS, *WORDS, bfloat16):
        code = f"Duplicate(z, {type_name(dtype)}(7), 37);"
        yield Case(f"Duplicate-{type_name(dtype)}", code, {}, {"z": np.array([7] * 37 + [0] * 9, dtype)})
    for to, source in [(np.float16, np.float16), (np.float32, np.float32), (np.float32, np.float16)]:
        x, z = sample(source), sample(to)
        total = reference(np.add, z, reference(lambda x: x * 0.375, x.astype(to)))
        name = f"Axpy-{type_name(to)}-{type_name(source)}"
        yield Case(name, f"Axpy(z, x, {type_name(source)}(0.375), {COUNT});", {"x": x, "z": z}, {"z": total})


def lanes(mask, repeats, block_stride=1, repeat_stride=8):
    """The float elements that a call touches, as the documentation's diagrams lay them out."""
    return [
        (repeat * repeat_stride + lane // 8 * block_stride) * 8 + lane % 8
        for repeat in range(repeats)
        for lane in mask
    ]


def walk_cases():
    x, y = np.arange(1024, dtype=np.float32), np.arange(1024, dtype=np.float32) * 1000

    def adding(name, code, to, left, right):
        z = np.zeros_like(x)
        z[to] = x[left] + y[right]
        return Case(name, code, {"x": x, "y": y}, {"z": z})

    first = lanes(range(20), 3)
    yield adding("mask-count", "Add(z, x, y, 20, 3, {1, 1, 1, 8, 8, 8});", first, first, first)
    bits = lanes([0, 2, 9, 10, 63], 2)
    code = "uint64_t mask[2] = {0x8000000000000605, 0}; Add(z, x, y, mask, 2, BinaryRepeatParams());"
    yield adding("mask-bits", code, bits, bits, bits)
    strided = lanes(range(50), 3, 2, 17), lanes(range(50), 3, 3, 1), lanes(range(50), 3, 0, 2)
    yield adding("strides", "Add(z, x, y, 50, 3, {2, 3, 0, 17, 1, 2});", *strided)
    code = "SetVectorMask<float>(20); Add<float, false>(z, x, y, MASK_PLACEHOLDER, 3, {1, 1, 1, 8, 8, 8});"
    yield adding("mask-register", code + " ResetMask();", first, first, first)
    counted = lanes(range(64), 3, 1, 10)[:150], list(range(150)), list(range(150))
    code = """SetMaskCount(); SetVectorMask<float, MaskMode::COUNTER>(150);
        Add<float, false>(z, x, y, MASK_PLACEHOLDER, 1, {1, 1, 1, 10, 8, 8}); SetMaskNorm(); ResetMask();"""
    yield adding("counter-mode", code, *counted)
    yield adding("nothing", "Add(z, x, y, 0); Add(z, x, y, 64, 0, {1, 1, 1, 8, 8, 8});", [], [], [])
    code = "Add(x, y, x, 64, 3, {1, 1, 1, 0, 8, 0});"
    yield Case("accumulates", code, {"x": x[:64], "y": y}, {"x": x[:64] + y[:192].reshape(3, 64).sum(0)})
    halves = np.zeros(256, np.float16)
    halves[[0, 64, 127, 128, 192, 255]] = 2
    code = "uint64_t mask[2] = {1, 0x8000000000000001}; Duplicate(z, half(2), mask, 2, 1, 8);"
    yield Case("high-mask-word", code, {}, {"z": halves})
    odd = np.array([17, -17, 16, 15, -1, 2, 0, -16], np.int32)
    code = "ShiftRight(z, x, 5, 8, 1, {1, 1, 8, 8}, true);"
    yield Case("ShiftRight-rounding", code, {"x": odd}, {"z": (odd + 16) >> 5})
    zeros = np.array([0.0, -0.0], np.float32)
    expected = {"z": np.abs(zeros), "w": -np.abs(zeros)}
    yield Case("signed-zeros", "Max(z, x, y, 2); Min(w, x, y, 2);", {"x": zeros, "y": -zeros}, expected)


TABLE = Table([*unary_cases(), *binary_cases(), *scalar_cases(), *walk_cases()])


@TABLE.each
def test_agrees_with_numpy(case):
    TABLE.check(case)
