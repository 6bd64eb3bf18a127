"""cpu_debug_launcher COMMAND...: CMake's launcher for targets that link tikicpulib.

CANN's CPU debugger gives kernels to the host's compiler as they are. So does this, with the checker's hooks
and its marks in vector functions.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from opsbuild.emulator.chips import Arch
from opsbuild.emulator.tools.driver.commands import CommandFailed, run
from opsbuild.emulator.tools.driver.instrumenting import Instrumentation
from opsbuild.emulator.tools.driver.marking_compiler import compile_marked
from opsbuild.emulator.tools.driver.missing_names import print_explained
from opsbuild.emulator.tools.driver.options import arch_of
from opsbuild.emulator.tools.driver.toolkit import Toolkit, arch_macros
from opsbuild.errors import OpsbuildError

_MARK = "-DOPSBUILD_EMU_CPU_DEBUG="
_MORE_INCLUDES = ("asc/include/opsbuild_emu/cpu_debug", "include/op_common", "pkg_inc")


class CpuDebugCompile:
    def __init__(self, toolkit: Toolkit, arch: Arch, command: Sequence[str]) -> None:
        """`command` is the compiler with the user's flags."""
        self._toolkit, self._arch, self._command = toolkit, arch, command
        self._instrumentation = Instrumentation(command, toolkit.is_clang)
        self.needs_marks = arch.has_vector_registers

    def flags(self) -> list[str]:
        """What follows the user's own."""
        toolkit = self._toolkit
        has_variables = any(word in ("-g", "-g2", "-g3", "-ggdb") for word in self._command)
        marks = [] if any(word.startswith(_MARK) for word in self._command) else [f"{_MARK}1"]
        return [
            *(*marks, "-DASCENDC_CPU_DEBUG=1", "-D__CCE_KT_TEST__=1", *arch_macros(self._arch.number)),
            *toolkit.include_flags(),
            *(f"-isystem{toolkit.home / name}" for name in _MORE_INCLUDES),
            *toolkit.kernel_flags(),
            *(["-g2"] if has_variables else []),
            *self._instrumentation.flags,
            # Otherwise GCC says that what the toolkit's macros expand to lies in the toolkit.
            *(["-ftrack-macro-expansion=0"] if self.needs_marks and not toolkit.is_clang else []),
            # The hot loops are in the library. Warnings are off, as for every kernel.
            *("-O0", "-w"),
        ]

    def hooking(self, compiled: Path, output: Path) -> list[str]:
        """The command that makes an object's loads and stores call the checker."""
        return [self._toolkit.tool("objcopy"), *self._instrumentation.renaming(), str(compiled), str(output)]


def main(command: Sequence[str]) -> int:
    chip = next((word.removeprefix(_MARK) for word in command if word.startswith(_MARK)), None)
    if chip is None or "-o" not in command:
        os.execvp(command[0], list(command))
    try:
        toolkit = Toolkit()
        step = CpuDebugCompile(toolkit, arch_of(chip), command)
        whole = [*command, *step.flags()]
        if step.needs_marks:
            compiled = compile_marked(whole)
            sys.stdout.buffer.write(compiled.stdout)
        else:
            compiled = subprocess.run(whole, stderr=subprocess.PIPE, check=False)
        if compiled.returncode:
            print_explained(compiled.stderr.decode(errors="replace"), toolkit.home)
            return 1
        output = Path(command[command.index("-o") + 1]).absolute()
        if output.suffix == ".o":
            run(step.hooking(output, output))
            toolkit.provide([output])
    except (CommandFailed, OSError) as error:
        print(f"tikicpulib: error: {error}", file=sys.stderr)
        return 1
    except OpsbuildError as error:
        print(f"tikicpulib: error: {error}\n{error.hint or ''}".strip(), file=sys.stderr)
        return 1
    return 0
