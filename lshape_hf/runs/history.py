"""Whether the model that a run starts from has already met the run's test items."""

import logging
from pathlib import Path
from typing import Any

from lshape_hf.errors import InputError, without_notices
from lshape_hf.models.starts import RECORD, Start, find_start
from lshape_hf.paradigms.data import DataSpec, parts_digest, training_parts
from lshape_hf.paradigms.data.leaks import leak_units, name_verbs, verbs_in_two_parts
from lshape_hf.paradigms.items import Item, Parts

_MOST_ANCESTORS = 100
logger = logging.getLogger(__name__)


@without_notices()
def _trained_on(record: dict[str, Any]) -> list[Item] | None:
    """None unless the recorded data is still there, unchanged."""
    try:
        spec = DataSpec.parse(record["data"])
        files = [
            Path(name) for name in (spec.train, spec.dev, spec.test, spec.splits, spec.lexicon, spec.experiment) if name
        ]
        if any(path.exists() and not (path.is_file() or path.is_dir()) for path in files):  # A pipe would block.
            return None
        parts = training_parts(spec)
    except InputError, KeyError, TypeError:
        return None
    return parts.train if parts_digest(parts) == record.get("data_digest") else None


def _history(start: Start) -> tuple[list[list[Item]], bool]:
    """The training items of a model and of those that it went on from, and whether those are all that it met."""
    found, is_whole = [], True
    for _ in range(_MOST_ANCESTORS):
        if (items := _trained_on(record := start.read(RECORD))) is None:
            is_whole = False
        else:
            found.append(items)
        if not record.get("start_digest"):
            return found, is_whole
        try:
            if not (folder := Path(record["recipe"]["init_from"])).is_absolute():
                break
            if (start := find_start(str(folder))).digest != record["start_digest"]:
                break
        except InputError, KeyError, TypeError:
            break
    return found, False


def audit_start(start: Start, spec: DataSpec, parts: Parts) -> dict[str, Any]:
    """Refuse a leak unless it is to be kept. `complete` says whether all the earlier data could be checked."""
    earlier, is_whole = _history(start)
    leaks: dict[str, str] = {}
    for items in earlier if parts.test else ():
        unit, named = leak_units(both := Parts(items, [], parts.test), name_verbs(both))
        leaks |= dict.fromkeys(verbs_in_two_parts(named), unit)
    if leaks:
        name, unit = next(iter(leaks.items()))
        found = f"leak: it was trained on {len(leaks):,} test {unit}{'s' * (len(leaks) > 1)}, such as {name}"
        if spec.on_leak != "keep":
            raise InputError(f"{found}; test on others, or pass --on-leak keep", start.name)
        logger.warning(f"{start.name}: {found}, so the scores are too high")
    elif parts.test and not is_whole:
        logger.info(f"{start.name} may have met the test items: its training data is not all here to be checked")
    return {"leaks": len(leaks), "complete": is_whole}
