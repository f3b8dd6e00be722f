"""No command loses the user's files or an earlier result."""

import json
import os
import shutil
import stat
import tarfile
from pathlib import Path

import datasets
import pytest
import torch
from safetensors.torch import load_file
from transformers import AutoTokenizer

import lshape_hf
from lshape_hf.errors import InputError
from lshape_hf.memory import within_memory
from lshape_hf.models.seq2seq.trainer import InflectionTrainer
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.dataset_builder import build_dataset
from lshape_hf.runs.training import Run, train

ROOT = Path(__file__).parents[2]
VERBS = [f"{first}{vowel}{last}" for first in "bdgk" for vowel in "aeiou" for last in "l"]
ANALOGY = ["train", "--variant", "analogy", "--train", "train.tsv"]


def triples(verbs):
    return "".join(f"{verb}\t{verb}ed\tV;PST\n" for verb in verbs)


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("train.tsv").write_text(triples(VERBS))
    Path("other.tsv").write_text(triples(["lab", "leg"]))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


def put(name, text="mine"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)
    return Path(name)


@pytest.fixture
def export(toy_lexicon):
    return ["data", "export", "--lexicon", put("lexicon.tsv", narrow(toy_lexicon)).resolve(), "--verbs", 10]


def narrow(lexicon):
    rows = [line.split("\t") for line in lexicon.read_text().splitlines()]
    return "".join("\t".join(row[:4] + row[7:8]) + "\n" for row in rows)


@pytest.mark.parametrize("text", ["{}", "[]", '{"format": 1, "files": ["predictions.tsv"]}'])
@pytest.mark.parametrize("flags", [[], ["--overwrite"]])
def test_another_programs_record_does_not_make_a_folder_ours(lshape, export, text, flags):
    for name in "run.json", "study.json", "lshape-data.json", "predictions.tsv":
        put(f"theirs/{name}", text)
    before = contents("theirs")
    study = ["study", put("study.yaml", "variants: [analogy]")]
    for command in [*ANALOGY, "--test", "other.tsv", *flags], [*export, *flags], study:
        assert lshape(*command, "--out", "theirs").status == 2
    assert contents("theirs") == before


def test_an_overwrite_takes_only_the_earlier_runs_files(lshape):
    assert lshape(*ANALOGY, "--out", "run").status == 0
    mine = [put(f"run/{name}") for name in ("checkpoints/notes.txt", "checkpoints/checkpoint-5/x", "predictions.tsv")]
    refused = lshape(*ANALOGY, "--test", "other.tsv", "--out", "run", "--overwrite")
    assert refused.status == 2 and "predictions.tsv: is not part of an earlier result" in refused.err
    assert lshape("train", "--variant", "ldl", "--train", "train.tsv", "--out", "run", "--overwrite").status == 0
    assert [path.read_text() for path in mine] == ["mine"] * 3
    assert not Path("run/analogy.json").exists()


@pytest.mark.parametrize(
    ("command", "option", "cause"),
    [
        (["train"], "learning_rate=1e30", "diverged"),
        (["train"], "width=120000", "345,784,320,000 parameters"),
        (["modular", "train"], "learning_rate=1e30", "diverged"),
    ],
)
def test_a_run_that_cannot_succeed_changes_nothing(lshape, command, option, cause):
    put("train.tsv", triples(VERBS).replace("g", "m"))
    lshape(*ANALOGY, "--out", "run")
    before = contents(".")
    for out in "run", "new/run":
        outcome = lshape(*command, "--train", "train.tsv", "--steps", 3, "--set", option, "--out", out, "--overwrite")
        assert outcome.status == 2 and cause in outcome.err
    assert contents(".") == before


def test_a_denied_allocation_is_refused_with_its_size():
    with pytest.raises(InputError, match=f"asked for {2**60} bytes"), within_memory():
        torch.empty(2**60, dtype=torch.uint8)


