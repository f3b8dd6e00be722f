"""A study's folder: `study.json`, a training folder for each run under `runs/`, and their `logs/`."""

import logging
import time
from collections import defaultdict
from datetime import timedelta
from itertools import groupby
from pathlib import Path
from statistics import mean
from typing import Any

from lshape_hf.errors import InputError
from lshape_hf.files import read_json, read_versioned, write_json
from lshape_hf.paradigms.patterns import parse_pattern
from lshape_hf.publishing import is_occupied
from lshape_hf.runs.folder import METRICS, RECORD, STUDY_FORMAT, STUDY_MANIFEST, difference, holds_work, is_finished
from lshape_hf.runs.grid import Job, Study
from lshape_hf.runs.record import RUN_FORMAT, Record, RunData
from lshape_hf.scoring.text import percent, text_table
lazy from lshape_hf.progress import progress_bar
lazy from lshape_hf.runs.executors import log_path, run_locally, run_on_slurm

logger = logging.getLogger(__name__)


def _data_key(job: Job) -> str:
    return job.run.data.model_dump_json()


def _is_done_as_asked(job: Job, folder: Path) -> bool:
    stored = read_versioned(folder / RECORD, RUN_FORMAT) if is_finished(folder) and holds_work(folder) else {}
    return bool(asked := stored.get("request_digest")) and asked == job.run.request_digest()


def pending_jobs(study: Study, out: Path) -> list[Job]:
    """The runs still to do. Faulty data, and a folder with results that are not this study's, are refused."""
    manifest = read_versioned(out / STUDY_MANIFEST, STUDY_FORMAT) if (out / STUDY_MANIFEST).is_file() else {}
    if out.is_file() or (is_occupied(out) and not manifest.keys() >= {"format", "name", "study"}):
        raise InputError("exists and is not a study's folder; choose another --out", out)
    jobs = study.jobs()
    folders = {out / "runs" / job.name for job in jobs}
    if foreign := sorted(set(filter(holds_work, out.glob("runs/*/*"))) - folders):
        raise InputError("is a run that the study file does not list; list it or choose another --out", foreign[0])

    doubtful = [job for job in jobs if not _is_done_as_asked(job, out / "runs" / job.name)]
    for _, alike in groupby(sorted(doubtful, key=_data_key), _data_key):
        data = None
        for job in alike:
            data, folder = data or RunData(job.run.data), out / "runs" / job.name
            if changed := difference(folder, Record(job.run, data)):
                raise InputError(f"holds a run with {changed}; choose another --out", folder)
    return [job for job in jobs if not is_finished(out / "runs" / job.name)]


def begin_study(study: Study, out: Path) -> list[Job]:
    """Write `study.json`, and return the runs still to do."""
    pending = pending_jobs(study, out)
    jobs = [{key: getattr(job, key) for key in ("system", "condition", "label", "swept")} for job in study.jobs()]
    settings = study.model_dump(mode="json", exclude={"data"}) | study.data
    write_json(out / STUDY_MANIFEST, {"format": STUDY_FORMAT, "name": study.name, "study": settings, "jobs": jobs})
    return pending


def _last_words(log: Path) -> str:
    lines = log.read_text(encoding="utf-8", errors="replace").strip().splitlines() if log.is_file() else []
    return f"{lines[-1]} (see {log})" if lines else "its process was stopped"


def format_results(study: Study, out: Path) -> str:
    """Mean exact-match accuracy by verb type, and agreement with speakers, over each system's finished runs."""
    groups: dict[tuple[str, str], list[dict[str, Any]]] = defaultdict(list)
    for job in study.jobs():
        if is_finished(folder := out / "runs" / job.name):
            groups[job.system, job.condition].append(read_json(folder / METRICS))
    tables: dict[str, list[list[str]]] = {}
    correlations: dict[tuple[str, str, str], list[float]] = defaultdict(list)
    for names, runs in groups.items():
        for run in runs:
            for experiment, found in run.get("experiments", {}).items():
                correlations[experiment, *names].append(found["pearson"])
        if "experiments" in runs[0] and "accuracy" not in runs[0]:
            continue
        pattern = parse_pattern(runs[0].get("pattern", "L"))
        header = ["accuracy (%)", "condition", "runs", "all", pattern.label(True), pattern.label(False)]
        rows = tables.setdefault(pattern.name, [header])
        columns = ([run[key] for run in runs if key in run] for key in ("accuracy", "l_accuracy", "nl_accuracy"))
        rows.append([*names, str(len(runs)), *(percent(mean(shares) if shares else None, 1) for shares in columns)])
    agreement = [["Pearson r with speakers", "system", "condition", "runs", "r"]]
    for key, values in sorted(correlations.items(), key=lambda entry: entry[0][0]):
        agreement.append([*key, str(len(values)), "-" if None in values else f"{mean(values):.3f}"])
    return "\n\n".join(map(text_table, [table for table in (*tables.values(), agreement) if len(table) > 1]))


def run_study(study: Study, out: Path, slots: int | None = None, slurm: bool = False) -> list[str]:
    """Do the runs that are not finished yet, and return the names of those that failed."""
    pending, total = begin_study(study, out), len(study.jobs())
    logger.info(f"{total - len(pending)} of {total} runs are finished")
    if not pending:
        return []
    ended = run_on_slurm(pending, out, slots, study.slurm) if slurm else run_locally(pending, out, slots)
    failed, started = [], time.monotonic()
    with progress_bar() as bar:
        task = bar.add_task(study.name, total=total, completed=total - len(pending))
        for count, job in enumerate(ended, start=1):
            left = timedelta(seconds=round((time.monotonic() - started) / count * (len(pending) - count)))
            outcome = "finished"
            if not is_finished(out / "runs" / job.name):
                failed.append(job.name)
                outcome = f"failed: {_last_words(log_path(out, job))}"
            bar.advance(task)
            bar.console.out(f"[{count}/{len(pending)}, about {left} left] {job.name} {outcome}", highlight=False)
    return failed
