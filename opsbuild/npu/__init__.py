"""The emulator as torch's `npu` device, for a machine that has no torch_npu."""

import os
import sys
from importlib import import_module
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec, module_from_spec
from pathlib import Path

from opsbuild.emulator.environment import NPU_PATH, with_npu_path
from opsbuild.errors import OpsbuildError

__all__ = ["is_provided", "provide", "raise_faults"]


def provide(toolkit: str | None = None) -> bool:
    """Makes `import torch_npu` and `device="npu"` work, here and in the processes that this one starts.

    A real torch_npu is imported in place of the emulator's, and then the result is False.
    `toolkit` is as for --toolkit.
    """
    if find_spec("torch") is None:
        raise OpsbuildError("the npu device needs torch", "Install it: pip install 'opsbuild[torch]'.")
    # This may come back here, through torch's search for backends.
    import_module("torch")
    loaded = sys.modules.get("torch_npu")
    if loaded is None or _is_redirection(loaded.__spec__):
        _load(_real_torch_npu() or _stand_in(toolkit))
    if is_provided():
        _pass_on_to_children()
    return is_provided()


def is_provided() -> bool:
    """Whether the emulator is this process's npu device."""
    return hasattr(sys.modules.get("torch_npu"), "__opsbuild__")


def raise_faults() -> None:
    """Raises `KernelError` for faults of kernels that nothing has waited for, if the device is in use."""
    if is_provided() and sys.modules["torch"].npu.is_initialized():
        sys.modules["torch"].npu.synchronize()


def _is_redirection(spec: ModuleSpec | None) -> bool:
    """That of any installation of opsbuild."""
    return bool(spec and spec.origin and Path(spec.origin).parts[-4:-1] == NPU_PATH.parts[-3:])


def _real_torch_npu() -> ModuleSpec | None:
    found = [PathFinder.find_spec("torch_npu", [folder]) for folder in sys.path]
    found += [finder.find_spec("torch_npu", None) for finder in sys.meta_path]
    # A folder without __init__.py, such as a checkout's top, has no origin.
    return next((spec for spec in found if spec and spec.origin and not _is_redirection(spec)), None)


def _stand_in(toolkit: str | None) -> ModuleSpec:
    from opsbuild.call.runtime import open_device
    from opsbuild.emulator.home import ensure_home, exported_compiler
    from opsbuild.npu.building import build_stand_in
    from opsbuild.toolkit.choose import choose_toolkit

    chosen = choose_toolkit(toolkit)
    if chosen.kind != "emu":
        raise OpsbuildError(
            f"torch_npu is not installed, and the toolkit is CANN ({chosen.reason})",
            "Install torch_npu, or set OPSBUILD_TOOLKIT=emu to use the emulator's.",
        )
    home = ensure_home(compiler=exported_compiler())
    # `opsbuild.load` then shares it, or says why it cannot.
    open_device("emu", home)
    spec = PathFinder.find_spec("torch_npu", [str(build_stand_in(home).parent)])
    assert spec
    return spec


def _load(spec: ModuleSpec) -> None:
    assert spec.loader
    sys.modules["torch_npu"] = module = module_from_spec(spec)
    try:
        spec.loader.exec_module(module)
    except BaseException:
        del sys.modules["torch_npu"]
        raise


def _pass_on_to_children() -> None:
    os.environ["PYTHONPATH"] = with_npu_path(os.environ.get("PYTHONPATH", ""))
    # multiprocessing gives its children this list in place of their own.
    if str(NPU_PATH) not in sys.path:
        sys.path.append(str(NPU_PATH))
