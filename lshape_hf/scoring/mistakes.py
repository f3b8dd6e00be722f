"""Wrong answers sorted into stem, ending and stress, and described so that like mistakes add up."""

from collections.abc import Callable, Collection
from typing import NamedTuple

from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.forms import ignoring_stress, shared_start, unstressed

KINDS = ("stem", "ending", "stress")
Stemmer = Callable[[str, str], str]
"""Form and cell → stem."""


class Mistake(NamedTuple):
    kind: str
    change: str
    """What stood in place of what: `ɡ → ∅` in a stem, `-as → -es` in an ending; for stress, the cell."""
    target: str
    prediction: str


def _difference(right: str, wrong: str) -> str:
    start = len(shared_start([right, wrong]))
    right, wrong = right[start:], wrong[start:]
    end = len(shared_start([right[::-1], wrong[::-1]]))
    return f"{right[: len(right) - end] or '∅'} → {wrong[: len(wrong) - end] or '∅'}"


def diagnose(
    prediction: str, targets: tuple[str, ...], cell: str, stem_of: Stemmer, endings: Collection[str]
) -> Mistake:
    """The most serious fault of a wrong answer. The right stem with any cell's ending is a wrong ending."""
    bare = unstressed(prediction)
    for target in targets:
        if ignoring_stress(prediction) == ignoring_stress(target):
            return Mistake("stress", gloss(cell), target, prediction)
    for target in targets:
        stem = stem_of(target, cell)
        ending = bare[len(stem) :]
        if bare.startswith(stem) and (ending in endings or not ending):
            change = f"-{unstressed(target)[len(stem) :] or '∅'} → -{ending or '∅'}"
            return Mistake("ending", change, target, prediction)
    change = _difference(stem_of(targets[0], cell), stem_of(prediction, cell))
    return Mistake("stem", change, targets[0], prediction)
