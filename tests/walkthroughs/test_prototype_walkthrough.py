"""Operators from prototypes: with only their arithmetic and their goldens written, they pass."""

import json
import re
import subprocess
import sys
from pathlib import Path

from support.cli import opsbuild

FLOATS = ["fp16", "bf16", "float"]
ODD_TEXT = 'a "b" \\n ${c} #d: 长 ??/'


def tensor(name, types, param_type="required", **more):
    return {"name": name, "param_type": param_type, "type": types, **more}


def attribute(name, kind, default):
    return {"name": name, "param_type": "optional", "type": kind, "default_value": default}


BLEND = {
    "op": "Blend",
    "input_desc": [tensor("x", FLOATS), tensor("bias", FLOATS, "optional"), tensor("on", "bool")],
    "output_desc": [tensor("y", FLOATS), tensor("count", "int8", "optional")],
    "attr": [
        attribute("lambda", "float", "0.5"),
        attribute("tile_length", "int", -3),
        attribute("negates", "bool", True),
        attribute("mode", "string", ODD_TEXT),
        attribute("weights", "list_float", [2, 4]),
        {"name": "axes", "type": "list_int"},
        attribute("flags", "list_bool", "{false, true}"),
    ],
}
# More tensors than queues can double, in lists that go tensor by tensor; the first changes in place.
STEP = {
    "op": "ForeachStep",
    "input_desc": [tensor(name, ["half", "int32"], "dynamic") for name in "abcde"],
    "output_desc": [tensor("a", ["half", "int32"], "dynamic")],
}
TOTAL = {
    "op": "Total",
    "input_desc": [tensor("terms", "float", "dynamic", format="NCHW")],
    "output_desc": [tensor("sum", "float", format="NCHW")],
}
BARRIER = "AscendC::PipeBarrier<PIPE_V>();"
WRITTEN = {
    "blend": (
        [
            "bool asGiven = tiling.negates && tiling.mode[2] == '\"' && tiling.flags[1] && tiling.axes[0];",
            "const float weight = asGiven ? tiling.weights[tiling.weightsSize - 1] : 0;",
            "AscendC::Muls(yOut, xIn, tiling.lambda * weight, count);",
            "if (tiling.hasBiasIn) AscendC::Add(yOut, yOut, biasIn, count);",
            "AscendC::Muls(scratch, onIn, static_cast<float>(tiling.tileLengthAttr), count);",
            "AscendC::Add(countOut, scratch, xIn, count);",
        ],
        f"assert mode == {ODD_TEXT!r}\n"
        "    y = x * lambda_ * weights[-1]\n"
        "    return y if bias is None else (y + bias, np.rint(np.float32(on * tile_length + x)))",
    ),
    "foreach_step": (
        [
            "AscendC::Add(aOut, aIn, bIn, count);",
            *(f"AscendC::Add(aOut, aOut, {n}In, count);" for n in "cde"),
        ],
        "return [sum(each) for each in zip(a, b, c, d, e)]",
    ),
    "total": (
        [
            "AscendC::Duplicate(sumOut, 0.0f, count);",
            "for (uint32_t i = 0; i < termsIn.Size(); ++i) {",
            "AscendC::Add(sumOut, sumOut, termsIn.Load(i), count); }",
        ],
        "return sum(terms)",
    ),
}
INFERRED = """
import numpy as np, opsbuild
ops = opsbuild.load(".")
x = np.arange(6, dtype=np.float16).reshape(2, 3)
y, count = ops.blend(x, x, x > 2, axes=[1])
assert (y.dtype, count.dtype) == (np.float16, np.int8)
assert np.array_equal(y, 3 * x) and np.array_equal(count, x - 3 * (x > 2))
lists = [[np.full(shape, value, np.int32) for shape in ((3,), (70, 101))] for value in range(5)]
ops.foreach_step(*lists)
assert [(each.shape, *np.unique(each)) for each in lists[0]] == [((3,), 10), ((70, 101), 10)]
"""


def rewrite(file, pattern, text):
    changed, count = re.subn(pattern, lambda _: text, Path(file).read_text(encoding="utf-8"))
    assert count == 1
    Path(file).write_text(changed, encoding="utf-8")


def results(*options, status):
    return json.loads(opsbuild("test", "--json", *options, status=status).stdout)["results"]


def test_only_the_arithmetic_and_the_golden_are_left_to_write():
    Path("ops").mkdir()
    Path("all.json").write_text(json.dumps([BLEND, STEP, TOTAL]))
    assert opsbuild("new", "ops", "--from", "all.json").stderr.count("computes nothing yet") == 3

    (unwritten,) = results("--ops", "total", status=1)
    assert unwritten["verdict"] == "failed" and "write the golden function of Total" in unwritten["reason"]
    for name, (_, golden) in WRITTEN.items():
        rewrite(f"ops/{name}/tests/golden.py", r"raise NotImplementedError.*", golden)
    assert [each["verdict"] for each in results("--ops", "total", status=1)] == ["failed"]

    for name, (arithmetic, _) in WRITTEN.items():
        rewrite(f"ops/{name}/op_kernel/{name}.h", r"// TODO.*", f"\n{BARRIER}\n".join(arithmetic))
    assert [each["verdict"] for each in results("--check", status=0)] == ["verified"] * 4

    # No case uses the operators' own shape and type inference.
    subprocess.run([sys.executable, "-c", INFERRED], check=True)


def test_an_operator_that_no_case_can_call_still_builds():
    prototype = {
        "op": "Make",
        "output_desc": [tensor("y", ["complex32", "int4"], format="FRACTAL_NZ")],
        "attr": [attribute("rows", "list_list_int", [[1, 2], [3]]), attribute("to", "type", "DT_FLOAT16")],
    }
    Path("make.json").write_text(json.dumps(prototype))
    assert "It has no cases" in opsbuild("new", "ops/make", "--from", "make.json").stderr
    opsbuild("build")
    (info,) = {file.read_text() for file in Path("build").rglob("operators/Make.json")}
    (output,), (rows, to) = (json.loads(info)[key] for key in ("outputs", "attrs"))
    assert (output["dtypes"], output["formats"]) == ([33, 29], [29, 29])
    assert (rows["ints"], rows["row_lengths"], to["ints"]) == ([1, 2, 3], [2, 1], [1])
