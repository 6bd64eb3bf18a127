"""Programs that are built with --enable-simt, and what the driver refuses of SIMT."""

import shutil
from pathlib import Path

import pytest
from support import programs
from support.cli import opsbuild, write_files

SOURCE = Path(__file__).with_name("whole.asc")
SIMT = ("--npu-arch=dav-3510", "--enable-simt")
CALLS_G = "__simt_vf__ void F(int* p) { *p = G(); }"


def run(what, number, status=0, **env):
    return programs.shell(programs.build(SOURCE, *SIMT, "-O2"), what, number, status=status, env=env)


def line_of(mark):
    [number] = [n for n, line in enumerate(SOURCE.read_text().splitlines(), 1) if line.endswith(f"// {mark}")]
    return f"whole.asc:{number}: error: "


@pytest.mark.parametrize("check", ["1", "0"])
@pytest.mark.parametrize(
    ("what", "number", "start"),
    [
        ("indices", 2, [0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121]),
        ("sum", 16, [sum(range(12800)), 100, sum(range(128))]),
        ("sum", 216 * 1024 - 32, [sum(range(12800))]),
        ("captured", 0, [0, 0]),
        ("captured", 2, [sum(range(12800)), 2 * 100]),
        ("reconverge", 0, [864] * 4 + [64] * 8),
        ("spaces", 0, [100, 10, 1, 0, 5, 6, 100]),
        ("count", 1, [1, 0]),
        ("stale", 1, [2, 0]),
        ("bounded", 128, [sum(range(128))]),
        ("roomy", 256, [0, 2, 4]),
        ("unbounded", 1024, [0]),
        ("spacious", 512, [0]),
    ],
)
def test_result(what, number, start, check):
    result = run(what, number, OPSBUILD_EMU_CHECK=check)
    assert [int(word) for word in result.stdout.split()][: len(start)] == start and not result.stderr


@pytest.mark.parametrize(
    ("what", "number", "status", "parts"),
    [
        (
            "count",
            2,
            0,
            [line_of("counted in place"), "[thread-race]", "which thread 0", "block 0, thread 1"],
        ),
        (
            "unfenced",
            16,
            0,
            [line_of("all blocks' sums"), "[thread-race]", "a thread of block 0", "block 99"],
        ),
        ("sum", 12, 0, [line_of("partial sums"), "bytes 12 to 15 of an array of 12 bytes", "thread 96"]),
        ("sum", 216 * 1024, 0, ["[thread-cache]", "takes 221216 bytes"]),
        ("stale", 1000, 0, [line_of("an earlier block's"), "[unwritten-data]", "block 1, thread 0"]),
        ("bounded", 160, 1, ["Sum is started with 160 threads, and its launch bound is 128 [thread-count]"]),
        ("unbounded", 1025, 1, [line_of("no bound"), "bound is 1024"]),
        ("spacious", 513, 1, [line_of("many registers"), "bound is 512"]),
        (
            "roomy",
            257,
            0,
            [line_of("the second frame"), "take 1536 bytes", "stack of 1152", "[thread-stack]"],
        ),
        ("unbounded", 0, 1, ["a block of 0 x 1 x 1 threads"]),
        ("indices", 11000, 0, ["has too many blocks"]),
        ("talk", 1, 1, ["the assertion `threadIdx.x < most' failed", "block 0, thread 1"]),
    ],
)
def test_mistake(what, number, status, parts):
    errors = run(what, number, status).stderr
    assert all(part in errors for part in parts), errors


def test_acl_json_gives_threads_a_larger_stack(tmp_path):
    write_files(tmp_path, {"acl.json": '{"StackSize": {"simt_stack_size": 1281}}'})
    assert not run("roomy", 1024, ACL_JSON=str(tmp_path / "acl.json")).stderr


def test_threads_print_in_order():
    lines = [f"block {block} thread {thread} of Talk" for block in range(2) for thread in range(2)]
    assert run("talk", 2).stdout.splitlines() == [*lines, "1" + " 0" * 11 + " "]


