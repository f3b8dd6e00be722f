"""A training folder: who may write to it, and when it counts as finished."""

import logging
import shutil
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

lazy from safetensors import SafetensorError

from lshape_hf.errors import DivergedError, InputError
from lshape_hf.files import read_json, read_versioned, write_json
from lshape_hf.memory import within_memory
from lshape_hf.models.inflector import Inflector
from lshape_hf.models.starts import RECORD as RECORD
from lshape_hf.models.training import checkpoints_in
from lshape_hf.publishing import WORK, drafted, files_under, held, is_occupied, is_swapping, settle, writing
from lshape_hf.runs.record import RUN_FORMAT, Record

METRICS, PREDICTIONS, CHECKPOINTS = "metrics.json", "predictions.tsv", "checkpoints"
STUDY_MANIFEST, STUDY_FORMAT = "study.json", 2
_REPLACEMENT = f"{WORK}/replacement"
logger = logging.getLogger(__name__)


def is_finished(folder: Path) -> bool:
    settle(folder)
    return (folder / METRICS).is_file()


def has_checkpoint(folder: Path) -> bool:
    return bool(checkpoints_in(folder / CHECKPOINTS))


def holds_work(folder: Path) -> bool:
    """A run that was refused, or stopped before its first checkpoint, leaves nothing to protect."""
    return (is_finished(folder) or has_checkpoint(folder)) and (folder / RECORD).is_file()


def own_files(folder: Path) -> list[str]:
    """What the run in a folder wrote. A folder with anything but a run of ours is refused."""
    if (folder.is_dir() and not is_occupied(folder)) or not folder.exists():
        return []
    record = read_versioned(folder / RECORD, RUN_FORMAT) if (folder / RECORD).is_file() else {}
    versions, files = record.get("versions"), record.get("files", [])
    if not (isinstance(versions, dict) and "lshape-hf" in versions and isinstance(files, list)):
        raise InputError("exists and is not a training folder; choose another --out", folder)
    if files and (folder / METRICS).is_file():  # It is finished, so any checkpoints there are the user's.
        return [RECORD, METRICS, *files]
    saved = checkpoints_in(folder / CHECKPOINTS).values()
    return [RECORD, *files, *(name for checkpoint in saved for name in files_under(checkpoint, folder))]


def difference(folder: Path, record: Record) -> str | None:
    """How the run that a folder holds differs from this one, if it holds one and it does."""
    return record.difference(read_versioned(folder / RECORD, RUN_FORMAT)) if holds_work(folder) else None


def _home(folder: Path, record: Record) -> Path:
    """Where a run keeps its record and checkpoints until it is finished: aside, if it is to replace other work."""
    return folder / _REPLACEMENT if is_finished(folder) or difference(folder, record) else folder


def checkpoint_place(folder: Path, record: Record) -> Path:
    return _home(folder, record) / CHECKPOINTS


def _is_done(folder: Path, record: Record) -> bool:
    if found := difference(folder, record):
        raise InputError(f"holds a run with {found}; choose another --out or pass --overwrite", folder)
    return is_finished(folder)


def _discard(home: Path) -> None:
    for checkpoint in checkpoints_in(home / CHECKPOINTS).values():
        shutil.rmtree(checkpoint, ignore_errors=True)
    with suppress(OSError):
        (home / CHECKPOINTS).rmdir()


def _begin(folder: Path, home: Path, record: Record) -> None:
    if home != folder and (difference(home, record) or not (home / RECORD).is_file()):
        _discard(home)
    # Format 1 allows an unfinished run to have listed and moved in some of its files.
    listed = read_json(home / RECORD).get("files") if (home / RECORD).is_file() else None
    write_json(home / RECORD, record.content | ({"files": listed} if listed else {}))


def _abandon(folder: Path, home: Path) -> None:
    """Leave no trace of a run that has nothing to resume from."""
    _discard(home)
    if home != folder:
        shutil.rmtree(home, ignore_errors=True)
    elif all(path.name == RECORD or path.name.startswith(".") for path in folder.iterdir()):
        (folder / RECORD).unlink(missing_ok=True)  # Beside the user's files it stays, to mark the folder as ours.


def complete_run[Model: Inflector](
    folder: Path,
    record: Record,
    overwrite: bool,
    fit: Callable[[Path], tuple[Model, dict[str, Any]]],
    test: Callable[[Model, Path], dict[str, Any]],
) -> dict[str, Any]:
    """Fit, save and test a model, unless the folder already holds this run, and return its metrics.

    `fit` is given a place for `checkpoint-STEP` folders, from which it may resume, and returns the model with facts
    for the record. `test` may write beside the saved model. An earlier run stays whole until both have succeeded.
    """
    if overwrite or not (is_finished(folder) and own_files(folder) and _is_done(folder, record)):
        with held(folder, own_files):
            if overwrite or not _is_done(folder, record):  # Another process may have done it while we waited.
                return _train_and_publish(folder, record, fit, test)
    logger.info(f"{folder} already holds this run")
    return read_json(folder / METRICS)


def _train_and_publish[Model: Inflector](
    folder: Path,
    record: Record,
    fit: Callable[[Path], tuple[Model, dict[str, Any]]],
    test: Callable[[Model, Path], dict[str, Any]],
) -> dict[str, Any]:
    home = _home(folder, record)
    _begin(folder, home, record)
    started, resumed = time.perf_counter(), has_checkpoint(home)
    try:
        with within_memory():
            inflector, facts = fit(home / CHECKPOINTS)
            facts["training_seconds"] = None if resumed else round(time.perf_counter() - started, 1)
            with drafted(folder, own_files, last=METRICS) as draft:
                with writing(folder, SafetensorError):
                    inflector.save(draft)
                metrics = test(inflector, draft)
                write_json(draft / RECORD, facts | record.content | {"files": files_under(draft)})
                write_json(draft / METRICS, metrics)
    except InputError as error:
        if isinstance(error, DivergedError) or not (has_checkpoint(home) or is_swapping(folder)):
            _abandon(folder, home)
        raise
    with suppress(OSError):  # A learner may make the place and save nothing in it.
        (home / CHECKPOINTS).rmdir()
    return metrics
