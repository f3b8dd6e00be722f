"""Where a language's words change. Pairs of forms are enough to tell, so it serves lemma → form data too."""

from collections import Counter
from collections.abc import Iterable
from difflib import SequenceMatcher
from random import Random
from typing import Literal

from lshape_hf.paradigms.affixes.words import letters
from lshape_hf.paradigms.items import Item

type Edge = Literal["end", "start", "both"]

_PAIRS = 500
_SUFFIXING_SHARE, _PREFIXING_SHARE = 0.5, 0.25


def changing_edge(items: Iterable[Item]) -> Edge:
    """The end, if the longest part that two forms share mostly begins both; the start, if it often ends both."""
    pairs = {(item.sources[0].form, item.targets[0]) for item in items if item.sources and item.targets}
    counts = Counter[str]()
    for pair in Random(0).sample(sorted(pairs), min(_PAIRS, len(pairs))):
        one, other = map(letters, pair)
        if one != other:
            at, other_at, size = SequenceMatcher(None, one, other, autojunk=False).find_longest_match()
            ends_both = one[at + size :] == other[other_at + size :]
            counts["end" if at == other_at == 0 else "start" if ends_both else "both"] += 1
    if counts["end"] >= _SUFFIXING_SHARE * counts.total():
        return "end"
    return "start" if counts["start"] >= _PREFIXING_SHARE * counts.total() else "both"
