"""One run of the modular network, on built-in pairs or the user's."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any

from lshape_hf.errors import InputError
from lshape_hf.files import read_json
from lshape_hf.models.modular.inflector import ModularInflector
from lshape_hf.models.modular.recipe import ModularRecipe, resolve_modular_recipe
from lshape_hf.models.modular.training import affix_candidates, fit_modular
from lshape_hf.models.prediction import with_predictions
from lshape_hf.paradigms.data import DataSpec, checked_parts, load_parts, parts_digest
from lshape_hf.paradigms.data.pairs.tasks import task_parts
from lshape_hf.paradigms.item_files import read_items
from lshape_hf.paradigms.items import Item, Parts
from lshape_hf.paradigms.phones import Inventory
from lshape_hf.runs import folder as run_folder
from lshape_hf.runs.basis import data_basis
from lshape_hf.runs.training import score_test_items, without_dev
from lshape_hf.scoring.accuracy import accuracy

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModularRun:
    task: str = "english"
    size: str = "regular"
    files: DataSpec | None = None
    """The user's pairs, in place of the task."""
    preset: str = "default"
    seed: int = 0
    """Decides a built-in task's split as well as training."""
    options: Mapping[str, Any] = field(default_factory=dict)

    def recipe(self) -> ModularRecipe:
        return resolve_modular_recipe(self.preset, self.options)

    def parts(self) -> Parts:
        """Nothing is chosen on dev items, so none of the user's pairs is held out."""
        if self.files is None:
            return task_parts(self.task, self.size, self.seed)._replace(dev=[])
        return checked_parts(without_dev(load_parts(self.files), self.files), self.files)


def _require_one_base(items: list[Item]) -> None:
    for item in items:
        if len(item.sources) != 1:
            raise InputError(f"the modular network takes one source form, not {len(item.sources)}", item.where)
        if (cell := item.sources[0].cell) != (first := items[0].sources[0].cell):
            raise InputError(f"the modular network inflects one base, but the tags are {first} and {cell}", item.where)


def _network_metrics(inflector: ModularInflector, test: list[Item]) -> dict[str, float]:
    readable = [item for item, obstacle in zip(test, inflector.obstacles(test), strict=True) if not obstacle]
    if not readable:
        return {}
    right = [form in item.targets for item, form in zip(readable, inflector.network_forms(readable), strict=True)]
    return {
        "network_accuracy": fmean(right + [False] * (len(test) - len(readable))),
        "rule_agreement": inflector.rule_agreement(readable),
    }


def train_modular(run: ModularRun, out: Path, overwrite: bool = False) -> dict[str, Any]:
    """Do the run, unless the folder already holds it, and return its metrics."""
    recipe, parts = run.recipe(), run.parts()
    _require_one_base(parts.train)
    for phone, twin in Inventory.of(parts.train, recipe.features).twins.items():
        logger.info(f"{twin} and {phone} have the same features, so {phone} is marked +is_{phone}; see --features")
    data = run.files.model_dump(mode="json") if run.files else {"task": run.task, "size": run.size}
    record = run_folder.new_record(ModularInflector.kind, run.preset, run.seed, recipe, data, parts_digest(parts))

    def fit(checkpoints: Path) -> tuple[ModularInflector, dict[str, Any]]:
        inflector, facts = fit_modular(
            parts.train, affix_candidates(parts.train, recipe), recipe, run.seed, checkpoints
        )
        return inflector, facts | (data_basis(run.files, parts) if run.files else {})

    def test(inflector: ModularInflector, draft: Path) -> dict[str, Any]:
        return (
            score_test_items(inflector, parts.test, 1, draft)
            | _network_metrics(inflector, parts.test)
            | {"train_accuracy": accuracy(with_predictions(inflector, parts.train)), "rules": len(inflector.rules())}
        )

    return run_folder.complete_run(out, record, overwrite, fit, test)


def run_examples(folder: Path, inflector: ModularInflector) -> list[Item]:
    """The items that a training folder offers as examples: its test items, or else the file it was trained on."""
    paths = [folder / run_folder.PREDICTIONS]
    if (folder / run_folder.RECORD).is_file():
        paths.append(Path(read_json(folder / run_folder.RECORD).get("data", {}).get("train") or ""))
    for path in filter(Path.is_file, paths):
        try:
            items = read_items(path)
        except InputError as error:  # The user did not ask for this file, and may have reused its name.
            logger.warning(f"no examples from {error}")
            continue
        logger.info(f"examples and agreement are from {path}")
        return [item for item, obstacle in zip(items, inflector.obstacles(items), strict=True) if not obstacle]
    return []
