"""Shows a profile as a terminal table, as JSON and as a page."""

import sys
import textwrap
from collections.abc import Iterator, Sequence
from pathlib import Path

from opsbuild import progress
from opsbuild.cli.console import print_json
from opsbuild.diagnose.profile.results import Profile
from opsbuild.diagnose.profile.view import Chart, Figure, KernelView, Spot

FORMAT_VERSION = 1
_BAR_WIDTH = 24
_SHOWN_BARS = 10
_SHOWN_KERNELS = 20
_SHOWN_SPOTS = 3
_TEXT_WIDTH = 110


def show_profile(profile: Profile, baseline: Profile | None, page: Path | None, as_json: bool) -> None:
    kernels = profile.views(baseline)
    if as_json:
        document = {"version": FORMAT_VERSION, **_described(profile)}
        if baseline:
            unpaired = [
                {"kernel": k.name, "work": k.work, "only_in": k.only_in} for k in kernels if k.only_in
            ]
            document |= {
                "baseline": _described(baseline),
                "changes": list(_changes(kernels)),
                "unpaired": unpaired,
                "resolved": [
                    {"kernel": k.name, "work": k.work, "kind": each.kind}
                    for k in kernels
                    for each in k.resolved
                ],
            }
        print_json(document)
    else:
        print(profile.title + (f", against {baseline.path}" if baseline else ""))
        for kernel in kernels[:_SHOWN_KERNELS]:
            print("", *_kernel_lines(kernel), sep="\n")
        if len(kernels) > _SHOWN_KERNELS:
            print(f"\n{len(kernels) - _SHOWN_KERNELS} more kernels: use --kernel, the page or --json")
        if alone := sum(bool(kernel.only_in) for kernel in kernels):
            print(f"\nNot compared, for want of a partner that does the same work: {alone} of {len(kernels)}")
    if page:
        from opsbuild.rendering import render

        text = render("reports/profile.html.j2", profile=profile, baseline=baseline, kernels=kernels)
        page.parent.mkdir(parents=True, exist_ok=True)
        page.write_text(text, encoding="utf-8", errors="replace")
        sys.stdout.flush()
        progress.note(f"Page: {page}")


def _described(profile: Profile) -> dict[str, object]:
    return {"path": profile.path, "source": profile.source, "kernels": profile.kernels}


def _kernel_lines(kernel: KernelView) -> Iterator[str]:
    yield kernel.name + (f" ({kernel.subtitle})" if kernel.subtitle else "")
    if kernel.verdict:
        yield f"  {kernel.verdict}"
    yield from _table(kernel.figures, kernel.compared, "  ")
    for chart in kernel.charts:
        bars, omitted = _shown_bars(chart)
        yield ""
        yield f"  {chart.title}{omitted}"
        yield from _table(bars, kernel.compared, "    ", chart.full_scale)
    yield from _advice_lines(kernel)


def _advice_lines(kernel: KernelView) -> Iterator[str]:
    if kernel.advice is None:
        return
    for advice in kernel.advice:
        yield ""
        yield f"  {advice.title} [{advice.kind}]"
        for spot in advice.spots[:_SHOWN_SPOTS]:
            yield from _spot_lines(spot)
        if len(advice.spots) > _SHOWN_SPOTS:
            yield f"    and {len(advice.spots) - _SHOWN_SPOTS} more: see the page or --json"
        yield textwrap.fill(advice.remedy, _TEXT_WIDTH, initial_indent="    fix: ", subsequent_indent=" " * 9)
    if kernel.resolved or not kernel.advice:
        yield ""
    for advice in kernel.resolved:
        yield f"  No longer: {advice.title} [{advice.kind}]"
    if not kernel.advice:
        yield "  The counts show no waste worth naming."


def _spot_lines(spot: Spot) -> Iterator[str]:
    yield f"    {spot.stack[0].label}: {spot.detail}" if spot.stack else f"    {spot.detail}"
    for depth, place in enumerate(spot.stack):
        if depth:
            yield f"      from {place.short_label}  {place.text}".rstrip()
        elif place.text:
            yield f"      | {place.text}"


def _shown_bars(chart: Chart) -> tuple[Sequence[Figure], str]:
    if len(chart.bars) <= _SHOWN_BARS:
        return chart.bars, ""
    if chart.ranked:
        return chart.bars[:_SHOWN_BARS], f" (the first {_SHOWN_BARS} of {len(chart.bars)})"
    ranked, half = sorted(chart.bars, key=lambda bar: -(bar.value or 0)), _SHOWN_BARS // 2
    return ranked[:half] + ranked[-half:], f" (the {half} greatest and the {half} least of {len(ranked)})"


def _table(
    figures: Sequence[Figure], compared: bool, indent: str, scale: float | None = None
) -> Iterator[str]:
    block = "■" if "utf" in sys.stdout.encoding.lower() else "#"
    label_width = max((len(figure.label) for figure in figures), default=0)
    text_width = max((len(figure.text) for figure in figures), default=0)
    for figure in figures:
        cells = [f"{figure.label:{label_width}}", f"{figure.text:>{text_width}}"]
        if scale:
            cells.append(f"{block * round(_BAR_WIDTH * (figure.value or 0) / scale):{_BAR_WIDTH}}")
        yield indent + "  ".join([*cells, figure.comparison if compared else figure.note]).rstrip()


def _changes(kernels: Sequence[KernelView]) -> Iterator[dict[str, object]]:
    for kernel in kernels:
        for chart in (Chart("", kernel.figures), *kernel.charts) if kernel.compared else ():
            for figure in chart.bars:
                if figure.value != figure.baseline:
                    yield {
                        "kernel": kernel.name,
                        "work": kernel.work,
                        "figure": f"{chart.title}: {figure.label}".removeprefix(": "),
                        "unit": figure.unit,
                        "value": figure.value,
                        "baseline": figure.baseline,
                    }
