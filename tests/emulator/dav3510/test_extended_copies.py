"""dav-3510's copies along several axes, in loop mode and without padding, and its mutexes."""

import numpy as np
from support.kernels import Case, Table, type_name

X = np.arange(1, 241, dtype=np.float32)
SETTLE = "PipeBarrier<PIPE_ALL>();"


def braces(*lists):
    return ", ".join("{" + ", ".join(map(str, values)) + "}" for values in lists)


def axes_case(name, x, z, loops, *, config="", constant=0):
    """`loops` has the source's strides, the destination's, the sizes and perhaps the paddings."""
    element, count = type_name(x.dtype), len(loops[0])
    code = f"""static constexpr NdDmaConfig config{{{config}}}; NdDmaDci();
        DataCopy<{element}, {count}, config>(z, xGm, {{{{{braces(*loops)}}}, {constant}}});"""
    return Case(name, code, {"x": x}, {"z": np.ascontiguousarray(z)})


def axes_cases():
    grid, padded = X.reshape(16, 15), ([1, 15], [1, 20], [15, 16], [3, 1], [2, 4])
    yield axes_case("constant", X, np.pad(grid, [(1, 4), (3, 2)], constant_values=-7), padded, constant=-7)
    yield axes_case("nearest", X, np.pad(grid, [(1, 4), (3, 2)], "edge"), padded, config="true")
    everywhere = ([1, 15], [1, 18], [15, 16], [9, 9], [9, 9])
    yield axes_case("padding-in-the-config", X, np.pad(grid, (1, 2)), everywhere, config="false, 1, 2")
    across = ([1, 15], [19, 1], [15, 16], [1, 2], [0, 1])
    yield axes_case("padded-transpose", X, np.pad(grid.T, [(1, 0), (2, 1)], "edge"), across, config="true")
    for dtype in (np.int8, np.float16, np.int64):
        x = (X % 100).astype(dtype)
        z = x.reshape(2, 3, 4, 5, 2).transpose(3, 0, 4, 2, 1)
        loops = ([40, 10, 1, 120, 2], [1, 3, 12, 24, 48], [3, 4, 2, 2, 5])
        yield axes_case(f"five-axes-{type_name(dtype)}", x, z, loops)
    z = np.broadcast_to(X[:4].reshape(4, 1), (3, 4, 5))
    yield axes_case("broadcast", X, z, ([0, 1, 0], [1, 5, 20], [5, 4, 3]))
    code = "MultiCopyParams<float, 2> params{{{2, 15}, {2, 8}, {4, 3}}, 0}; DataCopy(z[1], xGm[16], params);"
    z = np.zeros(24, np.float32)
    z[1::2] = grid[1:4, 1:9:2].ravel()
    yield Case("older-names", code, {"x": X}, {"z": z})
    code = """NdDmaLoopInfo<2> loops{{2, 15}, {2, 8}, {4, 3}};
        DataCopy(z[1], xGm[16], NdDmaParams<float, 2>{loops, 0});"""
    yield Case("newer-names", code, {"x": X}, {"z": z})


def loop_cases():
    x = (np.arange(384) % 127 + 1).astype(np.int8)
    z = np.zeros(512, np.int8)
    for row, start in enumerate((0, 128, 288, 416)):
        z[start : start + 96] = x[96 * row :][:96]
    code = f"""const DataCopyExtParams rows{{2, 48, 0, 0, 0}};
        SetLoopModePara({{2, 2, 96, 128, 192, 288}}, DataCopyMVType::OUT_TO_UB);
        DataCopyPad<int8_t, PaddingMode::Compact>(z, xGm, rows, {{}});
        ResetLoopModePara(DataCopyMVType::OUT_TO_UB); {SETTLE}
        SetLoopModePara({{2, 2, 128, 96, 288, 192}}, DataCopyMVType::UB_TO_OUT);
        DataCopyPad<int8_t, PaddingMode::Compact>(backGm, z, rows);
        ResetLoopModePara(DataCopyMVType::UB_TO_OUT); {SETTLE} DataCopy(back, backGm, 384);"""
    yield Case("loops-both-ways", code, {"x": x}, {"z": z, "back": x})
    code = """SetLoopModePara({3, 1, 32, 32, 0, 0}, DataCopyMVType::OUT_TO_UB);
        DataCopy(z, xGm, {2, 1, 5, 2});
        SetLoopModePara({0, 1, 0, 0, 0, 0}, DataCopyMVType::OUT_TO_UB);
        DataCopy(z, xGm[100], 8); InitSocState();"""
    yield Case("interleaved-loops", code, {"x": X}, {"z": np.concatenate([X[:24], X[48:72]])})
    code = """DataCopyPad<float, PaddingMode::Compact>(z, xGm, {3, 12, 8, 7, 0}, {true, 2, 2, -1});
        DataCopyPad<float, PaddingMode::Normal>(w, xGm, {1, 12, 0, 0, 0}, {true, 0, 0, -2});"""
    z, w = np.float32([1, 2, 3, 6, 7, 8, 11, 12, 13, *[-1] * 7]), np.float32([1, 2, 3, *[-2] * 5])
    yield Case("compact", code, {"x": X}, {"z": z, "w": w})


def mutex_cases():
    code = """TQue<TPosition::VECIN, 1> queue; pipe.InitBuffer(queue, 2, 32);
        const MutexID first = AllocMutexID(), id = AllocMutexID(); ReleaseMutexID(first);
        ids(0) = first; ids(1) = id; ids(2) = AllocMutexID();
        auto a = Scratch<float>(80);
        for (int at = 0; at < 240; at += 80) {
            Mutex::Lock<PIPE_MTE2>(id); DataCopy(a, xGm[at], 80); Mutex::Unlock<PIPE_MTE2>(id);
            Mutex::Lock<PIPE_V>(id); Muls(z[at], a, 2.0F, 80); Mutex::Unlock<PIPE_V>(id);
        }"""
    yield Case("mutex", code, {"x": X}, {"z": 2 * X, "ids": np.uint8([2, 3, 2])})


TABLE = Table([*axes_cases(), *loop_cases(), *mutex_cases()], flags=("--npu-arch=dav-3510",))


@TABLE.each
def test_extended_copies(case):
    TABLE.check(case)
