import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from lshape_hf.scoring.intervals import estimate, paired_difference

RESULTS = Path(__file__).parents[2] / "results"
SCRIPT = runpy.run_path(str(RESULTS / "calibration.py"))


def run(rates, first=0):
    return pd.DataFrame({"total": rates, "weight": 1}, index=range(first, first + len(rates)), dtype=float)


@pytest.mark.parametrize("world", ["runs differ", "near 100", "all or none"])
@pytest.mark.parametrize(
    ("design", "runs", "verbs"),
    [("same verbs", 1, 7), ("same verbs", 2, 66), ("own verbs", 3, 7), ("three splits", 12, 15)],
)
def test_the_level_holds(world, design, runs, verbs):
    found = SCRIPT["simulate"](SCRIPT["WORLDS"][world], design, runs, verbs)
    assert found["false_positives"] <= 0.06
    assert min(found["coverage"], found["gap_coverage"]) >= 0.93
    table = pd.read_csv(RESULTS / "calibration.csv", index_col=["world", "design", "runs", "verbs"])
    assert found == pytest.approx(table.loc[world, design, runs, verbs].drop("studies").to_dict(), abs=0.03)


def test_every_recorded_setting_holds_the_level():
    table = pd.read_csv(RESULTS / "calibration.csv")
    assert table["false_positives"].max() <= 0.06
    assert table[["coverage", "gap_coverage"]].min(axis=None) >= 0.93


def test_a_large_gap_is_found():
    assert SCRIPT["simulate"](SCRIPT["WORLDS"]["typical"], "own verbs", 3, 66, studies=200)["power"] > 0.9


@pytest.mark.parametrize("right", [0, 1, 5, 7])
def test_verbs_that_are_wholly_right_or_wrong_get_the_exact_binomial_interval(right):
    found = estimate({"1": run([1] * right + [0] * (7 - right))})
    assert (found.low, found.high) == pytest.approx(stats.binomtest(right, 7).proportion_ci(), abs=1e-6)


def test_one_run_gets_the_paired_t_test_over_verbs():
    first, second = np.random.default_rng(0).uniform(0.2, 0.8, (2, 20))
    found = paired_difference({"1": run(first)}, {"1": run(second)})
    assert found.p == pytest.approx(stats.ttest_rel(first, second).pvalue)


def test_runs_with_their_own_verbs_get_the_t_test_over_runs():
    noise, means = np.linspace(-0.05, 0.05, 7), [0.9, 0.5, 0.6]
    first = {str(n): run(mean + noise, 7 * n) for n, mean in enumerate(means)}
    second = {str(n): run([0.3] * 7, 7 * n) for n in range(3)}
    assert paired_difference(first, second).p == pytest.approx(stats.ttest_1samp(means, 0.3).pvalue)


def test_subsamples_of_one_split_are_not_more_splits():
    splits = {f"{n}_1": run(mean + np.linspace(-0.1, 0.1, 30), 30 * n) for n, mean in enumerate([0.5, 0.6, 0.65])}
    repeated = {f"{name[0]}_{n}": verbs for name, verbs in splits.items() for n in range(1, 5)}
    assert estimate(repeated)[:3] == pytest.approx(estimate(splits)[:3])


def test_a_difference_that_every_verb_shows_still_has_an_interval():
    found = paired_difference({"1": run([1] * 15)}, {"1": run([0] * 15)}).estimate
    assert (found.low, found.high) == pytest.approx(stats.binomtest(15, 15).proportion_ci())


def test_an_interval_excludes_zero_just_when_the_test_does():
    generator = np.random.default_rng(1)
    for _ in range(40):
        runs, verbs = generator.integers(1, 4), generator.integers(2, 30)
        first, second = ({str(n): run(generator.beta(a, 1, verbs)) for n in range(runs)} for a in (3, 1))
        (mean, low, high, *_), p = paired_difference(first, second)
        assert -1 <= low <= mean <= high <= 1
        assert (low > 0 or high < 0) == (p < 0.05)
