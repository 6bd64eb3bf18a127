"""Builds an item for `opsbuild.load`, and brings it into this process."""

import os
import re
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

from opsbuild import progress
from opsbuild.api.load_names import Names
from opsbuild.builder.declared_kernels import DeclaredKernel
from opsbuild.builder.failure import BuildError, with_original_paths
from opsbuild.builder.launchers import built_launcher
from opsbuild.builder.targets import select_operators
from opsbuild.call import runtime
from opsbuild.call.described import Described, describe
from opsbuild.call.inferring import build_inference
from opsbuild.call.runtime.functions import Function
from opsbuild.call.runtime.kernels import Kernel, KernelTemplate
from opsbuild.call.signature import Signature, choose, plain_name
from opsbuild.call.snapshot import library_snapshot, vendor_snapshot
from opsbuild.errors import UsageError
from opsbuild.naming import snake_case
from opsbuild.package.vendors import find_vendors
from opsbuild.project.items import Item, Operator
from opsbuild.runner.environment import run_settings, vendor_libraries
from opsbuild.runner.options import RunOptions
from opsbuild.runner.sequence import ItemRun, item_run
from opsbuild.workspace import Workspace

# On CANN: the snapshot that each operator was first loaded from.
_loaded_from: dict[str, Path] = {}


@dataclass(frozen=True)
class _Loaded:
    vendor: runtime.Vendor
    described: Described


class Loader:
    def __init__(self, workspace: Workspace, options: RunOptions, names: Names) -> None:
        self.workspace, self.names, self._options = workspace, names, options
        self._loaded: dict[Item, _Loaded] = {}

    def start(self) -> None:
        workspace, options = self.workspace, self._options
        workspace.toolkit.check_target("operators", workspace.options.soc, workspace.options.mode)
        if len(options.devices) > 1:
            raise UsageError("load takes one device", "Tensors that are on an NPU stay on their own.")
        if workspace.toolkit.kind == "emu":
            workspace.toolkit.run_environment(run_settings(workspace, options, workspace.folder))
            return
        if workspace.options.mode != "npu" or options.check:
            raise UsageError(
                "CANN's simulator, CPU debugger and sanitizer cannot join a Python that is running",
                "Leave mode and check out, or use `opsbuild test`.",
            )
        # CANN looks for vendors once, so none can be built later.
        for_this_soc = select_operators(workspace.project, (), workspace.options)
        for item in self.names.vendors:
            if self.names.is_chosen or not isinstance(item, Operator) or item in for_this_soc:
                self._vendor(item)

    def function(self, name: str) -> Function | None:
        if item := self.names.holder_of_operator(name):
            vendor = self._vendor(item).vendor
            signature = self._opdef(item, name)
            return runtime.Operator(vendor, signature, snake_case(signature.name))
        if (kernel := self.names.kernel(name)) is None:
            return None
        if not kernel.template:
            return self._kernel(kernel, ())
        made = cache(partial(self._kernel, kernel))
        return KernelTemplate(
            kernel.name, kernel.template, kernel.parameters, lambda given: made(tuple(given))
        )

    def _opdef(self, item: Item, name: str) -> Signature:
        """That of this name or, for the name of a folder, its only one."""
        described = self._vendor(item).described
        built = {plain_name(op_type): signature for op_type, signature in described.operators.items()}
        if plain_name(name) in built:
            return built[plain_name(name)]
        own = [plain_name(each) for each, items in self.names.operators().items() if item in items]
        if len(own) == 1 and own[0] in built:
            return built[own[0]]
        offered = [*map(snake_case, described.operators), *(f"aclnn.{api[5:]}" for api in described.apis)]
        raise UsageError(
            f"{item.name} has no OpDef of that name with an AI Core kernel",
            f"It offers: {', '.join(offered) or 'nothing to call'}.",
        )

    def _kernel(self, kernel: DeclaredKernel, arguments: Sequence[str]) -> Kernel:
        chosen = dict(zip(kernel.template_names, arguments, strict=False))
        declared = [
            (re.sub(r"\w+", lambda word: chosen.get(word[0], word[0]), kind), name)
            for kind, name in kernel.parameters
        ]
        with item_run(self.workspace, kernel.library, self._options) as run:
            with built_launcher(run.workspace, kernel, arguments) as built:
                library = library_snapshot(run.workspace, built)
            return Kernel(
                _vendor_at(run, library.parent, has_operators=False), library, kernel.name, declared
            )

    def api(self, name: str) -> Function | None:
        if (item := self.names.holder_of_api(name)) is None:
            return None
        loaded = self._vendor(item)
        signature = choose("aclnn", loaded.described.apis, name, ())
        return runtime.Api(loaded.vendor, signature, loaded.described.made_from(signature))

    def _vendor(self, item: Item) -> _Loaded:
        if item not in self._loaded:
            with item_run(self.workspace, item, self._options) as run:
                self._loaded[item] = _load_vendor(run)
        return self._loaded[item]


