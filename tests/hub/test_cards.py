import json
import shutil
from pathlib import Path

import pytest
import yaml
from huggingface_hub import ModelCard
from markdown_it import MarkdownIt

import lshape_hf
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.runs.grid import Study

ROOT = Path(__file__).parents[2]
READY = [system.name for system in Study.read(ROOT / "training/model_cards.yaml").variants]


def check_stored_predictions(folder):
    items = read_items(folder / "examples.tsv")
    answers = [best for (best,) in lshape_hf.load(folder).predict(items)]
    assert len(items) >= 10
    assert [answer.form for answer in answers] == [item.prediction for item in items]
    stored = [float(item.extra["log_probability"]) for item in items]
    assert [answer.log_probability for answer in answers] == pytest.approx(stored, abs=1e-3)


@pytest.mark.parametrize("variant", READY)
def test_a_ready_model_gives_its_stored_predictions(variant, run_card, monkeypatch):
    monkeypatch.chdir(ROOT)
    folder = Path("model_cards", variant)
    check_stored_predictions(folder)
    assert sum(path.stat().st_size for path in folder.iterdir()) <= 2_000_000
    card = ModelCard.load(folder / "README.md")
    made = card.data["lshape"]
    assert (made["variant"], made["preset"]) == (variant, "quick")
    assert made["data"].items() >= {"lexicon": "spanish", "condition": "10L_90NL", "run": "1_1"}.items()
    assert run_card(card.text) == 8


def test_a_studys_models_are_written_with_cards(lshape, demo_model, tmp_path, monkeypatch, run_card):
    monkeypatch.chdir(tmp_path)
    run = shutil.copytree(demo_model, tmp_path / "study/runs/copy/50L_50NL_1_1")
    (tmp_path / "study/study.json").write_text("{}")
    assert lshape("cards", "study", "--out", tmp_path / "ready").out == f"{tmp_path / 'ready/copy'}\n"
    check_stored_predictions(folder := tmp_path / "ready/copy")
    card, metrics = ModelCard.load(folder / "README.md"), json.loads((run / "metrics.json").read_text())
    reported = {result.metric_type: result.metric_value for result in card.data.eval_results}
    assert len(reported) == 7
    assert reported == {name: round(metrics[name], 4) for name in reported}
    for fact in "GPL-2.0-or-later", "| steps | 400 |", "(paradigm.png)", "(wug.png)", "## Limits", "Nevins":
        assert fact in card.text
    assert str(tmp_path) not in str(card)
    assert run_card(card.text) == 8

    assert "already exists" in lshape("cards", "study", "--out", "ready").err
    assert "is not replaced" in lshape("cards", run, "--out", run, "--overwrite").err
    # The written folder has no run.json; its card keeps the recipe.
    (folder / "notes.txt").write_text("mine")
    assert lshape("cards", folder, "--out", folder, "--overwrite").status == 0
    assert (folder / "notes.txt").read_text() == "mine"
    assert ModelCard.load(folder / "README.md").data.to_dict() == card.data.to_dict()


def test_a_card_for_the_users_own_items_shows_none_of_them(lshape, tmp_path, monkeypatch, run_card):
    monkeypatch.chdir(tmp_path)
    verbs = [f"zq{first}{second}" for first in "aeiou" for second in "klmn"]
    tags = {"V;PST": "t", "V;<B>`'X": "s"}
    Path("mine").write_text("".join(f"{v}\t{v}{end}\t{tag}\n" for v in verbs for tag, end in tags.items()))
    assert lshape("train", "--variant", "ldl", "--train", "mine", "--out", "run").status == 0
    record = json.loads(Path("run/run.json").read_text())
    record |= {"variant": "odd", "recipe": {"<img src=x> [a](b) *c*": 1, "table": "../mine.tsv"}}
    record["data"]["pattern"] = "1SG.IND+3PL.IND"
    Path("run/run.json").write_text(json.dumps(record))
    assert lshape("cards", "run", "--out", "it's").status == 0
    card = ModelCard.load("it's/README.md")
    assert "not scored on test items" in card.text
    assert "| pattern | 1SG.IND+3PL.IND |" in card.text
    assert not [word for word in ("zq", "mine", "spanish", "10L") if word in str(card)]
    assert "<td>&lt;img src=x&gt; [a](b) *c*</td>" in MarkdownIt("js-default", {"html": True}).render(card.text)
    assert run_card(card.text) == 3

    Path("run/metrics.json").write_text('{"accuracy": 0.25}')
    assert lshape("cards", "run", "--out", "it's", "--overwrite").status == 0
    assert "| Accuracy (%) | 25.0 |" in ModelCard.load("it's/README.md").text


def test_cards_do_not_replace_a_users_folder_of_examples(lshape, tmp_path):
    (tmp_path / "examples.tsv").write_text("mine")
    assert "is not replaced" in lshape("cards", ROOT / "model_cards/copy", "--out", tmp_path, "--overwrite").err
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_the_citation_file_has_this_version():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == lshape_hf.__version__
