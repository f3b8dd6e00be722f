"""Three things that the lexicon says about each possible answer."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache, lru_cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from lshape_hf.models.exemplars.lexicon import Lexicon, stands_for
from lshape_hf.models.exemplars.neighbours import Neighbours, numbered
from lshape_hf.models.exemplars.parts import Parts
from lshape_hf.models.graded.edges import Edge, Matches
from lshape_hf.models.graded.exemplars import Exemplars
from lshape_hf.paradigms.items import Item, Source

RIVALS = 12
"""So many answers compete, the best supported."""


class Evidence(NamedTuple):
    forms: list[str]
    rivals: int
    """The first so many forms compete. The others were asked about."""
    reliability: np.ndarray
    """The share of the words that end like the sources, and that could take its change, that do."""
    support: np.ndarray
    """Its change's share of the similarity to all words."""
    typicality: np.ndarray
    """The logarithm of its own summed similarity to the target cell's forms."""
    chance: np.ndarray
    """The probability of spelling it at random."""
    words: int


class Witnesses:
    def __init__(self, lexicon: Lexicon, symbols: int, smoothing: float) -> None:
        self.lexicon, self._symbols, self._smoothing = lexicon, symbols, smoothing
        self._stranger = 1 / len(lexicon.names)  # All words of another kind together count as one.
        self._neighbours = Neighbours(lexicon)
        self.exemplars = cache(lambda source_cell, target_cell: Exemplars(lexicon, source_cell, target_cell))
        self._edge, self._relations = cache(self._find_edge), cache(self._find_relations)
        self._matches = lru_cache(32)(self._match)

    def _find_edge(self, cell: str, step: int) -> Edge:
        forms, word = self.lexicon.forms[cell], self.lexicon.word
        words = [word(forms.get(verb, "")).letters[::step] for verb in range(len(self.lexicon.names))]
        return Edge(words, self.lexicon.sounds)

    def _match(self, source: Source, step: int) -> Matches:
        return self._edge(source.cell, step).matches(self.lexicon.word(source.form).letters[::step])

    def _find_relations(self, cell: str, other_cell: str) -> tuple[dict[Parts, int], np.ndarray]:
        pairs = self.lexicon.pairs(cell, other_cell)
        changes, numbers = numbered(pairs.changes)
        of_verb = np.full(len(self.lexicon.names), -1)
        of_verb[pairs.verbs] = numbers
        return {change: number for number, change in enumerate(changes)}, of_verb

    def _kin(self, item: Item) -> np.ndarray:
        """1 for the verbs whose forms differ as the two sources do, and less for the others if there are any such."""
        if len(item.sources) == 2:
            first, second = sorted(item.sources, key=itemgetter(1))
            changes, of_verb = self._relations(first.cell, second.cell)
            if (number := changes.get(self.lexicon.change(first.form, first.cell, second.form))) is not None:
                return np.where(of_verb == number, 1, self._stranger)
        return np.ones(len(self.lexicon.names))

    def weights(self, item: Item) -> list[tuple[Source, np.ndarray, np.ndarray]]:
        """For each source, its exemplars' weights for reliability, and each start's probability."""
        sources, smoothing = sorted(item.sources), self._smoothing
        kin, found = self._kin(item), []
        ends = Matches.joined([self._matches(source, -1) for source in sources])
        for source in sources:
            exemplars = self.exemplars(source.cell, item.target_cell)
            start_fits, rest_fits = exemplars.fitting(ways := exemplars.ways(source.form))
            from_end, prior = ends.of(exemplars.verbs), kin[exemplars.verbs]
            if len(exemplars.cells) > 1:
                prior[exemplars.cell_of > 0] *= self._stranger
            starts = np.ones(len(exemplars.starts))
            if (ways.starts != ways.starts[:1]).any():
                # What the two edges say is multiplied, as if they were independent.
                able, from_start = prior * start_fits, self._matches(source, 1).of(exemplars.verbs)
                by_end, by_start, overall = (
                    np.bincount(exemplars.start_of, weights)
                    for weights in (from_end.backed_off(able, smoothing), from_start.backed_off(able, smoothing), able)
                )
                starts = by_end * by_start / np.where(overall, overall, 1)
                starts /= starts.sum() or 1
            found.append((source, from_end.backed_off(prior * rest_fits, smoothing), starts))
        return found

    def _shares(self, item: Item, similarity: np.ndarray) -> tuple[Counter[str], Counter[str]]:
        reliability, support = Counter[str](), Counter[str]()
        for source, weights, starts in self.weights(item):
            exemplars = self.exemplars(source.cell, item.target_cell)
            ways = exemplars.ways(source.form)
            for tally, each in (reliability, weights), (support, similarity[exemplars.verbs]):
                shares = exemplars.shares(ways, each, starts, self._smoothing)
                tally.update(dict(zip(ways.forms, shares.tolist(), strict=True)))
        if not reliability.total():
            reliability = support = Counter({item.sources[0].form: 1})
        return reliability, support

    def _shortlist(self, item: Item, asked: Sequence[str], similarity: np.ndarray) -> Evidence:
        """All but the typicality, which is quicker to find for many items at once."""
        reliability, support = self._shares(item, similarity)
        reliable, supported = reliability.total(), support.total() or 1
        most_reliable = max(reliability, key=reliability.__getitem__)
        ranked = sorted(reliability, key=lambda form: -reliability[form] / reliable - support[form] / supported)
        rivals = list(dict.fromkeys([most_reliable, *ranked]))[:RIVALS]
        forms = rivals + [form for form in dict.fromkeys(asked) if not any(stands_for(form, r) for r in rivals)]
        return Evidence(
            forms,
            len(rivals),
            np.array([reliability[form] for form in forms]) / reliable,
            np.array([support[form] for form in forms]) / supported,
            np.zeros(len(forms)),
            (self._symbols + 1.0) ** np.array([-len(self.lexicon.word(form).letters) - 1 for form in forms]),
            max(1, *(len(self.exemplars(source.cell, item.target_cell).verbs) for source in item.sources)),
        )

    def evidence(self, items: Sequence[Item], asked: Sequence[Sequence[str]]) -> list[Evidence]:
        found = list(map(self._shortlist, items, asked, self._neighbours.similarities(items), strict=True))
        by_cells = defaultdict(list)
        for item, evidence in zip(items, found, strict=True):
            by_cells[*self.exemplars(min(item.sources).cell, item.target_cell).cells].append(evidence)
        for cells, group in by_cells.items():
            wanted = list(dict.fromkeys(form for evidence in group for form in evidence.forms))
            density = dict(zip(wanted, self._neighbours.log_density(wanted, cells).tolist(), strict=True))
            for forms, rivals, _, _, typicality, *_ in group:
                typicality[:] = [density[form] for form in forms]
                # Another word's form is typical, but no answer: distance from the rivals undoes what it gains by it.
                typicality[rivals:] -= [
                    2 * self._neighbours.remoteness(form, forms[:rivals]) for form in forms[rivals:]
                ]
        return found
