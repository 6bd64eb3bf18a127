"""`opsbuild.load` on the emulator: arguments, results, faults and edits."""

import ctypes
import inspect
import json
import os
import pydoc
import rlcompleter
import shutil
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import ml_dtypes
import numpy as np
import pytest
import torch
from support.cli import replace_in

import opsbuild
from opsbuild import KernelError, KernelWarning, OpsbuildError, UsageError
from opsbuild.call import runtime
from opsbuild.call.described import describe
from opsbuild.call.runtime.tensors import DTYPES as PASSED_DTYPES
from opsbuild.dtypes import DTYPES

X = np.arange(6, dtype=np.float32).reshape(2, 3)
RAMP = np.dtype([("length", np.int32), ("step", np.float32)])


def line_of(finding):
    return Path(finding.sites[0].file).read_text().splitlines()[finding.sites[0].line - 1]


def test_help_shows_the_real_signature(loaded):
    text = pydoc.plain(pydoc.render_doc(loaded.scale))
    assert "scale(x: Tensor, bias: Tensor = None, *, lambda_: float = 2.0, copies: int = 1," in text
    assert "x bfloat16, bias float32, y bfloat16" in text
    assert list(inspect.signature(loaded.aclnn.ScaleBy).parameters) == [
        "result",
        "factor",
        "mistakes",
        "self",
    ]
    assert dir(loaded) == ["aclnn", "ether_line", "fill", "pieces", "scale"]
    with pytest.raises(AttributeError, match="Did you mean scale"):
        loaded.scael  # noqa: B018


def test_help_and_completion_list_the_functions_and_build_none(functions_root, tmp_path):
    root = shutil.copytree(functions_root, tmp_path / "copy", ignore=shutil.ignore_patterns("build"))
    ops = opsbuild.load(root)
    assert "aclnn, ether_line, fill, pieces, scale" in pydoc.render_doc(ops)
    assert "Pieces, Scale, ScaleBy" in pydoc.render_doc(ops.aclnn)
    completer = rlcompleter.Completer({"ops": ops})
    assert completer.attr_matches("ops.p") == ["ops.pieces"]
    assert completer.attr_matches("ops.aclnn.S") == ["ops.aclnn.Scale", "ops.aclnn.ScaleBy"]
    assert not list(root.rglob("*.so"))


def test_outputs_are_sized_by_inference(loaded):
    assert loaded.scale(X).tolist() == (2 * X).tolist()
    assert loaded.scale(X, X, lambda_=np.float32(-3), copies=4).tolist() == [(-2 * X).tolist()] * 4
    assert loaded.scale(X[:0]).shape == (0, 3)
    assert loaded.scale(np.array(4, np.float32)).tolist() == 8
    assert loaded.scale.infer(runtime.Spec((7,), "bfloat16"), copies=2) == {"y": ((2, 7), "bfloat16")}


@pytest.mark.parametrize("view", [X.T, X[::-1, ::2], np.broadcast_to(X[0], (4, 3)), X.astype(">f4")])
def test_views(loaded, view):
    assert loaded.scale(view, view).tolist() == (3 * view).tolist()


def test_out_may_be_a_view_or_an_input(loaded):
    wide, same = np.full((2, 6), 7, np.float32), X.copy()
    view = wide[:, ::2]
    assert loaded.scale(X, out=view) is view
    assert wide.tolist() == [[0, 7, 2, 7, 4, 7], [6, 7, 8, 7, 10, 7]]
    assert loaded.scale(same, out=same).tolist() == (2 * X).tolist()


def test_bfloat16_and_torch(loaded):
    result = loaded.scale(X.astype(ml_dtypes.bfloat16))
    assert (result.dtype, result.astype(np.float32).tolist()) == (ml_dtypes.bfloat16, (2 * X).tolist())
    x = torch.tensor(X, dtype=torch.bfloat16).T
    torch.testing.assert_close(loaded.scale(x, X.T), 3 * x, rtol=0, atol=0)


def test_autograd_learns_of_a_write(loaded):
    weight, saved = torch.ones(3, requires_grad=True), torch.ones(3)
    loss = (weight * saved).sum()
    loaded.scale(weight, out=saved)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    with pytest.raises(UsageError, match="needs a gradient"):
        loaded.scale(saved, out=weight)


