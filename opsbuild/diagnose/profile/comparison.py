"""Pairs the kernels of two profiles, like with like, and sets their figures side by side."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from opsbuild.diagnose.profile.view import Advice, Figure, KernelView

_Side = dict[int, KernelView]
"""The kernels that have no partner yet, by their place in the profile."""


def compare(
    kernels: Sequence[KernelView], baselines: Sequence[KernelView], chosen_by_name: bool = False
) -> list[KernelView]:
    """Two kernels of different names are a pair only if the user chose just those two."""
    if chosen_by_name and len(kernels) == len(baselines) == 1 and _may_be_alike(kernels[0], baselines[0]):
        return [_against(kernels[0], baselines[0])]
    new, old = dict(enumerate(kernels)), dict(enumerate(baselines))
    views: _Side = {}
    most_traits = max((len(kernel.traits) for kernel in (*kernels, *baselines)), default=0)
    for traits in range(most_traits, -1, -1):
        old_groups = _groups(old, traits)
        for key, places in _groups(new, traits).items():
            partners = old_groups.get(key, [])
            is_tied = len(places) > 1 or len(partners) > 1
            # Rows that nothing tells apart are in the order of their launches.
            if not is_tied or traits == most_traits:
                for place, partner in zip(places, partners, strict=False):
                    views[place] = _against(new.pop(place), old.pop(partner), is_tied)
    for place, partner in _pairs_with_gaps(new, old):
        views[place] = _against(new.pop(place), old.pop(partner))
    names, old_names = ({kernel.name for kernel in side} for side in (kernels, baselines))
    for place, kernel in new.items():
        views[place] = replace(_alone(kernel, "not in the baseline", old_names), only_in="profile")
    gone = (
        replace(_alone(kernel, "only in the baseline", names), only_in="baseline", advice=None)
        for kernel in old.values()
    )
    return [*(views[place] for place in sorted(views)), *gone]


def _groups(side: _Side, traits: int) -> dict[Hashable, list[int]]:
    groups: defaultdict[Hashable, list[int]] = defaultdict(list)
    for place, kernel in side.items():
        key = (kernel.name, *kernel.work.items(), *list(kernel.traits.values())[:traits])
        groups[key].append(place)
    return groups


def _pairs_with_gaps(new: _Side, old: _Side) -> list[tuple[int, int]]:
    """One profile may lack a column that the other has. Then a pair needs to be the only one possible."""
    by_name: defaultdict[str, list[int]] = defaultdict(list)
    for place, baseline in old.items():
        by_name[baseline.name].append(place)
    partners: dict[int, list[int]] = {}
    suitors: defaultdict[int, int] = defaultdict(int)
    for place, kernel in new.items():
        partners[place] = [each for each in by_name[kernel.name] if _may_be_alike(kernel, old[each])]
        for partner in partners[place]:
            suitors[partner] += 1
    return [(place, each[0]) for place, each in partners.items() if len(each) == 1 and suitors[each[0]] == 1]


def _may_be_alike(kernel: KernelView, baseline: KernelView) -> bool:
    return all(baseline.work.get(name, value) == value for name, value in kernel.work.items())


def _alone(kernel: KernelView, remark: str, other_names: set[str]) -> KernelView:
    if kernel.name in other_names and kernel.work:
        # The subtitle has the tensors already.
        unsaid = (f"{name} {value}" for name, value in kernel.work.items() if name != "tensors")
        remark += f" (it has {', '.join(unsaid)})"
    return replace(kernel, subtitle="; ".join(filter(None, [kernel.subtitle, remark])))


def _against(kernel: KernelView, baseline: KernelView, by_order: bool = False) -> KernelView:
    old_bars = {chart.title: chart.bars for chart in baseline.charts}
    charts = [replace(c, bars=_paired(c.bars, old_bars.pop(c.title, ()))) for c in kernel.charts]
    charts += [replace(c, bars=_paired((), c.bars)) for c in baseline.charts if c.title in old_bars]
    unknown = sorted(kernel.work.keys() ^ baseline.work.keys())
    remarks = [
        kernel.subtitle,
        f"the baseline is {baseline.name}" if kernel.name != baseline.name else "",
        "paired by order" if by_order else "",
        f"only one profile gives {', '.join(unknown)}" if unknown else "",
        *(
            f"{name} {value}, was {baseline.traits[name]}"
            for name, value in kernel.traits.items()
            if baseline.traits.get(name, value) != value
        ),
    ]
    return replace(
        kernel,
        subtitle="; ".join(filter(None, remarks)),
        figures=_paired(kernel.figures, baseline.figures),
        charts=tuple(charts),
        compared=True,
        resolved=_resolved(kernel, baseline),
    )


def _resolved(kernel: KernelView, baseline: KernelView) -> list[Advice]:
    if kernel.advice is None:
        return []
    remaining = {advice.kind for advice in kernel.advice}
    return [advice for advice in baseline.advice or () if advice.kind not in remaining]


def _paired(figures: Sequence[Figure], baselines: Sequence[Figure]) -> tuple[Figure, ...]:
    old = {figure.label: figure for figure in baselines}
    paired = [replace(f, baseline=old.pop(f.label).value) if f.label in old else f for f in figures]
    return (*paired, *(replace(f, value=None, baseline=f.value) for f in old.values()))
