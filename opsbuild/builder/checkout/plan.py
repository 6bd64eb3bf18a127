"""The cmake variables and steps that an `ops-*` checkout's `build.sh` uses, as a value."""

import platform
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from opsbuild.builder.checkout.request import Request
from opsbuild.builder.checkout.steps import (
    CollectPackages,
    Configure,
    CountKernels,
    ExposeTiling,
    ListTargets,
    Make,
    Remove,
    Run,
    Step,
)
from opsbuild.errors import UsageError
from opsbuild.project.discovery import read_source

DEFAULT_SOC = "ascend910b"
_OLD_SOC_NAMES = {"ascend950": "ascend910_95", "mc62": "mc62cm12a"}
_UNIT_TESTS = {
    "ophost": ("OP_HOST_UT", "op_host_ut"),
    "opapi": ("OP_API_UT", "op_api_ut"),
    "opkernel": ("OP_KERNEL_UT", "op_kernel_ut"),
    "opkernel_aicpu": ("OP_KERNEL_AICPU_UT", "aicpu_op_kernel_ut"),
    "opgraph": ("OP_GRAPH_UT", "op_graph_ut"),
}


@dataclass(frozen=True)
class Checkout:
    """A checkout, and the words in its CMake files. They, not a version number, say what it can do."""

    root: Path
    name: str
    words: frozenset[str]
    script: str = ""
    """The text of its build.sh."""

    @classmethod
    def read(cls, root: Path, name: str) -> "Checkout":
        files = [
            root / "CMakeLists.txt",
            *root.glob("cmake/**/*.cmake"),
            *root.glob("tests/**/CMakeLists.txt"),
        ]
        text = "\n".join(file.read_text(encoding="utf-8", errors="replace") for file in files)
        return cls(root, name, frozenset(re.findall(r"\w+", text)), read_source(root / "build.sh"))

    @property
    def compiles_serially(self) -> bool:
        """Its build.sh makes the kernels with one job, whatever -j says."""
        return bool(re.search(r"--target binary\b[^#\n]* -j ?1\b", self.script))

    @property
    def build(self) -> Path:
        return self.root / "build"

    @property
    def modular(self) -> bool:
        """ops-math's line of scripts: it takes extension modules, and orders its steps differently."""
        return "MODULE_EXT" in self.words

    def soc_name(self, soc: str) -> str:
        old = _OLD_SOC_NAMES.get(soc, soc)
        return old if old in self.words and soc not in self.words else soc


@dataclass(frozen=True)
class UpstreamPlan:
    checkout: Checkout
    request: Request
    soc: str
    arguments: tuple[str, ...]
    steps: tuple[Step, ...]
    is_custom: bool
    """It is for a vendor's package, and not the built-in one."""


def plan_upstream(checkout: Checkout, request: Request, toolkit_home: Path) -> UpstreamPlan:
    soc = checkout.soc_name(request.soc or DEFAULT_SOC)
    variables = _variables(checkout, request, soc, toolkit_home)
    arguments = [f"-D{name}={'TRUE' if value is True else value}" for name, value in variables.items()]
    arguments += [f"-D{define}" for define in request.defines]
    steps = tuple(_steps(checkout, request, soc))
    return UpstreamPlan(checkout, request, soc, tuple(arguments), steps, request.custom)


def chosen_unit_tests(request: Request) -> list[tuple[str, str]]:
    """The variable, and the end of the target's name, of each kind that the request names."""
    return [names for part, names in _UNIT_TESTS.items() if part in request.parts]


