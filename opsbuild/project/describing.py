"""Follows a checkout's CMake from its top, and then each operator's from there, as if it were alone."""

import os
import platform
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from opsbuild.project.cmake.conditions import generated
from opsbuild.project.cmake.interpreter import Interpreter
from opsbuild.project.cmake.state import State
from opsbuild.project.cmake.syntax import Command
from opsbuild.project.cmake.targets import compile_flags, shell_words
from opsbuild.project.cmake_text import Call
from opsbuild.project.config import ApiKind
from opsbuild.project.description import BUILD_FOLDER, TOOLKIT, Description, Library
from opsbuild.project.discovery import HOST_SUFFIXES
from opsbuild.project.flag_paths import split_includes, whole_flags
from opsbuild.toolkit.soc import Soc

_OPERATOR_PARTS = ("op_host", "op_kernel", "op_api", "op_kernel_aicpu")
_NOT_BUILT = ("tests", "examples", "docs", "framework")
# What upstream's build.sh passes for a custom package. An operator outside a checkout expects them too.
_VARIABLES = ("BUILD_OPEN_PROJECT", "ENABLE_CUSTOM", "BUILD_WITH_INSTALLED_DEPENDENCY_CANN_PKG", "UNIX")
# Upstream's repositories name their targets alike.
_LIBRARIES: dict[Library, re.Pattern[str]] = {
    "definitions": re.compile(r"_opdef_aclnn|^op_host_aclnn"),
    "tiling": re.compile(r"tiling(_obj)?$|opmaster$"),
    "inference": re.compile(r"infer_obj$|(^|_)(op|ops|cust_)proto$"),
    "api": re.compile(r"op_?api(_obj)?$"),
}
_SHARED_TARGET = re.compile(r"common\w*_obj$")
_API_KINDS: dict[str, ApiKind] = {"inner": "aclnn_inner", "exc": "aclnn_exclude"}
# These change what code means. Optimisation, warnings, the ABI and hardening are ours to choose.
_HOST_FLAG = re.compile(
    r"-[DU](?!_GLIBCXX_USE_CXX11_ABI|_FORTIFY_SOURCE|__FILE__).+|-I.+|-(include|imacros|isystem|iquote)"
    r"|-f(permissive|wrapv|no-strict-aliasing|no-access-control|(un)?signed-char)|-std=(c|gnu)\+\+2\w"
)
_BESIDE_KERNELS = re.compile(r"(?:^|/)ascendc/([\w.-]+)/?$")


@dataclass(frozen=True)
class _Top:
    state: State
    calls: tuple[Call, ...]
    scopes: Mapping[Path, dict[str, str]]


