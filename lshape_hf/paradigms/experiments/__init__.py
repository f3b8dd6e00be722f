"""Wug experiments as data: the published ones by name, and a user's own from a table."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import yaml

from lshape_hf.errors import InputError, unknown_name
from lshape_hf.paradigms.experiments.experiment import Experiment, Judgement
from lshape_hf.paradigms.experiments.own import read_experiment
from lshape_hf.paradigms.experiments.published import FORMATS, Entry
from lshape_hf.paradigms.experiments.stem_tests import StemTest, stem_tests
from lshape_hf.paradigms.items import Item, Source


@cache
def catalogue() -> dict[str, Entry]:
    entries = yaml.safe_load(Path(__file__).with_name("catalogue.yaml").read_text(encoding="utf-8"))
    return {name: Entry(name=name, **entry) for name, entry in entries.items()}


def built_in_experiments() -> list[str]:
    return [*catalogue(), *stem_tests()]


def _of_stem_test(test: StemTest) -> Experiment:
    """Each row shows the verb in the test's first frame."""
    inside, outside, target = test.frames[0]
    rows = []
    for l_stem, other_stem, l_share in test.verbs:
        sources = Source(l_stem + test.endings[inside], inside), Source(other_stem + test.endings[outside], outside)
        item = Item(sources, target, (l_stem + test.endings[target],), f"{other_stem}-{l_stem}")
        rows.append(Judgement(item, l_share))
    return Experiment(test.name, "choice", rows, stem_test=test, citation=test.citation)


@cache
def _built_in(name: str) -> Experiment:
    if entry := catalogue().get(name):
        return replace(FORMATS[entry.format].experiment(entry), citation=entry.citation)
    return _of_stem_test(stem_tests()[name])


def load_experiment(name_or_file: str | Path) -> Experiment:
    """A built-in experiment, whose files are downloaded on first use, or a user's table."""
    if name_or_file in built_in_experiments():
        return _built_in(name_or_file)
    path = Path(name_or_file)
    if not (path.exists() or path.suffix or len(path.parts) > 1):
        raise unknown_name("experiment", path.name, built_in_experiments())
    return read_experiment(path)


def load_experiments(names_or_files: Iterable[str]) -> list[Experiment]:
    """Their names must differ, since results are filed under them."""
    experiments: dict[str, Experiment] = {}
    for given in names_or_files:
        if (experiment := load_experiment(given)).name.casefold() in experiments:
            raise InputError(f"two experiments are named {experiment.name}; list it once, or rename a file", given)
        experiments[experiment.name.casefold()] = experiment
    return [*experiments.values()]


def lexicon_name(experiment: str) -> str | None:
    """The first experiment of the catalogue that trains on the same files as this one, if it is in the catalogue."""
    files = {name: entry.files["lexicon"] for name, entry in catalogue().items()}
    return next((name for name in files if files[name] == files.get(experiment)), None)


def experiment_lexicon(name: str) -> list[Item]:
    """The real words to train on for an experiment of the catalogue."""
    if not (entry := catalogue().get(name)):
        raise unknown_name("experiment with a lexicon", name, catalogue())
    return FORMATS[entry.format].lexicon(entry)
