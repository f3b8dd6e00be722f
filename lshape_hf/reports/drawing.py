"""The two kinds of figure: dots with intervals, and heat maps laid out as paradigms."""

import math
import textwrap
from collections.abc import Collection, Mapping, Sequence
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lshape_hf.paradigms.cells import features_of, paradigm_order, word_classes
from lshape_hf.reports.analysis import Analysis

STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
    "pdf.fonttype": 42,  # Journals refuse the default Type 3 fonts.
    "text.parse_math": False,  # A $ in a system's name is a dollar.
    "savefig.dpi": 300,
}
PAGE_WIDTH = 7.0
# Okabe and Ito's colour-blind-safe palette; the markers carry the same distinction in grey print.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
MARKERS = "os^Dv<>P"
# A line, not a band: only the speakers' means are known, and a band would pass for an interval.
_SPEAKERS: dict[str, Any] = {"color": "0.2", "linewidth": 0.8, "linestyle": (0, (3, 2))}
# Light throughout, so that black figures and a black outline show on every square.
_HEAT = LinearSegmentedColormap.from_list("heat", ["#FAFAFA", "#B5D7EE", "#3D96D2"])
_PUBLISHED: dict[str, Any] = {"marker": "|", "color": "black", "markersize": 7, "markeredgewidth": 1}
_AGREEMENT = ("SG", "DU", "PL", "1", "2", "3", "4")


class Panel(NamedTuple):
    measure: str
    title: str
    speakers: tuple[float, float] | None = None
    label: str | None = None
    """For the axis, if it is not that of the figure's other panels."""


def top_legend(figure: Figure, entries: Mapping[str, Any], **options: Any) -> None:
    """Label → its mark, in as few rows as fit the figure's width."""
    options |= {"loc": "outside upper center", "handletextpad": 0.4, "columnspacing": 1.2}
    for rows in range(1, len(entries) + 1):
        legend = figure.legend(entries.values(), entries.keys(), ncols=math.ceil(len(entries) / rows), **options)
        if rows == len(entries) or legend.get_window_extent().width < 0.98 * figure.bbox.width:
            return
        legend.remove()


def wrapped(name: str, width: int) -> str:
    return textwrap.fill(name, width, max_lines=3, placeholder="…")


def _draw_dots(axes: Axes, analysis: Analysis, panel: Panel, styles: Mapping[str, Any], scale: int) -> bool:
    """Returns whether any published value was drawn."""
    estimates = analysis.tables["estimates"]
    rows = estimates[estimates["measure"] == panel.measure]
    count = len(analysis.conditions)
    for row in rows.itertuples():
        offset = (analysis.conditions.index(row.condition) - (count - 1) / 2) * 0.8 / count
        y, style = analysis.systems.index(row.system) + offset, styles[row.condition]
        axes.hlines(y, scale * row.low, scale * row.high, color=style["color"], linewidth=1.2)
        hollow = panel.measure.startswith("wug") and (row.system, row.condition) in analysis.following_order
        axes.plot(scale * row.mean, y, **style, markerfacecolor="white" if hollow else None, clip_on=False, zorder=3)
        axes.plot([scale * row.published_low, scale * row.published_high], [y, y], **_PUBLISHED, linewidth=0.6)
    for stripe in range(1, len(analysis.systems), 2):
        axes.axhspan(stripe - 0.5, stripe + 0.5, color="0.955", linewidth=0, zorder=0)
    if panel.speakers:
        axes.axvline(scale * sum(panel.speakers) / 2, **_SPEAKERS, zorder=1)
    lowest = min(0, rows["low"].min(), rows["mean"].min())
    axes.set_xlim(scale * (lowest - 0.03), scale * 1.03)
    axes.set_ylim(len(analysis.systems) - 0.5, -0.5)
    axes.set_yticks(range(len(analysis.systems)), [wrapped(system, 22) for system in analysis.systems])
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="x", color="0.87", linewidth=0.5)
    axes.set_axisbelow(True)
    axes.set_title(wrapped(panel.title, 30))
    return bool(rows["published_low"].notna().any())


