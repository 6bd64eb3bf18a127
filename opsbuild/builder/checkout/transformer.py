"""The plan for checkouts whose `build.sh` descends from ops-transformer's, as vllm-ascend's does.

They configure once and build one target. What the script itself says tells its releases apart.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from opsbuild.builder.checkout.plan import DEFAULT_SOC, Checkout, UpstreamPlan, chosen_unit_tests, submodules
from opsbuild.builder.checkout.request import HOST_LIBRARIES, Request
from opsbuild.builder.checkout.steps import (
    CollectPackages,
    Configure,
    ExposeCompiler,
    ListTargets,
    Make,
    Remove,
    Step,
)
from opsbuild.errors import UsageError
from opsbuild.toolkit.soc import find_soc

# These outputs have no dependencies in the checkout's CMake, so they would go stale.
_GENERATED = ("CMakeCache.txt", "autogen", "binary", "custom", "impl", "prepare_build", "tbe")
_PACKAGES = "cann-ops-*.run"


def is_transformer(checkout: Checkout) -> bool:
    return "ENABLE_BUILD_PKG" in checkout.words


def plan_transformer(
    checkout: Checkout, request: Request, toolkit_home: Path, ccache: str | None
) -> UpstreamPlan:
    """`ccache` is the one on the PATH."""
    _refuse_what_it_lacks(checkout, request)
    soc = request.soc or DEFAULT_SOC
    soc = next((name for name in find_soc(soc).all_names if f'"{name}"' in checkout.script), soc)
    is_custom = bool(request.operators or request.vendor_name)
    ccache = None if request.ccache is False else ccache
    own, actions = _action(checkout, request, soc, is_custom)
    variables = {**_settings(checkout, request, toolkit_home, ccache), **own}
    arguments = [f"-D{name}={value}" for name, value in variables.items() if value]
    arguments += [f"-D{define}" for define in request.defines]
    steps = (Remove(_GENERATED), ExposeCompiler(ccache), *actions)
    return UpstreamPlan(checkout, request, soc, tuple(arguments), steps, is_custom)


def _refuse_what_it_lacks(checkout: Checkout, request: Request) -> None:
    if request.static:
        raise UsageError("opsbuild does not drive this checkout's --static", "Use its own `bash build.sh`.")
    lacking = {
        "--noaicpu": request.no_aicpu,
        "--no_force": request.no_force,
        "--module_extension": request.module_extension,
        "--kernel_template_input": request.kernel_template_input,
        "--rule_launch": request.rule_launch,
        "--gtest_filter": request.gtest_filter,
        "--pkg-type": request.package_type not in ("", "run"),
        "--tfplugin": "tfplugin" in request.parts,
        "--opkernel_aicpu": "opkernel_aicpu" in request.parts,
        "--asan": request.asan and not request.unit_tests,
        "--onnxplugin": "onnxplugin" in request.parts and "--onnxplugin" not in checkout.script,
        "--valgrind": request.valgrind and "--valgrind" not in checkout.script,
        "--cann_3rd_lib_path": request.third_party and "--cann_3rd_lib_path" not in checkout.script,
    }
    for flag in (flag for flag, given in lacking.items() if given):
        raise UsageError(
            f"{flag} cannot apply to this checkout: its build.sh has no such setting", f"Drop {flag}."
        )


def _settings(
    checkout: Checkout, request: Request, toolkit_home: Path, ccache: str | None
) -> dict[str, object]:
    """Those that every action gets."""
    script = checkout.script
    takes_build_type, takes_oom = "--build-type" in script, "ENABLE_OOM" in script
    if not takes_build_type and request.build_type not in ("", "Release", "Debug"):
        raise UsageError(f"this checkout has no build type {request.build_type}", "Choose Release or Debug.")
    switches = {
        "sanitizer": request.mssanitizer,
        "dump_cce": request.dump_cce,
        "oom": request.oom and not takes_oom,
    }
    debug_settings = filter(None, [*filter(switches.get, switches), request.bisheng_flags])
    runs_tests = re.search(r"^ENABLE_UT_EXEC=TRUE", script, re.MULTILINE) and not request.no_exec
    third_party = request.third_party or checkout.root / "third_party"
    return {
        "BUILD_OPEN_PROJECT": "ON",
        "VENDOR_NAME": request.vendor_name,
        "ENABLE_EXPERIMENTAL": request.experimental and "TRUE",
        "ASCEND_OP_NAME": ",".join(request.operators),
        "ENABLE_UT_EXEC": runs_tests and "TRUE",
        "ENABLE_OOM": request.oom and takes_oom and "ON",
        "OP_DEBUG_CONFIG": ",".join(debug_settings),
        "CMAKE_BUILD_TYPE": takes_build_type and request.build_type,
        "ENABLE_DEBUG": not takes_build_type and request.build_type == "Debug" and "ON",
        "CMAKE_BUILD_MODE": request.optimisation,
        "CANN_3RD_LIB_PATH": "CANN_3RD_LIB_PATH" in script and third_party,
        "CUSTOM_ASCEND_CANN_PACKAGE_PATH": toolkit_home,
        "CHECK_COMPATIBLE": "true",
        "ENABLE_CCACHE": "OFF" if request.ccache is False else ccache and "ON",
        "CUSTOM_CCACHE": ccache,
    }


def _action(
    checkout: Checkout, request: Request, soc: str, is_custom: bool
) -> tuple[dict[str, object], list[Step]]:
    """The first that the request asks for, in the script's order."""
    name, units = checkout.name, {"ASCEND_COMPUTE_UNIT": f"{soc};"}
    chosen_units = units if request.soc else {}
    if request.unit_tests:
        return {**_test_settings(request), **chosen_units}, list(_unit_tests(checkout, request))
    libraries = {part: f"{part}_{name}" for part in HOST_LIBRARIES} | {"onnxplugin": f"op_{name}_onnx_plugin"}
    if chosen := [target for part, target in libraries.items() if part in request.parts]:
        return {"ENABLE_BUILT_IN": "ON", **chosen_units}, [Configure(), *map(Make, chosen)]
    if "opkernel" in request.parts:
        return {**units, "ENABLE_HOST_TILING": "ON"}, [Configure(), Make(f"ops_{name}_kernel")]
    if not (is_custom or request.package):
        raise UsageError("these flags ask this checkout for nothing to be built", "Add --pkg or --ops.")
    variables: dict[str, object] = {
        **(units if is_custom else {"ASCEND_COMPUTE_UNIT": soc}),
        "ENABLE_BUILT_IN": "OFF" if is_custom else "ON",
        "ENABLE_OPS_HOST": "ON",
        "ENABLE_OPS_KERNEL": "OFF" if request.jit else "ON",
        "ENABLE_BUILD_PKG": "ON" if request.package else "OFF",
    }
    steps: list[Step] = [Configure(), Make("package")]
    if is_custom and request.package:
        # A vendor's package is made in the build folder.
        steps = [Remove((_PACKAGES,), files_only=True), *steps, CollectPackages(_PACKAGES)]
    return variables, steps


def _test_settings(request: Request) -> dict[str, object]:
    chosen = [variable for variable, _ in chosen_unit_tests(request)]
    return {
        "ENABLE_TEST": "TRUE",
        **dict.fromkeys(chosen or ["UT_TEST_ALL"], "TRUE"),
        "TESTS_UT_OPS_TEST": ",".join(request.operators) or "all",
        "ENABLE_ASAN": not request.valgrind and "TRUE",
        "ENABLE_VALGRIND": request.valgrind and "TRUE",
        "ENABLE_GCOV": request.coverage and "true",
    }


def _unit_tests(checkout: Checkout, request: Request) -> Iterator[Step]:
    """Each operator's tests are for one of two frameworks, so which targets exist depends on the choice."""
    yield from (*submodules(checkout), Configure(), ListTargets(), Make("ops_test_utest", optional=True))
    suffixes = [suffix for _, suffix in chosen_unit_tests(request)]
    for suffix in suffixes or ("op_host_ut", "op_api_ut", "op_graph_ut", "op_kernel_ut"):
        # A test program runs as the last step of linking it, so it must be linked again.
        target = f"{checkout.name}_{suffix}"
        yield from (Remove((f"**/{target}",), files_only=True), Make(target, optional=True))
