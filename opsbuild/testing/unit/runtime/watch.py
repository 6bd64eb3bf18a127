"""watch.py NOTES FILE ARGV...: runs a command for a kernel's test, and appends how it ended to NOTES."""

import json
import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO

KEPT_BYTES = 1 << 20


def pass_on(source: IO[bytes], target: int, kept: bytearray) -> None:
    while piece := os.read(source.fileno(), 1 << 16):
        kept += piece
        # A long output says most at its start and at its end.
        del kept[KEPT_BYTES // 2 : -KEPT_BYTES]
        # The test need not read it all.
        with suppress(BrokenPipeError), open(target, "wb", closefd=False) as stream:
            stream.write(piece)


def run(file: str, argv: list[str]) -> tuple[int, bytes]:
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(argv, executable=file, stdout=pipe, stderr=pipe, close_fds=False)
    except OSError as error:
        return 127, str(error).encode()
    assert child.stdout
    assert child.stderr
    output, errors = bytearray(), bytearray()
    reader = threading.Thread(target=pass_on, args=(child.stderr, 2, errors))
    reader.start()
    pass_on(child.stdout, 1, output)
    reader.join()
    return child.wait(), bytes(output + errors)


def main(notes: str, file: str, *argv: str) -> int:
    status, output = run(file, list(argv))
    text = os.fsencode(" ".join(argv)).decode(errors="replace")
    event = {"event": "command", "text": text, "status": status, "output": output.decode(errors="replace")}
    with Path(notes).open("ab", buffering=0) as record:
        record.write(json.dumps(event).encode() + b"\n")
    if status < 0:
        with suppress(OSError):
            signal.signal(-status, signal.SIG_DFL)
        signal.raise_signal(-status)
    return status


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
