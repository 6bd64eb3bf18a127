"""The programs that a build runs, and their environment."""

import importlib.util
import os
import shutil
import sys
from functools import cache
from pathlib import Path

from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.freshness.stamps import stamp_of
from opsbuild.workspace import COMPILER_VARIABLES, Workspace

_SEARCH_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH")


@cache
def find_tool(name: str) -> str:
    """The binary behind PyPI's launcher script, which costs a tenth of a second a call; else PATH's."""
    import sysconfig

    package = importlib.util.find_spec(name) if name in ("cmake", "ninja") else None
    folders = [str(Path(package.origin).parent / "data/bin")] if package and package.origin else []
    folders += [sysconfig.get_path("scripts")] if package else []
    if found := shutil.which(name, path=os.pathsep.join([*folders, *os.get_exec_path()])):
        return found
    raise OpsbuildError(
        f"{name} is not installed", f"Install it: `apt install {name}` or `dnf install {name}`."
    )


def find_launcher(workspace: Workspace) -> str | None:
    launcher = workspace.options.launcher
    found = shutil.which(launcher) if launcher else None
    if launcher and not found:
        raise UsageError(f"the launcher {launcher} is not a program on PATH", "Install it, or leave it out.")
    return found and str(Path(found).absolute())


def coverage_variables(workspace: Workspace, launcher: str | None) -> dict[str, str]:
    """CMake's variables for code that counts its statements. `launcher` is the one that it would have had."""
    toolkit = workspace.toolkit
    counter = [sys.executable, "-m", "opsbuild.emulator.tools.coverage.launcher", str(toolkit.home), launcher]
    kernels = {"OPSBUILD_COVERAGE": "ON"} if toolkit.counts_kernel_lines else {}
    return {"CMAKE_CXX_COMPILER_LAUNCHER": ";".join(filter(None, counter)), **kernels}


def build_environment(workspace: Workspace) -> dict[str, str]:
    environment = workspace.toolkit.environment()
    # Diagnostics are searched for English words.
    environment["LANGUAGE"] = "en"
    environment["NINJA_STATUS"] = "[%f/%t] "
    environment.pop("DESTDIR", None)
    if workspace.options.launcher:
        # With these, a checkout at another path finds the same cache entries.
        environment.setdefault("CCACHE_BASEDIR", str(workspace.project.root))
        environment.setdefault("SCCACHE_BASEDIRS", str(workspace.project.root))
        if workspace.options.build_type != "Debug":
            environment.setdefault("CCACHE_NOHASHDIR", "1")
    return environment


def tools_in_use(workspace: Workspace) -> dict[str, str]:
    """What no build tool notices by itself. A folder that was built with others is started afresh."""
    # An upgrade's files carry the date of their release.
    compilers = [(file, stamp_of(file).modified_ns) for file in find_compiler().files()]
    return {
        "the toolkit": workspace.toolkit.identity,
        "the compiler": ascii(compilers),
        **{name: os.environ.get(name, "") for name in (*COMPILER_VARIABLES, *_SEARCH_VARIABLES)},
    }
