"""Running many runs at once, here or on a Slurm cluster. Each run is a process, so each can fail alone."""

import multiprocessing
import os
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing.connection import wait
from pathlib import Path
from typing import Any

lazy import submitit
lazy import torch
lazy from joblib import cpu_count
lazy from threadpoolctl import threadpool_limits

from lshape_hf.errors import InputError
from lshape_hf.runs.grid import Job
from lshape_hf.runs.training import train

_SLURM_DEFAULTS = {"time": "720", "cpus_per_task": "4"}


def log_path(study: Path, job: Job) -> Path:
    return study / "logs" / f"{job.name}.log"


def local_capacity() -> tuple[int, list[str]]:
    """The number of cores, and the GPUs by the names that `CUDA_VISIBLE_DEVICES` takes."""
    gpus = [str(index) for index in range(torch.cuda.device_count())]
    if visible := os.environ.get("CUDA_VISIBLE_DEVICES"):
        gpus = visible.split(",")[: len(gpus)]
    return cpu_count(), gpus


def _work(job: Job, study: Path, threads: int | None = None) -> None:
    """One run, with all its output in its log."""
    log = log_path(study, job)
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("w", encoding="utf-8") as stream:
        for output in sys.stdout, sys.stderr:
            os.dup2(stream.fileno(), output.fileno())
    try:
        threads = threads or int(os.environ.get("SLURM_CPUS_PER_TASK", cpu_count()))
        threads = min(threads, torch.get_num_threads())  # Which follows OMP_NUM_THREADS.
        torch.set_num_threads(threads)
        threadpool_limits(threads)
        train(job.run, study / "runs" / job.name, show_progress=False)
    except InputError as error:
        print(error, file=sys.stderr)
    except Exception:
        traceback.print_exc()


def _end_with_parent() -> None:
    """A killed study must not leave workers behind."""

    def follow() -> None:
        parent = multiprocessing.parent_process()
        assert parent is not None
        parent.join()
        os._exit(1)

    threading.Thread(target=follow, daemon=True).start()


def _work_locally(job: Job, study: Path, threads: int, gpu: str | None) -> None:
    _end_with_parent()
    if gpu is not None:
        os.environ["CUDA_VISIBLE_DEVICES"] = gpu
    _work(job, study, threads)


def run_locally(jobs: Sequence[Job], study: Path, slots: int | None) -> Iterator[Job]:
    """Yield each job as its process ends. By default there is a slot for each GPU or, without any, each core."""
    # Forking from a server pays for the imports once; asking it for the capacity spares us torch's.
    can_fork = "forkserver" in multiprocessing.get_all_start_methods()
    context: Any = multiprocessing.get_context("forkserver" if can_fork else "spawn")
    context.set_forkserver_preload([__name__, "lshape_hf.runs.trainer", "sklearn.cluster"])
    with ProcessPoolExecutor(1, context, _end_with_parent) as asked:
        cores, gpus = asked.submit(local_capacity).result()
    if gpus:  # CUDA does not survive a fork.
        context = multiprocessing.get_context("spawn")
    slots = slots or len(gpus) or cores
    waiting, free = list(jobs), list(range(slots))
    running: dict[Any, tuple[Any, Job, int]] = {}
    try:
        while waiting or running:
            while waiting and free:
                job, slot = waiting.pop(0), free.pop()
                gpu = gpus[slot % len(gpus)] if gpus else None
                process = context.Process(target=_work_locally, args=(job, study, max(1, cores // slots), gpu))
                process.start()
                running[process.sentinel] = process, job, slot
            for sentinel in wait(list(running)):
                process, job, slot = running.pop(sentinel)
                process.join()
                free.append(slot)
                yield job
    finally:
        for process, _, _ in running.values():
            process.kill()


def run_on_slurm(jobs: Sequence[Job], study: Path, slots: int | None, options: Mapping[str, str]) -> Iterator[Job]:
    """Submit a job array, with `options` as sbatch's, and yield each job as it ends."""
    if submitit.SlurmExecutor.affinity() < 0:
        raise InputError("--slurm needs Slurm's commands, and srun is not on the PATH")
    executor = submitit.SlurmExecutor(study / "logs" / "slurm")
    sbatch = _SLURM_DEFAULTS | {name.replace("-", "_"): value for name, value in options.items()}
    executor.update_parameters(job_name="lshape", array_parallelism=slots or len(jobs), additional_parameters=sbatch)
    try:
        submitted = list(zip(executor.map_array(_work, jobs, [study.resolve()] * len(jobs)), jobs, strict=True))
    except submitit.core.utils.FailedJobError as error:
        raise InputError(f"Slurm refused the jobs: {error}") from error
    try:
        while submitted:
            time.sleep(2)
            # submitit asks sacct, which a cluster without accounting lacks; squeue is always there.
            listing = subprocess.run(["squeue", "--me", "--array", "--noheader", "--format=%i"], capture_output=True)
            queued = listing.stdout.decode().split()
            for entry in [entry for entry in submitted if not listing.returncode and entry[0].job_id not in queued]:
                submitted.remove(entry)
                yield entry[1]
    finally:
        for task, _ in submitted:
            task.cancel(check=False)
