"""What CMake's file API says of a configured project."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from opsbuild.builder.files import write_if_changed
from opsbuild.freshness.compiles import search_folders

_API = ".cmake/api/v1"


def request(binary: Path) -> None:
    for kind in ("codemodel-v2", "cmakeFiles-v1"):
        write_if_changed(binary / _API / "query" / kind, "")


def targets(binary: Path, declared_in: Path | None = None) -> dict[str, Path | None]:
    """Every target, with its file if it is a program. `declared_in` is relative to the project's top."""
    return {
        target["name"]: binary / target["artifacts"][0]["path"]
        if target["type"] == "EXECUTABLE" and "artifacts" in target
        else None
        for target in _replies(binary, "target")
        # Newer CMakes also list what find_package found, such as Python itself.
        if not target.get("imported")
        and (declared_in is None or Path(target["paths"]["source"]) == declared_in)
    }


def library_folders(binary: Path) -> list[Path]:
    """Where the project's shared libraries are."""
    shared = (target for target in _replies(binary, "target") if target["type"] == "SHARED_LIBRARY")
    return list(dict.fromkeys((binary / target["artifacts"][0]["path"]).parent for target in shared))


def configure_inputs(binary: Path) -> list[str]:
    return [
        str(Path(reply["paths"]["source"], file["path"]))
        for reply in _replies(binary, "cmakeFiles")
        for file in reply["inputs"]
        if not file.get("isGenerated")
    ]


def search_path(binary: Path) -> list[str]:
    """The include folders of all compiles."""
    groups = [group for target in _replies(binary, "target") for group in target.get("compileGroups", ())]
    folders = [include["path"] for group in groups for include in group.get("includes", ())]
    for group in groups:
        folders += search_folders(_flags_of(group), str(binary))
    return list(dict.fromkeys(folders))


def compiles(binary: Path) -> Iterator[tuple[Path, str, list[str]]]:
    """Each source, with its language and its flags."""
    top = next((Path(reply["paths"]["source"]) for reply in _replies(binary, "codemodel")), binary)
    for target in _replies(binary, "target"):
        for group in target.get("compileGroups", ()):
            flags = _flags_of(group)
            flags += [f"-D{each['define']}" for each in group.get("defines", ())]
            for include in group.get("includes", ()):
                flags += ["-isystem" if include.get("isSystem") else "-I", include["path"]]
            for index in group["sourceIndexes"]:
                yield top / target["sources"][index]["path"], group["language"], flags


def _flags_of(group: Any) -> list[str]:
    try:
        return shlex.split(" ".join(part["fragment"] for part in group.get("compileCommandFragments", ())))
    except ValueError:  # The compile will say what is wrong with its quotes.
        return []


def _replies(binary: Path, kind: str) -> Iterator[Any]:
    return (
        json.loads(file.read_bytes()) for file in sorted((binary / _API / "reply").glob(f"{kind}-*.json"))
    )
