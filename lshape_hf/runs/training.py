"""One run: train a model, predict and score its test items, and leave a folder that is the checkpoint."""

import hashlib
import logging
import os
import shutil
import time
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from lshape_hf.errors import InputError
from lshape_hf.files import read_json, write_json
from lshape_hf.models.loading import inflector_class
from lshape_hf.paradigms.data import DataSpec, parts_digest, training_parts
from lshape_hf.paradigms.inflector import MANIFEST, Exposure, Inflector
from lshape_hf.paradigms.item_files import write_items
from lshape_hf.paradigms.items import Item, Parts
from lshape_hf.paradigms.stems import is_from_lemma
from lshape_hf.runs import folder as run_folder
from lshape_hf.runs.prediction import with_predictions
from lshape_hf.runs.recipes import BASELINES, DEFAULT_VARIANT, Recipe, resolve_recipe
from lshape_hf.scoring.summary import score_items
from lshape_hf.scoring.wug import save_wug
from lshape_hf.scoring.wug_verbs import nonce_verbs
lazy from lshape_hf.runs.trainer import build_trainer, prepare

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Run:
    data: DataSpec = field(default_factory=DataSpec)
    variant: str = DEFAULT_VARIANT
    preset: str | None = None
    """By default `quick`, or `inflection` for lemma → form data."""
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    """Recipe options that replace the preset's."""
    nonce: Path | None = None
    """The user's nonce verbs, for the wug test that follows training."""

    def recipe(self) -> Recipe | None:
        """A baseline has none."""
        if self.variant not in BASELINES:
            return resolve_recipe(self.variant, self.preset or "quick", self.options)
        if self.options:
            raise InputError(f"{self.variant} has no option {next(iter(self.options))!r}")
        if self.preset:  # A study gives its preset to the baselines too, but a misspelt one is still a fault.
            resolve_recipe(DEFAULT_VARIANT, self.preset)
        return None

    def exposure(self, parts: Parts) -> Exposure:
        return Exposure.of(parts.train, self.data.built_in_lexicon, self.data.pattern)

    def record(self, data_digest: str) -> dict[str, Any]:
        if self.nonce and not self.nonce.is_file():
            raise InputError("does not exist", self.nonce)
        preset = None if self.variant in BASELINES else self.preset
        nonce_digest = hashlib.sha256(self.nonce.read_bytes()).hexdigest()[:16] if self.nonce else None
        data = self.data.model_dump(mode="json")
        return run_folder.new_record(self.variant, preset, self.seed, self.recipe(), data, data_digest, nonce_digest)


def fit_baseline(run: Run, parts: Parts) -> Inflector:
    baseline: Any = inflector_class(run.variant)
    return baseline.fit(parts.train, run.exposure(parts))


def _fit(run: Run, parts: Parts, out: Path, show_progress: bool) -> tuple[Inflector, dict[str, Any]]:
    if (recipe := run.recipe()) is None:
        return fit_baseline(run, parts), {"parameters": None}
    trainer = build_trainer(parts, run.exposure(parts), recipe, run.seed, out / run_folder.CHECKPOINTS)
    return trainer.inflector, trainer.fit(show_progress)


def score_test_items(inflector: Inflector, items: list[Item], beams: int, folder: Path) -> dict[str, Any]:
    if not items:
        return {}
    obstacles = Counter(filter(None, inflector.obstacles(items)))
    if obstacles:
        logger.warning(f"{obstacles.total():,} test items count as wrong, as {obstacles.most_common(1)[0][0]}")
    predicted = with_predictions(inflector, items, beams)
    write_items(folder / run_folder.PREDICTIONS, predicted)
    return score_items(predicted) | {"unreadable_items": obstacles.total()}


def train(run: Run, out: Path, overwrite: bool = False, show_progress: bool = True) -> dict[str, Any] | None:
    """Do the run, or what is left of it, and return the test metrics; None in a launcher's extra processes."""
    run.recipe()  # A misspelt option should not wait until the data is read.
    parts = training_parts(run.data)
    if run.preset is None:
        run = replace(run, preset="inflection" if all(map(is_from_lemma, parts.train)) else "quick")
    recipe = run.recipe()
    record = run.record(parts_digest(parts))
    if run.nonce:  # A fault in the file should not wait until after training.
        nonce_verbs(run.nonce, run.exposure(parts))
    if int(os.environ.get("RANK", 0)):
        if overwrite or not run_folder.is_finished(out):
            _fit(run, parts, out, show_progress)
        return None
    if overwrite and recipe:  # What would refuse this run should do so while the earlier one is still whole.
        prepare(parts, run.exposure(parts), recipe, run.seed)

    def test(inflector: Inflector, draft: Path) -> dict[str, Any]:
        metrics = score_test_items(inflector, parts.test, recipe.beams if recipe else 1, draft)
        save_wug(inflector, draft, run.nonce)
        return metrics

    return fill_folder(out, record, overwrite, lambda: _fit(run, parts, out, show_progress), test)


def fill_folder[Model: Inflector](
    out: Path,
    record: dict[str, Any],
    overwrite: bool,
    fit: Callable[[], tuple[Model, dict[str, Any]]],
    test: Callable[[Model, Path], dict[str, Any]],
) -> dict[str, Any]:
    """Fit, save and test a model, unless the folder already holds this run. `test` may write beside the model."""
    with run_folder.claimed(out, record, overwrite):
        if run_folder.is_finished(out):
            logger.info(f"{out} already holds this run")
            return read_json(out / run_folder.METRICS)
        started, resumed = time.perf_counter(), run_folder.has_checkpoint(out)
        inflector, facts = fit()
        facts["training_seconds"] = None if resumed else round(time.perf_counter() - started, 1)
        with TemporaryDirectory(dir=out, prefix=".partial-") as scratch:
            draft = Path(scratch)
            inflector.save(draft)
            metrics = test(inflector, draft)
            # The manifest goes last: a folder that has one can be loaded.
            files = sorted(draft.iterdir(), key=lambda path: path.name == MANIFEST)
            write_json(out / run_folder.RECORD, record | facts | {"files": [path.name for path in files]})
            for path in files:
                path.replace(out / path.name)
        write_json(out / run_folder.METRICS, metrics)
        shutil.rmtree(out / run_folder.CHECKPOINTS, ignore_errors=True)
        return metrics
