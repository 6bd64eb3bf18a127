"""The one reader of settings. A flag or keyword wins over the environment, and that over opsbuild.yaml."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypedDict, TypeVar

from opsbuild import progress
from opsbuild.builder.jobs import default_jobs
from opsbuild.errors import UsageError, unknown_name
from opsbuild.project.config import as_list
from opsbuild.project.flag_paths import from_folder
from opsbuild.project.presets import MSOPGEN_VENDOR
from opsbuild.project.project import Project, open_project
from opsbuild.runner.options import DEFAULT_TIMEOUT, RunOptions
from opsbuild.toolkit.base import MODES, Mode, Toolkit
from opsbuild.toolkit.choose import choose_toolkit
from opsbuild.toolkit.soc import DEFAULT_SOC, SOCS, find_socs
from opsbuild.workspace import BUILD_TYPES, BuildOptions, Workspace

_Choice = TypeVar("_Choice", bound=str)
Place = str | os.PathLike[str]
Names = Place | int | Iterable[Place | int] | None
"""One value, a list of them, or several in one text with commas between."""


class Settings(TypedDict, total=False):
    """Each stands for the flag of its name. None is the same as leaving it out."""

    root: Place | None
    toolkit: Place | None
    soc: Names
    mode: str | None
    build_type: str | None
    vendor_name: str | None
    experimental: bool
    kernel_options: str | Sequence[str] | None
    host_options: str | Sequence[str] | None
    cann_3rd_lib_path: Place | None
    defines: Mapping[str, object] | Sequence[str] | None
    """CMake variables, as a mapping or as NAME=VALUE."""
    jobs: int | None
    launcher: str | None
    dry_run: bool
    verbose: bool


class RunningSettings(Settings, total=False):
    device: Names
    check: bool | None
    """True for --check, and False for --no-check."""
    timeout: float | None


def project_at(root: Place | None) -> Project:
    return open_project(None if root is None else Path(root))


def project_toolkit(project: Project, choice: Place | None) -> Toolkit:
    config = project.config
    flag = None if choice is None else os.fspath(choice)
    return choose_toolkit(flag, _from_root(project, config.toolkit), _from_root(project, config.python))


def open_toolkit(project: Project, choice: Place | None) -> Toolkit:
    """Chooses the toolkit, and says which and why."""
    toolkit = project_toolkit(project, choice)
    progress.note(f"Using {toolkit.title} ({toolkit.reason})")
    return toolkit


def open_workspace(settings: Settings) -> Workspace:
    project = project_at(settings.get("root"))
    toolkit = open_toolkit(project, settings.get("toolkit"))
    jobs, launcher = settings.get("jobs"), settings.get("launcher")
    if jobs is not None and not (isinstance(jobs, int) and jobs > 0):
        raise UsageError(f"{jobs!r} is not a number of jobs", "Give a whole number from 1 up.")
    options = target_options(project, settings, toolkit.default_mode)
    options = replace(
        options,
        jobs=jobs or default_jobs(),
        defines=(*_definitions(project.config.defines), *_definitions(settings.get("defines") or ())),
        launcher=_from_root(project, project.config.launcher) if launcher is None else launcher,
        dry_run=bool(settings.get("dry_run")),
        verbose=bool(settings.get("verbose")),
    )
    variables = (("CMAKE_BUILD_TYPE", options.build_type), *options.defines)
    return Workspace(replace(project, cmake_variables=variables), toolkit, options)


def target_options(project: Project, settings: Settings, default_mode: Mode) -> BuildOptions:
    """What to build for, which is enough to generate a project."""
    asked = settings.get("soc")
    socs = find_socs(split_list(as_list(project.config.soc) if asked is None else asked))
    if asked is not None and not socs:
        raise unknown_name("SoC", "", SOCS)
    names = (settings.get("vendor_name"), project.config.vendor_name, "custom")
    vendor_name = next(name for name in names if name is not None)
    for kind, name in (("vendor name", vendor_name), ("project name", project.name)):
        if not re.fullmatch(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,99}", name):
            raise UsageError(
                f"'{name}' cannot be a {kind}", "Use up to 100 letters, digits, `_`, `-` and `.`."
            )
    mode, build_type = settings.get("mode"), settings.get("build_type")
    return BuildOptions(
        socs=socs or (DEFAULT_SOC,),
        soc_was_chosen=bool(socs),
        mode=one_of("mode", mode, MODES) if mode else default_mode,
        build_type=one_of("build type", "Release" if build_type is None else build_type, BUILD_TYPES),
        vendor_name=vendor_name,
        vendor_was_chosen=names[:2] != (None, None),
        # Callers spell out this folder. A checkout's own build adds its suffix to any name.
        vendor_folder=vendor_name if vendor_name == MSOPGEN_VENDOR and not project.upstream else "",
        experimental=bool(settings.get("experimental")),
        kernel_options=from_folder(project.config.kernel_options, project.root)
        + words(settings.get("kernel_options")),
        host_options=from_folder(project.config.host_options, project.root)
        + words(settings.get("host_options")),
        third_party=_third_party(project, settings.get("cann_3rd_lib_path")),
    )


def _third_party(project: Project, asked: Place | None) -> Path | None:
    if asked is None:
        # On another machine it may be missing, and only what needs it should fail there.
        stated = project.config.cann_3rd_lib_path
        return (project.root / Path(stated).expanduser()).resolve() if stated else None
    if not Path(asked).expanduser().is_dir():
        raise UsageError(f"--cann_3rd_lib_path {asked} is not a folder", "Correct it, or drop it.")
    return Path(asked).expanduser().resolve()


def run_options(project: Project, settings: RunningSettings, arguments: object = None) -> RunOptions:
    devices, asked = split_list(settings.get("device")), settings.get("timeout")
    if not all(map(str.isdecimal, devices)) or (settings.get("device") is not None and not devices):
        raise UsageError(f"--device {','.join(devices)} is not a list of numbers", "Try --device 0,1.")
    if asked is not None and not (isinstance(asked, int | float) and asked >= 0):
        raise UsageError(f"{asked!r} is not a timeout", "Give a number of seconds, or 0 for never.")
    timeout = next(
        choice for choice in (asked, project.config.timeout, DEFAULT_TIMEOUT) if choice is not None
    )
    check = settings.get("check")
    return RunOptions(
        devices=tuple(dict.fromkeys(map(int, devices))),
        check=None if check is None else bool(check),
        timeout=timeout or None,
        arguments=words(arguments),
        timeout_was_chosen=asked is not None,
    )


def words(values: object) -> tuple[str, ...]:
    """A lone value stands for a list of one, and is never split."""
    if values is None:
        return ()
    return (
        tuple(map(str, values))
        if isinstance(values, Iterable) and not isinstance(values, str)
        else (str(values),)
    )


def split_list(values: Names) -> list[str]:
    return [word.strip() for value in words(values) for word in re.split("[,;，]", value) if word.strip()]


def split_names(ops: Names) -> list[str]:
    """Empty, for all, only if `ops` is None."""
    names = split_list(ops)
    if ops is not None and not names:
        raise UsageError("--ops is empty", "Name an operator, or leave --ops out for all of them.")
    return names


def one_of(kind: str, typed: str, choices: Iterable[_Choice]) -> _Choice:
    """The choice that the user meant, in any letter case."""
    by_lower_case = {choice.lower(): choice for choice in choices}
    if str(typed).lower() not in by_lower_case:
        raise unknown_name(kind, str(typed), by_lower_case.values())
    return by_lower_case[typed.lower()]


def _from_root(project: Project, setting: str | None) -> str | None:
    """A path in opsbuild.yaml is relative to that file."""
    return str(project.root / Path(setting).expanduser()) if setting and "/" in setting else setting


def _definitions(defines: Mapping[str, object] | Sequence[str]) -> tuple[tuple[str, str], ...]:
    texts = (
        [f"{name}={value}" for name, value in defines.items()] if isinstance(defines, Mapping) else defines
    )
    found = []
    for text in words(texts):
        name, equals, value = text.partition("=")
        if not equals or not re.fullmatch(r"[\w./+-]+(:[A-Z]+)?", name):
            raise UsageError(
                f"-D{text} is not NAME=VALUE", "For a compiler's macro, use --kernel-option=-DNAME."
            )
        found.append((name, value))
    return tuple(found)
