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


def test_threads_may_use_only_the_ub_that_the_tiling_function_asks_for(tmp_path):
    project = sample_project(tmp_path, without=())
    far = "reinterpret_cast<__ubuf__ int32_t*>(buffer.Get<int32_t>().GetPhyAddr()) + 40000"
    replace_in(project / KERNEL, "    __ubuf__ int32_t own[VALUE_HISTOGRAM_MOST_BINS];\n", "")
    replace_in(project / KERNEL, "TilingData tiling) {", "TilingData tiling, __ubuf__ int32_t* own) {")
    replace_in(project / KERNEL, "(counts), tilingData);", f"(counts), tilingData, {far});")
    buffer = "AscendC::TPipe pipe; AscendC::TBuf<> buffer; pipe.InitBuffer(buffer, 200 << 10);"
    replace_in(project / KERNEL, "    asc_vf_call", f"{buffer} asc_vf_call")
    test = ("test", "--ops", "value_histogram", *CHOICE, *SMALL)
    result = opsbuild(*test, cwd=project, status=1)
    assert "thread-cache" in result.stdout + result.stderr
    tiling = project / "ops/value_histogram/op_host/value_histogram_tiling.cpp"
    replace_in(tiling, "context->SetBlockDim", "context->SetDynUBufSize(200 << 10); context->SetBlockDim")
    assert "verified" in opsbuild(*test, cwd=project).stdout
