"""A probe's two figures: accuracy by layer, and the attention for one item."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib.figure import Figure

from lshape_hf.files import write_json
from lshape_hf.paradigms.cells import gloss
from lshape_hf.probes.states import Attention
from lshape_hf.probes.text import TITLES
from lshape_hf.reports.drawing import PAGE_WIDTH, STYLE

PROBE_FILES = ("probe.json", "probe.png", "probe.pdf", "attention.png", "attention.pdf")
_TASKS = {"accuracy": ("probe", "#0072B2", "o", -0.1), "control": ("shuffled labels", "#D55E00", "s", 0.1)}


def accuracy_figure(result: Mapping[str, Any]) -> Figure:
    questions = {name: found for name, found in result["questions"].items() if found}
    figure = Figure((PAGE_WIDTH * (1 + 2 * len(questions)) / 7, 2.7), layout="constrained")
    grid = figure.subplots(1, len(questions), sharey=True, squeeze=False)[0]
    for axes, (name, found) in zip(grid, questions.items(), strict=True):
        places = np.arange(len(found["layers"]))
        for task, (label, colour, marker, offset) in _TASKS.items():
            means, spreads = (
                100 * np.array([tasks[task][key] for tasks in found["layers"].values()]) for key in ("mean", "sd")
            )
            axes.errorbar(places + offset, means, spreads, fmt=marker, color=colour, label=label, markersize=4, lw=1.2)
        axes.axhline(50, color="0.6", linewidth=0.6, linestyle="--", zorder=0)
        axes.axvspan(len(places) / 2 - 0.5, len(places) - 0.5, color="0.955", linewidth=0, zorder=-1)
        axes.set_xticks(places, list(found["layers"]), rotation=90)
        axes.set(xlim=(-0.5, len(places) - 0.5), ylim=(0, 104), title=TITLES[name].format(result["pattern"]))
    grid[0].set_ylabel("Balanced accuracy (%), ± SD")
    figure.legend(*grid[0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure


def attention_figure(attention: Attention) -> Figure:
    """A panel a decoder layer, with the mean over its heads."""
    weights, inputs, outputs = attention
    size = max(3.5, 1.5 + 0.17 * len(inputs)), 1 + len(weights) * (0.3 + 0.15 * len(outputs))
    figure = Figure(size, layout="constrained")
    grid = figure.subplots(len(weights), sharex=True, squeeze=False)[:, 0]
    for layer, (axes, heads) in enumerate(zip(grid, weights, strict=True), start=1):
        image = axes.imshow(heads.mean(0), cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_yticks(range(len(outputs)), outputs)
        axes.set(title=f"decoder {layer}", ylabel="written")
        axes.tick_params(length=0)
    grid[-1].set_xticks(range(len(inputs)), [gloss(t[1:-1]) if ";" in t else t for t in inputs])
    for label in grid[-1].get_xticklabels():
        label.set_rotation(90 * (len(label.get_text()) > 2))
    grid[-1].set_xlabel("read")
    figure.colorbar(image, ax=grid, label="Attention, mean of heads", aspect=30).outline.set_visible(False)
    return figure


def write_probe(folder: Path, result: Mapping[str, Any], attention: Attention) -> None:
    """Write `PROBE_FILES`, and leave whatever else the folder holds."""
    with mpl.rc_context(STYLE):
        for name, figure in ("probe", accuracy_figure(result)), ("attention", attention_figure(attention)):
            figure.savefig(folder / f"{name}.png")
            figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
    write_json(folder / "probe.json", result)
