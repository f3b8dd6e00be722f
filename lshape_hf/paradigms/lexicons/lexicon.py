"""A lexicon is a set of paradigms, classified by one pattern."""

from collections.abc import Callable, Mapping
from functools import cache, cached_property

from lshape_hf.errors import InputError
from lshape_hf.paradigms.affixes import Affixes, Given
from lshape_hf.paradigms.affixes.automatic import Automatic, automatic_alternations
from lshape_hf.paradigms.affixes.readings import Reading
from lshape_hf.paradigms.cells import features_of, gloss, paradigm_order, unknown_features
from lshape_hf.paradigms.items import Paradigm
from lshape_hf.paradigms.patterns import PATTERNS, Pattern
from lshape_hf.paradigms.stems import affixes_for

MAX_CELLS = 2000


class Lexicon:
    """Verbs that `labels` lacks are classified by their stems.

    Stems that differ in spelling alone are one: by `sound_of_stem` if the language has it, or else as we find them.
    """

    def __init__(
        self,
        name: str,
        paradigms: Mapping[str, Paradigm],
        pattern: Pattern,
        labels: Mapping[str, str] | None = None,
        sound_of_stem: Callable[[str], str] | None = None,
        frequencies: Mapping[str, Mapping[str, float]] = frozendict(),
        given_stems: Given = frozendict(),
        affixes: Affixes | None = None,
    ) -> None:
        self.frequencies = frequencies
        """Lemma → cell → tokens; empty if the source has none."""
        self.name, self.pattern, self._sound_of_stem = name, pattern, sound_of_stem and cache(sound_of_stem)
        self.paradigms = dict(sorted(paradigms.items()))
        self.cells = paradigm_order(set().union(*paradigms.values()))
        if len(self.cells) > MAX_CELLS:
            raise InputError(f"has {len(self.cells):,} cells; the limit is {MAX_CELLS:,}", name)
        if pattern.name not in PATTERNS and self.lacking:
            raise InputError(self.lacking, name)
        self._is_labelled = len(labels or {}) == len(paradigms)
        self.missing_cells = len(self.cells) * len(paradigms) - sum(map(len, paradigms.values()))
        self.affixes = affixes or affixes_for(self.paradigms.values(), given_stems)
        self.shapes = {lemma: (labels or {}).get(lemma) or self.shape_by_stems(lemma) for lemma in self.paradigms}

    def shape_by_stems(self, lemma: str) -> str:
        can_follow = not (self.affixes.misfit or self.pattern.cells.isdisjoint(self.paradigms[lemma]))
        return self.pattern.label(can_follow and self.pattern.is_followed_by(self.stems(lemma)))

    @cached_property
    def readings(self) -> dict[str, dict[str, Reading]]:
        return {lemma: self.affixes.read(paradigm) for lemma, paradigm in self.paradigms.items()}

    @cached_property
    def automatic(self) -> Automatic:
        return Automatic({}, {}) if self._sound_of_stem else automatic_alternations(self.readings)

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
        """Not without stems, nor if the pattern's cells may be there under other names: every shape would be wrong."""
        if self.affixes.misfit and not self._is_labelled:
            return False
        has_persons = any("1" in features_of(cell) for cell in self.cells)
        is_unmatched = has_persons and len(self.pattern.cells.intersection(self.cells)) < 2
        return not self.lacking or self._is_labelled or not (is_unmatched or unknown_features(self.cells))

    def require_pattern(self) -> None:
        """Refuse where some of the pattern's cells are there, and the rest seem to have names that we do not know."""
        if not self.shows_shapes and unknown_features(self.cells) and not self.pattern.cells.isdisjoint(self.cells):
            raise InputError(f"{self.lacking}; rename the cells, or give your own as --pattern", self.name)

    def stems(self, lemma: str) -> dict[str, str]:
        stems = self.automatic.stems(lemma, self.readings[lemma])
        return {cell: self._sound_of_stem(stem) for cell, stem in stems.items()} if self._sound_of_stem else stems
