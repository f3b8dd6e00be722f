"""How a model was made, reduced to what may be published. `run.json` itself names the user's files and verbs."""

import re
from collections.abc import Mapping
from pathlib import Path, PureWindowsPath
from typing import Any

from huggingface_hub import metadata_load
from yaml import YAMLError

from lshape_hf.errors import InputError
from lshape_hf.hub.cards.markdown import CARD
from lshape_hf.models.presets import is_named_preset
from lshape_hf.paradigms.data import options_in_effect
from lshape_hf.paradigms.lexicons import BUILT_IN
from lshape_hf.reports.folders import read_record
from lshape_hf.runs.folder import RECORD

METADATA_KEY = "lshape"
WITHHELD = "custom"
"""Stands for a file or table of the user's."""

_FACTS = ("variant", "preset", "seed", "parameters", "best_step", "data_digest", "start_digest")
_FILES = ("lexicon", "splits", "train", "dev", "test")


def _public_value(name: str, value: Any) -> Any:
    if name in _FILES:
        return value if name == "lexicon" and value in BUILT_IN else WITHHELD
    if name == "init_from":  # A folder is recorded by its absolute path.
        return WITHHELD if PureWindowsPath(value).root else value
    if name in ("pattern", "cells"):  # The cells are in the manifest too.
        return " or ".join(value) if isinstance(value, list) else value
    is_plain = isinstance(value, int | float) or (isinstance(value, str) and re.fullmatch(r"[\w+;-]+", value))
    return value if is_plain else WITHHELD


def _public(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _public_value(name, value) for name, value in options.items() if value not in (None, {})}


def _from_card(path: Path) -> dict[str, Any]:
    try:
        return dict((metadata_load(path) or {}).get(METADATA_KEY, {})) if path.is_file() else {}
    except (ValueError, TypeError, YAMLError) as error:
        raise InputError("has damaged metadata", path) from error


def provenance(folder: Path) -> dict[str, Any]:
    """Single facts, and the tables `data`, `recipe` and `versions`. A published model has them in its card."""
    record = read_record(folder / RECORD) or _from_card(folder / CARD)
    if record.get("preset") and not is_named_preset(record["preset"]):
        record["preset"] = WITHHELD
    return _public({name: record.get(name) for name in _FACTS}) | {
        "data": _public(options_in_effect(record.get("data") or {})),
        "recipe": _public(record.get("recipe") or {}),
        "versions": record.get("versions") or {},
    }
