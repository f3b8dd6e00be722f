"""An item's forms in columns: segments that all its stems share, the gaps where they differ, and the endings."""

from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from functools import cache
from typing import NamedTuple

from lshape_hf.paradigms.endings import Endings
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


class StemAligner:
    """Knows only the endings that it learns from the training items."""

    def __init__(self, items: Sequence[Item]) -> None:
        self.paradigms = paradigms_of(items).values()
        # Lemma → form data shows too little of each paradigm to tell endings from stems.
        endings = Endings.learn(self.paradigms if any(len(item.sources) > 1 for item in items) else ())
        self._stem = cache(lambda form, cell: segments(endings.stem(form, cell)))
        self.shared, self.kind = cache(align), cache(self._kind)

    def stems(self, item: Item) -> tuple[Stem, ...]:
        """The sources' stems, then the target's."""
        return (*(self._stem(*source) for source in item.sources), self._stem(item.targets[0], item.target_cell))

    def _kind(self, sources: tuple[Source, ...]) -> Hashable:
        """How sources inflect: each one's cell, its ending, and what sets its stem apart."""
        stems = tuple(self._stem(*source) for source in sources)
        return frozenset(
            (cell, segments(unstressed(form))[len(stem) :], tuple(stem[position] for position in own))
            for (form, cell), stem, own in zip(sources, stems, unshared(stems, self.shared(stems)), strict=True)
        )
