"""The compiler flags that name folders and files."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

_FOLDER_FLAGS = ("-I", "-isystem", "-iquote")
_FILE_FLAGS = ("-include", "-imacros")


def whole_flags(words: Iterable[str]) -> Iterator[tuple[str, ...]]:
    """Each flag with its value. That is a second word, but for `-I`, `-D` and `-U`, which it is joined to."""
    remaining = iter(words)
    for word in remaining:
        joined = next(
            (flag for flag in (*_FOLDER_FLAGS[1:], *_FILE_FLAGS) if word.startswith(f"{flag}/")), None
        )
        if joined:
            yield joined, word.removeprefix(joined)
        elif word in ("-I", "-D", "-U"):
            yield (word + next(remaining, ""),)
        elif word in (*_FOLDER_FLAGS, *_FILE_FLAGS, "-mllvm") and (value := next(remaining, "")):
            yield word, value
        else:
            yield (word,)


def _folder_of(flag: tuple[str, ...]) -> str:
    return flag[0][2:] if flag[0].startswith("-I") else flag[-1] if flag[0] in _FOLDER_FLAGS else ""


def split_includes(words: Iterable[str]) -> tuple[tuple[Path, ...], tuple[str, ...]]:
    """The include folders that are named by their whole path, and the other flags."""
    flags = list(whole_flags(words))
    folders = (Path(os.path.normpath(folder)) for folder in map(_folder_of, flags) if folder.startswith("/"))
    others = (word for flag in flags if not _folder_of(flag).startswith("/") for word in flag)
    return tuple(dict.fromkeys(folders)), tuple(others)


def from_folder(words: Iterable[str], base: Path) -> tuple[str, ...]:
    """With the paths that lead somewhere from `base` made whole, as a compiler runs in another folder."""
    result: list[str] = []
    for flag in whole_flags(words):
        path = flag[-1] if len(flag) > 1 and flag[0] in _FILE_FLAGS else _folder_of(flag)
        if path and os.path.exists(base / path):  # noqa: PTH110 - it never raises
            flag = (*flag[:-1], flag[-1].removesuffix(path) + os.path.normpath(base / path))
        result += flag
    return tuple(result)
