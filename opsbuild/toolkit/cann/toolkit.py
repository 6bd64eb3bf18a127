"""Huawei's CANN toolkit, 8.5 and later."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

from opsbuild.emulator import chips
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.toolkit.base import (
    EDITOR_HEADERS,
    MODES,
    Core,
    DebugRequest,
    ExampleKind,
    ExampleLink,
    Mode,
    OperatorBuild,
    Product,
    ProfileRequest,
    RunSettings,
    Toolkit,
    Wrapper,
    prepend_paths,
)
from opsbuild.toolkit.cann import incremental, kernel_options, tools
from opsbuild.toolkit.cann.environment import load_environment, visible_devices
from opsbuild.toolkit.cann.installation import CannInstall
from opsbuild.toolkit.health import Check
from opsbuild.toolkit.soc import Soc

# What ACL loads by name, and the simulator's library that must answer to it.
_SIMULATED_LIBRARIES = {"libruntime.so": "libruntime_camodel.so", "libascend_hal.so": "libnpu_drv_camodel.so"}
_EDITOR_INCLUDES = (
    *("asc", "asc/include"),
    *(f"asc/include/{name}" for name in ("adv_api/matmul", "aicpu_api", "basic_api", "c_api", "interface")),
    *(f"asc/include/{name}" for name in ("simt_api", "tiling", "utils", "utils/debug", "adv_api")),
    *(f"asc/impl/{name}" for name in ("", "adv_api", "basic_api", "c_api", "simt_api", "utils")),
    *("include", "tools/cpudebug/lib/include", "include/ascendc/highlevel_api", "include/ascendc/host_api"),
    # Where releases before 9.0 keep them.
    *("tools/tikicpulib/lib/include", "compiler/tikcpp/tikcfw", "compiler/tikcpp/tikcfw/impl"),
    "compiler/tikcpp/tikcfw/interface",
)


class CannToolkit(Toolkit):
    kind = "cann"
    default_mode = "npu"
    has_device_compiler = True

    def __init__(self, home: Path, reason: str, python: str | None = None) -> None:
        super().__init__(reason, python)
        self.install = CannInstall.open(home, reason)

    @property
    def home(self) -> Path:
        return self.install.home

    @property
    def version(self) -> str:
        return self.install.version

    @property
    def title(self) -> str:
        return f"CANN {self.version} in {self.home}"

    @property
    def identity(self) -> str:
        # `cann` and `latest` are links, which an upgrade moves.
        return f"cann {self.version} {self.home} {self.home.resolve()}"

    @property
    def opp(self) -> Path:
        return Path(self._environment["ASCEND_OPP_PATH"])

    def check_target(self, product: Product, soc: Soc, mode: Mode) -> None:
        if product == "operators":
            self._check_operator_target(soc, mode)
        else:
            self._check_program_target(soc, mode)
        if mode == "sim":
            self._simulator(soc)

    def _check_operator_target(self, soc: Soc, mode: Mode) -> None:
        if mode == "cpu":
            raise UsageError(
                "CANN cannot run a registered operator in --mode cpu",
                "Pass --toolkit emu to run it on the CPU, or --mode sim for CANN's simulator.",
            )
        known = self.install.soc_names
        if known and not known.intersection(soc.all_names):
            raise UsageError(
                f"CANN {self.version} cannot build operators for {soc.name}",
                "Choose another --soc, or upgrade CANN.",
            )

    def _check_program_target(self, soc: Soc, mode: Mode) -> None:
        if soc.npu_arch is None:
            raise UsageError(
                f"no --npu-arch is known for {soc.name}, so programs cannot be built for it",
                "Choose another --soc.",
            )
        if mode not in self.install.program_modes:
            raise UsageError(
                f"CANN {self.version} has no --mode {mode} for programs: it would build for the NPU instead",
                "Upgrade to CANN 9.0.0 or later, or pass --toolkit emu to run on the CPU.",
            )
        if mode != "npu" and not (soc.arch_facts and soc.arch_facts.has_debug_modes):
            archs = ", ".join(arch.name for arch in chips.ARCHS.values() if arch.has_debug_modes)
            raise UsageError(f"CANN has no --mode {mode} for {soc.npu_arch}", f"It has one for {archs}.")

    def compute_unit(self, soc: Soc) -> str:
        return next((name for name in soc.all_names if name in self.install.soc_names), soc.name)

    @cached_property
    def _environment(self) -> dict[str, str]:
        return load_environment(self.install, self.python)

    def environment(self) -> dict[str, str]:
        return dict(self._environment)

    def run_environment(self, settings: RunSettings) -> dict[str, str]:
        environment = self.environment()
        if settings.devices:
            if settings.mode != "npu":
                raise UsageError(f"--mode {settings.mode} uses no device", "Leave --device out.")
            inherited = os.environ.get("ASCEND_RT_VISIBLE_DEVICES")
            environment["ASCEND_RT_VISIBLE_DEVICES"] = visible_devices(settings.devices, inherited)
        if settings.check:
            # mssanitizer needs the `lite_exception` scene to check an aclnn call, and this is its other name.
            environment.setdefault("ASCEND_DUMP_SCENE", "aic_err_brief_dump")
        if settings.mode == "sim":
            simulator = self._simulator(settings.soc)
            prepend_paths(environment, "LD_LIBRARY_PATH", _link_simulator(simulator, settings), simulator)
            environment.setdefault("ASCEND_SLOG_PRINT_TO_STDOUT", "0")
            environment.setdefault("ASCEND_GLOBAL_LOG_LEVEL", "3")
        return environment

    def generator(self, product: Product) -> Literal["Ninja", "Unix Makefiles"]:
        if product == "program":
            return "Ninja"
        # npu_op_* writes $(MAKE) into its rules, which makes build.ninja invalid.
        if not shutil.which("make", path=self._environment.get("PATH")):
            raise OpsbuildError(
                "CANN needs make to build operators, and it is not on the PATH", "Install make."
            )
        return "Unix Makefiles"

    def cmake_variables(self, product: Product, packable: bool = True) -> Mapping[str, str]:
        return {"ASCEND_PYTHON_EXECUTABLE": self.python} if self.python else {}

    def launcher_variables(self, launcher: str) -> Mapping[str, str]:
        variables = dict(super().launcher_variables(launcher))
        if self.install.takes_asc_launcher:
            variables["CMAKE_ASC_COMPILER_LAUNCHER"] = launcher
        return variables

    def before_operator_build(self, build: OperatorBuild) -> bool:
        if re.search(r"\s", str(build.folder)):
            raise UsageError(
                f"CANN cannot build operators in a path with a space: {build.folder}",
                "Move the project, or pass --toolkit emu.",
            )
        return incremental.discard_stale(build)

    def build_operators(self, build: OperatorBuild, make: Callable[[Sequence[str]], None]) -> None:
        incremental.build(build, self.compute_unit, make)

    def check_options(self, product: Product, soc: Soc) -> tuple[str, ...]:
        if soc.arch_facts and soc.arch_facts.sanitizes_on_load:
            return ("-g",)
        return ("-g", "-sanitizer" if product == "operators" else "--cce-enable-sanitizer")

    def debug_options(self, mode: Mode) -> tuple[str, ...]:
        # Even at -O0 a kernel's functions are inlined, and msdebug cannot step through them.
        stepping = ("--cce-ignore-always-inline=true",) if mode == "npu" else ()
        return (*super().debug_options(mode), *stepping)

    def check_kernel_options(self, options: Sequence[str]) -> None:
        kernel_options.check(options, self.install)

    def run_prefix(self, settings: RunSettings) -> tuple[str, ...]:
        if not settings.check:
            return ()
        if settings.mode != "npu":
            raise UsageError(
                f"on CANN, --check runs mssanitizer, which needs a device and not --mode {settings.mode}",
                "Leave --mode out, or pass --toolkit emu to check on the CPU.",
            )
        sanitizer = self.find_tool("mssanitizer")
        if sanitizer is None:
            raise OpsbuildError(
                f"--check needs mssanitizer, which {self.title} lacks",
                "Install CANN's operator tools, or pass --toolkit emu to check on the CPU.",
            )
        return tools.sanitizer_prefix(sanitizer)

    def profiler(self, request: ProfileRequest) -> Wrapper:
        return tools.profiler(request, self.find_tool)

    def debugger(self, request: DebugRequest) -> Wrapper:
        return tools.debugger(request, self.find_tool)

    def editor_flags(self, soc: Soc, core: Core, is_operator: bool) -> list[str]:
        """As asc-devkit advises for clangd: the headers are read as CANN's CPU debugger reads them."""
        flags = [
            "-DASCENDC_CPU_DEBUG=1",
            "-D__device__=",
            "-D__launch_bounds__(x)=",
            "-D__schedmode__(x)=",
            "-include",
            "stub_def.h",
        ]
        flags += [f"-D__NPU_ARCH__={soc.arch}"] if soc.arch else []
        if is_operator:
            flags += ["-DASCENDC_TPL_KERNEL", "-include", str(EDITOR_HEADERS / "cann_operator.h")]
        return [*flags, *(f"-isystem{self.home / name}" for name in _EDITOR_INCLUDES)]

    def health(self) -> Iterator[Check]:
        from opsbuild.toolkit.cann import health

        environment = self.environment()
        yield Check("environment", "ok", f"from {self.install.set_env}")
        modes = ", ".join(mode for mode in MODES if mode in self.install.program_modes)
        yield Check("program modes", "ok", modes)
        yield from health.tools(self.find_tool)
        yield from health.python(environment, self.python)
        yield from health.devices(environment, self.find_tool("npu-smi"))

    def find_tool(self, name: str) -> Path | None:
        """A program from the toolkit's PATH, or from where CANN keeps it."""
        folders = [self.home / "tools" / name / "bin", self.home / f"{self.cpu}-linux/ccec_compiler/bin"]
        found = shutil.which(name, path=":".join([self._environment.get("PATH", ""), *map(str, folders)]))
        return Path(found) if found else None

    def example_link(
        self, kind: ExampleKind, builtin_package: str | None, settings: RunSettings
    ) -> ExampleLink:
        include, lib64 = self.home / "include", self.home / "lib64"
        if kind == "graph":
            if settings.mode == "sim":
                raise UsageError("CANN's simulator cannot run a graph example", "Run the eager example.")
            prototypes = self.opp / "built-in/op_proto/inc"
            return ExampleLink(
                (include / "graph", include / "ge", include, prototypes, include / "external"),
                (lib64,),
                ("graph", "ge_runner", "graph_base", "ge_compiler"),
                (f"-L{lib64 / 'stub'}",),  # For linking only: a stub must never be loaded.
            )
        folders = (include, include / "aclnn", include / "aclnnop")
        libraries = (*self._builtin_api(builtin_package), "ascendcl", "nnopbase")
        if settings.mode == "sim":
            simulated = ("runtime_camodel", "npu_drv_camodel")
            return ExampleLink(folders, (lib64, self._simulator(settings.soc)), (*libraries, *simulated))
        return ExampleLink(folders, (lib64,), libraries)

    def _builtin_api(self, package: str | None) -> tuple[str, ...]:
        if package is None:
            return ()
        for library in (f"opapi_{package}", "opapi"):
            if (self.home / "lib64" / f"lib{library}.so").exists():
                return (library,)
        raise OpsbuildError(
            f"{self.title} has no built-in operators (lib64/libopapi_{package}.so)",
            "Install CANN's ops package, or add `cust` to run your own build of the operator.",
        )

    def _simulator(self, soc: Soc) -> Path:
        folders = [
            self.home / "tools/simulator" / name / "lib" for name in (soc.simulator_folder, soc.chip) if name
        ]
        for folder in folders:
            if folder.is_dir():
                return folder
        raise UsageError(
            f"CANN {self.version} has no simulator for {soc.name}: {folders[0]} is missing",
            "Choose another --soc, or pass --toolkit emu to run on the CPU.",
        )


def _link_simulator(simulator: Path, settings: RunSettings) -> Path:
    """A folder in which the simulator has the runtime's names. `build.sh` puts these links in the toolkit."""
    folder = settings.scratch / "simulator"
    folder.mkdir(parents=True, exist_ok=True)
    for name, target in _SIMULATED_LIBRARIES.items():
        fresh = folder / f".{name}.{os.urandom(4).hex()}"
        fresh.symlink_to(simulator / target)
        fresh.replace(folder / name)
    return folder
