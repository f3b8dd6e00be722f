import csv
import json
import shutil
import subprocess
import sys

import pytest

import lshape_hf

ITEMS = (
    "note\tsource1\ttag1\tsource2\ttag2\ttarget_tag\n"
    "long\tdesapaɾˈesko\t1SG.IND\tdesapaɾˈeses\t2SG.IND\t2SG.SBJV\n"
    "short\tkˈanto\t1SG.IND\tkˈantas\t2SG.IND\t3PL.IND\n"
)


def rows(text):
    return list(csv.DictReader(text.splitlines(), delimiter="\t"))


@pytest.fixture
def items(tmp_path):
    (path := tmp_path / "items.tsv").write_text(ITEMS, encoding="utf-8")
    return path


def test_predict_keeps_order_and_extra_columns(lshape, demo_model, items):
    predicted = rows(lshape("predict", demo_model, items).out)
    assert [(row["note"], row["prediction"][:2]) for row in predicted] == [("long", "de"), ("short", "kˈ")]
    ranked = rows(lshape("predict", demo_model, items, "--nbest", 2).out)
    assert [row["note"] + row["rank"] for row in ranked] == ["long1", "long2", "short1", "short2"]
    assert float(ranked[0]["log_probability"]) > float(ranked[1]["log_probability"])
    assert [row["prediction"] for row in ranked[::2]] == [row["prediction"] for row in predicted]


def test_predict_does_not_overwrite_unasked(lshape, demo_model, items):
    assert lshape("predict", demo_model, items, "--out", items).status == 2
    assert items.read_text(encoding="utf-8") == ITEMS


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("kˈanto", "gˈanto", "'g' (U+0067) of 'gˈanto'; it knows 'ɡ' (U+0261)"),
        ("kˈanto", "k'anto", "it knows 'ˈ' (U+02C8)"),
        ("3PL.IND", "V;PST;3;PL", "never saw the tag V;PST;3;PL"),
        ("kˈanto", "kˈa" + "ka" * 39, "has 81 segments"),
    ],
)
def test_unreadable_items_are_refused_with_their_line(lshape, demo_model, items, tmp_path, old, new, message):
    items.write_text(ITEMS.replace(old, new), encoding="utf-8")
    outcome = lshape("predict", demo_model, items)
    assert (outcome.status, outcome.out) == (2, "")
    assert "items.tsv:3" in outcome.err
    assert message in outcome.err
    assert lshape("predict", demo_model, items, "--out", tmp_path / "out.tsv").status == 2
    assert list(tmp_path.iterdir()) == [items]


def test_inflect_takes_spelling_or_ipa(lshape, demo_model):
    spelled = json.loads(lshape("inflect", demo_model, "1SG.IND=pongo", "2SG.IND=pones", "--json").out)
    assert len(spelled) == 12
    assert spelled["V;IND;PRS;1;SG"] == "pˈonɡo"
    assert lshape_hf.load(demo_model).inflect({"1SG.IND": "pˈonɡo", "v;2;sg;prs;ind": "pˈones"}) == spelled
    one = lshape("inflect", demo_model, "1SG.IND=pongo", "2SG.IND=pones", "--to", "2SG.SBJV")
    assert one.out == spelled["V;SBJV;PRS;2;SG"] + "\n"
    assert "takes 2 source forms, not 1" in lshape("inflect", demo_model, "1SG.IND=pongo").err


def test_score_agrees_with_the_runs_metrics(lshape, demo_model):
    scores = json.loads(lshape("score", demo_model / "predictions.tsv", "--json").out)
    assert scores.items() <= json.loads((demo_model / "metrics.json").read_text()).items()


@pytest.mark.parametrize("damage", ["cut", "lost"])
@pytest.mark.parametrize(
    "name",
    ["model.safetensors", "config.json", "generation_config.json", "tokenizer_config.json", "lshape.json"],
)
def test_a_damaged_checkpoint_is_named(lshape, demo_model, items, tmp_path, name, damage):
    file = shutil.copytree(demo_model, tmp_path / "model") / name
    file.write_bytes(file.read_bytes()[:50]) if damage == "cut" else file.unlink()
    outcome = lshape("predict", file.parent, items)
    assert (outcome.status, outcome.out) == (2, "")
    assert name in outcome.err


def test_loading_runs_no_code_from_the_folder(demo_model, tmp_path):
    folder = shutil.copytree(demo_model, tmp_path / "model")
    scripts = list(folder.glob("*.py"))
    for script in scripts:
        script.write_text("raise SystemExit('code from the checkpoint ran')")
    assert scripts
    assert lshape_hf.load(folder).inflect({"1SG.IND": "canto", "2SG.IND": "cantas"}, to="1SG.IND") == "kˈanto"


def test_the_version_is_printed(lshape):
    assert lshape("--version") == (0, f"lshape-hf {lshape_hf.__version__}\n", "")


def test_the_command_line_imports_nothing_heavy():
    code = "import sys, lshape_hf.cli; print({'torch', 'numpy', 'pandas', 'pydantic'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"
