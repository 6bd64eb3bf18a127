"""What an operator's tests/ut/op_kernel/CMakeLists.txt says with AddOpTestCase or AddOpsTestCase."""

from dataclasses import dataclass
from pathlib import Path

from opsbuild.project.cmake.interpreter import Interpreter
from opsbuild.project.cmake.state import State
from opsbuild.project.cmake_text import Call
from opsbuild.toolkit.soc import Soc, soc_of_chip

_CALLS = ("addoptestcase", "addopstestcase")


@dataclass(frozen=True)
class Registration:
    options: tuple[str, ...] = ()
    sources: tuple[Path, ...] = ()
    """Empty for the test_*.cpp of its folder."""


def read_registration(root: Path, folder: Path, soc: Soc) -> Registration | None:
    for name in soc.all_names:
        variables = {
            **dict.fromkeys(("UT_TEST_ALL", "OP_KERNEL_UT"), "ON"),
            **dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), str(root)),
            "ASCEND_COMPUTE_UNIT": name,
        }
        interpreter = Interpreter(State(root, {}, variables), lambda inner: folder in inner.parents, {})
        interpreter.enter(folder)
        for call in (call for call in interpreter.calls if call.name in _CALLS):
            if any(_names(word, soc) for word in call.arguments):
                return _registration(call)
    return None


def _names(word: str, soc: Soc) -> bool:
    model = soc_of_chip(word)
    return word.lower() in soc.all_names or bool(model and model.name == soc.name)


def _registration(call: Call) -> Registration:
    """CMake's lists have lost their bounds, so the options are told by their form."""
    options = [word for text in call.arguments if text.lstrip().startswith("-") for word in text.split()]
    sources = ((call.folder / name).resolve() for name in call.values("UT_SRC_FILES"))
    return Registration(tuple(options), tuple(sources))
