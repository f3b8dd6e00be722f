"""The two faults that stop training: a verb or item in two parts, and targets that belong to other sources."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import compress, pairwise
from random import Random
from typing import NamedTuple

from lshape_hf.paradigms.forms import segments, unstressed
from lshape_hf.paradigms.items import Item, Paradigm, Parts, Source, verbs_of
from lshape_hf.paradigms.segmentation import untied
from lshape_hf.paradigms.stems import is_from_lemma, paradigms_shown

_SAME_VERB_SHARE, _RENAMED_VERB_SHARE = 0.75, 0.9
_RIVALS, _MIN_BEATEN_SHARE = 24, 0.7
_MAX_CONTRADICTED_SHARE = 0.05
_MAX_UNRELATED_SHARE, _MIN_UNRELATED = 0.25, 10


def _sources_by_verb(items: Sequence[Item], verbs: Sequence[str]) -> dict[str, set[Source]]:
    shown: dict[str, set[Source]] = defaultdict(set)
    for verb, item in zip(verbs, items, strict=True):
        shown[verb].update(item.sources)
    return shown


def _folded(form: str) -> str:
    return untied(unstressed(form)).casefold()


def twins(paradigms: Mapping[str, Paradigm]) -> dict[str, list[str]]:
    """For each verb, the earlier ones that the audit may take for the same (mißverstehen, missverstehen)."""
    owners: dict[tuple[str, str], list[str]] = defaultdict(list)
    found = {}
    for verb, paradigm in paradigms.items():
        entries = [(cell, _folded(forms[0])) for cell, forms in paradigm.items()]
        found[verb] = [
            other
            for other, count in Counter(owner for entry in entries for owner in owners[entry]).items()
            if count >= max(3, _SAME_VERB_SHARE * len(paradigm.keys() & paradigms[other].keys()))
        ]
        for entry in entries:
            owners[entry].append(verb)
    return found


def _merge_renamed(parts: Parts, named: dict[str, list[str]]) -> dict[str, list[str]]:
    """Give its first name to a verb that a later part has under another: nearly all the forms that both show agree."""
    owners: dict[tuple[str, str], list[str]] = defaultdict(list)
    cells: dict[str, set[str]] = {}
    merged = {}
    for part, items in parts._asdict().items():
        shown = {
            verb: {cell: _folded(forms[0]) for cell, forms in paradigm.items()}
            for verb, paradigm in paradigms_shown(items, named[part]).items()
            if verb not in cells
        }
        names = {}
        for verb, forms in shown.items():
            for other, count in Counter(owner for entry in forms.items() for owner in owners[entry]).most_common():
                share = _SAME_VERB_SHARE if _folded(verb) == _folded(other) else _RENAMED_VERB_SHARE
                # Two verbs may well share a form or two: creo and crees are of both creer and crear.
                if count >= max(min(3, len(forms)), share * len(cells[other].intersection(forms))):
                    names[verb] = other
                    break
        for verb in [verb for verb in shown if verb not in names]:
            cells[verb] = set(shown[verb])
            for entry in shown[verb].items():
                owners[entry].append(verb)
        merged[part] = [names.get(verb, verb) for verb in named[part]]
    return merged


def name_verbs(parts: Parts) -> dict[str, list[str]]:
    """For each part, the verb of each item, under one name in all parts."""
    named = _name_by_sources(parts)
    return named if lemmas_recur_by_design(parts) else _merge_renamed(parts, named)


def _name_by_sources(parts: Parts) -> dict[str, list[str]]:
    """Without a lemma, two parts have the same verb if they agree in most of the cells that both show."""
    named = {part: verbs_of(items) for part, items in parts._asdict().items()}
    if all(item.lemma for items in parts for item in items):
        return named
    lemmas = {item.lemma for items in parts for item in items}
    owners: dict[Source, list[str]] = defaultdict(list)
    cells: dict[str, set[str]] = {}
    for part, items in parts._asdict().items():
        shown, names = _sources_by_verb(items, named[part]), {}
        has_lemma = {item.lemma for item in items}
        for verb, sources in shown.items():
            own_cells = {source.cell for source in sources}
            agreements = Counter(owner for source in sources for owner in owners[source])
            twins = [
                other
                for other, count in sorted(agreements.items(), key=lambda pair: (-pair[1], pair[0]))
                if count >= max(min(2, len(own_cells)), _SAME_VERB_SHARE * len(own_cells & cells[other]))
                and not (verb in has_lemma and other in lemmas)
            ]
            is_taken = verb not in has_lemma and (verb in cells or verb in lemmas)
            names[verb] = twins[0] if twins else f"{verb} ({part})" if is_taken else verb
        for verb, sources in shown.items():
            if names[verb] not in cells:
                cells[names[verb]] = {source.cell for source in sources}
                for source in sources:
                    owners[source].append(names[verb])
        named[part] = [names[verb] for verb in named[part]]
    return named


def parts_of_verbs(named: dict[str, list[str]]) -> dict[str, list[str]]:
    """Verb → its parts, in the order train, dev, test."""
    places = defaultdict(list)
    for part, verbs in named.items():
        for verb in dict.fromkeys(verbs):
            places[verb].append(part)
    return dict(places)


def verbs_in_two_parts(named: dict[str, list[str]]) -> dict[str, list[str]]:
    return {verb: parts for verb, parts in parts_of_verbs(named).items() if len(parts) > 1}


def lemmas_recur_by_design(parts: Parts) -> bool:
    return all(is_from_lemma(item) for items in parts for item in items)


def leak_units(parts: Parts, named: dict[str, list[str]]) -> tuple[str, dict[str, list[str]]]:
    """What must stay within one part, `verb` or in lemma → form data `item`, and that unit of each item."""
    if not lemmas_recur_by_design(parts):
        return "verb", named
    units = {
        part: [f"{item.sources[0].form} {item.target_cell}" for item in items]
        for part, items in parts._asdict().items()
    }
    # One file may have both Turkey and turkey, and dev may be cut from it, so case is ignored in the test only.
    exact = {*units["train"], *units["dev"]}
    taught = {_folded(unit): unit for unit in (*units["dev"], *units["train"])} if parts.test else {}
    return "item", units | {"test": [u if u in exact else taught.get(_folded(u), u) for u in units["test"]]}


class Alignment(NamedTuple):
    foreign: list[Item]
    """The items whose targets do not belong to their sources."""
    is_misaligned: bool
    """Whether they are too many to be suppletion or stray errors."""


def _letters(form: str) -> str:
    return "".join(segment[0] for segment in segments(unstressed(form).lower()))


def _shares_a_root(form: str, source: str) -> bool:
    """Root-and-pattern forms (kataba, yaktubu) keep half of the source's letters, in order but apart."""
    letters = _letters(source)
    blocks = SequenceMatcher(None, _letters(form), letters, autojunk=False).get_matching_blocks()
    return sum(block.size for block in blocks) >= max(3, len(letters) / 2)


