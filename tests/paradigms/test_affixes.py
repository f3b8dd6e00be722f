from random import Random

import pytest
from made_up_languages import CELLS, PLACINGS, made_up

from lshape_hf.errors import InputError
from lshape_hf.paradigms.affixes import learn_affixes
from lshape_hf.paradigms.affixes.edges import changing_edge
from lshape_hf.paradigms.data.reinflection import verb_items
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.lexicons import load_lexicon
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.patterns import L_PATTERN
from lshape_hf.scoring.summary import format_scores, score_items

STEMS = ["kal", "bor", "tum", "sin", "lep", "dav", "muk", "rot"]


def verbs(endings, stems=STEMS):
    ends = [end.strip("∅") for end in endings.split()]
    return [{cell: (stem + end,) for cell, end in zip("ABCD", ends, strict=True)} for stem in stems]


def learned(paradigms):
    return {cell: sorted(map(str, affixes)) for cell, affixes in learn_affixes(paradigms).inventory.items()}


@pytest.mark.parametrize(("plain", "alternating"), [(8, 2), (2, 8)])
def test_an_alternation_is_no_ending_however_common(plain, alternating):
    paradigms = verbs("o es e a", STEMS[:plain]) + verbs("go es e ga", STEMS[:alternating])
    assert learned(paradigms) == {"A": ["-o"], "B": ["-es"], "C": ["-e"], "D": ["-a"]}
    assert learn_affixes(paradigms).reader({})("pˈongo", "A").stem == "pong"


def test_a_stem_that_swallows_an_endings_vowel_makes_no_class_and_no_alternation():
    paradigms = verbs("o i a iamo") + verbs("io i ia iamo", ["mang", "stud"])
    assert learned(paradigms) == {"A": ["-o"], "B": ["-i"], "C": ["-a"], "D": ["-iamo"]}
    assert set(learn_affixes(paradigms).stems(paradigms[-1]).values()) == {"studi"}


def test_classes_that_differ_in_one_cell_are_both_kept():
    assert learned(verbs("o es e emos") + verbs("o es e imos"))["D"] == ["-emos", "-imos"]


@pytest.mark.parametrize(
    ("endings", "stems"), [("e est et en", ["rat", "bad", "nit"]), ("ye st t yen", ["ra", "bo", "ni"])]
)
def test_a_sound_that_only_joins_an_affix_on_is_no_alternation(endings, stems):
    paradigms = verbs("e st t en") + verbs(endings, stems)
    assert set(learn_affixes(paradigms).stems(paradigms[-1]).values()) == {stems[-1]}


def test_a_stems_own_last_vowel_may_alternate():
    paradigms = verbs("m s t n", [stem + "o" for stem in STEMS]) + verbs("im as it an", ["pal", "nor", "gis"])
    assert learn_affixes(paradigms).stems(paradigms[-1]) == {"A": "gisi", "B": "gisa", "C": "gisi", "D": "gisa"}


def test_one_verb_with_an_extra_cell_does_not_set_the_endings():
    odd = verbs("x y z w", ["be"])[0] | {"E": ("bev",)}
    assert learned([odd, *verbs("o es e a")])["A"] == ["-o"]


@pytest.mark.parametrize("placing", PLACINGS)
def test_the_stems_are_those_that_the_forms_were_made_from(placing):
    paradigms = made_up(placing, planted=0, size=40).paradigms
    affixes = learn_affixes(paradigms.values())
    assert {lemma: set(affixes.stems(paradigm).values()) for lemma, paradigm in paradigms.items()} == {
        lemma: {lemma} for lemma in paradigms
    }


def items_of(paradigms, predict, **extra):
    return [
        Item((Source(forms[CELLS[0]][0], CELLS[0]),), cell, forms[cell], lemma, "", predict(lemma, cell), extra)
        for lemma, forms in paradigms.items()
        for cell in forms
    ]


@pytest.mark.parametrize(("placing", "edge"), [("suffixing", "end"), ("prefixing", "start"), ("circumfixing", "both")])
def test_the_edge_at_which_words_change(placing, edge):
    assert changing_edge(items_of(made_up(placing, size=30, planted=5).paradigms, lambda *_: "")) == edge


