import json
import subprocess
import sys
from itertools import product
from math import exp, inf

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lshape_hf import load
from lshape_hf.errors import InputError
from lshape_hf.models.analogy import inflector as analogy
from lshape_hf.models.analogy.inflector import AnalogyInflector
from lshape_hf.models.changes import change_between
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.ldl import maps
from lshape_hf.models.ldl.inflector import LdlInflector
from lshape_hf.models.ldl.paths import find_paths, ngrams
from lshape_hf.models.stress import bearers_in, letters_of, stress_places, with_stress
from lshape_hf.models.training import Training
from lshape_hf.paradigms.cells import LEMMA
from lshape_hf.paradigms.data import DataSpec, training_parts
from lshape_hf.paradigms.items import Item, Source

BOTH = pytest.mark.parametrize("kind", [AnalogyInflector, LdlInflector])
PAST = "V;PST"
WORDS = st.text("abe ", min_size=1, max_size=7)


def fitted(kind, items):
    return kind.fit(Training(items, Exposure.of(items), kind.Options()))


def asking(lemma, form="", cell=PAST):
    return Item((Source(lemma, LEMMA),), cell, (form,) if form else (), lemma)


def english():
    return [asking(*pair.split()) for pair in ("sing sang", "ring rang", "walk walked", "long longed")]


@pytest.fixture(scope="module")
def toy(toy_lexicon):
    return training_parts(DataSpec(lexicon=str(toy_lexicon), condition="30L_70NL", verbs=40))


@settings(derandomize=True, max_examples=200, deadline=None)
@given(WORDS, WORDS)
def test_a_change_reproduces_its_own_pair(old, new):
    assert change_between(old, new).apply(old) == new


@pytest.mark.parametrize(
    ("old", "new", "word", "expected"),
    [
        ("pjenso", "pensamos", "njeɡo", "neɡamos"),
        ("pedimos", "pido", "ɾepetimos", "ɾepito"),
        ("sagen", "gesagt", "machen", "gemacht"),
        ("ponɡo", "pones", "kanto", None),
    ],
)
def test_a_change_carries_over(old, new, word, expected):
    assert change_between(old, new).apply(word) == expected


def test_stress_is_counted_in_the_letters_that_can_bear_it():
    bearers = bearers_in(["kˈanto", "kantˈemos", "pˈone"])
    assert (bearers, stress_places("kantˈemos", bearers, from_end=True)) == ("aeo", (-2,))
    assert with_stress(letters_of("aɡɾˈandamos"), (-2,), bearers) == "aɡɾandˈamos"
    assert with_stress("das", (-2,), bearers) == "dˈas"


def test_votes_match_a_hand_calculation():
    # "sting" shares -ing with two verbs, -ng with one and nothing with the last.
    weight = exp(6)
    share = 2 * weight**3 / (2 * weight**3 + weight**2 + 1)
    model = fitted(AnalogyInflector, english())
    (answers,) = model.predict([asking("sting")], nbest=5)
    assert [form for form, _ in answers] == ["stang", "stinged"]
    assert exp(answers[0].log_probability) == pytest.approx(share)
    scores = model.score([asking("sting")] * 3, ["stang", "stinged", "stung"])
    assert np.exp(scores) == pytest.approx([share, 1 - share, 0])
    best = model.explain({LEMMA: "sting"}, PAST)[0]
    assert {p.verb: p.share for p in best.precedents} == pytest.approx({"ring": share / 2, "sing": share / 2})


def test_two_sources_vote_by_their_own_weights():
    def verb(first, second, target=""):
        return Item((Source(first, "V;A"), Source(second, "V;B")), PAST, (target,) if target else (), first)

    model = fitted(AnalogyInflector, [verb("mino", "mine", "mina"), verb("tulo", "tuli", "tulu")])
    # The first verb shares -no, -ne and the relation, and votes through both sources; the second shares -o.
    near, far = 2 * exp(0.7 * 4 + 4), exp(0.7)
    assert np.exp(model.score([verb("pano", "pane")], ["panu"])) == pytest.approx([far / (near + far)])


def test_a_few_verbs_with_the_last_sound_outvote_the_majority():
    stems = ["".join(letters) for letters in product("bdglmn", "aeiou", "bdglmn")]
    model = fitted(AnalogyInflector, [asking(stem, stem + "d") for stem in stems] + [asking("hop", "hopt")])
    assert [model.inflect({LEMMA: stem}, PAST) for stem in ("zip", "zog")] == ["zipt", "zogd"]


def test_only_the_nearest_rhymes_vote(monkeypatch):
    monkeypatch.setattr(analogy, "MAX_VOTERS", 2)
    answers = fitted(AnalogyInflector, english()).explain({LEMMA: "bring"}, PAST)
    assert [(form, {p.verb for p in verbs}) for form, _, verbs in answers] == [("brang", {"ring", "sing"})]


def test_analogy_copies_when_no_change_applies():
    model = fitted(AnalogyInflector, [asking("sing", "sang"), Item((Source("a", "N;SG"),), "N;PL", ("as",))])
    assert model.predict([asking("put"), asking("put", cell="N;PL")]) == [[("put", 0.0)]] * 2
    assert model.score([asking("put")], ["pat"]) == [-inf]


