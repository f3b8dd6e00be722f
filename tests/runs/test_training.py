import json
import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from safetensors.torch import load_file

import lshape_hf
from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.prediction import with_predictions
from lshape_hf.models.presets import resolve_recipe
from lshape_hf.models.seq2seq.trainer import InflectionTrainer, has_fast_bf16
from lshape_hf.models.training import Training
from lshape_hf.models.transformer import batches
from lshape_hf.models.transformer.coder import line_of, spaced
from lshape_hf.models.transformer.graphs import SummedLoss
from lshape_hf.models.transformer.muon import orthogonalised
from lshape_hf.models.transformer.recipe import VARIANTS, Recipe
from lshape_hf.models.transformer.trainer import build_trainer
from lshape_hf.paradigms.cells import PRESENT_CELLS
from lshape_hf.paradigms.data import DataSpec, training_parts
from lshape_hf.runs.training import Run, train
from lshape_hf.scoring.accuracy import accuracy

ROOT = Path(__file__).parents[2]


def weights(folder):
    return load_file(folder / "model.safetensors")


def same(first, second):
    return first.keys() == second.keys() and all(first[name].equal(second[name]) for name in first)


@pytest.fixture(scope="module")
def parts(toy_data):
    parts = training_parts(toy_data)
    return parts._replace(dev=parts.dev[:4])


def trainer_for(parts, folder, variant, options, preset="quick"):
    return build_trainer(
        Training(parts.train, Exposure.of(parts.train), resolve_recipe(variant, preset, options), 0, parts.dev, folder)
    )


@pytest.mark.parametrize("variant", VARIANTS)
def test_every_variant_trains_and_is_scored(variant, toy_data, tiny, tmp_path):
    metrics = train(Run(toy_data, variant, options=tiny | {"evaluations": 1, "beams": 1}), tmp_path)
    assert metrics["counts"]["items"] == 2 * 660
    assert metrics == json.loads((tmp_path / "metrics.json").read_text())
    assert not (tmp_path / "checkpoints").exists()
    assert lshape_hf.load(tmp_path).model.config.tag_position == VARIANTS[variant].options["tag_position"]


def test_paper_preset_is_the_published_recipe_and_learns(parts, tmp_path):
    trainer = trainer_for(parts, tmp_path, "vanilla", {"batch_size": 4}, "paper")
    published = {"learning_rate": 0.001, "warmup_steps": 4000, "max_steps": 10_000, "max_grad_norm": 1}
    published |= {
        "adam_beta1": 0.9,
        "adam_beta2": 0.98,
        "lr_scheduler_type": "inverse_sqrt",
        "weight_decay": 0,
    }
    assert {name: getattr(trainer.args, name) for name in published} == published
    recipe = resolve_recipe("vanilla", "paper")
    assert (recipe.batch_size, recipe.length_pool, recipe.label_smoothing, recipe.dropout) == (
        400,
        1,
        0.1,
        0.3,
    )
    options = {"batch_size": 8, "steps": 8, "warmup_steps": 20, "evaluations": 2}
    trainer = trainer_for(parts, tmp_path, "vanilla", options, "paper")
    trainer.fit()
    first, second = (entry["loss"] for entry in trainer.state.log_history if "loss" in entry)
    assert second < first


@pytest.mark.parametrize("variant", ["vanilla", "copy"])
def test_pieces_give_the_loss_and_gradients_of_one_padded_batch(variant, parts, tiny, tmp_path, monkeypatch):
    monkeypatch.setattr(batches, "_CPU_PIECE_VALUES", 4000)
    plain = {
        "dropout": 0,
        "precision": "fp32",
        "invented_stems": 0,
        "invented_alternations": 0,
        "favour_rare": 0,
        "length_pool": 1,
    }
    parts = parts._replace(train=parts.train[::36][:32])
    trainer = trainer_for(parts, tmp_path, variant, tiny | plain | {"label_smoothing": 0.1})
    model, device = trainer.model, trainer.args.device
    (inputs,), tokens = trainer.get_batch_samples(iter(trainer.get_train_dataloader()), 1, device)
    assert len(inputs["pieces"]) > 2 or device.type != "cpu"
    loss = trainer.training_step(model, inputs, tokens)
    gradients = [parameter.grad for parameter in model.parameters()]
    model.zero_grad()
    lines, targets = (
        [line_of(item) for item in parts.train],
        [spaced(item.targets[0]) for item in parts.train],
    )
    batch = trainer.inflector.tokenizer(lines, text_target=targets, padding=True, return_tensors="pt").to(device)
    expected = model.eval()(**batch, label_smoothing=0.1).loss
    expected.backward()
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(gradients, [parameter.grad for parameter in model.parameters()])


