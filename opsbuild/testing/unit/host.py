"""The op_host suite: tests that call an operator's tiling and shape functions through the registry."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from opsbuild.builder.failure import BuildError, headline
from opsbuild.builder.nearby import Includes
from opsbuild.builder.plan import NotForThisSoc, OperatorPlan, plan_operators
from opsbuild.builder.third_party import JSON
from opsbuild.cpp_text import only_code
from opsbuild.naming import snake_case
from opsbuild.project.discovery import HOST_SUFFIXES, read_source
from opsbuild.project.includes import included_names
from opsbuild.project.sources import files_in
from opsbuild.runner.examples import NothingToRun
from opsbuild.runner.outcome import Outcome
from opsbuild.testing.unit.host_library import host_library, named_operators, opbase_flags
from opsbuild.testing.unit.host_registration import SHAPE_TESTS, is_for_other_socs, registered_tests
from opsbuild.testing.unit.kernel_tiling import code_of
from opsbuild.testing.unit.protocol import Case, Job, Program, Suite, files_with_cases
from opsbuild.toolkit.soc import SOCS

_DEFAULT_LOADER = Path(__file__).with_name("runtime") / "host_loader.cpp"
_LIBRARY_NAME = re.compile(r'\blib\w+\.so(?=")')
_REGISTERED_TYPE = re.compile(r"\bIMPL_OP(?:_INFERSHAPE)?\s*\(\s*(\w+)")
_TILING = re.compile("tiling", re.IGNORECASE)
_OWN_MATMUL = "the emulator's Matmul tiling for this product is valid, but is not CANN's"
_MATMUL_HINT = "If only Matmul's block sizes and steps differ, run this case on CANN."


class HostSuite(Suite):
    part = "ophost"

    def files(self, job: Job) -> list[Path]:
        top = job.tests / "op_host"
        if not top.is_dir():
            return []
        folders = [top, *(top / name for name in job.soc.source_folders)]
        if job.workspace.project.upstream:
            folders += [file.parent for file in registered_tests(job)]
        files = (file for folder in dict.fromkeys(folders) for file in files_with_cases(folder))
        return [file for file in files if not file.name.startswith("test_aclnn_")]

    def build(self, job: Job, file: Path) -> Program:
        is_left_out = job.workspace.project.upstream and file not in registered_tests(job)
        if is_left_out and is_for_other_socs(job, file):
            raise NothingToRun(f"the checkout's CMake does not build it for {job.soc.name}")
        with_tiling = not file.match(SHAPE_TESTS) or bool(_TILING.search(only_code(read_source(file))))
        plan = job.plan if with_tiling else _plan_for_shapes(job)
        # Upstream's mains look for the library beside the program, or at this place below $BUILD_PATH.
        build = job.folder / "-".join(file.relative_to(job.tests / "op_host").with_suffix("").parts)
        folder = build / "tests/ut/op_host"
        folder.mkdir(parents=True, exist_ok=True)
        mains = files_in(job.helpers / "op_host", HOST_SUFFIXES)
        mains = [main for main in mains if main not in files_with_cases(main.parent)]
        names = [name for main in mains for name in _LIBRARY_NAME.findall(read_source(main))]
        name = next(iter(names), "libophost_ut.so")
        library = host_library(job, plan, folder / name, with_tiling, _shapes_of_others(job, file, folder))
        try:
            objects = _test_objects(job, plan, file, mains if names else [*mains, _DEFAULT_LOADER])
            program = job.link_tests(folder / file.stem, objects, ["-rdynamic", "-lregister", "-lnnopbase"])
        except BuildError as error:
            # Of the files that a checkout's CMake leaves out, some are sound and others long stale.
            if not is_left_out:
                raise
            reason = (
                f"the checkout's CMake leaves it out, and it does not build: {headline(error.first_error)}"
            )
            raise NothingToRun(reason) from None
        env = {"BUILD_PATH": str(build), "OPSBUILD_UNIT_LIBRARY": str(library)}
        return Program(program, env=env, libraries=(library,))

    def refine(self, job: Job, case: Case) -> Outcome:
        outcome = case.outcome
        if outcome.verdict != "failed" or outcome.hint or not case.has_own_matmul_tiling:
            return outcome
        return replace(outcome, reason=f"{_OWN_MATMUL}: {outcome.reason}", hint=_MATMUL_HINT)


def _shapes_of_others(job: Job, file: Path, folder: Path) -> list[Path]:
    """A library for each other operator that the test names, unless its own has a shape function for it."""
    project, libraries = job.workspace.project, list[Path]()
    own = code_of(project.sources(job.operator, (job.soc,)).inference)
    registered = set(map(snake_case, _REGISTERED_TYPE.findall(own)))
    for operator in named_operators(project, job.operator, file):
        if operator.name not in registered and project.sources(operator, (job.soc,)).inference:
            other = replace(job, operator=operator)
            output = folder / f"lib{operator.name}_shapes.so"
            libraries.append(host_library(other, _plan_for_shapes(other), output, with_tiling=False))
    return libraries


def _plan_for_shapes(job: Job) -> OperatorPlan:
    """Shape functions are the same on every SoC, so they are tested even if the kernel is for another."""
    try:
        return job.plan
    except NotForThisSoc:
        project, options = job.workspace.project, job.workspace.options
        declared = project.sources(job.operator, options.socs).declared_socs
        for soc in (soc for soc in SOCS.values() if set(soc.all_names).intersection(declared)):
            return plan_operators(project, [job.operator], replace(options, socs=(soc,)))
        raise


def _test_objects(job: Job, plan: OperatorPlan, file: Path, mains: Sequence[Path]) -> list[Path]:
    common, nearby = job.helpers / "common", dict.fromkeys(plan.operators[0].nearby_includes)
    helpers = files_in(common, HOST_SUFFIXES)
    shared_path = [common, *plan.operators[0].host_includes]
    # Shape tests then need no JSON, which only the tiling helpers use.
    headless = [each for each in helpers if not each.with_suffix(".h").is_file()]
    reached = list(
        Includes(plan.root).walk(
            [file, *mains, *headless],
            shared_path,
            nearby,
            lambda header: (each for each in helpers if each.stem == header.stem),
        )
    )
    uses_json = any(JSON.header in included_names(each) for each in reached)
    home = job.workspace.toolkit.home
    shared = [
        *job.test_flags_with(),
        *(job.third_party.flags(JSON) if uses_json else ()),
        *(f"-I{folder}" for folder in (*shared_path, home / "include/base/context_builder")),
        *job.toolkit_flags,
        *("-w", f"-DBUILD_SOC_VERSION={job.soc.name}", *plan.host_options),
    ]
    own = [
        *(f"-I{folder}" for folder in nearby),
        *opbase_flags(plan),
        *plan.operators[0].sources.host_options,
    ]
    return [
        *job.compiler.objects([file], [*shared, *own]),
        *job.compiler.objects([*mains, *(each for each in helpers if each in reached)], shared),
    ]


SUITE = HostSuite()
