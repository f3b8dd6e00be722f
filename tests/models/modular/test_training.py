import json
import re
import shutil
from statistics import fmean

import pytest
import torch
from transformers import AutoModel
from transformers.dynamic_module_utils import get_class_from_dynamic_module

from lshape_hf import load
from lshape_hf.errors import InputError
from lshape_hf.hub.cards.examples import example_items
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.modular import training as modular_trainer
from lshape_hf.models.modular.inflector import ModularInflector
from lshape_hf.models.modular.rules import Rule
from lshape_hf.models.modular.training import ModularTrainer
from lshape_hf.models.presets import resolve_recipe
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.data.pairs.english import regular_form
from lshape_hf.paradigms.data.pairs.tasks import task_parts
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.runs.record import Record, Run
from lshape_hf.runs.training import train

QUICK = ("--steps", 2, "--set", "attempts=1")


@pytest.fixture(scope="module")
def english(tmp_path_factory):
    folder = tmp_path_factory.mktemp("english")
    options = {"steps": 150, "attempts": 1, "constraints": 10, "allomorphy": True}
    return folder, train(Run(DataSpec(task="english", size="all", run="0"), "modular", options=options), folder)


@pytest.fixture
def pairs(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text("".join(f"{stem}\t{stem}ka\tN;PL\n" for stem in ("pat", "mi", "sul", "tok", "nap", "lu")))
    return path


@pytest.mark.parametrize(
    ("language", "affixes", "rules"),
    [
        ("prefix", ["sal-  (prefix)", "ku-  (prefix)"], 0),
        ("infix", ["-li-  (after the last vowel)", "-um-  (before the first vowel)"], 0),
        ("assimilation", ["in-  (prefix)", "-da  (suffix)"], 3),
    ],
)
def test_made_up_languages_are_learned_with_their_true_affixes(language, affixes, rules, lshape, tmp_path):
    outcome = lshape(
        "modular", "train", "--task", language, "--steps", 80 if rules else 10, "--out", tmp_path, "--json"
    )
    metrics = json.loads(outcome.out)
    assert metrics["accuracy"] >= 0.99
    assert (metrics["rules"], metrics["rule_agreement"]) == (rules, 1)
    printed = lshape("modular", "rules", tmp_path).out
    assert all(affix in printed for affix in affixes)
    assert not load(tmp_path).stores_training_forms


@pytest.mark.parametrize(
    ("accuracies", "is_kept"),
    [([0.5, 0.5, 0.9], False), ([0.8, 0.8, 0.83], True), ([0.98, 0.98, 0.988], True), ([0.995, 0.995, 1], True)],
)
def test_the_likeliest_affix_yields_only_to_a_clearly_better_one(accuracies, is_kept, pairs, tmp_path, monkeypatch):
    scripted = iter(accuracies)
    monkeypatch.setattr(modular_trainer, "_accuracies", lambda *_: (next(scripted), "N;PL"))
    train(Run(DataSpec(train=str(pairs)), "modular", options={"steps": 1}), tmp_path / "model")
    assert (load(tmp_path / "model").affixes()["N;PL"] == (("k", "a"), "suffix")) == is_kept


def test_english_rules_are_few_and_true_to_the_network(english, lshape):
    folder, metrics = english
    grammar = json.loads(lshape("modular", "rules", folder, "--json").out)
    assert [affix["affix"] for affix in grammar["affixes"].values()] == ["z", "d"]
    assert len(grammar["rules"]) <= 6
    assert grammar["agreement"] == metrics["rule_agreement"] >= 0.98
    # The printed text alone inflects words.
    printed = [Rule.parse(text) for text in re.findall(r"^  \d+\. (.*)", lshape("modular", "rules", folder).out, re.M)]
    steps = load(folder).by_rules([tuple(word) for word in ("wʌɡz", "blɪkd", "wæsz", "ɹɪtd")], printed)
    assert ["".join(own[-1]) for own in steps] == ["wʌɡz", "blɪkt", "wæsəz", "ɹɪtəd"]


def test_the_network_regularises_and_the_listing_restores(english):
    folder, metrics = english
    inflector = load(folder)
    irregular = [item for item in task_parts("english", "all", 0).train if item.extra["regular"] == "no"]
    regularised = [regular_form(item.sources[0].form, item.target_cell) for item in irregular]
    assert fmean(map(str.__eq__, inflector.network_forms(irregular), regularised, strict=True)) > 0.9
    assert [answers[0].form for answers in inflector.predict(irregular)] == [item.targets[0] for item in irregular]
    assert metrics["train_accuracy"] >= 0.99
    assert metrics["accuracy"] >= 0.93
    assert inflector.stores_training_forms


def test_a_derivation_with_a_new_phone_and_a_picture(english, lshape, tmp_path):
    folder, picture = english[0], tmp_path / "constraints.png"
    past = json.loads(lshape("modular", "rules", folder, "--word", "bɑx", "--json", "--picture", picture).out)["V;PST"]
    assert (past["stem"], past["affixed"], past["passes"]) == ("bɑx", "bɑxd", ["bɑxt", "bɑxt"])
    assert picture.read_bytes().startswith(b"\x89PNG")
    assert "already exists" in lshape("modular", "rules", folder, "--picture", picture).err
    assert lshape("inflect", folder, "LEMMA=bɑx", "--to", "V;PST")[1:] == ("bɑxt\n", "")


def test_predict_and_score_reproduce_the_run(english, lshape, tmp_path):
    folder, metrics = english
    lshape("modular", "data", "--size", "all", "--out", tmp_path)
    lshape("predict", folder, tmp_path / "test.tsv", "--out", tmp_path / "answers.tsv")
    assert json.loads(lshape("score", tmp_path / "answers.tsv", "--json").out)["accuracy"] == metrics["accuracy"]
    assert load(folder).inflect({"LEMMA": "wʌɡ"}) == {"V;PRS;3;SG": "wʌɡz", "V;PST": "wʌɡd"}
    assert lshape("modular", "data", "--out", tmp_path).status == 2


def test_the_checkpoint_works_through_transformers_and_with_its_own_code(english, tmp_path, monkeypatch):
    monkeypatch.setattr("transformers.dynamic_module_utils.HF_MODULES_CACHE", str(tmp_path))
    monkeypatch.syspath_prepend(tmp_path)
    folder, inflector = english[0], load(english[0])
    batch = inflector.inputs(read_items(folder / "predictions.tsv")[:20], None)
    copied = get_class_from_dynamic_module("modeling_modular_lshape.ModularForInflection", str(folder))
    assert not copied.__module__.startswith("lshape_hf")
    for model in AutoModel.from_pretrained(folder), copied.from_pretrained(folder):
        assert torch.equal(model(**batch).stages[-1], inflector.model(**batch).stages[-1])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format": 2}, "needs a newer"),
        ({"rules": ["?"]}, "is damaged"),
        ({"rules": ["[+voiced] → ∅"]}, "is damaged"),
        ({"listing": [{}]}, "is damaged"),
        ({"transformers_weights": "adapter_model.bin"}, "only model.safetensors"),
    ],
)
def test_a_faulty_checkpoint_is_refused(change, message, english, lshape, tmp_path):
    path = shutil.copytree(english[0], tmp_path / "model") / "config.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    outcome = lshape("modular", "rules", path.parent)
    assert outcome.status == 2
    assert message in outcome.err


