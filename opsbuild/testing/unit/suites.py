"""The suites that the emulator can run."""

from collections.abc import Collection
from importlib import import_module
from importlib.util import find_spec

from opsbuild.errors import UsageError
from opsbuild.testing.unit.protocol import Suite

FOLDERS = {
    "ophost": ("op_host",),
    "opapi": ("op_api", "op_host/op_api"),
    "opkernel": ("op_kernel",),
    "opkernel_aicpu": ("op_kernel_aicpu",),
    "opgraph": ("op_graph",),
}
"""Of each suite, under an operator's tests/ut/."""
# Each of these modules has a `SUITE`.
_MODULES = {"ophost": "host", "opapi": "api", "opkernel": "kernel", "opkernel_aicpu": "aicpu"}


def find_suite(part: str) -> Suite | None:
    name = f"{__package__}.{_MODULES.get(part)}"
    return import_module(name).SUITE if find_spec(name) else None


def require_suites(parts: Collection[str]) -> None:
    for part in (part for part in parts if find_suite(part) is None):
        raise UsageError(f"the emulator cannot run the unit tests of --{part}", "Run them on CANN.")
