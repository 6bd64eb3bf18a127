"""`build.sh`'s own syntax, as calls of the commands that do the same."""

import shlex
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

from opsbuild import progress
from opsbuild.api import build_sh as api
from opsbuild.api.package import withdraw_package
from opsbuild.api.settings import open_workspace, project_at, words
from opsbuild.builder.checkout.request import Request, check_exclusions
from opsbuild.cli import build_sh_flags
from opsbuild.cli.build_sh_flags import Line
from opsbuild.cli.console import Console
from opsbuild.cli.options import BuildFlags, RunFlags
from opsbuild.errors import UsageError

_FLAG_NAMES = {"kernel_options": "--kernel-option=", "host_options": "--host-option=", "defines": "-D"}
_KEEP_UNDERSCORES = ("opkernel_aicpu", "gtest_filter", "cann_3rd_lib_path")


def main(argv: list[str]) -> int:
    line = build_sh_flags.parse(argv)
    flags = line.flags
    if "--help" in flags:
        print(build_sh_flags.usage())
        return 0
    with progress.reporting_to(Console(line.request.verbose)):
        if "--aicpu" in flags:
            progress.warn("--aicpu has no effect, as in build.sh", "AI CPU operators are built by default.")
        if "--run_example" in flags:
            return _run_examples(line)
        if "--make_clean" in flags:
            from opsbuild.cli.commands import clean

            _show_translation(["clean"], {"root": line.root, "dry_run": "--dry-run" in flags})
            clean.command(line.root, "--dry-run" in flags)
        elif genop := next((flag for flag in ("--genop", "--genop_aicpu") if flag in flags), None):
            _new(line, genop)
        else:
            return _build(line)
    return 0


def _show_translation(command: list[str], settings: Mapping[str, object]) -> None:
    """For -v: the opsbuild command that does the same."""
    flags = []
    for name, value in settings.items():
        spelling = name if name in _KEEP_UNDERSCORES else name.replace("_", "-")
        if value is True:
            flags.append(f"--{spelling}")
        elif value is not False:
            flags += [_FLAG_NAMES.get(name, f"--{spelling}=") + word for word in words(value)]
        elif name == "check":
            flags.append("--no-check")
    progress.reporter().detail(f"$ opsbuild {shlex.join([*command, *flags])}\n")


def _shared_settings(line: Line) -> dict[str, Any]:
    request = line.request
    return {
        "root": line.root,
        "toolkit": line.flags.get("--toolkit"),
        "soc": [request.soc] if request.soc else None,
        "vendor_name": request.vendor_name or None,
        "experimental": request.experimental,
        "jobs": request.jobs,
        "dry_run": "--dry-run" in line.flags,
        "verbose": request.verbose,
    }


def _changed_operators(line: Line) -> tuple[str, ...]:
    return api.changed_operators(project_at(line.root), Path(line.flags["-f"]), line.request.experimental)


def _new(line: Line, flag: str) -> None:
    from opsbuild.cli.commands import new

    path = Path(line.flags[flag])
    if len(path.parts) < 2:
        raise UsageError(f"{flag} needs a class and a name", f"Write {flag}=examples/{path.name}.")
    kind = "aicpu" if flag == "--genop_aicpu" else "aicore"
    root, dry_run = project_at(line.root).root, "--dry-run" in line.flags
    _show_translation(["new", str(path)], {"kind": kind, "root": root, "dry_run": dry_run})
    new.command(path, kind, root, dry_run)


def _run_examples(line: Line) -> int:
    from opsbuild.cli.commands import run_example

    given = line.flags
    flags = RunFlags(
        **_shared_settings(line),
        mode="sim" if "--simulator" in given else None,
        device=[given["--device"]] if "--device" in given else None,
        check=False if "--no-check" in given else "--check" in given or None,
        timeout=line.timeout,
        cann_3rd_lib_path=line.request.third_party,
    )
    runs = [(name, "eager", "cust") for name in _changed_operators(line)] if "-f" in given else [line.example]
    for name, kind, *custom in runs:
        package, example = custom[0] if custom else None, given.get("--example_name")
        own = {"no_build": bool(custom), "example_name": example, "noexec": "--noexec" in given}
        _show_translation(["run-example", name, kind, *custom], {**own, **flags.settings})
        if status := run_example.command(
            name, flags, kind, package, bool(custom), example, "--noexec" in given
        ):
            return status
    return 0


def _build(line: Line) -> int:
    request, shared = line.request, _shared_settings(line)
    if not (request.package or request.unit_tests or request.coverage or request.custom or request.parts):
        raise UsageError(
            "these flags ask for nothing to be built", "Add --pkg, or see `opsbuild --pkg --help`."
        )
    with _all_or_nothing(line):
        if "-f" in line.flags:
            request = replace(request, operators=_changed_operators(line))
            check_exclusions(request)
            if not request.operators:
                return 0
        with progress.reporting_to(progress.Reporter()):  # The toolkit is named below, once.
            workspace = open_workspace(BuildFlags(**shared).settings)
        if not workspace.uses_checkout_cmake:
            shared.update(api.settings_for_generated(workspace, request, line.flags))
    if workspace.uses_checkout_cmake:
        for flag in (flag for flag in build_sh_flags.RUN_FLAGS if flag in line.flags):
            raise UsageError(f"a checkout's own CMake runs its unit tests without {flag}", f"Drop {flag}.")
        progress.note(f"Using {workspace.toolkit.title} ({workspace.toolkit.reason})")
        for package in api.build_with_own_cmake(workspace, request):
            if package.suffix == ".run":
                print(f'Self-extractable archive "{package.name}" successfully created.')
            progress.note(f"Wrote {workspace.project.relative(package)}")
        return 0
    if request.unit_tests or request.coverage:
        return _test(line, request, shared, api.runs_unit_tests(workspace, request, line.flags))
    from opsbuild.cli.commands import build, pkg

    _show_translation(["pkg" if request.package else "build"], {"ops": request.operators, **shared})
    (pkg.command if request.package else build.command)(BuildFlags(**shared), list(request.operators))
    return 0


def _test(line: Line, request: Request, shared: dict[str, Any], is_unit: bool) -> int:
    from opsbuild.cli.commands import test
    from opsbuild.cli.reporting import ReportFlags

    given, unit = line.flags, dict[str, Any]()
    if is_unit:
        unit = {"unit": True, **dict.fromkeys(sorted(request.parts), True)}
        unit |= {
            "gtest_filter": request.gtest_filter or None,
            "noexec": request.no_exec,
            "asan": request.asan,
        }
    check = False if "--no-check" in given else "--check" in given or None
    flags = RunFlags(**shared, check=check, timeout=line.timeout)
    shown = {**unit, "coverage": request.coverage, "ops": request.operators, **shared, "check": check}
    _show_translation(["test"], {**shown, "timeout": line.timeout})
    unit_flags = test.UnitFlags(**unit)
    return test.command(flags, ReportFlags(), unit_flags, list(request.operators), coverage=request.coverage)


@contextmanager
def _all_or_nothing(line: Line) -> Iterator[None]:
    try:
        yield
    except UsageError:
        if line.request.package:
            withdraw_package({"root": line.root, "dry_run": "--dry-run" in line.flags}, None)
        raise
