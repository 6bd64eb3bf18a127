"""Builds operators, through a generated CMake project, into a vendor's tree."""

import hashlib
import os
import shutil
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from opsbuild import __version__, progress
from opsbuild.builder.cmake import CMakeBuild
from opsbuild.builder.failure import BuildError
from opsbuild.builder.files import mirror, write_if_changed
from opsbuild.builder.inputs import operator_closure, operator_digest, operator_flags
from opsbuild.builder.opbase import Opbase
from opsbuild.builder.plan import (
    TOOLKIT_HOST_INCLUDES,
    NotForThisSoc,
    OperatorPlan,
    PlannedOperator,
    plan_operators,
)
from opsbuild.builder.targets import for_operators
from opsbuild.freshness.compiles import search_folders
from opsbuild.naming import snake_case
from opsbuild.package.manifest import Manifest
from opsbuild.project.closure import Scanner
from opsbuild.project.items import Operator
from opsbuild.toolkit.base import OperatorBuild
from opsbuild.workspace import Workspace, locked

# The digest of an operator that was saved while it was built. No sources have it.
_UNSETTLED = "unsettled"


@dataclass(frozen=True)
class BuiltVendor:
    """A vendor's tree, ready to be packed or to be named in ASCEND_CUSTOM_OPP_PATH."""

    path: Path
    manifest: Manifest
    log: Path
    source_map: Mapping[Path, Path] = field(default_factory=dict)
    """From the folders of copied kernel sources to the user's own."""
    source_folders: tuple[Path, ...] = ()
    """A file that comes or goes in one of these may change the plan."""
    described_by: tuple[str, ...] = ()
    read_environment: frozenset[str] = frozenset()
    """The variables that the project's CMake looked at."""


def build_operator(workspace: Workspace, operator: Operator) -> BuiltVendor:
    """One operator and its dependencies, in a folder of their own, to be run from there."""
    workspace = for_operators(workspace)
    folder = workspace.item_folder(operator)
    with locked(folder, dry_run=workspace.options.dry_run):
        return build_operators(workspace, [operator], folder, packable=False)


def build_operators(
    workspace: Workspace, operators: Sequence[Operator], folder: Path, packable: bool = True
) -> BuiltVendor:
    """The caller holds the lock of `folder`, and has passed the workspace through `for_operators`."""
    # Not at the top, as a `pkg` with nothing to do should not wait for it.
    from opsbuild.builder.editors.update import describe_operators

    toolkit, options = workspace.toolkit, workspace.options
    plan = plan_operators(workspace.project, operators, options, for_examples=not packable)
    subject = operators[0].name if len(operators) == 1 else f"{len(operators)} operators"
    if not options.dry_run:
        toolkit.prepare()
        if any(operator.sources.api for operator in plan.operators):
            toolkit.prepare_builtin_api()
    build = CMakeBuild(workspace, "operators", folder, subject)
    build.source_map = source_map(plan, folder)
    if left_out := [soc.name for soc in options.socs if soc not in plan.socs]:
        raise NotForThisSoc(
            f"no operator here is for {' or '.join(left_out)}",
            f'Add AddConfig("{left_out[0]}") to an OpDef, or leave that SoC out.',
        )
    scanner = Scanner()
    digests = {operator.name: operator_digest(scanner, plan, operator) for operator in plan.operators}
    describe_operators(workspace, plan, build.binary, digests)
    inputs = {operator.name: operator_closure(scanner, plan, operator).files for operator in plan.operators}
    staged = build.binary / "staged/packages/vendors" / plan.vendor
    with progress.step(f"Building {subject} for {', '.join(soc.name for soc in plan.socs)}"):
        try:
            _build(build, plan, scanner, inputs, staged, packable)
        except BuildError as error:
            _blame(error, plan, subject)
            raise
    digests.update({name: _UNSETTLED for name, files in inputs.items() if files & build.unsettled})
    manifest = Manifest(
        vendor=plan.vendor,
        operators=digests,
        socs=tuple(soc.name for soc in plan.socs),
        cpu=toolkit.cpu,
        toolkit_kind=toolkit.kind,
        toolkit_version=toolkit.version,
        emulator_abi=toolkit.abi,
    )
    folders = [folder for operator in plan.operators for folder in operator.folders]
    folders += [plan.root / "common"] if (plan.root / "common").is_dir() else []
    variables = frozenset(
        name for each in plan.operators for name in each.sources.description.read_environment
    )
    # The digests were taken before the build's ledger began, so it cannot tell of a save in between.
    described_by = sorted({*plan.described_by, *(file for files in inputs.values() for file in files)})
    return BuiltVendor(
        staged, manifest, build.log, build.source_map, (*folders,), (*described_by,), variables
    )


