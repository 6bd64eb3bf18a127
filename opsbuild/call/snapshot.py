"""Copies what was built before this process loads it.

A build replaces files that are mapped, and the loader never reads one path twice.
"""

import atexit
import json
import os
import shutil
import struct
import sys
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

from opsbuild.call import late_kernels
from opsbuild.freshness.compiles import parse_depfile
from opsbuild.workspace import Workspace

_DYNAMIC_SYMBOLS, _SYMBOL_BYTES = 11, 24
_WEAK, _UNIQUE = 2, 10
_copies: dict[tuple[Path, str], Path] = {}


def vendor_snapshot(workspace: Workspace, vendor: Path, source_map: Mapping[Path, Path]) -> Path:
    """The same folder for as long as the vendor is the same."""
    indexes = dict(_unfinished_indexes(vendor, source_map)) if workspace.toolkit.kind == "emu" else {}
    sources = {file: late_kernels.digest(file) for files in indexes.values() for file in files}

    def copy(folder: Path) -> None:
        shutil.copytree(vendor, folder, symlinks=True)
        for index in indexes:
            _finish_in_snapshot(folder / index.relative_to(vendor), sources, workspace)

    return _snapshot(workspace, vendor, [*_files_under(vendor), *sources], copy)


def library_snapshot(workspace: Workspace, library: Path) -> Path:
    return _snapshot(workspace, library, [str(library)], lambda file: shutil.copy(library, file))


def _snapshot(
    workspace: Workspace, original: Path, files: Iterable[str], copy: Callable[[Path], object]
) -> Path:
    key = (original, ascii([(file, late_kernels.digest(file)) for file in files]))
    if key not in _copies or not _copies[key].exists():
        (workspace.folder / ".loaded").mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(dir=workspace.folder / ".loaded"))
        atexit.register(_remove, folder, os.getpid())
        copy(folder / original.name)
        if workspace.toolkit.kind == "emu":
            for file in _files_under(folder):
                keep_symbols_apart(Path(file))
        _copies[key] = folder / original.name
    return _copies[key]


def keep_symbols_apart(file: Path) -> None:
    """Of GCC's unique symbols, such as an inline function's statics, the loader keeps the first for ever.

    So an edited library would get the tables and registries of its former self. Weak ones stay its own.
    """
    if file.is_symlink() or file.suffix not in (".so", ".o"):
        return
    content = bytearray(file.read_bytes())
    if not content.startswith(b"\x7fELF\x02\x01"):
        return
    (table,), (entry_bytes, count) = (
        struct.unpack_from("<Q", content, 40),
        struct.unpack_from("<HH", content, 58),
    )
    for entry in range(table, table + entry_bytes * count, entry_bytes):
        kind, start, size = struct.unpack_from("<4xI16xQQ", content, entry)
        for info in range(start + 4, start + size, _SYMBOL_BYTES) if kind == _DYNAMIC_SYMBOLS else ():
            if content[info] >> 4 == _UNIQUE:
                content[info] = _WEAK << 4 | content[info] & 15
    file.chmod(0o700)
    file.write_bytes(content)


def _remove(folder: Path, owner: int) -> None:
    if os.getpid() == owner:
        shutil.rmtree(folder, ignore_errors=True)


def _files_under(folder: Path) -> list[str]:
    return sorted(str(file) for file in folder.rglob("*") if file.is_file())


def _unfinished_indexes(vendor: Path, source_map: Mapping[Path, Path]) -> Iterator[tuple[Path, list[str]]]:
    """The emulator's indexes of kernels that compile when they are launched, with what they compile from."""
    for index in vendor.glob("op_impl/ai_core/tbe/kernel/*/*/*.json"):
        if command := json.loads(index.read_bytes()).get("build"):
            settings = Path(command[-1])
            files = parse_depfile(settings.with_name("built.d").read_bytes(), str(settings.parent))[1]
            lines = (line.partition("=") for line in settings.read_text(encoding="utf-8").splitlines())
            files += [value for name, _, value in lines if name in ("description", "tiling_library")]
            yield (
                index,
                [str(settings), *files, *(file for copy in source_map for file in _files_under(copy))],
            )


def _finish_in_snapshot(index: Path, sources: Mapping[str, str], workspace: Workspace) -> None:
    content = json.loads(index.read_bytes())
    environment = workspace.toolkit.environment()
    recipe = {
        "command": content["build"],
        "sources": sources,
        "variables": {name: value for name, value in environment.items() if value != os.environ.get(name)},
    }
    index.with_suffix(".recipe").write_text(json.dumps(recipe))
    content["build"] = [sys.executable, "-I", "-S", late_kernels.__file__, str(index.with_suffix(".recipe"))]
    index.write_text(json.dumps(content, ensure_ascii=False), encoding="utf-8")