def test_a_pushed_model_needs_consent_for_its_listing_and_works_from_the_hub(english, lshape, hub, run_card):
    assert "--with-training-forms" in lshape("push", english[0], "ana/modular").err
    assert lshape("push", english[0], "ana/modular", "--with-training-forms").status == 0
    assert run_card(hub.files("ana/modular")["README.md"])
    assert "∅ → ə" in lshape("modular", "rules", "ana/modular").out


@pytest.mark.parametrize("options", [(), ("--json",)])
def test_train_pushes_after_scoring(options, pairs, lshape, hub, run_card, tmp_path):
    command = "modular", "train", "--train", pairs, "--out", tmp_path / "model", *QUICK, *options
    assert lshape(*command, "--push-to-hub", "ana/plural").status == 0
    assert hub.repos["model", "ana/plural"].private
    assert run_card(hub.files("ana/plural")["README.md"])
    assert load("ana/plural").inflect({"LEMMA": "sap"}, "N;PL") == "sapka"


def test_train_checks_the_hub_first_and_keeps_a_listing_back(pairs, lshape, hub, tmp_path, monkeypatch):
    pairs.write_text(pairs.read_text() + "mus\tmis\tN;PL\n")
    command = "modular", "train", "--train", pairs, "--test", pairs, "--out", tmp_path / "model", *QUICK
    command += "--on-leak", "keep", "--set", "allomorphy=true", "--push-to-hub", "ana/listed"
    with monkeypatch.context() as patch:
        patch.delenv("HF_TOKEN")
        assert "there is no Hub token" in lshape(*command).err
    assert not (tmp_path / "model").exists()
    outcome = lshape(*command)
    assert "without the listed forms" in outcome.out
    assert "--with-training-forms" in outcome.err
    assert not hub.repos
    assert lshape(*command, "--with-training-forms", "--public").status == 0
    assert not hub.repos["model", "ana/listed"].private


