import csv
import json
from collections import Counter

import pytest

import lshape_hf
from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.transformer.recipe import Recipe
from lshape_hf.models.transformer.sampling import item_weights
from lshape_hf.paradigms.cells import parse_cell
from lshape_hf.paradigms.data import DataSpec, training_parts
from lshape_hf.paradigms.data.reinflection import verb_items
from lshape_hf.paradigms.lexicons import load_lexicon
from lshape_hf.paradigms.lexicons.loading import lexicon_sounds
from lshape_hf.paradigms.phones import bundle_of
from lshape_hf.scoring.summary import score_items

FIRST, SECOND, SUBJUNCTIVE = map(parse_cell, ("1SG.IND", "2SG.IND", "1SG.SBJV"))
FORMS = """form_id,lexeme,cell,phon_form,orth_form
f1,v1,prs.1.sg,p o n g o,pongo
f2,v1,prs.2.sg,p o n e s,pones
f3,v1,sub.1.sg,p o n g a,ponga
f4,v2,prs.1.sg,e tʃ o,echo
f5,v2,prs.2.sg,e tʃ a s,echas
f6,v2,prs.2.sg,e tʃ a,echá
f7,v2,sub.1.sg,e tʃ e,eche
f8,v3,prs.1.sg,#DEF#,#DEF#
f9,v3,prs.2.sg,#MISSING#,sueles
f10,v3,sub.1.sg,s w e l a,suela
"""
CELLS = "cell_id,unimorph\nprs.1.sg,V;IND;PRS;1;SG\nprs.2.sg,V;IND;PRS;2;SG\nsub.1.sg,V;SBJV;PRS;1;SG\n"
LEXEMES = "lexeme_id,label\nv1,poner\nv2,echar\nv3,soler\n"


@pytest.fixture
def package(tmp_path):
    def make(paths=None, **tables):
        folder = tmp_path / "package"
        folder.mkdir(exist_ok=True)
        tables = {"forms": FORMS, "cells": CELLS, "lexemes": LEXEMES} | tables
        tables = {name.replace("_", "-"): text for name, text in tables.items() if text}
        for name, text in tables.items():
            (folder / f"toy_{name}.csv").write_text(text, encoding="utf-8")
        paths = {name: f"toy_{name}.csv" for name in tables} | (paths or {})
        resources = [{"name": name, "path": path} for name, path in paths.items()]
        (folder / "toy.package.json").write_text(json.dumps({"basepath": "C:\\elsewhere", "resources": resources}))
        return folder

    return make


def test_a_package_is_read_by_its_folder_its_json_or_its_file_names(package):
    folder = package()
    lexicon = load_lexicon(folder)
    assert lexicon.paradigms == {
        "echar": {FIRST: ("et͡ʃo",), SECOND: ("et͡ʃas", "et͡ʃa"), SUBJUNCTIVE: ("et͡ʃe",)},
        "poner": {FIRST: ("pongo",), SECOND: ("pones",), SUBJUNCTIVE: ("ponga",)},
        "soler": {SUBJUNCTIVE: ("swela",)},
    }
    assert load_lexicon(folder / "toy.package.json").paradigms == lexicon.paradigms
    (folder / "toy.package.json").unlink()
    assert load_lexicon(folder).paradigms == lexicon.paradigms


def test_the_spelling_can_be_chosen_in_a_package_and_in_its_forms_table(package):
    folder = package()
    assert load_lexicon(folder, forms="spelled").paradigms["soler"] == {SECOND: ("sueles",), SUBJUNCTIVE: ("suela",)}
    assert [*load_lexicon(folder / "toy_forms.csv", forms="spelled").paradigms["v3"].values()] == [
        ("sueles",),
        ("suela",),
    ]
    with pytest.raises(InputError, match="has no phonetic forms"):
        load_lexicon(package(forms="lexeme,cell,orth_form\nv1,prs.1.sg,pongo\n"), forms="phonetic")


def test_a_table_may_come_in_parts(package):
    header, *rows = FORMS.splitlines(keepends=True)
    whole = load_lexicon(package()).paradigms
    parts = {"one": header + "".join(rows[:4]), "two": header + "".join(rows[4:])}
    assert load_lexicon(package({"forms": ["toy_one.csv", "toy_two.csv"]}, **parts)).paradigms == whole


