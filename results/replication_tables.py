"""The tables of docs/replication.md, each a header and rows, from the counts in results/replication/."""

from collections.abc import Callable
from functools import cache
from pathlib import Path

import pandas as pd
from scipy import stats

from lshape_hf.paradigms.cells import PRESENT_CELLS, gloss
from lshape_hf.paradigms.patterns import L_PATTERN
from lshape_hf.scoring.intervals import Estimate, Runs, estimate, paired_difference
from lshape_hf.scoring.measures import scale_of
from lshape_hf.scoring.shape import cluster_cells

FOLDER = Path(__file__).with_name("replication")
KEYS = ["study", "system", "condition"]
type Table = tuple[list[str], list[list[str]]]
type System = tuple[str, str, str]
"""Its study, name and condition."""

REAL_VERBS = {
    "All": ("right", ["l", "nl"]),
    "L": ("right", ["l"]),
    "NL": ("right", ["nl"]),
    "L stem": ("stem_right", ["l"]),
}
ORDERS = ("other_first", "l_first")
TARGETS = ("1sg", "sbjv")
STRESSES = ("unmarked", "marked")
ITEMS_A_FRAME = 2


@cache
def counts(name: str) -> pd.DataFrame:
    return pd.read_csv(FOLDER / f"{name}.csv", index_col=KEYS, dtype={"run": str, "verb": str}).sort_index()


def _by_run(rows: pd.DataFrame, total: pd.Series, weight: pd.Series | int) -> Runs:
    verbs = rows.assign(total=total, weight=weight).dropna(subset="total").set_index("verb")
    return {run: own[["total", "weight"]] for run, own in verbs.groupby("run")}


def real(system: System, measure: str) -> Runs:
    rows = counts("verbs").loc[[system]].reset_index()
    if measure == "Contrast":
        return _by_run(rows, rows["contrast"], 1)
    column, groups = REAL_VERBS[measure]
    rows = rows[rows["group"].isin(groups)]
    return _by_run(rows, rows[column], rows["items"])


def nonce(system: System, stress: str, target: str, orders: tuple[str, ...] = ORDERS) -> Runs:
    """The share of responses with the L stem."""
    rows = counts("wug").loc[[system]].reset_index()
    rows = rows[rows["stress"] == stress]
    return _by_run(rows, rows[[f"{target}_{order}_l" for order in orders]].sum(axis=1), ITEMS_A_FRAME * len(orders))


def shown(found: Estimate) -> str:
    mean, low, high = (round(100 * share) for share in found[:3])
    return f"{mean} [{low}, {high}]".replace("-", "−")


def _misplaced(system: System) -> str:
    runs = counts("runs").loc[[system]]
    clusters = cluster_cells({cell: runs[gloss(cell)].mean() for cell in PRESENT_CELLS}, L_PATTERN)
    wrong = [gloss(cell) for cell, name in clusters.items() if name != L_PATTERN.label(cell in L_PATTERN.cells)]
    return ", ".join(wrong) or "none"


def systems(study: str) -> list[System]:
    return [system for system in counts("runs").index.unique() if system[0] == study]


def at_10l(name: str) -> System:
    return "positions", name, "10L_90NL"


def real_table() -> Table:
    measures = [*REAL_VERBS, "Contrast"]
    rows = [
        [
            system[1],
            str(len(counts("runs").loc[[system]])),
            *(shown(estimate(real(system, measure), scale_of(measure.lower()))) for measure in measures),
            _misplaced(system),
        ]
        for system in systems("positions")
    ]
    return ["System", "Runs", *measures, "Misplaced cells"], rows


def gap(first: str, second: str, measure: str = "All") -> Estimate:
    both = (real(at_10l(name), measure) for name in (first, second))
    return paired_difference(*both, scale_of(measure.lower())).estimate


def order_table() -> Table:
    pairs = [
        ("vanilla", "vanilla-random-order"),
        ("feature-invariant", "feature-invariant-random-order"),
        ("feature-invariant-random-order", "vanilla-random-order"),
    ]
    rows = [[*pair, str(gap(*pair).runs), *(shown(gap(*pair, measure)) for measure in ("All", "L"))] for pair in pairs]
    return ["System", "Less", "Runs", "All", "L"], rows


def _by_target(system: System, stress: str, order: str, run: str | None = None) -> str:
    rates = (nonce(system, stress, target, (order,)) for target in TARGETS)
    return " / ".join(f"{100 * estimate({run: runs[run]} if run else runs).mean:.0f}" for runs in rates)


def wug_table() -> Table:
    rows = [
        [
            system[1],
            stress,
            *(shown(estimate(nonce(system, stress, target))) for target in TARGETS),
            *(_by_target(system, stress, order) for order in ORDERS),
        ]
        for system in systems("positions")
        for stress in STRESSES
    ]
    return ["System", "Stress", "1SG.IND", "Subjunctive", "*butes* first", "*butes* second"], rows


