"""Compiling and linking through a store keyed by content, which all toolkit folders in a cache share."""

import hashlib
import os
import shutil
import subprocess
import tempfile
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from opsbuild import guard
from opsbuild.emulator.selfbuild.compiler import INSTALL_HINT, STRICT_FLAGS, Compiler, is_strict
from opsbuild.emulator.selfbuild.components import Component
from opsbuild.errors import OpsbuildError

# Paths are relative to the sources, so that a compiler cache serves every installation.
COMPILE_FLAGS = (
    *("-std=c++17", "-fPIC", "-pthread", "-fvisibility-inlines-hidden"),
    *("-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"),
    *("-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off"),
    *("-Iinclude/host", "-Iinclude/kernel", "-Iinclude/pkg_inc", "-Isrc"),
)
# What most units include. Parsing them is a third of a unit's compile.
STANDARD_HEADERS = (
    "algorithm array atomic functional map memory mutex optional set string unordered_map vector"
)
PROBE = """#include <optional>
inline std::optional<int> status = 0;
int main() { if constexpr (true) return *status; }
"""


class ObjectStore:
    def __init__(self, folder: Path, sources: Path, compiler: Compiler) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder
        self._sources = sources
        self._compiler = compiler
        self._content_key = cache(self._read_content_key)
        self._identity = self._run(["--version"], self._unusable(), INSTALL_HINT)
        self._identity += self._run(["-dumpmachine"], self._unusable(), INSTALL_HINT)
        self._check_compiler()

    @property
    def is_clang(self) -> bool:
        return "clang" in self._identity

    @property
    def processor(self) -> str:
        """The processor that the compiler builds for, such as aarch64."""
        return self._identity.split()[-1].partition("-")[0]

    def find_object(self, component: Component, unit: str) -> Path | None:
        try:
            inputs = self._inputs_file(component, unit).read_text().split()
            found = self._object_file(component, unit, inputs)
            os.utime(self._inputs_file(component, unit))
        except (OSError, ValueError):
            return None
        return found if _is_whole(found) else None

    def precompile(self, component: Component, scratch: Path) -> list[str]:
        """The flags that bring in the standard headers, parsed, for all components that are built alike."""
        header = scratch / f"{_key(*component.flags)}.h"
        header.write_text("".join(f"#include <{name}>\n" for name in STANDARD_HEADERS.split()))
        self._run(
            [*self._flags(component), "-x", "c++-header", str(header), "-o", f"{header}.gch"],
            self._unusable(),
        )
        return ["-include", str(header)]

    def compile(self, component: Component, unit: str, precompiled: Sequence[str] = ()) -> Path:
        self._content_key(unit)  # Read now, so that an edit during the compile is seen next time.
        # A unit that chooses its own ABI must do so before any standard header.
        if b"#define _GLIBCXX" in (self._sources / unit).read_bytes():
            precompiled = ()
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            output, depfile = Path(scratch, "unit.o"), Path(scratch, "unit.d")
            arguments = [*self._flags(component), *precompiled, "-MMD", "-MT", "unit", "-MF", str(depfile)]
            self._run([*arguments, "-c", unit, "-o", str(output)], f"the emulator's {unit} does not compile")
            listed = depfile.read_text().replace("\\\n", " ").split()[1:]
            inputs = [name for name in listed if name[0] != "/" and (self._sources / name).is_file()]
            depfile.write_text("\n".join(inputs))
            depfile.replace(self._inputs_file(component, unit))
            return _store(output, self._object_file(component, unit, inputs))

    def link(self, component: Component, objects: Sequence[Path], libraries: Sequence[Path]) -> Path:
        """The linked component, in the store. `libraries` are those that it needs."""
        to_libraries = os.path.relpath("lib64", Path(component.file).parent)
        flags = [*self._compiler.flags, "-pthread", f"-Wl,-rpath,$ORIGIN/{to_libraries}"]
        if not component.program:
            # Calls within a library then go straight there, and never to a kernel's unoptimised copy.
            flags += ["-shared", f"-Wl,-soname,{Path(component.file).name}", "-Wl,-Bsymbolic-functions"]
        # Clang leaves a sanitizer's runtime to the executable.
        if is_strict() and not any(flag.startswith("-fsanitize") for flag in flags):
            flags.append("-Wl,-z,defs")
        linked = self.folder / _key(self._identity, *flags, *(f.name for f in (*objects, *libraries)))
        if _is_whole(linked):
            return linked
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            output = Path(scratch, "linked")
            files = [str(file) for file in (*objects, *libraries)]
            failure = f"the emulator's {component.name} does not link"
            self._run([*flags, "-Wl,--no-as-needed", *files, "-ldl", "-o", str(output)], failure)
            return _store(output, linked)

    def _check_compiler(self) -> None:
        passed = self.folder / _key(self._identity, *self._compiler.flags, PROBE)
        if passed.exists():
            return
        with tempfile.TemporaryDirectory(dir=self.folder) as scratch:
            source = Path(scratch, "probe.cpp")
            source.write_text(PROBE)
            arguments = ["-std=c++17", *self._compiler.flags, str(source), "-o", f"{scratch}/probe"]
            self._run(arguments, self._unusable(), INSTALL_HINT)
        passed.touch()

    def _unusable(self) -> str:
        return f"'{' '.join((*self._compiler.command, *self._compiler.flags))}' cannot build a C++17 program"

    def _flags(self, component: Component) -> list[str]:
        warnings = STRICT_FLAGS if is_strict() else ("-w",)
        return [*COMPILE_FLAGS, *component.flags, *warnings, *self._compiler.flags]

    def _inputs_file(self, component: Component, unit: str) -> Path:
        key = _key(self._identity, *self._flags(component), unit, self._content_key(unit))
        return self.folder / f"{key}.inputs"

    def _object_file(self, component: Component, unit: str, inputs: Sequence[str]) -> Path:
        key = _key(self._inputs_file(component, unit).name, *inputs, *map(self._content_key, inputs))
        return self.folder / f"{key}.o"

    def _read_content_key(self, name: str) -> str:
        return hashlib.sha256((self._sources / name).read_bytes()).hexdigest()

    def _run(self, arguments: Sequence[str], failure: str, hint: str = "") -> str:
        hint = hint or "Try another compiler through CXX; if that fails too, report this output as a bug."
        try:
            result = subprocess.run(
                [*self._compiler.command, *arguments],
                cwd=self._sources,
                env=guard.environment(None),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                encoding="utf-8",
                errors="replace",
            )
        except OSError as error:
            raise OpsbuildError(f"{failure}: {error.strerror}", hint) from None
        if result.returncode != 0:
            raise OpsbuildError("\n".join([failure, *result.stdout.splitlines()[:40]]), hint)
        return result.stdout


def _store(output: Path, place: Path) -> Path:
    place.with_suffix(".sum").write_bytes(_checksum(output))
    return output.replace(place)


def _is_whole(stored: Path) -> bool:
    """It is there, as it was stored. It then counts as used."""
    checksum = stored.with_suffix(".sum")
    try:
        for file in (stored, checksum):
            os.utime(file)
        return checksum.read_bytes() == _checksum(stored)
    except OSError:
        return False


def _checksum(file: Path) -> bytes:
    return hashlib.sha256(file.read_bytes()).digest()


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path, ignore_errors=True)
    else:
        path.unlink(missing_ok=True)


def _key(*parts: str) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:32]
