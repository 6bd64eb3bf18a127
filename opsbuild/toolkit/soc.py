"""The SoCs that CANN builds for, and the names that people type for them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace

from opsbuild.emulator import chips
from opsbuild.errors import unknown_name

ARCH_NAME = re.compile(r"dav-\d{4}")


@dataclass(frozen=True)
class Soc:
    name: str
    """As in ASCEND_COMPUTE_UNIT and AddConfig: ascend910b."""
    chip: str
    """The model that the user named, else the one that CANN compiles for: Ascend910B1."""
    arch: int | None
    """The value of __NPU_ARCH__, where it is known."""
    source_folders: tuple[str, ...] = ()
    """The subfolders in which operators conventionally keep their sources for this SoC."""
    older_names: tuple[str, ...] = ()
    """What earlier releases of CANN call it."""

    @property
    def arch_facts(self) -> chips.Arch | None:
        return chips.SOCS[self.name].arch

    @property
    def emulated(self) -> bool:
        return chips.SOCS[self.name].emulated

    @property
    def npu_arch(self) -> str | None:
        return f"dav-{self.arch}" if self.arch else None

    @property
    def simulator_folder(self) -> str | None:
        return f"dav_{self.arch}" if self.arch else None

    @property
    def all_names(self) -> tuple[str, ...]:
        return (self.name, *self.older_names)

    def owns(self, folders: Iterable[str]) -> bool:
        """False for a path through another architecture's folder, such as arch35/."""
        return all(name in self.source_folders for name in folders if re.fullmatch(r"arch\d+", name))


SOCS: dict[str, Soc] = {
    name: Soc(
        name, soc.models[0].name, soc.arch.number if soc.arch else None, soc.source_folders, soc.older_names
    )
    for name, soc in chips.SOCS.items()
}
DEFAULT_SOC = SOCS["ascend910b"]


def _spelling(name: str) -> str:
    return name.strip().lower().replace("-", "_").replace(" ", "")


def _names_of(soc: Soc) -> tuple[str, ...]:
    arch = soc.arch_facts
    arch_names = (arch.name, *arch.other_names) if arch else ()
    return (*soc.all_names, *chips.SOCS[soc.name].product_names, *arch_names)


def soc_of_chip(chip: str) -> Soc | None:
    """The SoC of a model as a device reports it. There, a bare Ascend910B is the older ascend910."""
    for soc in SOCS.values():
        for model in chips.SOCS[soc.name].models:
            if _spelling(model.name) in (_spelling(chip), "ascend" + _spelling(chip)):
                return replace(soc, chip=model.name)
    return None


def find_soc(name: str) -> Soc:
    """Takes a SoC, a model, an older name or an architecture such as dav-2201, in any letter case."""
    typed = _spelling(name)
    for spelling in (typed, "ascend" + typed):
        for soc in SOCS.values():
            if spelling in map(_spelling, _names_of(soc)):
                return soc
    if by_model := soc_of_chip(typed):
        return by_model
    raise unknown_name("SoC", name, [*SOCS, *filter(None, (soc.npu_arch for soc in SOCS.values()))])


def find_socs(names: Iterable[str]) -> tuple[Soc, ...]:
    """Each SoC once, in the order given."""
    found: dict[str, Soc] = {}
    for soc in map(find_soc, names):
        found.setdefault(soc.name, soc)
    return tuple(found.values())
