import json
import re

import pytest

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import PRESENT_CELLS
from lshape_hf.paradigms.data import DataSpec, training_parts
from lshape_hf.paradigms.lexicons import load_lexicon

MIXED = (
    "walk\twalks\tV;PRS;3;SG\nwalk\twalked\tV;PST\nwalk\twalking\tV.PTCP;PRS\nsing\tsang\tV;PST\n"
    "walk\twalks\tN;PL\ncat\tcats\tN;PL\ncat\tcat\tN;SG\n"
)
WALK = {"walk": {"V;PST": ("walked",), "V;PRS;3;SG": ("walks",)}}


def test_several_parts_of_speech_ask_for_a_choice(write):
    path = write("words.tsv", MIXED)
    with pytest.raises(InputError, match=r"several parts of speech .* --cells [NV]$"):
        load_lexicon(path)
    verbs = load_lexicon(path, cells="verb")
    assert ([*verbs.paradigms], verbs.cells) == (["sing", "walk"], ["V.PTCP;PRS", "V;PRS;3;SG", "V;PST"])
    assert len(load_lexicon(path, cells=["V", "N"]).cells) == 5


def test_a_noun_beside_every_verb_is_part_of_the_paradigm(write):
    assert load_lexicon(write("a.csv", "lemma,V;PST,N;AGT\nwalk,walked,walker\nbe,was,\n")).cells == ["N;AGT", "V;PST"]


@pytest.mark.parametrize(
    ("tags", "cells"),
    [
        (["PRS"], ["V.PTCP;PRS", "V;PRS;3;SG"]),
        (["v;prs"], ["V;PRS;3;SG"]),
        (["3SG", "past"], ["V;PRS;3;SG", "V;PST"]),
    ],
)
def test_a_tag_keeps_the_cells_that_have_its_features(write, tags, cells):
    assert load_lexicon(write("words.tsv", MIXED), cells=tags).cells == cells


def test_a_tag_that_fits_no_cell_is_refused(write):
    with pytest.raises(InputError, match="no cell has the features of --cells 'V;FUT'; its cells include N;PL"):
        load_lexicon(write("words.tsv", MIXED), cells=["N", "V;FUT"])


def test_the_command_line_takes_cells_again_and_again(lshape, shared):
    catalan = shared / "lexicons" / "unimorph" / "cat-verbs"
    outcome = lshape("data", "describe", "--lexicon", catalan, "--cells", "IND;PRS", "--cells", "SBJV;PRS", "--json")
    assert json.loads(outcome.out)["cells"] == list(PRESENT_CELLS)


def test_a_built_in_lexicon_has_its_cells_chosen_but_only_one_notation():
    assert load_lexicon("spanish", cells="SG", forms="phonetic").cells == [c for c in PRESENT_CELLS if "SG" in c]
    with pytest.raises(InputError, match="has only phonetic forms"):
        load_lexicon("spanish", forms="spelled")


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Title\nWort;Zelle;Verb\nwalked;V.PST;walk\nwalks;3SG.PRS;walk\n", "lemma=verb,form=Wort,tags=Zelle"),
        (
            "form,cell,Head word,ipa\nx,V.PST,walk,walked\ny,3SG.PRS,walk,walks\n",
            {"lexeme": "head word", "form": "ipa"},
        ),
        ("v,w,k,t,p\nwalk,walked,V,PST,\nwalk,walks,V,PRS,3SG\n", "lemma=v,form=w,tags=k+t+p"),
        ("V;PST\twalked\twalk\nV;PRS;3;SG\twalks\twalk\n", "tags=1,form=2,lemma=3"),
        ("Infinitive,V;PST,V;PRS;3;SG\nwalk,walked,walks\n", "lemma=Infinitive"),
    ],
)
def test_any_table_is_read_once_its_columns_are_named(write, text, columns):
    assert load_lexicon(write("table.csv", text), columns=columns).paradigms == WALK


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        (None, "name the columns, as in --columns"),
        ("lemma=Verbs,form=Wort,tags=Zelle", "unknown column 'verbs'; did you mean 'verb'"),
        ("lemma=Verb,form=Verb,tags=Zelle", "one column two roles"),
        ("lema=Verb", "did you mean 'lemma'"),
        ("Verb", "should look like"),
    ],
)
def test_columns_that_are_unnamed_or_misnamed_are_refused(write, columns, cause):
    with pytest.raises(InputError, match=cause):
        load_lexicon(write("table.csv", "Wort,Nr,Verb,Zelle\nwalked,1,walk,past\nwalks,2,walk,now\n"), columns=columns)


def test_a_tables_frequencies_are_read_when_they_are_named(write, caplog):
    path = write("table.csv", "lemma,Freq,V;PST,V;PRS\nwalk,10,walked,walks\nsing,,sang,sings\n")
    with caplog.at_level("INFO"):
        assert not load_lexicon(path).frequencies
    assert "add --columns frequency=Freq" in caplog.text
    assert load_lexicon(path, columns="frequency=freq").frequencies == {"walk": {"V;PST": 5, "V;PRS": 5}}
    with pytest.raises(InputError, match=r"3: the frequency '1\.200'"):
        load_lexicon(write("b.csv", "lemma,n,V;PST\nwalk,10,walked\nsing,1.200,sang\n"), columns="frequency=n")


@pytest.mark.parametrize("condition", ["10L_90NL", "50L_50NL", "90L_10NL", "natural"])
def test_a_small_lexicon_is_refused_with_the_most_verbs_that_it_allows(toy_lexicon, condition):
    options = {"lexicon": str(toy_lexicon), "condition": condition}
    with pytest.raises(InputError) as refusal:
        training_parts(DataSpec(**options))
    most = int(re.search(r"add --verbs (\d+)", str(refusal.value))[1])
    assert len({item.lemma for items in training_parts(DataSpec(**options, verbs=most)) for item in items}) == most
    with pytest.raises(InputError):
        training_parts(DataSpec(**options, verbs=most + 1))
