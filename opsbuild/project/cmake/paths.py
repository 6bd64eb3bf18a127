"""CMake's commands that read folders and files, and take paths apart."""

import os
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from opsbuild.project.cmake.state import LONGEST_VALUE, State, pattern_of
from opsbuild.project.cmake.values import by_keyword
from opsbuild.project.discovery import HOST_SUFFIXES, read_source


def file(state: State, words: list[str]) -> None:
    match words:
        case ["GLOB" | "GLOB_RECURSE" as action, name, *rest]:
            state[name] = ";".join(_globbed(state, rest, is_recursive=action != "GLOB"))
        case ["READ", path, name, *_]:
            state[name] = _text(state, path)
        case ["STRINGS", path, name, *rest]:
            pattern = pattern_of(rest[rest.index("REGEX") + 1] if "REGEX" in rest else "")
            lines = filter(pattern.search, filter(None, _text(state, path).splitlines()))
            state[name] = ";".join(line.replace(";", "\\;") for line in lines)
        case ["RELATIVE_PATH", name, start, path]:
            state[name] = "" if (relative := os.path.relpath(path, start)) == "." else relative
        case ["REAL_PATH", path, name, *base]:
            state[name] = os.path.realpath(state.absolute(path, "".join(base[1:2])))
        case ["TO_CMAKE_PATH" | "TO_NATIVE_PATH", path, name]:
            state[name] = path


def _text(state: State, name: str) -> str:
    path = Path(state.absolute(name))
    if not path.is_file() or path.stat().st_size > LONGEST_VALUE:
        return ""
    state.read_paths[str(path)] = None
    return read_source(path)


def _globbed(state: State, words: list[str], is_recursive: bool) -> list[str]:
    found: list[str] = []
    relative, lists_folders = "", not is_recursive
    remaining = iter(words)
    for word in remaining:
        if word == "RELATIVE":
            relative = next(remaining, "")
        elif word == "LIST_DIRECTORIES":
            lists_folders = next(remaining, "").lower() in ("true", "on", "1")
        elif word not in ("CONFIGURE_DEPENDS", "FOLLOW_SYMLINKS"):
            found += _matches(state, state.absolute(word), is_recursive)
    kept = sorted({path for path in found if lists_folders or not Path(path).is_dir()})
    return [os.path.relpath(path, relative) for path in kept] if relative else kept


def _matches(state: State, pattern: str, is_recursive: bool) -> list[str]:
    """Only the project is searched, as a variable that is empty here may leave a pattern such as `/*`."""
    if not pattern.startswith(f"{state.root}/"):
        return []
    *parts, last = pattern.removeprefix(f"{state.root}/").split("/")
    folders = [str(state.root)]
    for part in parts:
        folders = [path for folder in folders for path in _children(state, folder, part)]
    if is_recursive:
        for folder in folders:
            inner = map(Path, _children(state, folder, "*"))
            folders += [str(path) for path in inner if path.is_dir() and not path.is_symlink()]
    return [path for folder in folders for path in _children(state, folder, last) if os.path.lexists(path)]


def _children(state: State, folder: str, pattern: str) -> Iterator[str]:
    """Without hidden files, which editors leave beside sources."""
    if not any(mark in pattern for mark in "*?["):
        yield f"{folder}/{pattern}"
        return
    with suppress(FileNotFoundError, NotADirectoryError):
        names = os.listdir(folder)  # noqa: PTH208 - several times quicker
        state.read_paths[folder] = None
        yield from (f"{folder}/{name}" for name in names if name[0] != "." and fnmatchcase(name, pattern))


def aux_source_directory(state: State, words: list[str]) -> None:
    names = sorted(Path(path).name for path in _matches(state, state.absolute(f"{words[0]}/*"), False))
    found = [f"{words[0]}/{name}" for name in names if name.endswith(HOST_SUFFIXES)]
    state[words[1]] = ";".join([*state.list_of(words[1]), *found])


def get_filename_component(state: State, words: list[str]) -> None:
    name, path, part, *rest = words
    if part in ("ABSOLUTE", "REALPATH"):
        absolute = state.absolute(path, "".join(by_keyword(rest, ("BASE_DIR", "CACHE")).get("BASE_DIR", ())))
        state[name] = absolute if part == "ABSOLUTE" else os.path.realpath(absolute)
    else:
        state[name] = _part(path.rstrip("/") if part in ("DIRECTORY", "PATH") else path, part)


def _part(path: str, part: str) -> str:
    folder, slash, name = path.rpartition("/")
    first, last = (place if place >= 0 else len(name) for place in (name.find("."), name.rfind(".")))
    return {
        **dict.fromkeys(("DIRECTORY", "PATH", "PARENT_PATH"), folder or slash),
        **dict.fromkeys(("NAME", "FILENAME"), name),
        **dict.fromkeys(("NAME_WE", "STEM"), name[:first]),
        **dict.fromkeys(("EXT", "EXTENSION"), name[first:]),
        "NAME_WLE": name[:last],
        "LAST_EXT": name[last:],
    }[part]


def cmake_path(state: State, words: list[str]) -> None:
    parts = by_keyword(words, ("OUTPUT_VARIABLE", "BASE_DIRECTORY", "NORMALIZE"))
    action, name, *rest = parts[""]
    output, base = parts.get("OUTPUT_VARIABLE", [name])[0], "".join(parts.get("BASE_DIRECTORY", ()))
    match action:
        case "GET":
            last_only = {"STEM": "NAME_WLE", "EXTENSION": "LAST_EXT"}
            state[rest[-1]] = _part(state[name], last_only[rest[0]] if "LAST_ONLY" in rest else rest[0])
        case "SET":
            state[name] = os.path.normpath(words[-1]) if "NORMALIZE" in parts else words[-1]
        case "APPEND":
            state[output] = str(PurePosixPath(state[name], *rest))
        case "NORMAL_PATH":
            state[output] = os.path.normpath(state[name])
        case "ABSOLUTE_PATH":
            state[output] = state.absolute(state[name], base)
        case "RELATIVE_PATH":
            state[output] = os.path.relpath(state[name], state.absolute(base))


COMMANDS = {
    command.__name__: command for command in (file, aux_source_directory, get_filename_component, cmake_path)
}
