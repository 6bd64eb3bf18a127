"""Which of an operator's files in tests/ut/op_host a checkout's CMake builds."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from opsbuild.project.cmake.interpreter import Interpreter
from opsbuild.project.cmake.state import State
from opsbuild.testing.unit.protocol import Job
from opsbuild.toolkit.soc import SOCS, Soc

SHAPE_TESTS = "test_*_infershape.cpp"
_TILING_TESTS = "test_*_tiling*.cpp"


def registered_tests(job: Job) -> list[Path]:
    return _files([*_by_declaration(job), *_by_own_cmake(job, job.soc)])


def is_for_other_socs(job: Job, file: Path) -> bool:
    """For a file that is not registered for this SoC."""
    return any(file in _files(_by_own_cmake(job, soc)) for soc in SOCS.values())


def _files(patterns: Iterable[tuple[Path, str]]) -> list[Path]:
    return sorted({file for folder, pattern in patterns for file in folder.glob(pattern)})


def _by_declaration(job: Job) -> Iterator[tuple[Path, str]]:
    folder = job.tests / "op_host"
    for call in job.workspace.project.sources(job.operator, (job.soc,)).description.calls:
        if call.name == "add_all_ut_sources":
            yield folder, SHAPE_TESTS
            yield from ((folder / name, _TILING_TESTS) for name in ("", *call.values("UT_TILING_DIR")))


def _by_own_cmake(job: Job, soc: Soc) -> Iterator[tuple[Path, str]]:
    project, folder = job.workspace.project, job.tests / "op_host"
    variables = {
        "OP_HOST_UT": "ON",
        "ASCEND_COMPUTE_UNIT": soc.name,
        # The name of a module then tells its files.
        "OP_TILING_MODULE_NAME": _TILING_TESTS,
        "OP_INFERSHAPE_MODULE_NAME": SHAPE_TESTS,
    }
    interpreter = Interpreter(State(project.root, {}, variables), lambda inner: folder in inner.parents, {})
    interpreter.enter(folder)
    for call in (call for call in interpreter.calls if call.name == "add_modules_ut_sources"):
        for pattern in {_TILING_TESTS, SHAPE_TESTS}.intersection(call.values("UT_NAME")):
            for place in call.values("DIR"):
                yield from (
                    (call.folder / place / name, pattern) for name in ("", *call.values("TILING_DIR"))
                )
