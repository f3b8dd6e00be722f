import evaluate
import pytest

import lshape_hf
from lshape_hf.errors import InputError
from lshape_hf.scoring.metric_modules import compute_metric


def load(name, folder):
    return evaluate.load(lshape_hf.metric_path(name), cache_dir=str(folder))


def test_stem_accuracy_module(tmp_path):
    metric = load("stem_accuracy", tmp_path)
    inputs = {"predictions": ["p ˈ o n ɡ e s", "sˈalo"], "references": ["pˈonɡas", "sˈalɡo"]}
    assert metric.compute(**inputs)["stem_accuracy"] == 0.5
    scores = metric.compute(**inputs, cells=["2SG.SBJV", "1SG.IND"], shapes=["L", "NL"])
    assert (scores["l_stem_accuracy"], scores["nl_stem_accuracy"]) == (1, 0)


def test_paradigm_shape_module(tmp_path, spanish_items):
    scores = load("paradigm_shape", tmp_path).compute(
        predictions=[item.targets[0].replace("lɡ", "l") for item in spanish_items],
        references=[item.targets[0] for item in spanish_items],
        cells=[item.target_cell for item in spanish_items],
        lemmas=[item.lemma for item in spanish_items],
    )
    assert scores["contrast"] == 0.5
    assert list(scores["clusters"].values()) == ["L", *["NL"] * 5, *["L"] * 6]


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="did you mean 'stem_accuracy'"):
        lshape_hf.metric_path("stem_acuracy")
    with pytest.raises(InputError, match="cells must be a list"):
        compute_metric("stem_accuracy", ["a"], ["a"], cells="1SG.IND")
    with pytest.raises(InputError, match="inside and outside"):
        compute_metric("paradigm_shape", ["pˈonɡo"], ["pˈonɡo"], cells=["1SG.IND"], as_published=True)
