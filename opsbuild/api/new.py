"""`new`."""

from dataclasses import dataclass
from pathlib import Path

from opsbuild.api.settings import one_of
from opsbuild.errors import UsageError
from opsbuild.project.project import Project
from opsbuild.project.scaffold import SAMPLE_NAMES, check_new_folder, scaffold_files


@dataclass(frozen=True)
class Created:
    folder: Path
    files: dict[Path, str]


def create(
    project: Project, folder: Path, kind: str, dry_run: bool, prototypes: Path | None = None
) -> list[Created]:
    """With `prototypes`, the folder is an operator's own, or one that exists and gets each of them."""
    kind = one_of("kind", kind, SAMPLE_NAMES)
    if prototypes is None:
        items = [Created(folder, scaffold_files(folder, kind, project.upstream))]
    elif kind == "aicore":
        items = _from_prototypes(project, folder, prototypes)
    else:
        raise UsageError("--from makes only AI Core operators", "Drop --kind or --from.")
    for file, text in (each for item in items for each in item.files.items() if not dry_run):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text, encoding="utf-8")
    return items


def _from_prototypes(project: Project, folder: Path, file: Path) -> list[Created]:
    from opsbuild.project.prototype.reader import read_prototypes
    from opsbuild.project.prototype.writer import operator_files

    prototypes = read_prototypes(file)
    places = {folder.with_name(each.name): each for each in prototypes if each.name == folder.name}
    if not places and folder.is_dir() and not (folder / "op_host").exists():
        places = {folder / each.name: each for each in prototypes}
    if not places:
        paths = " or ".join(str(project.relative(folder.with_name(each.name))) for each in prototypes[:5])
        raise UsageError(
            f"{file} has no operator that CANN would name {folder.name}",
            f"Try {paths}; or name a folder that exists, to create each operator in it.",
        )
    for place in places:
        check_new_folder(place, is_operator=True, may_hold=file.resolve())
    return [Created(place, operator_files(each, place, project.upstream)) for place, each in places.items()]
