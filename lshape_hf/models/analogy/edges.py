"""The change between two forms in a language whose words do not only change at the end."""

from collections.abc import Callable

from lshape_hf.models.changes import Change, change_around_longest, change_between
from lshape_hf.paradigms.affixes.edges import Edge


def _mirror_image(change: Change) -> Change:
    return Change(*((old[::-1], new[::-1]) for old, new in reversed(change)))


class _FromStart(Change):
    """Its `inner` replaces the first `old` after the start."""

    def apply(self, word: str) -> str | None:
        changed = _mirror_image(self).apply(word[::-1])
        return changed and changed[::-1]


def _change_from_start(old: str, new: str) -> Change:
    return _FromStart(*_mirror_image(change_around_longest(old[::-1], new[::-1])))


CHANGE_FINDERS: dict[Edge, Callable[[str, str], Change]] = {
    "end": change_between,
    "start": _change_from_start,
    "both": change_around_longest,
}