class Describer:
    def __init__(self, root: Path, is_checkout: bool, variables: Sequence[tuple[str, str]]) -> None:
        self._root = root
        self._is_checkout = is_checkout
        self._variables = {name.partition(":")[0]: value for name, value in variables}
        self._parsed: dict[Path, list[Command]] = {}
        self._tops: dict[tuple[str, bool], _Top] = {}
        self._described: dict[tuple[Path, str], Description] = {}

    def describe(self, folder: Path, socs: Sequence[Soc], experimental: bool) -> Description:
        """Upstream builds for one SoC at a time, so several give the sum of their descriptions."""
        for soc in socs:
            if (folder, soc.name) not in self._described:
                self._described[folder, soc.name] = self._describe(folder, self._top(soc, experimental))
        return _merged([self._described[folder, soc.name] for soc in socs])

    def _top(self, soc: Soc, experimental: bool) -> _Top:
        if (soc.name, experimental) not in self._tops:
            state = self._first_state(soc, experimental)
            interpreter = Interpreter(state, self._is_shared, self._parsed)
            if self._is_checkout:
                interpreter.enter(self._root)
            self._tops[soc.name, experimental] = _Top(state, tuple(interpreter.calls), interpreter.entered)
        return self._tops[soc.name, experimental]

    def _first_state(self, soc: Soc, experimental: bool) -> State:
        cache = {
            **dict.fromkeys(_VARIABLES, "ON"),
            **dict.fromkeys(("CMAKE_SOURCE_DIR", "PROJECT_SOURCE_DIR"), str(self._root)),
            **dict.fromkeys(("CMAKE_SYSTEM_PROCESSOR", "CMAKE_HOST_SYSTEM_PROCESSOR"), platform.machine()),
            **dict.fromkeys(("CMAKE_SYSTEM_NAME", "CMAKE_HOST_SYSTEM_NAME"), "Linux"),
            "CMAKE_BINARY_DIR": BUILD_FOLDER,
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_CXX_COMPILER_ID": "GNU",
            "CMAKE_VERSION": "3.25.0",
            "ASCEND_CANN_PACKAGE_PATH": TOOLKIT,
            "ENABLE_EXPERIMENTAL": "ON" if experimental else "OFF",
            **self._variables,
            "ASCEND_COMPUTE_UNIT": self._name_in_project(soc),
        }
        environment = dict.fromkeys(("ASCEND_HOME_PATH", "ASCEND_TOOLKIT_HOME"), TOOLKIT)
        return State(self._root, {**environment, "ASCEND_OPP_PATH": f"{TOOLKIT}/opp"}, cache)

    def _name_in_project(self, soc: Soc) -> str:
        """A checkout from before a SoC was renamed knows only its older name."""
        if not (soc.older_names and self._is_checkout):
            return soc.name
        text = b"".join((self._root / name).read_bytes() for name in ("CMakeLists.txt", "build.sh"))
        return next((name for name in soc.all_names if name.encode() in text), soc.name)

    def _is_shared(self, folder: Path) -> bool:
        if folder.name in ("tests", "docs") or not folder.is_relative_to(self._root):
            return False
        inside = (each for each in (folder, *folder.parents) if self._root in each.parents)
        return not any(os.path.isdir(f"{each}/{part}") for each in inside for part in _OPERATOR_PARTS)  # noqa: PTH112

    def _describe(self, folder: Path, top: _Top) -> Description:
        state = top.state.branch(
            next((top.scopes[each] for each in folder.parents if each in top.scopes), {})
        )

        def is_own(inner: Path) -> bool:
            return inner.is_relative_to(folder) and inner.name not in _NOT_BUILT

        interpreter = Interpreter(state, is_own, self._parsed)
        # Some checkouts add these subfolders themselves.
        for inner in (folder, folder / "op_host", folder / "op_kernel"):
            interpreter.enter(inner)
        calls = (*top.calls, *interpreter.calls)
        shared = {name: _sources(top.state, name) for name in _targets(top.state)}
        sources: dict[Library, list[Path]] = {}
        api_kinds: dict[Path, ApiKind] = {}
        for name, library in _host_targets(state):
            before = set(shared.get(name, ()))
            own = [file for file in _sources(state, name) if file not in before]
            sources.setdefault(library, []).extend(own)
            if library == "definitions":
                kinds = (kind for mark, kind in _API_KINDS.items() if mark in name.lower())
                api_kinds.update(dict.fromkeys(own, next(kinds, "aclnn")))
        flags = {library: split_includes(_library_flags(interpreter, library)) for library in _LIBRARIES}
        own_files = [file for files in sources.values() for file in files]
        variables = (*interpreter.entered.values(), state.scopes[0], state.cache)
        return Description(
            calls=calls,
            sources=sources,
            api_kinds=api_kinds,
            includes=tuple(dict.fromkeys(each for includes, _ in flags.values() for each in includes)),
            toolkit_first=frozenset(
                library for library, (includes, _) in flags.items() if _is_toolkit_first(includes)
            ),
            options={library: options for library, (_, options) in flags.items()},
            file_options={file: options for file in own_files if (options := _file_flags(state, file))},
            dependencies=tuple(
                name
                for scope in variables
                for name in scope.get(f"{folder.name}_depends", "").split(";")
                if name
            ),
            shared_sources=tuple(
                file
                for name, files in shared.items()
                if _SHARED_TARGET.search(name) or any(each.search(name) for each in _LIBRARIES.values())
                for file in files
                if self._is_shared(file.parent)
            ),
            shared_kernel_folders=dict(_installed_beside_kernels(calls)),
            kernel_copies=dict(_copied_into(folder / "op_kernel", calls)),
            read_paths=tuple(path for path in state.read_paths if path != str(self._root)),
            read_environment=frozenset(state.read_environment),
        )


def _targets(state: State) -> list[str]:
    return [name for kind, name in state.owners if kind == "TARGET"]


def _host_targets(state: State) -> Iterator[tuple[str, Library]]:
    for name in _targets(state):
        if library := next((library for library, names in _LIBRARIES.items() if names.search(name)), None):
            yield name, library