def _variables(checkout: Checkout, request: Request, soc: str, toolkit_home: Path) -> dict[str, object]:
    by_flag = [
        ("--asan", "ENABLE_ASAN", request.asan),
        ("--valgrind", "ENABLE_VALGRIND", request.valgrind),
        ("--mssanitizer", "ENABLE_MSSANITIZER", request.mssanitizer),
        ("--oom", "ENABLE_OOM", request.oom),
        ("--noaicpu", "DISABLE_AICPU", request.no_aicpu),
        ("--dump_cce", "ENABLE_DUMP_CCE", request.dump_cce),
        ("--bisheng_flags", "BISHENG_FLAGS", request.bisheng_flags),
        ("--kernel_template_input", "KERNEL_TEMPLATE_INPUT", request.kernel_template_input),
        ("--cov", "ENABLE_COVERAGE", request.coverage),
        ("--experimental", "ENABLE_EXPERIMENTAL", request.experimental),
        ("--static", "ENABLE_STATIC", request.static),
        ("-O", "BUILD_MODE", request.optimisation),
        ("--rule_launch", "RULE_LAUNCH", request.rule_launch),
        ("--no_force", "NO_FORCE", request.no_force),
        ("--gtest_filter", "GTEST_FILTER", request.gtest_filter),
        ("--module_extension", "MODULE_EXT", request.module_extension),
        ("--pkg-type", "PACKAGE_TYPE", request.package_type not in ("", "run")),
    ]
    for flag, variable, value in by_flag:
        if value and variable not in checkout.words:
            raise UsageError(
                f"{flag} cannot apply to this checkout: its CMake files never read {variable}",
                f"Drop {flag}, or move to a release of the repository that has it.",
            )

    package_type = request.package_type or "run"
    debug = request.valgrind and not checkout.modular
    compiles_kernels = (request.package or _wants_kernels(request)) and not request.jit
    variables: dict[str, object] = {
        "CMAKE_BUILD_TYPE": request.build_type or ("Debug" if debug else "Release"),
        **{variable: value for _, variable, value in by_flag},
        "ENABLE_TEST": request.unit_tests,
        "ENABLE_UT_EXEC": not (request.no_exec or request.valgrind),
        "ENABLE_BINARY": compiles_kernels or request.custom,
        "ENABLE_CUSTOM": request.custom,
        "ASCEND_OP_NAME": ";".join(request.operators),
        "VENDOR_NAME": request.vendor_name,
        "ENABLE_PACKAGE": request.package,
        "PACKAGE_TYPE": request.package and ("run" if package_type == "all" else package_type),
        "ASCEND_COMPUTE_UNIT": request.soc and soc,
        "ENABLE_CCACHE": "FALSE" if request.ccache is False else True,
        "CANN_3RD_LIB_PATH": request.third_party or checkout.root / "third_party",
        "ASCEND_INSTALL_PATH": not checkout.modular and toolkit_home,
    }
    if request.unit_tests:
        chosen = [variable for variable, _ in chosen_unit_tests(request)]
        variables.update(dict.fromkeys(chosen or ["UT_TEST_ALL"], True))
    variables = {name: value for name, value in variables.items() if value}
    if checkout.modular:
        variables.setdefault("MODULE_EXT", "")
    return variables


def _wants_kernels(request: Request) -> bool:
    return "opkernel" in request.parts and not request.unit_tests


def _steps(checkout: Checkout, request: Request, soc: str) -> Iterator[Step]:
    # These outputs have no dependencies in the checkout's CMake, so they would go stale.
    generated = ["CMakeCache.txt", "tbe", "autogen", "binary"]
    if checkout.modular:
        es_build = f"es_{checkout.name}_build"
        generated += ["es_packages", es_build, f"tests/ut/op_graph/{es_build}"]
    if request.static:
        generated += ["static_library_files", "bin_tmp"]
    yield Remove(tuple(generated))
    yield Configure()
    if request.unit_tests:
        yield from _unit_tests(checkout, request)
        return
    yield from _libraries(checkout, request)
    if (request.package or request.custom or _wants_kernels(request)) and not request.jit:
        yield from _kernels(checkout, request, soc)
    if request.static:
        yield from _static_library(checkout, request, soc)
    if request.package:
        yield from _package(checkout, request)


def submodules(checkout: Checkout) -> Iterator[Step]:
    if (checkout.root / ".gitmodules").exists():
        yield Run(("git", "-C", str(checkout.root), "submodule", "update", "--init"))


