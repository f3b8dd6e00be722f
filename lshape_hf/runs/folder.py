"""A training folder: who may write to it, and when it counts as finished."""

import logging
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned, write_json
from lshape_hf.settings import Settings
from lshape_hf.version import __version__

RUN_FORMAT = 1
RECORD, METRICS, PREDICTIONS, CHECKPOINTS = "run.json", "metrics.json", "predictions.tsv", "checkpoints"
STUDY_MANIFEST = "study.json"
_LOCK = ".lock"
_LIBRARIES = ("torch", "transformers", "accelerate", "numpy", "scikit-learn")
_IDENTITY = ("variant", "recipe", "seed", "data_digest", "nonce_digest")
# What a run did that was stored before these options existed.
_UNRECORDED_OPTIONS = {"favour_rare": 0.0, "least_context": None}
logger = logging.getLogger(__name__)


def new_record(
    variant: str,
    preset: str | None,
    seed: int,
    recipe: Settings | None,
    data: dict[str, Any],
    data_digest: str,
    nonce_digest: str | None = None,
) -> dict[str, Any]:
    """What `run.json` holds from the start."""
    return {
        "format": RUN_FORMAT,
        "variant": variant,
        "preset": preset,
        "seed": seed,
        "recipe": recipe.model_dump(mode="json") if recipe else None,
        "data": data,
        "data_digest": data_digest,
        "nonce_digest": nonce_digest,
        "versions": {"lshape-hf": __version__} | {name: version(name) for name in _LIBRARIES},
    }


def is_finished(folder: Path) -> bool:
    """The metrics are written last, and atomically."""
    return (folder / METRICS).is_file()


def has_checkpoint(folder: Path) -> bool:
    return any((folder / CHECKPOINTS).glob("*"))


def holds_work(folder: Path) -> bool:
    """A run that was refused, or stopped before its first checkpoint, leaves nothing to protect."""
    return (folder / RECORD).is_file() and (is_finished(folder) or has_checkpoint(folder))


def _contents(folder: Path) -> list[Path]:
    return [path for path in folder.glob("*") if path.name != _LOCK and not path.name.startswith(".partial-")]


def difference(folder: Path, record: dict[str, Any]) -> str | None:
    """How the run that a folder holds differs from this one, if it holds one and it does."""
    if not holds_work(folder):
        return None
    stored = read_versioned(folder / RECORD, RUN_FORMAT)
    for key in _IDENTITY:
        old, new = stored.get(key), record[key]
        if key == "recipe" and old and new:
            old = new | _UNRECORDED_OPTIONS | old
            changed = [f"{name} {old[name]}, not {new[name]}" for name in new if old[name] != new[name]]
            if changed:
                return f"another recipe ({changed[0][:100]})"
        elif old != new:
            return f"other {key.removesuffix('_digest')} items" if key.endswith("digest") else f"{key} {old}, not {new}"
    return None


@contextmanager
def claimed(folder: Path, record: dict[str, Any], overwrite: bool) -> Iterator[None]:
    """Hold a folder for one run. It must be empty or hold the same run; with `overwrite`, any run."""
    if folder.is_file() or (_contents(folder) and not (folder / RECORD).is_file()):
        raise InputError("exists and is not a training folder; choose another --out", folder)
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / _LOCK)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        logger.info(f"waiting for another process that is training in {folder}")
        lock.acquire()
    try:
        if overwrite:
            _clear(folder)
        elif found := difference(folder, record):
            raise InputError(f"holds a run with {found}; choose another --out or pass --overwrite", folder)
        for leftover in folder.glob(".partial-*"):
            shutil.rmtree(leftover)
        if not is_finished(folder):
            write_json(folder / RECORD, record)
        yield
    finally:
        lock.release()


def _clear(folder: Path) -> None:
    """Remove what the earlier run wrote, and nothing that the user put beside it."""
    (folder / METRICS).unlink(missing_ok=True)
    written = read_versioned(folder / RECORD, RUN_FORMAT).get("files", []) if (folder / RECORD).is_file() else []
    for path in _contents(folder):
        if path.name in written:
            path.unlink()
    shutil.rmtree(folder / CHECKPOINTS, ignore_errors=True)
