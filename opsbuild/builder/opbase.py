"""The user's own copy of opbase, which has atvoss: the template library of many ascend950 operators."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from opsbuild.project.discovery import HOST_SUFFIXES
from opsbuild.project.includes import files_under, included_names

# The toolkit has opbase's other headers.
_OWN_HEADER = re.compile(r"(?:op_common/)?(?:atvoss/.+|op_kernel/load_store_utils\.h)")
_HEADERS = "pkg_inc/op_common/atvoss"


@dataclass(frozen=True)
class Opbase:
    folder: Path

    @property
    def host_includes(self) -> list[Path]:
        """They come after the toolkit's."""
        return [self.folder / "pkg_inc", self.folder / "pkg_inc/op_common"]

    @property
    def kernel_includes(self) -> list[Path]:
        """Upstream's build gives kernels opbase's op_kernel/ too."""
        return [self.folder / "include/op_common", *self.host_includes]

    @property
    def tiling_sources(self) -> list[Path]:
        files = files_under(self.folder / "src/op_common/atvoss")
        return [file for file in files if file.suffix in HOST_SUFFIXES]


def find_opbase(root: Path, third_party: Path) -> Opbase | None:
    """In the places, and the order, of upstream's cmake/third_party/opbase.cmake."""
    places = (root.parent.parent / "ops-base", third_party / "opbase")
    return next((Opbase(place.resolve()) for place in places if (place / _HEADERS).is_dir()), None)


def is_opbase_header(name: str) -> bool:
    return bool(_OWN_HEADER.fullmatch(name))


def includes_opbase(files: Iterable[Path]) -> bool:
    """In any branch of the preprocessor, so the files may well compile without it."""
    return any(is_opbase_header(name) for file in files for name in included_names(file))


def missing_hint(header: str, root: Path) -> str:
    return (
        f"{header} is part of opbase, and no copy of opbase that has it was found. Clone "
        f"https://gitcode.com/cann/opbase into {root / 'third_party/opbase'}, or name the folder that holds "
        "opbase/ with --cann_3rd_lib_path. The project's cmake/third_party/opbase.cmake may pin a commit."
    )
