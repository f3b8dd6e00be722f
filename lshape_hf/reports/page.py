"""The report as one HTML page that needs no other file, no script and no network."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined

from lshape_hf.paradigms.cells import gloss, paradigm_order
from lshape_hf.paradigms.experiments.stem_tests import default_test
from lshape_hf.reports.analysis import Analysis
from lshape_hf.reports.drawing import Panel, reading_order
from lshape_hf.reports.entries import Entry, Table, p_value
from lshape_hf.reports.figures import control_panels, order_panels, pooled_panel, verb_panels, wug_panels
from lshape_hf.reports.folders import Contents
from lshape_hf.reports.methods import FACTS, span
from lshape_hf.reports.results import ORDER_AGREEMENT, RunResult, wug_measure
from lshape_hf.reports.speakers.comparison import Comparison
from lshape_hf.reports.speakers.section import speaker_sections
from lshape_hf.scoring.intervals import ALPHA
from lshape_hf.scoring.mistakes import KINDS
from lshape_hf.scoring.tally import FOUND_AFFIXES, SHOWN
from lshape_hf.scoring.wug import LEAST_ORDER_AGREEMENT
from lshape_hf.version import __version__

_CHANGES_SHOWN = 3


def _number(value: float, measure: str = "") -> str:
    if pd.isna(value):
        return "–"
    text = f"{value:z.2f}" if measure == "contrast" else f"{100 * value:z.1f}"
    return text.replace("-", "−")


def _range(low: float, high: float) -> str:
    return span((low, high), 100)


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
    if any(panel.measure.startswith("wug") for panel in panels):
        panels += order_panels(analysis)

    def entry(row: Any) -> Entry:
        follows = row.measure == ORDER_AGREEMENT and (row.system, row.condition) in analysis.following_order
        return _estimate(row, row.measure)._replace(marked=follows)

    rows = []
    for names, group in _by_group(analysis, "estimates"):
        found = {row.measure: row for row in group.itertuples()}
        if runs := [found[panel.measure].runs for panel in panels if panel.measure in found]:
            entries = [entry(found[key]) if key in found else Entry("–") for key, *_ in panels]
            rows.append([*names, Entry(str(max(runs))), *entries])
    if any(panel.speakers for panel in panels):
        means = [Entry(_range(*panel.speakers) if panel.speakers else "") for panel in panels]
        rows.append([Entry("Speakers"), Entry(f"means of {default_test().participants} people"), Entry(""), *means])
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
                entries[row.measure] = Entry(text, [*notes, p_value(row.p_holm)], row.p_holm < ALPHA)
            rows.append([Entry(first), Entry(second), Entry(str(group["runs"].max())), *entries.values()])
        tables[condition] = Table(["System", "Less", "Runs", *(titles[name] for name in measures)], rows)
    return tables


def _clusters(analysis: Analysis) -> Table:
    table = analysis.tables.get("cells")
    if table is None or "cluster" not in table:
        return Table([], [])
    cells, rows = reading_order(set(table["cell"])), []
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
    def over_runs(values: pd.Series) -> Entry:
        return Entry(_number(values.mean()), [f"runs {span(values, 100)}"] if len(values) > 1 else [])

    columns = [ORDER_AGREEMENT, "wug_distance_l_stem_rate", "wug_distance_l_share"]
    rows = []
    for names, group in _by_group(analysis, "runs") if analysis.has_speakers else ():
        agreement, *gaps = (group.reindex(columns=columns)[column].dropna() for column in columns)
        follows = (names[1].text, names[0].text) in analysis.following_order
        entries = [Entry("not ranked") if follows else over_runs(gap) for gap in gaps]
        rows.append([*names, over_runs(agreement)._replace(marked=follows), *entries])
    return Table(["Condition", "System", "Order agreement", "By L-stem rate", "By L / (L + other)"], rows)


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


def _methods(analysis: Analysis) -> Table:
    """Each value once, with the systems and conditions that have it unless all do."""
    table, rows = analysis.tables["methods"], []
    everyone = {*zip(table["system"], table["condition"], strict=True)}
    for fact in sorted({*table["fact"]}, key=FACTS.index):
        for value, group in table[table["fact"] == fact].groupby("value", sort=False):
            having = {*zip(group["system"], group["condition"], strict=True)}
            systems, conditions = ([*group[column].unique()] for column in ("system", "condition"))
            if having == everyone:
                names = ["all"]
            elif having == {pair for pair in everyone if pair[0] in systems}:
                names = systems
            elif having == {pair for pair in everyone if pair[1] in conditions}:
                names = conditions
            else:
                names = [
                    f"{name} ({', '.join(rest)})" for name, rest in group.groupby("system", sort=False)["condition"]
                ]
            rows.append([Entry(fact), Entry(", ".join(names)), Entry(value)])
    return Table(["", "For", "Value"], rows)


def _cautions(analysis: Analysis) -> dict[str, list[str]]:
    """Condition → sentences, each naming its systems unless it is true of all."""
    runs, lines = analysis.tables["runs"], {}
    for condition in filter(analysis.cautions.__contains__, analysis.conditions):
        count = runs.loc[runs["condition"] == condition, "system"].nunique()
        lines[condition] = [
            text if len(systems) == count else f"{', '.join(systems)}: {text}"
            for text, systems in sorted(analysis.cautions[condition].items(), key=lambda pair: -len(pair[1]))
        ]
    return lines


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
        "methods": _methods(analysis),
        "summary": _estimates(analysis, [Panel(*pair) for pair in titles.items()]),
        "tokens": _estimates(analysis, verb_panels(analysis, "token_accuracy")),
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
    return {
        "not_alternating": sorted(not_alternating - {""}),
        "unreadable": sorted(unreadable),
        "why_no_stems": sorted({result.tally.why_no_stems for result in results} - {""}),
    }


def _of_test_items(results: Sequence[RunResult], analysis: Analysis) -> dict[str, Any]:
    return {
        "L": analysis.pattern.label(True),
        "NL": analysis.pattern.label(False),
        "pattern_cells": [gloss(cell) for cell in paradigm_order(analysis.pattern.cells)],
        "tables": _tables(analysis),
        "has_published": analysis.tables["estimates"]["published_low"].notna().any(),
        "has_found_affixes": any(result.tally.stem_rule.startswith(FOUND_AFFIXES) for result in results),
        "cautions": _cautions(analysis),
        "least_agreement": LEAST_ORDER_AGREEMENT,
        **_left_out(results),
    }


def render_page(
    contents: Contents,
    results: Sequence[RunResult],
    analysis: Analysis | None,
    comparisons: Sequence[Comparison],
    figures: Mapping[str, float],
    folder: Path,
) -> str:
    """`figures` gives the width in inches of each PNG file in `folder`. Without test items there is no `analysis`."""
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
        speakers=speaker_sections(comparisons),
        table_files=sorted(path.name for path in folder.glob("*.csv")),
        figures={
            name: {"inches": inches, "png": b64encode((folder / f"{name}.png").read_bytes()).decode()}
            for name, inches in figures.items()
        },
        version=__version__,
        **(_of_test_items(results, analysis) if analysis else {}),
    )