@pytest.mark.parametrize(
    ("flags", "text", "error"),
    [
        (SIMT, "__global__ __launch_bounds__(4096) void K() {}", "from 1 to 2048 threads"),
        (SIMT, "__global__ void K() { __ubuf__ int a[2] = {1, 2}; }", "cannot have an initialiser"),
        (SIMT, "__global__ void K(short* p) { asc_atomic_add(p, 1); }", "does not take this type"),
        (SIMT, "__global__ void K(int* p) { asc_atomic_inc(p, 1); }", "does not take this type"),
        (SIMT, '#include "kernel_operator.h"', "has only the headers of simt_api/"),
        (("--npu-arch=dav-2201", "--enable-simt"), "", "needs --npu-arch=dav-3510"),
        (SIMT[:1], "__simt_vf__ void F(int* p) { *p = __isUbuf(p); }", "__isUbuf"),
        (
            SIMT[:1],
            f"__aicore__ int G() {{ return 1; }}\n{CALLS_G}",
            "refused.asc:3: error: a thread calls G",
        ),
        (SIMT, "__global__ void K(float* p) { *p = *p / 0.3; }", "cannot compute with a double"),
        (SIMT, "__global__ void K(float* p) { *p /= 0.3; }", "cannot compute with a double"),
    ],
)
def test_refused(tmp_path, flags, text, error):
    source = tmp_path / "refused.asc"
    source.write_text(f'#include "simt_api/asc_simt.h"\n{text}\n')
    assert error in programs.shell("bisheng", source, *flags, "-fsyntax-only", status=1).stderr


def test_a_thread_may_call_what_is_marked_for_it_or_constant(tmp_path):
    text = f"""#include "simt_api/asc_simt.h"
        __callee__ int One() {{ return 1; }}
        __aicore__ constexpr int Twice(int n) {{ return 2 * n; }}
        __simt_callee__ __aicore__ int G() {{ return Twice([] {{ return One(); }}()); }}
        {CALLS_G}
    """
    write_files(tmp_path, {"calls.asc": text})
    programs.shell("bisheng", tmp_path / "calls.asc", SIMT[0], "-fsyntax-only")


SMALL = {
    "small/CMakeLists.txt": """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(small LANGUAGES ASC CXX)
add_executable(small small.asc)
target_compile_options(small PRIVATE --npu-arch=dav-3510 --enable-simt)
""",
    "small/small.asc": """#include "acl/acl.h"
#include "simt_api/asc_simt.h"
__global__ void Square() {
    const int own = threadIdx.x * threadIdx.x + blockIdx.x;
    asc_syncthreads();
    if (threadIdx.x < 10)
        asc_nop();
    printf("", own);
}
int main() {
    aclInit(nullptr), aclrtSetDevice(0);
    Square<<<100, 64, 0, nullptr>>>();
    return aclrtSynchronizeDevice();
}
""",
}


def test_coverage_counts_a_line_for_each_thread(tmp_path):
    write_files(tmp_path, SMALL)
    opsbuild("test", "--soc", "ascend950", "--coverage", "--lcov", "lines.info", cwd=tmp_path)
    counts = (tmp_path / "lines.info").read_text()
    assert "DA:5,6400\n" in counts and "DA:7,1000\n" in counts


@pytest.mark.skipif(not shutil.which("gdb"), reason="gdb is not installed")
def test_gdb_stops_in_one_thread_after_a_barrier(tmp_path):
    write_files(tmp_path, SMALL)
    commands = ["delete", "ascend break --block 2 --thread 7 small.asc:7", "continue"]
    commands += ["print own", "print $thread()", "print threadIdx.x", "backtrace"]
    scripted = (word for command in commands for word in ("-x", command))
    output = opsbuild(
        "debug", "small", "--soc", "ascend950", "--batch", "-b", "main", *scripted, cwd=tmp_path
    ).stdout
    assert "[vector core 2, block 2 of 100, SIMT thread 7 of 64]" in output
    assert "$1 = 51\n$2 = 7\n$3 = 7\n" in output and "RunBlocks" in output
