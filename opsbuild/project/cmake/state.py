"""What CMake knows at one point of a project: variables, targets and their properties."""

import os
import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from opsbuild.project.cmake.syntax import Command, elements

Properties = dict[str, str]
# Variables that double each other in turn would otherwise fill the memory.
LONGEST_VALUE = 1 << 22


class Unreadable(Exception):
    """A command that CMake itself would reject, as when a program that was not started left a value empty."""


@dataclass
class State:
    root: Path
    environment: dict[str, str]
    """Those that are not taken from this process's."""
    cache: dict[str, str]
    scopes: list[dict[str, str]] = field(default_factory=lambda: [{}])
    procedures: dict[str, Command] = field(default_factory=dict)
    owners: dict[tuple[str, str], Properties] = field(default_factory=dict)
    """The properties of each ("TARGET", name), ("SOURCE", path), ("DIRECTORY", path) and ("GLOBAL", "")."""
    read_paths: dict[str, None] = field(default_factory=dict)
    """The files that were read and the folders that were listed."""
    read_environment: set[str] = field(default_factory=set)

    def branch(self, scope: dict[str, str]) -> "State":
        """A copy in which commands can run without changing this one."""
        return replace(
            self,
            environment=dict(self.environment),
            cache=dict(self.cache),
            scopes=[dict(scope)],
            procedures=dict(self.procedures),
            owners={owner: dict(properties) for owner, properties in self.owners.items()},
            read_paths=dict(self.read_paths),
            read_environment=set(self.read_environment),
        )

    def find(self, name: str, space: str = "") -> str | None:
        if space == "ENV":
            if name not in self.environment:
                self.read_environment.add(name)
            return self.environment.get(name, os.environ.get(name))
        value = None if space else self.scopes[-1].get(name)
        return self.cache.get(name) if value is None else value

    def __getitem__(self, name: str) -> str:
        return self.find(name) or ""

    def __setitem__(self, name: str, value: str) -> None:
        self.scopes[-1][name] = value

    def list_of(self, name: str) -> list[str]:
        return elements(self[name])

    def absolute(self, path: str, base: str = "") -> str:
        return os.path.normpath(os.path.join(base or self["CMAKE_CURRENT_SOURCE_DIR"], path))  # noqa: PTH118

    def has_target(self, name: str) -> bool:
        return "TYPE" in self.owners.get(("TARGET", name), ())

    def append(self, owner: tuple[str, str], name: str, values: list[str]) -> None:
        properties = self.owners.setdefault(owner, {})
        properties[name] = ";".join(filter(None, (properties.get(name), *values)))

    def note_match(self, match: re.Match[str] | None) -> None:
        groups = (match[0], *match.groups("")) if match else ()
        for index in range(10):
            if index < len(groups) or self.find(f"CMAKE_MATCH_{index}"):
                self[f"CMAKE_MATCH_{index}"] = groups[index] if index < len(groups) else ""


def pattern_of(text: str) -> re.Pattern[str]:
    """In CMake's expressions braces are plain, and so is a backslash inside square brackets."""

    def converted(part: re.Match[str]) -> str:
        if part[0][0] == "[":
            return "[" + re.sub(r"[\\\[&~|]", r"\\\g<0>", part[0][1:])
        return r"\Z" if part[0] == "$" else re.escape(part[0][-1])

    try:
        return re.compile(re.sub(r"\\.|\[\^?\]?[^\]]*\]|[{}$]", converted, text, flags=re.DOTALL), re.DOTALL)
    except re.error as error:
        raise Unreadable from error