def test_every_option_changes_the_weights(parts, tiny, tmp_path):
    changes = {
        "tag_representation": "onehot",
        "tag_position": "sequential",
        "feature_table": {feature: [feature] for feature in ("1", "2", "3", "SG", "PL", "IND", "SBJV")},
        "pointer": True,
        "bind_segments": True,
        "positions_from_end": True,
        "width": 16,
        "feedforward": 16,
        "layers": 2,
        "heads": 4,
        "dropout": 0.4,
        "attention_dropout": 0.4,
        "activation_dropout": 0.4,
        "position_base": 100,
        "mimetic_init": False,
        "steps": 4,
        "batch_size": 8,
        "length_pool": 2,
        "optimizer": "adam",
        "learning_rate": 0.003,
        "warmup_steps": 2,
        "schedule": "inverse_sqrt",
        "adam_beta2": 0.5,
        "weight_decay": 0.5,
        "max_grad_norm": 0.001,
        "label_smoothing": 0.3,
        "precision": "fp32",
        "balance_shapes": True,
        "verb_frequencies": {item.lemma: ord(item.lemma[0]) ** 2 for item in parts.train},
        "cell_frequencies": {cell: rank + 1 for rank, cell in enumerate(PRESENT_CELLS)},
        "invented_stems": 0.9,
        "invented_alternations": 0.9,
        "kept_context": 0,
        "least_context": 3,
        "favour_rare": 1,
    }
    # These leave the updates alone or need other data, and have tests of their own.
    others = {"evaluations", "beams", "cuda_graphs", "init_from", "token_frequencies"}
    assert set(changes) == set(Recipe.model_fields) - others
    if not has_fast_bf16():
        del changes["precision"]
    base = tiny | {"steps": 3, "warmup_steps": 1, "invented_stems": 0.3, "optimizer": "muon"}

    def trained(options):
        trainer = trainer_for(parts._replace(train=parts.train[::2]), tmp_path, "feature-geometric", base | options)
        trainer.args.eval_strategy = trainer.args.save_strategy = "no"
        trainer.accelerator.free_memory = lambda: None
        trainer.train()
        return trainer.model.state_dict()

    reference = trained({})
    assert same(reference, trained({}))
    assert [name for name, value in changes.items() if same(reference, trained({name: value}))] == []


def test_a_misspelt_option_is_refused_by_name(tmp_path):
    (preset := tmp_path / "mine.yaml").write_text("dropuot: 0.2\n")
    with pytest.raises(InputError, match=r"mine.yaml: unknown option 'dropuot'; did you mean 'dropout'"):
        resolve_recipe("vanilla", str(preset))
    preset.write_text("base: paper\nlearning_rate: 1e-4\nvariants:\n  copy: {pointer: no}\n")
    recipe = resolve_recipe("copy", str(preset))
    assert (recipe.width, recipe.learning_rate, recipe.pointer, recipe.bind_segments) == (
        256,
        1e-4,
        False,
        True,
    )
    with pytest.raises(InputError, match="steps is 0"):
        resolve_recipe("copy", "quick", {"steps": 0})


def test_the_best_dev_checkpoint_is_kept(parts, tiny, tmp_path, monkeypatch):
    shares, seen = iter([0.2, 0.5, 0.5, 0.3]), []
    trainer = trainer_for(parts, tmp_path, "vanilla", tiny | {"steps": 11, "evaluations": 4})

    def scripted(items):
        seen.append({name: tensor.clone() for name, tensor in trainer.model.state_dict().items()})
        return next(shares)

    monkeypatch.setattr("lshape_hf.models.training.accuracy", scripted)
    facts = trainer.fit().facts
    curve = {step: point["dev_accuracy"] for step, point in trainer.training.curve.items()}
    assert (facts["best_step"], curve) == (9, {3: 0.2, 6: 0.5, 9: 0.5, 11: 0.3})
    assert [same(state, trainer.model.state_dict()) for state in seen] == [False, False, True, False]


def test_recorded_dev_accuracy_is_the_saved_models(demo_model):
    record = json.loads((demo_model / "run.json").read_text())
    dev = training_parts(DataSpec.parse(record["data"])).dev
    assert accuracy(with_predictions(lshape_hf.load(demo_model), dev, beams=1)) == record["dev_accuracy"] > 0.5


