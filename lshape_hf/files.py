"""Our JSON files, our cache, and the rule that a result is replaced only when asked."""

import hashlib
import json
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

lazy from huggingface_hub import constants

from lshape_hf.errors import InputError
from lshape_hf.publishing import is_occupied, staged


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


def cached_file(name: str, depends_on: Iterable[str | Path], make: Callable[[], bytes]) -> Path:
    """A file of the package's cache, made afresh when any text, or any file's content, that it depends on changes."""
    key = b"".join(part.read_bytes() if isinstance(part, Path) else part.encode() for part in depends_on)
    path = Path(constants.HF_ASSETS_CACHE, "lshape_hf", f"{hashlib.sha256(key).hexdigest()[:16]}-{name}")
    if not path.exists():
        with staged(path) as draft:
            draft.write_bytes(make())
    return path


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A JSON object of ours, unless a later release wrote it."""
    record = read_json(path)
    if not isinstance(record, dict) or not isinstance(version := record.get("format", 1), int):
        raise InputError("is damaged (not an object with a format number)", path)
    if version > newest:
        raise InputError(f"has format {version}, which needs a newer lshape-hf", path)
    return record
