"""Everything that a generated CMakeLists.txt says, as frozen values. Planning starts no process."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from opsbuild.builder.borrowing import Borrowing
from opsbuild.builder.kernel_folders import KernelFolder, KernelLayout, kernel_layout
from opsbuild.builder.nearby import Includes
from opsbuild.builder.opbase import Opbase, find_opbase, includes_opbase
from opsbuild.errors import UsageError
from opsbuild.project.description import TOOLKIT, Library
from opsbuild.project.discovery import HOST_SUFFIXES, read_source
from opsbuild.project.flag_paths import from_folder, whole_flags
from opsbuild.project.includes import included_names
from opsbuild.project.items import Operator, Program
from opsbuild.project.program_settings import ProgramSettings
from opsbuild.project.project import Project
from opsbuild.project.relations import called_by_examples, examples_call, helper_folders, tiling_owners
from opsbuild.project.sources import OperatorSources
from opsbuild.toolkit.base import Mode
from opsbuild.toolkit.soc import Soc
from opsbuild.workspace import BuildOptions

_COMMON_INCLUDES = (
    "common/inc",
    "common/include",
    "common/inc/op_api",
    "common/inc/external",
    "common/stub/op_api",
)
TOOLKIT_HOST_INCLUDES = (
    *("include/aclnn", "include/exe_graph", "include/external", "include/tiling"),
    *("include/op_common", "include/op_common/op_host", "pkg_inc", "pkg_inc/base"),
    *("pkg_inc/op_common", "pkg_inc/op_common/op_host", "pkg_inc/aicpu", "pkg_inc/runtime"),
    *(
        "pkg_inc/profiling",
        "include/base",
        "include/experiment/metadef",
        "include/experiment/metadef/common/util",
    ),
)
"""Host code searches those of these that the toolkit has, after its include/."""
_FOR_TILING = re.compile("DataDependency|Tiling")


class NotForThisSoc(UsageError):
    """The source says that it is for other chips."""


@dataclass(frozen=True)
class PlannedOperator:
    sources: OperatorSources
    kernel: KernelLayout
    borrowed_sources: tuple[Path, ...]
    """From common/ and from other operators, for the headers that it includes."""
    host_includes: tuple[Path, ...]
    """The plan's, as they would be if it were built alone."""
    nearby_includes: tuple[Path, ...]
    """For its host code alone, after all others."""
    host_opbase: Opbase | None = None
    """The user's, if the host code names a header that only opbase has."""
    kernel_opbase: Opbase | None = None

    @property
    def name(self) -> str:
        return self.sources.operator.name

    @property
    def host_sources(self) -> list[Path]:
        sources = self.sources
        return list(
            dict.fromkeys([*sources.tiling, *sources.inference, *sources.api, *self.borrowed_sources])
        )

    @property
    def folders(self) -> tuple[Path, ...]:
        """An edit in one of these makes a built package out of date."""
        own = self.sources.operator.folder
        return (own, *(kernels.folder for kernels in self.kernel.folders if kernels.folder.parent != own))


