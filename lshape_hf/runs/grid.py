"""A study file, and the runs that it stands for."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import product
from math import prod
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.models.presets import own_share
from lshape_hf.models.registry import find_learner
from lshape_hf.models.starts import implied_variant
from lshape_hf.paradigms.data import DataSpec, names_data
from lshape_hf.paradigms.data.conditions import CONDITIONS, RUNS, looks_like_condition, parse_run
from lshape_hf.paradigms.experiments import built_in_experiments, lexicon_name
from lshape_hf.runs.record import Run
from lshape_hf.runs.sbatch import sbatch_parameters
from lshape_hf.settings import Settings, read_yaml

MOST_RUNS = 10_000
NO_CONDITION = "all"
_DATA_OPTIONS = DataSpec.model_fields.keys() - {"condition", "run", "experiment"}
_Name = Annotated[str, Field(pattern=r"^\w[\w.+-]{0,79}$")]
_Seed = Annotated[int, Field(ge=0, lt=2**31)]


def _number(text: str) -> str:
    """It stays as typed, for a folder's name."""
    if not re.fullmatch(r"-?(\d+(_\d+)*\.?\d*|\.\d+)(e[+-]?\d+)?", text, re.IGNORECASE):
        raise ValueError("it is not a number")
    return text.replace("_", "")


def _listed(value: Any) -> Any:
    return [part.strip() for part in value.split(",")] if isinstance(value, str) else value


type _Listed[Entry] = Annotated[list[Entry], BeforeValidator(_listed), Field(min_length=1)]


def _entries(value: Any, key: str) -> list[Any]:
    """Bare names, mappings, or one mapping from each name to its options: all as mappings, with a name under `key`."""
    if isinstance(value, dict):
        value = [{key: name} | own if isinstance(own, dict) else own or name for name, own in value.items()]
    return [{key: entry} if isinstance(entry, str) else entry for entry in _listed(value)]


