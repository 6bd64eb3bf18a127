"""TTK's rows on the emulator, by OpDef and by aclnn."""

import json
import shutil
from pathlib import Path

import pytest
from support.cli import opsbuild, write_files

HERE = Path(__file__).parent
API_ROWS = """\
testcase_name,api_name,tensor_view_shapes,tensor_dtypes,attributes,scalar_dtypes,output_tensor_indexes
generated,aclnnAffine,"((3, 5), (3, 5), (3, 5))","('bf16', 'bf16', 'fp32')",\
"{'scale': 2, 'shifts': [1, 2], 'negate': 1, 'when_long': ''}",,
in place,aclnnInplaceAffine,"((40,), ((40,),))","('fp16', 'fp32')",{'shifts': [4]},"('fp32',)","(0, -1)"
empty,aclnnAffine,"((0, 5), (0, 5), (0, 5))","('bf16', 'bf16', 'fp32')",\
"{'scale': 2, 'shifts': [1], 'negate': 1, 'when_long': ''}",,
framework,torch.add,"((1,),)",fp16,,,
"""
SPECS = """\
import torch

__spec__ = {"aclnnAffine": "Generated", "aclnnInplaceAffine": "InPlace"}


class Generated:
    tolerance = {"bfloat16": {"standard": "binary_equal"}}

    def golden(self, scale, shifts, negate, **kwargs):
        assert self.dtype == torch.bfloat16
        return [self.float() * (-scale if negate else scale) + sum(shifts)] * 2


class InPlace:
    class golden:
        def __init__(self, shifts):
            self.shift = sum(shifts)

        def __call__(self, selfRef, scale):
            assert selfRef[0] == 7
            result = selfRef.float() * scale + self.shift
            return result, [result]

    def customize_inputs(selfRef, **kwargs):
        selfRef[0] = 7
"""
# Underscores do not count in an operator's name, so each spelling of it can have a spec.
SPELLINGS = {"Crossed": "tally_", "Sorted": "tally__", "Own": "_tally", "Blind": "t_ally", "Silent": "ta_lly"}
OWN_ROWS = (
    "testcase_name,op_name,input_shapes,input_dtypes,output_shapes,output_dtypes,attributes\n"
    + "".join(
        f'{spec} {error},{SPELLINGS[spec]},"(((200,),), None, (200,), (1,))","(fp32, None, fp32, int64)",'
        f'"((200,), (200,))","(int32, fp32)","{{kept: [5], error: {error}}}"\n'
        for spec, error in [*((spec, 0) for spec in SPELLINGS), ("Crossed", 0.002), ("Sorted", 1), ("Own", 1)]
    )
)
OWN_SPECS = (
    f"__spec__ = { {name: spec for spec, name in SPELLINGS.items()} }"
    + """
import numpy as np


def tally(parts, bias, total, kept, error, **kwargs):
    total = total + 3 * parts[0]
    return total[:5].astype(np.int32), total + error


class Crossed:
    tolerance = {"float32": {"standard": "cross_check"}}

    def golden(parts, bias, total, kept, error, output_dtypes):
        assert total.dtype == output_dtypes[1] == parts[0].dtype == np.float64
        return tally(parts, bias, total, kept, error)

    class Torch:
        def __call__(self, parts, total, error):
            assert str(total.dtype) == "torch.float32"
            return (total + 3 * parts[0])[:5].int(), total + 3 * parts[0] + error

    third_party = {"torch": Torch}


class Sorted:
    def golden(*inputs, **kwargs):
        head, total = tally(*inputs, **kwargs)
        return head, total[::-1]

    def pre_compare(head, total, right_head, right_total):
        total.sort()
        right_total.sort()


class Own(Sorted):
    pre_compare = None

    def compare(head, total, right_head, right_total, compare_context):
        assert compare_context.input_tensors[3] == 5
        passes = np.allclose(total, right_total[::-1], atol=1e-5)
        second = {"pass": passes, "precision": 0, "error_info": "not reversed"}
        return [{"pass": True, "precision": 100}, second]


class Blind(Own):
    def compare(*outputs):
        return {"pass": True, "precision": 100}


class Silent(Own):
    def compare(*outputs):
        pass
"""
)


