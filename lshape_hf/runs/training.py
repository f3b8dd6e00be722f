"""One run: fit a learner, predict and score its test items, and leave a folder that is the checkpoint."""

import logging
import os
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Inflector
from lshape_hf.models.loading import load
from lshape_hf.models.prediction import with_predictions
from lshape_hf.models.registry import find_learner, register
from lshape_hf.models.starts import implied_variant
from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.data import DataSpec, names_data
from lshape_hf.paradigms.experiments import lexicon_name
from lshape_hf.paradigms.experiments.experiment import Experiment
from lshape_hf.paradigms.item_files import write_items
from lshape_hf.paradigms.items import Item
from lshape_hf.runs import folder as run_folder
from lshape_hf.runs.basis import data_basis
from lshape_hf.runs.history import audit_start
from lshape_hf.runs.record import Record, Run
lazy from lshape_hf.scoring.summary import score_items
lazy from lshape_hf.scoring.wug import suitable_wug
lazy from lshape_hf.scoring.wug.experiments import run_experiment
lazy from lshape_hf.scoring.wug.scores import require_askable
lazy from lshape_hf.scoring.wug.verbs import nonce_verbs

logger = logging.getLogger(__name__)


def _wug_point(nonce: Path | None, inflector: Inflector) -> dict[str, float]:
    if not (result := suitable_wug(inflector, nonce)):
        return {}
    summary = result.summary
    rates = {f"l_stem_rate_{gloss(cell)}": rate for cell, rate in summary["l_stem_rate"].items()}
    shares = summary["overall"] | rates | {"order_agreement": summary["order_agreement"]}
    return {f"wug_{name}": share for name, share in shares.items() if name != "items" and share is not None}


def _fit(record: Record, checkpoints: Path, show_progress: bool) -> tuple[Inflector, dict[str, Any]]:
    training = record.training(checkpoints, show_progress=show_progress, observe=partial(_wug_point, record.run.nonce))
    if record.run.nonce:  # A fault in the file should not wait until after training.
        nonce_verbs(record.run.nonce, training.exposure)
    for experiment in record.experiments:
        require_askable(training.exposure, experiment)
    history = {"start_audit": audit_start(record.start, record.run.data, record.parts)} if record.start else {}
    inflector = record.learner.inflector.fit(training)
    if not isinstance(inflector, Inflector):
        raise InputError(f"the method fit of {record.learner.name} must return the fitted learner")
    curves = {
        "dev_curve": {step: point.pop("dev_accuracy") for step, point in sorted(training.curve.items())},
        "wug_curve": {step: point for step, point in sorted(training.curve.items()) if point},
    }
    return inflector, {
        "parameters": None,
        **inflector.facts,
        **history,
        **{name: curve for name, curve in curves.items() if curve},
    }


def _score_test_items(inflector: Inflector, items: list[Item], beams: int, folder: Path) -> dict[str, Any]:
    if not items:
        return {}
    obstacles = Counter(filter(None, inflector.obstacles(items)))
    if obstacles:
        logger.warning(f"{obstacles.total():,} test items count as wrong, as {obstacles.most_common(1)[0][0]}")
    predicted = with_predictions(inflector, items, beams)
    write_items(folder / run_folder.PREDICTIONS, predicted)
    return score_items(predicted) | {"unreadable_items": obstacles.total()}


def _agreement(inflector: Inflector, experiment: Experiment, folder: Path) -> dict[str, Any]:
    result = run_experiment(inflector, experiment)
    result.save(folder)
    return {key: result.summary[key] for key in ("pearson", "spearman", "candidates", "unscored")}


def _complete(
    record: Record, out: Path, overwrite: bool, show_progress: bool
) -> tuple[dict[str, Any], Inflector | None]:
    """The metrics, and the model unless the folder already held the run."""
    fitted, parts = None, record.parts

    def fit(checkpoints: Path) -> tuple[Inflector, dict[str, Any]]:
        nonlocal fitted
        fitted, facts = _fit(record, checkpoints, show_progress)
        return fitted, facts | data_basis(record.run.data, parts, record.data.given)

    def test(inflector: Inflector, draft: Path) -> dict[str, Any]:
        metrics = _score_test_items(inflector, parts.test, getattr(record.recipe, "beams", 1), draft)
        if wug := suitable_wug(inflector, record.run.nonce):
            wug.save(draft)
        if record.experiments:
            metrics["experiments"] = {one.name: _agreement(inflector, one, draft) for one in record.experiments}
        own = inflector.own_metrics(parts.train, parts.test)
        if taken := own.keys() & metrics:
            raise InputError(f"own_metrics of {record.learner.name} would replace {min(taken)}; give it another name")
        record.content["own_metrics"] = [*own]
        return metrics | own

    return run_folder.complete_run(out, record, overwrite, fit, test), fitted


def train(run: Run, out: Path, overwrite: bool = False, show_progress: bool = True) -> dict[str, Any] | None:
    """Do the run, or what is left of it, and return the test metrics; None in a launcher's extra processes."""
    record = Record(run)
    if not int(os.environ.get("RANK", 0)):
        return _complete(record, out, overwrite, show_progress)[0]
    if overwrite or not run_folder.is_finished(out):
        _fit(record, run_folder.checkpoint_place(out, record), show_progress)
    return None


def planned_run(
    variant: str | None,
    data: Mapping[str, Any],
    preset: str | None,
    seed: int,
    options: Mapping[str, Any],
    experiments: Sequence[str] = (),
) -> Run:
    """A run as a command names it: without data it has the learner's usual, and the seed draws a task's split."""
    variant = variant or implied_variant(options.get("init_from"))
    lexicons = [*dict.fromkeys(filter(None, map(lexicon_name, experiments)))]
    if len(lexicons) > 1:
        raise InputError(f"{' and '.join(lexicons)} have different lexicons; train a model for each, or use a study")
    if lexicons:
        data = {**data, "experiment": lexicons[0]}
    elif not (experiments or names_data(data)):
        data = {**find_learner(variant).inflector.usual_data, **data}
    spec = DataSpec.parse({"run": str(seed), **data} if "task" in data else data)
    return Run(spec, variant, preset, seed, options, experiments=tuple(experiments))


def fit(
    variant: str | type[Inflector] | None = None,
    *,
    out: str | Path | None = None,
    preset: str | Path | None = None,
    seed: int = 0,
    overwrite: bool = False,
    **options: Any,
) -> Inflector:
    """Do what `lshape train` does, and return the model. Without `out`, nothing is tested or kept.

    The other keywords are the data options and the learner's own, with `_` for `-`.

    >>> model = fit("analogy", task="prefix", size="minimal")
    >>> model.inflect({"LEMMA": "pata"}, to="V;PST")
    'kupata'
    """
    given = {name: os.fspath(value) if isinstance(value, os.PathLike) else value for name, value in options.items()}
    named = given.pop("experiment", None) or []
    experiments = [named] if isinstance(named, str) else [*map(os.fspath, named)]
    data = {name: value for name in DataSpec.model_fields if (value := given.pop(name, None)) is not None}
    name = variant if isinstance(variant, str | None) else register(variant)
    record = Record(planned_run(name, data, os.fspath(preset) if preset else None, seed, given, experiments))
    if out is not None:
        if fitted := _complete(record, Path(out), overwrite, show_progress=True)[1]:
            return fitted
        if record.learner.inflector.defines("from_folder"):
            return load(Path(out))
    with TemporaryDirectory() as scratch:
        return _fit(record, Path(scratch), show_progress=True)[0]
