"""A learner's JSON files, checked as they are read."""

from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned, write_json
from lshape_hf.models.options import Options

STORED_FORMAT = 1


def write_stored(path: Path, content: Any, options: Options | None = None) -> None:
    recipe = {"options": options.model_dump(mode="json")} if options else {}
    write_json(path, {"format": STORED_FORMAT, **recipe, "content": content})


def read_options[Declared: Options](path: Path, declared: type[Declared]) -> Declared:
    """Those that were stored with the content; any other has its default."""
    if not isinstance(options := read_versioned(path, STORED_FORMAT).get("options", {}), dict):
        raise InputError("is damaged (its options are not an object)", path)
    return declared.parse(options, path)


def read_stored[Content](path: Path, shape: type[Content]) -> Content:
    stored = read_versioned(path, STORED_FORMAT)
    try:
        content = TypeAdapter(shape).validate_python(stored.get("content"))
    except ValidationError as error:
        raise InputError(f"is damaged ({error.errors()[0]['msg']})", path) from error
    if not content:
        raise InputError("is damaged (it is empty)", path)
    return content
