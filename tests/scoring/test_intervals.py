import math

import numpy as np
import pandas as pd
import pytest

from lshape_hf.scoring.intervals import estimate, holm, paired_difference


def run(rates, items=660):
    rates = np.asarray(rates, dtype=float)
    return pd.DataFrame({"total": items * rates, "weight": items}, index=[f"v{n}" for n in range(len(rates))])


def test_the_interval_is_that_of_verbs_not_items():
    rates = [0, 1] * 50
    found = estimate({"1": run(rates)})
    assert (found.mean, found.runs, found.verbs) == (0.5, 1, 100)
    assert found.high - found.low == pytest.approx(2 * 1.96 * math.sqrt(0.25 / 99), rel=0.1)
    assert estimate({"1": run(rates, items=5)}) == pytest.approx(found)


def test_runs_that_disagree_widen_the_interval():
    found = estimate({"1": run([0.2] * 50), "2": run([0.8] * 50)})
    assert found[:3] == pytest.approx((0.5, 0, 1))


def test_more_runs_on_the_same_verbs_are_not_more_verbs():
    one = run(np.linspace(0, 1, 20))
    assert estimate(dict.fromkeys("abcdef", one))[:3] == pytest.approx(estimate({"a": one})[:3])


def test_one_verb_has_no_interval():
    assert math.isnan(estimate({"1": run([0.5])}).low)


def test_intervals_cover_the_truth():
    generator = np.random.default_rng(7)
    covered = 0
    for _ in range(100):
        verbs = generator.normal(0.6, 0.15, 30)
        found = estimate({str(n): run(verbs + generator.normal(0, 0.04)) for n in range(4)})
        covered += found.low <= 0.6 <= found.high
    assert covered >= 93


def test_pairing_finds_a_small_steady_difference():
    rates = np.linspace(0.1, 0.9, 30)
    first, second = {"1": run(rates + 0.02), "2": run(rates + 0.1)}, {"1": run(rates)}
    difference = paired_difference(first, second)
    assert (difference.estimate.mean, difference.estimate.runs) == (pytest.approx(0.02), 1)
    assert difference.p < 0.001
    assert paired_difference({"1": run([1, 1, 1])}, {"1": run([0, 0, 0])}).p == pytest.approx(0.25)
    assert paired_difference(second, second).p == 1
    assert paired_difference(second, {"1": run(rates[::-1])}).p > 0.9
    assert paired_difference(second, {"1": run(rates[:10])}) is None


def test_holm():
    assert holm([0.01, 0.04, 0.03, 0.005]) == pytest.approx([0.03, 0.06, 0.06, 0.02])
