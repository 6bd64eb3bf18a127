"""Builds an item for `opsbuild.load`, and brings it into this process."""

from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from opsbuild.api.load_names import Names
from opsbuild.builder.failure import with_original_paths
from opsbuild.builder.targets import select_operators
from opsbuild.call import runtime
from opsbuild.call.described import Described, describe
from opsbuild.call.inferring import build_inference
from opsbuild.call.runtime.functions import Function
from opsbuild.call.signature import choose, plain_name
from opsbuild.call.snapshot import library_snapshot, vendor_snapshot
from opsbuild.errors import UsageError
from opsbuild.project.definitions import snake_case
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
        if (item := self.names.holder_of_function(name)) is None:
            return None
        loaded = self._vendor(item)
        operators = loaded.described.operators
        signature = next(
            (operators[each] for each in operators if plain_name(each) == plain_name(name)), None
        )
        if signature is None:
            own = [each for each, items in self.names.functions().items() if item in items]
            if len(own) != 1 or plain_name(own[0]) not in map(plain_name, operators):
                choices = [
                    *map(snake_case, operators),
                    *(f"aclnn.{api[5:]}" for api in loaded.described.apis),
                ]
                raise UsageError(
                    f"{item.name} has no OpDef of that name with an AI Core kernel",
                    f"It offers: {', '.join(choices) or 'nothing to call'}.",
                )
            signature = choose("opdef", operators, own[0], ())
        return runtime.Operator(loaded.vendor, signature, snake_case(signature.name))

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
        build_inference(workspace, inference := workspace.folder / ".inference/libopsbuild_inference.so")
        inference = library_snapshot(workspace, inference)
    source_path = partial(with_original_paths, source_map=provider.source_map)
    return _Loaded(replace(_vendor_at(run, folder), inference=inference, source_path=source_path), described)


def _vendor_at(run: ItemRun, folder: Path) -> runtime.Vendor:
    toolkit, options, soc = run.workspace.toolkit, run.options, run.workspace.options.soc
    device = runtime.open_device(toolkit.kind, toolkit.home, soc.chip)
    index = next(iter(options.devices), 0)
    return runtime.Vendor(device, folder, index=index, check=options.check, timeout=options.timeout)


def _refuse_second_version(workspace: Workspace, folder: Path, described: Described) -> None:
    """CANN keeps the first operator of a name that it finds, and would run that in place of this one."""
    for name in described.operators:
        if _loaded_from.setdefault(name, folder) != folder:
            raise UsageError(
                f"this process has loaded another build of {name}, and CANN cannot unload it",
                "Start Python again, or restart the notebook's kernel.",
            )
