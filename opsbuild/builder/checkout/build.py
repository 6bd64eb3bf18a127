"""Builds an `ops-*` checkout on CANN through its own CMake project, which carries its own kernel scripts."""

import shutil
import tarfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opsbuild import progress
from opsbuild.builder.checkout.plan import Checkout, UpstreamPlan, plan_upstream
from opsbuild.builder.checkout.request import Request, check_exclusions
from opsbuild.builder.checkout.running import LOG_NAME, StepRunner
from opsbuild.builder.checkout.transformer import is_transformer, plan_transformer
from opsbuild.builder.editors.update import describe_unbuilt
from opsbuild.builder.inputs import operator_digest
from opsbuild.builder.plan import plan_operators
from opsbuild.errors import OpsbuildError, UsageError
from opsbuild.ownership import RECORD, claim, claiming_new_entries, forget, is_ours
from opsbuild.package.installer import install
from opsbuild.package.makeself import repack
from opsbuild.package.output import PREVIOUS, replacing_packages, retire_packages
from opsbuild.project.closure import Scanner
from opsbuild.project.definitions import read_definitions
from opsbuild.project.items import Operator
from opsbuild.workspace import Workspace, locked


def build_checkout(
    workspace: Workspace, names: Sequence[str], package: bool, out: Path | None = None
) -> list[Path]:
    """`opsbuild build` and `pkg`. These always mean a vendor's package, never the built-in one."""
    options = workspace.options
    if len(options.socs) > 1:
        raise UsageError("this checkout's CMake builds for one SoC at a time", "Run one command for each.")
    own_kernel_options = options.kernel_options
    if options.instrumented:
        own_kernel_options = own_kernel_options[
            : -len(workspace.toolkit.check_options("operators", options.soc))
        ]
    for flag, values in (("--kernel-option", own_kernel_options), ("--host-option", options.host_options)):
        if values:
            raise UsageError(
                f"{flag} {values[0]} cannot apply: this checkout's own CMake chooses the compilers' flags",
                "Use build.sh's flags (opsbuild --pkg --mssanitizer ...), or -D.",
            )
    operators = [workspace.project.find_operator(name, options.experimental) for name in names]
    request = Request(
        package=package,
        parts=frozenset() if package else frozenset({"opkernel"}),
        operators=tuple(operator.name for operator in operators),
        vendor_name=options.vendor_name,
        third_party=options.third_party,
        experimental=options.experimental or any(operator.experimental for operator in operators),
        soc=options.soc.name,
        build_type="" if options.build_type == "Release" else options.build_type,
        mssanitizer=options.instrumented,
        rule_launch="" if Path(options.launcher or "").name == "ccache" else options.launcher or "",
    )
    check_exclusions(request)
    return run_request(workspace, request, out)


def run_request(workspace: Workspace, request: Request, out: Path | None = None) -> list[Path]:
    """Does what `build.sh` would, and returns the packages that it made."""
    project, options = workspace.project, workspace.options
    workspace.toolkit.check_target("operators", options.soc, options.mode)
    request = replace(
        request,
        soc=request.soc and options.soc.name,
        defines=tuple(f"{name}={value}" for name, value in options.defines),
    )
    checkout = Checkout.read(project.root, project.name)
    if is_transformer(checkout):
        plan = plan_transformer(checkout, request, workspace.toolkit.home, shutil.which("ccache"))
    else:
        plan = plan_upstream(checkout, request, workspace.toolkit.home)
    progress.note(
        "This checkout builds with its own CMake: it compiles its kernels afresh in build/, "
        "and may download third-party sources."
    )
    if options.dry_run:
        StepRunner(workspace, plan).show()
        return []
    named = [item for name in request.operators for item in project.by_name.get(name, ())]
    describe_unbuilt(workspace, named, checkout.build)
    output = project.output_folder
    with locked(checkout.build), locked(output), claiming_new_entries(checkout.build):
        if not request.package:
            StepRunner(workspace, plan).run()
            return []
        if out is None or out.resolve() == output.resolve():
            retire_packages(output, project.name)
            return _pack(workspace, plan)
        # The checkout packs into build_out/ only, so the packages there make way for a while.
        bystanders = retire_packages(output, project.name)
        try:
            return [_moved(package, out, project.name) for package in _pack(workspace, plan)]
        finally:
            for place, retired in bystanders.items():
                forget(place)
                retired.replace(claim(output, place.name))
                forget(retired)


