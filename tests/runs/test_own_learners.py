"""Learners from outside the package: the files of docs/extending.md, by name and by entry point."""

import json
import os
import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

import lshape_hf
from lshape_hf.models import registry
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.prediction import stream_predictions, with_predictions
from lshape_hf.paradigms.data import DataSpec, training_parts
from lshape_hf.paradigms.item_files import read_items, write_items
from lshape_hf.runs.training import Run, train

PAGE = (Path(__file__).parents[2] / "docs/extending.md").read_text(encoding="utf-8")
FILES = dict(re.findall(r"^```\w+ ([\w.]+)\n(.*?)^```", PAGE, re.MULTILINE | re.DOTALL))
DATA = ("--task", "prefix", "--size", "minimal")


@pytest.fixture(autouse=True)
def _beside_the_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in FILES.items():
        Path(name).write_text(text, encoding="utf-8")


def test_an_installed_package_joins_a_study_by_its_entry_point(tmp_path):
    (site := tmp_path / "site/my_learners-1.0.dist-info").mkdir(parents=True)
    Path("fuller.py").rename(site.parent / "fuller.py")
    ((group, entries),) = tomllib.loads(FILES["pyproject.toml"])["project"]["entry-points"].items()
    lines = [f"[{group}]", *map(" = ".join, entries.items()), "broken = absent:Learner"]
    (site / "entry_points.txt").write_text("\n".join(lines))
    (site / "METADATA").write_text("Metadata-Version: 2.1\nName: my-learners\nVersion: 1.0\n")
    Path("s.yaml").write_text("variants: [last-letters, analogy]\ntask: assimilation\nruns: [0]\n")

    def lshape(*arguments):
        path = os.pathsep.join([str(site.parent), str(Path(lshape_hf.__file__).parents[1])])
        command = [sys.executable, "-m", "lshape_hf", *arguments]
        return subprocess.run(command, env=os.environ | {"PYTHONPATH": path}, capture_output=True, text=True)

    assert "last-letters" in lshape("study", "s.yaml", "--out", "s", "--no-report").stdout
    assert lshape("inflect", "s/runs/last-letters/assimilation_0", "LEMMA=palat", "--to", "V;PST").stdout == "palatta\n"
    listed = lshape("learners", "--json")
    assert json.loads(listed.stdout)["learners"][-1]["options"]["context"]["default"] == 1
    assert "broken cannot be imported" in listed.stderr


def test_a_checkpoint_never_makes_us_import_its_learner(lshape, monkeypatch):
    assert lshape("train", "--variant", "fuller.py:LastLetters", *DATA, "--out", "m").status == 0
    assert "fuller" not in Path("m/run.json").read_text() + Path("m/lshape.json").read_text()
    monkeypatch.setattr(registry, "_registered", {})
    Path("marks.py").write_text("open('ran', 'w')")
    for kind in "LastLetters", "marks.py:Learner", "marks:Learner":
        Path("m/lshape.json").write_text(json.dumps(json.loads(Path("m/lshape.json").read_text()) | {"kind": kind}))
        outcome = lshape("inflect", "m", "LEMMA=palat")
        assert outcome.status == 2 and "--learner FILE.py:Class" in outcome.err
    assert not Path("ran").exists()


def test_a_command_says_which_method_it_needs(lshape):
    assert lshape("train", "--variant", "mine.py:CommonestEnding", *DATA, "--out", "m").status == 0
    for command in ("inflect", "m", "LEMMA=pata"), ("push", "m", "me/mine", "--dry-run"):
        outcome = lshape(*command)
        assert outcome.status == 2 and "no method from_folder" in outcome.err


def test_only_declared_files_are_published_and_only_with_consent(lshape):
    lshape_hf.fit("fuller.py:LastLetters", task="prefix", out="m")
    assert "--with-training-forms" in lshape("push", "m", "me/mine", "--dry-run").err
    sent = lshape("push", "m", "me/mine", "--dry-run", "--with-training-forms").out
    assert {*re.findall(r"^\S+", sent, re.MULTILINE)} == {"README.md", "suffixes.json", "lshape.json", "metrics.json"}


def test_a_run_of_the_earlier_code_is_not_taken_for_this_one(lshape):
    command = "train", "--variant", "mine.py:CommonestEnding", *DATA, "--out", "m"
    assert lshape(*command).status == 0
    assert "already holds this run" in lshape(*command).err
    Path("mine.py").write_text(FILES["mine.py"].replace("+ ending", "+ ending + 'a'"))
    assert "holds a run with other code" in lshape(*command).err


