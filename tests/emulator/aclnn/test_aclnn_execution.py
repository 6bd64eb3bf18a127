"""Generated and hand-written aclnn functions, from their arguments to their kernels' results."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from support.cli import opsbuild

NULL_POINTER, INVALID, TILING_FAILED = 161001, 161002, 561002


class Printed:
    def __init__(self, folder: Path, operator: str, status: int = 0) -> None:
        self.root = root = shutil.copytree(Path(__file__).parent / "fixtures/project", folder / "project")
        self.result = opsbuild(
            "run", operator, "--root", root, env={"ASCEND_GLOBAL_LOG_LEVEL": "1"}, status=status
        )
        self.lines = dict(line.split(": ", 1) for line in self.result.stdout.splitlines() if ": " in line)
        self.log = self.result.stdout + self.result.stderr

    def __getitem__(self, label: str) -> list[float]:
        return [float(word) for word in self.lines[label].split()]


@pytest.fixture(scope="module")
def blend(tmp_path_factory):
    # The example provokes refusals, and their errors fail the run.
    return Printed(tmp_path_factory.mktemp("blend"), "blend", status=1)


@pytest.fixture(scope="module")
def running_sum(tmp_path_factory):
    return Printed(tmp_path_factory.mktemp("running_sum"), "running_sum")


X = np.arange(-5, 7)[1::2]


def blended(x, bias, label):
    everywhere = x * 3 * -0.25 + bias + 0.5 * np.arange(10, 16) - 2 * np.arange(20, 26) + 10 + len(label)
    return np.where(np.isin(np.arange(6), [4, 0, 3]), everywhere, 7).tolist()


def test_every_kind_of_argument_reaches_the_kernel(blend):
    assert blend["run"] == [0]
    assert blend["workspace"] == [64]
    assert blend["y"] == blended(X, np.arange(100, 118, 3), "label")


def test_an_absent_input_and_a_default_attribute(blend):
    assert blend["y with defaults"] == blended(X, 0, "abc")


def test_a_repeatable_executor_takes_new_addresses(blend):
    assert blend["y repeated"] == blended(np.arange(1, 13)[1::2], 0, "abc")


def test_a_wrapper_may_hide_an_input_from_the_indexes_of_addresses(blend):
    assert blend["y with the first input hidden"] == blended(
        np.arange(1, 13)[1::2], np.arange(50, 68, 3), "abc"
    )


def test_a_strided_ref_is_written_back(blend):
    total = np.arange(12)
    total[::2] += X
    assert blend["total"] == total.tolist()


def test_an_output_takes_the_shape_that_the_kernel_found(blend):
    positives = X[X > 0].tolist()
    assert (blend["positives rank"], blend["positives length"]) == ([1], [len(positives)])
    assert blend["positives"][: len(positives)] == positives


@pytest.mark.parametrize(
    ("label", "status", "reason"),
    [
        ("null input", NULL_POINTER, "Blend: input x is null"),
        ("wrong dtype", INVALID, "no combination for x DT_INT32 ND"),
        ("refused by tiling", TILING_FAILED, "Blend: picks: wrong value 9; expected an index of x"),
        ("small workspace", INVALID, "the workspace has 63 bytes, and needs 64"),
        ("captured", 361001, "waiting for the shape"),
        ("second run", INVALID, "aclSetAclOpExecutorRepeatable"),
    ],
)
def test_a_refusal_has_a_status_and_a_reason(blend, label, status, reason):
    assert blend[label] == [status]
    assert reason in blend.log


def test_the_log_level_and_the_recent_error(blend):
    assert "Blend: tiling for 48 cores" in blend.log
    assert "Blend" in blend.lines["recent error"]


def test_a_hand_written_api_casts_transposes_and_fills_a_view(running_sum):
    x = np.arange(-9, 15).reshape(4, 6)[:, 2:5].T
    storage = np.arange(24).reshape(3, 8)
    storage[:, 1::2] = (5 + x.cumsum(0)) * 2
    assert running_sum["columns"] == storage.ravel().tolist()


@pytest.mark.parametrize(
    ("label", "first"), [("rows", 1), ("other rows", 50), ("replayed rows", 7), ("other replayed rows", 20)]
)
def test_a_hand_written_api_is_repeatable(running_sum, label, first):
    x = np.arange(first, first + 12).reshape(3, 4)
    assert running_sum[label] == ((0.5 + x.cumsum(1)) * 2).ravel().tolist()


def test_a_captured_call_does_not_run(running_sum):
    assert running_sum["captured rows"] == list(range(12))


def test_a_hand_written_api_refuses(running_sum):
    assert (running_sum["overflow"], running_sum["null executor"]) == ([INVALID], [NULL_POINTER])
    assert "start is 1e+300" in running_sum.log


def test_a_missing_built_in_function_fails_by_name_only_when_it_is_called(running_sum):
    result = opsbuild("run", "running_sum", "--root", running_sum.root, env={"CALL_IMAGINED": "1"}, status=1)
    assert "does not model l0op::Imagined" in result.stderr


def test_an_example_of_built_ins_alone_fails_only_if_no_other_reaches_the_kernel(running_sum):
    root = shutil.copytree(running_sum.root, "project", ignore=shutil.ignore_patterns("build*"))
    usual = Path(root, "running_sum/examples/test_aclnn_running_sum.cpp")
    usual.with_stem("test_aclnn_copy").write_text(usual.read_text().replace("scalar, axis,", "scalar, -1,"))

    def verdicts(status):
        shown = opsbuild("test", "--ops", "running_sum", "--root", root, "--json", status=status).stdout
        return {entry["name"]: entry["verdict"] for entry in json.loads(shown)["results"]}

    assert verdicts(0) == {"test_aclnn_running_sum": "ran", "test_aclnn_copy": "skipped"}
    usual.unlink()
    assert verdicts(1) == {"test_aclnn_copy": "failed"}


def test_the_projects_own_l0op_function_comes_before_the_toolkits(running_sum):
    assert running_sum["the project's Dot"] == [1]
