"""launcher.py TOOLKIT COMPILER ARGUMENT...: CMake's launcher for host code that is to count its statements.

The command first runs as it is, so its errors, warnings and depfile are those of any other build.
"""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from opsbuild.emulator.tools.coverage.probes import with_probes
from opsbuild.emulator.tools.driver.commands import CommandFailed, capture
from opsbuild.emulator.tools.driver.scanning import Source

_WITH_VALUE = ("-o", "-x", "-MF", "-MT", "-MQ")
_DROPPED = ("-c", "-MD", "-MMD", "-MP")


def main(toolkit: str, command: Sequence[str]) -> int:
    if status := subprocess.run(command).returncode:
        return status
    if "-c" not in command[:-1] or "-o" not in command:
        return 0
    file, output = command[command.index("-c") + 1], command[command.index("-o") + 1]
    # The kernel compiler uses this launcher too, and has done its own counting.
    if file.startswith("-") or file.endswith(".ii"):
        return 0
    try:
        _compile_with_probes(_compiler(command, file), file, output, toolkit)
    except CommandFailed as failure:
        print(f"{failure}error: --coverage cannot count the statements of {file}", file=sys.stderr)
        Path(output).unlink()
        return 1
    return 0


def _compiler(command: Sequence[str], file: str) -> list[str]:
    """The command without its files."""
    words, kept = iter(command), []
    for word in words:
        if word in _WITH_VALUE:
            next(words)
        elif word not in (*_DROPPED, file):
            kept.append(word)
    return [*kept, "-w"]


def _compile_with_probes(compiler: list[str], file: str, output: str, toolkit: str) -> None:
    is_clang = "__clang__" in capture([*compiler, "-dM", "-E", "-x", "c++", os.devnull])[0]
    # Otherwise GCC says that what a system header's macro expands to lies in that header.
    flags = [] if is_clang else ["-ftrack-macro-expansion=0"]
    source = Source(capture([*compiler, *flags, "-E", "-x", "c++", file])[0])
    standard = [word for word in compiler if word.startswith("-std=")][-1:]
    probed = with_probes(source, toolkit, in_constexpr=not "".join(standard).endswith(("++11", "++0x")))
    if probed.text == source.text:
        return
    text = Path(f"{output}.ii")
    try:
        text.write_bytes(os.fsencode(probed.text))
        capture([*_without_forced_includes(compiler), "-c", str(text), "-o", output])
    finally:
        text.unlink(missing_ok=True)


def _without_forced_includes(compiler: list[str]) -> list[str]:
    """The preprocessed text has them already."""
    forced = {index + step for index, word in enumerate(compiler) if word == "-include" for step in (0, 1)}
    return [word for index, word in enumerate(compiler) if index not in forced]


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
