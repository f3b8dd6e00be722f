"""Curves: a line for each system, in a band."""

from collections.abc import Sequence
from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from lshape_hf.reports.drawing import COLOURS, MARKERS, PAGE_WIDTH, Panel, top_legend, wrapped
from lshape_hf.reports.folders import natural_key

_MOST_TICKS, _MOST_MARKERS, _LOGARITHMIC_RATIO = 8, 12, 8


def curve_figure(
    points: pd.DataFrame, panels: Sequence[Panel], systems: Sequence[str], x_label: str, in_percent: bool = True
) -> Figure:
    """`points` has system, condition, measure, x, mean, low and high. A row a condition, and a column a panel."""
    conditions, xs = sorted(set(points["condition"]), key=natural_key), sorted(set(points["x"]))
    figure = Figure((min(PAGE_WIDTH, 1.2 + 2.6 * len(panels)), 0.8 + 1.9 * len(conditions)), layout="constrained")
    grid = figure.subplots(len(conditions), len(panels), sharex=True, sharey=True, squeeze=False)
    styles = dict(zip(systems, zip(cycle(COLOURS), cycle(MARKERS)), strict=False))
    lines = {}
    for (row, column), axes in np.ndenumerate(grid):
        shown = points[(points["condition"] == conditions[row]) & (points["measure"] == panels[column].measure)]
        for system, curve in shown.sort_values("x").groupby("system"):
            colour, marker = styles[system]
            mean, low, high = (curve[name] * (100 if in_percent else 1) for name in ("mean", "low", "high"))
            axes.fill_between(curve["x"], low, high, color=colour, alpha=0.15, lw=0)
            size = 3.5 if len(curve) <= _MOST_MARKERS else 0
            (lines[system],) = axes.plot(curve["x"], mean, color=colour, marker=marker, ms=size, lw=1.2)
        if in_percent:
            axes.set_ylim(-3, 103)
        axes.grid(color="0.9", linewidth=0.5)
        axes.set_axisbelow(True)
        if not row:
            axes.set_title(wrapped(panels[column].title, 24))
        if not column:
            name = wrapped(conditions[row], 26)
            axes.set_ylabel(name if not in_percent else f"{name} (%)" if len(conditions) > 1 else "%")
        if row == len(conditions) - 1:
            axes.set_xlabel(x_label)
    axes = grid[0, 0]
    # Values that were chosen by doubling crowd one end of an even axis.
    if xs[0] > 0 and xs[-1] >= _LOGARITHMIC_RATIO * xs[0] and np.median(xs) < 0.4 * xs[-1]:
        axes.set_xscale("log")
        axes.minorticks_off()
    elif len(xs) > _MOST_TICKS // 2:
        axes.xaxis.set_major_locator(MaxNLocator(4))
        xs = []
    if 0 < len(xs) <= _MOST_TICKS:
        axes.set_xticks(xs, [f"{x:g}" for x in xs])
    top_legend(figure, {wrapped(system, 30): lines[system] for system in systems if system in lines})
    return figure
