"""What goes up for a model, a study, a dataset or a metric. A file that is not named here never does."""

import logging
import re
import sys
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

from huggingface_hub import metadata_load
from yaml import YAMLError

from lshape_hf.errors import InputError
from lshape_hf.files import json_text, read_versioned
from lshape_hf.hub.cards.figures import HEAT_MAP, WUG_PROFILE, card_figures
from lshape_hf.hub.cards.markdown import CARD
from lshape_hf.hub.cards.metric import metric_card
from lshape_hf.hub.cards.model import Address, model_card, study_card
from lshape_hf.models.inflector import MANIFEST, Inflector, read_manifest
from lshape_hf.models.loading import load
from lshape_hf.models.registry import inflector_class, learners
from lshape_hf.paradigms.data import export
from lshape_hf.progress import progress_bar
from lshape_hf.publishing import settle
from lshape_hf.reports.folders import find_runs, is_study, read_record
from lshape_hf.runs.folder import METRICS, RECORD
from lshape_hf.scoring import metric_modules
from lshape_hf.scoring.wug import WUG_SUMMARY

Files = dict[str, Path | bytes]
"""A path in the repository → a file here, or content made for the occasion."""

_CODE = "*_lshape.py"
_COMMON_FILES = (MANIFEST, METRICS, WUG_SUMMARY, HEAT_MAP, WUG_PROFILE, CARD)
_CONSENT = "stores forms of its training data, which anyone with access could read; pass --with-training-forms"
logger = logging.getLogger(__name__)


def model_file_names(*kinds: type[Inflector]) -> list[str]:
    """All that `model_files` may give for these kinds. Beside another kind, a `config.json` may be the user's."""
    return [*dict.fromkeys(chain(_COMMON_FILES, *(kind.files for kind in kinds)))]


@dataclass(frozen=True)
class Layout:
    """A sort of repository. The two patterns match whole paths in it."""

    name: str
    repo_type: str
    marker: str
    """A file by which an earlier push of this sort is known."""
    replaced: str
    """The files of an earlier push that must not outlive it."""


def model_layout(is_study: bool = False) -> Layout:
    names = "|".join(map(re.escape, model_file_names(*(learner.inflector for learner in learners()))))
    if is_study:
        return Layout("study", "model", f"[^/]+/[^/]+/{re.escape(MANIFEST)}", f"(?:[^/]+/[^/]+/)?(?:{names})")
    return Layout("model", "model", re.escape(MANIFEST), names)


DATASET = Layout("dataset", "dataset", re.escape(export.MANIFEST), r"data/[\w-]+/\w+\.parquet")


@dataclass(frozen=True)
class Upload:
    layout: Layout
    files: Files


def model_files(folder: Path, inflector: Inflector, address: Address) -> Files:
    """The checkpoint and its scores, with a new card."""
    if not inflector.files:
        raise InputError(f"cannot be published: the class {inflector.kind} does not name its `files`", folder)
    if inflector.unpublishable:
        raise InputError(f"cannot be published: it {inflector.unpublishable}", folder)
    copied = (*inflector.files, MANIFEST, METRICS)
    files: Files = {name: folder / name for name in copied if (folder / name).is_file()}
    metrics, wug = read_record(folder / METRICS), read_record(folder / WUG_SUMMARY)
    if metrics.pop("experiments", None):  # They may be the user's own, and are named for their files.
        files[METRICS] = f"{json_text(metrics)}\n".encode()
    if wug:
        wug.pop("unreadable_verbs", None)  # They may be the user's own.
        files[WUG_SUMMARY] = f"{json_text(wug)}\n".encode()
    figures = card_figures(metrics, wug)
    card = model_card(folder, inflector, address, metrics, wug, figures)
    return {CARD: str(card).encode(), **files, **figures}


def finished_runs(study: Path) -> dict[str, Path]:
    """By their place under `runs/`, such as `copy/10L_90NL_1_1`."""
    contents = find_runs(study)
    if contents.unfinished:
        logger.warning(f"left out as unfinished: {len(contents.unfinished)}, such as {contents.unfinished[0]}")
    runs = {f"{run.system}/{run.folder.name}": run.folder for run in contents.runs if run.folder}
    if closed := [
        name for name, run in runs.items() if not getattr(inflector_class(read_manifest(run)[0]), "files", ())
    ]:
        cause = "unknown here (name a class's file with --learner), or name no `files`"
        if len(closed) == len(runs):
            raise InputError(f"has no run that can be published: their learners are {cause}", study)
        logger.warning(f"left out: {', '.join(closed)}. Their learners are {cause}")
    return {name: run for name, run in runs.items() if name not in closed}


