"""A change in three parts, each of which other words can share: at the start, inside, and at the end."""

from collections import Counter
from collections.abc import Collection, Iterator
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

from lshape_hf.models.changes import Change, Swap
from lshape_hf.models.stress import Places

KEPT: Swap = ("", "")
_INNER_SIZES = ((1, 1), (0, 1), (1, 0), (1, 2), (2, 1), (2, 2))


class Parts(NamedTuple):
    """Each is (old, new). `inner` replaces the last `old` that has a letter between it and the ending."""

    start: Swap = KEPT
    inner: Swap = KEPT
    ending: Swap = KEPT
    stress: Places | None = None
    """None if the stress stays where it was."""

    def apply(self, word: str) -> str | None:
        """The changed word, or None if it lacks what is to be replaced."""
        (old_start, new_start), inner, (old_ending, new_ending), _ = self
        first, last = len(old_start), len(word) - len(old_ending)
        if first > last or not (word.endswith(old_ending) and word.startswith(old_start)):
            return None
        stem = changed_inside(word[first:last], inner)
        return None if stem is None else new_start + stem + new_ending or None

    def __str__(self) -> str:
        return str(Change(self.start, self.inner, self.ending))


def changed_inside(stem: str, swap: Swap) -> str | None:
    old, new = swap
    if not old:
        return stem
    place = stem.rfind(old, 0, -1)
    return None if place < 0 else stem[:place] + new + stem[place + len(old) :]


def shared_length(one: str, other: str) -> int:
    length = 0
    for letter, other_letter in zip(one, other, strict=False):
        if letter != other_letter:
            break
        length += 1
    return length


def usual_ending(words: Collection[str]) -> str:
    """The longest ending that most of the words have."""
    ending = ""
    while longer := Counter(w[-len(ending) - 1 :] for w in words if w.endswith(ending) and w != ending).most_common(1):
        if 2 * longer[0][1] <= max(len(words), 2):
            break
        ending = longer[0][0]
    return ending


@lru_cache(maxsize=1 << 16)
def _after_divergence(old: str, new: str, affix: int) -> tuple[int, Swap, Swap]:
    """The letters kept, the inner change and the ending. An inner change needs a kept letter before the affix."""
    best = 0, KEPT, (old, new)
    for cut, added in _INNER_SIZES:
        run = shared_length(old[cut:], new[added:])
        anchor = not (cut and added)  # An insertion or deletion takes the next letter along.
        inner = old[: cut + anchor], new[: added + anchor]
        kept = min(run, len(old) - affix - cut)
        if kept > max(best[0], anchor) and changed_inside(old[: cut + run], inner) == new[: added + run]:
            best = kept, inner, (old[cut + run :], new[added + run :])
    return best


def _starts(old: str, new: str, shared: int) -> Iterator[tuple[int, int]]:
    """Where the two might run together after a new start. A prefix may go in after a particle."""
    for place in {0, shared} - {len(old)}:
        found = new.find(old[place], place + 1 + bool(place))
        while found >= 0:
            yield place, found
            found = new.find(old[place], found + 1)
    if not shared:
        yield SequenceMatcher(None, old, new, autojunk=False).find_longest_match()[:2]


def parts_between(old: str, new: str, usual: str = "") -> Parts:
    """The change that keeps most of `old`. The `usual` ending of its cell is never taken for part of a stem.

    >>> print(parts_between("singen", "gesungen", "en"), parts_between("pedimos", "pidamos", "mos"), sep="; ")
    ∅- → ge-, -i- → -u-; -e- → -i-, -imos → -amos
    """
    affix = shared_length(old[::-1], usual[::-1])

    def reading(first: int, new_first: int) -> tuple[float, Parts]:
        shared = shared_length(old[first:], new[new_first:])
        rest, new_rest = old[first + shared :], new[new_first + shared :]
        kept, inner, ending = _after_divergence(rest, new_rest, affix) if shared else (0, KEPT, (rest, new_rest))
        kept += min(first + shared, len(old) - affix) - first * (not new.startswith(old[:first]))
        return kept, Parts((old[:first], new[:new_first]), inner, ending)

    most, best = reading(0, 0)
    if most < len(old) - affix - 1 or not most:
        most += 0.5 if not most else 1  # A new start must keep more than chance would.
        for start in _starts(old, new, shared_length(old, new)):
            kept, parts = reading(*start)
            if kept > most:
                most, best = kept, parts
    return best