@pytest.mark.parametrize("array", [np.asarray, torch.as_tensor])
def test_lists_in_place_inputs_and_computed_shapes(loaded, array):
    both = np.array([[-9, 5], [1, 5], [-1, 5]], np.float32)
    total = array(both)[:, 0]
    heads, returned, positive = loaded.pieces([array(X[0]), array(X[1])], total, [2])
    assert [head.tolist() for head in heads] == [[0, 1], [3, 4]]
    assert returned is total
    assert both.tolist() == [[-6, 5], [6, 5], [6, 5]]
    assert (type(positive), str(positive.dtype)[-6:].strip("."), positive.tolist()) == (
        type(total),
        "int32",
        [1, 2],
    )
    assert loaded.pieces([X[0]], X[0].copy(), array([1]))[0][0].tolist() == [0]
    with pytest.raises(UsageError, match="depend on the values of kept"):
        loaded.pieces.infer([X[0]], X[0], runtime.Spec((1,), "int64"))


@pytest.mark.parametrize(
    ("arguments", "keywords", "message"),
    [
        ([X.astype(np.int32)], {}, "does not take x int32\nIt takes:\n  x float32, bias float32, y float32"),
        ([X, X[0]], {}, "tiling function failed\nIt was given x float32[2, 3], bias float32[3]"),
        ([X], {"copies": -1}, "shape inference failed"),
        ([X], {"out": X[0].copy()}, "y has the shape [3], but must have [2, 3]"),
        ([X], {"out": np.broadcast_to(X, X.shape)}, "y: the operator writes it, but it is read-only"),
        ([X], {"copies": 1.5}, "copies: it takes int values, not a float"),
        ([X], {"copies": 2**63}, "does not fit"),
        ([X], {"factor": 1}, "unexpected keyword argument 'factor'\nIt is scale(x: Tensor"),
        ([X, X, X], {}, "too many positional arguments"),
        ([], {}, "it needs x"),
        ([[1.0]], {}, "x: it is a tensor, not a list"),
        ([np.array(["a"])], {}, "has no dtype"),
    ],
)
def test_a_wrong_call_says_what_the_operator_takes(loaded, arguments, keywords, message):
    with pytest.raises(OpsbuildError) as caught:
        loaded.scale(*arguments, **keywords)
    assert not isinstance(caught.value, KernelError)
    assert message in str(caught.value)


@pytest.mark.parametrize(
    ("mistake", "rule", "mark"),
    [
        (1, "gm-bounds", "overrun"),
        (2, "crash", "crash"),
        (3, "trap", "trap"),
        (4, "timeout", "hang"),
        (5, "unsupported", "unsupported"),
        (8, "crash", "tiling crash"),
        (9, "crash", "tiling abort"),
        (10, "timeout", "tiling hang"),
        (12, "host-access", "tiling reads"),
        (13, "crash", "tiling recursion"),
    ],
)
def test_a_fault_names_its_line_each_time_and_the_next_call_is_right(
    functions_root, impatient, mistake, rule, mark
):
    for _ in range(2):
        with pytest.raises(KernelError) as caught:
            (impatient if rule == "timeout" else impatient.patient).scale(X, mistake=mistake)
        finding = caught.value.findings[0]
        assert (finding.rule, line_of(finding).partition("// ")[2]) == (rule, mark)
        assert Path(finding.sites[0].file).resolve().is_relative_to(functions_root / "scale")
        assert f"{finding.sites[0].file}:{finding.sites[0].line}: " in str(caught.value)
        assert impatient.patient.scale(X).tolist() == (2 * X).tolist()


@pytest.fixture(scope="module")
def impatient(functions_root, loaded):
    ops = opsbuild.load(functions_root, timeout=1)
    ops.patient = loaded
    return ops


def test_an_exception_or_a_missing_operator_in_host_code(loaded):
    with pytest.raises(KernelError, match="nothing catches: no tiles"):
        loaded.scale(X, mistake=11)
    with pytest.raises(KernelError, match="does not model l0op::NoSuchOperator"):
        loaded.aclnn.ScaleBy(X.copy(), 1, [1], X.copy())
    assert loaded.scale(X).tolist() == (2 * X).tolist()


def test_ctrl_c_ends_a_kernel(loaded):
    scale = loaded.scale
    scale(X)
    threading.Timer(1, os.kill, (os.getpid(), signal.SIGINT)).start()
    with pytest.raises(KeyboardInterrupt):
        scale(X, mistake=4)
    assert scale(X).tolist() == (2 * X).tolist()


