"""On a GPU: check its results against the CPU's, run the benchmark, then train the paper's study for a while."""

import argparse
import subprocess
import sys
import time
from contextlib import suppress
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

import torch
import yaml
from run import print_table
from table import Row

from lshape_hf.models.inflector import Exposure
from lshape_hf.models.presets import resolve_recipe
from lshape_hf.models.training import Training
from lshape_hf.models.transformer.inflector import TransformerInflector
from lshape_hf.models.transformer.trainer import build_trainer
from lshape_hf.paradigms.data import DataSpec, training_parts
from lshape_hf.runs.grid import Study
from lshape_hf.runs.training import train

PAPER_STUDY = Path(__file__).parents[1] / "training" / "paper.yaml"


def check_against_cpu() -> None:
    """In fp32 with no dropout: loss and gradients through CUDA graphs, on several batches, and then the answers."""
    parts = training_parts(DataSpec(verbs=60))
    options = {"precision": "fp32", "dropout": 0, "steps": 300, "cuda_graphs": torch.cuda.is_available()}
    with TemporaryDirectory() as scratch:
        recipe = resolve_recipe("feature-invariant", "quick", options)
        trainer = build_trainer(Training(parts.train, Exposure.of(parts.train), recipe, 0, parts.dev, Path(scratch)))
        on_cpu, loader = deepcopy(trainer.model).cpu(), iter(trainer.get_train_dataloader())
        for _ in range(8):
            (inputs,), tokens = trainer.get_batch_samples(loader, 1, trainer.args.device)
            (piece,) = inputs["pieces"]
            ours = trainer.training_step(trainer.model, inputs, tokens)
            batch = {name: tensor.cpu() for name, tensor in piece.items()}
            (expected := on_cpu(**batch, label_smoothing=recipe.label_smoothing).loss).backward()
            gradients = [[part.grad.cpu() for part in model.parameters()] for model in (trainer.model, on_cpu)]
            torch.testing.assert_close([ours.cpu(), gradients[0]], [expected, gradients[1]], atol=1e-4, rtol=1e-3)
            trainer.model.zero_grad()
            on_cpu.zero_grad()
        trainer.fit()
    here = trainer.inflector
    there = TransformerInflector(deepcopy(here.model).cpu(), here.tokenizer, here.exposure)
    first, second = ([ranked[0].form for ranked in each.predict(parts.train[::20])] for each in (here, there))
    # Rounding may turn a near tie.
    if sum(map(str.__eq__, first, second, strict=True)) < 0.995 * len(first):
        raise AssertionError("the GPU's answers differ from the CPU's")


def main(out: Path, minutes: float, jobs: int, yoyodyne: str | None) -> None:
    deadline = time.monotonic() + 60 * minutes
    check_against_cpu()
    print("The GPU agrees with the CPU.")
    print_table(["training", "decoding"], yoyodyne, out)
    (file := out / "paper.yaml").write_text(
        yaml.safe_dump(yaml.safe_load(PAPER_STUDY.read_text()) | {"recipe": {"cuda_graphs": True}})
    )
    with TemporaryDirectory() as scratch:
        started = time.perf_counter()
        train(Study.read(file).jobs()[0].run, Path(scratch, "run"), show_progress=False)
        print(Row("a whole `paper` run, with its test set", "", time.perf_counter() - started, " s", at_most=90))
    lshape = [sys.executable, "-m", "lshape_hf"]
    # The study takes 10L first, and is safe to kill; the same command goes on where this one stopped.
    with suppress(subprocess.TimeoutExpired):
        command = [*lshape, "study", file, "--out", out / "paper", "--jobs", str(jobs), "--no-report"]
        subprocess.run(command, timeout=max(0, deadline - time.monotonic()), check=True)
    subprocess.run([*lshape, "report", out / "paper"], check=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--out", type=Path, default=Path("runs/gpu"))
    parser.add_argument("--minutes", type=float, default=30)
    parser.add_argument("--jobs", type=int, default=4, help="runs at once")
    parser.add_argument("--yoyodyne", metavar="PYTHON")
    if not torch.cuda.is_available():
        parser.error("no GPU is visible")
    main(**vars(parser.parse_args()))