def test_homonyms_stay_apart(package):
    lexicon = load_lexicon(package(lexemes=LEXEMES.replace("echar", "poner")))
    assert [*lexicon.paradigms] == ["poner (v1)", "poner (v2)", "soler"]


def test_cells_are_composed_of_their_values_where_no_tag_is_given(package):
    values = (
        "value_id,label,feature,unimorph\nn,neuter,gender,\nprt,preterite,tense,PST\n1,first,person,\n3,third,person,\n"
    )
    forms = "lexeme,cell,orth_form,POS\na,prt.n,x,verb\na,1.3,y,verb\na,3.1,z,verb\n"
    paradigm = load_lexicon(package(forms=forms, cells="", features_values=values)).paradigms["a"]
    assert paradigm == {"V;PST;NEUT": ("x",), "V;ARG2(3);1": ("y",), "V;ARG2(1);3": ("z",)}


def test_cells_that_one_tag_would_merge_stay_apart(package):
    lexicon = load_lexicon(package(cells=CELLS.replace("SBJV", "IND")))
    assert len(lexicon.cells) == len(lexicon.paradigms["poner"]) == 3


def test_lexemes_of_several_parts_of_speech_ask_for_a_choice(package):
    folder = package(
        forms=FORMS + "f11,n1,pl,m e s a s,mesas\n", lexemes="lexeme_id,POS\nv1,verb\nv2,mainVerb\nn1,commonNoun\n"
    )
    with pytest.raises(InputError, match=r"\(2 V, 1 N\); choose one, as with --cells V$"):
        load_lexicon(folder)
    assert load_lexicon(folder, cells="N").paradigms == {"n1": {"N;PL": ("mesas",)}}


@pytest.mark.parametrize("way", ["relative", "absolute", "link", "address"])
def test_a_table_outside_the_package_is_refused(package, tmp_path, way):
    (outside := tmp_path / "outside.csv").write_text(FORMS, encoding="utf-8")
    path = {"relative": "../outside.csv", "absolute": str(outside), "link": "link.csv", "address": outside.as_uri()}[
        way
    ]
    folder = package({"forms": path})
    (folder / "link.csv").symlink_to(outside)
    with pytest.raises(InputError, match="outside the package"):
        load_lexicon(folder)


@pytest.mark.parametrize(
    ("text", "cause"),
    [("{", "is damaged"), ("[]", "no Paralex package"), ('{"resources": [{"name": "forms", "path": 3}]}', "malformed")],
)
def test_a_faulty_descriptor_is_named(package, text, cause):
    folder = package()
    (folder / "toy.package.json").write_text(text)
    with pytest.raises(InputError, match=f"toy.package.json: .*{cause}"):
        load_lexicon(folder)


@pytest.mark.parametrize(
    ("tables", "echar"),
    [
        ({"frequencies": "freq_id,form,value\n1,f4,6\n2,f5,1\n3,f6,3\n"}, {FIRST: 6, SECOND: 4}),
        (
            {"frequencies": "lexeme,cell,frequency,source\nv2,prs.2.sg,9,a\nv2,prs.2.sg,5,b\nv1,prs.2.sg,1,b\n"},
            {SECOND: 5},
        ),
        ({"lexemes": "lexeme_id,label,frequency\nv2,echar,30\n"}, {FIRST: 10, SECOND: 10, SUBJUNCTIVE: 10}),
        (
            {"frequencies": "lexeme,cell,frequency\nv2,,30\n,prs.1.sg,400\n,prs.2.sg,200\n,sub.1.sg,0\n"},
            {FIRST: 20, SECOND: 10, SUBJUNCTIVE: 0},
        ),
    ],
)
def test_frequencies_of_any_level_give_each_cell_its_tokens(package, tables, echar):
    assert load_lexicon(package(**tables)).frequencies["echar"] == echar


