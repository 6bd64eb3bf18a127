"""Tensors that are on the NPU already, and what `opsbuild.load` does for CANN."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.cann import make_cann
from support.cli import sample_project, write_files

ON_THE_NPU = """
import ctypes, os, sys, numpy, pytest, torch, opsbuild, opsbuild.npu
from pathlib import Path
from opsbuild.call import runtime
from opsbuild.call.described import describe

opsbuild.npu.provide()
root, host = Path(sys.argv[1]), torch.arange(6.0).reshape(2, 3)
ops, x = opsbuild.load(root), host.npu()

assert (y := ops.scale(x.T, host.T)).device == x.device and torch.equal(y.cpu(), 3 * host.T)
total = torch.tensor([[-9.0, 5], [1, 5], [1, 5]]).npu()
heads, _, positive = ops.pieces([x[1]], total[:, 0], torch.tensor([2]).npu())
assert (heads[0].tolist(), total.tolist(), positive.tolist()) == ([3, 4], [[-6, 5], [5, 5], [6, 5]], [1, 2])
with pytest.raises(opsbuild.KernelError):
    ops.scale(x, mistake=1)
assert torch.equal(ops.scale(opsbuild.load(root, check=False).scale(x)).cpu(), 4 * host)
values = torch.zeros(4, dtype=torch.float16).npu()
ops.fill.of("half", 2)(values, 1, 3, blocks=1)
assert values.tolist() == [3, 3, 0, 0]

given = host.npu()
with torch.npu.graph(graph := torch.npu.NPUGraph()):
    y = ops.scale(ops.scale(given) + 1)
    ops.fill.of("half", 2)(values, 1, 5, blocks=1)
    with pytest.raises(RuntimeError, match="107027"):
        ops.pieces([x[1]], total[:, 0], x[0, 2:].long())
given.fill_(3)
graph.replay()
assert (y.unique().tolist(), values.tolist()) == ([14], [5, 5, 0, 0])
del given
torch.npu.empty_cache()
with pytest.raises(opsbuild.KernelError, match="replay-freed"):
    graph.replay()

# The emulator's libraries now stand for CANN's, with none of what they add for Python.
calls = []
class Recording(runtime.Device):
    def function(self, name, result=ctypes.c_int):
        calls.append(name)
        return super().function(name, result)
    def status_of(self, function, *arguments):
        calls.append((function.__name__, getattr(arguments[-1], "value", None)))
        return super().status_of(function, *arguments)

home = Path(opsbuild.api.settings.open_workspace({"root": root}).toolkit.home)
(folder,) = root.glob("build/*/scale-*/build/staged/packages/vendors/*")
vendor = runtime.Vendor(Recording(home), folder, inference=home / "lib64/libopsbuild_machine.so")
assert os.environ["ASCEND_CUSTOM_OPP_PATH"] == str(folder)
scale = runtime.Operator(vendor, describe(folder, "ascend910b").operators["Scale"])
torch.npu.synchronize()
with torch.npu.stream(stream := torch.npu.Stream()):
    y = scale(x, copies=2)
assert ("aclnnScale", stream.npu_stream) in calls
assert not {"aclrtMemcpy", "aclrtMalloc", "aclrtSynchronizeStream"} & set(calls)
stream.synchronize()
assert torch.equal(y.cpu(), torch.stack([2 * host] * 2))
assert scale(host.numpy()).tolist() == (2 * host).tolist() and "aclrtMemcpy" in calls

sys.modules["torch_npu"].get_npu_format = lambda _: 4
with pytest.raises(runtime.ArgumentError, match="private format 4"):
    scale(x)
"""
IN_BLOCKS = """
import sys, pytest, torch, opsbuild, opsbuild.npu
opsbuild.npu.provide()
import torch_npu

torch.npu.config.allow_internal_format = True
ops, host = opsbuild.load(sys.argv[1]), torch.arange(1024.0).reshape(32, 32)
plain, blocked = host.npu(), torch_npu.npu_format_cast(host.npu(), 29)
# The kernel takes elements as they lie.
stored = torch.cat([host[:, :16], host[:, 16:]]).reshape(32, 32)
assert torch.equal(ops.scale(blocked, plain).cpu(), 2 * stored + host)
assert torch.equal(ops.scale(plain).cpu(), 2 * host)
ops.aclnn.ScaleBy(result := torch.empty_like(plain), 3.0, None, blocked)
assert torch.equal(result.cpu(), 3 * stored)
for arguments, words in [
    ((plain, blocked), "bias: .* 29 .FRACTAL_NZ., which it is not declared with"),
    ((blocked.T,), "x: it is a view of a tensor in FRACTAL_NZ"),
    ((blocked.view(16, 64),), "x: it is a view"),
    ((torch_npu.npu_format_cast(plain.bfloat16(), 29),), "does not take x in FRACTAL_NZ"),
]:
    with pytest.raises(opsbuild.UsageError, match=words):
        ops.scale(*arguments)
"""
ON_CANN = """
import os, sys, types, pytest, opsbuild
from pathlib import Path

root, cann = map(Path, sys.argv[1:])
for settings in ({"mode": "sim"}, {"check": True}):
    with pytest.raises(opsbuild.UsageError, match="cannot join a Python"):
        opsbuild.load(root, toolkit=cann, **settings)

sys.modules["torch"] = types.SimpleNamespace(npu=types.SimpleNamespace(is_initialized=lambda: True))
with pytest.raises(opsbuild.UsageError, match="may run the AddExample in .*built-in instead"):
    opsbuild.load(root, toolkit=cann)
del sys.modules["torch"]

for _ in range(2):
    opsbuild.load(root, toolkit=cann)
    (vendor,) = os.environ["ASCEND_CUSTOM_OPP_PATH"].split(":")
    assert list(Path(vendor).rglob("AddExample*.o"))

with (root / "ops/add_example/op_kernel/add_example.cpp").open("a") as kernel:
    kernel.write("// edited")
with pytest.raises(opsbuild.UsageError, match="another build of AddExample"):
    opsbuild.load(root, toolkit=cann)
with pytest.raises(opsbuild.call.runtime.CallError, match="has loaded the toolkit in .*cann, so"):
    opsbuild.call.runtime.open_device("emu", root)
"""


def python(script, *arguments):
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.usefixtures("loaded")
def test_npu_tensors_are_not_copied_and_use_the_current_stream(functions_root):
    python(ON_THE_NPU, functions_root)


def test_fractal_nz_reaches_only_what_is_declared_with_it(tmp_path):
    root = shutil.copytree(Path(__file__).with_name("fixtures") / "functions", tmp_path / "project")
    definition = root / "scale/op_host/scale_def.cpp"
    text = definition.read_text().replace("ge::DT_BF16}", "ge::DT_BF16, ge::DT_FLOAT}")
    formats = "Format({ge::FORMAT_ND, ge::FORMAT_ND, ge::FORMAT_FRACTAL_NZ}).Auto"
    definition.write_text(text.replace("FormatList({ge::FORMAT_ND}).Auto", formats))
    python(IN_BLOCKS, root)


def test_cann_gets_its_vendors_at_once_and_never_a_second_version(tmp_path):
    cann = make_cann(tmp_path / "cann")
    write_files(
        cann.home, {"opp/built-in/op_impl/ai_core/tbe/config/ascend910b/info.json": '{"AddExample": {}}'}
    )
    done = python(ON_CANN, sample_project(tmp_path / "project"), cann.home)
    # The stand-in has no headers.
    assert "cannot infer shapes on this CANN" in done.stderr