def test_a_breach_warns_and_check_changes_what_fails(functions_root, loaded):
    with pytest.warns(KernelWarning, match="printf-format") as warned:
        assert loaded.scale(X, mistake=6).tolist() == (2 * X).tolist()
    assert Path(warned[0].filename).read_text().splitlines()[warned[0].lineno - 1].endswith("// breach")
    with pytest.raises(KernelError, match="printf-format"):
        opsbuild.load(functions_root, check=True).scale(X, mistake=6)
    rows = np.zeros((2, 3), np.float32)
    with pytest.raises(KernelError):
        loaded.ether_line(rows, np.array((3, 1), RAMP), 0, False, blocks=2)
    opsbuild.load(functions_root, check=False).ether_line(rows, np.array((3, 1), RAMP), 0, False, blocks=2)
    assert rows.tolist() == [[0, 1, 2]] * 2


def test_a_write_to_an_input_is_a_fault_or_comes_back(functions_root, loaded):
    for scale in (loaded.scale.changing("x"), opsbuild.load(functions_root, check=False).scale):
        x = X.copy()
        scale(x.T, mistake=14)
        assert x.tolist() == [[-1, 1, 2], [3, 4, 5]]
    with pytest.raises(KernelError, match="input x"):
        loaded.scale(x, mistake=14)


@pytest.mark.parametrize("dtype", [np.float32, ml_dtypes.bfloat16])
def test_a_zero_that_the_kernel_does_not_write_cannot_pass_for_one(loaded, dtype):
    # The last is what fresh memory holds, and this kernel really writes it.
    x = np.array([0, 1, 0, 0, np.frombuffer(b"\xa5" * 4, dtype)[0]], dtype)
    y = loaded.scale(x, lambda_=1, mistake=15).astype(np.float32)
    np.testing.assert_array_equal(y, np.where(x == 0, np.nan, x.astype(np.float32)))


def test_what_is_printed_goes_to_sys_stdout(loaded, capsys):
    loaded.scale(X, mistake=7)
    printed = capsys.readouterr().out
    assert "hello, " in printed
    assert "tiling says" in printed
    assert printed.endswith("the kernel has 6 elements\n")


def test_aclnn_functions_take_their_headers_parameters(loaded):
    result = np.zeros((3, 2), np.float32)
    loaded.aclnn.ScaleBy(result, 0.5, None, X.copy().T)
    assert result.tolist() == (X.T / 2).tolist()
    assert loaded.aclnn.aclnnScale(X, None, 3, 1, 0, result.T).tolist() == (3 * X).tolist()
    with pytest.raises(UsageError, match="changed an argument that is read-only"):
        loaded.aclnn.ScaleBy(np.broadcast_to(X, X.shape), 0.5, None, X.copy())


def test_a_kernel_that_a_macro_declares(loaded):
    class Ramp(ctypes.Structure):
        _fields_ = (("length", ctypes.c_int32), ("step", ctypes.c_float))

    rows = torch.zeros(16, 3).T
    assert loaded.ether_line(rows, Ramp(16, 0.5), -2, falls=True, blocks=3) is None
    assert rows.tolist() == [[-2 - at / 2 for at in range(16)]] * 3
    for ramp, first, message in ((b"1234", 0, "has 8 bytes, not 4"), (Ramp(), 2**15, "does not fit")):
        with pytest.raises(UsageError, match=message):
            loaded.ether_line(rows, ramp, first, False, blocks=1)


def test_a_template_of_kernels(loaded):
    values, fill = np.zeros(8, np.float16), loaded["shapes::fill"].of(torch.float16, 2)
    fill(values, 3, 1.5, blocks=1)
    assert values.tolist() == [1.5] * 6 + [0] * 2
    with pytest.raises(UsageError, match="points to float16, not float32"):
        fill(X, 1, 0, blocks=1)
    with pytest.raises(KernelError) as caught:
        fill(values, 100, 0, blocks=1)
    assert line_of(caught.value.findings[0]).endswith("// fill")
    with pytest.raises(UsageError, match=r"fill\.of"):
        loaded.fill(values, 3, 1.5, blocks=1)