def test_the_published_model_learns_a_prefix_by_gradient_alone(tmp_path):
    train(
        Run(DataSpec(task="prefix", size="minimal", run="0"), "modular", preset="paper", options={"steps": 120}),
        tmp_path,
    )
    inflector = load(tmp_path)
    assert {place for _, place in inflector.affixes().values()} == {"prefix"}
    assert json.loads((tmp_path / "metrics.json").read_text())["train_accuracy"] > 0.8


@pytest.mark.parametrize(("epoch_pairs", "updates"), [(0, 15 * 4), (500, 15 * 25)])
def test_a_small_training_set_is_repeated_whole(epoch_pairs, updates, tmp_path):
    items = task_parts("prefix", "minimal", 0).train  # 64 pairs, so seven copies; batches have 18.
    recipe = resolve_recipe("modular", "paper", {"epoch_pairs": epoch_pairs})
    inflector = ModularInflector.untrained(Exposure.of(items), items, {}, **recipe.network_options())
    assert ModularTrainer(inflector, items, recipe, 0, tmp_path).args.max_steps == updates


def test_own_pairs_are_all_used_and_a_run_is_repeatable_but_not_overwritten(pairs, lshape, tmp_path):
    for name in "ab":
        assert lshape("modular", "train", "--train", pairs, "--out", tmp_path / name, *QUICK).status == 0
    assert (tmp_path / "a/model.safetensors").read_bytes() == (tmp_path / "b/model.safetensors").read_bytes()
    assert set(load(tmp_path / "a").ids) == set("patmisulokn")
    assert "100.0% of 6 words" in lshape("modular", "rules", tmp_path / "a").out
    outcome = lshape("modular", "train", "--train", pairs, "--out", tmp_path / "a", "--allomorphy", *QUICK)
    assert outcome.status == 2
    assert "another recipe" in outcome.err


@pytest.mark.parametrize(
    ("line", "options", "message"),
    [
        ("ta4\tta4ka\tN;PL\n", (), "pairs.tsv:7: the symbol '4' (U+0034) of 'ta4' has no features"),
        ("", ("--task", "korean"), "--train has no effect with --task"),
        ("", ("--set", "affix_length=1"), "pass --set affix_length=2"),
        ("", ("--set", "constrains=3"), "did you mean 'constraints'?"),
        ("", ("--preset", "papers"), "did you mean 'paper'?"),
    ],
)
def test_bad_input_is_refused(line, options, message, pairs, lshape, tmp_path):
    pairs.write_text(pairs.read_text() + line)
    outcome = lshape("modular", "train", "--train", pairs, "--out", tmp_path / "model", *options)
    assert outcome.status == 2
    assert not (tmp_path / "model").exists()
    assert message in outcome.err


def test_every_test_pair_that_training_has_is_counted(pairs):
    with pytest.raises(InputError, match="leak: 6 items are in two parts"):
        Record(Run(DataSpec(train=str(pairs), test=str(pairs)), "modular"))


def test_only_the_base_cell_is_inflected(lshape, tmp_path):
    lshape("modular", "train", "--task", "korean", "--size", "minimal", "--out", tmp_path, *QUICK)
    assert lshape("inflect", tmp_path, "V;INFM=kiʌ", "--to", "V;DECL").out == "kida\n"
    assert "inflects forms of V;INFM, not of V;COND" in lshape("inflect", tmp_path, "V;COND=kimjʌn").err
    assert example_items(load(tmp_path))[0].sources[0].cell == "V;INFM"


def test_two_sources_are_refused(lshape, tmp_path):
    path = tmp_path / "items.tsv"
    rows = (f"{stem}o\t1SG.IND\t{stem}es\t2SG.IND\t3SG.IND\t{stem}e\n" for stem in ("kom", "beb", "met"))
    path.write_text("source1\ttag1\tsource2\ttag2\ttarget_tag\ttarget\n" + "".join(rows))
    assert "takes one source form, not 2" in lshape("modular", "train", "--train", path, "--out", tmp_path / "m").err


def test_divergence_is_reported(pairs, lshape, tmp_path):
    options = "--preset", "paper", "--set", "learning_rate=1000"
    outcome = lshape("modular", "train", "--train", pairs, "--out", tmp_path / "model", *options)
    assert outcome.status == 2
    assert "diverged" in outcome.err


def test_rules_print_though_the_training_file_has_changed(pairs, lshape, tmp_path):
    lshape("modular", "train", "--train", pairs, "--out", tmp_path / "model", *QUICK)
    pairs.write_text("notes\n")
    outcome = lshape("modular", "rules", tmp_path / "model")
    assert outcome.status == 0
    assert "-ka  (suffix)" in outcome.out
    assert "no examples from" in outcome.err
    assert lshape("modular", "rules", tmp_path / "model", pairs).status == 2
