"""The endings that training leaves in place when it invents stems for a suffixing language.

They are cruder than the affixes that are used for scoring, but the recipes were chosen with them.
"""

from collections import Counter
from collections.abc import Iterable

from lshape_hf.paradigms.endings import Endings
from lshape_hf.paradigms.forms import shared_start, unstressed
from lshape_hf.paradigms.items import Paradigm

_MIN_CLASS_SHARE = 0.005
_MIN_FITTING_CELLS = 0.75
_EXAMPLES_A_CLASS = 25

InflectionClass = tuple[tuple[str, str], ...]
"""Pairs of cell and ending."""


def _alternates_within(forms: InflectionClass, known: InflectionClass) -> bool:
    """Whether a verb's forms have a known class's endings: all, or most and on two recurring stems."""
    endings = dict(known)
    stems = Counter(
        form.removesuffix(endings[cell]) for cell, form in forms if cell in endings and form.endswith(endings[cell])
    )
    has_two_stems = sum(count > 1 for count in stems.values()) > 1
    return stems.total() >= len(forms) * (_MIN_FITTING_CELLS if has_two_stems else 1)


def _classes(paradigms: Iterable[Paradigm]) -> list[InflectionClass]:
    """The sets of endings that recur, once what all of a verb's forms begin with is taken away.

    Verbs that also have another set's endings (pon-go, pon-es beside -o, -es) alternate in the stem and
    form no class. Only verbs with the usual full set of cells count: a few forms can share an ending's start.
    """
    paradigms = list(paradigms)
    layouts = Counter(frozenset(paradigm) for paradigm in paradigms if len(paradigm) > 1)
    usual = max(layouts, key=lambda cells: layouts[cells] * len(cells) ** 2, default=None)
    members: dict[InflectionClass, list[InflectionClass]] = {}
    for paradigm in paradigms:
        if paradigm.keys() == usual:
            forms = tuple((cell, unstressed(forms[0])) for cell, forms in sorted(paradigm.items()))
            shared = len(shared_start([form for _, form in forms]))
            members.setdefault(tuple((cell, form[shared:]) for cell, form in forms), []).append(forms)
    sizes = [len(verbs) for verbs in members.values()]
    needed = max(min(2, max(sizes, default=0)), _MIN_CLASS_SHARE * sum(sizes))

    def explains(known: InflectionClass, residues: InflectionClass) -> bool:
        examples = sorted(members[residues])[:_EXAMPLES_A_CLASS]
        return 2 * sum(_alternates_within(forms, known) for forms in examples) > len(examples)

    classes: list[InflectionClass] = []
    for residues in sorted(members, key=lambda residues: (-len(members[residues]), residues)):
        if len(members[residues]) >= needed and not any(explains(known, residues) for known in classes):
            # An alternation may be commoner than the class that it belongs to.
            classes = [*(known for known in classes if not explains(residues, known)), residues]
    return classes


def learn_endings(paradigms: Iterable[Paradigm]) -> Endings:
    by_cell: dict[str, list[str]] = {}
    for inflection_class in _classes(paradigms):
        for cell, ending in inflection_class:
            by_cell.setdefault(cell, []).append(ending)
    return Endings(by_cell)
