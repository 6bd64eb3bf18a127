"""The settings of a run of pytest that uses opsbuild, and the project that its tests belong to."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import msgspec
import pytest

import opsbuild
from opsbuild.api.settings import project_toolkit, split_list, target_options
from opsbuild.errors import UsageError
from opsbuild.project.project import nearest_root, open_project
from opsbuild.pytest_plugin.faults import Faults
from opsbuild.pytest_plugin.recording import Recorder
from opsbuild.testing.pytest_records import Job
from opsbuild.toolkit.soc import find_soc

_SETTINGS = ("root", "toolkit", "soc", "check", "build_type", "device", "timeout")


class Use:
    def __init__(self, config: pytest.Config) -> None:
        given = config.known_args_namespace
        job = given.opsbuild_job and msgspec.json.decode(Path(given.opsbuild_job).read_bytes(), type=Job)
        flags = {
            name: value for name in _SETTINGS if (value := getattr(given, f"opsbuild_{name}")) is not None
        }
        # What `opsbuild test` reports must be what ran, whatever the project's `addopts` say.
        self._settings: dict[str, Any] = job.settings if job else flags
        self._start = config.invocation_params.dir
        if "root" in self._settings:
            self._settings["root"] = self._start / self._settings["root"]
        if devices := split_list(self._settings.get("device")):
            worker = re.sub(r"\D", "", os.environ.get("PYTEST_XDIST_WORKER", ""))
            self._settings["device"] = devices[int(worker or 0) % len(devices)]

        self._variables = pytest.MonkeyPatch()
        config.add_cleanup(self._variables.undo)
        self._tell_the_emulator()
        faults = Faults(config, self._variables)
        config.pluginmanager.register(faults, "opsbuild-faults")
        if job:
            config.pluginmanager.register(Recorder(job, faults), "opsbuild-recorder")
        if given.opsbuild:
            self._provide_device(given.file_or_dir)

    def load(self, tests: Sequence[Path]) -> Any:
        settings = dict(self._settings)
        if "root" not in settings:
            settings["root"] = self._root_of(tests)
        trying = open_project(settings["root"]).root / "experimental"
        sides = {test.resolve().is_relative_to(trying) for test in tests}
        if len(sides) > 1:
            raise UsageError(
                f"some of the tests are in {trying}, whose operators may have the names of the others'",
                "Run them apart.",
            )
        return opsbuild.load(**{"experimental": True in sides, **settings})

    def _root_of(self, tests: Sequence[Path]) -> Path:
        folders = {test.parent for test in tests} or {self._start}
        roots = {nearest_root(folder) or self._unmarked_root(folder) for folder in folders}
        if len(roots) > 1:
            raise UsageError(
                f"the tests belong to several projects: {', '.join(sorted(map(str, roots)))}",
                "Run each project's tests apart, or choose one with --opsbuild-root.",
            )
        return roots.pop()

    def _unmarked_root(self, folder: Path) -> Path:
        """Where pytest was started, unless that does not hold the folder that the tests are for."""
        owner = next((each.parent for each in (folder, *folder.parents) if each.name == "tests"), folder)
        return self._start if owner.is_relative_to(self._start) else owner

    def _tell_the_emulator(self) -> None:
        """For launches that do not go through `ops`."""
        if (check := self._settings.get("check")) is not None:
            self._variables.setenv("OPSBUILD_EMU_CHECK", str(int(check)))
        elif os.environ.get("OPSBUILD_EMU_CHECK") == "0":
            self._variables.delenv("OPSBUILD_EMU_CHECK")
        if soc := self._settings.get("soc"):
            self._variables.setenv("OPSBUILD_EMU_SOC", find_soc(soc).chip)
        if toolkit := self._settings.get("toolkit"):
            self._variables.setenv("OPSBUILD_TOOLKIT", toolkit)

    def _provide_device(self, arguments: Sequence[str]) -> None:
        """It is the chip that `ops` will ask for, as a process has only one."""
        from opsbuild import npu

        named = (self._start / argument.partition("::")[0] for argument in arguments)
        first = next((path.resolve() for path in named if path.exists()), self._start)
        project = open_project(self._settings.get("root") or nearest_root(first) or self._start)
        if project.config.soc and "OPSBUILD_EMU_SOC" not in os.environ:
            self._variables.setenv("OPSBUILD_EMU_SOC", target_options(project, {}, "cpu").soc.chip)
        toolkit = project_toolkit(project, self._settings.get("toolkit"))
        npu.provide("emu" if toolkit.kind == "emu" else str(toolkit.home))
