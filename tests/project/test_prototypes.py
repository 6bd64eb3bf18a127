"""`opsbuild new --from`: what it reads and what it refuses. Nothing is built here."""

import ast
import copy
import json
from pathlib import Path

import pytest

from opsbuild.cli.main import run
from opsbuild.project.prototype.reader import read_prototypes
from opsbuild.testing.formats.yaml import read_cases

SCALE = {
    "op": "ScaleBy",
    "input_desc": [
        {"name": "x", "param_type": "required", "format": ["ND", "ND"], "type": ["float16", "float"]}
    ],
    "output_desc": [
        {"name": "y", "param_type": "required", "format": ["ND", "ND"], "type": ["float16", "float"]}
    ],
    "attr": [{"name": "by", "param_type": "optional", "type": "float", "default_value": 0.5}],
}
CLEAN = json.dumps([SCALE], indent=4)


def changed(section=None, **fields):
    prototype = copy.deepcopy(SCALE)
    (prototype[section][0] if section else prototype).update(fields)
    return json.dumps(prototype)


def create(content, path="ops/scale_by", *options, status=0):
    Path("op.json").write_bytes(content if isinstance(content, bytes) else content.encode())
    assert run(["new", path, "--from", "op.json", *options]) == status
    return {str(file.relative_to(path)): file.read_bytes() for file in Path(path).rglob("*.*")}


def read(content):
    Path("op.json").write_text(content)
    (prototype,) = read_prototypes(Path("op.json"))
    return prototype


@pytest.mark.parametrize(
    "content",
    [
        ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
        CLEAN.encode("utf-16"),
        json.dumps(SCALE),
        CLEAN.replace("required", "REQUIRED").replace("input_desc", "Input_Desc").replace("ND", "nd"),
        changed(language="cpp", 说明="缩放"),
        changed("input_desc", type=[" FP16", "DT_FLOAT"], format="FORMAT_ND", param_type=None),
        changed("input_desc", type="half,fp32", format=[], name=" x "),
        changed("attr", type="Float", default_value="5e-1f"),
    ],
    ids=range(8),
)
def test_other_spellings_give_the_same_operator(content):
    assert create(content, "other/scale_by") == create(CLEAN)


def test_one_type_or_format_stands_for_all_and_a_family_for_its_members():
    assert [each.name for each in read(changed("input_desc", type="bool")).inputs[0].elements] == ["bool"] * 2
    (x,) = read(changed("input_desc", type="IndexNumberType", format="NZ")).inputs
    assert ([each.constant for each in x.elements], x.formats) == (
        ["DT_INT32", "DT_INT64"],
        ("FRACTAL_NZ",) * 2,
    )
    (x,) = read(changed("input_desc", type=["bf16"], format=["NCHW", "C1HWNCoC0"])).inputs
    assert ([each.constant for each in x.elements], x.formats) == (["DT_BF16"] * 2, ("NCHW", "C1HWNCoC0"))


@pytest.mark.parametrize(
    ("kind", "default", "line"),
    [
        ("int", "-7", "Int(-7)"),
        ("int", 3.0, "Int(3)"),
        ("float", 1, "Float(1.0f)"),
        ("float", 1e-6, "Float(1e-06f)"),
        ("float", "", "Float()"),
        ("bool", "False", "Bool(false)"),
        ("string", '");x', r'String("\042\051\073x")'),
        ("type", "bf16", "Int(27)"),
        ("listInt", "[1, -2]", "ListInt({1, -2})"),
        ("list_int", [], "ListInt({})"),
        ("list_float", "{1, 2.5e3}", "ListFloat({1.0f, 2500.0f})"),
        ("list_bool", [True, 0], "ListBool({true, false})"),
        ("list_type", "[ge::DT_INT8, float]", "ListInt({2, 0})"),
    ],
)
def test_defaults(kind, default, line):
    files = create(changed("attr", type=kind, default_value=default))
    assert f'Attr("by").AttrType(OPTIONAL).{line};' in files["op_host/scale_by_def.cpp"].decode()


@pytest.mark.parametrize("name", ["null", "On", "from", "np", "dtype", "y1"])
@pytest.mark.parametrize("text", ["no", "010", "a: b # c", "'\"\\ {{ 长 }}"])
def test_names_and_text_stay_what_they_are(name, text):
    files = create(changed("attr", name=name, type="string", default_value=text))
    (case,) = read_cases(Path("ops/scale_by/tests/cases.yaml"))
    assert case.attributes == {name: text}
    assert len(ast.parse(files["tests/golden.py"]).body[1].args.args) == 2


