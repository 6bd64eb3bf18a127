"""Reading cases.yaml, matching it to an API, sweeping and comparing. Nothing is compiled."""

from dataclasses import replace

import ml_dtypes
import numpy as np
import pytest
from support.cli import write_files

from opsbuild.call.aclnn import read_apis
from opsbuild.call.signature import choose
from opsbuild.dtypes import find_dtype
from opsbuild.errors import UsageError
from opsbuild.project.config import read_config
from opsbuild.project.items import Operator
from opsbuild.testing.binding import bind
from opsbuild.testing.cases import having_case
from opsbuild.testing.compare import compare
from opsbuild.testing.formats.yaml import read_cases
from opsbuild.testing.labels import trial_from_label
from opsbuild.testing.sweep import MAX_SWEPT_ELEMENTS, draw_trials, smaller_trials
from opsbuild.testing.tolerances import allowance_for
from opsbuild.testing.trials import Output, Refusal, trials_of

PLAIN = "dtype: float16\nrtol: 0.001\ncases:\n  - shape: [2, 3]\n    range: [-0.01, 1000.0]\n"
BOMB = "a0: &a0 [1, 1]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40))
HEADER = """
// aclnnStatus aclnnOldGetWorkspaceSize(int a, uint64_t* size, aclOpExecutor** executor);
ACLNN_API aclnnStatus aclnnPoolGetWorkspaceSize(const aclTensor *gradOut, const aclTensor* biasOptional,
    const aclIntArray *kernelSize /* h, w */, int8_t mode, op::DataType dtype, aclTensor *result,
    aclTensor* indices, uint64_t *workspaceSize, aclOpExecutor **executor);
aclnnStatus aclnnPoolV2GetWorkspaceSize(const aclTensorList *x, const aclTensor *yOut,
    const aclTensor *maskOutOptional, uint64_t *workspaceSize, aclOpExecutor **executor);
"""
POOL = "attributes: {kernel_size: [2, k], mode: 1, dtype: BF16}, sizes: {k: 3}, shape: [4]"


@pytest.fixture
def read(tmp_path):
    (tmp_path / "golden.py").touch()

    def cases(text):
        (tmp_path / "cases.yaml").write_bytes(text.encode())
        return read_cases(tmp_path / "cases.yaml")

    return cases


@pytest.fixture
def apis(tmp_path):
    return read_apis(write_files(tmp_path, {"op_api/include/aclnn_pool.h": HEADER}))


@pytest.mark.parametrize("dtype", ["fp16", "half", "FLOAT16", "ge::DT_FLOAT16", "ACL_FLOAT16", "torch.half"])
def test_a_file_reads_the_same_however_it_was_typed(read, dtype):
    typed = PLAIN.replace("float16", dtype).replace("0.001", "1e-3").replace("-0.01, 1000.0", "-1E-2, 1.e3")
    assert read("\ufeff# 用例：半精度\r\n\r\n" + typed.replace("\n", "  # 注释\r\n")) == read(PLAIN)


def test_so_does_the_project_file(tmp_path):
    file = tmp_path / "opsbuild.yaml"
    file.write_bytes("\ufeff# 配置\r\nname: cv  # 名称\r\ntimeout: 1e-3\r\n".encode())
    assert (read_config(file).name, read_config(file).timeout) == ("cv", 0.001)