@pytest.mark.parametrize("placing", PLACINGS)
def test_levelling_is_a_stem_error_and_another_cells_affix_is_not(placing):
    language, levelled = (made_up(placing, size=40, planted=planted) for planted in (10, 0))
    pattern = "+".join(language.cells)
    scores = score_items(items_of(language.paradigms, lambda *at: levelled.paradigms[at[0]][at[1]][0], pattern=pattern))
    assert scores["errors"] == {"stem": 10 * len(language.cells), "ending": 0, "stress": 0}
    assert (scores["contrast"], scores["counts"]["l_verbs"]) == (0, 10)
    assert scores["stem_accuracy"] == pytest.approx(1 - 10 * len(language.cells) / 480)
    assert "stems:affixes-" in scores["signature"]

    right = items_of(language.paradigms, lambda lemma, cell: language.paradigms[lemma][cell][0], pattern=pattern)
    assert score_items(right)["contrast"] == 1
    first_cell = score_items(items_of(levelled.paradigms, lambda lemma, _: levelled.paradigms[lemma][CELLS[0]][0]))
    assert first_cell["errors"] == {"stem": 0, "ending": 40 * 11, "stress": 0}


def test_where_no_analysis_fits_the_stem_measures_are_left_out_with_the_reason():
    random = Random(0)
    noise = {f"v{n}": {cell: ("".join(random.choices("ptkaiu", k=6)),) for cell in CELLS} for n in range(30)}
    scores = score_items(items_of(noise, lambda lemma, cell: noise[lemma][cell][0]))
    assert scores["accuracy"] == 1
    assert not {"stem_accuracy", "contrast", "errors"} & scores.keys()
    assert "no stem measures: only" in format_scores(scores)


def test_a_few_regular_test_verbs_do_not_bring_back_the_stems_that_their_lexicon_lacks():
    random, regular = Random(0), made_up("suffixing", size=10, planted=0).paradigms
    noise = {f"v{n}": {cell: ("".join(random.choices("ptkaiu", k=6)),) for cell in CELLS} for n in range(30)}
    lexicon = Lexicon("made up", regular | noise, L_PATTERN)
    items = [item._replace(prediction="") for lemma in regular for item in verb_items(lexicon, lemma, 1, 1)]
    assert "marked as unknown" in score_items(items)["why_no_stems"]
    assert "stem_accuracy" in score_items([item._replace(extra={}) for item in items])


def test_a_users_stems_override_ours_in_items():
    """To us -g- is part of the stem; this user has it in the ending."""
    paradigms = dict(zip(STEMS, verbs("go es e ga", STEMS[:3]) + verbs("o es e a", STEMS[3:]), strict=True))
    items = [
        Item((), cell, forms, lemma, "", forms[0].replace("g", ""))
        for lemma, paradigm in paradigms.items()
        for cell, forms in paradigm.items()
    ]
    assert score_items(items)["errors"]["stem"] == 6
    given = score_items([item._replace(extra={"target_stem": item.lemma}) for item in items])
    assert (given["stem_accuracy"], given["errors"]["ending"]) == (1, 6)
    with pytest.raises(InputError, match="'kalgo' does not hold its stem 'xyz'"):
        score_items([item._replace(extra={"target_stem": "xyz"}) for item in items])


def test_a_users_stems_override_ours_in_a_lexicon(tmp_path):
    rows = [
        f"{stem}er,{stem}{ending},{tag},{stem}"
        for stem in STEMS
        for tag, ending in {"1SG.IND": "o", "2SG.IND": "is", "3SG.IND": "it", "1SG.SBJV": "a"}.items()
        for ending in ["g" * (stem in STEMS[:2] and "1" in tag) + ending]
    ]
    for column, following in {"note": ["borer", "kaler"], "stem": []}.items():
        (path := tmp_path / "verbs.csv").write_text("\n".join([f"lemma,form,tags,{column}", *rows]))
        assert [lemma for lemma, shape in load_lexicon(path).shapes.items() if shape == "L"] == following
