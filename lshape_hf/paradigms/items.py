"""An item asks for one cell of a verb, given one or two of its other forms."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from lshape_hf.paradigms.components import connected

Paradigm = dict[str, tuple[str, ...]]
"""Cell → its valid forms, the usual one first. A missing cell has no key."""


class Source(NamedTuple):
    form: str
    cell: str


class Item(NamedTuple):
    sources: tuple[Source, ...]
    target_cell: str
    targets: tuple[str, ...] = ()
    """The valid answers, none if unknown. Training uses the first."""
    lemma: str = ""
    shape: str = ""
    prediction: str | None = None
    extra: Mapping[str, str] = frozendict()
    """The file's other columns, which pass through."""
    where: str = ""
    """`file:line`, for messages."""


class Parts(NamedTuple):
    train: list[Item]
    dev: list[Item]
    test: list[Item]


def telling_items(items: Iterable[Item]) -> list[Item]:
    """Those that show a new source or target of their lemma, or have no lemma. Of a verb's 660, about 20 do."""
    met: dict[tuple[str, str], set[object]] = defaultdict(set)
    kept = []
    for item in items:
        known = met[item.lemma, item.shape]
        if not (item.lemma and (item.targets, item.target_cell) in known and known.issuperset(item.sources)):
            known.update(item.sources, [(item.targets, item.target_cell)])
            kept.append(item)
    return kept


def _homophones(pairs: Iterable[tuple[Source, ...]]) -> set[Source]:
    """The sources of two verbs (creo, of creer and crear), whose partners disagree in several cells."""
    partners: dict[Source, set[Source]] = defaultdict(set)
    for sources in pairs:
        for source in sources:
            partners[source].update(sources)
    return {source for source, met in partners.items() if len(met) > len({cell for _, cell in met}) + 1}


def verbs_of(items: Iterable[Item]) -> list[str]:
    """Name the verb of each item: its lemma or, without one, a form that stands for its verb.

    Unnamed items are one verb if they are linked by sources, a form in the same cell. Targets link
    nothing, so that a misaligned target file cannot merge verbs; nor does a form that two verbs share.
    """
    items = list(items)
    unnamed = dict.fromkeys(item.sources for item in items if item.sources and not item.lemma)
    shared = _homophones(unnamed)
    links = {sources: [source for source in sources if source not in shared] or sources for sources in unnamed}
    taken = {item.lemma for item in items}
    names: dict[tuple[Source, ...], str] = {(): ""}
    for group in connected(links):
        members = {source for sources in group for source in links[sources]}
        name = min(members, key=lambda source: (source.cell, source.form)).form
        while name in taken:
            name += "′"
        taken.add(name)
        names |= dict.fromkeys(group, name)
    return [item.lemma or names[item.sources] for item in items]


def paradigms_of(items: Iterable[Item]) -> dict[str, Paradigm]:
    """Piece together each verb's paradigm from the forms that its items show, targets first."""
    items = list(items)
    paradigms: dict[str, Paradigm] = {}
    for verb, item in zip(verbs_of(items), items, strict=True):
        paradigm = paradigms.setdefault(verb, {})
        for form, cell in item.sources:
            paradigm.setdefault(cell, (form,))
        if item.targets:
            paradigm[item.target_cell] = item.targets
    return paradigms