def test_other_spellings():
    names = [find_dtype(name).name for name in ("DT_FLOAT", "bfloat16_t", "DT_BF16", "int32_t", "Bool")]
    assert names == ["float32", "bfloat16", "bfloat16", "int32", "bool"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "`cases` is missing"),
        ("cases:\n  - shape：[1]", "cases.yaml:2: YAML cannot read the fullwidth colon"),
        ("cases:\n  - name: 大，小\n    shape: [8，2]", "cases.yaml:3: YAML cannot read the fullwidth comma"),
        ("seed:\u00a01", "cases.yaml:1: YAML cannot read the no-break space"),
        ("cases:\n\u3000- {}", "cases.yaml:2: YAML cannot read the ideographic space"),
        ("[1]", "Expected `object`"),
        ("version: 3\nnew: 1", "has version 3"),
        ("cases: [{shpe: [1]}]", "unknown key 'cases[0].shpe'"),
        ("cases: [{}, {shape: [-1]}]", "cases[1].shape[0]: "),
        ("cases: [{shape: [1, [2]]}]", "cases[0].shape: it mixes"),
        ("dtype: flot\ncases: [{}]", "cases.yaml: dtype: unknown dtype 'flot'"),
        ("cases: [{inputs: {x: {dtype: q4}}}]", "cases[0].inputs.x.dtype: unknown dtype"),
        ("cases: [{inputs: {x: [{shape: [n]}]}}]", "cases[0].inputs.x[0].shape: 'n' is neither"),
        ("cases: [{inputs: {x: [1, 2]}}]", "cases[0].inputs.x[0]: Expected `object`"),
        ("cases: [{outputs: {y: {atol: -1}}}]", "cases[0].outputs.y.atol: "),
        ("cases: [{outputs: {y: {rtol: .inf}}}]", "cases[0].outputs.y.rtol: any result is within inf"),
        ("atol: .inf\ncases: [{}]", "cases.yaml: atol: any result"),
        ("cases: [{atol: .nan}]", "cases[0].atol: "),
        ("cases: [{launch: graph}]", "cases[0].launch: unknown way to launch 'graph'"),
        ('cases: [{name: "a\\ud83d"}]', "cases.yaml:"),
        ("cases: [{range: [2, 1]}]", "cases[0].range: "),
        ("cases: [{golden: other.py:f}]", "other.py does not exist"),
        ("cases: [{golden: golden.py}]", "cases[0].golden: "),
        ("cases: [{name: a}, {name: a}]", "cases[1].name: 'a' is used twice"),
        ("cases: [{shape: [100000, 100000, 0]}]", "cases[0].shape: the shape has more than"),
        ("sizes: {n: 99999}\ncases: [{inputs: {x: {shape: [n, n]}}}]", "inputs.x.shape: the shape has more"),
        (f"cases: [{{shape: {[[1]] * 1001}}}]", "more than 1000"),
        ("cases: [{sizes: {n: []}}]", "cases[0].sizes.n: the list is empty"),
        ("sizes: {n: [1, -2]}\ncases: [{}]", "cases.yaml: sizes.n: "),
        (f"cases: [{{sizes: {{n: &n {[*range(99)]}, a: *n, b: *n, c: *n, d: *n}}}}]", "more than 1000 calls"),
        ("cases: [{sizes: {n: [8, 2]}, shape: [n - 3]}]", "cases[0].shape: 'n - 3' is -1"),
        ("cases: [{sizes: {n: 3}, shape: [n/2]}]", "3/2 is no whole number"),
        ("cases: [{sizes: {n: 0}, shape: [4 % n]}]", "divides by 0"),
        ("cases: [{sizes: {n: 3}, shape: [[n], [4]]}]", "the case's only one"),
        ("cases: [{shape: [9**9**9]}]", "is not arithmetic"),
        ("cases: [{shape: [2.5*2]}]", "is not arithmetic"),
        ("cases: [{sizes: {n: 3}, shape: [2n]}]", "is not arithmetic"),
        ("cases: [{shape: [\"open('made', 'w')\"]}]", "is not arithmetic"),
        (f"cases: [{{shape: [1{'+1' * 500}]}}]", "at most 200 characters"),
        ("cases: [{inputs: {x: {shape: [9], strides: [99999999]}}}]", "cases[0]: a tensor spans more than"),
        ("cases: [{inputs: {x: {strides: [-1]}}}]", "cases[0].inputs.x.strides[0]: "),
        ("cases: [{inputs: {x: {file: x.npy}}}]", "x.npy does not exist"),
        ("cases: [{inputs: {x: {function: numpy.ones}}}]", "inputs.x.function: 'numpy.ones' names no"),
        ("cases: [{inputs: {x: {function: 'golden.py:f', range: [0, 1]}}}]", "both range and function"),
        ("cases: [{outputs: {y: {off_by_one: 5}}}]", "cases[0].outputs.y.off_by_one: "),
        ("cases: [{refused: 0}]", "cases[0].refused: it names no refusal"),
        ("cases: [{sizes: {n: 3}, sweep: {m: {max: 4}}}]", "unknown key 'cases[0].sweep.m'"),
        ("sweep: {m: {max: 4}}\ncases: [{sizes: {n: 3}}]", "unknown key 'sweep.m'"),
        ("cases: [{sizes: {n: 3}, sweep: {n: {max: 15, multiple_of: 16}}}]", "sweep.n: no size is within"),
        ("cases: [{shape: [2, 3], sweep: {shape: [{}]}}]", "one entry for each axis"),
        (f"cases: [{{sizes: {{n: {10**300}}}, shape: [-n{'*n' * 90}]}}]", "needs more than 64 bits"),
        (f"cases: [{{inputs: {{x: {{strides: {[1] * 9}}}}}}}]", "strides: a shape has at most 8 axes"),
        (f"cases: [{{sizes: { {f'n{n}': 1 for n in range(65)} }}}]", "at most 64 sizes"),
        (f"cases: [{{shape: [1], inputs: {{x: {[{}] * 4097}}}}}]", "and 4096 tensors"),
        (f"cases: [{{shape: [8192, 8192], inputs: {{x: {[{}] * 9}}}}}]", "elements in all"),
        (BOMB, "more than 200000 values"),
    ],
    ids=lambda value: value[:30],
)
def test_a_mistake_names_the_file_and_the_key(read, text, message):
    with pytest.raises(UsageError) as caught:
        read(text)
    assert "cases.yaml" in caught.value.message
    assert message in caught.value.message