def dot_figure(analysis: Analysis, panels: Sequence[Panel], label: str, scale: int = 100) -> Figure:
    """A panel a measure, a row a system, and in each row a mean and interval for each condition."""
    columns = min(len(panels), 3) if len(panels) != 4 else 2
    rows = math.ceil(len(panels) / columns)
    panel_height = 0.5 + len(analysis.systems) * max(0.32, 0.135 * len(analysis.conditions))
    width = PAGE_WIDTH if columns > 1 else 0.7 * PAGE_WIDTH
    figure = Figure((width, 0.6 + rows * panel_height), layout="constrained")
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False)
    styles: dict[str, Any] = {
        condition: {"color": colour, "marker": marker, "markersize": 4, "linestyle": "none"}
        for condition, colour, marker in zip(analysis.conditions, cycle(COLOURS), cycle(MARKERS))
    }
    published = False
    for place, axes in enumerate(grid.flat):
        if place >= len(panels):
            axes.remove()
            continue
        published |= _draw_dots(axes, analysis, panels[place], styles, scale)
        if place + columns >= len(panels) or panels[place + columns].label:
            axes.set_xlabel(panels[place].label or label)
    legend: dict[str, Any] = {condition: Line2D([], [], **style) for condition, style in styles.items()}
    if published:
        legend["published value or range (7.4M parameters)"] = Line2D([], [], **_PUBLISHED, linestyle="none")
    if any(panel.speakers for panel in panels):
        legend["speakers’ mean (no interval known)"] = Line2D([], [], **_SPEAKERS)
    if analysis.following_order and panels[0].measure.startswith("wug"):
        hollow: dict[str, Any] = {
            "marker": "o",
            "markersize": 4,
            "color": "0.2",
            "markerfacecolor": "white",
            "linestyle": "none",
        }
        legend["hollow: answers depend on the sources’ order"] = Line2D([], [], **hollow)
    top_legend(figure, legend)
    return figure


class Layout(NamedTuple):
    rows: list[str]
    columns: list[str]
    places: dict[str, tuple[int, int]]


def reading_order(cells: Collection[str]) -> list[str]:
    """As a grammar has them: cells with a person first, and each tense from 1SG to 3PL.

    `paradigm_order` cannot do this, since items and models depend on it.
    """
    tenses: dict[tuple[str, ...], int] = {}
    keys = {}
    for cell in paradigm_order(cells):
        features = features_of(cell)
        tense = tenses.setdefault(tuple(name for name in features if name not in _AGREEMENT), len(tenses))
        agreement = sorted(_AGREEMENT.index(name) for name in features if name in _AGREEMENT)
        keys[cell] = not any(map(str.isdigit, features)), tense, agreement
    return sorted(keys, key=keys.__getitem__)


def paradigm_layout(cells: Sequence[str]) -> Layout:
    """Person and number go down the page, and whatever else tells the cells apart goes across."""
    cells = reading_order(set(cells))
    common = set.intersection(*(set(features_of(cell)) for cell in cells))
    if all(word_classes(cell) == {"V"} for cell in cells):  # Participles have V.PTCP instead.
        common.add("V")
    names = {}
    for cell in cells:
        features = features_of(cell)
        row = "".join(feature for feature in features if feature in _AGREEMENT)
        names[cell] = (
            row,
            " ".join(name for name in features if name not in common and name not in _AGREEMENT),
        )
    # Principal parts would each have a column to themselves, in a grid that is nearly empty.
    is_scattered = (
        len({column for _, column in names.values()}) == len(cells) > len({row for row, _ in names.values()}) > 2
    )
    if is_scattered or not any(row for row, _ in names.values()) or len(set(names.values())) < len(cells):
        names = {cell: (cell, "") for cell in cells}
    rows = sorted(
        dict.fromkeys(row for row, _ in names.values()),
        key=lambda row: (_AGREEMENT.index(row[-2:]) if row[-2:] in _AGREEMENT else len(_AGREEMENT), row),
    )
    columns = list(dict.fromkeys(column for _, column in names.values()))
    places = {cell: (rows.index(row), columns.index(column)) for cell, (row, column) in names.items()}
    return Layout(rows, columns, places)


