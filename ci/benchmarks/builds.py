"""How long building takes."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.measure import OPSBUILD, Row, Run, medians, run
from benchmarks.projects import (
    API_FILES,
    TILING_KEYS,
    edit_host_code,
    edit_kernel,
    make_large_project,
    make_project,
)
from opsbuild.builder.jobs import default_jobs
from opsbuild.builder.tools import find_tool

COMPILER = os.environ.get("CXX", "g++")
LINES = 100_000
NOISY_PROJECT = """cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(noisy LANGUAGES CXX)
add_custom_target(noise ALL COMMAND cat "${CMAKE_SOURCE_DIR}/warnings.txt" VERBATIM)
"""
HELLO = "`g++ -O2` hello world"


def pkg(root: Path) -> Run:
    return run(*OPSBUILD, "pkg", cwd=root)


def hello(folder: Path) -> Run:
    (folder / "hello.cpp").write_text('#include <iostream>\nint main() { std::cout << "hello\\n"; }\n')
    return run(COMPILER, "-O2", "hello.cpp", cwd=folder)


def against_hello(what: str, repeats: int, measure: Callable[[], Run], folder: Path, target: float) -> Row:
    measured, baseline = medians(repeats, measure, lambda: hello(folder))
    return Row(what, measured, HELLO, baseline, target)


def run_from_clean(root: Path, operator: str, **variables: str) -> Run:
    run(*OPSBUILD, "clean", cwd=root)
    return run(*OPSBUILD, "run", operator, cwd=root, env=variables)


def edit_and_run(root: Path, operator: str, header: str = "") -> Run:
    edit_kernel(root, operator, header)
    return run(*OPSBUILD, "run", operator, cwd=root)


def first_run(folder: Path) -> Iterator[Row]:
    root = make_project(folder / "one", 1)

    def with_empty_cache() -> Run:
        return run_from_clean(root, "op0", OPSBUILD_CACHE=tempfile.mkdtemp(dir=folder))

    yield against_hello("The first `run`, with an empty cache", 3, with_empty_cache, folder, 25)


def large_operator(folder: Path) -> Iterator[Row]:
    root = make_large_project(folder / "large")
    what = f"`run` from clean, {API_FILES} API files and {TILING_KEYS} keys"

    def all_new() -> Run:
        edit_host_code(root)
        return run_from_clean(root, "large")

    yield against_hello(what, 7, all_new, folder, 20)
    yield against_hello("One kernel edit in it", 7, lambda: edit_and_run(root, "large", "large_0"), folder, 5)


def edit_loop(folder: Path) -> Iterator[Row]:
    root = make_project(folder / "one", 1)
    pkg(root)
    pkg(root)
    unchanged, typer = medians(
        21, lambda: pkg(root), lambda: run(sys.executable, "-c", "import typer", cwd=root)
    )
    yield Row("`pkg` with nothing changed", unchanged, "`import typer`", typer, 1.3)
    yield against_hello("`run` after `clean`", 9, lambda: run_from_clean(root, "op0"), folder, 5)
    yield against_hello("One kernel edit to its result", 9, lambda: edit_and_run(root, "op0"), folder, 1.8)


def long_output(folder: Path) -> Iterator[Row]:
    (folder / "CMakeLists.txt").write_text(NOISY_PROJECT)
    lines = (f"kernel.h:{line}:5: warning: unused variable 'v{line}' [-Wunused]\n" for line in range(LINES))
    (folder / "warnings.txt").write_text("".join(lines))
    run(*OPSBUILD, "build", cwd=folder)
    binary = next(folder.glob("build/*/*/build"))
    ours, plain = medians(
        5, lambda: run(*OPSBUILD, "build", cwd=folder), lambda: run(find_tool("ninja"), cwd=binary)
    )
    yield Row(f"{LINES:,} lines of compiler output", ours, "ninja into a file", plain, 1, "s more")


def at_scale(folder: Path, many: int) -> Iterator[Row]:
    few = max(1, many // 10)
    one, small, large = (
        make_project(folder / name, n) for name, n in (("one", 1), ("few", few), ("many", many))
    )
    pkg(one)
    environment = json.loads(
        subprocess.run([*OPSBUILD, "env", "--json"], capture_output=True, check=True).stdout
    )
    run(*OPSBUILD, "generate", "--out", folder / "plain", cwd=small)
    ninja = (find_tool("ninja"), "-j", str(default_jobs()), "all", "binary")
    clean_runs: list[Run] = []

    def clean_pkg() -> Run:
        run(*OPSBUILD, "clean", cwd=small)
        clean_runs.append(pkg(small))
        return clean_runs[-1]

    def plain_build() -> Run:
        binary = folder / "plain/build"
        shutil.rmtree(binary, ignore_errors=True)
        binary.mkdir()
        configure = (find_tool("cmake"), "..", "-G", "Ninja", f"-DCMAKE_MAKE_PROGRAM={ninja[0]}")
        return Run(sum(run(*argv, cwd=binary, env=environment).seconds for argv in (configure, ninja)), 0, "")

    clean, plain = medians(3, clean_pkg, plain_build)
    yield Row(f"Clean `pkg` of {few} operators", clean, "plain cmake and ninja", plain, 1.15)
    all_of_them = pkg(large)
    yield Row(f"Clean `pkg` of {many} operators: time", all_of_them.seconds, f"{few} operators", clean, 12)
    memory = (all_of_them.megabytes, f"{few} operators", clean_runs[0].megabytes)
    yield Row(f"Clean `pkg` of {many} operators: memory", *memory, 12, unit="MB")

    unchanged, single = medians(11, lambda: pkg(large), lambda: pkg(one))
    yield Row(f"`pkg` with nothing changed, {many} operators", unchanged, "1 operator", single, 3)

    def edit_and_pack() -> Run:
        edit_kernel(large)
        return pkg(large)

    (edit,) = medians(7, edit_and_pack)
    for number in range(many):
        edit_kernel(large, f"op{number}")
    everything = run(*ninja, cwd=next(large.glob("build/*/package/build")), env=environment).seconds
    yield Row(
        f"One kernel edit among {many}, `pkg`",
        edit,
        "recompiling every kernel",
        everything,
        60,
        "times faster",
    )
