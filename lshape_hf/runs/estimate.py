"""What a study would cost on this machine, from a few timed steps of each recipe."""

import time
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from lshape_hf.models.networks.timing import seconds_a_step
from lshape_hf.models.networks.trainer import build_trainer
from lshape_hf.models.prediction import with_predictions
from lshape_hf.paradigms.data import training_parts
from lshape_hf.runs.executors import local_capacity
from lshape_hf.runs.grid import Job
from lshape_hf.runs.training import Run, fit_baseline

_SECONDS, _SAMPLE, _BASELINE_SAMPLE = 1.5, 256, 2000
# Decoding does the arithmetic of teacher forcing, a step at a time and with some second tries.
_DECODING_FACTOR = 2


def _seconds(run: Run) -> float:
    parts, recipe = training_parts(run.data), run.recipe()
    if recipe is None:
        started = time.perf_counter()
        baseline = fit_baseline(run, parts)
        fitted, sample = time.perf_counter(), parts.test[:_BASELINE_SAMPLE]
        with_predictions(baseline, sample)
        return fitted - started + (time.perf_counter() - fitted) * len(parts.test) / max(1, len(sample))
    with TemporaryDirectory() as scratch:
        trainer = build_trainer(parts, run.exposure(parts), recipe, run.seed, Path(scratch))
        per_step = seconds_a_step(trainer, seconds=_SECONDS)
    trainer.model.eval()
    sample, started = parts.train[:: max(1, len(parts.train) // _SAMPLE)], time.perf_counter()
    trainer.inflector.score(sample, [item.targets[0] for item in sample])
    per_item = _DECODING_FACTOR * (time.perf_counter() - started) / len(sample)
    return per_step * recipe.steps + per_item * (recipe.evaluations * len(parts.dev) + len(parts.test))


def estimate(jobs: Sequence[Job], slots: int | None) -> tuple[list[float], float]:
    """Each job's seconds in one slot, and the seconds until all have ended."""
    cores, gpus = local_capacity()
    slots = slots or len(gpus) or cores
    threads = torch.get_num_threads()
    torch.set_num_threads(max(1, cores // slots))
    by_system: dict[str, float] = {}
    costs, busy_until = [], [0.0] * slots
    for job in jobs:
        if (system := job.name.partition("/")[0]) not in by_system:
            by_system[system] = _seconds(job.run)
        costs.append(by_system[system])
        busy_until[busy_until.index(min(busy_until))] += by_system[system]
    torch.set_num_threads(threads)
    return costs, max(busy_until)
