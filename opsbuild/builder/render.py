"""Turns a plan into the text of a CMakeLists.txt."""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from opsbuild.builder.aicpu import aicpu_operators
from opsbuild.builder.flags import HostFlags, kernel_flag, program_flags
from opsbuild.builder.plan import TOOLKIT_HOST_INCLUDES, OperatorPlan, ProgramPlan
from opsbuild.errors import UsageError
from opsbuild.naming import snake_case
from opsbuild.project.description import TOOLKIT, Library
from opsbuild.project.discovery import GENERATED_MARK, read_source
from opsbuild.project.includes import reachable
from opsbuild.project.sources import OperatorSources
from opsbuild.rendering import cmake_quote, render
from opsbuild.toolkit.base import Toolkit
from opsbuild.toolkit.soc import SOCS

PACKAGE = "operators"
KERNEL_LIBRARY = "op_kernels"
_Value = TypeVar("_Value")
# What a program links if it includes these headers, as the toolkit's samples do.
_LIBRARIES_BY_HEADER = {"tiling/": ("tiling_api", "register", "platform", "m", "dl")}


def render_program(plan: ProgramPlan, source_root: Path | None = None) -> str:
    """`source_root` is the project's root as the file names it; by default its absolute path."""
    sources = plan.program.sources
    code = "".join(map(read_source, reachable(sources, plan.includes)))
    implied = [name for header, names in _LIBRARIES_BY_HEADER.items() if header in code for name in names]
    return render(
        "cmake/program.cmake.j2",
        **_common_values(plan, source_root, sources),
        kernel_flags=program_flags,
        libraries=list(dict.fromkeys([*plan.libraries, *implied])),
    )


def render_operators(
    plan: OperatorPlan,
    compute_units: Mapping[str, str] | None = None,
    source_root: Path | None = None,
    toolkit: Toolkit | None = None,
) -> str:
    """`compute_units` has the toolkit's name for each SoC. A `toolkit` may refuse kernel options."""

    def gathered(part: Callable[[OperatorSources], Iterable[_Value]]) -> list[_Value]:
        return list(dict.fromkeys(value for operator in plan.operators for value in part(operator.sources)))

    units = compute_units or {soc.name: soc.name for soc in plan.socs}
    kinds = gathered(lambda sources: sources.definitions)
    definitions = gathered(_definition_sources)
    api, tiling, inference = (
        gathered(lambda s: s.api),
        gathered(lambda s: s.tiling),
        gathered(lambda s: s.inference),
    )
    # With no OpDef to generate it from, an AI CPU operator's prototype is registered by its header.
    aicpu_protos = gathered(lambda s: s.proto_headers if s.aicpu and not s.definitions else ())
    generates_api = any(kind != "aclnn_exclude" for _, kind in kinds)
    libraries = {"op_api": api or generates_api, "op_tiling": tiling, "op_proto": inference or aicpu_protos}
    _require_host_code(plan, any(libraries.values()), bool(tiling))
    if toolkit:
        _check_kernel_options(plan, toolkit)
    flags = HostFlags()
    host_flags = flags.words(plan.host_options)
    own_flags = {operator.name: flags.words(operator.sources.host_options) for operator in plan.operators}
    library_flags = {
        "op_api": flags.words(plan.library_options("api")),
        "op_tiling": flags.words(plan.library_options("tiling")),
        "op_proto": flags.words(plan.library_options("inference")),
    }
    # One library's options can break another's sources, so a borrowed file gets those of its own.
    borrowed_flags = {
        file: library_flags["op_api" if "op_api" in file.parts[-4:] else "op_tiling"]
        for file in plan.borrowed_sources
    }
    declared_definition_flags = flags.words(plan.library_options("definitions", "tiling"))
    file_flags = {
        file: flags.words(options)
        for operator in plan.operators
        for file, options in operator.sources.description.file_options.items()
    }
    absent = {
        units[soc.name]: [d.op_type for d, _ in kinds if not d.kernel_file(soc.all_names)]
        for soc in plan.socs
    }
    copies: dict[str, list[Path]] = {}
    for place, file in plan.kernel_copies.items():
        copies.setdefault(place.rpartition("/")[0], []).append(file)
    kernel_tops = list(dict.fromkeys(kernels.name.partition("/")[0] for kernels in plan.kernel_folders))
    built = {operator.name for operator in plan.operators if operator.sources.kernels}
    return render(
        "cmake/operators.cmake.j2",
        **_common_values(plan, source_root, [*api, *tiling, *inference]),
        package=PACKAGE,
        toolkit_folders=TOOLKIT_HOST_INCLUDES,
        kernel_library=KERNEL_LIBRARY,
        compute_units=units,
        chips={name: SOCS[name].chip if unit == name else unit for name, unit in units.items()},
        definitions=definitions,
        definitions_have_tiling=any(definition.registers_functions for definition, _ in kinds),
        opbase=plan.host_opbase or next(filter(None, (each.kernel_opbase for each in plan.operators)), None),
        definition_headers=list(reachable(definitions, plan.definition_includes))[len(definitions) :],
        kernel_flag=kernel_flag,
        host_flags=host_flags,
        own_flags=own_flags,
        library_flags=library_flags,
        toolkit_first=[
            target
            for target, library in (("op_tiling", "tiling"), ("op_proto", "inference"))
            if libraries[target] and library in gathered(lambda sources: sources.description.toolkit_first)
        ],
        borrowed_toolkit_first=[
            file
            for file in plan.borrowed_sources
            if _library_of(file) in gathered(lambda sources: sources.description.toolkit_first)
        ],
        file_flags=file_flags,
        borrowed_flags=borrowed_flags,
        definition_flags=declared_definition_flags
        + [word for words in dict.fromkeys(map(tuple, own_flags.values())) for word in words],
        flag_files=flags.files,
        inner_definitions=list(dict.fromkeys(d.file for d, kind in kinds if kind == "aclnn_inner")),
        hand_written=[snake_case(definition.op_type) for definition, kind in kinds if kind != "aclnn"],
        absent_op_types={unit: op_types for unit, op_types in absent.items() if op_types},
        generates_api=generates_api,
        api=api,
        exported_api=[file for file in api if file.name.startswith("acl")] or api,
        tiling=tiling,
        inference=inference,
        libraries=[name for name, present in libraries.items() if present],
        api_headers=gathered(lambda sources: sources.api_headers),
        proto_headers=gathered(lambda sources: sources.proto_headers),
        aicpu=aicpu_operators(plan),
        aicpu_protos=aicpu_protos,
        kernel_folders=copies,
        header_only_kernels=[name for name in kernel_tops if name not in built],
        kernel_tops=kernel_tops,
    )


