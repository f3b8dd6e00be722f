"""The report as one HTML page that needs no other file, no script and no network."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from lshape_hf.paradigms.cells import gloss, paradigm_order
from lshape_hf.reports.analysis import Analysis
from lshape_hf.reports.drawing import Panel
from lshape_hf.reports.figures import control_panels, pooled_panel, verb_panels, wug_panels
from lshape_hf.reports.folders import Contents
from lshape_hf.reports.results import RunResult, wug_measure
from lshape_hf.scoring.intervals import RESAMPLES
from lshape_hf.scoring.mistakes import KINDS
from lshape_hf.scoring.published import SPEAKERS
from lshape_hf.scoring.tally import SHOWN
from lshape_hf.version import __version__

_CHANGES_SHOWN = 3


class Entry(NamedTuple):
    text: str
    notes: Sequence[str] = ()
    marked: bool = False


class Table(NamedTuple):
    """The first `names` columns name the row."""

    header: Sequence[str]
    rows: Sequence[Sequence[Entry]]
    names: int = 2


def _number(value: float, measure: str = "") -> str:
    if pd.isna(value):
        return "–"
    text = f"{value:z.2f}" if measure == "contrast" else f"{100 * value:z.1f}"
    return text.replace("-", "−")


def _range(low: float, high: float) -> str:
    return "–".join(dict.fromkeys(f"{100 * bound:.0f}" for bound in (low, high)))


def _estimate(row: Any, measure: str) -> Entry:
    notes = [f"[{_number(row.low, measure)}, {_number(row.high, measure)}]"] if pd.notna(row.low) else []
    if pd.notna(getattr(row, "published_low", None)):
        notes.append(f"published {_range(row.published_low, row.published_high)}")
    return Entry(_number(row.mean, measure), notes)


def _by_group(analysis: Analysis, name: str) -> list[tuple[list[Entry], pd.DataFrame]]:
    """A table's rows for each condition and system, with the entries that name them."""
    groups = dict(list(analysis.tables[name].groupby(["condition", "system"]))) if name in analysis.tables else {}
    return [
        ([Entry(condition), Entry(system)], groups[condition, system])
        for condition in analysis.conditions
        for system in analysis.systems
        if (condition, system) in groups
    ]


def _estimates(analysis: Analysis, panels: Sequence[Panel]) -> Table:
    panels = [panel for panel in panels if analysis.has(panel.measure)]
    rows = []
    for names, group in _by_group(analysis, "estimates"):
        found = {row.measure: row for row in group.itertuples()}
        if runs := [found[panel.measure].runs for panel in panels if panel.measure in found]:
            entries = [_estimate(found[key], key) if key in found else Entry("–") for key, *_ in panels]
            rows.append([*names, Entry(str(max(runs))), *entries])
    if any(panel.speakers for panel in panels):
        means = [Entry(_range(*panel.speakers) if panel.speakers else "") for panel in panels]
        rows.append([Entry("Speakers"), Entry(f"{SPEAKERS} people"), Entry(""), *means])
    return Table(["Condition", "System", "Runs", *(panel.title for panel in panels)], rows)


def _differences(analysis: Analysis, titles: Mapping[str, str]) -> dict[str, Table]:
    if (table := analysis.tables.get("differences")) is None:
        return {}
    measures, tables = list(table["measure"].unique()), {}
    for condition, pairs in table.groupby("condition", sort=False):
        rows = []
        for (first, second), group in pairs.groupby(["first", "second"], sort=False):
            entries = dict.fromkeys(measures, Entry("–"))
            for row in group.itertuples():
                text, notes, _ = _estimate(row, row.measure)
                entries[row.measure] = Entry(text, [*notes, f"p = {row.p_holm:.2g}"], row.p_holm < 0.05)
            rows.append([Entry(first), Entry(second), Entry(str(group["runs"].max())), *entries.values()])
        tables[condition] = Table(["System", "Less", "Runs", *(titles[name] for name in measures)], rows)
    return tables


def _clusters(analysis: Analysis) -> Table:
    table = analysis.tables.get("cells")
    if table is None or "cluster" not in table:
        return Table([], [])
    cells, rows = paradigm_order(set(table["cell"])), []
    for names, group in _by_group(analysis, "cells"):
        found = {
            row.cell: Entry(
                row.cluster, [f"{row.shape_score:.2f}"], row.cluster != analysis.pattern.label(row.in_pattern)
            )
            for row in group.dropna(subset="cluster").itertuples()
        }
        rows.append([*names, *(found.get(cell, Entry("–")) for cell in cells)])
    return Table(["Condition", "System", *(gloss(cell).replace(".", " ").replace(";", " ") for cell in cells)], rows)


def _sources(analysis: Analysis) -> Table:
    rows = []
    prefix = "l_" if analysis.has("l_accuracy") else ""
    for names, group in _by_group(analysis, "sources"):
        split = group.set_index("sources_with_stem").reindex(
            SHOWN[::-1], columns=[f"{prefix}stem_accuracy", f"{prefix}items"]
        )
        entries = [
            Entry(_number(value), [] if pd.isna(items) else [f"{items:,.0f} items"])
            for value, items in split.itertuples(index=False)
        ]
        rows.append([*names, *entries])
    return Table(["Condition", "System", "Both sources", "One source", "Neither"], rows)


