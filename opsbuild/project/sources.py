"""Which of an operator's files go into which library, by upstream's declarations or by their names."""

import os
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import get_args

from opsbuild.errors import UsageError, unknown_name
from opsbuild.project.aicpu import AicpuKernel, find_aicpu_kernel
from opsbuild.project.cmake_text import Call
from opsbuild.project.config import ApiKind, OperatorSettings
from opsbuild.project.declared_options import declared_options, kernel_source_calls
from opsbuild.project.definitions import Definition, read_definitions
from opsbuild.project.description import TOOLKIT, Description
from opsbuild.project.discovery import HOST_SUFFIXES
from opsbuild.project.flag_paths import from_folder, split_includes
from opsbuild.project.items import Operator
from opsbuild.toolkit.soc import Soc

API_FOLDERS = ("op_api", "op_host/op_api")
_DECLARING_CALL = re.compile(r"add_\w*modules_sources\w*")
# These let CANN's graph engine fall back on the aclnn function. Only that engine loads them.
_FALLBACKS = "*fallback*"


@dataclass(frozen=True)
class Kernel:
    op_type: str
    soc: Soc
    entry: str
    """Relative to op_kernel/."""
    options: tuple[str, ...]
    includes: tuple[Path, ...] = ()


@dataclass(frozen=True)
class OperatorSources:
    operator: Operator
    definitions: tuple[tuple[Definition, ApiKind], ...]
    """Only those for one of the SoCs."""
    declared_socs: tuple[str, ...]
    tiling: tuple[Path, ...]
    shared_tiling: tuple[Path, ...]
    """That of a folder with no OpDef, for the operators that depend on it."""
    inference: tuple[Path, ...]
    api: tuple[Path, ...]
    api_headers: tuple[Path, ...]
    proto_headers: tuple[Path, ...]
    kernels: tuple[Kernel, ...]
    dependencies: tuple[str, ...]
    host_options: tuple[str, ...]
    description: Description
    aicpu: AicpuKernel | None = None

    def with_helper(self, helper: "OperatorSources") -> "OperatorSources":
        """With the host code of a folder that serves a family of operators."""
        read = (
            *self.description.read_paths,
            *helper.description.read_paths,
            f"{helper.operator.folder}/op_host",
        )
        return replace(
            self,
            tiling=tuple(dict.fromkeys([*self.tiling, *helper.shared_tiling])),
            inference=tuple(dict.fromkeys([*self.inference, *helper.inference])),
            description=replace(self.description, read_paths=read),
        )

    @property
    def is_for_other_socs(self) -> bool:
        return bool(self.declared_socs) and not self.definitions


def read_sources(
    root: Path,
    operator: Operator,
    socs: tuple[Soc, ...],
    settings: OperatorSettings,
    describe: Callable[[tuple[Soc, ...]], Description],
) -> OperatorSources:
    folder = operator.folder
    description = describe(socs)
    declared = description.sources
    calls = [call for call in description.calls if call.folder.is_relative_to(folder)]
    declarations = [call for call in calls if _DECLARING_CALL.fullmatch(call.name)]
    host = files_in(folder / "op_host", HOST_SUFFIXES)
    api_files = [file for name in API_FOLDERS for file in files_in(folder / name, (*HOST_SUFFIXES, ".h"))]
    api = declared.get("api") or [file for file in api_files if file.suffix != ".h"]
    graph = files_in(folder / "op_graph", (*HOST_SUFFIXES, ".h"))

    found = [d for file in declared.get("definitions") or host for d in read_definitions(file)]
    wanted = [d for d in found if any(d.kernel_file(soc.all_names) for soc in socs)]
    subfolders = _tiling_folders(declarations, socs, has_tiling=bool(_named(host, "*_tiling*")))
    host += [file for name in subfolders for file in _host_files(folder, name)]
    others = [file for file in host if all(file != definition.file for definition in found)]
    by_name = _named(others, "*infer*")
    # Upstream's folders hold files that its build leaves out.
    tiling = [file for file in declared.get("tiling", ()) if not fnmatchcase(file.name, _FALLBACKS)]
    if not tiling:
        is_declared = declarations or declared.get("definitions")
        rest = [file for file in others if file not in by_name or fnmatchcase(file.name, "*_tiling*")]
        tiling = _named(rest, "*_tiling*" if is_declared else "*")
    inference = declared.get("inference") or (
        _named(others, "*_infershape*") if declared.get("tiling") else [f for f in by_name if f not in tiling]
    )
    inference = list(dict.fromkeys([*inference, *_named(graph, "*_infer*.c*")]))
    registering = list(dict.fromkeys(d.file for d in wanted if d.registers_functions))
    has_kernel = (folder / "op_kernel").is_dir()

    return OperatorSources(
        operator=operator,
        definitions=tuple(
            (d, settings.api or description.api_kinds.get(d.file) or _api_kind(d, declarations, api))
            for d in wanted
        ),
        declared_socs=tuple(dict.fromkeys(soc for d in found for soc, _ in d.kernel_files)),
        tiling=(*dict.fromkeys([*registering, *tiling]),) if wanted else (),
        shared_tiling=() if found else tuple(tiling),
        inference=(*dict.fromkeys([*registering, *inference]),),
        api=tuple(api),
        api_headers=tuple(_named(api_files, "acl*.h")),
        proto_headers=tuple(_named(graph, "*_proto*.h")),
        kernels=tuple(
            _kernel(root, folder, definition, soc, describe((soc,)).calls, settings)
            for definition in wanted
            for soc in socs
            if has_kernel and definition.kernel_file(soc.all_names)
        ),
        dependencies=(
            *(name for call in declarations for name in call.values("DEPENDENCIES")),
            *(name for call in calls if call.name == "add_dependent_ops" for name in call.arguments),
            *description.dependencies,
            *settings.dependencies,
        ),
        host_options=from_folder(settings.host_options, root),
        description=description,
        aicpu=find_aicpu_kernel(folder),
    )


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    try:
        names = os.listdir(folder)  # noqa: PTH208 - several times quicker, and there are many operators
    except (FileNotFoundError, NotADirectoryError):
        return []
    return [folder / name for name in sorted(names) if name.endswith(suffixes) and name[0] != "."]


