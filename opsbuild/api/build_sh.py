"""What a request in `build.sh`'s terms means for a generated project, and for a checkout's own CMake."""

from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from opsbuild import progress
from opsbuild.api.settings import Settings
from opsbuild.builder.checkout.request import Request
from opsbuild.errors import UsageError
from opsbuild.project.items import Operator
from opsbuild.project.project import Project
from opsbuild.workspace import Workspace

# The flags that only an upstream checkout's own CMake can honour, and why.
_CHECKOUT_ONLY = {
    "--static": "a generated project makes a .run package only",
    "--onnxplugin": "a generated project builds no framework plugin",
    "--tfplugin": "a generated project builds no framework plugin",
    "--noaicpu": "choose the operators with --ops instead",
    "--no_force": "a generated project always compiles the kernels of dependencies",
    "--module_extension": "list further source folders under `sources` in opsbuild.yaml",
    "--valgrind": "use --asan instead",
}
_UNIT_TESTS_ONLY = ("--asan", "--noexec", "--gtest_filter")
_DEBUG_SETTINGS = {
    "oom": ("--oom",),
    "dump_cce": ("--save-temp-files",),
    "ccec_g": ("-g",),
    "ccec_O0": ("-O0",),
}


def changed_operators(project: Project, listing: Path, experimental: bool) -> tuple[str, ...]:
    """The operators that own the files in `-f`'s list, which has one path from the root on each line."""
    try:
        names = listing.read_text(encoding="utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        raise UsageError(
            f"cannot read {listing}: {error.strerror}", "-f takes a list of changed files."
        ) from None
    folders = {folder for name in names if name.strip() for folder in (project.root / name.strip()).parents}
    items = project.select([], experimental)
    changed = tuple(item.name for item in items if isinstance(item, Operator) and item.folder in folders)
    progress.note(
        f"Operators changed in {listing}: {', '.join(changed) or 'none, so there is nothing to do'}"
    )
    return changed


def build_with_own_cmake(workspace: Workspace, request: Request) -> list[Path]:
    """Returns the packages that the checkout made."""
    from opsbuild.builder.checkout.build import run_request

    if request.coverage and not request.unit_tests:
        raise UsageError("on CANN, a checkout's --cov applies to unit tests only", "Add -u.")
    if len(workspace.options.socs) > 1:
        raise UsageError("this checkout's CMake builds for one SoC at a time", "Run one command for each.")
    if workspace.options.soc_was_chosen:
        request = replace(request, soc=workspace.options.soc.name)
    return run_request(workspace, request)


def settings_for_generated(workspace: Workspace, request: Request, flags: Collection[str]) -> Settings:
    """The request's compiler settings. Refuses those of `flags` that a generated project cannot honour."""
    reasons = {flag: reason for flag, reason in _CHECKOUT_ONLY.items() if flag in flags}
    if runs_unit_tests(workspace, request, flags):
        if "opgraph" in request.parts:
            reasons["--opgraph"] = "its tests link CANN's graph compiler"
    elif flag := next((flag for flag in _UNIT_TESTS_ONLY if flag in flags), None):
        raise UsageError(f"here {flag} applies to unit tests only", f"Add -u, or drop {flag}.")
    elif request.coverage:
        parts = (flag for flag in flags for part in request.parts if flag in (f"--{part}", f"--{part}_test"))
        reasons |= dict.fromkeys(parts, "here --cov measures tiling code and kernels together")
    if request.package_type not in ("", "run"):
        reasons["--pkg-type"] = _CHECKOUT_ONLY["--static"]
    for flag, reason in reasons.items():
        raise UsageError(f"{flag} applies only to an upstream checkout on CANN: {reason}", f"Drop {flag}.")

    settings = Settings(
        build_type=request.build_type or None,
        host_options=request.optimisation or None,
        kernel_options=_kernel_options(request, workspace),
        cann_3rd_lib_path=request.third_party,
    )
    if request.jit:
        if not workspace.toolkit.has_device_compiler:
            raise UsageError(f"--jit needs CANN, not {workspace.toolkit.title}", "Drop --jit.")
        settings["defines"] = ["ENABLE_BINARY_PACKAGE=False"]  # CANN compares the text: OFF would not do.
    if request.rule_launch or request.ccache is not None:
        settings["launcher"] = request.rule_launch or ("ccache" if request.ccache else "")
    if request.parts and not (request.package or request.unit_tests):
        progress.note("A generated project builds its libraries and its kernels together.")
    return settings


def runs_unit_tests(workspace: Workspace, request: Request, flags: Collection[str]) -> bool:
    """Where there are none, `-u --cov` measures the examples and cases."""
    asks_for_them = request.parts or not set(flags).isdisjoint(_UNIT_TESTS_ONLY)
    if not (request.unit_tests and request.coverage) or asks_for_them:
        return request.unit_tests
    items = workspace.project.select(request.operators, request.experimental)
    return any(any((item.folder / "tests/ut").rglob("*.cpp")) for item in items)


def _kernel_options(request: Request, workspace: Workspace) -> list[str]:
    switches = {"sanitizer": request.mssanitizer, "oom": request.oom, "dump_cce": request.dump_cce}
    settings = [name for name, given in switches.items() if given]
    settings += filter(None, request.bisheng_flags.split(","))
    known = {
        **_DEBUG_SETTINGS,
        "sanitizer": workspace.toolkit.check_options("operators", workspace.options.soc),
    }
    options: list[str] = []
    for setting in settings:
        if setting not in known:
            raise UsageError(
                f"--bisheng_flags={setting} applies only to an upstream checkout on CANN",
                f"Choose from {', '.join(known)}, or use `opsbuild pkg --kernel-option FLAG`.",
            )
        options += known[setting]
    if request.kernel_template_input:
        # Within quotes, the `;` between two parameters survives CANN's lists and its shell.
        values = request.kernel_template_input.strip("\"'")
        options.append(f'--kernel-template-input="{values}"')
    if (settings or options) and not workspace.toolkit.has_device_compiler:
        raise UsageError(
            f"the kernel setting `{(settings or options)[0]}` needs CANN, not {workspace.toolkit.title}",
            "Drop the flag, and use `opsbuild run --check` or `opsbuild debug`.",
        )
    workspace.toolkit.check_kernel_options(options)
    return options
