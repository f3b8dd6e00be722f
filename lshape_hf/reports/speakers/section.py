"""The tables of the page's section on speakers."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import pandas as pd

from lshape_hf.reports.entries import Entry, Table, p_value
from lshape_hf.reports.speakers.comparison import ALL, FLOOR, Comparison
from lshape_hf.reports.speakers.figures import scatter_name
from lshape_hf.scoring.intervals import ALPHA

_GAPS_SHOWN = 4


class Section(NamedTuple):
    name: str
    facts: Any
    overall: Table
    groups: Table
    gaps: Table
    scatter: str


def _number(value: float, form: str = "z.2f") -> str:
    return "–" if pd.isna(value) else format(value, form).replace("-", "−")


def _with_interval(value: float, low: float, high: float) -> Entry:
    return Entry(_number(value), [] if pd.isna(low) else [f"[{_number(low)}, {_number(high)}]"])


def _pearson(row: Any) -> Entry:
    return _with_interval(row.pearson, row.pearson_low, row.pearson_high)


def _less(comparison: Comparison, system: str, other: str) -> Entry:
    for row in comparison.differences.itertuples():
        if row.group == ALL and {row.first, row.second} == {system, other}:
            sign = 1 if row.first == system else -1
            entry = _with_interval(sign * row.difference, *sorted((sign * row.low, sign * row.high)))
            return Entry(entry.text, [*entry.notes, p_value(row.p_holm)], row.p_holm < ALPHA)
    return Entry("–")


def _overall(comparison: Comparison) -> Table:
    table = comparison.agreement[comparison.agreement["group"] == ALL]
    models = table[table["system"] != FLOOR].dropna(subset="pearson")
    best = list(models.nlargest(1, "pearson")["system"])
    rivals = {name: "Less the floor" if name == FLOOR else f"Less {name}" for name in (*best, FLOOR)}
    rivals = {
        name: title for name, title in rivals.items() if name in comparison.scores and len(comparison.differences)
    }
    others = {"unscored": ("Unscored", ".4g"), "aic": ("AIC", ".1f"), "distance": ("Distance", ".2f")}
    others = {key: shown for key, shown in others.items() if table[key].notna().any()}
    rows = [
        [
            Entry(row.system + f" ({row.runs} runs)" * (row.runs > 1)),
            _pearson(row),
            _with_interval(row.spearman, row.spearman_low, row.spearman_high),
            *(_less(comparison, row.system, rival) for rival in rivals),
            *(Entry(_number(getattr(row, key), form)) for key, (_, form) in others.items()),
        ]
        for row in table.itertuples()
    ]
    header = ["System", "Pearson", "Spearman", *rivals.values(), *(title for title, _ in others.values())]
    if (ceiling := comparison.facts["ceiling"]) is not None:
        rows.append([Entry("ceiling"), Entry(_number(ceiling)), *[Entry("")] * (len(header) - 2)])
    return Table(header, rows, names=1)


def _groups(comparison: Comparison) -> Table:
    groups = {name: facts for name, facts in comparison.facts["groups"].items() if name != ALL}
    within = comparison.agreement[comparison.agreement["group"] != ALL].groupby("system", sort=False)
    rows = [[Entry(system), *map(_pearson, found.itertuples())] for system, found in within]
    if any(facts["ceiling"] is not None for facts in groups.values()):
        rows.append([Entry("ceiling"), *(Entry(_number(facts["ceiling"])) for facts in groups.values())])
    return Table(["System", *(f"{name} ({facts['candidates']})" for name, facts in groups.items())], rows, names=1)


def _gaps(comparison: Comparison) -> Table:
    def listed(rows: pd.DataFrame) -> Entry:
        return Entry(
            "",
            [
                f"{row.lemma} → {row.candidate}: {_number(row.model_score, '.3g')} against {_number(row.human)}"
                for row in rows.itertuples()
            ],
        )

    rows = []
    for system in comparison.runs:
        table = comparison.candidates(system)
        more, less = table[table["gap"] > 0], table[table["gap"] < 0]
        rows.append(
            [Entry(system), listed(more.nlargest(_GAPS_SHOWN, "gap")), listed(less.nsmallest(_GAPS_SHOWN, "gap"))]
        )
    return Table(["System", "The model likes it more", "The speakers like it more"], rows, names=1)


def speaker_sections(comparisons: Sequence[Comparison]) -> list[Section]:
    return [
        Section(one.name, one.facts, _overall(one), _groups(one), _gaps(one), scatter_name(place))
        for place, one in enumerate(comparisons)
    ]
