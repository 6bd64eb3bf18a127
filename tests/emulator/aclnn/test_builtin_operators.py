"""The built-in l0op operators, against NumPy."""

import json
from dataclasses import dataclass
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
from support.programs import build, shell, toolkit_home

DTYPES = {
    0: np.float32, 1: np.float16, 2: np.int8, 3: np.int32, 4: np.uint8, 6: np.int16, 7: np.uint16,
    8: np.uint32, 9: np.int64, 10: np.uint64, 11: np.float64, 12: np.bool_, 16: np.complex64,
    17: np.complex128, 27: ml_dtypes.bfloat16, 35: ml_dtypes.float8_e5m2, 36: ml_dtypes.float8_e4m3fn,
    37: ml_dtypes.float8_e8m0fnu,
}  # fmt: skip
NUMBERS = {np.dtype(dtype): number for number, dtype in DTYPES.items()}
NCHW, NHWC, ND, NC1HWC0, FRACTAL_Z, HWCN, NDHWC, FRACTAL_NZ, NCDHW, NDC1HWC0, FRACTAL_Z_3D = (
    0, 1, 2, 3, 4, 16, 27, 29, 30, 32, 33,
)  # fmt: skip
RANDOM = np.random.default_rng(7)


@dataclass(frozen=True)
class Given:
    """A tensor with more than an array says. `storage` and `strides` override the array's own."""

    array: np.ndarray
    format: int = ND
    on_host: bool = False
    storage: tuple[int, ...] = ()
    strides: tuple[int, ...] = ()


def floats(*shape, dtype=np.float32):
    return RANDOM.uniform(-4, 4, shape).astype(dtype)


def integers(*shape, dtype=np.int32):
    return RANDOM.integers(-50, 50, shape).astype(dtype)


def counted(values) -> list:
    return [len(values), *values]


