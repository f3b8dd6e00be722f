"""Our JSON files, and the rule that a result is replaced only when asked."""

import json
from pathlib import Path
from typing import Any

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


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A JSON object of ours, unless a later release wrote it."""
    record = read_json(path)
    if not isinstance(record, dict) or not isinstance(version := record.get("format", 1), int):
        raise InputError("is damaged (not an object with a format number)", path)
    if version > newest:
        raise InputError(f"has format {version}, which needs a newer lshape-hf", path)
    return record
