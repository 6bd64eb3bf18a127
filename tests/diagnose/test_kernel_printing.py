"""A kernel's printf, DumpTensor and time stamps on the emulator: console lines, dump files and counts."""

import json
import re
from pathlib import Path

import numpy as np
import pytest
from support.programs import build, shell

from opsbuild.diagnose.dump import read_tensors
from opsbuild.diagnose.profile.record import finish_counts
from opsbuild.diagnose.profile.results import read_profile

SOURCE = Path(__file__).parent / "fixtures/printing.asc"
HOST_LINE = "host   2.0\n"
FORMATS = """[AIV Block 0/1] plain
[AIV Block 0/1] -3 18446744073709551615 ffffffffffffffff FF 100%
[AIV Block 0/1] 0.500000 1.250000 长度!
"""


def run(case, config=None, **options):
    arguments = []
    if config is not None:
        Path("acl.json").write_text("\ufeff" + json.dumps(config, indent=1), newline="\r\n")
        arguments.append("acl.json")
    return shell(build(SOURCE), case, *arguments, **options)


def line_of(marker):
    return next(n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if marker in line)


def test_formats_on_the_console_and_in_the_dump():
    result = run("formats", env={"ASCEND_DUMP_PATH": "out"})
    assert (result.stdout, result.stderr) == (FORMATS + HOST_LINE, "")
    assert f"begin ==============\n{FORMATS}====" in shell("show_kernel_debug_data", "out/printf").stdout


def test_output_that_a_device_would_lose():
    result = run("lossy")
    assert result.stdout.startswith("[AIV Block 0/1] mean %.[AIV Block 0/1] 1065353216\n")
    assert (
        f"printing.asc:{line_of('lossy line')}: warning: a device's printf does not know %.2f"
        in result.stderr
    )
    assert "%d does not fit its argument" in result.stderr


def test_a_record_must_fit_the_ring():
    result = run("large")
    assert result.stdout == HOST_LINE and "a core's ring holds 32768" in result.stderr
    assert "dump_size=40000" in run("large", {"simd_printf_fifo_size_per_core": 65536}).stdout


def test_tensors():
    config = {"dump": {"dump_kernel_data": "tensor,timestamp", "dump_path": "输出😀/a"}}
    Path("输出😀/a").mkdir(parents=True)
    result = run("tensors", config)
    heading = (
        r"\[AIV Block 0\] DumpTensor: desc=\d, addr=0x(\w+), data_type=(\w+), position=(\w+), dump_size=\d+\n"
    )
    assert re.findall(heading, result.stdout)[3] == ("20", "uint64", "UB")
    assert re.sub(heading, "", result.stdout).splitlines()[:-1] == [
        f"[{', '.join(map(str, range(-1, 30)))}, ",
        "30, 31]",
        "[[0.000000,1.000000,2.000000],",
        "[3.000000,4.000000,5.000000]]",
        "shape is [2, 3], dumpSize is 5, data is not enough.",
        "[[0,1,2],",
        "[3,4,-]]",
        "[4, 5]",
        "[0, 1, 1]",
        "[7.000000]",
        "[2.500000]",
    ]
    tensors = list(read_tensors("输出😀/a"))
    assert [t.dtype.name for t in tensors] == [
        "int8",
        "float16",
        "int32",
        "uint64",
        "bool",
        "bfloat16",
        "float32",
    ]
    expected = [np.arange(-1, 32), np.arange(6).reshape(2, 3), np.arange(5), [4, 5], [0, 1, 1], [7], [2.5]]
    for tensor, values in zip(tensors, expected, strict=True):
        np.testing.assert_array_equal(tensor.array, values)
    assert [tensor.position for tensor in tensors[-2:]] == ["UB", "GM"]


def test_pointers_into_global_memory_and_l1():
    dumps = re.findall(r"position=(\w+).*\n\[(\d)\.0+, (\d)\.0+\]", run("pointers").stdout)
    assert dumps == [("GM", "0", "1"), ("L1", "0", "1"), ("L1", "1", "2"), ("L1", "8", "9")]


def test_only_the_chosen_records_are_kept_and_runs_stay_apart():
    Path("out").mkdir()
    for case in ("formats", "tensors", "tensors"):
        run(case, {"dump": {"dump_kernel_data": "tensor", "dump_path": "out"}})
    assert len(list(Path("out").iterdir())) == 2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"dump_kernel_data": "tensors", "dump_path": "out"}, "dump_kernel_data cannot be 'tensors'"),
        ({"dump_kernel_data": "all"}, "there is no dump_path"),
        (
            {"dump_kernel_data": "all", "dump_path": "acl.json/x"},
            "cannot use dump_path acl.json/x: Not a directory",
        ),
    ],
)
def test_bad_settings(settings, message):
    Path("out").mkdir()
    result = run("formats", {"dump": settings})
    assert result.stderr.count(message) == 1 and result.stdout.startswith(FORMATS)


def test_a_folder_that_cannot_be_made_is_named():
    Path("file").touch()
    assert "cannot write dump files to file/printf" in run("formats", env={"ASCEND_DUMP_PATH": "file"}).stderr


def test_assert_stops_the_kernel():
    result = run("assert", status=1)
    assert re.match(
        r"\[AIV Block 0/1\] \[ASSERT\] .*: Assertion `which < 0' failed. which is 4\n", result.stdout
    )
    assert f"printing.asc:{line_of('assert(which')}: error" in result.stderr


def test_blocks_print_in_order_and_share_the_cores_files():
    result = run("blocks", env={"OPSBUILD_EMU_THREADS": "8", "ASCEND_WORK_PATH": "out"})
    assert result.stdout == "".join(f"[AIV Block {n}/50] here\n" for n in range(50)) + HOST_LINE
    assert len(list(Path("out").rglob("*.bin"))) == 48


def test_time_stamps_follow_the_work():
    stamps = re.findall(r"descId is (\d+), rsv is 0, timeStamp is (\d+),", run("stamps").stdout)
    assert [name for name, _ in stamps] == ["0", "70000", "70001"]
    assert int(stamps[1][1]) < int(stamps[2][1])


def test_counts():
    run("counts", env={"OPSBUILD_EMU_PROFILE": "counts.jsonl"})
    trace = finish_counts(Path(), str)
    (kernel,) = read_profile(Path()).kernels
    passes = 1 + 2
    assert kernel.pipe_bytes == {"MTE2": passes * 512, "V": passes * 3 * 384, "MTE3": passes * 256}
    assert (kernel.global_bytes_read, kernel.global_bytes_written) == (passes * 512, passes * 256)
    assert (kernel.vector_repeats, kernel.active_lanes, kernel.lanes) == (
        passes * 2,
        passes * 96,
        passes * 128,
    )
    assert (kernel.peak_bytes["UB"], kernel.balance) == (40000, 0.75)
    assert (kernel.lines[0].api, kernel.lines[0].line) == ("Add", line_of("counted line"))
    slices = [event for event in json.loads(trace.read_text())["traceEvents"] if event["ph"] == "X"]
    assert [(event["name"], event["ts"]) for event in slices[:3]] == [
        ("DataCopy", 0),
        ("Add", 16),
        ("DataCopy", 52),
    ]
