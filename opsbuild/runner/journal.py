"""Reads what a toolkit recorded during a run: one JSON object on each line."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import msgspec

from opsbuild.builder.failure import with_original_paths
from opsbuild.runner.outcome import Executable, Finding, Launch, Site


@dataclass
class Journal:
    launches: list[Launch] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)
    unsupported: list[str] = field(default_factory=list)
    matmul_tilings: list[str] = field(default_factory=list)
    has_own_matmul_tiling: bool = False
    """One of them may not be what CANN chooses."""


def read_journal(file: Path, executable: Executable) -> Journal:
    journal = Journal()
    add_events(journal, file.read_bytes() if file.is_file() else b"", executable.source_map)
    return journal


def add_events(journal: Journal, lines: bytes, source_map: Mapping[Path, Path]) -> None:
    for line in lines.splitlines():
        try:
            _add(journal, msgspec.json.decode(line.decode(errors="replace"), type=dict[str, Any]), source_map)
        except msgspec.DecodeError:  # A program that was killed leaves half a line.
            continue


def _add(journal: Journal, event: dict[str, Any], source_map: Mapping[Path, Path]) -> None:
    kind = event.get("event")
    if kind == "launch":
        journal.launches.append(msgspec.convert({**event, "kind": "aicore"}, Launch, strict=False))
    elif kind == "host_kernel":
        journal.launches.append(Launch(event.get("name", ""), event.get("kind", "builtin")))
    elif kind == "unsupported":
        journal.unsupported.append(event.get("api", ""))
    elif kind == "matmul_tiling":
        journal.matmul_tilings.append(event.get("text", ""))
    elif kind == "own_matmul_tiling":
        journal.has_own_matmul_tiling = True
    elif kind == "finding":
        finding = msgspec.convert(event, Finding, strict=False)
        sites = (Site(with_original_paths(s.file, source_map), s.line) for s in finding.sites)
        journal.findings.append(replace(finding, sites=tuple(sites)))
