"""Builds a kernel program or library, through generated CMake, or a folder that has its own CMake project."""

import re
import shutil
import sys
from dataclasses import dataclass, field
from pathlib import Path

from opsbuild import progress
from opsbuild.builder import file_api
from opsbuild.builder.callers import Provided, provide
from opsbuild.builder.cmake import CMakeBuild
from opsbuild.builder.editors.update import describe_standalone
from opsbuild.builder.files import write_if_changed
from opsbuild.builder.flags import flags_variable
from opsbuild.builder.inputs import program_closure
from opsbuild.builder.plan import NotForThisSoc, plan_program
from opsbuild.builder.targets import for_operators, makes_operators, preset_units, workspace_for
from opsbuild.project.callers import called_by
from opsbuild.project.closure import CODE_SUFFIXES
from opsbuild.project.discovery import cmake_text
from opsbuild.project.items import KernelLibrary, OwnProject, Program, Standalone, Subprogram
from opsbuild.project.own_project import uses_older_rules
from opsbuild.project.presets import preset_variables
from opsbuild.project.program_settings import ProgramSettings
from opsbuild.project.readme_recipe import read_recipe
from opsbuild.project.recipe import Recipe
from opsbuild.project.subprogram_recipe import read_subprogram_recipe
from opsbuild.project.subprograms import program_names, switches
from opsbuild.project.torch_use import finds_torch_npu
from opsbuild.toolkit.soc import Soc
from opsbuild.workspace import Workspace, locked

_KEEP_ASSERTS = Path(__file__).parents[1] / "templates/cmake/keep_asserts.cmake"
_TOOLKIT_FIRST = _KEEP_ASSERTS.with_name("toolkit_first.cmake")
_NESTS_BUILDS = re.compile(r"/ExternalProject\.cmake$")
_BUILT_FROM = (*CODE_SUFFIXES, "CMakeLists.txt", ".cmake")


@dataclass(frozen=True)
class BuiltProgram:
    folder: Path
    """CMake's build folder, in which the programs run."""
    executables: tuple[Path, ...]
    recipe: Recipe
    soc: Soc
    log: Path
    vendor: Path | None = None
    """The vendor's tree, if the project makes an operator package."""
    provided: Provided = field(default_factory=Provided)
    """The packages of others that it calls."""
    library_folders: tuple[Path, ...] = ()


def build_program(workspace: Workspace, item: Standalone, folder: Path | None = None) -> BuiltProgram:
    """In its own folder, unless it is built for another item."""
    is_package = makes_operators(item)
    if is_package:
        workspace = for_operators(workspace)
    else:
        workspace = workspace_for(workspace, item)
        workspace.toolkit.check_target("program", workspace.options.soc, workspace.options.mode)
    options = workspace.options
    recipe = _recipe(workspace, item)
    folder = folder or workspace.item_folder(item)
    socs = ";".join(_compute_units(workspace, item.folder)) if is_package else options.soc.name
    if not options.dry_run:
        workspace.toolkit.prepare()
    with locked(folder, dry_run=options.dry_run):
        called = called_by(workspace.project, item) if isinstance(item, OwnProject) else None
        provided = provide(workspace, called, folder / ".called", _vendor_of) if called else None
        with progress.step(f"Building {item.name} for {socs}"):
            # CANN's older rules for kernels read Make's own files, so they need what its operators do.
            generator = workspace.toolkit.generator("operators") if _has_older_rules(item) else None
            build = CMakeBuild(
                workspace, "operators" if is_package else "program", folder, item.name, generator
            )
            try:
                vendor = _build(build, item, recipe, provided)
            finally:
                describe_standalone(workspace, item, build.binary)
        built = tuple(file for file in _targets(build, item).values() if file and file.is_file())
        libraries = tuple(file_api.library_folders(build.binary))
    return BuiltProgram(
        build.binary, built, recipe, options.soc, build.log, vendor, provided or Provided(), libraries
    )


def _has_older_rules(item: Standalone) -> bool:
    if isinstance(item, KernelLibrary):
        return not item.is_asc
    return isinstance(item, OwnProject) and uses_older_rules(item.cmake_folder)


