"""marking_compiler COMPILER ARGUMENT...: the host's compiler, for kernels that the driver does not translate.

It gives their vector functions and threads the marks that the checker needs, and the threads' own division.
"""

import os
import re
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from opsbuild.emulator.tools.driver.commands import CommandFailed
from opsbuild.emulator.tools.driver.scanning import Source
from opsbuild.emulator.tools.driver.thread_divisions import flush_divisions
from opsbuild.emulator.tools.driver.thread_lines import mark_thread_lines
from opsbuild.emulator.tools.driver.vector_functions import mark_vector_functions

_KEYWORD = re.compile(r"__sim[dt]_(?:vf|callee)__\b")
_PREPROCESS = ("-E", "-DOPSBUILD_EMU_MARKING_PASS")


def compile_marked(command: Sequence[str]) -> subprocess.CompletedProcess[bytes]:
    """`command` preprocesses to its output, or has `-c FILE` and `-o FILE`. Any other runs as it is."""
    if "-E" in command and "-o" not in command:
        return _preprocess(command)
    file = command[command.index("-c") + 1] if "-c" in command[:-1] and "-o" in command else "-"
    if file.startswith("-") or file.endswith(".ii"):
        return subprocess.run(command, capture_output=True, check=False)
    output = command.index("-o") + 1
    # Without -o, nothing else would name the depfile's target.
    target = ["-MQ", command[output]] if "-MF" in command and not {"-MT", "-MQ"} & set(command) else []
    marked = _preprocess([*command[: output - 1], *command[output + 1 :], *target])
    if marked.returncode:
        return marked
    text = Path(f"{command[output]}.ii")
    try:
        text.write_bytes(marked.stdout)
        words = [str(text) if word == file else word for word in command]
        return subprocess.run(words, capture_output=True, check=False)
    finally:
        text.unlink(missing_ok=True)


def _preprocess(command: Sequence[str]) -> subprocess.CompletedProcess[bytes]:
    result = subprocess.run([*command, *_PREPROCESS], capture_output=True, check=False)
    if not result.returncode:
        source = Source(os.fsdecode(result.stdout))
        # Brackets that do not match are for the compiler to explain.
        with suppress(CommandFailed):
            for rewrite in (mark_vector_functions, mark_thread_lines, flush_divisions):
                source = source.rewritten(rewrite)
        for keyword in _KEYWORD.finditer(source.code):
            source.replace(*keyword.span())
        result.stdout = os.fsencode(source.edited())
    return result


def main(command: Sequence[str]) -> int:
    result = compile_marked(command)
    sys.stdout.buffer.write(result.stdout)
    sys.stderr.buffer.write(result.stderr)
    return result.returncode
