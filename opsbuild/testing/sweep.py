"""Awkward shapes for `--sweep`, and smaller ones to try in place of one that failed."""

import random
from collections.abc import Callable, Sequence

from opsbuild.dtypes import DTYPES
from opsbuild.errors import UsageError
from opsbuild.testing.trials import MAX_ELEMENTS, Bounds, Case, Trial, trials_of

MAX_SWEPT_ELEMENTS = 1 << 18
_PRIMES = (2, 3, 5, 7, 13, 31, 61, 127, 251, 509, 1021, 4099, 8191, 20011, 65537, 100003)
_BLOCK_BYTES, _REPEAT_BYTES, _CACHE_LINE_BYTES = 32, 256, 512
_MAX_REPEATS = 255
_TILES = (1024, 2048, 4096, 8192, 16384, 32768)
_CORE_COUNTS = (8, 20, 24, 40, 48)
_SHRINK_ROUNDS = 12


def awkward_sizes(dtype: str) -> list[list[int]]:
    """Families of sizes: tiny, prime, and on or just off the edge of a block, a tile or a core's share."""
    size = DTYPES[dtype].size
    blocks = [count // size for count in (_BLOCK_BYTES, 2 * _BLOCK_BYTES, _REPEAT_BYTES, _CACHE_LINE_BYTES)]
    tiles = [*_TILES, _MAX_REPEATS * _REPEAT_BYTES // size]
    shares = [cores * share for cores in _CORE_COUNTS for share in (1, *blocks, *_TILES[:3])]
    edges = ([edge + step for edge in family for step in (-1, 0, 1)] for family in (blocks, tiles, shares))
    return [[1, 2, 3], list(_PRIMES), *edges]


def draw_trials(cases: Sequence[Case], count: int) -> list[Trial]:
    """Up to `count` new trials, spread over the cases, smallest first. The cases' seeds decide them."""
    written = [[t for t in trials_of(case) if t.extents] for case in cases if case.sweep and not case.refusal]
    written = [trials for trials in written if trials]
    if not written:
        return []
    draw = random.Random(repr([case.seed for case in cases]))
    known = {trial.label for trials in written for trial in trials}
    drawn: dict[str, Trial] = {}
    for attempt in range(count * 20):
        trial = _reshaped(draw.choice(written[attempt % len(written)]), draw)
        if trial.label not in known and _fits(trial):
            drawn.setdefault(trial.label, trial)
        if len(drawn) == count:
            break
    return sorted(drawn.values(), key=_weight)


def _reshaped(trial: Trial, draw: random.Random) -> Trial:
    """One axis has first pick of the sizes. The others share what room it leaves."""
    bounds, extents = _bounds(trial), _least_extents(trial)
    free = [(axis, own) for axis, own in enumerate(bounds) if own]
    axes = draw.sample(free, len(free))
    # A product of awkward sizes is seldom awkward itself, so some shapes have one long axis only.
    is_one_axis = draw.random() < 0.4
    if _elements(trial.with_extents(extents)) is None:
        # Its arithmetic needs more than the least sizes, as `n - 2` and `h/4` do.
        extents = [
            _nearest(size, own) if own else size for size, own in zip(trial.extents, bounds, strict=True)
        ]
    for axis, own in axes[:1] if is_one_axis else axes:
        families = _within(awkward_sizes(trial.dtype), own, trial.case.limits.max_elements)
        for size in (draw.choice(draw.choice(families)) for _ in range(4)):
            tried = [*extents[:axis], size, *extents[axis + 1 :]]
            if _fits(trial.with_extents(tried)):
                extents = tried
                break
    return trial.with_extents(extents)


def _bounds(trial: Trial) -> list[Bounds | None]:
    """For each of its extents."""
    limits, rank = trial.case.limits, len(trial.shape or ())
    axes = limits.axes if len(limits.axes) == rank else [limits.others] * rank
    return [*axes, *(limits.sizes.get(name, limits.others) for name, _ in trial.sizes)]


def _least_extents(trial: Trial) -> list[int]:
    return [own.least if own else size for size, own in zip(trial.extents, _bounds(trial), strict=True)]


def _within(families: list[list[int]], bounds: Bounds, max_elements: int | None) -> list[list[int]]:
    """The allowed sizes nearest to these, and those at the case's own limits, where mistakes gather."""
    if bounds == Bounds() and max_elements is None:
        return families
    step, top = bounds.multiple_of, min(bounds.max, max_elements or MAX_ELEMENTS)
    kept = [[size for size in family if bounds.min <= size <= top] for family in families]
    # In steps of 16, three steps are as awkward as 3 is among single elements.
    kept.append([size * step for size in (*families[0], *families[1]) if size * step <= top])
    kept.append([bounds.least, bounds.least + step, *([top - step, top] if top < MAX_ELEMENTS else [])])
    return [[_nearest(size, bounds) for size in family] for family in kept if family]


def _nearest(size: int, bounds: Bounds) -> int:
    step = bounds.multiple_of
    return min(max((size + step // 2) // step * step, bounds.least), bounds.greatest)


def _elements(trial: Trial) -> int | None:
    """None if its arithmetic does not work out."""
    try:
        return trial.elements
    except UsageError:
        return None


def _fits(trial: Trial) -> bool:
    most = trial.case.limits.max_elements
    if most is None:
        # Bounds that ask for large tensors get some room above the least of them.
        least = _elements(trial.with_extents(_least_extents(trial))) or 0
        most = MAX_SWEPT_ELEMENTS if least <= MAX_SWEPT_ELEMENTS else min(4 * least, MAX_ELEMENTS)
    elements = _elements(trial)
    return elements is not None and elements <= most


def shrunk(trial: Trial, first_failing: Callable[[list[Trial]], Trial | None]) -> Trial:
    """The smallest trial found that still fails."""
    passed: set[str] = set()
    for _ in range(_SHRINK_ROUNDS):
        candidates = [smaller for smaller in smaller_trials(trial) if smaller.label not in passed]
        if (failing := first_failing(candidates)) is None:
            break
        passed.update(candidate.label for candidate in candidates[: candidates.index(failing)])
        trial = failing
    return trial


def smaller_trials(trial: Trial) -> list[Trial]:
    """Each has one axis shortened, or all but one at their least. Smallest first."""
    extents, least = trial.extents, _least_extents(trial)
    edges = sorted({size for family in awkward_sizes(trial.dtype) for size in family})
    found: dict[str, Trial] = {}
    for axis, (size, bounds) in enumerate(zip(extents, _bounds(trial), strict=True)):
        if bounds is None:
            continue
        below = [edge for edge in edges if edge < size]
        # Just past a power of two is where a second block, tile or core begins.
        past_powers = [2**power + 1 for power in range(size.bit_length())]
        sizes = {1, 2, size // 2, size * 3 // 4, size * 7 // 8, size - 1, size, *below[-2:], *past_powers}
        nearest = {_nearest(new, bounds) for new in (*sizes, size - bounds.multiple_of)}
        for new in (new for new in nearest if new <= size):
            for others in (extents, least):
                candidate = trial.with_extents([*others[:axis], new, *others[axis + 1 :]])
                if _elements(candidate) is not None and _weight(candidate) < _weight(trial):
                    found[candidate.label] = candidate
    return sorted(found.values(), key=_weight)


def _weight(trial: Trial) -> tuple[int, int, tuple[int, ...]]:
    return trial.elements, sum(trial.extents), trial.extents
