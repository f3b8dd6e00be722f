"""Each learner between the floor and the ceiling, and its scores against the speakers'."""

import math
from collections.abc import Iterator, Sequence
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from lshape_hf.reports.drawing import COLOURS, MARKERS, PAGE_WIDTH, top_legend, wrapped
from lshape_hf.reports.speakers.comparison import ALL, FLOOR, Comparison

MAX_SCATTERED = 24
_LEARNER: dict[str, Any] = {"color": COLOURS[0], "marker": "o", "markersize": 4, "linestyle": "none"}
_PUBLISHED: dict[str, Any] = _LEARNER | {"color": "0.35", "marker": "s"}
_FLOOR: dict[str, Any] = {"color": COLOURS[1], "linewidth": 0.9, "linestyle": (0, (3, 2))}
_CEILING: dict[str, Any] = {"color": "black", "linewidth": 0.9}


def _grid(count: int, most_columns: int, height: float) -> tuple[Figure, list[Axes]]:
    rows = math.ceil(count / most_columns)
    columns = math.ceil(count / rows)
    figure = Figure((min(PAGE_WIDTH, 1.6 + 2.2 * columns), 0.6 + rows * height), layout="constrained")
    panels = list(figure.subplots(rows, columns, squeeze=False, sharey=True).flat)
    for spare in panels[count:]:
        spare.remove()
    return figure, panels[:count]


def _draw_agreement(axes: Axes, comparison: Comparison, systems: Sequence[str], legend: dict[str, Any]) -> None:
    rows = comparison.agreement[comparison.agreement["group"] == ALL]
    for row in rows.itertuples():
        if row.system == FLOOR:
            legend["floor: the groups’ means"] = axes.axvline(row.pearson, **_FLOOR)
            continue
        y = systems.index(row.system)
        label, style = ("learner", _LEARNER) if row.system in comparison.runs else ("published model", _PUBLISHED)
        legend[label] = Line2D([], [], **style)
        axes.hlines(y, row.pearson_low, row.pearson_high, color=style["color"], linewidth=1.2)
        axes.plot(row.pearson, y, **style, zorder=3)
        if math.isnan(row.pearson):
            axes.text(0.5, y, "no correlation", transform=axes.get_yaxis_transform(), ha="center", va="center", size=7)
    if (ceiling := comparison.facts["ceiling"]) is not None:
        legend["ceiling: other speakers"] = axes.axvline(ceiling, **_CEILING)
    for stripe in range(1, len(systems), 2):
        axes.axhspan(stripe - 0.5, stripe + 0.5, color="0.955", linewidth=0, zorder=0)
    axes.set_xlim(min(0, rows["pearson_low"].min(), rows["pearson"].min()) - 0.03, 1.03)
    axes.set_ylim(len(systems) - 0.5, -0.5)
    axes.set_yticks(range(len(systems)), [wrapped(system, 24) for system in systems])
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="0.87", linewidth=0.5)
    axes.set_axisbelow(True)
    axes.set_title(wrapped(comparison.name, 28))


def agreement_figure(comparisons: Sequence[Comparison]) -> Figure:
    learners = [system for one in comparisons for system in one.runs]
    systems = [*dict.fromkeys([*learners, *(name for one in comparisons for name in one.facts["published"])])]
    figure, panels = _grid(len(comparisons), 3, 0.45 + 0.2 * max(3, len(systems)))
    legend: dict[str, Any] = {}
    for axes, comparison in zip(panels, comparisons, strict=True):
        _draw_agreement(axes, comparison, systems, legend)
    figure.supxlabel("Pearson’s r with the speakers", size=8)
    top_legend(figure, legend)
    return figure


def scatter_figure(comparison: Comparison) -> Figure:
    """A panel a learner, with a point a candidate."""
    systems = [*comparison.runs][:MAX_SCATTERED]
    figure, panels = _grid(len(systems), 4, 1.9)
    legend = {}
    for axes, system in zip(panels, systems, strict=True):
        groups = comparison.candidates(system).groupby("group", sort=False)
        for (group, rows), colour, marker in zip(groups, cycle(COLOURS), cycle(MARKERS)):
            style: dict[str, Any] = {"color": colour, "marker": marker, "s": 7, "alpha": 0.7, "linewidths": 0}
            legend[wrapped(group, 16)] = axes.scatter(rows["model_score"], rows["human"], **style)
        axes.set_title(wrapped(system, 24))
        axes.set_xlabel(wrapped(comparison.runs[system][0]["score"], 28))
        axes.xaxis.set_major_locator(MaxNLocator(4))
    figure.supylabel("Speakers’ " + ("rating" if comparison.facts["task"] == "rating" else "share"), size=8)
    if 1 < len(legend) <= len(MARKERS):
        top_legend(figure, legend, markerscale=1.8)
    return figure


def scatter_name(place: int) -> str:
    """An experiment's own name may be anything, so its place names the file."""
    return f"speakers_scatter_{place + 1}"


def speaker_figures(comparisons: Sequence[Comparison]) -> Iterator[tuple[str, Figure]]:
    if comparisons:
        yield "speakers", agreement_figure(comparisons)
    for place, comparison in enumerate(comparisons):
        yield scatter_name(place), scatter_figure(comparison)
