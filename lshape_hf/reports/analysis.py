"""The report's tidy tables. Each is written as a CSV file, and the page and figures show nothing else."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations, product
from pathlib import Path
from typing import Any

import pandas as pd

from lshape_hf.paradigms.patterns import Pattern
from lshape_hf.reports.curves import sweep_table, training_table
from lshape_hf.reports.folders import natural_key
from lshape_hf.reports.methods import cautions, methods
from lshape_hf.reports.results import Groups, RunResult
from lshape_hf.scoring.intervals import Runs, estimate, holm, paired_difference
from lshape_hf.scoring.measures import overall, scale_of
from lshape_hf.scoring.mistakes import KINDS, Mistake
from lshape_hf.scoring.shape import cluster_cells, l_stem_rate, shape_scores, stem_accuracy_by_cell
from lshape_hf.scoring.summary import by_sources

COMPARED = ("accuracy", "l_accuracy", "nl_accuracy", "contrast", "wug_l_stem_rate")
"""The measures on which systems are tested against each other."""
_COMMONEST = 10


@dataclass(frozen=True)
class Analysis:
    pattern: Pattern
    systems: list[str]
    conditions: list[str]
    has_speakers: bool
    tables: dict[str, pd.DataFrame]
    cautions: dict[str, dict[str, list[str]]] = field(default_factory=dict)
    following_order: frozenset[tuple[str, str]] = frozenset()
    """Each system and condition in which a run's wug answers depend on the order of the sources."""
    unequal: list[str] = field(default_factory=list)
    """The pairs of runs that are not compared, since their items differ."""

    def has(self, measure: str) -> bool:
        return measure in self.tables["runs"]

    @property
    def stress_matters(self) -> bool:
        """Scores that ignore stress are worth showing if they differ, or published ones stand beside."""
        runs, estimates = self.tables["runs"], self.tables["estimates"]
        differ = not runs["accuracy"].equals(runs["accuracy_ignoring_stress"])
        return differ or bool(estimates["published_low"].notna().any())


def _runs(results: Iterable[RunResult], following_order: frozenset[tuple[str, str]]) -> pd.DataFrame:
    rows = []
    for result in results:
        distances = (result.wug.get("speakers") or {}).get("distance", {})
        if result.files[:2] in following_order:
            distances = {}
        rows.append(
            dict(zip(("system", "condition", "run"), result.files[:3], strict=True))
            | {name: result.record.get(name) for name in ("preset", "seed", "parameters", "training_seconds")}
            | {
                "items": result.tally.counts["items"].sum(),
                "verbs": len({*result.measures["accuracy"].index} - {""}) or None,
            }
            | {name: result.metrics.get(name) for name in result.record.get("own_metrics", ())}
            | {name: overall(verbs) for name, verbs in result.measures.items()}
            | {f"wug_distance_{name}": gap for name, gap in distances.items() if gap is not None}
        )
    return pd.DataFrame(rows).astype({"verbs": "Int64", "seed": "Int64", "parameters": "Int64"})


def _by_run(results: Iterable[RunResult], measure: str) -> Runs:
    return {result.files.run: result.measures[measure] for result in results if measure in result.measures}


def _estimates(groups: Groups) -> pd.DataFrame:
    table = pd.read_csv(Path(__file__).with_name("published.csv"))
    published = {tuple(row[:3]): row[3:] for row in table.itertuples(index=False)}
    rows = []
    for (system, condition), results in groups.items():
        comparable = all(result.comparable for result in results)
        built_in_wug = all(result.wug.get("speakers") for result in results if result.wug)
        for measure in dict.fromkeys(name for result in results for name in result.measures):
            row = {"system": system, "condition": condition, "measure": measure}
            theirs = published.get((system.replace("_", "-"), condition, measure))
            if not (theirs and comparable and (built_in_wug or not measure.startswith("wug"))):
                theirs = (float("nan"), float("nan"))
            ours = estimate(_by_run(results, measure), scale_of(measure))._asdict()
            rows.append(row | ours | {"published_low": theirs[0], "published_high": theirs[1]})
    return pd.DataFrame(rows)


def _pairs(groups: Groups) -> Iterator[tuple[dict[str, str], list[tuple[RunResult, RunResult]]]]:
    """Each two systems of a condition, with their runs of one name."""
    for ((first, condition), ours), ((second, other_condition), theirs) in combinations(groups.items(), 2):
        if condition == other_condition:
            runs = [(one, other) for one, other in product(ours, theirs) if one.files.run == other.files.run]
            yield {"condition": condition, "first": first, "second": second}, runs


def _unequal(groups: Groups) -> list[str]:
    return [
        "{first} and {second} in {condition}, run ".format_map(names) + one.files.run + " (wug test)" * wug
        for names, runs in _pairs(groups)
        for (one, other), wug in product(runs, (False, True))
        if not one.met_the_items_of(other, wug)
    ]


