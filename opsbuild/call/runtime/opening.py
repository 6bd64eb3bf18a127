"""The one device of this process."""

import threading
from pathlib import Path

from .device import Device
from .emulator import Emulator
from .errors import CallError

_OPENING = threading.Lock()
_opened: list[Device] = []


def open_device(kind: str, home: Path, chip: str = "") -> Device:
    """A process has one. `kind` is "cann" or "emu", and `chip` the one that the emulator is to be."""
    with _OPENING:
        if not _opened:
            _opened.append(Emulator(home) if kind == "emu" else Device(home))
    (device,) = _opened
    if (device.kind, device.home.resolve()) != (kind, home.resolve()):
        raise CallError(
            f"this process has loaded the toolkit in {device.home}, so it cannot load the one in {home}",
            "Use each toolkit in a process of its own.",
        )
    device.require(chip)
    return device
