"""The generalised context model, as Albright and Hayes (2003) apply it to inflection."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import batched
from typing import Annotated

import numpy as np
from pydantic import Field

from lshape_hf.models.accounts import CardFacts, CardText
from lshape_hf.models.exemplars.analogies import Neighbour
from lshape_hf.models.exemplars.inflector import ExemplarInflector, normalised, values_for
from lshape_hf.models.exemplars.lexicon import Paradigms
from lshape_hf.models.exemplars.neighbours import GAP, ITEMS_AT_ONCE, SCALE, Neighbours, numbered
from lshape_hf.models.exemplars.parts import Parts
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.options import Options
from lshape_hf.paradigms.items import Item, Source


class GcmOptions(Options):
    scale: Annotated[float, Field(ge=0.05, le=100)] = SCALE
    """The distance at which similarity falls to 1/e. The smaller it is, the more the nearest words decide."""
    gap: Annotated[float, Field(gt=0, le=100)] = GAP
    """The cost of inserting or deleting a segment. Replacing one costs up to 1."""


class GcmInflector(ExemplarInflector):
    """The generalised context model: every training word supports its own change, by its similarity to the source."""

    kind = "gcm"
    Options = GcmOptions
    files = ("gcm.json",)
    rating = "share of summed similarity"

    def __init__(self, paradigms: Paradigms, exposure: Exposure, options: GcmOptions) -> None:
        super().__init__(paradigms, exposure, options)
        self._neighbours = Neighbours(self.lexicon, options.scale, options.gap)
        self._changes, self._results = cache(self._find_changes), lru_cache(4096)(self._apply)

    def _find_changes(self, source_cell: str, target_cell: str) -> tuple[np.ndarray, list[Parts], np.ndarray]:
        """The verbs that have both cells, their different changes, and the number of each verb's."""
        pairs = self.lexicon.pairs(source_cell, target_cell)
        return np.array(pairs.verbs, np.intp), *numbered(pairs.changes)

    def _apply(self, source: Source, target_cell: str) -> dict[int, str]:
        """What each change that fits makes of a source."""
        word, changes = self.lexicon.word(source.form), self._changes(source.cell, target_cell)[1]
        return {
            number: self.lexicon.changed(word, letters, change.stress)
            for number, change in enumerate(changes)
            if (letters := change.apply(word.letters))
        }

    def _supports(self, items: Sequence[Item]) -> Iterator[dict[str, float]]:
        for batch in batched(items, ITEMS_AT_ONCE, strict=False):
            for item, similarity in zip(batch, self._neighbours.similarities(batch), strict=True):
                support, total = defaultdict[str, float](float), 0.0
                for source in sorted(item.sources):
                    verbs, _, change_of = self._changes(source.cell, item.target_cell)
                    sums = np.bincount(change_of, similarity[verbs]).tolist()
                    total += sum(sums)
                    for number, form in self._results(source, item.target_cell).items():
                        support[form] += sums[number]
                yield {form: value / total for form, value in support.items() if value}

    def distributions(self, items: Sequence[Item]) -> Iterator[dict[str, float]]:
        return map(normalised, self._supports(items), items, strict=True)

    def rate(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        return [sum(found, 0.0) for found in map(values_for, candidates, self._supports(items), strict=True)]

    def precedents(self, item: Item, answer: str) -> list[Neighbour]:
        (similarity,), cell, found = self._neighbours.similarities([item]), item.target_cell, []
        total = float(sum(similarity[self._changes(given.cell, cell)[0]].sum() for given in item.sources)) or 1
        for given in sorted(item.sources):
            (verbs, _, change_of), results = self._changes(given.cell, cell), self._results(given, cell)
            for verb, number in zip(verbs.tolist(), change_of.tolist(), strict=True):
                if results.get(number) == answer:
                    found.append(Neighbour.of(self.lexicon, verb, given, cell, float(similarity[verb]) / total))
        return sorted(found, key=lambda neighbour: -neighbour.share)

    def card_text(self, facts: CardFacts) -> CardText:
        return CardText(["The model is Nosofsky's (1986) generalised context model, after Albright and Hayes (2003)."])
