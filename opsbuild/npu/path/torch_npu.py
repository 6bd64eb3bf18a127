"""Found through PYTHONPATH. It gives way to the real torch_npu, or if there is none to the emulator's."""

from opsbuild.npu import provide

provide()
