"""The kinds of step in a checkout's build, as values."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Configure:
    extra: tuple[str, ...] = ()


@dataclass(frozen=True)
class ListTargets:
    """Ask which targets exist. Optional ones depend on the operators chosen."""


@dataclass(frozen=True)
class Make:
    target: str
    optional: bool = False
    serial: bool = False


@dataclass(frozen=True)
class Run:
    argv: tuple[str, ...]


@dataclass(frozen=True)
class Remove:
    """Delete what matches these patterns, inside the build folder."""

    patterns: tuple[str, ...]
    files_only: bool = False


@dataclass(frozen=True)
class CountKernels:
    """Tell later configures how many kernel commands there are: each becomes a target."""

    soc: str


@dataclass(frozen=True)
class ExposeTiling:
    """Put the tiling library where the kernel compiler looks for it."""

    library: str


@dataclass(frozen=True)
class ExposeCompiler:
    """Tell the kernel scripts where bisheng is, and have them start it through `launcher`."""

    launcher: str | None


@dataclass(frozen=True)
class CollectPackages:
    """Copy the packages that CPack left in the build folder to `build_out/`."""

    pattern: str


Step = (
    Configure
    | ListTargets
    | Make
    | Run
    | Remove
    | CountKernels
    | ExposeTiling
    | ExposeCompiler
    | CollectPackages
)
