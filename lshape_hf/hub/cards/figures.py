"""A model card's two figures, drawn from `metrics.json` and `wug.json` alone."""

from collections.abc import Mapping
from io import BytesIO
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.patterns import parse_pattern
from lshape_hf.reports.analysis import Analysis
from lshape_hf.reports.drawing import STYLE, heat_map
from lshape_hf.reports.figures import MAX_DRAWN_CELLS, MAX_WUG_PANELS
from lshape_hf.scoring.wug import follows_order
from lshape_hf.scoring.wug.text import CONTROL_TITLES

HEAT_MAP, WUG_PROFILE = "paradigm.png", "wug.png"
_DPI = 150  # A card shows a picture at its own size.


def _heat_map(metrics: Mapping[str, Any]) -> Figure:
    pattern, rates = parse_pattern(metrics["pattern"]), metrics["l_stem_rate"]
    tables = {
        "runs": pd.DataFrame([metrics]),
        "cells": pd.DataFrame({"system": "", "condition": "", "cell": list(rates), "rate": list(rates.values())}),
    }
    return heat_map(Analysis(pattern, [""], [""], False, tables), "rate", f"{pattern.name}-stem rate (%)")


def _wug_profile(wug: Mapping[str, Any]) -> Figure:
    name = parse_pattern(wug["pattern"]).name
    stems = {
        "l_stem_rate": (f"{name} stem", "#56B4E9"),
        "other_stem_rate": ("other stem", "#F5D08A"),
        "neither_rate": ("neither", "0.6"),
    }
    cells = list(wug["items"]) if len(wug["items"]) <= MAX_WUG_PANELS else []
    rows = {gloss(cell): {stem: wug[stem][cell] for stem in stems} for cell in cells} | {"all": wug["overall"]}
    rows |= {CONTROL_TITLES[control]: test["overall"] for control, test in wug["controls"].items()}
    figure = Figure((4.6, 0.85 + 0.24 * len(rows)), layout="constrained")
    axes, left = figure.subplots(), np.zeros(len(rows))
    handles: list[Any] = []
    for stem, (label, colour) in stems.items():
        widths = 100 * np.array([row[stem] for row in rows.values()])
        handles.append(bars := axes.barh(list(rows), widths, left=left, color=colour, label=label))
        axes.bar_label(bars, [f"{width:.0f}" if width > 6 else "" for width in widths], label_type="center", size=7)
        left += widths
    if (speakers := wug["speakers"]) and not follows_order(wug.get("order_agreement")):
        shares = [np.mean(speakers["l_stem_rate_range"].get(cell, np.nan)) for cell in cells] + [speakers["overall"]]
        places = np.arange(len(shares)) + 0.32
        handles += axes.plot(100 * np.array(shares), places, "k^", markersize=4, label=f"speakers’ {name} share")
    axes.set(xlim=(0, 100), ylim=(len(rows) - 0.5, -0.5), xlabel="Responses to nonce verbs (%)")
    axes.tick_params(axis="y", length=0)
    figure.legend(handles=handles, loc="outside upper center", ncols=4, handlelength=1, columnspacing=1.2)
    return figure


def _png(figure: Figure) -> bytes:
    figure.savefig(stream := BytesIO(), format="png", dpi=_DPI)
    return stream.getvalue()


def card_figures(metrics: Mapping[str, Any], wug: Mapping[str, Any]) -> dict[str, bytes]:
    """Those that the results allow, by file name."""
    figures = {}
    with mpl.rc_context(STYLE):
        if 0 < len(metrics.get("l_stem_rate", ())) <= MAX_DRAWN_CELLS:
            figures[HEAT_MAP] = _png(_heat_map(metrics))
        if wug:
            figures[WUG_PROFILE] = _png(_wug_profile(wug))
    return figures