@pytest.mark.parametrize(
    ("variant", "old", "new", "message"),
    [
        ("absent.py:Mine", "", "", "absent.py: does not exist"),
        ("mine.py", "", "", "should look like FILE.py:Class"),
        ("mine.py:CommonEnding", "", "", "did you mean 'CommonestEnding'"),
        ("mine.py:Counter", "", "", "is not a subclass"),
        ("mine.py:CommonestEnding", "def fit", "def learn", "lacks the method fit"),
        ("mine.py:CommonestEnding", "    @classmethod\n", "", "needs @classmethod"),
        ("mine.py:CommonestEnding", "def answer", "def reply", "lacks the method answer"),
        ("mine.py:CommonestEnding", "return learner", "pass", "must return the fitted learner"),
        ("mine.py:analogy", "CommonestEnding", "analogy", "give the class another name"),
        ("mine.py:copy", "CommonestEnding", "copy", "give the class another name"),
    ],
)
def test_a_faulty_class_is_refused(lshape, variant, old, new, message):
    Path("mine.py").write_text(FILES["mine.py"].replace(old, new))
    outcome = lshape("train", "--variant", variant, *DATA, "--out", "m")
    assert outcome.status == 2 and message in outcome.err
    assert not Path("m").exists()


def test_fit_does_what_the_command_does(lshape):
    lshape("train", "--variant", "analogy", *DATA, "--seed", 3, "--set", "lone_letter_weight=2", "--out", "command")
    model = lshape_hf.fit("analogy", task="prefix", size="minimal", seed=3, lone_letter_weight=2, out=Path("python"))
    for name in "predictions.tsv", "metrics.json", "analogy.json":
        assert Path("python", name).read_bytes() == Path("command", name).read_bytes()
    assert model.options == lshape_hf.load("command").options != type(model.options)()


class Echo(lshape_hf.Inflector):
    @classmethod
    def fit(cls, training):
        return cls(training.exposure)

    def answer(self, item):
        return item.sources[0].form


def test_a_learners_names_never_replace_the_runs_own():
    class Sized(Echo):
        class Options(lshape_hf.Options):
            size: int = 3

    class Boastful(Echo):
        def own_metrics(self, train, test):
            return {"accuracy": 1.0}

    class Seeded(Echo):
        facts = frozendict(seed=99)

    with pytest.raises(lshape_hf.InputError, match="has an option size"):
        lshape_hf.fit(Sized, task="prefix", size=4)
    with pytest.raises(lshape_hf.InputError, match="would replace accuracy"):
        lshape_hf.fit(Boastful, task="prefix", size="minimal", out="m")
    lshape_hf.fit(Seeded, task="prefix", size="minimal", seed=2, out="m")
    assert json.loads(Path("m/run.json").read_text())["seed"] == 2


def test_evaluating_without_dev_items_says_how_to_get_some():
    class Curious(Echo):
        @classmethod
        def fit(cls, training):
            training.evaluate(learner := cls(training.exposure), 1)
            return learner

    Path("train").write_text("mi\tmiek\tN;PL\nsul\tsulek\tN;PL\n")
    with pytest.raises(lshape_hf.InputError, match="set uses_dev = True in the class Curious"):
        lshape_hf.fit(Curious, train="train")


def test_fit_takes_several_experiments():
    Path("train").write_text("mi\tmiek\tN;PL\nsul\tsulek\tN;PL\n")
    for name in "ab":
        Path(f"{name}.csv").write_text("lemma,candidate,human\nlu,lu,5\nlu,luek,2\n")
    lshape_hf.fit(Echo, train="train", experiment=[Path("a.csv"), "b.csv"], out="m")
    assert [*json.loads(Path("m/metrics.json").read_text())["experiments"]] == ["a", "b"]


def test_a_model_has_the_pattern_that_its_files_name(toy_data):
    data = toy_data.model_copy(update={"pattern": "N", "condition": "natural"})
    write_items(Path("train.tsv"), training_parts(data).train)
    assert lshape_hf.fit(Echo, train="train.tsv").exposure.pattern == "N"


def test_a_card_says_whose_code_and_whose_lexicon_a_model_has(lshape, monkeypatch):
    Path("train").write_text("mi\tmiek\tN;PL\nsul\tsulek\tN;PL\n")
    monkeypatch.setattr("lshape_hf.paradigms.data.experiment_lexicon", lambda name: read_items("train"))
    train(Run(DataSpec(experiment="albright-hayes"), "fuller.py:LastLetters"), Path("m"))
    assert lshape("cards", "m", "--out", "c").status == 0
    card = Path("c/README.md").read_text()
    assert "LastLetters is not part of lshape-hf" in card and "derives from CELEX" in card


def test_a_learner_is_never_shown_the_answer():
    class Peeping(Echo):
        def answer(self, item):
            assert not (item.targets or item.shape or item.extra)
            return "a"

    Path("items.tsv").write_text("source1\ttag1\ttarget_tag\ttarget\tshape\tnote\nmi\tN;SG\tN;PL\tmiek\tL\tx\n")
    model = Peeping(Exposure.of(items := read_items("items.tsv")))
    for predicted in with_predictions(model, items), [*stream_predictions(model, items)]:
        assert [(item.prediction, item.targets, item.shape) for item in predicted] == [("a", ("miek",), "L")]


def test_a_studys_processes_know_a_class_that_the_command_named(lshape):
    Path("s.yaml").write_text("variants: [LastLetters]\ntask: prefix\nsize: minimal\nruns: [0]\n")
    assert lshape("--learner", "fuller.py:LastLetters", "study", "s.yaml", "--out", "s", "--no-report").status == 0
    assert Path("s/runs/LastLetters/prefix_0/metrics.json").is_file()
