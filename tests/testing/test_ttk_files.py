"""Reading TTK case files, and TTK's rules for inputs and tolerances. Nothing is built."""

import codecs
import math
from collections import namedtuple
from types import SimpleNamespace

import numpy as np
import pytest
from support.cli import write_files

from opsbuild.dtypes import find_dtype
from opsbuild.errors import UsageError
from opsbuild.testing.formats.table import literal
from opsbuild.testing.golden import Expected
from opsbuild.testing.tolerances import measure
from opsbuild.testing.ttk.binding import attributes_of
from opsbuild.testing.ttk.cross_check import CrossCheck
from opsbuild.testing.ttk.planning import plan_rows
from opsbuild.testing.ttk.row import Closeness, Row, RowTensor
from opsbuild.testing.ttk.standards import Declared, allowance_for, ratios_for
from opsbuild.testing.ttk.values import drawn
from opsbuild.testing.vacuity import find_vacuity
from opsbuild.toolkit.soc import SOCS

GOLDEN = '__golden__ = {"kernel": {"join": "golden"}}\nraise SystemExit("it must not be run")\n'
CELLS = {
    "testcase_name": "尾块",
    "op_name": "join",
    "input_shapes": "(((2, 3), (4, 3)), None, ())",
    "input_dtypes": "('fp16', None, 'int64')",
    "output_shapes": "[[6, 3]]",
    "output_dtypes": "('bf16')",
    "input_data_ranges": "((-inf, 1, nan), None, (None, 5))",
    "attributes": "{'axis': -1}",
    "absolute_precision": "1e-08",
    "is_enabled": "True",
}


def table(delimiter=",", **changes):
    cells = {**CELLS, **changes}
    return f"{delimiter.join(cells)}\n" + delimiter.join(f'"{cell}"' for cell in cells.values()) + "\n"


@pytest.fixture
def plan(tmp_path):
    def planned(data, soc="ascend910b", name="ttk_kernel_join_st.csv"):
        file = (
            write_files(tmp_path, {"tests/assets/golden.py": GOLDEN, f"tests/st/{name}": ""})
            / "tests/st"
            / name
        )
        file.write_bytes(data if isinstance(data, bytes) else data.encode())
        return plan_rows(SimpleNamespace(folder=tmp_path, name="join"), SOCS[soc], 1000, 0)

    return planned


def test_a_row(plan):
    (planned,) = plan(table())
    row = planned.plan.case.row
    (first, second), omitted, scalar = row.inputs
    assert (planned.name, row.attributes, omitted) == ("尾块", {"axis": -1}, None)
    assert (first.shape, second.shape, second.dtype) == ((2, 3), (4, 3), "float16")
    assert str(second.bounds) == "(-inf, 1, nan)"
    assert scalar == RowTensor((), "int64", bounds=(-2, 5))
    assert row.outputs == (RowTensor((6, 3), "bfloat16"),)


@pytest.mark.parametrize(
    "saved",
    [
        codecs.BOM_UTF8
        + table(is_enabled="TRUE", absolute_precision="1.00E-08").replace("\n", "\r\n").encode(),
        "sep=;\n" + table(";", absolute_precision="1,00E-08") + ";;;\n",
        table("\t").encode("utf-16"),
        table(remark="备注").encode("gbk"),
        "My cases,,\n\n" + table().replace("op_name", " Op Name ").replace("\n", ",,\n"),
        table(attributes="{‘axis’：-1}", my_notes="any"),
    ],
)
def test_a_file_that_a_spreadsheet_saved_reads_the_same(plan, saved):
    assert repr(plan(saved)[0].plan.case.row) == repr(plan(table())[0].plan.case.row)


@pytest.mark.parametrize(
    ("changes", "verdict", "text"),
    [
        ({"is_enabled": "FALSE", "input_shapes": "("}, "skipped", "is_enabled"),
        ({"soc_series": "('Ascend950',)"}, "skipped", "leaves out ascend910b"),
        ({"soc_series": "-Ascend910B"}, "skipped", "leaves out ascend910b"),
        ({"op_name": "other"}, "skipped", "no golden.py registers a function for other"),
        ({"output_shapes": "((1001,),)"}, "skipped", "1001 elements, and --max-elements is 1000"),
        ({"output_shapes": "((0, 9999999999),)"}, "skipped", "--max-elements"),
        ({"is_enabled": "perhaps"}, "failed", "line 2: is_enabled"),
        ({"input_shapes": "((-1, 3),)"}, "failed", "input_shapes: it needs up to 32 sizes"),
        ({"input_dtypes": "('fp16', None)"}, "failed", "a tensor has no dtype"),
        ({"input_dtypes": "complex16"}, "failed", "unknown dtype 'complex16'"),
        ({"input_formats": "BN_WEIGHT"}, "failed", "does not model the format BN_WEIGHT"),
        ({"input_ori_formats": "NCWH"}, "failed", "input_ori_formats: opsbuild does not model"),
        ({"output_ori_shapes": f"({(1,) * 26},)"}, "failed", "output_ori_shapes: an original shape has at"),
        ({"manual_input_binaries": "('x.bin',)"}, "failed", "manual_input_binaries: opsbuild does not model"),
        ({"attributes": "{'!option': 1}"}, "failed", "TTK's own attribute !option"),
        ({"input_data_ranges": "(('a', 1),)"}, "failed", "a range is (low, high)"),
        ({"input_format": "NCHW"}, "failed", "unknown column 'input_format'"),
    ],
)
def test_rows_that_do_not_run(plan, changes, verdict, text):
    (planned,) = plan(table(**changes))
    assert planned.plan.verdict == verdict
    assert text in planned.plan.reason