def outline(places: set[tuple[int, int]]) -> list[list[tuple[float, float]]]:
    """The edges between the given squares (row, column) and all others, as pairs of (x, y)."""
    edges = []
    for row, column in sorted(places):
        for step in (-1, 1):
            if (row, column + step) not in places:
                edges.append([(column + step / 2, row - 0.5), (column + step / 2, row + 0.5)])
            if (row + step, column) not in places:
                edges.append([(column - 0.5, row + step / 2), (column + 0.5, row + step / 2)])
    return edges


def _draw_paradigm(axes: Axes, values: pd.Series, layout: Layout, inside: set[tuple[int, int]]) -> Any:
    squares = np.full((len(layout.rows), len(layout.columns)), np.nan)
    for cell, value in values.items():
        row, column = layout.places[cell]
        squares[row, column] = 100 * value
        axes.text(column, row, f"{100 * value:.0f}", ha="center", va="center_baseline", size=7)
    x, y = (np.arange(len(names) + 1) - 0.5 for names in (layout.columns, layout.rows))
    mesh = axes.pcolormesh(x, y, squares, cmap=_HEAT, vmin=0, vmax=100, edgecolors="white", linewidth=0.3)
    if len(values):
        edges = LineCollection(outline(inside), colors="black", linewidths=1.2, capstyle="projecting")
        axes.add_collection(edges, autolim=False).set_clip_on(False)
    axes.set_ylim(y[-1], y[0])
    upright = max(map(len, layout.columns)) > 4
    axes.set_xticks(range(len(layout.columns)), layout.columns, size=7, rotation=90 * upright)
    axes.set_yticks(range(len(layout.rows)), layout.rows, size=7)
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    return mesh


def heat_map(analysis: Analysis, measure: str, label: str) -> Figure:
    """A paradigm for each system and condition, with the pattern's cells outlined if any verb follows it."""
    cells = analysis.tables["cells"].dropna(subset=measure)
    layout = paradigm_layout(cells["cell"].tolist())
    outlined = analysis.pattern.cells if analysis.has("l_accuracy") else frozenset()
    inside = {place for cell, place in layout.places.items() if cell in outlined}
    axes_names = {"system": analysis.systems, "condition": analysis.conditions}
    systems_across = len(analysis.systems) > 1 and len(analysis.systems) * len(layout.columns) <= 16
    down, across = ("condition", "system") if systems_across else ("system", "condition")
    shape = len(axes_names[down]), len(axes_names[across])
    margin = 1.2 + 0.06 * max(map(len, layout.rows))
    squares = shape[1] * len(layout.columns)
    width = margin + squares * (0.35 if shape[1] > 5 else min(0.52, max(0.35, (PAGE_WIDTH - margin) / squares)))
    height = 0.55 + 0.06 * max(map(len, layout.columns)) + shape[0] * (0.19 * len(layout.rows) + 0.15)
    figure = Figure((width, height), layout="constrained")
    # A paradigm with gaps of its own would run into its neighbour.
    has_gaps = len(layout.places) < len(layout.rows) * len(layout.columns)
    grid = figure.subplots(*shape, squeeze=False, gridspec_kw={"wspace": 0.12} if has_gaps else None)
    for (row, column), axes in np.ndenumerate(grid):
        row_name, column_name = axes_names[down][row], axes_names[across][column]
        values = cells[(cells[down] == row_name) & (cells[across] == column_name)].set_index("cell")[measure]
        mesh = _draw_paradigm(axes, values, layout, inside)
        if row == 0:
            axes.set_title(wrapped(column_name, 10 if shape[1] > 5 else 14))
        axes.set_ylabel(wrapped(row_name, 16))
        axes.label_outer()
    bar = figure.colorbar(mesh, ax=grid, label=wrapped(label, 14 * shape[0] + 10), aspect=14 * shape[0], pad=0.02)
    bar.outline.set_visible(False)
    return figure
