"""Compiles and links host code without CMake. An object is made once for all the operators that need it."""

import re
import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import cached_property
from pathlib import Path

from opsbuild import process
from opsbuild.builder.failure import BuildError
from opsbuild.builder.files import write_if_changed
from opsbuild.builder.tools import build_environment, coverage_variables, find_launcher
from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.freshness.compiles import parse_depfile
from opsbuild.freshness.stamps import digest_of
from opsbuild.freshness.step import Result, remembered
from opsbuild.workspace import Workspace, locked

ASAN_FLAGS = ("-fsanitize=address", "-fno-omit-frame-pointer", "-g1")
# The toolkit's headers include these anyway. They are most of the text of an operator's file.
STANDARD_HEADERS = (
    *("algorithm", "cmath", "cstring", "functional", "iostream", "map", "memory", "mutex"),
    *("set", "sstream", "string", "unordered_map", "unordered_set", "vector"),
)


class Compiler:
    """One for a command and a SoC, shared by its threads. Its methods raise BuildError."""

    def __init__(self, workspace: Workspace, asan: bool = False, name: str = "unit") -> None:
        self.workspace = workspace
        self.folder = workspace.folder / (f"{name}-asan" if asan else name)
        self.environment = build_environment(workspace)
        # It would make __FILE__, by which a failed assertion is named, relative to each object's folder.
        self.environment.pop("CCACHE_BASEDIR", None)
        compiler = find_compiler()
        debug = ["-g"] if workspace.options.build_type in ("Debug", "RelWithDebInfo") else []
        self.command = (*compiler.command, *compiler.flags, *(ASAN_FLAGS if asan else ()), *debug)
        """The host's compiler."""
        self._launcher = find_launcher(workspace)
        self._slots = threading.Semaphore(workspace.options.jobs)
        self._failures: dict[Path, BuildError] = {}
        self._headers: dict[Path, list[str]] = {}
        self._current: set[Path] = set()

    def objects(
        self,
        sources: Iterable[Path],
        flags: Sequence[str],
        *,
        command: Sequence[str] = (),
        counted: bool = False,
    ) -> list[Path]:
        """Each source's object. Flags that name no operator let all operators share it.

        `command` is a compiler other than the host's. With --cov, `counted` code counts its statements.
        """
        with ThreadPoolExecutor(self.workspace.options.jobs) as pool:
            made = [
                pool.submit(copy_context().run, self._object, source, flags, command, counted)
                for source in dict.fromkeys(sources)
            ]
            return [each.result() for each in made]

    def standard_headers(self, flags: Sequence[str] = (), more: Sequence[str] = ()) -> list[str]:
        """The flags that halve the time for host code. A launcher would cache nothing that has them."""
        if self._launcher or not self._is_gcc:
            return []
        return self.precompiled([*STANDARD_HEADERS, *more], ["-std=c++17", *flags])

    def precompiled(self, headers: Sequence[str], flags: Sequence[str]) -> list[str]:
        """The flags that include these first. GCC parses them once, unless other flags clash."""
        folder = self.folder / "headers" / digest_of(ascii([headers, flags]).encode())[:16]
        header, output, depfile = (folder / name for name in ("first.h", "first.h.gch", "inputs.d"))
        command = [*self.command, "-fPIC", *flags, "-x", "c++-header", str(header)]
        command += ["-MD", "-MF", str(depfile), "-o", str(output)]

        def make() -> Result:
            self._run(command, folder, [output])
            return {"inputs": parse_depfile(depfile.read_bytes(), str(folder))[1]}

        with locked(folder):
            if folder not in self._headers:
                write_if_changed(header, "".join(f'#include "{name}"\n' for name in headers))
                including = ["-include", str(header)]
                if self._is_gcc:
                    # A depfile leaves out what was precompiled, so the command stands for that.
                    key = remembered(folder / "step.json", command, make, [output])["key"]
                    including.append(f"-DOPSBUILD_FIRST_HEADERS={key}")
                self._headers[folder] = including
        return self._headers[folder]

    @cached_property
    def _is_gcc(self) -> bool:
        """Clang refuses a precompiled header that does not suit, where GCC passes it over."""
        return "clang" not in process.run([*self.command, "--version"]).stdout

    def link(self, output: Path, inputs: Sequence[Path], flags: Sequence[str] = ()) -> Path:
        """A program, or with -shared a library. `flags` may name the toolkit's libraries with -l."""
        libraries = self.workspace.toolkit.home / "lib64"
        command = [*self.command, "-o", str(output), *map(str, inputs), *flags, "-pthread", "-ldl"]
        command += [f"-L{libraries}", "-Xlinker", "-rpath", "-Xlinker", str(libraries)]
        self.step(output.with_name(f"{output.name}.link"), command, inputs, [output])
        return output

    def archive(self, output: Path, objects: Sequence[Path]) -> Path:
        """Gives a program only what that one lacks."""
        self.step(output.with_name(f"{output.name}.ar"), ["ar", "rcs", output, *objects], objects, [output])
        return output

    def step(
        self, folder: Path, command: process.Argv, inputs: Sequence[Path], outputs: Sequence[Path]
    ) -> None:
        """Runs a command in `folder`, which is its own, unless it has already run on these inputs."""

        def make() -> Result:
            self._run(command, folder, outputs)
            return {"inputs": list(map(str, inputs))}

        with locked(folder):
            remembered(folder / "step.json", list(map(str, command)), make, outputs)

    def _object(self, source: Path, flags: Sequence[str], compiler: Sequence[str], counted: bool) -> Path:
        command = [*(compiler or self.command), "-fPIC", *flags, "-c", str(source)]
        launcher = [self._launcher] if self._launcher else []
        if counted and self.workspace.options.coverage:
            launcher = coverage_variables(self.workspace, self._launcher)[
                "CMAKE_CXX_COMPILER_LAUNCHER"
            ].split(";")
        name = re.sub(r"\W", "_", source.stem)[:80]
        key = digest_of(ascii([command, counted and self.workspace.options.coverage]).encode())[:16]
        folder = self.folder / "objects" / f"{name}-{key}"
        output, depfile = folder / f"{name}.o", folder / "inputs.d"
        command += ["-MD", "-MF", str(depfile), "-o", str(output)]

        def make() -> Result:
            self._run([*launcher, *command], folder, [output])
            return {"inputs": parse_depfile(depfile.read_bytes(), str(folder))[1]}

        with locked(folder):
            if folder in self._failures:
                raise self._failures[folder]
            if folder not in self._current:
                remembered(folder / "step.json", command, make, [output])
                self._current.add(folder)
        return output

    def _run(self, command: process.Argv, folder: Path, outputs: Sequence[Path]) -> None:
        for old in outputs:
            old.unlink(missing_ok=True)
        self.run(command, folder, outputs[0].name)

    def run(self, command: process.Argv, folder: Path, subject: str) -> str:
        """What a tool printed, which keeps track of its own inputs."""
        log = folder / "build.log"
        log.unlink(missing_ok=True)
        with self._slots:
            result = process.run(command, cwd=folder, env=self.environment, merge=True, log=log)
        if not result.ok:
            self._failures[folder] = BuildError(subject, result.stdout or f"it {result.ending}", log)
            raise self._failures[folder]
        return result.stdout
