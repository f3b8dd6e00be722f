"""Alternations that follow from the neighbouring affix alone, as spelling's do (toc-o, toqu-e). They are no morphomes.

Two ends of a stem alternate automatically if they stand before different letters, and one of them is bound to its
letters: no stem keeps it before both kinds. There must also be a sign that this is no accident of the paradigm. Either
words have it elsewhere, before the same letters only (qu), or other stems have it before the other kind (c, in toc-o
and venc-e). The starts of stems are treated alike.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import NamedTuple

from lshape_hf.paradigms.affixes.readings import Reading
from lshape_hf.paradigms.affixes.words import plain_letter, written
from lshape_hf.paradigms.forms import shared_start

_LETTERS = 2
_MIN_EVIDENCE = 3
_EXCEPTIONS, _GAP_EXCEPTIONS = 0.25, 0.1

Neighbours = frozenset[str]
"""The letters that follow a stem; the empty one is the word's end."""
Ends = tuple[str, str]


class Automatic(NamedTuple):
    alternations: dict[str, int]
    """Such as `c ~ qu`, with the number of lexemes."""
    merged: dict[str, dict[str, str]]
    """Lexeme → stem → the stem of which it is a variant."""

    def stems(self, lemma: str, read: Mapping[str, Reading]) -> dict[str, str]:
        """Cell → stem, with variants made one."""
        merged = self.merged.get(lemma, {})
        return {cell: merged.get(stem, stem) for cell, (_, stem, _) in read.items()}


def _neighbours(read: Mapping[str, Reading], step: int) -> dict[str, Neighbours]:
    """With a step of -1 all is mirrored."""
    found: dict[str, set[str]] = defaultdict(set)
    for stem, affix in {(reading.stem, reading.affix) for reading in read.values()}:
        beside = "" if affix is None else affix.suffix[:1] if step > 0 else affix.prefix[-1:]
        found[stem[::step]].add(plain_letter(beside))
    return {stem: frozenset(found[stem]) for stem in sorted(found)}


def _pairs(stems: Mapping[str, Neighbours]) -> Iterator[tuple[Ends, str, str]]:
    """The stems that differ at their very end. An added letter takes the one before it along: g ~ gu."""
    for one, other in combinations(stems, 2):
        shared = len(shared_start([one, other]))
        shared -= shared == min(len(one), len(other))
        if shared > 0 and max(len(one), len(other)) - shared <= _LETTERS and one[-1] != other[-1]:
            yield (one[shared:], other[shared:]), one, other


class _Evidence:
    def __init__(self, lexemes: Mapping[str, Mapping[str, Neighbours]]) -> None:
        self.at_end: dict[str, Counter[Neighbours]] = defaultdict(Counter)
        self.within: dict[str, Counter[str]] = defaultdict(Counter)
        self.pairs: dict[Ends, list[tuple[Neighbours, Neighbours]]] = defaultdict(list)
        for stems in lexemes.values():
            for stem, neighbours in stems.items():
                for end in {stem[-size:] for size in range(1, _LETTERS + 1)}:
                    self.at_end[end][neighbours] += 1
            for text, letter in {
                (stem[at - size : at], stem[at])
                for stem in stems
                for size in range(_LETTERS + 1)
                for at in range(max(size, 1), len(stem))
            }:
                self.within[text][plain_letter(letter)] += 1
            for (end, other_end), one, other in _pairs(stems):
                self.pairs[end, other_end].append((stems[one], stems[other]))
                self.pairs[other_end, end].append((stems[other], stems[one]))
        self.partners: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for (end, other_end), cases in self.pairs.items():
            for own, others in cases:
                for letter in own - others:
                    self.partners[end, letter][other_end] += 1

    def is_bound(self, end: str, other_end: str) -> bool:
        cases = self.pairs[end, other_end]
        overlapping = sum(not own.isdisjoint(others) for own, others in cases)
        if len(cases) < _MIN_EVIDENCE or overlapping > _EXCEPTIONS * len(cases):
            return False
        here, there = (Counter(letter for case in cases for letter in sorted(case[side])) for side in (0, 1))
        own, others = set(here - there), set(there - here)
        if not (own and others):
            return False
        # A letter has one regular counterpart: ç becomes c in conheço, so the z of faço, fazes is another matter.
        letter = max(sorted(own), key=here.__getitem__)
        rivals = (count for at in range(len(end)) for count in self.partners[end[at:], letter].values())
        if self.partners[end, letter][other_end] < max(rivals, default=0):
            return False
        ends: Counter[tuple[bool, bool]] = Counter()
        for neighbours, count in self.at_end[end].items():
            ends[not own.isdisjoint(neighbours), not others.isdisjoint(neighbours)] += count
        if ends[True, True] > _EXCEPTIONS * (ends.total() - ends[False, False]):
            return False
        usual, barred, own_anywhere, others_anywhere = (
            sum(self.within[text][letter] for letter in letters) for text in (end, "") for letters in (own, others)
        )
        # Were the end free, words would have it this often before the other letters. Any letter might end a word.
        expected = usual if "" in others else usual * others_anywhere / max(1, own_anywhere)
        has_gap = min(usual, expected) >= _MIN_EVIDENCE and barred <= _GAP_EXCEPTIONS * expected
        return has_gap or ends[False, True] >= _MIN_EVIDENCE


def automatic_alternations(lexemes: Mapping[str, Mapping[str, Reading]]) -> Automatic:
    alternations: Counter[str] = Counter()
    merged: dict[str, dict[str, str]] = defaultdict(dict)
    for step in (1, -1):
        neighbours = {lemma: _neighbours(read, step) for lemma, read in lexemes.items()}
        if not any(any(letters) for stems in neighbours.values() for letters in stems.values()):
            continue
        evidence = _Evidence(neighbours)
        bound = {ends for ends in evidence.pairs if evidence.is_bound(*ends)}
        for lemma, stems in neighbours.items():
            found = [pair for pair in _pairs(stems) if pair[0] in bound or pair[0][::-1] in bound]
            taken: set[str] = set()
            for ends, one, other in sorted(found, key=lambda pair: -len(evidence.pairs[pair[0]])):
                if taken.isdisjoint((one, other)) and stems[one].isdisjoint(stems[other]):
                    taken |= {one, other}
                    cells = Counter(reading.stem for reading in lexemes[lemma].values())
                    rarer, commoner = sorted((one[::step], other[::step]), key=cells.__getitem__)
                    merged[lemma][rarer] = commoner
                    alternations[" ~ ".join(written(end[::step]) for end in ends)] += 1
    return Automatic(dict(alternations.most_common()), dict(merged))
