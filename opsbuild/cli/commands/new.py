from pathlib import Path
from typing import Annotated

import typer

from opsbuild import progress
from opsbuild.api.new import Created, create
from opsbuild.cli.options import DryRun, Root
from opsbuild.project.project import Project, open_project
from opsbuild.project.scaffold import SAMPLE_NAMES

_FOR_950 = ("register", "simt")


def command(
    path: Annotated[Path, typer.Argument(metavar="PATH", help="The new folder, such as ops/my_op.")],
    kind: Annotated[
        str, typer.Option("--kind", metavar="|".join(SAMPLE_NAMES), help="A kind of operator, or a program.")
    ] = "aicore",
    root: Root = None,
    dry_run: DryRun = False,
    prototypes: Annotated[
        Path | None,
        typer.Option("--from", metavar="PROTOTYPE.json", help="Match this prototype, in msopgen's format."),
    ] = None,
) -> None:
    """Create an operator or a program that builds as it is."""
    project = open_project(root)
    folder = ((project.root if root else Path.cwd()) / path).resolve()
    items = create(project, folder, kind, dry_run, prototypes)
    for file in (file for item in items for file in item.files):
        print(project.relative(file), flush=True)
    for item in () if dry_run else items:
        step = _next_step(project, item, is_unwritten=prototypes is not None)
        # These projects choose a SoC for all their operators.
        is_overruled = kind in _FOR_950 and (project.upstream or project.config.soc)
        progress.note(f"{step} --soc ascend950" if is_overruled else step)


def _next_step(project: Project, item: Created, is_unwritten: bool) -> str:
    folder, golden = item.folder, item.folder / "tests/golden.py"
    found = [each.folder for each in project.by_name.get(folder.name, [])]
    name = folder.name if found == [folder] else project.relative(folder)
    if not is_unwritten:
        return f"Next: opsbuild run {name}"
    kernel = project.relative(folder / "op_kernel" / f"{folder.name}.h")
    start = f"{name} computes nothing yet. Write Compute in {kernel}"
    if golden not in item.files:
        return f"{start}. It has no cases, because a case cannot give its dtypes, formats or list of lists."
    return f"{start} and the golden function in {project.relative(golden)}.\nNext: opsbuild test --ops {name}"
