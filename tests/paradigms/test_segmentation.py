import logging
from random import Random

import pytest

from lshape_hf.models.inflector import Exposure
from lshape_hf.paradigms.form_columns import is_spaced, read_forms, unspaced_form
from lshape_hf.paradigms.forms import clean_form, ignoring_stress
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.phones import bundle_of, format_1_phones, phones
from lshape_hf.paradigms.segmentation import join_segments, marked_letters, segments

CONSONANTS = ["t", "t͡ʃ", "t͜s", "kʷʰ", "kʰʷ", "ⁿd", "ᵐbʷ", "ˀb", "ᵑɡ͡b", "n̪", "tʼ", "t͡ɬʼ", "k͡w", "lʲː"]
VOWELS = ["a", "aː", "ã", "á", "ə̃ː", "a͡ɪ"]
TONES = ["˥", "˩", "˧˥", "˥˧", "˨˩˦", "⁵⁵"]


def test_words_split_into_the_segments_that_they_were_made_of():
    random = Random(0)
    for _ in range(500):
        kinds = [CONSONANTS, VOWELS, TONES][: random.choice([2, 3])] * 3
        parts = tuple(map(random.choice, kinds))
        form = join_segments(parts)
        assert segments(form) == phones(form) == parts
        assert unspaced_form(" ".join(parts)) == form


def test_any_text_joins_again():
    random = Random(0)
    for _ in range(1000):
        form = clean_form("".join(random.choices("at ʰⁿːˈ˥\u0361\u0301\u0323ʼ1한ಳು.", k=8)))
        assert join_segments(segments(form)) == form


def test_format_1_keeps_its_segments():
    assert marked_letters("t͡ʃaː") == ("t͡", "ʃ", "a", "ː")
    assert format_1_phones("t͡ʃaˀba˥") == ("t͡ʃ", "aˀ", "b", "a˥")


def test_every_segment_has_features_of_its_own():
    distinct = [*{*CONSONANTS, *VOWELS, *TONES, "d", "b", "n"} - {"kʰʷ"}]
    bundles = {bundle_of(phone, {}) for phone in distinct}
    assert None not in bundles and len(bundles) == len(distinct)
    assert bundle_of("kʰʷ", {}) == bundle_of("kʷʰ", {})
    assert bundle_of("ⁿd", {}) > bundle_of("d", {})


@pytest.mark.parametrize(
    ("texts", "spaced"),
    [
        (["p ˈ o n ɡ o", "-", "aɪ"], True),
        (["tʃ aɪ l d", "k a t s"], True),
        (["me pongo", "te pones"], False),
        (["a merge", "a fi", "a se duce"], False),
        (["il y a", "il y avait"], False),
        (["walked", "talked", "pulled", "a b c"], False),
        (["我 吃 了", "他 去 了"], False),
    ],
)
def test_spaces_between_segments_and_between_words(texts, spaced):
    assert is_spaced(texts) == spaced


def read(*rows):
    given = [(f"f:{line}", dict(zip("ab", row, strict=True))) for line, row in enumerate(rows, start=1)]
    return [tuple(values.values()) for _, values in read_forms(given, "ab", "f")]


def test_an_unspaced_column_is_read_by_the_spaced_one():
    rows = [("tʃ a t", "tʃat"), ("a t ʃ a", "atʃa"), ("m e _ b o j", "meboj"), ("NA", "tʃi"), ("k a / k o", "ko")]
    assert read(*rows) == [("t͡ʃat",) * 2, ("atʃa",) * 2, ("me boj", "meboj"), ("NA", "t͡ʃi"), ("ka/ko", "ko")]


def test_invisible_characters_are_dropped_and_counted_but_joiners_stay(caplog, monkeypatch):
    monkeypatch.setattr(logging.getLogger("lshape_hf"), "propagate", True)
    with caplog.at_level(logging.INFO, "lshape_hf"):
        assert read(("a\u200cb", "x"), ("\u200eta\u00adlo", "ta\u200blo")) == [("a\u200cb", "x"), ("talo", "talo")]
    assert "f:2: invisible characters dropped (U+00AD, U+200B, U+200E): 3" in caplog.text
    assert clean_form("e\u200b\u0301") == "é"


def test_stress_as_an_accent():
    assert [*map(ignoring_stress, ["рука\u0301", "pˈonɡo", "città", "lǘ", "ќе", "koń", "mój"])] == [
        *["рука", "ponɡo", "citta", "lü", "ќе", "koń", "moj"]
    ]


@pytest.mark.parametrize(
    ("trained", "typed", "expected"),
    [
        (["t͡ʃa", "ta"], ["tʃo"], "t͡ʃo"),
        (["t͡ʃa", "tʃa"], ["tʃo"], "tʃo"),
        (["t͡ʃa", "ta"], ["tʃo", "t͡ʃo"], "tʃo"),
        (["t͡ʃa", "kʷʰa"], ["t͜ʃakʰʷa"], "t͡ʃakʷʰa"),
    ],
)
def test_a_model_knows_its_segments_in_other_spellings_unless_these_contrast(trained, typed, expected):
    exposure = Exposure.of([Item((Source(form, "LEMMA"),), "N;PL", (form,)) for form in trained])
    assert exposure.respeller(typed)(typed[0]) == expected
