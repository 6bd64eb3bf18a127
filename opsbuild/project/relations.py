"""Operators that another one needs though nothing declares it, since upstream builds them all together."""

import re
from collections.abc import Iterator
from pathlib import Path

from opsbuild.project.discovery import read_source
from opsbuild.project.includes import included_names
from opsbuild.project.items import Operator
from opsbuild.project.project import Project
from opsbuild.project.sources import OperatorSources


def tiling_owners(project: Project, sources: OperatorSources) -> list[str]:
    """Those that register the tiling function of an operator that has none of its own."""
    if sources.tiling or not sources.kernels:
        return []
    op_types = "|".join(re.escape(kernel.op_type) for kernel in sources.kernels)
    registration = re.compile(rf"\bIMPL_OP(?:_OPTILING)?\(\s*(?:{op_types})\s*\)\s*\.Tiling")
    operator = sources.operator
    folders = [
        item.folder
        for item in project.items
        if isinstance(item, Operator) and item.experimental == operator.experimental
    ]
    folders += [
        host.parent for host in operator.folder.parent.glob("*/op_host") if host.parent not in folders
    ]
    return [
        str(project.relative(folder))
        for folder in folders
        if any(registration.search(read_source(file)) for file in folder.glob("op_host/**/*_tiling*.cpp"))
    ]


def helper_folders(project: Project, name: str, user: Operator) -> Iterator[Path]:
    """The folders of a name or a path that hold code for several operators, the nearest first."""
    if not name or name.startswith(("/", "..")):
        return
    bases = [folder for folder in user.folder.parents if folder.is_relative_to(project.root)]
    if "/" not in name:
        bases += sorted(filter(Path.is_dir, project.root.glob("[!.]*")))
    for folder in dict.fromkeys(base / name for base in bases):
        if any((folder / part).is_dir() for part in ("op_host", "op_kernel", "op_api")):
            yield folder


def called_by_examples(project: Project, sources: OperatorSources) -> list[str]:
    """Those whose aclnn_<name>.h an eager example includes, as when it decodes what it has encoded."""
    own = {header.name for header in sources.api_headers}
    files = sources.operator.examples("test_aclnn_")
    headers = (Path(name) for file in files for name in included_names(file))
    wanted = (h for h in headers if h.name.startswith("aclnn_") and h.name not in own)
    return [name for header in wanted if (name := _api_owner(project, sources.operator, header))]


def _api_owner(project: Project, user: Operator, header: Path) -> str | None:
    """The operator that the header is named after, or else the one that has it."""
    name = header.stem.removeprefix("aclnn_")
    if any(isinstance(item, Operator) for item in project.by_name.get(name, ())):
        return name
    owners = (
        str(project.relative(item.folder))
        for item in project.items
        if isinstance(item, Operator)
        and item.experimental == user.experimental
        and any((item.folder / part / header.name).is_file() for part in ("op_api", "op_host/op_api"))
    )
    return next(owners, None)


def examples_call(sources: OperatorSources, other: OperatorSources) -> bool:
    """Whether an example includes a header of the other's API, which may choose this operator's kernel."""
    headers = {header.name for header in other.api_headers}
    files = sources.operator.examples("test_aclnn_")
    return any(Path(name).name in headers for file in files for name in included_names(file))