@dataclass(frozen=True)
class OperatorPlan:
    root: Path
    vendor: str
    socs: tuple[Soc, ...]
    build_type: str
    operators: tuple[PlannedOperator, ...]
    borrowed_sources: tuple[Path, ...]
    """Those of all operators, less what one of them builds itself."""
    host_includes: tuple[Path, ...]
    toolkit_includes: tuple[str, ...]
    """The toolkit's folders that the project's CMake names."""
    host_options: tuple[str, ...]
    kernel_options: tuple[str, ...]
    configured_flags: tuple[str, ...]
    """Those of the two that come from opsbuild.yaml."""
    aicpu_library: str
    kernels_use_opbase: bool
    """An upstream checkout's kernels may include the toolkit's op_common/op_kernel/ as op_kernel/."""

    @property
    def host_opbase(self) -> Opbase | None:
        return next(filter(None, (operator.host_opbase for operator in self.operators)), None)

    @property
    def kernel_folders(self) -> list[KernelFolder]:
        folders = (folder for operator in self.operators for folder in operator.kernel.folders)
        by_place = {(kernels.name, kernels.folder): kernels for kernels in folders}
        return list(by_place.values())

    @property
    def kernel_copies(self) -> dict[str, Path]:
        """Each file's place under <build>/kernels/, and its original."""
        copies: dict[str, Path] = {}
        for kernels in self.kernel_folders:
            for file in kernels.files:
                place = kernels.name + str(file).removeprefix(str(kernels.folder))
                if copies.get(place, file) != file and not kernels.overwrites:
                    raise UsageError(
                        f"kernels include both {copies[place]} and {file} as ../{place}",
                        "Rename one, or choose between their operators with --ops.",
                    )
                copies[place] = file
        return copies

    @property
    def described_by(self) -> list[str]:
        """The files that the project's CMake read, and the folders that it listed."""
        return list(
            dict.fromkeys(path for each in self.operators for path in each.sources.description.read_paths)
        )

    @property
    def definition_includes(self) -> list[Path]:
        """Code generation compiles all OpDefs with one set of options."""
        nearby = (folder for operator in self.operators for folder in operator.nearby_includes)
        return list(dict.fromkeys([*self.host_includes, *nearby]))

    def library_options(self, *libraries: Library) -> list[str]:
        """What the project's CMake gives them. As upstream, operators share a library and its options."""
        descriptions = [operator.sources.description for operator in self.operators]
        words = (
            word for library in libraries for each in descriptions for word in each.options.get(library, ())
        )
        by_name: dict[tuple[str, ...], tuple[str, ...]] = {}
        for flag in whole_flags(words):
            by_name.setdefault((flag[0].partition("=")[0], *flag[1:]), flag)
        return [word for flag in by_name.values() for word in flag]

    def without_flags(self) -> "OperatorPlan":
        """Without those of the command line."""
        if self.host_options + self.kernel_options == self.configured_flags:
            return self
        return replace(self, host_options=self.configured_flags, kernel_options=())


@dataclass(frozen=True)
class ProgramPlan:
    root: Path
    program: Program
    npu_arch: str
    mode: Mode
    build_type: str
    includes: tuple[Path, ...]
    options: tuple[str, ...]
    libraries: tuple[str, ...]


def plan_program(project: Project, program: Program, options: BuildOptions) -> ProgramPlan:
    if len(options.socs) > 1:
        raise UsageError(f"{program.name} is a program, and is built for one SoC", "Give one --soc.")
    if options.soc.npu_arch is None:
        raise UsageError(f"kernel programs cannot be built for {options.soc.name}", "Choose another --soc.")
    settings = project.config.programs.get(program.name, ProgramSettings())
    return ProgramPlan(
        root=project.root,
        program=program,
        npu_arch=options.soc.npu_arch,
        mode=options.mode,
        build_type=options.build_type,
        includes=(program.folder, *project.configured_folders("include")),
        options=(*settings.options, *options.kernel_options),
        libraries=settings.libraries,
    )


def plan_operators(
    project: Project, operators: Sequence[Operator], options: BuildOptions, for_examples: bool = False
) -> OperatorPlan:
    """The operators, with all that they depend on and, `for_examples`, all that their examples call."""
    return _Planner(project, options, operators if for_examples else ()).plan(operators)


def plan_unit_tests(project: Project, operator: Operator, options: BuildOptions) -> OperatorPlan:
    """A folder with no OpDef has no tiling in a package of its own, but its tests call that too."""
    planner = _Planner(project, options, ())
    if (sources := project.sources(operator, options.socs)).shared_tiling:
        planner.chosen[operator.name] = sources.with_helper(sources)
    return planner.plan([operator])


def require_soc(sources: OperatorSources, socs: tuple[Soc, ...]) -> None:
    if sources.is_for_other_socs:
        raise NotForThisSoc(
            f"{sources.operator.name} is for {', '.join(sources.declared_socs)}, not {socs[0].name}",
            f'Choose one of those with --soc, or add AddConfig("{socs[0].name}") to its OpDef.',
        )