def test_binding_to_a_hand_written_api(read, apis):
    (case,) = read(f"cases: [{{{POOL}, outputs: {{indices: null}}}}]")
    binding = bind(trials_of(case)[0], choose("aclnn", apis, None, ["pool"]))
    grad, bias, size, mode, dtype = binding.inputs.values()
    assert (grad.array.shape, bias, size, mode, dtype.acl) == ((4,), None, [2, 3], 1, 27)
    assert [output.name for output in binding.outputs] == ["result"]


def test_outputs_of_a_generated_api_are_known_by_name(apis):
    assert list(apis) == ["aclnnPool", "aclnnPoolV2"]
    api = choose("aclnn", apis, "pool_v2", [])
    assert api.outputs == (api.parameter("y"), api.parameter("mask"))
    with pytest.raises(UsageError, match="several APIs"):
        choose("aclnn", apis, None, ["other"])


@pytest.mark.parametrize(
    ("case", "message"),
    [
        ("shape: [4]", "attributes.kernelSize: it needs a value"),
        (POOL.replace("mode: 1", "mode: 200"), "attributes.mode: 200 does not fit"),
        (POOL.replace("mode: 1", "mode: 1.5"), "attributes.mode: it takes int values"),
        (POOL.replace(", shape: [4]", ""), "inputs.gradOut: it has no shape"),
        (
            POOL + ", inputs: {grad: {in_place: true}}, outputs: {grad: null}",
            "it is null, but changes in place",
        ),
        (POOL + ", inputs: {mode: {}}", "inputs.mode: its type is int8_t"),
    ],
)
def test_a_case_that_does_not_fit_the_api(read, apis, case, message):
    with pytest.raises(UsageError, match=message):
        bind(trials_of(read(f"cases: [{{{case}}}]")[0])[0], apis["aclnnPool"])


def test_a_sweep_is_seeded_awkward_bounded_and_repeatable_from_its_labels(read):
    cases = read("cases: [{shape: [8]}, {shape: [2, 2], sizes: {k: 2}, inputs: {w: {shape: [k, k]}}}]")
    drawn = draw_trials(cases, 200)
    assert drawn == draw_trials(cases, 200)
    other = draw_trials([replace(case, seed=1) for case in cases], 200)
    assert {trial.label for trial in drawn} != {trial.label for trial in other}
    assert len({trial.label for trial in drawn}) == 200
    assert {1, 7, 9, 63, 65} <= {size for trial in drawn for size in trial.extents}
    assert MAX_SWEPT_ELEMENTS // 4 < max(trial.elements for trial in drawn) <= MAX_SWEPT_ELEMENTS
    for trial in drawn[::5]:
        assert trial_from_label(trial.case, trial.label) == trial
        assert all(smaller.elements <= trial.elements for smaller in smaller_trials(trial))
    assert draw_trials([replace(case, sweep=False) for case in cases], 5) == []


def test_a_case_with_a_file_is_swept_only_if_it_says_so(read, tmp_path):
    (tmp_path / "w.npy").touch()
    text = "shape: [8]\ninputs: {w: {file: w.npy}}\ncases: [{}, {name: asked, sweep: {max: 99}}]"
    assert {trial.case.name for trial in draw_trials(read(text), 9)} == {"asked"}


def test_a_file_keeps_to_the_limits_of_a_shape(read, apis, tmp_path):
    np.save(tmp_path / "x.npy", np.ones((1,) * 9))
    (case,) = read(f"cases: [{{{POOL}, inputs: {{grad: {{file: x.npy}}}}}}]")
    with pytest.raises(UsageError, match="gradOut: a shape has at most 8 axes"):
        bind(trials_of(case)[0], apis["aclnnPool"])


