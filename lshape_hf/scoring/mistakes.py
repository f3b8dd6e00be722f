"""Wrong answers sorted into stem, ending (any affix) and stress, and described so that like mistakes add up."""

from collections.abc import Callable
from typing import NamedTuple

from lshape_hf.paradigms.affixes import Affixes, Reader
from lshape_hf.paradigms.cells import gloss
from lshape_hf.paradigms.forms import difference, ignoring_stress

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
    return " → ".join(difference(right, wrong))


def diagnose(prediction: str, targets: tuple[str, ...], cell: str, read: Reader, affixes: Affixes) -> Mistake:
    """The most serious fault of a wrong answer. The right stem with any cell's affix is a wrong `ending`."""
    for target in targets:
        if ignoring_stress(prediction) == ignoring_stress(target):
            return Mistake("stress", gloss(cell), target, prediction)
    answer = read(prediction, cell)
    for target in targets:
        right = read(target, cell)
        if affix := answer.affix if answer.stem == right.stem else affixes.known_affix(answer.word, right.stem):
            # With the same affix, the fault lies in a clitic, a particle or the place of an infix.
            change = _difference(target, prediction) if affix == right.affix else f"{right.affix or '∅'} → {affix}"
            return Mistake("ending", change, target, prediction)
    return Mistake("stem", _difference(read(targets[0], cell).stem, answer.stem), targets[0], prediction)