def _differences(groups: Groups, following_order: frozenset[tuple[str, str]]) -> pd.DataFrame:
    rows = []
    for (names, runs), measure in product(_pairs(groups), COMPARED):
        wug = measure.startswith("wug")
        equal = [pair for pair in runs if pair[0].met_the_items_of(pair[1], wug)]
        if not equal or (wug and any(result.files[:2] in following_order for result in equal[0])):
            continue
        first, second = (_by_run(results, measure) for results in zip(*equal, strict=True))
        if difference := paired_difference(first, second, scale_of(measure)):
            row = {"condition": names["condition"], "measure": measure} | names
            rows.append(row | difference.estimate._asdict() | {"p": difference.p})
    table = pd.DataFrame(rows)
    if rows:
        table["p_holm"] = table.groupby(["condition", "measure"])["p"].transform(lambda p: holm(p.tolist()))
    return table


def _cells(counts: pd.DataFrame, pattern: Pattern) -> list[dict[str, Any]]:
    scores = shape_scores(counts, pattern)
    columns: dict[str, dict[str, Any]] = {
        "stem_accuracy": stem_accuracy_by_cell(counts),
        "l_stem_accuracy": stem_accuracy_by_cell(counts[counts["group"] == "l"]),
        "nl_stem_accuracy": stem_accuracy_by_cell(counts[counts["group"] == "nl"]),
        "l_stem_rate": l_stem_rate(counts),
        "shape_score": scores,
        "cluster": cluster_cells(scores, pattern),
    }
    return [
        {"cell": cell, "in_pattern": cell in pattern.cells}
        | {name: values[cell] for name, values in columns.items() if cell in values}
        for cell in columns["stem_accuracy"]
    ]


def _errors(results: Sequence[RunResult]) -> list[dict[str, Any]]:
    """For each kind its total, under the change `all`, and then its commonest changes."""
    mistakes: Counter[Mistake] = Counter()
    for result in results:
        mistakes.update(result.tally.mistakes)
    items = sum(int(result.tally.counts["items"].sum()) for result in results)
    changes: dict[str, Counter[str]] = {kind: Counter() for kind in KINDS}
    examples: dict[tuple[str, str], dict[str, str]] = {}
    for mistake, count in mistakes.most_common():
        changes[mistake.kind][mistake.change] += count
        examples.setdefault(mistake[:2], {"target": mistake.target, "prediction": mistake.prediction})
    return [
        {"kind": kind, "change": change, "errors": count, "share_of_items": count / items}
        | examples.get((kind, change), {})
        for kind, counts in changes.items()
        for change, count in [("all", counts.total()), *counts.most_common(_COMMONEST)]
    ]


def _pooled_tables(groups: Groups, pattern: Pattern) -> dict[str, pd.DataFrame]:
    tables: dict[str, list[dict[str, Any]]] = {"cells": [], "sources": [], "errors": []}
    for (system, condition), all_results in groups.items():
        if not (results := [result for result in all_results if result.tally.has_stems]):
            continue
        # A verb counts once in each run that tests it, as it does in the means over runs.
        counts = pd.concat(
            result.tally.counts.assign(verb=f"{place}:" + result.tally.counts["verb"])
            for place, result in enumerate(results)
        )
        found = {
            "cells": _cells(counts, pattern),
            "sources": [{"sources_with_stem": shown} | split for shown, split in by_sources(counts).items()],
            "errors": _errors(results),
        }
        for name, rows in found.items():
            tables[name] += [{"system": system, "condition": condition} | row for row in rows]
    return {name: pd.DataFrame(rows) for name, rows in tables.items()}


def _verbs(results: Iterable[RunResult]) -> pd.DataFrame:
    """Counts by run and verb, for the reader's own mixed models."""
    tables = {}
    for result in results:
        columns = ["items", "right", "right_ignoring_stress", *["stem_right"] * result.tally.has_stems]
        tables[result.files[:3]] = result.tally.counts.groupby(["verb", "group"])[columns].sum()
    return pd.concat(tables, names=["system", "condition", "run"]).reset_index()


def analyse(results: Sequence[RunResult], swept: Mapping[str, Mapping[str, str]] = frozendict()) -> Analysis:
    groups: Groups = {}
    for result in results:
        groups.setdefault((result.files.system, result.files.condition), []).append(result)
    pattern = results[0].tally.pattern
    following_order = frozenset(result.files[:2] for result in results if result.follows_order)
    tables = {
        "runs": _runs(results, following_order),
        "estimates": (estimates := _estimates(groups)),
        "sweep": sweep_table(estimates, swept),
        "training": training_table(results),
        "differences": _differences(groups, following_order),
        **_pooled_tables(groups, pattern),
        "verbs": _verbs(results),
        "methods": methods(groups),
    }
    wugs = [result.wug for result in results if result.wug]
    return Analysis(
        pattern,
        systems=list(dict.fromkeys(system for system, _ in groups)),
        conditions=sorted({condition for _, condition in groups}, key=natural_key),
        has_speakers=bool(wugs) and all(wug.get("speakers") for wug in wugs),
        tables={name: table for name, table in tables.items() if len(table)},
        cautions=cautions(groups),
        following_order=following_order,
        unequal=_unequal(groups),
    )
