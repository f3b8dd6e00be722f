"""An item's forms in columns: segments that all its stems share, the gaps where they differ, and the affixes."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import accumulate, product
from typing import NamedTuple

from lshape_hf.models.transformer.endings import learn_endings
from lshape_hf.paradigms.affixes import learn_affixes
from lshape_hf.paradigms.affixes.readings import Affix
from lshape_hf.paradigms.affixes.words import letters
from lshape_hf.paradigms.forms import segments, unstressed
from lshape_hf.paradigms.items import Item, Source, paradigms_of

Stem = tuple[str, ...]


class Shared(NamedTuple):
    segment: str
    positions: tuple[int, ...]
    """In each stem."""
    depth: int
    """How many shared segments lie between this one and the nearest place where the forms differ."""


def align(stems: tuple[Stem, ...]) -> list[Shared]:
    matches = [
        {
            block.a + step: block.b + step
            for block in SequenceMatcher(None, stems[0], stem, autojunk=False).get_matching_blocks()
            for step in range(block.size)
        }
        for stem in stems
    ]
    runs: list[list[tuple[int, ...]]] = []
    for first in sorted(set.intersection(*map(set, matches))):
        positions = tuple(match[first] for match in matches)
        if not runs or runs[-1][-1] != tuple(position - 1 for position in positions):
            runs.append([])
        runs[-1].append(positions)
    return [
        Shared(stems[0][positions[0]], positions, min(len(run) - 1 - index, index if any(run[0]) else len(run)))
        for run in runs
        for index, positions in enumerate(run)
    ]


def unshared(stems: tuple[Stem, ...], shared: Sequence[Shared]) -> list[list[int]]:
    """The positions in each stem at which it differs from another."""
    return [
        sorted(set(range(len(stem))) - {column.positions[index] for column in shared})
        for index, stem in enumerate(stems)
    ]


class Parsed(NamedTuple):
    stem: Stem
    rest: Stem
    order: tuple[int, ...]
    """The place in the form of each segment of the stem, and then of the rest."""


def _places(form: Stem, stem: str, word: str, affix: Affix) -> list[int]:
    """The segments of a form that lie in its stem."""
    text = "".join(map(letters, form))
    end = text.rfind(word) + len(word) - len(affix.suffix)
    inner = text[text.rfind(word) + len(affix.prefix) : end]
    start = end - len(inner)
    inside = set(range(start, end))
    for places in product(*([at for at in range(start, end) if text.startswith(infix, at)] for infix in affix.infixes)):
        infixed = {at + step for at, infix in zip(places, affix.infixes, strict=True) for step in range(len(infix))}
        if "".join(text[at] for at in sorted(inside - infixed)) == stem:
            inside -= infixed
            break
    starts = accumulate((len(letters(segment)) for segment in form), initial=0)
    return [place for place, start in zip(range(len(form)), starts, strict=False) if start in inside]


class StemAligner:
    """Knows only the affixes that it learns from the training items. Stems that follow their affixes are mirrored."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.paradigms = paradigms_of(items).values()
        # Lemma → form data shows too little of each paradigm to tell affixes from stems.
        paradigms = self.paradigms if any(len(item.sources) > 1 for item in items) else ()
        affixes, self._endings = learn_affixes(paradigms), learn_endings(paradigms)
        usual = [found[0] for found in affixes.inventory.values()]
        self._is_mirrored = sum(bool(affix.prefix) - bool(affix.suffix) for affix in usual) > 0
        is_suffixing = affixes.misfit or not any(affix.prefix or affix.infixes for affix in usual)
        self._readings = {
            (paradigm[cell][0], cell): reading
            for paradigm in (() if is_suffixing else self.paradigms)
            for cell, reading in affixes.read(paradigm).items()
        }
        self.parse, self.shared, self.kind = cache(self._parse), cache(align), cache(self._kind)

    def _parse(self, form: str, cell: str) -> Parsed:
        """With suffixes alone, the stem is all that comes before the longest."""
        whole = segments(unstressed(form))
        if (reading := self._readings.get((form, cell))) is None:
            stem = segments(self._endings.stem(form, cell))
            return Parsed(stem, whole[len(stem) :], tuple(range(len(whole))))
        places = _places(whole, reading.stem, reading.word, reading.affix or Affix())[:: -1 if self._is_mirrored else 1]
        rest = [place for place in range(len(whole)) if place not in places]
        return Parsed(tuple(whole[at] for at in places), tuple(whole[at] for at in rest), (*places, *rest))

    def parses(self, item: Item) -> list[Parsed]:
        """Of the sources, then of the target."""
        return [*(self.parse(*source) for source in item.sources), self.parse(item.targets[0], item.target_cell)]

    def stems(self, item: Item) -> tuple[Stem, ...]:
        return tuple(parsed.stem for parsed in self.parses(item))

    def _kind(self, sources: tuple[Source, ...]) -> Hashable:
        """How sources inflect: each one's cell, its affix, and what sets its stem apart."""
        stems = tuple(self.parse(*source).stem for source in sources)
        return frozenset(
            (cell, self.parse(form, cell).rest, tuple(stem[position] for position in own))
            for (form, cell), stem, own in zip(sources, stems, unshared(stems, self.shared(stems)), strict=True)
        )
