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
from lshape_hf.models.registry import register_file
from lshape_hf.runs.grid import Job
from lshape_hf.runs.sbatch import sbatch_parameters
from lshape_hf.runs.training import train

# Forking from a server pays for the imports once. Windows cannot fork, and on macOS a forked process may crash.
START_METHOD = "forkserver" if sys.platform == "linux" else "spawn"
MOST_REQUEUES = 20
# Each look at the queue is a call to a controller that the whole cluster shares.
_FIRST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS = 10, 60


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
    stream = log.open("a" if "SLURM_RESTART_COUNT" in os.environ else "w", buffering=1, encoding="utf-8")
    for descriptor in 1, 2:
        os.dup2(stream.fileno(), descriptor)
    # On Windows the old streams write only to a console, or in a code page without IPA.
    sys.stdout = sys.stderr = stream
    try:
        threads = threads or int(os.environ.get("SLURM_CPUS_PER_TASK", cpu_count()))
        threads = min(threads, torch.get_num_threads())  # Which follows OMP_NUM_THREADS.
        torch.set_num_threads(threads)
        threadpool_limits(threads)
        if job.learner_file:
            register_file(job.learner_file)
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
    context: Any = multiprocessing.get_context(START_METHOD)
    if START_METHOD == "forkserver":
        slow = {
            module for run in {job.system: job.run for job in jobs}.values() for module in run.learner.inflector.preload
        }
        context.set_forkserver_preload([__name__, "torch", "lshape_hf.scoring.wug", "sklearn.cluster", *sorted(slow)])
    # Asking a worker spares this process the import of torch.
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


class _RequeuedWork:
    """submitit requeues a job that is warned of its end only if what it runs has a `checkpoint`."""

    def __call__(self, job: Job, study: Path) -> None:
        _work(job, study)

    def checkpoint(self, job: Job, study: Path) -> Any:
        """There is nothing to save: the same call goes on from the run's last checkpoint."""
        return submitit.helpers.DelayedSubmission(self, job, study)


def _slurm_command(*command: str) -> subprocess.CompletedProcess[str]:
    # A user's own defaults, such as SQUEUE_STATES, would hide jobs from these commands.
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("SQUEUE_", "SCANCEL_"))}
    return subprocess.run(command, env=environment, capture_output=True, text=True, errors="replace")


def run_on_slurm(jobs: Sequence[Job], study: Path, slots: int | None, options: Mapping[str, str]) -> Iterator[Job]:
    """Submit a job array, with `options` as sbatch's, and yield each job as it ends."""
    if submitit.SlurmExecutor.affinity() < 0:
        raise InputError("--slurm needs Slurm's commands, and srun is not on the PATH")
    study, sbatch = study.resolve(), sbatch_parameters(options)
    if not str(study).isprintable() or {"%", "\\"} & set(str(study)):
        raise InputError("Slurm cannot write logs to a path with %, \\ or a line break; choose another --out", study)
    executor = submitit.SlurmExecutor(study / "logs" / "slurm", max_num_timeout=MOST_REQUEUES)
    executor.update_parameters(
        job_name="lshape",
        array_parallelism=slots or len(jobs),
        signal_delay_s=60,
        wckey=None,  # submitit's own is refused where keys are enforced.
        # Some releases of srun do not inherit this from sbatch.
        setup=['export SRUN_CPUS_PER_TASK="$SLURM_CPUS_PER_TASK"'] if "cpus_per_task" in sbatch else None,
        additional_parameters=sbatch,
    )
    try:
        tasks = executor.map_array(_RequeuedWork(), jobs, [study] * len(jobs))
    except (submitit.core.utils.FailedJobError, submitit.core.utils.FailedSubmissionError) as error:
        raise InputError(f"Slurm refused the jobs: {error}") from error
    waiting = {task.job_id: job for task, job in zip(tasks, jobs, strict=True)}
    cluster = [f"--clusters={sbatch['clusters']}"] if "clusters" in sbatch else []
    pause = _FIRST_PAUSE_SECONDS
    try:
        while waiting:
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS)
            # submitit asks sacct, which a cluster without accounting lacks; squeue is always there.
            listing = _slurm_command("squeue", "--me", "--all", "--array", "--noheader", "--format=%i", *cluster)
            if not listing.returncode:
                queued = set(listing.stdout.split())
                yield from (waiting.pop(name) for name in list(waiting) if name not in queued)
    finally:
        if waiting:
            _slurm_command("scancel", *cluster, tasks[0].job_id.partition("_")[0])
