import csv
import json
import math
import sys

import pytest
from scipy import stats

from lshape_hf.models.inflector import Exposure, Hypothesis, Inflector
from lshape_hf.paradigms.experiments import load_experiment
from lshape_hf.scoring.wug.experiments import run_experiment

EXPOSURE = Exposure(["LEMMA", "V;PST"], list("abcdefgiklmnoprstuw"), [1], stressed=False)
CHANCES = {"wugged": 0.6, "wog": 0.2, "splinged": 0.3, "splung": 0.1, "splang": 0.1, "ricked": 1e-9}
RATINGS = [
    ("wug", "wugged", 6, "regular"),
    ("spling", "splung", 5, "irregular"),
    ("wug", "wog", 3, "irregular"),
    ("spling", "splinged", 4.5, "regular"),
    ("rick", "ricked", 5.5, "regular"),
    ("rick", "rack", 2, "irregular"),
    ("zick", "zicked", 6.5, "regular"),
]


class Answerer(Inflector):
    copies_unseen_symbols = False

    @classmethod
    def fit(cls, training):
        return cls(training.exposure)

    def predict(self, items, beams=5, nbest=1):
        answers = [Hypothesis(form, math.log(chance)) for form, chance in CHANCES.items()]
        return [[answer for answer in answers if answer.form[0] == item.sources[0].form[0]] for item in items]


class Scorer(Answerer):
    def score(self, items, candidates):
        return [math.log(CHANCES[form]) if form in CHANCES else -math.inf for form in candidates]


class Rater(Scorer):
    rating = "length"

    def rate(self, items, candidates):
        return [float(len(form)) for form in candidates]


@pytest.fixture
def file(tmp_path):
    def write(rows, header="lemma,candidate,human,group"):
        (tmp_path / "mine.csv").write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
        return tmp_path / "mine.csv"

    return write


@pytest.fixture
def wug(lshape, monkeypatch):
    monkeypatch.setattr(sys.modules["lshape_hf.cli.wug"], "load", lambda name: Scorer(EXPOSURE))
    return lambda *arguments: lshape("wug", "model", "--experiment", *arguments)


def test_the_command_writes_the_very_values_that_it_correlates(wug, file, tmp_path):
    outcome = wug(file(RATINGS), "--json", "--out", tmp_path / "scores.csv")
    summary = json.loads(outcome.out, parse_constant=pytest.fail)
    rows = list(csv.DictReader((tmp_path / "scores.csv").read_text().splitlines()))
    assert [(row["lemma"], row["candidate"], float(row["human"]), row["group"]) for row in rows] == RATINGS
    scores, human = [float(row["model_score"]) for row in rows], [rating for _, _, rating, _ in RATINGS]
    # What the model cannot produce (rack) or read (zicked) stays in, with its lowest score.
    assert scores == [math.log(chance) for chance in (0.6, 0.1, 0.2, 0.3, 1e-9, 1e-9, 1e-9)]
    assert (summary["candidates"], summary["unscored"], summary["unreadable"]) == (7, 2, 1)
    assert "mine.csv:8: the model never saw the symbol 'z'" in outcome.err
    assert summary["pearson"] == pytest.approx(stats.pearsonr(scores, human)[0])
    assert summary["spearman"] == pytest.approx(stats.spearmanr(scores, human)[0])
    assert summary["groups"]["irregular"]["pearson"] == pytest.approx(
        stats.pearsonr(scores[1:3] + scores[5:6], [5, 3, 2])[0]
    )
    assert summary["floor"] == pytest.approx(stats.pointbiserialr([row[3] == "regular" for row in RATINGS], human)[0])
    assert f"all 7 {summary['pearson']:.3f}" in " ".join(wug(tmp_path / "scores.csv").out.split())
    assert wug(file(RATINGS), "--out", tmp_path / "scores.csv").status == 2


def test_capitals_and_partial_tags_are_read_as_the_model_writes(file):
    typed = [(lemma.title(), "pst", form.upper(), rating) for lemma, form, rating, _ in RATINGS]
    found, clean = (
        run_experiment(Scorer(EXPOSURE), load_experiment(file(*table))).scores.values.tolist()
        for table in ((typed, "lemma,tag,candidate,human"), (RATINGS,))
    )
    assert found == clean


def test_an_experiment_that_the_model_cannot_read_at_all_is_refused(wug, file):
    outcome = wug(file([("wug", "N;PL", "wugs", 6)], "lemma,tag,candidate,human"))
    assert (outcome.status, outcome.out) == (2, "")
    assert "mine.csv:2: the model never saw the tag N;PL" in outcome.err


def test_ratings_take_the_learners_own_rating_or_else_its_answers(file):
    experiment = load_experiment(file(RATINGS))
    rated, answered = (run_experiment(learner(EXPOSURE), experiment) for learner in (Rater, Answerer))
    assert (rated.scores.values.tolist(), rated.summary["score"]) == ([6, 6, 3, 8, 6, 4, 3], "length")
    assert answered.scores.values.tolist() == pytest.approx([0.6, 0.1, 0.2, 0.3, 1e-9, 0, 0])
    assert (rated.summary["unscored"], answered.summary["unscored"]) == (1, 2)


@pytest.mark.parametrize(
    ("last", "task", "scores", "distance"),
    [
        (0.5, "choice", [0.75, 0.25, 0.6, 0.4, 0.5, 0.5], (0.15 + 0.1 + 0) / 3),
        (0.3, "production", [0.6, 0.2, 0.3, 0.2, 0, 0], (0.3 + 0.5 + 0.8) / 3),
    ],
)
def test_shares_take_the_models_probabilities(file, last, task, scores, distance):
    rows = [("wug", "wugged", 0.9), ("wug", "wog", 0.1), ("spling", "splinged", 0.5), ("spling", "splung/splang", 0.5)]
    rows += [("rick", "rack", 0.5), ("rick", "ruck", last)]
    result = run_experiment(Rater(EXPOSURE), load_experiment(file(rows, "lemma,candidate,human")))
    assert (result.summary["task"], result.summary["unscored"]) == (task, 2)
    assert (result.scores.values.tolist(), result.summary["distance"]) == (
        pytest.approx(scores),
        pytest.approx(distance),
    )


def test_scores_that_do_not_vary_have_no_correlation(wug, file):
    path = file([("wug", form, rating) for rating, form in enumerate(["wag", "wig", "weg"], 2)], "lemma,form,human")
    assert json.loads(wug(path, "--json").out, parse_constant=pytest.fail)["pearson"] is None
    assert "not all the same" in wug(path).out