def _sources(state: State, target: str) -> list[Path]:
    properties = state.owners["TARGET", target]
    names = generated(f"{properties.get('SOURCES', '')};{properties.get('INTERFACE_SOURCES', '')}", state)
    files = (Path(os.path.normpath(name)) for name in names if name.endswith(HOST_SUFFIXES))
    return [file for file in dict.fromkeys(files) if file.is_absolute() and file.is_file()]


def _library_flags(interpreter: Interpreter, library: Library) -> tuple[str, ...]:
    state = interpreter.state
    owners = [("DIRECTORY", str(folder)) for folder in interpreter.entered]
    owners += [("TARGET", name) for name, each in _host_targets(state) if each == library]
    words = [
        word
        for scope in interpreter.entered.values()
        for word in shell_words(scope.get("CMAKE_CXX_FLAGS", ""))
    ]
    return _taken([*words, *(flag for owner in owners for flag in compile_flags(state, state.owners[owner]))])


def _is_toolkit_first(includes: Iterable[Path]) -> bool:
    present = (folder for folder in includes if folder.is_relative_to(TOOLKIT) or folder.is_dir())
    return next(present, Path()).is_relative_to(TOOLKIT)


def _file_flags(state: State, file: Path) -> tuple[str, ...]:
    return _taken(compile_flags(state, state.owners.get(("SOURCE", str(file)), {})))


def _taken(words: Iterable[str]) -> tuple[str, ...]:
    flags = (
        flag for flag in whole_flags(words) if _HOST_FLAG.fullmatch(flag[0]) and BUILD_FOLDER not in flag[-1]
    )
    return tuple(word for flag in dict.fromkeys(flags) for word in flag)


def _installed_beside_kernels(calls: Iterable[Call]) -> Iterator[tuple[str, Path]]:
    for call in (call for call in calls if call.name == "install"):
        destination = "".join(call.values("DESTINATION")[:1])
        for source in call.values("DIRECTORY"):
            # As for `cp`, a source with no last slash becomes a subfolder of the destination.
            place = destination if source.endswith("/") else f"{destination.rstrip('/')}/{Path(source).name}"
            if (name := _BESIDE_KERNELS.search(place)) and (call.folder / source).is_dir():
                yield name[1], Path(os.path.normpath(call.folder / source))


def _copied_into(kernels: Path, calls: Iterable[Call]) -> Iterator[tuple[Path, Path]]:
    pairs: list[tuple[Path, str, str]] = []
    for call in calls:
        if call.name == "file" and (destination := "".join(call.values("DESTINATION"))):
            for source in (*call.values("COPY"), *call.values("INSTALL")):
                inner = "" if source.endswith("/") else Path(source).name
                pairs.append((call.folder, source, f"{destination}/{inner}"))
    for base, source, destination in pairs:
        place, original = Path(os.path.normpath(destination)), Path(os.path.normpath(base / source))
        if place.is_relative_to(kernels) and original.exists():
            yield place.relative_to(kernels), original


def _merged(descriptions: Sequence[Description]) -> Description:
    if len(descriptions) == 1:
        return descriptions[0]
    return Description(
        calls=tuple(dict.fromkeys(call for each in descriptions for call in each.calls)),
        sources={
            library: list(
                dict.fromkeys(file for each in descriptions for file in each.sources.get(library, ()))
            )
            for library in _LIBRARIES
        },
        api_kinds={file: kind for each in descriptions for file, kind in each.api_kinds.items()},
        includes=tuple(dict.fromkeys(folder for each in descriptions for folder in each.includes)),
        toolkit_first=frozenset().union(*(each.toolkit_first for each in descriptions)),
        options={
            library: _taken(word for each in descriptions for word in each.options[library])
            for library in _LIBRARIES
        },
        file_options={file: flags for each in descriptions for file, flags in each.file_options.items()},
        dependencies=tuple(name for each in descriptions for name in each.dependencies),
        shared_sources=tuple(dict.fromkeys(file for each in descriptions for file in each.shared_sources)),
        shared_kernel_folders={
            name: f for each in descriptions for name, f in each.shared_kernel_folders.items()
        },
        kernel_copies={place: file for each in descriptions for place, file in each.kernel_copies.items()},
        read_paths=tuple(dict.fromkeys(path for each in descriptions for path in each.read_paths)),
        read_environment=frozenset().union(*(each.read_environment for each in descriptions)),
    )
