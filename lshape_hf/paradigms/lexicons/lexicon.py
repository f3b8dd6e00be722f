"""A lexicon is a set of paradigms, classified by one pattern."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property

from lshape_hf.errors import InputError
from lshape_hf.paradigms.cells import features_of, gloss, paradigm_order, unknown_features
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
        frequencies: Mapping[str, Mapping[str, float]] = frozendict(),
    ) -> None:
        self.frequencies = frequencies
        """Lemma → cell → tokens; empty if the source has none."""
        self.name, self.pattern, self._sound_of_stem = name, pattern, cache(sound_of_stem)
        self.paradigms = dict(sorted(paradigms.items()))
        self.cells = paradigm_order(set().union(*paradigms.values()))
        if len(self.cells) > MAX_CELLS:
            raise InputError(f"has {len(self.cells):,} cells; the limit is {MAX_CELLS:,}", name)
        if pattern.name not in PATTERNS and self.lacking:
            raise InputError(self.lacking, name)
        self._is_labelled = len(labels or {}) == len(paradigms)
        self.missing_cells = len(self.cells) * len(paradigms) - sum(map(len, paradigms.values()))
        self.endings = endings_for(self.paradigms.values())
        self.shapes = {
            lemma: (labels or {}).get(lemma) or pattern.label(pattern.is_followed_by(self.stems(lemma)))
            for lemma in self.paradigms
        }

    @property
    def lacking(self) -> str:
        """Says which cells of the pattern the lexicon lacks, if any."""
        if not (absent := paradigm_order(self.pattern.cells.difference(self.cells))):
            return ""
        more = f" (nor {len(absent) - 1} more of its cells)" if len(absent) > 1 else ""
        cause = f"has no cell {gloss(absent[0])}, which the pattern {self.pattern.name} names{more}"
        if unknown := unknown_features(self.cells):
            return f"{cause}; these names in its tags are unknown: {', '.join(unknown[:8])}"
        return f"{cause}; its cells include {', '.join(map(gloss, self.cells[:4]))}"

    @cached_property
    def shows_shapes(self) -> bool:
        """Not if the pattern's cells may be there under other names, which would make every shape wrong."""
        has_persons = any("1" in features_of(cell) for cell in self.cells)
        is_unmatched = has_persons and len(self.pattern.cells.intersection(self.cells)) < 2
        return not self.lacking or self._is_labelled or not (is_unmatched or unknown_features(self.cells))

    def require_pattern(self) -> None:
        """Refuse where some of the pattern's cells are there, and the rest seem to have names that we do not know."""
        if not self.shows_shapes and unknown_features(self.cells) and not self.pattern.cells.isdisjoint(self.cells):
            raise InputError(f"{self.lacking}; rename the cells, or give your own as --pattern", self.name)

    def stems(self, lemma: str) -> dict[str, str]:
        stems = self.endings.stems(self.paradigms[lemma])
        return {cell: self._sound_of_stem(stem) for cell, stem in stems.items()}
