"""Sets of cells in terms of their features."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cache
from itertools import combinations

from lshape_hf.paradigms.cells import features_of
from lshape_hf.paradigms.patterns import PATTERNS, Pattern

_MAX_FEATURES = 4


class FeatureSystem:
    """The features of a lexicon's cells."""

    def __init__(self, cells: Sequence[str]) -> None:
        self.cells = cells
        self._having: dict[str, set[str]] = defaultdict(set)
        for cell in cells:
            for feature in features_of(cell):
                self._having[feature].add(cell)
        self._class = cache(self._cells_with)

    def _cells_with(self, features: tuple[str, ...]) -> set[str]:
        return set(self.cells).intersection(*(self._having[feature] for feature in features))

    def is_natural_class(self, cells: Collection[str]) -> bool:
        """Whether the features that the cells have in common pick out no other cell."""
        common = set.intersection(*(set(features_of(cell)) for cell in cells))
        return len(self._cells_with(tuple(common))) == len(cells)

    def named_pattern(self, cells: frozenset[str]) -> Pattern | None:
        """The built-in pattern that the cells make within its domain."""
        return next((known for known in PATTERNS.values() if set(filter(known.covers, cells)) == known.cells), None)

    def _descriptions(self, cell: str) -> Iterator[tuple[str, set[str]]]:
        features = features_of(cell)
        for size in range(1, _MAX_FEATURES + 1):
            for chosen in combinations(features, size):
                yield ";".join(chosen), self._class(chosen)
        yield cell, {cell}

    def name(self, cells: frozenset[str]) -> str:
        """Few bundles of features that together have just these cells, such as `SBJV or 1;SG`."""
        pattern = self.named_pattern(cells)
        terms = {pattern.name: set(pattern.cells)} if pattern else {}
        left = set(cells.difference(*terms.values()))
        fitting = [
            (term, covered)
            for cell in filter(left.__contains__, self.cells)
            for term, covered in self._descriptions(cell)
            if covered <= cells
        ]
        while left:
            term, covered = max(fitting, key=lambda pair: (len(pair[1] & left), -pair[0].count(";")))
            terms[term] = covered
            left -= covered
            fitting = [pair for pair in fitting if not pair[1].isdisjoint(left)]
        # Alone, such a name would be taken for a rank or for a built-in pattern.
        name = " or ".join(terms)
        return f"all {name}" if name.isdecimal() or (name in PATTERNS and not pattern) else name
