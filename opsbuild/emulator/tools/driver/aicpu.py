"""AI CPU kernels that `<<<>>>` launches: their own sources, and their declarations in Ascend C."""

import re
from pathlib import Path

from opsbuild.emulator.tools.driver.commands import run
from opsbuild.emulator.tools.driver.instrumenting import Instrumentation
from opsbuild.emulator.tools.driver.options import Options
from opsbuild.emulator.tools.driver.scanning import Source, SourceError
from opsbuild.emulator.tools.driver.toolkit import KERNEL_FLAGS, Toolkit

_KEYWORD = re.compile(r"\b__aicpu__\b")
_GLOBAL = re.compile(r"\b__global__\b")
_INSTANTIATION = re.compile(r"\btemplate\s+(?![\s<])")
_DECLARATOR = re.compile(r"\b(?!__attribute__)(\w+)\s*\(")
# A launch only takes its address.
_NO_CALL = '__attribute__((error("launch an AI CPU kernel with <<<>>>")))'


def declare_aicpu_kernels(source: Source, names: set[str]) -> None:
    """Makes each a function of the host's, and adds its name to `names`."""
    for keyword in source.find_in_users(_KEYWORD):
        start = source.statement_start(keyword.start())
        end = source.find_outside_groups(";{", keyword.end())
        marker = _GLOBAL.search(source.code, start, end)
        if source.code[end : end + 1] != ";" or marker is None:
            raise SourceError(
                keyword.start(),
                "an AI CPU kernel is defined in an .aicpu file, and here only declared __global__ __aicpu__",
            )
        if instantiation := _INSTANTIATION.search(source.code, start, end):
            source.replace(instantiation.start(), end)
        elif declarator := _DECLARATOR.search(source.code, keyword.end(), end):
            names.add(declarator[1])
            source.replace(*marker.span())
            source.replace(*keyword.span(), _NO_CALL)


def compile_for_aicpu(toolkit: Toolkit, options: Options, file: str, output: str, stage: str) -> str:
    """Returns what the compiler prints. Nothing is optimised, so each access is made, and at its own line."""
    command = [*toolkit.compiler, "-std=c++17", *KERNEL_FLAGS, *options.common, "-fvisibility=default"]
    instrumentation = Instrumentation(command, toolkit.is_clang)
    command += [*instrumentation.flags, "-O0", "-D__global__=", "-D__aicpu__=", *options.preprocessor]
    command += [f"-isystem{toolkit.home / 'asc/include/aicpu_api'}", *toolkit.include_flags()]
    command += [*options.dependencies, *options.warnings, stage, "-x", "c++", file, "-o", output]
    printed = run([*options.launcher, *command])
    if stage == "-c":
        run([toolkit.tool("objcopy"), *instrumentation.renaming(), str(Path(output).absolute())])
    return printed
