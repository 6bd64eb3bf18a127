"""CMake's commands for targets and properties, and what a target's compiler gets from them."""

import shlex
from collections.abc import Callable, Iterator
from functools import partial

from opsbuild.project.cmake.conditions import generated
from opsbuild.project.cmake.state import Properties, State
from opsbuild.project.cmake.values import by_keyword

_REACHES = {"PRIVATE": ("",), "PUBLIC": ("", "INTERFACE_"), "INTERFACE": ("INTERFACE_",)}
_PLACES = ("BEFORE", "AFTER", "SYSTEM")
_KINDS = ("STATIC", "SHARED", "MODULE", "OBJECT", "INTERFACE", "IMPORTED", "GLOBAL", "EXCLUDE_FROM_ALL")
_PATH_PROPERTIES = ("SOURCES", "INCLUDE_DIRECTORIES", "PRECOMPILE_HEADERS")


def _add_target(state: State, words: list[str]) -> None:
    target = ("TARGET", words[0])
    state.owners.setdefault(target, {})["TYPE"] = "TARGET"
    if words[1:2] == ["ALIAS"]:
        state.append(target, "INTERFACE_LINK_LIBRARIES", words[2:])
    elif sources := [word for word in words[1:] if word not in _KINDS]:
        state.append(target, "SOURCES", _with_paths(state, "SOURCES", sources))


def _with_paths(state: State, name: str, values: list[str]) -> list[str]:
    if name not in _PATH_PROPERTIES:
        return values
    # The list may have been cut at a `;` inside a generator expression.
    found, depth = [], 0
    for value in filter(None, ";".join(values).split(";")):
        found.append(value if depth or value.startswith(("$<", "<")) else state.absolute(value))
        depth += value.count("$<") - value.count(">") * bool(depth or "$<" in value)
    return found


def _add_to_target(name: str, state: State, words: list[str]) -> None:
    target = ("TARGET", words[0])
    for reach, values in by_keyword(
        (word for word in words[1:] if word not in _PLACES), (*_REACHES,)
    ).items():
        for prefix in _REACHES[reach or "PUBLIC"] if values else ():
            state.append(target, prefix + name, _with_paths(state, name, values))


def _add_to_folder(name: str, state: State, words: list[str]) -> None:
    values = _with_paths(state, name, [word for word in words if word not in _PLACES])
    state.append(("DIRECTORY", state["CMAKE_CURRENT_SOURCE_DIR"]), name, values)


def _owners(state: State, kind: str, names: list[str]) -> list[tuple[str, str]]:
    if kind in ("SOURCE", "DIRECTORY"):
        return [(kind, state.absolute(name)) for name in names or ["."]]
    return [(kind, name) for name in names or [""]]


def _set_properties(kind: str, state: State, words: list[str]) -> None:
    place = words.index("PROPERTIES")
    names = by_keyword(words[:place], ("DIRECTORY", "TARGET_DIRECTORY"))[""]
    for owner in _owners(state, kind, names):
        state.owners.setdefault(owner, {}).update(
            zip(words[place + 1 :: 2], words[place + 2 :: 2], strict=False)
        )


def _set_property(state: State, words: list[str]) -> None:
    place = words.index("PROPERTY")
    parts = by_keyword(words[1:place], ("DIRECTORY", "TARGET_DIRECTORY", "APPEND", "APPEND_STRING"))
    name, values = words[place + 1], words[place + 2 :]
    for owner in _owners(state, words[0], parts[""]):
        properties = state.owners.setdefault(owner, {})
        if "APPEND" in parts:
            state.append(owner, name, values)
        else:
            properties[name] = (properties.get(name, "") if "APPEND_STRING" in parts else "") + ";".join(
                values
            )


def _get_property(state: State, words: list[str]) -> None:
    place = words.index("PROPERTY")
    value = state.owners.get(_owners(state, words[1], words[2:place])[0], {}).get(words[place + 1])
    state[words[0]] = str(int(value is not None)) if words[place + 2 :] else value or ""


def _get_target_property(state: State, words: list[str]) -> None:
    state[words[0]] = state.owners.get(("TARGET", words[1]), {}).get(words[2]) or f"{words[0]}-NOTFOUND"


COMMANDS: dict[str, Callable[[State, list[str]], None]] = {
    "add_library": _add_target,
    "add_executable": _add_target,
    "add_custom_target": lambda state, words: _add_target(state, words[:1]),
    "target_sources": partial(_add_to_target, "SOURCES"),
    "target_include_directories": partial(_add_to_target, "INCLUDE_DIRECTORIES"),
    "target_compile_definitions": partial(_add_to_target, "COMPILE_DEFINITIONS"),
    "target_compile_options": partial(_add_to_target, "COMPILE_OPTIONS"),
    "target_precompile_headers": partial(_add_to_target, "PRECOMPILE_HEADERS"),
    "target_link_libraries": partial(_add_to_target, "LINK_LIBRARIES"),
    "include_directories": partial(_add_to_folder, "INCLUDE_DIRECTORIES"),
    "add_compile_definitions": partial(_add_to_folder, "COMPILE_DEFINITIONS"),
    "add_definitions": partial(_add_to_folder, "COMPILE_FLAGS"),
    "add_compile_options": partial(_add_to_folder, "COMPILE_OPTIONS"),
    "link_libraries": partial(_add_to_folder, "LINK_LIBRARIES"),
    "set_target_properties": partial(_set_properties, "TARGET"),
    "set_source_files_properties": partial(_set_properties, "SOURCE"),
    "set_property": _set_property,
    "get_property": _get_property,
    "get_target_property": _get_target_property,
}


def compile_flags(state: State, properties: Properties) -> Iterator[str]:
    """From the properties of a target, a folder or a source, and from the targets that it links."""
    queue = [(properties, "")]
    seen: set[str] = set()
    for owner, prefix in queue:
        yield from _own_flags(state, owner, prefix)
        for name in generated(owner.get(f"{prefix}LINK_LIBRARIES", ""), state):
            if name not in seen:
                seen.add(name)
                queue.append((state.owners.get(("TARGET", name), {}), "INTERFACE_"))


def _own_flags(state: State, owner: Properties, prefix: str) -> Iterator[str]:
    def values(name: str) -> list[str]:
        return generated(owner.get(prefix + name, ""), state)

    yield from (f"-I{folder}" for folder in values("INCLUDE_DIRECTORIES"))
    yield from (f"-D{macro.removeprefix('-D')}" for macro in values("COMPILE_DEFINITIONS"))
    for header in values("PRECOMPILE_HEADERS"):
        yield from ("-include", header.strip('<">'))
    for option in values("COMPILE_OPTIONS"):
        yield from shell_words(option[6:]) if option.startswith("SHELL:") else [option]
    for flags in values("COMPILE_FLAGS"):
        yield from [flags] if flags.startswith("-D") and " " not in flags else shell_words(flags)


def shell_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return text.split()
