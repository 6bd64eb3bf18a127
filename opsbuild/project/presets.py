"""The settings that an msopgen project keeps in CMakePresets.json."""

import json
import os
import re
from pathlib import Path
from typing import Any

from opsbuild.errors import UsageError

FILE_NAME = "CMakePresets.json"
MSOPGEN_VENDOR = "customize"
"""The vendor of a project that names none."""
_MACRO = re.compile(r"\$(p?env)?\{(\w+)\}")

_Preset = dict[str, Any]


def preset_variables(folder: Path) -> dict[str, str]:
    """Those of the preset `default`, which the project's build.sh uses, or else of the first that shows."""
    file = folder / FILE_NAME
    if not file.is_file():
        return {}
    try:
        presets = {preset.get("name", ""): preset for preset in _presets_in(file)}
        shown = [name for name, preset in presets.items() if not preset.get("hidden")]
        if not shown:
            raise ValueError("no `configurePresets` that is not hidden")
        return _variables("default" if "default" in shown else shown[0], presets, folder)
    except KeyError as error:
        raise _unreadable(file, f"{error} is missing") from None
    except RecursionError:
        raise _unreadable(file, "`inherits`, `include` or a variable leads in a circle") from None
    except (OSError, ValueError, TypeError, AttributeError) as error:
        raise _unreadable(file, str(error)) from None


def _unreadable(file: Path, cause: str) -> UsageError:
    return UsageError(f"{file} has no readable preset: {cause}", "Correct it, or remove it.")


def _presets_in(file: Path) -> list[_Preset]:
    top = json.loads(file.read_bytes())
    included = (preset for name in top.get("include", ()) for preset in _presets_in(file.parent / name))
    return [*top.get("configurePresets", ()), *included]


def _inherited(name: str, presets: dict[str, _Preset], key: str) -> dict[str, Any]:
    """Of two parents, the earlier wins."""
    parents = presets[name].get("inherits", [])
    values: dict[str, Any] = {}
    for parent in reversed([parents] if isinstance(parents, str) else parents):
        values.update(_inherited(parent, presets, key))
    return {**values, **presets[name].get(key, {})}


def _variables(name: str, presets: dict[str, _Preset], folder: Path) -> dict[str, str]:
    environment = _inherited(name, presets, "environment")
    macros = {
        "sourceDir": str(folder),
        "sourceParentDir": str(folder.parent),
        "sourceDirName": folder.name,
        "presetName": name,
        "hostSystemName": "Linux",
        "pathListSep": ":",
        "dollar": "$",
    }

    def expanded(macro: re.Match[str]) -> str:
        if macro[1] == "env" and environment.get(macro[2]) is not None:
            return _MACRO.sub(expanded, environment[macro[2]])
        return os.environ.get(macro[2], "") if macro[1] else macros.get(macro[2], macro[0])

    given = _inherited(name, presets, "cacheVariables")
    values = {key: each["value"] if isinstance(each, dict) else each for key, each in given.items()}
    for key in (key for key, value in values.items() if isinstance(value, list | dict)):
        raise ValueError(f"the value of {key} is not a string; join a list with `;`")
    return {key: _MACRO.sub(expanded, str(value)) for key, value in values.items() if value is not None}