def _load_vendor(run: ItemRun) -> _Loaded:
    workspace, provider, toolkit = run.workspace, run.provider, run.workspace.toolkit
    assert provider.vendor
    folder = vendor_snapshot(workspace, provider.vendor, provider.source_map)
    described = describe(folder, toolkit.compute_unit(workspace.options.soc))
    toolkit.prepare_to_run(vendor_libraries(folder))
    inference = None
    if toolkit.kind == "cann":
        _refuse_second_version(workspace, folder, described)
        inference = _inference_library(workspace)
    source_path = partial(with_original_paths, source_map=provider.source_map)
    return _Loaded(_vendor_at(run, folder, inference=inference, source_path=source_path), described)


def _inference_library(workspace: Workspace) -> Path | None:
    library = workspace.folder / ".inference/libopsbuild_inference.so"
    try:
        build_inference(workspace, library)
    except BuildError as error:
        # Older releases do not install the headers that it needs.
        progress.warn(f"opsbuild cannot infer shapes on this CANN: {error.message}", "Pass outputs as out=.")
        return None
    return library_snapshot(workspace, library)


def _vendor_at(run: ItemRun, folder: Path, **more: Any) -> runtime.Vendor:
    toolkit, options, soc = run.workspace.toolkit, run.options, run.workspace.options.soc
    device = runtime.open_device(toolkit.kind, toolkit.home, soc.chip)
    index = next(iter(options.devices), 0)
    return runtime.Vendor(device, folder, index=index, check=options.check, timeout=options.timeout, **more)


def _refuse_second_version(workspace: Workspace, folder: Path, described: Described) -> None:
    """CANN keeps the first operator of a name that it finds, and would run that in place of this one."""
    npu = getattr(sys.modules.get("torch"), "npu", None)
    may_have_looked = runtime.Device.has_launched or (npu is not None and npu.is_initialized())
    for name in described.operators:
        if _loaded_from.get(name, folder) != folder:
            raise UsageError(
                f"this process has loaded another build of {name}, and CANN cannot unload it",
                "Start Python again, or restart the notebook's kernel.",
            )
        if name not in _loaded_from and may_have_looked and (rival := _other_holder(workspace, name)):
            raise UsageError(
                f"this process has used the NPU already, so CANN may run the {name} in {rival} instead",
                "Call opsbuild.load before the first use of the NPU.",
            )
    _loaded_from.update(dict.fromkeys(described.operators, folder))


def _other_holder(workspace: Workspace, op_type: str) -> Path | None:
    opp, unit = workspace.toolkit.opp, workspace.toolkit.compute_unit(workspace.options.soc)
    vendors = (vendor.path for vendor in find_vendors(opp, os.environ.get("ASCEND_CUSTOM_OPP_PATH", "")))
    for folder in (*vendors, opp / "built-in"):
        files = (folder / "op_impl/ai_core/tbe/config" / unit).glob("*.json")
        if any(f'"{op_type}"'.encode() in file.read_bytes() for file in files):
            return folder
    return None
