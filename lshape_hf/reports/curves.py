"""Measures against a swept option, and against the steps of training."""

from collections.abc import Iterable, Mapping

import pandas as pd

from lshape_hf.reports.results import RunResult
from lshape_hf.reports.speakers.comparison import ALL, Comparison
from lshape_hf.runs.grid import swept_suffix


def sweep_table(estimates: pd.DataFrame, swept: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    """The estimates by the value of the first swept option. Any other stays part of the condition."""
    points = []
    for condition, values in swept.items():
        (option, value), *others = values.items()
        curve = condition.removesuffix(swept_suffix(values)) + swept_suffix(dict(others))
        points.append({"whole": condition, "condition": curve, "option": option, "value": float(value)})
    if not points:
        return pd.DataFrame()
    table = pd.DataFrame(points).merge(estimates.rename(columns={"condition": "whole"}), on="whole")
    columns = [
        "system",
        "condition",
        "option",
        "value",
        "experiment",
        "measure",
        "mean",
        "low",
        "high",
        "runs",
        "verbs",
    ]
    return table.filter(columns).sort_values("value", kind="stable")


def speakers_sweep_table(comparisons: Iterable[Comparison], swept: Mapping[str, Mapping[str, str]]) -> pd.DataFrame:
    """As `sweep_table`, for the agreement with speakers."""
    rows = [
        {"system": system, "condition": condition, "experiment": one.name, "measure": "pearson"}
        | dict(zip(("mean", "low", "high"), one.pearson[ALL][name].agreement(), strict=True))
        | {"runs": len(one.runs[name])}
        for one in comparisons
        for name, (system, condition) in one.origins.items()
    ]
    return sweep_table(pd.DataFrame(rows), swept) if rows else pd.DataFrame()


def training_table(results: Iterable[RunResult]) -> pd.DataFrame:
    """A row a run, evaluation and measure."""
    rows = []
    for result in results:
        run = dict(zip(("system", "condition", "run"), result.files[:3], strict=True))
        for step, share in result.record.get("dev_curve", {}).items():
            point = {"dev_accuracy": share} | result.record.get("wug_curve", {}).get(step, {})
            rows += [run | {"step": int(step), "measure": name, "value": value} for name, value in point.items()]
    return pd.DataFrame(rows)