def _system(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    options = dict(entry)
    variant = options.pop("variant", None)
    if variant is None and options.get("init_from"):
        variant = implied_variant(options["init_from"])
    return {"name": options.pop("name", str(variant).rpartition(":")[2]), "variant": variant, "options": options}


def _condition(entry: Any) -> Any:
    if not isinstance(entry, dict):
        return entry
    name, options = entry.get("name"), {key: option for key, option in entry.items() if key != "name"}
    return {"name": name, "options": options or {"condition": name}}


class _Entry(Settings):
    name: _Name
    options: dict[str, Any]


class System(_Entry):
    variant: str


class Condition(_Entry):
    """Its options are data options."""

    experiments: list[str] = []


class Job(NamedTuple):
    system: str
    condition: str
    """With the swept values at its end."""
    label: str
    """The run's name: its split and, if the study has `seeds`, its seed."""
    swept: Mapping[str, str]
    run: Run
    learner_file: str | None = None

    @property
    def name(self) -> str:
        """The run's folder under `runs/`."""
        return f"{self.system}/{self.condition}_{self.label}"


def swept_suffix(swept: Mapping[str, str]) -> str:
    return "".join(f"+{option}-{value}" for option, value in swept.items())


class Study(Settings):
    """`docs/study.md` describes the file. An option that is left out has `lshape train`'s default."""

    name: str = "study"
    variants: Annotated[
        list[System], BeforeValidator(lambda value: [*map(_system, _entries(value, "variant"))]), Field(min_length=1)
    ]
    conditions: Annotated[
        list[Condition], BeforeValidator(lambda value: [*map(_condition, _entries(value, "name"))]), Field(min_length=1)
    ] = []
    runs: Annotated[_Listed[str], BeforeValidator(lambda runs: RUNS if runs == "all" else runs)] = ["1_1", "2_1", "3_1"]
    seed: _Seed = 0
    seeds: _Listed[_Seed] = []
    sweep: dict[str, _Listed[Annotated[str, AfterValidator(_number)]]] = {}
    preset: str | None = None
    recipe: dict[str, Any] = {}
    nonce: str | None = None
    experiments: Annotated[list[str], BeforeValidator(_listed)] = []
    slurm: dict[str, str] = {}
    data: dict[str, Any] = {}
    """The data options, which the file has among its other keys."""

    @model_validator(mode="after")
    def _check_lists(self) -> Self:
        axes = [[system.name for system in self.variants], [condition.name for condition in self._conditions()]]
        axes += [self.runs, [*map(str, self.seeds)] or [""], *self.sweep.values()]
        for names in axes:
            name, count = Counter(name.casefold() for name in names).most_common(1)[0]
            if count > 1:
                raise ValueError(f"{name} is listed twice; two systems of one variant each need a `name`")
        if (count := prod(map(len, axes)) // (len(self.runs) if "train" in self.data else 1)) > MOST_RUNS:
            raise ValueError(f"the study has {count:,} runs; the limit is {MOST_RUNS:,}")
        if self.seeds and "seed" in self.model_fields_set:
            raise ValueError("seed has no effect with seeds; give only one")
        if any("run" in entry.options for entry in (*self.variants, *self.conditions)):
            raise ValueError("run is not an option of a system or a condition; list `runs`")
        has_files = all("train" in self.data | condition.options for condition in self._own_conditions())
        if has_files and "runs" in self.model_fields_set:
            raise ValueError("runs has no effect with train, whose split is given; repeat a run with `seeds`")
        if not self._uses_own_data() and (unused := self.model_fields_set & {"runs", "nonce"}):
            raise ValueError(f"{min(unused)} has no effect on the experiments' lexicons; repeat a run with `seeds`")
        return self

    @classmethod
    def read(cls, path: Path) -> Self:
        content = {"name": path.stem} | read_yaml(path)
        for key in content.keys() - (known := cls.model_fields.keys() - {"data"} | _DATA_OPTIONS):
            raise unknown_name("option", key, sorted(known), path)
        data = {key: content.pop(key) for key in sorted(_DATA_OPTIONS & content.keys())}
        try:
            study = cls.parse(content | {"data": data})
            if not (study._names_data() or study.experiments):
                usual = [dict(find_learner(system.variant).inflector.usual_data) for system in study.variants]
                study = study.model_copy(update={"data": max(usual, key=len) | data})
            sbatch_parameters(study.slurm)
            study._check_sweep()
            for run in {(job.system, *job.swept.values()): job.run for job in study.jobs()}.values():
                run.recipe()
        except InputError as error:
            raise InputError(str(error), path) from error
        return study

    def _check_sweep(self) -> None:
        options = {
            name for system in self.variants for name in find_learner(system.variant).inflector.Options.model_fields
        }
        fixed = [self.data, self.recipe, *(entry.options for entry in (*self.variants, *self.conditions))]
        for option in self.sweep:
            if advice := {"verbs": "changes the test items; sweep train_verbs", "seed": "has `seeds`"}.get(option):
                raise InputError(f"{option} cannot be swept: it {advice}")
            if option not in options | {"train_verbs"}:
                raise unknown_name("option to sweep", option, ["train_verbs", *sorted(options)])
            if any(option in given for given in fixed):
                raise InputError(f"{option} is swept, and also set; give only one")

    def _experiments(self) -> dict[str | None, list[str]]:
        """By the lexicon that they are run on; under None, those for the study's own data."""
        by_lexicon: dict[str | None, list[str]] = {}
        last, has_data = None, self._names_data()
        for name in self.experiments:
            if name in built_in_experiments() or has_data:
                last = lexicon_name(name)
            by_lexicon.setdefault(last, []).append(name)
        return by_lexicon

    def _names_data(self) -> bool:
        return bool(self.conditions) or names_data(self.data)

    def _uses_own_data(self) -> bool:
        return self._names_data() or not self.experiments or None in self._experiments()

    def _conditions(self) -> list[Condition]:
        experiments = self._experiments()
        own = self._own_conditions() if self._uses_own_data() else []
        return [condition.model_copy(update={"experiments": experiments.get(None, [])}) for condition in own] + [
            Condition(name=lexicon, options={"experiment": lexicon}, experiments=names)
            for lexicon, names in experiments.items()
            if lexicon
        ]

    def _own_conditions(self) -> list[Condition]:
        if self.conditions:
            return self.conditions
        if self.data.keys() & {"train", "task"}:
            return [Condition(name=self.data.get("task", NO_CONDITION), options={})]
        return [Condition(name=name, options={"condition": name}) for name in CONDITIONS]

    def _repeats(self, data: Mapping[str, Any]) -> Iterator[tuple[str, dict[str, str], int]]:
        """Each run's name, the data option that picks its split, and its seed."""
        if data.keys() & {"train", "experiment"}:
            splits = {"": 0}
        elif "task" in data:
            splits = {(split := run.partition("_")[0]): int(split) if split.isdecimal() else 0 for run in self.runs}
        else:
            splits = {run: 10 * parse_run(run)[0] + parse_run(run)[1] for run in self.runs}
        for split, offset in splits.items():
            seeds = {f"{split}_{seed}".lstrip("_"): seed for seed in self.seeds} or {split or "1": self.seed + offset}
            for label, seed in seeds.items():
                yield label, {"run": split} if split else {}, seed

    def jobs(self) -> list[Job]:
        """Condition by condition and run by run, so that a study which is cut short can compare all its variants."""
        jobs = []
        learners = {system.name: find_learner(system.variant) for system in self.variants}
        for condition, values in product(self._conditions(), product(*self.sweep.values())):
            swept, by_label = dict(zip(self.sweep, values, strict=True)), dict[str, list[Job]]()
            is_own = "experiment" not in condition.options
            nonce = Path(self.nonce) if self.nonce and is_own else None
            shared = {key: value for key, value in self.data.items() if is_own or key == "train_verbs"}
            for system in self.variants:
                learner, given = learners[system.name], system.options | swept
                data = shared | condition.options | {key: given.pop(key) for key in _DATA_OPTIONS & given.keys()}
                if looks_like_condition(condition.name) and not data.keys() & {"train", "task", "experiment"}:
                    data = {"condition": condition.name} | data
                preset, has = given.pop("preset", self.preset), learner.inflector.Options.model_fields
                options = own_share(learner, self.recipe, learners.values())
                options |= {key: value for key, value in given.items() if key in has or key not in swept}
                for label, split, seed in self._repeats(data):
                    run = Run(
                        DataSpec.parse(data | split),
                        system.variant,
                        preset,
                        seed,
                        options,
                        nonce,
                        tuple(condition.experiments),
                    )
                    job = Job(system.name, condition.name + swept_suffix(swept), label, swept, run, learner.file)
                    by_label.setdefault(label, []).append(job)
            jobs += [job for alike in by_label.values() for job in alike]
        return jobs
