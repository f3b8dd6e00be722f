"""A study file, and the runs that it stands for."""

from collections import Counter
from itertools import product
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, model_validator

from lshape_hf.errors import InputError
from lshape_hf.models.transformer.recipe import BASELINES
from lshape_hf.paradigms.data import DataSpec
from lshape_hf.paradigms.data.conditions import parse_run
from lshape_hf.runs.sbatch import sbatch_parameters
from lshape_hf.runs.training import Run
from lshape_hf.settings import Settings, read_yaml

_ALL_RUNS = [f"{split}_{subsample}" for split in (1, 2, 3) for subsample in (1, 2, 3, 4)]
_DATA_OPTIONS = ("lexicon", "splits", "on_leak", "pattern", "verbs", "group_relatives", "match_classes", "source_order")
MOST_RUNS = 10_000
_FOLDER_NAME = r"^\w[\w.+-]{0,79}$"


def _listed(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


def _named(value: Any) -> Any:
    """A bare variant, or a mapping with `variant`, an optional `name`, and options of its own."""
    if isinstance(value, dict):  # As a preset file has them: each variant's name, then its options.
        value = [{"variant": name} | own if isinstance(own, dict) else own or name for name, own in value.items()]
    entries = [{"variant": entry} if isinstance(entry, str) else entry for entry in _listed(value)]
    return [
        {
            "name": entry.get("name", entry.get("variant")),
            "variant": entry.get("variant"),
            "options": {key: option for key, option in entry.items() if key not in ("name", "variant")},
        }
        if isinstance(entry, dict)
        else entry
        for entry in entries
    ]


class System(Settings):
    variant: str
    name: Annotated[str, Field(pattern=_FOLDER_NAME)]
    options: dict[str, Any]


class Job(NamedTuple):
    name: str
    """The run's folder under `runs/`."""
    run: Run


class Study(Settings):
    """`docs/study.md` describes the file. An option that is left out has `lshape train`'s default."""

    name: str = "study"
    variants: Annotated[list[System], BeforeValidator(_named), Field(min_length=1)]
    conditions: Annotated[
        list[Annotated[str, Field(pattern=_FOLDER_NAME)]], BeforeValidator(_listed), Field(min_length=1)
    ] = ["10L_90NL", "50L_50NL", "90L_10NL"]
    runs: Annotated[
        list[str],
        BeforeValidator(lambda runs: _ALL_RUNS if runs == "all" else _listed(runs)),
        Field(min_length=1),
    ] = ["1_1", "2_1", "3_1"]
    preset: str = "quick"
    recipe: dict[str, Any] = {}
    seed: Annotated[NonNegativeInt, Field(lt=2**31)] = 0
    nonce: str | None = None
    lexicon: str = "spanish"
    splits: str | None = None
    on_leak: str = "refuse"
    pattern: str = "L"
    verbs: int = 332
    group_relatives: bool = False
    match_classes: bool = False
    source_order: str = "random"
    slurm: dict[str, str] = {}

    @model_validator(mode="after")
    def _check_names_differ(self) -> Self:
        for names in [system.name for system in self.variants], self.conditions, self.runs:
            name, count = Counter(name.casefold() for name in names).most_common(1)[0]
            if count > 1:
                raise ValueError(f"{name} is listed twice; two systems of one variant each need a `name`")
        return self

    @model_validator(mode="after")
    def _check_size(self) -> Self:
        if (count := len(self.variants) * len(self.conditions) * len(self.runs)) > MOST_RUNS:
            raise ValueError(f"the study has {count:,} runs; the limit is {MOST_RUNS:,}")
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        study = cls.parse({"name": path.stem} | read_yaml(path), path)
        try:
            sbatch_parameters(study.slurm)
            for job in study.jobs():
                job.run.recipe()
        except InputError as error:
            raise InputError(str(error), path) from error
        return study

    def jobs(self) -> list[Job]:
        """Condition by condition, so that a study which is cut short can compare all its variants."""
        jobs = []
        for condition, run, system in product(self.conditions, self.runs, self.variants):
            data = {key: system.options.get(key, getattr(self, key)) for key in _DATA_OPTIONS}
            options = {key: value for key, value in system.options.items() if key not in _DATA_OPTIONS}
            if system.variant not in BASELINES:
                options = self.recipe | options
            split, subsample = parse_run(run)
            spec = DataSpec.parse(data | {"condition": condition, "run": run})
            nonce = Path(self.nonce) if self.nonce else None
            seed = self.seed + 10 * split + subsample
            jobs.append(
                Job(
                    f"{system.name}/{condition}_{run}",
                    Run(spec, system.variant, self.preset, seed, options, nonce),
                )
            )
        return jobs
