"""Build, package, install and run Ascend operators.

package = opsbuild.pkg(root=".", ops=["add_example"], soc="ascend910b")
opsbuild.install(package)
report = opsbuild.test(root=".")
"""

from typing import TYPE_CHECKING

__version__ = "0.3.0"
__all__ = [
    "KernelError",
    "OpsbuildError",
    "UsageError",
    "build",
    "install",
    "pkg",
    "run",
    "run_example",
    "test",
]

if TYPE_CHECKING:
    from opsbuild.api.library import build, install, pkg, run, run_example, test
    from opsbuild.errors import KernelError, OpsbuildError, UsageError
else:
    # The emulator's tools import this package for every compile, so it loads nothing until asked.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'opsbuild' has no attribute '{name}'")
        from importlib import import_module

        return getattr(import_module("opsbuild.errors" if "Error" in name else "opsbuild.api.library"), name)

    def __dir__():
        return [*globals(), *__all__]
