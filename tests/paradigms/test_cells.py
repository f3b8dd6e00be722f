import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import (
    PRESENT_CELLS,
    features_of,
    gloss,
    parse_cell,
    resolve_cell,
    tag_likeness,
)


@pytest.mark.parametrize("tag", ["V;IND;PRS;1;SG", "v;1;sg;prs;ind", "1SG.IND", " 1sg.ind ", "<V;IND;PRS;1;SG>"])
def test_spellings_of_one_cell(tag):
    assert parse_cell(tag) == "V;IND;PRS;1;SG"


@settings(derandomize=True, max_examples=30, database=None)
@given(st.permutations(["V", "PST", "3", "PL", "NEG", "ACC(1,SG)", "LGSPEC1"]))
def test_feature_order_does_not_matter(features):
    assert parse_cell(";".join(features)) == "V;PST;ACC(1,SG);LGSPEC1;NEG;3;PL"


def test_nested_features_keep_their_role():
    assert features_of(parse_cell("V;NOM(SG,3);ACC(1,PL)")) == ("V", "ACC(1)", "ACC(PL)", "NOM(3)", "NOM(SG)")


@pytest.mark.parametrize("tag", ["", " ; ", "V;NOM(3", "V;3)"])
def test_faulty_tags_are_refused(tag):
    with pytest.raises(InputError):
        parse_cell(tag)


def test_glosses_read_back():
    assert [parse_cell(gloss(cell)) for cell in PRESENT_CELLS] == list(PRESENT_CELLS)


def test_a_partial_tag_must_fit_one_cell():
    assert resolve_cell("SBJV;2;PL", PRESENT_CELLS) == "V;SBJV;PRS;2;PL"
    with pytest.raises(InputError, match="several cells"):
        resolve_cell("2PL", PRESENT_CELLS)


def test_words_and_numbers_are_no_tags():
    assert [*filter(tag_likeness, ["N;PL", "1sg.ind", "NOM.SG", "notes", "0.5"])] == [
        "N;PL",
        "1sg.ind",
        "NOM.SG",
    ]