def test_analogy_reaches_its_target_on_the_authors_dev_verbs(shared):
    files = {name: str(shared / "spanish" / f"{name}.tsv") for name in ("lexicon", "splits")}
    parts = training_parts(DataSpec(**files, condition="90L_10NL", on_leak="drop"))
    answers = fitted(AnalogyInflector, parts.train).predict(parts.dev)
    assert np.mean([a[0].form in item.targets for a, item in zip(answers, parts.dev, strict=True)]) > 0.94


def test_analogy_uses_both_sources(toy):
    model = fitted(AnalogyInflector, toy.train)
    assert model.inflect({"1SG.IND": "zˈunɡo", "2SG.IND": "zˈunes"}, to="1PL.SBJV") == "zunɡˈamos"
    assert model.inflect({"1SG.IND": "zˈuno", "2SG.IND": "zˈunes"}, to="1PL.SBJV") == "zunˈamos"
    assert model.inflect({"2SG.IND": "zˈunes", "1SG.IND": "zˈunɡo"}, to="3PL.IND") == "zˈunen"


def test_paths_spell_a_word_and_bridge_missing_trigrams():
    whole = ngrams("kantas", 3)
    for missing in ([], ["nta"], ["ant", "nta"]):
        cues = np.array([[cue for cue in whole[::-1] if cue not in missing]])
        assert "kantas" in find_paths(cues, np.ones(cues.shape), 0.5, 4)[0]
    assert not any(find_paths(np.array([[""]]), np.array([[-inf]]), 0.5, 4)[0])


def test_comprehension_is_the_ridge_solution():
    forms = maps.cue_matrix(["kanto", "kantas", "pono", "pones"], {})
    meanings = np.random.default_rng(0).normal(size=(4, 3)).astype(np.float32)
    dense = forms.toarray()
    exact = np.linalg.solve(dense.T @ dense + 2 * np.eye(dense.shape[1]), dense.T @ meanings)
    assert maps.ridge_regression(forms, meanings, 2) == pytest.approx(exact, abs=5e-3)


def test_ldl_inflects_a_stem_of_unseen_letters(toy):
    model = fitted(LdlInflector, toy.train)
    assert model.inflect({"1SG.IND": "zvˈuwo", "2SG.IND": "zvˈuwes"}, to="1PL.SBJV") == "zvuwˈamos"


@BOTH
def test_scores_agree_with_predictions_and_survive_saving(kind, toy, tmp_path):
    model, items = fitted(kind, toy.train), toy.test[::20]
    answers = model.predict(items, nbest=3)
    assert np.mean([a[0].form in item.targets for a, item in zip(answers, items, strict=True)]) > 0.6
    for found in answers:
        chances = [exp(score) for _, score in found]
        assert chances == sorted(chances, reverse=True) and sum(chances) <= 1 + 1e-6
    scores = model.score(items, [found[-1].form for found in answers])
    assert scores == pytest.approx([found[-1].log_probability for found in answers], abs=1e-4)
    model.save(tmp_path)
    assert load(tmp_path).predict(items, nbest=3) == answers
    assert model.predict([]) == model.score([], []) == []


@BOTH
def test_odd_forms_get_an_answer(kind):
    items = [asking(form) for form in ("a", "ˈ", "공부하다", "give up", "ab" * 100)]
    assert all(len(found) == 1 for found in fitted(kind, english()).predict(items))


@pytest.mark.parametrize(
    ("kind", "name", "content", "cause"),
    [
        (AnalogyInflector, "analogy.json", "{", "damaged"),
        (AnalogyInflector, "analogy.json", "[]", "damaged"),
        (AnalogyInflector, "analogy.json", '{"format": 1, "content": {"sing": {"V": 3}}}', "damaged"),
        (AnalogyInflector, "analogy.json", '{"format": 2}', "newer"),
        (LdlInflector, "ldl.safetensors", "junk", "cannot be loaded"),
        (LdlInflector, "ldl.json", '{"format": 1, "content": {"cues": []}}', "damaged"),
        (
            LdlInflector,
            "ldl.json",
            '{"format": 1, "content": {"cues": [], "cells": [], "stress": [], "bearers": ""}}',
            "not of one model",
        ),
    ],
)
def test_damaged_files_are_refused(kind, name, content, cause, tmp_path):
    fitted(kind, english()).save(tmp_path)
    (tmp_path / name).write_text(content)
    with pytest.raises(InputError, match=cause):
        load(tmp_path)


def test_the_baselines_need_no_torch():
    modules = "lshape_hf.models.analogy.inflector, lshape_hf.models.ldl.inflector"
    code = f"import sys, {modules}; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_explain_command(lshape, tmp_path):
    fitted(AnalogyInflector, english()).save(tmp_path / "analogy")
    fitted(LdlInflector, english()).save(tmp_path / "ldl")
    question = "LEMMA=sting", "--to", PAST
    assert "ring : rang = sting : stang" in lshape("explain", tmp_path / "analogy", *question).out
    answers = json.loads(lshape("explain", tmp_path / "analogy", *question, "--top", 1, "--json").out)["answers"]
    assert [(a["form"], [p["verb"] for p in a["precedents"]]) for a in answers][1] == ("stinged", ["long"])
    refused = lshape("explain", tmp_path / "ldl", *question)
    assert refused.status == 2 and "cannot explain its answers" in refused.err
    assert "only a Transformer" in lshape("probe", tmp_path / "ldl").err
