"""Keeps the tables of the pages in docs/ equal to the CSV files here.

    python results/tables.py [STUDY...]

Each STUDY is the folder of a finished study with its report, whose systems replace theirs in the CSV file of its name.
"""

import json
import re
import runpy
import sys
from collections.abc import Callable
from pathlib import Path

import pandas as pd
from scipy import stats

HERE = Path(__file__).parent
PAGES = [HERE.parent / "docs" / name for name in ("results.md", "measures.md", "speakers.md", "replication.md")]
ACCURACY = {
    "All": "accuracy_ignoring_stress",
    "L": "l_accuracy_ignoring_stress",
    "NL": "nl_accuracy_ignoring_stress",
    "Contrast": "contrast",
}
CELLS = ("1SG.IND", "2SG.SBJV", "3SG.SBJV")
CONTROLS = {"Swapped": "wug_swapped_l_stem_rate", "Other stem in 3SG.IND": "wug_outside_other_stem_rate"}
ORDER = {"Order": "wug_order_agreement"}
WUG = {cell: f"wug_l_stem_rate_{cell}" for cell in CELLS} | CONTROLS | ORDER
OVERALL_WUG = {"Wug": "wug_l_stem_rate"}
KEYS = ["system", "condition", "run"]


def collect(study: Path) -> None:
    runs = pd.read_csv(study / "report" / "runs.csv")
    kept = [column for column in (*KEYS, *(ACCURACY | OVERALL_WUG | WUG).values()) if column in runs]
    name = json.loads((study / "study.json").read_text())["name"]
    file, runs = HERE / f"{name}.csv", runs[kept]
    if file.exists():
        earlier = pd.read_csv(file)
        runs = pd.concat([earlier[~earlier["system"].isin(runs["system"])], runs])
    runs.to_csv(file, index=False, float_format="%.4f")
    if (agreement := study / "report" / "speakers.csv").exists():
        pd.read_csv(agreement).to_csv(HERE / f"{name}-agreement.csv", index=False, float_format="%.4f")


def _mean_and_spread(shares: pd.Series) -> str:
    if not shares.count():
        return "–"
    return f"{100 * shares.mean():.1f}" + (f" ± {100 * shares.std():.1f}" if shares.count() > 1 else "")


def _interval(mean: float, low: float, high: float) -> str:
    return f"{100 * mean:.1f} [{100 * low:.1f}, {100 * high:.1f}]".replace("-", "−")


def _markdown(header: list[str], rows: list[list[str]]) -> str:
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, ["---"] * len(header), *rows))


def table(runs: pd.DataFrame, by: list[str], columns: dict[str, str]) -> str:
    rows = [
        [*keys, *(_mean_and_spread(group[column]) for column in columns.values())]
        for keys, group in runs.groupby(by, sort=False)
    ]
    return _markdown([*map(str.capitalize, by), *columns], rows)


def _runs(name: str) -> pd.DataFrame:
    runs = pd.read_csv(HERE / f"{name}.csv").sort_values("condition", kind="stable")
    # Where runs did not record the order agreement, one further model of each system stands in.
    stand_ins = runs[KEYS].merge(pd.read_csv(HERE / "order.csv"), how="left", on=KEYS).set_axis(runs.index)
    return runs.combine_first(stand_ins)


def _differences() -> str:
    """Paired t intervals over runs, which is all that each run's mean allows."""
    runs = _runs("variants").set_index(KEYS).sort_index()
    conditions = runs.index.unique("condition").sort_values()
    pairs = [
        ("feature-invariant", "vanilla", "All"),
        ("feature-invariant", "vanilla", "Contrast"),
        ("feature-onehot", "feature-invariant", "All"),
        ("feature-geometric", "feature-invariant", "All"),
        ("character-separated", "vanilla", "All"),
        ("copy", "character-separated", "All"),
        ("copy", "analogy", "All"),
        ("graded", "copy", "All"),
        ("graded", "analogy", "All"),
    ]

    def entry(first: str, second: str, measure: str, condition: str) -> str:
        gaps = (runs.loc[first, condition] - runs.loc[second, condition])[ACCURACY[measure]]
        return _interval(gaps.mean(), *stats.ttest_1samp(gaps, 0).confidence_interval())

    rows = [[*pair, *(entry(*pair, condition) for condition in conditions)] for pair in pairs]
    return _markdown(["System", "Less", "Measure", *conditions], rows)


