"""Which folders an operator's kernel is compiled from.

Upstream's build copies each op_kernel/ to a folder with its operator's name, side by side. Kernels include
each other by those names, or by the paths that they have in the repository.
"""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from opsbuild.builder.nearby import Includes
from opsbuild.project.closure import CODE_SUFFIXES
from opsbuild.project.includes import existing_file, files_under, included_names
from opsbuild.project.sources import OperatorSources

_DIRECTIVE = re.compile(rb"#[ \t]*(?:include|define).*")


@dataclass(frozen=True)
class KernelFolder:
    """A folder that is copied to <build>/kernels/<name>/."""

    name: str
    folder: Path
    files: tuple[Path, ...]
    overwrites: bool = False
    """The project's CMake copies it over an operator's own files."""


@dataclass(frozen=True)
class KernelLayout:
    folders: tuple[KernelFolder, ...] = ()
    """Its own, then those whose headers it includes."""
    copy_includes: tuple[str, ...] = ()
    """The names of those that are also include folders."""
    includes: tuple[Path, ...] = ()


def kernel_layout(
    sources: OperatorSources,
    search_path: Sequence[Path],
    includes: Includes,
    folders_named: Callable[[str], Iterator[Path]],
) -> KernelLayout:
    """`folders_named` gives the folders that may stand beside the kernel under a name."""
    name, description = sources.operator.name, sources.description
    folders = [_kernel_folder(name, sources.operator.folder / "op_kernel")]
    folders += [
        replace(_kernel_folder(f"{name}/{place}", folder), overwrites=True)
        for place, folder in description.kernel_copies.items()
    ]
    search_path = [*search_path, *(folder for kernel in sources.kernels for folder in kernel.includes)]
    # As include folders they get names of their own, since a category may have a `common` too.
    shared = {f"ascendc-{top}": folder for top, folder in description.shared_kernel_folders.items()}
    copy_includes: dict[str, None] = {}
    added: dict[Path, None] = {}
    outside: list[Path] = []

    def take(name: str, folder: Path) -> None:
        if all(known.name != name for known in folders):
            folders.append(_kernel_folder(name, folder))

    for kernels in folders:
        for file, header in [(each, name) for each in kernels.files for name in included_names(each)]:
            beside = existing_file(file.parent, header)
            if ".." in header and (place := _place_outside(kernels, file, header)):
                sibling, _, inner = place.partition("/")
                # Some builds copy a dependency whole, with its op_kernel/ inside.
                whole = "/op_kernel" if inner.startswith("op_kernel/") else ""
                inner = inner.removeprefix("op_kernel/")
                candidates = [*filter(None, [shared.get(f"ascendc-{sibling}")]), *folders_named(sibling)]
                if beside:
                    added[file.parent] = None
                    outside.append(beside)
                elif owner := next((each for each in candidates if existing_file(each, inner)), None):
                    take(sibling + whole, owner)
            elif not beside and not any(existing_file(folder, header) for folder in search_path):
                tops = {kernels.name: kernels.folder, name: folders[0].folder, **shared}
                if top := next((top for top, folder in tops.items() if existing_file(folder, header)), None):
                    take(top, tops[top])
                    copy_includes[top] = None
                else:
                    outside += filter(None, [includes.find(header, file.parent, (), added)])
            elif not beside:
                outside += filter(None, [includes.find(header, file.parent, search_path, added)])
    # What is read in its own place may need the shared folders too.
    for file in includes.walk(outside, [*search_path, *shared.values()], added):
        for top in (top for top, folder in shared.items() if file.is_relative_to(folder)):
            take(top, shared[top])
            copy_includes[top] = None
    return KernelLayout(tuple(folders), tuple(copy_includes), (*dict.fromkeys([*search_path, *added]),))


def _place_outside(kernels: KernelFolder, file: Path, header: str) -> str:
    """Where a header is sought among the copies, if that is outside its includer's operator."""
    place = os.path.normpath(kernels.name / file.parent.relative_to(kernels.folder) / header)
    return "" if place.startswith(kernels.name.partition("/")[0] + "/") else place


def _kernel_folder(name: str, folder: Path) -> KernelFolder:
    """These files are packed, so notes, data and the leftovers of editors and patches stay out."""
    if folder.is_file():
        return KernelFolder(os.path.dirname(name), folder.parent, (folder,))  # noqa: PTH120
    files = [file for file in files_under(folder) if file.name != "CMakeLists.txt"]
    kept = [file for file in files if file.suffix.lower() in CODE_SUFFIXES]
    others = [file for file in files if file.suffix.lower() not in CODE_SUFFIXES]
    for file in kept if others else ():
        directives = os.fsdecode(b"\n".join(_DIRECTIVE.findall(file.read_bytes())))
        named = [f for f in others if re.search(rf'["</]{re.escape(f.name)}[">]', directives)]
        kept += named
        others = [f for f in others if f not in named]
    return KernelFolder(os.path.normpath(name), folder, tuple(file for file in files if file not in others))
