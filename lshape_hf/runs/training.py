"""One run: train a model, predict and score its test items, and leave a folder that is the checkpoint."""

import hashlib
import logging
import os
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure, Inflector
from lshape_hf.models.loading import inflector_class
from lshape_hf.models.prediction import with_predictions
from lshape_hf.models.transformer.recipe import BASELINES, DEFAULT_VARIANT, Recipe, resolve_recipe
from lshape_hf.paradigms.data import DataSpec, holds_out_dev, parts_digest, training_parts
from lshape_hf.paradigms.item_files import write_items
from lshape_hf.paradigms.items import Item, Parts
from lshape_hf.paradigms.stems import is_from_lemma
from lshape_hf.runs import folder as run_folder
from lshape_hf.runs.basis import data_basis
from lshape_hf.scoring.summary import score_items
from lshape_hf.scoring.wug import save_wug
from lshape_hf.scoring.wug.verbs import nonce_verbs
lazy from lshape_hf.models.networks.trainer import build_trainer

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


def without_dev(parts: Parts, spec: DataSpec) -> Parts:
    """For a learner that chooses nothing on dev items: what was held out for it goes back into train."""
    return Parts(parts.train + parts.dev, [], parts.test) if holds_out_dev(spec) else parts


def fit_baseline(run: Run, parts: Parts) -> Inflector:
    baseline: Any = inflector_class(run.variant)
    return baseline.fit(parts.train, run.exposure(parts))


def _fit(run: Run, parts: Parts, checkpoints: Path, show_progress: bool) -> tuple[Inflector, dict[str, Any]]:
    if (recipe := run.recipe()) is None:
        return fit_baseline(run, parts), {"parameters": None}
    trainer = build_trainer(parts, run.exposure(parts), recipe, run.seed, checkpoints)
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
    if recipe is None:  # After the digest, which is of the data whoever learns it.
        parts = without_dev(parts, run.data)
    if run.nonce:  # A fault in the file should not wait until after training.
        nonce_verbs(run.nonce, run.exposure(parts))
    if int(os.environ.get("RANK", 0)):
        if overwrite or not run_folder.is_finished(out):
            _fit(run, parts, run_folder.checkpoint_place(out, record), show_progress)
        return None

    def fit(checkpoints: Path) -> tuple[Inflector, dict[str, Any]]:
        inflector, facts = _fit(run, parts, checkpoints, show_progress)
        return inflector, facts | data_basis(run.data, parts)

    def test(inflector: Inflector, draft: Path) -> dict[str, Any]:
        metrics = score_test_items(inflector, parts.test, recipe.beams if recipe else 1, draft)
        save_wug(inflector, draft, run.nonce)
        return metrics

    return run_folder.complete_run(out, record, overwrite, fit, test)