def _library_of(borrowed: Path) -> Library:
    """The one that its owner builds it into."""
    if "op_api" in borrowed.parts[-4:]:
        return "api"
    return "inference" if "infer" in borrowed.name else "tiling"


def _require_host_code(plan: OperatorPlan, has_any: bool, has_tiling: bool) -> None:
    folder = plan.operators[0].sources.operator.folder
    if not has_any:
        raise UsageError(
            f"{folder} has nothing to build",
            "An operator needs an OpDef with OP_ADD in op_host/, an op_api/, or a prototype in op_graph/.",
        )
    if plan.kernel_folders and not has_tiling:
        raise UsageError(
            f"{folder} has a kernel but no tiling for {plan.socs[0].name}", "Add op_host/<name>_tiling.cpp."
        )


def _check_kernel_options(plan: OperatorPlan, toolkit: Toolkit) -> None:
    for operator in plan.operators:
        includes = [f"-I{folder}" for folder in operator.kernel.includes]
        for kernel in operator.sources.kernels:
            toolkit.check_kernel_options([*includes, *kernel.options, *plan.kernel_options])


def _definition_sources(sources: OperatorSources) -> list[Path]:
    """An OpDef that names its tiling or inference function does not load without the file that has it."""
    files = [definition.file for definition, _ in sources.definitions]
    if any(definition.registers_functions for definition, _ in sources.definitions):
        files += [*sources.tiling, *sources.inference]
    return files


def _common_values(
    plan: OperatorPlan | ProgramPlan, source_root: Path | None, sources: Iterable[Path]
) -> dict[str, object]:
    return {
        "mark": GENERATED_MARK,
        "plan": plan,
        "source_root": source_root or plan.root,
        "path": partial(cmake_path, plan.root),
        "has_c": any(source.suffix == ".c" for source in sources),
    }


def cmake_path(root: Path, path: Path, prefix: str = "") -> str:
    if any(character in str(path) for character in ';"\\\n'):
        raise UsageError(f"CMake cannot build {path}", 'Rename it without `;`, `"`, `\\` or a line break.')
    for base, variable in ((str(root), "SOURCE_ROOT"), (TOOLKIT, "ASCEND_CANN_PACKAGE_PATH")):
        if f"{path}/".startswith(f"{base}/"):
            return f'"{prefix}${{{variable}}}{cmake_quote(str(path).removeprefix(base))[1:-1]}"'
    return cmake_quote(f"{prefix}{path}")
