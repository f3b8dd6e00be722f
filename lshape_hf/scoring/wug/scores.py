"""A model's score for each candidate of an experiment. A candidate that it cannot score is counted, never dropped."""

import math
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pandas as pd

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import LEMMA, resolve_cell
from lshape_hf.paradigms.experiments.experiment import Experiment
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.tables.reader import located

if TYPE_CHECKING:
    from lshape_hf.models.inflector import Exposure, Inflector

ANSWERS = 20
"""How many answers are asked of a learner that cannot score candidates."""


class Scores(NamedTuple):
    values: np.ndarray
    unscored: np.ndarray
    """True where the model cannot read the row, or gives the candidate no chance."""
    meaning: str
    obstacles: list[str]
    """For each row that the model cannot read, its place and the reason."""


def _log_probabilities(inflector: Inflector, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
    """A learner that cannot score takes part through its answers: any other form has no chance."""
    if inflector.can_score:
        return inflector.score(items, candidates)
    answers = inflector.predict(items, beams=ANSWERS, nbest=ANSWERS)
    return [dict(found).get(form, -math.inf) for found, form in zip(answers, candidates, strict=True)]


def _as_exposed(exposure: Exposure, experiment: Experiment) -> list[Item]:
    """Tags may be partial or, if the model has one target, absent. Capitals go if the model knows none."""
    targets = [cell for cell in exposure.cells if cell != LEMMA]
    cased = str if any(symbol != symbol.lower() for symbol in exposure.symbols) else str.lower

    @cache
    def cell(tag: str) -> str:
        if not tag and len(targets) > 1:
            raise InputError(f"the model has {len(targets)} cells, so the column 'target_tag' must say which is asked")
        return resolve_cell(tag, exposure.cells) if tag else targets[0]

    def read(item: Item) -> Item:
        with located(item.where):
            return item._replace(
                sources=tuple(Source(cased(form), cell(tag)) for form, tag in item.sources),
                target_cell=cell(item.target_cell),
                targets=tuple(map(cased, item.targets)),
            )

    return [read(row.item) for row in experiment.rows]


def _source_advice(exposure: Exposure, item: Item) -> str:
    """A file of ratings usually has lemmas, and a model of a lexicon's paradigms cannot start from one."""
    if len(item.sources) == 1 and set(exposure.source_counts) == {2}:
        return "give each row two forms of its word, in the columns source1, tag1, source2 and tag2"
    return ""


def require_askable(exposure: Exposure, experiment: Experiment) -> None:
    """Refuse before training an experiment that asks for cells, or gives sources, that the data does not have."""
    items = _as_exposed(exposure, experiment)
    if not any(len(item.sources) in exposure.source_counts and item.target_cell in exposure.cells for item in items):
        asked = f"{items[0].target_cell} from {' and '.join(cell for _, cell in items[0].sources)}"
        advice = _source_advice(exposure, items[0]) if items[0].target_cell in exposure.cells else ""
        advice = advice or "give it data of its own language"
        cause = f"asks for {asked}, which the training data does not teach; {advice}"
        raise InputError(cause, items[0].where or experiment.name)


def question_numbers(experiment: Experiment) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(row.question, len(numbers)) for row in experiment.rows])


def _chosen(logs: np.ndarray, questions: np.ndarray) -> np.ndarray:
    """Each candidate's share of its item's probability. A model that can produce none of them must guess."""
    by_item = pd.Series(logs).groupby(questions)
    weights = np.exp((pd.Series(logs) - by_item.transform("max")).fillna(0))
    return (weights / weights.groupby(questions).transform("sum")).to_numpy()


def score_candidates(inflector: Inflector, experiment: Experiment) -> Scores:
    """Ratings are set beside the learner's stated rating, and shares beside its probabilities."""
    items = inflector.in_own_notation(_as_exposed(inflector.exposure, experiment))
    obstacles, rows, forms = [], [], []
    for row, (item, obstacle) in enumerate(zip(items, inflector.obstacles(items), strict=True)):
        writable = [] if obstacle else [form for form in item.targets if not inflector.form_obstacle(form)]
        if not writable:
            causes = obstacle or inflector.form_obstacle(item.targets[0]), _source_advice(inflector.exposure, item)
            obstacles.append(str(InputError("; ".join(filter(None, causes)), item.where)))
        rows += [row] * len(writable)
        forms += writable
    asked = [items[row]._replace(targets=()) for row in rows]

    def by_row(values: Sequence[float], combine: np.ufunc) -> np.ndarray:
        combined = np.full(len(items), -np.inf)
        combine.at(combined, np.array(rows, int), np.where(np.isfinite(values), values, -np.inf))
        return combined

    logs = by_row(_log_probabilities(inflector, asked, forms) if asked else [], np.logaddexp)
    impossible = np.isinf(logs)
    meaning = "probability" if inflector.can_score else f"probability among its best {ANSWERS} answers"
    if experiment.task == "choice":
        return Scores(
            _chosen(logs, question_numbers(experiment)), impossible, f"{meaning} in a forced choice", obstacles
        )
    if experiment.task == "production" or not (asked and (inflector.can_score or inflector.defines("rate"))):
        return Scores(np.exp(logs), impossible, meaning, obstacles)
    ratings = by_row(inflector.rate(asked, forms), np.maximum)
    is_rated = np.isfinite(ratings)
    lowest = ratings[is_rated].min() if is_rated.any() else 0
    ratings = np.maximum(ratings, lowest)
    return Scores(ratings, ~is_rated | (impossible & (ratings == lowest)), inflector.rating, obstacles)