def _nearest_to_own_sources(doubtful: Sequence[Item], items: Sequence[Item]) -> list[bool]:
    """Whether each target has more letters of its own sources than of most others'.

    A root of one consonant (kula, sili) is too short to stand out in any other way.
    """

    def letters(sources: Iterable[Source]) -> set[str]:
        return {letter for source in sources for letter in _letters(source.form)}

    if len(doubtful) <= _MIN_UNRELATED:
        return []
    sources = sorted({item.sources for item in items})
    rivals = {rival: letters(rival) for rival in Random(0).sample(sources, min(len(sources), _RIVALS))}
    found = []
    for item in doubtful:
        target = set(_letters(item.targets[0]))
        own = len(target & letters(item.sources))
        beaten = [own > len(target & theirs) for rival, theirs in rivals.items() if rival != item.sources]
        found.append(sum(beaten) > _MIN_BEATEN_SHARE * len(beaten))
    return found


def check_alignment(items: Sequence[Item], verbs: Sequence[str]) -> Alignment:
    """Compare each target with its verb's form in that cell, where another item shows it as a source.

    Where none does, a target is foreign if it shares with its sources neither its first
    letter, nor any two successive ones, nor a root, unless most such targets are
    nearer to their own sources than to others.
    """
    shown = _sources_by_verb(items, verbs)
    cells = {verb: {source.cell for source in sources} for verb, sources in shown.items()}

    @cache
    def pairs(form: str) -> set[tuple[str, str]]:
        return set(pairwise(("", *_letters(form))))

    def related(form: str, source: str) -> bool:
        return bool(pairs(form) & pairs(source)) or _shares_a_root(form, source)

    foreign, doubtful, compared, contradicted = [], [], 0, 0
    for verb, item in zip(verbs, items, strict=True):
        if item.target_cell in cells[verb]:
            fits = any((form, item.target_cell) in shown[verb] for form in item.targets)
            compared += bool(item.targets)
            contradicted += bool(item.targets) and not fits
        else:
            fits = any(related(form, source.form) for form in item.targets for source in item.sources)
        if item.targets and not fits:
            foreign.append(item)
            if item.target_cell not in cells[verb]:
                doubtful.append(item)
    if 2 * sum(nearest := _nearest_to_own_sources(doubtful, items)) > len(doubtful):
        cleared = {id(item) for item in compress(doubtful, nearest)}
        foreign = [item for item in foreign if id(item) not in cleared]
    unrelated = len(foreign) - contradicted
    return Alignment(
        foreign,
        contradicted > _MAX_CONTRADICTED_SHARE * len(items)
        or unrelated > max(_MIN_UNRELATED, _MAX_UNRELATED_SHARE * (len(items) - compared)),
    )
