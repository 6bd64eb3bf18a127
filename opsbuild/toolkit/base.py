"""What the pipeline needs from a toolkit. Everything in which CANN and the emulator differ is here."""

import platform
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, Literal

from opsbuild.toolkit.health import Check
from opsbuild.toolkit.soc import Soc

Mode = Literal["npu", "cpu", "sim"]
MODES: tuple[Mode, ...] = ("npu", "cpu", "sim")
Product = Literal["operators", "program"]
"""What a CMake project makes: a package through `npu_op_*`, or programs in the ASC language."""
ExampleKind = Literal["eager", "graph"]
Core = Literal["cube", "vector"]
EDITOR_HEADERS = Path(__file__).parents[1] / "templates/editor"


@dataclass(frozen=True)
class OperatorBuild:
    """A generated operator project's build folder, as the toolkit's hooks see it."""

    folder: Path
    package: str
    """The name given to npu_op_package."""
    kernel_library: str
    """The name given to npu_op_kernel_library. Empty if no operator has an AI Core kernel."""
    kernels: tuple[tuple[str, Soc], ...]
    """Every OpType, once for each SoC that it is built for."""
    source_folders: Mapping[str, tuple[Path, ...]]
    """For each OpType, the folders of its operator and of those that it depends on."""
    changed_op_types: frozenset[str]
    """Those with a source, an option or a dependency that changed since the last successful build."""
    definitions_changed: bool
    """The set of operators, or an OpDef, changed since the last successful build."""
    dry_run: bool = False


@dataclass(frozen=True)
class ExampleLink:
    """What a host program needs from the toolkit, apart from any vendor's folders."""

    include_folders: tuple[Path, ...]
    library_folders: tuple[Path, ...]
    libraries: tuple[str, ...]
    options: tuple[str, ...] = ()


@dataclass(frozen=True)
class RunSettings:
    soc: Soc
    mode: Mode
    devices: tuple[int, ...]
    """From --device; empty if it was not given."""
    check: bool | None
    """True for --check, False for --no-check, and None for the toolkit's default."""
    scratch: Path
    """A folder under build/ that the toolkit may write to."""
    journal: Path
    """Where a toolkit that keeps a journal writes it."""
    counts: Path | None = None
    """Where code that was built for coverage leaves its counts."""


@dataclass(frozen=True)
class Invocation:
    """A user's program, as a profiler or a debugger needs to know it."""

    argv: tuple[str, ...]
    env: Mapping[str, str]
    vendor: Path | None = None
    """The tree of the custom operator that it calls."""
    source_map: Mapping[Path, Path] = field(default_factory=dict)


Wrapper = Callable[[Invocation], Invocation]
"""Puts a program under a tool."""

COUNTS_FILE = "counts.jsonl"
"""What a toolkit that counts work, and measures no times, leaves in a profile's folder."""


@dataclass(frozen=True)
class ProfileRequest:
    folder: Path
    soc: Soc
    mode: Mode
    application: bool
    kernels: tuple[str, ...]
    launch_count: int
    check: bool


@dataclass(frozen=True)
class DebugRequest:
    mode: Mode
    breakpoints: tuple[str, ...]
    block: int | None
    commands: tuple[str, ...]
    batch: bool
    check: bool

    @property
    def runs_at_once(self) -> bool:
        return self.batch or bool(self.breakpoints)