def explanations_table() -> Table:
    rows = [
        [
            system[1],
            f"{100 * counts('runs').loc[[system]].set_index('run').loc['1_1', 'accuracy']:.0f}",
            *(_by_target(system, stress, order, "1_1") for stress in STRESSES for order in ORDERS),
        ]
        for system in [at_10l("feature-invariant"), *systems("wug-profile")]
    ]
    places = [f"{stress.capitalize()}, *butes* {place}" for stress in STRESSES for place in ("first", "second")]
    return ["System", "Accuracy", *places], rows


def _over_runs(shares: pd.Series) -> str:
    """A t interval, for runs of which only the means were kept."""
    bounds = stats.ttest_1samp(shares, 0).confidence_interval()
    return shown(Estimate(shares.mean(), *bounds, len(shares), 0)) + f", {len(shares)} runs"


def _counted(found: Estimate) -> str:
    return f"{shown(found)}, {found.runs} runs"


def morphome_claims() -> Table:
    """The verdicts are ours, and need reading again whenever runs are added."""
    fixed, sequential = "feature-invariant", "vanilla"
    variants = pd.read_csv(FOLDER.parent / "variants.csv", index_col=["system", "condition", "run"]).sort_index()
    rare, common = variants.loc[fixed, "10L_90NL"], variants.loc[fixed, "90L_10NL"]

    def mood_gap(name: str) -> str:
        by_target = (nonce(at_10l(name), "unmarked", target) for target in reversed(TARGETS))
        return _counted(paired_difference(*by_target).estimate)

    def order_gap(name: str) -> str:
        by_order = (nonce(at_10l(name), "unmarked", "1sg", (order,)) for order in reversed(ORDERS))
        return _counted(paired_difference(*by_order).estimate)

    ours = {
        "accuracy": _counted(gap(fixed, sequential)),
        "l_accuracy": _counted(gap(fixed, sequential, "L")),
        "fixed_clusters": _misplaced(at_10l(fixed)),
        "sequential_clusters": _misplaced(at_10l(sequential)),
        "separated": _counted(gap("character-separated", sequential)),
        "onehot": _counted(gap("feature-onehot", fixed)),
        "geometric": _counted(gap("feature-geometric", fixed)),
        "level_at_90l": _over_runs((common - variants.loc[sequential, "90L_10NL"])["accuracy_ignoring_stress"]),
        "frequency": _over_runs(common["l_accuracy_ignoring_stress"] - common["nl_accuracy_ignoring_stress"]),
        "fixed_moods": mood_gap(fixed),
        "sequential_moods": mood_gap(sequential),
        "order": order_gap(fixed),
        "wug_falls": _over_runs((common - rare)["wug_l_stem_rate"]),
    }
    claims = pd.read_csv(FOLDER / "claims.csv", index_col="figure", dtype=str)
    claims.insert(3, "Ours, at 0.17M", pd.Series(ours))
    return [*claims.columns], claims.to_numpy().tolist()


WILSON = {
    "english-minimal": (0.97, 0.54, 0.15),
    "english-regular": (0.95, 0.94, 0.09),
    "english-all": (0.91, 0.90, 0.09),
    "korean-minimal": (0.99, 0.79, 0.13),
    "korean-regular": (0.98, 0.98, 0.02),
    "korean-all": (0.67, 0.66, 0.07),
}
"""His mean accuracy on the training pairs and the test pairs, and the latter's standard deviation."""


def wilson_claims() -> Table:
    rows = []
    for condition, (train, test, spread) in WILSON.items():
        runs = counts("wilson").loc[[("wilson", "modular", condition)]]
        ours = runs["accuracy"]
        reach = stats.t.ppf(0.975, len(ours) - 1) * ours.sem() if len(ours) > 1 else 1
        found = Estimate(ours.mean(), max(ours.mean() - reach, 0), min(ours.mean() + reach, 1), len(ours), 0)
        least = test - spread
        verdict = "Holds" if found.low >= least else "Does not hold" if found.high < least else "Not settled"
        published = f"{100 * test:.0f} ± {100 * spread:.0f}"
        trained = f"{100 * train:.0f} / {100 * runs['train_accuracy'].mean():.0f}"
        rows.append([condition.replace("-", " ").title(), published, _counted(found), trained, verdict])
    return ["Data", "Published", "Ours", "On train: published / ours", "Verdict"], rows


def wilson_analyses() -> Table:
    english = counts("wilson").query("condition.str.startswith('english')")
    with_schwa, regularised = english["affixes"].str.endswith("; əd"), english["regularised"].dropna()
    return ["Claim", "Ours", "Verdict"], [
        [
            "The English past is usually learned as /əd/",
            f"{with_schwa.sum()} of {len(english)} runs",
            "Holds" if with_schwa.mean() > 0.5 else "Does not hold",
        ],
        [
            "Irregular English verbs get the regular form (*thinked*)",
            f"{regularised.mean():.0%} of irregular test pairs, {len(regularised)} runs",
            "Holds" if regularised.min() > 0.5 else "Not settled",
        ],
    ]


TABLES: dict[str, Callable[[], Table]] = {
    "morphome_claims": morphome_claims,
    "positions": real_table,
    "source_order": order_table,
    "wug_by_order": wug_table,
    "wug_explanations": explanations_table,
    "wilson_claims": wilson_claims,
    "wilson_analyses": wilson_analyses,
}