def host_search_path(project: Project, operators: Sequence[OperatorSources]) -> list[Path]:
    """Without operators' own folders, in which headers of one name are common."""
    declared = (
        folder
        for sources in operators
        for folder in sources.description.includes
        if not folder.is_relative_to(sources.operator.folder)
    )
    common = [
        *([project.root] if project.upstream else []),
        *(project.root / name for name in _COMMON_INCLUDES),
    ]
    folders = dict.fromkeys([*project.configured_folders("include"), *declared, *common])
    return list(filter(Path.is_dir, folders))


class _Planner:
    def __init__(self, project: Project, options: BuildOptions, to_run: Sequence[Operator]) -> None:
        self.project = project
        self.options = options
        self.to_run = to_run
        self.chosen: dict[str, OperatorSources] = {}
        self.borrowed: dict[str, dict[Path, None]] = {}
        self.nearby: dict[str, dict[Path, None]] = {}
        self.borrowing = Borrowing(project, options.socs)
        self.includes = Includes(project.root)
        self.search_paths: dict[tuple[Path, ...], list[Path]] = {}
        self.kernel_search_path = project.configured_folders("include")
        self.opbase = find_opbase(project.root, options.third_party_folder(project))
        self.hosts_with_opbase: set[str] = set()

    def plan(self, operators: Sequence[Operator]) -> OperatorPlan:
        for operator in operators:
            self._add(operator)
            require_soc(self.chosen[operator.name], self.options.socs)
        done = 0
        while pending := list(self.chosen.values())[done:]:
            done += len(pending)
            for sources in pending:
                self._add_dependencies(sources)
        self._check_op_types()
        own = {file for sources in self.chosen.values() for file in _host_sources(sources)}
        borrowed = dict.fromkeys(file for files in self.borrowed.values() for file in files)
        config = self.project.config
        return OperatorPlan(
            root=self.project.root,
            vendor=self.options.vendor_folder or f"{self.options.vendor_name}_{self.project.name}",
            socs=self._served_socs(),
            build_type=self.options.build_type,
            operators=tuple(self._with_kernels(sources) for sources in self.chosen.values()),
            borrowed_sources=tuple(file for file in borrowed if file not in own),
            host_includes=tuple(host_search_path(self.project, list(self.chosen.values()))),
            toolkit_includes=tuple(dict.fromkeys(self._toolkit_includes())),
            host_options=self.options.host_options,
            kernel_options=self.options.kernel_options,
            configured_flags=from_folder((*config.host_options, *config.kernel_options), self.project.root),
            aicpu_library=f"lib{self.project.name}_aicpu_kernels.so",
            kernels_use_opbase=bool(self.project.upstream),
        )

    def _toolkit_includes(self) -> Iterator[str]:
        folders = (str(folder) for sources in self.chosen.values() for folder in sources.description.includes)
        return (folder.removeprefix(f"{TOOLKIT}/") for folder in folders if folder.startswith(f"{TOOLKIT}/"))

    def _served_socs(self) -> tuple[Soc, ...]:
        """CANN's build fails on a SoC that no operator is for."""
        definitions = [
            definition for sources in self.chosen.values() for definition, _ in sources.definitions
        ]
        served = tuple(s for s in self.options.socs if any(d.kernel_file(s.all_names) for d in definitions))
        return served or self.options.socs

    def _add(self, operator: Operator) -> None:
        if (known := self.chosen.get(operator.name)) and known.operator != operator:
            raise UsageError(
                f"{known.operator.folder} and {operator.folder} have one name, and cannot share a package",
                "Choose between them with --ops PATH.",
            )
        self.chosen[operator.name] = known or self._needed(self.project.sources(operator, self.options.socs))

    def _needed(self, sources: OperatorSources) -> OperatorSources:
        if not (self.options.only_by_opdef and sources.kernels):
            return sources
        # Such a launch infers no shapes, but those files may register more.
        serves_tiling = any(_FOR_TILING.search(read_source(file)) for file in sources.inference)
        return replace(
            sources,
            definitions=tuple((definition, "aclnn_exclude") for definition, _ in sources.definitions),
            inference=sources.inference if serves_tiling else (),
            api=(),
            api_headers=(),
            aicpu=None,
        )

    def _is_for_api_alone(self, needed: OperatorSources, user: OperatorSources) -> bool:
        reached = self.includes.walk(_host_sources(user), host_search_path(self.project, [user]), {})
        return not any(file.is_relative_to(needed.operator.folder / "op_host") for file in reached)

    def _add_dependencies(self, sources: OperatorSources) -> None:
        operator = sources.operator
        # An AI CPU operator with no API of its own is of no use without the one that its examples call.
        follows_examples = operator in self.to_run or (
            sources.aicpu and not sources.definitions and not sources.api
        )
        follows_examples = follows_examples and not self.options.only_by_opdef
        called = called_by_examples(self.project, sources) if follows_examples else []
        lenders = list(tiling_owners(self.project, sources))
        names = list(dict.fromkeys([*sources.dependencies, *lenders, *called]))
        for name in (name for name in names if name not in self.chosen):
            needed = self.borrowing.dependency(name, operator)
            if needed.shared_tiling:
                sources = self.chosen[operator.name] = self._needed(sources.with_helper(needed))
                names += [further for further in needed.dependencies if further not in names]
            elif (
                self.options.only_by_opdef and name not in lenders and self._is_for_api_alone(needed, sources)
            ):
                continue
            elif self._is_built(needed) or (follows_examples and examples_call(sources, needed)):
                self.chosen.setdefault(needed.operator.name, self._needed(needed))
        borrowed = self.borrowed[operator.name] = {}
        declared = sources.description.includes
        nearby = self.nearby[operator.name] = {f: None for f in declared if f.is_relative_to(operator.folder)}
        if declared not in self.search_paths:
            self.search_paths[declared] = host_search_path(self.project, [sources])
        companions = partial(self.borrowing.implementations, sources)
        for file in self.includes.walk(
            _host_sources(sources), self.search_paths[declared], nearby, companions
        ):
            borrowed.update(dict.fromkeys(companions(file)))
            if self.opbase and includes_opbase([file]):
                self.hosts_with_opbase.add(operator.name)
            if file.parent.name == "op_api" and file.suffix not in HOST_SUFFIXES:
                self._add_launched(file)

    def _is_built(self, needed: OperatorSources) -> bool:
        """The toolkit's own stands in for one with no OpDef for these SoCs, whose API is only borrowed."""
        is_operator = needed.operator in self.project.by_name.get(needed.operator.name, ())
        return bool(needed.definitions) or (
            is_operator and not needed.is_for_other_socs and not self.project.upstream
        )

    def _add_launched(self, header: Path) -> None:
        """An API that calls another operator's needs that operator's kernel, if the project has one."""
        owners = (
            item for folder in header.parents[1:3] for item in self.project.by_name.get(folder.name, ())
        )
        owner = next((o for o in owners if isinstance(o, Operator) and o.folder in header.parents), None)
        if owner is None or owner.name in self.chosen:
            return
        try:
            sources = self.project.sources(owner, self.options.socs)
        except UsageError:  # The toolkit's own copy of it may serve.
            return
        taken = {definition.op_type for known in self.chosen.values() for definition, _ in known.definitions}
        if sources.kernels and taken.isdisjoint(kernel.op_type for kernel in sources.kernels):
            launchers = tuple(file for file in sources.api if not file.name.startswith("aclnn"))
            self.chosen[owner.name] = replace(sources, api=launchers, api_headers=(), aicpu=None)

    def _check_op_types(self) -> None:
        files: dict[str, Path] = {}
        for sources in self.chosen.values():
            for definition, _ in sources.definitions:
                if files.setdefault(definition.op_type, definition.file) != definition.file:
                    raise UsageError(
                        f"{files[definition.op_type]} and {definition.file} both define {definition.op_type}",
                        "Rename one, or choose between them with --ops.",
                    )

    def _with_kernels(self, sources: OperatorSources) -> PlannedOperator:
        operator, layout = sources.operator, KernelLayout()
        if sources.kernels:
            siblings = partial(self._sibling_kernels, operator)
            layout = kernel_layout(sources, self.kernel_search_path, self.includes, siblings)
        kernel_files = (file for kernels in layout.folders for file in kernels.files)
        reached = self.includes.walk(kernel_files, layout.includes, {})
        return PlannedOperator(
            sources,
            layout,
            tuple(self.borrowed[operator.name]),
            tuple(self.search_paths[sources.description.includes]),
            tuple(self.nearby[operator.name]),
            host_opbase=self.opbase if operator.name in self.hosts_with_opbase else None,
            kernel_opbase=self.opbase if self.opbase and includes_opbase(reached) else None,
        )

    def _sibling_kernels(self, user: Operator, name: str) -> Iterator[Path]:
        chosen = (sources.operator.folder for sources in self.chosen.values())
        items = sorted(self.project.by_name.get(name, []), key=lambda i: i.experimental != user.experimental)
        folders = [*(folder for folder in chosen if folder.name == name), user.folder.parent / name]
        for folder in (*folders, *(item.folder for item in items), *helper_folders(self.project, name, user)):
            yield folder / "op_kernel"


