"""Which items a change since a commit can affect."""

import os
from collections.abc import Sequence
from pathlib import Path

from opsbuild import process
from opsbuild.builder.inputs import inputs_of
from opsbuild.errors import UsageError
from opsbuild.project.items import Item, Operator
from opsbuild.project.project import Project
from opsbuild.project.pytest_files import called_by_tests, pytest_files, read_by_tests
from opsbuild.workspace import BuildOptions

_LONGEST_CHAIN = 40


def changed_files(project: Project, reference: str) -> set[Path]:
    """What differs from the commit at which this branch left `reference`, committed or not."""

    def git(*arguments: str) -> str:
        result = process.run(["git", *arguments], cwd=project.root)
        if not result.ok:
            raise UsageError(
                f"cannot compare with {reference}: {result.stderr.strip() or 'no common history'}",
                "Give a branch or commit that this clone has. A shallow clone needs `git fetch --unshallow`.",
            )
        return result.stdout

    if reference.startswith("-"):
        raise UsageError(f"--changed {reference} is not a branch or a commit", "Try --changed origin/main.")
    base = git("merge-base", reference, "HEAD").strip()
    to_top = git("rev-parse", "--show-cdup").strip()
    names = git("diff", "--name-only", "--no-renames", "--no-relative", "-z", base)
    names += git("ls-files", "--others", "--exclude-standard", "--full-name", "-z")
    files = {Path(os.path.normpath(project.root / to_top / name)) for name in names.split("\0") if name}
    outputs = (project.build_folder, project.output_folder)
    return {file for file in files if not any(map(file.is_relative_to, outputs))}


def affected(
    project: Project, items: Sequence[Item], options: BuildOptions, changed: set[Path]
) -> list[Item]:
    build_system = (project.root / "CMakeLists.txt", project.root / "cmake")
    if project.upstream and any(file.is_relative_to(part) for file in changed for part in build_system):
        return list(items)
    names = set(map(str, changed))
    routes: dict[str, bool] = {}

    def leads_through_change(path: str, depth: int = 0) -> bool:
        """The path itself, a folder on the way to it such as a submodule, or whatever a link there names."""
        if path not in routes:
            routes[path] = False  # Links may form a loop.
            parent, _, name = path.rpartition("/")
            steps = [parent, f"{os.path.realpath(parent)}/{name}"] if parent else []
            if os.path.islink(path) and depth < _LONGEST_CHAIN:  # noqa: PTH114 - thousands, and Path is slow
                steps.append(os.path.normpath(Path(parent).resolve() / Path(path).readlink()))
            routes[path] = path in names or any(leads_through_change(step, depth + 1) for step in steps)
        return routes[path]

    def is_affected(item: Item) -> bool:
        inputs = inputs_of(project, item, options)
        folders = tuple(f"{folder}/" for folder in inputs.folders)
        # A program's README is its recipe.
        counted = (name for name in names if not (isinstance(item, Operator) and name.endswith(".md")))
        return any(name.startswith(folders) for name in counted) or any(
            map(leads_through_change, inputs.files)
        )

    def has_affected_tests(item: Item) -> bool:
        if not (files := pytest_files(project, item)):
            return False
        read = map(str, read_by_tests(project, files))
        return any(map(leads_through_change, read)) or any(
            map(is_affected, called_by_tests(project, item, files))
        )

    return [item for item in items if is_affected(item) or has_affected_tests(item)] if changed else []
