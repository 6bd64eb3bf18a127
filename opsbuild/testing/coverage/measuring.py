"""Gives each item's runs an empty folder to count in, and turns what they leave there into coverage."""

import json
import os
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

from opsbuild.builder.targets import makes_operators
from opsbuild.emulator.tools.coverage.probes import Counts, read_counts
from opsbuild.runner.examples import Provider
from opsbuild.runner.sequence import ItemRun
from opsbuild.testing.coverage.lines import Hits, count_lines
from opsbuild.testing.coverage.model import Coverage, FileCoverage, KeyCoverage
from opsbuild.testing.coverage.sources import ItemSources, item_sources


@contextmanager
def measuring(run: ItemRun, found: list[Coverage], sources: ItemSources | None = None) -> Iterator[ItemRun]:
    """Adds to `found` even if the item does not build or has nothing to run: none of its lines ran, then."""
    sources = _measurable(run, sources or item_sources(run.workspace, run.item))
    # Read before the build, as it may be edited while the tests run.
    texts = {file: _text(file) for file in sources.kernel | sources.others if _is_users(run, file)}
    with tempfile.TemporaryDirectory(prefix="opsbuild-coverage-") as folder:
        counting = replace(run, options=replace(run.options, counts=Path(folder)))
        try:
            yield counting
        finally:
            found.append(_coverage(counting, sources, texts, list(read_counts(Path(folder)))))


def _measurable(run: ItemRun, sources: ItemSources) -> ItemSources:
    toolkit = run.workspace.toolkit
    if toolkit.counts_kernel_lines:
        return sources
    what = "Tiling keys and kernel lines" if makes_operators(run.item) else "Programs"
    reason = f"{what} are not measured on {toolkit.title}. Use --toolkit emu for those."
    tiling = sources.others - sources.kernel if makes_operators(run.item) else set()
    return ItemSources(others=tiling, unmeasured=(*sources.unmeasured, reason))


def _coverage(run: ItemRun, sources: ItemSources, texts: dict[Path, str], units: list[Counts]) -> Coverage:
    provider = run.provider_if_built or Provider(None)
    hits: dict[Path, dict[int, Hits]] = defaultdict(dict)
    in_kernel = set(sources.kernel)
    for unit in units:
        originals = {name: _original(name, provider.source_map) for name in {p.file for p in unit.probes}}
        if not sources.entries.isdisjoint(originals.values()):
            in_kernel.update(originals.values())
        _add_hits(hits, unit, originals)
    texts |= {file: _text(file) for file in in_kernel - texts.keys() if _is_users(run, file)}
    files = []
    for file, text in texts.items():
        lines = count_lines(text, hits[file])
        # A header that the two sides share has functions of each.
        is_kernels = file in in_kernel and file not in sources.others
        if lines.counts:
            files.append(
                FileCoverage(
                    path=_shown(run, file),
                    source=text,
                    counts=lines.counts,
                    partly=tuple(sorted(lines.partly)),
                    kernel_lines=tuple(sorted(lines.counts if is_kernels else lines.on_device)),
                    others="tiling" if makes_operators(run.item) and sources.others_are_tiling else "host",
                )
            )
    chosen = {key for unit in units for key in unit.chosen_keys}
    keys, unmeasured = tuple(_keys(run, provider, sources, chosen)), sources.unmeasured
    if sources.entries and not keys:
        unmeasured += (f"The tiling keys of {run.item.name} are unknown, as its kernel was not built.",)
    return Coverage(files=tuple(files), keys=keys, unmeasured=unmeasured)


def _add_hits(hits: dict[Path, dict[int, Hits]], unit: Counts, originals: Mapping[str, Path]) -> None:
    """The statements of a line are matched with another unit's by their order."""
    counts: dict[tuple[str, int], list[int]] = defaultdict(list)
    on_device = Counter[tuple[str, int]]()
    for probe in unit.probes:
        counts[probe.file, probe.line].append(probe.hits)
        on_device[probe.file, probe.line] += probe.on_device
    for (name, line), new in counts.items():
        old = hits[originals[name]].get(line, Hits((), False))
        added = list(map(sum, zip_longest(old.counts, new, fillvalue=0)))
        hits[originals[name]][line] = Hits(added, old.on_device or on_device[name, line] > 0)


def _keys(
    run: ItemRun, provider: Provider, sources: ItemSources, chosen: set[tuple[str, str]]
) -> Iterator[KeyCoverage]:
    soc = run.workspace.options.soc.name
    if provider.vendor is None or not sources.entries:
        return
    for index in sorted(provider.vendor.glob(f"op_impl/ai_core/tbe/kernel/{soc}/*/*.json")):
        kernel = json.loads(index.read_bytes())["coverage"]
        if _original(kernel["entry"], provider.source_map) in sources.entries:
            for key, instance in kernel["keys"].items():
                yield KeyCoverage(
                    path=_shown(run, run.item.path),
                    operator=index.stem,
                    soc=soc,
                    key=key,
                    instance=instance,
                    chosen=(index.stem, key) in chosen,
                )


def _original(name: str, source_map: Mapping[Path, Path]) -> Path:
    """A copy's folder may be made of several, one laid over another."""
    file = Path(os.path.normpath(name))
    copies = sorted(filter(file.is_relative_to, source_map), reverse=True)
    originals = (source_map[copy] / file.relative_to(copy) for copy in copies)
    return next(filter(Path.is_file, originals), file)


def _is_users(run: ItemRun, file: Path) -> bool:
    project = run.workspace.project
    others = (project.build_folder, run.workspace.toolkit.home)
    is_inside = file.is_relative_to(project.root) or file.is_relative_to(run.item.folder)
    return is_inside and not any(map(file.is_relative_to, others)) and file.is_file()


def _shown(run: ItemRun, path: Path) -> str:
    return os.fsencode(run.workspace.project.relative(path)).decode(errors="replace")


def _text(file: Path) -> str:
    content = file.read_bytes()
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError:
        text = content.decode("gb18030", errors="replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")