class HostCode:
    """For building some of an operator's host code without the rest, on any SoC."""

    def __init__(self, project: Project, operator: Operator, options: BuildOptions) -> None:
        self._project, self._socs = project, options.socs
        self._borrowing = Borrowing(project, options.socs)
        self._includes = Includes(project.root)
        self.sources = self.sources_of(operator)
        self.search_path = host_search_path(project, [self.sources])

    def sources_of(self, operator: Operator) -> OperatorSources:
        return self._project.sources(operator, self._socs)

    def with_borrowed(self, files: Iterable[Path]) -> list[Path]:
        """The files, and the sources that go with the headers that they include."""
        found = dict.fromkeys(files)
        companions = partial(self._borrowing.implementations, self.sources)
        for file in self._includes.walk(list(found), self.search_path, {}, companions):
            found.update(dict.fromkeys(companions(file)))
        return list(found)

    def lent_api(self) -> list[Path]:
        """The sources in which its dependencies implement an API whose header it has."""
        operator = self.sources.operator
        lenders = (self._borrowing.dependency(name, operator) for name in self.sources.dependencies)
        return [
            source
            for lender in lenders
            for source in lender.api
            for name in included_names(source)
            if (header := self._includes.find(name, source.parent, self.search_path, {}))
            and header.is_relative_to(operator.folder)
            and header.name.startswith("aclnn_")
            and not header.with_suffix(".cpp").is_file()
        ]

    def shape_owners(self, api: Iterable[Path]) -> list[OperatorSources]:
        """The operators whose shape functions INFER_SHAPE in these files may need: those that own them."""
        by_name = self._project.by_name
        asking = (file for file in api if re.search(r"\bINFER_SHAPE\s*\(", read_source(file)))
        owners = (
            item
            for file in asking
            for folder in file.parents
            for item in by_name.get(folder.name, ())
            if isinstance(item, Operator) and item.folder == folder
        )
        return [self.sources_of(owner) for owner in dict.fromkeys(owners)]

    def reached(self, file: Path, further: Sequence[Path] = ()) -> list[Path]:
        return list(self._includes.walk([file], [*self.search_path, *further], {}))

    def includes_for(self, file: Path) -> list[Path]:
        """The folders that it needs besides `search_path`."""
        folder = self.sources.operator.folder
        declared = self.sources.description.includes if file.is_relative_to(folder) else ()
        nearby = {each: None for each in declared if each.is_relative_to(folder)}
        list(self._includes.walk([file], self.search_path, nearby))
        return list(nearby)


def _host_sources(sources: OperatorSources) -> list[Path]:
    definitions = (definition.file for definition, _ in sources.definitions)
    return [*definitions, *sources.tiling, *sources.inference, *sources.api]
