"""ops/value_histogram, as a user tests and profiles it."""

import json

import pytest
from support.cli import opsbuild, replace_in, sample_project

KERNEL = "ops/value_histogram/op_kernel/value_histogram.cpp"
CHOICE = ("--soc", "ascend950")
SMALL = ("--case", "few_bins/float32/7x100")


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return sample_project(tmp_path_factory.mktemp("simt"), without=())


def line_of(project, text):
    [number] = [n for n, line in enumerate((project / KERNEL).read_text().splitlines(), 1) if text in line]
    return number


def test_its_cases_are_verified(project):
    report = json.loads(opsbuild("test", "--ops", "value_histogram", *CHOICE, "--json", cwd=project).stdout)
    assert [result["verdict"] for result in report["results"]] == ["verified"] * 3


def test_the_profile_counts_what_its_threads_move(project):
    result = opsbuild("profile", "value_histogram", *CHOICE, *SMALL, "--json", cwd=project)
    (kernel,) = json.loads(result.stdout)["kernels"]
    (line,) = (line for line in kernel["lines"] if line["api"] == "SIMT code")
    # It reads x and 16 counts in UB, and writes those and the output.
    assert kernel["pipe_bytes"]["V"] == 4 * (700 + 3 * 16)
    assert line["line"] == line_of(project, "asc_vf_call")


def test_a_missing_barrier_fails_it(project):
    text = (project / KERNEL).read_text()
    replace_in(project / KERNEL, "    asc_syncthreads();\n    for (uint32_t bin", "\n    for (uint32_t bin")
    try:
        result = opsbuild("test", "--ops", "value_histogram", *CHOICE, *SMALL, cwd=project, status=1)
    finally:
        (project / KERNEL).write_text(text)
    assert "thread-race" in result.stdout + result.stderr
