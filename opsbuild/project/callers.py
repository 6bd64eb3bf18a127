"""Which custom operators a host program calls, and which of the project's items has them."""

import os
from dataclasses import dataclass
from pathlib import Path

from opsbuild.naming import snake_case
from opsbuild.project.closure import CODE_SUFFIXES
from opsbuild.project.definitions import read_definitions
from opsbuild.project.discovery import HOST_SUFFIXES, cmake_text
from opsbuild.project.includes import files_under, included_names
from opsbuild.project.items import Operator, OwnProject
from opsbuild.project.own_project import builds_operators
from opsbuild.project.project import Project


@dataclass(frozen=True)
class Called:
    headers: tuple[str, ...]
    """The names of the aclnn headers that it includes, and does not have itself."""
    operators: tuple[Operator, ...] = ()
    package: OwnProject | None = None
    """It has the operators instead."""

    @property
    def items(self) -> tuple[Operator | OwnProject, ...]:
        return (self.package,) if self.package else self.operators


def called_by(project: Project, caller: OwnProject) -> Called | None:
    """None unless it links a package that it does not build. Of several that have a header, the nearest."""
    if "cust_opapi" not in cmake_text(caller.cmake_folder) or builds_operators(caller.cmake_folder):
        return None
    files = [file for file in files_under(caller.folder, ("build",)) if file.suffix in CODE_SUFFIXES]
    names = (name for file in files for name in included_names(file))
    included = {name.rpartition("/")[2] for name in names if not name.startswith("aclnn/")}  # The toolkit's.
    headers = sorted({name for name in included if name.startswith("aclnn_")} - {file.name for file in files})
    by_header: dict[str, list[Operator | OwnProject]] = {}
    for item in project.items if headers else ():
        if isinstance(item, Operator) or (isinstance(item, OwnProject) and builds_operators(item.folder)):
            for header in _headers_of(item).intersection(headers):
                by_header.setdefault(header, []).append(item)
    found = list(dict.fromkeys(_nearest(items, caller.folder) for items in by_header.values()))
    operators = [item for item in found if isinstance(item, Operator)]
    if len(found) == 1 and isinstance(found[0], OwnProject):
        return Called(tuple(headers), package=found[0])
    # A program links one libcust_opapi.so.
    return Called(tuple(headers), tuple(operators) if len(operators) == len(found) else ())


def _headers_of(item: Operator | OwnProject) -> set[str]:
    parts = [item.folder / "op_host", item.folder / "op_api"] if isinstance(item, Operator) else [item.folder]
    files = [file for part in parts for file in files_under(part, ("build", "build_out", "op_kernel"))]
    definitions = (each for file in files if file.suffix in HOST_SUFFIXES for each in read_definitions(file))
    return {file.name for file in files} | {f"aclnn_{snake_case(each.op_type)}.h" for each in definitions}


def _nearest(items: list[Operator | OwnProject], folder: Path) -> Operator | OwnProject | None:
    """None if two are as near."""
    shared = [len(os.path.commonpath([item.folder, folder])) for item in items]
    return items[shared.index(max(shared))] if shared.count(max(shared)) == 1 else None