def source_map(plan: OperatorPlan, folder: Path) -> dict[Path, Path]:
    return {folder / "build/kernels" / kernels.name: kernels.folder for kernels in plan.kernel_folders}


def _build(
    build: CMakeBuild,
    plan: OperatorPlan,
    scanner: Scanner,
    inputs: Mapping[str, set[str]],
    staged: Path,
    packable: bool,
) -> None:
    from opsbuild.builder.render import render_operators

    toolkit, dry_run = build.workspace.toolkit, build.workspace.options.dry_run
    units = {soc.name: toolkit.compute_unit(soc) for soc in plan.socs}
    text, script = render_operators(plan, units, toolkit=toolkit), build.folder / "CMakeLists.txt"
    variables = {
        "ASCEND_COMPUTE_UNIT": ";".join(units.values()),
        "CMAKE_INSTALL_MESSAGE": "LAZY",
        **toolkit.cmake_variables("operators", packable),
        **(toolkit.reproducing_variables(plan.root) if packable else {}),
    }
    shared = []
    if plan.host_opbase and not (packable or dry_run or toolkit.has_device_compiler):
        shared = [str(_shared_opbase_tiling(build.workspace, plan, plan.host_opbase))]
        variables["OPBASE_TILING"] = shared[0]
    if dry_run:
        progress.note(f"Would write {script}; `opsbuild generate` shows it")
    else:
        write_if_changed(script, text)
    flags = (flag for operator in plan.operators for flag in operator_flags(plan, operator))
    kernel_includes = (folder for operator in plan.operators for folder in operator.kernel.includes)
    build.search_path = [*map(str, kernel_includes), *search_folders(flags, str(build.binary))]
    expected = [str(script), *shared, *(file for files in inputs.values() for file in files)]
    changed = build.discard_stale(expected).files

    state = build.state
    kernels = {operator.name: _kernel_digest(build, plan, operator, inputs) for operator in plan.operators}
    definition_inputs = _definition_inputs(scanner, plan)
    definitions = _definitions_digest(build, plan, definition_inputs)
    state.kernels = {
        name: digest
        for name, digest in kernels.items() & state.kernels.items()
        if changed.isdisjoint(inputs[name])
    }
    if state.definitions != definitions or not changed.isdisjoint(definition_inputs):
        state.definitions = ""
    description = _description(build, plan)
    was_installed, state.installed = state.installed, False
    if not dry_run:
        build.must_configure |= toolkit.before_operator_build(description) or description.definitions_changed
        _remove_dropped_apis(build, plan)
    with build.building():
        if not dry_run:
            mirror(build.binary / "kernels", plan.kernel_copies)
        build.configure(build.folder, variables)
        toolkit.build_operators(description, build.make)
        installed = build.installed_files()
        is_whole = was_installed and staged.is_dir() and all(map(os.path.lexists, installed))
        if build.did_work or changed or not is_whole:
            if not dry_run:
                _unstage(build, installed, changed, keep=is_whole and not build.was_configured)
            build.install()
    state.installed, state.kernels, state.definitions = True, kernels, definitions
    build.save()


def _shared_opbase_tiling(workspace: Workspace, plan: OperatorPlan, opbase: Opbase) -> Path:
    """An archive for all operators that are built by themselves. It takes longer than most of them do."""
    from opsbuild.builder.objects import Compiler

    compiler, home = Compiler(workspace, name="opbase"), workspace.toolkit.home
    folders = [*(home / name for name in ("include", *TOOLKIT_HOST_INCLUDES)), *opbase.host_includes]
    flags = ["-std=c++17", "-D_GLIBCXX_USE_CXX11_ABI=0", "-DOP_TILING_LIB", "-fvisibility=hidden", "-g1"]
    flags += [*(f"-I{folder}" for folder in folders), *plan.host_options]
    with locked(compiler.folder, shared=True):
        objects = compiler.objects(opbase.tiling_sources, flags)
        return compiler.archive(compiler.folder / f"libtiling-{_digest(objects)[:16]}.a", objects)


