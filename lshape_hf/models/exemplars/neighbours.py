"""How like the training words a form is, by the measure of the generalised context model."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import cache

import numpy as np

from lshape_hf.models.exemplars.distances import WordList
from lshape_hf.models.exemplars.lexicon import Lexicon
from lshape_hf.paradigms.items import Item, Source

# Albright and Hayes's values: the distance at which similarity falls to 1/e, and the cost of a letter more or less.
SCALE, GAP = 0.4, 0.6
ITEMS_AT_ONCE = 128


def numbered[Value: Hashable](values: Iterable[Value]) -> tuple[list[Value], np.ndarray]:
    """The different values, and the number of each value among them."""
    numbers: dict[Value, int] = {}
    found = [numbers.setdefault(value, len(numbers)) for value in values]
    return list(numbers), np.array(found, np.intp)


class Neighbours:
    def __init__(self, lexicon: Lexicon, scale: float = SCALE, gap: float = GAP) -> None:
        self._lexicon, self._scale, self._gap = lexicon, scale, gap
        self._cost = cache(lambda one, other: 1 - lexicon.sounds.similarity(one, other))
        self._words = cache(self._word_list)
        self._verbs = cache(lambda cell: np.array(list(lexicon.forms[cell]), np.intp))

    def _word_list(self, *cells: str) -> WordList:
        return self._listed([form for cell in cells for form in self._lexicon.forms[cell].values()])

    def _listed(self, forms: Sequence[str]) -> WordList:
        return WordList([self._lexicon.word(form).letters for form in forms], self._cost, self._gap)

    def remoteness(self, form: str, others: Sequence[str]) -> float:
        """Minus the logarithm of its similarity to the nearest of the others, after one free replacement."""
        distance = self._listed(others).distances([self._lexicon.word(form).letters]).min()
        return max(0.0, float(distance) - 1) / self._scale

    def _distances(self, sources: Iterable[Source]) -> dict[Source, np.ndarray]:
        """From each source to every verb's form in its cell; NaN for a verb that has none."""
        by_cell = defaultdict(list)
        for source in dict.fromkeys(sources):
            by_cell[source.cell].append(source)
        found: dict[Source, np.ndarray] = {}
        for cell, given in by_cell.items():
            rows = np.full((len(given), len(self._lexicon.names)), np.nan, np.float32)
            words = [self._lexicon.word(source.form).letters for source in given]
            rows[:, self._verbs(cell)] = self._words(cell).distances(words)
            found.update(zip(given, rows, strict=True))
        return found

    def similarities(self, items: Sequence[Item]) -> list[np.ndarray]:
        """For each item, each verb's similarity, the nearest having 1. Two sources' distances are averaged."""
        distances, found = self._distances(source for item in items for source in item.sources), []
        for item in items:
            first, *others = (distances[source] for source in item.sources)
            for other in others:
                first = (np.fmin(first, other) + np.fmax(first, other)) / 2
            found.append(np.exp((np.fmin.reduce(first) - first) / self._scale))
        return found

    def log_density(self, forms: Sequence[str], cells: Sequence[str]) -> np.ndarray:
        """The logarithm of each form's summed similarity to the forms of these cells."""
        words = [self._lexicon.word(form).letters for form in forms]
        found, word_list = np.zeros(len(words)), self._words(*cells)
        order = sorted(range(len(words)), key=lambda number: len(words[number]))
        for first in range(0, len(order), ITEMS_AT_ONCE):
            numbers = order[first : first + ITEMS_AT_ONCE]
            logs = word_list.distances([words[number] for number in numbers]) / -self._scale
            nearest = logs.max(1, keepdims=True)
            found[numbers] = nearest[:, 0] + np.log(np.exp(logs - nearest).sum(1))
        return found
