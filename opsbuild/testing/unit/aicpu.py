"""The op_kernel_aicpu suite: tests that describe a node, and run an AI CPU kernel on it."""

import re
from dataclasses import replace
from pathlib import Path

from opsbuild.builder.plan import HostCode
from opsbuild.builder.third_party import EIGEN
from opsbuild.project.aicpu import FOLDER
from opsbuild.project.discovery import read_source
from opsbuild.project.includes import included_names
from opsbuild.runner.examples import NothingToRun
from opsbuild.runner.outcome import Outcome
from opsbuild.testing.unit.protocol import SKIP_KERNELS, Case, Job, Program, Suite, files_with_cases

_OBSERVER = Path(__file__).with_name("runtime") / "aicpu_calls.cpp"
_TENSOR_HEADER = "unsupported/Eigen/CXX11/Tensor"
_SETS_UP_EIGEN = re.compile(r"\bdefine\s+EIGEN_")
_CONTEXT = "pkg_inc/aicpu_common/context"
_CONTEXT_FOLDERS = (".", "common", "cpu_proto", "utils")
# From the project's root. Tests open their data by paths that are relative to it.
_UPSTREAM_CWD = f"build/tests/ut/{FOLDER}"
_EXPECTS_SUCCESS = re.compile(r"\bKERNEL_STATUS_OK\b|\bCompute\s*\(.*\) 0[uU]?$")
# What the CompareResult of upstream's helpers prints before it returns false.
_MISMATCH = re.compile(r"^output\[\d+\] = .{0,80}, expect_output\[\d+\] = .{0,80}", re.MULTILINE)


class AicpuSuite(Suite):
    part = "opkernel_aicpu"

    def files(self, job: Job) -> list[Path]:
        return files_with_cases(job.tests / FOLDER)

    def build(self, job: Job, file: Path) -> Program:
        return _Build(job).program(file)

    def refine(self, job: Job, case: Case) -> Outcome:
        """A kernel's status says nothing of its values, unless the status is what the case is about."""
        outcome, calls = case.outcome, [line.partition(" ") for line in case.notes.splitlines()]
        missing = [op_type for status, _, op_type in calls if status == "-"]
        if missing and outcome.verdict == "failed":
            hint = f"No kernel is registered as {missing[0]}. Use the name in REGISTER_CPU_KERNEL."
            return replace(outcome, hint=hint)
        if outcome.verdict != "verified":
            return outcome
        if missing and len(missing) == len(calls):
            return replace(outcome, verdict="ran", reason=f"no kernel is registered as {missing[0]}")
        checks_a_result = _checks_a_result(case, has_calls=bool(calls))
        # Such an assertion may expect the mismatch.
        reads_comparison = any(
            "compare" in text.lower() for each in case.assertions for text in each.operands
        )
        mismatch = _MISMATCH.search(outcome.result.stdout if outcome.result else "")
        if mismatch and not (checks_a_result and reads_comparison):
            reason = f"it drops the result of a comparison that failed: {mismatch[0].strip()}"
            return replace(outcome, verdict="failed", reason=reason, evidence="")
        if checks_a_result:
            return outcome
        reason = "it checks no value: it also passes when its kernel does nothing and succeeds"
        return replace(outcome, verdict="ran", reason=reason, evidence="")


SUITE = AicpuSuite()


def _checks_a_result(case: Case, has_calls: bool) -> bool:
    if not has_calls:
        # It may call Compute itself, on a kernel that cannot be exchanged.
        return not all(_EXPECTS_SUCCESS.search(" ".join(each.operands)) for each in case.assertions)
    control = case.again(case.cwd, SKIP_KERNELS)
    timed_out = control.outcome.result and control.outcome.result.timed_out
    return control.outcome.verdict == "failed" and bool(control.notes) and not timed_out