def test_a_soc_series_that_has_the_soc(plan):
    assert plan(table(soc_series="('Ascend910B', '-Ascend310P')"))[0].plan.case.name == "尾块"


@pytest.mark.parametrize(
    "cell", ["open('{}', 'w')", "[open('{}', 'w') for _ in 'x']", "9**9**9", "(" * 500 + ")" * 500]
)
def test_a_cell_is_never_executed(tmp_path, cell):
    with pytest.raises(UsageError, match="is not a literal"):
        literal(cell.format(tmp_path / "made"))
    assert not (tmp_path / "made").exists()


def test_another_architectures_file_serves_only_if_there_is_no_other(plan):
    assert plan(table(), name="arch35/ttk_a.csv")[0].plan.case.row.written_for == "arch35"
    assert [each.name for each in plan(table(testcase_name="own"), name="ttk_b.csv")] == ["own"]
    both = plan(table(), "ascend950", name="ttk_b.csv")
    assert [each.name for each in both] == ["尾块", "尾块@ttk_b.csv:2"]


def test_a_golden_may_be_in_any_assets_folder(plan, tmp_path):
    file = tmp_path / "tests/ut/op_host/assets/golden.py"
    write_files(file.parent, {file.name: GOLDEN.replace("join", "split")})
    assert plan(table(op_name="split"))[0].plan.case.row.hooks.golden.file == file


@pytest.mark.parametrize(
    ("written", "given"),
    [
        ({"nan_in__": 1, "axis": 2, "other": 3}, {"nan": 1, "axes": 2}),
        ({"axis": 1, "axes": 2, "nan": 3, "nan_in__": 4}, {"axes": 2, "nan": 3}),
    ],
)
def test_other_spellings_of_an_attribute_serve_if_its_own_is_missing(written, given):
    Parameter = namedtuple("Parameter", "name")
    signature = SimpleNamespace(parameters=[Parameter("axes"), Parameter("nan")])
    found, _ = attributes_of(Row("opdef", "join", written), signature)
    assert {parameter.name: value for parameter, value in found.items()} == given


@pytest.mark.parametrize(("shape", "cause"), [((2, 0), "empty"), ((2, 1), "case")])
def test_an_empty_result_is_meant_only_if_the_row_says_so(shape, cause):
    row = Row("opdef", "join", {}, outputs=(RowTensor(shape, "float32"),))
    trial = SimpleNamespace(case=SimpleNamespace(row=row), extents=())
    binding = SimpleNamespace(trial=trial, inputs={}, compared=["y"])
    assert find_vacuity(binding, Expected({"y": [np.zeros((2, 0), np.float32)]})).cause == cause


def values(dtype, *bounds):
    return drawn(RowTensor((400,), dtype, bounds=bounds), np.random.default_rng(0))


def test_a_range_includes_its_bounds_and_its_further_values():
    drawn_values = values("float32", 1, 2, math.inf, -7)
    assert {1, 2, math.inf, -7} <= set(drawn_values.tolist())
    assert set(drawn_values[(drawn_values < 1) | (drawn_values > 2)].tolist()) == {math.inf, -7}
    assert np.isnan(values("bfloat16", math.nan, math.nan)).all()
    assert set(values("uint8", -5, 2).tolist()) == {0, 1, 2}
    assert values("int64", 2**63 - 1, 2**63 - 1).min() == 2**63 - 1
    assert (values("bool", 1, 1).all(), values("bool", 0, 0).any()) == (True, False)
    assert (np.abs(values("float32", -math.inf, math.inf)) < 1).sum() > 50