def _targets(build: CMakeBuild, item: Standalone) -> dict[str, Path | None]:
    place = item.folder.relative_to(item.top) if isinstance(item, Subprogram) else None
    return file_api.targets(build.binary, place)


def _vendor_of(workspace: Workspace, package: OwnProject, folder: Path) -> Path | None:
    return build_program(workspace, package, folder).vendor


def _recipe(workspace: Workspace, item: Standalone) -> Recipe:
    if isinstance(item, KernelLibrary):
        return Recipe()
    options = workspace.options
    overrides = {name.partition(":")[0]: value for name, value in options.defines}
    settings = workspace.project.config.programs.get(item.name)
    if isinstance(item, Subprogram):
        return read_subprogram_recipe(item, overrides, settings or ProgramSettings())
    cmake_folder = item.cmake_folder if isinstance(item, OwnProject) else None
    return read_recipe(item.folder, options.soc.npu_arch or "", overrides, settings, cmake_folder)


def _build(build: CMakeBuild, item: Standalone, recipe: Recipe, provided: Provided | None) -> Path | None:
    project, options = build.workspace.project, build.workspace.options
    inputs = program_closure(project, item, options).files
    if isinstance(item, Program):
        from opsbuild.builder.render import render_program

        build_generated(build, render_program(plan_program(project, item, options)), inputs)
    elif isinstance(item, KernelLibrary):
        from opsbuild.builder.libraries import render_library

        build_generated(build, render_library(project, item, options), inputs)
    else:
        _discard_stale_project(build, inputs)
        with build.building():
            if build.product == "operators":
                return _build_package(build, item, recipe)
            _build_project(build, item, recipe, provided)
    return None


def _program_variables(workspace: Workspace) -> dict[str, str]:
    options, toolkit = workspace.options, workspace.toolkit
    variables = {"CMAKE_ASC_ARCHITECTURES": options.soc.npu_arch or ""}
    if options.mode != toolkit.default_mode:
        variables["CMAKE_ASC_RUN_MODE"] = options.mode
    if options.kernel_options:
        variables["CMAKE_ASC_FLAGS"] = flags_variable(options.kernel_options)
    return {**variables, **toolkit.cmake_variables("program")}


def build_generated(build: CMakeBuild, text: str, inputs: set[str]) -> None:
    workspace = build.workspace
    source = build.folder / ".generated"
    if not workspace.options.dry_run:
        write_if_changed(source / "CMakeLists.txt", text)
    expected = [*inputs, str(source / "CMakeLists.txt")]
    changes = build.discard_stale(expected)
    # CANN's older rules compile kernels in projects of their own, whose inputs cannot be told.
    if changes.files and any(map(_NESTS_BUILDS.search, build.state.configure_inputs)):
        build.start_afresh(expected)
    with build.building():
        build.configure(source, workspace.toolkit.cmake_variables("program"))
        build.make(["all"])


def _discard_stale_project(build: CMakeBuild, inputs: set[str]) -> None:
    """Starts afresh after a change whose outputs cannot be told, such as one to a custom command's input."""
    changes = build.discard_stale(inputs)
    # It may glob, read files or generate code while it configures.
    build.must_configure = True
    if not changes.files:
        return
    is_opaque = build.generator != "Ninja" or any(map(_NESTS_BUILDS.search, build.state.configure_inputs))
    untraced = (changes.files & build.rule_inputs()) - changes.compiled
    untraced.update(file for file in changes.files - changes.included if file.endswith(_BUILT_FROM))
    if is_opaque or untraced:
        build.start_afresh(inputs)