def _libraries(checkout: Checkout, request: Request) -> Iterator[Step]:
    name = checkout.name
    targets = {part: f"{part}_{name}" for part in ("ophost", "opapi", "opgraph")}
    old_plugins = "oponnx_plugin_" not in checkout.words
    targets["onnxplugin"] = f"op_{name}_onnx_plugin" if old_plugins else f"oponnx_plugin_{name}"
    if "optf_plugin_" in checkout.words:
        targets["tfplugin"] = f"optf_plugin_{name}"
    elif "tfplugin" in request.parts:
        raise UsageError(
            "--tfplugin cannot apply to this checkout: it has no such target", "Drop --tfplugin."
        )
    built_in = request.package and not request.custom
    chosen = [target for part, target in targets.items() if built_in or part in request.parts]
    if chosen:
        yield from submodules(checkout)
        yield Configure(("-UENABLE_STATIC",))
        yield from map(Make, chosen)


def _kernels(checkout: Checkout, request: Request, soc: str) -> Iterator[Step]:
    host = f"ophost_{checkout.name}"
    prepare = f"prepare_binary_compile_{soc}"
    if checkout.modular:
        yield from (ListTargets(), Make("gen_bin_scripts", optional=True))
        if request.custom or not request.package:
            yield Make(host)
        yield from (
            ExposeTiling(f"lib{host}.so"),
            Make(prepare, optional=True),
            CountKernels(soc),
            Configure(),
        )
    else:
        yield from (Configure(), ListTargets())
        yield from (Make("ascendc_impl_gen", optional=True), Make("gen_bin_scripts", optional=True))
        yield from (Make(prepare, optional=True, serial=True), CountKernels(soc), Configure())
        # build.sh skips this once the library exists, and so compiles kernels against old tiling code.
        yield from (Make(host), ExposeTiling(f"lib{host}.so"))
    yield Make("binary", optional=True, serial=checkout.compiles_serially)
    yield Make("gen_bin_info_config", optional=True)


def _static_library(checkout: Checkout, request: Request, soc: str) -> Iterator[Step]:
    name = checkout.name
    script = ("python3", str(checkout.root / "scripts/util/build_opp_kernel_static.py"))
    where = ("-s", soc, "-b", str(checkout.build))
    jit = ("-j",) if request.jit else ()
    yield from (Configure(), ListTargets(), Run(("mkdir", "-p", str(checkout.build / "bin_tmp"))))
    yield from (Make(f"ophost_{name}_static", optional=True), Make(f"opapi_{name}_static", optional=True))
    yield Run((*script, "GenStaticOpResourceIni", *where, *jit))
    yield Run((*script, "StaticCompile", *where, "-n=0", f"-a={platform.machine()}", *jit))
    yield from (Configure(), Make(f"cann_{name}_static", optional=True))


def _package(checkout: Checkout, request: Request) -> Iterator[Step]:
    yield ListTargets()
    if request.jit and not request.custom:
        yield Make("ascendc_impl_gen", optional=True)
    if not checkout.modular:
        yield Configure()
    yield Make(f"build_es_{checkout.name}", optional=True)
    every_type = request.package_type == "all"
    for suffix in ("run", "rpm", "deb") if every_type else (request.package_type or "run",):
        if every_type:
            yield Configure((f"-DPACKAGE_TYPE={suffix}",))
        if suffix == "run":
            yield Make("package")
        else:
            yield from (Remove((f"**/cann-ops-*.{suffix}",), files_only=True), Make("package"))
            yield CollectPackages(f"**/cann-ops-*.{suffix}")


def _unit_tests(checkout: Checkout, request: Request) -> Iterator[Step]:
    yield from submodules(checkout)
    if not checkout.modular:
        yield Configure()
    for part, (_, suffix) in _UNIT_TESTS.items():
        if part == "opgraph" and not (checkout.root / "tests/ut/op_graph/CMakeLists.txt").exists():
            if request.parts == {part}:
                raise UsageError(
                    "this checkout has no graph unit tests", "Choose another kind, such as --ophost."
                )
        elif part in request.parts or not request.parts & _UNIT_TESTS.keys():
            # A test program runs as the last step of linking it, so it must be linked again.
            target = f"{checkout.name}_{suffix}"
            yield from (Remove((f"**/{target}*",), files_only=True), Make(target))
    if request.coverage:
        yield Make("generate_ops_cpp_cov")
