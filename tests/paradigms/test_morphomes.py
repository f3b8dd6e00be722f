import json
from collections import Counter
from itertools import product

import pandas as pd
import pytest
from made_up_languages import CHANGES, PLACINGS, made_up

from lshape_hf.paradigms.cells import PRESENT_CELLS, parse_cell
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.lexicons import load_lexicon
from lshape_hf.paradigms.lexicons.description import describe
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.morphomes.discovery import _Case, _examples
from lshape_hf.paradigms.morphomes.entropy import conditional_entropies
from lshape_hf.paradigms.morphomes.names import FeatureSystem
from lshape_hf.paradigms.patterns import L_PATTERN, parse_pattern, pattern_of


def cells(tags):
    return frozenset(map(parse_cell, tags.split()))


def saved(paradigms, path):
    rows = (f"{lemma}\t{form}\t{cell}\n" for lemma, forms in paradigms.items() for cell, (form,) in forms.items())
    path.write_text("".join(rows), encoding="utf-8")
    return path


@pytest.mark.parametrize(("placing", "change"), [*product(PLACINGS, CHANGES)])
def test_a_planted_pattern_comes_first_with_just_its_lexemes(placing, change):
    language = made_up(placing, change, size=60, planted=15, missing=0.05)
    lexicon = Lexicon("made up", language.paradigms, pattern_of(language.cells))
    [found] = describe(lexicon).patterns
    assert (found.rank, set(found.cells), found.verbs) == (1, language.cells, 15)
    assert {lemma for lemma, shape in lexicon.shapes.items() if shape == "P"} == language.planted


@pytest.mark.parametrize("placing", PLACINGS)
def test_neither_classes_nor_scattered_irregulars_make_a_pattern(placing):
    language = made_up(placing, size=80, planted=0, classes=2, irregular=12)
    description = describe(Lexicon("made up", language.paradigms, L_PATTERN))
    assert (description.shared_stems, description.verbs_with_one_stem) == ([], 68)


def test_names_and_natural_classes():
    system = FeatureSystem([*PRESENT_CELLS, "V;IMP;2;SG"])
    subjunctive, stressed = frozenset(PRESENT_CELLS[6:]), cells("2SG.IND 3SG.IND")
    assert [system.is_natural_class(found) for found in (subjunctive, stressed, L_PATTERN.cells)] == [
        True,
        False,
        False,
    ]
    assert (system.name(subjunctive), system.name(stressed)) == ("SBJV", "IND;2;SG or IND;3;SG")
    assert system.name(L_PATTERN.cells | {"V;IMP;2;SG"}) == "L or IMP"


def test_a_named_pattern_is_judged_on_its_own_cells():
    stems = {cell: "pong" if cell in L_PATTERN.cells else "pon" for cell in PRESENT_CELLS} | {"V;IMP;3;SG": "pong"}
    assert L_PATTERN.is_followed_by(stems)
    assert not pattern_of(L_PATTERN.cells | {"V;PST"}).is_followed_by(stems)


def test_entropy_is_that_of_a_hand_calculation():
    """Two even classes differ in B and C but not in A: one bit to guess from A, and none from B or C."""
    paradigms = {
        stem: {"A": (stem + "o",), "B": (stem + ("as", "is")[number % 2],), "C": (stem + ("am", "um")[number % 2],)}
        for number, stem in enumerate(["kal", "bor", "tum", "sin", "lep", "dav", "muk", "rot"])
    }
    bits = conditional_entropies(Lexicon("made up", paradigms, L_PATTERN))
    assert bits.to_numpy().tolist() == [[0, 1, 1], [0, 0, 0], [0, 0, 0]]


