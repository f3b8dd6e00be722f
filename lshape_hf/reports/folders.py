"""Finding the runs in a study folder, a training folder, a folder of other systems' predictions, or a mixture."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import combinations, product
from pathlib import Path
from typing import Any, NamedTuple

from lshape_hf.errors import InputError
from lshape_hf.files import read_versioned
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.item_files import iter_items
from lshape_hf.runs.folder import METRICS, PREDICTIONS, RECORD, STUDY_FORMAT, STUDY_MANIFEST, is_finished
from lshape_hf.runs.grid import NO_CONDITION
from lshape_hf.runs.record import RUN_FORMAT
from lshape_hf.scoring.summary import SCORES_FORMAT
from lshape_hf.scoring.wug import WUG_FORMAT, WUG_RESPONSES, WUG_SUMMARY

_OF_CONDITION_OR_RUN = ("condition", "run", "task", "experiment")
_RUN = r"_(?P<run>\d+(?:_\d+)*)"
_TABLE_NAME = re.compile(r"(?P<stem>.+)\.(tsv|csv|xlsx)(\.gz)?", re.IGNORECASE)
_RUN_FOLDER = re.compile(rf"(?P<condition>.+?){_RUN}")
# A system's name may have underscores, so a condition has none unless it looks like 10L_90NL.
_FILE_NAMES = (
    re.compile(rf"(?P<system>.+?)_(?P<condition>\d+[A-Z]+_\d+N[A-Z]+){_RUN}"),
    re.compile(rf"(?P<system>.+?)_(?P<condition>[^_]*[^_\d][^_]*){_RUN}"),
)

logger = logging.getLogger(__name__)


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
    swept: dict[str, dict[str, str]] = field(default_factory=dict)
    """Condition → option → its value there, in a study with a sweep."""
    left_out: list[str] = field(default_factory=list)
    """Tables and folders that lie among the runs, but are not counted as one."""
    other_pages: dict[str, str] = field(default_factory=dict)
    """In a study of several patterns: the address of each other pattern's page → what it is about."""


def read_record(path: Path) -> dict[str, Any]:
    """One of the JSON files of a study or run; empty if there is none."""
    newest = {RECORD: RUN_FORMAT, STUDY_MANIFEST: STUDY_FORMAT, METRICS: SCORES_FORMAT, WUG_SUMMARY: WUG_FORMAT}
    return read_versioned(path, newest[path.name]) if path.exists() else {}


def _migrated(manifest: dict[str, Any]) -> dict[str, Any]:
    """A `study.json` of format 1 does not list its jobs, which were all combinations of three lists."""
    if manifest.get("format", 1) > 1:
        return manifest
    settings = manifest.get("study", {})
    systems = [entry if isinstance(entry, str) else entry["name"] for entry in settings.get("variants", [])]
    planned = product(systems, settings.get("conditions", []), settings.get("runs", []))
    return manifest | {"jobs": [dict(zip(("system", "condition", "label"), job, strict=True)) for job in planned]}


def is_study(folder: Path) -> bool:
    return (folder / STUDY_MANIFEST).is_file()


