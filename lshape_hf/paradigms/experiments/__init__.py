"""Wug experiments as data: the published ones by name, and a user's own from a table."""

from functools import cache
from pathlib import Path

import yaml

from lshape_hf.errors import unknown_name
from lshape_hf.paradigms.experiments.experiment import Experiment
from lshape_hf.paradigms.experiments.published import FORMATS, Entry
from lshape_hf.paradigms.items import Item


@cache
def catalogue() -> dict[str, Entry]:
    entries = yaml.safe_load(Path(__file__).with_name("catalogue.yaml").read_text(encoding="utf-8"))
    return {name: Entry(name=name, **entry) for name, entry in entries.items()}


def _entry(name: str) -> Entry:
    if name not in catalogue():
        raise unknown_name("experiment", name, catalogue())
    return catalogue()[name]


def load_experiment(name: str) -> Experiment:
    entry = _entry(name)
    return FORMATS[entry.format].experiment(entry)


def experiment_lexicon(name: str) -> list[Item]:
    """The real words to train on for a published experiment."""
    entry = _entry(name)
    return FORMATS[entry.format].lexicon(entry)
