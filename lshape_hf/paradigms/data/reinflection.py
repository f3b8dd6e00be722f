"""A verb's two-source items, numbered so that a large paradigm's can be sampled without being listed."""

from collections import Counter
from functools import lru_cache
from math import comb, isqrt
from random import Random
from typing import Literal

from lshape_hf.paradigms.affixes.words import written
from lshape_hf.paradigms.cells import paradigm_order, parse_cell
from lshape_hf.paradigms.data.conditions import SUBSAMPLES
from lshape_hf.paradigms.items import Item, Source
from lshape_hf.paradigms.lexicons.lexicon import Lexicon
from lshape_hf.paradigms.patterns import L_PATTERN
from lshape_hf.paradigms.stems import UNKNOWN_STEM

MAX_ITEMS_PER_VERB = 660
"""All that twelve cells yield."""


type SourceOrder = Literal["random", "published"]

_RANKING = "2PL.IND 1PL.IND 3PL.IND 2SG.IND 2PL.SBJV 3SG.IND 1PL.SBJV 3PL.SBJV 2SG.SBJV 1SG.SBJV 3SG.SBJV 1SG.IND"
"""Fitted to the files of Kakolu Ramarao, Tang and Baer-Henney: of two sources, the earlier cell comes first."""
_RANKS = {parse_cell(name): rank for rank, name in enumerate(_RANKING.split())}


@lru_cache(1 << 14)
def _places(number: int, targets_a_pair: int) -> tuple[int, int, int]:
    """Where in the paradigm the item of this number has its two sources and its target."""
    pair, target = divmod(number, targets_a_pair)
    second = (1 + isqrt(1 + 8 * pair)) // 2
    first = pair - comb(second, 2)
    target += target >= first
    target += target >= second
    return first, second, target


def verb_items(
    lexicon: Lexicon, lemma: str, lemma_split: int, subsample: int | None = None, source_order: SourceOrder = "random"
) -> list[Item]:
    """Every pair of sources with every other cell as target, or one of four disjoint quarters of those.

    The source order changes nothing but the order, so the two can be compared item by item.
    """
    paradigm, shape = lexicon.paradigms[lemma], lexicon.shapes[lemma] if lexicon.shows_shapes else ""
    cells = paradigm_order(paradigm)
    targets_a_pair = len(cells) - 2
    total = comb(len(cells), 2) * targets_a_pair
    rng = Random(f"{lemma} {lemma_split}")
    numbers = rng.sample(range(total), min(total, MAX_ITEMS_PER_VERB))
    drawn = [(number, rng.random() < 0.5) for number in numbers]
    if subsample:
        drawn = drawn[subsample - 1 :: SUBSAMPLES]

    sources = [Source(paradigm[cell][0], cell) for cell in cells]
    extras: list[dict[str, str]] = [{} for _ in cells]
    for extra, cell in zip(extras, cells, strict=True):
        if lexicon.affixes.misfit:
            extra["target_stem"] = UNKNOWN_STEM
        elif not lexicon.affixes.name:
            extra["target_stem"] = written(lexicon.readings[lemma][cell].stem)
        if lexicon.pattern != L_PATTERN:
            extra["pattern"] = str(lexicon.pattern)

    ranks = [_RANKS.get(cell, len(_RANKS)) for cell in cells]
    items = []
    for number, swapped in sorted(drawn):
        first, second, target = _places(number, targets_a_pair)
        if source_order == "published":
            swapped = ranks[second] < ranks[first]
        given = (sources[second], sources[first]) if swapped else (sources[first], sources[second])
        cell = cells[target]
        items.append(Item(given, cell, paradigm[cell], lemma, shape, None, extras[target], lexicon.name))
    if lexicon.frequencies:
        # The items that ask for a form share its tokens, so that large paradigms do not count more often.
        tokens = lexicon.frequencies.get(lemma, {})
        asked = Counter(item.target_cell for item in items)
        for extra, cell in zip(extras, cells, strict=True):
            extra["frequency"] = repr(float(f"{tokens.get(cell, 0) / (asked[cell] or 1):.9g}"))
    return items
