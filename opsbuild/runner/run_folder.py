"""Programs expect to run in a `build` folder among their sources, and open files such as ../acl.json."""

import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from opsbuild.runner.fresh_files import Stamps, stamps_below

# Programs write into these, so a link would let them change the sources.
_DATA_FOLDERS = ("input", "output", "data")
_NOT_MIRRORED = ("build", "build_out", "build.log", "journal.jsonl", "CMakeLists.txt")
_LEFTOVERS = ".leftovers"


@dataclass(frozen=True)
class RunFolder:
    """A likeness of `sources` under build/."""

    sources: Path
    path: Path
    folders: tuple[Path, ...] = ()
    """To be made, relative to `path`."""

    def reset(self) -> None:
        """Leaves what the build made and what the sources hold now."""
        self.path.mkdir(exist_ok=True)
        self._remove_leftovers()
        for link in self.path.iterdir():
            if link.is_symlink() and not link.exists():
                link.unlink()
        copied = {*_DATA_FOLDERS, *(folder.parts[0] for folder in self.folders)}
        for name in filter(_is_mirrored, copied):
            _remove(self.path / name)
        for source in self.sources.iterdir():
            twin = self.path / source.name
            if not _is_mirrored(source.name) or not source.exists():
                continue
            if source.name in copied and source.is_dir():
                _copy(source, twin)
            elif not twin.exists():
                twin.symlink_to(source)
        for folder in self.folders:
            if not (self.path / folder).exists():
                (self.path / folder).mkdir(parents=True)

    def stamps(self) -> Stamps:
        """Of all that a program can write here, through links too."""
        stamps = stamps_below(self.path)
        for link in self.path.iterdir():
            if link.is_symlink():
                stamps.update(stamps_below(link))
        return stamps

    @contextmanager
    def noting_leftovers(self) -> Iterator[None]:
        """The files that appear during the block are removed by the next `reset`."""
        before = stamps_below(self.path)
        try:
            yield
        finally:
            new = stamps_below(self.path).keys() - before.keys()
            with (self.path / _LEFTOVERS).open("a", encoding="utf-8") as record:
                print(json.dumps([str(file.relative_to(self.path)) for file in new]), file=record)

    def _remove_leftovers(self) -> None:
        record = self.path / _LEFTOVERS
        if not record.is_file():
            return
        names: set[str] = set()
        for line in record.read_bytes().splitlines():
            with suppress(ValueError):  # A run that was killed leaves half a line.
                names.update(json.loads(line))
        noted = record.stat().st_mtime_ns
        for file, (_, modified, _) in stamps_below(self.path).items():
            name = str(file.relative_to(self.path))
            # A newer file of that name is the build's.
            if name in names and name not in _NOT_MIRRORED and modified <= noted:
                file.unlink()
        record.unlink()


def _is_mirrored(name: str) -> bool:
    return name not in _NOT_MIRRORED and not name.startswith(".")


def _copy(source: Path, twin: Path) -> None:
    """Contents only: the copy of a read-only folder must be writable."""
    twin.mkdir()
    for entry in source.iterdir():
        if entry.is_file():
            shutil.copyfile(entry, twin / entry.name)
        elif entry.is_dir() and not any(entry.samefile(above) for above in (*entry.parents, *twin.parents)):
            _copy(entry, twin / entry.name)


def _remove(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    path.chmod(0o700)
    for entry in path.iterdir():
        _remove(entry)
    path.rmdir()
