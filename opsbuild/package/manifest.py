"""What a package holds and what it was built for. A copy is installed with each vendor."""

import hashlib
import os
import platform
import re
from collections.abc import Iterable
from pathlib import Path

import msgspec

from opsbuild.errors import OpsbuildError, UsageError

FORMAT = 1
FILE_NAME = "opsbuild-manifest.json"

_VENDOR_NAME = re.compile(r"[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}")
# Editing these changes no package.
_NOT_SOURCES = frozenset({"examples", "tests", "docs", "build", "build_out", "__pycache__"})


def host_cpu() -> str:
    return platform.machine()


class Manifest(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    vendor: str
    """The vendor's folder name, such as `custom_cv`."""
    operators: dict[str, str]
    """A digest of what each operator was built from, or "" if its sources are unknown."""
    socs: tuple[str, ...]
    cpu: str = msgspec.field(default_factory=host_cpu)
    toolkit_kind: str
    toolkit_version: str
    emulator_abi: int | None = None
    libraries: tuple[str, ...] = ()
    """The libraries of directly launched kernels in `op_api/lib`."""

    def is_stale(self, operator: str, digest: str) -> bool:
        """Whether `operator` is known to have been built from other sources than those of `digest`."""
        # A digest of 32 characters covers only the operator's own folders, and is the start of a longer one.
        return not digest.startswith(self.operators.get(operator, ""))

    def misfit(self, toolkit_kind: str, emulator_abi: int | None) -> str:
        """Why it cannot run on that toolkit, or "" if it can."""
        if self.toolkit_kind != toolkit_kind:
            return f"was built for another toolkit ({self.toolkit_kind} {self.toolkit_version})"
        if self.emulator_abi != emulator_abi:
            return (
                f"was built for another version of the emulator (ABI {self.emulator_abi}, "
                f"and this one has {emulator_abi})"
            )
        return ""

    def encode(self, *, one_line: bool = False) -> bytes:
        text = msgspec.json.encode(self, order="deterministic")
        return msgspec.json.format(text, indent=0 if one_line else 2) + b"\n"


class _Versioned(msgspec.Struct):
    format: int


def decode_manifest(text: bytes, origin: Path) -> Manifest:
    try:
        version = msgspec.json.decode(text, type=_Versioned).format
        if version > FORMAT:
            raise OpsbuildError(
                f"{origin} has package format {version}, and this opsbuild reads up to {FORMAT}",
                "Upgrade opsbuild.",
            )
        return msgspec.json.decode(text, type=Manifest)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise OpsbuildError(f"{origin} is damaged: {error}", "Install the package again.") from error


def check_vendor_name(name: str) -> None:
    """Refuse a name that cannot be both a folder under `vendors/` and an entry of `config.ini`."""
    if not _VENDOR_NAME.fullmatch(name) or name == "config.ini":
        raise UsageError(
            f"{name!r} cannot be a vendor name",
            "Use up to 128 ASCII letters, digits, '_', '-' and '.', starting with a letter, a digit or '_'.",
        )


def source_digest(folders: Iterable[Path]) -> str:
    """A digest of the sources in an operator's folders, wherever those lie and whatever their times."""
    digest = hashlib.sha256()
    for folder in folders:
        start = len(str(folder)) + 1
        for parent, subfolders, names in os.walk(folder):
            subfolders[:] = sorted(n for n in subfolders if n not in _NOT_SOURCES and not n.startswith("."))
            for name in sorted(names):
                path = Path(f"{parent}/{name}")
                if name.startswith(".") or name.endswith((".md", "~")) or not path.is_file():
                    continue
                digest.update(os.fsencode(f"{parent}/{name}"[start:]) + b"\0")
                digest.update(hashlib.sha256(path.read_bytes()).digest())
    return digest.hexdigest()[:32]
