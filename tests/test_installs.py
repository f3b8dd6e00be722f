"""Installations outside the checkout. These take minutes, so only `make test-installs` runs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from lshape_hf.models.transformer.coder import line_of, spaced
from lshape_hf.paradigms.item_files import read_items

pytestmark = pytest.mark.installs
ROOT = Path(__file__).parents[1]
UV = [sys.executable, "-m", "uv", "--quiet"]
STACKS = {"newest": (sys.executable, "transformers"), "oldest": ("3.10", "transformers==5.17.0")}
"""Where the code that a checkpoint carries must run."""

GENERATE = """
import importlib.util, json, sys
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

assert importlib.util.find_spec("lshape_hf") is None
answers = []
for repo, subfolder, lines in json.load(sys.stdin):
    model = AutoModelForSeq2SeqLM.from_pretrained(repo, subfolder=subfolder, trust_remote_code=True)
    tokenizer = AutoTokenizer.from_pretrained(repo, subfolder=subfolder, trust_remote_code=True)
    output = model.generate(**tokenizer(lines, padding=True, return_tensors="pt"))
    answers.append(tokenizer.batch_decode(output, skip_special_tokens=True))
print(json.dumps(answers))
"""


def call(*command, cwd, stdin=None, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run([*map(str, command)], cwd=cwd, env=environment, input=stdin, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:] + done.stderr[-3000:]
    return done.stdout


def new_environment(folder, *requirements, python=sys.executable):
    """With no compiler. uv links each package from its cache, so torch is not copied."""
    call(*UV, "venv", "--python", python, folder, cwd=folder.parent)
    call(*UV, "pip", "install", "--python", folder, *requirements, cwd=folder.parent, CC="false", CXX="false")
    return folder / "bin"


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installation_trains_scores_and_reports(source, tiny, tmp_path):
    wanted = f"git+{ROOT.as_uri()}"
    if source == "wheel":
        call(sys.executable, "-m", "pip", "wheel", "--no-deps", wanted, cwd=tmp_path)
        wanted = next(tmp_path.glob("*.whl")).as_uri()
    scripts = new_environment(tmp_path / "venv", f"lshape-hf[modular] @ {wanted}")

    def lshape(*arguments):
        return call(scripts / "lshape", *arguments, cwd=tmp_path, HF_HOME=str(tmp_path / "home"))

    origin = call(scripts / "python", "-c", "import lshape_hf; print(lshape_hf.__file__)", cwd=tmp_path)
    assert origin.startswith(str(tmp_path / "venv"))
    installed = Path(origin.strip()).parents[1]
    committed = call("git", "ls-tree", "-r", "--name-only", "HEAD", "lshape_hf", cwd=ROOT).splitlines()
    assert committed and [name for name in committed if not (installed / name).is_file()] == []
    recipe = [f"--set={name}={value}" for name, value in (tiny | {"beams": 1}).items()]
    pushed = ["--push-to-hub", f"ana/{source}"]
    trained = json.loads(lshape("train", "--out", "run", "--verbs", 10, *recipe, *pushed, "--json"))
    assert json.loads(lshape("score", "run/predictions.tsv", "--json")).items() <= trained.items()
    lshape("report", "run")
    assert "Wug test" in (tmp_path / "run/report/index.html").read_text()
    learned = lshape("modular", "train", "--size", "minimal", "--out", "english", "--json")
    assert json.loads(learned)["accuracy"] > 0.8


def test_pushed_variants_generate_our_predictions_without_this_package(lshape, hub, tiny, tmp_path, monkeypatch):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")  # More threads only slow so small a network.
    study = yaml.load((ROOT / "training/model_cards.yaml").read_text(), yaml.BaseLoader)
    recipe = tiny | {"steps": 150, "evaluations": 1, "learning_rate": 0.02}
    (tmp_path / "study.yaml").write_text(yaml.safe_dump(study | {"verbs": 10, "recipe": recipe}))
    assert lshape("study", tmp_path / "study.yaml", "--out", tmp_path / "study", "--no-report", "--jobs", 1).status == 0
    assert lshape("cards", tmp_path / "study", "--out", tmp_path / "model_cards").status == 0
    assert lshape("push", tmp_path / "study", "ana/study").status == 0
    asked, expected = [], []
    for variant in study["variants"]:
        assert lshape("push", tmp_path / "model_cards" / variant, f"ana/{variant}").status == 0
        run = f"{variant}/10L_90NL_1_1"
        predicted = read_items(tmp_path / "study/runs" / run / "predictions.tsv")
        items = [item for item in predicted if item.prediction][::22]  # An unreadable item has none.
        assert len(items) >= 20
        asked += [(*place, [*map(line_of, items)]) for place in ((f"ana/{variant}", ""), ("ana/study", run))]
        expected += [[spaced(item.prediction) for item in items]] * 2
    for name, (python, transformers) in STACKS.items():
        scripts = new_environment(tmp_path / name, "torch", "numpy", transformers, python=python)
        answers = call(scripts / "python", "-c", GENERATE, cwd=tmp_path, stdin=json.dumps(asked))
        assert json.loads(answers) == expected, name