class _Build:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.code = HostCode(job.workspace.project, job.operator, job.workspace.options)
        self.helpers = job.helpers / FOLDER
        context = [job.workspace.toolkit.home / _CONTEXT / name for name in _CONTEXT_FOLDERS]
        # The kernels' log.h and status.h must win over those of host code.
        self.shared = [_OBSERVER.with_name("aicpu"), *context, *filter(Path.is_dir, [self.helpers])]
        self.own = [job.operator.folder / FOLDER, *self.code.search_path]

    def program(self, test: Path) -> Program:
        job, kernel = self.job, self.code.sources.aicpu
        if kernel is None:
            raise NothingToRun(f"{job.operator.name} has no kernel in {FOLDER}/")
        included = self.code.reached(test, [*self.shared, *self.own])
        sources = [*kernel.sources, *self._borrowed([*kernel.sources, test])]
        objects = self._objects(test, is_test=True)
        objects += [each for source in sources if source not in included for each in self._objects(source)]
        output = job.folder / test.stem
        job.link_tests(output, [*objects, *self._helpers()])
        return Program(output, self._working_folder())

    def _borrowed(self, files: list[Path]) -> list[Path]:
        """The sources of other AI CPU kernels, and of the project's common/, whose headers these include."""
        common = self.job.workspace.project.root / "common"
        found = dict.fromkeys(files)
        pending = list(files)
        while pending:
            file = pending.pop()
            for header in self.code.reached(file, self.own):
                places = [header.parent] if FOLDER in header.parts else []
                if header.is_relative_to(common) and not self._is_the_toolkits(header):
                    places += [common / "src/common", common / "src" / header.parent.name, header.parent]
                sources = (place / f"{header.stem}.cpp" for place in places)
                for source in (each for each in sources if each.is_file() and each not in found):
                    found[source] = None
                    pending.append(source)
        return [each for each in found if each not in files and not each.is_relative_to(self.helpers)]

    def _is_the_toolkits(self, header: Path) -> bool:
        return any((folder / header.name).is_file() for folder in self.shared)

    def _helpers(self) -> list[Path]:
        """All are linked: some specialise templates, and an archive would leave those out."""
        sources = sorted([*self.helpers.glob("*.cpp"), *self.helpers.glob("*/*.cpp")])
        objects = [each for source in sources for each in self._objects(source, is_test=True)]
        return [*self._objects(_OBSERVER, is_test=True), *objects]

    def _objects(self, source: Path, is_test: bool = False) -> list[Path]:
        job = self.job
        is_own = source.is_relative_to(job.operator.folder)
        is_shared = source == _OBSERVER or source.is_relative_to(self.helpers)
        folders = self.shared if is_shared else [*self.shared, *self.own, *self.code.includes_for(source)]
        eigen, first = self._eigen(source, folders)
        flags = (
            job.test_flags_with(eigen, first)
            if is_test
            else [*eigen, *job.compiler.standard_headers(eigen, first)]
        )
        flags += [
            *(f"-I{folder}" for folder in folders),
            *job.toolkit_flags,
            *job.workspace.options.host_options,
        ]
        return job.compiler.objects([source], flags, counted=is_own and not is_test)

    def _eigen(self, source: Path, folders: list[Path]) -> tuple[list[str], list[str]]:
        """Eigen's flags if the source needs them, and the headers of it that can be precompiled."""
        files = self.code.reached(source, folders)
        names = {name for file in files for name in included_names(file)}
        if not any("eigen" in name.lower() for name in names):
            return [], []
        flags = list(self.job.third_party.flags(EIGEN))
        if any(_SETS_UP_EIGEN.search(read_source(file)) for file in files):
            return flags, []
        return flags, [EIGEN.header, *names.intersection([_TENSOR_HEADER])]

    def _working_folder(self) -> Path:
        """As deep in a likeness of the project as upstream's, which has only a link to this operator."""
        root, operator = self.job.workspace.project.root, self.job.operator.folder
        likeness = self.job.folder / "project"
        (likeness / _UPSTREAM_CWD).mkdir(parents=True, exist_ok=True)
        link = likeness / operator.relative_to(root) if operator.is_relative_to(root) else likeness
        if not link.exists():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(operator)
        return likeness / _UPSTREAM_CWD
