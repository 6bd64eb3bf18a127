"""The toolkit folder that a tool runs from: its compiler, the flags for kernels and the libraries to link."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from opsbuild.emulator.chips import ARCHS
from opsbuild.emulator.tools.driver.commands import CommandFailed, capture, run
from opsbuild.errors import OpsbuildError

Pass = Literal["cube", "vector"]

# With interface/ first, a bare "kernel_tensor.h" brings in at least what CANN's does.
KERNEL_INCLUDES = ("", "interface", "basic_api", "adv_api", "adv_api/matmul")
# The rest of CANN's search path. It follows the host's headers, to which some of these forward.
FURTHER_INCLUDES = (
    *(f"asc/include/{name}" for name in ("utils", "tiling", "c_api", "simt_api", "basic_api/reg_compute")),
    *(f"asc/impl/{name}" for name in ("basic_api", "adv_api", "simt_api", "utils", "basic_api/reg_compute")),
    *("asc", "include/ascendc", "tikcpp", "tikcpp/tikcfw", "tikcpp/tikcfw/impl"),
)
KERNEL_FLAGS = (
    # With DWARF 5, some versions of addr2line name the wrong file.
    *("-gdwarf-4", "-g1", "-fPIC", "-pthread", "-fno-omit-frame-pointer", "-fno-optimize-sibling-calls"),
    *("-fno-strict-aliasing", "-fwrapv", "-ffp-contract=off"),
)
# bisheng is a Clang, and accepts code that GCC refuses by default.
GCC_LENIENCE = ("-fpermissive", "-Wno-narrowing", "-fno-gnu-unique", "-D__builtin_assume(x)=((void)0)")
CLANG_LENIENCE = ("-Wno-c++11-narrowing", "-Wno-non-pod-varargs")
# bisheng links these without being asked.
RUNTIME_LIBRARIES = ("ascendc_runtime", "ascendcl", "register", "unified_dlog", "c_sec")
# Source that means different things on the two kinds of core before it runs.
NAMES_ITS_CORE = re.compile(
    r"(__DAV_\w*|SPLIT_CORE_)(CUBE|VEC)|(constexpr|static_assert)[^;{]{0,200}\bg_coreType"
    r"|<\s*g_coreType|g_coreType\s*(==\s*[\w:]+\s*)?>|\busing\b[^;{]{0,200}\bg_coreType"
)
# And on the host and the device.
NAMES_ITS_SIDE = re.compile(r"__(NPU_ARCH|CCE_(IS_)?AICORE|DAV_\w+|NPU_DEVICE|NPU_HOST)__")


class Toolkit:
    def __init__(self, home: Path | None = None) -> None:
        self.home = home or Path(os.environ["OPSBUILD_EMU_HOME"])
        self._read_record()

    @property
    def compiler(self) -> list[str]:
        return [*self._record["compiler"], *self._record["flags"]]

    @property
    def is_clang(self) -> bool:
        return bool(self._record["clang"])

    def tool(self, name: str) -> str:
        """The program of binutils that belongs to the compiler."""
        return run([*self.compiler, f"-print-prog-name={name}"]).strip()

    def include_flags(self) -> list[str]:
        return [f"-isystem{folder}" for folder in include_folders(self.home) if folder.is_dir()]

    def kernel_flags(self) -> list[str]:
        return [*KERNEL_FLAGS, *(CLANG_LENIENCE if self.is_clang else GCC_LENIENCE)]

    def link_flags(self, files: Iterable[Path], names: Sequence[str] = ()) -> list[str]:
        """What follows `files` and the libraries `names` in a link. Builds the components they need."""
        self.provide(files, names)
        folder = self.home / "lib64"
        libraries = [f"-l{name}" for name in RUNTIME_LIBRARIES]
        return [f"-L{folder}", "-Xlinker", "-rpath", "-Xlinker", str(folder), *libraries, "-pthread", "-ldl"]

    def provide(self, files: Iterable[Path], names: Sequence[str] = ()) -> None:
        """An on-demand component is needed by its link name, or by a symbol in opsbuild::emu::<component>."""
        pending: dict[str, list[str]] = self._record["pending"]
        if not pending:
            return
        asked = set(names) - set(RUNTIME_LIBRARIES)
        needed = {component for component, link_names in pending.items() if asked & set(link_names)}
        if objects := [str(file.absolute()) for file in files]:
            # The link will say what is wrong with a file that nm cannot read.
            with suppress(CommandFailed):
                missing = capture([self.tool("nm"), "--undefined-only", *objects])[0]
                needed.update(name for name in pending if f"8opsbuild3emu{len(name)}{name}" in missing)
        if needed:
            from opsbuild.emulator.selfbuild.compiler import Compiler
            from opsbuild.emulator.selfbuild.update import update_home

            compiler = Compiler(tuple(self._record["compiler"]), tuple(self._record["flags"]))
            update_home(self.home, Path(self._record["sources"]), compiler, needed)
            self._read_record()

    def _read_record(self) -> None:
        try:
            self._record = json.loads((self.home / "opsbuild-emulator.json").read_bytes())
        except (OSError, ValueError) as error:
            raise OpsbuildError(
                f"the emulator in {self.home} is incomplete: {error}", "Run `opsbuild env` to rebuild it."
            ) from None


def include_folders(home: Path) -> list[Path]:
    folders = [*(home / "asc/include" / name for name in KERNEL_INCLUDES), home / "include"]
    return [*folders, *(home / name for name in FURTHER_INCLUDES)]


def arch_macros(arch: int, core: Pass | None = None) -> list[str]:
    """What the device's compiler defines; with `core`, in its pass for that kind of core."""
    generation = ARCHS[arch].generation
    macros = [f"__NPU_ARCH__={arch}", f"__CCE_AICORE__={generation}", f"__DAV_C{generation}__"]
    macros.append("__CCE_IS_AICORE__")
    if core:
        kind = "CUBE" if core == "cube" else "VEC"
        macros += [f"OPSBUILD_{core.upper()}_PASS", f"__DAV_{kind}__", f"__DAV_C{generation}_{kind}__"]
        macros.append(f"SPLIT_CORE_{kind}")
    return [f"-D{macro}" for macro in macros]
