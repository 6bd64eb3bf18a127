"""What the driver gives a suite, and what a suite gives back.

For each operator and SoC, the driver asks a `Suite` for its test `files`, and has it `build` each into a
`Program`. It runs every case of that in a process of its own, judges it, and lets the suite `refine` the
verdict. An OpsbuildError from `build` fails that file alone, and NotForThisSoc or NothingToRun skips it.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import ClassVar

from opsbuild.builder.objects import STANDARD_HEADERS, Compiler
from opsbuild.builder.plan import TOOLKIT_HOST_INCLUDES, OperatorPlan, plan_unit_tests
from opsbuild.builder.third_party import GTEST, ThirdParty
from opsbuild.cpp_text import only_code
from opsbuild.errors import OpsbuildError
from opsbuild.project.discovery import read_source
from opsbuild.project.items import Operator
from opsbuild.runner.outcome import Outcome
from opsbuild.testing.unit.assertions import Assertion
from opsbuild.toolkit.soc import Soc
from opsbuild.workspace import Workspace

_RUNTIME = Path(__file__).with_name("runtime")
SKIP_KERNELS = {"OPSBUILD_UNIT_SKIP_KERNELS": "1"}
"""For `Case.again`: a case that passes even so has checked no result."""
_CASE = re.compile(r"\b(?:TEST|TEST_F|TEST_P|TYPED_TEST|TYPED_TEST_P|GTEST_TEST)\s*\(")


@dataclass(frozen=True)
class Job:
    """One suite of one operator, on one SoC."""

    workspace: Workspace
    operator: Operator
    folder: Path
    """Under build/, and this job's alone."""
    compiler: Compiler
    third_party: ThirdParty

    @property
    def soc(self) -> Soc:
        return self.workspace.options.soc

    @property
    def tests(self) -> Path:
        return self.operator.folder / "tests/ut"

    @property
    def helpers(self) -> Path:
        """What the project's operators share. A user's own project may have none."""
        return self.workspace.project.root / "tests/ut"

    @cached_property
    def plan(self) -> OperatorPlan:
        """The operator, which comes first, and its dependencies. Raises NotForThisSoc."""
        return plan_unit_tests(self.workspace.project, self.operator, self.workspace.options)

    @property
    def toolkit_flags(self) -> list[str]:
        """For host code: the standard and the toolkit's headers. They name no operator."""
        folders = (self.workspace.toolkit.home / name for name in ("include", *TOOLKIT_HOST_INCLUDES))
        return ["-std=c++17", *(f"-I{folder}" for folder in folders if folder.is_dir())]

    @property
    def test_flags(self) -> list[str]:
        """For files with assertions: without these, none is counted, and the cases have only `ran`."""
        header = _RUNTIME / "opsbuild_gtest.h"
        return [*self.third_party.flags(GTEST), "-fno-access-control", "-include", str(header)]

    def test_flags_with(self, more: Sequence[str] = (), headers: Sequence[str] = ()) -> list[str]:
        """`test_flags` and `more`, for the host's compiler, with gtest's header and `headers` precompiled."""
        flags = ["-std=c++17", "-fno-access-control", *self.third_party.flags(GTEST), *more]
        first = [str(_RUNTIME / "opsbuild_gtest.h"), *STANDARD_HEADERS, *headers]
        return [*flags, *self.compiler.precompiled(first, flags)]

    def link_tests(self, output: Path, inputs: Sequence[Path], flags: Sequence[str] = ()) -> Path:
        """Links with gtest and gmock, and with a `main` if the inputs have none."""
        gtest = ["-std=c++17", *self.third_party.flags(GTEST)]
        runtime = self.compiler.objects([_RUNTIME / "assertions.cpp"], gtest)
        libraries = self._gtest_libraries(gtest)
        found_at = (word for each in libraries if each.suffix == ".so" for word in _run_path(each.parent))
        return self.compiler.link(output, [*inputs, *runtime, *libraries], [*flags, *found_at])

    def _gtest_libraries(self, flags: Sequence[str]) -> list[Path]:
        top = self.third_party.require(GTEST).parent
        sources = [top.with_name("googlemock") / "src/gmock-all.cc", top / "src/gtest-all.cc"]
        if sources[1].is_file():
            sources = list(filter(Path.is_file, sources))
            return self.compiler.objects(sources, [*flags, *(f"-I{each.parents[1]}" for each in sources)])
        places = ("lib", "lib64", f"lib/{self.workspace.toolkit.cpu}-linux-gnu")
        for library in (top / place / f"libgtest.{kind}" for place in places for kind in ("a", "so")):
            if library.is_file():
                return list(filter(Path.is_file, [library.with_stem("libgmock"), library]))
        raise OpsbuildError(f"{top} has gtest's headers, but not its library", GTEST.install_hint)


@dataclass(frozen=True)
class Program:
    file: Path
    cwd: Path | None = None
    """By default, the job's folder."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Besides the toolkit's."""
    libraries: tuple[Path, ...] = ()
    """Those that it loads, and whose needs the toolkit must then meet."""
    source_map: Mapping[Path, Path] = field(default_factory=dict)
    caveat: str = ""
    """What a `verified` of its cases does not show. It ends their evidence."""


@dataclass(frozen=True)
class Case:
    """A case that has run."""

    outcome: Outcome
    """`verified` if it passed an assertion. It has the output, and the journal's launches and findings."""
    assertions: tuple[Assertion, ...]
    """Those that it reached, and that can fail."""
    notes: str
    """What the program appended to the file $OPSBUILD_UNIT_NOTES, for its suite."""
    cwd: Path
    again: Callable[[Path, Mapping[str, str]], "Case"]
    """Runs it once more in that folder, with those variables as well. No line of that run is counted."""
    has_own_matmul_tiling: bool = False


class Suite(ABC):
    part: ClassVar[str]
    """Its flag, without the dashes: `ophost`."""

    @abstractmethod
    def files(self, job: Job) -> list[Path]:
        """The operator's test files for this SoC. It is quick, and builds nothing."""

    @abstractmethod
    def build(self, job: Job, file: Path) -> Program: ...

    def refine(self, job: Job, case: Case) -> Outcome:
        return case.outcome


def files_with_cases(folder: Path, pattern: str = "test_*.cpp") -> list[Path]:
    return [file for file in sorted(folder.glob(pattern)) if _CASE.search(only_code(read_source(file)))]


def _run_path(folder: Path) -> list[str]:
    return ["-Xlinker", "-rpath", "-Xlinker", str(folder)]
