"""A profile as figures and bar charts: the one form that the terminal, the page and comparisons work from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from opsbuild.diagnose.profile.launches import Stack

Unit = Literal["", "us", "ratio", "bytes", "cycles"]


@dataclass(frozen=True)
class Figure:
    """In a comparison, `value` or `baseline` is None for what only the other run has."""

    label: str
    value: float | None
    unit: Unit = ""
    note: str = ""
    baseline: float | None = None

    @property
    def text(self) -> str:
        return quantity(self.value, self.unit)

    @property
    def comparison(self) -> str:
        if self.baseline is None:
            return "new"
        if self.value == self.baseline:
            return "same"
        was = f"was {quantity(self.baseline, self.unit)}"
        if self.value is None or not self.baseline or self.unit == "ratio":
            return was
        return f"{self.value / self.baseline - 1:+.1%}, {was}"


@dataclass(frozen=True)
class Chart:
    title: str
    bars: tuple[Figure, ...]
    ranked: bool = False
    """The bars are in falling order, so a short display may show the first few."""

    @property
    def full_scale(self) -> float:
        values = [value or 0 for bar in self.bars for value in (bar.value, bar.baseline)]
        return max([*values, float(self.bars[0].unit == "ratio")]) or 1


@dataclass(frozen=True)
class Spot:
    """Where a kind of waste arises, and how much of it."""

    detail: str
    stack: Stack


@dataclass(frozen=True)
class Advice:
    kind: str
    title: str
    remedy: str
    spots: tuple[Spot, ...]
    """The worst first."""


@dataclass(frozen=True)
class KernelView:
    name: str
    subtitle: str
    verdict: str
    figures: tuple[Figure, ...]
    charts: tuple[Chart, ...]
    work: Mapping[str, str] = field(default_factory=dict)
    """What it was asked to do, as far as the profile says. Kernels that differ in it are never compared."""
    traits: Mapping[str, str] = field(default_factory=dict)
    """What an edit may change, but which tells launches of one kernel apart. The most telling is first."""
    compared: bool = False
    only_in: Literal["", "profile", "baseline"] = ""
    """In a comparison, the side of a kernel that has no partner."""
    advice: Sequence[Advice] | None = None
    """None if waste was not looked for."""
    resolved: Sequence[Advice] = ()
    """In a comparison, the baseline's kinds of waste that are gone."""


def quantity(value: float | None, unit: Unit) -> str:
    if value is None:
        return "-"
    if unit == "ratio":
        return f"{value:.1%}"
    if unit == "us":
        return f"{value:,.3f} us"
    if unit == "bytes":
        for name, size in (("GiB", 1 << 30), ("MiB", 1 << 20), ("KiB", 1 << 10)):
            if value >= size:
                return f"{value / size:,.1f} {name}"
    return f"{value:,.0f} {unit}".rstrip()


def present(*figures: Figure) -> tuple[Figure, ...]:
    return tuple(figure for figure in figures if figure.value is not None)


def filled(*charts: Chart) -> tuple[Chart, ...]:
    return tuple(chart for chart in charts if chart.bars)


def balance(loads: Sequence[float]) -> float | None:
    """The mean load over the greatest: 1 if no core waits for another."""
    return sum(loads) / len(loads) / max(loads) if len(loads) > 1 and max(loads) > 0 else None
