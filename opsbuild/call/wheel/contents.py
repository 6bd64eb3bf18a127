"""An installed wheel's operators. Importing it checks the toolkit, and the first call opens the device."""

import json
import os
import threading
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from ..runtime import Api, CallError, Operator, Signature, Vendor, open_device
from .toolkits import check_toolkit

MANIFEST = "opsbuild-wheel.json"
INFERENCE = "libopsbuild_inference.so"
VENDORS = "opp/vendors"


@cache
def open_wheel(folder: Path) -> "Wheel":
    """Registers its operators with torch, if that is installed."""
    wheel = Wheel(folder)
    if find_spec("torch"):
        from .torch_ops import register

        register(wheel.manifest["torch_namespace"], wheel.signatures, wheel.operator)
    return wheel


class Wheel:
    def __init__(self, folder: Path) -> None:
        self.manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_bytes())
        self._folder, self._name = folder, self.manifest["module"]
        self._vendor_folder = folder / VENDORS / self.manifest["package"]["vendor"]
        self._home = check_toolkit(self.manifest, self._vendor_folder)
        self._opening = threading.Lock()
        self._functions: dict[str, Any] = {}
        self._soc = ""
        self.signatures = {
            name: Signature.from_json(stored)
            for built in reversed(self.manifest["socs"].values())
            for name, stored in built["operators"].items()
        }
        self.names = sorted({*self.signatures, "aclnn"})

    def attribute(self, name: str) -> Any:
        if name not in self.names:
            raise AttributeError(f"{self._name} has no '{name}'. It has: {', '.join(self.names)}")
        return self.operator(name)

    def operator(self, name: str) -> Any:
        with self._opening:
            if not self._functions:
                self._functions = self._open()
        if name not in self._functions:
            holders = [soc for soc, built in self.manifest["socs"].items() if name in built["operators"]]
            raise CallError(
                f"{self._name} has {name} for {', '.join(holders)}, and this chip is an {self._soc}",
                f'Give its OpDef an AddConfig("{self._soc}"), and make the wheel again.',
            )
        return self._functions[name]

    def _open(self) -> dict[str, Any]:
        socs, kind = self.manifest["socs"], self.manifest["package"]["toolkit_kind"]
        device = open_device(kind, self._home())
        # The emulator becomes that chip, unless it is another already.
        with suppress(CallError):
            device.require(next(iter(socs.values()))["chip"])
        self._soc = _soc_of(device.chip, self.manifest["chips"])
        if self._soc not in socs:
            raise CallError(
                f"{self._name} was built for {', '.join(socs)}, and this chip is '{device.chip}'",
                f"Make the wheel again, with --soc {self._soc or 'and the SoC of this device'}.",
            )
        inference = self._folder / INFERENCE if kind == "cann" else None
        # A wheel has no keyword for it, as `load` has.
        check = False if os.environ.get("OPSBUILD_EMU_CHECK") == "0" else None
        vendor = Vendor(device, self._vendor_folder, inference, check=check)
        built = socs[self._soc]
        signatures = {name: Signature.from_json(stored) for name, stored in built["operators"].items()}
        made_from = {each.generated.name: each for each in signatures.values() if each.generated}
        apis = {
            name.removeprefix("aclnn"): Api(vendor, Signature.from_json(stored), made_from.get(name))
            for name, stored in built["apis"].items()
        }
        operators = {name: Operator(vendor, signature, name) for name, signature in signatures.items()}
        return {**operators, "aclnn": SimpleNamespace(**apis)}


def _soc_of(chip: str, known: dict[str, str]) -> str:
    """A model that is newer than the wheel starts with its SoC's name."""
    by_start = (soc for soc in known.values() if chip.lower().startswith(soc))
    return known.get(chip) or max(by_start, key=len, default="")
