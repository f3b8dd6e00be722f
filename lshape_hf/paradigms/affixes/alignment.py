"""What all of a lexeme's words share, and what each has besides."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from itertools import combinations, pairwise
from math import log
from statistics import fmean
from typing import NamedTuple

from lshape_hf.paradigms.affixes.readings import Affix
from lshape_hf.paradigms.affixes.words import Words

_MAX_PIECES = 5
# A core reaches over a gap only if what then lies outside it is this much commoner, in the mean of the logarithms.
_GAP_PRICE = log(1.5)

Spans = list[tuple[int, int]]
"""A start and an end in each word."""
Finder = Callable[[str, str, int, int], int]


class Aligned(NamedTuple):
    words: Words
    core: tuple[str, ...]
    """The pieces that every word has, in order. Between them lies an infix or an alternation."""
    residues: dict[str, Affix]


def _longest_shared(words: Collection[str]) -> str:
    shortest, best = min(words, key=len), ""
    for start in range(len(shortest)):
        end = start + len(best) + 1
        while end <= len(shortest) and all(shortest[start:end] in word for word in words):
            best = shortest[start:end]
            end += 1
    return best


def _pieces(words: Sequence[str], spans: Spans, find: Finder, left: Finder, right: Finder) -> list[Spans]:
    """Where each word has each shared piece: the longest, and then the same on either side of it."""
    piece = _longest_shared([word[start:end] for word, (start, end) in zip(words, spans, strict=True)])
    if not piece:
        return []
    starts = [find(word, piece, *span) for word, span in zip(words, spans, strict=True)]
    before = [(span[0], at) for span, at in zip(spans, starts, strict=True)]
    after = [(at + len(piece), span[1]) for span, at in zip(spans, starts, strict=True)]
    return [
        *_pieces(words, before, left, left, right),
        [(at, at + len(piece)) for at in starts],
        *_pieces(words, after, right, left, right),
    ]


def _runs(words: Sequence[str]) -> list[list[Spans]]:
    """Each run of the shared pieces, since an outer one may be part of the affixes.

    A letter may recur in a prefix (ge-g-eben) or in an infix (m-um-ali), so pieces are sought from both sides.
    """
    whole = [(0, len(word)) for word in words]
    runs: list[list[Spans]] = []
    for left, right in ((str.rfind, str.find), (str.find, str.rfind)):
        if not 1 < len(shared := _pieces(words, whole, str.find, left, right)) <= _MAX_PIECES:
            return [shared] if len(shared) == 1 else runs
        runs += [
            run for first, last in combinations(range(len(shared) + 1), 2) if (run := shared[first:last]) not in runs
        ]
    return runs


def _alignments(words: Words) -> list[Aligned]:
    distinct = list(dict.fromkeys(words.values()))
    found = []
    for pieces in _runs(distinct):
        residues = {}
        for word, spans in zip(distinct, zip(*pieces, strict=True), strict=True):
            gaps = tuple(word[end:start] for (_, end), (start, _) in pairwise(spans) if end < start)
            residues[word] = Affix(word[: spans[0][0]], gaps, word[spans[-1][1] :])
        core = tuple(distinct[0][slice(*piece[0])] for piece in pieces)
        found.append(Aligned(words, core, {cell: residues[word] for cell, word in words.items()}))
    return found


def align(lexemes: Collection[Words]) -> list[Aligned]:
    """Give each lexeme the core that leaves the prefixes and suffixes which most others have."""
    options = [found for words in lexemes if (found := _alignments(words))]
    counts = Counter(
        edges
        for found in options
        for edges in {(cell, affix.prefix, affix.suffix) for one in found for cell, affix in one.residues.items()}
    )

    def merit(one: Aligned) -> tuple[float, int]:
        support = fmean(log(counts[cell, affix.prefix, affix.suffix]) for cell, affix in one.residues.items())
        return support - _GAP_PRICE * len(one.core), sum(map(len, one.core))

    return [max(found, key=merit) if len(found) > 1 else found[0] for found in options]
