"""Keeps the object of each preprocessed source, for the next build folder that compiles the same text."""

import os
import zlib
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from opsbuild.emulator.tools.precompiling.store import folder_for, keep_newest, key_of

_KEPT_BYTES = 100 << 20


def object_place(text: str, compiler: Sequence[str], toolkit: Path) -> Path | None:
    """None if the text may not be all that the object is made from."""
    folder = folder_for(compiler, toolkit)
    if folder is None or ".incbin" in text or ".include" in text:
        return None
    key = key_of(compiler)
    key.update(os.fsencode(text))
    return folder / f"{key.hexdigest()[:32]}.object"


def restore(place: Path, output: Path) -> bool:
    try:
        # Its checksum tells a damaged file.
        output.write_bytes(zlib.decompress(place.read_bytes()))
        os.utime(place)
    except (OSError, zlib.error):
        return False
    return True


def keep(output: Path, place: Path) -> None:
    draft = place.with_suffix(f".{os.getpid()}")
    with suppress(OSError):
        draft.write_bytes(zlib.compress(output.read_bytes(), 1))
        draft.replace(place)
        # There may be thousands, so only one in 256 has them counted.
        if place.name.startswith("00"):
            keep_newest(place.parent.glob("*.object"), _KEPT_BYTES)
