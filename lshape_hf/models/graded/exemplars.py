"""The training words that bear on one pair of cells, and what their changes would make of a new word."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from lshape_hf.models.exemplars.lexicon import Lexicon
from lshape_hf.models.exemplars.neighbours import numbered
from lshape_hf.models.exemplars.parts import KEPT, changed_inside


def sister_cells(lexicon: Lexicon, source_cell: str, cell: str) -> list[str]:
    """Cells that are this one for other words, such as the plurals of other genders: they have its changes."""
    verbs, found = lexicon.forms[cell].keys(), []
    for other, forms in lexicon.forms.items():
        by_chance = len(verbs) * len(forms) / len(lexicon.names)
        if other != source_cell and 10 * (len(verbs & forms) + 1) < by_chance:
            known, changes = set(lexicon.pairs(source_cell, cell).changes), lexicon.pairs(source_cell, other).changes
            if 2 * sum(change in known for change in changes) > len(changes):
                found.append(other)
    return found


class Ways(NamedTuple):
    """Each way to change a word with known parts: the number of its result in `forms`, and those of its parts."""

    forms: list[str]
    results: np.ndarray
    starts: np.ndarray
    inners: np.ndarray
    endings: np.ndarray
    together: np.ndarray
    """The number of the inner change and ending as a pair; -1 if no word has both."""


class Exemplars:
    def __init__(self, lexicon: Lexicon, source_cell: str, target_cell: str) -> None:
        self._lexicon = lexicon
        self.cells = [target_cell, *sister_cells(lexicon, source_cell, target_cell)]
        groups = [lexicon.pairs(source_cell, cell) for cell in self.cells]
        self.verbs = np.array([verb for pairs in groups for verb in pairs.verbs], np.intp)
        self.cell_of = np.repeat(range(len(groups)), [len(pairs.verbs) for pairs in groups])
        self.changes = changes = [change for pairs in groups for change in pairs.changes]
        self.starts, self.start_of = numbered(change.start for change in changes)
        self.inners, self.inner_of = numbered(change.inner for change in changes)
        self.endings, self.ending_of = numbered((change.ending, change.stress) for change in changes)
        together, self.together_of = numbered(zip(self.inner_of.tolist(), self.ending_of.tolist(), strict=True))
        self._together = {parts: number for number, parts in enumerate(together)}
        self._parts_together = np.array(together, np.intp).reshape(-1, 2).T
        self.ways = lru_cache(256)(self._ways)

    def _ways(self, form: str) -> Ways:
        source = self._lexicon.word(form)
        word, forms, found = source.letters, dict[str, int](), []
        inners = [(number, swap) for number, swap in enumerate(self.inners) if swap[0] in word]
        starts = [(number, swap) for number, swap in enumerate(self.starts) if word.startswith(swap[0])]
        for ending, ((old_ending, new_ending), stress) in enumerate(self.endings):
            last = len(word) - len(old_ending)
            for start, (old_start, new_start) in starts if word.endswith(old_ending) else ():
                for inner, swap in inners if len(old_start) <= last else ():
                    stem = changed_inside(word[len(old_start) : last], swap)
                    if stem is not None and (letters := new_start + stem + new_ending):
                        result = forms.setdefault(self._lexicon.changed(source, letters, stress), len(forms))
                        found.append((result, start, inner, ending, self._together.get((inner, ending), -1)))
        return Ways(list(forms), *np.array(found, np.intp).reshape(-1, 5).T)

    def fitting(self, ways: Ways) -> tuple[np.ndarray, np.ndarray]:
        """Which exemplars have a start that the word can take, and which have such an inner change and ending."""
        starts, together = np.zeros(len(self.starts), bool), np.zeros(len(self._together) + 1, bool)
        starts[ways.starts] = together[ways.together] = True
        return starts[self.start_of], together[self.together_of]

    def behind(self, ways: Ways, form: str) -> list[int]:
        """The exemplars with the inner change and ending that give this form or, if none has both, with one of them."""
        mine = ways.results == (ways.forms.index(form) if form in ways.forms else -1)
        if not (found := np.isin(self.together_of, ways.together[mine])).any():
            changed = [number for number in ways.inners[mine] if self.inners[number] != KEPT]
            found = np.isin(self.inner_of, changed) if changed else np.isin(self.ending_of, ways.endings[mine])
        return np.flatnonzero(found).tolist()

    def shares(self, ways: Ways, weights: np.ndarray, starts: np.ndarray, smoothing: float) -> np.ndarray:
        """Each form's part of the exemplars' weights. An inner change lends support to itself under other endings."""
        if not (total := weights.sum()):
            return np.zeros(len(ways.forms))
        weights = weights / total
        prior = smoothing * (weights @ weights)  # So many words, of as many as carry the weight.
        sums = np.bincount(self.together_of, weights, len(self._together) + 1)
        inner, ending = (np.bincount(part, sums[:-1]) for part in self._parts_together)
        together, inner, ending = sums[ways.together], inner[ways.inners], ending[ways.endings]
        shares = starts[ways.starts] * ending * (together + prior * inner) / (ending + prior)
        return total * np.bincount(ways.results, shares, len(ways.forms))