def _model(folder: Path, repository: str, with_training_forms: bool) -> Upload:
    inflector = load(folder)
    if inflector.stores_training_forms and not with_training_forms:
        raise InputError(f"{_CONSENT} to publish it", folder)
    return Upload(model_layout(), model_files(folder, inflector, Address(repository)))


def _shared_code(files: Files) -> Files:
    """Transformers takes a subfolder's code from the top of the repository."""
    copies = [path for path in files.values() if isinstance(path, Path) and path.match(_CODE)]
    newest = {path.name: path for path in sorted(copies, key=lambda path: path.stat().st_mtime)}
    if any(path.read_bytes() != newest[path.name].read_bytes() for path in copies):
        logger.warning("the runs hold different versions of the model's code; Transformers will load the newest")
    return {**newest}


def _study(folder: Path, repository: str, with_training_forms: bool) -> Upload:
    runs = finished_runs(folder)
    files: Files = {}
    metrics: dict[str, dict[str, Any]] = {}
    with progress_bar(sys.stderr.isatty()) as bar:
        for name, run in bar.track(list(runs.items()), description="writing cards"):
            inflector = load(run)
            if with_training_forms or not inflector.stores_training_forms:
                own = model_files(run, inflector, Address(repository, name))
                files |= {f"{name}/{file}": content for file, content in own.items()}
                metrics[name] = read_record(run / METRICS)
    if not metrics:
        raise InputError(f"every run {_CONSENT} to publish them", folder)
    if withheld := [name for name in runs if name not in metrics]:
        logger.warning(f"left out: {', '.join(withheld)}. Each {_CONSENT} to include it")
    card = str(study_card(repository, metrics)).encode()
    return Upload(model_layout(is_study=True), {CARD: card, **_shared_code(files), **files})


def _dataset(folder: Path) -> Upload:
    read_versioned(folder / export.MANIFEST, export.EXPORT_FORMAT)
    try:
        configs = (metadata_load(folder / CARD) or {})["configs"]
        tables = sorted({entry["path"] for config in configs for entry in config["data_files"]})
    except (OSError, ValueError, KeyError, TypeError, YAMLError) as error:
        raise InputError("does not list the configurations; export the data again", folder / CARD) from error
    for name in tables:
        if not (re.fullmatch(DATASET.replaced, name) and (folder / name).is_file()):
            raise InputError(f"lists {name}, which is no table of this export", folder / CARD)
    return Upload(DATASET, {name: folder / name for name in (CARD, export.MANIFEST, *tables)})


def _metric(script: Path, repository: str) -> Upload:
    name = repository.partition("/")[2]
    if "." in name:
        raise InputError("`evaluate` imports a metric by its repository's name, which can have no dot", repository)
    layout = Layout("metric", "space", marker := re.escape(f"{name}.py"), marker)
    return Upload(layout, {CARD: str(metric_card(script.stem, repository)).encode(), f"{name}.py": script})


def gather(folder: Path, repository: str, with_training_forms: bool = False) -> Upload:
    """All that a push of `folder` would send. It needs no network, and writes nothing."""
    if not folder.exists() and str(folder) in metric_modules.METRICS:
        folder = Path(metric_modules.metric_path(str(folder)))
    if not folder.is_dir():
        raise InputError("is not a folder", folder)
    settle(folder)
    if is_study(folder):
        return _study(folder, repository, with_training_forms)
    if (folder / export.MANIFEST).is_file():
        return _dataset(folder)
    if (folder / MANIFEST).is_file() or (folder / RECORD).is_file():
        return _model(folder, repository, with_training_forms)
    for name in metric_modules.METRICS:
        if (script := folder / f"{name}.py").is_file():
            return _metric(script, repository)
    raise InputError("is no training folder, study, exported dataset or metric module", folder)
