import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import features_of, parse_cell, resolve_cell, respell_cell
from lshape_hf.paradigms.patterns import parse_pattern


@pytest.mark.parametrize(
    "tag",
    [
        *("1PL.SUBJ", "1pl.pres.sbjv", "1P.SBJV", "SBJV;PRS;1;PL", "1PL SBJV", "sbjv.prs.1.pl", "X1PL.SBJV"),
        *("subj_pres_1pl", "V;SUBJ;PRES;1PL", "present subjunctive 1st plural", "mood=SBJV,person=1,number=P"),
        *("pos=V,mood=SBJV,tense=PRS,per=1,num=PL", "Mood=Sub|Number=Plur|Person=1|Tense=Pres"),
    ],
)
def test_spellings_of_one_cell(tag):
    assert parse_cell(tag) == "V;SBJV;PRS;1;PL"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("1SG.3PL", "3PL.1SG"),
        ("1SG.SBJ.3PL.OBJ", "3PL.SBJ.1SG.OBJ"),
        ("Mood=Imp|Person=2", "Tense=Imp|Person=2"),
        ("Number=Sing|Number[psor]=Plur", "Number=Plur|Number[psor]=Sing"),
        ("V;SBJV;1;SG", "V;SBJV;PRS;1;SG"),
        ("1SG.IMPF.IND", "1SG.IND"),
        ("1SG.SBJ", "1SG.SBJV"),
    ],
)
def test_different_cells_stay_apart(one, other):
    assert parse_cell(one) != parse_cell(other)


def test_odd_features_are_kept_whole():
    assert parse_cell("N;(non)NOM;SG") == parse_cell("N;non{NOM};SG") == "N;NON{NOM};SG"
    assert features_of(parse_cell("V;NOM(3)+ACC(1);DU/PL")) == ("V", "DU/PL", "NOM(3)+ACC(1)")
    assert parse_cell("pst.ptcp") == parse_cell("V.PTCP;PST") == parse_cell("V.PTCP.PST")


words = st.sampled_from(
    ["V", "n", "1sg", "3", "pl", "subj", "Past", "V.PTCP", "IN+ESS", "NOM(3,sg)", "(non)NOM", "xyz", "a-b", "num=S"]
)


@settings(derandomize=True, max_examples=300, database=None)
@given(st.lists(words, min_size=1, max_size=4), st.sampled_from(";,. "))
def test_a_cell_reads_back_as_itself(features, separator):
    cell = parse_cell(separator.join(features))
    assert parse_cell(cell) == cell


@pytest.mark.parametrize(
    ("stored", "tags"),
    [
        ("V;SUBJ;1;SG", ["1SG.SUBJ", "1SG.SBJV", "V;SBJV;PRS;1;SG"]),
        ("V;IND;PRS;PRES;1;SG", ["1sg.pres.ind", "1SG.IND"]),
        ("IND;PRS;1;SG", ["IND;PRS;1;SG", "1SG.IND"]),
        ("1S.IND", ["1S.IND", "V;IND;PRS;1;SG"]),
        ("1SGIND", ["1SG IND"]),
        ("NOM.SG", ["nom.sg", "N;NOM;SG"]),
        ("N;NOM;SG", ["nom.sg"]),
        ("NUM=PL;POS=N", ["pos=N,num=PL", "N;PL"]),
        ("V;IND;PRS;PAST;1;SG", ["1sg.past.ind"]),
    ],
)
def test_cells_as_format_1_stored_them_are_found(stored, tags):
    known = ["LEMMA", "V;IND;PRS;2;SG", stored]
    assert {respell_cell(parse_cell(tag), known) for tag in tags} == {resolve_cell(tags[0], known)} == {stored}


def test_a_files_tag_never_matches_in_part_or_across_parts_of_speech():
    assert respell_cell("V;PST", ["V;PST;NEG", "V.PTCP;PST"]) == "V;PST"
    assert respell_cell("NOM.SG", ["N;NOM;SG", "ADJ;NOM;SG"]) == "NOM;SG"


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ("NOM.SG+IN+ESS.SG", {"NOM;SG", "IN+ESS;SG"}),
        ("V;1+INCL;PL+V;2;PL", {"V;1+INCL;PL", "V;2;PL"}),
        ("V;PRS+FUT + ACC.DU/PL + {DAT/GEN}.PL", {"V;PRS+FUT", "ACC;DU/PL", "{DAT/GEN};PL"}),
    ],
)
def test_a_pattern_names_any_cell(text, cells):
    pattern = parse_pattern(text)
    assert pattern.cells == cells
    assert parse_pattern(str(pattern)) == pattern


def test_an_endless_tag_is_refused():
    with pytest.raises(InputError, match="the limit is 300"):
        parse_cell("A(" * 2000 + ")" * 2000)
