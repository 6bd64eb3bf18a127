"""Which item of a project has the function of some name, found without building."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from opsbuild.builder.targets import makes_operators
from opsbuild.call.aclnn import declared_apis
from opsbuild.call.signature import plain_name
from opsbuild.errors import UsageError
from opsbuild.project.definitions import read_definitions, snake_case
from opsbuild.project.items import Item, Operator
from opsbuild.workspace import Workspace

Holders = dict[str, list[Item]]


class Names:
    def __init__(self, workspace: Workspace, chosen: Sequence[str]) -> None:
        self._project, self.is_chosen = workspace.project, bool(chosen)
        self.items = self._project.select(chosen, workspace.options.experimental)
        self.vendors = [item for item in self.items if makes_operators(item)]

    def functions(self) -> Holders:
        return _holders((snake_case(op_type), item) for op_type, item in self._op_types)

    def apis(self) -> Holders:
        return self._apis

    def holder_of_function(self, name: str) -> Item | None:
        if "/" in name:
            return self._project.find(name, experimental=True)
        # In a large project, this spares reading every operator's sources.
        named = [item for item in self.vendors if item.name == name and isinstance(item, Operator)]
        return _only(name, named or _spelled(name, self.functions()))

    def holder_of_api(self, name: str) -> Item | None:
        return _only(name, _spelled(name.removeprefix("aclnn"), self._apis))

    @cached_property
    def _op_types(self) -> list[tuple[str, Item]]:
        return [
            (definition.op_type, item)
            for item in self.vendors
            for file in _own_files(item, "*.cpp")
            if "op_host" in file.parts and b"OP_ADD" in file.read_bytes()
            for definition in read_definitions(file)
        ]

    @cached_property
    def _apis(self) -> Holders:
        written = (
            (name.removeprefix("aclnn"), item)
            for item in self.vendors
            for name in declared_apis(_own_files(item, "aclnn*.h"))
        )
        # An OpDef may have a generated one, unless that name is written by hand.
        return {**_holders(iter(self._op_types)), **_holders(written)}


def _own_files(item: Item, pattern: str) -> Iterator[Path]:
    for file in sorted(item.folder.rglob(pattern)):
        if {"build", "build_out", "tests"}.isdisjoint(file.relative_to(item.folder).parts):
            yield file


def _holders(pairs: Iterator[tuple[str, Item]]) -> Holders:
    holders: Holders = {}
    for name, item in dict.fromkeys(pairs):
        holders.setdefault(name, []).append(item)
    return holders


def _spelled(name: str, holders: Holders) -> list[Item]:
    alike = (item for known in holders if plain_name(known) == plain_name(name) for item in holders[known])
    return holders.get(name) or list(dict.fromkeys(alike))


def _only(name: str, items: Sequence[Item]) -> Item | None:
    if len(items) > 1:
        raise UsageError(
            f"{name} is in several places: {', '.join(str(item.path) for item in items)}",
            "Choose one by its path, with ops= of opsbuild.load.",
        )
    return next(iter(items), None)