def test_a_label_chooses_among_the_operators_of_one_project(tmp_path):
    files = {f"{name}/tests/cases.yaml": f"golden: numpy.abs\ncases: [{{name: {name}}}]" for name in "ab"}
    write_files(tmp_path, files)
    operators = [Operator(name, tmp_path / name, False) for name in "abc"]
    assert having_case(operators, "b/half/8") == [operators[1]]


@pytest.mark.parametrize("status", ["561002", "'561002'", "ACLNN_ERR_INNER_TILING_ERROR"])
def test_ways_to_write_a_status(read, status):
    assert read(f"cases: [{{refused: {status}}}]")[0].refusal == Refusal(status=561002)


def test_lists_of_sizes_and_arithmetic(read, apis):
    text = POOL.replace("[2, k]", "[k - 4, (k + 1)//2]").replace("k: 3", "k: [3, 6], t: [1, 5]")
    (case,) = read(f"cases: [{{{text.replace('[4]', '[t, 2*k]')}}}]")
    bound = [list(bind(trial, apis["aclnnPool"]).inputs.values()) for trial in trials_of(case)]
    assert [(grad.array.shape, size) for grad, _, size, *_ in bound] == [
        ((1, 6), [-1, 2]),
        ((5, 6), [-1, 2]),
        ((1, 12), [2, 3]),
        ((5, 12), [2, 3]),
    ]
    assert trial_from_label(case, "case1/half/9x6").label == "case1/float16/k=3/t=9"
    assert trial_from_label(case, "case1/half/9x1000").label == "case1/float16/k=500/t=9"
    with pytest.raises(UsageError, match="9x8 does not fit"):
        trial_from_label(case, "case1/half/k=3/9x8")
    with pytest.raises(UsageError, match=r"9x7 does not fit \[t, 2\*k\]"):
        trial_from_label(case, "case1/half/9x7")


def test_a_sweep_and_its_shrinking_keep_to_the_bounds(read):
    sizes = "sizes: {t: 4, h: 32, g: 6}, shape: [t - 1, h*g]"
    limits = "sweep: {max_elements: 60000, t: {max: 9}, h: {min: 20, max: 5000, multiple_of: 16}, g: false}"
    drawn = draw_trials(read(f"cases: [{{{sizes}, {limits}}}]"), 100)
    assert len(drawn) == 100
    assert {32, 4992} <= {trial.extents[1] for trial in drawn}
    for trial in (*drawn, *smaller_trials(drawn[-1])):
        t, h, g = trial.extents
        assert (1 <= t <= 9, 20 <= h <= 5000, h % 16, g, (t - 1) * h * g <= 60000) == (True, True, 0, 6, True)

    drawn = draw_trials(
        read("cases: [{shape: [2, 3, 4], sweep: {max: 64, shape: [{}, false, {min: 60}]}}]"), 30
    )
    assert {(a <= 64, b, 60 <= c <= 64) for a, b, c in (trial.shape for trial in drawn)} == {(True, 3, True)}
    drawn = draw_trials(read("cases: [{sizes: {h: 8}, shape: [h/4]}, {shape: [9], refused: true}]"), 10)
    assert [(trial.case.name, trial.extents[0] % 4) for trial in drawn] == [("case1", 0)] * 10


@pytest.mark.parametrize(
    ("dtype", "expected", "actual", "agrees"),
    [
        (np.float16, [1, 1000], [1 + 2**-10, 1000.5], True),
        (np.float16, [1], [1 + 3 * 2**-10], False),
        (ml_dtypes.bfloat16, [256], [258], True),
        (ml_dtypes.bfloat16, [256], [260], False),
        (np.float32, [np.nan, np.inf], [np.nan, np.inf], True),
        (np.float32, [np.inf], [3e38], False),
        (np.float32, [0], [np.nan], False),
        (np.int64, [2**60], [2**60 + 1], False),
        (np.bool_, True, False, False),
        (np.int8, [], [], True),
    ],
)
def test_default_tolerances_of_version_1(dtype, expected, actual, agrees):
    expected, actual = np.array(expected, dtype), np.array(actual, dtype)
    allowance = allowance_for(expected, Output(), is_old=True)
    assert compare("y", expected, actual, allowance, None).agrees == agrees
