"""Bringing a toolkit folder up to date with the emulator's sources."""

import fcntl
import json
import os
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager, suppress
from itertools import repeat
from pathlib import Path
from tempfile import TemporaryDirectory

from opsbuild.emulator.selfbuild.compiler import Compiler
from opsbuild.emulator.selfbuild.components import Component, read_components, with_needs
from opsbuild.emulator.selfbuild.layout import write_file, write_layout
from opsbuild.emulator.selfbuild.objects import ObjectStore, remove
from opsbuild.emulator.selfbuild.record import RECORD_FORMAT, RECORD_NAME, Progress, fingerprint, survey
from opsbuild.emulator.tools.precompiling.store import FOLDER_NAME as PRECOMPILED
from opsbuild.errors import OpsbuildError

UNUSED_SECONDS = 30 * 24 * 3600
STORE_NAME = "objects"
UNITS_WORTH_PRECOMPILING = 10


def update_home(
    home: Path,
    sources: Path,
    compiler: Compiler,
    require: set[str],
    *,
    everything: bool = False,
    jobs: int | None = None,
    on_progress: Progress | None = None,
) -> None:
    try:
        with _locked(home.parent):
            _update(home, sources, compiler, require, everything, jobs or _default_jobs(), on_progress)
            _prune(home.parent)
    except OSError as error:
        raise OpsbuildError(
            f"cannot build the emulator in {home.parent}: {error}",
            "Set OPSBUILD_CACHE to a folder that you can write to and that has room.",
        ) from None


def _update(
    home: Path,
    sources: Path,
    compiler: Compiler,
    require: set[str],
    everything: bool,
    jobs: int,
    on_progress: Progress | None,
) -> None:
    seen = fingerprint(compiler, sources)
    components = read_components(sources)
    # Programs that were linked to an on-demand component still need it after an update.
    kept = {c.name for c in components.values() if everything or not c.on_demand or (home / c.file).exists()}
    chosen = with_needs(require | kept, components)
    built = {component.name: component.file for component in chosen}

    store = ObjectStore(home.parent / STORE_NAME, sources, compiler)
    objects = _compile(store, chosen, jobs, on_progress)
    for file in dict.fromkeys(built.values()):
        # The machine comes first, so that the linker keeps its optimised copies of inline functions.
        parts = [component for component in chosen if component.file == file]
        needs = with_needs((part.name for part in parts), components)
        libraries = dict.fromkeys(
            home / need.file for need in needs if not need.program and need.file != file
        )
        linked = store.link(parts[0], [objects[unit] for part in parts for unit in part.units], [*libraries])
        write_file(home / file, linked.read_bytes(), executable=True)

    owned = write_layout(home, sources, store.processor, components, set(built))
    _remove_others(home, owned | {home / file for file in (RECORD_NAME, *built.values())})
    record = {
        "format": RECORD_FORMAT,
        "fingerprint": seen,
        "sources": str(sources),
        "compiler": compiler.command,
        "flags": compiler.flags,
        "clang": store.is_clang,
        "built": built,
        "pending": _pending(components, set(built)),
        "times": survey(home, by_content=False),
        "contents": survey(home, by_content=True),
    }
    write_file(home / RECORD_NAME, json.dumps(record, indent=2).encode())


def _pending(components: Mapping[str, Component], built: set[str]) -> dict[str, list[str]]:
    """The components that are not built yet, with the link names that bring each one in."""
    pending: dict[str, set[str]] = {name: set() for name in components if name not in built}
    for component in components.values():
        for need in with_needs([component.name], components):
            pending.get(need.name, set()).update(component.link_names)
    return {name: sorted(link_names) for name, link_names in pending.items()}


def _compile(
    store: ObjectStore, chosen: Sequence[Component], jobs: int, on_progress: Progress | None
) -> dict[str, Path]:
    objects, missing = {}, []
    for component in chosen:
        for unit in component.units:
            if found := store.find_object(component, unit):
                objects[unit] = found
            else:
                missing.append((component, unit))
    if missing and on_progress:
        on_progress(0, len(missing), missing[0][1])
    alike = Counter(component.flags for component, _ in missing)
    # Clang compiles each unit as it is written, and so shows a missing #include.
    common = {
        c.flags: c for c, _ in missing if alike[c.flags] >= UNITS_WORTH_PRECOMPILING and not store.is_clang
    }
    with TemporaryDirectory(dir=store.folder) as scratch, ExitStack() as stopping:
        pool = ThreadPoolExecutor(jobs)
        stopping.callback(pool.shutdown, cancel_futures=True)
        headers = dict(
            zip(common, pool.map(store.precompile, common.values(), repeat(Path(scratch))), strict=True)
        )
        compiles = {
            pool.submit(store.compile, component, unit, headers.get(component.flags, ())): unit
            for component, unit in missing
        }
        for done, finished in enumerate(as_completed(compiles), start=1):
            objects[compiles[finished]] = finished.result()
            if on_progress:
                on_progress(done, len(missing), compiles[finished])
    return objects


def _default_jobs() -> int:
    level = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL", "")
    return (int(level) if level.isdecimal() else 0) or len(os.sched_getaffinity(0))


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / "lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def _remove_others(home: Path, owned: set[Path]) -> None:
    for folder, subfolders, names in os.walk(home):
        links = (name for name in subfolders if Path(folder, name).is_symlink())
        for file in {Path(folder, name) for name in (*names, *links)} - owned:
            file.unlink()


def _prune(folder: Path) -> None:
    """Removes toolkit folders and objects that nothing has used for a month."""
    oldest = time.time() - UNUSED_SECONDS
    last_uses = {record.parent: record for record in folder.glob(f"*/{RECORD_NAME}")}
    last_uses.update({file: file for name in (STORE_NAME, PRECOMPILED) for file in folder.glob(f"{name}/*")})
    for path, last_use in last_uses.items():
        with suppress(OSError):
            if last_use.stat().st_mtime < oldest:
                remove(path)