def test_an_interrupted_overwrite_keeps_the_old_model_and_resumes(lshape, tiny, monkeypatch):
    run = Run(DataSpec(train="train.tsv"), options=tiny | {"steps": 6, "batch_size": 4, "beams": 1})
    train(run, Path("whole"))
    expected = load_file("whole/model.safetensors")
    lshape(*ANALOGY, "--out", "cut")
    step, steps = InflectionTrainer.training_step, []

    def counted(self, *arguments):
        steps.append(self.state.global_step)
        return step(self, *arguments)

    monkeypatch.setattr(InflectionTrainer, "training_step", counted)
    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr("lshape_hf.runs.training.Inflector.own_metrics", lambda *_: exit(1))
        train(run, Path("cut"), overwrite=True)
    assert lshape_hf.load("cut").kind == "analogy"

    damages = [
        (lambda path: None, "checkpoint-6/optimizer.pt", []),
        (Path.unlink, "checkpoint-6/optimizer.pt", None),
        (lambda path: os.truncate(path, 1000), "checkpoint-6/optimizer.pt", None),
        (Path.unlink, "checkpoint-6/rng_state.pth", None),
        (Path.unlink, "checkpoint-*/scheduler.pt", [*range(6)]),
    ]
    for number, (damage, pattern, redone) in enumerate(damages):
        folder = Path(shutil.copytree("cut", f"cut-{number}"))
        [*map(damage, folder.rglob(pattern))]
        steps.clear()
        train(run, folder, overwrite=True)
        assert steps == redone if redone is not None else steps in ([4, 5], [2, 3, 4, 5])
        torch.testing.assert_close(load_file(folder / "model.safetensors"), expected, atol=0, rtol=0)
        assert sorted(path.name for path in folder.iterdir()) == sorted(path.name for path in Path("whole").iterdir())


def test_a_model_loads_after_a_swap_that_was_cut_short(lshape, monkeypatch):
    lshape(*ANALOGY, "--out", "run")
    real = os.replace

    def replace(source, target):
        if Path(target) == Path("run/lshape.json"):
            raise OSError(28, "No space left on device")
        real(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", replace)
        outcome = lshape("train", "--variant", "ldl", "--train", "train.tsv", "--out", "run", "--overwrite")
    assert outcome.status == 2 and "No space left" in outcome.err
    assert lshape_hf.load("run").kind == "ldl"


def test_an_export_into_the_current_folder_replaces_a_stored_one(lshape, export, monkeypatch):
    with tarfile.open(ROOT / "tests/stored/format-1.tar.xz") as archive:
        archive.extractall()
    mine = [put(f"dataset/data/{name}").resolve() for name in ("notes.txt", "50L_50NL/train_9_9.parquet")]
    monkeypatch.chdir("dataset")
    assert lshape(*export, "--condition", "natural", "--out", ".", "--overwrite").out.startswith("12 configurations")
    assert [path.read_text() for path in mine] == ["mine"] * 2
    assert [path.name for path in Path("data/50L_50NL").iterdir()] == ["train_9_9.parquet"]
    assert len(json.loads(Path("lshape-data.json").read_text())["digests"]) == 12


def test_dataset_rows_go_straight_through_the_tokenizer(lshape, export, tmp_path):
    lshape(*export, "--condition", "natural", "--out", "data")
    cache = str(tmp_path / "cache")
    rows = datasets.load_dataset("data", "natural", cache_dir=cache)["train"]
    built = build_dataset(DataSpec(lexicon="lexicon.tsv", condition="natural", verbs=10), cache)["train"]
    assert rows.to_list() == built.to_list()
    tokenizer = AutoTokenizer.from_pretrained(ROOT / "model_cards/copy", trust_remote_code=True)
    for row in rows:
        encoded = tokenizer(row["input_line"], text_target=row["target_line"])
        expected = "{source1}<{tag1}>#{source2}<{tag2}>#<{target_tag}>[end]".format(**row)
        assert "".join(tokenizer.convert_ids_to_tokens(encoded["input_ids"])) == expected
        assert tokenizer.convert_ids_to_tokens(encoded["labels"]) == [*row["target"], "[end]"]


def test_predictions_keep_a_files_mode_and_link(lshape):
    lshape(*ANALOGY, "--out", "run")
    put("private.tsv").chmod(0o600)
    Path("link.tsv").symlink_to("private.tsv")
    assert lshape("predict", "run", "other.tsv", "--out", "link.tsv", "--overwrite").status == 0
    assert Path("link.tsv").is_symlink() and "labed" in Path("private.tsv").read_text()
    assert stat.S_IMODE(Path("private.tsv").stat().st_mode) == 0o600


def test_a_tasks_split_replaces_only_an_earlier_one(lshape):
    command = ["modular", "data", "--task", "prefix", "--size", "minimal", "--overwrite", "--out"]
    assert [lshape(*command, out).status for out in (".", "pairs", "pairs")] == [2, 0, 0]
    assert Path("train.tsv").read_text() == triples(VERBS)


def test_a_learner_without_dev_data_learns_all_of_train_and_none_of_a_dev_file(lshape):
    for out, flags in ("alone", []), ("with-dev", ["--dev", "other.tsv"]):
        assert lshape(*ANALOGY, *flags, "--out", out).status == 0
        learned = Path(out, "analogy.json").read_text()
        assert [verb for verb in [*VERBS, "lab", "leg"] if f"{verb}ed" in learned] == VERBS
        assert "already holds this run" in lshape(*ANALOGY, *flags, "--out", out).err
