"""Drives CMake for one build folder, and remembers what that folder was configured for."""

import os
import re
import shutil
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from opsbuild import process, progress
from opsbuild.builder import file_api
from opsbuild.builder.failure import BuildError, with_original_paths
from opsbuild.builder.state import BuildState, read_state
from opsbuild.builder.tools import (
    build_environment,
    coverage_variables,
    find_launcher,
    find_tool,
    tools_in_use,
)
from opsbuild.builder.tracking import Changes, Tracker
from opsbuild.toolkit.base import Product
from opsbuild.workspace import Workspace

LOG_NAME = "build.log"
_PROGRESS = re.compile(r"\[ *(\d+)(?:/(\d+)|%)\] (.*)")
_SHOWN_WARNINGS = 5
_RECENT_SECONDS = 2


def _is_warning(line: str) -> bool:
    """One that names a line of a source."""
    place, found, _ = line.partition(": warning: ")
    return bool(found) and place[-1:].isdigit()


class CMakeBuild:
    """`folder` holds the log and the state, and `folder/build` is CMake's. The caller holds its lock."""

    def __init__(
        self, workspace: Workspace, product: Product, folder: Path, subject: str, generator: str | None = None
    ) -> None:
        self.workspace = workspace
        self.product = product
        self.folder = folder
        self.binary = folder / "build"
        self.log = folder / LOG_NAME
        self.subject = subject
        """What a failure is blamed on."""
        self.source_map: Mapping[Path, Path] = {}
        self.did_work = False
        """False while every step has found its outputs current."""
        self.must_configure = False
        self.was_configured = False
        """CMake configured in this command."""
        self.search_path: list[str] = []
        """Include folders that CMake does not know of."""
        self.state = read_state(folder)
        self.generator = generator or workspace.toolkit.generator(product)
        self._dry_run = workspace.options.dry_run
        self.environment = build_environment(workspace)
        self._other_inputs: list[str] = []
        self._was_configured_with: list[str] = []
        if self._dry_run:
            return
        made_for = {
            **tools_in_use(workspace),
            "the generator": self.generator,
            "the project's place": str(folder),
            "CMake": find_tool("cmake"),
        }
        before, self.state.made_for = self.state.made_for, made_for
        if before and before != made_for:
            changes = ", ".join(name for name, value in made_for.items() if before.get(name) != value)
            progress.note(f"Building {subject} afresh, since {changes} changed")
        self._tracker = Tracker(self.binary, self._known_inputs)
        if before != made_for or not self._tracker.knows_folder:
            self.start_afresh()
        self.log.write_bytes(b"")

    def start_afresh(self, expected: Iterable[str] = ()) -> None:
        made_for, self.state = self.state.made_for, BuildState()
        self.save()
        shutil.rmtree(self.binary, ignore_errors=True)
        self.binary.mkdir(parents=True, exist_ok=True)
        self.state.made_for = made_for
        self._tracker = Tracker(self.binary, self._known_inputs)
        self._tracker.discard_stale(expected)

    def discard_stale(self, expected: Iterable[str]) -> Changes:
        """Deletes what changed inputs went into. `expected` are the files that the build is known to read."""
        if self._dry_run:
            return Changes(set())
        changes = self._tracker.discard_stale(expected)
        self.must_configure |= not changes.files.isdisjoint(self.state.configure_inputs)
        return changes

    @contextmanager
    def building(self) -> Iterator[None]:
        """Surrounds the steps that follow `discard_stale`, and records what they read."""
        if self._dry_run:
            yield
            return
        self._was_configured_with = self.state.configured
        if self.must_configure:
            self.state.configured = []
        self.save()
        with self._tracker.building():
            yield

    @property
    def unsettled(self) -> set[str]:
        """The inputs that were saved during the build."""
        return set() if self._dry_run else self._tracker.unsettled

    def configure(self, source: Path, variables: Mapping[str, str]) -> None:
        """Does nothing if the folder already has these variables. The user's -D come last."""
        options = self.workspace.options
        tool = "ninja" if self.generator == "Ninja" else "make"
        launcher = find_launcher(self.workspace)
        values = {
            "CMAKE_MAKE_PROGRAM": find_tool(tool),
            "CMAKE_BUILD_TYPE": options.build_type,
            # The build tool would go by times, and never be done with a file from the future.
            "CMAKE_SUPPRESS_REGENERATION": "ON",
            **(self.workspace.toolkit.launcher_variables(launcher) if launcher else {}),
            **variables,
            **dict(options.defines),
        }
        if options.coverage:
            values |= coverage_variables(self.workspace, values.get("CMAKE_CXX_COMPILER_LAUNCHER"))
        arguments = ["-S", str(source), "-B", str(self.binary), "-G", self.generator]
        arguments += [f"-D{name}={value}" for name, value in values.items()]
        cache_file = self.binary / "CMakeCache.txt"
        if self.state.configured == arguments and cache_file.is_file() and not self.must_configure:
            return
        if not self._dry_run:
            if self._was_configured_with != arguments:
                # Otherwise a variable that is no longer given would keep its value.
                cache_file.unlink(missing_ok=True)
            self.state.configured = []
            self.save()
            file_api.request(self.binary)
        self.run([find_tool("cmake"), *arguments])
        self.did_work = self.was_configured = True
        self.state.configured = arguments
        self.state.configure_inputs = file_api.configure_inputs(self.binary)
        self.state.search_path = file_api.search_path(self.binary)
        self.save()

    def make(self, targets: Sequence[str]) -> None:
        jobs = str(self.workspace.options.jobs)
        if self.generator == "Ninja":
            flags = ["-j", jobs, "-d", "keepdepfile", *(["-v"] if self.workspace.options.verbose else [])]
            output = self.run([find_tool("ninja"), "-C", self.binary, *flags, *targets])
            self.did_work |= "ninja: no work to do." not in output
        else:
            self.run([find_tool("cmake"), "--build", self.binary, "-j", jobs, "--target", *targets])
            self.did_work = True

    def rule_inputs(self) -> set[str]:
        """The files that the project's rules name, which are then tracked. Only Ninja can tell."""
        if self.generator != "Ninja" or self._dry_run:
            return set()
        names = process.run([find_tool("ninja"), "-C", self.binary, "-t", "targets", "rule"]).stdout
        self._other_inputs = [name for name in names.splitlines() if name.startswith("/")]
        return set(self._other_inputs)

    def install(self) -> None:
        """CMake skips a file whose time is within a second of its copy's, which would hide a quick edit.

        So recent copies are dated back, and the next install makes them again.
        """
        recent = time.time() - _RECENT_SECONDS
        self.run([find_tool("cmake"), "--install", self.binary])
        for file in self.installed_files():
            with suppress(FileNotFoundError):
                if os.lstat(file).st_mtime > recent:
                    os.utime(file, (0, 0), follow_symlinks=False)

    def installed_files(self) -> list[str]:
        manifest = self.binary / "install_manifest.txt"
        return (
            os.fsdecode(manifest.read_bytes()).split("\n") if manifest.is_file() and not self._dry_run else []
        )

    def run(self, argv: process.Argv, environment: Mapping[str, str] | None = None) -> str:
        """Runs one step into the log and returns its output, or raises BuildError."""
        if self._dry_run:
            progress.reporter().would_run(process.command_line(argv))
            return ""
        result = process.run(
            argv,
            env={**self.environment, **(environment or {})},
            merge=True,
            log=self.log,
            on_stdout=self._show,
        )
        if not result.ok:
            output = with_original_paths(result.stdout, self.source_map)
            raise BuildError(self.subject, output or f"{argv[0]} {result.ending}", self.log)
        if ": warning: " in result.stdout:
            self._warn(list(dict.fromkeys(line for line in result.stdout.splitlines() if _is_warning(line))))
        return result.stdout

    def save(self) -> None:
        if not self._dry_run:
            self.state.save(self.folder)

    def _known_inputs(self) -> tuple[list[str], list[str]]:
        state = self.state
        return [*state.configure_inputs, *self._other_inputs], [*state.search_path, *self.search_path]

    def _show(self, text: str) -> None:
        if self.workspace.options.verbose:
            progress.reporter().detail(with_original_paths(text, self.source_map))
        if step := _PROGRESS.match(text, text.rfind("\n[") + 1):
            done, total, detail = step.groups()
            progress.reporter().advance(int(done) / max(1, int(total or 100)), detail)

    def _warn(self, warnings: list[str]) -> None:
        for warning in warnings[:_SHOWN_WARNINGS]:
            progress.note(with_original_paths(warning, self.source_map))
        if len(warnings) > _SHOWN_WARNINGS:
            progress.note(f"{len(warnings) - _SHOWN_WARNINGS} more warnings are in {self.log}")
