"""Which figures a set of results allows, and their files."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path

import matplotlib as mpl
import pandas as pd
from matplotlib.figure import Figure

from lshape_hf.paradigms.cells import gloss, paradigm_order
from lshape_hf.paradigms.experiments.stem_tests import default_test
from lshape_hf.reports.analysis import Analysis
from lshape_hf.reports.curve_drawing import curve_figure
from lshape_hf.reports.drawing import STYLE, Panel, dot_figure, heat_map
from lshape_hf.reports.results import ORDER_AGREEMENT, wug_measure
from lshape_hf.reports.speakers.comparison import Comparison
from lshape_hf.reports.speakers.figures import speaker_figures
from lshape_hf.scoring.tally import group_names

MAX_DRAWN_CELLS = 120
MAX_WUG_PANELS = 12
LEAST_EVALUATIONS = 3


def verb_panels(analysis: Analysis, measure: str) -> list[Panel]:
    """A measure for all verbs and for each kind, as far as the results have them."""
    kinds = group_names(analysis.pattern, "All")
    return [Panel(key + measure, f"{kind} verbs") for key, kind in kinds.items() if analysis.has(key + measure)]


def wug_panels(analysis: Analysis, name: str) -> list[Panel]:
    speakers = default_test().by_cell if analysis.has_speakers else {}
    panels = [
        Panel(wug_measure(name, cell=cell), gloss(cell), speakers.get(cell))
        for cell in paradigm_order(analysis.pattern.cells)
    ]
    return [panel for panel in panels if analysis.has(panel.measure)][:MAX_WUG_PANELS]


def pooled_panel(analysis: Analysis, name: str) -> Panel:
    return Panel(
        wug_measure(name),
        "All tested cells",
        (default_test().overall, default_test().overall) if analysis.has_speakers else None,
    )


def control_panels(analysis: Analysis) -> list[Panel]:
    titles = {"swapped": "Stems swapped", "outside": f"Target outside the {analysis.pattern.name}"}
    panels = [Panel(wug_measure("l_stem_rate", control), title) for control, title in titles.items()]
    return [panel for panel in panels if analysis.has(panel.measure)]


def order_panels(analysis: Analysis) -> list[Panel]:
    panel = Panel(ORDER_AGREEMENT, "Order agreement", label="Same answer in both orders (%)")
    return [panel] if analysis.has(ORDER_AGREEMENT) else []


def _curves(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    name = analysis.pattern.label(True)
    wug = [Panel(wug_measure("l_stem_rate"), f"Nonce verbs with {name} stem"), *order_panels(analysis)]
    if (sweep := analysis.tables.get("sweep")) is not None:
        points, option = sweep.rename(columns={"value": "x"}), sweep["option"].iloc[0]
        accuracy = [panel._replace(title=f"{panel.title}: accuracy") for panel in verb_panels(analysis, "accuracy")]
        yield "sweep", curve_figure(points, accuracy, analysis.systems, option)
        if analysis.has(wug[0].measure):
            yield "sweep_wug", curve_figure(points, wug, analysis.systems, option)
    if (training := analysis.tables.get("training")) is not None:
        steps = training.groupby(["system", "condition", "run"])["step"].transform("nunique")
        runs = training[steps >= LEAST_EVALUATIONS].rename(columns={"step": "x"})
        points = runs.groupby(["system", "condition", "measure", "x"])["value"].agg(mean="mean", low="min", high="max")
        if panels := [
            one for one in (Panel("dev_accuracy", "Dev accuracy"), *wug) if one.measure in {*runs["measure"]}
        ]:
            yield "training", curve_figure(points.reset_index(), panels, analysis.systems, "training step")


def _figures(analysis: Analysis) -> Iterator[tuple[str, Figure]]:
    yield from _curves(analysis)
    name, other = analysis.pattern.label(True), analysis.pattern.label(False)
    stress_ignored = verb_panels(analysis, "accuracy_ignoring_stress") if analysis.stress_matters else []
    cells_asked, controls, order = wug_panels(analysis, "l_stem_rate"), control_panels(analysis), order_panels(analysis)
    dots = {
        "accuracy": (verb_panels(analysis, "accuracy"), "Exact match (%)"),
        "accuracy_ignoring_stress": (stress_ignored, "Accuracy, stress ignored (%)"),
        "stem_accuracy": (verb_panels(analysis, "stem_accuracy"), "Stem accuracy (%)"),
        "wug": (cells_asked and [*cells_asked, *order], f"Responses with {name} stem (%)"),
        "wug_controls": (
            controls and [pooled_panel(analysis, "l_stem_rate"), *controls, *order],
            f"Responses with {name} stem (%)",
        ),
    }
    for file, (panels, label) in dots.items():
        if panels:
            yield file, dot_figure(analysis, panels, label)
    if analysis.has("contrast"):
        label = f"{name}-stem contrast (0: one stem a verb; 1: perfect)"
        yield "contrast", dot_figure(analysis, [Panel("contrast", "")], label, scale=1)
    cells = analysis.tables.get("cells")
    if cells is not None and cells["cell"].nunique() <= MAX_DRAWN_CELLS:
        maps = {
            "stem_accuracy": "Stem accuracy, all verbs (%)",
            "l_stem_accuracy": f"Stem accuracy, {name} verbs (%)",
            "nl_stem_accuracy": f"Stem accuracy, {other} verbs (%)",
            "l_stem_rate": f"{name}-stem rate (%)",
        }
        for measure, label in maps.items():
            if measure in cells:
                yield f"cells_{measure}", heat_map(analysis, measure, label)


def _speakers_curve(sweep: pd.DataFrame) -> Iterator[tuple[str, Figure]]:
    """A row for each experiment and, if it was run under several, each condition."""
    if len(sweep):
        is_alone = sweep.groupby("experiment")["condition"].transform("nunique") == 1
        names = sweep["experiment"].where(is_alone, sweep["experiment"] + ", " + sweep["condition"])
        points, panels = sweep.assign(x=sweep["value"], condition=names), [Panel("pearson", "Pearson r with speakers")]
        systems, option = [*sweep["system"].unique()], sweep["option"].iloc[0]
        yield "speakers_sweep", curve_figure(points, panels, systems, option, in_percent=False)


def write_figures(
    analysis: Analysis | None, comparisons: Sequence[Comparison], speakers_sweep: pd.DataFrame, folder: Path
) -> dict[str, float]:
    """Write each figure as PDF and PNG, and return its name and its width in inches."""
    widths = {}
    with mpl.rc_context(STYLE):
        of_tests = _figures(analysis) if analysis else ()
        for name, figure in chain(of_tests, speaker_figures(comparisons), _speakers_curve(speakers_sweep)):
            figure.savefig(folder / f"{name}.png")
            figure.set_layout_engine("none")  # Laid out once is enough, and half the time.
            figure.savefig(folder / f"{name}.pdf", metadata={"CreationDate": None})
            widths[name] = figure.get_figwidth()
    return widths
