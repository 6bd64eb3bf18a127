"""precompiling COMPILER ARGUMENT...: CMake's launcher for an operator's host code."""

import os
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from opsbuild.emulator.tools.precompiling.objects import keep, object_place, restore
from opsbuild.emulator.tools.precompiling.store import shortened

_WITH_VALUE = ("-o", "-c", "-MF", "-MT", "-MQ", "-I", "-D", "-U", "-include", "-isystem", "-iquote")
_FOR_PREPROCESSOR = ("-I", "-D", "-U", "-M", "-isystem", "-iquote")
# Any other flag may name a file, or make the compiler write one, so its command runs as it is.
_UNDERSTOOD = ("-std=", "-O", "-g", "-fPIC", "-fvisibility", "-fstack-protector", "-W", "-w", "-pthread")


def main(command: Sequence[str]) -> int:
    return 0 if compile_quickly(command) else subprocess.run(command).returncode


def compile_quickly(command: Sequence[str]) -> bool:
    """False if the command must still run. It does after an error, which then has all its notes."""
    compiler, values = _read(command)
    if not compiler or not {"-o", "-MF", "-MT"} <= values.keys() or not values.get("-c", "").endswith(".cpp"):
        return False
    preprocessed = Path(f"{values['-o']}.ii")
    preprocess = list(command)
    preprocess[command.index("-o") + 1] = str(preprocessed)
    try:
        if (first := _run([*preprocess, "-E"])).returncode:
            return False
        text, home = os.fsdecode(preprocessed.read_bytes()), Path(os.environ["OPSBUILD_EMU_HOME"])
        place, output = object_place(text, compiler, home), Path(values["-o"])
        if place and restore(place, output):
            sys.stderr.buffer.write(first.stderr)
            return True
        if short := shortened(text, compiler, home):
            preprocessed.write_bytes(os.fsencode(short))
        if (second := _run([*compiler, "-c", str(preprocessed), "-o", str(output)])).returncode:
            return False
        # No later build would repeat a warning.
        if place and not second.stderr:
            keep(output, place)
        sys.stderr.buffer.write(first.stderr + second.stderr)
        return True
    finally:
        preprocessed.unlink(missing_ok=True)


def _read(command: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    """The compiler with its flags for preprocessed text, unless one is unknown; and the flags' values."""
    compiler, values, words = [command[0]], {}, iter(command[1:])
    for word in words:
        if word in _WITH_VALUE:
            values[word] = next(words, "")
        elif word.startswith(("-Wp,", "-Wa,", "-g3", "-gsplit")):
            return [], {}
        elif word.startswith(_UNDERSTOOD):
            compiler.append(word)
        elif not word.startswith(_FOR_PREPROCESSOR):
            return [], {}
    return compiler, values


def _run(command: Sequence[str]) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True)
