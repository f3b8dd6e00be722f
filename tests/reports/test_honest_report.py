import json
import shutil
import tarfile
from pathlib import Path

import pandas as pd
import pytest

from lshape_hf.errors import InputError
from lshape_hf.models.transformer.sampling import drawn_shapes
from lshape_hf.paradigms.data import DataSpec, load_parts, training_parts
from lshape_hf.reports.analysis import analyse
from lshape_hf.reports.folders import find_runs
from lshape_hf.reports.page import render_page
from lshape_hf.reports.results import load_run
from lshape_hf.runs.basis import data_basis

HEADER = "lemma\tsource1\ttag1\ttarget_tag\ttarget\tprediction\n"
ROWS = [
    f"{stem}er\t{stem}o\t1SG.IND\t{cell}\t{stem}{ending}\t{stem}{given}\n"
    for stem in ("com", "beb", "tem")
    for cell, ending, given in [("2SG.IND", "es", "es"), ("3SG.IND", "e", "o")]
]


@pytest.fixture
def study(tmp_path):
    """Written by 0.2.0."""
    with tarfile.open(Path(__file__).parents[1] / "stored/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, [member for member in archive if member.name.startswith("study/")])
    return tmp_path / "study"


@pytest.fixture
def run(study):
    return study / "runs/analogy/50L_50NL_1_1"


def report(folder):
    contents = find_runs(folder)
    results = [load_run(files) for files in contents.runs]
    analysis = analyse(results)
    return analysis.tables, render_page(contents, results, analysis, [], {}, folder)


def systems(folder):
    return sorted(files.system for files in find_runs(folder).runs)


@pytest.mark.parametrize(
    "rows", [ROWS[::2], [row.replace("o\t1SG.IND", "en\t3PL.IND") for row in ROWS]], ids=["fewer", "other sources"]
)
def test_systems_are_not_compared_over_unequal_items(tmp_path, rows):
    (tmp_path / "whole_all_1.tsv").write_text(HEADER + "".join(ROWS))
    (tmp_path / "reordered_all_1.tsv").write_text(HEADER + "".join(ROWS[::-1]))
    (tmp_path / "cut_all_1.tsv").write_text(HEADER + "".join(rows))
    tables, page = report(tmp_path)
    assert {*tables["differences"][["first", "second", "mean"]].itertuples(index=False)} == {("reordered", "whole", 0)}
    assert "cut and whole in all, run 1" in page


@pytest.mark.parametrize("name", ["predictions.tsv", "wug.tsv"])
def test_a_file_cut_short_is_refused(run, name):
    (run / name).write_text("".join((run / name).read_text().splitlines(keepends=True)[:-2]))
    with pytest.raises(InputError, match=f"{name}.*cut short"):
        report(run)


def test_edited_predictions_are_pointed_out(run):
    assert "its metrics.json has" not in report(run)[1]
    table = pd.read_csv(run / "predictions.tsv", sep="\t")
    table.assign(prediction="x").to_csv(run / "predictions.tsv", sep="\t", index=False)
    assert "score 0.00%, but its metrics.json has" in report(run)[1]


def test_every_kind_of_run_in_a_folder_counts(study, run, tmp_path):
    shutil.copytree(run, mixed := tmp_path / "mix/first")
    shutil.copy(run / "predictions.tsv", tmp_path / "mix/lstm_all_1.tsv")
    assert systems(mixed.parent) == ["analogy", "lstm"]
    shutil.copytree(run, tmp_path / "mix/second")
    assert systems(mixed.parent) == ["first", "lstm", "second"]
    shutil.copy(run / "predictions.tsv", mixed / "lstm.tsv")
    (mixed / "notes.tsv").write_text("what\twhen\nrun\ttoday\n")
    assert (systems(mixed), find_runs(mixed).left_out) == (["analogy", "lstm"], ["notes.tsv"])
    shutil.copy(run / "predictions.tsv", study / "lstm_50L_50NL_1_1.tsv")
    assert systems(study) == ["analogy", "copy", "ldl", "lstm"]


def test_a_model_that_follows_the_order_is_not_ranked(study, run):
    assert "order_agreement" not in (run / "wug.json").read_text()
    tables, _ = report(study)
    assert tables["runs"].set_index("system").loc["analogy", ["wug_order_agreement"]].item() == 1
    assert tables["runs"].set_index("system")["wug_distance_l_stem_rate"].notna()["analogy"]
    responses = pd.read_csv(run / "wug.tsv", sep="\t")
    responses.assign(prediction=responses["source1"]).to_csv(run / "wug.tsv", sep="\t", index=False)
    tables, page = report(study)
    found = tables["runs"].set_index("system").reindex(columns=["wug_order_agreement", "wug_distance_l_stem_rate"])
    assert found.loc["analogy"].fillna(-1).tolist() == [0, -1]
    assert tables["differences"].query("measure == 'wug_l_stem_rate' and 'analogy' in first").empty
    assert "not ranked" in page


def test_the_page_says_what_a_run_recorded(run, toy_data):
    assert "Audit of the data: not recorded" in report(run)[1]
    parts = training_parts(toy_data)
    following = sum(item.shape == "L" for item in parts.train)
    weights = [0.4 / following if item.shape == "L" else 0.6 / (len(parts.train) - following) for item in parts.train]
    record = json.loads((run / "run.json").read_text()) | data_basis(toy_data, parts, parts)
    record |= {"drawn_shapes": drawn_shapes(parts.train, weights), "data": {"lexicon": "/home/ana/verbs.tsv"}}
    (run / "run.json").write_text(json.dumps(record))
    tables, page = report(run)
    facts = tables["methods"].set_index("fact")["value"]
    assert (facts["Training verbs"], facts["Data"]) == ("7 (2 L)", "lexicon: verbs.tsv")
    assert "Training draws L verbs 40% of the time" in page
    assert "A test set has only 1 " in page


def test_the_record_counts_leaks_as_given(tmp_path):
    for name, rows in {"train": ROWS[:4], "dev": ROWS[4:], "test": ROWS[:2]}.items():
        (tmp_path / f"{name}.tsv").write_text(HEADER + "".join(rows))
    spec = DataSpec(**{name: str(tmp_path / f"{name}.tsv") for name in ("train", "dev", "test")}, on_leak="drop")
    basis = data_basis(spec, training_parts(spec), load_parts(spec))
    assert (basis["audit"]["leaks"], basis["parts"]["train"]["verbs"]) == (1, 1)


def test_runs_of_two_releases_in_one_system_are_pointed_out(study, run):
    assert "whose learners may differ" not in report(study)[1]
    later = shutil.copytree(run, run.with_name("50L_50NL_2_1")) / "run.json"
    later.write_text(later.read_text().replace('"lshape-hf": "0.2.0"', '"lshape-hf": "0.3.0"'))
    assert "made with lshape-hf 0.2.0 and 0.3.0, whose learners may differ" in report(study)[1]


def test_the_page_says_where_its_stems_come_from(run, tmp_path):
    assert "the longest ending" in report(run)[1]
    cells = {"V;NFIN": "en", "V;IND;PRS;2;SG": "st", "V;IND;PRS;3;SG": "t", "V;IND;PST;1;SG": "te"}
    rows = [
        f"{stem}en\t{stem}{cells[source]}\t{source}\t{cell}\t{stem}{ending}\t{stem}{ending}\n"
        for stem in ("mach", "sag", "lob", "kauf", "hol", "spiel")
        for source in cells
        for cell, ending in cells.items()
        if cell != source
    ]
    (folder := tmp_path / "german").mkdir()
    (folder / "mine.tsv").write_text(HEADER + "".join(rows), encoding="utf-8")
    assert "found by aligning" in report(folder)[1]
