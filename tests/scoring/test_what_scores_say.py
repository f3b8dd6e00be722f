import json

import pytest

from lshape_hf.models.inflector import Exposure, Hypothesis, Inflector
from lshape_hf.paradigms.cells import PRESENT_CELLS, parse_cell
from lshape_hf.paradigms.forms import unstressed
from lshape_hf.paradigms.lexicons.spanish import SPANISH_ENDINGS
from lshape_hf.scoring.metric_modules import compute_metric
from lshape_hf.scoring.summary import score_items
from lshape_hf.scoring.wug import wug_test
from lshape_hf.scoring.wug.text import format_wug

FREQUENT = "target\tprediction\t{}\nwent\tgoed\t{}\nwalked\twalked\t90\ntalked\ttalked\t10\n"


def test_empty_predictions_are_counted(lshape, tmp_path):
    (file := tmp_path / "p.tsv").write_text("target\tprediction\na\ta\nb\tc\nd\t\ne\t\n")
    scores = json.loads(lshape("score", file, "--json").out)
    assert (scores["accuracy"], scores["counts"]["empty_predictions"]) == (0.25, 2)
    assert "empty predictions, which count as wrong: 2 of 4" in lshape("score", file).out


@pytest.mark.parametrize(("column", "count"), [("frequency", "900"), ("Frequency", "900.0"), ("frequency", "9E+02")])
def test_accuracy_by_tokens_stands_beside_that_by_types(lshape, tmp_path, column, count):
    (file := tmp_path / "p.tsv").write_text(FREQUENT.format(column, count))
    scores = json.loads(lshape("score", file, "--json").out)
    assert (scores["accuracy"], scores["token_accuracy"]) == pytest.approx((2 / 3, 0.1))
    assert "by token frequency 10.00" in " ".join(lshape("score", file).out.split())


@pytest.mark.parametrize("count", ["high", "", "-3", "nan", "1,200", "1.200"])
def test_an_unclear_frequency_weighs_nothing(lshape, tmp_path, count):
    (file := tmp_path / "p.tsv").write_text(FREQUENT.format("frequency", count))
    outcome = lshape("score", file, "--json")
    assert "token_accuracy" not in json.loads(outcome.out)
    assert "p.tsv:2" in outcome.err


def test_measures_that_differ_have_different_signatures(spanish_items):
    items = [item._replace(prediction=item.targets[0][:-1] + "e") for item in spanish_items[::7]]
    given = [item._replace(extra={"target_stem": unstressed(item.targets[0])[:-2]}) for item in items]
    scores = [score_items(items), score_items(given), score_items(items, as_published=True)]
    assert scores[0]["stem_accuracy"] != scores[1]["stem_accuracy"]
    inputs = [[item.prediction for item in items], [item.targets[0] for item in items]]
    inputs += [[item.target_cell for item in items], [item.lemma for item in items]]
    for name in ("stem_accuracy", "paradigm_shape"):
        scores += [compute_metric(name, *inputs, shapes) for shapes in (None, [item.shape for item in items])]
    assert len({score["signature"] for score in scores}) == len(scores)


class Copier(Inflector):
    """Gives the stem of its first source in some cells, and that of 2SG.IND in the others."""

    def __init__(self, cells):
        super().__init__(Exposure(list(PRESENT_CELLS), list("aeioubdfɡklmnpɾrstxʃˈ"), [2], stressed=True))
        self.cells = cells

    def predict(self, items, beams=5, nbest=1):
        def source(item):
            fixed = min(item.sources, key=lambda source: source.cell != parse_cell("2SG.IND"))
            return item.sources[0] if item.target_cell in self.cells else fixed

        return [[Hypothesis(SPANISH_ENDINGS.stem(*source(item)) + "a", 0)] for item in items]

    def score(self, items, candidates):
        return [0] * len(items)

    fit = None


@pytest.mark.parametrize(("cells", "agreement"), [(PRESENT_CELLS, 0), ([parse_cell("1SG.IND")], 0.5), ([], 1)])
def test_order_agreement(cells, agreement):
    summary = wug_test(Copier(cells)).summary
    assert summary["order_agreement"] == agreement
    assert f"order agreement: {100 * agreement:.1f}%" in format_wug(summary)
    assert ("points from the speakers" in format_wug(summary)) == (agreement == 1)


def test_other_nonce_verbs_have_another_signature():
    signatures = {wug_test(Copier([]), verbs=[pair]).summary["signature"] for pair in [("lus", "lut"), ("bus", "but")]}
    assert len(signatures) == 2
