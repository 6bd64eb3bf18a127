"""Builds an operator's tiling and shape functions into the library that its tests load."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from opsbuild.builder.nearby import Includes
from opsbuild.builder.plan import OperatorPlan, PlannedOperator
from opsbuild.cpp_text import without_comments
from opsbuild.naming import snake_case
from opsbuild.project.description import Library
from opsbuild.project.discovery import read_source
from opsbuild.project.includes import included_names
from opsbuild.project.items import Operator
from opsbuild.project.project import Project
from opsbuild.project.relations import tiling_owners
from opsbuild.testing.unit.protocol import Job

_REGISTERS_INFERENCE = re.compile(r"\.\s*Infer(?:Shape|DataType|OutDataType)")
_TYPE_NAME = re.compile(r'"([A-Z][A-Za-z\d]*)"')
_OPBASE_FOLDERS = ("include/op_common", "pkg_inc/op_common")
_AS_LIBRARY = ("-fvisibility=hidden", "-g1")
_AS_TILING = ("-DOP_TILING_LIB", "-DASCEND_OPTILING_UT")


def host_library(
    job: Job, plan: OperatorPlan, output: Path, with_tiling: bool, others: Sequence[Path] = ()
) -> Path:
    """Shape tests do without the tiling code, which is slower to build and may be for another SoC.

    `others` are libraries that are loaded with it.
    """
    owners = {
        file: operator
        for operator in reversed(plan.operators)
        for file in (*operator.borrowed_sources, *operator.sources.tiling, *operator.sources.inference)
    }
    walked = Includes(plan.root).walk(
        _roots(job, plan, with_tiling), plan.definition_includes, {}, partial(_implementations, list(owners))
    )
    groups: dict[tuple[str, ...], list[Path]] = {}
    for file in (file for file in walked if file in owners):
        groups.setdefault(_flags(job, plan, owners[file], file), []).append(file)
    objects = [
        made for flags, files in groups.items() for made in job.compiler.objects(files, flags, counted=True)
    ]
    if with_tiling and plan.host_opbase:
        flags = (*job.toolkit_flags, *opbase_flags(plan), *_AS_LIBRARY, *_AS_TILING, *plan.host_options)
        objects += job.compiler.objects(plan.host_opbase.tiling_sources, flags)
    loaded = ["-Wl,--push-state,--no-as-needed", *map(str, others), "-Wl,--pop-state"]
    return job.compiler.link(output, objects, ["-shared", *loaded, "-lregister", "-lnnopbase"])


def named_operators(project: Project, operator: Operator, test: Path) -> list[Operator]:
    """The others whose types are strings in a test of `operator`. It may ask for their shape functions."""
    names = dict.fromkeys(map(snake_case, _TYPE_NAME.findall(without_comments(read_source(test)))))
    return [
        item
        for name in names
        for item in project.by_name.get(name, ())
        if isinstance(item, Operator) and name != operator.name and item.experimental == operator.experimental
    ]


def opbase_flags(plan: OperatorPlan) -> list[str]:
    """They follow the toolkit's."""
    return [f"-I{folder}" for folder in (plan.host_opbase.host_includes if plan.host_opbase else ())]


def _roots(job: Job, plan: OperatorPlan, with_tiling: bool) -> list[Path]:
    sources = plan.operators[0].sources
    if not with_tiling:
        mixed = (file for file in sources.tiling if _REGISTERS_INFERENCE.search(read_source(file)))
        return [*sources.inference, *mixed]
    lenders = {plan.root / folder for folder in tiling_owners(job.workspace.project, sources)}
    lent = (each.sources for each in plan.operators if each.sources.operator.folder in lenders)
    return [*sources.inference, *sources.tiling, *(file for each in lent for file in each.tiling)]


def _implementations(candidates: Sequence[Path], header: Path) -> list[Path]:
    """The sources that have the header's name, or that include it first."""
    if header in candidates:
        return []
    # An operator's API and its kernel often have headers of one name.
    candidates = [file for file in candidates if file.parent.name != "op_api" or "op_api" in header.parts]
    named = [file for file in candidates if file.stem == header.stem]
    return named or [file for file in candidates if _first_header(file) == header.name]


def _first_header(source: Path) -> str:
    return next((Path(name).name for name in included_names(source) if name.endswith(".h")), "")


def _flags(job: Job, plan: OperatorPlan, owner: PlannedOperator, file: Path) -> tuple[str, ...]:
    """Those of a package's build, and the macro by which upstream's sources know a test's."""
    sources, home = owner.sources, job.workspace.toolkit.home
    is_shaping = file in sources.inference or (file in owner.borrowed_sources and "infer" in file.name)
    is_inference = is_shaping and file not in sources.tiling
    library: Library = "inference" if is_inference else "tiling"
    first = _OPBASE_FOLDERS if library in sources.description.toolkit_first else ()
    return (
        *(f"-I{folder}" for folder in (*(home / name for name in first), *owner.host_includes)),
        *job.toolkit_flags,
        *opbase_flags(plan),
        *(
            f"-I{folder}"
            for folder in (*(home / name for name in plan.toolkit_includes), *owner.nearby_includes)
        ),
        *_AS_LIBRARY,
        *job.compiler.standard_headers(_AS_LIBRARY),
        *(("-DOP_PROTO_LIB", "-DASCEND_OPSPROTO_UT") if is_inference else _AS_TILING),
        *plan.library_options(library),
        *plan.host_options,
        *sources.host_options,
        *sources.description.file_options.get(file, ()),
    )