def test_a_later_load_sees_edits_and_another_project_has_its_own(functions_root, loaded, tmp_path):
    root = shutil.copytree(functions_root, tmp_path / "copy", ignore=shutil.ignore_patterns("build"))
    before = opsbuild.load(root)
    assert before.scale(X).tolist() == (2 * X).tolist()
    replace_in(root / "scale/op_host/scale_def.cpp", "weights[] = {1}", "weights[] = {5}")
    replace_in(root / "scale/op_kernel/scale.cpp", "kOffset = 0", "kOffset = 1")
    assert opsbuild.load(root).scale(X).tolist() == (10 * X + 1).tolist()
    assert before.scale(X).tolist() == loaded.scale(X).tolist() == (2 * X).tolist()
    # That kernel would come from the new sources, and its tiling from the old.
    with pytest.raises(KernelError, match=r"Call opsbuild\.load again"):
        before.scale(X.astype(ml_dtypes.bfloat16))


def test_a_second_chip_is_refused_by_name(loaded):
    loaded.scale(X)
    home = next(
        Path(line.split(None, 5)[5])
        for line in Path("/proc/self/maps").read_text().splitlines()
        if "libopsbuild_machine" in line
    )
    with pytest.raises(runtime.CallError, match="is an Ascend910B1, so it cannot be an ascend950"):
        runtime.open_device("emu", home.parents[1], "ascend950")


def test_two_threads_get_their_own_results_and_faults(loaded):
    def work(factor):
        for turn in range(100):
            if turn % 25 == factor:
                with pytest.raises(KernelError, match="trap" if factor == 1 else "crash"):
                    loaded.scale(X, mistake=3 if factor == 1 else 8)
            assert loaded.scale(X + turn, lambda_=factor).tolist() == (factor * (X + turn)).tolist()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, (1, 2)))


def test_calls_leak_no_memory(loaded):
    class Usage(ctypes.Structure):
        _fields_ = (("other", ctypes.c_size_t * 7), ("used", ctypes.c_size_t), ("more", ctypes.c_size_t * 2))

    usage = ctypes.CDLL(None).mallinfo2
    usage.restype = Usage

    def held_after_calls():
        for _ in range(300):
            loaded.scale(X)
            loaded.pieces([X[0]], X[0].copy(), [1])
        mappings = len(Path("/proc/self/maps").read_text().splitlines())
        return np.array([usage().used, sys.getallocatedblocks(), mappings])

    held_after_calls()
    growth = np.min([-held_after_calls() + held_after_calls() for _ in range(2)], axis=0)
    assert (growth < [300 * 16, 300, 10]).all(), growth


def test_numpy_alone_serves_and_nothing_is_left_behind(functions_root, loaded):
    loaded.scale(X)
    before = set(functions_root.glob("build/*/.loaded/*"))
    script = """import sys, numpy, opsbuild
print(opsbuild.load(sys.argv[1]).scale(numpy.ones(2, "float32")).tolist(), "torch" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", script, functions_root], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("[2.0, 2.0] False\n", "")
    assert before == set(functions_root.glob("build/*/.loaded/*")) != set()


def test_descriptions_survive_json(functions_root, loaded):
    loaded.scale(X)
    (vendor,) = functions_root.glob("build/*/scale-*/build/staged/packages/vendors/*")
    signature = describe(vendor, "ascend910b").operators["Scale"]
    again = runtime.Signature.from_json(json.loads(json.dumps(signature.to_json())))
    assert (again.parameters, again.generated.name) == (signature.parameters, "aclnnScale")


@pytest.mark.parametrize(
    ("dtype", "array"), [("int4", np.asarray), ("int4", torch.as_tensor), ("hifloat8", torch.as_tensor)]
)
def test_an_output_that_no_array_can_hold_is_refused_by_name(functions_root, loaded, dtype, array):
    loaded.scale(X)
    (folder,) = functions_root.glob("build/*/scale-*/build/staged/packages/vendors/*")
    signature = describe(folder, "ascend910b").operators["Scale"]
    y = replace(signature.outputs[0], dtypes=(dtype, dtype))
    signature = replace(signature, parameters=(*signature.parameters[:-1], y), outputs=(y,))
    scale = runtime.Operator(loaded._loader.function("scale").vendor, signature)
    with pytest.raises(runtime.CallError, match=f"has the dtype {dtype}, of which"):
        scale(array(X))


def test_the_runtime_knows_the_same_dtypes():
    assert {name: (dtype.acl, dtype.size) for name, dtype in DTYPES.items()} == PASSED_DTYPES
