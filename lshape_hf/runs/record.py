"""What a run is, as `run.json` holds it, and whether a stored run is the same one."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

from lshape_hf.errors import InputError
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.presets import chosen_preset, resolve_recipe
from lshape_hf.models.registry import DEFAULT_VARIANT, Learner, find_learner
from lshape_hf.models.starts import Start, find_start
from lshape_hf.models.training import Training
from lshape_hf.paradigms.data import DataSpec, holds_out_dev, load_parts, parts_digest, training_parts
from lshape_hf.paradigms.experiments import load_experiments
from lshape_hf.paradigms.items import Parts
from lshape_hf.paradigms.lexicons.loading import lexicon_sounds
from lshape_hf.paradigms.stems import pattern_of_items
from lshape_hf.version import __version__

RUN_FORMAT = 1
_LIBRARIES = ("torch", "transformers", "accelerate", "numpy", "scikit-learn")
_OTHER = {
    "code_digest": "other code",
    "start_digest": "another model to start from",
    "nonce_digest": "other nonce items",
    "experiments": "other experiments",
}


def _stamp(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns


@dataclass(frozen=True)
class Run:
    data: DataSpec = field(default_factory=DataSpec)
    variant: str = DEFAULT_VARIANT
    preset: str | None = None
    """By default the learner's usual one for the data."""
    seed: int = 0
    options: Mapping[str, Any] = field(default_factory=dict)
    """Options that replace the preset's."""
    nonce: Path | None = None
    """The user's nonce verbs, for the wug test that follows training."""
    experiments: tuple[str, ...] = ()
    """The experiments to run after training, by name or file."""

    @property
    def learner(self) -> Learner:
        return find_learner(self.variant)

    def recipe(self) -> Any:
        """Before the data is read, and so with the preset that is usual for a lexicon."""
        return resolve_recipe(self.variant, self.preset, self.options)

    def start(self) -> Start | None:
        """The model that it starts from."""
        return find_start(name) if (name := getattr(self.recipe(), "init_from", None)) else None

    def request_digest(self) -> str | None:
        """Of all that the run is made from, so that a finished one is known without reading its data into items.

        It differs more often than the run does, such as after an upgrade. A pipe cannot be read twice, and gives None.
        """
        data = self.data
        named = [data.lexicon, data.splits, data.train, data.dev, data.test, data.experiment, self.nonce]
        files = [path for name in (*named, *self.experiments) if name and (path := Path(name)).exists()]
        # A Paralex package names other files, which only its reader knows.
        if not all(path.is_file() and path.suffix.lower() != ".json" for path in files):
            return None
        request = [__version__, self, self.recipe(), self.learner.code_digest, *map(_stamp, files)]
        request += [start.digest] if (start := self.start()) else []
        return hashlib.sha256(repr(request).encode()).hexdigest()[:16]


class RunData:
    """The items of a data specification, which the runs of a study share."""

    def __init__(self, spec: DataSpec) -> None:
        self.spec, self.given = spec, load_parts(spec)
        self.parts = training_parts(spec, self.given)
        self.digest = parts_digest(self.parts)

    @cached_property
    def without_dev(self) -> Parts:
        """For a learner that chooses nothing on dev items: what was held out for it goes back into train."""
        train, dev, test = self.parts
        return Parts(train + dev, [], test) if holds_out_dev(self.spec) else self.parts


class Record:
    def __init__(self, run: Run, data: RunData | None = None) -> None:
        run.recipe()  # A misspelt option should not wait until the data is read.
        if run.nonce and not run.nonce.is_file():
            raise InputError("does not exist", run.nonce)
        request = run.request_digest()  # Before the data is read, in case it changes meanwhile.
        self.experiments = load_experiments(run.experiments)
        self.run, self.learner, self.data = run, run.learner, data or RunData(run.data)
        self.recipe = resolve_recipe(run.variant, run.preset, run.options, self.data.parts.train)
        recipe = self.recipe.model_dump(mode="json")
        self.start = run.start()
        self.content: dict[str, Any] = {
            "format": RUN_FORMAT,
            "variant": self.learner.name,
            "preset": chosen_preset(self.learner, run.preset, self.data.parts.train) if self.recipe.presets else None,
            "seed": run.seed,
            "recipe": recipe or None,
            "data": run.data.model_dump(mode="json"),
            "data_digest": self.data.digest,
            "nonce_digest": hashlib.sha256(run.nonce.read_bytes()).hexdigest()[:16] if run.nonce else None,
            "experiments": {experiment.name: experiment.digest for experiment in self.experiments} or None,
            "code_digest": self.learner.code_digest,
            "request_digest": request,
            "start_digest": self.start and self.start.digest,
            "versions": {"lshape-hf": __version__} | {name: version(name) for name in _LIBRARIES},
        }

    @property
    def parts(self) -> Parts:
        """As the learner meets them."""
        return self.data.parts if self.learner.inflector.uses_dev else self.data.without_dev

    def training(self, checkpoints: Path, **options: Any) -> Training:
        train, dev, _ = self.parts
        pattern = str(pattern_of_items(train))  # Files may name their own.
        exposure = Exposure.of(train, self.run.data.built_in_lexicon, pattern)
        exposure = replace(exposure, sounds=lexicon_sounds(self.run.data))
        return Training(train, exposure, self.recipe, self.run.seed, dev, checkpoints, **options)

    def _has_the_items_of(self, digest: str | None) -> bool:
        if digest == self.data.digest:
            return True
        return not self.learner.inflector.uses_dev and digest == parts_digest(self.parts._replace(dev=[]))

    def difference(self, stored: Mapping[str, Any]) -> str | None:
        """How a stored run differs from this one. An option that is newer than that run had its default."""
        for key in ("variant", "seed", *_OTHER):
            if (old := stored.get(key)) != self.content[key]:
                return _OTHER.get(key) or f"{key} {old}, not {self.content[key]}"
        old = type(self.recipe).model_construct().model_dump(mode="json") | (stored.get("recipe") or {})
        for name, value in (self.content["recipe"] or {}).items():
            if old.get(name) != value and name != "init_from":  # A model is known by its digest, wherever it is.
                return f"another recipe ({f'{name} {old.get(name)}, not {value}':.100})"
        return None if self._has_the_items_of(stored.get("data_digest")) else "other data items"
