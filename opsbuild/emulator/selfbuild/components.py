"""The libraries under src/ and the tools under bin/, each described by a small file of its own."""

import configparser
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from opsbuild.errors import OpsbuildError, unknown_name

# The components that are always built share one library, so that each of CANN's can be a link to it.
BASE_LIBRARY = "lib64/libopsbuild_machine.so"


@dataclass(frozen=True)
class Component:
    name: str
    units: tuple[str, ...]
    needs: tuple[str, ...]
    flags: tuple[str, ...]
    link_names: tuple[str, ...]
    on_demand: bool
    program: str

    @property
    def file(self) -> str:
        """Its place in the toolkit folder."""
        return self.program or (f"lib64/libopsbuild_{self.name}.so" if self.on_demand else BASE_LIBRARY)


@dataclass(frozen=True)
class Tool:
    module: str
    site_packages: bool
    paths: tuple[str, ...]


def read_components(sources: Path) -> dict[str, Component]:
    components = {}
    keys = {"name", "also_from", "needs", "optimize", "flags", "link_names", "on_demand", "program"}
    for file in sorted(sources.glob("src/**/component.ini")):
        settings = _read_section(file, "component", keys)
        # Users' binaries record a library's name, so it stays when its folder is renamed.
        name = settings.get("name", file.parent.name)
        folders = [file.parent, *(sources / "src" / other for other in settings.get("also_from", "").split())]
        units = (unit for folder in folders for unit in sorted(folder.glob("**/*.cpp")))
        components[name] = Component(
            name=name,
            units=tuple(str(unit.relative_to(sources)) for unit in units),
            needs=tuple(settings.get("needs", "").split()),
            flags=(*settings.get("optimize", "-O1").split(), *settings.get("flags", "").split()),
            link_names=tuple(settings.get("link_names", "").split()),
            on_demand=settings.getboolean("on_demand", False),
            program=settings.get("program", ""),
        )
    return components


def read_tools(sources: Path) -> list[Tool]:
    tools = []
    for file in sorted(sources.glob("bin/*.ini")):
        settings = _read_section(file, "tool", {"module", "site_packages", "also_at"})
        paths = (f"bin/{file.stem}", *settings.get("also_at", "").split())
        tools.append(Tool(settings["module"], settings.getboolean("site_packages", False), paths))
    return tools


def with_needs(names: Iterable[str], components: Mapping[str, Component]) -> list[Component]:
    """The named components and all that they need, each after its needs."""
    ordered: dict[str, Component] = {}

    def visit(name: str, chain: tuple[str, ...]) -> None:
        if name in chain:
            raise OpsbuildError(f"emulator components need each other: {' -> '.join((*chain, name))}")
        if name not in components:
            if chain:
                return
            raise unknown_name("emulator component", name, components)
        if name not in ordered:
            for need in components[name].needs:
                visit(need, (*chain, name))
            ordered[name] = components[name]

    for name in sorted(names):
        visit(name, ())
    return list(ordered.values())


def _read_section(file: Path, section: str, keys: set[str]) -> configparser.SectionProxy:
    parser = configparser.ConfigParser(interpolation=None)
    parser.add_section(section)
    parser.read(file, encoding="utf-8")
    for key in parser[section].keys() - keys:
        raise unknown_name(f"key in {file}:", key, keys)
    return parser[section]
