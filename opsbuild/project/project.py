"""A source tree: its root, its settings, and what the names on a command line mean in it."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING

from opsbuild.errors import UsageError, unknown_name
from opsbuild.project.config import FILE_NAME, Config, OperatorSettings, as_list, read_config
from opsbuild.project.discovery import (
    cannot_read,
    discover,
    discover_beside,
    items_in,
    read_source,
    single_file_program,
)
from opsbuild.project.items import Item, Operator, OwnProject, Subprogram
from opsbuild.toolkit.soc import Soc

if TYPE_CHECKING:
    from opsbuild.project.describing import Describer
    from opsbuild.project.description import Description
    from opsbuild.project.sources import OperatorSources

_UPSTREAM_NAME = re.compile(r"^\s*(?:set\s*\(\s*PKG_NAME|project\s*\()\s*\"?(\w[\w-]*)", re.I | re.M)


@dataclass(frozen=True)
class Project:
    root: Path
    config: Config
    upstream: bool
    """An ops-* checkout, with a top CMakeLists.txt and a build.sh of its own."""
    outer: Path | None = None
    """The Python package that keeps this checkout in a subfolder, as vllm-ascend does in csrc/."""
    cmake_variables: tuple[tuple[str, str], ...] = ()
    """The user's, which the conditions in the project's own CMake see."""

    @cached_property
    def name(self) -> str:
        """The `cv` of cann-ops-cv-... and custom_cv."""
        if self.config.name:
            return self.config.name
        name = self.root.name
        if self.upstream and (match := _UPSTREAM_NAME.search(read_source(self.root / "CMakeLists.txt"))):
            name = re.sub(r"^(cann[-_])?ops[-_]", "", match[1])
        return re.sub(r"[^A-Za-z0-9]+", "_", name).strip("_") or "ops"

    @property
    def build_folder(self) -> Path:
        return self.root / "build"

    @property
    def output_folder(self) -> Path:
        return self.root / "build_out"

    @property
    def items(self) -> tuple[Item, ...]:
        """All that could be read."""
        return self._search[0]

    def require_readable(self) -> None:
        """Refuses a project in which the search may have missed something."""
        if unreadable := self._search[1]:
            raise cannot_read(unreadable[0])

    @cached_property
    def _search(self) -> tuple[tuple[Item, ...], list[OSError]]:
        found: dict[Path, Item] = {}
        unreadable: list[OSError] = []
        for folder in self.configured_folders("sources") or [self.root]:
            is_checkout = self.upstream and folder == self.root
            for item in discover(
                folder, self.root, folder_may_be_item=not is_checkout, unreadable=unreadable
            ):
                found.update({part.path: part for part in self._parts_of(item)})
        if self.outer and not self.config.sources:
            found.update({item.path: item for item in discover_beside(self.root, unreadable)})
        return tuple(found.values()), unreadable

    def _parts_of(self, item: Item) -> Sequence[Item]:
        if not isinstance(item, OwnProject) or item.cmake_subfolder:
            return [item]
        from opsbuild.project.subprograms import subprograms_of

        return subprograms_of(item.folder, self.root) or [item]

    @cached_property
    def by_name(self) -> dict[str, list[Item]]:
        index: dict[str, list[Item]] = {}
        for item in self.items:
            index.setdefault(item.name, []).append(item)
        return index

    @cached_property
    def _sources(self) -> "dict[tuple[Operator, tuple[Soc, ...]], OperatorSources]":
        return {}

    def sources(self, operator: Operator, socs: tuple[Soc, ...]) -> "OperatorSources":
        """Read once: to see later edits, open the project again."""
        from opsbuild.project.sources import read_sources

        if (operator, socs) not in self._sources:
            settings = self.config.operators.get(operator.name, OperatorSettings())
            describe = partial(self.description, operator.folder, experimental=operator.experimental)
            self._sources[operator, socs] = read_sources(self.root, operator, socs, settings, describe)
        return self._sources[operator, socs]

    def description(self, folder: Path, socs: tuple[Soc, ...], experimental: bool) -> "Description":
        from opsbuild.project.description import Description

        scripts = (f"{folder}/{part}/CMakeLists.txt" for part in (".", "op_host", "op_kernel"))
        if not self.upstream and not any(map(os.path.isfile, scripts)):
            return Description()
        return self._describer.describe(folder, socs, experimental)

    @cached_property
    def _describer(self) -> "Describer":
        from opsbuild.project.describing import Describer

        return Describer(self.root, self.upstream, [*self.config.defines.items(), *self.cmake_variables])

    def configured_folders(self, key: str) -> list[Path]:
        folders = [(self.root / name).resolve() for name in as_list(getattr(self.config, key))]
        for folder in folders:
            if not folder.is_dir():
                raise UsageError(
                    f"{self.root / FILE_NAME}: `{key}` names {folder}, which is not a folder",
                    "Give paths relative to that file.",
                )
        return folders

    def relative(self, path: Path) -> Path:
        """For messages: relative to the root where it lies inside it."""
        return path.relative_to(self.root) if path.is_relative_to(self.root) else path

    def select(self, names: Sequence[str], experimental: bool = False) -> list[Item]:
        """The items named; with no names, all that are experimental or all that are not."""
        if names:
            return self._checked(list(dict.fromkeys(self._locate(name, experimental) for name in names)))
        self.require_readable()
        return self._checked([item for item in self.items if item.experimental == experimental])

    def find(self, name: str, experimental: bool = False) -> Item:
        """Takes a name or a path. Of two items with one name, `experimental` picks the side."""
        return self.select([name], experimental)[0]

    @cached_property
    def _accepted(self) -> set[Item]:
        return set()

    def _checked(self, items: list[Item]) -> list[Item]:
        """Every build and run chooses its items here, so this is where it is refused before it starts."""
        from opsbuild.project.setting_names import check_setting_names
        from opsbuild.project.usable_paths import check_paths

        if not self._accepted and (self.config.operators or self.config.programs):
            hidden = [Path(error.filename) for error in self._search[1]]
            check_setting_names(self.root, self.config, [*self.items, *items], hidden)
        if new := [item for item in items if item not in self._accepted]:
            check_paths(self.root, new, self.configured_folders("include"))
            self._accepted.update(new)
        return items

    def _locate(self, name: str, experimental: bool) -> Item:
        candidates = [] if "/" in name else self.by_name.get(name, [])
        if not candidates:
            candidates = self._at_path(name)
        if not candidates:
            self.require_readable()
            raise self._not_found(name)
        candidates = [item for item in candidates if item.experimental == experimental] or candidates
        if len(candidates) > 1:
            choices = "".join(f"\n  {self.relative(item.path)}" for item in candidates)
            raise UsageError(f"'{name}' is ambiguous", f"Give one of these paths:{choices}")
        return candidates[0]

    def find_operator(self, name: str, experimental: bool = False) -> Operator:
        item = self.find(name, experimental)
        if not isinstance(item, Operator):
            raise UsageError(f"'{name}' is a {item.kind}, not an operator", f"Try `opsbuild run {name}`.")
        return item

    def _at_path(self, name: str) -> list[Item]:
        for base in filter(None, (Path.cwd(), self.root, self.outer)):
            path = (base / name).resolve()
            if path.suffix == ".asc" and path.is_file():
                return [single_file_program(path, self.root)]
            if subprogram := self._subprogram_at(path):
                return [subprogram]
            if not (self.upstream and path == self.root) and (found := items_in(path, self.root)):
                return found
        return []

    def _subprogram_at(self, path: Path) -> Subprogram | None:
        """The whole project is searched only for a folder that could be one."""
        from opsbuild.project.subprograms import may_be_subprogram

        items = self.items if may_be_subprogram(path) else ()
        return next((item for item in items if isinstance(item, Subprogram) and item.path == path), None)

    def _not_found(self, name: str) -> UsageError:
        if not self.items:
            return UsageError(
                f"no operator or program '{name}': {self.root} holds none",
                f"Pass --root DIR, or create one with `opsbuild new ops/{Path(name).name}`.",
            )
        if "/" in name:
            paths = [str(self.relative(item.path)) for item in self.items]
            return unknown_name("operator or program", name, paths)
        return unknown_name("operator or program", name, self.by_name)


def open_project(root: Path | None = None) -> Project:
    """The project at `root`, else the nearest one that holds the current folder, else that folder."""
    if root is None:
        root = nearest_root(Path.cwd()) or Path.cwd()
    elif not root.is_dir():
        raise UsageError(f"--root {root} is not a folder", "Give the top folder of the project.")
    root = root.resolve()
    root = _inner_checkout(root) or root
    outer = root.parent if _inner_checkout(root.parent) == root else None
    config_file = root / FILE_NAME
    config = read_config(config_file) if config_file.is_file() else Config()
    return Project(root, config, _is_upstream(root), outer)


def _inner_checkout(folder: Path) -> Path | None:
    """The one subfolder in which a Python package keeps its operators, laid out as an ops-* checkout."""
    if not any(os.path.isfile(folder / name) for name in ("setup.py", "pyproject.toml")):  # noqa: PTH113
        return None
    if (folder / FILE_NAME).is_file() or _is_upstream(folder):
        return None
    with suppress(OSError):
        places = (script.parent for script in folder.glob("[!.]*/build.sh"))
        # A clone that merely lies there has a .git of its own.
        inner = [place for place in places if not (place / ".git").exists() and _is_upstream(place)]
        return inner[0] if len(inner) == 1 else None
    return None


def nearest_root(start: Path) -> Path | None:
    for folder in (start, *start.parents):
        if (folder / FILE_NAME).is_file() or _is_upstream(folder) or _inner_checkout(folder):
            return folder
        if (folder / ".git").exists():
            break
    return None


def _is_upstream(folder: Path) -> bool:
    # An msopgen project has these two files too, but it is one package with op_host/ at its top.
    return (
        (folder / "build.sh").is_file()
        and (folder / "CMakeLists.txt").is_file()
        and not (folder / "op_host").is_dir()
        and any(_declares_operators(script) for script in (folder / "cmake").glob("*.cmake"))
    )


def _declares_operators(script: Path) -> bool:
    return bool(re.search(rb"(?i)(macro|function)\s*\(\s*add_\w*modules_sources", script.read_bytes()))
