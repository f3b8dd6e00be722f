"""Finding the runs in a study folder, a training folder, or a folder of other systems' predictions."""

import re
from dataclasses import dataclass, field
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned
from lshape_hf.runs.folder import METRICS, PREDICTIONS, RECORD, STUDY_MANIFEST, is_finished

FOLDER_FORMAT = 1
NO_CONDITION = "all"
_RUN = r"_(?P<run>\d+(?:_\d+)*)"
_TABLE_NAME = re.compile(r"(?P<stem>.+)\.(tsv|csv|xlsx)(\.gz)?", re.IGNORECASE)
_RUN_FOLDER = re.compile(rf"(?P<condition>.+?){_RUN}")
# A system's name may have underscores, so a condition has none unless it looks like 10L_90NL.
_FILE_NAMES = (
    re.compile(rf"(?P<system>.+?)_(?P<condition>\d+[A-Z]+_\d+N[A-Z]+){_RUN}"),
    re.compile(rf"(?P<system>.+?)_(?P<condition>[^_]*[^_\d][^_]*){_RUN}"),
)


class RunFiles(NamedTuple):
    system: str
    condition: str
    run: str
    predictions: Path
    folder: Path | None = None
    """The training folder, for a model of ours."""


@dataclass(frozen=True)
class Contents:
    title: str
    runs: list[RunFiles]
    unfinished: list[str] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)


def read_record(path: Path) -> dict[str, Any]:
    """One of the JSON files of a study or run; empty if there is none."""
    return read_versioned(path, FOLDER_FORMAT) if path.exists() else {}


def is_study(folder: Path) -> bool:
    return (folder / STUDY_MANIFEST).is_file()


def natural_key(text: str) -> list[Any]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", text)]


def _in_order(runs: list[RunFiles], systems: list[str]) -> list[RunFiles]:
    rank = {system: place for place, system in enumerate(systems)}
    return sorted(runs, key=lambda run: (rank.get(run.system, len(rank)), *map(natural_key, run[:3])))


def _study(folder: Path) -> Contents:
    record = read_record(folder / STUDY_MANIFEST)
    settings = record.get("study", {})
    labels = [entry if isinstance(entry, str) else entry["name"] for entry in settings.get("variants", [])]
    planned = product(labels, settings.get("conditions", []), settings.get("runs", []))
    places = {folder / "runs" / label / f"{condition}_{run}" for label, condition, run in planned}
    places |= {place for place in folder.glob("runs/[!.]*/[!.]*") if place.is_dir()}
    runs, unfinished = [], []
    for place in sorted(places):
        if not (name := _RUN_FOLDER.fullmatch(place.name)):
            continue
        if is_finished(place):
            runs.append(RunFiles(place.parent.name, name["condition"], name["run"], place / PREDICTIONS, place))
        else:
            unfinished.append(f"{place.parent.name}/{place.name}")
    if not runs:
        raise InputError("the study has no finished run yet", folder)
    return Contents(record.get("name") or folder.resolve().name, _in_order(runs, labels), unfinished, settings)


def _training(folder: Path) -> Contents:
    if not is_finished(folder):
        raise InputError("the run is unfinished: it has no metrics.json", folder)
    if not (folder / PREDICTIONS).exists():
        raise InputError("the run has no predictions.tsv; was it trained without --test?", folder)
    record, title = read_record(folder / RECORD), folder.resolve().name
    data = record.get("data") or {}
    if data.get("train"):  # The lexicon and condition are then unused defaults.
        data = {}
    names = (record.get("variant") or title, data.get("condition") or NO_CONDITION, data.get("run") or "1")
    run = RunFiles(names[0], names[1], str(names[2]), folder / PREDICTIONS, folder)
    return Contents(title, [run], settings={"preset": record.get("preset"), "lexicon": data.get("lexicon")})


def _predictions(folder: Path) -> Contents:
    runs: dict[tuple[str, str, str], RunFiles] = {}
    for path in sorted(folder.glob("[!.]*")):
        if not (table := _TABLE_NAME.fullmatch(path.name)):
            continue
        stem = table["stem"]
        name = next(filter(None, (form.fullmatch(stem) for form in _FILE_NAMES)), None)
        key = (name["system"], name["condition"], name["run"]) if name else (stem, NO_CONDITION, "1")
        if key in runs:
            raise InputError(f"is the same run as {runs[key].predictions.name}; keep one of them", path)
        runs[key] = RunFiles(*key, path)
    if not runs:
        raise InputError("has no study.json, metrics.json or SYSTEM_CONDITION_RUN.tsv[.gz] files", folder)
    return Contents(folder.resolve().name, _in_order([*runs.values()], []))


def find_runs(folder: Path) -> Contents:
    if not folder.is_dir():
        raise InputError("is not a folder", folder)
    if is_study(folder):
        return _study(folder)
    if any((folder / name).exists() for name in (METRICS, RECORD)):
        return _training(folder)
    return _predictions(folder)
