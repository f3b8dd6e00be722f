"""The expected figures were computed from the published files by other code, and the AICs are Wilson and Li's."""

import numpy as np
import pytest
from scipy import stats

from lshape_hf.paradigms.experiments import load_experiment
from lshape_hf.paradigms.segmentation import untied
from lshape_hf.scoring.wug.agreement import METHODS, Jackknife, correlation, group_means, reliability, share_distance
from lshape_hf.scoring.wug.beta_regression import aic


def columns(experiment):
    return map(np.array, zip(*((row.human, row.group, row.item.lemma) for row in experiment.rows), strict=True))


def both(scores, human):
    return pytest.approx([correlation(scores, human, method) for method in METHODS], abs=5.1e-4)


@pytest.mark.parametrize(
    ("name", "model", "overall", "regular", "irregular"),
    [
        ("albright-hayes", "published rules", [0.817, 0.821], [0.703, 0.531], [0.507, 0.571]),
        ("albright-hayes", "published analogy", [0.798, 0.809], [0.593, 0.551], [0.489, 0.548]),
        ("sigmorphon-english", "published rules", [0.498, 0.583], [0.367, 0.367], [0.338, 0.326]),
    ],
)
def test_stored_predictions_give_the_known_correlations(shared, name, model, overall, regular, irregular):
    experiment = load_experiment(name)
    human, groups, _ = columns(experiment)
    scores, is_regular = np.array(experiment.published[model]), groups == "regular"
    assert overall == both(scores, human)
    assert regular == both(scores[is_regular], human[is_regular])
    assert irregular == both(scores[~is_regular], human[~is_regular])


def test_german_figures(shared):
    experiment = load_experiment("sigmorphon-german")
    human, groups, lemmas = columns(experiment)
    scores = np.array(experiment.published["published rules"])
    assert both(scores, human) == [0.756, 0.736]
    assert aic(human / 7, scores, lemmas) == pytest.approx(-127.6, abs=0.06)
    # The reference figures take the published iːə for one vowel, so that six forms like miːən, gəmiːt are irregular.
    lines = (shared / "human/sigmorphon2021/deu.judgements.dev").read_text(encoding="utf-8").splitlines()
    flag = (groups == "regular") & np.array(["ːə" not in line for line in lines])
    assert (flag.sum(), (groups == "regular").sum()) == (58, 64)
    assert both(group_means(human, flag), human) == [0.618, 0.610]
    assert both(scores[flag], human[flag]) == [0.472, 0.437]
    assert both(scores[~flag], human[~flag]) == [0.602, 0.484]
    assert aic(human / 7, flag, lemmas) == pytest.approx(-79.1, abs=0.06)


def test_english_aics(shared):
    experiment = load_experiment("sigmorphon-english")
    human, groups, lemmas = columns(experiment)
    scores, flag = experiment.published["published rules"], groups == "regular"
    after_t_or_d = flag & np.array([untied(lemma).endswith(("t", "d")) for lemma in lemmas])
    found = [aic(human / 7, predictors, lemmas) for predictors in (scores, flag, [scores, after_t_or_d])]
    assert found == pytest.approx([-103.1, -94.4, -112.0], abs=0.06)


@pytest.mark.parametrize(
    ("name", "floor", "reliable"),
    [
        ("sigmorphon-english", [0.457, 0.483], 0.33),
        ("german-plurals", [0.872, 0.878], 0.98),
        ("german-plurals-rated", [0.933, 0.912], 0.98),
    ],
)
def test_floor_and_reliability(shared, name, floor, reliable):
    experiment = load_experiment(name)
    human, groups, _ = columns(experiment)
    assert floor == both(group_means(human, groups), human)
    assert reliability(experiment) == pytest.approx(reliable, abs=0.025)


def test_correlations_agree_with_scipy_at_any_scale():
    random = np.random.default_rng(0)
    scores, human = random.integers(5, size=(2, 40))
    for scale in 1, 1e-200:
        assert correlation(scale * scores, human) == pytest.approx(stats.pearsonr(scores, human)[0])
        assert correlation(scale * scores, human, "spearman") == pytest.approx(stats.spearmanr(scores, human)[0])
    assert np.isnan(correlation([0.3, 0.1 + 0.2, 0.3], [1, 2, 3]))


def test_intervals_and_paired_tests_keep_their_level_when_a_lemmas_candidates_are_alike():
    random, lemmas, studies = np.random.default_rng(1), np.repeat(np.arange(16), 3), 300
    covered = false_alarms = 0
    for _ in range(studies):
        truth, *noises = random.normal(size=(4, 16))[:, lemmas] + 0.5 * random.normal(size=(4, 48))
        human, first, second = (truth + noise for noise in noises)  # Any two correlate at 0.5.
        first, second = (Jackknife.of(scores, human, lemmas) for scores in (first, second))
        covered += first.agreement().low < 0.5 < first.agreement().high
        false_alarms += first.less(second)[1] < 0.05
    assert 0.92 < covered / studies < 0.99
    assert false_alarms / studies < 0.08


def test_runs_that_disagree_widen_the_interval():
    random, lemmas = np.random.default_rng(2), np.arange(150)
    human = random.normal(size=150)
    good, poor = (human + spread * random.normal(size=150) for spread in (0.5, 3))
    alike, unlike = (Jackknife.of(runs, human, lemmas).agreement() for runs in ([poor] * 3, [good, poor, poor]))
    assert unlike.high - unlike.low > 2 * (alike.high - alike.low)


def test_share_distance_counts_what_the_candidates_leave_over():
    assert share_distance([0.5, 0.2, 1, 0], [0.7, 0.3, 0, 1], [0, 0, 1, 1]) == pytest.approx((0.3 + 1) / 2)
