"""The kernel options that a project declares for upstream's build: in CMake calls, and in a table."""

import json
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from opsbuild.errors import UsageError
from opsbuild.project.cmake_text import Call
from opsbuild.project.description import BUILD_FOLDER
from opsbuild.project.discovery import read_source
from opsbuild.toolkit.soc import Soc, find_soc

OPTIONS_TABLE = "scripts/kernel/binary_config/ascendc_config.json"
"""Relative to the project's root."""

_NO_AUTO_SYNC = "--cce-auto-sync=off"
# Where each call has its operator.
_OPERATOR_PLACES = {"add_ops_compile_options": 0, "npu_op_kernel_options": 1}
# The build type chooses these, or they are for another compiler's warnings, or for upstream's build folder.
_NOT_TAKEN = re.compile(rf"-g\d?|-O\w?|-W(?![alp],|no-c\+\+11-narrowing).*|.*(\$<|{BUILD_FOLDER}).*")


def declared_options(root: Path, folder: Path, op_type: str, soc: Soc, calls: Sequence[Call]) -> list[str]:
    """As upstream, an operator's own options replace the table's, and either can switch auto-sync off."""
    sources = kernel_source_calls(calls, soc)
    own = [word for call in sources for option in call.values("OPTIONS") for word in option.split()]
    entry = _table_entry(root / OPTIONS_TABLE, op_type, soc)
    options = own or _table_options(entry, soc)
    options += [word for call in calls for word in _call_options(call, folder, op_type, soc)]
    setting = entry.get("auto_sync")
    settings = [setting.get(name) for name in soc.all_names] if isinstance(setting, dict) else [setting]
    is_off = any(each is False for each in settings) or any(
        value.lower() == "false" for call in sources for value in call.values("AUTO_SYNC")
    )
    return [*options, _NO_AUTO_SYNC] if is_off else options


def kernel_source_calls(calls: Sequence[Call], soc: Soc) -> list[Call]:
    return [
        call
        for call in calls
        if call.name == "add_kernel_sources"
        and (not (units := call.values("COMPUTE_UNITS")) or set(units) & set(soc.all_names))
    ]


def _call_options(call: Call, folder: Path, op_type: str, soc: Soc) -> Iterator[str]:
    if call.name not in _OPERATOR_PLACES:
        return
    arguments = call.arguments
    place = arguments.index("OP_NAME") + 1 if "OP_NAME" in arguments else _OPERATOR_PLACES[call.name]
    named = "".join(arguments[place : place + 1])
    units = call.values("COMPUTE_UNIT")
    # The name may be in a variable that a program would have set.
    is_unnamed = named in ("", "OPTIONS", "COMPUTE_UNIT") and call.folder.is_relative_to(folder)
    if named.replace("_", "").lower() not in ("all", op_type.replace("_", "").lower()) and not is_unnamed:
        return
    if units and not any(_names(unit, soc) for unit in units):
        return
    for option in call.values("OPTIONS"):
        words = [option] if option.startswith("-I/") and Path(option[2:]).is_dir() else option.split()
        yield from (word for word in words if not _NOT_TAKEN.fullmatch(word))


def _names(unit: str, soc: Soc) -> bool:
    try:
        return find_soc(unit).name == soc.name
    except UsageError:
        return False


def _table_entry(file: Path, op_type: str, soc: Soc) -> dict[str, Any]:
    """Upstream only searches the file's lines, so the whole need not be JSON, and a later entry wins."""
    found: dict[str, Any] = {}
    text = read_source(file) if file.is_file() else ""
    for name in re.finditer(rf'"name"\s*:\s*"{re.escape(op_type)}"', text):
        try:
            entry: dict[str, Any] = json.JSONDecoder().raw_decode(text, text.rindex("{", 0, name.start()))[0]
        except ValueError as error:
            line = text.count("\n", 0, name.start()) + 1
            raise UsageError(
                f"{file}:{line}: cannot read the entry of {op_type}: {error}", "Make it a JSON object."
            ) from None
        if any(unit in soc.all_names for unit in _strings(entry.get("compute_units"))):
            found.update(entry)
    return found


def _table_options(entry: dict[str, Any], soc: Soc) -> list[str]:
    by_soc = entry.get("compile_options")
    lists = map(by_soc.get, ("__ALL__", *soc.all_names)) if isinstance(by_soc, dict) else ()
    return [word for options in lists for option in _strings(options) for word in option.split()]


def _strings(value: object) -> list[str]:
    return [each for each in value if isinstance(each, str)] if isinstance(value, list) else []
