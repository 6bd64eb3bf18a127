"""Running the host's compiler and binutils."""

import os
import re
import subprocess
import sys
from collections.abc import Sequence


class CommandFailed(Exception):
    """Its text is what the command printed."""


class Refused(CommandFailed):
    """The host's compiler accepts the code, and CANN's would not."""


def capture(command: Sequence[str]) -> tuple[str, str]:
    """The command's output and its warnings. Messages are in English, so that they can be explained."""
    result = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, env={**os.environ, "LANGUAGE": "en"}
    )
    messages = result.stderr.decode(errors="replace")
    if result.returncode != 0:
        raise CommandFailed(messages)
    return os.fsdecode(result.stdout), messages


def run(command: Sequence[str]) -> str:
    """Returns the command's output, and passes on its warnings."""
    output, warnings = capture(command)
    sys.stderr.write(warnings)
    return output


def without_colours(messages: str) -> str:
    return re.sub(r"\x1b\[[\d;]*[mK]", "", messages)
