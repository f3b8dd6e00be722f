"""A modular network's constraints: what each demands of its window, and what it favours or blocks."""

from pathlib import Path

import matplotlib as mpl
import numpy as np
import torch
from matplotlib.figure import Figure

from lshape_hf.errors import InputError
from lshape_hf.models.modular.inflector import ModularInflector
from lshape_hf.models.modular.network.configuration_modular_lshape import FIRST_SYMBOL_ID, SCALE
from lshape_hf.models.modular.network.modeling_modular_lshape import closeness
from lshape_hf.models.modular.network.phonology_modular_lshape import AFTER, BEFORE, DELETE, MODIFY
from lshape_hf.publishing import staged
from lshape_hf.reports.drawing import STYLE

_FORMATS = (".png", ".pdf", ".svg")
# Smaller demands change a match by less than a fifth. Strengths are judged against the largest.
_MIN_DEMAND, _MIN_STRENGTH, _SQUARE = 0.2, 0.15, 0.2


@torch.no_grad()
def constraint_figure(inflector: ModularInflector) -> Figure:
    """A row for each constraint that has an effect, and only the columns that some row uses."""
    phonology, names = inflector.model.phonology, ["present", "edge", *inflector.model.config.features]
    strengths = phonology.strengths().numpy()
    is_strong = np.abs(strengths) > _MIN_STRENGTH * np.abs(strengths).max()
    if not len(rows := np.flatnonzero(is_strong.any(1))):
        raise InputError("no constraint has any effect, so there is nothing to draw: the affixes do all the work")
    demands = phonology.demands().unflatten(2, (2, -1)).amax(2).numpy()
    signs = np.where(phonology.pattern.numpy() > 0, "+", "−").astype(object)
    signs[..., 1] = np.where(signs[..., 1] == "+", "⋊", "⋉")
    effects = np.full(strengths.shape, "", object)
    effects[:, DELETE] = "∅"
    inserted = closeness(SCALE * phonology.target[:, :2], inflector.model.table[FIRST_SYMBOL_ID:]).argmax(2)
    effects[:, [BEFORE, AFTER]] = np.array(list(inflector.ids), object)[inserted.numpy()]
    effects[:, MODIFY:] = np.where(phonology.target[:, 2].numpy() > 0, "+", "−")
    effects[strengths < 0] = "×"
    panels = [
        (title, names, demands[:, slot], demands[:, slot] > _MIN_DEMAND, signs[:, slot])
        for slot, title in enumerate(("left", "centre", "right"))
    ]
    panels.append(("change", ["delete", "insert before", "insert after", *names], strengths, is_strong, effects))
    used = [np.flatnonzero(shown[rows].any(0)) for _, _, _, shown, _ in panels]
    widths = [max(2, len(columns)) for columns in used]
    figure = Figure((max(5, 1.2 + _SQUARE * sum(widths)), 2 + _SQUARE * len(rows)), layout="constrained")
    grid, images = figure.subplots(1, 4, sharey=True, width_ratios=widths), []
    for axes, columns, (title, labels, values, shown, marks) in zip(grid, used, panels, strict=True):
        reach = np.abs(strengths).max() if title == "change" else demands[rows].max()
        colours, floor = ("PuOr", -reach) if title == "change" else ("Blues", 0)
        visible = np.ma.masked_where(~shown, values)[rows][:, columns if len(columns) else [0]]
        images.append(axes.imshow(visible, cmap=colours, vmin=floor, vmax=reach, aspect="auto"))
        for y, x in np.argwhere(shown[rows][:, columns]):
            ink = "white" if abs(visible[y, x]) > 0.6 * reach else "black"
            axes.text(x, y, marks[rows[y], columns[x]], ha="center", va="center", color=ink)
        axes.set_xticks(range(len(columns)), [labels[column] for column in columns], rotation=90)
        axes.hlines(np.arange(len(rows) + 1) - 0.5, *axes.get_xlim(), color="0.85", linewidth=0.5)
        axes.set_title(title)
        axes.tick_params(length=0)
    grid[0].set_yticks(range(len(rows)), [str(row + 1) for row in rows])
    grid[0].set_ylabel("constraint")
    figure.colorbar(images[0], ax=grid[:3], location="bottom", shrink=0.6, label="cost of a mismatch")
    figure.colorbar(images[3], ax=grid[3], location="bottom", label="strength\n(× blocks)")
    return figure


def write_constraints(path: Path, inflector: ModularInflector) -> None:
    if path.suffix.lower() not in _FORMATS:
        raise InputError(f"a picture's name must end in {', '.join(_FORMATS)}", path)
    try:
        with mpl.rc_context(STYLE), staged(path) as draft:
            constraint_figure(inflector).savefig(draft)
    except OSError as error:
        raise InputError(f"cannot be written ({error.strerror})", path) from error
