"""The emulator's toolkit folder: where it is, and whether it is current."""

import json
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from opsbuild import __version__
from opsbuild.emulator.selfbuild.compiler import Compiler, find_compiler
from opsbuild.emulator.selfbuild.record import (
    RECORD_FORMAT,
    RECORD_NAME,
    Progress,
    digest,
    fingerprint,
    survey,
)

SOURCES = Path(__file__).parent
_COMPONENT_LIBRARY = re.compile(rb"libopsbuild_(\w+)\.so\0")


def cache_folder() -> Path:
    if chosen := os.environ.get("OPSBUILD_CACHE"):
        return Path(chosen).expanduser().absolute()
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "opsbuild"


def is_emulator_home(folder: Path) -> bool:
    """Also a folder of links to one, even if the cache that they lead to has been deleted."""
    return os.path.lexists(folder / RECORD_NAME)


def home_folder(compiler: Compiler, sources: Path = SOURCES) -> Path:
    """One folder for each installation and compiler. Edits to the sources update it in place."""
    # Not sys.executable, which is `python` or `python3` as the user started it.
    key = digest([__version__, str(sources), sys.prefix, sys.version, compiler.command, compiler.flags])
    return cache_folder() / "emulator" / key[:16]


def exported_compiler() -> Compiler:
    """That of any emulator in ASCEND_HOME_PATH. CMake changes CXX for the programs that it runs."""
    with suppress(OSError, ValueError, LookupError):
        record = json.loads(Path(os.environ["ASCEND_HOME_PATH"], RECORD_NAME).read_bytes())
        return Compiler(tuple(record["compiler"]), tuple(record["flags"]))
    return find_compiler()


def ensure_home(
    require: Iterable[str] = (),
    *,
    everything: bool = False,
    jobs: int | None = None,
    on_progress: Progress | None = None,
    sources: Path = SOURCES,
    compiler: Compiler | None = None,
) -> Path:
    """The toolkit folder, built or brought up to date first if need be.

    On-demand components are built if `require` names them, or with `everything`.
    """
    compiler = compiler or find_compiler()
    home = home_folder(compiler, sources)
    wanted = set(require)
    if _is_current(home, fingerprint(compiler, sources), wanted, everything):
        with suppress(OSError):  # A read-only cache is still usable.
            os.utime(home / RECORD_NAME)
        return home

    from opsbuild.emulator.selfbuild.update import update_home

    update_home(home, sources, compiler, wanted, everything=everything, jobs=jobs, on_progress=on_progress)
    return home


def built_components(home: Path) -> set[str]:
    return set(json.loads((home / RECORD_NAME).read_bytes())["built"])


def components_needed_by(binaries: Iterable[Path]) -> set[str]:
    """The components that these programs or libraries load, for `ensure_home`'s `require`."""
    names = (name for binary in binaries for name in _COMPONENT_LIBRARY.findall(binary.read_bytes()))
    return {name.decode() for name in names}


def _is_current(home: Path, expected: str, wanted: set[str], everything: bool) -> bool:
    try:
        record = json.loads((home / RECORD_NAME).read_bytes())
        if (
            (record["format"], record["fingerprint"]) != (RECORD_FORMAT, expected)
            or not wanted <= record["built"].keys()
            or (everything and record["pending"])
        ):
            return False
        if record["times"] == survey(home, by_content=False):
            return True
        # A cache that was restored has new times. One that cannot be written keeps them.
        return not os.access(home, os.W_OK) and record["contents"] == survey(home, by_content=True)
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return False
