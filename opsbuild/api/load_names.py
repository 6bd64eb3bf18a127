"""Which item of a project has the function of some name, found without building."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path

from opsbuild.builder.declared_kernels import DeclaredKernel, declared_kernels
from opsbuild.builder.targets import makes_operators
from opsbuild.call.aclnn import declared_apis
from opsbuild.call.signature import plain_name
from opsbuild.errors import UsageError
from opsbuild.naming import snake_case
from opsbuild.project.definitions import read_definitions
from opsbuild.project.items import Item, KernelLibrary, Operator, Program
from opsbuild.workspace import Workspace

Holders = dict[str, list[Item]]


class Names:
    def __init__(self, workspace: Workspace, chosen: Sequence[str]) -> None:
        self._workspace, self._project, self.is_chosen = workspace, workspace.project, bool(chosen)
        self.items = self._project.select(chosen, workspace.options.experimental)
        self.vendors = [item for item in self.items if makes_operators(item)]

    def functions(self) -> list[str]:
        return [*self.operators(), *self._kernels]

    def operators(self) -> Holders:
        return _holders((snake_case(op_type), item) for op_type, item in self._op_types)

    def kernel(self, name: str) -> DeclaredKernel | None:
        """Its name may start with its namespaces."""
        found = [
            kernel
            for kernel in self._kernels.get(name.rpartition("::")[2], ())
            if "::".join(["", *filter(None, kernel.namespaces), kernel.name]).endswith(f"::{name}")
        ]
        # Several sources may include the header that has it.
        distinct = {(k.library, k.namespaces, k.template, k.parameters): k for k in reversed(found)}
        if len(distinct) > 1:
            raise UsageError(
                f"there are several kernels {name}, in {', '.join(sorted({str(k.source) for k in found}))}",
                f'Choose a library with ops= of opsbuild.load, or a namespace with ["namespace::{name}"]. '
                "Overloads cannot be told apart.",
            )
        return next(iter(distinct.values()), None)

    def apis(self) -> Holders:
        return self._apis

    def holder_of_operator(self, name: str) -> Item | None:
        if "/" in name:
            return item if makes_operators(item := self._project.find(name, experimental=True)) else None
        # In a large project, this spares reading every operator's sources.
        named = [item for item in self.vendors if item.name == name and isinstance(item, Operator)]
        return _only(name, named or _spelled(name, self.operators()))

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
    def _kernels(self) -> dict[str, list[DeclaredKernel]]:
        kernels: dict[str, list[DeclaredKernel]] = {}
        for item in self.items:
            if isinstance(item, KernelLibrary | Program):
                library = KernelLibrary(item.name, item.folder, item.experimental, item.sources)
                for kernel in declared_kernels(self._workspace, library):
                    kernels.setdefault(kernel.name, []).append(kernel)
        return kernels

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