def _build_project(build: CMakeBuild, project: OwnProject, recipe: Recipe, provided: Provided | None) -> None:
    workspace, home = build.workspace, build.workspace.toolkit.home
    located = _toolkit_variables(workspace, project.cmake_folder)
    if provided:
        located["OPSBUILD_VENDORS"] = ";".join(map(str, provided.vendors))
    if located:
        located["CMAKE_PROJECT_INCLUDE_BEFORE"] = str(_TOOLKIT_FIRST)
    stated = workspace.project.config.programs.get(project.name)
    variables = {
        "CMAKE_PROJECT_INCLUDE": str(_KEEP_ASSERTS),
        # CMake 4 refuses a project that asks for less.
        "CMAKE_POLICY_VERSION_MINIMUM": "3.5",
        **_python_variables(workspace, project.cmake_folder),
        **recipe.variables,
        **located,
        **((stated and stated.cmake) or {}),
        **_program_variables(workspace),
    }
    if isinstance(project, Subprogram) and not workspace.toolkit.has_device_compiler:
        # Such examples are sized for a device, and work out their reference results in the same file.
        variables["CMAKE_ASC_FLAGS_RELEASE"] = "-O1"
    build.environment.update(DDK_PATH=str(home), NPU_HOST_LIB=str(home / "lib64"))
    if finds_torch_npu(project.cmake_folder):
        build.environment.update(workspace.toolkit.npu_variables(build.environment))
    build.configure(project.cmake_folder, variables)
    build.rule_inputs()
    build.make(_own_programs(build, project) if isinstance(project, Subprogram) else ["all"])


def _python_variables(workspace: Workspace, folder: Path) -> dict[str, str]:
    """An extension is built for the Python that will run its scripts."""
    names = ("Python3_EXECUTABLE", "Python_EXECUTABLE") if finds_torch_npu(folder) else ()
    python = workspace.toolkit.python or sys.executable
    return dict.fromkeys(names, shutil.which(python) or python)


def _own_programs(build: CMakeBuild, program: Subprogram) -> list[str]:
    if build.workspace.options.dry_run:
        return program_names(program.folder)
    if names := [name for name, file in _targets(build, program).items() if file]:
        return names
    flags = " ".join(f"-D{name}=ON" for name in switches(program.folder))
    raise NotForThisSoc(
        f"as configured for {build.workspace.options.soc.name}, its project leaves {program.name} out",
        f"Try {flags}." if flags else "Give the --soc and the -D variables that its README names.",
    )


def _toolkit_variables(workspace: Workspace, folder: Path) -> dict[str, str]:
    """Those that its run.sh would give it."""
    toolkit, options, text = workspace.toolkit, workspace.options, cmake_text(folder)
    names = ("ASCEND_CANN_PACKAGE_PATH", "ASCEND_HOME_PATH")
    variables = {name: str(toolkit.home) for name in names if f"${{{name}}}" in text}
    if uses_older_rules(folder):
        variables[names[0]] = str(toolkit.home)
        variables["SOC_VERSION"] = options.soc.chip
        # Their `cpu` is the CPU debugger, which would accept code that a device's compiler refuses.
        variables["RUN_MODE"] = options.mode if toolkit.has_device_compiler else "npu"
    return variables


def _compute_units(workspace: Workspace, folder: Path) -> list[str]:
    options = workspace.options
    listed = [] if options.soc_was_chosen else list(preset_units(workspace, folder))
    return listed or list(map(workspace.toolkit.compute_unit, options.socs))


def _build_package(build: CMakeBuild, project: OwnProject, recipe: Recipe) -> Path | None:
    toolkit, options = build.workspace.toolkit, build.workspace.options
    variables = {**preset_variables(project.folder), **recipe.variables}
    if options.soc_was_chosen or "ASCEND_COMPUTE_UNIT" not in recipe.variables:
        variables["ASCEND_COMPUTE_UNIT"] = ";".join(_compute_units(build.workspace, project.folder))
    if options.vendor_was_chosen:
        variables["vendor_name"] = options.vendor_name
    variables["ASCEND_CANN_PACKAGE_PATH"] = str(toolkit.home)
    variables["CMAKE_INSTALL_PREFIX"] = str(build.binary / "staged")
    variables["CMAKE_BUILD_TYPE"] = options.build_type
    build.configure(project.folder, {**variables, **toolkit.cmake_variables("operators")})
    build.rule_inputs()
    build.make(["all", "binary"] if "binary" in file_api.targets(build.binary) else ["all"])
    if not options.dry_run:
        shutil.rmtree(build.binary / "staged", ignore_errors=True)
    build.install()
    vendor = re.search(r".*/packages/+vendors/[^/\n]+(?=/)", "\n".join(build.installed_files()))
    return Path(vendor[0]) if vendor else None