def test_the_commonest_form_is_learned_and_accuracy_counts_tokens(package):
    lexicon = load_lexicon(package(frequencies="form,frequency\nf4,6\nf5,1\nf6,3\nf1,10\n"))
    assert lexicon.paradigms["echar"][SECOND] == ("et͡ʃa", "et͡ʃas")
    items = [item for lemma in ("echar", "poner") for item in verb_items(lexicon, lemma, 1)]
    answered = [item._replace(prediction=item.targets[0] if item.target_cell == FIRST else "x") for item in items]
    assert score_items(answered)["token_accuracy"] == pytest.approx(16 / 20)


def test_training_can_draw_forms_as_often_as_they_occur(package):
    def weights(lexicon):
        items = [item for lemma in ("echar", "poner") for item in verb_items(lexicon, lemma, 1)]
        drawn = item_weights(items, Recipe(token_frequencies=True), Exposure.of(items))
        return {item.targets[0]: share for item, share in zip(items, drawn, strict=True) if share}

    assert weights(load_lexicon(package(frequencies="form,frequency\nf4,6\nf3,2\n"))) == {"et͡ʃo": 0.75, "ponga": 0.25}
    with pytest.raises(InputError, match="needs data with frequencies"):
        weights(load_lexicon(package()))


def test_a_frequency_that_is_no_number_is_refused_with_its_line(package):
    with pytest.raises(InputError, match=r"toy_frequencies.csv:2: the frequency 'many'"):
        load_lexicon(package(frequencies="form,frequency\nf4,many\n"))


def test_sounds_have_the_features_of_their_ipa_and_of_the_table(package):
    sounds = "sound_id,IPA,syllabic,fortis\nkw,kʷ,-,-\nR,,-,+\nn,n,+,-\np,p,-,-\n"
    spec = DataSpec(lexicon=str(package(sounds=sounds)))
    found = {symbol: bundle_of(symbol, lexicon_sounds(spec)) for symbol in lexicon_sounds(spec)}
    assert found == {"k͡w": bundle_of("kʷ", {}), "R": {"fortis"}, "n": bundle_of("n", {}) | {"syl"}}
    assert lexicon_sounds(spec.model_copy(update={"forms": "spelled"})) == {}


def test_a_learner_that_compares_sounds_has_the_packages_features(package, tmp_path):
    ends = {"prs.1.sg": "o", "prs.2.sg": "e s", "sub.1.sg": "a"}
    rows = [f"{c}{v},{cell},{c} {v} R {end}" for c in "ptk" for v in "aiu" for cell, end in ends.items()]
    folder = package(forms="\n".join(["lexeme,cell,phon_form", *rows]), sounds="sound_id,IPA\nR,d\n")
    lshape_hf.fit("gcm", lexicon=folder, condition="natural", verbs=9, out=tmp_path / "run")
    sounds = lshape_hf.load(tmp_path / "run").lexicon.sounds
    assert sounds.features("R") == sounds.features("d") != sounds.features("r")


@pytest.mark.parametrize("name", ["latin", "seri", "ranglong"])
def test_published_packages_are_read_whole(shared, name):
    folder = shared / "lexicons" / f"paralex_{name}"
    with next(folder.glob("*forms.csv")).open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["lexeme"].strip() and row["orth_form"] != "#DEF#"]
    entries = {(row["lexeme"].strip(), row["cell"], row["orth_form"].strip()) for row in rows}
    lexicon = load_lexicon(folder, forms="spelled")
    read = [form for paradigm in lexicon.paradigms.values() for forms in paradigm.values() for form in forms]
    assert Counter(read) == Counter(form for _, _, form in entries)
    assert len(lexicon.cells) == len({cell for _, cell, _ in entries})


@pytest.mark.parametrize(("name", "verbs", "more"), [("latin", 274, " --verbs 274"), ("seri", 332, "")])
def test_a_package_without_the_pattern_trains_with_the_options_that_it_names(shared, name, verbs, more):
    lexicon = str(shared / "lexicons" / f"paralex_{name}")
    with pytest.raises(InputError, match=f"add --condition natural{more}$"):
        training_parts(DataSpec(lexicon=lexicon))
    parts = training_parts(DataSpec(lexicon=lexicon, condition="natural", verbs=verbs))
    assert all(parts) and {item.shape for item in parts.test} == {""}