def _description(build: CMakeBuild, plan: OperatorPlan) -> OperatorBuild:
    from opsbuild.builder.render import KERNEL_LIBRARY, PACKAGE

    kernels = [(operator, kernel) for operator in plan.operators for kernel in operator.sources.kernels]
    return OperatorBuild(
        folder=build.binary,
        package=PACKAGE,
        kernel_library=KERNEL_LIBRARY if plan.kernel_folders else "",
        kernels=tuple((kernel.op_type, kernel.soc) for _, kernel in kernels),
        source_folders={kernel.op_type: operator.folders for operator, kernel in kernels},
        changed_op_types=frozenset(k.op_type for o, k in kernels if o.name not in build.state.kernels),
        definitions_changed=not build.state.definitions,
        dry_run=build.workspace.options.dry_run,
    )


def _kernel_digest(
    build: CMakeBuild, plan: OperatorPlan, operator: PlannedOperator, inputs: Mapping[str, set[str]]
) -> str:
    """Tiling code defines a kernel's data, so host sources and options count too."""
    kernels = [(kernel.op_type, kernel.soc.name, kernel.entry) for kernel in operator.sources.kernels]
    settings = (__version__, build.workspace.options.defines, operator_flags(plan, operator))
    return _digest(
        settings,
        kernels,
        operator.kernel.includes,
        operator.kernel.copy_includes,
        operator.kernel_opbase,
        sorted(inputs[operator.name]),
    )


def _definition_inputs(scanner: Scanner, plan: OperatorPlan) -> set[str]:
    files = (definition.file for o in plan.operators for definition, _ in o.sources.definitions)
    return scanner.closure(files, plan.definition_includes, _host_flags(plan), plan.root).files


def _definitions_digest(build: CMakeBuild, plan: OperatorPlan, files: set[str]) -> str:
    entries = [(kernel.soc.name, kernel.entry) for o in plan.operators for kernel in o.sources.kernels]
    kinds = [kind for o in plan.operators for _, kind in o.sources.definitions]
    settings = (plan.vendor, build.workspace.options.defines, _host_flags(plan), plan.definition_includes)
    return _digest(settings, sorted(files), entries, kinds)


def _host_flags(plan: OperatorPlan) -> list[str]:
    declared = plan.library_options("definitions", "tiling")
    return [*declared, *plan.host_options, *(flag for o in plan.operators for flag in o.sources.host_options)]


def _remove_dropped_apis(build: CMakeBuild, plan: OperatorPlan) -> None:
    """Code generation only adds files, and the project would build and pack those of a former operator."""
    apis = {f"{snake_case(d.op_type)} {kind}" for o in plan.operators for d, kind in o.sources.definitions}
    if not apis.issuperset(build.state.apis):
        shutil.rmtree(build.binary / "autogen", ignore_errors=True)
        build.must_configure = True
    build.state.apis = sorted(apis)


def _unstage(build: CMakeBuild, installed: Sequence[str], changed: set[str], keep: bool) -> None:
    """Installing only adds files, and passes over one whose time is that of its copy."""
    if not keep:
        shutil.rmtree(build.binary / "staged", ignore_errors=True)
        return
    names = {file.rpartition("/")[2] for file in changed}
    for file in installed:
        if file.rpartition("/")[2] in names:
            Path(file).unlink(missing_ok=True)


def _blame(error: BuildError, plan: OperatorPlan, subject: str) -> None:
    def is_named(operator: PlannedOperator) -> bool:
        return f"{operator.sources.operator.folder}/" in error.first_error

    if len(plan.operators) > 1 and (culprit := next(filter(is_named, plan.operators), None)):
        error.message = culprit.name + error.message.removeprefix(subject)


def _digest(*values: object) -> str:
    return hashlib.sha256(ascii(values).encode()).hexdigest()[:32]
