"""Build, package, install and run Ascend operators.

package = opsbuild.pkg(root=".", ops=["add_example"], soc="ascend910b")
opsbuild.install(package)
report = opsbuild.test(root=".")
z = opsbuild.load(".").add_example(x, y)
"""

from typing import TYPE_CHECKING

__version__ = "0.4.0"
__all__ = [
    "KernelError",
    "KernelWarning",
    "OpsbuildError",
    "UsageError",
    "build",
    "install",
    "load",
    "pkg",
    "run",
    "run_example",
    "test",
]

if TYPE_CHECKING:
    from opsbuild.api.library import build, install, load, pkg, run, run_example, test
    from opsbuild.call.runtime import KernelWarning
    from opsbuild.errors import KernelError, OpsbuildError, UsageError
else:
    # The emulator's tools import this package for every compile, so it loads nothing until asked.
    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module 'opsbuild' has no attribute '{name}'")
        from importlib import import_module

        module = "errors" if "Error" in name else "call.runtime" if "Warning" in name else "api.library"
        return getattr(import_module(f"opsbuild.{module}"), name)

    def __dir__():
        return [*globals(), *__all__]
