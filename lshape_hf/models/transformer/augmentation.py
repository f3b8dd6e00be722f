"""Invented stems and alternations, made from the training items alone.

Replacing the segments that an item's stems share (after Anastasopoulos and Neubig 2019) teaches copying.
Planting a random alternation teaches which cells go together, whatever the sounds are.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, pairwise
from random import Random

import numpy as np

from lshape_hf.models.transformer.alignment import Shared, Stem, StemAligner, unshared
from lshape_hf.models.transformer.coder import Coder
from lshape_hf.models.transformer.recipe import Recipe
from lshape_hf.paradigms.forms import STRESS_MARKS, segments
from lshape_hf.paradigms.items import Item

_UNSEEN_RATE = 0.03
_UNSEEN_IDS = 4
_RESIZE_RATE = 0.5
_LONG_INSERTION_RATE = 0.4
_CONSISTENCY = 0.9


def find_vowels(words: Iterable[Sequence[str]]) -> set[str]:
    """Sukhotin's (1962) algorithm: vowels are the letters that mostly stand beside the other kind."""
    pairs = Counter(pair for word in words for pair in pairwise(word) if pair[0] != pair[1])
    letters = sorted(set(chain.from_iterable(pairs)))
    beside = np.array([[pairs[a, b] + pairs[b, a] for b in letters] for a in letters])
    surplus, vowels = beside.sum(0), set()
    while letters and surplus[vowel := int(surplus.argmax())] > 0:
        vowels.add(letters[vowel])
        surplus = surplus - 2 * beside[vowel]
        surplus[vowel] = 0
    return vowels


class Inventor:
    def __init__(self, aligner: StemAligner, coder: Coder, recipe: Recipe, unseen_ids: range) -> None:
        self.aligner, self.recipe = aligner, recipe
        self.unseen_ids = unseen_ids[:_UNSEEN_IDS]
        self._slots = cache(lambda form: _slots(form, coder))
        words = {
            tuple(segment for segment in segments(forms[0]) if segment not in STRESS_MARKS)
            for paradigm in aligner.paradigms
            for forms in paradigm.values()
        }
        letters = sorted({segment for word in words for segment in word if segment[0].isalpha()})
        self.vowels = find_vowels([segment for segment in word if segment[0].isalpha()] for word in words)
        vowel_ids = [coder.form(letter)[0] for letter in letters if letter in self.vowels]
        self.consonant_ids = [coder.form(letter)[0] for letter in letters if letter not in self.vowels]
        self.same_class = {letter: vowel_ids if letter in self.vowels else self.consonant_ids for letter in letters}

    def alternating_items(self, items: Sequence[Item]) -> list[int]:
        """Items whose sources differ in stem, in cells where training verbs agree on which one the target takes.

        Elsewhere the choice depends on the kind of alternation, so an invented one would be noise.
        """
        by_cells: dict[tuple[str, ...], dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
        for index, item in enumerate(items):
            *stems, target = self.aligner.stems(item)
            if len(set(stems)) > 1 and target in stems and self.aligner.shared((*stems, target)):
                cells = (item.target_cell, *sorted(source.cell for source in item.sources))
                by_cells[cells][item.sources[stems.index(target)].cell].append(index)
        return [
            index
            for by_donor in by_cells.values()
            for indices in by_donor.values()
            if len(indices) >= _CONSISTENCY * sum(map(len, by_donor.values()))
            for index in indices
        ]

    def invent(self, item: Item, random: Random, new_alternation: bool) -> list[list[int]]:
        """The ids of the item's sources and target, with another stem."""
        stems, _, orders = zip(*self.aligner.parses(item), strict=True)
        shared = self.aligner.shared(stems)
        slots = map(self._slots, (*(source.form for source in item.sources), item.targets[0]))
        # Each form is put in the order that brings its stem to the front, and put back afterwards.
        forms = [
            [*map(form.__getitem__, order), *form[len(order) :]] for form, order in zip(slots, orders, strict=True)
        ]
        context = self._context(stems, random)
        free = [column for column in shared if column.depth >= context and column.segment in self.same_class]
        for column in free:
            new_id = self._draw(self.same_class[column.segment], random)
            for form, position in zip(forms, column.positions, strict=True):
                form[position] = (*form[position][:-1], new_id)
        if new_alternation:
            self._replace_alternation(forms, stems, shared, random)
        if any(map(_is_rearranged, orders)):
            for form, order in zip(forms, orders, strict=True):
                form[: len(order)] = [slot for _, slot in sorted(zip(order, form, strict=False))]
        elif free and not any(free[0].positions) and random.random() < _RESIZE_RATE:
            self._resize(forms, free, random)
        return [list(chain.from_iterable(form)) for form in forms]

    def _context(self, stems: tuple[Stem, ...], random: Random) -> int:
        """How many segments stay beside a change. If the number varies, the nearest become the surest cue."""
        least, most = self.recipe.least_context, self.recipe.kept_context
        if least is None and stems[-1] not in stems[:-1]:  # They are the only cue to a stem that no source shows.
            return most
        return random.randint(min(least or 0, most), most)

    def _draw(self, ids: Sequence[int], random: Random) -> int:
        return random.choice(self.unseen_ids if self.unseen_ids and random.random() < _UNSEEN_RATE else ids)

    def _resize(self, forms: list[list[tuple[int, ...]]], free: list[Shared], random: Random) -> None:
        """Cut or lengthen the start that the forms share."""
        start = 0
        while start < len(free) and all(form[start] == forms[0][start] and len(form[start]) == 1 for form in forms):
            if set(free[start].positions) != {start}:
                break
            start += 1
        change = random.randint(-min(start, min(map(len, forms)) - 2), 2) if min(map(len, forms)) > 1 else 0
        added = [(self._draw(self.same_class[column.segment], random),) for column in free[: max(change, 0)]]
        for form in forms:
            form[: max(-change, 0)] = added

    def _replace_alternation(
        self,
        forms: list[list[tuple[int, ...]]],
        stems: tuple[Stem, ...],
        shared: list[Shared],
        random: Random,
    ) -> None:
        """Take out the consonants that the stems differ in, and make them differ somewhere else."""
        for form, stem, own in zip(forms, stems, unshared(stems, shared), strict=True):
            for position in own:
                if stem[position] not in self.vowels:
                    form[position] = form[position][:-1]
        # Half go to the stem's end, beside the affixes, and half anywhere.
        column = shared[-1] if random.random() < 0.5 else random.choice(shared)
        own_class = self.same_class.get(column.segment) or self.consonant_ids
        kept = forms[0][column.positions[0]][-1]
        other = self._draw(own_class, random)
        count = 2 if random.random() < _LONG_INSERTION_RATE else 1
        extra = [self._draw(self.consonant_ids or own_class, random) for _ in range(count)]
        replacement = random.choice([(other,), (other,), (kept, *extra), (other, *extra)])
        changed_stem = random.choice(stems[:-1])
        for form, stem, position in zip(forms, stems, column.positions, strict=True):
            if stem == changed_stem:
                form[position] = (*form[position][:-1], *replacement)


@cache
def _is_rearranged(order: tuple[int, ...]) -> bool:
    return order != tuple(range(len(order)))


def _slots(form: str, coder: Coder) -> tuple[tuple[int, ...], ...]:
    """Each segment's id, after that of any stress mark before it."""
    slots, pending = [], []
    for segment, token in zip(segments(form), coder.form(form), strict=True):
        pending.append(token)
        if segment not in STRESS_MARKS:
            slots.append(tuple(pending))
            pending = []
    return (*slots, tuple(pending)) if pending else tuple(slots)
