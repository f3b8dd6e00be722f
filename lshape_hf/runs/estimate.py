"""What a study would cost on this machine, by each learner's own estimate."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import torch

from lshape_hf.runs.executors import local_capacity
from lshape_hf.runs.grid import Job
from lshape_hf.runs.record import Record


def _seconds(job: Job) -> float | None:
    record = Record(job.run)
    with TemporaryDirectory() as scratch:
        return record.learner.inflector.seconds_needed(record.training(Path(scratch)), record.parts.test)


def estimate(jobs: Sequence[Job], slots: int | None) -> tuple[list[float | None], float]:
    """Each job's seconds in one slot, if its learner can tell, and the seconds until those jobs have ended."""
    cores, gpus = local_capacity()
    slots = slots or len(gpus) or cores
    threads = torch.get_num_threads()
    torch.set_num_threads(min(threads, max(1, cores // slots)))  # As a run does, which follows OMP_NUM_THREADS.
    known: dict[tuple[str, ...], float | None] = {}
    costs, busy_until = [], [0.0] * slots
    for job in jobs:
        # A lexicon's shares and splits are all of one size.
        data = job.run.data.model_dump_json(exclude={"condition", "run"})
        if (alike := (job.system, data, *job.swept.values())) not in known:
            known[alike] = _seconds(job)
        costs.append(known[alike])
        busy_until[busy_until.index(min(busy_until))] += known[alike] or 0
    torch.set_num_threads(threads)
    return costs, max(busy_until)