@pytest.mark.parametrize(
    ("dtype", "declared", "right", "wrong", "count", "passes"),
    [
        ("float32", {}, 1, 1.0009, 200, True),
        ("float32", {}, 1, 1.005, 2, True),
        ("float32", {}, 1, 1.005, 3, False),
        ("float32", {}, 1, 1.02, 1, False),
        ("float32", {}, 1, math.nan, 1, False),
        # Within rtol, and over the cap on any one error.
        ("float32", {}, 1000, 1000.5, 1, False),
        # At 2^30 a step is 128, and the cap is 32 of them unless the spec gives one.
        ("float32", {}, 2**30, 2**30 + 32 * 128, 200, True),
        ("float32", {}, 2**30, 2**30 + 33 * 128, 1, False),
        ("float32", {"max_abs_error_limit": 0.01}, 2**30, 2**30 + 128, 1, False),
        ("float16", {}, 1, 1.09, 2, True),
        ("float32", {"rtol": 0.01}, 1, 1.005, 200, True),
        ("int32", {"standard": "mix_tolerance"}, 1000, 1001, 1, False),
        ("int8", {"standard": "quant"}, 5, 6, 200, True),
        ("int8", {"standard": "quant"}, 5, 7, 1, False),
        ("float32", {"standard": "binary_equal"}, 0.0, -0.0, 1, False),
        ("float32", {"standard": "stat_rel_err"}, 1, 1.001, 10, True),
        ("float32", {"standard": "stat_rel_err"}, 1, 1.001, 100, False),
        ("float32", {"standard": "stat_rel_err"}, 1, 1.002, 1, False),
        ("complex64", {}, 1j, 1.0005j, 1, False),
    ],
)
def test_tolerances(dtype, declared, right, wrong, count, passes):
    expected = np.full(200, right, dtype)
    actual = expected.copy()
    actual[:count] = wrong
    allowance = allowance_for(find_dtype(dtype), Declared({dtype: declared}), Closeness())
    assert (measure(actual, expected, allowance).used <= 1) == passes


@pytest.mark.parametrize(
    ("declared", "text"),
    [
        ({"standard": "cosine"}, "cosine"),
        ({"threshold": 1}, "threshold"),
        ({"standard": "cross_check", "level": "L9"}, "L9"),
        ({"standard": "cross_check", "rtol": 1}, "rtol"),
    ],
)
def test_a_tolerance_that_is_not_modelled_fails_by_name(declared, text):
    with pytest.raises(UsageError, match=text):
        allowance_for(find_dtype("float32"), Declared({"float32": declared}), Closeness())


def test_a_large_value_does_not_raise_the_cap_for_one_that_misses():
    expected = np.array([30000, *[1] * 199], np.float16)
    actual = np.array([30016, 2, *[1] * 198], np.float16)
    allowance = allowance_for(find_dtype("float16"), Declared({}), Closeness())
    assert np.flatnonzero(measure(actual, expected, allowance).wrong).tolist() == [1]


def test_a_chosen_standard_replaces_the_specs_for_floats():
    declared = Declared({"float32": {"standard": "cross_check"}, "int8": {"standard": "quant"}}, "isclose")
    assert ratios_for(find_dtype("float32"), declared) is None
    assert allowance_for(find_dtype("float32"), declared, Closeness(rtol=0.25)).rtol == 0.25
    assert allowance_for(find_dtype("int8"), declared, Closeness()).atol == 1


@pytest.mark.parametrize(
    ("level", "exact", "rival", "wrong", "count", "text"),
    [
        ("L1", 1, 1.001, 1.0014, 200, ""),
        ("L1", 1, 1.001, 1.0016, 200, "is 1.6 times the third party's, where 1.5 is allowed"),
        ("L2", 1, 1.001, 1.0014, 200, "where 1.2 is allowed"),
        ("L1", 1, 1.001, 1.006, 1, "the largest relative error of y is 6 times"),
        # A third party's error counts as at least 2^-14.
        ("L1", 1, 1, 1 + 2**-14, 200, ""),
        ("L1", 1, math.inf, 1.001, 200, "times the third party's"),
        ("L1", 0, 0, 1e-6, 2, ""),
        ("L1", 0, 0, 1e-6, 3, "the count of misses near 0 of y is 3 times"),
        ("L1", 1, math.nan, math.nan, 1, "1 of 200 elements of y are wrong"),
    ],
)
def test_cross_check(level, exact, rival, wrong, count, text):
    limits = ratios_for(
        find_dtype("float32"), Declared({"float32": {"standard": "cross_check", "level": level}})
    )
    check = CrossCheck(np.full(200, float(exact)), np.full(200, float(rival)), limits)
    expected = np.full(200, exact, np.float32)
    actual = expected.copy()
    actual[:count] = wrong
    summary = check.compare("y", expected, actual, None).summary
    assert text in summary
    assert bool(summary) == bool(text)
