"""A single compile that runs again only when its command, or something that it read, has changed."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from opsbuild.freshness.compiles import search_folders
from opsbuild.freshness.ledger import Ledger
from opsbuild.freshness.stamps import digest_of, stamp_of

Result = dict[str, Any]


def remembered(
    record: Path, command: Sequence[str], make: Callable[[], Result], outputs: Iterable[Path] = ()
) -> Result:
    """What `make` returned last time, if that still holds. Its "inputs" are the files that it read.

    The result gains a "key", which differs whenever the command or an input does. The folder of `record`
    belongs to the step.
    """
    ledger_file = record.with_suffix(".inputs")
    search_path = search_folders(command, str(Path.cwd()))
    identity = digest_of(ascii([command, search_path, stamp_of(command[0])[1:3]]).encode())
    outputs = list(outputs)
    ledger = None
    with suppress(OSError, ValueError, LookupError, TypeError):
        result = dict(json.loads(record.read_bytes()))
        earlier = Ledger(ledger_file, record.parent)
        if result["identity"] == identity and result["outputs"] == _stamps(outputs) and earlier.exists:
            if not earlier.changed():
                return result
            # It spares reading the hundreds of headers that have not changed.
            ledger = earlier
    record.unlink(missing_ok=True)
    if ledger is None:
        ledger_file.unlink(missing_ok=True)
        ledger = Ledger(ledger_file, record.parent)
    ledger.begin()
    result = make()
    unsettled = ledger.end(result["inputs"], search_path)
    key = digest_of(ascii([identity, ledger.digest, unsettled and ledger.started_ns]).encode())
    result.update(identity=identity, key=key, outputs=_stamps(outputs))
    record.write_text(json.dumps(result))
    return result


def _stamps(files: Iterable[Path]) -> list[list[int]]:
    return [list(stamp_of(str(file))) for file in files]