@pytest.mark.parametrize("optimizer", ["adam", "muon"])
def test_an_interrupted_run_resumes_to_the_same_weights(optimizer, toy_data, tiny, tmp_path, monkeypatch):
    run = Run(toy_data, "copy", seed=3, options=tiny | {"dropout": 0.2, "optimizer": optimizer, "beams": 1})
    train(run, tmp_path / "whole")
    step, steps = InflectionTrainer.training_step, []

    def interrupted(self, *arguments):
        steps.append(self.state.global_step)
        if len(steps) == 10:
            raise KeyboardInterrupt
        return step(self, *arguments)

    monkeypatch.setattr(InflectionTrainer, "training_step", interrupted)
    with pytest.raises(KeyboardInterrupt):
        train(run, tmp_path / "cut")
    with pytest.raises(InputError, match="not a finished model"):
        lshape_hf.load(tmp_path / "cut")
    (tmp_path / "cut/checkpoints/checkpoint-8/trainer_state.json").write_text('{"global_s')
    train(run, tmp_path / "cut")
    assert steps == [*range(10), *range(4, 12)]
    assert json.loads((tmp_path / "cut/run.json").read_text())["training_seconds"] is None
    assert same(weights(tmp_path / "whole"), weights(tmp_path / "cut"))


def test_results_are_never_overwritten_unasked(toy_data, tiny, tmp_path):
    options = tiny | {"steps": 2, "evaluations": 1, "beams": 1}
    train(Run(toy_data, options=options), tmp_path)
    first = weights(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(InputError, match="seed 0, not 1"):
        train(Run(toy_data, seed=1, options=options), tmp_path)
    with pytest.raises(InputError, match="other data"):
        train(Run(toy_data.model_copy(update={"run": "2_1"}), options=options), tmp_path)
    assert same(first, weights(tmp_path))
    train(Run(toy_data, seed=1, options=options), tmp_path, overwrite=True)
    assert not same(first, weights(tmp_path))
    assert (tmp_path / "notes.txt").read_text() == "mine"
    with pytest.raises(InputError, match="not a training folder"):
        train(Run(toy_data, options=options), tmp_path.parent, overwrite=True)


def test_two_processes_train_the_model_that_one_does(toy_data, tiny, tmp_path):
    options = tiny | {"dropout": 0, "precision": "fp32", "evaluations": 1, "beams": 1}
    train(Run(toy_data, "copy", options=options), tmp_path / "one")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    launch = ["--config_file", ROOT / "training/accelerate/two-cpus.yaml", "--main_process_port", port]
    data = ["--lexicon", toy_data.lexicon, "--condition", toy_data.condition, "--verbs", toy_data.verbs]
    settings = [f"--set={name}={value}" for name, value in options.items()]
    command = [
        "-m",
        "accelerate.commands.launch",
        *launch,
        "-m",
        "lshape_hf.train",
        "--out",
        tmp_path / "two",
    ]
    done = subprocess.run(
        [sys.executable, *map(str, [*command, *data, *settings, "--json"])],
        env=os.environ | {"GLOO_SOCKET_IFNAME": "lo", "CUDA_VISIBLE_DEVICES": "", "OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["counts"]["items"] == 2 * 660
    assert json.loads((tmp_path / "two/run.json").read_text())["processes"] == 2
    # A key's bias has no true gradient, so Adam turns its rounding noise into steps.
    one, two = (
        {name: tensor for name, tensor in weights(tmp_path / run).items() if "projection.bias" not in name}
        for run in ("one", "two")
    )
    torch.testing.assert_close(one, two, atol=2e-3, rtol=0)


def test_muon_flattens_singular_values_and_keeps_directions():
    torch.manual_seed(0)
    matrices = torch.randn(3, 24, 8)
    left, _, right = torch.linalg.svd(matrices, full_matrices=False)
    core = left.mT @ orthogonalised(matrices) @ right.mT
    values = core.diagonal(dim1=1, dim2=2)
    torch.testing.assert_close(core, values.diag_embed(), atol=1e-4, rtol=0)
    assert values.min() > 0.6
    assert values.max() < 1.25


@pytest.mark.parametrize("variant", list(VARIANTS)[:5])
def test_the_published_variants_never_read_a_tensors_values(variant, parts, tiny, tmp_path):
    """A CUDA graph needs this, and tensors without values show it on any machine."""
    model = trainer_for(parts, tmp_path, variant, tiny).model.to("meta").train()
    ids = torch.empty(4, 16, dtype=torch.long, device="meta")
    SummedLoss(model, 0.1)(ids, ids).backward()
    assert all(parameter.grad is not None for parameter in model.parameters())


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a machine without a GPU")
def test_cuda_graphs_are_refused_without_a_gpu(parts, tiny, tmp_path):
    with pytest.raises(InputError, match="cuda_graphs needs a GPU"):
        trainer_for(parts, tmp_path, "vanilla", tiny | {"cuda_graphs": True})
