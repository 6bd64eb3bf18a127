"""A project, a toolkit and the user's choices: what every build and run starts from."""

import fcntl
import os
import re
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from opsbuild import progress
from opsbuild.ownership import LOCK
from opsbuild.project.items import Item
from opsbuild.project.project import Project
from opsbuild.toolkit.base import Mode, Toolkit
from opsbuild.toolkit.soc import DEFAULT_SOC, Soc

BUILD_TYPES = ("Release", "Debug", "RelWithDebInfo", "MinSizeRel")
COMPILER_VARIABLES = ("CC", "CXX", "CFLAGS", "CXXFLAGS", "LDFLAGS", "ASCFLAGS")
"""CMake reads these from the environment only once."""


@dataclass(frozen=True)
class BuildOptions:
    socs: tuple[Soc, ...] = (DEFAULT_SOC,)
    soc_was_chosen: bool = False
    """False if `socs` is only the default."""
    mode: Mode = "cpu"
    build_type: str = "Release"
    jobs: int = 1
    defines: tuple[tuple[str, str], ...] = ()
    """The user's -D, as names (with any :TYPE) and values."""
    vendor_name: str = "custom"
    vendor_was_chosen: bool = False
    vendor_folder: str = ""
    """The whole name of the installed folder, for operators whose own project gives it no suffix."""
    experimental: bool = False
    launcher: str | None = None
    kernel_options: tuple[str, ...] = ()
    """For the kernel compiler, in every operator or program."""
    host_options: tuple[str, ...] = ()
    """For the host compiler, in every operator."""
    third_party: Path | None = None
    """The user's --cann_3rd_lib_path."""
    instrumented: bool = False
    """`kernel_options` end with the toolkit's own for --check."""
    coverage: bool = False
    """The code counts how often each of its statements runs."""
    only_by_opdef: bool = False
    """Operators will be launched by their OpDefs alone, so no API is built, nor what only that needs."""
    dry_run: bool = False
    verbose: bool = False

    @property
    def soc(self) -> Soc:
        return self.socs[0]

    def third_party_folder(self, project: Project) -> Path:
        return self.third_party or project.root / "third_party"


@dataclass(frozen=True)
class Workspace:
    project: Project
    toolkit: Toolkit
    options: BuildOptions

    @property
    def vendor(self) -> str:
        """The installed folder's name: custom_cv."""
        return self.options.vendor_folder or f"{self.options.vendor_name}_{self.project.name}"

    @property
    def uses_checkout_cmake(self) -> bool:
        """Operators are built by an upstream checkout's own CMake project, not by a generated one."""
        return self.project.upstream and self.toolkit.drives_upstream_cmake

    @property
    def folder(self) -> Path:
        """Holds the build folders for this toolkit, SoC, mode and build type."""
        options = self.options
        socs = "_".join(soc.name for soc in options.socs)
        name = self._without_socs(f"{self.toolkit.kind}-{socs}-{options.mode}-{options.build_type.lower()}")
        return self.project.build_folder / (
            name + "-check" * options.instrumented + "-cov" * options.coverage
        )

    @property
    def package_folder(self) -> Path:
        """Where `build` and `pkg` build all their operators together."""
        return self.folder / "package"

    def item_folder(self, item: Item) -> Path:
        """Where one operator or program is built by itself. Items of one name get different folders."""
        place = zlib.crc32(os.fsencode(self.project.relative(item.path)))
        name = self._without_socs(re.sub(r"[^A-Za-z0-9_.-]", "_", item.name))
        return self.folder / f"{name}-{place:08x}"

    def _without_socs(self, name: str) -> str:
        """CANN's ascendc_ops_config.py cuts a kernel's path where it first mentions the SoC."""
        return re.sub(r"ascend(?=\d)", "", name) if self.toolkit.kind == "cann" else name


@contextmanager
def locked(folder: Path, shared: bool = False, dry_run: bool = False) -> Iterator[None]:
    """Holds an advisory lock on a folder, which it creates. The kernel frees it if the process dies."""
    if dry_run:
        yield
        return
    kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    # `clean` may take the folder away at any moment until the lock is held.
    while True:
        with ExitStack() as held:
            folder.mkdir(parents=True, exist_ok=True)
            try:
                descriptor = os.open(folder / LOCK, os.O_RDWR | os.O_CREAT, 0o666)
            except FileNotFoundError:
                if folder.is_dir():
                    raise
                continue
            held.callback(os.close, descriptor)
            try:
                fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
            except BlockingIOError:
                with progress.step(f"Waiting for another opsbuild to finish with {folder}"):
                    fcntl.flock(descriptor, kind)
            if _is_still_at(descriptor, folder / LOCK):
                yield
                return


def try_lock(file: Path, held: ExitStack) -> bool:
    """Takes a lock that `locked` made, until `held` closes. False if a command holds it."""
    # NFS locks only a file that is open for writing.
    descriptor = os.open(file, os.O_RDWR if os.access(file, os.W_OK) else os.O_RDONLY)
    held.callback(os.close, descriptor)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _is_still_at(descriptor: int, file: Path) -> bool:
    try:
        return os.path.samestat(os.fstat(descriptor), file.stat())
    except FileNotFoundError:
        return False