def results(root, *arguments, status):
    report = json.loads(opsbuild("test", "--json", *arguments, cwd=root, status=status).stdout)
    return {entry["name"].removeprefix("case "): entry for entry in report["results"]}


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = shutil.copytree(HERE.parent / "call/fixtures/project", tmp_path_factory.mktemp("ttk") / "project")
    shutil.copytree(HERE / "fixtures/ttk", root / "tally/tests")
    shutil.copytree(HERE / "fixtures/project/affine", root / "affine", ignore=shutil.ignore_patterns("tests"))
    with (root / "opsbuild.yaml").open("a") as settings:
        settings.write("  affine:\n    api: aclnn\n")
    return write_files(
        root,
        {
            "affine/tests/st/ttk_aclnn_affine.csv": API_ROWS,
            "affine/tests/assets/specs.py": SPECS,
            "tally/tests/st/arch35/ttk_specs.csv": OWN_ROWS,
            "tally/tests/assets/specs.py": OWN_SPECS,
        },
    )


@pytest.fixture(scope="module")
def tested(root):
    return results(root, "--max-elements", "1000", status=1)


@pytest.mark.parametrize(
    ("name", "verdict", "text"),
    [
        ("defaults", "verified", "within TTK's tolerance"),
        ("attributes", "verified", ""),
        ("dies", "failed", "the golden function's process"),
        ("wrong", "failed", "1 of 200 elements of total are wrong: at [199]"),
        ("outlier", "ran", "TTK's rule accepts it, but 1 of 200 elements of total are far outside"),
        ("missing module", "failed", "needs the Python module no_such_framework"),
        ("missing module", "failed", "set `python` in opsbuild.yaml"),
        ("refused", "failed", "its tiling function failed"),
        ("overruns", "failed", "its values are right here"),
        ("other dtype", "skipped", "written for arch35, and on ascend910b the OpDef does not take"),
        ("other place", "failed", "line 11: output_inplace_indexes"),
        ("large", "skipped", "4000 elements, and --max-elements is 1000"),
        ("Crossed 0", "verified", ""),
        ("Crossed 0.002", "failed", "times the third party's"),
        ("Sorted 0", "verified", ""),
        ("Sorted 1", "failed", "200 of 200 elements of total are wrong"),
        ("Own 0", "verified", ""),
        ("Own 1", "failed", "its spec's `compare` rejects output 1: not reversed"),
        ("Blind 0", "ran", "accepts outputs that were never written"),
        ("Silent 0", "failed", "must return a dict with `pass` and `precision`"),
        ("generated", "verified", ""),
        ("in place", "verified", ""),
        ("empty", "ran", "its outputs are empty"),
        ("framework", "skipped", "it tests torch.add"),
    ],
)
def test_verdicts(tested, name, verdict, text):
    entry = tested[name]
    assert entry["verdict"] == verdict, entry
    assert text in entry["evidence"] + entry["reason"]
    assert verdict != "verified" or entry["kernels"] == 1


def test_a_row_is_a_case_like_any_other(root, tested):
    assert tested["wrong"]["hint"].endswith("opsbuild test --ops tally --case wrong")
    chosen = results(root, "--ops", "tally", "--case", "large", "--max-elements", "1000", status=0)
    assert {name: entry["verdict"] for name, entry in chosen.items()} == {"large": "verified"}
    assert "case defaults ran, and its check passed" in opsbuild("run", "tally", cwd=root).stderr
    assert "Did you mean large?" in opsbuild("run", "tally", "--case", "larg", cwd=root, status=2).stderr


def test_compare_replaces_the_standard_of_a_spec(root, tested):
    (entry,) = results(root, "--ops", "tally", "--case", "outlier", "--compare", "close", status=1).values()
    assert "1 of 200 elements of total are wrong" in entry["reason"]
    assert entry["hint"].endswith("--case outlier --compare close")
    assert "Did you mean close?" in opsbuild("test", "--compare", "closer", cwd=root, status=2).stderr


def test_rows_that_share_a_process_keep_their_own_verdicts(root, tested, tmp_path):
    mixed = root / "tally/tests/st/arch35/ttk_kernel_tally_st.csv"
    with_faults = mixed.rename(tmp_path / mixed.name)
    try:
        together = results(root, "--ops", "tally", status=1)
    finally:
        with_faults.rename(mixed)
    assert len(list(root.glob("build/*/tally-*/cases/trials/*/done"))) == len(together) == 8
    for name, entry in together.items():
        alone = tested[name]
        assert (entry["verdict"], entry["reason"]) == (alone["verdict"], alone["reason"])
        assert entry["kernels"] == alone["kernels"]