def _pack(workspace: Workspace, plan: UpstreamPlan) -> list[Path]:
    output = workspace.project.output_folder
    _clear_staging(output)
    before = {package: package.stat().st_ctime_ns for package in _packages_in(output)}

    def new_packages() -> list[Path]:
        return [path for path in _packages_in(output) if path.stat().st_ctime_ns != before.get(path)]

    with claiming_new_entries(output):
        try:
            StepRunner(workspace, plan).run()
            return _finish_packages(workspace, plan, new_packages())
        except BaseException:
            for package in new_packages():
                package.unlink()
            raise


def _packages_in(folder: Path) -> list[Path]:
    return [path for suffix in ("run", "rpm", "deb") for path in sorted(folder.glob(f"*.{suffix}"))]


def _moved(package: Path, out: Path, project: str) -> Path:
    with replacing_packages(out / package.name, project):
        shutil.move(package, out / package.name)
    forget(package)
    return out / package.name


def install_privately(workspace: Workspace, operator: Operator) -> Path:
    """Builds one operator's package and installs it under build/. Returns the vendor's folder."""
    folder = workspace.item_folder(operator)
    for package in build_checkout(workspace, [str(operator.path)], package=True, out=folder):
        return install(package, folder, env=workspace.toolkit.environment()).path
    return folder / "vendors" / workspace.vendor


def _clear_staging(output: Path) -> None:
    """The checkout stages its package in build_out/, and would pack what an earlier build left there."""
    for path in output.iterdir():
        is_staging = path.name == "_CPack_Packages" or (
            path.name == "packages" and (path / "vendors").is_dir()
        )
        if path.is_symlink() or path.name in (PREVIOUS, RECORD) or not (is_staging or is_ours(path)):
            continue
        if path.is_dir():
            shutil.rmtree(path)
        elif path.name.endswith((".rpm", ".deb", ".tar.gz")):
            (output / PREVIOUS).mkdir(exist_ok=True)
            path.replace(claim(output / PREVIOUS, path.name))
            forget(path)


def _finish_packages(workspace: Workspace, plan: UpstreamPlan, packages: list[Path]) -> list[Path]:
    output, request = workspace.project.output_folder, plan.request
    if not packages:
        raise OpsbuildError(
            f"the checkout's `package` target left no package in {output}",
            f"The log is {plan.checkout.build / LOG_NAME}",
        )
    if plan.is_custom:
        for package in packages:
            repack(package, package, workspace.toolkit.version, lambda tree: _verify(workspace, plan, tree))
    static_files = plan.checkout.build / "static_library_files"
    if request.static and static_files.is_dir():
        name = packages[0].stem.replace(f"ops-{plan.checkout.name}", f"ops-{plan.checkout.name}-static", 1)
        packages.append(output / f"{name}.tar.gz")
        with tarfile.open(packages[-1], "w:gz", format=tarfile.PAX_FORMAT) as archive:
            archive.add(static_files, name)
    return packages


def _verify(workspace: Workspace, plan: UpstreamPlan, tree: Path) -> dict[str, str]:
    """The checkout only warns of an operator that it has no kernel for, and packs the rest."""
    request = plan.request
    named = (item for name in request.operators for item in workspace.project.by_name.get(name, ()))
    operators = [o for o in named if isinstance(o, Operator) and o.experimental == request.experimental]
    built = [file.name for file in (tree / "op_impl/ai_core/tbe/kernel" / plan.soc).rglob("*.o")]
    for operator in () if request.jit else operators:
        files = operator.folder.glob("op_host/*_def.cpp")
        op_types = tuple(definition.op_type for file in files for definition in read_definitions(file))
        compiled = any(kernel.startswith(op_types) for kernel in built)
        if op_types and (operator.folder / "op_kernel").is_dir() and not compiled:
            raise OpsbuildError(
                f"the package has no {plan.soc} kernel for {operator.name}",
                f'Check that its OpDef has AddConfig("{plan.soc}"), or choose another --soc.',
            )
    try:
        planned = plan_operators(workspace.project, operators, workspace.options)
    except UsageError:  # The checkout has built something that opsbuild cannot plan, which is no fault.
        return {}
    scanner, wanted = Scanner(), (each for each in planned.operators if each.name in request.operators)
    return {each.name: operator_digest(scanner, planned, each) for each in wanted}
