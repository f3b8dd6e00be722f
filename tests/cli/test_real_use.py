"""Data and slips that users really bring."""

import json
import shutil
from itertools import product

import pandas as pd
import pytest
import torch

from lshape_hf.paradigms.data import DataSpec, training_parts
from lshape_hf.paradigms.item_files import read_items, write_items
from lshape_hf.paradigms.lexicons import load_lexicon
from lshape_hf.paradigms.patterns import PATTERNS
from lshape_hf.reports.lexicon_page import _heat_map
from lshape_hf.runs import estimate
from lshape_hf.runs.grid import Study


def write(folder, name, text):
    (folder / name).write_text(text, encoding="utf-8")
    return folder / name


def test_clitics_are_no_alternation(tmp_path):
    rows = "abonarse,me abono,te abonas,nos abonamos\nsentarse,me siento,te sientas,nos sentamos\n"
    file = write(tmp_path, "verbs.csv", "lemma,1SG.IND,2SG.IND,1PL.IND\n" + rows)
    assert load_lexicon(str(file), PATTERNS["N"]).shapes == {"abonarse": "NN", "sentarse": "N"}


@pytest.mark.parametrize("cells", [["1SG.IND", "2SG.IND", "1SG.SBJV"], ["nom.sg", "nom.pl", "gen.sg"]])
def test_a_note_with_a_dot_in_its_name_is_no_cell(tmp_path, cells):
    file = write(tmp_path, "verbs.csv", f"lemma,conj.class,{','.join(cells)},log.freq\ncomer,er,como,comes,coma,3\n")
    assert sorted(load_lexicon(str(file)).paradigms["comer"].values()) == [("coma",), ("comes",), ("como",)]


def test_a_study_takes_variants_as_a_preset_file_has_them(tmp_path):
    file = write(tmp_path, "study.yaml", "variants:\n  copy: {steps: 10}\n  vanilla:\nruns: [1_1]\n")
    assert [job.run.recipe().steps for job in Study.read(file).jobs()[:2]] == [10, 1600]


def test_a_mistyped_tag_among_predictions_is_named(lshape, demo_model, tmp_path):
    items = read_items(demo_model / "predictions.tsv")
    items[7] = items[7]._replace(target_cell="V;IND;PRS;SNG;1")
    write_items(tmp_path / "typo.tsv", items)
    outcome = lshape("score", tmp_path / "typo.tsv")
    assert outcome.status == 2
    assert "typo.tsv:9: the tag V;IND;PRS;SNG;1 is unknown" in outcome.err


def test_only_first_answers_are_scored(lshape, tmp_path):
    file = write(tmp_path, "n.csv", "target,prediction,rank,log_probability\nab,ab,1,-0.1\nab,ac,2,-3\n")
    assert json.loads(lshape("score", file, "--json").out)["accuracy"] == 1


def test_a_pattern_that_is_asked_for_relabels_the_verbs(lshape, demo_model, tmp_path):
    items = read_items(demo_model / "predictions.tsv")
    write_items(tmp_path / "n.tsv", [item._replace(shape="NN", extra={"pattern": "N"}) for item in items])
    ours, expected = (
        json.loads(lshape("score", file, "--pattern", "L", "--json").out)
        for file in (tmp_path / "n.tsv", demo_model / "predictions.tsv")
    )
    assert ours["l_accuracy"] == expected["l_accuracy"]


def test_copied_symbols_get_a_notice(lshape, demo_model):
    assert "never saw 'θ'" in lshape("inflect", demo_model, "1SG.IND=θˈono", "2SG.IND=θˈones").err


@pytest.mark.parametrize("top", ["", "Nouns, 2017\n", "Noun,Word,Analysis\n", "lemma,inflected form,tags\n"])
def test_triples_with_titles_slashes_and_gaps(tmp_path, top):
    file = write(tmp_path, "n.csv", top + "km/h,km/hs,N;PL\nnews,--,N;PL\nfish,fish/fishes,N;PL\ncat,cats,N;PL\n")
    targets = [item.targets for item in read_items(file, needs=("sources", "target"))]
    assert targets == [("km/hs",), ("fish", "fishes"), ("cats",)]


@pytest.mark.parametrize(
    ("letters", "lemma", "form"), [("ktbsm", "{}a{}a{}a", "ya{}{}u{}u"), ("كتبسم", "{}َ{}َ{}َ", "يَ{}ْ{}ُ{}ُ")]
)
def test_root_and_pattern_data_is_not_taken_for_misaligned(tmp_path, letters, lemma, form):
    rows = [f"{lemma.format(*root)}\t{form.format(*root)}\tV;IPFV\n" for root in product(letters, repeat=3)]
    parts = training_parts(DataSpec(train=str(write(tmp_path, "train", "".join(rows)))))
    assert len(parts.train) + len(parts.dev) == 125