def _host_files(folder: Path, subfolder: str) -> list[Path]:
    return files_in(folder / "op_host" / subfolder, HOST_SUFFIXES)


def _named(files: Iterable[Path], pattern: str) -> list[Path]:
    return [file for file in files if fnmatchcase(file.name, pattern)]


def _tiling_folders(declarations: list[Call], socs: tuple[Soc, ...], has_tiling: bool) -> list[str]:
    if not declarations or not (has_tiling or any(call.values("TILING_DIR") for call in declarations)):
        usual = [name for soc in socs for name in soc.source_folders]
        return list(dict.fromkeys([*usual, "op_tiling", *(f"op_tiling/{name}" for name in usual)]))
    names = {name for soc in socs for name in soc.all_names}
    pairs = (
        pair
        for call in declarations
        for pair in zip(call.values("COMPUTE_UNIT"), call.values("TILING_DIR"), strict=False)
    )
    return list(dict.fromkeys(folder for soc, folder in pairs if soc in names and folder))


def _api_kind(definition: Definition, declarations: list[Call], api: list[Path]) -> ApiKind:
    kinds: dict[str, ApiKind] = {kind: kind for kind in get_args(ApiKind)}
    for call in declarations:
        for stem, kind in zip(call.values("OPTYPE"), call.values("ACLNNTYPE"), strict=False):
            if definition.file.name.startswith(f"{stem}_def"):
                if kind not in kinds:
                    hint = unknown_name("ACLNNTYPE", kind, kinds).hint
                    raise UsageError(f"{call.file}:{call.line}: unknown ACLNNTYPE '{kind}'", hint)
                return kinds[kind]
    return "aclnn_exclude" if _named(api, "aclnn_*") else "aclnn"


def _kernel(
    root: Path,
    folder: Path,
    definition: Definition,
    soc: Soc,
    calls: tuple[Call, ...],
    settings: OperatorSettings,
) -> Kernel:
    stem = definition.kernel_file(soc.all_names)
    entries = [
        f"{subfolder}{name}.cpp"
        for name in (stem, folder.name)
        for subfolder in ("", *(f"{source_folder}/" for source_folder in soc.source_folders))
    ]
    for call in kernel_source_calls(calls, soc):
        entries = [*(f"{name.removesuffix('.cpp')}.cpp" for name in call.values("KERNEL_SRC")), *entries]
    entry = next((entry for entry in entries if (folder / "op_kernel" / entry).is_file()), None)
    if entry is None:
        missing = folder / "op_kernel" / entries[0]
        raise UsageError(
            f"{definition.op_type} has no kernel for {soc.name}: {missing} is missing",
            'Create it, or name the entry file in the OpDef with ExtendCfgInfo("opFile.value", ...).',
        )
    includes, options = split_includes(declared_options(root, folder, definition.op_type, soc, calls))
    options = (
        *(word for word in options if TOOLKIT not in word),
        *from_folder(settings.kernel_options, root),
    )
    return Kernel(definition.op_type, soc, entry, options, includes)
