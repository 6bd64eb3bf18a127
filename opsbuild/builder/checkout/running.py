"""Carries out the steps of a checkout's plan, in its build/ folder."""

import os
import re
import shlex
import shutil
from pathlib import Path

from opsbuild import process, progress
from opsbuild.builder.checkout import steps
from opsbuild.builder.checkout.plan import UpstreamPlan
from opsbuild.builder.failure import BuildError
from opsbuild.builder.files import write_if_changed
from opsbuild.builder.tools import find_tool
from opsbuild.builder.tracking import Tracker
from opsbuild.errors import OpsbuildError
from opsbuild.freshness.compiles import search_folders
from opsbuild.toolkit.base import prepend_paths
from opsbuild.workspace import Workspace

LOG_NAME = "opsbuild.log"


class StepRunner:
    """One pass over a plan's steps."""

    def __init__(self, workspace: Workspace, plan: UpstreamPlan) -> None:
        self._plan = plan
        self._options = workspace.options
        self._output = workspace.project.output_folder
        self._folder = plan.checkout.build
        self._environment = workspace.toolkit.environment()
        self._arguments = list(plan.arguments)
        self._targets: set[str] = set()
        self._has_made = False
        # The checkout's scripts start cmake by name, so it is the PATH's, with ours as the last resort.
        self._environment["PATH"] += f":{Path(find_tool('cmake')).parent}"
        # As build.sh exports them. The unit tests find the libraries that they test through BUILD_PATH.
        self._environment.update(
            BASE_PATH=str(plan.checkout.root), BUILD_PATH=str(self._folder), BUILD_OUT_PATH=str(self._output)
        )

    def show(self) -> None:
        for step in self._plan.steps:
            if argv := self._command(step):
                condition = (
                    "  # if the target exists" if isinstance(step, steps.Make) and step.optional else ""
                )
                progress.reporter().would_run(process.command_line(argv, self._folder) + condition)

    def run(self) -> None:
        (self._folder / LOG_NAME).unlink(missing_ok=True)
        # Every build configures and compiles its kernels afresh, so only host objects can be stale.
        tracker = Tracker(self._folder, lambda: ((), self._search_path()), is_shared=True)
        if not tracker.knows_folder:
            tracker.discard_all()
        tracker.discard_stale(())
        with tracker.building():
            self._run_steps()
        if self._plan.request.unit_tests and not self._has_made:
            raise OpsbuildError(
                "the checkout has no unit tests of that kind for these operators",
                f"The log is {self._folder / LOG_NAME}",
            )

    def _search_path(self) -> list[str]:
        """Make keeps each target's include flags in a file."""
        files = self._folder.glob("**/CMakeFiles/*.dir/flags.make")
        words = (word for file in files for word in os.fsdecode(file.read_bytes()).split())
        return search_folders(words, str(self._folder))

    def _run_steps(self) -> None:
        for step in self._plan.steps:
            match step:
                case steps.Remove():
                    self._remove(step)
                case steps.CountKernels(soc):
                    commands = self._folder / "binary" / soc / "bin/opc_cmd/opc_cmd.sh"
                    count = commands.read_bytes().count(b"\n") if commands.exists() else 0
                    self._arguments.append(f"-DOPC_NUM_{soc}={count}")
                case steps.ExposeTiling(library):
                    link = self._folder / "op_impl/ai_core/tbe/op_tiling/liboptiling.so"
                    link.parent.mkdir(parents=True, exist_ok=True)
                    link.unlink(missing_ok=True)
                    link.symlink_to(self._folder / library)
                    self._environment["ASCEND_CUSTOM_OPP_PATH"] = str(self._folder)
                case steps.ExposeCompiler(launcher):
                    self._expose_compiler(launcher)
                case steps.CollectPackages(pattern):
                    for package in self._folder.glob(pattern):
                        shutil.copy(package, self._output)
                case steps.ListTargets():
                    self._targets = set(re.findall(r"[\w.+-]+", self._execute(step, "Listing targets")))
                case steps.Make(target, optional):
                    if not optional or target in self._targets:
                        self._execute(step, f"Building {target}")
                        self._has_made = True
                case steps.Configure():
                    self._execute(step, "Configuring")
                case steps.Run(argv):
                    self._execute(step, f"Running {argv[0]}")

    def _expose_compiler(self, launcher: str | None) -> None:
        compiler = shutil.which("bisheng", path=self._environment["PATH"])
        if not compiler:
            raise OpsbuildError(
                "bisheng is not on the toolkit's PATH", "`opsbuild doctor` checks the toolkit."
            )
        self._environment["BISHENG_REAL_PATH"] = compiler
        # The generator of the operators' code loads libraries from there.
        prepend_paths(self._environment, "LD_LIBRARY_PATH", self._folder)
        if launcher:
            wrapper = self._folder / "gen_bisheng_dir/bisheng"
            write_if_changed(wrapper, f'#!/bin/sh\nexec {shlex.join([launcher, compiler])} "$@"\n')
            wrapper.chmod(0o755)
            prepend_paths(self._environment, "PATH", wrapper.parent)

    def _command(self, step: steps.Step) -> list[str]:
        match step:
            case steps.Configure(extra):
                return ["cmake", *self._arguments, *extra, ".."]
            case steps.ListTargets():
                return ["cmake", "--build", ".", "--target", "help"]
            case steps.Make(target, _, serial):
                verbose = ["VERBOSE=1"] if self._options.verbose else []
                jobs = 1 if serial else self._options.jobs
                return ["cmake", "--build", ".", "--target", target, "--", *verbose, "-j", str(jobs)]
            case steps.Run(argv):
                return list(argv)
        return []

    def _execute(self, step: steps.Step, title: str) -> str:
        log = self._folder / LOG_NAME
        # A unit test runs as the last step of building it, so its output is the result.
        shows_tests = self._plan.request.unit_tests and isinstance(step, steps.Make)
        reporter = progress.reporter()
        with progress.step(title):
            result = process.run(
                self._command(step),
                cwd=self._folder,
                env={**self._environment, "CMAKE_GENERATOR": "Unix Makefiles"},
                merge=True,
                log=log,
                on_stdout=reporter.program_output if shows_tests else reporter.detail,
            )
        if not result.ok:
            raise BuildError(f"the checkout ({title.lower()})", result.stdout or result.ending, log)
        return result.stdout

    def _remove(self, step: steps.Remove) -> None:
        for path in [path for pattern in step.patterns for path in self._folder.glob(pattern)]:
            if path.is_symlink() or path.is_file():
                path.unlink()
            elif not step.files_only:
                shutil.rmtree(path)
