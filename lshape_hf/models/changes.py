"""What turns one form into another, stated so that it can be done to other words."""

from difflib import SequenceMatcher
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from lshape_hf.paradigms.forms import shared_start

_MAX_INNER_LETTERS = 2
Swap = tuple[str, str]
_NOTHING = ("", "")


class Change(NamedTuple):
    """Each part is (old, new). `inner` replaces the last `old` before the ending."""

    start: Swap = _NOTHING
    inner: Swap = _NOTHING
    ending: Swap = _NOTHING

    def apply(self, word: str) -> str | None:
        """The changed word, or None if it lacks what is to be replaced."""
        (old_start, new_start), (old_inner, new_inner), (old_ending, new_ending) = self
        if not (word.endswith(old_ending) and word.startswith(old_start)):
            return None
        stem = word[len(old_start) : len(word) - len(old_ending)]
        if len(old_start) + len(old_ending) > len(word) or old_inner not in stem:
            return None
        if old_inner:
            stem = new_inner.join(stem.rsplit(old_inner, 1))
        return new_start + stem + new_ending or None

    def __str__(self) -> str:
        shapes = ("{}- → {}-", "-{}- → -{}-", "-{} → -{}")
        parts = [
            shape.format(old or "∅", new or "∅") for shape, (old, new) in zip(shapes, self, strict=True) if old != new
        ]
        return ", ".join(parts) or "no change"


@lru_cache(maxsize=1 << 16)
def _after_divergence(old: str, new: str) -> Change:
    """A short inner change if the two run together again after it; else one ending for the other."""
    best, longest = Change(ending=(old, new)), 0
    for skip_old, skip_new in sorted(product(range(_MAX_INNER_LETTERS + 1), repeat=2), key=sum):
        run = len(shared_start([old[skip_old:], new[skip_new:]]))
        if run > longest:
            # An insertion or deletion takes the next letter along, as its anchor.
            anchor = not (skip_old and skip_new)
            inner = old[: skip_old + anchor], new[: skip_new + anchor]
            change = Change(inner=inner, ending=(old[skip_old + run :], new[skip_new + run :]))
            if all(change.ending) and change.apply(old) == new:
                best, longest = change, run
    return best


def change_between(old: str, new: str) -> Change:
    """The change that gives `new` from `old`.

    >>> str(change_between("pjenso", "pensamos")), str(change_between("sagen", "gesagt"))
    ('-je- → -e-, -o → -amos', '∅- → ge-, -en → -t')
    """
    if shared := len(shared_start([old, new])):
        return _after_divergence(old[shared:], new[shared:])
    return change_around_longest(old, new)


def change_around_longest(old: str, new: str) -> Change:
    """The change that keeps the longest part that the two share, even if they also begin alike."""
    in_old, in_new, length = SequenceMatcher(None, old, new, autojunk=False).find_longest_match()
    rest = _after_divergence(old[in_old + length :], new[in_new + length :])
    return rest._replace(start=(old[:in_old], new[:in_new]))
