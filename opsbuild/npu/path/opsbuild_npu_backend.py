"""What `import torch` calls while this folder is on PYTHONPATH."""

from importlib.util import find_spec


def load() -> None:
    # The variable also reaches Pythons that have torch and no opsbuild.
    if find_spec("opsbuild"):
        from opsbuild.npu import provide

        provide()
