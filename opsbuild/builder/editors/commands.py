"""How Clang is to read the files of an operator or a program. No command here builds anything."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from opsbuild.builder import file_api
from opsbuild.builder.editors import kernel_facts
from opsbuild.builder.editors.database import Command, item_folder, link
from opsbuild.builder.editors.headers import with_headers
from opsbuild.builder.files import write_if_changed
from opsbuild.builder.kernel_folders import KernelLayout
from opsbuild.builder.plan import TOOLKIT_HOST_INCLUDES, OperatorPlan, PlannedOperator
from opsbuild.cpp_text import without_comments
from opsbuild.freshness.compiles import search_folders
from opsbuild.naming import snake_case
from opsbuild.project.closure import CODE_SUFFIXES
from opsbuild.project.definitions import Definition, read_definitions
from opsbuild.project.description import TOOLKIT
from opsbuild.project.discovery import HOST_SUFFIXES, read_source
from opsbuild.project.flag_paths import whole_flags
from opsbuild.project.includes import files_under, reachable
from opsbuild.project.items import Item, KernelLibrary, Operator, OwnProject, Program, Standalone
from opsbuild.project.library_sources import host_sources, own_search_path
from opsbuild.project.own_project import operator_folders
from opsbuild.project.program_settings import ProgramSettings
from opsbuild.toolkit.base import EDITOR_HEADERS
from opsbuild.toolkit.soc import SOCS, Soc
from opsbuild.workspace import Workspace

# Any other flag may be one that only the real compiler knows.
_READING_FLAGS = ("-D", "-U", "-I", "-isystem", "-iquote", "-idirafter", "-include", "-imacros", "-std=")
# Clang refuses these by default, and the compiler that builds the file does not.
_LENIENCE = (
    "-Wno-unknown-attributes",
    "-Wno-ignored-attributes",
    "-Wno-unknown-pragmas",
    "-Wno-non-pod-varargs",
)
_HOST_LENIENCE = ("-Wno-c++11-narrowing",)
# Only so does it know `<<<...>>>`.
_AS_CUDA = (
    *("--cuda-host-only", "-nocudainc", "-nocudalib", "-Wno-unknown-cuda-version"),
    *("-Xclang", "-fcuda-allow-variadic-functions", "-include", str(EDITOR_HEADERS / "both_sides.h")),
)
_GENERATED = "generated/aclnnop"
_EXAMPLE_INCLUDES = ("include/graph", "include/ge", "include/aclnnop")


def last_binary(workspace: Workspace, item: Item) -> Path:
    """The CMake folder that last generated the item's headers, or else that of its own build."""
    generated = (item_folder(workspace.project, item) / _GENERATED).resolve()
    is_usable = generated.is_dir() and generated.is_relative_to(workspace.project.build_folder.resolve())
    return generated.parent if is_usable else workspace.item_folder(item) / "build"


