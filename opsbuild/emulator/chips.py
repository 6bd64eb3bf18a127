"""The architectures, SoCs and chip models of spec/chips.def. The tools import this, so it stays light."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

TABLE = Path(__file__).parent / "include/host/opsbuild_emu/spec/chips.def"


class Arch(NamedTuple):
    number: int
    """The value of __NPU_ARCH__."""
    generation: int
    """The value of __CCE_AICORE__, as in dav-c220; 0 unless the architecture is emulated."""
    has_debug_modes: bool
    """Whether CANN can build programs for it in the cpu and sim modes."""
    sanitizes_on_load: bool
    """Whether CANN's sanitizer instruments kernels as it loads them, and so needs no compiler option."""
    other_names: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"dav-{self.number}"

    @property
    def has_vector_registers(self) -> bool:
        """As OPSBUILD_ARCH_HAS_VECTOR_REGISTERS says in archs.h."""
        return self.number == 3510


class Model(NamedTuple):
    """The figures are 0 for a model that is not emulated."""

    name: str
    cube_cores: int = 0
    vector_cores: int = 0
    l2_mib: int = 0
    memory_gib: int = 0


class SocFacts(NamedTuple):
    name: str
    arch: Arch | None
    source_folders: tuple[str, ...]
    older_names: tuple[str, ...]
    product_names: tuple[str, ...]
    models: tuple[Model, ...]
    """The first is the one that CANN compiles for."""
    emulated: bool


def _read_table() -> tuple[dict[int, Arch], dict[str, SocFacts]]:
    rows = re.findall(r"^OPSBUILD_(CANN_)?(\w+)(\(.*?\))", TABLE.read_text(encoding="utf-8"), re.MULTILINE)
    cells: list[list[Any]] = json.loads(f"[{','.join(f'[{text[1:-1]}]' for _, _, text in rows)}]")
    archs: dict[int, Arch] = {}
    socs: dict[str, SocFacts] = {}
    for (cann_only, kind, _), row in zip(rows, cells, strict=True):
        if kind == "ARCH":
            archs[row[0]] = Arch(row[0], row[1], row[2], row[3], tuple(row[4].split()))
        elif kind == "SOC":
            folders, older, products = (tuple(words.split()) for words in [*row[2:], ""][:3])
            arch = archs[row[1]] if row[1] else None
            socs[row[0]] = SocFacts(row[0], arch, folders, older, products, (), not cann_only)
        else:
            socs[row[1]] = socs[row[1]]._replace(models=(*socs[row[1]].models, Model(row[0], *row[2:])))
    return archs, socs


ARCHS, SOCS = _read_table()
EMULATED_SOCS = tuple(soc for soc in SOCS.values() if soc.emulated)
EMULATED_ARCHS = tuple(dict.fromkeys(soc.arch for soc in EMULATED_SOCS if soc.arch))


def emulated_arch(name: str) -> Arch | None:
    """Takes what a compiler's options may name: dav-2201, dav-c220-vec, a SoC or a model."""
    lowered = name.lower()
    for arch in EMULATED_ARCHS:
        if lowered in (arch.name, *arch.other_names) or lowered.startswith(f"dav-c{arch.generation}"):
            return arch
    # A model comes first, in its own letter case: a bare Ascend910B is a model of the older 910.
    owner = next((soc for soc in SOCS.values() for model in soc.models if model.name == name), None)
    for soc in [owner] if owner else EMULATED_SOCS:
        if soc.emulated and lowered.startswith((soc.name, *soc.older_names)):
            return soc.arch
    return None
