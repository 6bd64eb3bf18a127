"""What a project's own CMake says about one operator, or about a folder of code that operators share."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from opsbuild.project.cmake_text import Call
from opsbuild.project.config import ApiKind

Library = Literal["definitions", "tiling", "inference", "api"]

# Plans are made without a toolkit or a build folder, so the project's CMake is given these in their place.
TOOLKIT = "/opsbuild-toolkit"
BUILD_FOLDER = "/opsbuild-build"


@dataclass(frozen=True)
class Description:
    calls: tuple[Call, ...] = ()
    """The commands that ran, other than CMake's own: first those of the checkout's top, then the folder's."""
    sources: dict[Library, list[Path]] = field(default_factory=dict)
    api_kinds: dict[Path, ApiKind] = field(default_factory=dict)
    """By the file of an OpDef."""
    includes: tuple[Path, ...] = ()
    toolkit_first: frozenset[Library] = frozenset()
    """The libraries that look in the toolkit's folders before the project's."""
    options: dict[Library, tuple[str, ...]] = field(default_factory=dict)
    file_options: dict[Path, tuple[str, ...]] = field(default_factory=dict)
    dependencies: tuple[str, ...] = ()
    """Names, or paths from the root."""
    shared_sources: tuple[Path, ...] = ()
    """What the checkout's top builds for all operators."""
    shared_kernel_folders: dict[str, Path] = field(default_factory=dict)
    """What it installs beside the operators' kernel sources, by the name that the folder gets there."""
    kernel_copies: dict[Path, Path] = field(default_factory=dict)
    """What it copies into this op_kernel/: from the place in there to the original folder or file."""
    read_paths: tuple[str, ...] = ()
    read_environment: frozenset[str] = frozenset()