class Toolkit(ABC):
    kind: ClassVar[Literal["cann", "emu"]]
    default_mode: ClassVar[Mode]
    keeps_journal: ClassVar[bool] = False
    """Runs say which kernels were launched and what the checker found."""
    has_builtin_operators: ClassVar[bool] = True
    """Examples can run without a custom package."""
    drives_upstream_cmake: ClassVar[bool] = True
    """An upstream checkout is built with its own CMake project and not with a generated one."""
    counts_kernel_lines: ClassVar[bool] = False
    """With OPSBUILD_COVERAGE, its kernels count their statements and their tiling keys."""
    has_device_compiler: ClassVar[bool] = False
    """It takes kernel options such as --oom, and can compile a package's sources as they are run."""

    def __init__(self, reason: str, python: str | None = None) -> None:
        self.reason = reason
        """Why this toolkit was chosen: "ASCEND_HOME_PATH is set"."""
        self.python = python
        """The user's `python` setting."""

    @property
    @abstractmethod
    def home(self) -> Path:
        """ASCEND_HOME_PATH. The folder may not exist before `prepare`."""

    @property
    @abstractmethod
    def version(self) -> str: ...

    @property
    @abstractmethod
    def title(self) -> str:
        """For people: "CANN 9.0.0 in /usr/local/Ascend/cann"."""

    @property
    def identity(self) -> str:
        """A build folder made under another identity is built again from nothing."""
        return f"{self.kind} {self.version} {self.home}"

    @property
    def opp(self) -> Path:
        """ASCEND_OPP_PATH: installed packages are in its `vendors` folder."""
        return self.home / "opp"

    @property
    def cpu(self) -> str:
        return platform.machine()

    @property
    def abi(self) -> int | None:
        """Recorded in packages, by a toolkit that cannot run those of another number."""
        return None

    def prepare(self, everything: bool = False) -> None:  # noqa: B027
        """Makes the toolkit ready to build with: with `everything`, also for builds outside opsbuild."""

    @abstractmethod
    def check_target(self, product: Product, soc: Soc, mode: Mode) -> None:
        """Raises UsageError if the toolkit cannot build this, or would silently build something else."""

    def compute_unit(self, soc: Soc) -> str:
        """This toolkit's name for the SoC, in ASCEND_COMPUTE_UNIT and in a package's folders."""
        return soc.name

    @abstractmethod
    def environment(self) -> dict[str, str]:
        """The whole environment of CMake, compilers and other tools. A new dictionary on each call."""

    def shell_variables(self) -> Mapping[str, str]:
        """What `opsbuild env` sets besides, or instead."""
        return {"DDK_PATH": str(self.home), "NPU_HOST_LIB": str(self.home / "lib64")}

    def npu_variables(self, environment: Mapping[str, str]) -> Mapping[str, str]:
        """What a Python that starts in `environment` needs besides, to import torch_npu."""
        return {}

    @abstractmethod
    def run_environment(self, settings: RunSettings) -> dict[str, str]:
        """The whole environment of a user's program. Raises UsageError for a setting it cannot honour."""

    @abstractmethod
    def generator(self, product: Product) -> Literal["Ninja", "Unix Makefiles"]: ...

    def cmake_variables(self, product: Product, packable: bool = True) -> Mapping[str, str]:
        """Cache variables for any project of this kind. If not `packable`, it is only run from build/."""
        return {}

    def reproducing_variables(self, root: Path) -> Mapping[str, str]:
        """Cache variables that keep the project's place out of its package."""
        return {}

    def launcher_variables(self, launcher: str) -> Mapping[str, str]:
        """Cache variables that put ccache or the like before every compiler that can take it."""
        return {f"CMAKE_{language}_COMPILER_LAUNCHER": launcher for language in ("C", "CXX")}

    def before_operator_build(self, build: OperatorBuild) -> bool:
        """Deletes what the toolkit would leave stale. Returns True if CMake must then configure again."""
        return False

    def build_operators(self, build: OperatorBuild, make: Callable[[Sequence[str]], None]) -> None:
        """Builds the configured project. `make` builds the targets it is given. `cmake --install` follows."""
        make(["all", "binary"] if build.kernel_library else ["all"])

    def prepare_builtin_api(self) -> None:  # noqa: B027
        """Makes available the built-in operators that a hand-written aclnn API links."""

    def prepare_to_link(self, kind: ExampleKind) -> None:  # noqa: B027
        """Makes available the libraries that such an example links."""

    def prepare_to_run(self, binaries: Sequence[Path]) -> None:  # noqa: B027
        """Makes available what these programs and libraries load."""

    def check_options(self, product: Product, soc: Soc) -> tuple[str, ...]:
        """The kernel compiler's options for a build that is to run with --check."""
        return ()

    def debug_options(self, mode: Mode) -> tuple[str, ...]:
        """The kernel compiler's options for a build that a debugger is to step through."""
        return ("-g", "-O0")

    def check_kernel_options(self, options: Sequence[str]) -> None:  # noqa: B027
        """Raises UsageError for an operator's kernel option that would not reach the compiler as it is."""

    @abstractmethod
    def editor_flags(self, soc: Soc, core: Core, is_operator: bool) -> list[str]:
        """With these, Clang reads a kernel of an operator or of a program as plain C++."""

    def health(self) -> Iterator[Check]:
        """What `opsbuild doctor` reports of the toolkit itself."""
        yield from ()

    def device_variables(self, devices: Sequence[int]) -> dict[str, str]:
        """The environment in which a program sees only these devices, numbered from 0."""
        return {"ASCEND_RT_VISIBLE_DEVICES": ",".join(map(str, devices))}

    def run_prefix(self, settings: RunSettings) -> tuple[str, ...]:
        """A tool that goes in front of a user's program, such as a sanitizer for --check."""
        return ()

    @abstractmethod
    def profiler(self, request: ProfileRequest) -> Wrapper:
        """Asked for before the build, so that what cannot be done is refused at once."""

    @abstractmethod
    def debugger(self, request: DebugRequest) -> Wrapper: ...

    @abstractmethod
    def example_link(
        self, kind: ExampleKind, builtin_package: str | None, settings: RunSettings
    ) -> ExampleLink:
        """`builtin_package` is the `cv` of libopapi_cv, or None for an example that uses a custom vendor."""


def prepend_paths(environment: dict[str, str], variable: str, *paths: Path | str) -> None:
    """Puts `paths` first in a colon-separated list, each once, and drops empty entries."""
    entries = [*map(str, paths), *environment.get(variable, "").split(":")]
    environment[variable] = ":".join(dict.fromkeys(filter(None, entries)))
