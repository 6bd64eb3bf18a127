"""--opkernel: tests that launch an operator's kernel with ICPU_RUN_KF, from tikicpulib.h."""

import os
import re
import sys
from functools import cached_property
from pathlib import Path

from opsbuild.builder.failure import BuildError
from opsbuild.builder.plan import host_search_path
from opsbuild.builder.third_party import JSON
from opsbuild.emulator.tools.driver.cpu_debug import CpuDebugCompile
from opsbuild.emulator.tools.driver.missing_names import explain
from opsbuild.emulator.tools.driver.options import arch_of
from opsbuild.emulator.tools.driver.toolkit import RUNTIME_LIBRARIES, Toolkit
from opsbuild.errors import OpsbuildError
from opsbuild.project.discovery import read_source
from opsbuild.project.sources import Kernel, OperatorSources
from opsbuild.runner.outcome import Outcome
from opsbuild.testing.unit.host_library import host_library
from opsbuild.testing.unit.kernel_device import check_for_device
from opsbuild.testing.unit.kernel_folder import copy_folder, fresh_folder, python_folder, tests_folder
from opsbuild.testing.unit.kernel_registration import Registration, read_registration
from opsbuild.testing.unit.kernel_tiling import code_of, kernel_structs, source_files, tiling_header
from opsbuild.testing.unit.kernel_verdicts import judge_kernel_case
from opsbuild.testing.unit.protocol import SKIP_KERNELS, Case, Job, Program, Suite, files_with_cases

_CONTROL = "control"
_RUNTIME = Path(__file__).with_name("runtime")
# runtime/commands.cpp stands for these.
_STARTERS = (
    *("system", "popen", "posix_spawn", "posix_spawnp"),
    *("execl", "execle", "execlp", "execv", "execve", "execvp", "execvpe"),
)
_UNCHECKED = "but the kernel was compiled only for the host"
_INCLUDED_SOURCE = re.compile(r'^\s*#\s*include\s*"([^"]*\.cpp)"', re.MULTILINE)
_ENTRY_POINT_END = re.compile(r"\b__global__\b[^;{]*([;{])")
_RUNS_TILING = re.compile(r"\b(?:ExecuteTiling|ExecuteTestCase\w*|GetOpImpl)\b")


class KernelSuite(Suite):
    part = "opkernel"

    def files(self, job: Job) -> list[Path]:
        return _Folder(job).test_files

    def build(self, job: Job, file: Path) -> Program:
        build = _Build(job, file)
        objects = build.objects()
        caveat = "" if build.is_checked_for_device(objects) else _UNCHECKED
        program = build.program(objects)
        cwd = fresh_folder(job.folder / "run", job.workspace.project.root, build.folder)
        _renew_control(job, cwd)
        path = [str(python_folder(job.folder / "bin", _python(job))), os.environ.get("PATH", os.defpath)]
        # The words of such a warning can read as a failed comparison.
        env = {"PATH": os.pathsep.join(path), "PYTHONWARNINGS": "ignore::DeprecationWarning"}
        env |= {"OPSBUILD_UNIT_PYTHON": sys.executable, "OPSBUILD_UNIT_WATCH": str(_RUNTIME / "watch.py")}
        libraries = (build.tiling_library,) if build.runs_tiling else ()
        if libraries:
            env["OPSBUILD_UNIT_LIBRARY"] = str(libraries[0])
        return Program(program, cwd, env, libraries, caveat=caveat)

    def refine(self, job: Job, case: Case) -> Outcome:
        control = tests_folder(job.folder / _CONTROL)
        outcome = judge_kernel_case(case, _python(job), lambda: case.again(control, SKIP_KERNELS))
        _renew_control(job, case.cwd)
        return outcome


SUITE = KernelSuite()


def _renew_control(job: Job, cwd: Path) -> None:
    """The run without kernels must find the files that its case found, and leave none for later cases."""
    copy_folder(job.folder / _CONTROL, job.workspace.project.root, cwd)


def _python(job: Job) -> str:
    return job.workspace.toolkit.python or sys.executable


