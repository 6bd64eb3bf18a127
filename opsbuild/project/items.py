"""The kinds of source that opsbuild builds."""

from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar


@dataclass(frozen=True)
class _Found:
    name: str
    folder: Path
    experimental: bool
    """It lies under the project's `experimental/`."""

    @property
    def path(self) -> Path:
        """What a user types to name it without ambiguity."""
        return self.folder


@dataclass(frozen=True)
class Operator(_Found):
    """A folder in upstream's layout: op_host/, op_kernel/ and so on. It may have host code alone."""

    kind: ClassVar[str] = "operator"

    def examples(self, prefix: str) -> list[Path]:
        """The example sources whose names start with `prefix`, for any SoC."""
        return sorted((self.folder / "examples").rglob(f"{prefix}*.cpp"))


@dataclass(frozen=True)
class Program(_Found):
    """Kernels and a `main` in .asc files, with no CMake project of their own."""

    kind: ClassVar[str] = "program"
    sources: tuple[Path, ...] = ()
    single_file: bool = False
    """One file of its folder is the whole program."""

    @property
    def path(self) -> Path:
        return self.sources[0] if self.single_file else self.folder


@dataclass(frozen=True)
class OwnProject(_Found):
    """A folder whose CMakeLists.txt has `project()`, and finds the ASC package or links a program to ACL."""

    kind: ClassVar[str] = "project"
    cmake_subfolder: str = ""
    """Where its CMakeLists.txt is, if that is not beside its scripts and data."""

    @property
    def cmake_folder(self) -> Path:
        return self.folder / self.cmake_subfolder


@dataclass(frozen=True)
class Subprogram(OwnProject):
    """One of many programs in a CMake project, in a subfolder of its own."""

    kind: ClassVar[str] = "program"
    top: Path = Path()

    @property
    def cmake_folder(self) -> Path:
        return self.top


@dataclass(frozen=True)
class KernelLibrary(_Found):
    """Kernels that some other program launches directly: they have no `main` and no OpDef."""

    kind: ClassVar[str] = "library"
    sources: tuple[Path, ...] = ()
    """Those that define or launch a kernel."""

    @property
    def is_asc(self) -> bool:
        """It is written for the language ASC, and not for the toolkit's older rules."""
        return any(source.suffix == ".asc" for source in self.sources)


Standalone = Program | OwnProject | KernelLibrary
"""What is built by itself, in a CMake project of its own."""
Item = Operator | Standalone
