"""A learner that keeps its training paradigms, and works out a distribution over answers for each item."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from math import inf, log
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from lshape_hf.models.accounts import Explanation, Precedent
from lshape_hf.models.alphabet import Alphabet
from lshape_hf.models.exemplars.lexicon import Lexicon, Paradigms, remembered, stands_for
from lshape_hf.models.inflector import Exposure, Hypothesis, Inflector
from lshape_hf.models.stored import read_options, read_stored, write_stored
from lshape_hf.models.training import Training, timed_fit
from lshape_hf.paradigms.items import Item


def values_for(candidate: str, table: Mapping[str, float]) -> list[float]:
    return [value for form, value in table.items() if stands_for(candidate, form)]


def normalised(table: Mapping[str, float], item: Item) -> dict[str, float]:
    """Each form's share. If no form has any, the first source is copied."""
    total = sum(table.values())
    return {form: value / total for form, value in table.items() if value} or {item.sources[0].form: 1.0}


def _ranked(shares: Mapping[str, float]) -> list[tuple[str, float]]:
    return sorted(shares.items(), key=itemgetter(1), reverse=True)


class ExemplarInflector(Inflector):
    reads_features = True
    seconds_needed = classmethod(timed_fit)

    def __init__(self, paradigms: Paradigms, exposure: Exposure, options: Any, step: int = 1) -> None:
        super().__init__(exposure)
        self.lexicon, self.options = Lexicon(paradigms, Alphabet(exposure), exposure.sounds, step), options

    @classmethod
    def fit(cls, training: Training) -> Self:
        return cls(remembered(training.items), training.exposure, training.options)

    @abstractmethod
    def distributions(self, items: Sequence[Item]) -> Iterator[dict[str, float]]:
        """For each item, its answers' probabilities."""

    @abstractmethod
    def precedents(self, item: Item, answer: str) -> Sequence[Precedent]: ...

    def predict(self, items: Sequence[Item], beams: int = 5, nbest: int = 1) -> list[list[Hypothesis]]:
        """There is no search, so `beams` has no effect."""
        ranked = map(_ranked, self.distributions(items))
        return [[Hypothesis(form, log(share)) for form, share in answers[:nbest]] for answers in ranked]

    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        shares = map(sum, map(values_for, candidates, self.distributions(items), strict=True))
        return [log(min(share, 1)) if share else -inf for share in shares]

    def explanations(self, item: Item, answers: int) -> list[Explanation]:
        best = _ranked(next(self.distributions([item])))[:answers]
        return [Explanation(form, share, self.precedents(item, form)) for form, share in best]

    def to_folder(self, folder: Path) -> None:
        write_stored(folder / self.files[0], self.lexicon.paradigms, self.options)

    @classmethod
    def from_folder(cls, folder: Path, exposure: Exposure) -> Self:
        path = folder / cls.files[0]
        return cls(read_stored(path, dict[str, dict[str, str]]), exposure, read_options(path, cls.Options))
