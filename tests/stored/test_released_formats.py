"""What a released version stored opens whole. `format-1.tar.xz` was written by 0.2.0, with its paths made relative."""

import json
import tarfile
from pathlib import Path

import datasets
import pandas as pd
import pytest

import lshape_hf
from lshape_hf.paradigms.item_files import read_items

RUNS = [*(f"study/runs/{variant}/50L_50NL_1_1" for variant in ("copy", "analogy", "ldl")), "modular", "tie-bar"]


@pytest.fixture
def stored(tmp_path, monkeypatch):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("run", RUNS)
def test_a_model_gives_its_stored_answers(run, stored):
    items = read_items(stored / run / "predictions.tsv")
    answers = lshape_hf.load(stored / run).predict(items)
    assert [ranked[0].form for ranked in answers] == [item.prediction for item in items]


def test_a_study_counts_as_finished_and_reports_its_stored_scores(stored, lshape):
    before = pd.read_csv("study/report/runs.csv", index_col="system")
    outcome = lshape("study", "study.yaml", "--out", "study")
    assert outcome.status == 0 and "3 of 3 runs are finished" in outcome.err
    after = pd.read_csv("study/report/runs.csv", index_col="system")
    for measure in "accuracy", "l_accuracy", "contrast":
        assert after[measure].to_dict() == before[measure].to_dict()
    assert after["accuracy"]["copy"] == round(json.loads(Path(RUNS[0], "metrics.json").read_text())["accuracy"], 6)


def test_a_dataset_loads_and_can_be_pushed(stored, lshape):
    dataset = datasets.load_dataset("dataset", "50L_50NL", cache_dir=str(stored / "cache"))
    assert dataset.num_rows == {"train": 3 * 165, "validation": 165, "test": 660}
    assert lshape("push", "dataset", "ana/stored", "--dry-run").status == 0