def encode(name: str, *arguments) -> str:
    tensors = [a if isinstance(a, Given) else Given(a) for a in arguments if not isinstance(a, list)]
    lists = [a for a in arguments if isinstance(a, list)]
    words = [name, len(tensors)]
    for given in tensors:
        view = given.array
        storage = view if view.base is None else view.base
        words += [NUMBERS[view.dtype], given.format, int(given.on_host)]
        words += [*counted(given.storage or storage.shape), *counted(view.shape)]
        words += counted(given.strides or [stride // view.itemsize for stride in view.strides])
        words += [(view.ctypes.data - storage.ctypes.data) // view.itemsize, *counted(storage.tobytes())]
    words += [len(lists), *(word for values in lists for word in counted(values))]
    return " ".join(map(str, words)) + "\n"


def run(folder: Path, calls, status=0):
    home = toolkit_home()
    flags = (
        f"-I{home}/include/aclnn",
        f"-I{home}/pkg_inc",
        "-D_GLIBCXX_USE_CXX11_ABI=0",
        "-lopapi",
        "-lascendcl",
    )
    driver = build(Path(__file__).parent / "fixtures/l0op_driver.cpp", *flags)
    (folder / "calls").write_text("".join(encode(*call) for call in calls))
    return shell(
        driver, folder / "calls", env={"OPSBUILD_EMU_JOURNAL": str(folder / "journal")}, status=status
    )


def blocked(array, axis, block):
    """Pads the axis to whole blocks, and splits it in two."""
    padding = [(0, -size % block if index == axis else 0) for index, size in enumerate(array.shape)]
    return np.pad(array, padding).reshape(*array.shape[:axis], -1, block, *array.shape[axis + 1 :])


def written(storage, select, values):
    result = storage.copy()
    select(result)[...] = values
    return result


def movement_cases():
    x, image, volume = floats(3, 4, 5), floats(2, 19, 3, 2), floats(2, 9, 2, 3, 2, dtype=np.float16)
    views = {
        "whole": x,
        "rows": x[1:],
        "permuted": x.transpose(2, 0, 1),
        "stepped": x[::2, 1:, ::-2],
        "repeated": np.broadcast_to(x[1, :, :1], (2, 4, 3)),
    }
    for name, view in views.items():
        yield f"Contiguous-{name}", ("Contiguous", view), view
    for name, select in {"stepped": lambda a: a[::2, :, ::-2], "rows": lambda a: a[1:2]}.items():
        values = floats(*select(x).shape)
        yield f"ViewCopy-{name}", ("ViewCopy", values, select(x)), written(x, select, values)
        yield f"ViewCopy-result-{name}", ("NegIntoView", values, select(x)), written(x, select, -values)
    yield "memory-order", ("NegInMemoryOrder", x.T, floats(3, 4, 5).T), -x
    yield "Reshape", ("Reshape", x, [-1, 6]), x.reshape(-1, 6)
    ones = floats(1, 3, 1, 2)
    yield "Squeeze-all", ("SqueezeNd", ones, []), ones.squeeze()
    yield "Squeeze-some", ("SqueezeNd", ones, [-2, 1]), ones.squeeze(2)
    yield "Unsqueeze", ("UnsqueezeNd", x, [-1, 1]), np.expand_dims(x, (-1, 1))
    yield "Transpose", ("Transpose", x, [2, 0, -2]), x.transpose(2, 0, 1)
    yield "Transpose-empty", ("Transpose", floats(0, 3), [1, 0]), floats(3, 0)
    yield "Slice", ("Slice", x, [1, 0, 2], [2, -1, 1]), x[1:3, :, 2:3]
    yield (
        "StridedSlice",
        ("StridedSlice", x, [0, -1, 1], [9, 0, 0], [2, -2, 1], [0, 4, 0]),
        x[0:9:2, -1:0:-2, 1:],
    )
    yield "StridedSlice-shrink", ("StridedSlice", x, [-1, 0], [0, -9], [1, -1], [2, 0, 1]), x[-1, :-9:-1]
    yield "BroadcastTo", ("BroadcastTo", ones, [2, 4, 3, 5, 2]), np.broadcast_to(ones, (2, 4, 3, 5, 2))
    yield "Expand", ("Expand", ones, [2, -1, 4, -1]), np.broadcast_to(ones, (2, 3, 4, 2))
    yield "Tile", ("Tile", x, [2, 1, 3, 2]), np.tile(x, (2, 1, 3, 2))
    yield "Fill", ("Fill", Given(np.array(-3, np.int64), on_host=True), [2, 3]), np.full((2, 3), -3)
    yield "ZerosLike", ("ZerosLike", x), np.zeros_like(x)
    yield "OnesLike", ("OnesLike", volume), np.ones_like(volume)
    other = floats(3, 2, 5)
    yield "ConcatD", ("ConcatD", x, other, x, [-2]), np.concatenate([x, other, x], -2)
    yield "Pack", ("Pack", x, -x, [-1]), np.stack([x, -x], -1)
    yield "SplitV", ("SplitV", x, [1, -1, 2], [2, 1]), x[:, :, 1:3]
    paddings = np.array([[1, 0], [0, 2], [3, 1]], np.int32)
    yield "Pad", ("Pad", x, Given(paddings, on_host=True)), np.pad(x, paddings)
    cut = np.pad(x[:, 1:, :-2], [(1, 0), (0, 2), (0, 0)], constant_values=9)
    yield "PadV3", ("PadV3", x, np.array([9], np.float32), [1, -1, 0, 0, 2, -2], [0]), cut
    for name in ("CopyToNpu", "CopyToNpuSync"):
        yield name, (name, Given(x, on_host=True)), x

    nchw, last = Given(image, NCHW), image.transpose(0, 2, 3, 1).copy()
    yield "NC1HWC0", ("TransData", nchw, [NC1HWC0]), blocked(image, 1, 8).transpose(0, 1, 3, 4, 2)
    wide = blocked(image, 1, 16).transpose(0, 1, 3, 4, 2)
    yield "NC1HWC0-special", ("TransDataSpecial", Given(last, NHWC), [NC1HWC0]), wide
    deep = blocked(volume, 1, 16).transpose(0, 3, 1, 4, 5, 2)
    yield "NDC1HWC0", ("TransData", Given(volume, NCDHW), [NDC1HWC0]), deep
    weights = blocked(blocked(image, 1, 8), 0, 16).transpose(2, 4, 5, 0, 1, 3).reshape(-1, 1, 16, 8)
    yield "FRACTAL_Z", ("TransData", nchw, [FRACTAL_Z]), weights
    weights = blocked(blocked(volume, 1, 16), 0, 16).transpose(4, 2, 5, 6, 0, 1, 3).reshape(-1, 1, 16, 16)
    yield "FRACTAL_Z_3D", ("TransData", Given(volume, NCDHW), [FRACTAL_Z_3D]), weights
    matrices = floats(2, 17, 35, dtype=np.float16)
    fractals = blocked(blocked(matrices, 2, 16), 1, 16).transpose(0, 3, 1, 2, 4)
    yield "FRACTAL_NZ", ("TransData", matrices, [FRACTAL_NZ]), fractals
    yield "from-FRACTAL_NZ", ("ThereAndBack", matrices, [FRACTAL_NZ, ND]), matrices
    yield "from-NC1HWC0", ("ThereAndBack", nchw, [NC1HWC0, NHWC]), last
    yield "from-FRACTAL_Z", ("ThereAndBack", nchw, [FRACTAL_Z, HWCN]), image.transpose(2, 3, 1, 0)
    yield "from-NC1HWC0-of-ND", ("BackFromNd", nchw, [NC1HWC0]), image
    yield "ReFormat", ("ReFormat", image, [NHWC]), image


def cast_cases():
    every_half = np.arange(0, 2**16, 7, dtype=np.uint16).view(np.float16).copy()
    yield "Cast-from-half", ("Cast", every_half, [0]), every_half.astype(np.float32)
    ties = [
        1 + 2.0**-11,
        1 + 3 * 2.0**-11,
        1 + 2.0**-8,
        1 + 3 * 2.0**-8,
        2.0**-25,
        3 * 2.0**-25,
        65519.9,
        65520,
        464,
        465,
    ]
    scaled = floats(300) * 2.0 ** RANDOM.integers(-30, 18, 300)
    wide = np.array([*ties, *scaled, 0, -0.0, np.inf, -np.inf, np.nan, 3.4e38, 1e-40], np.float32)
    for number in (1, 11, 12, 16, 27, 35, 36):
        narrow = wide.astype(DTYPES[number])
        yield f"Cast-to-{narrow.dtype}", ("Cast", wide, [number]), narrow
        yield f"Cast-{narrow.dtype}-to-complex", ("Cast", narrow, [17]), narrow.astype(np.complex128)
    # NumPy holds neither one value in half a byte nor hifloat8, so these go there and back.
    finite = wide[np.isfinite(wide)][:301]
    yield (
        "Cast-through-e2m1",
        ("CastAndBack", finite, [40]),
        finite.clip(-6, 6).astype(ml_dtypes.float4_e2m1fn).astype(np.float32),
    )
    yield "Cast-through-e1m2", ("CastAndBack", finite, [41]), np.rint(finite.clip(-1.75, 1.75) * 4) / 4
    # From the table of hifloat8's fields. Ties go away from zero.
    hif8 = {
        1.0625: 1.125,
        -18: -20,
        320: 384,
        3.75: 3.75,
        2**-23: 2**-22,
        2**-24: 0,
        2**15: 2**15,
        40960: np.inf,
    }
    yield "Cast-through-hifloat8", ("CastAndBack", np.float32([*hif8]), [34]), np.float32([*hif8.values()])
    powers = np.float32([2.0**-100, 0.5, 1, 2.0**100])
    yield "Cast-to-e8m0", ("Cast", powers, [37]), powers.astype(DTYPES[37])
    yield "Cast-from-e8m0", ("Cast", powers.astype(DTYPES[37]), [0]), powers
    x = floats(40) * 30
    yield "Cast-cuts-fractions", ("Cast", x, [3]), x.astype(np.int32)
    large = np.array([2**63 - 1, -(2**63), 2**53 + 1, -1, 300, 70000], np.int64)
    for number in (0, 2, 3, 4, 6, 7, 8, 10):
        yield (
            f"Cast-int64-to-{np.dtype(DTYPES[number])}",
            ("Cast", large, [number]),
            large.astype(DTYPES[number]),
        )


def arithmetic_cases():
    special = np.array([np.nan, np.inf, -np.inf, 0, 0.5, 1.5, -2.5, *floats(9)], np.float32)
    unary = {
        "Abs": np.abs, "Neg": np.negative, "Square": np.square, "Sqrt": np.sqrt,
        "Reciprocal": np.reciprocal, "Floor": np.floor, "Ceil": np.ceil, "Trunc": np.trunc, "Round": np.rint,
        "Sin": np.sin, "Cos": np.cos, "Tanh": np.tanh, "Exp": np.exp, "IsFinite": np.isfinite,
        "LogicalNot": np.logical_not, "Rsqrt": lambda x: 1 / np.sqrt(x),
        "Muls": lambda x: x * np.float32(2.5),
    }  # fmt: skip
    for name, function in unary.items():
        yield name, (name, special), function(special)
    yield "Sign", ("Sign", special[1:].copy()), np.sign(special[1:])
    yield "Log", ("Log", special, [-1]), np.log(2 * special + 1)
    yield "Log-base", ("Log", special, [10]), np.log10(2 * special + 1)
    binary = {
        "Add": np.add, "Sub": np.subtract, "Mul": np.multiply, "Div": np.divide, "RealDiv": np.divide,
        "Pow": np.power, "Maximum": np.maximum, "Minimum": np.minimum, "Equal": np.equal,
        "Less": np.less, "LessEqual": np.less_equal, "Greater": np.greater, "GreaterEqual": np.greater_equal,
        "LogicalAnd": np.logical_and, "LogicalOr": np.logical_or, "Axpy": lambda x, y: x + 3 * y,
        "NotEqual": np.not_equal,
    }  # fmt: skip
    column = special.reshape(-1, 1).copy()
    for name, function in binary.items():
        yield name, (name, column, special), function(column, special)
    yield "Axpy-on-AI-CPU", ("AxpyOnAicpu", special, special), special * 4
    half = floats(16, dtype=np.float16)
    yield "Add-mixed", ("Add", half, special), half + special
    a, b = integers(4, 6, dtype=np.int8), integers(6, dtype=np.int8) | 1
    whole = {"FloorDiv": np.floor_divide, "Mul": np.multiply, "BitwiseAnd": np.bitwise_and,
             "BitwiseOr": np.bitwise_or, "BitwiseXor": np.bitwise_xor}  # fmt: skip
    for name, function in whole.items():
        yield f"{name}-int8", (name, a, b), function(a, b)
    yield "SelectV2", ("SelectV2", b > 0, a, b), np.where(b > 0, a, b)
    yield "MaskedFill", ("MaskedFill", a, b > 0, np.array(5, np.int8)), np.where(b > 0, np.int8(5), a)
    low, high = np.array(-1, np.float32), np.array([2], np.float32)
    yield "ClipByValueV2", ("ClipByValueV2", special, low, high), np.clip(special, low, high)
    x = floats(3, 4, 5)
    for name, function in {
        "SumOp": np.sum,
        "Mean": np.mean,
        "Min": np.min,
        "Max": np.max,
        "Prod": np.prod,
    }.items():
        yield f"Reduce{name}", (f"Reduce{name}", x, [0, -1], [0, 1]), function(x, (0, 2))
    yield "ReduceAny", ("ReduceAny", x > 3, [1], [1]), np.any(x > 3, 1, keepdims=True)
    yield "ReduceAll", ("ReduceAll", x < 3, [1], [0]), np.all(x < 3, 1)
    yield "Reduce-no-axes", ("ReduceMax", x, [], [0, 1]), x
    yield "Reduce-all-axes", ("ReduceMax", x, [], [0, 0]), np.array(x.max())
    mean = x.mean((0, 2), keepdims=True)
    yield "Deviation", ("Deviation", x, mean, [0, -1], [1, 0, 0, 2]), x.std((0, 2), ddof=2)
    inverse = 1 / np.sqrt(x.var(keepdims=True) + np.float32(0.5))
    yield "Deviation-inverse", ("Deviation", x, np.full_like(x, x.mean()), [], [0, 1, 1, 2]), inverse
    yield "results-in-the-workspace", ("NegInWorkspace", x, floats(1024)), -x * abs(x)


def text(word: str) -> list[int]:
    return list(word.encode())


def padding_cases():
    x, counts = floats(2, 4, 5), [(0, 0), (3, 1), (2, 4)]
    flat = [count for pair in counts for count in pair]
    for mode in ("constant", "reflect", "edge", "symmetric", "circular"):
        in_numpy = mode.replace("circular", "wrap")
        yield f"PadV3-{mode}", ("PadInMode", x, text(mode), flat), np.pad(x, counts, in_numpy)
        # Each element of the gradient goes back to the place that it came from. Number 0 is the constant.
        places = np.pad(np.arange(1, x.size + 1).reshape(x.shape), counts, in_numpy)
        gradient = floats(*places.shape)
        sums = np.bincount(places.ravel(), gradient.ravel())[1:].reshape(x.shape)
        yield f"PadV3Grad-{mode}", ("PadV3Grad", gradient, text(mode), flat), sums.astype(np.float32)
    yield "MirrorPad", ("MirrorPad", x, text("REFLECT"), flat), np.pad(x, counts, "reflect")
    wrapped = np.pad(x[..., 2:], [(0, 0), (0, 0), (0, 2)], "wrap")
    yield "PadV3-circular-cut", ("PadInMode", x, text("circular"), [0, 0, 0, 0, -2, 2]), wrapped


def sampling(kind: str, old: int, new: int, corners: int, centres: int) -> np.ndarray:
    """The matrix that resizes one axis."""
    places = np.linspace(0, old - 1, new) if corners else (np.arange(new) + centres / 2) * old / new
    if kind == "Nearest":
        return np.eye(old)[np.floor(places + corners / 2).astype(int)]
    places -= centres / 2
    if kind != "Bicubic":
        return np.stack([np.interp(places, np.arange(old), unit) for unit in np.eye(old)], 1)
    neighbours = np.arange(-3, old + 3)
    distances = np.abs(places[:, None] - neighbours)
    near, far = np.polyval([1.25, -2.25, 0, 1], distances), np.polyval([-0.75, 3.75, -6, 3], distances)
    return np.select([distances <= 1, distances < 2], [near, far]) @ np.eye(old)[neighbours.clip(0, old - 1)]


def resize_cases():
    x, y = floats(2, 3, 4, 7), floats(2, 3, 8, 3)
    types = {
        "Nearest": "ResizeNearestNeighborV2",
        "Bilinear": "ResizeBilinearV2",
        "Bicubic": "ResizeBicubicV2",
    }
    for kind, name in types.items():
        for corners, centres in [(1, 0), (0, 1), (0, 0)][: 2 if kind == "Bicubic" else 3]:
            rows, columns = sampling(kind, 4, 8, corners, centres), sampling(kind, 7, 3, corners, centres)
            attrs, label = [corners] if kind == "Bicubic" else [corners, centres], f"{corners}{centres}"
            forward, back = (
                (rows @ x @ columns.T).astype(np.float32),
                (rows.T @ y @ columns).astype(np.float32),
            )
            yield f"{name}-{label}", ("Resize", x, y, text(name), [8, 3], attrs), forward
            size = [4, 7] if kind == "Nearest" else []
            yield f"{name}Grad-{label}", ("Resize", y, x, text(f"{name}Grad"), size, attrs), back
    resized = (sampling("Bilinear", 4, 8, 1, 0) @ x @ sampling("Bilinear", 7, 3, 1, 0).T).astype(np.float32)
    arguments = (text("ResizeBilinearV2"), [8, 3], [1, 0])
    yield "Resize-NC1HWC0", ("ResizeInBlocks", Given(x, NCHW), Given(y, NCHW), *arguments), resized
    last = [Given(np.moveaxis(each, 1, -1).copy(), NHWC) for each in (x, y)]
    yield "Resize-NHWC", ("Resize", *last, *arguments), np.moveaxis(resized, 1, -1)
    line, longer, matrix = floats(2, 3, 4), floats(2, 3, 9), sampling("Linear", 4, 9, 0, 1).astype(np.float32)
    yield "ResizeLinear", ("Resize", line, longer, text("ResizeLinear"), [9], [0]), line @ matrix.T
    yield "ResizeLinearGrad", ("Resize", longer, line, text("ResizeLinearGrad"), [], [0]), longer @ matrix


def indexing_cases():
    x = np.round(floats(3, 9, 2))
    x[1, 2, 0] = np.nan
    order = np.argsort(x, 1, kind="stable")
    descending = np.argsort(-np.nan_to_num(x, nan=99), 1, kind="stable")
    yield "Sort", ("Sort", x, [0, 1, 0]), np.sort(x, 1)
    yield "Sort-indices", ("Sort", x, [1, -2, 0]), order
    yield "Sort-descending", ("Sort", x, [1, 1, 1]), descending
    small = integers(20) + 50
    yield (
        "Sort-integers-as-floats",
        ("Sort", small.view(np.float32), [0, -1, 0]),
        np.sort(small).view(np.float32),
    )
    yield "Topk", ("Topk", x, [0, 1, 1, 4]), np.take_along_axis(x, descending[:, :4], 1)
    yield "Topk-smallest", ("Topk", x, [1, 1, 0, 2]), order[:, :2]
    x, picks = integers(3, 5, 2), RANDOM.integers(-5, 5, (3, 4))
    yield "GatherV2", ("GatherV2", x, picks, [1, 0]), np.take(x, picks, 1)
    yield "GatherV2-batch", ("GatherV2", x, picks, [-2, 1]), np.take_along_axis(x, picks[..., None], 1)
    yield "GatherV3", ("GatherV3", x, picks % 3, [0]), x[picks % 3]
    picks, updates = RANDOM.integers(0, 5, (2, 7, 2)), integers(2, 7, 2)
    yield "GatherElements", ("GatherElements", x, picks, [1]), np.take_along_axis(x[:2], picks, 1)
    places = (np.arange(2)[:, None, None], picks, np.arange(2))
    for reduction, function in {"add": np.add, "mul": np.multiply, "none": None}.items():
        result, given = x.copy(), updates % 3
        function.at(result, places, given) if function else result.__setitem__(places, given)
        yield (
            f"ScatterElements-{reduction}",
            ("ScatterElements", x, picks, given, text(reduction), [1]),
            result,
        )
    rows, updates, added = np.array([4, 0, 4, 1]), integers(3, 4, 2), np.zeros_like(x)
    np.add.at(added, (slice(None), rows), updates)
    yield "IndexAdd", ("IndexAdd", x, rows, updates, np.array([3], np.int32), [1]), x + 3 * added
    yield "IndexAddSorted", ("IndexAddSorted", x, np.sort(rows), np.argsort(rows), updates, [1]), x + added
    mask, source, result = x[0] > 0, integers(40), x.copy()
    np.place(result, np.broadcast_to(mask, x.shape), source)
    yield "MaskedScatter", ("MaskedScatter", x, mask, source), result
    for shape, wraps in [((3, 5), 1), ((8, 3), 0), ((8, 3), 1), ((3, 3, 3), 0)]:
        result = (given := floats(*shape)).copy()
        np.fill_diagonal(result, 7, wraps)
        yield f"FillDiagonal-{shape}-{wraps}", ("FillDiagonal", given, [wraps]), result
    yield "Cumsum", ("Cumsum", x, [1], [0, 0]), np.cumsum(x, 1, np.int32)
    yield "Cumsum-back", ("Cumsum", x, [-2], [1, 1]), np.cumsum(x[:, ::-1], 1, np.int32)[:, ::-1] - x
    yield "Arange", ("Arange", floats(4), [9, -2, -3]), np.arange(9, -2, -3, np.float32)
    yield "Permute", ("Permute", x, integers(2, 3, 5), [2, 0, 1]), x.transpose(2, 0, 1)
    weight = integers(2 * 32 * 64, dtype=np.int8)[: 2 * 17 * 40].reshape(2, 17, 40)
    fractals = blocked(blocked(weight, 2, 32), 1, 16).transpose(0, 3, 1, 2, 4)
    yield "TransMatmulWeight", ("TransMatmulWeight", weight), fractals


def product_cases():
    a, b, bias = floats(3, 5, dtype=np.float16), floats(4, 5, dtype=np.float16), floats(4)
    product = a.astype(np.float32) @ b.T.astype(np.float32)
    yield "MatMul", ("MatMul", a, b, bias, [0, 1]), product + bias
    yield "MatMul-transposed", ("MatMul", a.T.copy(), b.T.copy(), [1, 0]), product
    a, b = integers(2, 1, 3, 5).astype(np.float32), integers(4, 5, 6).astype(np.float32)
    yield "BatchMatMul", ("BatchMatMul", a, b, [0, 0]), a @ b
    yield "Dot", ("Dot", bias, -bias), np.array(bias @ -bias)


with np.errstate(all="ignore"):
    EXACT = {name: case for name, *case in (*movement_cases(), *cast_cases(), *indexing_cases())}
    CLOSE = {
        name: case
        for name, *case in (*arithmetic_cases(), *padding_cases(), *resize_cases(), *product_cases())
    }


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    cases = {**EXACT, **CLOSE}
    lines = run(tmp_path_factory.mktemp("l0op"), [call for call, _ in cases.values()]).stdout.splitlines()
    return dict(zip(cases, lines, strict=True))


def decode(line: str) -> np.ndarray:
    dtype, _, shape, data = line.split(";")
    return np.frombuffer(bytes.fromhex(data), DTYPES[int(dtype)]).reshape(json.loads(shape))


@pytest.mark.parametrize("name", [*EXACT, *CLOSE])
@np.errstate(invalid="ignore")
def test_agrees_with_numpy(results, name):
    actual, expected = decode(results[name]), {**EXACT, **CLOSE}[name][1]
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    if expected.dtype.kind not in "biu":
        actual, expected = actual.astype(np.complex128), expected.astype(np.complex128)
    if name in EXACT or expected.dtype.kind in "biu":
        np.testing.assert_array_equal(actual, expected)
    else:
        np.testing.assert_allclose(
            actual.real, expected.real, rtol=1e-5, atol=1e-5 if "Resize" in name else 1e-6
        )


def test_formats_follow_the_result(results):
    formats = {name: int(results[name].split(";")[1]) for name in ("ReFormat", "NC1HWC0", "from-NC1HWC0")}
    assert formats == {"ReFormat": NHWC, "NC1HWC0": NC1HWC0, "from-NC1HWC0": NHWC}


X = floats(3, 4)
REFUSED = [
    (("Contiguous", Given(X.T, storage=(5,))), "outside its storage shape [5]"),
    (("ViewCopy", X, floats(4, 3)), "does not match"),
    (("ViewCopy", X, integers(3, 4)), "does not match"),
    (("Reshape", X, [5, -1]), "cannot become [5, -1]"),
    (("Reshape", X, [-1, -1]), "cannot become"),
    (("Reshape", X.T, [12]), "not contiguous"),
    (("SqueezeNd", X, [2]), "no axis 2"),
    (("UnsqueezeNd", X, [1, 1]), "repeated axes"),
    (("Transpose", X, [0, 0]), "Transpose: wrong"),
    (("Slice", X, [2, 0], [2, 1]), "Slice: wrong"),
    (("BroadcastTo", X, [3, 1]), "BroadcastTo: wrong"),
    (("ConcatD", X, floats(2, 3), [0]), "ConcatD: wrong"),
    (("Add", X, floats(3)), "Add: wrong"),
    (("ReduceSumOp", X, [2], [0]), "ReduceSum: wrong"),
    (("PadInMode", X, text("reflect"), [3, 0, 0, 0]), "PadV3: wrong"),
    (("Resize", floats(1, 1, 2, 2), X, text("ResizeBilinearV2"), [4, 4], [0, 0]), "ResizeBilinearV2: wrong"),
    (("Topk", X, [0, 1, 1, 5]), "TopKV2: wrong"),
    (("MatMul", X, X, [0, 0]), "MatMulV2: wrong"),
    (("ReFormat", X, [NCHW]), "cannot be NCHW"),
    (("TransData", X, [NC1HWC0]), "cannot become NC1HWC0"),
]


def test_wrong_arguments_are_refused_with_a_reason(tmp_path):
    result = run(tmp_path, [call for call, _ in REFUSED])
    assert result.stdout.split() == ["refused"] * len(REFUSED)
    for line, (_, reason) in zip(result.stderr.splitlines(), REFUSED, strict=True):
        assert reason in line


def test_a_view_beyond_its_allocation_is_an_error_and_not_a_crash(tmp_path):
    result = run(tmp_path, [("Contiguous", Given(X, storage=(2**40,), strides=(1, 2**30)))], status=None)
    assert result.stdout == "failed\n"
    assert "reaches outside its allocation of 48 bytes" in result.stderr


def test_an_index_out_of_range_is_an_error_and_not_a_crash(tmp_path):
    calls = [
        ("GatherV3", X, np.array([-1]), [0]),
        ("GatherElements", X, np.array([[4]]), [1]),
        ("IndexAdd", X, np.array([3]), floats(1, 4), [0]),
        ("MaskedScatter", X, X < 9, floats(11)),
    ]
    result = run(tmp_path, calls, status=None)
    assert result.stdout.split() == ["failed"] * len(calls)
    assert "GatherV3: an index is out of range" in result.stderr


@pytest.mark.parametrize(
    ("call", "api"),
    [
        (("Missing", X), "NoSuchOperator"),
        (("Div", integers(2), integers(2)), "Div"),
        (("Cast", X, [29]), "DT_INT4"),
    ],
)
def test_what_is_not_modelled_fails_by_name(tmp_path, call, api):
    assert run(tmp_path, [call], status=None).returncode != 0
    events = [json.loads(line) for line in (tmp_path / "journal").read_text().splitlines()]
    assert [event["api"] for event in events if event["event"] == "unsupported"] == [api]


def test_host_work_is_in_the_journal(tmp_path):
    run(tmp_path, [("Transpose", X, [1, 0])])
    first = json.loads((tmp_path / "journal").read_text().splitlines()[0])
    assert (first["event"], first["kind"], first["name"]) == ("host_kernel", "builtin", "Transpose")