class Describer:
    """`binary` is CMake's folder, where the build puts the headers that it generates."""

    def __init__(self, workspace: Workspace, item: Item, binary: Path) -> None:
        self._workspace, self._item, self._binary = workspace, item, binary
        self._home = workspace.toolkit.home
        self._folder = item_folder(workspace.project, item)
        # Through a link, the flags stay the same whichever folder was built last.
        self._generated = self._folder / _GENERATED
        link(self._generated, binary / "autogen")

    def operator(self, plan: OperatorPlan, operator: PlannedOperator) -> Iterator[Command]:
        sources, folder = operator.sources, operator.sources.operator.folder
        includes = [*operator.host_includes, *(self._home / name for name in plan.toolkit_includes)]
        includes += operator.nearby_includes
        opbase = operator.host_opbase
        after_toolkit = [f"-idirafter{folder}" for folder in (opbase.host_includes if opbase else ())]
        definitions = [definition for definition, _ in sources.definitions]

        def host(files: Iterable[Path], *options: str) -> Iterator[Command]:
            for file in files:
                own = (*sources.description.file_options.get(file, ()), *after_toolkit)
                yield self._host(file, includes, [*plan.host_options, *sources.host_options, *options, *own])

        declared = sources.description.options
        for_examples = [f"-I{folder / 'op_graph'}", *(f"-isystem{self._home / n}" for n in _EXAMPLE_INCLUDES)]
        hosts = [
            *host(
                (*sources.tiling, *operator.borrowed_sources), "-DOP_TILING_LIB", *declared.get("tiling", ())
            ),
            *host(
                (*sources.inference, *sources.proto_headers), "-DOP_PROTO_LIB", *declared.get("inference", ())
            ),
            *host((*sources.api, *sources.api_headers), *declared.get("api", ())),
            *host(
                (each.file for each in definitions),
                *declared.get("definitions", ()),
                *declared.get("tiling", ()),
            ),
            *host(_code_under(folder / "examples", HOST_SUFFIXES), *for_examples),
        ]
        if sources.aicpu:
            hosts += host(sources.aicpu.sources, *self._aicpu_flags(sources.aicpu.folder))
        # One operator's host code may register the tiling of another.
        lenders = () if sources.tiling else plan.operators
        tilers = [*hosts, *host(file for lender in lenders for file in lender.sources.tiling)]
        for kernel in sources.kernels[:1]:
            options = [*self._beside(operator.kernel), *kernel.options, *plan.kernel_options]
            if operator.kernel_opbase:
                options += [f"-I{folder}" for folder in operator.kernel_opbase.kernel_includes]
            if plan.kernels_use_opbase:
                options += [f"-I{self._home / name / 'op_common'}" for name in ("include", "pkg_inc")]
            definition = next(each for each in definitions if each.op_type == kernel.op_type)
            yield from self._kernel(
                folder / "op_kernel", kernel.entry, definition, kernel.soc, options, tilers
            )
        yield from self._with_headers(hosts)

    def standalone(self, item: Standalone) -> Iterator[Command]:
        project, options = self._workspace.project, self._workspace.options
        stated = project.config.programs.get(item.name, ProgramSettings()).options
        includes = [item.folder, *project.configured_folders("include")]
        if isinstance(item, OwnProject):
            yield from self._own_project(item)
            return
        files = list(item.sources)
        if isinstance(item, KernelLibrary):
            includes += [*own_search_path(item), *sorted(self._binary.glob("include/*"))]
            files += host_sources(item, includes)
        flags = [*(f"-I{folder}" for folder in includes), *stated, *options.kernel_options]
        yield from self._with_headers(
            self._program(file, flags)
            if file.suffix == ".asc" or (not isinstance(item, Program) and file in item.sources)
            else self._host(file, includes, ())
            for file in files
        )

    def _own_project(self, item: OwnProject) -> Iterator[Command]:
        """Its CMake says what it compiles, apart from an operator's kernel."""
        commands = [
            self._program(file, flags) if language == "ASC" else self._host(file, (), flags)
            for file, language, flags in file_api.compiles(self._binary)
            if file.is_relative_to(item.folder)
            and not file.is_relative_to(self._workspace.project.build_folder)
            if file.is_file()
        ]
        options = self._workspace.options
        for operator in operator_folders(item):
            yield from self._own_operator(operator, commands, options.soc)
        yield from self._with_headers(commands)

    def _own_operator(self, operator: Operator, commands: list[Command], soc: Soc) -> Iterator[Command]:
        kernels = operator.folder / "op_kernel"
        files = _code_under(operator.folder / "op_host", HOST_SUFFIXES)
        compiled = {command.file for command in commands}
        commands += (self._host(file, [kernels], ()) for file in files if file not in compiled)
        entries = {file.stem: file for file in _code_under(kernels, HOST_SUFFIXES)}
        for definition in (definition for file in files for definition in read_definitions(file)):
            if entry := entries.get(definition.kernel_file(soc.all_names) or snake_case(definition.op_type)):
                yield from self._kernel(entry.parent, entry.name, definition, soc, [f"-I{kernels}"], commands)

    def _kernel(
        self,
        folder: Path,
        entry: str,
        definition: Definition,
        soc: Soc,
        options: list[str],
        hosts: list[Command],
    ) -> Iterator[Command]:
        options = self._reading(options)
        code = _code_of(reachable([folder / entry], self._search_path(options)))
        host_code = _code_of(command.file for command in self._with_headers(hosts))
        macros = kernel_facts.parameter_macros(_code_of(reachable([definition.file], ())))
        macros["TILING_KEY_VAR"] = kernel_facts.constant_key(code)
        struct, text = kernel_facts.tiling_structs(definition.op_type, code, host_code)
        macros |= {"OPSBUILD_TILING_STRUCT": struct} if struct else {}
        options = [*(f"-D{name}={value}" for name, value in macros.items()), *options]
        if text:
            header = self._folder / f"{definition.op_type}_tiling.h"
            write_if_changed(
                header, f"// What the host registers with BEGIN_TILING_DATA_DEF.\n#pragma once\n{text}"
            )
            options = ["-include", str(header), *options]

        def command(file: Path) -> Command:
            """One in another architecture's folder is read as that one's."""
            folders = file.relative_to(folder).parts if file.is_relative_to(folder) else ()
            owner = next(
                (each for each in (soc, *SOCS.values()) if each.emulated and each.owns(folders)), soc
            )
            return self._device(file, soc if soc.owns(folders) else owner, code, options, is_operator=True)

        reached = list(self._with_headers([command(folder / entry)]))
        yield from (command(each.file)._replace(after=each.after) for each in reached)
        # Such as a header that nothing includes yet.
        for file in sorted(set(_code_under(folder, CODE_SUFFIXES)) - {each.file for each in reached}):
            yield command(file)._replace(after=[Path("kernel_operator.h")])

    def _program(self, file: Path, options: Sequence[str]) -> Command:
        code = without_comments(read_source(file))
        return self._device(
            file, self._workspace.options.soc, code, self._reading(options), is_operator=False
        )

    def _device(self, file: Path, soc: Soc, code: str, options: list[str], is_operator: bool) -> Command:
        """It is read for a vector core, unless `code` asks only whether it runs on a cube core."""
        is_cube = "CUBE__" in code and "VEC__" not in code
        own = self._workspace.toolkit.editor_flags(soc, "cube" if is_cube else "vector", is_operator)
        flags = ["-std=c++17", *_LENIENCE, *own, *options]
        if file.suffix != ".asc" and "<<<" not in code:
            return Command(file, "c++", flags)
        return Command(file, "cuda", [*_AS_CUDA, *flags, "-include", str(EDITOR_HEADERS / "launches.h")])

    def _host(self, file: Path, includes: Sequence[Path], options: Sequence[str]) -> Command:
        generated = (self._generated, self._generated.parent, self._generated / "inner")
        folders = [*includes, *generated]
        toolkits = (f"-isystem{self._home / name}" for name in ("include", *TOOLKIT_HOST_INCLUDES))
        flags = [*(f"-I{folder}" for folder in folders), *self._reading(options), *toolkits]
        if file.suffix == ".c":
            return Command(file, "c", flags)
        flags = [flag for flag in flags if not flag.endswith(("++11", "++14"))]
        return Command(file, "c++", ["-std=gnu++17", *_LENIENCE, *_HOST_LENIENCE, *flags])

    def _aicpu_flags(self, folder: Path) -> list[str]:
        context = self._home / "pkg_inc/aicpu_common/context"
        folders = [context, *(context / name for name in ("common", "cpu_proto", "utils"))]
        folders += map(Path, ("/usr/include/eigen3", "/usr/local/include/eigen3"))
        return [f"-I{folder}", *(f"-isystem{each}" for each in folders)]

    def _beside(self, layout: KernelLayout) -> list[str]:
        """The build copies kernels' folders side by side, for `../other/x.h`. Links do the same here."""
        own, *others = layout.folders
        top = self._folder / "kernels"
        flags = [f"-I{each.folder}" for each in layout.folders if each.name in layout.copy_includes]
        if others:
            inner = [top / own.name, top / own.name / ".deeper", top / own.name / ".deeper/.deeper"]
            inner[-1].mkdir(parents=True, exist_ok=True)
            flags += [f"-iquote{folder}" for folder in inner]
        for kernels in (each for each in others if each.name not in (own.name, "")):
            link(top / kernels.name, kernels.folder)
        return [*flags, *(f"-I{folder}" for folder in layout.includes)]

    def _reading(self, options: Iterable[str]) -> list[str]:
        """Those that change how a file is read. One option of a kernel may hold several flags."""
        words = []
        for option in options:
            several = [option]
            with suppress(ValueError):
                several = shlex.split(option) if " -" in option or option.startswith("-include ") else several
            words += [word.replace(TOOLKIT, str(self._home)) for word in several]
        return [word for flag in whole_flags(words) if flag[0].startswith(_READING_FLAGS) for word in flag]

    def _search_path(self, flags: Iterable[str]) -> list[Path]:
        folders = map(Path, search_folders(flags, str(self._workspace.project.root)))
        skipped = (self._home, self._generated.parent)
        return [folder for folder in folders if not any(map(folder.is_relative_to, skipped))]

    def _with_headers(self, commands: Iterable[Command]) -> Iterator[Command]:
        commands = list(commands)
        search_path = self._search_path(dict.fromkeys(flag for each in commands for flag in each.flags))
        return with_headers(commands, search_path, self._workspace.project.root)


def _code_under(folder: Path, suffixes: Sequence[str]) -> list[Path]:
    return [file for file in files_under(folder) if file.suffix in suffixes]


def _code_of(files: Iterable[Path]) -> str:
    return "\n".join(without_comments(read_source(file)) for file in files)
