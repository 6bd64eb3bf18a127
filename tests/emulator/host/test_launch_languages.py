"""AI CPU kernels that <<<>>> launches, and operators of a graph that launch their own kernels."""

import json
import re
import shutil
from pathlib import Path

import pytest
from support.cli import opsbuild
from support.programs import shell

FIXTURES = Path(__file__).parent / "fixtures"
AICPU_EXCEPTION = "507018"


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("aicpu")
    shell("cmake", "-S", FIXTURES / "aicpu", "-B", folder, "-DCMAKE_ASC_ARCHITECTURES=dav-2201")
    shell("cmake", "--build", folder)
    return folder / "demo"


def run(demo, name):
    journal = Path("journal.jsonl").absolute()
    journal.write_text("")
    result = shell(demo, name, env={"OPSBUILD_EMU_JOURNAL": str(journal)}, status=None)
    events = [json.loads(line) for line in journal.read_text().splitlines()]
    return result.stdout.split(), [event for event in events if event["event"] == "finding"]


@pytest.mark.parametrize(("name", "runs"), [("Right", 1), ("Captured", 2)])
def test_the_ai_cpu_and_an_ai_core_read_each_others_results(demo, name, runs):
    assert run(demo, name) == ([str(10 + 20 + 30 + 40)] * runs, [])


@pytest.mark.parametrize(
    ("name", "rule", "last"),
    [
        ("Asserts", "assert", AICPU_EXCEPTION),
        ("Overruns", "gm-bounds", AICPU_EXCEPTION),
        ("HostPointer", "host-pointer", AICPU_EXCEPTION),
        ("Fails", "aicpu-status", AICPU_EXCEPTION),
        ("Races", "stream-race", "100"),
        ("OneStream", "mixed-stream", "100"),
    ],
)
def test_an_ai_cpu_kernels_mistake_is_found_at_its_lines(demo, name, rule, last):
    marked = {
        (file.name, number)
        for file in (FIXTURES / "aicpu").iterdir()
        for number, line in enumerate(file.read_text().splitlines(), 1)
        if re.search(rf"// (here|other): \S*\b{name}\b", line)
    }
    printed, [finding] = run(demo, name)
    assert (printed[-1], finding["id"]) == (last, rule)
    assert {(Path(site["file"]).name, site["line"]) for site in finding["sites"]} == marked


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("extern __global__ __aicpu__ int k(void*); int main() { return k(0); }", "with <<<>>>"),
        ("__global__ __aicpu__ int k(void*) { return 0; }", "defined in an .aicpu file"),
    ],
)
def test_an_ai_cpu_kernel_is_neither_called_nor_defined_in_ascend_c(text, words):
    Path("k.asc").write_text(text)
    assert words in shell("bisheng", "k.asc", "-c", "--npu-arch=dav-2201", status=1).stderr


def test_a_graphs_operator_launches_its_kernel_and_is_held_to_what_it_infers(tmp_path):
    shutil.copytree(FIXTURES / "eager", tmp_path / "eager")
    assert "7" * 6 + "9" * 6 in opsbuild("run", "eager", "--root", tmp_path).stdout.split()
    log = opsbuild("run", "eager", "--root", tmp_path, env={"MISINFER": "1"}, status=1).stderr
    assert "makes DT_INT32[4], where DT_INT32[2] was inferred" in log