def test_each_combination_has_a_case_and_a_rule():
    prototype = json.loads(changed("input_desc", type=["half", "float", "int8", "hifloat8"], format="ND"))
    prototype["output_desc"][0].update(type=["half", "float", "int32", "half"], format="ND")
    files = create(json.dumps(prototype))
    same, wider = read_cases(Path("ops/scale_by/tests/cases.yaml"))
    assert (same.dtypes, same.outputs) == (("float16", "float32"), {})
    assert (wider.dtypes, wider.outputs["out"].dtype) == (("int8",), "int32")
    rule = b"== ge::DT_INT8) {\n        context->SetOutputDataType(0, ge::DT_INT32);"
    assert rule in files["op_host/scale_by_infershape.cpp"]


def test_the_path_chooses_among_several_operators(capsys):
    both = json.dumps([SCALE, {**SCALE, "op": "ROIScaleV2"}])
    assert "op_kernel/roi_scale_v2.cpp" in create(both, "ops/roi_scale_v2")
    assert create(both, "ops/other", status=2) == {}
    assert "Try ops/scale_by or ops/roi_scale_v2" in capsys.readouterr().err
    # One exists already, so none is written.
    create(both, "ops", status=2)
    assert not Path("ops/scale_by").exists()
    assert create(both, "ops/scale_by", "--dry-run") == {}


def test_the_prototype_may_lie_in_the_new_folder():
    Path("scale_by").mkdir()
    Path("scale_by/op.json").write_text(CLEAN)
    assert run(["new", "scale_by", "--from", "scale_by/op.json"]) == 0
    assert Path("scale_by/op.json").read_text() == CLEAN and Path("scale_by/op_kernel/scale_by.h").is_file()


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.replace("0.5", "0.5,"), "op.json: line 3"),
        (CLEAN.replace('"op"', "“op”"), "at '“'"),
        (changed(说明="缩放").encode().decode("unicode_escape").encode("gbk"), "not UTF-8"),
        ("", "at the end of the file"),
        ("[]", "has no operator"),
        ("[" * 100_000, "nested too deeply"),
        (" " * 2**20 + CLEAN, "larger than 1 MiB"),
        ("[1]", "[0]: expected an object"),
        (json.dumps([SCALE, SCALE]), "two operators are named alike"),
        (CLEAN.replace('"op"', '"op": "A", "op"'), "'op' comes twice"),
        (CLEAN.replace('"attr"', '"attrs"'), "Did you mean attr?"),
        (changed(op="scale_by"), "Write such as ScaleBy"),
        (changed(output_desc=[]), "has no output"),
        (changed("input_desc", name="x); //"), "input_desc[0]: 'x); //' cannot be a name"),
        (changed("input_desc", name="default"), "Try default_value"),
        (changed("input_desc", name="Y"), "two parameters are named alike"),
        (changed("input_desc", name="y", type="int8"), "described differently"),
        (changed("input_desc", type=["half", "flaot"]), "Did you mean float"),
        (changed("input_desc", type="string"), "--kind aicpu"),
        (changed("input_desc", type=[16]), "`type` is not a string"),
        (changed("input_desc", type="half,float,int8"), "3 types and 2 formats"),
        (changed("input_desc", type="half,float,int8", format="ND"), "x has 3 types, and y has 2"),
        (changed("input_desc", format="XY"), "unknown format"),
        (changed("input_desc", param_type="optinal"), "Did you mean optional?"),
        (changed("attr", param_type="dynamic"), "unknown param_type"),
        (changed("attr", type="list_string"), "an OpDef has no attribute"),
        (changed("attr", default_value="0,5"), "attr[0]: default_value: '0,5' is not a value"),
        (changed("attr", default_value=1e39), "is not a value"),
        (changed("attr", type="int", default_value=2**63), "is not a value"),
        (changed("attr", type="int", default_value="010"), "is not a value"),
        (changed("attr", type="list_int", default_value=[[1]]), "expected one int"),
        (changed("attr", type="string", default_value="a\nb"), "printable text"),
    ],
    ids=lambda value: "" if len(value) > 60 else None,
)
def test_refusals(content, message, capsys):
    assert create(content, status=2) == {}
    assert message in capsys.readouterr().err
