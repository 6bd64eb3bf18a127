"""Softmax, the normalisations and the other APIs that have a tiling, which their own functions give."""

import numpy as np
from support.kernels import Case, Table, bfloat16, type_name
from support.samples import FLOATS, Samples, per_block, tolerance

samples = Samples(6)
PRELUDE = """
#include "lib/activation/softmax.h"
#include "tiling/tiling_api.h"
constexpr uint32_t kRoom = 40960;
// Rows of 27 elements, padded to 32.
template <typename T>
void ClearPadding(const LocalTensor<T>& rows) {
    PipeBarrier<PIPE_ALL>();
    for (uint32_t at = 0; at < rows.GetSize(); ++at) if (at % 32 >= 27) rows.SetValue(at, T(0));
}
ge::Shape Dims(std::initializer_list<int64_t> dims) { return ge::Shape(std::vector<int64_t>(dims)); }
const platform_ascendc::PlatformAscendC& Chip() { return
    *platform_ascendc::PlatformAscendCManager::GetInstance(); }
"""
TEMPORARY = "auto t = Scratch<uint8_t>(kRoom);"


def close(label, dtype, code, given, expected):
    """Results in double become `dtype`."""
    expected = {
        key: value.astype(dtype) if value.dtype == np.float64 else value for key, value in expected.items()
    }
    allowed = tolerance(dtype, 2 if dtype == np.float16 else 40)
    return Case(f"{label}-{type_name(dtype)}", TEMPORARY + code, given, expected, allowed, allowed / 8)


def blocks(column, dtype):
    return np.repeat(column, per_block(dtype), 1).astype(dtype)


def wide(array):
    return array.astype(np.float64)