def _distances(analysis: Analysis) -> Table:
    columns = ["wug_distance_l_stem_rate", "wug_distance_l_share"]
    rows = []
    for names, group in _by_group(analysis, "runs") if analysis.has_speakers else ():
        gaps = [group.reindex(columns=columns)[column].dropna() for column in columns]
        spreads = [[f"runs {_range(gap.min(), gap.max())}"] if len(gap) > 1 else [] for gap in gaps]
        rows.append([*names, *(Entry(_number(gap.mean()), spread) for gap, spread in zip(gaps, spreads, strict=True))])
    return Table(["Condition", "System", "By L-stem rate", "By L / (L + other)"], rows)


def _errors(analysis: Analysis) -> Table:
    rows = []
    for names, group in _by_group(analysis, "errors"):
        entries = []
        for kind in KINDS:
            total, *changes = group[group["kind"] == kind].head(1 + _CHANGES_SHOWN).itertuples()
            notes = [f"{row.change} ({row.errors:,}): {row.prediction or '∅'} for {row.target}" for row in changes]
            entries.append(Entry(_number(total.share_of_items), notes))
        rows.append([*names, *entries])
    return Table(["Condition", "System", *map(str.capitalize, KINDS)], rows)


def _systems(analysis: Analysis) -> Table:
    def span(values: pd.Series) -> Entry:
        bounds = dict.fromkeys(f"{bound:,.0f}" for bound in (values.min(), values.max())) if values.count() else {}
        return Entry("–".join(bounds) or "–")

    columns = {
        "verbs": "Test verbs",
        "items": "Test items",
        "parameters": "Parameters",
        "training_seconds": "Training (s)",
    }
    runs = analysis.tables["runs"]
    columns = {name: title for name, title in columns.items() if runs[name].count()}
    rows = [
        [Entry(system), Entry(str(len(group))), *(span(group[name].dropna()) for name in columns)]
        for system, group in runs.groupby("system", sort=False)
    ]
    return Table(["System", "Runs", *columns.values()], rows, names=1)


def _tables(analysis: Analysis) -> dict[str, Any]:
    name, other = analysis.pattern.label(True), analysis.pattern.label(False)
    titles = {
        "accuracy": "Accuracy",
        "l_accuracy": f"{name} verbs",
        "nl_accuracy": f"{other} verbs",
        "contrast": "Contrast",
        "wug_l_stem_rate": f"Wug: {name} stem",
    }
    stress_ignored = verb_panels(analysis, "accuracy_ignoring_stress") if analysis.stress_matters else []
    choices = [
        Panel(wug_measure("other_stem_rate"), "Other stem"),
        Panel(wug_measure("neither_rate"), "Neither"),
        *control_panels(analysis),
    ]

    def wug(measure: str) -> Table:
        return _estimates(analysis, [*wug_panels(analysis, measure), pooled_panel(analysis, measure)])

    return {
        "systems": _systems(analysis),
        "summary": _estimates(analysis, [Panel(*pair) for pair in titles.items()]),
        "stress_ignored": _estimates(analysis, stress_ignored),
        "stems": _estimates(analysis, verb_panels(analysis, "stem_accuracy")),
        "sources": _sources(analysis),
        "clusters": _clusters(analysis),
        "wug": wug("l_stem_rate"),
        "wug_share": wug("l_share"),
        "wug_forced": wug("forced_choice"),
        "wug_rest": _estimates(analysis, choices),
        "distances": _distances(analysis),
        "differences": _differences(analysis, titles),
        "errors": _errors(analysis),
    }


def _left_out(results: Sequence[RunResult]) -> dict[str, list[str]]:
    not_alternating: set[str] = set()
    for result in results:
        counts = result.tally.counts
        if result.tally.has_stems:
            not_alternating.update(counts.loc[(counts["group"] == "l") & ~counts["alternates"], "verb"])
    unreadable = {verb for result in results for verb in result.wug.get("unreadable_verbs", ())}
    return {"not_alternating": sorted(not_alternating - {""}), "unreadable": sorted(unreadable)}


def render_page(
    contents: Contents,
    results: Sequence[RunResult],
    analysis: Analysis,
    figures: Mapping[str, float],
    folder: Path,
) -> str:
    """`figures` gives the width in inches of each PNG file in `folder`."""
    environment = Environment(
        loader=PackageLoader("lshape_hf.reports", "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("report.html.jinja").render(
        contents=contents,
        analysis=analysis,
        L=analysis.pattern.label(True),
        NL=analysis.pattern.label(False),
        pattern_cells=[gloss(cell) for cell in paradigm_order(analysis.pattern.cells)],
        tables=_tables(analysis),
        figures={
            name: {"inches": inches, "png": b64encode((folder / f"{name}.png").read_bytes()).decode()}
            for name, inches in figures.items()
        },
        has_published=analysis.tables["estimates"]["published_low"].notna().any(),
        resamples=RESAMPLES,
        version=__version__,
        **_left_out(results),
    )
