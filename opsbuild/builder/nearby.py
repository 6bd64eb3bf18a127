"""Finds the headers that an operator's sources name from its own folders, its category or the root."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path

from opsbuild.project.includes import existing_file, included_names

_PARTS = ("op_host", "op_kernel", "op_api", "op_host/op_api")


class Includes:
    """Follows #include lines in every branch. It lists each folder once, so it misses later edits."""

    def __init__(self, root: Path) -> None:
        self._root = f"{root}/"
        self._entries: dict[str, frozenset[str]] = {}
        self._nearby: dict[Path, list[Path]] = {}

    def walk(
        self,
        files: Iterable[Path],
        search_path: Sequence[Path],
        added: dict[Path, None],
        companions: Callable[[Path], Iterable[Path]] = lambda _: (),
    ) -> Iterator[Path]:
        """The files and all that they include. The further folders that this takes go into `added`.

        `companions` gives further files to follow from each one.
        """
        queue = list(dict.fromkeys(files))
        seen = set(queue)
        for file in queue:
            yield file
            beside = file.parent
            headers = (self.find(name, beside, search_path, added) for name in included_names(file))
            for found in (*filter(None, headers), *companions(file)):
                if found not in seen:
                    seen.add(found)
                    queue.append(found)

    def find(
        self, name: str, beside: Path, search_path: Sequence[Path], added: dict[Path, None]
    ) -> Path | None:
        for folder in (beside, *search_path, *added):
            if found := self._file_in(folder, name):
                return found
        # A name with no suffix is a standard header's.
        for folder in self._folders_near(beside) if "." in name else ():
            if found := self._file_in(folder, name):
                added[folder] = None
                return found
        return None

    def _file_in(self, folder: Path, name: str) -> Path | None:
        first = name.partition("/")[0]
        return (
            existing_file(folder, name) if first in ("", ".", "..") or first in self._names(folder) else None
        )

    def _names(self, folder: Path) -> frozenset[str]:
        if (key := str(folder)) not in self._entries:
            try:
                self._entries[key] = frozenset(os.listdir(key))  # noqa: PTH208 - several times quicker
            except OSError:
                self._entries[key] = frozenset()
        return self._entries[key]

    def _folders_near(self, folder: Path) -> list[Path]:
        """From the innermost out to the root, each with the parts that it has as an operator."""
        if folder not in self._nearby:
            own = []
            if f"{folder}/".startswith(self._root):
                names = self._names(folder)
                own = [folder, *(folder / part for part in _PARTS if part.partition("/")[0] in names)]
                own += self._folders_near(folder.parent) if folder != folder.parent else []
            self._nearby[folder] = own
        return self._nearby[folder]
