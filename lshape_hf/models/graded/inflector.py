"""A learner that weighs what words like the source do against what forms of the target cell look like."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import batched
from math import log
from sys import float_info
from typing import Self

import numpy as np

from lshape_hf.models.accounts import CardFacts, CardText
from lshape_hf.models.exemplars.analogies import Neighbour
from lshape_hf.models.exemplars.inflector import ExemplarInflector, values_for
from lshape_hf.models.exemplars.lexicon import Paradigms
from lshape_hf.models.exemplars.neighbours import ITEMS_AT_ONCE
from lshape_hf.models.graded.evidence import Evidence, Witnesses
from lshape_hf.models.graded.judgement import GradedOptions, probabilities, ratings
from lshape_hf.models.inflector import Exposure
from lshape_hf.models.training import Training
from lshape_hf.paradigms.affixes.edges import changing_edge
from lshape_hf.paradigms.items import Item


class GradedInflector(ExemplarInflector):
    """Rates any form by its change's support among similar words, and by how typical it is of its cell."""

    kind = "graded"
    Options = GradedOptions
    files = ("graded.json",)
    rating = "appeal and reliability"

    def __init__(self, paradigms: Paradigms, exposure: Exposure, options: GradedOptions) -> None:
        super().__init__(paradigms, exposure, options, -1 if options.edge == "start" else 1)
        self._witnesses = Witnesses(self.lexicon, len(exposure.symbols), options.smoothing)

    @classmethod
    def fit(cls, training: Training) -> Self:
        if (options := training.options).edge == "auto":
            edge = "start" if changing_edge(training.items) == "start" else "end"
            options = options.model_copy(update={"edge": edge})
        return super().fit(replace(training, options=options))

    def evidence(self, items: Sequence[Item], asked: Sequence[Sequence[str]]) -> Iterator[Evidence]:
        """About each item's best answers, and about the forms that are asked for it."""
        for batch in batched(zip(items, asked, strict=True), ITEMS_AT_ONCE, strict=False):
            yield from self._witnesses.evidence(*zip(*batch, strict=True))

    def distributions(self, items: Sequence[Item]) -> Iterator[dict[str, float]]:
        for evidence in self.evidence(items, [()] * len(items)):
            shares = zip(evidence.forms, probabilities(evidence, self.options).tolist(), strict=True)
            yield {form: share for form, share in shares if share}

    def _values(
        self, items: Sequence[Item], candidates: Sequence[str], judge: Callable[[Evidence, GradedOptions], np.ndarray]
    ) -> Iterator[list[float]]:
        for candidate, evidence in zip(candidates, self.evidence(items, [[c] for c in candidates]), strict=True):
            yield values_for(candidate, dict(zip(evidence.forms, judge(evidence, self.options).tolist(), strict=True)))

    def score(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        """No form is impossible."""
        shares = map(sum, self._values(items, candidates, probabilities))
        return [log(min(max(share, float_info.min), 1)) for share in shares]

    def rate(self, items: Sequence[Item], candidates: Sequence[str]) -> list[float]:
        return [max(values) for values in self._values(items, candidates, ratings)]

    def precedents(self, item: Item, answer: str) -> list[Neighbour]:
        """The words that make the answer reliable."""
        weighed, found = self._witnesses.weights(item), []
        total = sum(float(weights.sum()) for _, weights, _ in weighed)
        for given, weights, _ in weighed:
            exemplars = self._witnesses.exemplars(given.cell, item.target_cell)
            for number in exemplars.behind(exemplars.ways(given.form), answer):
                verb, cell = int(exemplars.verbs[number]), exemplars.cells[exemplars.cell_of[number]]
                found.append(Neighbour.of(self.lexicon, verb, given, cell, float(weights[number]) / total))
        return sorted(found, key=lambda neighbour: -neighbour.share)

    def card_text(self, facts: CardFacts) -> CardText:
        return CardText(
            ["Its similarity is that of Nosofsky's (1986) generalised context model, after Albright and Hayes (2003)."],
            ["Its default constants were chosen on wug tests in English and German."],
        )
