"""The baselines' JSON files, checked as they are read."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned, write_json

STORED_FORMAT = 1


def write_stored(path: Path, content: Any) -> None:
    write_json(path, {"format": STORED_FORMAT, "content": content})


def read_stored[Content](path: Path, shape: type[Content]) -> Content:
    stored = read_versioned(path, STORED_FORMAT)
    try:
        content = TypeAdapter(shape).validate_python(stored.get("content"))
    except ValidationError as error:
        raise InputError(f"is damaged ({error.errors()[0]['msg']})", path) from error
    if not content:
        raise InputError("is damaged (it is empty)", path)
    return content