class _Folder:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.folder = job.tests / "op_kernel"
        self.project = job.workspace.project

    @cached_property
    def registration(self) -> Registration | None:
        """As upstream, a checkout's test runs only where it is registered. Others need no CMake."""
        if not self.project.upstream and not (self.folder / "CMakeLists.txt").is_file():
            return Registration()
        return read_registration(self.project.root, self.folder, self.job.soc)

    @cached_property
    def listed(self) -> list[Path]:
        if not self.folder.is_dir() or self.registration is None:
            return []
        pattern = f"test_{self.job.operator.name if self.project.upstream else ''}*.cpp"
        return list(self.registration.sources) or sorted(self.folder.glob(pattern))

    @cached_property
    def test_files(self) -> list[Path]:
        return [file for file in self.listed if files_with_cases(file.parent, file.name)]


class _Build(_Folder):
    def __init__(self, job: Job, file: Path) -> None:
        super().__init__(job)
        self.file = file
        others = set(self.test_files) - {file}
        self._files = [each for each in source_files(self.folder) if each not in others]

    @cached_property
    def runs_tiling(self) -> bool:
        return bool(_RUNS_TILING.search(code_of(source_files(self.folder))))

    @cached_property
    def tiling_library(self) -> Path:
        return host_library(self.job, self.job.plan, self.job.folder / "libtiling.so", with_tiling=True)

    @property
    def _options(self) -> list[str]:
        assert self.registration is not None
        return [*self.registration.options, *self.job.workspace.options.kernel_options]

    def objects(self) -> list[Path]:
        """Of the test and the kernel."""
        job, options = self.job, self._options
        header = tiling_header(job, self._op_type, self._entry, options, lambda: self.tiling_library)
        flags = [
            *self._include_flags,
            "-include",
            str(header),
            f'-DUT_SOC_VERSION="{job.soc.chip}"',
            *options,
        ]
        others = [source for source in self.listed if source not in self.test_files]
        # Most of the toolkit's headers bring in all the rest, with macros that clash with ge::DT_FLOAT.
        for_host = [] if self._tests_have_kernel or others else ["-DOPSBUILD_NO_TYPE_IDS"]
        test_flags = [*job.test_flags, *flags, *for_host]
        objects = self._debugged([self.file, *others], test_flags, self._tests_have_kernel)
        if not self._tests_have_kernel and self._entry.is_file():
            objects += self._debugged([self._entry], flags, has_kernel=True)
        return objects

    def is_checked_for_device(self, objects: list[Path]) -> bool:
        """Raises BuildError if the device's compiler would refuse the operator's kernel."""
        if self._tests_have_entries or not self._entry.is_file():
            return False
        try:
            structs = kernel_structs(self.job, self._op_type, self._entry, lambda: self.tiling_library)
        except OpsbuildError:
            # A test with a tiling header of its own needs no host code.
            return False
        options = [*(f"-I{folder}" for folder in self._search_path), *self._options]
        return check_for_device(self.job, self._entry, options, structs, objects)

    def program(self, objects: list[Path]) -> Path:
        job = self.job
        Toolkit(job.workspace.toolkit.home).provide(objects)
        libraries = [f"-l{name}" for name in (*RUNTIME_LIBRARIES, "nnopbase")]
        carrying = self._debugged([_RUNTIME / "kernel_settings.cpp"], ["-std=c++17", *job.test_flags], False)
        watching = job.compiler.objects([_RUNTIME / "commands.cpp"], ["-std=c++17"])
        inputs = [*objects, *carrying, *watching, *self._helpers()]
        return job.link_tests(
            job.folder / self.file.stem, inputs, [*libraries, *(f"-Wl,--wrap={name}" for name in _STARTERS)]
        )

    def _helpers(self) -> list[Path]:
        job = self.job
        flags = [*self._toolkit_flags, "-w"]
        sources = [job.helpers / "op_kernel/data_utils.cpp"]
        objects = job.compiler.objects(filter(Path.is_file, sources), flags)
        # A test may define these functions itself.
        objects = objects and [job.compiler.archive(job.folder / "helpers.a", objects)]
        if not self.runs_tiling:
            return objects
        if sources := sorted(job.helpers.glob("common/tiling_*.cpp")):
            more = [*job.test_flags, *job.third_party.flags(JSON), f"-DBUILD_SOC_VERSION={job.soc.name}"]
            objects += job.compiler.objects(sources, [*flags, *more])
        return [*job.compiler.objects([_RUNTIME / "host_loader.cpp"], flags), *objects]

    @cached_property
    def _sources(self) -> OperatorSources:
        return self.project.sources(self.job.operator, (self.job.soc,))

    @cached_property
    def _kernel(self) -> Kernel | None:
        """Of the several that an msopgen project may have, the one that the test names."""
        words, kernels = set(re.findall(r"\w+", read_source(self.file))), self._sources.kernels
        return min(kernels, key=lambda kernel: Path(kernel.entry).stem not in words, default=None)

    @property
    def _op_type(self) -> str:
        if self._kernel:
            return self._kernel.op_type
        defined = (definition.op_type for definition, _ in self._sources.definitions)
        return next(defined, self.job.operator.name.title().replace("_", ""))

    @property
    def _entry(self) -> Path:
        operator = self.job.operator
        return (
            operator.folder / "op_kernel" / (self._kernel.entry if self._kernel else f"{operator.name}.cpp")
        )

    @cached_property
    def _tests_have_entries(self) -> bool:
        return set(_ENTRY_POINT_END.findall(code_of(self._files))) == {"{"}

    @cached_property
    def _tests_have_kernel(self) -> bool:
        """They include or list its source, as they must for a template, or have entry points of their own."""
        if self._tests_have_entries:
            return True
        kernels = (self.job.operator.folder / "op_kernel").resolve()
        included = (
            file.parent / name for file in self._files for name in _INCLUDED_SOURCE.findall(read_source(file))
        )
        files = (*self.listed, *included)
        return any(file.resolve().is_relative_to(kernels) or file.name == self._entry.name for file in files)

    @property
    def _toolkit_flags(self) -> list[str]:
        return [*self.job.toolkit_flags, f"-I{self.job.workspace.toolkit.home}/include/base/context_builder"]

    @property
    def _search_path(self) -> list[Path]:
        folders = [*host_search_path(self.project, [self._sources]), self.job.operator.folder / "op_kernel"]
        return list(filter(Path.is_dir, folders))

    @property
    def _include_flags(self) -> list[str]:
        folders = [self.job.helpers / "op_kernel", self.job.helpers / "common", *self._search_path]
        # Some of the toolkit's headers for the host have the names of those for kernels.
        host = [re.sub(r"^-I", "-idirafter", flag) for flag in self._toolkit_flags]
        return [*(f"-I{folder}" for folder in folders if folder.is_dir()), *host]

    def _debugged(self, sources: list[Path], flags: list[str], has_kernel: bool) -> list[Path]:
        """Their objects, with the checker's hooks."""
        job = self.job
        toolkit = Toolkit(job.workspace.toolkit.home)
        step = CpuDebugCompile(toolkit, arch_of(job.soc.chip), [*job.compiler.command, *flags])
        marking = [str(toolkit.home / "bin/marking_compiler")] if has_kernel and step.needs_marks else []
        command = [*marking, *job.compiler.command]
        try:
            objects = job.compiler.objects(
                sources, [*flags, *step.flags()], command=command, counted=has_kernel
            )
        except BuildError as error:
            printed = error.log.read_text(encoding="utf-8", errors="replace")
            explained = "\n".join([printed, *explain(printed, toolkit.home)])
            raise BuildError("the kernel's test", explained, error.log) from None
        hooked = [plain.with_name("hooked.o") for plain in objects]
        for plain, output in zip(objects, hooked, strict=True):
            job.compiler.step(plain.parent / "hooks", step.hooking(plain, output), [plain], [output])
        return hooked
