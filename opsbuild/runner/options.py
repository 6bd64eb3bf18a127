"""What a run is asked to do."""

from dataclasses import dataclass
from pathlib import Path

DEFAULT_TIMEOUT = 600.0


@dataclass(frozen=True)
class RunOptions:
    devices: tuple[int, ...] = ()
    check: bool | None = None
    """True for --check, and False for --no-check. With neither, the emulator checks and only faults fail."""
    timeout: float | None = DEFAULT_TIMEOUT
    arguments: tuple[str, ...] = ()
    """For the program, in place of any that its settings give."""
    timeout_was_chosen: bool = False
    """--timeout was given, and wins over an item's own setting."""
    survives_faults: bool = False
    """As on a device, only a fault that stops a kernel fails the run. --check overrides this."""
    counts: Path | None = None
    """The folder in which code that was built for coverage leaves its counts."""