def test_a_refused_run_neither_blocks_its_folder_nor_clears_it(lshape, toy_lexicon, tmp_path):
    command = ["train", "--lexicon", toy_lexicon, "--condition", "30L_70NL", "--verbs", 10, "--out", tmp_path / "run"]
    preset = write(tmp_path, "bad.yaml", "feature_table: {SG: []}")
    refused = [*command, "--variant", "feature-geometric", "--preset", preset]
    assert lshape(*refused).status == 2
    assert lshape(*command, "--variant", "analogy").status == 0
    assert lshape(*refused, "--overwrite").status == 2
    assert (tmp_path / "run/analogy.json").is_file()


def test_an_export_keeps_the_users_files(lshape, toy_lexicon, tmp_path):
    command = ["data", "export", "--lexicon", toy_lexicon, "--condition", "30L_70NL", "--verbs", 10, "--out", tmp_path]
    assert lshape(*command).status == 0
    write(tmp_path, "notes.txt", "mine")
    assert lshape(*command, "--overwrite").status == 0
    assert (tmp_path / "notes.txt").read_text() == "mine"


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("config.json", "[]"),
        ("config.json", '{"hidden_size": "wide"}'),
        ("generation_config.json", "{}"),
        ("lshape.json", '{"format": 1, "kind": "transformer", "exposure": {"cells": null}}'),
    ],
)
def test_a_damaged_checkpoint_gets_a_message(lshape, demo_model, tmp_path, name, text):
    write(shutil.copytree(demo_model, tmp_path / "model"), name, text)
    outcome = lshape("inflect", tmp_path / "model", "1SG.IND=pongo", "2SG.IND=pones")
    assert outcome.status == 2
    assert str(tmp_path / "model") in outcome.err


def test_an_impossible_output_path_gets_a_message(lshape, tmp_path):
    outcome = lshape("train", "--variant", "analogy", "--verbs", 10, "--out", write(tmp_path, "file", "") / "run")
    assert outcome.status == 2
    assert "Not a directory" in outcome.err


def english(folder):
    """Past tenses with a gap, and none of the L's cells."""
    rows = [f"{stem},{stem},{stem}s,{stem}ed" for stem in ("walk", "jump", "call", "kick", "lift", "pull", "melt")]
    return write(folder, "verbs.csv", "\n".join(["lemma,V;NFIN,V;PRS;3;SG,V;PST", *rows, "rain,rain,rains,"]))


def test_a_study_gives_a_notice_once_and_advises_in_its_own_keys(lshape, tmp_path):
    english(tmp_path)
    text = "variants: [analogy]\nlexicon: verbs.csv\nconditions: [natural]\n"
    outcome = lshape("study", write(tmp_path, "s.yaml", text), "--out", tmp_path / "out")
    assert outcome.status == 2
    assert outcome.err.endswith("add --verbs 7\nIn the study file, --verbs is the key 'verbs'.\n")
    outcome = lshape("study", write(tmp_path, "s.yaml", f"{text}verbs: 7"), "--out", tmp_path / "out", "--dry-run")
    assert (outcome.status, outcome.err.count("missing cells")) == (0, 1)


def test_describe_misses_only_a_pattern_that_was_asked_for(lshape, tmp_path):
    assert "has no cell" not in lshape("data", "describe", "--lexicon", english(tmp_path)).err
    assert "has no cell" in lshape("data", "describe", "--lexicon", english(tmp_path), "--pattern", "U").err


def test_describe_says_in_words_that_no_verb_has_the_pattern(lshape, toy_lexicon):
    assert "(none with the pattern U)" in lshape("data", "describe", "--lexicon", toy_lexicon, "--pattern", "U").out


def test_long_tags_stay_whole_on_the_map_of_entropies():
    cells = ["V.PTCP;NEUT;NFIN;NOM;PASS;PFV;PL", "V.PTCP;NEUT;NFIN;NOM;PASS;PFV;SG"]
    assert [label.get_text() for label in _heat_map(pd.DataFrame(0.0, cells, cells)).axes[0].get_yticklabels()] == cells


def test_an_estimate_uses_no_more_threads_than_a_run(tmp_path, monkeypatch):
    threads = torch.get_num_threads()
    monkeypatch.setattr(estimate, "local_capacity", lambda: (threads + 3, []))
    monkeypatch.setattr(estimate, "_seconds", lambda job: torch.get_num_threads())
    jobs = Study.read(write(tmp_path, "study.yaml", "variants: [analogy]\n")).jobs()
    assert estimate.estimate(jobs[:1], 1)[0] == [threads]


def test_ratings_of_lemmas_are_told_to_give_two_forms(lshape, toy_lexicon, tmp_path):
    file = write(tmp_path, "r.csv", "lemma,cell,candidate,rating\nbun,2SG.IND,bunes,5\nbun,2SG.IND,bunas,2\n")
    train = ["train", "--variant", "analogy", "--lexicon", toy_lexicon, "--verbs", 10, "--out", tmp_path / "model"]
    assert "source2 and tag2" in lshape(*train, "--experiment", file).err
    assert lshape(*train).status == 0
    assert "source2 and tag2" in lshape("wug", tmp_path / "model", "--experiment", file).err.splitlines()[-1]
