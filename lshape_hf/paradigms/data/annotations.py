"""Marks that a learner would take for part of a form.

They are judgements (`*goed`, `(clept)`), lists (`dreamt, dreamed`), or letters that an encoding lost (`p?on?o`).
"""

import re
from collections.abc import Iterable

from lshape_hf.paradigms.items import Item, telling_items

_ANNOTATION = re.compile(r"^[%(\[]|[*∗?†‡,;|~(]|[)\]]$")
ANNOTATED = "forms with a star or like mark that their lemma lacks"


def annotated_forms(items: Iterable[Item]) -> list[str]:
    """Each such form with its place. Where the lemma is marked too, as in reconstructions, the mark is notation."""
    found: dict[str, str] = {}
    for item in telling_items(items):
        forms = [*(source.form for source in item.sources), *item.targets]
        for form in forms:
            mark = _ANNOTATION.search(form)
            if mark and not all(mark[0] in other for other in ([item.lemma] if item.lemma else forms)):
                found.setdefault(form, f"{item.where}: {form}" if item.where else form)
    return list(found.values())