def natural_key(text: str) -> list[Any]:
    return [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", text)]


def _in_order(runs: list[RunFiles], systems: list[str]) -> list[RunFiles]:
    rank = {system: place for place, system in enumerate(systems)}
    return sorted(runs, key=lambda run: (rank.get(run.system, len(rank)), *map(natural_key, run[:3])))


def _study(folder: Path) -> Contents:
    record = _migrated(read_record(folder / STUDY_MANIFEST))
    settings, jobs = record.get("study", {}), record.get("jobs", [])
    labels = [*dict.fromkeys(job["system"] for job in jobs)]
    # A folder's name is read only if it is not listed: `size_100_1` does not say where its condition ends.
    places = {
        place: parsed.groupdict()
        for place in folder.glob("runs/[!.]*/[!.]*/")
        if (parsed := _RUN_FOLDER.fullmatch(place.name))
    }
    for job in jobs:
        places[folder / "runs" / "{system}/{condition}_{label}".format_map(job)] = job | {"run": job["label"]}
    runs, unfinished = [], []
    for place, name in sorted(places.items()):
        if is_finished(place):
            runs.append(RunFiles(place.parent.name, name["condition"], name["run"], place / PREDICTIONS, place))
        else:
            unfinished.append(f"{place.parent.name}/{place.name}")
    if not runs:
        raise InputError("the study has no finished run yet", folder)
    swept = {job["condition"]: job["swept"] for job in jobs if job.get("swept")}
    return Contents(record.get("name") or folder.resolve().name, _in_order(runs, labels), unfinished, settings, swept)


def was_tested(folder: Path | None) -> bool:
    """Whether a run met test items. Another system's has no folder, and did."""
    return not folder or (folder / PREDICTIONS).exists() or "accuracy" in read_record(folder / METRICS)


def is_reportable(folder: Path | None) -> bool:
    return was_tested(folder) or "experiments" in read_record(Path(folder or "", METRICS))


def _training(folder: Path) -> Contents:
    if not is_finished(folder):
        raise InputError("the run is unfinished: it has no metrics.json", folder)
    if not is_reportable(folder):
        raise InputError("the run has no predictions.tsv; was it trained without --test?", folder)
    record, title = read_record(folder / RECORD), folder.resolve().name
    data = record.get("data") or {}
    if data.get("train"):  # The lexicon and condition are then unused defaults.
        data = {}
    elif data.get("task"):
        data = {"condition": data["task"], "run": data.get("run")}
    elif data.get("experiment"):
        data = {"condition": data["experiment"], "run": str(record.get("seed", 0))}
    names = (record.get("variant") or title, data.get("condition") or NO_CONDITION, data.get("run") or "1")
    run = RunFiles(names[0], names[1], str(names[2]), folder / PREDICTIONS, folder)
    return Contents(title, [run], settings={"preset": record.get("preset"), "lexicon": data.get("lexicon")})


def _is_training(folder: Path) -> bool:
    return any((folder / name).exists() for name in (METRICS, RECORD))


def _has_predictions(path: Path) -> bool:
    try:
        return any(iter_items(path, needs=("target", "prediction")))
    except InputError:
        return False


def _tables(folder: Path) -> Iterator[tuple[RunFiles, bool]]:
    """Each table as a run, and whether it is named like one."""
    for path in sorted(folder.glob("[!.]*")):
        if (table := _TABLE_NAME.fullmatch(path.name)) and not path.is_dir():
            name = next(filter(None, (form.fullmatch(table["stem"]) for form in _FILE_NAMES)), None)
            key = (name["system"], name["condition"], name["run"]) if name else (table["stem"], NO_CONDITION, "1")
            yield RunFiles(*key, path), bool(name)


def _making(record: dict[str, Any]) -> tuple[Any, ...]:
    """What the runs of one system have in common. An option that is newer than a record had its default."""
    usual = DataSpec().model_dump(mode="json")
    data = {name: value for name, value in (record.get("data") or {}).items() if value != usual.get(name)}
    return record.get("recipe"), record.get("code_digest"), data | dict.fromkeys(_OF_CONDITION_OR_RUN)


def _told_apart(runs: list[RunFiles]) -> list[RunFiles]:
    """Training folders of one variant are one system, unless they have the same run or were made differently."""
    made = {run: _making(read_record(run.predictions.with_name(RECORD))) for run in runs}
    mixed = {
        one.system
        for one, other in combinations(runs, 2)
        if one.system == other.system and (one[:3] == other[:3] or made[one] != made[other])
    }
    return [run._replace(system=run.predictions.parent.name) if run.system in mixed else run for run in runs]


def find_runs(folder: Path) -> Contents:
    """The folder's own runs, its tables of predictions, and the studies and training folders directly in it."""
    if not folder.is_dir():
        raise InputError("is not a folder", folder)
    study, training = is_study(folder), _is_training(folder)
    own = _study(folder) if study else _training(folder) if training else Contents(folder.resolve().name, [])
    runs, trained = (own.runs.copy(), []) if study else ([], own.runs.copy())
    unfinished, left_out = own.unfinished.copy(), []
    for place in sorted(folder.glob("[!.]*/")):
        if study and (is_study(place) or _is_training(place)):  # A study's models are those under runs/.
            left_out.append(place.name)
        elif is_study(place):
            inner = _study(place)
            runs += inner.runs
            unfinished += [f"{place.name}/{name}" for name in inner.unfinished]
        elif is_finished(place) and is_reportable(place):
            trained += _training(place).runs
        elif _is_training(place):
            (left_out if is_finished(place) else unfinished).append(place.name)
    runs += _told_apart(trained)
    for run, is_named in _tables(folder):
        if training and run.predictions.name in (PREDICTIONS, WUG_RESPONSES):
            continue
        # Beside a model of ours, a table may as well be its data or the user's notes.
        if not (study or training) or is_named or _has_predictions(run.predictions):
            runs.append(run)
        else:
            left_out.append(run.predictions.name)
    if not runs:
        raise InputError("has no study.json, metrics.json or SYSTEM_CONDITION_RUN.tsv[.gz] files", folder)
    seen: dict[tuple[str, str, str], RunFiles] = {}
    for run in runs:
        if (first := seen.setdefault(run[:3], run)) is not run:
            cause = f"is the same run as {first.predictions.relative_to(folder)}; keep one of them"
            raise InputError(cause, run.predictions)
    if left_out:
        logger.info(f"Not counted as runs: {', '.join(left_out)}")
    ordered = _in_order(runs, [*dict.fromkeys(run.system for run in own.runs)])
    settings = own.settings if len(runs) == len(own.runs) else {}
    return replace(own, runs=ordered, unfinished=unfinished, settings=settings, left_out=left_out)
