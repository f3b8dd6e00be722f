from itertools import product
from random import Random

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import lshape_hf
from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.ldl import maps
from lshape_hf.models.ldl.inflector import LdlInflector
from lshape_hf.models.ldl.options import LdlOptions
from lshape_hf.models.training import Training
from lshape_hf.paradigms.items import Item, Source

STEMS = Random(0).sample(["".join(letters) for letters in product("ptkmn", "iou", "lrs", "ptk")], 100)
ITEMS = [
    Item((Source(stem + one, "V;IND"),), "V;SBJV", (stem + other,), stem)
    for stem, (one, other) in zip(STEMS, [("as", "es"), ("es", "as")] * 50, strict=True)
]


def fitted(**options):
    return LdlInflector.fit(Training(ITEMS[:70], Exposure.of(ITEMS), LdlOptions(**options)))


def right(model):
    return sum(best.form in item.targets for (best,), item in zip(model.predict(ITEMS[70:]), ITEMS[70:], strict=True))


def test_only_a_mapped_shift_follows_classes_that_trade_endings():
    assert right(fitted()) == 30
    assert right(fitted(shift="constant")) <= 15


def test_cells_that_no_verb_has_together_are_joined_by_the_constant_shift():
    items = [
        Item(
            (Source(stem, "V;NFIN"),), *(("V;PST", (stem + "ade",)) if index % 2 else ("V;PRS", (stem + "ene",))), stem
        )
        for index, stem in enumerate(STEMS)
    ]
    mapped, constant = (
        LdlInflector.fit(Training(items, Exposure.of(items), LdlOptions(shift=shift))).inflect(
            {"V;PST": "fiwtade"}, to="V;PRS"
        )
        for shift in ("mapped", "constant")
    )
    assert mapped == constant and mapped.endswith("ene")


def test_conjugate_gradients_give_the_exact_solution_too(monkeypatch):
    forms = maps.cue_matrix(STEMS, {})
    meanings = np.random.default_rng(0).normal(size=(len(STEMS), 3)).astype(np.float32)
    exact = maps.ridge_regression(forms, meanings, 1)
    monkeypatch.setattr(maps, "_MOST_DENSE_CUES", 0)
    assert maps.ridge_regression(forms, meanings, 1) == pytest.approx(exact, abs=0.02)


def test_stored_forms_that_point_past_the_cues_are_refused(tmp_path):
    fitted().save(tmp_path)
    arrays = load_file(tmp_path / "ldl.safetensors")
    save_file(arrays | {"form_cues": arrays["form_cues"] + 10**6}, tmp_path / "ldl.safetensors")
    with pytest.raises(InputError, match="cannot be loaded"):
        lshape_hf.load(tmp_path)
