"""A lexicon is a set of paradigms, classified by one pattern."""

from collections.abc import Callable, Mapping
from functools import cache

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import gloss, paradigm_order
from lshape_hf.paradigms.items import Paradigm
from lshape_hf.paradigms.patterns import PATTERNS, Pattern
from lshape_hf.paradigms.stems import endings_for

MAX_CELLS = 2000


class Lexicon:
    """Verbs that `labels` lacks are classified by their stems, as `sound_of_stem` reads them."""

    def __init__(
        self,
        name: str,
        paradigms: Mapping[str, Paradigm],
        pattern: Pattern,
        labels: Mapping[str, str] | None = None,
        sound_of_stem: Callable[[str], str] = str,
    ) -> None:
        self.name, self.pattern, self._sound_of_stem = name, pattern, cache(sound_of_stem)
        self.paradigms = dict(sorted(paradigms.items()))
        self.cells = paradigm_order(set().union(*paradigms.values()))
        if len(self.cells) > MAX_CELLS:
            raise InputError(f"has {len(self.cells):,} cells; the limit is {MAX_CELLS:,}", name)
        if pattern.name not in PATTERNS and (lacking := pattern.cells.difference(self.cells)):
            raise InputError(f"has no cell {gloss(min(lacking))}, which the pattern names", name)
        self.missing_cells = len(self.cells) * len(paradigms) - sum(map(len, paradigms.values()))
        self.endings = endings_for(self.paradigms.values())
        self.shapes = {
            lemma: (labels or {}).get(lemma) or pattern.label(pattern.is_followed_by(self.stems(lemma)))
            for lemma in self.paradigms
        }

    def stems(self, lemma: str) -> dict[str, str]:
        stems = self.endings.stems(self.paradigms[lemma])
        return {cell: self._sound_of_stem(stem) for cell, stem in stems.items()}