def _calibration() -> str:
    rows = []
    for keys, group in pd.read_csv(HERE / "calibration.csv").groupby(["runs", "verbs"]):
        worst = [group["false_positives"].max(), group["coverage"].min(), group["gap_coverage"].min()]
        power = f"{100 * group['power'].median():.0f} ({100 * group['power'].min():.0f})"
        rows.append([*map(str, keys), *(f"{100 * share:.1f}" for share in worst), power])
    header = ["Runs", "Verbs", "False positives", "Coverage of a score", "Of a difference", "Finds 30 points"]
    return _markdown(header, rows)


def _at_10l() -> pd.DataFrame:
    return pd.concat([_runs("variants").query("condition == '10L_90NL'"), _runs("regimes")])


def _languages() -> pd.DataFrame:
    return pd.concat(_runs(name).assign(study=name) for name in ("catalan", "italian", "portuguese", "n-pattern"))


def _agreement(groups: list[str]) -> str:
    """Pearson's r with its interval, for the experiments that have these groups; "" is all their candidates."""

    def short(value: float) -> str:
        return "–" if pd.isna(value) else f"{value:z.2f}".replace("0.", ".").replace("-", "−")

    found = pd.read_csv(HERE / "speakers-agreement.csv").fillna({"group": ""})
    found = found[found["group"].isin(groups)]
    rows: dict[str, dict[str, str]] = {system: {} for system in (*found["system"], "ceiling")}
    for row in found.itertuples():
        column = f"`{row.experiment}` {row.group}".strip()
        rows[row.system][column] = short(row.pearson) + f" [{short(row.pearson_low)}, {short(row.pearson_high)}]"
        rows["ceiling"][column] = short(row.ceiling)
    columns = list(rows["ceiling"])
    order = sorted(rows, key=lambda system: (system == "ceiling", system.startswith("floor")))
    return _markdown(["System", *columns], [[name, *(rows[name].get(key, "–") for key in columns)] for name in order])


def _nonce_stems(measure: str) -> str:
    columns = {cell: cell for cell in CELLS} | {"Swapped": "swapped", "Outside the L": "outside"}
    runs = pd.read_csv(HERE / "nonce_stems.csv")
    return table(runs, ["system"], {title: f"{measure}_{column}" for title, column in columns.items()})


_PATTERN_NAMES = dict(zip(("All", "With the pattern", "Without", "Contrast"), ACCURACY.values(), strict=True))
TABLES: dict[str, Callable[[], str]] = {
    "variants": lambda: table(_runs("variants"), ["condition", "system"], ACCURACY | OVERALL_WUG | ORDER),
    "differences": _differences,
    "speakers": lambda: _agreement([""]),
    "speakers_groups": lambda: _agreement(["regular", "irregular"]),
    "stem_answers": lambda: _nonce_stems("answer"),
    "stem_probabilities": lambda: _nonce_stems("probability"),
    "calibration": _calibration,
    "wug": lambda: table(_at_10l(), ["system"], WUG),
    "regimes": lambda: table(_runs("regimes"), ["system"], ACCURACY),
    "confounds": lambda: table(_runs("confounds"), ["system"], ACCURACY | OVERALL_WUG),
    "ablation": lambda: table(_runs("ablation"), ["system"], ACCURACY | OVERALL_WUG | CONTROLS),
    "languages": lambda: table(_languages(), ["study", "system"], _PATTERN_NAMES),
}
TABLES |= {
    name: lambda table=table: _markdown(*table())
    for name, table in runpy.run_path(str(HERE / "replication_tables.py"))["TABLES"].items()
}


def refreshed(page: str) -> str:
    """The page with the table under each `<!-- NAME -->` made anew."""
    return re.sub(r"(<!-- (\w+) -->\n)(\|.*\n)*", lambda found: found[1] + TABLES[found[2]](), page)


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        collect(Path(folder))
    for page in PAGES:
        page.write_text(refreshed(page.read_text(encoding="utf-8")), encoding="utf-8")