def test_a_set_is_a_pattern_by_its_rank_or_name(lshape, tmp_path):
    language = made_up("prefixing", size=40, planted=12)
    path = str(saved(language.paradigms, tmp_path / "verbs.tsv"))
    name = describe(load_lexicon(path)).patterns[0].name
    for text in ("1", name, name.lower()):
        assert parse_pattern(DataSpec(lexicon=path, pattern=text).pattern).cells == language.cells
    refused = lshape("data", "describe", "--lexicon", path, "--pattern", "7")
    assert refused.status == 2
    assert "rank or name of one of the 2 sets" in refused.err

    options = ["--pattern", "1", "--condition", "50P_50NP", "--verbs", "20", "--out", tmp_path / "run"]
    assert lshape("train", "--variant", "analogy", "--lexicon", path, *options).status == 0
    metrics = json.loads((tmp_path / "run/metrics.json").read_text())
    assert (metrics["counts"]["l_verbs"], metrics["nl_stem_accuracy"]) == (2, pytest.approx(1, abs=0.05))


def test_the_page_keeps_text_as_text_and_replaces_nothing_unasked(lshape, tmp_path):
    paradigms = made_up("circumfixing", size=30, planted=10).paradigms
    path = saved({f"<i>{lemma}": forms for lemma, forms in paradigms.items()}, tmp_path / "verbs.tsv")
    command = ["data", "describe", "--lexicon", path, "--out", tmp_path / "page"]
    outcome = lshape(*command)
    assert max(map(len, outcome.out.splitlines())) <= 110
    page = (tmp_path / "page/index.html").read_text()
    assert "<caption>&lt;i&gt;" in page
    assert 'class="inside"' in page
    assert pd.read_csv(tmp_path / "page/entropy.csv").shape == (12, 13)
    assert (lshape(*command).status, lshape(*command[:-1], tmp_path, "--overwrite").status) == (2, 2)


def test_catalan_has_its_l_in_the_whole_paradigm_and_no_pattern_of_spelling(shared):
    path = shared / "lexicons/unimorph/cat-verbs"
    lexicon, (first, subjunctive) = load_lexicon(path), map(parse_cell, ("1SG.IND", "1SG.SBJV"))
    velar = {
        lemma
        for lemma, forms in lexicon.paradigms.items()
        if forms.get(first, [""])[0].endswith("c") and forms[subjunctive][0].endswith(("gui", "qui"))
    }
    assert sum(lexicon.shapes[lemma] == "L" for lemma in velar) >= len(velar) - 2 >= 110
    assert {"c ~ qu", "g ~ gu", "c ~ ç", "g ~ j"} <= lexicon.automatic.alternations.keys()
    assert len(set(lexicon.stems("significar").values())) == 1
    assert describe(load_lexicon(path, cells=["V;PRS"])).patterns[0].name == "L"


def test_german_has_its_strong_past_and_its_changed_present(shared):
    lexicon = load_lexicon(shared / "lexicons/unimorph/deu-verbs")
    assert {"PST", "IND;PRS;2;SG or IND;PRS;3;SG"} <= {found.name for found in describe(lexicon).patterns[:5]}
    expected = {
        "anbinden": "bind band bänd bund",
        "datieren": "datier",
        "antworten": "antwort",
        "Rad fahren": "fahr fähr fuhr führ",
    }
    for lemma, stems in expected.items():
        assert set(lexicon.stems(lemma).values()) == set(stems.split())


def test_portuguese_spelling_makes_no_verb_l(shared):
    shapes = load_lexicon(shared / "unimorph/paradigms/por-present.tsv.gz").shapes
    assert {shapes[lemma] for lemma in ("tecer", "alvorecer")} == {"NL"}
    assert {shapes[lemma] for lemma in ("dizer", "mentir", "ver")} == {"L"}


def test_the_first_example_shows_the_first_alternation_in_a_tie():
    cases = [_Case("fingo", "fi", "n ~ ∅", False), _Case("insero", "insi", "er ~ i", False)]
    assert _examples(cases, Counter(["er ~ i", "n ~ ∅"]))[0].lemma == "insero"
