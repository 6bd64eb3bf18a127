"""The CPU emulator as a toolkit."""

import os
import re
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from opsbuild import __version__, progress
from opsbuild.emulator import home as emulator_home
from opsbuild.emulator.environment import home_search_paths, home_variables, with_npu_path
from opsbuild.emulator.selfbuild.compiler import find_compiler
from opsbuild.errors import UsageError
from opsbuild.toolkit.base import (
    COUNTS_FILE,
    EDITOR_HEADERS,
    Core,
    DebugRequest,
    ExampleKind,
    ExampleLink,
    Invocation,
    Mode,
    Product,
    ProfileRequest,
    RunSettings,
    Toolkit,
    Wrapper,
    prepend_paths,
)
from opsbuild.toolkit.gdb import find_gdb, gdb_command
from opsbuild.toolkit.health import Check
from opsbuild.toolkit.soc import SOCS, Soc


class EmulatorToolkit(Toolkit):
    kind = "emu"
    default_mode = "cpu"
    keeps_journal = True
    counts_kernel_lines = True
    has_builtin_operators = False
    drives_upstream_cmake = False

    @cached_property
    def home(self) -> Path:
        return emulator_home.home_folder(find_compiler())

    @property
    def version(self) -> str:
        return __version__

    @property
    def title(self) -> str:
        return "the CPU emulator"

    @property
    def opp(self) -> Path:
        default = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share", "opsbuild")
        data = os.environ.get("OPSBUILD_HOME") or default
        return Path(data).expanduser().absolute() / "opp"

    @cached_property
    def abi(self) -> int:
        header = (emulator_home.SOURCES / "include/host/opsbuild_emu/device.h").read_text(encoding="utf-8")
        return int(re.findall(r"kAbiVersion = (\d+)", header)[0])

    def prepare(self, everything: bool = False) -> None:
        self._ensure((), everything)

    def prepare_builtin_api(self) -> None:
        self._ensure(["opdev"])

    def prepare_to_link(self, kind: ExampleKind) -> None:
        if kind == "graph":
            self._ensure(["graph"])

    def prepare_to_run(self, binaries: Sequence[Path]) -> None:
        self._ensure(emulator_home.components_needed_by(binaries))

    def check_target(self, product: Product, soc: Soc, mode: Mode) -> None:
        if mode != "cpu":
            raise UsageError(
                f"--mode {mode} needs CANN, and the toolkit is the CPU emulator ({self.reason})",
                "Leave --mode out to run on the emulator, or pass --toolkit with CANN's folder.",
            )
        if not soc.emulated:
            emulated = [name for name, known in SOCS.items() if known.emulated]
            raise UsageError(
                f"the emulator does not model {soc.name}",
                f"It models {', '.join(emulated)}. Others need CANN.",
            )

    def environment(self) -> dict[str, str]:
        environment = {**os.environ, **home_variables(self.home, self.opp)}
        for variable, folders in home_search_paths(self.home).items():
            prepend_paths(environment, variable, *folders)
        return environment

    def shell_variables(self) -> Mapping[str, str]:
        from opsbuild.emulator.view import view_variables, write_view

        try:
            return view_variables(write_view(self.home, self.opp))
        except OSError as error:
            progress.warn(
                f"$ASCEND_HOME_PATH will have no opp/: cannot write {error.filename}: {error.strerror}"
            )
            return super().shell_variables()

    def npu_variables(self, environment: Mapping[str, str]) -> Mapping[str, str]:
        return {"PYTHONPATH": with_npu_path(environment.get("PYTHONPATH", ""))}

    def run_environment(self, settings: RunSettings) -> dict[str, str]:
        if settings.devices not in ((), (0,)):
            raise UsageError("the emulator has only device 0", "Leave --device out.")
        environment = self.environment()
        environment["OPSBUILD_EMU_SOC"] = settings.soc.chip
        environment["OPSBUILD_EMU_JOURNAL"] = str(settings.journal)
        if settings.check is not None:
            environment["OPSBUILD_EMU_CHECK"] = str(int(settings.check))
        elif environment.get("OPSBUILD_EMU_CHECK") == "0":
            # Only the flag switches the checker off, so that the report can say so.
            del environment["OPSBUILD_EMU_CHECK"]
        return environment

    def generator(self, product: Product) -> Literal["Ninja"]:
        return "Ninja"

    def cmake_variables(self, product: Product, packable: bool = True) -> Mapping[str, str]:
        if packable or product == "program":
            return {}
        return {"OPSBUILD_KERNELS_ON_DEMAND": "ON", "BUILD_AICPU_FALLBACKS": "OFF"}

    def reproducing_variables(self, root: Path) -> Mapping[str, str]:
        return {"OPSBUILD_RELATIVE_TO": str(root)}

    def launcher_variables(self, launcher: str) -> Mapping[str, str]:
        return {**super().launcher_variables(launcher), "CMAKE_ASC_COMPILER_LAUNCHER": launcher}

    def editor_flags(self, soc: Soc, core: Core, is_operator: bool) -> list[str]:
        from opsbuild.emulator.tools.driver.toolkit import arch_macros, include_folders

        assert soc.arch
        flags = ["-D__CCE__", *arch_macros(soc.arch, core), "-include", "opsbuild_emu/builtins.h"]
        folders = include_folders(self.home)
        if is_operator:
            flags += ["-DASCENDC_TPL_KERNEL", "-include", "opsbuild_emu/operator_kernel.h"]
            folders += [self.home / "include/op_common", self.home / "pkg_inc"]
        else:
            flags += ["-D__NPU_DEVICE__", "-include", str(EDITOR_HEADERS / "emulator_program.h")]
        return [*flags, *(f"-isystem{folder}" for folder in folders)]

    def health(self) -> Iterator[Check]:
        state = "built" if emulator_home.is_emulator_home(self.home) else "builds itself on first use"
        yield Check("emulator", "ok", f"{state}, in {self.home}")
        if not shutil.which("addr2line"):
            yield Check("addr2line", "warning", "not found, so findings name no line", "Install binutils.")
        if not shutil.which("gdb"):
            yield Check("gdb", "warning", "not found, so you cannot use `opsbuild debug`", "Install gdb.")

    def profiler(self, request: ProfileRequest) -> Wrapper:
        counts = str(request.folder / COUNTS_FILE)
        return lambda program: replace(program, env={**program.env, "OPSBUILD_EMU_PROFILE": counts})

    def debugger(self, request: DebugRequest) -> Wrapper:
        find_gdb()
        block = "" if request.block is None else f" --block {request.block}"

        def under_gdb(program: Invocation) -> Invocation:
            setup = [
                f"source {emulator_home.SOURCES / 'gdb/ascendc.py'}",
                *(f'set substitute-path "{copy}" "{own}"' for copy, own in program.source_map.items()),
            ]
            gdb = gdb_command(request, setup, f"ascend break{block}")
            # With one core running at a time, blocks reach a breakpoint in order.
            return Invocation((*gdb, *program.argv), {**program.env, "OPSBUILD_EMU_THREADS": "1"})

        return under_gdb

    def example_link(
        self, kind: ExampleKind, builtin_package: str | None, settings: RunSettings
    ) -> ExampleLink:
        include = self.home / "include"
        if kind == "graph":
            folders = (include / "graph", include / "ge", include, include / "external")
            libraries: tuple[str, ...] = ("graph", "ge_runner", "graph_base", "ge_compiler", "ascendcl")
        else:
            folders = (include, include / "aclnn", include / "aclnnop", include / "external")
            libraries = ("ascendcl", "nnopbase", "opapi", "c_sec")
        # A hand-written API may name built-in operators that the emulator lacks, on paths that do not run.
        return ExampleLink(folders, (self.home / "lib64",), libraries, ("-Wl,--allow-shlib-undefined",))

    @cached_property
    def _built(self) -> set[str]:
        """The components that this command has found current. To look takes a thousand system calls."""
        return set()

    def _ensure(self, components: Collection[str], everything: bool = False) -> None:
        if self._built and self._built.issuperset(components) and not everything:
            return
        with ExitStack() as steps:
            announced = False

            def on_progress(done: int, total: int, label: str) -> None:
                nonlocal announced
                if not announced:
                    steps.enter_context(progress.step("Building the emulator (once for this compiler)"))
                    announced = True
                progress.reporter().advance(done / max(total, 1), label)

            home = emulator_home.ensure_home(components, everything=everything, on_progress=on_progress)
        self._built.update(emulator_home.built_components(home))