def strips(matrix):
    """The NZ format of the last two axes."""
    *outer, rows, columns = matrix.shape
    return np.swapaxes(matrix.reshape(*outer, rows, columns // 16, 16), -3, -2).copy()


def softmax_cases(dtype):
    name, x = type_name(dtype), samples.real(dtype, (16, 48))
    x[0, 5] = -np.inf
    x[1] += 1000
    top = wide(x)[:, :41].max(1, keepdims=True)
    powers = np.exp(wide(x) - top)
    total = powers[:, :41].sum(1, keepdims=True)
    y, stats = powers / total, {"s": blocks(total, dtype), "m": blocks(top, dtype)}
    start = f"""SoftMaxTiling tiling; SoftMaxTilingFunc(Dims({{16, 48}}), sizeof({name}), kRoom, tiling);
        const SoftMaxShapeInfo shape{{16, 48, 16, 41}};"""
    code = f"{start} SoftMax<{name}>(z, s, m, x, t, tiling, shape); SoftMax(w, x, tiling, shape);"
    yield close("SoftMax", dtype, code, {"x": x}, {"z": y, "w": y, **stats})
    code = f"""{start} const uint32_t padded[] = {{2, 8, 48}}, real[] = {{2, 8, 41}};
        x.SetShapeInfo({{3, padded, 3, real, DataFormat::ND}}); SoftMax(x, x, t, tiling);"""
    yield close("SoftMax-in-place-by-ShapeInfo", dtype, code, {"x": x}, {"x": y})
    code = f"{start} SoftMax<{name}, false, false, true>(z, s, m, x, tiling, shape);"
    # The padding of half passes through, and that of float is not stored.
    passed = np.where(np.arange(48) < 41, y, x if dtype == np.float16 else 0)
    expected = {"z": strips(passed), "s": blocks(total, np.float32), "m": blocks(top, np.float32)}
    yield close("SoftMax-NZ", dtype, code, {"x": strips(x)}, expected)
    code = f"""{start} LogSoftMaxTiling logs;
        LogSoftMaxTilingFunc(Dims({{16, 48}}), sizeof({name}), kRoom, logs);
        LogSoftMax(z, s, m, x, t, logs, shape);"""
    yield close("LogSoftMax", dtype, code, {"x": x}, {"z": np.log10(y), **stats})
    code = f"{start} SoftmaxFlashV2(z, s, m, x, e, s, m, tiling, shape);"
    yield close(
        "SoftmaxFlashV2-first", dtype, code, {"x": x}, {"z": powers, "e": np.zeros((16, 16)), **stats}
    )

    old_max, old_sum = (
        wide((top + samples.real(dtype, (16, 1))).astype(dtype)),
        wide(samples.whole(dtype, (16, 1), 1, 8)),
    )
    given = {"x": x, "s": blocks(old_sum, dtype), "m": blocks(old_max, dtype)}
    code = f"{start} SimpleSoftMax(z, s, m, x, tiling, shape);"
    yield close("SimpleSoftMax", dtype, code, given, {"z": np.exp(wide(x) - old_max) / old_sum})
    new_max = np.maximum(top, old_max)
    powers, fade = np.exp(wide(x) - new_max), np.exp(old_max - new_max)
    new_sum = fade * old_sum + powers[:, :41].sum(1, keepdims=True)
    stats = {"s": blocks(new_sum, dtype), "m": blocks(new_max, dtype)}
    code = f"{start} SoftmaxFlash(z, s, m, x, e, s, m, t, tiling, true, shape);"
    expected = {"z": powers / new_sum, "e": blocks(fade * old_sum / new_sum, dtype), **stats}
    yield close("SoftmaxFlash", dtype, code, given, expected)
    code = f"{start} SoftmaxFlashV2<{name}, true>(z, s, m, x, e, s, m, t, tiling, shape);"
    yield close("SoftmaxFlashV2", dtype, code, given, {"z": powers, "e": blocks(fade, dtype), **stats})
    code = f"""static constexpr SoftMaxShapeInfo shape{{16, 48, 16, 41}};
        static constexpr SoftMaxTiling tiling = SoftMaxFlashV2TilingFunc(shape, sizeof({name}),
        sizeof({name}), kRoom);
        static constexpr SoftmaxConfig packed{{false, 0, 0, SoftmaxMode::SOFTMAX_OUTPUT_WITHOUT_BRC}};
        SoftmaxFlashV2<{name}, true, false, false, false, packed>(z, own, s, m, x, e, s, m, tiling, shape);"""
    given = {"x": x, "s": old_sum.astype(dtype), "m": old_max.astype(dtype)}
    yield close(
        "SoftmaxFlashV2-packed",
        dtype,
        code,
        given,
        {"z": powers, "own": top, "s": new_sum, "m": new_max, "e": fade},
    )

    y, grad = y.astype(dtype), samples.real(dtype, (16, 48))
    dot = (wide(y) * grad)[:, :41].sum(1, keepdims=True)
    code = f"""{start} SoftmaxGrad(z, g, y, tiling, false, shape);
        SoftmaxGrad(w, g, y, t, tiling, true, shape);
        SoftmaxGradFront(v, g, y, tiling, shape);"""
    expected = {"z": (grad - dot) * y, "w": blocks(dot, dtype), "v": blocks(dot, dtype)}
    yield close("SoftmaxGrad", dtype, code, {"g": grad, "y": y}, expected)
    code = f"{start} SoftmaxGrad<{name}, false, true>(z, g, y, t, tiling, false, shape);"
    expected = {"z": strips((grad - (wide(y) * grad).sum(1, keepdims=True)) * y)}
    yield close("SoftmaxGrad-NZ-counts-padding", dtype, code, {"g": strips(grad), "y": strips(y)}, expected)
    maxima = samples.whole(dtype, (16, 1), 0, 2)
    one, never = (hex(int(np.array(value, dtype).view(f"u{np.dtype(dtype).itemsize}"))) for value in (1, 5))
    code = f"""{start} found.SetValue(0, AdjustSoftMaxRes(y, m, {never}, {name}(9), shape));
        found.SetValue(1, AdjustSoftMaxRes(y, m, {one}, {name}(7), shape));"""
    expected = {"y": np.where(maxima == 1, dtype(7), y), "found": np.array([0, 1], np.int32)}
    yield close("AdjustSoftMaxRes", dtype, code, {"y": y, "m": blocks(maxima, dtype)}, expected)


def shifted_softmax_cases():
    x = samples.real(np.float16, (8, 512))
    old_mean, old_max, old_sum = (wide(samples.whole(np.float32, (8, 1), 1, 4)) / 8 for _ in range(3))
    weight = 0.9375 / (1 - 0.9375)
    own_mean = wide(x).mean(1, keepdims=True)
    shifted = x - np.repeat(own_mean - wide(x).reshape(8, 8, 64).mean(2), 64, 1) * weight
    for update in (False, True):
        mean = (own_mean + 2 * old_mean) / 3 if update else own_mean
        earlier = (old_mean - mean) * weight + old_max if update else -np.inf
        scores = shifted + (own_mean - mean) * weight
        top = np.maximum(scores.max(1, keepdims=True), earlier)
        powers, fade = np.exp(scores - top), np.exp(earlier - top)
        code = f"""SoftMaxTiling tiling;
            SoftMaxFlashV3TilingFunc(Dims({{8, 512}}), 2, 4, kRoom, tiling, true);
            SoftmaxFlashV3<half, float, {int(update)}>(z, a, s, m, x, e, oldA, s, oldM, tiling,
                                                      {{8, 512, 8, 512, 3}});"""
        given = {
            key: blocks(value, np.float32)
            for key, value in {"oldA": old_mean, "s": old_sum, "oldM": old_max}.items()
        }
        results = {"a": mean, "s": fade * old_sum + powers.sum(1, keepdims=True), "m": top}
        expected = {"z": powers, "e": blocks(fade, np.float16)} | {
            key: blocks(value, np.float32) for key, value in results.items()
        }
        yield close(f"SoftmaxFlashV3-{update}", np.float16, code, {"x": x, **given}, expected)


def standardized(x, axis):
    mean, variance = x.mean(axis, keepdims=True), x.var(axis, keepdims=True)
    return (x - mean) / np.sqrt(variance + 0.25), mean, variance


def norm_cases(dtype):
    name = type_name(dtype)
    size, epsilon = f"sizeof({name})", f"{name}(0.25)"
    x, other = (samples.real(dtype, (2, 3, 32)) for _ in range(2))
    gamma, beta = (samples.real(dtype, 32) for _ in range(2))
    for array in (x, other, gamma, beta):
        array[..., 27:] = 0
    given = {"x": x, "y": other, "g": gamma, "b": beta}
    real, dy, scale, shift = (wide(array)[..., :27] for array in (x, other, gamma, beta))

    def full(array):
        return np.pad(array, ((0, 0), (0, 0), (0, 5)))

    unit, mean, variance = standardized(real, -1)
    result, rstd = full(unit * scale + shift), (1 / np.sqrt(variance + 0.25)).astype(np.float32)
    code = f"""LayerNormTiling tiling;
        GetLayerNormNDTilingInfo(Dims({{2, 3, 32, 32}}), kRoom, {size}, false, tiling);
        LayerNorm(z, m, v, x, g, b, t, {epsilon}, tiling);"""
    whole, whole_mean, whole_variance = standardized(wide(x), -1)
    expected = {"z": whole * gamma + beta, "m": whole_mean, "v": whole_variance}
    yield close("LayerNorm", dtype, code, given, expected)
    code = f"""LayerNormSeparateTiling tiling;
        GetLayerNormNDTilingInfo(Dims({{6, 27}}), kRoom, {size}, false, true, tiling);
        static constexpr LayerNormConfig noBeta{{true}};
        LayerNorm<{name}, {name}, false, noBeta>(z, m, r, x, g, b, 0.25F, {{6, 27, 32}}, tiling);
        ClearPadding(z);"""
    yield close(
        "LayerNorm-rstd",
        dtype,
        code,
        given,
        {"z": full(unit * scale), "m": mean.astype(np.float32), "r": rstd},
    )
    code = f"""Normalize(z, r, m, v, x, g, b, 0.25F, {{6, 27, 32}}); PipeBarrier<PIPE_V>();
        Normalize<{name}, {name}, false, NLCFG_NOOPT>(w, r, m, v, x, g, b, t, 0.25F, {{6, 27, 32}});
        ClearPadding(z); ClearPadding(w);"""
    moments = {"m": mean.astype(np.float32), "v": variance.astype(np.float32)}
    yield close("Normalize", dtype, code, given | moments, {"z": result, "w": full(unit), "r": rstd})
    shapes = "Dims({2, 3, 32}), Dims({2, 3, 27})"
    code = f"""RmsNormTiling tiling; GetRmsNormTilingInfo({shapes}, kRoom, {size}, tiling);
        RmsNorm(z, x, g, {epsilon}, tiling);"""
    yield close(
        "RmsNorm",
        dtype,
        code,
        given,
        {"z": full(real / np.sqrt((real**2).mean(-1, keepdims=True) + 0.25) * scale)},
    )
    deep, deep_mean, deep_variance = standardized(1.5 * real + dy, -1)
    code = f"""DeepNormTiling tiling; GetDeepNormTilingInfo({shapes}, kRoom, {size}, false, false, tiling);
        DeepNorm(z, m, v, x, y, b, g, {name}(1.5), {epsilon}, tiling);"""
    yield close(
        "DeepNorm", dtype, code, given, {"z": full(deep * scale + shift), "m": deep_mean, "v": deep_variance}
    )

    if dtype == np.float32:
        grad = wide(other) * gamma
        dx = grad - grad.mean(-1, keepdims=True) - whole * (grad * whole).mean(-1, keepdims=True)
        code = """LayerNormGradTiling tiling;
            GetLayerNormGradNDTilingInfo(Dims({2, 3, 32, 32}), 6144, 4, false, tiling);
            auto n = Scratch<float>(192);
            LayerNormGrad(z, n, y, x, v, m, g, 0.25F, tiling);
            PipeBarrier<PIPE_V>();
            LayerNormGradBetaTiling sums;
            GetLayerNormGradBetaNDTilingInfo(Dims({2, 3, 32, 32}), kRoom, 4, false, sums);
            LayerNormGradBeta(dg, db, n, y, t, sums);"""
        moments = {"m": whole_mean.astype(dtype), "v": whole_variance.astype(dtype)}
        expected = {
            "z": dx / np.sqrt(whole_variance + 0.25),
            "dg": (other * whole).sum((0, 1)),
            "db": wide(other).sum((0, 1)),
        }
        yield close("LayerNormGrad", dtype, code, given | moments, expected)

    x = samples.real(dtype, (5, 2, 16))
    unit, mean, variance = standardized(wide(x), 0)
    code = f"""BatchNormTiling tiling;
        GetBatchNormNDTilingInfo(Dims({{16, 2, 16}}), Dims({{5, 2, 16}}), kRoom, {size}, false, tiling);
        BatchNorm(z, m, v, x, g, b, {epsilon}, tiling);"""
    expected = {"z": unit * gamma[:5, None, None] + beta[:5, None, None], "m": mean, "v": variance}
    yield close("BatchNorm", dtype, code, given | {"x": x}, expected)
    x = samples.real(dtype, (2, 6, 16))
    x[..., 15] = 0
    unit, mean, variance = standardized(wide(x)[..., :15].reshape(2, 3, 30), -1)
    code = f"""GroupNormTiling tiling;
        GetGroupNormNDTilingInfo(Dims({{2, 6, 3, 5}}), kRoom, {size}, false, 3, tiling);
        GroupNorm(z, m, v, x, g, b, {epsilon}, tiling);"""
    result = np.pad(unit.reshape(2, 6, 15) * gamma[:6, None] + beta[:6, None], ((0, 0), (0, 0), (0, 1)))
    yield close("GroupNorm", dtype, code, given | {"x": x}, {"z": result, "m": mean, "v": variance})


def welford_cases():
    x = samples.real(np.float32, 64)
    for label, tail, counts in [("even", 16, ""), ("tail", 11, ""), ("counts", 11, "c, ")]:
        count = 48 + tail
        code = f"""static constexpr WelfordUpdateConfig keeps{{true}};
            auto a = Scratch<float>(16), b = Scratch<float>(16);
            for (uint32_t i = 0; i < 4; ++i) {{
                WelfordUpdate<float, float, false, keeps>(a, b, m, v, x[16 * i], {{1, 16,
            i < 3 ? 16U : {tail}U, 1.0F / (i + 1)}});
                PipeBarrier<PIPE_V>(); Adds(m, a, 0.0F, 16); Adds(v, b, 0.0F, 16); PipeBarrier<PIPE_V>();
            }}
            struct WelfordFinalizePara para{{4, 16, 4, {tail}, 3, {16 - tail}, 1.0F / 16, 1.0F / {count}}};
            WelfordFinalize(z, w, m, v, {counts} t, para);"""
        given = {
            "x": x,
            "m": np.zeros(16, np.float32),
            "v": np.zeros(16, np.float32),
            "c": 3 + (np.arange(16) < tail).astype(np.int32),
        }
        expected = {"z": wide(x)[:count].mean(keepdims=True), "w": wide(x)[:count].var(keepdims=True)}
        yield close(f"Welford-{label}", np.float32, code, given, expected)


def quantization_cases():
    for dtype in FLOATS:
        name, x = type_name(dtype), samples.real(dtype, (3, 32), 40)
        x[0, :4] = 0.25, 0.75, np.inf, -np.inf
        scale, offset = samples.real(dtype, 32), samples.real(dtype, 32)

        def quantized(by, plus, x=x):
            return np.clip(
                np.rint(x.astype(np.float16) * np.float16(by) + np.float16(plus)), -128, 127
            ).astype(np.int8)

        code = f"""{TEMPORARY} AscendQuant(z, x, 2.0F, 1.0F); AscendQuant(w, x, t, s, {name}(3), 32, 96);
            AscendQuant(v, x, again, o); static constexpr AscendQuantConfig first{{32, 0, 0, 512}};
            AscendQuant<{name}, false, first>(u, x, t, 2.0F, 1.0F);"""
        expected = {"z": quantized(2, 1), "w": quantized(scale, 3), "v": quantized(scale, offset)}
        expected["u"] = np.pad(expected["z"][:1], ((0, 2), (0, 0)))
        yield Case(f"AscendQuant-{name}", code, {"x": x, "s": scale, "again": scale, "o": offset}, expected)

    x, scale = samples.whole(np.int32, (4, 8), -999, 999), samples.whole(np.float32, 8, 1, 9) / 4
    product = x.astype(np.float32) * scale
    packed = scale.view(np.uint32).astype(np.uint64) | np.uint64(1 << 46)
    code = f"""{TEMPORARY} AscendDequant(z, x, s, DequantParams{{4, 8, 5}});
        AscendDequant(w, x, 0.5F, t, DequantParams{{4, 8, 8}});
        AscendDequant(v, x, s, DequantParams{{1, 32, 8}}); AscendDequant(u, x, s, t, 20);
        AscendDequant(h, x, p, DequantParams{{4, 8, 8}});
        AscendDequant<float, float, DeQuantMode::DEQUANT_WITH_MULTI_ROW>(one, x, s, DequantParams{{1, 32,
        8}});"""
    expected = {
        "z": np.pad(np.where(np.arange(8) < 5, product, x), ((0, 0), (0, 8))).astype(bfloat16),
        "w": (x / 2).astype(np.float32),
        "v": product,
        "u": np.pad(product.ravel()[:20], (0, 12)),
        "h": np.pad(product, ((0, 0), (0, 8))).astype(np.float16),
        "one": np.append(product[0], x[1:]).astype(np.float32),
    }
    yield Case("AscendDequant", code, {"x": x, "s": scale, "p": packed}, expected)

    for dtype in (np.float16, bfloat16):
        name, x = type_name(dtype), samples.whole(np.int8, (64, 32), -8, 7)
        scale, offset = samples.whole(dtype, (2, 32), 1, 4), samples.whole(dtype, (1, 32))
        result = (wide(x) + wide(offset)) * wide(scale[:1])
        nibbles = (x[:, ::2] & 15 | x[:, 1::2] << 4).astype(np.int8)
        code = f"""{TEMPORARY} AscendAntiQuant<int8_t, {name}, false>(z, x, o, s, t, 64, {{1, 32, 1, 32}});
            AscendAntiQuant<int8_t, {name}, true>(w, xt, ot, st, 64, {{32, 1, 32, 1}});
            AscendAntiQuant<int4b_t, {name}, false>(v, n.ReinterpretCast<int4b_t>(), {name}(1), {name}(3),
            64);
            AscendAntiQuant<int8_t, {name}, false>(u, x, s, t, 64, {{0, 0, 2, 32}});"""
        given = {
            "x": x,
            "s": scale,
            "o": offset,
            "n": nibbles,
            "xt": x.T.copy(),
            "st": scale[0].copy(),
            "ot": offset.T.copy(),
        }
        expected = {
            "z": result,
            "w": result.T,
            "v": (wide(x) + 1) * 3,
            "u": x * np.repeat(wide(scale), 32, 0),
        }
        yield Case(
            f"AscendAntiQuant-{name}",
            code,
            given,
            {key: value.astype(dtype, order="C") for key, value in expected.items()},
        )


def top_k_cases(dtype):
    name = type_name(dtype)
    x = samples.whole(dtype, (3, 32))
    x[0, 7], x[1, 3], x[:, 30:] = np.nan, np.inf, (99, -99)  # The padding is sorted too.
    names = samples.whole(np.int32, (3, 32), 0, 999)
    for largest, small in [(True, False), (False, False), (True, True)]:
        keys = np.nan_to_num(wide(x) * (-1 if largest else 1), nan=-np.inf, neginf=-1e9)
        order = np.argsort(keys, 1, kind="stable")[:, :5]
        values = np.take_along_axis(x, order, 1)
        indices = np.take_along_axis(names, order, 1) if small else names[0][order]
        if not small:
            indices[2] = 30
            values, indices = (
                np.pad(values, ((0, 0), (0, per_block(dtype) - 5)), constant_values=0.0 if largest else -0.0),
                np.pad(indices, ((0, 0), (0, 3))),
            )
        mode = "TopKMode::TOPK_NSMALL" if small else "TopKMode::TOPK_NORMAL"
        code = f"""TopkTiling tiling;
            TopKTilingFunc(Chip(), 32, 3, 5, sizeof({name}), true, {mode}, {int(largest)}, tiling);
            TopK<{name}, true, {int(not small)}, false, {mode}>(z, j, x, i, f, 5, tiling, {{3, 32, 30}},
            {int(largest)});"""
        given = {"x": x, "i": names, "f": np.array([False, False, True])}
        yield Case(f"TopK-{largest}-{small}-{name}", code, given, {"z": values, "j": indices})


def pad_cases(dtype):
    name, x = type_name(dtype), samples.real(dtype, (16, 16))
    start = f"{TEMPORARY} PadTiling tiling; const uint32_t size = sizeof({name});"
    code = f"""{start} PadTilingFunc(Dims({{16, 13}}), Dims({{16, 13}}), kRoom, size, tiling);
        Pad(z, x, {{1, 2, 7}}, t, tiling);"""
    yield Case(
        f"Pad-{name}",
        code,
        {"x": x[:, :13].copy()},
        {"z": np.pad(x[:, :13], ((0, 0), (1, 2)), constant_values=7)},
    )
    code = f"""{start} PadTilingFunc(Dims({{16, 16}}), Dims({{16, 13}}), kRoom, size, tiling);
        Pad(z, x, {{0, 3, 7}}, tiling);"""
    yield Case(
        f"Pad-aligned-{name}", code, {"x": x}, {"z": np.pad(x[:, :13], ((0, 0), (0, 3)), constant_values=7)}
    )
    code = f"""UnPadTiling tiling; UnPadTilingFunc(Dims({{16, 16}}), 256, sizeof({name}), tiling);
        UnPad(z, x, {{0, 3}}, tiling);"""
    yield Case(f"UnPad-{name}", code, {"x": x}, {"z": x[:, :13].copy()})


def transpose_cases():
    heads = samples.real(np.float16, (2, 16, 16, 32))
    by_row = heads.transpose(0, 2, 1, 3).copy()
    merged = by_row.reshape(2, 16, 512)
    for number, (kind, source, result) in enumerate(
        [
            ("NZ2ND_0213", strips(heads), by_row),
            ("NZ2NZ_0213", strips(heads), strips(by_row)),
            ("NZ2NZ_012_WITH_N", strips(merged), strips(heads)),
            ("NZ2ND_012_WITH_N", strips(merged), heads),
            ("NZ2ND_012_WITHOUT_N", strips(heads), merged),
            ("NZ2NZ_012_WITHOUT_N", strips(heads), strips(merged)),
            ("ND2ND_ONLY", heads[0, 0], heads[0, 0].T.copy()),
        ],
        1,
    ):
        shape = "16, 32" if number == 7 else "2, 16, 16, 32"
        code = f"""ConfusionTransposeTiling tiling;
            GetTransposeTilingInfo(Dims({{{shape}}}), kRoom, 2, {number}, tiling);
            {"ConfusionTranspose" if number == 7 else "Transpose"}(z, x, TransposeType::TRANSPOSE_{kind},
            tiling);"""
        yield Case(f"Transpose-{kind}", code, {"x": source}, {"z": result})

    x = samples.real(np.float16, (3, 20, 2, 15))
    plain = np.pad(x, ((0, 0), (0, 0), (0, 0), (0, 1)))
    split = np.pad(x, ((0, 13), (0, 12), (0, 0), (0, 0))).reshape(16, 2, 16, 2, 15)
    for other, sizes, blocked in [
        ("NDC1HWC0", "3, 2, 2, 3, 5, 16", split[:3].transpose(0, 3, 1, 4, 2).copy()),
        ("FRACTAL_Z_3D", "2, 2, 3, 5, 1, 16, 16", split.transpose(3, 1, 4, 0, 2).copy()),
    ]:
        code = f"""Layout plain = MakeLayout(MakeShape(3, 20, 2, 3, 5), MakeStride());
            Layout blocked = MakeLayout(MakeShape({sizes}), MakeStride());
            static constexpr TransDataConfig there{{DataFormat::NCDHW, DataFormat::{other}}},
            back{{DataFormat::{other}, DataFormat::NCDHW}};
            TransData<there>(z, x, TransDataParams<decltype(plain), decltype(blocked)>{{plain, blocked}});
            TransData<back>(w, y, TransDataParams<decltype(blocked), decltype(plain)>{{blocked, plain}});
            PipeBarrier<PIPE_ALL>();
            for (uint32_t at = 15; at < w.GetSize(); at += 16) w.SetValue(at, half(0));"""
        yield Case(f"TransData-{other}", code, {"x": plain, "y": blocked}, {"z": blocked, "w": plain})


def host_cases():
    code = """optiling::GroupNormTiling host; GroupNormTiling plain;
        GetGroupNormNDTilingInfo(Dims({2, 6, 3, 5}), kRoom, 4, false, 3, host);
        host.SaveToBuffer(&plain, sizeof(plain));
        z.SetValue(0, host.get_hwAlignSize()); z.SetValue(1, plain.hwAlignSize); z.SetValue(2, plain.g);
        z.SetValue(3, host.GetDataSize() == sizeof(plain));
        optiling::SoftMaxTiling softmax; SoftMaxTilingFunc(Dims({2, 4, 128}), 2, kRoom, softmax);
        z.SetValue(4, softmax.get_srcM()); z.SetValue(5, IsBasicBlockInSoftMax(softmax));
        z.SetValue(6, GetSortTmpSize(Chip(), 64, 2));
        uint32_t largest = 0, smallest = 0; GetSinMaxMinTmpSize(Dims({1000}), 4, false, largest, smallest);
        z.SetValue(7, smallest > 0 && smallest <= largest && largest % 32 == 0);"""
    yield Case("host-forms", code, {}, {"z": np.array([16, 16, 3, 1, 8, 1, 512, 1], np.uint32)})


with np.errstate(all="ignore"):
    TABLE = Table(
        [
            *(
                case
                for cases in (softmax_cases, norm_cases, top_k_cases, pad_cases)
                for dtype in FLOATS
                for case in cases(dtype)
            ),
            *shifted_softmax_cases(),
            *welford_cases(),
            *quantization_cases(),
            *transpose_cases(),
            *host_cases(),
        ],
        PRELUDE,
        ("-ltiling_api", "-lregister", "-lplatform"),
    )


@TABLE.each
def test_agrees_with_numpy(case):
    TABLE.check(case, OPSBUILD_EMU_CHECK="1")
