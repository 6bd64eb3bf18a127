"""Refuses, before a build, the paths that opsbuild cannot read or that the build tools cannot take."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from opsbuild.errors import UsageError
from opsbuild.project.discovery import HOST_SUFFIXES
from opsbuild.project.items import Item, KernelLibrary, Operator, OwnProject, Program

_Rules = Sequence[tuple[re.Pattern[str], str]]
"""What must not be in a path, and why."""

_ANY_PATH: _Rules = (
    (re.compile(r"[;\\\n\r]"), "CMake splits paths there"),
    (re.compile(r"\||\$\([A-Za-z_]*\)"), "Ninja and Make take it for their own syntax"),
    (re.compile(r"\$<.*>"), "CMake takes it for a generator expression"),
)
_IN_GENERATED_CMAKE: _Rules = (*_ANY_PATH, (re.compile('"'), "it would end a string in the generated CMake"))
_OF_A_COPY: _Rules = ((re.compile("[<>]"), "CMake cannot copy kernel sources to such a path"),)
# An operator's libraries and generated sources are under the root, so the root's path goes to more tools.
_OPERATORS_ROOT: _Rules = (
    *_OF_A_COPY,
    (re.compile(":"), "the loader splits its library path there"),
    (re.compile(r"\[.*\]"), "CMake takes it for a pattern when it looks for generated sources"),
    (re.compile(r"\$(?:ENV|CACHE)?\{"), "CMake's install script takes it for a variable"),
)
_SUSPECT = re.compile(r'[;\\\n\r|$"<>\[\]]')
_CODE_FOLDERS = ("op_host", "op_kernel", "op_kernel_aicpu", "op_api", "op_graph")
_CODE_SUFFIXES = (*HOST_SUFFIXES, ".h", ".hpp", ".asc")


def check_paths(root: Path, items: Sequence[Item], include_folders: Sequence[Path] = ()) -> None:
    """Only what is known to break is refused, and only for the kinds of item that it breaks."""
    if any(isinstance(item, Operator) for item in items):
        _refuse(root, _OPERATORS_ROOT)
        _refuse_pattern_of_others(root)
    for item in items:
        rules = _ANY_PATH if isinstance(item, OwnProject) else _IN_GENERATED_CMAKE
        folders = (root, item.folder, *(() if isinstance(item, OwnProject) else include_folders))
        for path in (*map(str, folders), *_built_files(item)):
            if _SUSPECT.search(path):
                _refuse(path, rules)
                if isinstance(item, Operator):
                    _refuse_lone_bracket(path)
                    _refuse(
                        path, _OF_A_COPY if path.startswith(f"{item.folder}/op_kernel/") else (), item.folder
                    )


def _refuse(path: Path | str, rules: _Rules, below: Path | None = None) -> None:
    for pattern, reason in rules:
        if found := pattern.search(str(path), len(str(below or ""))):
            raise _unusable(path, found[0], reason)


def _refuse_lone_bracket(path: str) -> None:
    if surplus := path.count("[") - path.count("]"):
        raise _unusable(
            path, "[" if surplus > 0 else "]", "without its pair, it joins the items of CMake's lists"
        )


def _refuse_pattern_of_others(root: Path) -> None:
    if wildcard := re.search(r"[*?]", str(root)):
        matches = Path(root.anchor).glob(re.sub(r"\*+", "*", str(root.relative_to(root.anchor))))
        if other := next((match for match in matches if match != root), None):
            raise _unusable(root, wildcard[0], f"CMake takes it for a pattern, which also matches {other}")


def _unusable(path: Path | str, part: str, reason: str) -> UsageError:
    return UsageError(
        f"cannot build with {part!r} in {path}: {reason}",
        f"Rename or move it, so that its path has no {part!r}.",
    )


def _built_files(item: Item) -> Iterator[str]:
    """On the way, refuses the folders whose files a build or a test would otherwise miss in silence."""
    if isinstance(item, Program | KernelLibrary):
        yield from (_readable(str(source)) for source in item.sources)
    for name in (*_CODE_FOLDERS, "examples") if isinstance(item, Operator) else ():
        for parent, subfolders, names in os.walk(f"{item.folder}/{name}", onerror=_refuse_unreadable):
            subfolders[:] = [each for each in subfolders if each[0] != "." and each != "build"]
            for file in names:
                # All of op_kernel/ is copied, whatever it is.
                if (
                    file[0] != "."
                    and file[-1] != "~"
                    and (name == "op_kernel" or file.endswith(_CODE_SUFFIXES))
                ):
                    yield _readable(f"{parent}/{file}")
    for name in ("tests",) if isinstance(item, Operator) else ("scripts", "input"):
        _readable(f"{item.folder}/{name}", os.R_OK | os.X_OK)


def _readable(path: str, access: int = os.R_OK) -> str:
    if not os.access(path, access):
        try:
            os.close(os.open(f"{path}/." if access & os.X_OK else path, os.O_RDONLY))
        except OSError as error:
            _refuse_unreadable(error)
    return path


def _refuse_unreadable(error: OSError) -> None:
    if isinstance(error, PermissionError):
        raise UsageError(f"cannot read {Path(error.filename)}: {error.strerror}", "Make it readable.")
