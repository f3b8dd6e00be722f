from collections import Counter

import pytest

from lshape_hf.errors import InputError
from lshape_hf.paradigms.data.groups import families
from lshape_hf.paradigms.lexicons import load_lexicon, read_typed_forms
from lshape_hf.paradigms.lexicons.spanish import SPANISH_ENDINGS


def read_typed_form(form, lexicon):
    return read_typed_forms([form], lexicon)[0]


@pytest.mark.parametrize(
    ("typed", "ipa"),
    [
        *[("pongo", "pˈonɡo"), ("pones", "pˈones"), ("Conozco", "konˈosko"), ("huyáis", "uʃˈajs")],
        *[("corrijo", "korˈixo"), ("sigues", "sˈiɡes"), ("actúo", "aktˈuo"), ("estoy", "estˈoj")],
        *[("tejo", "tˈexo"), ("echáis", "eʧˈajs"), ("ponɡo", "pˈonɡo"), ("tjenes", "tjˈenes")],
        *[("koxo", "kˈoxo"), ("tˈejo", "tˈejo"), ("p'ongo", "p'ongo")],
    ],
)
def test_typed_spanish(typed, ipa):
    assert read_typed_form(typed, "spanish") == ipa
    assert read_typed_form(typed, "italian") == read_typed_form(typed, None) == typed


def test_spanish_has_enough_verbs_classified_by_sound(spanish):
    counts = Counter(spanish.shapes.values())
    assert counts["L"] >= 299 and counts["NL"] >= 4859
    verbs = ["poner", "conocer", "oír", "vencer", "coger", "pensar", "huir"]
    assert [spanish.shapes[read_typed_form(verb, "spanish")] for verb in verbs] == ["L"] * 3 + ["NL"] * 4


def test_faulty_spanish_verbs_are_left_out(spanish):
    faulty = ["pasar", "acontecer", "falsear", "esparcir", "fosforescer", "abolir", "nevar"]
    assert not spanish.paradigms.keys() & {read_typed_form(verb, "spanish") for verb in faulty}


@pytest.mark.parametrize(
    ("name", "reference", "floor"),
    [
        ("spanish", "spanish/lexicon.tsv", 0.98),
        ("italian", "unimorph/paradigms/ita-present.tsv.gz", 0.99),
        ("portuguese", "unimorph/paradigms/por-present.tsv.gz", 0.99),
    ],
)
def test_built_in_forms_agree_with_independent_data(shared, name, reference, floor):
    def ours(form):
        return form.replace("ç", "x").replace("ˈais", "ˈajs").replace("ˈeis", "ˈejs") if name == "spanish" else form

    built_in = load_lexicon(name).paradigms
    agreements = [
        any(ours(form) in built_in[ours(lemma)][cell] for form in forms)
        for lemma, paradigm in load_lexicon(shared / reference).paradigms.items()
        if ours(lemma) in built_in
        for cell, forms in paradigm.items()
    ]
    assert len(agreements) > 1900
    assert sum(agreements) / len(agreements) >= floor


def test_spelling_alone_is_no_alternation():
    portuguese, italian = load_lexicon("portuguese"), load_lexicon("italian", "U")
    assert [portuguese.shapes[verb] for verb in ("dizer", "compor", "conhecer", "erguer")] == [
        "L",
        "L",
        "NL",
        "NL",
    ]
    assert [italian.shapes[verb] for verb in ("salire", "tenere", "cercare", "mangiare")] == [
        "U",
        "U",
        "NU",
        "NU",
    ]
    assert italian.paradigms["dovere"]["V;IND;PRS;1;SG"] == ("devo", "debbo")


def test_a_wide_file_and_triples_give_one_lexicon(write):
    wide = write("wide.csv", "Verbs\nGloss,Lemma,1sg.ind,2SG.IND\nmust,dovere,devo/debbo,devi\nrain,piovere,-,piovi\n")
    triples = write(
        "triples",
        "dovere\tdevo\t1SG.IND\ndovere\tdevi\t2SG.IND\ndovere\tdebbo\t1SG.IND\npiovere\tpiovi\t2SG.IND\n",
    )
    for lexicon in map(load_lexicon, (wide, triples)):
        assert [[*forms.values()] for forms in lexicon.paradigms.values()] == [
            [("devo", "debbo"), ("devi",)],
            [("piovi",)],
        ]
        assert lexicon.missing_cells == 1


def test_a_files_labels_hold_for_l_alone(write):
    path = write("a.tsv", "lemma\tshape\t1SG.IND\t2SG.IND\nponer\tnl\tpongo\tpones\nsalir\t\tsalgo\tsales\n")
    assert load_lexicon(path).affixes is SPANISH_ENDINGS
    assert load_lexicon(path).shapes == {"poner": "NL", "salir": "L"}
    assert load_lexicon(path, "U").shapes == {"poner": "U", "salir": "U"}


@pytest.mark.parametrize(
    ("content", "pattern", "message"),
    [
        ("verb\t1SG.IND\t2SG.IND\na\tb\tc\nd\te\tf\n", "L", ":1: the column 'lemma' is missing"),
        ("lemma\t1SG.IND\tV;IND;PRS;SG;1\na\tb\tc\n", "L", ":1: two columns name the cell"),
        ("lemma\tshape\t1SG.IND\t2SG.IND\na\tyes\tb\tc\n", "L", ":2: the shape 'yes' is not L or NL"),
        ("lemma\t1SG.IND\t2SG.IND\na\tb\tc\n", "1SG.IND+3SG.IND", "has no cell 3SG.IND"),
        ("".join(f"a\tb\tV;X{n}\n" for n in range(2001)), "L", "2,001 cells; the limit is 2,000"),
    ],
    ids=range(5),
)
def test_bad_lexicons_are_refused(write, content, pattern, message):
    with pytest.raises(InputError, match=message):
        load_lexicon(write("a.tsv", content), pattern)


@pytest.mark.parametrize("step", [1, 30])
def test_prefixed_relatives_are_found_in_a_lexicon_and_in_a_sample_without_their_bases(spanish, step):
    words = [
        "mantener obtener",
        "componer suponer",
        "conducir reducir",
        "agradecer",
        "obedecer",
        "mandar",
        "andar",
    ]
    expected = [sorted(read_typed_form(family, "spanish").split()) for family in words]
    verbs = {verb for family in expected for verb in family}
    sample = {verb: spanish.paradigms[verb] for verb in [*list(spanish.paradigms)[::step], *sorted(verbs)]}
    found = [sorted(verbs.intersection(family)) for family in families(sample)]
    assert sorted(filter(None, found)) == sorted(expected)
