"""Finds the toolkit that a wheel was built for, and refuses any other."""

import os
import re
import sys
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..runtime.device import put_vendor_first

_USUAL_PLACES = [
    f"{prefix}/{folder}"
    for prefix in ("/usr/local/Ascend", "~/Ascend")
    for folder in ("cann", "ascend-toolkit/latest")
]
_EMULATOR_MARK = "opsbuild-emulator.json"


def check_toolkit(manifest: Mapping[str, Any], vendor: Path) -> Callable[[], Path]:
    """Raises ImportError for a wrong one. Returns what makes the right one ready, and gives its folder."""
    name, package = manifest["module"], manifest["package"]
    if package["toolkit_kind"] == "emu":
        return _emulator(name, package, vendor)
    home = _cann(name, package["toolkit_version"])
    op_types = {each["name"] for built in manifest["socs"].values() for each in built["operators"].values()}
    _refuse_rivals(name, op_types, vendor, Path(os.environ.get("ASCEND_OPP_PATH") or home / "opp"))
    put_vendor_first(vendor)
    return lambda: home


def _refuse_rivals(name: str, op_types: Collection[str], vendor: Path, opp: Path) -> None:
    """CANN looks for operators once, and keeps the first of each name."""
    listed = [Path(each) for each in os.environ.get("ASCEND_CUSTOM_OPP_PATH", "").split(":") if each]
    imported = (folder for folder in listed if folder != vendor and _is_imported_wheel(folder))
    if rival := _holder(op_types, imported):
        raise ImportError(f"{name} and the imported {rival}.\nUse each in a process of its own.")
    if vendor in listed or not _has_used_npu():
        return
    late = f"{name} is imported after the NPU was first used, and CANN looks for operators only once"
    if rival := _holder(op_types, [*listed, *sorted(opp.glob("vendors/*")), opp / "built-in"]):
        raise ImportError(f"{late}. It and {rival}.\nImport {name} earlier.")
    warnings.warn(f"{late}. If it does not find these, import {name} earlier.", stacklevel=2)


def _holder(op_types: Collection[str], vendors: Iterable[Path]) -> str:
    for vendor in vendors:
        for file in vendor.glob("op_impl/ai_core/tbe/config/*/*.json"):
            text = file.read_text(errors="replace")
            if op_type := next((each for each in sorted(op_types) if f'"{each}"' in text), None):
                return f"{vendor} both have {op_type}"
    return ""


def _is_imported_wheel(vendor: Path) -> bool:
    return len(vendor.parts) > 4 and f"{vendor.parts[-4]}._opsbuild" in sys.modules


def _emulator(name: str, package: Mapping[str, Any], vendor: Path) -> Callable[[], Path]:
    try:
        host = import_module("opsbuild.api.wheel_host")
    except ModuleNotFoundError as error:
        raise ImportError(
            f"{name} was built for opsbuild's CPU emulator, and this Python lacks that ({error}).\n"
            "Install opsbuild from its checkout, with `pip install PATH`; it is not on PyPI. "
            "For a device, make the wheel on a machine with CANN."
        ) from None
    if refusal := host.refusal(package["emulator_abi"]):
        raise ImportError(f"{name} {refusal}")
    return partial(host.prepare, vendor)


def _cann(name: str, version: str) -> Path:
    built = f"{name} was built for CANN {version}"
    chosen = os.environ.get("ASCEND_HOME_PATH")
    places = [Path(place).expanduser() for place in ([chosen] if chosen else _USUAL_PLACES)]
    if os.path.lexists(places[0] / _EMULATOR_MARK) or _has_loaded_emulator():
        raise ImportError(
            f"{built}, and the toolkit here is opsbuild's CPU emulator.\n"
            "Source CANN's set_env.sh, or make the wheel again with --toolkit emu."
        )
    home = next((place for place in places if (place / "lib64/libascendcl.so").is_file()), None)
    if home is None:
        raise ImportError(
            f"{built}, which is not in {', '.join(map(str, places))}.\n"
            "Source CANN's set_env.sh before Python starts, as for torch_npu."
        )
    if (found := _version_of(home)) and _release(found) < _release(version):
        raise ImportError(
            f"{built}, and {home} is the older CANN {found}.\nUpgrade CANN, or make the wheel again with it."
        )
    return home


def _version_of(home: Path) -> str:
    files = filter(Path.is_file, (home / part / "version.info" for part in ("compiler", "runtime", "opp")))
    texts = "\n".join(file.read_text(errors="replace") for file in files)
    match = re.search(r"^\s*version\s*=\s*(\d+\.\d+\S*)", texts, re.IGNORECASE | re.MULTILINE)
    return match[1] if match else ""


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:2]]


def _has_loaded_emulator() -> bool:
    return b"/libopsbuild_machine.so" in Path("/proc/self/maps").read_bytes()


def _has_used_npu() -> bool:
    return "torch_npu" in sys.modules and bool(sys.modules["torch"].npu.is_initialized())
