"""Writing results so that a reader sees the whole of them or nothing."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from lshape_hf.errors import InputError


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Yield a place to write a file or folder, and move it to `path` if the block succeeds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
        draft = Path(scratch, path.name)
        yield draft
        if draft.is_dir() and path.is_dir():
            shutil.move(path, Path(scratch, path.name + ".old"))
        draft.replace(path)


@contextmanager
def staged_folder(path: Path, own: Collection[str]) -> Iterator[Path]:
    """As `staged`. Of an earlier folder only the entries `own` go; what the user keeps beside them stays."""
    with staged(path) as draft:
        if path.is_dir():
            shutil.copytree(path, draft, symlinks=True, ignore=lambda folder, _: own if Path(folder) == path else ())
        draft.mkdir(exist_ok=True)
        yield draft


def is_occupied(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()


def refuse_existing(path: Path, overwrite: bool) -> None:
    if is_occupied(path) and not overwrite:
        raise InputError("already exists; choose another name or pass --overwrite", path)


def json_text(content: Any) -> str:
    return json.dumps(content, indent=2, ensure_ascii=False)


def write_json(path: Path, content: Any) -> None:
    with staged(path) as draft:
        draft.write_text(json_text(content) + "\n", encoding="utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except OSError as error:
        raise InputError(f"cannot be read ({error.strerror})", path) from error
    except ValueError as error:
        raise InputError(f"is damaged ({error})", path) from error


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A JSON object of ours, unless a later release wrote it."""
    record = read_json(path)
    if not isinstance(record, dict) or not isinstance(version := record.get("format", 1), int):
        raise InputError("is damaged (not an object with a format number)", path)
    if version > newest:
        raise InputError(f"has format {version}, which needs a newer lshape-hf", path)
    return record
