"""What `opsbuild doctor` looks at. One broken thing never hides the rest."""

import os
import platform
import shutil
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from opsbuild import __version__, process
from opsbuild.builder.jobs import default_jobs
from opsbuild.builder.third_party import PACKAGES, ThirdParty
from opsbuild.builder.tools import find_tool
from opsbuild.emulator.selfbuild.compiler import INSTALL_HINT, find_compiler
from opsbuild.errors import OpsbuildError
from opsbuild.package.vendors import find_clashes, find_vendors
from opsbuild.project.config import Config
from opsbuild.project.project import Project, open_project
from opsbuild.toolkit.base import Toolkit
from opsbuild.toolkit.health import Check, first_line

_PROBE = """#include <optional>
#if defined(__clang__) ? __clang_major__ < 14 : __GNUC__ < 10
#warning opsbuild-old-compiler
#endif
int main() { return std::optional<int>(0).value(); }
"""


def examine(root: Path | None, choose: Callable[[Project], Toolkit]) -> list[Check]:
    about = f"{__version__}, Python {platform.python_version()}, {platform.system()} {platform.machine()}"
    checks = [Check("opsbuild", "ok", about)]
    project = Project(Path.cwd(), Config(), upstream=False)
    try:
        project = open_project(root)
        checks.append(Check("project", "ok", f"{project.root}: {len(project.items)} to build"))
    except OpsbuildError as error:
        checks.append(Check("project", "problem", error.message, error.hint))
    checks += _guarded("C++ compiler", _compiler())
    checks += _guarded("CMake", _build_tools())
    checks.append(Check("jobs", "ok", f"{default_jobs()} by default, from the CPU and memory limits"))
    try:
        toolkit = choose(project)
    except OpsbuildError as error:
        return [*checks, Check("toolkit", "problem", error.message, error.hint)]
    checks.append(Check("toolkit", "ok", f"{toolkit.title} ({toolkit.reason})"))
    if toolkit.kind == "emu":
        checks += _guarded("unit tests", _unit_test_packages(project))
    return [*checks, *_guarded("environment", toolkit.health()), *_guarded("vendors", _vendors(toolkit))]


def _guarded(name: str, checks: Iterator[Check]) -> Iterator[Check]:
    try:
        yield from checks
    except OpsbuildError as error:
        yield Check(name, "problem", error.message, error.hint)
    except OSError as error:
        yield Check(name, "problem", f"{error.filename}: {error.strerror}", "Check that path's permissions.")


def _compiler() -> Iterator[Check]:
    compiler = find_compiler()
    title = f"{first_line([*compiler.command, '--version'])} ({compiler.command[0]})"
    with tempfile.TemporaryDirectory(prefix="opsbuild-doctor-") as scratch:
        Path(scratch, "probe.cpp").write_text(_PROBE)
        argv = [*compiler.command, *compiler.flags, "-std=c++17", "probe.cpp"]
        result = process.run(argv, cwd=Path(scratch), merge=True, timeout=120)
    if not result.ok:
        reason = next(iter(result.stdout.splitlines()), result.ending)
        yield Check("C++ compiler", "problem", f"{title} cannot build C++17: {reason}", INSTALL_HINT)
    elif "opsbuild-old-compiler" in result.stdout:
        yield Check("C++ compiler", "warning", f"{title} is too old for the emulator", INSTALL_HINT)
    else:
        yield Check("C++ compiler", "ok", title)


def _build_tools() -> Iterator[Check]:
    yield Check("CMake", "ok", first_line([find_tool("cmake"), "--version"]))
    yield Check("Ninja", "ok", first_line([find_tool("ninja"), "--version"]))
    if missing := [tool for tool in ("sh", "tar", "gzip", "sha256sum", "awk") if not shutil.which(tool)]:
        yield Check(
            "installer", "problem", f"a .run needs {', '.join(missing)}", "Install the base utilities."
        )


def _unit_test_packages(project: Project) -> Iterator[Check]:
    third_party = ThirdParty(project.root / "third_party")
    for package in PACKAGES:
        if folder := third_party.find(package):
            yield Check(package.title, "ok", f"for unit tests, in {folder}")
        else:
            yield Check(
                package.title, "warning", "not found, and unit tests may need it", package.install_hint
            )


def _vendors(toolkit: Toolkit) -> Iterator[Check]:
    vendors = find_vendors(toolkit.opp, toolkit.environment().get("ASCEND_CUSTOM_OPP_PATH", ""))
    names = ", ".join(vendor.name for vendor in vendors) or "none"
    folder = toolkit.opp / "vendors"
    if os.access(next(path for path in (folder, *folder.parents) if path.exists()), os.W_OK):
        yield Check("vendors", "ok", f"{names} (in {folder})")
    else:
        fix = 'Install with: opsbuild install --install-path "$HOME/ascend-ops"'
        yield Check("vendors", "warning", f"{names}; you may not write to {folder}", fix)
    for vendor in vendors:
        manifest = vendor.manifest
        fix = f"Package and install it again, or run: opsbuild uninstall {vendor.name}"
        if vendor.problem:
            yield Check(vendor.name, "warning", vendor.problem, fix)
        elif manifest and (misfit := manifest.misfit(toolkit.kind, toolkit.abi)):
            yield Check(vendor.name, "warning", f"it {misfit}", fix)
    for op_type, (winner, *hidden) in find_clashes(vendors).items():
        detail = f"{winner.name} hides {', '.join(vendor.name for vendor in hidden)}"
        yield Check(op_type, "warning", detail, "Uninstall the vendors that you do not mean to use.")
